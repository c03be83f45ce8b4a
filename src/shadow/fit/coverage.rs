//! Finds receiver ∩ shadows ∩ what the camera sees, as cells that each say how fine the texels must be there.

use glam::{DVec2, DVec3};

use super::{
    caster::{Blocker, Caster},
    cell::{Cell, Demand, TEXEL_PIXELS},
    column::Column,
    lineup::Lineup,
    outline::Detail,
    skin::{Posed, Scrap},
    surface::{Geometry, Patch, Piece},
    viewpoint::{Frustum, Viewpoint},
};

/// A shadow may lag by this share of a pixel: half of the half pixel by which a pixel's centre already rounds an edge.
pub(crate) const LAG_PIXELS: f64 = 0.25;
/// Ground lit more obliquely than this sine, 5.7°, gets no more texels for it. It has a tenth of full light, so by
/// Lambert's law an error there shows at a tenth of its size.
pub(crate) const LOWEST_STAR: f64 = 0.1;
/// A volume's faces may lean, which stretches texels on them by 1 / cos. This pays for a lean of up to 66°.
const FACE_STRETCH: f64 = 2.5;
/// A face of a skin gets texels for a star as low as this over its width in pixels: an edge across a narrower one
/// cannot stray far. So the thin and the curved parts of a mesh ask for no more than `FACE_STRETCH`.
const NARROW_FACE: f64 = 4.0;
/// Within this many of its radii, a caster's penumbra is a few hundredths of its size under the Sun.
const CLOSE: f64 = 8.0;
/// A piece of skin whose normal turns through more than this, in radians, has faces of any lean.
const CRUMPLED: f64 = 0.5;
/// A cell's radius is at most this share of its distance from the eye, and less where the picture ends. The size of a
/// pixel then varies across it by a fifth either way, so taking its nearest point wastes at most 1 / 0.8² = 1.56.
const CELL_ANGLE: f64 = 0.2;
/// The view splits no cell that is this share of half a penumbra. Light changes by at most 0.75 per half penumbra, so
/// by 0.002 from the cell's middle to its rim, which is within half of the default error budget.
const EVEN: f64 = 0.003;
/// A narrow view along the ground or through air has a long rim. Past this many splits, it is followed more loosely.
/// Each adds at most three cells, which keeps a coverage to the 10,000 that the test below allows.
const MOST_RIM_SPLITS: u32 = 1024;
/// A cell is split only while its radius is more pixels than this, which makes it about as wide as one tile's texels.
const SMALLEST_CELL: f64 = 6.0;
/// The most that a cell's normal may turn, in radians. Half of it is taken off the star's height, so that ground near
/// `LOWEST_STAR` asks for at most 1.6 times its texels.
const MOST_BEND: f64 = 0.12;
/// A cell's radius as a share of the smallest shadow on it: a lone shadow spans about four cells a side, which bounds
/// it closely. In a crowd the gaps are shaded anyway, and one cell a shadow will do.
const CELL_OF_SHADOW: [f64; 2] = [0.6, 1.5];

/// Dots this many to half a penumbra put 200 on the star's disc, whose rim then cuts them with an error of 0.004.
pub(crate) const GRAINS: f64 = 8.0;

/// A shadow with a radius of fewer pixels gets the slack of one with this many, since its texels cost less than finding
/// them again.
const SMALL_SHADOW: f64 = 50.0;
/// However soft the shadow, a receiver that is large on screen gets this many texels a side. Zoomed in on a small
/// part of a penumbra, they show its finer structure, such as the edge of the umbra.
const AMPLE: f64 = 160.0;

/// A part of the surface: a square of its domain by its middle and half its side, or a scrap of its skin.
#[derive(Clone, Copy)]
enum Region {
    Square(DVec2, f64),
    Skin(Scrap),
}

