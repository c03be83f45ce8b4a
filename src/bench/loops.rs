//! The per-pixel baselines. See `shaders/bench/loops.wesl`.

use antumbra::{Controller, MAX_STARS, Part, Plan};
use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::{bounds::Penumbra, table::DiscTables};
use crate::{
    failure::Result,
    render::{
        blocks::Blocks,
        gpu::Gpu,
        lighting::{Baseline, MeshShading, Receiver, Shading},
        variant::ShadowModule,
    },
};

/// In the shader's order. All but the first run over only the casters that passed the test.
#[derive(Clone, Copy, PartialEq)]
pub enum Formula {
    EveryBody,
    Overlap,
    Linear,
    Table,
}

/// Mirrors `Casters` in the shader.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CastersBlock {
    pub runs: [[u32; 4]; MAX_STARS],
    pub texels: [f32; MAX_STARS],
    pub unrolled: [[f32; 4]; 12],
}

/// One star's casters in `data`. The element before them holds their end.
#[derive(Clone, Copy, Default)]
struct Run {
    start: u32,
    end: u32,
    /// Half the width of their sharpest penumbra.
    blur: f64,
}

pub struct PixelLoop {
    formula: Formula,
    tables: Option<DiscTables>,
    error_budget: f64,
    /// Each star's run that holds every body, once this frame has needed it.
    everyone: [Option<Run>; MAX_STARS],
}

impl PixelLoop {
    pub fn new(gpu: &Gpu, formula: Formula) -> Self {
        let tables = (formula == Formula::Table).then(|| DiscTables::new(gpu));
        Self { formula, tables, error_budget: 0.0, everyone: [None; MAX_STARS] }
    }

    /// Each star's casters, or `None` if there are none at all.
    ///
    /// `each` is called with the penumbra of each caster that passed the test.
    fn runs(
        &mut self,
        receiver: &Receiver,
        plan: &Plan,
        data: &mut Vec<[f32; 4]>,
        mut each: impl FnMut(Penumbra),
    ) -> Option<[Run; MAX_STARS]> {
        let &Receiver { frame, index, part, origin } = receiver;
        let body = &frame.bodies[index];
        let radius = |caster: usize| -> f64 { frame.radii(caster).x + frame.bodies[caster].shadow_height };
        let solid = |&caster: &usize| -> bool { frame.bodies[caster].casts_shadow && frame.radii(caster).x > 0.0 };
        let seen =
            |other: usize| -> DVec3 { DVec3::from(frame.bodies[other].apparent_position(body, frame.light_speed)) };
        let mut runs = [Run::default(); MAX_STARS];
        for ((run, everyone), &star) in runs.iter_mut().zip(&mut self.everyone).zip(&frame.stars) {
            if let Some(known) = everyone {
                *run = *known;
                continue;
            }
            data.push([0.0; 4]);
            *run = Run { start: data.len() as u32, end: 0, blur: f64::INFINITY };
            if self.formula == Formula::EveryBody {
                // A lit point has its own globe behind it, so the loop leaves that as it leaves any other.
                let sphere =
                    |caster: usize| -> [f32; 4] { frame.offset(caster).extend(radius(caster)).as_vec4().into() };
                data.extend((0..frame.bodies.len()).filter(|&caster| caster != star).filter(solid).map(sphere));
                *everyone = Some(Run { end: data.len() as u32, ..*run });
            } else {
                let key = (frame.bodies[star].id, body.id);
                let pairs = &plan.pairs[plan.pairs.partition_point(|pair| (pair.star, pair.receiver) < key)..];
                let own = pairs.iter().take_while(|pair| (pair.star, pair.receiver) == key);
                let culled =
                    own.filter_map(|pair| frame.find(pair.caster)).chain((part == Part::Rings).then_some(index));
                for caster in culled.filter(solid) {
                    let (centre, star_centre, star_radius) = (seen(caster), seen(star), frame.radii(star).x);
                    let gap = (centre.length() - radius(caster) - body.bound()).max(0.0);
                    run.blur = run.blur.min(gap * star_radius / star_centre.distance(centre));
                    each(Penumbra::new(star_centre, star_radius, centre, radius(caster), body.bound()));
                    match self.formula {
                        Formula::Linear => data.extend(ramp(
                            star_centre - origin,
                            star_radius,
                            centre - origin,
                            radius(caster),
                            centre.length(),
                        )),
                        _ => data.push((centre - origin).extend(radius(caster)).as_vec4().into()),
                    }
                }
            }
            run.end = data.len() as u32;
            data[run.start as usize - 1][0] = run.end as f32;
        }
        runs.iter().any(|run| run.end > run.start).then_some(runs)
    }

    fn module(&self, unrolled: usize) -> ShadowModule {
        ShadowModule("bench/loops", 8 * self.formula as u32 + unrolled as u32)
    }
}

impl Baseline for PixelLoop {
    fn plan(&mut self, controller: &mut Controller, frame: &antumbra::Frame) -> Result<()> {
        (self.everyone, self.error_budget) = ([None; MAX_STARS], controller.settings().error_budget);
        if let Some(tables) = &mut self.tables {
            tables.update(frame.bodies.iter().filter_map(|body| Some(body.star?.limb_darkening)).collect());
        }
        if self.formula != Formula::EveryBody {
            controller.cull(frame)?;
        }
        Ok(())
    }

    fn shade(
        &mut self,
        receiver: &Receiver,
        plan: &Plan,
        blocks: &mut Blocks,
        data: &mut Vec<[f32; 4]>,
    ) -> Option<Shading> {
        let &Receiver { frame, index, .. } = receiver;
        let mut rectangles = Vec::new();
        let runs = self.runs(receiver, plan, data, |penumbra| rectangles.extend(penumbra.rectangle(receiver)))?;
        // A slice's texel: its share of the penumbra, and of a pixel.
        let pixel = (frame.offset(index).length() - frame.bodies[index].bound()).max(0.0) / frame.eye.focal();
        let texel = |run: Run| -> f32 {
            (run.blur * (1.5 * self.error_budget).sqrt() + 0.65 * pixel).clamp(1e-20, 1e20) as f32
        };
        let mut block = CastersBlock {
            runs: runs.map(|run| [run.start, run.end, 0, 0]),
            texels: runs.map(texel),
            ..Zeroable::zeroed()
        };
        let stride = if self.formula == Formula::Linear { 3 } else { 1 };
        let run = &data[runs[0].start as usize..runs[0].end as usize];
        let unrolled = if frame.stars.len() == 1 && run.len() <= 4 * stride { run } else { &[] };
        block.unrolled[..unrolled.len()].copy_from_slice(unrolled);
        Some(Shading {
            module: self.module(unrolled.len() / stride),
            block: blocks.push(&block),
            rectangles: (self.formula != Formula::EveryBody).then_some(rectangles),
        })
    }

    fn shade_mesh(&mut self, receiver: &Receiver, plan: &Plan, data: &mut Vec<[f32; 4]>) -> Option<MeshShading> {
        let runs = self.runs(receiver, plan, data, |_| {})?;
        let lone = receiver.frame.stars.len() == 1 && runs[0].end - runs[0].start == 1;
        let (entries, mut lookup) = (runs.map(|run| run.start.saturating_sub(1)), [[0; 4]; 7]);
        (lookup[0], lookup[6][0]) = (bytemuck::cast(data[(entries[0] + u32::from(lone)) as usize]), entries[0]);
        Some(MeshShading { module: self.module(lone.into()), lookup, entries })
    }

    fn texture(&self) -> Option<&wgpu::TextureView> {
        self.tables.as_ref().map(|tables| &tables.view)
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
