//! Draws of meshes and sheets.

use antumbra::Part;
use glam::{DMat3, DVec3, Vec3, Vec4};

use super::{
    draw::{Gather, columns},
    pipelines::Pass,
};
use crate::scene::{look::Reflectance, model::Model};

impl Gather<'_> {
    pub fn ship(&mut self, index: usize, model: &Model, reflectance: Vec3) {
        let scene = self.scene;
        let (world_from_body, view_from_world) =
            (DMat3::from_quat(scene.orientation(index)), self.eye.axes.transpose());
        let mut item = self.lit(Pass::Ship, index, Part::Solid, DVec3::ZERO);
        let draw = &mut item.draw;
        draw.projection = columns(view_from_world * world_from_body * model.scale);
        (draw.world_from_local, draw.normal_from_local) =
            (columns(world_from_body * model.scale), columns(world_from_body));
        draw.eye = (view_from_world * self.eye.to(scene, index)).extend(scene.radii(index).x).as_vec4();
        draw.colour = reflectance.extend(0.0);
        draw.surface = Vec4::new(f32::from(model.sheet.is_some()), 0.4 * reflectance.y, 0.0, 0.0);

        // The nearest globe among its ancestors lights it a little, by how much of the day side it sees.
        if let Some(globe) =
            std::iter::successors(scene.parent(index), |&body| scene.parent(body)).find(|&body| scene.is_globe(body))
        {
            let toward = scene.position(globe) - scene.position(index);
            let (direction, size) =
                (toward.normalize_or_zero().as_vec3(), (scene.radii(globe).x / toward.length()).min(1.0) as f32);
            let day = |star: usize| -> Vec3 {
                draw.starlight[star].truncate() * (0.12 - 0.88 * direction.dot(draw.stars[star].truncate())).max(0.0)
            };
            let shine =
                scene.get::<Reflectance>(globe).map_or(Vec3::ZERO, |reflectance| reflectance.0.min(Vec3::splat(0.3)));
            draw.fill += ((0..scene.stars.len()).map(day).sum::<Vec3>() * shine * size * size).extend(0.0);
            draw.fill_direction = direction.extend(0.0);
        }
        item.mesh = Some(model.vertices.clone());
        if scene.bodies[index].casts_shadow && model.sheet.is_none() {
            self.list.depth_maps.self_shading.push(self.list.items.len());
        }
        self.list.items.push(item);
    }
}
