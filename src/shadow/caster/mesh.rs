//! A mesh or a flat sheet as a caster.
//!
//! Its outline is cheap, but stands for it only where all of it lies on the star's side of the texel. Elsewhere a tile
//! takes its triangles, so that what lies behind a point hides nothing. The painters are `shaders/paint/outlines.wgsl`
//! and `triangles.wgsl`.

use glam::{DVec2, DVec3};

use super::{
    kind::CasterKind,
    outline::{Outline, Source},
    placement::Placement,
};
use crate::{
    outline::Loop,
    shadow::{
        bin::{
            tile::{FEW_TRIANGLES, MOST_TRIANGLES, TileBuilder},
            writer::{CasterHandle, CasterWriter},
        },
        cull::cone::Sphere,
        fit::detail::Detail,
        geometry::{
            column::Column,
            patch::Patch,
            posed::PosedMesh,
            star_disc::{Crossing, StarDisc},
        },
        near,
        paint::structs::{GpuCaster, KIND_TRIANGLES},
    },
};

/// Filtering reads texels √2 away, and the receiver may turn a little.
const LIFT_TEXELS: f64 = 2.0;

#[derive(Clone, Debug)]
pub(crate) struct MeshCaster {
    pub source: Source,
    /// Length per unit of the source.
    pub scale: f64,
}

/// Whether all of a caster lies on the star's side of the disc's point.
fn is_ahead(at: &Placement, disc: &StarDisc) -> bool {
    (at.centre() - disc.point).dot(disc.toward) > 1.001 * at.bound()
}

impl MeshCaster {
    pub fn new(source: Source, scale: f64) -> Self {
        Self { source, scale }
    }

    pub fn reshaped(&self, at: &Placement, old: &Self, old_at: &Placement) -> f64 {
        if self.source != old.source {
            return f64::INFINITY;
        }
        at.turn_since(old_at) * at.bound() + (at.bound() - old_at.bound()).abs()
    }

    fn posed(&self, at: &Placement) -> PosedMesh<'_> {
        PosedMesh { bvh: self.source.bvh(), light_from_mesh: at.light_from_body * self.scale, centre: at.centre() }
    }

    /// The slabs of its outline in the light frame. The outline is kept for the slice's next drawing.
    fn slabs(&self, at: &Placement, detail: Detail, writer: &mut CasterWriter) -> Vec<Vec<Loop>> {
        let outline = Outline::reuse(&mut writer.last.outlines, at, &self.source, self.scale, detail);
        let slabs = outline.placed(at);
        writer.kept.outlines.push(outline);
        slabs
    }

    /// The triangles that a tile should take in place of the outline, if it should and they are few enough.
    fn triangles_for(&self, at: &Placement, detail: Detail, tile: &TileBuilder) -> Option<Vec<usize>> {
        let gap = (at.centre().z - tile.bounds.top) / at.bound();
        // The star's rim sees another silhouette than its centre does, by the penumbra over the mesh's own depth.
        let depth_shows = matches!(self.source, Source::Mesh(_)) && 2.0 * at.bound() * at.star_sin > detail.tolerance;
        let most = if gap < near::OUTLINE_IS_WRONG {
            MOST_TRIANGLES
        } else if depth_shows && gap < near::OUTLINE_IS_INEXACT {
            FEW_TRIANGLES
        } else {
            return None;
        };
        let column = Column::new(&tile.bounds.patch, tile.star);
        let found: Vec<usize> = column.triangles(self.posed(at)).map(|(index, _)| index).take(most + 1).collect();
        (found.len() <= most && !tile.list.is_nearly_full()).then_some(found)
    }
}

impl CasterKind for MeshCaster {
    fn edge_distance(&self, at: &Placement, centre: DVec3, radius: f64) -> f64 {
        centre.distance(at.centre()) - radius - at.bound()
    }

    fn reaches(&self, at: &Placement, patch: &Patch, star: Sphere) -> bool {
        let is_near = at.centre().z - patch.centre.z < near::SPHERE_IS_LOOSE * at.bound();
        !is_near || Column::new(patch, star).triangles(self.posed(at)).next().is_some()
    }

    fn triangles(&self, at: &Placement) -> Option<PosedMesh<'_>> {
        Some(self.posed(at))
    }

    fn outline(&self, at: &Placement, detail: Detail, known: &mut Vec<Outline>) -> Option<Outline> {
        Some(Outline::reuse(known, at, &self.source, self.scale, detail))
    }

    fn cross_chords(&self, at: &Placement, disc: &StarDisc, outline: &[Loop], found: &mut dyn FnMut(Crossing)) {
        if is_ahead(at, disc) {
            disc.cross_outline(outline, found);
        }
    }

    fn transmittance(&self, at: &Placement, disc: &StarDisc, on_disc: DVec2) -> f64 {
        if is_ahead(at, disc) {
            return 1.0;
        }
        let (start, ray) = disc.ray(on_disc);
        // From the receiver's lit side, since its middle may lie within what it stands on.
        let start = start - at.centre() + disc.toward * disc.spread;
        let [start, ray] = [start, ray].map(|vector| at.light_from_body.transpose() * vector / self.scale);
        f64::from(!self.source.bvh().blocks(start, ray, 0.0..f64::INFINITY))
    }

    fn is_translucent(&self) -> bool {
        false
    }

    fn suits_chords(&self, at: &Placement) -> bool {
        at.centre().z >= near::OUTLINE_IS_INEXACT_FOR_METER * at.bound()
    }

    fn list(&self, at: &Placement, detail: Detail, writer: &mut CasterWriter) -> CasterHandle {
        let slabs = self.slabs(at, detail, writer);
        writer.push_outline(at, slabs)
    }

    fn add_to_tile(&self, at: &Placement, handle: &CasterHandle, detail: Detail, tile: &mut TileBuilder) {
        let Some(triangles) = self.triangles_for(at, detail, tile) else { return tile.add_outline(handle) };
        if triangles.is_empty() {
            return;
        }
        let mesh = self.posed(at);
        let sides = |&index: &usize| -> [DVec3; 3] {
            let [a, b, c] = mesh.triangle(index);
            [b - a, c - b, a - c]
        };
        tile.add_many_edges(triangles.iter().flat_map(sides));
        // Texels just inside a closed mesh would darken its lit foot through the filter. Lifted along their own rays
        // they come out into the light, and no shadow's edge moves.
        let lift = if mesh.bvh.solid { LIFT_TEXELS * tile.texel_width() } else { 0.0 };
        let gpu = GpuCaster {
            kind: KIND_TRIANGLES,
            triangles: tile.push_triangles(handle.index, mesh, triangles.into_iter()),
            lift: lift as f32,
            ..tile.list.casters[handle.index as usize]
        };
        let index = tile.list.push_caster(gpu);
        tile.add(index);
    }

    fn dust_outline(&self, at: &Placement, detail: Detail, writer: &mut CasterWriter) -> Vec<Vec<Loop>> {
        self.slabs(at, detail, writer)
    }
}
