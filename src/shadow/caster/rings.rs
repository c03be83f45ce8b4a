//! Flat rings as a caster. Their painter is `shaders/paint/rings.wgsl`.

use glam::{DVec2, DVec3, DVec4};

use super::{kind::CasterKind, placement::Placement};
use crate::{
    outline::Loop,
    shadow::{
        bin::{
            tile::TileBuilder,
            writer::{CasterHandle, CasterWriter},
        },
        cull::cone::Cone,
        fit::detail::Detail,
        geometry::{
            patch::{Patch, annulus_distance},
            star_disc::{Crossing, StarDisc},
        },
        paint::structs::{GpuCaster, KIND_RINGS, rows},
        rings::Rings,
    },
};

/// However sharp their shadow, rings get the chords of one this wide.
const LEAST_PENUMBRA_PIXELS: f64 = 5.0;

#[derive(Clone, Debug)]
pub(crate) struct RingCaster(pub Rings);

impl RingCaster {
    /// A spin about the pole changes nothing.
    pub fn reshaped(&self, at: &Placement, old: &Self, old_at: &Placement) -> f64 {
        if self.0 == old.0 { at.pole().distance(old_at.pole()) * at.bound() } else { f64::INFINITY }
    }
}

impl CasterKind for RingCaster {
    fn edge_distance(&self, at: &Placement, centre: DVec3, radius: f64) -> f64 {
        annulus_distance(centre - at.centre(), at.pole(), self.0.inner(), self.0.outer()) - radius
    }

    fn touches(&self, at: &Placement, patch: &Patch, pad: f64) -> bool {
        let Cone { axis, sin, cos, .. } = at.cone;
        let tilt = at.pole().dot(axis);
        let on_lit_side = tilt.abs() > sin && at.is_beyond(patch, -at.pole() * tilt.signum(), pad);
        if on_lit_side {
            return false;
        }
        // The shadow of tilted rings is an ellipse. This is its short axis, on the patch's side.
        let short_axis = (at.pole() - axis * tilt).normalize_or_zero();
        let short_axis = short_axis * short_axis.dot(patch.centre - at.centre()).signum();
        !at.is_beyond(patch, short_axis * cos - axis * sin, at.bound() * (tilt.abs() + sin) + pad)
    }

    fn transmittance(&self, at: &Placement, disc: &StarDisc, on_disc: DVec2) -> f64 {
        let (start, ray) = disc.ray(on_disc);
        let start = start - at.centre();
        let climb = ray.dot(at.pole());
        let to_plane = -start.dot(at.pole()) / climb;
        let depth = if to_plane > 0.0 { self.0.optical_depth((start + ray * to_plane).length()) } else { 0.0 };
        if depth > 0.0 { (-depth * ray.length() / climb.abs()).exp() } else { 1.0 }
    }

    fn is_translucent(&self) -> bool {
        true
    }

    /// Along the bands, where the ray to the star's centre crosses them.
    fn chord_direction(&self, at: &Placement, point: DVec3, toward_star: DVec3) -> Option<DVec3> {
        let offset = point - at.centre();
        let in_plane = offset - toward_star * (offset.dot(at.pole()) / toward_star.dot(at.pole()));
        at.pole().cross(in_plane).reject_from_normalized(toward_star).try_normalize()
    }

    fn suits_chords(&self, _: &Placement) -> bool {
        false
    }

    fn cross_chords(&self, _: &Placement, _: &StarDisc, _: &[Loop], _: &mut dyn FnMut(Crossing)) {}

    /// It is never merged into dust.
    fn dust_outline(&self, _: &Placement, _: Detail, _: &mut CasterWriter) -> Vec<Vec<Loop>> {
        Vec::new()
    }

    fn list(&self, at: &Placement, _: Detail, writer: &mut CasterWriter) -> CasterHandle {
        let outer = self.0.outer();
        let unit_from_light = at.light_from_body.transpose() / outer;
        let steps = self.0.steps().iter().map(|&[radius, depth]| DVec4::new(radius / outer, depth, 0.0, 0.0));
        let gpu = GpuCaster {
            local_from_light: rows(unit_from_light, unit_from_light * (writer.origin - at.centre())),
            items: writer.list.push_data(steps),
            ..writer.blank(KIND_RINGS, at)
        };
        writer.push(gpu)
    }

    fn add_to_tile(&self, _: &Placement, handle: &CasterHandle, _: Detail, tile: &mut TileBuilder) {
        // The painter turns the chords to lie along the bands. Its rays also average the bands within a texel.
        tile.crossings.add_any();
        tile.penumbra_pixels = tile.penumbra_pixels.max(LEAST_PENUMBRA_PIXELS);
        tile.add(handle.index);
    }
}
