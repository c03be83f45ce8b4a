//! Draws of rings.

use antumbra::Part;
use glam::{DMat3, DVec3, Vec4};

use super::{
    draw::{Gather, columns},
    pipelines::Pass,
};
use crate::scene::look::RingSteps;

impl Gather<'_> {
    pub fn rings(&mut self, index: usize) -> Option<()> {
        let (outer, steps) = (self.scene.bodies[index].rings.as_ref()?.outer(), self.scene.get::<RingSteps>(index)?);
        let (centre, world_from_body) =
            (self.eye.to(self.scene, index), DMat3::from_quat(self.scene.orientation(index)));
        let eye = Some(world_from_body.transpose() * -centre / outer).filter(|eye| eye.z.abs() > 1e-12)?;
        // A ray d meets the plane at eye − d·eye.z / d.z, which is a projective map of the pixel.
        let plane_from_ray = DMat3::from_cols(DVec3::X, DVec3::Y, -eye.with_z(1.0) / eye.z);
        let mut item = self.lit(Pass::Rings, index, Part::Rings, DVec3::ZERO);
        let draw = &mut item.draw;
        draw.cover(self.quad(centre, outer)?, plane_from_ray * world_from_body.transpose() * self.eye.ray_from_pixel());
        (draw.world_from_local, draw.normal_from_local) = (columns(world_from_body * outer), columns(world_from_body));
        draw.eye = eye.extend(outer).as_vec4();
        let first = self.list.data.len();
        self.list.data.extend(&steps.0);
        draw.surface = Vec4::new(first as f32, self.list.data.len() as f32, 0.0, 0.0);
        self.list.items.push(item);
        Some(())
    }
}
