//! Drives the real window under Xvfb, with xdotool.
#![cfg(target_os = "linux")]

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    time::Duration,
};

use crate::program::*;

/// Ends its process when the test does.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

struct Desktop {
    folder: Folder,
    display: String,
    app: Running,
    _server: Running,
}

impl Desktop {
    fn new() -> Self {
        let folder = Folder::new();
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -nolisten tcp -noreset -screen 0 1280x720x24 -fbdir".split(' ')).arg(folder.path(""));
        let mut server = Running(server.stdout(Stdio::piped()).spawn().expect("Xvfb, which tools/test installs"));
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let app = folder.command("scene.toml").env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").spawn().unwrap();
        Self { folder, display, app: Running(app), _server: server }
    }

    fn xdotool(&self, arguments: &str) {
        assert!(
            Command::new("xdotool")
                .args(arguments.split(' '))
                .env("DISPLAY", &self.display)
                .status()
                .unwrap()
                .success()
        );
    }

    /// Blue, green, red and a spare byte for each pixel, from the end of the server's own screen file.
    fn screen(&self) -> Vec<[u8; 4]> {
        let file = self.folder.read("Xvfb_screen0");
        file[file.len() - 4 * 1280 * 720..].as_chunks().0.to_vec()
    }

    #[track_caller]
    fn wait_for(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        for _ in 0..1200 {
            assert_eq!(self.app.0.try_wait().unwrap(), None, "it ended while waiting for {what}");
            if holds(self) {
                return;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        panic!("waited in vain for {what}");
    }

    /// Whether a pixel has the colour of the panels.
    fn panel_at(&self, x: usize, y: usize) -> bool {
        self.screen()[y * 1280 + x][..3] == [32, 25, 22]
    }

    /// The bright, grey pixels, which are the globe's.
    fn globe(&self) -> usize {
        self.screen().iter().filter(|pixel| pixel[1] > 90 && pixel[0].abs_diff(pixel[2]) < 4).count()
    }
}

#[test]
fn the_window_flies_visits_every_view_resizes_and_quits() {
    let mut desktop = Desktop::new();
    desktop.wait_for("the first frame", |desktop| desktop.globe() > 100_000);
    desktop.xdotool("search --name antumbra windowfocus --sync mousemove 640 360 key space");

    let before = desktop.globe();
    desktop.xdotool("keydown s");
    desktop.wait_for("the globe to shrink", |desktop| desktop.globe() < before / 2);
    desktop.xdotool("keyup s");

    for (key, x) in [("p", 3), ("v", 1277), ("b", 3), ("f", 3), ("t", 1277)] {
        desktop.xdotool(&format!("key {key}"));
        desktop.wait_for(key, |desktop| desktop.panel_at(x, 680));
        desktop.xdotool(&format!("key {key}"));
        desktop.wait_for(key, |desktop| !desktop.panel_at(x, 680));
    }
    desktop.xdotool("key m");
    desktop.wait_for("the map's starlight", |desktop| {
        desktop.screen().iter().filter(|pixel| pixel[2] > pixel[0].saturating_add(10)).count() > 300_000
    });
    desktop.xdotool("key m F1 F12");
    desktop.wait_for("the screenshot", |desktop| desktop.folder.path("antumbra-1.png").exists());

    desktop.xdotool("search --name antumbra windowsize --sync 1 1");
    desktop.xdotool("search --name antumbra windowsize --sync 700 500");
    desktop.wait_for("the time bar in its new place", |desktop| desktop.panel_at(3, 497) && !desktop.panel_at(3, 717));

    desktop.xdotool("key ctrl+q");
    assert_eq!(desktop.app.0.wait().unwrap().code(), Some(0));
}
