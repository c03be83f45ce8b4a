//! The per-pixel baselines. See `shaders/bench/`.

use antumbra::{Controller, MAX_STARS, Part, Plan};
use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use crate::{
    failure::Result,
    render::{
        blocks::Blocks,
        lighting::{Baseline, Receiving, Shading},
        variant::ShadowModule,
    },
};

#[derive(Clone, Copy, PartialEq)]
pub enum Formula {
    Overlap,
    Linear,
}

/// Mirrors `Casters` in `shaders/common/casters.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CastersBlock {
    pub runs: [[u32; 4]; MAX_STARS],
    pub unrolled: [[f32; 4]; 12],
}

pub struct PixelLoop {
    formula: Formula,
    /// Whether it runs over only the casters that passed the test.
    culled: bool,
    /// Each star's run of `data` that holds every body, once this frame has needed it.
    everyone: [Option<[u32; 2]>; MAX_STARS],
}

impl PixelLoop {
    pub fn new(formula: Formula, culled: bool) -> Self {
        Self { formula, culled, everyone: [None; MAX_STARS] }
    }
}

impl Baseline for PixelLoop {
    fn plan(&mut self, controller: &mut Controller, frame: &antumbra::Frame) -> Result<()> {
        self.everyone = [None; MAX_STARS];
        if self.culled {
            controller.cull(frame)?;
        }
        Ok(())
    }

    fn shade(
        &mut self,
        receiver: &Receiving,
        plan: &Plan,
        blocks: &mut Blocks,
        data: &mut Vec<[f32; 4]>,
    ) -> Option<Shading> {
        let &Receiving { frame, index, part, origin } = receiver;
        let radius = |caster: usize| -> f64 { frame.radii(caster).x + frame.bodies[caster].shadow_height };
        let solid = |&caster: &usize| -> bool { frame.bodies[caster].casts_shadow && frame.radii(caster).x > 0.0 };
        let sphere = |caster: usize| -> [f32; 4] { frame.offset(caster).extend(radius(caster)).as_vec4().into() };
        let mut block = CastersBlock::zeroed();
        for (number, &star) in frame.stars.iter().enumerate() {
            let key = (frame.bodies[star].id, frame.bodies[index].id);
            let own = plan.pairs[plan.pairs.partition_point(|pair| (pair.star, pair.receiver) < key)..]
                .iter()
                .take_while(|pair| (pair.star, pair.receiver) == key);
            let culled = own
                .filter_map(|pair| frame.find(pair.caster))
                .chain((part == Part::Rings).then_some(index))
                .filter(solid);
            let start = data.len() as u32;
            match self.formula {
                _ if self.everyone[number].is_some() => {}
                // A lit point has its own globe behind it, so the loop leaves that as it leaves any other.
                _ if !self.culled => {
                    data.extend((0..frame.bodies.len()).filter(|&caster| caster != star).filter(solid).map(sphere));
                    self.everyone[number] = Some([start, data.len() as u32]);
                }
                Formula::Overlap => data.extend(culled.map(sphere)),
                Formula::Linear => {
                    let from_origin = |other: usize| -> DVec3 { frame.seen_from(index, other) - origin };
                    data.extend(culled.flat_map(|caster| {
                        let behind = frame.position(caster).distance(frame.position(index));
                        ramp(from_origin(star), frame.radii(star).x, from_origin(caster), radius(caster), behind)
                    }));
                }
            }
            block.runs[number][..2].copy_from_slice(&self.everyone[number].unwrap_or([start, data.len() as u32]));
        }
        block.runs.iter().find(|run| run[1] > run[0])?;
        let (file, stride) = match self.formula {
            Formula::Overlap => ("bench/overlap", 1),
            Formula::Linear => ("bench/linear", 3),
        };
        let run = &data[block.runs[0][0] as usize..block.runs[0][1] as usize];
        let unrolled = if frame.stars.len() == 1 && run.len() <= 4 * stride { run } else { &[] };
        block.unrolled[..unrolled.len()].copy_from_slice(unrolled);
        Some(Shading {
            module: ShadowModule(file, (unrolled.len() / stride) as u32),
            block: blocks.push(&block),
            rectangles: None,
        })
    }
}

/// Two planes through the shadow's axis, and a ramp from its core to its rim `behind` the caster.
fn ramp(star: DVec3, star_radius: f64, caster: DVec3, radius: f64, behind: f64) -> [[f32; 4]; 3] {
    let blur = (behind * star_radius / star.distance(caster)).max(1e-3 * radius);
    let (rim, core, darkest) = (radius + blur, (radius - blur).abs(), (1.0 - (radius / blur).powi(2)).max(0.0));
    let slope = (1.0 - darkest) * rim / (rim - core);
    let (u, v) = (caster - star).normalize_or(DVec3::X).any_orthonormal_pair();
    let plane = |normal: DVec3| -> [f32; 4] { (normal.extend(-normal.dot(caster)) / rim).as_vec4().into() };
    [plane(u), plane(v), [1.0 - slope, slope, darkest, 0.0].map(|value| value as f32)]
}
