//! Finds a coverage by cutting a surface into regions, and keeping those that are both shaded and in view.

use glam::{DVec2, DVec3};

use super::{
    cell::{Cell, Demand},
    coverage::{Coverage, Margins, Query},
    crowd::by_groups,
    detail::{Detail, LAG_PIXELS, STEEPEST},
    penumbra::penumbra_texel,
    region::{Piece, Regions, Square, face_stretch},
};
use crate::shadow::{
    caster::Caster,
    geometry::{column::Column, patch::Patch, posed::PosedMesh, viewpoint::Frustum},
    near,
};

/// A cell's radius is at most this share of its distance from the eye, and less where the picture ends. The size of a
/// pixel then varies across it by a fifth either way, so taking its nearest point wastes at most 1 / 0.8² = 1.56.
const CELL_ANGLE: f64 = 0.2;
/// The view splits no cell that is this share of half a penumbra. Light then changes by at most 0.002 from the cell's
/// middle to its rim, which is within half of the default error budget.
const EVEN_LIGHT: f64 = 0.003;
/// A narrow view along the ground or through air has a long rim. Past this many splits, it is followed more loosely.
/// Each adds at most three cells, which keeps a coverage under 10,000.
const MOST_RIM_SPLITS: u32 = 1024;
/// The most that a cell's normal may turn, in radians. Half of it is taken off the star's height, so that ground near
/// `LOWEST_STAR` asks for at most 1.6 times its texels.
const MOST_BEND: f64 = 0.12;
/// A cell's radius as a share of the smallest shadow on it. A lone shadow spans about four cells a side, which bounds
/// it closely. Among three or more the gaps are shaded anyway, and one cell a shadow will do.
const CELL_OF_LONE_SHADOW: f64 = 0.6;
const CELL_AMONG_SHADOWS: f64 = 1.5;
/// A cell is split only while its radius is more pixels than this, which makes it about as wide as one tile's texels.
const SMALLEST_CELL: f64 = 6.0;
/// A shadow with a radius of fewer pixels gets the slack of one with this many, since its texels cost less than finding
/// them again.
const SMALL_SHADOW: f64 = 50.0;

pub(crate) fn survey<S: Regions>(surface: &S, query: &Query) -> Coverage {
    by_groups(surface, query, |query| survey_each(surface, query))
}

fn survey_each<S: Regions>(surface: &S, query: &Query) -> Coverage {
    let mut rim_angle = 0.3 * query.view.extent.y.min(0.6);
    loop {
        let mut survey = Survey::new(surface, query, rim_angle);
        let mut stack: Vec<usize> = (0..query.casters.len()).collect();
        stack.sort_by(|&a, &b| survey.ceilings[b].total_cmp(&survey.ceilings[a]));
        if survey.is_one_cell {
            survey.visit(Square::WHOLE, &mut stack, 0);
            survey.margins.boxes.clear();
        } else {
            Square::roots().for_each(|region| survey.visit(region, &mut stack, 0));
        }
        if survey.rim_splits <= MOST_RIM_SPLITS {
            return Coverage { margins: Some(survey.margins), ..survey.found };
        }
        rim_angle *= 4.0;
    }
}

struct Survey<'a, S> {
    surface: &'a S,
    query: &'a Query<'a>,
    found: Coverage,
    margins: Margins,
    /// For each caster, the height above which it shades nothing. It is infinite for most.
    ceilings: Vec<f64>,
    /// `CELL_ANGLE` for cells on the picture's rim, and how many splits it has caused.
    rim_angle: f64,
    rim_splits: u32,
    is_one_cell: bool,
}

/// A piece that the camera may see.
#[derive(Clone, Copy)]
struct Visible {
    piece: Piece,
    /// Whether the picture's rim cuts it.
    on_rim: bool,
}

/// Why a piece is too large to be a cell.
#[derive(PartialEq)]
enum Split {
    Shape,
    Rim,
}

