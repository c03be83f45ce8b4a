//! A mesh's shadow on itself.

use std::f64::consts::TAU;

use antumbra::{Cause, Redraw};

use super::{near::view, *};

#[test]
fn the_hull_scenes_match_the_reference() {
    accuracy::check_folder("hull");
}

/// Meshes in a folder that lasts as long as this does.
struct Workshop(tempfile::TempDir);

impl Workshop {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A body of loose quadrilaterals, in metres.
    fn body(&self, name: &str, quads: impl IntoIterator<Item = [DVec3; 4]>) -> String {
        let quad = |corners: [DVec3; 4]| {
            corners.map(|DVec3 { x, y, z }| format!("v {x} {y} {z}\n")).concat() + "f -4 -3 -2 -1\n"
        };
        let path = self.0.path().join(format!("{name}.obj"));
        std::fs::write(&path, quads.into_iter().map(quad).collect::<String>()).unwrap();
        format!("[[body]]\nname = '{name}'\nmesh = '{}'\n", path.display())
    }
}

/// A rectangle about its centre.
fn panel(centre: DVec3, one: DVec3, other: DVec3) -> [DVec3; 4] {
    [centre - one - other, centre + one - other, centre + one + other, centre - one + other]
}

fn with_star_at(distance: f64, text: &str) -> Studio {
    let star = format!("[[body]]\nname = 'Sun'\nradius_km = 695700\nposition_km = [{distance}, 0, 0]\nstar = {{}}\n");
    Studio::new(parse(&(star + text)), Mode::Atlas)
}

#[test]
fn each_of_five_decks_has_its_own_penumbra_from_its_own_ship_or_another() {
    let workshop = Workshop::new();
    let decks = || {
        (0..5)
            .map(|deck| panel(DVec3::new(-3.0, 0.3, 0.0) * f64::from(deck), DVec3::new(0.4, 2.0, 0.0), DVec3::Z * 3.0))
    };
    let awning = [panel(DVec3::new(12.0, 0.0, 2.0), DVec3::Y * 6.0, DVec3::Z)];
    let one = workshop.body("A", decks().chain(awning));
    let two = workshop.body("Decks", decks()).replace("'Decks'", "'A'")
        + "casts_shadow = false\n"
        + &workshop.body("B", awning);
    for text in [one, two] {
        let mut studio = with_star_at(7e6, &(text + &view(DVec3::X * -0.006, DVec3::new(0.008, 0.016, 0.004))));
        assert!(studio.check("five decks") > 300);
        let light = studio.light();
        let in_penumbra = |deck: f64| {
            let on_deck = |hit: &Hit| (hit.point.x * 1000.0 + 3.0 * deck).abs() < 0.5;
            studio.surfaces(&light).iter().filter(|(hit, light)| on_deck(hit) && (0.1..0.9).contains(&light.y)).count()
        };
        assert!([1.0, 2.0, 3.0, 4.0].map(in_penumbra).iter().all(|&pixels| pixels > 20));
    }
}

#[test]
fn no_light_leaks_at_the_foot_of_a_thin_wall_and_none_is_lost_before_it() {
    let workshop = Workshop::new();
    let (up, across) = (DVec3::new(1.0, 1.0, 0.0).normalize(), DVec3::new(1.0, -1.0, 0.0).normalize());
    let quads = [panel(DVec3::ZERO, across * 8.0, DVec3::Z * 8.0), panel(up * 2.0, up * 2.0, DVec3::Z * 7.0)];
    let text = workshop.body("A", quads);
    for (side, light) in [(-1.0, 0.0), (1.0, 1.0)] {
        let mut studio =
            Studio::sunlit(&(text.clone() + &view(DVec3::ZERO, (up + across * side + DVec3::Z * 0.3) * 0.004)));
        let picture = studio.light();
        let at_foot =
            |hit: &Hit| hit.point.dot(up).abs() < 1e-7 && (0.0..0.001).contains(&(hit.point.dot(across) * side));
        let foot: Vec<f64> = (studio.surfaces(&picture).iter())
            .filter(|(hit, _)| at_foot(hit) && hit.point.z.abs() < 0.003)
            .map(|(_, value)| value.y)
            .collect();
        // The foot is some 200 pixels long.
        let wrong = foot.iter().filter(|&&value| (value - light).abs() > 0.1).count();
        assert!(foot.len() > 2000 && wrong < 30, "{side}: {wrong} of {}", foot.len());
    }
}

/// Two rings through each other, of `across` × 4 `across` quadrilaterals each.
fn rings(across: u32) -> impl Iterator<Item = [DVec3; 4]> {
    let corner = move |ring: u32, step: u32, turn: u32| {
        let bearing = DVec2::from_angle(TAU * f64::from(step % (4 * across)) / f64::from(4 * across));
        let tube = DVec2::from_angle(TAU * f64::from(turn % across) / f64::from(across));
        let DVec3 { x, y, z } = (bearing * (5.0 + tube.x)).extend(tube.y);
        if ring == 0 { DVec3::new(z, x - 2.0, y) } else { DVec3::new(x, y + 2.0, z) }
    };
    (0..8 * across * across).map(move |quad| {
        let (ring, step, turn) = (quad % 2, quad / 2 / across, quad / 2 % across);
        [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(along, round)| corner(ring, step + along, turn + round))
    })
}