/// It holds for as long as camera and shadows stay within its slack.
pub(crate) struct Coverage {
    pub cells: Vec<Cell>,
    /// About how many pixels the cells cover.
    pub pixels: f64,
    /// For each caster of `lineup`. Infinite when its shadow is out of sight.
    pub details: Vec<Detail>,
    /// How far a skin may move before it shows.
    pub skin_tolerance: f64,
    /// And how far it may move and stay within the cells.
    skin_pad: f64,
    /// The shell of a globe that lies above the shadows of its low casters, and for each caster whether it is one.
    ceiling: Option<(f64, Vec<bool>)>,
    /// For each caster, the least and greatest corner of a box around its cells.
    boxes: Vec<[DVec3; 2]>,
    /// For each caster, how far its shadow may move and stay within the cells.
    pads: Vec<f64>,
    pub lineup: Lineup,
    view: Viewpoint,
    frustum: Frustum,
    error_budget: f64,
    /// `CELL_ANGLE` for cells on the picture's rim, and how many splits it has caused.
    rim_angle: f64,
    rim_splits: u32,
}

impl Coverage {
    /// The slack that lasts some frames, as a share of the picture and of each shadow. It widens a shadow's area by 8%,
    /// and lasts a camera that turns through its field in 5 s for 12 frames.
    pub const SLACK: f64 = 0.04;

    /// `slack` is a share of the picture and of each shadow; `leads` adds a length to it for each caster.
    pub fn new(lineup: &Lineup, view: &Viewpoint, slack: f64, leads: &[f64], error_budget: f64) -> Self {
        let mut rim_angle = 0.3 * view.extent.y.min(0.6);
        loop {
            let coverage = Self::with_rim(lineup, view, slack, leads, error_budget, rim_angle);
            if coverage.rim_splits <= MOST_RIM_SPLITS {
                return coverage;
            }
            rim_angle *= 4.0;
        }
    }

    fn with_rim(
        lineup: &Lineup,
        view: &Viewpoint,
        slack: f64,
        leads: &[f64],
        error_budget: f64,
        rim_angle: f64,
    ) -> Self {
        let distance = lineup.distance(view.eye);
        let least_footprint = (SMALL_SHADOW * distance / view.focal).min(lineup.surface.bound);
        let ceilings = lineup.casters.iter().map(|caster| lineup.surface.ceiling(caster.centre(), caster.bound()));
        let ceiling = ceilings.clone().flatten().reduce(f64::max);
        let pad = |(index, caster): (usize, &Caster)| -> f64 {
            let footprint = lineup.footprint(caster).min(lineup.surface.bound);
            slack * footprint.max(least_footprint) + leads.get(index).map_or(0.0, |lead| lead.min(2.0 * footprint))
        };
        let mut coverage = Self {
            cells: Vec::new(),
            pixels: 0.0,
            details: vec![Detail { tolerance: f64::INFINITY, grain: f64::INFINITY }; lineup.casters.len()],
            skin_tolerance: f64::INFINITY,
            skin_pad: lineup.skin.as_ref().map_or(0.0, |_| slack * (0.5 * distance).min(lineup.surface.bound)),
            ceiling: ceiling.map(|ceiling| (ceiling, ceilings.map(|own| own.is_some()).collect())),
            boxes: vec![[DVec3::INFINITY, DVec3::NEG_INFINITY]; lineup.casters.len()],
            pads: lineup.casters.iter().enumerate().map(pad).collect(),
            lineup: lineup.clone(),
            view: *view,
            frustum: Frustum::new(view, distance, slack),
            error_budget,
            rim_angle,
            rim_splits: 0,
        };
        // A slice on a terrain is as its overlook sees it, and has no cells.
        if lineup.ground.is_some() {
            return coverage;
        }
        let mut casters: Vec<usize> = (0..lineup.casters.len()).collect();
        if lineup.skin.is_some() {
            coverage.visit(Region::Skin(Scrap::Branch(0)), &mut casters, 0);
            return coverage;
        }
        for square in quarters(DVec2::ZERO, 1.0).into_iter().flat_map(|quarter| quarters(quarter, 0.5)) {
            coverage.visit(Region::Square(square, 0.25), &mut casters, 0);
        }
        coverage
    }

