//! A mesh's or a sheet's outline for one slice: simplified to what the penumbra shows, and kept while the star hardly
//! moves.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};

use super::placement::Placement;
use crate::{
    outline::{Loop, Mesh, Sheet, TriangleBvh, halftone, max_winding, paint_cost, sides, simplify},
    shadow::{fit::detail::Detail, geometry::star_disc::CHORD_DIRECTION},
};

/// The painter counts windings modulo 32. Rays from the star's rim may meet a few more layers than were measured.
const MOST_LAYERS: u32 = 20;
/// A more intricate outline than this is replaced by a halftone.
const MOST_PAINT_COST: f64 = 1024.0;
/// Scan lines are turned by this angle, so that few straight edges and few rows of a formation lie along one.
pub(super) const SCAN_ANGLE: f64 = 0.4;
/// Or by this one, where a halftone's rows of dots would otherwise lie along the painter's chords.
const OTHER_SCAN_ANGLE: f64 = 0.95;

/// What an outline is taken from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    Mesh(Mesh),
    Sheet(Sheet),
}

impl Source {
    pub fn bvh(&self) -> &TriangleBvh {
        match self {
            Self::Mesh(mesh) => mesh.bvh(),
            Self::Sheet(sheet) => sheet.bvh(),
        }
    }
}

/// In the caster's own axes and units.
pub(crate) struct Outline {
    id: u64,
    source: Source,
    /// From its units to the world's.
    scale: f64,
    toward_star: DVec3,
    detail: Detail,
    /// Each slab is filled on its own. Only a mesh of more than `MOST_LAYERS` has several.
    slabs: Vec<Vec<Loop>>,
    /// Whether it has many edges in every grain.
    pub is_intricate: bool,
}

fn mapped(loops: &[Loop], map: impl Fn(DVec3) -> DVec3) -> Vec<Loop> {
    loops.iter().map(|path| path.iter().copied().map(&map).collect()).collect()
}

/// Axes with Z toward the star, and X along the scan lines that measure an outline.
fn scan_axes(at: &Placement, toward_star: DVec3) -> DMat3 {
    let (x, y) = toward_star.any_orthonormal_pair();
    let chord = at.light_from_body.transpose() * CHORD_DIRECTION;
    let chord_angle = chord.dot(y).atan2(chord.dot(x));
    let along_chords = (2.0 * (chord_angle - SCAN_ANGLE)).sin().abs() < 0.4;
    DMat3::from_cols(x, y, toward_star)
        * DMat3::from_rotation_z(if along_chords { OTHER_SCAN_ANGLE } else { SCAN_ANGLE })
}

/// The slabs of a source's outline, and whether it is intricate. `bound` and `detail` are in its own units.
fn trace(source: &Source, at: &Placement, toward_star: DVec3, bound: f64, detail: Detail) -> (Vec<Vec<Loop>>, bool) {
    let silhouette;
    let exact = match source {
        Source::Mesh(mesh) => {
            silhouette = mesh.silhouette(toward_star);
            &silhouette
        }
        Source::Sheet(sheet) => sheet.outline(),
    };
    // Depth along the light matters only as far as rays from the star's rim lean.
    let flatten = |point: DVec3| -> DVec3 { point - toward_star * (point.dot(toward_star) * (1.0 - at.star_sin)) };
    // Each edge gives or takes area as it moves, so a lattice may move less than a disc, whose rim is 2π radii.
    let length: f64 = exact.iter().flat_map(|path| sides(path)).map(|(a, b)| flatten(b - a).length()).sum();
    let tolerance = detail.tolerance * (TAU * bound / length).min(1.0);
    let simplified =
        |loops: &[Loop]| -> Vec<Loop> { loops.iter().filter_map(|path| simplify(path, flatten, tolerance)).collect() };
    let loops = simplified(exact);

    let body_from_scan = scan_axes(at, toward_star);
    let in_scan_axes = |loops: &[Loop]| -> Vec<Loop> { mapped(loops, |corner| body_from_scan.transpose() * corner) };
    let scanned = in_scan_axes(&loops);
    let cost = paint_cost(&scanned, detail.grain);
    if cost > MOST_PAINT_COST
        && let Some(dots) = halftone(&scanned, detail.grain)
    {
        return (vec![mapped(&dots, |corner| body_from_scan * corner)], true);
    }

    let is_shallow = |loops: &[Loop]| -> bool {
        let corners: usize = loops.iter().map(Vec::len).sum();
        corners < 3 * MOST_LAYERS as usize || max_winding(&in_scan_axes(loops)) <= MOST_LAYERS
    };
    let slabs = match source {
        Source::Mesh(mesh) if !is_shallow(&loops) => {
            mesh.slabs(toward_star, is_shallow).iter().map(|slab| simplified(slab)).collect()
        }
        _ => vec![loops],
    };
    // A square within its bounds has two grains for each of these.
    (slabs, cost > MOST_PAINT_COST.max(4.0 * (bound / detail.grain).powi(2)))
}

impl Outline {
    /// Takes one of `known` that still fits, or else makes one.
    pub fn reuse(known: &mut Vec<Self>, at: &Placement, source: &Source, scale: f64, detail: Detail) -> Self {
        let toward_star = at.light_from_body.transpose() * -at.cone.axis;
        let bound = at.bound() / scale;
        let detail = Detail {
            tolerance: (detail.tolerance / scale).min(0.02 * bound),
            grain: (detail.grain / scale).min(0.25 * bound),
            pixel: detail.pixel / scale,
        };
        let is_similar = |old: f64, new: f64| -> bool { (0.5..1.3).contains(&(old / new)) };
        // A silhouette's corners are carried along as it turns, so it errs only as its faces turn edge-on.
        let still_fits = |old: &Self| -> bool {
            old.id == at.id
                && old.source == *source
                && old.toward_star.distance(toward_star) * bound < detail.tolerance
                && is_similar(old.detail.tolerance, detail.tolerance)
                && is_similar(old.detail.grain, detail.grain)
        };
        if let Some(index) = known.iter().position(still_fits) {
            return Self { scale, ..known.swap_remove(index) };
        }
        let (slabs, is_intricate) = trace(source, at, toward_star, bound, detail);
        Self { id: at.id, source: source.clone(), scale, toward_star, detail, slabs, is_intricate }
    }

    /// The loops of each slab in the light frame.
    pub fn placed(&self, at: &Placement) -> Vec<Vec<Loop>> {
        let place = |corner: DVec3| -> DVec3 { at.light_from_body * corner * self.scale + at.centre() };
        self.slabs.iter().map(|loops| mapped(loops, place)).collect()
    }
}
