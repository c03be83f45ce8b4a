//! Crowds: every tier in the picture, with and without room in the atlas.

use antumbra::{Cause, Reference, Tier};

use super::*;
use crate::{bench::suite::BENCHMARKS, render::variant::Pass};

/// 343 ships of 60 m around the origin, and then these tables.
fn fleet(casts: bool, more: &str) -> Studio {
    let mut studio = Studio::sunlit(&format!(
        "[[body]]\nname = 'Lead'\n[[view]]\nname = 'v'\ntarget = 'Lead'\neye_km = [0.6, 0.25, 0.15]\n\
         [[fleet]]\nname = 'Ship'\nparent = 'Lead'\ncount = 343\nwidth_km = 0.7\nmesh = 'builtin:skiff.obj'\n\
         scale_km = '3 m'\npole = [1, 0.2, 0.1]\ncasts_shadow = {casts}\n{more}"
    ));
    studio.shot.size = [320, 240];
    studio
}

/// A globe toward the Sun, and aside by these shares of its radius. It is black, since shine parts a fleet's draws.
fn ball(name: &str, radius: f64, distance: f64, [y, z]: [f64; 2]) -> String {
    format!(
        "[[body]]\nname = '{name}'\nalbedo = 0\nradius_km = {radius}\nposition_km = [{distance}, {}, {}]\n",
        y * radius,
        z * radius
    )
}

fn count(studio: &Studio, tier: Tier, cause: Cause) -> usize {
    studio.lighting.last_plan().shades.iter().filter(|shade| (shade.tier, shade.cause) == (tier, cause)).count()
}

#[test]
fn a_fleet_is_exact_in_every_tier_and_a_few_draws_even_with_the_smallest_atlas() {
    let planet = ball("World", 6000.0, 3000.0, [1.0, 0.0]);
    let rings = "[[body]]\nname = 'Ringed'\nalbedo = 0\nradius_km = 100\nposition_km = [4000, 1000, 0]\npole = [1, 0.1, 0]\n\
                 rings = [{ inner_km = 500, outer_km = 1005, optical_depth = 1 }]\n";
    for (more, tier, cause) in [
        (ball("World", 6000.0, 7000.0, [0.0; 2]), Tier::Constant, Cause::Umbra),
        (planet.clone(), Tier::Gradient, Cause::Soft),
        (planet.clone() + &ball("Moon", 300.0, 90_000.0, [0.0, 1.0]), Tier::Shared, Cause::Crowd),
        (rings.into(), Tier::Shared, Cause::Crowd),
        (ball("Rock", 20.0, 30.0, [1.0, 0.0]), Tier::Shared, Cause::Crowd),
    ] {
        let mut studio = fleet(false, &more);
        studio.scene.settings.atlas_bytes = 256 << 10;
        studio.set_mode(Mode::Atlas);
        assert!(studio.check(&more) >= 100 && count(&studio, tier, cause) > 30, "{more}");
        let draws = studio.renderer.list.draws.iter().filter(|draw| draw.variant.pass == Pass::Ship);
        // Each of the ship's three materials is a draw.
        assert!(draws.count() <= 3 * 3 && studio.renderer.list.instances.len() > 100);
    }
}

#[test]
fn edges_across_ships_get_slices_of_their_own_under_two_stars() {
    let second = "[[body]]\nname = 'B'\nradius_km = 5e5\nposition_km = [1.4e8, 3e7, 2e7]\nstar = {}\n";
    let mut studio =
        fleet(false, &(ball("World", 6000.0, 3000.0, [1.0, 0.0]) + second + &ball("Rock", 0.1, 0.6, [0.5, 0.5])));
    assert!(studio.check("two stars") > 100 && count(&studio, Tier::Own, Cause::Edge) > 5);
    let mut studio = fleet(true, "");
    assert!(studio.check("ships that shade each other") > 100);
    assert!(count(&studio, Tier::Own, Cause::Hull) > 100);
}

#[test]
fn a_fleets_shadow_stays_exact_while_it_carries_its_sleeping_slice_along() {
    let mut studio = Studio::sunlit(
        "[[body]]\nname = 'World'\nradius_km = 6000\nposition_km = [-6000, 0, 0]\n[[body]]\nname = 'Spot'\n\
         [[body]]\nname = 'Lead'\nparent = 'World'\norbit = { semi_major_axis_km = 6600, period_s = 6000, plane = 'scene' }\n\
         [[fleet]]\nname = 'Ship'\nparent = 'Lead'\ncount = 125\nwidth_km = 3\nmesh = 'builtin:dart.obj'\n\
         scale_km = '25 m'\npole = [1, 0.2, 0.1]\ncasts_shadow = true\n\
         [[view]]\nname = 'v'\ntarget = 'Spot'\neye_km = [25, 0.1, 0]",
    );
    studio.shot.size = [64, 48];
    for frame in 0..40 {
        studio.shot.time = 0.01 * f64::from(frame);
        studio.light();
        if frame % 10 == 9 {
            assert!(studio.assert_exact(&format!("frame {frame}")).shadowed_pixels() > 20);
        }
    }
}

