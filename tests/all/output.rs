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
    assert!(
        output.status.success()
            && String::from_utf8_lossy(&output.stderr).lines().all(|line| line.starts_with("note: compiling"))
    );
}

#[test]
fn ctrl_c_and_sigterm_end_a_sequence_between_two_whole_files() {
    ["INT", "TERM"].into_iter().for_each(interrupt);
}

fn interrupt(signal: &str) {
    let folder = Folder::new();
    let mut run = folder
        .command("render scene.toml --size 64x48 --frames 9999 -o f-%04d.png")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    while !folder.path("f-0002.png").exists() && run.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -{signal} {}", run.id())]).status().unwrap();
    assert_fails(run.wait_with_output(), 1, &["interrupted"]);
    for (number, name) in folder.names().iter().filter(|name| *name != "scene.toml").enumerate() {
        assert_eq!((name, folder.image(name).width()), (&format!("f-{number:04}.png"), 64));
    }
}

#[test]
fn no_frame_replaces_one_of_the_scenes_own_files() {
    let (folder, image) = (Folder::new(), include_bytes!("../../assets/sail.png"));
    folder.write("f-0002.png", image);
    folder.write("a.mtl", "newmtl a\nmap_Kd f-0002.png");
    folder.write("a.obj", "mtllib a.mtl\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3");
    folder.write("scene.toml", format!("{TOTAL}\n[[body]]\nname = 'X'\nmesh = 'a.obj'"));
    std::os::unix::fs::symlink("f-0002.png", folder.path("link.png")).unwrap();
    for output in ["-o ./f-0002.png", "-o link.png", "--frames 3 -o f-%04d.png"] {
        assert_fails(folder.command(&format!("render scene.toml {output}")).output(), 2, &["the scene's own files"]);
    }
    assert!(folder.read("f-0002.png") == image && folder.names().len() == 5);
}

#[test]
fn a_gif_keeps_its_pace_and_y4m_halves_its_colour() {
    use image::AnimationDecoder;
    let folder = Folder::new();
    for (fps, milliseconds) in [(30, 400), (24, 500), (100, 120)] {
        folder.text(&format!("render scene.toml --size 18p --frames 12 --fps {fps} -o a.gif"));
        let frames =
            image::codecs::gif::GifDecoder::new(std::io::Cursor::new(folder.read("a.gif"))).unwrap().into_frames();
        let delays: Vec<u32> = frames.map(|frame| frame.unwrap().delay().numer_denom_ms().0).collect();
        assert!(delays.iter().all(|&delay| delay >= 20) && delays.iter().sum::<u32>() == milliseconds, "{delays:?}");
    }
    let film = folder.command("render scene.toml --size 5X3 -o -").output().unwrap().stdout;
    let header = b"YUV4MPEG2 W5 H3 F30:1 Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\nFRAME\n";
    assert_eq!(film.strip_prefix(header).unwrap().len(), 15 + 2 * 6);
}

#[test]
fn words_and_lines_are_drawn_only_when_asked_for() {
    let folder = Folder::new();
    let picture = |flags: &str| {
        folder.text(&format!("render scene.toml --size 320x180 --view umbra {flags} -o a.png"));
        folder.image("a.png").into_rgb8()
    };
    let plain = picture("");
    for (flags, rows) in
        [("--with date", 0..30), ("--with scale", 0..36), ("--caption <b>", 150..180), ("--with outlines", 0..180)]
    {
        let marked = picture(flags);
        let changed: Vec<u32> =
            marked.enumerate_pixels().filter(|&(x, y, pixel)| plain[(x, y)] != *pixel).map(|at| at.1).collect();
        assert!(changed.len() > 30 && changed.iter().all(|row| rows.contains(row)), "{flags}");
    }
    assert_fails(folder.command("render --with cone -o a.png").output(), 2, &["cones"]);
}
