//! A caster's outline for one slice, kept while the star hardly moves.

use glam::DVec3;

use super::caster::{Caster, Outlined};
use crate::outline::{Loop, simplify};

/// A simplified outline in the caster's own axes and units.
pub(crate) struct Outline {
    id: u64,
    source: Outlined,
    toward: DVec3,
    tolerance: f64,
    loops: Vec<Loop>,
}

impl Outline {
    /// The one from the last drawing, unless the star has moved enough to show.
    pub fn reuse(last: &mut Vec<Self>, caster: &Caster, source: &Outlined, scale: f64, tolerance: f64) -> Self {
        let toward = caster.light_from_body.transpose() * -caster.cone.axis;
        let tolerance = tolerance.min(0.02 * caster.bound()) / scale;
        let good = |old: &Self| -> bool {
            let turned = old.toward.distance(toward) * caster.bound() / scale;
            // A silhouette's corners are carried along as it turns, so it errs only as its faces turn edge-on.
            old.id == caster.id
                && old.source == *source
                && turned < tolerance
                && (0.5..1.3).contains(&(old.tolerance / tolerance))
        };
        if let Some(index) = last.iter().position(good) {
            return last.swap_remove(index);
        }
        // Depth along the light matters only as far as rays from the star's rim lean.
        let measure = |point: DVec3| -> DVec3 { point - toward * (point.dot(toward) * (1.0 - caster.star_sin)) };
        let thin = |loops: &[Loop]| -> Vec<Loop> {
            loops.iter().filter_map(|path| simplify(path, measure, tolerance)).collect()
        };
        let loops = match source {
            Outlined::Mesh(mesh) => thin(&mesh.silhouette(toward)),
            Outlined::Sheet(sheet) => thin(sheet.outline()),
        };
        Self { id: caster.id, source: source.clone(), toward, tolerance, loops }
    }

    /// Its loops in the light frame.
    pub fn placed(&self, caster: &Caster, scale: f64) -> Vec<Loop> {
        let place = |corner: &DVec3| -> DVec3 { caster.light_from_body * *corner * scale + caster.centre() };
        self.loops.iter().map(|path| path.iter().map(place).collect()).collect()
    }
}
