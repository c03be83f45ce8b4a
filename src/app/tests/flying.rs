//! The helm by keys and by gamepad, and shots that are played and made.

use egui::Key;
use glam::DVec3;

use super::*;
use crate::{
    app::{gamepad::pad::Part, pilot::Switch},
    scene::{helm::components::Controls, playback::Playback},
};

fn at(name: &str) -> State {
    let mut state = state(None);
    state.tour(state.scene.views.iter().position(|view| view.name == name).unwrap() as isize);
    state.clock.paused = false;
    state
}

impl State {
    /// Holds the controls for a second. Returns the light on the ship.
    fn second(&mut self, controls: Controls) -> f64 {
        self.steer_ship(controls);
        self.clock.time = self.scene.fly_ships(self.clock.time + 1.0);
        self.scene.advance(self.clock.time);
        let panel = crate::scene::photometer::Panel { body: self.ship.unwrap(), point: None, facing: None };
        crate::scene::photometer::Photometer::new(&self.scene, panel)
            .unwrap()
            .read(&self.scene, self.clock.time)
            .unwrap()
            .light
    }
}

#[test]
fn the_docking_stop_leads_through_the_stations_shadow_onto_it() {
    let mut state = at("helm-dock");
    let (ship, dock) = (state.ship.unwrap(), state.selected);
    let thrust = |second: u32| Controls { thrust: DVec3::X * f64::from(second < 2), ..Controls::default() };
    let lights: Vec<f64> = (0..80).map(|second| state.second(thrust(second))).collect();
    assert!(lights[0] == 1.0 && lights.iter().any(|&light| light < 0.5), "{lights:?}");
    assert_eq!(
        (state.scene.parent(ship), state.scene.motion(ship).unwrap().0.course.mount().is_some()),
        (Some(dock), true)
    );
    state.step_tour(-1);
    assert!(state.ship.is_none() && state.scene.helm(ship).is_none());
}

#[test]
fn the_umbra_can_be_caught_and_kept_as_its_caption_says() {
    let mut state = at("helm-umbra");
    let boost = Controls { thrust: DVec3::NEG_Y, boost: true, ..Controls::default() };
    assert!(state.second(Controls::default()) > 0.05);
    for _ in 0..30 {
        state.second(boost);
    }
    assert!((0..400).any(|_| state.second(Controls::default()) == 0.0));
    state.flip(Switch::MatchVelocity);
    assert!((0..300).all(|_| state.second(Controls::default()) == 0.0));
}

#[test]
fn keys_and_a_gamepad_fly_the_ship_and_not_the_camera() {
    let mut app = app("basic/station-dusk.toml");
    let speed = |app: &mut App, events: Vec<egui::Event>| {
        app.shoot([320, 240], 1.0, events);
        (0..3).for_each(|_| drop(app.shoot([320, 240], 1.0, Vec::new())));
        let ship = app.state.ship.unwrap();
        let controls = app.state.scene.helm(ship).unwrap().controls;
        (controls.thrust, controls.turn, app.state.flight.rig)
    };
    let (.., chase) = speed(&mut app, vec![key(Key::H, true)]);
    assert_eq!(speed(&mut app, vec![key(Key::W, true), key(Key::ArrowLeft, true)]), (DVec3::X, DVec3::Z, chase));
    app.pad(Part::RightTrigger, 1.0);
    app.pad(Part::LeftX, 0.1);
    app.pad(Part::East, 1.0);
    let (thrust, turn, cockpit) = speed(&mut app, vec![key(Key::W, false), key(Key::ArrowLeft, false)]);
    assert!(thrust == DVec3::Z && turn == DVec3::ZERO && cockpit.eye.x > 0.0 && chase.eye.x < 0.0);
    app.state.clock.rate = 1000.0;
    assert_eq!(speed(&mut app, Vec::new()).0, DVec3::ZERO);
    app.pad(Part::Start, 1.0);
    assert!(app.state.ship.is_none() && app.state.error.is_none());
}

#[test]
fn a_shot_plays_until_the_user_takes_the_camera() {
    let mut state = at("dive");
    let start = state.clock.time;
    state.play(3.0);
    assert!(state.clock.time == start + 3.0 && state.flight.rig.eye.distance(DVec3::new(2200.0, 1500.0, 300.0)) < 1e-6);
    state.flight.zoom(0.5);
    state.play(1.0);
    assert!(state.playing.is_none() && state.clock.time == start + 3.0);
}

#[test]
fn added_keys_keep_the_users_text_and_replay_their_views() {
    let folder = tempfile::tempdir().unwrap();
    let (path, tail) = (folder.path().join("a.toml"), "\n# Mine.\n[[view]]\nname = 'last'\ntarget = 'Moon'");
    let text = std::fs::read_to_string(fixture("basic/total.toml")).unwrap();
    std::fs::write(&path, &text).unwrap();
    let (mut state, mut eyes) = (state(Some(path.clone())), Vec::new());
    for step in 0..3 {
        state.add_key();
        eyes.push((state.clock.time, state.flight.rig.eye(&state.scene, [4, 3])));
        if step == 0 {
            std::fs::write(&path, std::fs::read_to_string(&path).unwrap() + tail).unwrap();
        }
        state.jump(state.clock.time + 50.0);
        state.stand(state.scene.nth(1 + step % 2), (30.0, 10.0));
    }
    let (saved, mut scene) = (std::fs::read_to_string(&path).unwrap(), Scene::load(Some(&path)).unwrap());
    assert!(saved.starts_with(&text) && saved.ends_with(tail), "{saved}");
    let shot = Playback::new(scene.view("shot-1").unwrap(), &scene).unwrap();
    for (after, (time, eye)) in [0.0, 3.0, 6.0].into_iter().zip(eyes) {
        let replayed = shot.rig(after, &mut scene).eye(&scene, [4, 3]);
        assert!(shot.time(after) == time && replayed.position.distance(eye.position) < 1e-6, "{after}");
        assert!(replayed.axes.abs_diff_eq(eye.axes, 1e-6), "{after}");
    }
}
