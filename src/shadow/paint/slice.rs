//! Turns one slice into tiles to paint.

use glam::{DMat3, DVec3, UVec2};

use super::{
    binner::{Binner, Reaching},
    dust::{Swarm, shells},
    ground::bin_ground,
    list::{Job, PaintList, Tile},
    painter::Painter,
};
use crate::outline::simplify;
use crate::shadow::{
    cache::{
        allocator::{Rect, TILE},
        ground::starward,
        redraw::Redraw,
    },
    fit::{
        caster::Blocker,
        lineup::Lineup,
        matrix::Fit,
        outline::{Detail, Outline},
        overlook::Overlook,
        skyline::Skyline,
        surface::Geometry,
    },
};

/// What one drawing of a slice leaves for the next.
#[derive(Default)]
pub(crate) struct Painted {
    /// The tiles that do not hold full light. On a terrain, those that other casters reach.
    shaded: Vec<bool>,
    outlines: Vec<Outline>,
    skylines: Vec<Skyline>,
}

/// A slice to paint.
pub(crate) struct Order<'a> {
    pub lineup: &'a Lineup,
    /// How closely each caster's shadow must be drawn.
    pub details: &'a [Detail],
    pub fit: &'a Fit,
    pub rect: Rect,
    pub reason: Redraw,
}

impl Order<'_> {
    fn binner<'a>(&'a self, work: &'a mut PaintList, origin: DVec3) -> Binner<'a> {
        let Self { lineup, details, fit, rect, .. } = *self;
        let square_from_texel = DMat3::from_scale(1.0 / ((rect.size * TILE).as_dvec2() - 1.0));
        Binner {
            lineup,
            base_from_texel: fit.square_from_base.inverse() * square_from_texel,
            focus: fit.focus,
            origin,
            details,
            triangles: Default::default(),
            width: rect.size.x,
            shaded: vec![false; rect.size.element_product() as usize],
            work,
        }
    }
}

impl Painted {
    /// Adds the casters to a list. `pixel` is the length of one at the receiver.
    fn list_casters<'a>(
        &mut self,
        work: &mut PaintList,
        order: &Order<'a>,
        origin: DVec3,
        pixel: f64,
    ) -> (Vec<Reaching>, Swarm<'a>) {
        let (lineup, mut skylines) = (order.lineup, std::mem::take(&mut self.skylines));
        let (mut last, mut casters) = (std::mem::take(&mut self.outlines), Vec::new());
        let (mut swarm, shells) = (Swarm::default(), shells(lineup));
        for (index, (caster, &detail)) in lineup.casters.iter().zip(order.details).enumerate() {
            let (mut slabs, mut limb) = (Vec::new(), None);
            if let Blocker::Outline(source, scale) = &caster.blocker {
                let outline = Outline::reuse(&mut last, caster, source, *scale, detail);
                slabs = outline.placed(caster, *scale);
                self.outlines.push(outline);
            }
            if let Some(shell) = shells[index] {
                swarm.add(shell, caster, slabs);
                continue;
            }
            if let Some(skyline) = Skyline::reuse(&mut skylines, lineup, caster, detail.tolerance, pixel) {
                let points = skyline.placed(caster);
                limb = Some(work.add_limb(caster, &points, origin));
                slabs = vec![
                    simplify(&points, |point| point.with_z(0.0), 0.2 * detail.tolerance.min(0.01 * caster.bound()))
                        .into_iter()
                        .collect(),
                ];
                self.skylines.push(skyline);
            }
            let listed = work.casters.len() as u32;
            if slabs.is_empty() {
                work.add_caster(caster, &[], origin, lineup);
            }
            slabs.iter().for_each(|loops| work.add_caster(caster, loops, origin, lineup));
            casters.push(Reaching { caster: index, listed, slabs, limb });
        }
        (casters, swarm)
    }

    /// Has `painter` take the tiles that the binner has left: all of them, or those that it took the last time.
    fn finish(&mut self, binner: Binner, painter: Painter, in_place: bool, job: Job) {
        let Binner { shaded, work, width, .. } = binner;
        let job_number = work.jobs.len() as u32;
        for index in (0..shaded.len()).filter(|&index| !shaded[index] && (!in_place || self.shaded[index])) {
            let place = (index as u32 % width) | (index as u32 / width) << 16;
            work.tiles[painter as usize].push(Tile { place, job: job_number, first: 0, count: 0 });
        }
        self.shaded = shaded;
        work.jobs.push(job);
    }

    /// Adds the slice to a list.
    pub fn paint(&mut self, work: &mut PaintList, order: &Order, pixel: f64) {
        let Order { lineup, fit, rect, reason, .. } = *order;
        let depth = match lineup.surface.kind {
            Geometry::Volume => lineup.skin.as_ref().map_or(0.0, |_| fit.depth),
            _ => lineup.surface.far_depth(fit.focus),
        };
        let origin = lineup.surface.point(fit.focus, depth);
        let (mut casters, swarm) = self.list_casters(work, order, origin, pixel);
        let mut binner = order.binner(work, origin);
        binner.bin(UVec2::ZERO, rect.size, &mut casters, 0, &swarm.motes());
        let job = Job::new(lineup, origin, binner.base_from_texel, rect);
        self.finish(binner, Painter::Lit, matches!(reason, Redraw::Drifted | Redraw::CastersChanged), job);
    }

    /// The same for one on a terrain. While the star has hardly moved, only other casters' tiles are painted again.
    pub fn paint_ground(&mut self, work: &mut PaintList, order: &Order, overlook: &mut Overlook, star_wear: f64) {
        let Order { lineup, rect, reason, .. } = *order;
        let Some((terrain, light_from_body)) = lineup.ground.as_deref() else { return };
        let origin = *light_from_body * (overlook.centre + overlook.axes.z_axis * overlook.near);
        let land = work.add_land(terrain, *light_from_body, origin);
        let (casters, _) = self.list_casters(work, order, origin, f64::INFINITY);
        let mut binner = order.binner(work, origin);
        let own = bin_ground(&mut binner, overlook, rect.size, casters);
        let job = Job::new(lineup, origin, binner.base_from_texel, rect).on_ground(
            *light_from_body * overlook.axes,
            overlook.near,
            land,
        );
        let in_place = reason == Redraw::Drifted && star_wear < 0.9;
        if !in_place {
            overlook.painted_for = starward(lineup);
        }
        self.finish(binner, if own { Painter::Ground } else { Painter::Lit }, in_place, job);
    }
}
