//! Reloading the scene file, and saving views to it.

use super::*;

fn copy() -> (tempfile::TempDir, PathBuf, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scène 1.toml");
    let text = std::fs::read_to_string(fixture("basic/total.toml")).unwrap().replace('\n', "  # mine\r\n");
    std::fs::write(&path, &text).unwrap();
    (folder, path, text)
}

#[test]
fn a_broken_edit_shows_its_error_and_the_last_good_scene_stays() {
    let (_folder, path, text) = copy();
    let mut state = state(Some(path.clone()));
    let rig = state.flight.rig;
    assert!(!state.reload());
    std::fs::write(&path, text.replace("1737.4", "oops")).unwrap();
    assert!(state.reload() && state.error.as_ref().unwrap().contains("scène 1.toml:17"), "{:?}", state.error);
    assert_eq!(state.scene.radii(state.scene.nth(2)).x, 1737.4);
    std::fs::write(&path, text.replace("1737.4", "900")).unwrap();
    assert!(state.reload() && state.error.is_none());
    assert_eq!((state.scene.radii(state.scene.nth(2)).x, state.flight.rig), (900.0, rig));
}

#[test]
fn a_saved_view_keeps_the_file_and_opens_on_the_same_picture() {
    let (_folder, path, text) = copy();
    let mut state = state(Some(path.clone()));
    for name in ["from \"space\"\n[[body]]", "от земли"] {
        state.jump(1234.5);
        state.flight.look(&state.scene, glam::DVec2::new(0.1, 0.2));
        state.view_name = name.into();
        state.save_view();
        let mut scene = Scene::load(Some(&path)).unwrap();
        let view = scene.view(name).unwrap().clone();
        scene.advance(view.time.unwrap().resolve(0.0));
        let (saved, live) = (view.rig(&scene).eye(&scene, [4, 3]), state.flight.rig.eye(&state.scene, [4, 3]));
        assert!(
            scene.time == 1234.5
                && saved.offset.abs_diff_eq(live.offset, 1e-6)
                && saved.axes.abs_diff_eq(live.axes, 1e-9)
        );
        state.stand(state.scene.nth(1), (30.0, 10.0));
    }
    let saved = std::fs::read_to_string(&path).unwrap();
    assert!(saved.starts_with(&text));
    state.view_name = "GLOBE".into();
    state.save_view();
    assert!(state.error.unwrap().contains("used twice") && std::fs::read_to_string(&path).unwrap() == saved);
}

#[test]
fn every_view_of_the_tour_has_a_caption_and_a_shadow() {
    let mut state = state(None);
    let mut controller = antumbra::Controller::new(state.scene.settings).unwrap();
    for number in 0..state.scene.views.len() {
        state.tour(number as isize);
        let cameras = [state.flight.rig.eye(&state.scene, [1280, 720]).camera()];
        let plan =
            controller.update(&antumbra::Frame::new(state.scene.time, &state.scene.shadow_bodies(), &cameras)).unwrap();
        assert!(state.caption.is_some() && !plan.shades.is_empty(), "{}", state.scene.views[number].name);
    }
}
