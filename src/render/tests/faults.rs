//! Faults that people have met in other eclipse renderers, each with its right value.

use super::*;
use crate::scene::{components::id_of, view::Aim};

/// A planet at the origin, seen from the Sun's side, and a moon at `position`.
fn moon(radius: f64, position: [f64; 3], more: &str) -> Studio {
    Studio::sunlit(&format!(
        "[[body]]\nname = 'Earth'\nradius_km = 6378\n[[body]]\nname = 'Moon'\nradius_km = {radius}\n\
         position_km = {position:?}\n{more}\n[[view]]\nname = 'v'\ntarget = 'Earth'\neye_km = [20000, 0, 0]\nfov_deg = 40"
    ))
}

/// Looks straight down on the point under the Sun, through a picture that is this many km high.
fn close(mut studio: Studio, km: f64) -> Studio {
    (studio.shot.rig.fov, studio.shot.size) = (km / (20_000.0 - 6378.0), [255, 191]);
    studio
}

/// A moon that covers this share of the Sun's width from the point under it.
fn centred(ratio: f64) -> Studio {
    close(moon(ratio * 695_700.0 * 360_000.0 / (crate::sky::AU_KM - 6378.0), [366_378.0, 0.0, 0.0], ""), 100.0)
}

/// The green light that is left by a centred disc of this size, summed in rings of the star's disc.
fn left_by(ratio: f64) -> f64 {
    let flux = |from: f64| {
        (0..10_000)
            .map(|step| {
                antumbra::LimbDarkening::Solar.intensity((from * (f64::from(step) + 0.5) / 1e4).sqrt())[1] * from
            })
            .sum::<f64>()
    };
    flux(1.0 - ratio * ratio) / flux(1.0)
}

#[test]
fn a_moons_shadow_does_not_appear_on_the_far_side() {
    // A second star lights the far side, so that a shadow there would show.
    let mut studio = moon(
        1737.0,
        [360_000.0, 0.0, 0.0],
        "[[body]]\nname = 'Lamp'\nradius_km = 7e5\nposition_km = ['-1 au', 0, 0]\nstar = {}",
    );
    studio.shot.rig.eye = DVec3::new(-15_000.0, 12_000.0, 0.0);
    let shaded = studio.colour();
    studio.set_mode(Mode::Off);
    assert!(studio.colour() == shaded && middle(&shaded).y > 0.1);
}

#[test]
fn light_is_continuous_through_first_and_last_contact() {
    let mut studio = moon(1737.4, [0.0; 3], "orbit = { semi_major_axis_km = 384400, period_s = 2360591 }");
    let [sun, earth, moon] = [0, 1, 2].map(|number| studio.scene.nth(number));
    let found = studio.scene.finder(sun, moon, earth).search(-20_000.0, 20_000.0, |_| ()).remove(0);
    for (contact, side) in [(found.start, -1.0), (found.end, 1.0)] {
        // On the limb that the penumbra touches, just on the day side.
        let place = DVec3::new(0.02, side, 0.0).normalize() * 6378.0;
        (studio.shot.rig.eye, studio.shot.rig.aim) = (place * 1.1, Aim::Point(place));
        let mut last = 1.0;
        for step in -5..100 {
            studio.shot.time = contact - side * f64::from(step) * 6.0;
            let (light, point) = (middle(&studio.light()).y, place.into());
            let truth = antumbra::Reference::new(&studio.scene.shadow_bodies(), None)
                .unwrap()
                .light(id_of(sun), point, Some((id_of(earth), antumbra::Part::Solid)))
                .unwrap()[1];
            assert!(
                (light - last).abs() < 0.006 && (light - truth).abs() < 0.006,
                "step {step}: {light} after {last}, and not {truth}"
            );
            last = light;
        }
        assert!(last < 0.96);
    }
}

#[test]
fn small_moons_leave_their_faint_spots() {
    for ratio in [0.049, 0.1, 0.3] {
        let (taken, truth) = (1.0 - middle(&centred(ratio).light()).y, 1.0 - left_by(ratio));
        assert!((taken / truth - 1.0).abs() < 0.2, "{taken} is not {truth}");
    }
}

