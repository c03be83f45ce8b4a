//! Draws of rings.

use antumbra::Part;
use glam::{DMat3, DVec3};

use super::{
    blocks::{RingUniform, columns, lattice_place},
    draw_builder::DrawBuilder,
    variant::Pass,
};

/// As in `shaders/ring_grain.wesl`.
const GRAIN_PER_KM: f64 = 1024.0;
const WAKE_SLANT: f64 = 0.36;
/// The widest grain, in km.
const COARSEST_GRAIN: f64 = 32.0;

impl DrawBuilder<'_> {
    pub fn rings(&mut self, index: usize) -> Option<()> {
        let (outer, steps) =
            (self.frame.bodies[index].rings.as_ref()?.outer(), self.frame.looks[index].rings.as_ref()?);
        let (centre, world_from_body) = (self.frame.offset(index), DMat3::from_quat(self.frame.orientation(index)));
        let eye = Some(world_from_body.transpose() * -centre / outer).filter(|eye| eye.z.abs() > 1e-12)?;
        // From close by, positions count from the point under the eye, since f32 holds a radius only to some metres.
        let foot = if eye.length() < 2.0 { eye.with_z(0.0) } else { DVec3::ZERO };
        let eye = eye - foot;
        // A ray d meets the plane at eye − d·eye.z / d.z, which is a projective map of the pixel.
        let plane_from_ray = DMat3::from_cols(DVec3::X, DVec3::Y, -eye.with_z(1.0) / eye.z);
        let mut draw = self.lit(Pass::Rings, index, Part::Rings, world_from_body * foot * outer);
        let instance = &mut draw.instance;
        instance
            .cover(self.quad(centre, outer)?, plane_from_ray * world_from_body.transpose() * self.eye.ray_from_pixel());
        (instance.world_from_local, instance.normal_from_local) =
            (columns(world_from_body * outer), columns(world_from_body));
        (instance.eye, instance.km_per_unit) = (eye.as_vec3(), outer as f32);
        let first_step = self.list.data.len() as u32;
        self.list.data.extend(steps.0.iter());
        let [outward, along] = [foot.length(), foot.y.atan2(foot.x)].map(|share| share * outer * GRAIN_PER_KM);
        let (grain_origin, rest) = lattice_place(DVec3::new(outward, along, outward + WAKE_SLANT * along));
        let is_close = eye.z.abs() * outer < COARSEST_GRAIN * self.eye.focal() && foot != DVec3::ZERO;
        draw.variant.rough = is_close && !self.list.light_only;
        draw.material.rings = RingUniform {
            grain_origin,
            grain_rest: rest.extend(0.0).as_vec4(),
            first_step,
            end_step: first_step + steps.0.len() as u32 / 2,
            origin: foot.truncate().as_vec2(),
        };
        self.list.draws.push(draw);
        Some(())
    }
}