#[test]
fn a_finer_mesh_of_the_same_shape_is_as_exact_in_about_as_many_texels() {
    let workshop = Workshop::new();
    let texels = [16, 64].map(|across| {
        let text = workshop.body("A", rings(across)) + "pole = [0.4, 0.2, 1]\n";
        let mut studio = Studio::sunlit(&(text + &view(DVec3::ZERO, DVec3::new(0.014, 0.004, 0.012))));
        assert!(studio.check(&format!("{across} across")) > 50);
        studio.lighting.last_plan().stats.texels_drawn
    });
    assert!(texels[1] < 2 * texels[0], "{texels:?}");
}

fn station(more: &str) -> Studio {
    Studio::sunlit(&format!(
        "[[body]]\nname = 'A'\nmesh = '{}'\nprime = [0, 1, 0]\n{more}\n{}",
        fixture("hull/station.obj").display(),
        view(DVec3::ZERO, DVec3::new(0.032, 0.008, -0.018))
    ))
}

#[test]
fn a_ship_is_redrawn_only_as_the_star_or_the_camera_moves_in_its_own_axes() {
    let redraws = |more: &str| {
        let mut studio = station(more);
        // From the pole that it spins about, with all of it in view.
        studio.shot.rig.eye = DVec3::new(0.6, 0.001, 0.0);
        studio.light();
        assert_eq!(studio.lighting.last_plan().shades[0].cause, Cause::Hull);
        let reasons = (0..8).filter_map(|_| {
            studio.shot.time += 1.0;
            studio.light();
            let slice = &studio.lighting.last_plan().slices[0];
            slice.redrawn.then_some(slice.reason)
        });
        reasons.collect::<Vec<Redraw>>()
    };
    assert_eq!(redraws("pole = [1, 0.45, 0.35]"), []);
    assert_eq!(redraws("pole = [1, 0, 0]\nrotation_period_s = 60"), [Redraw::Refitted; 8]);
    assert_eq!(redraws("pole = [1, 0.45, 0.35]\nrotation_period_s = 60"), [Redraw::Drifted; 8]);
}

#[test]
fn nothing_shimmers_while_a_ship_turns_slowly_or_the_camera_moves() {
    for (more, fly) in [("rotation_period_s = 3600", 0.0), ("", 0.1)] {
        let mut studio = station(&format!("pole = [1, 0.45, 0.35]\n{more}"));
        let mut is_redrawn = Vec::new();
        // Each frame moves things by under a fifth of a pixel.
        let film: Vec<Rgb32FImage> = (0..60)
            .map(|_| {
                (studio.shot.time, studio.shot.rig) = (studio.shot.time + 0.3, studio.shot.rig.flown(fly));
                let light = studio.light();
                is_redrawn.push(studio.lighting.last_plan().stats.slices_drawn > 0);
                light
            })
            .collect();
        let deck = |hit: Option<Hit>| {
            hit.and_then(|hit| hit.zenith).zip(hit).map(|(up, hit)| (hit.point.dot(up) * 1e5).round())
        };
        // The way that a pixel's light goes back and forth at a redraw, where it shows one face all the while. Between
        // redraws it does so only as a thin shadow passes.
        let flickers = |&[x, y]: &[u32; 2]| {
            let turns = film.windows(3).zip(is_redrawn.windows(3)).filter(|(three, is_redrawn)| {
                let [a, b, c] = [0, 1, 2].map(|frame| three[frame][(x, y)][1]);
                is_redrawn[1..].contains(&true) && ((b - a).min(b - c) > 0.15 || (a - b).min(c - b) > 0.15)
            });
            turns.count() > 0
                && (0..49).all(|at| deck(studio.hit([x + at % 7 - 3, y + at / 7 - 3])) == deck(studio.hit([x, y])))
        };
        let pixels = (4..SIZE[1] - 4).flat_map(|y| (4..SIZE[0] - 4).map(move |x| [x, y]));
        let flickering = pixels.filter(|&pixel| studio.hit(pixel).is_some()).filter(flickers).count();
        let redraws = is_redrawn.iter().filter(|&&is| is).count();
        assert!(redraws > 1 && flickering < 5, "{more}: {flickering} pixels, {redraws} redraws");
    }
}

#[test]
fn a_small_atlas_gives_a_hull_coarser_texels_and_says_so() {
    let mut studio = station("pole = [1, 0.45, 0.35]");
    let roomy = studio.light();
    studio.scene.settings.atlas_bytes = 256 << 10;
    studio.set_mode(Mode::Atlas);
    let tight = studio.light();
    let plan = studio.lighting.last_plan();
    let mean = tight.iter().zip(roomy.iter()).map(|(a, b)| (a - b).abs()).sum::<f32>() / roomy.len() as f32;
    assert!(plan.slices[0].resolution < 0.6 && plan.stats.worst_error > 0.01 && mean < 0.03, "{mean}");
}

#[test]
fn the_shadow_map_is_a_fair_baseline_and_off_has_no_shadow() {
    let mut studio = station("pole = [1, 0.45, 0.35]\nrotation_period_s = 60");
    studio.set_mode(Mode::ShadowMap);
    // The second picture needs a new map, and the third does not.
    for time in [0.0, 5.0, 5.0] {
        studio.shot.time = time;
        let picture = studio.light();
        let judge = studio.judge(picture);
        assert!(judge.shadowed_pixels() > 50 && judge.errors(0).unwrap().p99 < 0.15, "{:?}", judge.errors(0));
    }
    studio.set_mode(Mode::Off);
    let picture = studio.light();
    assert!(studio.surfaces(&picture).iter().filter(|(_, light)| light.y < 1.0).count() < 10);
}
