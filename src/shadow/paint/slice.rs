//! Turns one slice into tiles to paint.

use glam::{DMat3, UVec2};

use super::{
    binner::{Binner, Reaching},
    dust::{Swarm, shells},
    list::{Job, PaintList, Tile},
    painter::Painter,
};
use crate::shadow::{
    cache::{
        allocator::{Rect, TILE},
        redraw::Redraw,
    },
    fit::{
        caster::Blocker,
        lineup::Lineup,
        matrix::Fit,
        outline::{Detail, Outline},
        surface::Geometry,
    },
};

/// What one drawing of a slice leaves for the next.
#[derive(Default)]
pub(crate) struct Painted {
    /// The tiles that do not hold full light.
    shaded: Vec<bool>,
    outlines: Vec<Outline>,
}

impl Painted {
    /// Adds the slice to a list. `details` says how closely each caster's shadow must be drawn.
    pub fn paint(
        &mut self,
        work: &mut PaintList,
        lineup: &Lineup,
        details: &[Detail],
        fit: &Fit,
        rect: Rect,
        reason: Redraw,
    ) {
        let surface = &lineup.surface;
        let depth = match surface.kind {
            Geometry::Volume => lineup.skin.as_ref().map_or(0.0, |_| fit.depth),
            _ => surface.far_depth(fit.focus),
        };
        let origin = surface.point(fit.focus, depth);
        let square_from_texel = DMat3::from_scale(1.0 / ((rect.size * TILE).as_dvec2() - 1.0));
        let base_from_texel = fit.square_from_base.inverse() * square_from_texel;
        let (mut last, mut casters) = (std::mem::take(&mut self.outlines), Vec::new());
        let (mut swarm, shells) = (Swarm::default(), shells(lineup));
        for (index, (caster, &detail)) in lineup.casters.iter().zip(details).enumerate() {
            let (listed, mut slabs) = (work.casters.len() as u32, Vec::new());
            if let Blocker::Outline(source, scale) = &caster.blocker {
                let outline = Outline::reuse(&mut last, caster, source, *scale, detail);
                slabs = outline.placed(caster, *scale);
                self.outlines.push(outline);
            }
            if let Some(shell) = shells[index] {
                swarm.add(shell, caster, slabs);
                continue;
            }
            if slabs.is_empty() {
                work.add_caster(caster, &[], origin, lineup);
            }
            slabs.iter().for_each(|loops| work.add_caster(caster, loops, origin, lineup));
            casters.push(Reaching { caster: index, listed, slabs });
        }

        let count = rect.size.element_product() as usize;
        let mut binner = Binner {
            lineup,
            base_from_texel,
            focus: fit.focus,
            origin,
            details,
            triangles: Default::default(),
            width: rect.size.x,
            shaded: vec![false; count],
            work,
        };
        binner.bin(UVec2::ZERO, rect.size, &mut casters, 0, &swarm.motes());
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
