//! A caster's outline for one slice, kept while the star hardly moves.

use glam::{DMat3, DVec3};

use super::caster::{Caster, Outlined};
use crate::outline::{Loop, deepest, halftone, intricacy, sides, simplify};

/// The slice pass counts windings modulo 32. Rays from the star's rim may meet a few more layers than were measured.
const DEEPEST: u32 = 20;
/// A less intricate outline is cheap as it is.
const PLAIN: f64 = 1024.0;
/// The direction of the chords in the light frame, as in `shaders/paint/tiles.wgsl`.
const CHORD: DVec3 = DVec3::new(0.92, -0.39, 0.0);

/// How closely a caster's shadow must be drawn, in lengths across the light.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Detail {
    /// How far it may be off.
    pub tolerance: f64,
    /// Within squares this wide, only the area that it covers matters.
    pub grain: f64,
}

/// A simplified outline in the caster's own axes and units.
pub(crate) struct Outline {
    id: u64,
    source: Outlined,
    toward: DVec3,
    detail: Detail,
    /// Each is filled on its own. Only a deep stack has several.
    slabs: Vec<Vec<Loop>>,
}

fn mapped(loops: &[Loop], map: impl Fn(DVec3) -> DVec3) -> Vec<Loop> {
    loops.iter().map(|path| path.iter().copied().map(&map).collect()).collect()
}

impl Outline {
    /// The one from the last drawing, unless the star has moved enough to show.
    pub fn reuse(last: &mut Vec<Self>, caster: &Caster, source: &Outlined, scale: f64, detail: Detail) -> Self {
        let (toward, bound) = (caster.light_from_body.transpose() * -caster.cone.axis, caster.bound() / scale);
        let (tolerance, grain) =
            ((detail.tolerance / scale).min(0.02 * bound), (detail.grain / scale).min(0.25 * bound));
        let good = |old: &Self| -> bool {
            // A silhouette's corners are carried along as it turns, so it errs only as its faces turn edge-on.
            old.id == caster.id
                && old.source == *source
                && old.toward.distance(toward) * bound < tolerance
                && [old.detail.tolerance / tolerance, old.detail.grain / grain]
                    .iter()
                    .all(|ratio| (0.5..1.3).contains(ratio))
        };
        if let Some(index) = last.iter().position(good) {
            return last.swap_remove(index);
        }
        let silhouette;
        let whole = match source {
            Outlined::Mesh(mesh) => {
                silhouette = mesh.silhouette(toward);
                &silhouette
            }
            Outlined::Sheet(sheet) => sheet.outline(),
        };
        // Depth along the light matters only as far as rays from the star's rim lean.
        let measure = |point: DVec3| -> DVec3 { point - toward * (point.dot(toward) * (1.0 - caster.star_sin)) };
        // Each edge gives or takes area as it moves, so a lattice may move less than a disc, whose rim is 2π radii.
        let length: f64 = whole.iter().flat_map(|path| sides(path)).map(|(a, b)| measure(b - a).length()).sum();
        let stray = tolerance * (std::f64::consts::TAU * bound / length).min(1.0);
        let thin =
            |loops: &[Loop]| -> Vec<Loop> { loops.iter().filter_map(|path| simplify(path, measure, stray)).collect() };
        let loops = thin(whole);

        // Askew, so that few straight edges lie along a scan line, and no row of dots along a chord.
        let ((x, y), chord) = (toward.any_orthonormal_pair(), caster.light_from_body.transpose() * CHORD);
        let along_chords = (2.0 * (chord.dot(y).atan2(chord.dot(x)) - 0.4)).sin().abs() < 0.4;
        let body_from_scan =
            DMat3::from_cols(x, y, toward) * DMat3::from_rotation_z(if along_chords { 0.95 } else { 0.4 });
        let for_scan = |loops: &[Loop]| -> Vec<Loop> { mapped(loops, |corner| body_from_scan.transpose() * corner) };
        let corners = |loops: &[Loop]| -> usize { loops.iter().map(Vec::len).sum() };
        let shallow =
            |loops: &[Loop]| -> bool { corners(loops) < 3 * DEEPEST as usize || deepest(&for_scan(loops)) <= DEEPEST };
        let dots = Some(for_scan(&loops))
            .filter(|flat| intricacy(flat, grain) > PLAIN)
            .and_then(|flat| halftone(&flat, grain));
        let slabs = match (dots, source) {
            (Some(dots), _) => vec![mapped(&dots, |corner| body_from_scan * corner)],
            (_, Outlined::Mesh(mesh)) if !shallow(&loops) => {
                mesh.slabs(toward, shallow).iter().map(|slab| thin(slab)).collect()
            }
            _ => vec![loops],
        };
        Self { id: caster.id, source: source.clone(), toward, detail: Detail { tolerance, grain }, slabs }
    }

    /// The loops of each slab in the light frame.
    pub fn placed(&self, caster: &Caster, scale: f64) -> Vec<Vec<Loop>> {
        let place = |corner: DVec3| -> DVec3 { caster.light_from_body * corner * scale + caster.centre() };
        self.slabs.iter().map(|loops| mapped(loops, place)).collect()
    }
}
