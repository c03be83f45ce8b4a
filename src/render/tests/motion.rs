//! What a frame paints while things move, and within a host's limit.

use antumbra::{Redraw, Stats};

use super::{near::view, *};

impl Studio {
    fn limit_painting(&mut self, limit: Option<u64>) {
        let mut settings = self.scene.settings;
        settings.paint_limit = limit;
        self.lighting.controller().set_settings(settings).unwrap();
    }

    /// Draws the next frame, after this many seconds and degrees of flight.
    fn next(&mut self, seconds: f64, degrees: f64) -> Stats {
        (self.shot.time, self.shot.rig) = (self.shot.time + seconds, self.shot.rig.flown(degrees));
        self.light();
        self.lighting.last_plan().stats
    }
}

const LARGE_SLICES: [&str; 4] =
    ["terrain/terminator.toml", "hull/two-stars.toml", "basic/saturn.toml", "mixed/rover-and-station.toml"];

#[test]
fn a_limited_frame_is_coarse_and_says_so_and_the_next_ones_finish_it() {
    for name in LARGE_SLICES {
        let mut studio = Studio::of(name);
        let limit = studio.next(0.0, 0.0).texels_drawn / 4;
        studio.lighting.controller().reset();
        studio.limit_painting(Some(limit));
        let frames: Vec<Stats> = (0..12).map(|_| studio.next(0.0, 0.0)).collect();
        for stats in &frames {
            assert!(stats.texels_drawn < limit * 5 / 4, "{name}: {limit}, {frames:#?}");
            assert_eq!(stats.slices_coarse > 0, stats.worst_error > 0.0061, "{name}: {stats:?}");
        }
        assert!(frames[0].slices_coarse > 0 && frames[11].slices_coarse + frames[11].slices_drawn == 0, "{name}");
        assert!(studio.check(name) > 20);
    }
}

#[test]
fn a_limit_holds_in_motion_and_the_frame_after_it_is_lifted_is_exact() {
    for name in LARGE_SLICES {
        let mut studio = Studio::of(name);
        let limit = studio.next(0.0, 0.0).texels_drawn / 4;
        studio.limit_painting(Some(limit));
        let frames: Vec<Stats> = (0..8).map(|_| studio.next(0.02, 3.0)).collect();
        assert!(frames.iter().all(|stats| stats.texels_drawn < limit * 5 / 4), "{name}: {limit}, {frames:#?}");
        studio.limit_painting(None);
        studio.assert_exact(name);
        assert_eq!(studio.lighting.last_plan().stats.slices_coarse, 0);
    }
}

#[test]
fn no_frame_of_a_steady_flight_repaints_the_whole_ground() {
    let mut studio = Studio::of("terrain/terminator.toml");
    studio.show(&studio.scene.view("crater").unwrap().clone());
    let whole = studio.next(0.0, 0.0).texels_drawn;
    let mut takeovers = 0;
    for frame in 0..60 {
        let place = studio.lighting.last_plan().slices[0].origin;
        assert!(studio.next(0.0, 0.2).texels_drawn < whole / 3, "frame {frame}");
        if studio.lighting.last_plan().slices[0].origin != place {
            takeovers += 1;
            assert!(studio.check(&format!("frame {frame}")) > 20);
        }
    }
    assert!(takeovers > 0);
    // A sudden turn leaves both the live slice and the foreseen one.
    studio.next(0.0, -15.0);
    studio.check("after a turn");
}

/// The tour's station has trim that is far thinner than these pictures' pixels, and that the judge cannot allow for.
const STATION: &str = "[[body]]\nname = 'A'\nmesh = '../hull/dock.obj'\npole = [1, 0.45, 0.35]\n";

const CAPSULE: &str = "[[body]]\nname = 'B'\nmesh = 'builtin:capsule.obj'\nscale_km = 0.0004\n\
                       position_km = [0.015, 0, 0]\nrotation_period_s = 20\n";

/// The tracer takes no round caster so near, so the station under it gets pages.
const BALLOON: &str = "[[body]]\nname = 'C'\nradius_km = 0.0005\nposition_km = [0.03, 0.002, 0.003]\n";

#[test]
fn a_limited_hulls_pages_are_sharpened_although_a_neighbour_never_rests() {
    let mut studio =
        Studio::sunlit(&format!("{STATION}{BALLOON}{CAPSULE}{}", view(DVec3::ZERO, DVec3::new(0.05, 0.0, -0.03))));
    let limit = studio.next(0.0, 0.0).texels_drawn / 2;
    studio.lighting.controller().reset();
    studio.limit_painting(Some(limit));
    let frames: Vec<Stats> = (0..16).map(|_| studio.next(0.5, 0.0)).collect();
    assert!(frames.iter().all(|stats| stats.slices_drawn > 0));
    assert!(frames[0].slices_coarse > 0 && frames[12..].iter().all(|stats| stats.slices_coarse == 0), "{frames:?}");
    assert!(studio.check("sharpened") > 20);
}

