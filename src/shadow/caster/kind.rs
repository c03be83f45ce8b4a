//! What the controller asks of every kind of caster.

use glam::{DVec2, DVec3};

use super::{outline::Outline, placement::Placement};
use crate::{
    outline::Loop,
    shadow::{
        bin::{
            tile::TileBuilder,
            writer::{CasterHandle, CasterWriter},
        },
        cull::cone::Sphere,
        fit::detail::Detail,
        geometry::{
            patch::Patch,
            posed::PosedMesh,
            star_disc::{Crossing, StarDisc},
        },
    },
};

/// All positions are in the receiver's light frame, and `at` is where the caster stands.
pub(crate) trait CasterKind {
    // Where is its shadow, and how sharp? Asked by `tier`, `fit` and `bin`.

    /// The least distance from the edges that cast to a sphere. The penumbra's width is in proportion to it.
    fn edge_distance(&self, at: &Placement, centre: DVec3, radius: f64) -> f64;

    /// Whether its shadow may touch a patch that its cone touches, when either may move by `pad`.
    fn touches(&self, _at: &Placement, _patch: &Patch, _pad: f64) -> bool {
        true
    }

    /// A closer test than `touches`, and a dearer one, for a patch that passes that.
    fn reaches(&self, _at: &Placement, _patch: &Patch, _star: Sphere) -> bool {
        true
    }

    /// How far a patch lies inside its umbra, where no light at all arrives. Negative if some of it may not.
    fn depth_in_umbra(&self, _at: &Placement, _patch: &Patch) -> f64 {
        f64::NEG_INFINITY
    }

    /// Its triangles, if it is made of any.
    fn triangles(&self, _at: &Placement) -> Option<PosedMesh<'_>> {
        None
    }

    // What does it hide from one point? Asked on the CPU, for receivers without texels and by the light meter.

    /// Its silhouette, if it is drawn by one. It may take one of `known` that still fits.
    fn outline(&self, _at: &Placement, _detail: Detail, _known: &mut Vec<Outline>) -> Option<Outline> {
        None
    }

    /// Reports where the chords of the star's disc enter and leave it. `outline` has the loops of `Self::outline`.
    fn cross_chords(&self, at: &Placement, disc: &StarDisc, outline: &[Loop], found: &mut dyn FnMut(Crossing));

    /// The share of one ray that gets past whatever `cross_chords` did not report.
    fn transmittance(&self, _at: &Placement, _disc: &StarDisc, _on_disc: DVec2) -> f64 {
        1.0
    }

    /// Whether it lets a share of a ray through. If so it needs `transmittance`, and is never merged into dust.
    fn is_translucent(&self) -> bool;

    /// The direction of chords along which `transmittance` changes least, if it has one.
    fn chord_direction(&self, _at: &Placement, _point: DVec3, _toward_star: DVec3) -> Option<DVec3> {
        None
    }

    /// Whether chords give its light at the origin within 0.01. If not, the light meter traces rays.
    fn suits_chords(&self, at: &Placement) -> bool;

    // How is it painted? Asked by `bin`.

    /// Writes it into the paint list, once for each drawing of a slice.
    fn list(&self, at: &Placement, detail: Detail, writer: &mut CasterWriter) -> CasterHandle;

    /// Adds it to a tile that it reaches, in the cheapest form that is exact there, and tells which way its edges run.
    fn add_to_tile(&self, at: &Placement, handle: &CasterHandle, detail: Detail, tile: &mut TileBuilder);

    /// Its silhouette as slabs of loops, for when it is too small to draw alone. See `dust`.
    fn dust_outline(&self, at: &Placement, detail: Detail, writer: &mut CasterWriter) -> Vec<Vec<Loop>>;
}
