//! Standard output, standard error and progress.

use std::{io::Write, sync::mpsc, time::Duration};

use crate::{
    failure::{Failure, Result},
    io::new_file::PLACING,
};

/// How long a command may be silent before it says what it waits for.
const PATIENCE: Duration = Duration::from_secs(3);

/// A reader that has closed its pipe wanted no more, which is no failure.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => Err(Failure::other("standard output", cause)),
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print((serde_json::to_string_pretty(value).map_err(|cause| Failure::other("JSON", cause))? + "\n").as_bytes())
}

/// Rows under a heading, in columns as wide as their widest cell.
pub fn print_table(heading: &[&str], rows: &[Vec<String>]) -> Result<()> {
    let lines: Vec<Vec<&str>> =
        [heading.to_vec()].into_iter().chain(rows.iter().map(|row| row.iter().map(String::as_str).collect())).collect();
    let widths: Vec<usize> = (0..heading.len())
        .map(|column| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0))
        .collect();
    let line = |cells: &Vec<&str>| -> String {
        let padded: String = cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        padded.trim_end().to_owned() + "\n"
    };
    print(lines.iter().map(line).collect::<String>().as_bytes())
}

/// A line on standard error, if that can still be written.
pub fn note(line: &str) {
    writeln!(std::io::stderr(), "{line}").ok();
}

/// A bar on standard error, if that is a terminal. Call the result with the share that is done.
pub fn progress() -> impl Fn(f64) {
    let style = indicatif::ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")
        .unwrap_or_else(|_| indicatif::ProgressStyle::default_bar());
    let bar = indicatif::ProgressBar::new(1000).with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
    move |share: f64| bar.set_position((share * 1000.0) as u64)
}

/// From here on, Ctrl+C and SIGTERM end the program at once, and leave no part of a file.
pub fn stop_at_signals() -> Result<()> {
    let stop = || {
        let _placing = PLACING.lock();
        note("error: interrupted; every file that was written is whole");
        // `process::exit` would run the graphics driver's destructors under its working threads.
        signal_hook::low_level::exit(1);
    };
    ctrlc::set_handler(stop).map_err(|cause| Failure::other("Ctrl+C", cause))
}

/// Prints a note if the result is still held after some seconds.
pub fn note_if_slow(line: &'static str) -> mpsc::Sender<()> {
    let (held, dropped) = mpsc::channel();
    std::thread::spawn(move || {
        if dropped.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
            note(line);
        }
    });
    held
}
