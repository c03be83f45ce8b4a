//! Turns one slice into tiles to paint.

use glam::{DMat3, UVec2};

use super::{
    binner::Binner,
    list::{Job, PaintList, Tile},
    painter::Painter,
};
use crate::shadow::{
    cache::{
        allocator::{Rect, TILE},
        redraw::Redraw,
    },
    fit::{caster::Blocker, lineup::Lineup, matrix::Fit, outline::Outline, surface::Geometry},
};

/// What one drawing of a slice leaves for the next.
#[derive(Default)]
pub(crate) struct Painted {
    /// The tiles that do not hold full light.
    shaded: Vec<bool>,
    outlines: Vec<Outline>,
}

impl Painted {
    /// Adds the slice to a list. `tolerances` says how far each caster's shadow may be off.
    pub fn paint(
        &mut self,
        work: &mut PaintList,
        lineup: &Lineup,
        tolerances: &[f64],
        fit: &Fit,
        rect: Rect,
        reason: Redraw,
    ) {
        let surface = &lineup.surface;
        let origin =
            surface.point(fit.focus, if surface.kind == Geometry::Volume { 0.0 } else { surface.far_depth(fit.focus) });
        let square_from_texel = DMat3::from_scale(1.0 / ((rect.size * TILE).as_dvec2() - 1.0));
        let base_from_texel = fit.square_from_base.inverse() * square_from_texel;
        let first_caster = work.casters.len() as u32;
        let mut last = std::mem::take(&mut self.outlines);
        let mut loops = vec![Vec::new(); lineup.casters.len()];
        for ((caster, &tolerance), loops) in lineup.casters.iter().zip(tolerances).zip(&mut loops) {
            if let Blocker::Outline(source, scale) = &caster.blocker {
                let outline = Outline::reuse(&mut last, caster, source, *scale, tolerance);
                *loops = outline.placed(caster, *scale);
                self.outlines.push(outline);
            }
            work.add_caster(caster, loops, origin, lineup);
        }

        let count = rect.size.element_product() as usize;
        let mut binner = Binner {
            lineup,
            base_from_texel,
            focus: fit.focus,
            origin,
            first_caster,
            loops,
            width: rect.size.x,
            shaded: vec![false; count],
            work,
        };
        binner.bin(UVec2::ZERO, rect.size, &mut (0..lineup.casters.len()).collect(), 0);
        let shaded = binner.shaded;
        let in_place = matches!(reason, Redraw::Drifted | Redraw::CastersChanged);
        let job = work.jobs.len() as u32;
        for index in (0..count).filter(|&index| !shaded[index] && (!in_place || self.shaded[index])) {
            let place = (index as u32 % rect.size.x) | (index as u32 / rect.size.x) << 16;
            work.tiles[Painter::Lit as usize].push(Tile { place, job, first: 0, count: 0 });
        }
        self.shaded = shaded;
        work.jobs.push(Job::new(lineup, origin, base_from_texel, rect));
    }
}
