//! Draws of meshes and sheets. All that share a mesh, a shader, their shine and their lamps are instances of one draw.

use std::{ops::Range, sync::Arc};

use antumbra::Part;
use glam::{DVec3, Vec3};

use super::{
    batches::{Batch, Ship, Ships},
    blocks::{MeshInstance, MeshUniform, WHITE},
    depth_maps::SMALLEST,
    draw::Draw,
    draw_builder::DrawBuilder,
    lighting::{MeshShading, Receiver},
    variant::{Pass, ShadowModule},
};
use crate::frame::model::{Model, Submesh};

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
    /// Adds a mesh, `offset` from the eye. `draw_ships` must follow.
    pub fn ship(&mut self, index: usize, model: &Model, offset: DVec3) {
        let (frame, radius, distance) = (self.frame, self.frame.radii(index).x, offset.length());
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
        let batch = Batch {
            alone: None,
            mesh: Arc::as_ptr(&model.geometry.vertices).addr(),
            module,
            lamps: self.lamps_on_mesh(offset, radius),
            // From inside, the back faces are what shows.
            culled: model.solid && distance > radius,
            shine: self.shines.group(index),
        };
        let (batch, pixels) = (self.list.ships.index_of(batch), radius * self.focal / distance);
        self.list.largest_mesh = self.list.largest_mesh.max(pixels);
        self.list.ships.all.push(Ship { index, distance: distance as f32, pixels, batch, instance });
    }

    pub fn draw_ships(&mut self) {
        let mut ships = std::mem::take(&mut self.list.ships);
        if self.frame.stars.len() > 1 && ships.batches.iter().any(|batch| batch.module.0 == ShadowModule::DIRECT.0) {
            self.list.table = self.lighting.last_plan().table();
        }
        for (number, place) in self.with_star_maps(&ships).into_iter().enumerate() {
            ships.all[place].batch =
                ships.index_of(Batch { alone: Some(number), ..ships.batches[ships.all[place].batch] });
        }
        ships.sort();
        for run in ships.order.chunk_by(|a, b| a.0 >> 32 == b.0 >> 32) {
            let start = self.list.instances.len() as u32;
            self.list.instances.extend(run.iter().map(|&(_, place)| ships.all[place].instance));
            let first = &ships.all[run[0].1];
            self.draw_batch(first, ships.batches[first.batch], start..self.list.instances.len() as u32);
        }
        self.list.ships = ships;
    }

    fn draw_batch(&mut self, first: &Ship, batch: Batch, instances: Range<u32>) {
        let Some(Model { geometry, .. }) = &self.frame.looks[first.index].model else { return };
        let mut draw = Draw {
            mesh: Some(geometry.vertices.clone()),
            instances,
            ..self.starlit(Pass::Ship, first.index, DVec3::ZERO)
        };
        (draw.variant.shadow, draw.variant.culled) = (batch.module, batch.culled);
        self.add_shine(&mut draw, first.index, Part::Solid);
        self.add_lamps(&mut draw, batch.lamps, self.frame.offset(first.index));
        if batch.alone.is_some() {
            self.add_star_maps(&mut draw, first.index, first.pixels);
        } else if batch.module == ShadowModule::SHADOW_MAP {
            draw.variant.shadow = ShadowModule::NONE;
        }
        self.list.draws.extend(geometry.submeshes.iter().map(|submesh| with_material(draw.clone(), submesh)));
    }

    /// The places of the largest ships on screen that want depth maps from the stars, as many as there are maps for.
    fn with_star_maps(&self, Ships { all, batches, .. }: &Ships) -> Vec<usize> {
        let wants = |&place: &usize| -> bool {
            all[place].pixels > SMALLEST && batches[all[place].batch].module == ShadowModule::SHADOW_MAP
        };
        let mut places: Vec<usize> = (0..all.len()).filter(wants).collect();
        places.sort_by(|&a, &b| all[b].pixels.total_cmp(&all[a].pixels));
        places.truncate(self.room_for_star_maps());
        places
    }
}