    pub fn holds_for(&self, lineup: &Lineup, view: &Viewpoint) -> bool {
        let within = |(place, drift): (Option<usize>, f64)| -> bool { place.is_some_and(|i| drift <= self.pads[i]) };
        self.holds_view(lineup, view)
            && lineup.skin_drift(&self.lineup) <= self.skin_pad
            && lineup.places_in(&self.lineup).zip(lineup.drifts(&self.lineup)).all(within)
    }

    /// The same, for shadows that are known to be within their slack.
    pub fn holds_view(&self, lineup: &Lineup, view: &Viewpoint) -> bool {
        view.eye.distance(self.view.eye) + view.spread + lineup.surface.drift(&self.lineup.surface)
            <= self.frustum.shift
            && view.turned(&self.view) <= self.frustum.turn
            && (view.focal / self.view.focal - 1.0).abs() < 0.02
    }

    /// Rectangles of the picture that hold every shadow, for a view that the coverage holds for.
    pub fn rectangles(&self, view: &Viewpoint) -> Vec<[u32; 4]> {
        if self.lineup.ground.is_some() {
            return vec![view.whole()];
        }
        // The surface itself may have moved by the slack.
        let seen = self.boxes.iter().zip(&self.pads).filter(|([low, high], _)| low.x <= high.x);
        seen.filter_map(|([low, high], pad)| {
            view.rectangle(low - pad.min(self.frustum.shift), high + pad.min(self.frustum.shift))
        })
        .collect()
    }

    /// A region's piece and whether the picture's rim cuts it, if it is in sight.
    fn seen(&self, region: Region, ceiling: f64) -> Option<(Piece, bool)> {
        let piece = match region {
            Region::Square(at, half) => self.lineup.surface.piece(at, half, ceiling),
            Region::Skin(scrap) => self.lineup.skin.as_ref()?.piece(scrap, self.view.eye, self.frustum.shift),
        }?;
        let cut = self.frustum.cuts(&piece.patch).filter(|_| !self.past_horizon(&piece))?;
        Some((piece, cut))
    }

    fn split(&self, region: Region) -> [Option<Region>; 4] {
        match region {
            Region::Square(at, half) => quarters(at, half).map(|at| Some(Region::Square(at, half / 2.0))),
            Region::Skin(scrap) => {
                self.lineup.skin.as_ref().map_or([None; 4], |skin| skin.split(scrap).map(|part| part.map(Region::Skin)))
            }
        }
    }

