//! Finds receiver ∩ shadows ∩ what the camera sees, as cells that each say how fine the texels must be there.

use glam::{DVec2, DVec3};

use super::{
    caster::{Blocker, Caster},
    stage::Stage,
    surface::{Kind, Piece},
    view::{Frustum, View},
};

/// A shadow may lag by this share of a pixel.
const LAG_PIXELS: f64 = 0.25;
/// Ground lit more obliquely than this sine is dim, and gets no more texels for it.
const LOWEST_STAR: f64 = 0.1;
/// A volume's faces may lean, which stretches texels on them. This much is paid for.
const FACE_STRETCH: f64 = 2.5;
/// A cell's radius is at most this share of its distance from the eye, and less where the picture ends.
const CELL_ANGLE: f64 = 0.2;
/// The view splits no cell that is this share of half a penumbra, since the light hardly changes across it.
const EVEN: f64 = 0.003;
/// A narrow view along the ground or through air has a long rim. Past this many splits, it is followed more loosely.
const MOST_RIM_SPLITS: u32 = 1024;

/// A piece of the surface that a slice must hold.
pub(crate) struct Cell {
    /// In base coordinates.
    pub corners: [DVec2; 8],
    pub centre: DVec2,
    /// `None` deep in an umbra, where any texel will do.
    pub demand: Option<Demand>,
}

pub(crate) struct Demand {
    pub point: DVec3,
    pub normal: DVec3,
    /// The steps along the surface for a unit of each base coordinate.
    pub steps: [DVec3; 2],
    sight: DVec3,
    /// How far the sight line may turn against the surface.
    wobble: f64,
    pub pixels_per_length: f64,
    /// The texel size across the light that keeps the penumbra within the error budget.
    pub smooth: f64,
    star_sin: f64,
}

impl Demand {
    /// The length of a step in base coordinates: in pixels, and across the light.
    pub fn measure(&self, base: DVec2) -> (f64, f64) {
        let step = self.steps[0] * base.x + self.steps[1] * base.y;
        let length = step.length();
        let on_screen = (step.cross(self.sight).length() + self.wobble * length).min(length);
        (on_screen * self.pixels_per_length, step.truncate().length() + step.z.abs() * self.star_sin)
    }
}

/// A survey holds for as long as camera and shadows stay within its slack.
pub(crate) struct Survey {
    pub cells: Vec<Cell>,
    /// About how many pixels the cells cover.
    pub pixels: f64,
    /// For each caster of `stage`, how far its shadow may move before it shows. Infinite when it is out of sight.
    pub tolerances: Vec<f64>,
    /// For each caster, the least and greatest corner of a box around its cells.
    boxes: Vec<[DVec3; 2]>,
    /// For each caster, how far its shadow may move and stay within the cells.
    pads: Vec<f64>,
    pub stage: Stage,
    view: View,
    frustum: Frustum,
    error_budget: f64,
    /// `CELL_ANGLE` for cells on the picture's rim, and how many splits it has caused.
    rim_angle: f64,
    rim_splits: u32,
}

impl Survey {
    /// `slack` is a share of the picture and of each shadow; `leads` adds a length to it for each caster.
    pub fn new(stage: &Stage, view: &View, slack: f64, leads: &[f64], error_budget: f64) -> Self {
        let mut rim_angle = 0.3 * view.extent.y.min(0.6);
        loop {
            let survey = Self::with_rim(stage, view, slack, leads, error_budget, rim_angle);
            if survey.rim_splits <= MOST_RIM_SPLITS {
                return survey;
            }
            rim_angle *= 4.0;
        }
    }

    fn with_rim(stage: &Stage, view: &View, slack: f64, leads: &[f64], error_budget: f64, rim_angle: f64) -> Self {
        let pad = |(index, caster): (usize, &Caster)| -> f64 {
            let footprint = caster.footprint(DVec3::ZERO).min(stage.surface.bound);
            slack * footprint + leads.get(index).map_or(0.0, |lead| lead.min(2.0 * footprint))
        };
        let mut survey = Self {
            cells: Vec::new(),
            pixels: 0.0,
            tolerances: vec![f64::INFINITY; stage.casters.len()],
            boxes: vec![[DVec3::INFINITY, DVec3::NEG_INFINITY]; stage.casters.len()],
            pads: stage.casters.iter().enumerate().map(pad).collect(),
            stage: stage.clone(),
            view: *view,
            frustum: Frustum::new(view, stage.surface.distance(view.eye), slack),
            error_budget,
            rim_angle,
            rim_splits: 0,
        };
        let mut casters: Vec<usize> = (0..stage.casters.len()).collect();
        for quarter in quarters(DVec2::ZERO, 1.0) {
            for square in quarters(quarter, 0.5) {
                survey.visit(square, 0.25, &mut casters, 0);
            }
        }
        survey
    }

