//! The casters of the per-pixel baselines. See `shaders/loops.wgsl`.

use antumbra::Part;
use glam::DVec3;

use super::{
    Mode,
    draw::{Gather, Item},
    pipelines::Shadows,
};

impl Gather<'_> {
    /// Gives a draw its casters, if the mode has a loop and there are any.
    pub fn loops(&mut self, Item { draw, variant, .. }: &mut Item, index: usize, part: Part, origin: DVec3) {
        let (scene, eye, mode) = (self.scene, self.eye, self.lighting.mode);
        let radius = |caster: usize| -> f64 { scene.radii(caster).x + scene.bodies[caster].shadow_height };
        let solid = |caster: &usize| -> bool {
            scene.bodies[*caster].casts_shadow && scene.bodies[*caster].shape.bound() > 0.0
        };
        let sphere = |caster: usize| -> [f32; 4] { eye.to(scene, caster).extend(radius(caster)).as_vec4().into() };
        let mut any = false;
        for (number, &star) in scene.stars.iter().enumerate() {
            let pairs = &self.lighting.last_plan().pairs;
            let key = (star as u64, index as u64);
            let own = pairs[pairs.partition_point(|pair| (pair.star, pair.receiver) < key)..]
                .iter()
                .take_while(|pair| (pair.star, pair.receiver) == key);
            let culled =
                own.map(|pair| pair.caster as usize).chain((part == Part::Rings).then_some(index)).filter(solid);
            let data = &mut self.list.data;
            let start = data.len() as u32;
            match mode {
                // A lit point has its own globe behind it, so the loop leaves that as it leaves any other.
                Mode::LoopAll if self.everyone[number].is_none() => {
                    data.extend((0..scene.bodies.len()).filter(|&caster| caster != star).filter(solid).map(sphere));
                    self.everyone[number] = Some([start, data.len() as u32]);
                }
                Mode::LoopCulled => data.extend(culled.map(sphere)),
                Mode::LoopLinear => {
                    let from_origin =
                        |other: usize| -> DVec3 { scene.drawn_at(other, index) - scene.position(index) - origin };
                    data.extend(culled.flat_map(|caster| {
                        let behind = scene.position(caster).distance(scene.position(index));
                        ramp(from_origin(star), scene.radii(star).x, from_origin(caster), radius(caster), behind)
                    }));
                }
                _ => {}
            }
            [draw.runs[number].x, draw.runs[number].y] = self.everyone[number].unwrap_or([start, data.len() as u32]);
            any |= draw.runs[number].y > draw.runs[number].x;
        }
        let stride;
        (variant.shadows, stride) = match mode {
            _ if !any => return,
            Mode::LoopLinear => (Shadows::Linear, 3),
            _ => (Shadows::Overlap, 1),
        };
        let run = &self.list.data[draw.runs[0].x as usize..draw.runs[0].y as usize];
        if scene.stars.len() == 1 && run.len() <= 4 * stride {
            draw.casters[..run.len()].copy_from_slice(run);
            variant.unrolled = run.len() / stride;
        }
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
