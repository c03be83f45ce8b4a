//! Writing that fails ends clearly, and leaves only whole files.
#![cfg(target_os = "linux")]

use std::{
    io::Read,
    process::{Command, Stdio},
};

use crate::program::*;

#[test]
fn a_full_disk_leaves_the_old_file_and_no_part_of_the_new() {
    let folder = Folder::new();
    for name in ["a.png", "a.jpg", "a.exr", "a.gif", "a.apng"] {
        folder.write(name, "old");
        // A limit on the size of files fails a write half way, as a full disk does.
        let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" render scene.toml --size 200x150 -o \"$1\"";
        let output = Command::new("sh").args(["-c", script, PROGRAM, name]).current_dir(folder.path("")).output();
        assert_fails(output, 1, &["cannot write", name]);
        assert_eq!(folder.read(name), b"old");
    }
    assert_eq!(folder.names().len(), 6);
    let full = std::fs::File::create("/dev/full").unwrap();
    assert_fails(folder.command("schema").stdout(full).output(), 1, &["standard output", "No space"]);
}

#[test]
fn a_folder_that_is_missing_or_unwritable_is_named() {
    let folder = Folder::new();
    assert_fails(
        folder.command("render scene.toml --size 8x8 -o none/a.png").output(),
        2,
        &["the folder none does not exist"],
    );
    assert_fails(
        folder.command("render scene.toml --size 8x8 -o /sys/a.png").output(),
        1,
        &["cannot write /sys/a.png"],
    );
}

#[test]
fn a_closed_pipe_ends_a_stream_with_a_message_and_a_table_quietly() {
    let folder = Folder::new();
    let mut film = folder.command("render scene.toml --size 200x150 --frames 100000 -o -");
    let mut film = film.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    film.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    assert_fails(film.wait_with_output(), 1, &["Broken pipe"]);

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command("schema").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn ctrl_c_ends_a_sequence_between_two_whole_files() {
    let folder = Folder::new();
    let mut run = folder
        .command("render scene.toml --size 64x48 --frames 9999 -o f-%04d.png")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    while !folder.path("f-0002.png").exists() && run.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap();
    assert_fails(run.wait_with_output(), 1, &["interrupted"]);
    for (number, name) in folder.names().iter().filter(|name| *name != "scene.toml").enumerate() {
        assert_eq!((name, folder.image(name).width()), (&format!("f-{number:04}.png"), 64));
    }
}