    pub fn holds_for(&self, stage: &Stage, view: &View) -> bool {
        let moved = view.eye.distance(self.view.eye) + stage.surface.drift(&self.stage.surface);
        let within = |(caster, drift): (&Caster, f64)| -> bool {
            self.stage.find(caster).is_some_and(|i| drift <= self.pads[i])
        };
        moved <= self.frustum.shift
            && view.turned(&self.view) <= self.frustum.turn
            && (view.focal / self.view.focal - 1.0).abs() < 0.02
            && stage.casters.iter().zip(stage.drifts(&self.stage)).all(within)
    }

    /// Rectangles of the picture that hold every shadow, for a view that the survey holds for.
    pub fn rectangles(&self, view: &View) -> Vec<[u32; 4]> {
        // The surface itself may have moved by the slack.
        let seen = self.boxes.iter().zip(&self.pads).filter(|([low, high], _)| low.x <= high.x);
        seen.filter_map(|([low, high], pad)| {
            view.rectangle(low - pad.min(self.frustum.shift), high + pad.min(self.frustum.shift))
        })
        .collect()
    }

    /// `casters[from..]` are those that touch the square's parent.
    fn visit(&mut self, at: DVec2, half: f64, casters: &mut Vec<usize>, from: usize) {
        let Some(piece) = self.stage.surface.piece(at, half).filter(|_| self.rim_splits <= MOST_RIM_SPLITS) else {
            return;
        };
        let Some(cut) = self.frustum.cuts(&piece.patch).filter(|_| !self.past_horizon(&piece)) else { return };
        let start = casters.len();
        let (mut hidden, mut smallest) = (false, f64::INFINITY);
        for slot in from..start {
            let index = casters[slot];
            let caster = &self.stage.casters[index];
            if caster.touches(&piece.patch, self.pads[index]) {
                hidden |= caster.hides(&piece.patch, self.pads[index]);
                smallest = smallest.min(caster.footprint(piece.point) + self.pads[index]);
                casters.push(index);
            }
        }
        if casters.len() > start {
            let radius = piece.patch.radius();
            let distance = self.distance(&piece);
            let crowded = casters.len() - start > 2;
            let divisible = radius * self.view.focal > 6.0 * distance && half > 1e-10;
            let coarse = !hidden && (piece.bend > 0.12 || radius > smallest * if crowded { 1.5 } else { 0.6 });
            let uneven = |&index: &usize| -> bool {
                radius > EVEN * self.stage.casters[index].blur(piece.point, radius + piece.patch.edges[2].length())
            };
            let wide = radius > distance * CELL_ANGLE;
            let on_rim = cut && radius > distance * self.rim_angle;
            if divisible && (coarse || ((wide || on_rim) && casters[start..].iter().any(uneven))) {
                self.rim_splits += u32::from(!coarse && !wide);
                for square in quarters(at, half) {
                    self.visit(square, half / 2.0, casters, start);
                }
            } else {
                self.keep(&piece, hidden, &casters[start..]);
            }
        }
        casters.truncate(start);
    }

    /// From the eye to the middle of a piece, or to the nearest part of a volume's column.
    fn distance(&self, piece: &Piece) -> f64 {
        let offset = self.view.eye - piece.point;
        match self.stage.surface.kind {
            Kind::Volume => {
                let beyond = (offset.z.abs() - piece.patch.edges[2].z).max(0.0);
                offset.with_z(beyond).length().max(self.stage.surface.distance(self.view.eye))
            }
            _ => offset.length().max(1e-9 * self.stage.surface.bound),
        }
    }

    fn past_horizon(&self, piece: &Piece) -> bool {
        let Kind::Globe { shape, unit_from_light, shells: [low, high], .. } = self.stage.surface.kind else {
            return false;
        };
        let (eye, up) = (unit_from_light * self.view.eye, unit_from_light * piece.point);
        let shift = self.frustum.shift / shape.radius.min(shape.polar);
        // The longest sight line that clears the lowest ground is two tangents.
        let tangent = |radius: f64| -> f64 { (radius * radius - low * low).max(0.0).sqrt() };
        let nearest = eye.distance(up) - shift - (high - low) - piece.bend * high;
        eye.length() - shift > low && nearest > tangent(eye.length() + shift) + tangent(high)
    }