#[test]
fn a_hulls_pages_keep_most_of_their_tiles_while_the_camera_or_a_neighbour_moves() {
    for (more, degrees) in [("", 1.0), (CAPSULE, 0.0)] {
        let mut studio =
            Studio::sunlit(&format!("{STATION}{BALLOON}{more}{}", view(DVec3::ZERO, DVec3::new(0.05, 0.0, -0.03))));
        let whole = studio.next(0.0, 0.0).texels_drawn;
        let painted: Vec<u64> = (0..12).map(|_| studio.next(0.5, degrees).texels_drawn).filter(|&it| it > 0).collect();
        assert!(
            painted.len() > 1 && painted.iter().sum::<u64>() < whole * painted.len() as u64 / 2,
            "{whole} {painted:?}"
        );
        assert!(studio.check(more) > 20);
    }
}

#[test]
fn a_moving_shadow_does_not_repaint_a_still_one() {
    let moon = |name: &str, y: f64, more: &str| {
        format!(
            "[[body]]\nname = '{name}'\nradius_km = 300\npolar_radius_km = 280\nposition_km = [20000, {y}, 0]\n{more}\n"
        )
    };
    let circling = "orbit = { semi_major_axis_km = 200, period_s = 100 }";
    let casters = [moon("B", -1500.0, ""), moon("C", 0.0, ""), moon("D", 1500.0, circling)].concat();
    let globe = "[[body]]\nname = 'A'\nradius_km = 3000\n";
    let mut studio = Studio::sunlit(&format!("{globe}{casters}{}", view(DVec3::ZERO, DVec3::new(9e3, 0.0, 3e3))));
    let whole = studio.next(0.0, 0.0).texels_drawn;
    let mut drifts = 0;
    for _ in 0..12 {
        let texels = studio.next(1.0, 0.0).texels_drawn;
        let slice = &studio.lighting.last_plan().slices[0];
        if slice.redrawn && slice.reason == Redraw::Drifted {
            drifts += 1;
            assert!(texels < whole / 3, "{texels} of {whole}");
        }
    }
    assert!(drifts > 3 && studio.check("moved") > 100);
}

#[test]
fn round_shadows_that_race_apart_are_not_repainted_and_stay_exact_as_they_cross() {
    let moon = |name: &str, radius: f64, distance: f64, z: f64, period: f64| {
        format!(
            "[[body]]\nname = '{name}'\nradius_km = {radius}\nparent = 'A'\nposition_km = [0, 0, {z}]\n\
             orbit = {{ semi_major_axis_km = {distance}, period_s = {period}, mean_anomaly_deg = {}, plane = 'scene' }}\n",
            -360.0 * 10.0 / period
        )
    };
    // An umbra, an antumbra and a third shadow pass the middle together after 10 s. The second crosses the first.
    let casters =
        [moon("B", 300.0, 2e4, 0.0, 500.0), moon("C", 120.0, 4e4, 100.0, -900.0), moon("D", 200.0, 3e4, 1900.0, 2e3)];
    let rings =
        "rings = [{ inner_km = 3200, outer_km = 5000, optical_depth = 1 }]\ncasts_shadow = false\npole = [1, 0.2, 0.6]";
    let second_star = "[[body]]\nname = 'E'\nradius_km = 3e5\nposition_km = [1e8, 0, 1e8]\nstar = {}";
    for more in
        ["", "polar_radius_km = 2600\npole = [1, 1, 1]", "atmosphere = { preset = 'earth' }", rings, second_star]
    {
        let globe = format!("[[body]]\nname = 'A'\nradius_km = 3000\n{more}\n");
        let eye = view(DVec3::ZERO, DVec3::new(7e3, 3e3, 3e3));
        let mut studio = Studio::sunlit(&format!("{globe}{}{eye}", casters.concat()));
        let (mut radial, mut painted) = (Vec::new(), 0);
        for frame in 0..20 {
            let texels = studio.next(1.0, 0.5).texels_drawn;
            radial.push(studio.lighting.last_plan().slices.iter().any(|slice| slice.radial));
            painted += u32::from(texels > 0 && radial[frame]);
            if frame % 3 == 0 {
                let shaded = studio.check(&format!("{more}, frame {frame}"));
                assert!(shaded > 100, "{more}, frame {frame}: {shaded}");
            }
        }
        assert!(radial[3] && !radial[9] && radial[15], "{more}: {radial:?}");
        assert!(painted < 8 || more == rings, "{more}: {painted}");
    }
}

#[test]
fn a_shadow_behind_a_globe_has_no_texels_until_it_comes_out() {
    let mut studio = Studio::sunlit(&format!(
        "[[body]]\nname = 'A'\nradius_km = 3000\n[[body]]\nname = 'B'\nradius_km = 1500\nposition_km = [20000, 0, 0]\n\
         [[body]]\nname = 'C'\nradius_km = 900\nposition_km = [9000, 9000, 0]\n{}",
        view(DVec3::ZERO, DVec3::new(11e3, 11e3, 0.0))
    ));
    assert_eq!(studio.next(0.0, 0.0).texels_drawn, 0);
    let seen: Vec<usize> = (0..8)
        .map(|_| {
            studio.next(0.0, 2.0);
            studio.assert_exact("coming out").shadowed_pixels()
        })
        .collect();
    assert!(seen[7] > 50, "{seen:?}");
}

#[test]
fn a_lander_on_turning_terrain_is_seldom_redrawn() {
    let mut studio = Studio::new(Scene::load(None).unwrap(), Mode::Atlas);
    studio.show(&studio.scene.view("selene-lander").unwrap().clone());
    studio.light();
    assert!((0..10).map(|_| studio.next(0.017, 0.0).slices_drawn).sum::<u32>() < 2);
}
