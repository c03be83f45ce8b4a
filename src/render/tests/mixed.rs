//! Shadows of very different scales on one receiver.

use fastrand::Rng;

use super::{
    near::{BALL, HULL, MOUNTAINS, RINGED, TOWER, WORLD, body, scatter, view},
    *,
};

#[test]
fn the_mixed_scenes_match_the_reference() {
    accuracy::check_folder("mixed");
}

/// A caster whose rim crosses the Sun, as it is seen from a place, and which looks `size` times as large.
fn before_the_sun(name: &str, kind: usize, place: DVec3, distance: f64, size: f64, rng: &mut Rng) -> String {
    let radius = size * 0.00465 * distance;
    let aside = scatter(rng).with_x(0.0).normalize() * (radius * if kind == BALL { 1.0 } else { 0.6 });
    let toward = (DVec3::X * 149_597_870.7 - place).normalize();
    body(name, kind, radius, place + toward * distance + aside, rng)
}

#[test]
fn random_mixes_of_every_kind_and_scale_match_the_reference() {
    let mut studio = Studio::of("near/docked.toml");
    let receivers = [WORLD, TOWER, BALL, RINGED, TOWER, MOUNTAINS, 3, HULL];
    let cases = 24;
    let mut shadowed = 0;
    for case in 0..cases {
        let rng = &mut Rng::with_seed(100 + case as u64);
        let kind = receivers[case % receivers.len()];
        let is_ship = [TOWER, HULL, 3].contains(&kind);
        let size = if is_ship {
            0.01 * 100_f64.powf(rng.f64())
        } else if kind == WORLD {
            6000.0
        } else {
            200.0
        };
        let mut text = body("A", kind, size, DVec3::ZERO, rng);
        let spot = studio.lit_spot(&text, size, rng);
        let scale = if is_ship {
            0.2 * size
        } else if kind == MOUNTAINS {
            0.3
        } else {
            0.005
        };
        let is_moving = case % 3 == 0;

        let near = spot.point + DVec3::X * scale * (1.0 + 3.0 * rng.f64()) + scatter(rng).with_x(0.0) * scale * 0.5;
        text += &body("Near", [HULL, TOWER, 3, BALL][rng.usize(..4)], scale, near, rng);
        if is_moving {
            text += "rotation_period_s = 100\n";
        }
        if rng.u8(..3) > 0 {
            let kind = [HULL, TOWER, 3, RINGED, 1][rng.usize(..5)];
            text += &before_the_sun("Middle", kind, spot.point, scale * 300_f64.powf(1.0 + rng.f64()), 1.0, rng);
        }
        if rng.u8(..3) > 0 {
            text += &before_the_sun("Far", BALL, spot.point, 4e5, 3_f64.powf(rng.f64() * 2.0 - 0.5), rng);
        }
        let up = spot.zenith.unwrap_or(DVec3::X);
        // A sheet or a ring may lean any way, and must not be seen edge-on.
        let height = if is_ship || spot.zenith.is_none() { 2.5 } else { 0.2 + rng.f64() };
        text += &view(spot.point, (up * height + scatter(rng).reject_from(up).normalize()).normalize() * scale * 6.0);
        studio.restage(&text);
        for _ in 0..if is_moving { 4 } else { 0 } {
            studio.light();
            studio.shot.time += 0.05;
        }
        shadowed += usize::from(studio.assert_exact(&format!("case {case}:\n{text}")).shadowed_pixels() > 20);
    }
    assert!(shadowed > cases * 3 / 4, "{shadowed}");
}

#[test]
fn a_rover_keeps_its_shadow_and_its_pages_while_its_world_turns_under_an_eclipse() {
    let mut studio = Studio::sunlit(
        "[[body]]\nname = 'World'\nradius_km = 6000\nrotation_period_s = 86400\natmosphere = { preset = 'earth' }\n\
         [[body]]\nname = 'Moon'\nradius_km = 1737\nposition_km = [380000, 1700, 4000]\n\
         [[body]]\nname = 'A'\nparent = 'World'\nmesh = 'hull.obj'\nscale_km = 0.004\n\
         landed = { latitude_deg = 45, height_km = 0.002 }\n\
         [[view]]\nname = 'v'\ntarget = 'World'\nlatitude_deg = 45\nlongitude_deg = 0.0002\nheight_km = 0.006\nlook_at = 'A'",
    );
    assert!(studio.check("at first") > 100 && studio.lighting.last_plan().slices[0].pages.is_some());
    let mut redraws = 0;
    for _ in 0..20 {
        studio.shot.time += 1.0 / 60.0;
        studio.light();
        redraws += usize::from(studio.lighting.last_plan().slices[0].redrawn);
    }
    assert!(studio.check("a third of a second later") > 100 && redraws <= 2, "{redraws}");
}

#[test]
fn a_swarm_hides_nothing_more_where_a_moon_stands_behind_it_and_is_smooth_on_terrain() {
    let mut rng = Rng::with_seed(3);
    let mut studio = Studio::of("near/docked.toml");
    for kind in [BALL, MOUNTAINS] {
        let mut text = body("A", kind, 200.0, DVec3::ZERO, &mut rng);
        text += "[[body]]\nname = 'Moon'\nradius_km = 1737\nposition_km = [380000, 1700, 0]\n";
        for number in 0..200 {
            let at = DVec3::X * 600.0 + scatter(&mut rng) * 1.2;
            text += &body(&format!("S{number}"), HULL, 0.1, at, &mut rng);
        }
        studio.restage(&(text + &view(DVec3::X * 200.0, DVec3::new(14.0, 1.0, 0.0))));
        studio.shot.size = [48, 36];
        let picture = studio.light();
        let bodies = &studio.frame.bodies;
        let reference = antumbra::Reference::new(bodies, studio.scene.settings.light_speed).unwrap().with_rays(4096);
        let truths = (0..9).map(|step| [12 + 3 * step, 14 + step]).map(|pixel| {
            let truth = studio.scene.reference_light(&reference, &studio.hit(pixel).unwrap()).unwrap().y;
            assert!((f64::from(picture[(pixel[0], pixel[1])][1]) - truth).abs() < 0.01, "{kind}, {pixel:?}: {truth}");
            truth
        });
        assert!(truths.fold(1.0, f64::min) < 0.5);
    }
}
