//! Moments in web addresses.

use glam::DVec2;

use super::*;
use crate::app::link::{follow, write};

#[test]
fn every_view_and_every_camera_moved_from_one_comes_back_from_its_address() {
    let (mut here, mut there) = (state(None), state(None));
    for number in 0..here.scene.views.len() {
        here.tour(number as isize);
        if here.playing.is_some() || here.ship.is_some() {
            follow(&mut there, &write(&here)).unwrap();
            assert_eq!(
                (there.playing.is_some(), there.ship, there.clock.time),
                (here.playing.is_some(), here.ship, here.clock.time)
            );
            continue;
        }
        here.jump(here.clock.time + 61.25);
        for moved in [false, true] {
            if moved {
                here.flight.look(&here.scene, DVec2::new(0.3, -0.2));
                here.exposure = Some(1.5);
            }
            let address = write(&here);
            assert_eq!(address.starts_with("view="), !moved, "{address}");
            follow(&mut there, &address).unwrap();
            let [a, b] = [&here, &there].map(|state| state.flight.rig.eye(&state.scene, [9, 9]));
            assert!((here.clock.time - there.clock.time).abs() < 1e-3 && there.clock.paused, "{address}");
            assert!(
                a.offset.distance(b.offset) < 1e-5 + 1e-7 * a.offset.length() && a.axes.abs_diff_eq(b.axes, 1e-5),
                "{address}"
            );
            assert!((a.fov / b.fov - 1.0).abs() < 1e-6 && here.exposure == there.exposure, "{address}");
        }
    }
}

#[test]
fn a_typed_address_works_and_a_bad_one_names_its_key_and_changes_nothing() {
    let mut state = state(None);
    follow(&mut state, "time=1999-08-11T11:03Z").unwrap();
    assert!(write(&state).ends_with("time=1999-08-11T11:03:00.000Z"));
    follow(&mut state, "time=2027-08-02%2010:05&at=25.7N,32.6E").unwrap();
    let good = write(&state);
    assert!(
        good.starts_with(
            "target=Earth&time=2027-08-02T10:05:00.000Z&at=25.70000000,32.60000000&height=0.002000&look_at=Sun"
        ),
        "{good}"
    );
    for (bad, named) in [
        ("view=%3Cscript%3E", "view=\"<script>\""),
        ("taget=Io", "did you mean \"target\""),
        ("time=tomorrow", "time="),
        ("target=Io&height=3", "needs `at`"),
        ("at=91,0", "at="),
        ("eye=1,2", "three numbers"),
        ("eye=1e15,0,0", "three numbers"),
        ("up=0,0,0", "no direction"),
        ("fov=NaN", "fov="),
        ("exposure=1e9", "from -40 to 40"),
        ("%ff=%00", "means nothing"),
    ] {
        let message = follow(&mut state, bad).unwrap_err().to_string();
        assert!(message.contains(named) && write(&state) == good, "{message}");
    }
}

#[test]
fn an_address_carries_a_small_scene_and_a_broken_one_opens_in_the_editor() {
    let text = std::fs::read_to_string(fixture("basic/total.toml")).unwrap() + "# <b>&ü#\n";
    let (mut here, mut there) = (state(None), state(None));
    here.open_file(crate::app::file::SceneFile::of_text(text.clone()));
    here.flight.zoom(0.5);
    follow(&mut there, &write(&here)).unwrap();
    assert!(there.file.text().unwrap() == text && there.scene.bodies().len() == 3);
    assert!((there.flight.rig.fov / here.flight.rig.fov - 1.0).abs() < 1e-6);

    here.file.edit(text.replace("1737.4", "oops"));
    assert!(follow(&mut there, &write(&here)).unwrap_err().to_string().contains("scene.toml:17"));
    assert!(there.side == Some(crate::app::state::Side::Editor) && there.file.text().unwrap().contains("oops"));
    let address = write(&here);
    assert!(follow(&mut there, &address[..address.len() - 20]).unwrap_err().to_string().contains("cut short"));
}
