//! Real maps, colour, textures, totality, and thin lines. Coordinates are the IAU's.

use super::*;
use crate::{
    frame::extras::Extra,
    scene::view::{Aim, Viewpoint},
    sky::time::Moment,
};

fn at(time: &str) -> Option<Moment> {
    Some(time.parse().unwrap())
}

/// The colour at a latitude and longitude, with the Sun straight above it.
fn noon_colour(surface: &str, (latitude, longitude): (f64, f64)) -> DVec3 {
    let ([up, east], pole) = ([latitude, longitude].map(f64::to_radians), DVec2::from_angle(latitude.to_radians()));
    let prime = DVec3::new(up.cos() * east.cos(), -east.sin(), -up.sin() * east.cos());
    let mut studio = Studio::sunlit(&format!(
        "[[body]]\nname = 'World'\nradius_km = 3000\nsurface = '{surface}'\npole = [{}, 0, {}]\nprime = {:?}",
        pole.y,
        pole.x,
        prime.to_array()
    ));
    middle(&studio.colour())
}

#[test]
fn known_features_are_at_their_coordinates_and_not_at_their_mirror_images() {
    for (surface, dark, bright) in [
        ("moon", (17.0, 59.1), (-43.3, -11.4)),    // Mare Crisium, Tycho
        ("moon", (-20.4, 129.1), (-20.4, -129.1)), // Tsiolkovskiy
        ("mars", (8.4, 69.5), (-42.4, 70.5)),      // Syrtis Major, Hellas
        ("mars", (46.7, -22.0), (20.0, 22.0)),     // Acidalia, Arabia
        ("earth", (23.0, -40.0), (21.0, 50.0)),    // the Atlantic, the Empty Quarter
        ("earth", (-3.0, -62.0), (-25.0, 137.0)),  // the Amazon, the Simpson Desert
    ] {
        let [dark, bright] = [dark, bright].map(|place| noon_colour(surface, place).x);
        assert!(bright > 1.6 * dark, "{surface}: {dark}, {bright}");
    }
}

#[test]
fn the_full_moon_is_flat_and_shows_its_seas_to_earth() {
    let mut studio = Studio::sunlit(
        "[[body]]\nname = 'World'\nradius_km = 1737\nsurface = 'moon'\ncolour_map = 'builtin:land.png'\n\
         [[view]]\nname = 'v'\ntarget = 'World'\neye_km = [384000, 0, 0]\nfov_deg = 0.55",
    );
    // The map's white is Africa in the middle, and Antarctica at the rim.
    let colour = studio.colour();
    let brightest = |rim: bool| {
        let surfaces = studio.surfaces(&colour).into_iter().filter(|(hit, _)| (hit.point.x < 500.0) == rim);
        surfaces.map(|(_, colour)| colour.y).fold(0.0, f64::max)
    };
    assert!((brightest(true) - 1.0).abs() < 0.04 && (brightest(false) - 1.0).abs() < 0.04, "{}", brightest(true));

    // From the north of Earth, Oceanus Procellarum is on the left, and the highlands at the bottom.
    let mut studio = Studio::new(Scene::load(None).unwrap(), Mode::Atlas);
    studio.show(&View { time: at("2024-04-24T00:00"), ..View::of(studio.scene.find("Moon").unwrap()) });
    let colour = studio.colour();
    assert!(colour[(128, 160)][1] > 1.6 * colour[(66, 76)][1]);
}

#[test]
fn cities_shine_by_night_and_clouds_can_be_taken_away() {
    let mut studio = Studio::new(Scene::load(None).unwrap(), Mode::Atlas);
    let mut above = |latitude, longitude, time, clouds| {
        let (earth, viewpoint) =
            (studio.scene.find("Earth").unwrap(), Viewpoint::Ground { latitude, longitude, height: 2e4 });
        studio.scene.extras.set(Extra::Clouds, clouds);
        studio.show(&View {
            viewpoint,
            aim: Some(Aim::Body(earth)),
            time: at(time),
            fov_deg: Some(15.0),
            ..View::of(earth)
        });
        studio.colour()
    };
    let [cairo, desert] =
        [(30.05, 31.25), (25.0, 26.0)].map(|(north, east)| middle(&above(north, east, "2024-01-01T23:00", false)).x);
    assert!(cairo > 0.01 && desert < 1e-3, "{cairo}, {desert}");
    let [cloudy, clear] =
        [true, false].map(|clouds| above(0.0, -140.0, "2024-01-01T19:00", clouds).iter().copied().fold(0.0, f32::max));
    assert!(cloudy > 0.5 && clear < 0.3, "{cloudy}, {clear}");
}

#[test]
fn a_pure_colour_stays_pure_however_it_is_exposed() {
    for shape in ["radius_km = 1", "tiles = '#'\ntile_km = 1\npole = [1, 0, 0]"] {
        let mut studio = Studio::sunlit(&format!("[[body]]\nname = 'X'\n{shape}\ncolour = [1, 0.5, 0]"));
        for stops in [None, Some(-2.0), Some(1.0)] {
            let [red, green, blue] = studio.developed(stops)[(128, 96)].0.map(ecolor::linear_f32_from_gamma_u8);
            assert!((green / red - 0.214).abs() < 0.01 && blue < 1e-3, "{red}, {green}, {blue}");
        }
    }
}