#[test]
fn an_annular_eclipse_is_never_darker_than_a_total_one() {
    let [thin, wide, total] = [0.999, 0.95, 1.001].map(|ratio| middle(&centred(ratio).light()).y);
    assert!(total < 2e-4 && total < thin, "{total}, {thin}");
    assert!((thin - left_by(0.999)).abs() < 3e-4 && (wide - left_by(0.95)).abs() < 2e-3, "{thin}, {wide}");
}

#[test]
fn a_shadow_never_jumps_backwards() {
    let mut studio = close(moon(100.0, [0.0; 3], "orbit = { semi_major_axis_km = 30000, period_s = 51700 }"), 1500.0);
    let centre = |frame: i32| {
        studio.shot.time = f64::from(frame) * 0.25;
        let light = studio.light();
        let sum: DVec2 =
            light.enumerate_pixels().map(|(x, _, light)| DVec2::new(x.into(), 1.0) * f64::from(1.0 - light[1])).sum();
        (sum.x / sum.y - 127.0) * 1500.0 / 191.0 - studio.scene.position(studio.scene.nth(2)).y
    };
    // Its lag, in km. The moon moves 0.91 km in a frame, so a lag that grew by more would be a step back.
    let lags: Vec<f64> = (0..100).map(centre).collect();
    assert!(lags.windows(2).all(|pair| pair[0] - pair[1] < 0.95) && lags.iter().all(|lag| lag.abs() < 4.0), "{lags:?}");
}

#[test]
fn the_shadow_on_the_rings_is_whole_in_a_very_wide_view() {
    let mut studio = Studio::of("basic/saturn.toml");
    let on_rings = studio.scene.orientation(studio.scene.nth(1)) * DVec3::new(-95_000.0, 0.0, 9000.0);
    (studio.shot.rig.eye, studio.shot.rig.fov) = (on_rings, 150_f64.to_radians());
    // All 100 pixels that the judge takes from an umbra.
    assert!(studio.check("150°") >= 100);
}

fn ringed(elevation_deg: f64, inner: f64) -> Studio {
    let (sin, cos) = elevation_deg.to_radians().sin_cos();
    Studio::sunlit(&format!(
        "[[body]]\nname = 'Giant'\nradius_km = 60000\npole = [{sin:?}, 0, {cos:?}]\n\
         rings = [{{ inner_km = {inner}, outer_km = 130000, optical_depth = 0.1 }}]\n\
         [[view]]\nname = 'v'\ntarget = 'Giant'\neye_km = [200000, 0, -100000]\nfov_deg = 34"
    ))
}

fn on_the_globe(studio: &mut Studio) -> Vec<f64> {
    let light = studio.light();
    studio
        .surfaces(&light)
        .iter()
        .filter(|(hit, _)| hit.part == antumbra::Part::Solid)
        .map(|(_, light)| light.y)
        .collect()
}

#[test]
fn ring_shadows_hold_through_equinox_and_deepen_under_a_low_sun() {
    for elevation in [-0.1, 0.0, 0.1] {
        let mut studio = ringed(elevation, 70_000.0);
        (studio.shot.rig.aim, studio.shot.rig.fov) = (Aim::Point(DVec3::X * 60_000.0), 0.02);
        assert!(studio.check("equinox") >= 200);
    }
    let darkest = on_the_globe(&mut ringed(4.0, 70_000.0)).into_iter().fold(1.0, f64::min);
    assert!((darkest - (-0.1 / 4_f64.to_radians().sin()).exp()).abs() < 0.01, "{darkest}");
}

#[test]
fn the_part_of_a_ring_that_is_inside_its_globe_shades_nothing() {
    let [buried, touching] = [10_000.0, 60_000.0].map(|inner| on_the_globe(&mut ringed(20.0, inner)));
    assert!(buried.len() == touching.len() && buried.iter().zip(&touching).all(|(a, b)| (a - b).abs() < 0.06));
    assert!(buried.iter().any(|&light| light < 0.8) && buried.contains(&1.0));
}

#[test]
fn a_body_that_is_switched_off_casts_nothing_from_the_next_frame() {
    let mut studio = centred(1.05);
    for (on, light) in [(true, 0.0), (false, 1.0), (true, 0.0)] {
        studio.scene.set_casts(studio.scene.nth(2), on);
        assert_eq!(middle(&studio.light()).y, light);
    }
}