impl<'a, S: Regions> Survey<'a, S> {
    fn new(surface: &'a S, query: &'a Query<'a>, rim_angle: f64) -> Self {
        let &Query { casters, view, slack, expected_motion, .. } = query;
        let bound = surface.extent().bound;
        let distance = surface.distance(view.eye);
        let least_radius = (SMALL_SHADOW * distance / view.focal).min(bound);
        let pad = |(index, caster): (usize, &Caster)| -> f64 {
            let radius = surface.shadow_radius(caster).min(bound);
            let expected = expected_motion.get(index).map_or(0.0, |expected| expected.min(2.0 * radius));
            slack * radius.max(least_radius) + expected
        };
        let margins = Margins {
            view: *view,
            all_round_pixel: None,
            frustum: Frustum::new(view, distance, slack).behind_screen(view, bound),
            shadow_margins: casters.iter().enumerate().map(pad).collect(),
            boxes: vec![[DVec3::INFINITY, DVec3::NEG_INFINITY]; casters.len()],
        };
        let details = vec![Detail::ANY; casters.len()];
        let found = Coverage { cells: Vec::new(), pixels: 0.0, details, turn_tolerance: f64::INFINITY, margins: None };
        let ceilings = casters.iter().map(|caster| surface.ceiling(caster).unwrap_or(f64::INFINITY)).collect();
        Self {
            surface,
            query,
            found,
            margins,
            ceilings,
            rim_angle,
            rim_splits: 0,
            is_one_cell: surface.is_one_cell(view),
        }
    }

    fn visible(&self, region: Square, ceiling: f64) -> Option<Visible> {
        let piece = self.surface.piece(region, ceiling)?;
        let on_rim = self.margins.frustum.cuts(&piece.patch)?;
        (!self.surface.hides(&piece, &self.margins.frustum)).then_some(Visible { piece, on_rim })
    }

    /// Keeps a region as a cell, splits it, or drops it. `stack[from..]` has the casters that touch its parent.
    fn visit(&mut self, region: Square, stack: &mut Vec<usize>, from: usize) {
        if self.rim_splits > MOST_RIM_SPLITS {
            return;
        }
        let Some(whole) = self.visible(region, f64::INFINITY) else { return };
        // The part below the last caster's ceiling, which is mostly that of the next too.
        let mut below = (f64::INFINITY, Some(whole));

        let start = stack.len();
        let mut umbra_of = None;
        let mut smallest_shadow = f64::INFINITY;
        for slot in from..start {
            let index = stack[slot];
            let caster = &self.query.casters[index];
            let pad = self.margins.shadow_margins[index];
            if below.0 != self.ceilings[index] {
                below = (self.ceilings[index], self.visible(region, self.ceilings[index]));
            }
            let Some(Visible { piece, .. }) = below.1.filter(|part| self.touches(index, &part.piece.patch)) else {
                continue;
            };
            if umbra_of.is_none() && caster.depth_in_umbra(&whole.piece.patch) > pad {
                umbra_of = Some(index);
            }
            smallest_shadow = smallest_shadow.min(caster.at.shadow_radius(piece.point) + pad);
            stack.push(index);
        }
        if stack.len() == start {
            return;
        }

        // The casters are in the order of their ceilings, the highest first.
        let highest = self.ceilings[stack[start]];
        let shaded = if highest.is_finite() { self.visible(region, highest).unwrap_or(whole) } else { whole };
        match self.split_reason(&shaded, &stack[start..], smallest_shadow, umbra_of.is_some()) {
            Some(reason) => {
                self.rim_splits += u32::from(reason == Split::Rim);
                for part in region.quarters() {
                    self.visit(part, stack, start);
                }
            }
            None => self.keep_layers(region, &shaded.piece, &stack[start..], umbra_of),
        }
        stack.truncate(start);
    }

