//! Lamps, users' maps, points, and precision far from the origin.

use super::*;

#[test]
fn a_lamp_lights_a_wall_at_night_unless_something_stands_in_its_way() {
    let mut studio = Studio::sunlit(
        "[[body]]\nname = 'Earth'\nradius_km = 6378\n\
         [[body]]\nname = 'Wall'\nposition_km = [-7000, 0, 0]\ntiles = '#'\ntile_km = 1\nalbedo = 1\n\
         [[body]]\nname = 'Rock'\nparent = 'Wall'\nposition_km = [0, 0, 0.5]\nradius_km = 0.03\n\
         [[body]]\nname = 'Tug'\nparent = 'Wall'\nposition_km = [0, 0, 1]\nlamp = { range_km = 2, direction = [0, 0, -1], intensity = 0.2 }\n\
         [[view]]\nname = 'v'\ntarget = 'Wall'\neye_km = [0, -1, 1]",
    );
    assert!(middle(&studio.colour()).y < 1e-6);
    studio.scene.set_casts(studio.scene.nth(3), false);
    // At half of its range, the middle of the beam has the lamp's intensity.
    assert!((middle(&studio.colour()).y - 0.2).abs() < 0.01);
    studio.scene.set_emits(studio.scene.nth(4), false);
    assert!(middle(&studio.colour()).y < 1e-6);
}

#[test]
fn a_colour_map_has_longitude_0_in_its_middle_and_north_at_its_top() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.png");
    image::RgbImage::from_fn(64, 32, |x, y| image::Rgb([255 * u8::from(x >= 32), 255 * u8::from(y < 16), 0]))
        .save(&path)
        .unwrap();
    let mut studio =
        Studio::sunlit(&format!("[[body]]\nname = 'World'\nradius_km = 6000\ncolour_map = '{}'", path.display()));
    let colour = studio.colour();
    for (hit, colour) in studio.surfaces(&colour).iter().filter(|(hit, _)| hit.point.abs().min_element() > 1500.0) {
        let expected = DVec3::new((hit.point.y > 0.0).into(), (hit.point.z > 0.0).into(), 0.0) * hit.point.x / 6000.0;
        assert!(colour.abs_diff_eq(expected, 0.02), "{colour} is not {expected}");
    }
}

#[test]
fn bodies_under_a_pixel_are_points_without_draws_or_slices() {
    let mut studio = Studio::of("../../examples/belt.toml");
    studio.colour();
    assert!(
        studio.renderer.list.sprites.len() > 9000 && studio.renderer.list.draws.len() <= 1,
        "{}",
        studio.renderer.list.sprites.len()
    );
    assert!(studio.lighting.last_plan().slices.is_empty());
}

#[test]
fn a_hull_at_neptunes_distance_is_drawn_as_it_is_at_the_origin() {
    let [near, far] = [0.0, 4.5e9].map(|y| {
        let text = format!(
            "[[body]]\nname = 'Sun'\nradius_km = 7e5\nposition_km = [1.5e8, {y}, 0]\nstar = {{}}\n\
             [[body]]\nname = 'Ship'\nmesh = 'builtin:ship.obj'\nposition_km = [0, {y}, 0]\n\
             [[view]]\nname = 'v'\ntarget = 'Ship'\neye_km = [0.0371, 0.0043, 0.0052]"
        );
        Studio::new(parse(&text), Mode::Atlas).colour()
    });
    assert!(
        near.iter().zip(far.iter()).all(|(a, b)| (a - b).abs() < 0.002)
            && near.iter().filter(|&&light| light > 0.05).count() > 5000
    );
}

#[test]
fn a_hull_that_faces_its_star_has_no_acne_where_samples_straddle_its_edges() {
    let mut studio = Studio::sunlit(
        "[[body]]\nname = 'Ship'\nmesh = 'builtin:deimos.obj'\nscale_km = 1\n\
         [[view]]\nname = 'v'\ntarget = 'Ship'\neye_km = [14, 12, 0]\nfov_deg = 60",
    );
    let shaded = studio.colour();
    studio.scene.set_casts(studio.scene.nth(1), false);
    let bright = studio
        .colour()
        .pixels()
        .zip(shaded.pixels())
        .filter(|(plain, _)| plain[1] > 0.4)
        .map(|(plain, shaded)| shaded[1] / plain[1])
        .collect::<Vec<_>>();
    let darkest = bright.iter().copied().fold(1.0, f32::min);
    assert!(bright.len() > 1000 && darkest > 0.9, "{}, {darkest}", bright.len());
}

#[test]
fn air_shows_no_seams_around_the_shadows_rectangles_beside_a_mesh() {
    let mut studio = Studio::new(Scene::load(None).unwrap(), Mode::Atlas);
    studio.show(&studio.scene.view("ship").unwrap().clone());
    let split = studio.colour();
    // A frozen plan is read in every pixel.
    studio.lighting.frozen = true;
    let worst = studio.colour().iter().zip(split.iter()).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(worst < 0.004, "{worst}");
}

#[test]
fn all_64_lamps_of_one_body_shine_on_a_globe() {
    let lamp = |number: i32| {
        let [y, z] = [number % 8 * 2 - 7, number / 8 * 2 - 7];
        format!("{{ range_km = 2, direction = [1, 0, 0], position_km = [0, {y}, {z}], intensity = 0.2 }}")
    };
    let mut studio = Studio::sunlit(&format!(
        "[[body]]\nname = 'World'\nradius_km = 6000\nalbedo = 1\n\
         [[body]]\nname = 'Mast'\nposition_km = [-6001, 0, 0]\nlamp = [{}]\n\
         [[view]]\nname = 'v'\ntarget = 'World'\neye_km = [-6008, 0, 0]\nfov_deg = 90",
        (0..64).map(lamp).collect::<Vec<_>>().join(", ")
    ));
    let picture = studio.colour();
    for number in 0..64 {
        let pool = picture[(32 + 12 + number % 8 * 24, 12 + number / 8 * 24)][1];
        assert!((pool - 0.2).abs() < 0.03, "{number}: {pool}");
    }
}

#[test]
fn a_star_lights_its_own_rings_before_and_behind_it() {
    let picture = Studio::of("look/ringed-star.toml").colour();
    let lit = |rows: std::ops::Range<u32>| rows.filter(|&y| picture[(170, y)][1] > 0.01).count();
    assert!(lit(0..94) > 10 && lit(98..192) > 10, "{} and {}", lit(0..94), lit(98..192));
}

#[test]
fn air_over_a_blazing_pixel_stays_finite() {
    let picture = Studio::of("look/overflow.toml").colour();
    assert!(picture.iter().all(|&value| value * super::super::blocks::WHITE < 61_000.0));
}

#[test]
fn a_pole_has_as_much_contrast_around_it_as_toward_it() {
    for scene in ["look/pole.toml", "look/continents.toml"] {
        let picture = Studio::of(scene).colour();
        let (mut around, mut along) = (0.0, 0.0);
        for (x, y, _) in picture.enumerate_pixels() {
            let outward = glam::Vec2::new(x as f32 - 127.5, y as f32 - 95.5);
            if (15.0..90.0).contains(&outward.length()) {
                let green = |x: u32, y: u32| picture[(x, y)][1];
                let slope = glam::Vec2::new(green(x + 1, y) - green(x - 1, y), green(x, y + 1) - green(x, y - 1));
                around += slope.perp_dot(outward.normalize()).powi(2);
                along += slope.dot(outward.normalize()).powi(2);
            }
        }
        assert!((0.6..1.4).contains(&(around / along).sqrt()), "{scene}: {around} and {along}");
    }
}
