//! Random use for many frames. `SOAK_FRAMES=10000 cargo test --release soak` is the long run.
#![cfg(target_os = "linux")]

use egui::Key;

use super::*;
use crate::app::state::Request;

const SCENE: &str = "[[body]]\nname = 'Sun'\nradius_km = 7e5\nposition_km = [1.5e8, 0, 0]\nstar = {}\n\
    [[body]]\nname = 'World'\nradius_km = 6000\nmass_kg = 6e24\npole = [0.3, 0, 1]\nrotation_period_s = '1 d'\n\
    rings = [{ inner_km = 8000, outer_km = 11000, optical_depth = 1 }]\n";
const SHAPES: [&str; 4] = [
    "radius_km = 700",
    "radius_km = 300\npolar_radius_km = 200",
    "mesh = 'builtin:station.obj'\nscale_km = 200",
    "tiles = '#. ##'\ntile_km = 400",
];

fn resident_mib() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status
        .lines()
        .find_map(|line| line.strip_prefix("RssAnon:")?.trim_end_matches("kB").trim().parse::<f64>().ok())
        .unwrap()
        / 1024.0
}

fn play(app: &mut App, path: &std::path::Path, frames: u32) {
    let (mut rng, mut held) = (fastrand::Rng::with_seed(6), Key::W);
    app.state = state(Some(path.into()));
    app.state.replaced = true;
    for frame in 0..frames {
        let (mut events, world) = (Vec::new(), app.state.scene.nth(1));
        match rng.u8(..24) {
            0 => app.state.jump((rng.f64() - 0.5) * 1e9),
            1 => {
                let moon = |n: usize| {
                    let orbit = format!(
                        "orbit = {{ semi_major_axis_km = {}, plane = 'scene', mean_anomaly_deg = {} }}",
                        12_000 + 1500 * n,
                        7 * n
                    );
                    format!("[[body]]\nname = 'Moon {n}'\nparent = 'World'\n{orbit}\n{}\n", SHAPES[n % 4])
                };
                std::fs::write(
                    path,
                    (0..12).filter(|_| rng.bool()).map(moon).fold(SCENE.to_owned(), |text, moon| text + &moon),
                )
                .unwrap();
                app.state.reload();
            }
            2 => {
                let body = app.state.scene.nth(rng.usize(1..app.state.scene.bodies().len()));
                app.state.select(body);
                app.state.go();
            }
            3 => app.state.stand(world, (rng.f64() * 180.0 - 90.0, rng.f64() * 360.0)),
            4..8 => {
                let next = [Key::W, Key::A, Key::S, Key::D, Key::Q, Key::E][rng.usize(..6)];
                events = vec![key(std::mem::replace(&mut held, next), false), key(next, rng.bool())];
            }
            8..12 => {
                let tapped =
                    [Key::L, Key::K, Key::J, Key::Space, Key::V, Key::P, Key::M, Key::O, Key::T][rng.usize(..9)];
                events = vec![key(tapped, true), key(tapped, false)];
            }
            12..16 => app.state.flight.orbit(&app.state.scene, world, glam::DVec2::new(rng.f64(), rng.f64()) - 0.5),
            16 if app.state.scene.bodies().len() > 2 => {
                app.state.requests.push(Request::Remove(app.state.scene.nth(2)))
            }
            _ => {}
        }
        app.shoot([320, 200], 0.5, events);
        assert_eq!(app.state.error, None, "frame {frame}");
        if frame % 4 == 0 && app.graphics.last.is_some() {
            let light = app.graphics.again(true, None).unwrap().now().unwrap().into_rgb32f();
            assert!(light.iter().all(|share| (0.0..=1.0001).contains(share)), "frame {frame}");
        }
    }
    std::fs::write(path, SCENE).unwrap();
}

#[test]
fn soak_has_no_error_no_nan_and_flat_memory() {
    // Memory belongs to the process, so the test runs itself again in one of its own.
    if std::env::var_os("SOAK_ALONE").is_none() {
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        let output = alone.args(["soak_has_no_error", "--nocapture"]).env("SOAK_ALONE", "1").output().unwrap();
        let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        println!("{report}");
        return assert!(output.status.success() && report.contains("1 passed"));
    }
    let frames: u32 = std::env::var("SOAK_FRAMES").map_or(400, |frames| frames.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let (path, mut app) = (folder.path().join("soak.toml"), app("basic/total.toml"));
    std::fs::write(&path, SCENE).unwrap();
    // The first half makes every pipeline that the second, its replay, will need.
    let [warm, after] = [(); 2].map(|()| {
        play(&mut app, &path, frames / 2);
        resident_mib()
    });
    println!("{warm:.0} MiB after {} frames, {after:.0} MiB after {frames}", frames / 2);
    assert!(after < warm * 1.1 + 16.0);
}