    fn split_reason(&self, shaded: &Visible, casters: &[usize], smallest_shadow: f64, in_umbra: bool) -> Option<Split> {
        let Visible { piece, on_rim } = shaded;
        let radius = piece.patch.radius();
        let distance = self.surface.distance_to_piece(self.query.view.eye, piece);
        let divisible =
            radius * self.query.view.focal > SMALLEST_CELL * distance && radius > 1e-10 * self.surface.extent().bound;
        if !divisible || self.is_one_cell {
            return None;
        }
        let share = if casters.len() > 2 { CELL_AMONG_SHADOWS } else { CELL_OF_LONE_SHADOW };
        if !in_umbra && (piece.bend > MOST_BEND || radius > smallest_shadow * share) {
            return Some(Split::Shape);
        }
        let reason = if radius > distance * CELL_ANGLE {
            Split::Shape
        } else if *on_rim && radius > distance * self.rim_angle {
            Split::Rim
        } else {
            return None;
        };
        let size = radius + piece.patch.half_thickness();
        let is_uneven = |&index: &usize| -> bool {
            radius > EVEN_LIGHT * self.query.casters[index].half_penumbra(piece.point, size)
        };
        casters.iter().any(is_uneven).then_some(reason)
    }

    /// The triangles of a caster that is so near a patch that its bounding sphere says too little.
    fn near_triangles(&self, index: usize, patch: &Patch) -> Option<PosedMesh<'a>> {
        let caster = &self.query.casters[index];
        let is_near = caster.centre().z - patch.centre.z < near::SPHERE_IS_LOOSE * caster.bound();
        if is_near { caster.triangles() } else { None }
    }

    fn touches(&self, index: usize, patch: &Patch) -> bool {
        let caster = &self.query.casters[index];
        let pad = self.margins.shadow_margins[index];
        if !caster.touches(patch, pad) {
            return false;
        }
        let Some(mesh) = self.near_triangles(index, patch) else { return true };
        // A fit that slides with its shadow needs bounds that slide smoothly too. Cells around single triangles would
        // change in steps, so there only `shadow_box` cuts the cells down.
        let slides = self.surface.shadow_centre(caster, self.query.star).is_some();
        slides || Column::new(patch, self.query.star).padded(pad).triangles(mesh).next().is_some()
    }

    /// The centre and the radius, in base coordinates, of a disc that holds a caster's shadow over a patch.
    fn shadow_disc(&self, index: usize, patch: &Patch) -> Option<(DVec2, f64)> {
        let caster = &self.query.casters[index];
        let extent = self.surface.extent();
        let cone = &caster.at.cone;
        let centre = self.surface.shadow_centre(caster, self.query.star)?;
        let radius = caster.at.shadow_radius(patch.centre)
            + patch.reach(cone.axis) * cone.sin
            + self.margins.shadow_margins[index];
        // For the tilt of the shadow's axis, and the spread of the rays.
        let widening = (1.0 + 3.0 * (extent.bound + caster.bound()) / extent.source) / cone.cos;
        (widening < 1.5).then_some((centre, radius * widening))
    }

    /// The least and the greatest base coordinates of that shadow. It also grows the caster's box in `margins`.
    fn shadow_box(&mut self, index: usize, patch: &Patch) -> [DVec2; 2] {
        let extent = self.surface.extent();
        let reach = DVec3::from(DVec3::AXES.map(|axis| patch.reach(axis)));
        let mut low = patch.centre - reach;
        let mut high = patch.centre + reach;
        let mut in_base = [DVec2::NEG_INFINITY, DVec2::INFINITY];
        if let Some((centre, radius)) = self.shadow_disc(index, patch) {
            in_base = [centre - radius, centre + radius];
            if let Some(mesh) = self.near_triangles(index, patch) {
                let hull = mesh.patch(&mesh.bvh.nodes[0]);
                let middle = self.surface.base(hull.centre);
                let penumbra = radius - self.query.casters[index].bound();
                let half = DVec2::new(hull.reach(DVec3::X), hull.reach(DVec3::Y)) + penumbra;
                in_base = [in_base[0].max(middle - half), in_base[1].min(middle + half)];
            }
            let middle = extent.point(centre, patch.centre.z);
            let half = DVec2::splat(radius + centre.length() * reach.z / extent.source).extend(f64::INFINITY);
            low = low.max(middle - half);
            high = high.min(middle + half);
        }
        let [least, most] = self.margins.boxes[index];
        self.margins.boxes[index] = [least.min(low), most.max(high)];
        in_base
    }

    /// Makes a cell of a region for each ceiling among its casters. `highest` is its piece below the first.
    fn keep_layers(&mut self, region: Square, highest: &Piece, mut casters: &[usize], umbra_of: Option<usize>) {
        let mut piece = Some(*highest);
        while let (Some(&first), Some(below)) = (casters.first(), piece) {
            let (own, lower) =
                casters.split_at(casters.partition_point(|&index| self.ceilings[index] == self.ceilings[first]));
            self.keep(&below, own, umbra_of);
            casters = lower;
            piece = lower.first().and_then(|&next| self.surface.piece(region, self.ceilings[next]));
        }
    }

    /// Makes a cell of a piece. `umbra_of` is a caster in whose umbra it lies.
    fn keep(&mut self, piece: &Piece, casters: &[usize], umbra_of: Option<usize>) {
        let (mut demand, pixel) = self.demand_of_view(piece);
        // The errors of overlapping shadows add like noise, and each is on average half of its worst.
        let budget = self.query.error_budget / 2.0 / (casters.len() as f64 / 4.0).sqrt().max(1.0);
        let mut limit = [DVec2::INFINITY, DVec2::NEG_INFINITY];
        for &index in casters {
            let [low, high] = self.shadow_box(index, &piece.patch);
            limit = [limit[0].min(low), limit[1].max(high)];

            let caster = &self.query.casters[index];
            let half_penumbra = caster.half_penumbra(piece.point, piece.patch.radius() + piece.depth);
            // The caster's size over the star's, as they are seen from here. A smaller caster takes less light.
            let size_ratio = caster.bound() / half_penumbra;
            demand.penumbra_texel = demand.penumbra_texel.min(penumbra_texel(caster, half_penumbra, budget));
            let mut detail = Detail::new(half_penumbra, STEEPEST * size_ratio.clamp(0.05, 1.0), pixel, budget);
            // Black texels stay right until the umbra's rim could reach them, whatever else moves.
            if umbra_of == Some(index) {
                detail.tolerance =
                    detail.tolerance.max(caster.depth_in_umbra(&piece.patch) - self.margins.shadow_margins[index]);
            } else if umbra_of.is_some() {
                detail.tolerance = f64::INFINITY;
            }
            self.found.details[index] = self.found.details[index].finest(detail);
        }
        self.found.turn_tolerance = self.found.turn_tolerance.min(LAG_PIXELS * pixel);

        let corners = piece.patch.corners().map(|corner| self.surface.base(corner));
        let is_cut = corners.iter().any(|&corner| corner.clamp(limit[0], limit[1]) != corner);
        self.found.cells.push(Cell {
            corners,
            centre: self.surface.base(piece.point),
            limit: is_cut.then_some(limit),
            ceiling: self.surface.ceiling_share(&self.query.casters[casters[0]]),
            demand: umbra_of.is_none().then_some(demand),
        });
    }

    /// What the picture asks of a piece's texels, and the length of its smallest pixel across the light. It also adds
    /// the piece's pixels to the count.
    fn demand_of_view(&mut self, piece: &Piece) -> (Demand, f64) {
        let view = self.query.view;
        let Frustum { shift, turn, .. } = self.margins.frustum;
        let radius = piece.patch.radius();
        let distance = self.surface.distance_to_piece(view.eye, piece);
        let nearest = (distance - radius - shift).max(0.5 * distance);
        let sight = (piece.point - view.eye).normalize_or(DVec3::Z);
        let pixels_per_length = view.sharpness(sight, radius / distance + turn) / nearest;
        self.found.pixels += (radius * pixels_per_length).powi(2);

        let star_sin = self.query.star.sin_from_origin();
        let shape = self.surface.texel_shape(piece, star_sin);
        let mut demand = Demand {
            point: piece.point,
            normal: Some(piece.normal),
            steps: shape.steps,
            sight,
            sight_spread: piece.bend + (shift + (radius - CELL_ANGLE * distance).max(0.0)) / distance,
            pixels_per_length,
            penumbra_texel: f64::INFINITY,
            least_texels: self.surface.least_texels(),
            star_sin,
        };
        if shape.any_lean {
            demand.pixels_per_length *= face_stretch(sight, demand.sight_spread + radius / distance);
            demand.normal = None;
            demand.sight_spread = 1.0;
        }
        let pixel = shape.slant / demand.pixels_per_length;
        (demand, pixel)
    }
}