    /// The triangles of a caster that is so close to a patch that its sphere says too little.
    fn close(&self, index: usize, patch: &Patch) -> Option<Posed<'_>> {
        let caster = &self.lineup.casters[index];
        (caster.centre().z - patch.centre.z < CLOSE * caster.bound()).then(|| caster.posed())?
    }

    /// Whether a caster's shadow may touch a patch. A fit that can slide needs bounds that slide too, and not the
    /// steps of cells around triangles, so there `limit` alone cuts them down.
    fn touches(&self, index: usize, patch: &Patch) -> bool {
        let (lineup, pad) = (&self.lineup, self.pads[index]);
        let slides = lineup.skin.is_none() && lineup.spot(&lineup.casters[index]).is_some();
        let meets =
            |posed: Posed| -> bool { Column::new(patch, lineup.star).padded(pad).triangles(posed).next().is_some() };
        lineup.casters[index].touches(patch, pad) && (slides || self.close(index, patch).is_none_or(meets))
    }

    /// `casters[from..]` are those that touch the region's parent.
    fn visit(&mut self, region: Region, casters: &mut Vec<usize>, from: usize) {
        let Some(whole) = self.seen(region, f64::INFINITY).filter(|_| self.rim_splits <= MOST_RIM_SPLITS) else {
            return;
        };
        let ground = self.ceiling.as_ref().and_then(|(ceiling, _)| self.seen(region, *ceiling));
        let start = casters.len();
        let (mut hider, mut smallest, mut tall) = (None, f64::INFINITY, false);
        for slot in from..start {
            let index = casters[slot];
            let (caster, low) =
                (&self.lineup.casters[index], self.ceiling.as_ref().is_some_and(|(_, lows)| lows[index]));
            let Some((piece, _)) = (if low { ground.as_ref() } else { Some(&whole) }) else { continue };
            if self.touches(index, &piece.patch) {
                hider = hider.or((caster.hides(&whole.0.patch) > self.pads[index]).then_some(index));
                smallest = smallest.min(caster.footprint(piece.point) + self.pads[index]);
                tall |= !low;
                casters.push(index);
            }
        }
        let (piece, cut) = ground.filter(|_| !tall).unwrap_or(whole);
        if casters.len() > start {
            let radius = piece.patch.radius();
            let distance = self.distance(&piece);
            let crowded = casters.len() - start > 2;
            // A dense mesh bends everywhere, and would be cut into cells of the smallest size.
            let faces = self.lineup.skin.as_ref().map_or(0, |skin| skin.mesh.facets().triangles.len());
            let least = SMALLEST_CELL * (faces as f64 / 2048.0).sqrt().clamp(1.0, 4.0);
            let divisible = radius * self.view.focal > least * distance && radius > 1e-10 * self.lineup.surface.bound;
            let coarse =
                hider.is_none() && (piece.bend > MOST_BEND || radius > smallest * CELL_OF_SHADOW[usize::from(crowded)]);
            let uneven = |&index: &usize| -> bool {
                radius > EVEN * self.lineup.casters[index].blur(piece.point, radius + piece.patch.edges[2].length())
            };
            let wide = radius > distance * CELL_ANGLE;
            let on_rim = cut && radius > distance * self.rim_angle;
            if divisible && (coarse || ((wide || on_rim) && casters[start..].iter().any(uneven))) {
                self.rim_splits += u32::from(!coarse && !wide);
                for part in self.split(region).into_iter().flatten() {
                    self.visit(part, casters, start);
                }
            } else {
                self.keep(&piece, hider, &casters[start..]);
            }
        }
        casters.truncate(start);
    }

    /// From the eye to the middle of a piece, or to the nearest part of a volume's column.
    fn distance(&self, piece: &Piece) -> f64 {
        let offset = self.view.eye - piece.point;
        match self.lineup.surface.kind {
            Geometry::Volume if self.lineup.skin.is_none() => {
                let beyond = (offset.z.abs() - piece.patch.edges[2].z).max(0.0);
                offset.with_z(beyond).length().max(self.lineup.surface.distance(self.view.eye))
            }
            _ => offset.length().max(1e-9 * self.lineup.surface.bound),
        }
    }

    fn past_horizon(&self, piece: &Piece) -> bool {
        let Geometry::Globe { shape, unit_from_light, shells: [low, high], .. } = self.lineup.surface.kind else {
            return false;
        };
        let (eye, up) = (unit_from_light * self.view.eye, unit_from_light * piece.point);
        let shift = self.frustum.shift / shape.radius.min(shape.polar);
        // The longest sight line that clears the lowest ground is two tangents.
        let tangent = |radius: f64| -> f64 { (radius * radius - low * low).max(0.0).sqrt() };
        let nearest = eye.distance(up) - shift - (high - low) - piece.bend * high;
        eye.length() - shift > low && nearest > tangent(eye.length() + shift) + tangent(high)
    }

    /// The middle and the radius, in base coordinates, of a disc that holds a caster's shadow over a patch.
    fn disc(&self, index: usize, patch: &Patch) -> Option<(DVec2, f64)> {
        let (caster, surface) = (&self.lineup.casters[index], &self.lineup.surface);
        // For the tilt of the shadow's axis, and the spread of the rays.
        let widening = (1.0 + 3.0 * (surface.bound + caster.bound()) / surface.source) / caster.cone.cos;
        let radius =
            caster.footprint(patch.centre) + patch.reach(caster.cone.axis) * caster.cone.sin + self.pads[index];
        self.lineup.spot(caster).filter(|_| widening < 1.5).map(|spot| (spot, radius * widening))
    }

    /// `hider` is a caster in whose umbra the piece lies.
    fn keep(&mut self, piece: &Piece, hider: Option<usize>, casters: &[usize]) {
        let surface = &self.lineup.surface;
        let (radius, distance) = (piece.patch.radius(), self.distance(piece));
        let nearest = (distance - radius - self.frustum.shift).max(0.5 * distance);
        let sight = (piece.point - self.view.eye).normalize_or(DVec3::Z);
        let mut pixels_per_length = self.view.sharpness(sight, radius / distance + self.frustum.turn) / nearest;
        self.pixels += (radius * pixels_per_length).powi(2);

        let mut wobble = piece.bend + (self.frustum.shift + (radius - CELL_ANGLE * distance).max(0.0)) / distance;
        let (star_sin, skinned) = (self.lineup.star_sin(), self.lineup.skin.is_some());
        // `slant` is the least length across the light that a unit length along the surface can have.
        let (steps, slant) = match surface.kind {
            Geometry::Plane { axes, .. } => ([axes.x_axis, axes.y_axis], axes.z_axis.z.abs().max(star_sin)),
            Geometry::Volume if !skinned || piece.bend > CRUMPLED => {
                (pixels_per_length, wobble) = (pixels_per_length * FACE_STRETCH, 1.0);
                ([DVec3::X, DVec3::Y], 1.0)
            }
            // A face that gets next to no light needs texels, but not fine ones.
            Geometry::Volume if piece.normal.z + piece.bend < 0.5 * LOWEST_STAR => ([DVec3::X, DVec3::Y], 1.0),
            Geometry::Globe { .. } | Geometry::Volume => {
                let ray = (DVec3::Z * surface.source - piece.point).normalize();
                let lowest = (NARROW_FACE / (piece.width * pixels_per_length)).clamp(LOWEST_STAR, FACE_STRETCH.recip());
                let sin = (piece.normal.dot(ray) - piece.bend / 2.0).max(lowest);
                let scale = 1.0 - piece.point.z / surface.source;
                ([DVec3::X, DVec3::Y].map(|axis| (axis - ray * (piece.normal.dot(axis) / sin)) * scale), sin)
            }
        };

        // The errors of overlapping shadows add like noise, and each is on average half of its worst.
        let budget = self.error_budget / 2.0 / (casters.len() as f64 / 4.0).sqrt().max(1.0);
        let depth = if matches!(surface.kind, Geometry::Volume) { piece.patch.edges[2].length() } else { 0.0 };
        let reach = DVec3::from(DVec3::AXES.map(|axis| piece.patch.reach(axis)));
        let (mut smooth, mut limit) = (f64::INFINITY, [DVec2::INFINITY, DVec2::NEG_INFINITY]);
        for &index in casters {
            let caster = &self.lineup.casters[index];
            let (spot, extent) = self.disc(index, &piece.patch).unwrap_or((DVec2::ZERO, f64::INFINITY));
            let (mut least, mut most) = (spot - extent, spot + extent);
            if let Some(posed) = self.close(index, &piece.patch).filter(|_| extent.is_finite()) {
                let hull = posed.patch(&posed.facets.branches[0]);
                let half = DVec2::new(hull.reach(DVec3::X), hull.reach(DVec3::Y)) + (extent - caster.bound());
                (least, most) =
                    (least.max(surface.base(hull.centre) - half), most.min(surface.base(hull.centre) + half));
            }
            limit = [limit[0].min(least), limit[1].max(most)];
            let middle = surface.point(spot, piece.patch.centre.z);
            let extent = DVec2::splat(extent + spot.length() * reach.z / surface.source).extend(f64::INFINITY);
            let [low, high] = self.boxes[index];
            self.boxes[index] = [
                low.min((piece.patch.centre - reach).max(middle - extent)),
                high.max((piece.patch.centre + reach).min(middle + extent)),
            ];
            let blur = caster.blur(piece.point, radius + depth);
            // The caster's size over the star's, as they are seen from here.
            let ratio = caster.bound() / blur;
            // Light curves by about 1 per blur², whatever the ratio, so that texels h apart err by h² / 3. Only as
            // a globe comes to just cover the star does the middle of its shadow sharpen to a kink.
            let kink = if matches!(caster.blocker, Blocker::Ellipsoid(..)) { (ratio - 1.0).abs() / 0.15 } else { 1.0 };
            smooth = smooth.min(blur * (3.0 * budget).sqrt() * kink.cbrt().clamp(0.55, 1.0));
            // A straight limb through the star's centre takes light at 2 / π per blur, and limb darkening raises that
            // to 0.75. A smaller caster takes less, in proportion.
            let steepest = 0.75 * ratio.clamp(0.05, 1.0);
            let tolerance = budget * blur / steepest + LAG_PIXELS * slant / pixels_per_length;
            // Black texels stay right until the umbra's rim could reach them, whatever else moves.
            let tolerance = match hider {
                None => tolerance,
                Some(hider) if hider == index => tolerance.max(caster.hides(&piece.patch) - self.pads[index]),
                Some(_) => f64::INFINITY,
            };
            let detail = &mut self.details[index];
            detail.tolerance = detail.tolerance.min(tolerance);
            detail.grain = detail.grain.min((blur / GRAINS).max(TEXEL_PIXELS * slant / pixels_per_length));
        }
        self.skin_tolerance = self.skin_tolerance.min(LAG_PIXELS * slant / pixels_per_length);
        let (point, normal) = (piece.point, piece.normal);

        let corners = piece
            .patch
            .corners()
            .map(|corner| surface.base(corner + (corner - point).signum().with_z(0.0) * self.skin_pad));
        let outside = |corner: &DVec2| -> bool { corner.clamp(limit[0], limit[1]) != *corner };
        self.cells.push(Cell {
            corners,
            limit: corners.iter().any(outside).then_some(limit),
            centre: surface.base(point),
            demand: hider.is_none().then_some(Demand {
                point,
                normal,
                steps,
                sight,
                wobble,
                pixels_per_length,
                smooth,
                ample: if self.lineup.shared { 0.0 } else { AMPLE },
                star_sin,
            }),
        });
    }
}

