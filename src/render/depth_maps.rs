//! Lamps, and the depth maps through which they are blocked.

use std::sync::{Arc, LazyLock};

use bytemuck::Zeroable;
use glam::DVec3;

use super::{
    beam::Beam,
    blocks::{MeshInstance, columns},
    draw::Draw,
    draw_builder::DrawBuilder,
    variant::Pass,
};
use crate::frame::{look::Lamp, model::Vertex};

/// A smaller mesh or beam, in pixels of radius, gets no depth map.
pub const SMALLEST: f64 = 6.0;
/// As many lamps shine as a draw has bits for.
const MOST_LAMPS: usize = u64::BITS as usize;
/// This many of them get a depth map, of 16 MB each.
const MOST_BLOCKED: usize = 4;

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

impl DrawBuilder<'_> {
    /// Lights the lamps whose beams are largest on screen, and lists what stands in the first of them.
    pub fn choose_lamps(&mut self) {
        let frame = self.frame;
        let mut lit: Vec<(Beam, &Lamp)> = Vec::new();
        for (index, look) in frame.looks.iter().enumerate().filter(|_| !self.list.light_only) {
            let Some(lamps) = &look.lamps else { continue };
            let starlight: f64 = frame.stars.iter().map(|&star| frame.irradiance(star, frame.position(index))).sum();
            let starlight = self.scale * if starlight > 0.0 { starlight } else { 1.0 };
            let (offset, turn) = (frame.offset(index), frame.orientation(index));
            lit.extend(lamps.iter().map(|lamp| (Beam::new(lamp, offset, turn, starlight), lamp)));
        }
        let pixels = |beam: &Beam| -> f64 { beam.range * self.eye.focal() / beam.position.length() };
        lit.retain(|(beam, _)| pixels(beam) > 1.0 && self.is_in_view(beam.position, beam.reach()));
        lit.sort_by(|a, b| pixels(&b.0).total_cmp(&pixels(&a.0)));
        let blocked = lit.iter().take(MOST_BLOCKED).filter(|(beam, _)| pixels(beam) > SMALLEST).count();
        lit.truncate(MOST_LAMPS);
        let is_lit =
            |index: usize| lit.iter().any(|(beam, _)| beam.reaches(frame.offset(index), frame.bodies[index].bound()));
        let terrains = (0..frame.bodies.len()).filter(|&index| frame.bodies[index].shape.as_terrain().is_some());
        self.mountainous = terrains.filter(|&index| is_lit(index)).collect();

        // In the order of their addresses, so that their texture stays while the camera moves.
        self.list.shapes.extend(lit.iter().map(|(_, lamp)| lamp.shape.clone()));
        self.list.shapes.sort_by_key(Arc::as_ptr);
        self.list.shapes.dedup_by(|a, b| Arc::ptr_eq(a, b));
        for (number, (mut beam, lamp)) in lit.into_iter().enumerate() {
            beam.shape = self.list.shapes.partition_point(|shape| Arc::as_ptr(shape) < Arc::as_ptr(&lamp.shape));
            if number < blocked {
                let blockers = self.blockers(&beam);
                beam.depth_map = Some(self.list.depth_maps.len());
                self.list.depth_maps.push(blockers);
                self.list.depth_map_size = f64::INFINITY;
            }
            self.list.beams.push(beam);
        }
    }

    /// One draw for each mesh that stands in a beam.
    fn blockers(&mut self, beam: &Beam) -> Vec<Draw> {
        let frame = self.frame;
        let blocker = |index: usize| -> Option<(&Arc<Vec<Vertex>>, MeshInstance)> {
            let (body, centre) = (&frame.bodies[index], frame.offset(index));
            (body.casts_shadow && beam.reaches(centre, body.shape.bound())).then_some(())?;
            let (mesh, scale) = match &frame.looks[index].model {
                Some(model) => (&model.geometry.vertices, DVec3::splat(model.scale)),
                // A globe does not block a lamp inside it.
                None => {
                    (beam.position.distance(centre) > frame.radii(index).x).then(|| (&*BALL, frame.radii(index)))?
                }
            };
            let instance = MeshInstance {
                turn: frame.orientation(index).as_quat().into(),
                centre: (centre - beam.position).extend(0.0).as_vec4().into(),
                colour: scale.extend(0.0).as_vec4().into(),
                ..Zeroable::zeroed()
            };
            Some((mesh, instance))
        };
        let mut found: Vec<(&Arc<Vec<Vertex>>, MeshInstance)> = (0..frame.bodies.len()).filter_map(blocker).collect();
        found.sort_by_key(|(mesh, _)| Arc::as_ptr(mesh));
        let draw = |alike: &[(&Arc<Vec<Vertex>>, MeshInstance)]| -> Draw {
            let start = self.list.instances.len() as u32;
            self.list.instances.extend(alike.iter().map(|(_, instance)| instance));
            let (mesh, instances) = (Some(alike[0].0.clone()), start..start + alike.len() as u32);
            let mut draw = Draw { mesh, instances, ..self.blank(Pass::FromLamp, 0.0) };
            draw.instance.projection = columns(beam.beam_from_world);
            draw
        };
        found.chunk_by(|a, b| Arc::ptr_eq(a.0, b.0)).map(draw).collect()
    }

    /// A bit for each beam that reaches a sphere, whose centre counts from the eye.
    pub fn lamps_on(&self, centre: DVec3, radius: f64) -> u64 {
        self.list.beams.iter().zip(0..).map(|(beam, bit)| u64::from(beam.reaches(centre, radius)) << bit).sum()
    }

    /// The same without those that mountains hide from the top of a mesh.
    pub fn lamps_on_mesh(&self, centre: DVec3, radius: f64) -> u64 {
        let (frame, mut bits) = (self.frame, self.lamps_on(centre, radius));
        for &globe in &self.mountainous {
            let (own, terrain) = (frame.orientation(globe).inverse(), frame.bodies[globe].shape.as_terrain());
            let point = own * (centre - frame.offset(globe));
            let top = point + point.normalize_or_zero() * radius;
            for (bit, beam) in self.list.beams.iter().enumerate() {
                let to_lamp = || own * (beam.position - frame.offset(globe)) - top;
                let hit = terrain
                    .filter(|_| bits >> bit & 1 == 1)
                    .and_then(|terrain| terrain.hit(top.into(), to_lamp().into()));
                bits &= !(u64::from(hit.is_some_and(|along| along < 0.99)) << bit);
            }
        }
        bits
    }

    /// `origin` is the draw's, from the eye.
    pub fn add_lamps(&mut self, draw: &mut Draw, bits: u64, origin: DVec3) {
        let first = self.list.data.len() as u32;
        let beams = self.list.beams.iter().zip(0..).filter(|&(_, bit)| bits >> bit & 1 == 1);
        self.list.data.extend(beams.flat_map(|(beam, _)| beam.data(origin)));
        // See `is_lamp` in `shaders/common/lamps.wesl`.
        self.list.data.extend((bits != 0).then_some([0.0; 4]));
        (draw.lighting.first_lamp, draw.variant.lamps) = (first, bits != 0);
    }
}
