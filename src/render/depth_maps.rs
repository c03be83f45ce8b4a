//! Lamps, and the depth maps through which they are blocked and meshes shade themselves.

use std::sync::{Arc, LazyLock};

use bytemuck::Zeroable;
use glam::{DMat3, DVec3};

use super::{
    blocks::{LightingBlock, columns},
    draw::{Beam, Draw, MOST_LAMPS},
    gather::Gather,
    variant::{Pass, Variant},
};
use crate::frame::model::Vertex;

/// Lamps take the first layers, and the largest meshes on screen the rest.
const MOST_LAYERS: usize = 8;
/// A smaller mesh or beam, in pixels of radius, gets no depth map.
const SMALLEST: f64 = 6.0;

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
            let blocker = |index: usize| -> Option<Draw> {
                let (body, centre) = (&frame.bodies[index], self.frame.offset(index));
                (body.casts_shadow && beam.reaches(centre, body.shape.bound())).then_some(())?;
                let (mesh, scale) = match &frame.looks[index].model {
                    Some(model) => (model.vertices.clone(), DVec3::splat(model.scale)),
                    // A globe does not block a lamp inside it.
                    None => (beam.position.distance(centre) > frame.radii(index).x)
                        .then(|| (BALL.clone(), frame.radii(index)))?,
                };
                let mut draw = Draw { mesh: Some(mesh), ..self.blank(Pass::FromLamp, 0.0) };
                draw.instance.world_from_local =
                    columns(DMat3::from_quat(frame.orientation(index)) * DMat3::from_diagonal(scale));
                draw.lighting.lamps[0] = beam.uniform(centre, 0);
                Some(draw)
            };
            let blockers = (0..frame.bodies.len()).filter_map(blocker).collect();
            self.list.depth_maps.push(blockers);
        }
        self.list.beams = beams;
    }

    /// Gives a draw the first two lamps that reach its body, and says whether there are any.
    pub fn add_lamps(&self, lighting: &mut LightingBlock, index: usize, origin: DVec3) -> bool {
        let (centre, radius) = (self.frame.offset(index), self.frame.radii(index).x);
        let beams = self.list.beams.iter().enumerate().filter(|(_, beam)| beam.reaches(centre, radius));
        lighting
            .lamps
            .iter_mut()
            .zip(beams)
            .map(|(lamp, (layer, beam))| *lamp = beam.uniform(centre + origin, layer))
            .count()
            > 0
    }

    pub fn self_shadows(&mut self) {
        let (draws, maps) = (&mut self.list.draws, &mut self.list.depth_maps);
        self.self_shading.retain(|&(pixels, _)| pixels > SMALLEST);
        self.self_shading.sort_by(|a, b| b.0.total_cmp(&a.0));
        let wanted =
            self.self_shading.iter().flat_map(|&(_, place)| (0..self.frame.stars.len()).map(move |star| (place, star)));
        for (place, star) in wanted.take(MOST_LAYERS - maps.len()) {
            let variant = Variant { pass: Pass::FromStar, ..Variant::default() };
            maps.push(vec![Draw { variant, instances: star as u32..star as u32 + 1, ..draws[place].clone() }]);
            draws[place].lighting.depth_layers[star] = maps.len() as u32;
            draws[place].variant.self_shaded = true;
        }
    }
}
