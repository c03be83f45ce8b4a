//! Where casters write themselves into the paint list, once for each drawing of a slice.

use std::rc::Rc;

use bytemuck::Zeroable;
use glam::DVec3;

use super::trim::trim;
use crate::{
    outline::Loop,
    shadow::{
        caster::{outline::Outline, placement::Placement, skyline::Skyline},
        cull::cone::Sphere,
        geometry::column::Column,
        limb::LimbDarkening,
        paint::{
            list::PaintList,
            structs::{GpuCaster, KIND_OUTLINE},
        },
    },
};

/// Silhouettes are dear to find, so one drawing of a slice leaves them for the next.
#[derive(Default)]
pub(crate) struct Silhouettes {
    pub outlines: Vec<Outline>,
    pub skylines: Vec<Skyline>,
}

/// Writes the casters of one drawing of a slice into the paint list.
pub(crate) struct CasterWriter<'a> {
    pub list: &'a mut PaintList,
    /// The point that the painters' positions count from.
    pub origin: DVec3,
    pub star: Sphere,
    pub limb_darkening: LimbDarkening,
    pub receiver_bound: f64,
    /// The length of a pixel at the receiver.
    pub pixel: f64,
    /// Those of the last drawing that no caster has taken yet, and those to keep for the next.
    pub last: Silhouettes,
    pub kept: Silhouettes,
}

/// A caster as it stands in the paint list.
#[derive(Clone)]
pub(crate) struct CasterHandle {
    /// Into `PaintList::casters`. The further slabs of an outline follow it.
    pub index: u32,
    /// If it is drawn by its outline, the loops of each slab in the light frame.
    pub slabs: Option<Rc<[Vec<Loop>]>>,
    /// For a far terrain, the index of a second form of it, which `Painter::Limb` draws.
    pub limb: Option<u32>,
}

impl CasterHandle {
    /// The same with only the part of its outline that matters within a column. `None` if no part does.
    pub fn trimmed(&self, caster_bound: f64, column: &Column) -> Option<Self> {
        let Some(slabs) = &self.slabs else { return Some(self.clone()) };
        let slabs: Rc<[Vec<Loop>]> = slabs.iter().map(|loops| trim(loops, caster_bound, column)).collect();
        slabs.iter().any(|loops| !loops.is_empty()).then_some(Self { slabs: Some(slabs), ..*self })
    }
}

impl CasterWriter<'_> {
    /// A caster with only the fields that all kinds have.
    pub fn blank(&self, kind: u32, at: &Placement) -> GpuCaster {
        let centre = (at.centre() - self.origin).as_vec3().into();
        GpuCaster { kind, centre, bound: at.bound() as f32, ..Zeroable::zeroed() }
    }

    pub fn push(&mut self, caster: GpuCaster) -> CasterHandle {
        CasterHandle { index: self.list.push_caster(caster), slabs: None, limb: None }
    }

    /// One caster for each slab.
    pub fn push_outline(&mut self, at: &Placement, slabs: Vec<Vec<Loop>>) -> CasterHandle {
        let index = self.list.casters.len() as u32;
        for loops in &slabs {
            let items = self.list.push_edges(loops, self.origin);
            self.push(GpuCaster { items, ..self.blank(KIND_OUTLINE, at) });
        }
        CasterHandle { index, slabs: Some(slabs.into()), limb: None }
    }
}