#[test]
fn io_as_a_point_vanishes_in_jupiters_shadow() {
    let mut studio = Studio::sunlit(
        "[[body]]\nname = 'Jupiter'\nradius_km = 71492\npolar_radius_km = 66854\nposition_km = ['-4.2 au', 0, 0]\n\
         [[body]]\nname = 'Io'\nparent = 'Jupiter'\nradius_km = 1821\norbit = { semi_major_axis_km = 421700, period_s = 360 }\n\
         [[view]]\nname = 'v'\ntarget = 'Io'\neye_km = ['4.2 au', '1 au', 0]\nfov_deg = 0.1",
    );
    let mut flux = |degrees: f64| {
        studio.shot.time = degrees;
        studio.colour();
        studio.renderer.list.sprites.iter().map(|sprite| sprite.direction.w).sum::<f32>()
    };
    let limb = 180.0 - (71_492.0_f64 / 421_700.0).asin().to_degrees();
    let [lit, half, dark] = [limb - 1.0, limb, 180.0].map(&mut flux);
    assert!(lit > 0.0 && (half / lit - 0.5).abs() < 0.05 && dark == 0.0, "{lit}, {half}, {dark}");
}

#[test]
fn every_scene_of_the_suite_shows_exact_shadows() {
    for benchmark in &BENCHMARKS {
        // The same station without its trim, whose shadows are narrower than a pixel. See docs/accuracy.md.
        let text = benchmark.text().replace("builtin:dock.obj", "dock.obj");
        let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenes/hull/suite.toml");
        let (scene, sequence) = benchmark.set_up(Scene::parse(&path, &text).unwrap(), [480, 270], 8).unwrap();
        let mut studio = Studio::new(scene, Mode::Atlas);
        for frame in 0..sequence.frames {
            studio.shot = Shot { light_only: true, ..sequence.shot(frame.into()) };
            studio.light();
        }
        let plan = studio.lighting.last_plan();
        assert!(!plan.shades.is_empty() && plan.stats.worst_error < 0.0061, "{}", benchmark.title);
        // The judge leaves out a body's rim, so ships must be some pixels wide.
        if benchmark.title.contains("ships") {
            studio.shot.rig.fov /= 4.0;
        } else if benchmark.title.contains("weaving") {
            // Few of these are shaded at a time, so go to one that is.
            let ships = plan.shades.iter().filter_map(|shade| hecs::Entity::from_bits(shade.receiver));
            let ships: Vec<_> = ships.filter(|&ship| studio.scene.size(ship) < 1.0).collect();
            studio.shot.rig.eye = DVec3::new(0.07, 0.025, 0.015);
            let found = ships.into_iter().any(|ship| {
                studio.shot.rig.target = ship;
                let picture = studio.light();
                studio.judge(picture).shadowed_pixels() > 100
            });
            assert!(found);
        }
        let picture = studio.light();
        let judge = studio.judge(picture);
        let errors = judge.errors(0).expect(benchmark.title);
        let is_exact = errors.p99 <= 0.01 && errors.max <= 0.03;
        assert!(judge.shadowed_pixels() > 20 && is_exact, "{}: {errors:?}", benchmark.title);
    }
}

#[test]
fn thousands_of_small_casters_shade_the_ground_as_the_reference_says() {
    // A count, their height, the width and depth of their box, and each one's keys. The Sun's disc is 1% of the height.
    let ship = |metres: u32| {
        format!("mesh = 'builtin:skiff.obj'\nscale_km = '{metres} m'\npole = [1, 0.2, 0.1]\ncasts_shadow = true")
    };
    for (count, height, [width, depth], keys, in_files) in [
        (1500, 600.0, [4.0, 4.0], ship(9), false),
        (1500, 600.0, [4.0, 4.0], ship(14), true),
        (1000, 600.0, [4.0, 500.0], ship(9), false),
        (1000, 100.0, [1.5, 1.5], ship(6), false),
        (1000, 600.0, [2.0, 50.0], "radius_km = 0.05".into(), false),
    ] {
        let mut rng = fastrand::Rng::with_seed(4);
        let body = |number: u32| {
            let file = [number % 10, number / 10 % 10].map(|place| f64::from(place) / 10.0);
            let [y, z] = if in_files { file } else { [rng.f64(), rng.f64()] }.map(|share| (share - 0.5) * width);
            format!(
                "[[body]]\nname = '{number}'\nposition_km = [{}, {y}, {z}]\n{keys}\n",
                height + depth * (rng.f64() - 0.5)
            )
        };
        let mut studio = Studio::sunlit(&format!(
            "[[body]]\nname = 'World'\nradius_km = 6000\nposition_km = [-6000, 0, 0]\n[[body]]\nname = 'Spot'\n\
             [[view]]\nname = 'v'\ntarget = 'Spot'\neye_km = [{}, 0.1, 0]\n{}",
            width + 0.01 * height,
            (0..count).map(body).collect::<String>()
        ));
        studio.shot.size = [64, 48];
        let picture = studio.light();
        let reference =
            Reference::new(&studio.frame.bodies, studio.scene.settings.light_speed).unwrap().with_rays(4096);
        let mut darkest = 1.0_f64;
        for pixel in (0..6).map(|step| [32 + 4 * step, 24 - 2 * step]) {
            let truth = studio.scene.reference_light(&reference, &studio.hit(pixel).unwrap()).unwrap();
            let drawn = DVec3::from(picture[(pixel[0], pixel[1])].0.map(f64::from));
            assert!(drawn.abs_diff_eq(truth, 0.01), "{height}, {depth}, {keys}, {pixel:?}: {drawn} for {truth}");
            darkest = darkest.min(truth.y);
        }
        assert!(darkest < 0.95, "{height}, {depth}, {keys}: {darkest}");
    }
}
