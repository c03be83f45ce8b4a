//! Depth maps from the stars, for the `shadow-map` baseline. See `shaders/bench/shadow_map.wesl`.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::Vec4;

use super::{
    blocks::MeshInstance,
    draw::Draw,
    draw_builder::DrawBuilder,
    variant::{Pass, Variant},
};

/// Lamps take the first layers, and the largest meshes on screen the rest.
const MOST_LAYERS: usize = 8;
/// A map's side, per pixel of its mesh's radius. That makes a texel a sixth of a pixel, and one on a face that is lit
/// at 10°.
const DEPTH_TEXELS: f64 = 12.0;

impl DrawBuilder<'_> {
    /// How many more meshes can have a map for each star.
    pub fn room_for_star_maps(&self) -> usize {
        (MOST_LAYERS - self.list.depth_maps.len()).div_ceil(self.frame.stars.len().max(1))
    }

    /// Gives the draw of one mesh a map for each star, while there are layers. `pixels` is its radius on screen.
    pub fn add_star_maps(&mut self, draw: &mut Draw, receiver: usize, pixels: f64) {
        let frame = self.frame;
        let radius = frame.radii(receiver).x;
        for (number, &star) in frame.stars.iter().enumerate().take(MOST_LAYERS - self.list.depth_maps.len()) {
            let key = (frame.bodies[star].id, frame.bodies[receiver].id);
            let pairs = self.lighting.last_plan().pairs.iter().filter(|pair| (pair.star, pair.receiver) == key);
            let casters: Vec<usize> = pairs.filter_map(|pair| frame.find(pair.caster)).chain([receiver]).collect();
            let mut draws = Vec::new();
            for caster in casters.into_iter().filter(|&caster| frame.bodies[caster].casts_shadow) {
                let Some(model) = &frame.looks[caster].model else { continue };
                let start = self.list.instances.len() as u32;
                self.list.instances.push(MeshInstance {
                    turn: frame.orientation(caster).as_quat().into(),
                    centre: (frame.seen_from(receiver, caster).extend(model.scale) / radius).as_vec4().into(),
                    ..Zeroable::zeroed()
                });
                let mut from_star = Draw {
                    variant: Variant { pass: Pass::FromStar, ..Variant::default() },
                    mesh: Some(model.geometry.vertices.clone()),
                    instances: start..start + 1,
                    ..self.blank(Pass::FromStar, 0.0)
                };
                from_star.lighting.stars[0] = draw.lighting.stars[number];
                draws.push(from_star);
            }
            self.list.depth_maps.push(draws);
            draw.lighting.depth_layers[number] = self.list.depth_maps.len() as u32;
        }
        self.list.depth_map_size = self.list.depth_map_size.max(DEPTH_TEXELS * pixels);
    }
}

/// What a depth map from a star shows: each mesh by its address, with its pose and the star's direction.
#[derive(Default)]
pub struct StarMapContents(Vec<(usize, [Vec4; 3])>);

impl StarMapContents {
    /// A lamp's map has none.
    pub fn new(draws: &[Draw], instances: &[MeshInstance]) -> Self {
        let mesh = |draw: &Draw| -> Option<(usize, [Vec4; 3])> {
            let MeshInstance { turn, centre, .. } = instances[draw.instances.start as usize];
            Some((
                Arc::as_ptr(draw.mesh.as_ref()?).addr(),
                [turn.into(), centre.into(), draw.lighting.stars[0].with_w(0.0)],
            ))
        };
        Self(draws.iter().filter(|draw| draw.variant.pass == Pass::FromStar).filter_map(mesh).collect())
    }

    /// Whether nothing has moved by a quarter of a texel since it was `drawn`, in a map of this size.
    pub fn is_as(&self, drawn: &Self, size: u32) -> bool {
        let is_near = |now: &[Vec4; 3], then: &[Vec4; 3]| -> bool {
            now.iter().zip(then).all(|(now, then)| now.abs_diff_eq(*then, 0.25 / size as f32))
        };
        let mut pairs = self.0.iter().zip(&drawn.0);
        !self.0.is_empty()
            && self.0.len() == drawn.0.len()
            && pairs.all(|(now, then)| now.0 == then.0 && is_near(&now.1, &then.1))
    }
}
