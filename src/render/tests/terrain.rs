//! Terrain against the reference, and what it costs.

use super::*;

#[test]
fn the_terrain_scenes_match_the_reference() {
    accuracy::check_folder("terrain");
}

/// A moon of 200 km with these further keys, and then these tables.
fn with_terrain(keys: &str) -> Studio {
    let image = fixture("terrain/craters.png");
    Studio::sunlit(&format!(
        "[[body]]\nname = 'Moon'\nradius_km = 200\nterrain = {{ image = '{}', lowest_km = -8, highest_km = 8 }}\n{keys}",
        image.display()
    ))
}

#[test]
fn shadows_hold_at_a_pole_on_the_seam_of_a_flat_globe_and_from_the_ground() {
    for (name, keys, view) in [
        ("pole", "pole = [0.25, 0, 1]", "eye_km = [40, 30, 300]\nlook_at_km = [48, 0, 194]\nfov_deg = 70"),
        ("seam", "polar_radius_km = 170\nprime = [-0.25, -1, 0]", "eye_km = [100, 400, 100]\nfov_deg = 35"),
        ("ground", "", "latitude_deg = -3\nlongitude_deg = 76\nheight_km = 3\nlook_at_km = [48, 190, 20]"),
        (
            "air",
            "atmosphere = { preset = 'mars', mie_height_km = 3, rayleigh_height_km = 3 }",
            "eye_km = [100, 400, 0]",
        ),
    ] {
        let mut studio = with_terrain(&format!("{keys}\n[[view]]\nname = 'v'\ntarget = 'Moon'\n{view}"));
        assert!(studio.check(name) > 5, "{name}");
        studio.colour();
    }
}

#[test]
fn a_slice_on_the_ground_lasts_while_the_star_is_still_and_follows_a_turning_globe_and_a_flight() {
    let view = "[[view]]\nname = 'v'\ntarget = 'Moon'\neye_km = [150, 420, 60]\nfov_deg = 40";
    for (spin, fly, redraws) in [("", 0.0, 0..1), ("rotation_period_s = 30000", 0.0, 1..24), ("", 0.5, 1..14)] {
        let mut studio = with_terrain(&format!("{spin}\n{view}"));
        studio.light();
        let mut drawn = 0;
        for frame in 0..24 {
            (studio.shot.time, studio.shot.rig) = (studio.shot.time + 0.1, studio.shot.rig.flown(fly));
            if frame % 8 == 7 {
                studio.check(&format!("{spin}, {fly}, {frame}"));
            } else {
                studio.light();
            }
            drawn += studio.lighting.last_plan().stats.slices_drawn;
        }
        assert!(redraws.contains(&drawn), "{spin}, {fly}: {drawn}");
    }
}

#[test]
fn a_moving_ship_repaints_only_its_own_tiles_of_the_ground() {
    let mut studio = with_terrain(
        "[[body]]\nname = 'Ship'\nmesh = 'builtin:deimos.obj'\nscale_km = 0.5\nposition_km = [120, 175, 0]\n\
         orbit = { semi_major_axis_km = 2, period_s = 30 }\n[[view]]\nname = 'v'\ntarget = 'Moon'\n\
         eye_km = [130, 245, 10]\nlook_at_km = [110, 172, 0]",
    );
    studio.light();
    let whole = studio.lighting.last_plan().stats.texels_drawn;
    for _ in 0..3 {
        studio.shot.time += 2.0;
        assert!(studio.check("moving") > 0);
        assert!((1..whole / 2).contains(&studio.lighting.last_plan().stats.texels_drawn));
    }
}

#[test]
fn the_march_is_a_fair_baseline() {
    let mut studio = Studio::new(Scene::load(Some(&fixture("terrain/terminator.toml"))).unwrap(), Mode::March);
    let picture = studio.light();
    let judge = studio.judge(picture);
    assert!(judge.shadowed_pixels() > 5 && judge.errors(0).unwrap().max < 0.1);
}

#[test]
fn the_last_light_of_2024_is_in_several_beads() {
    let mut studio = Studio::new(Scene::load(None).unwrap(), Mode::Atlas);
    studio.show(&studio.scene.view("beads-2024").unwrap().clone());
    studio.colour();
    assert!(studio.renderer.list.beads.len() >= 3, "{:?}", studio.renderer.list.beads);
    studio.shot.time += 10.0;
    studio.colour();
    assert!(studio.renderer.list.beads.is_empty());
}
