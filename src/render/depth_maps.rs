//! Lamps, and the depth maps through which they are blocked and meshes shade themselves.

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DMat4, DVec3, Mat4, Vec3, Vec4};

use super::{
    draw::{Draw, Gather, Item, columns},
    pipelines::{Pass, Variant},
};
use crate::scene::{
    Index,
    look::Lamp,
    model::{Model, Vertex},
};

pub const MOST_LAMPS: usize = 4;
/// Lamps take the first layers, and the largest meshes on screen the rest.
const MOST_LAYERS: usize = 8;
/// A smaller mesh or beam, in pixels of radius, gets no depth map.
const SMALLEST: f64 = 6.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LampUniform {
    pub beam_from_position: Mat4,
    pub position: Vec4,
    pub light: Vec4,
}

pub struct Beam {
    /// From the eye.
    position: DVec3,
    beam_from_world: DMat3,
    range: f64,
    tangent: f64,
    light: Vec3,
    pub shape: Arc<image::DynamicImage>,
}

impl Beam {
    /// For positions that count from `origin`, which counts from the eye.
    fn uniform(&self, origin: DVec3, layer: usize) -> LampUniform {
        let beam_from_position =
            (DMat4::from_mat3(self.beam_from_world) * DMat4::from_translation(origin - self.position)).as_mat4();
        LampUniform {
            beam_from_position,
            position: (self.position - origin).extend(self.tangent).as_vec4(),
            light: self.light.extend(layer as f32),
        }
    }

    fn reaches(&self, centre: DVec3, radius: f64) -> bool {
        centre.distance(self.position) < radius + self.range * self.tangent.hypot(1.0)
    }
}

#[derive(Default)]
pub struct DepthMaps {
    pub beams: Vec<Beam>,
    /// Places in the draw list of the meshes that may shade themselves.
    pub self_shading: Vec<usize>,
    /// For each layer, its draws.
    pub layers: Vec<Vec<Item>>,
}

/// Stands for a globe in a lamp's depth map. Its faces lie inside the unit sphere.
static BALL: LazyLock<Arc<Vec<Vertex>>> = LazyLock::new(|| {
    let corner = |row: u32, column: u32| -> Vertex {
        let (polar, around) = (row as f32 * std::f32::consts::PI / 32.0, column as f32 * std::f32::consts::PI / 32.0);
        Vertex { position: (glam::Vec2::from_angle(around) * polar.sin()).extend(polar.cos()), ..Zeroable::zeroed() }
    };
    let quad = |cell: u32| {
        [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]
            .map(|(down, right)| corner(cell / 64 + down, cell % 64 + right))
    };
    Arc::new((0..32 * 64).flat_map(quad).collect())
});

impl Gather<'_> {
    /// Lights the lamps whose beams are largest on screen, and lists what stands in each.
    pub fn choose_lamps(&mut self) {
        let (scene, eye) = (self.scene, self.eye);
        let mut beams: Vec<Beam> = Vec::new();
        for (&Index(index), lamp) in &mut scene.world.query::<(&Index, &Lamp)>() {
            let turn = scene.orientation(index);
            let (position, ahead) = (eye.to(scene, index) + turn * lamp.position, turn * lamp.direction);
            let right = ahead.cross(turn * DVec3::Z).try_normalize().unwrap_or(turn * DVec3::X);
            let tangent = (lamp.angle / 2.0).tan();
            let beam_from_world =
                DMat3::from_cols(right / tangent, right.cross(ahead) / tangent, ahead).transpose() / lamp.range;
            let starlight: f64 = scene.stars.iter().map(|&star| scene.irradiance(star, scene.position(index))).sum();
            let light = lamp.light * (if starlight > 0.0 { starlight } else { 1.0 } * self.scale) as f32;
            if lamp.range * eye.focal() > SMALLEST * position.length() && !self.list.light_only {
                beams.push(Beam {
                    position,
                    beam_from_world,
                    range: lamp.range,
                    tangent,
                    light,
                    shape: lamp.shape.clone(),
                });
            }
        }
        beams.sort_by(|a, b| (a.position.length() / a.range).total_cmp(&(b.position.length() / b.range)));
        beams.truncate(MOST_LAMPS);
        for beam in &beams {
            let blocker = |index: usize| -> Option<Item> {
                let (body, centre) = (&scene.bodies[index], eye.to(scene, index));
                (body.casts_shadow && beam.reaches(centre, body.shape.bound())).then_some(())?;
                let (mesh, scale) = match scene.get::<Model>(index) {
                    Some(model) => (model.vertices.clone(), DVec3::splat(model.scale)),
                    // A globe does not block a lamp inside it.
                    None => (beam.position.distance(centre) > scene.radii(index).x)
                        .then(|| (BALL.clone(), scene.radii(index)))?,
                };
                let mut item = Item { mesh: Some(mesh), ..self.blank(Pass::FromLamp, 0.0) };
                item.draw.world_from_local =
                    columns(DMat3::from_quat(scene.orientation(index)) * DMat3::from_diagonal(scale));
                item.draw.lamps[0] = beam.uniform(centre, 0);
                Some(item)
            };
            let blockers = (0..scene.bodies.len()).filter_map(blocker).collect();
            self.list.depth_maps.layers.push(blockers);
        }
        self.list.depth_maps.beams = beams;
    }

    /// Gives a draw the first two lamps that reach its body, and says whether there are any.
    pub fn add_lamps(&self, draw: &mut Draw, index: usize, origin: DVec3) -> bool {
        let (centre, radius) = (self.eye.to(self.scene, index), self.scene.radii(index).x);
        let beams = self.list.depth_maps.beams.iter().enumerate().filter(|(_, beam)| beam.reaches(centre, radius));
        draw.lamps
            .iter_mut()
            .zip(beams)
            .map(|(lamp, (layer, beam))| *lamp = beam.uniform(centre + origin, layer))
            .count()
            > 0
    }

    pub fn self_shadows(&mut self) {
        let (items, maps) = (&mut self.list.items, &mut self.list.depth_maps);
        let pixels = |item: &Item| -> f64 { f64::from(item.draw.eye.w * item.draw.screen.z) / item.distance };
        maps.self_shading.retain(|&place| pixels(&items[place]) > SMALLEST);
        maps.self_shading.sort_by(|&a, &b| pixels(&items[b]).total_cmp(&pixels(&items[a])));
        let wanted =
            maps.self_shading.iter().flat_map(|&place| (0..self.scene.stars.len()).map(move |star| (place, star)));
        for (place, star) in wanted.take(MOST_LAYERS - maps.layers.len()) {
            let variant = Variant { pass: Pass::FromStar, ..Variant::default() };
            maps.layers.push(vec![Item { variant, instances: star as u32..star as u32 + 1, ..items[place].clone() }]);
            items[place].draw.runs[star].z = maps.layers.len() as u32;
            items[place].variant.self_shaded = true;
        }
    }
}
