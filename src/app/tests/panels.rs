//! Each panel, driven as a user would.

use egui::{Key, accesskit::Role};
use egui_kittest::{Harness, kittest::Queryable};

use super::*;
use crate::{
    app::{
        state::{Side, Tab},
        still::{Show, Still},
    },
    render::{pins::PinSource, post::Exposure},
    scene::{shot::Shot, switches::Clear, view::View},
    sky::time,
};

struct User(Harness<'static, App>);

impl User {
    fn new(app: App) -> Self {
        let ui = |ui: &mut egui::Ui, app: &mut App| {
            app.update();
            app.render([320, 180]);
            app.ui(ui);
            if app.state.side == Some(Side::Profiler) {
                app.tools.profiler.record(std::time::Instant::now(), &app.state, &mut app.graphics);
            }
            app.graphics.submit();
            app.graphics.renderer.gpu.wait().unwrap();
        };
        let mut user =
            Self(Harness::builder().with_size([1280.0, 720.0]).with_pixels_per_point(0.25).build_ui_state(ui, app));
        user.0.run_steps(2);
        user
    }

    fn state(&self) -> &State {
        &self.0.state().state
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.0.get_all_by_label(label).last().unwrap().click();
        self.0.run_steps(3);
    }

    fn click_at(&mut self, at: egui::Pos2) {
        self.0.hover_at(at);
        self.0.drag_at(at);
        self.0.drop_at(at);
        self.0.run_steps(3);
    }

    fn press(&mut self, key: Key) {
        self.0.key_press(key);
        self.0.run_steps(2);
    }

    /// Replaces what a field holds.
    #[track_caller]
    fn fill(&mut self, label: &str, text: &str) {
        self.0.get_by_role_and_label(Role::TextInput, label).focus();
        self.0.step();
        self.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
        self.0.event(egui::Event::Text(text.into()));
        self.0.run_steps(2);
    }

    fn sees(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }
}

#[test]
fn the_time_bar_and_its_keys_run_the_clock() {
    let mut user = User::new(app("basic/total.toml"));
    assert!(user.sees("F1 lists every key"));
    user.click("OK");
    user.press(Key::F1);
    assert!(!user.sees("F1 lists every key") && user.sees("Reverse time"));
    user.press(Key::F1);
    user.click("×10");
    [Key::L, Key::L, Key::K, Key::J].into_iter().for_each(|key| user.press(key));
    assert_eq!((user.state().clock.rate, user.state().clock.time), (-100.0, 0.0));
    user.click("Play");
    assert!(user.state().clock.time < -10.0);
    user.press(Key::Backslash);
    user.click("Pause");
    assert_eq!((user.state().clock.rate, user.state().clock.paused), (1.0, true));

    user.fill("UTC", "04/08/2024");
    user.press(Key::Enter);
    assert!(user.sees("is ambiguous"));
    user.fill("UTC", "2024-04-08 13:17 -05:00");
    user.press(Key::Enter);
    assert_eq!(time::readable(user.state().clock.time), "2024-04-08 18:17:00");
}

#[test]
fn the_body_list_searches_swallows_keys_and_goes_there() {
    let mut user = User::new(app("basic/jupiter-four.toml"));
    user.click("Bodies");
    user.fill("Search", "gany");
    user.press(Key::M);
    assert!(user.sees("Ganymede") && !user.sees("Europa") && !user.state().map);
    user.press(Key::Enter);
    user.0.run_steps(14);
    let State { scene, flight, selected, .. } = user.state();
    assert_eq!((scene.name(*selected), flight.rig.target), ("Ganymede".into(), *selected));
    assert!((flight.rig.eye.length() / 2631.2 - 3.6).abs() < 0.01);
}

#[test]
fn removing_the_body_under_the_camera_takes_its_shadow_and_leaves_the_camera() {
    let mut user = User::new(app("basic/total.toml"));
    [Key::B, Key::V].into_iter().for_each(|key| user.press(key));
    let eye = user.0.state().graphics.frame.eye.position;
    user.click("Remove");
    let App { state, graphics, .. } = user.0.state();
    assert!(
        state.scene.find("Earth").is_err() && state.error.is_none() && graphics.lighting.last_plan().slices.is_empty()
    );
    assert!(graphics.frame.eye.position.distance(eye) < 1e-6);
    while user.state().error.is_none() {
        user.click("Remove");
    }
    assert!(user.sees("at least one body") && user.state().scene.bodies().len() == 1);
}

#[test]
fn the_finder_lists_what_a_town_sees_and_a_row_takes_you_there() {
    let mut state = state(None);
    // Facing the Sun, no globe needs its maps.
    state.show(&View::of(state.scene.nth(0)));
    let mut user = User::new(App::new(Gpu::shared(), FORMAT, state, Mode::Atlas).unwrap());
    user.press(Key::F);
    [("From", "2024-01-01"), ("To", "2024-12-31"), ("Seen from", "32.78 N, 96.80 W")]
        .into_iter()
        .for_each(|(label, text)| user.fill(label, text));
    user.click("Find");
    while !user.sees("found up to") {
        user.0.step();
    }
    user.0.get_by_label_contains("100% covered").click();
    user.0.run_steps(2);
    let State { clock, flight, path, .. } = user.state();
    assert!(time::readable(clock.time).starts_with("2024-04-08 18:42") && flight.rig.turning);
    assert!(path.as_ref().unwrap().1.limits.iter().all(|lines| lines[0].len() > 20));
}

#[test]
fn a_town_sets_the_clock_and_a_click_on_the_path_gives_contacts_and_a_place_to_stand() {
    let mut state = state(None);
    state.show(&View::of(state.scene.nth(0)));
    let mut user = User::new(App::new(Gpu::shared(), FORMAT, state, Mode::Atlas).unwrap());
    user.press(Key::F);
    [("From", "2027-08-01"), ("To", "9000-01-01"), ("Seen from", "cadiz")]
        .into_iter()
        .for_each(|(label, text)| user.fill(label, text));
    user.click("Find");
    while !user.sees("Total eclipse of the Sun") {
        user.0.step();
    }
    user.click("Cancel");
    user.click("Show times in Europe/Madrid");
    assert!(user.sees("found up to") && user.sees("2027-08-02 10:46") && user.sees("CEST"));

    let state = &mut user.0.state_mut().state;
    state.jump("2027-08-02 10:00".parse::<time::Moment>().unwrap().resolve(0.0));
    (state.selected, state.place) = (state.scene.find("Earth").unwrap(), Some((25.7, 32.64)));
    user.0.run_steps(3);
    assert!(
        user.sees("near Luxor")
            && user.sees("Totality lasts 6m 1")
            && !user.state().path.as_ref().unwrap().1.centre.is_empty()
    );
    user.click("Stand here at second contact");
    let State { clock, flight, .. } = user.state();
    assert!(
        time::readable(clock.time).starts_with("2027-08-02 10:02:0") && flight.rig.turning,
        "{}",
        time::readable(clock.time)
    );
}

#[test]
fn the_profiler_counts_switches_modes_compares_and_traces() {
    let mut user = User::new(app("basic/jupiter-four.toml"));
    user.press(Key::P);
    assert!(["caster tests", "Pairs found", "Slices live", "Atlas memory"].iter().all(|text| user.sees(text)));
    assert!(user.sees("frames/s") && user.sees("Shadows take"));
    assert!(user.sees("1 × Own slice") && user.sees("the light bends across it"));
    user.click("Compare on this view");
    user.click("Cancel");
    user.0.run_steps(40);
    assert!(!user.sees("Cancel") && !user.sees("Shadow ms"));
    user.click("Compare on this view");
    while !user.sees("Shadow ms") {
        user.0.step();
    }
    let errors: Vec<f64> =
        user.0.state().tools.profiler.measuring.figures.iter().map(|(_, own)| own.error_p99.unwrap()).collect();
    // Without shadows the error is the shadow's own depth, and one shadowed pixel in 100 has lost over
    // 85% of its light.
    assert!(
        errors.len() == 7 && errors[0] < 0.01 && (0.85..0.9).contains(&errors[1]) && user.sees("atlas"),
        "{errors:?}"
    );
    user.0.get_by_role_and_label(Role::ComboBox, "Shadows").click();
    user.0.run_steps(2);
    user.0.get_by_role_and_label(Role::Button, "loop-culled").click();
    user.0.run_steps(2);
    assert_eq!(user.0.state().graphics.mode, Mode::LoopCulled);
    let trace = user.0.state().tools.profiler.trace();
    assert!(
        trace["traceEvents"]
            .as_array()
            .unwrap()
            .iter()
            .any(|event| event["name"] == "scene" && event["ph"] == "X" && event["dur"].as_f64() > Some(0.0))
    );
}

#[test]
fn the_inspector_names_slices_and_freezes_them() {
    let mut user = User::new(app("basic/total.toml"));
    user.press(Key::V);
    assert!(user.sees("Shaded by Moon") && user.sees("per texel") && user.sees("Error budget"));
    let slice = |user: &User| user.0.state().graphics.lighting.last_plan().slices[0].clone();
    let saved = crate::app::inspector::texels::picture(&user.0.state().graphics, &slice(&user))
        .unwrap()
        .now()
        .unwrap()
        .into_rgb16();
    assert_eq!((saved.iter().min(), saved.iter().max()), (Some(&0), Some(&65535)));
    user.click("Freeze");
    let (before, rig) = (slice(&user).planes, user.state().flight.rig);
    user.0.get_by_role_and_label(Role::Button, "Earth").click();
    user.0.run_steps(14);
    assert!(user.state().flight.rig != rig && slice(&user).planes == before);
}

#[test]
fn the_pair_tab_gives_the_angles_and_says_why_a_pair_fails() {
    let mut user = User::new(app("basic/total.toml"));
    user.click("Slices");
    user.click("Pair");
    // asin((695700 + 1737.4) / 149235870.7)
    assert!(user.sees("Passes: the discs overlap") && user.sees("Caster's radius: 0.2678°"));
    let pair = &mut user.0.state_mut().tools.inspector.pair;
    std::mem::swap(&mut pair.caster, &mut pair.receiver);
    user.0.step();
    assert!(user.sees("Fails: the receiver is on the star's side"));
}

#[test]
fn a_click_sets_the_atlas_beside_the_reference_and_tints_show_the_zones() {
    let mut user = User::new(app("basic/total.toml"));
    user.press(Key::V);
    user.click_at(egui::pos2(490.0, 350.0));
    let probe = user.0.state().tools.inspector.probe.as_ref().unwrap();
    assert!(
        (0.1..0.99).contains(&probe.reference.y)
            && probe.atlas.abs_diff_eq(probe.reference, 0.01)
            && user.sees("Reference")
    );
    user.click("Zones");
    let [umbra, antumbra, penumbra] = user.0.state().tools.inspector.tint.cells;
    assert!(umbra > 0 && antumbra == 0 && penumbra > 100 * umbra);
    user.click("Error");
    assert!((1e-5..0.01).contains(&user.0.state().tools.inspector.tint.worst));
    user.click("Stand here");
    assert!((user.state().flight.nearest(&user.state().scene).1 - 0.002).abs() < 1e-4);
}

#[test]
fn the_pin_table_and_the_map_have_their_switches() {
    let mut user = User::new(app("basic/total.toml"));
    user.press(Key::T);
    assert!(user.state().inspector == Some(Tab::Pins) && user.sees("The slice of Earth"));
    ["Spikes", "Body", "Cubes", "Peak hold"].into_iter().for_each(|label| user.click(label));
    assert!(user.0.state().tools.inspector.pins.source == PinSource::Peak && user.sees("The deepest shadow"));
    user.press(Key::T);

    user.click("Map");
    let moon = user.state().scene.nth(2);
    user.0.state_mut().state.select(moon);
    user.0.step();
    ["Casts shadow", "Blocks light", "Emits light"].into_iter().for_each(|label| user.click(label));
    let scene = &user.state().scene;
    assert!(scene.emits(scene.nth(2)) && scene.get::<Clear>(scene.nth(2)).is_some());
    assert!(user.0.state().graphics.lighting.last_plan().slices.is_empty());
}

#[test]
fn peak_hold_is_the_deepest_shadow_of_the_frames_that_it_saw() {
    let held = |times: &[f64], half_life: f64| {
        let scene = Scene::load(Some(&fixture("bench/jupiter-moving.toml"))).unwrap();
        let view = View::of(scene.nth(1));
        let (rig, gpu) = (view.rig(&scene), Gpu::shared());
        let mut still = Still::new(gpu.clone(), State::new(scene, None, &view), Mode::Atlas, Show::Peak).unwrap();
        still.app.tools.inspector.pins.half_life = half_life;
        for &time in times {
            still.picture(&Shot { time, rig, size: [640, 360], light_only: false }, Exposure::at_once(None)).unwrap();
        }
        let held = &still.app.tools.inspector.pins.pins.as_ref().unwrap().held[0];
        gpu.read_back(gpu.encoder("tools"), held.texture()).unwrap().into_rgba32f().into_raw()
    };
    // With next to no half-life, it holds the last frame alone.
    let (first, second) = (held(&[0.0], 1e-3), held(&[0.0, 900.0], 1e-3));
    assert!(first.iter().zip(&second).any(|(a, b)| a - b > 0.99));
    for (half_life, kept) in [(f64::INFINITY, 1.0), (900.0, 0.5)] {
        let both = held(&[0.0, 900.0], half_life);
        let worst = (0..both.len()).map(|at| (both[at] - second[at].max(first[at] * kept)).abs()).fold(0.0, f32::max);
        assert!(worst < 1e-6, "{worst}");
    }
}

#[test]
fn typing_in_the_editor_changes_the_scene_and_a_mistake_leaves_the_last_good_one() {
    let mut user = User::new(app("basic/total.toml"));
    user.press(Key::F2);
    let mut append = |text: &str| {
        user.0.get_by_role(Role::MultilineTextInput).focus();
        user.0.run_steps(2);
        user.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::End);
        user.0.get_by_role(Role::MultilineTextInput).type_text(text);
        user.0.run_steps(8);
        (user.state().scene.bodies().len(), user.state().error.clone())
    };
    assert_eq!(append("[[body]]\nname = 'New'\n"), (4, None));
    let (bodies, error) = append("radius = 1");
    assert!(bodies == 4 && error.unwrap().contains("did you mean \"radius_km\""));
}

#[test]
fn the_suite_fills_a_table_and_gives_the_scene_back() {
    let mut user = User::new(app("basic/total.toml"));
    user.press(Key::P);
    user.click("Run the suite");
    while !user.sees("Copy the table") {
        user.0.step();
    }
    user.click("Cancel");
    let app = user.0.state();
    assert!(
        app.tools.profiler.measuring.report.contains("| 1 shadow, filling the picture | ")
            && app.graphics.last.is_some()
    );
}
