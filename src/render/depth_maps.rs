//! Lamps, and the depth maps through which they are blocked.

use std::sync::{Arc, LazyLock};

use bytemuck::Zeroable;
use glam::{DMat3, DVec3};

use super::{
    blocks::MeshInstance,
    draw::{Beam, Draw, MOST_LAMPS},
    draw_builder::DrawBuilder,
    variant::Pass,
};
use crate::frame::model::Vertex;

/// A smaller mesh or beam, in pixels of radius, gets no depth map.
pub const SMALLEST: f64 = 6.0;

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
    /// Lights the lamps whose beams are largest on screen, and lists what stands in each.
    pub fn choose_lamps(&mut self) {
        let (frame, eye) = (self.frame, self.eye);
        let mut beams: Vec<Beam> = Vec::new();
        for (index, lamp) in
            frame.looks.iter().enumerate().filter_map(|(index, look)| Some((index, look.lamp.as_ref()?)))
        {
            let turn = frame.orientation(index);
            let (position, ahead) = (self.frame.offset(index) + turn * lamp.position, turn * lamp.direction);
            let right = ahead.cross(turn * DVec3::Z).try_normalize().unwrap_or(turn * DVec3::X);
            let tangent = (lamp.angle / 2.0).tan();
            let beam_from_world =
                DMat3::from_cols(right / tangent, right.cross(ahead) / tangent, ahead).transpose() / lamp.range;
            let starlight: f64 = frame.stars.iter().map(|&star| frame.irradiance(star, frame.position(index))).sum();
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
            let blockers = self.blockers(beam);
            self.list.depth_maps.push(blockers);
            self.list.depth_map_size = f64::INFINITY;
        }
        self.list.beams = beams;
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
                centre: (centre - beam.position).extend(0.0).as_vec4(),
                colour: scale.extend(0.0).as_vec4(),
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
            draw.lighting.lamps[0] = beam.uniform(beam.position, 0);
            draw
        };
        found.chunk_by(|a, b| Arc::ptr_eq(a.0, b.0)).map(draw).collect()
    }

    /// The first two beams that reach a sphere, whose centre counts from the eye.
    pub fn lamps_on(&self, centre: DVec3, radius: f64) -> [Option<u8>; 2] {
        let mut beams = self.list.beams.iter().zip(0..).filter(|(beam, _)| beam.reaches(centre, radius));
        [(); 2].map(|()| beams.next().map(|(_, layer)| layer))
    }

    /// `origin` is the draw's, from the eye.
    pub fn add_lamps(&self, draw: &mut Draw, layers: [Option<u8>; 2], origin: DVec3) {
        for (lamp, layer) in draw.lighting.lamps.iter_mut().zip(layers.into_iter().flatten().map(usize::from)) {
            (*lamp, draw.variant.lamps) = (self.list.beams[layer].uniform(origin, layer), true);
        }
    }
}
