//! Gives each tile of a slice its casters, and the cheapest painter for them.

use glam::DVec3;

use super::{
    grid::{Block, Bounds, TileGrid},
    tile::{FEW_TRIANGLES, MOST_TRIANGLES, SharedTriangles, TileBuilder},
    writer::{CasterHandle, CasterWriter},
};
use crate::shadow::{
    caster::{
        Caster,
        dust::{self, DustPoint, Swarm},
        round::RoundCaster,
    },
    fit::detail::Detail,
    geometry::{column::Column, extent::Extent, patch::Patch, posed::PosedMesh},
    paint::{painter::Painter, structs::Run},
    tier::round::SMALL_STAR,
};

/// A caster that may reach a block.
#[derive(Clone)]
pub(crate) struct Candidate<'a> {
    /// Among the slice's casters.
    pub index: usize,
    pub caster: &'a Caster,
    pub handle: CasterHandle,
}

/// How a painter finds the points of one tile's texels.
pub(crate) struct TilePoints<'a> {
    pub bounds: Bounds,
    /// The cheapest painter that can find them.
    pub painter: Painter,
    /// The receiver's faces that they lie on, if they lie on a mesh.
    pub faces: Option<(PosedMesh<'a>, Vec<usize>)>,
}

impl TilePoints<'_> {
    /// Points that follow from the job alone, which any painter can find.
    pub fn plain(bounds: Bounds) -> Self {
        Self { bounds, painter: Painter::Lit, faces: None }
    }
}

/// What the binner asks of a surface.
pub(crate) trait BlockBounds {
    /// The space that a block's texels lie in. It may be `None` for more than one tile, where that is dear to find;
    /// `quick_test` must then do the culling. `candidates` reach the block's parent.
    fn bounds(&self, grid: &TileGrid, block: Block, candidates: &[Candidate]) -> Option<Bounds>;

    /// Tells by its index whether a caster may reach a block, without the block's bounds.
    fn quick_test(&self, _grid: &TileGrid, _block: Block) -> impl Fn(usize) -> bool {
        |_| true
    }

    /// Whether none of a block's texels lie on the receiver.
    fn is_empty(&self, _grid: &TileGrid, _block: Block) -> bool {
        false
    }

    /// `None` if none of the tile's texels lie on the receiver. `candidates` reach the tile.
    fn tile_points(
        &self,
        _: &TileGrid,
        _tile: Block,
        bounds: Bounds,
        _candidates: &[Candidate],
    ) -> Option<TilePoints<'_>> {
        Some(TilePoints::plain(bounds))
    }

    /// Half the width of a caster's penumbra on the surface, or 0 if the surface takes no dust.
    fn dust_penumbra(&self, caster: &Caster) -> f64;
}

/// One drawing of one slice.
pub(crate) struct Binner<'a> {
    pub writer: CasterWriter<'a>,
    pub grid: TileGrid,
    pub extent: Extent,
    pub casters: &'a [Caster],
    /// How closely each caster's shadow must be drawn.
    pub details: &'a [Detail],
    /// Row by row, whether a caster reaches each tile. The receiver's own shadow does not count.
    pub reached: Vec<bool>,
    triangles: SharedTriangles,
    /// The receiver, if it shades itself. It joins every tile that another caster reaches.
    own: Option<Candidate<'a>>,
}

impl<'a> Binner<'a> {
    pub fn new(
        writer: CasterWriter<'a>,
        grid: TileGrid,
        extent: Extent,
        casters: &'a [Caster],
        details: &'a [Detail],
    ) -> Self {
        let reached = vec![false; grid.size.element_product() as usize];
        Self { writer, grid, extent, casters, details, reached, triangles: SharedTriangles::new(), own: None }
    }

    /// Lists the casters, and every tile that they reach.
    pub fn run(&mut self, surface: &impl BlockBounds) {
        let dust_layers = dust::choose_layers(self.casters, |caster| surface.dust_penumbra(caster));
        let mut swarm = Swarm::default();
        let mut candidates = Vec::new();
        for (index, caster) in self.casters.iter().enumerate() {
            let detail = self.details[index];
            if let Some(layer) = dust_layers[index] {
                swarm.add(layer, caster, caster.kind().dust_outline(&caster.at, detail, &mut self.writer));
                continue;
            }
            let candidate =
                Candidate { index, caster, handle: caster.kind().list(&caster.at, detail, &mut self.writer) };
            if caster.is_receiver() {
                self.own = Some(candidate);
            } else {
                candidates.push(candidate);
            }
        }
        let whole = Block { at: glam::UVec2::ZERO, size: self.grid.size };
        self.descend(surface, whole, &mut candidates, 0, &swarm.points());
    }

