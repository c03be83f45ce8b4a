//! Draws of meshes and sheets. All that share a mesh, a shader, their shine and their lamps are instances of one draw.

use std::sync::Arc;

use antumbra::Part;
use glam::{DVec3, Vec3};

use super::{
    blocks::{MeshInstance, MeshUniform, WHITE},
    depth_maps::SMALLEST,
    draw::Draw,
    draw_builder::DrawBuilder,
    lighting::{MeshShading, Receiver},
    variant::{Pass, ShadowModule},
};
use crate::frame::model::{Model, Submesh};

/// A mesh in view.
pub struct Ship<'a> {
    pub index: usize,
    pub model: &'a Model,
    /// From the eye.
    pub offset: DVec3,
    /// Its radius on screen.
    pub pixels: f64,
    module: ShadowModule,
    instance: MeshInstance,
}

fn with_material(mut draw: Draw, submesh: &Submesh) -> Draw {
    if let Some(material) = submesh.material.as_ref().filter(|_| !draw.variant.light_only) {
        let bump = if material.normals.is_some() { material.bump } else { 0.0 };
        let wrap = material.wrap[0] as u32 | (material.wrap[1] as u32) << 2;
        draw.material.mesh = MeshUniform { metal: material.metal, roughness: material.rough, bump, wrap };
        draw.material.emission = (material.glow.clamp(Vec3::ZERO, Vec3::splat(5.0)) * WHITE).extend(0.0);
        draw.variant.textured = true;
    }
    Draw { submesh: Some(submesh.clone()), ..draw }
}

impl DrawBuilder<'_> {
    pub fn ship<'a>(&mut self, index: usize, model: &'a Model, offset: DVec3) -> Ship<'a> {
        let (frame, radius) = (self.frame, self.frame.radii(index).x);
        let receiver = Receiver { frame, index, part: Part::Solid, origin: DVec3::ZERO };
        let MeshShading { module, lookup, entries } =
            self.lighting.shade_mesh(&receiver, &mut self.list.data).unwrap_or_default();
        let instance = MeshInstance {
            turn: frame.orientation(index).as_quat().into(),
            centre: (self.eye.axes.transpose() * offset).extend(model.scale).as_vec4().into(),
            colour: frame.looks[index].reflectance.extend(f32::from(model.sheet.is_some())).into(),
            radius: radius as f32,
            entries,
            lookup,
        };
        let pixels = radius * self.eye.focal() / offset.length();
        self.list.largest_mesh = self.list.largest_mesh.max(pixels);
        Ship { index, model, offset, pixels, module, instance }
    }

    pub fn draw_ships(&mut self, ships: &[Ship]) {
        if self.frame.stars.len() > 1 && ships.iter().any(|ship| ship.module.0 == ShadowModule::DIRECT.0) {
            self.list.table = self.lighting.last_plan().table();
        }
        // One with depth maps of its own needs a draw of its own.
        let alone = self.with_star_maps(ships);
        let entry = |(place, ship): (usize, &Ship)| {
            let lamps = self.lamps_on_mesh(ship.offset, self.frame.radii(ship.index).x);
            // From inside, the back faces are what shows.
            let culled = ship.model.solid && ship.offset.length() > self.frame.radii(ship.index).x;
            let batch = (
                alone.iter().position(|&own| own == place),
                Arc::as_ptr(&ship.model.geometry.vertices),
                ship.module,
                lamps,
                culled,
                self.shines.group(ship.index),
            );
            // Front to back. The bits of a positive float sort as it does.
            (batch, ship.offset.length_squared().to_bits(), place)
        };
        let mut order: Vec<_> = ships.iter().enumerate().map(entry).collect();
        order.sort_unstable();
        for batch in order.chunk_by(|a, b| a.0 == b.0) {
            let ((alone, _, shadow, lamps, culled, _), first) = (batch[0].0, &ships[batch[0].2]);

            let start = self.list.instances.len() as u32;
            self.list.instances.extend(batch.iter().map(|entry| ships[entry.2].instance));
            let mut draw = Draw {
                mesh: Some(first.model.geometry.vertices.clone()),
                instances: start..self.list.instances.len() as u32,
                ..self.starlit(Pass::Ship, first.index, DVec3::ZERO)
            };
            (draw.variant.shadow, draw.variant.culled) = (shadow, culled);
            self.add_shine(&mut draw, first.index, Part::Solid);
            self.add_lamps(&mut draw, lamps, first.offset);
            if alone.is_some() {
                self.add_star_maps(&mut draw, first.index, first.pixels);
            } else if shadow == ShadowModule::SHADOW_MAP {
                draw.variant.shadow = ShadowModule::NONE;
            }
            self.list
                .draws
                .extend(first.model.geometry.submeshes.iter().map(|submesh| with_material(draw.clone(), submesh)));
        }
    }

    /// The places of the largest ships on screen that want depth maps from the stars, as many as there are maps for.
    fn with_star_maps(&self, ships: &[Ship]) -> Vec<usize> {
        let wants = |&place: &usize| -> bool {
            ships[place].module == ShadowModule::SHADOW_MAP && ships[place].pixels > SMALLEST
        };
        let mut places: Vec<usize> = (0..ships.len()).filter(wants).collect();
        places.sort_by(|&a, &b| ships[b].pixels.total_cmp(&ships[a].pixels));
        places.truncate(self.room_for_star_maps());
        places
    }
}
