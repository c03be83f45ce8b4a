//! Shapes from users' files cast what their makers drew.

use super::*;

/// The light in a scene of `meshes/`, with one name in it replaced.
fn light(scene: &str, old: &str, new: &str) -> Rgb32FImage {
    let path = fixture(&format!("meshes/{scene}"));
    let text = std::fs::read_to_string(&path).unwrap().replace(old, new);
    let mut studio = Studio::new(Scene::parse(&path, &text).unwrap(), Mode::Atlas);
    studio.shot.size = [128, 128];
    studio.light()
}

/// In a picture that is 5 units square.
fn shadow_area(light: &Rgb32FImage) -> f32 {
    light.pixels().map(|pixel| 1.0 - pixel[1]).sum::<f32>() * 25.0 / (128.0 * 128.0)
}

#[test]
fn masks_morph_weights_and_far_origins_give_their_true_areas() {
    for (scene, mesh, area) in
        [("scene.toml", "mask.gltf", 1.75), ("scene.toml", "node-weights.gltf", 1.0), ("far.toml", "", 4.8)]
    {
        let found = shadow_area(&light(scene, "mask.gltf", mesh));
        assert!((found - area).abs() < 0.12, "{scene}, {mesh}: {found}");
    }
}

#[test]
fn a_black_and_white_cut_out_casts_as_one_with_alpha() {
    let [alpha, mask] = ["rgba.png", "mask.png"].map(|image| shadow_area(&light("cutout.toml", "rgba.png", image)));
    assert!((1.0..24.0).contains(&alpha) && (alpha - mask).abs() < 0.1, "{alpha} and {mask}");
}