    /// Halves a block down to its tiles. `stack[from..]` and `dust` are what reaches its parent.
    fn descend(
        &mut self,
        surface: &impl BlockBounds,
        block: Block,
        stack: &mut Vec<Candidate<'a>>,
        from: usize,
        dust: &[DustPoint],
    ) {
        let start = stack.len();
        let grid = self.grid;
        let bounds = surface.bounds(&grid, block, &stack[from..]);
        let column = bounds.map(|bounds| Column::new(&bounds.patch, self.writer.star));
        let may_reach = surface.quick_test(&grid, block);
        for slot in from..start {
            let Candidate { index, caster, ref handle } = stack[slot];
            let handle = match bounds.as_ref().zip(column.as_ref()) {
                _ if !may_reach(index) => None,
                Some((bounds, _)) if !caster.touches(&bounds.patch, 0.0) => None,
                Some((_, column)) => handle.trimmed(caster.bound(), column),
                None => Some(handle.clone()),
            };
            stack.extend(handle.map(|handle| Candidate { index, caster, handle }));
        }
        let reaches = |point: &DustPoint| -> bool { column.as_ref().is_none_or(|column| point.reaches(column)) };
        let dust: Vec<DustPoint> = dust.iter().copied().filter(reaches).collect();

        if stack.len() == start && dust.is_empty() {
            return;
        }
        if block.is_one_tile() {
            if let Some(points) = bounds.and_then(|bounds| surface.tile_points(&grid, block, bounds, &stack[start..])) {
                stack.extend(self.own.clone());
                self.push_tile(block, &points, &stack[start..], &dust);
            }
        } else if !surface.is_empty(&grid, block) {
            for half in block.halves() {
                self.descend(surface, half, stack, start, &dust);
            }
        }
        stack.truncate(start);
    }

    fn push_tile(&mut self, block: Block, points: &TilePoints, candidates: &[Candidate], dust: &[DustPoint]) {
        let small_star = self.writer.star.sin_from_origin() < SMALL_STAR;
        let mut tile = TileBuilder {
            list: self.writer.list,
            triangles: &mut self.triangles,
            origin: self.writer.origin,
            star: self.writer.star,
            bounds: points.bounds,
            casters: Vec::new(),
            painter: points.painter,
        };
        for Candidate { index, caster, handle } in candidates {
            caster.kind().add_to_tile(&caster.at, handle, self.details[*index], &mut tile);
        }
        // The painters look for dust at the end of a tile's casters.
        dust::add_to_tile(dust, &mut tile);
        if tile.casters.is_empty() {
            return;
        }

        let mut faces = Run::default();
        if let Some((mesh, indices)) = &points.faces {
            // Where some are left out, a texel takes the depth of the nearest.
            let most = if tile.list.is_nearly_full() { FEW_TRIANGLES } else { MOST_TRIANGLES };
            faces = tile.push_triangles(None, *mesh, indices.iter().copied().step_by(indices.len().div_ceil(most)));
        }

        if small_star && dust.is_empty() && points.painter == Painter::Lit {
            if let [Candidate { handle: CasterHandle { limb: Some(limb), .. }, .. }] = candidates {
                tile.painter = Painter::Limb;
                tile.casters = vec![*limb];
            } else if tile.painter == Painter::Ellipsoids
                && are_disjoint_spheres(candidates, &tile.bounds.patch, self.extent)
            {
                tile.painter = if candidates.len() == 1 { Painter::Sphere } else { Painter::DisjointSpheres };
            }
        }
        tile.list.push_tile(tile.painter, block.at, &tile.casters, faces);
        self.reached[(block.at.y * self.grid.size.x + block.at.x) as usize] = true;
    }
}

fn are_disjoint_spheres(candidates: &[Candidate], patch: &Patch, extent: Extent) -> bool {
    let is_sphere =
        |candidate: &Candidate| -> bool { candidate.caster.as_round().is_some_and(RoundCaster::is_plain_sphere) };
    let clears_earlier_ones = |last: usize| -> bool {
        candidates[..last].iter().all(|other| stay_apart(other.caster, candidates[last].caster, patch, extent))
    };
    candidates.iter().all(is_sphere) && (1..candidates.len()).all(clears_earlier_ones)
}

/// Whether two casters' discs stay apart on the sky, from a patch and from all the surface on the star's side of it.
///
/// From a point, a caster that is `a` aside and `d` ahead lies at the tangent a / d. Times both depths, the offset
/// between two casters is a₁d₂ − a₂d₁, which is linear in the point.
fn stay_apart(one: &Caster, other: &Caster, patch: &Patch, extent: Extent) -> bool {
    let lowest = patch.centre - DVec3::Z * patch.reach(DVec3::Z);
    let a = one.centre() - lowest;
    let b = other.centre() - lowest;
    // How far the point may be from `lowest`.
    let rise = extent.bound - lowest.z;
    let aside = patch.radius() + patch.half_thickness() + rise * extent.bound / extent.source;
    let least_offset = (a * b.z - b * a.z).length() - aside * (a.z - b.z).abs() - rise * (a - b).truncate().length();
    // The margin of 5% covers angles up to a tenth of a radian.
    let angles_are_small =
        10.0 * one.bound() < a.z - rise && 10.0 * other.bound() < b.z - rise && 20.0 * extent.bound < extent.source;
    angles_are_small && least_offset > 1.05 * (one.bound() * b.z + other.bound() * a.z)
}
