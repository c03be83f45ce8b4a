//! Each per-pixel method draws the shadows that its formula should.

use hecs::Entity;

use super::*;
use crate::{
    bench::compare::Comparison,
    render::gpu::{TIMESTAMPS, instance},
    scene::shot::Sequence,
};

/// The largest difference from the product of `formula(star, caster, apart)` over the casters.
fn worst(name: &str, mode: Mode, formula: fn(f64, f64, f64) -> f64) -> f64 {
    let mut studio = Studio::of(name);
    studio.set_mode(mode);
    let (light, scene) = (studio.light(), &studio.scene);
    let (mut worst, mut darkest) = (0.0_f64, 1.0_f64);
    for (hit, found) in studio.surfaces(&light).into_iter().step_by(7) {
        let sun = scene.nth(0);
        let seen = |body: Entity| scene.position(body) - scene.position(hit.body) - hit.point;
        let radius = |body: Entity| (scene.radii(body).x / seen(body).length()).asin();
        let one = |caster: Entity| {
            if mode != Mode::LoopLinear {
                return formula(radius(sun), radius(caster), seen(sun).angle_between(seen(caster)));
            }
            // A ramp is a cylinder, as wide as the penumbra is at the receiver's centre.
            let (axis, behind) = (seen(caster) - seen(sun), (seen(caster) + hit.point).length());
            formula(
                scene.radii(scene.nth(0)).x * behind / axis.length(),
                scene.radii(caster).x,
                seen(caster).reject_from(axis).length(),
            )
        };
        let expected: f64 = scene.bodies().skip(1).filter(|&caster| caster != hit.body).map(one).product();
        (worst, darkest) = (worst.max((found.y - expected).abs()), darkest.min(expected));
    }
    assert_eq!(darkest < 0.7, mode != Mode::Off);
    worst
}

fn overlap(star: f64, caster: f64, apart: f64) -> f64 {
    let segment = |own: f64, other: f64| {
        let angle = ((apart * apart + own * own - other * other) / (2.0 * apart * own)).clamp(-1.0, 1.0).acos();
        own * own * (angle - angle.sin() * angle.cos())
    };
    1.0 - (segment(star, caster) + segment(caster, star)) / (std::f64::consts::PI * star * star)
}

fn ramp(star: f64, caster: f64, apart: f64) -> f64 {
    let (core, darkest) = ((star - caster).abs(), (1.0 - (caster / star).powi(2)).max(0.0));
    darkest + (1.0 - darkest) * ((apart - core) / (star + caster - core)).clamp(0.0, 1.0)
}

#[test]
fn the_exact_loops_multiply_overlaps_of_discs() {
    for name in ["basic/annular.toml", "exact/overlap.toml", "bench/swarm-fill.toml"] {
        for mode in [Mode::LoopAll, Mode::LoopCulled] {
            assert!(worst(name, mode, overlap) < 0.003, "{name}, {mode:?}");
        }
    }
}

#[test]
fn the_linear_loop_multiplies_ramps() {
    for name in ["basic/annular.toml", "exact/overlap.toml", "bench/swarm-fill.toml"] {
        assert!(worst(name, Mode::LoopLinear, ramp) < 0.001, "{name}");
    }
}

#[test]
fn the_table_loop_is_exact_for_one_round_caster() {
    for name in ["basic/total.toml", "basic/annular.toml", "basic/lunar.toml"] {
        let mut studio = Studio::of(name);
        studio.set_mode(Mode::LoopTable);
        assert!(studio.check(name) > 20);
    }
    let mut studio = Studio::sunlit(
        "[[body]]\nname = 'Moon'\nradius_km = 1000\nposition_km = [3e4, 1000, 0]\n\
         [[body]]\nname = 'Ship'\nmesh = 'hull.obj'\nscale_km = 200\nprime = [1, 1, 0]\n[[view]]\nname = 'v'\ntarget = 'Ship'",
    );
    studio.set_mode(Mode::LoopTable);
    assert!(studio.check("a hull") > 20);
}

#[test]
fn the_culled_loops_skip_at_least_as_many_pixels_as_the_atlas() {
    for name in ["bench/jupiter-moving.toml", "basic/total.toml", "basic/jupiter-four.toml"] {
        let mut studio = Studio::of(name);
        let areas = [Mode::Atlas, Mode::LoopTable, Mode::LoopCulled, Mode::LoopLinear].map(|mode| {
            studio.set_mode(mode);
            studio.colour();
            let shaded = studio.renderer.list.draws.iter().filter(|draw| draw.variant.shadow != Default::default());
            shaded.flat_map(|draw| &draw.scissors).map(|[l, t, r, b]| (r - l) * (b - t)).sum::<u32>()
        });
        assert!(areas.iter().all(|area| (1..=areas[0]).contains(area)), "{name}: {areas:?}");
    }
}

/// The README's figures.
#[test]
fn under_64_shadows_the_atlas_errs_by_a_thousandth_and_the_loop_by_eight_hundredths() {
    let mut studio = Studio::of("bench/swarm-fill.toml");
    studio.shot.size = [640, 360];
    let [atlas, culled] = [Mode::Atlas, Mode::LoopCulled].map(|mode| {
        studio.set_mode(mode);
        let picture = studio.light();
        studio.judge(picture).errors(0).unwrap().p99
    });
    assert!(atlas < 0.0026 && (0.06..0.1).contains(&culled), "{atlas}, {culled}");
}

#[test]
fn off_has_no_shadows() {
    assert_eq!(worst("basic/total.toml", Mode::Off, |_, _, _| 1.0), 0.0);
}

#[test]
fn at_real_time_few_frames_of_the_benchmark_redraw_with_or_without_timestamps() {
    let mut studio = Studio::of("bench/jupiter-moving.toml");
    let mut controller = antumbra::Controller::new(studio.scene.settings).unwrap();
    studio.shot.size = [1280, 720];
    let redraws = |frame: &i32| {
        studio.scene.advance(f64::from(*frame) / 30.0);
        let cameras = [studio.eye().camera()];
        controller
            .update(&antumbra::Frame::new(studio.scene.time, &studio.scene.shadow_bodies(), &cameras))
            .unwrap()
            .stats
            .slices_drawn
            > 0
    };
    assert!((1..30).contains(&(0..600).filter(redraws).count()));

    for features in [wgpu::Features::empty(), TIMESTAMPS] {
        let mut renderer = Renderer::new(Gpu::new(&instance(), None, features).unwrap());
        let sequence =
            Sequence { first: Shot { size: SIZE, light_only: false, ..studio.shot }, frames: 2, step: 500.0, fly: 0.0 };
        let mut comparison = Comparison::new(&renderer, &studio.scene, &[Mode::Atlas], sequence).unwrap();
        while comparison.progress() < 1.0 {
            comparison.step(&mut renderer, &mut studio.scene).unwrap();
        }
        let (_, figures) = &comparison.figures()[0];
        let stamped = renderer.gpu.device.features().contains(TIMESTAMPS);
        assert!(
            figures.scene_ms > 0.0
                && [figures.gpu_scene_ms, figures.gpu_post_ms].map(|ms| ms.is_some()) == [stamped; 2]
        );
    }
}
