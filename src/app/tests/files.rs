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

#[test]
fn a_page_finds_a_scenes_files_by_name_even_if_they_come_later() {
    use crate::io::dropped::keep;
    let mut state = state(None);
    let scene = "[[body]]\nname = 'Sun'\nradius_km = 1\nstar = {}\n[[body]]\nname = 'Ship'\nmesh = 'models/Late.obj'";
    state.open(&[keep("late.toml", scene.into())]);
    assert!(state.error.as_ref().unwrap().contains("Late.obj: drop this file"), "{:?}", state.error);
    state.open(&[keep("late.OBJ", std::fs::read(fixture("basic/hull.obj")).unwrap())]);
    assert!(state.error.is_none() && state.scene.is_ship(state.scene.nth(1)));
    state.open(&[keep("notes.txt", Vec::new())]);
    assert!(state.error.unwrap().contains("None of those") && state.scene.bodies().len() == 2);
}

#[test]
fn a_model_alone_opens_in_view_and_in_sunlight() {
    for name in ["meshes/mask.gltf", "meshes/far.obj"] {
        let mut state = state(None);
        state.open(&[fixture(name)]);
        let (scene, model) = (&state.scene, state.scene.find("Model").unwrap());
        let eye = state.flight.rig.eye(scene, [100, 100]);
        let offset = scene.offset(&eye, model);
        assert!(eye.project(offset).unwrap().distance(eye.half_size()) < 1.0, "{name}");
        assert!((2.0..4.0).contains(&(offset.length() / scene.size(model))), "{name}");
        let reference = scene.shadow_bodies();
        let sensor = antumbra::Sensor::of(crate::scene::components::id_of(model));
        assert_eq!(
            antumbra::LightMeter::new(None).unwrap().light(&reference, reference[0].id, &[sensor]).unwrap(),
            [[1.0; 3]]
        );
    }
}

#[test]
fn edits_in_the_window_and_edits_on_disk_never_replace_each_other() {
    let (folder, path, text) = copy();
    let mut state = state(Some(path.clone()));
    state.file.edit(text.replace("1737.4", "900"));
    assert_eq!(state.file.save().unwrap(), path);
    state.file.edit(text.replace("1737.4", "800"));
    std::fs::write(&path, text.clone() + "# Meanwhile.").unwrap();
    assert!(!state.reload());
    let copy = state.file.save().unwrap();
    state.file.edit(text.replace("1737.4", "700"));
    state.open(&[fixture("basic/lunar.toml")]);
    let read = |path: PathBuf| std::fs::read_to_string(path).unwrap();
    assert!(read(path).ends_with("Meanwhile.") && read(copy).contains("= 800"));
    assert!(read(folder.path().join("scène 1.1.unsaved-1.toml")).contains("= 700"), "{:?}", state.notice);
}