fn quarters(at: DVec2, half: f64) -> [DVec2; 4] {
    [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|corner| at + DVec2::from(corner) * (half / 2.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Band, Body, Camera, Part, Rings, Settings, Shape, Star};

    #[test]
    fn a_telescope_on_the_ground_needs_few_cells_under_any_shadow() {
        let sun = Body::new(0, [1.5e8, 0.0, 0.0], Shape::sphere(7e5)).with_star(Star::default());
        let mut planet = Body::new(1, [0.0; 3], Shape::globe(6000.0, 6000.0, [0.0, 80.0]));
        planet.orientation = glam::DQuat::from_rotation_y(0.4).into();
        let ringed = planet.clone().with_rings(Rings::new(&[Band::new(6100.0, 12_000.0, 1.0)]).unwrap());
        let moon = Body::new(2, [4e5, 0.0, 0.0], Shape::sphere(1700.0));
        let mut rng = fastrand::Rng::with_seed(3);
        for case in 0..90 {
            let up = DVec3::new(1.0, rng.f64() * 0.2, -0.5 * rng.f64()).normalize();
            let balloon = Body::new(2, (up * 6000.0 + DVec3::X * 0.2).into(), Shape::sphere(0.1));
            let (receiver, caster) = [(&planet, &moon), (&ringed, &moon), (&planet, &balloon)][case % 3];
            let lineup =
                Lineup::new(&sun, receiver, Part::Solid, [caster].into_iter(), None, &Settings::default()).unwrap();
            let forward = up.any_orthonormal_vector() + up * (rng.f64() * 1.2 - 0.2).powi(3) * 3.0;
            let camera =
                Camera::new((up * 6000.002).into(), forward.into(), up.into(), 1e-5_f64.powf(rng.f64()), [1920, 1080]);
            let view = Viewpoint::new(&camera).in_frame(DVec3::ZERO, lineup.light_from_world);
            let cells = Coverage::new(&lineup, &view, 0.04, &[], 0.006).cells.len();
            assert!(cells < 10_000, "case {case}: {cells}");
        }
    }
}
