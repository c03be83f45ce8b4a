//! What keeps flying smooth: pipelines and maps made ahead of need, bounded memory, and steady targets.

use std::collections::HashSet;

use super::*;
use crate::{
    render::{
        draw::{DrawList, sample_count},
        warm_up::foreseen_variants,
    },
    scene::camera::Rig,
};

#[test]
fn the_warm_up_foresees_every_pipeline_of_the_tour() {
    let mut studio = Studio::new(Scene::load(None).unwrap(), Mode::Atlas);
    let (mut list, mut seen) = (DrawList::default(), HashSet::new());
    for view in studio.scene.views.clone() {
        studio.show(&view);
        for (zoom, size) in [(1.0, [1280, 720]), (30.0, [1280, 720]), (1.0, [64, 64])] {
            let rig = Rig { eye: studio.shot.rig.eye * zoom, ..studio.shot.rig };
            studio.scene.shoot(&Shot { rig, size, light_only: false, ..studio.shot }, &mut studio.frame);
            studio.lighting.plan(&studio.renderer.gpu, &studio.frame).unwrap();
            list.gather(&studio.frame, &mut studio.lighting, &antumbra::Shines::default());
            seen.extend(list.draws.iter().chain(list.depth_maps.iter().flatten()).map(|draw| draw.variant));
        }
    }
    studio.scene.shoot_all(&studio.shot, &mut studio.frame);
    let foreseen = foreseen_variants(&studio.frame);
    assert!(seen.len() > 20 && seen.is_subset(&foreseen), "{:?}", seen.difference(&foreseen));
}

fn two_worlds() -> Studio {
    Studio::sunlit(
        "[[body]]\nname = 'A'\nradius_km = 3000\nsurface = 'bands'\n\
         [[body]]\nname = 'B'\nradius_km = 3000\nsurface = 'bands'\nseed = 1\nposition_km = [0, 1e6, 0]",
    )
}

#[test]
fn a_map_that_is_baked_a_strip_a_frame_ends_as_one_that_is_waited_for() {
    let [mut patient, mut live] = [two_worlds(), two_worlds()];
    (patient.shot.size, live.shot.size) = ([300; 2], [300; 2]);
    let whole = patient.colour();
    live.scene.shoot(&live.shot, &mut live.frame);
    live.renderer.warm_up(&live.frame, &live.lighting);
    let mut frames = 0;
    while live.colour() != whole {
        assert!(live.renderer.is_baking());
        frames += 1;
    }
    // 1024 by 512 texels are four strips.
    assert!(frames > 4, "{frames}");
}

#[test]
fn the_maps_that_were_seen_longest_ago_make_room() {
    let mut studio = two_worlds();
    let mut look_at = |number: usize, budget: u64| {
        studio.renderer.scene_pass.materials.maps.budget = budget;
        studio.show(&View::of(studio.scene.nth(number)));
        (studio.colour(), studio.colour(), studio.renderer.scene_pass.materials.maps.bytes())
    };
    let (first, _, one) = look_at(1, u64::MAX);
    assert_eq!((one, look_at(2, u64::MAX).2, look_at(2, one).2), (512 * 256 * 8 * 4 / 3, 2 * one, one));
    // What is in sight stays, whatever the budget, and what went comes back the same.
    let (again, _, bytes) = look_at(1, 0);
    assert!(again == first && bytes == one);
}

#[test]
fn a_mesh_that_hovers_at_the_limit_does_not_switch_the_samples_back_and_forth() {
    let counts = [1.0, 3.9, 4.1, 3.9, 2.1, 4.1, 1.9, 3.9].into_iter().scan(1, |samples, pixels| {
        *samples = sample_count(*samples, pixels);
        Some(*samples)
    });
    assert!(counts.eq([1, 1, 4, 4, 4, 4, 1, 1]));
}
