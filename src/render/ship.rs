//! Draws of meshes and sheets.

use antumbra::Part;
use glam::{DMat3, DVec3, Vec3, Vec4};

use super::{blocks::columns, draw::Draw, gather::Gather, variant::Pass};
use crate::frame::model::Model;

impl Gather<'_> {
    pub fn ship(&mut self, index: usize, model: &Model) {
        let (frame, reflectance, radius) = (self.frame, self.frame.looks[index].reflectance, self.frame.radii(index).x);
        let (world_from_body, view_from_world) =
            (DMat3::from_quat(frame.orientation(index)), self.eye.axes.transpose());
        let mut draw = self.lit(Pass::Ship, index, Part::Solid, DVec3::ZERO);
        let Draw { instance, material, lighting, .. } = &mut draw;
        instance.projection = columns(view_from_world * world_from_body * model.scale);
        (instance.world_from_local, instance.normal_from_local) =
            (columns(world_from_body * model.scale), columns(world_from_body));
        instance.eye = (view_from_world * frame.offset(index)).extend(radius).as_vec4();
        material.colour = reflectance.extend(0.0);
        material.surface = Vec4::new(f32::from(model.sheet.is_some()), 0.4 * reflectance.y, 0.0, 0.0);

        // The nearest globe among its ancestors lights it a little, by how much of the day side it sees.
        let parent = |&body: &usize| -> Option<usize> { frame.find(frame.looks[body].parent?) };
        if let Some(globe) = std::iter::successors(parent(&index), parent).find(|&body| frame.looks[body].is_globe()) {
            let toward = frame.position(globe) - frame.position(index);
            let (direction, size) =
                (toward.normalize_or_zero().as_vec3(), (frame.radii(globe).x / toward.length()).min(1.0) as f32);
            let day = |star: usize| -> Vec3 {
                lighting.starlight[star].truncate()
                    * (0.12 - 0.88 * direction.dot(lighting.stars[star].truncate())).max(0.0)
            };
            let shine = frame.looks[globe].reflectance.min(Vec3::splat(0.3));
            lighting.fill += ((0..frame.stars.len()).map(day).sum::<Vec3>() * shine * size * size).extend(0.0);
            lighting.fill_direction = direction.extend(0.0);
        }
        draw.mesh = Some(model.vertices.clone());
        let pixels = radius * self.eye.focal() / draw.distance;
        self.list.largest_mesh = self.list.largest_mesh.max(pixels);
        if frame.bodies[index].casts_shadow && model.sheet.is_none() {
            self.self_shading.push((pixels, self.list.draws.len()));
        }
        self.list.draws.push(draw);
    }
}