#[test]
fn a_mesh_takes_colour_slope_and_glow_from_its_textures() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let save = |name: &str, top: [u8; 3], bottom: [u8; 3]| {
        image::RgbImage::from_fn(8, 8, |_, y| image::Rgb(if y < 4 { top } else { bottom }))
            .save(folder.path().join(name))
            .unwrap();
    };
    save("base.png", [255, 0, 0], [0, 255, 0]);
    save("glow.png", [0; 3], [0, 0, 255]);
    save("normals.png", [128, 218, 218], [128, 37, 218]);
    write("a.mtl", "newmtl a\nmap_Kd base.png\nmap_Ke glow.png\nKe 0.5\nnorm normals.png\nPr 1");
    write(
        "a.obj",
        "mtllib a.mtl\nusemtl a\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4",
    );
    // It leans 45° away from the Sun, and the top half's normals lean back to face it.
    let mut studio = Studio::sunlit(&format!(
        "[[body]]\nname = 'X'\nmesh = '{}'\nalbedo = 1\npole = [1, 0, -1]\nprime = [0, 1, 0]",
        folder.path().join("a.obj").display()
    ));
    let colour = studio.colour();
    let [top, bottom] = [76, 116].map(|y| DVec3::from(colour[(128, y)].0.map(f64::from)));
    assert!(top.abs_diff_eq(DVec3::X * 0.97, 0.02) && bottom.abs_diff_eq(DVec3::Z * 0.5, 0.02), "{top}, {bottom}");
}

/// A smooth Moon, 3% wider than the Sun, this many km off the line.
fn eclipse(aside: f64, fov: f64) -> Studio {
    Studio::sunlit(&format!(
        "[[body]]\nname = 'Moon'\nradius_km = 1737\nposition_km = [362600, {aside}, 0]\n[[body]]\nname = 'Eye'\n\
         [[view]]\nname = 'v'\ntarget = 'Eye'\neye_km = [0, 0, 0]\nlook_at = 'Sun'\nfov_deg = {fov}"
    ))
}

#[test]
fn totality_has_a_diamond_then_a_pink_rim_and_then_no_light_of_the_disc() {
    let mut diamond = eclipse(54.0, 1.0);
    let picture = diamond.developed(Some(1.0));
    // The Moon is to the left, so the last light is on the right. Its glare reaches over the Moon.
    assert!(picture[(176, 96)][1] > 180 && picture[(80, 96)][1] < 60, "{:?}", [picture[(176, 96)], picture[(80, 96)]]);
    let rim = eclipse(50.0, 1.0).colour();
    assert!(rim.pixels().any(|pixel| pixel[0] > 0.3 && pixel[0] > 2.0 * pixel[1]));
    // In a wide field both limbs cross the same pixels.
    assert!(eclipse(0.0, 30.0).colour().iter().all(|&light| light < 0.5));
}

/// The greatest step between neighbours, as a share of the mean.
fn roughness(line: &[f32]) -> f32 {
    let mean = line.iter().sum::<f32>() / line.len() as f32;
    assert!(mean > 1e-6);
    line.windows(2).map(|pair| (pair[0] - pair[1]).abs()).fold(0.0, f32::max) / mean
}

#[test]
fn a_ring_plane_and_a_far_atmosphere_are_unbroken_lines() {
    let columns = |picture: &Rgb32FImage, rows: u32| -> Vec<f32> {
        (100..156).map(|x| (0..rows).map(|y| picture[(x, y)][1]).sum()).collect()
    };
    let mut rings = Studio::sunlit(
        "[[body]]\nname = 'X'\nradius_km = 60000\npole = [0.4, 0, 1]\nrings = [{ inner_km = 9e4, outer_km = 13e4, optical_depth = 1 }]\n\
         [[view]]\nname = 'v'\ntarget = 'X'\nlatitude_deg = 0.02\nlongitude_deg = 60\nlook_at_km = [46400, 86600, -18570]\nup = [0.4, 0.2, 1]",
    );
    let line = columns(&rings.colour(), 192);
    assert!(roughness(&line) < 0.25, "{line:?}");
    let mut air = Studio::sunlit(
        "[[body]]\nname = 'X'\nradius_km = 60000\natmosphere = { preset = 'saturn' }\n\
         [[view]]\nname = 'v'\ntarget = 'X'\neye_km = [-1e6, 0, -50000]\nfov_deg = 9\nup = [0, 0, -1]",
    );
    let line = columns(&air.colour(), 96);
    assert!(roughness(&line) < 0.4, "{line:?}");
}

#[test]
fn rings_show_through_a_corona() {
    let brightness = |aside: f64| {
        let mut studio = Studio::sunlit(&format!(
            "[[body]]\nname = 'X'\nradius_km = 60000\npole = [1, 0, 1]\nrings = [{{ inner_km = 7e4, outer_km = 14e4, optical_depth = 1 }}]\n\
             [[view]]\nname = 'v'\ntarget = 'X'\neye_km = [3e8, {aside}, 0]\nfov_deg = 0.05"
        ));
        let picture = studio.colour();
        picture[(128 + 80, 96)][1] / picture[(128, 96)][1]
    };
    let [through, beside] = [5e6, 2e7].map(brightness);
    assert!(beside > 0.1 && (through / beside - 1.0).abs() < 0.25, "{through}, {beside}");
}