    fn keep(&mut self, piece: &Piece, hidden: bool, casters: &[usize]) {
        let surface = &self.stage.surface;
        let (radius, distance) = (piece.patch.radius(), self.distance(piece));
        let nearest = (distance - radius - self.frustum.shift).max(0.5 * distance);
        let sight = (piece.point - self.view.eye).normalize_or(DVec3::Z);
        let mut pixels_per_length = self.view.sharpness(sight, radius / distance + self.frustum.turn) / nearest;
        self.pixels += (radius * pixels_per_length).powi(2);

        let mut wobble = piece.bend + (self.frustum.shift + (radius - CELL_ANGLE * distance).max(0.0)) / distance;
        let star_sin = self.stage.star_sin();
        // `slant` is the least length across the light that a unit length along the surface can have.
        let (steps, slant) = match surface.kind {
            Kind::Plane { axes, .. } => ([axes.x_axis, axes.y_axis], axes.z_axis.z.abs().max(star_sin)),
            Kind::Volume => {
                (pixels_per_length, wobble) = (pixels_per_length * FACE_STRETCH, 1.0);
                ([DVec3::X, DVec3::Y], 1.0)
            }
            Kind::Globe { .. } => {
                let ray = (DVec3::Z * surface.source - piece.point).normalize();
                let sin = (piece.normal.dot(ray) - piece.bend / 2.0).max(LOWEST_STAR);
                let scale = 1.0 - piece.point.z / surface.source;
                ([DVec3::X, DVec3::Y].map(|axis| (axis - ray * (piece.normal.dot(axis) / sin)) * scale), sin)
            }
        };

        // The errors of overlapping shadows add like noise, and each is on average half of its worst.
        let budget = self.error_budget / 2.0 / (casters.len() as f64 / 4.0).sqrt().max(1.0);
        let depth = if matches!(surface.kind, Kind::Volume) { piece.patch.edges[2].z } else { 0.0 };
        let reach = DVec3::from(DVec3::AXES.map(|axis| piece.patch.reach(axis)));
        let mut smooth = f64::INFINITY;
        for &index in casters {
            let [low, high] = self.boxes[index];
            self.boxes[index] = [low.min(piece.patch.centre - reach), high.max(piece.patch.centre + reach)];
            let caster = &self.stage.casters[index];
            let blur = caster.blur(piece.point, radius + depth);
            // The caster's size over the star's, as they are seen from here.
            let ratio = caster.bound() / blur;
            // Light curves by about 1 per blur², whatever the ratio, so that texels h apart err by h² / 3. Only as
            // a globe comes to just cover the star does the middle of its shadow sharpen to a kink.
            let kink = if matches!(caster.blocker, Blocker::Ellipsoid(..)) { (ratio - 1.0).abs() / 0.15 } else { 1.0 };
            smooth = smooth.min(blur * (3.0 * budget).sqrt() * kink.cbrt().clamp(0.55, 1.0));
            let steepest = 0.75 * ratio.clamp(0.05, 1.0);
            let tolerance = budget * blur / steepest + LAG_PIXELS * slant / pixels_per_length;
            self.tolerances[index] = self.tolerances[index].min(tolerance);
        }
        let (point, normal) = (piece.point, piece.normal);
        self.cells.push(Cell {
            corners: piece.patch.corners().map(|corner| surface.base(corner)),
            centre: surface.base(point),
            demand: (!hidden).then_some(Demand {
                point,
                normal,
                steps,
                sight,
                wobble,
                pixels_per_length,
                smooth,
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
            let stage =
                Stage::new(&sun, receiver, Part::Solid, [caster].into_iter(), None, &Settings::default()).unwrap();
            let forward = up.any_orthonormal_vector() + up * (rng.f64() * 1.2 - 0.2).powi(3) * 3.0;
            let camera =
                Camera::new((up * 6000.002).into(), forward.into(), up.into(), 1e-5_f64.powf(rng.f64()), [1920, 1080]);
            let view = View::new(&camera).in_frame(DVec3::ZERO, stage.light_from_world);
            let cells = Survey::new(&stage, &view, 0.04, &[], 0.006).cells.len();
            assert!(cells < 10_000, "case {case}: {cells}");
        }
    }
}
