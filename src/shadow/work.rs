//! Turns a slice into work for the slice pass: tiles, each with the casters whose shadows reach it.
//!
//! The structs mirror `shaders/slice.wgsl`. Positions count from the surface point at the fit's focus, in the
//! light frame, and whatever would cancel in f32 is worked out here.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec2, DVec3, UVec2};

use super::{
    Redraw,
    allocator::{Rect, TILE},
    caster::{Blocker, Caster, Outlined},
    fit::Fit,
    stage::Stage,
    surface::{Kind, Patch, VOLUME_PLANES},
};
use crate::outline::{Loop, sides, simplify};

/// Up to this angular radius of the star, the flat-disc formula for one round caster errs by less than 0.001.
const SMALL_STAR: f64 = 0.025;

/// The entry points of the slice pass, cheapest first.
pub(crate) const PAINTERS: [&str; 6] =
    ["paint_lit", "paint_round", "paint_apart", "paint_globes", "paint_rings", "paint_outlines"];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Job {
    pub base_from_texel: [[f32; 4]; 3],
    pub axes: [[f32; 4]; 3],
    pub star: [f32; 4],
    pub source: [f32; 4],
    pub depths: [f32; 2],
    pub kind: u32,
    pub layer: u32,
    pub corner: [u32; 4],
    pub law: [[f32; 4]; 6],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GpuCaster {
    pub rows: [[f32; 4]; 3],
    pub sphere: [f32; 4],
    pub clearance: f32,
    pub stretch: f32,
    pub kind: u32,
    pub first: u32,
    pub count: u32,
    pub glow_from: f32,
    pub glow_to: f32,
    pub padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Tile {
    /// Its column in the slice, and its row in the high half.
    pub place: u32,
    pub job: u32,
    pub first: u32,
    pub count: u32,
}

#[derive(Default)]
pub(crate) struct Work {
    pub jobs: Vec<Job>,
    pub casters: Vec<GpuCaster>,
    /// For each of `PAINTERS`.
    pub tiles: [Vec<Tile>; PAINTERS.len()],
    /// Runs of places in `casters`, one run per tile.
    pub lists: Vec<u32>,
    /// Ring steps, outline edges and tables of refracted light.
    pub data: Vec<[f32; 4]>,
}

/// What one drawing of a slice leaves for the next.
#[derive(Default)]
pub(crate) struct Canvas {
    /// The tiles that do not hold full light.
    shaded: Vec<bool>,
    outlines: Vec<Outline>,
}

/// A simplified outline in the caster's own axes and units.
struct Outline {
    id: u64,
    source: Outlined,
    toward: DVec3,
    tolerance: f64,
    loops: Vec<Loop>,
}

impl Outline {
    /// The one from the last drawing, unless the star has moved enough to show.
    fn reuse(last: &mut Vec<Self>, caster: &Caster, source: &Outlined, scale: f64, tolerance: f64) -> Self {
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
}

/// The rows of a linear map, each with a part of `offset` at its end.
fn rows(map: DMat3, offset: DVec3) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|row| map.row(row).extend(offset[row]).as_vec4().into())
}

impl Work {
    pub fn clear(&mut self) {
        self.jobs.clear();
        self.casters.clear();
        self.tiles.iter_mut().for_each(Vec::clear);
        self.lists.clear();
        self.data.clear();
    }

    pub fn texels(&self) -> u64 {
        self.tiles.iter().map(|tiles| tiles.len() as u64 * u64::from(TILE * TILE)).sum()
    }

    /// Adds one slice. `tolerances` says how far each caster's shadow may be off.
    pub fn paint(
        &mut self,
        canvas: &mut Canvas,
        stage: &Stage,
        tolerances: &[f64],
        fit: &Fit,
        rect: Rect,
        reason: Redraw,
    ) {
        let surface = &stage.surface;
        let origin =
            surface.point(fit.focus, if surface.kind == Kind::Volume { 0.0 } else { surface.far_depth(fit.focus) });
        let square_from_texel = DMat3::from_scale(1.0 / ((rect.size * TILE).as_dvec2() - 1.0));
        let base_from_texel = fit.square_from_base.inverse() * square_from_texel;
        let first_caster = self.casters.len() as u32;
        let mut last = std::mem::take(&mut canvas.outlines);
        for (caster, &tolerance) in stage.casters.iter().zip(tolerances) {
            let outline = match &caster.blocker {
                Blocker::Outline(source, scale) => Some(Outline::reuse(&mut last, caster, source, *scale, tolerance)),
                _ => None,
            };
            self.add_caster(caster, outline.as_ref(), origin, stage);
            canvas.outlines.extend(outline);
        }

        let count = rect.size.element_product() as usize;
        let mut binner = Binner {
            stage,
            base_from_texel,
            focus: fit.focus,
            first_caster,
            width: rect.size.x,
            shaded: vec![false; count],
            work: self,
        };
        binner.bin(UVec2::ZERO, rect.size, &mut (0..stage.casters.len()).collect(), 0);
        let shaded = binner.shaded;
        let in_place = matches!(reason, Redraw::Drifted | Redraw::CastersChanged);
        let job = self.jobs.len() as u32;
        for index in (0..count).filter(|&index| !shaded[index] && (!in_place || canvas.shaded[index])) {
            let place = (index as u32 % rect.size.x) | (index as u32 / rect.size.x) << 16;
            self.tiles[0].push(Tile { place, job, first: 0, count: 0 });
        }
        canvas.shaded = shaded;
        self.jobs.push(Job::new(stage, origin, base_from_texel, rect));
    }

    fn add_caster(&mut self, caster: &Caster, outline: Option<&Outline>, origin: DVec3, stage: &Stage) {
        let from_centre = origin - caster.centre();
        let first = self.data.len();
        let mut gpu =
            GpuCaster { sphere: (-from_centre).extend(caster.bound()).as_vec4().into(), ..Zeroable::zeroed() };
        let unit_from_light = match &caster.blocker {
            Blocker::Ellipsoid(shape, refraction, depth) => {
                gpu.stretch = (shape.radius / shape.polar).max(shape.polar / shape.radius) as f32;
                let unit_from_light = shape.unit_from_light();
                gpu.clearance = ((unit_from_light * from_centre).length_squared() - 1.0) as f32;
                if let Some(refraction) = refraction {
                    let distance = (unit_from_light * from_centre).length() * shape.radius;
                    let glow = refraction.glow(shape.radius, *depth, distance, stage.star_sin(), stage.limb_darkening);
                    (gpu.glow_from, gpu.glow_to) = (glow.from as f32, glow.to as f32);
                    self.data.extend(glow.light.iter().map(|light| light.extend(0.0).as_vec4().to_array()));
                }
                unit_from_light
            }
            Blocker::Rings(rings) => {
                gpu.kind = 1;
                self.data.extend(
                    rings
                        .steps()
                        .iter()
                        .map(|&[radius, depth]| [(radius / rings.outer()) as f32, depth as f32, 0.0, 0.0]),
                );
                caster.light_from_body.transpose() / rings.outer()
            }
            Blocker::Outline(_, scale) => {
                gpu.kind = 2;
                let place = |corner: &DVec3| -> [f32; 4] {
                    (caster.light_from_body * *corner * *scale - from_centre).extend(0.0).as_vec4().into()
                };
                let edges = outline.iter().flat_map(|outline| &outline.loops).flat_map(|path| sides(path));
                self.data.extend(edges.flat_map(|(from, to)| [place(from), place(to)]));
                DMat3::IDENTITY
            }
        };
        gpu.rows = rows(unit_from_light, unit_from_light * from_centre);
        (gpu.first, gpu.count) = (first as u32, (self.data.len() - first) as u32);
        self.casters.push(gpu);
    }
}

impl Job {
    fn new(stage: &Stage, origin: DVec3, base_from_texel: DMat3, rect: Rect) -> Self {
        let surface = &stage.surface;
        let (kind, axes, depths) = match surface.kind {
            Kind::Globe { unit_from_light, shells: [low, high], .. } => {
                let unit = unit_from_light * origin;
                (0, rows(unit_from_light, unit), [high, low].map(|shell| unit.length_squared() - shell * shell))
            }
            Kind::Plane { axes, .. } => (1, rows(axes.transpose(), DVec3::ZERO), [0.0; 2]),
            Kind::Volume => (2, Default::default(), [1.0, -1.0].map(|side| side * VOLUME_PLANES * surface.bound)),
        };
        let sin = stage.star_sin().min(0.9);
        let law = stage.limb_darkening.projected(sin / (1.0 - sin * sin).sqrt());
        Self {
            base_from_texel: rows(base_from_texel, DVec3::ZERO),
            axes,
            star: (stage.star.centre - origin).extend(stage.star.radius).as_vec4().into(),
            source: (DVec3::Z * surface.source - origin).extend(1.0 - origin.z / surface.source).as_vec4().into(),
            depths: depths.map(|depth| depth as f32),
            kind,
            layer: rect.layer,
            corner: [rect.origin.x * TILE, rect.origin.y * TILE, 0, 0],
            law: law.map(|term| term.extend(0.0).as_vec4().into()),
        }
    }
}

/// Halves a slice down to its tiles, dropping on the way the casters that do not reach.
struct Binner<'a> {
    stage: &'a Stage,
    base_from_texel: DMat3,
    focus: DVec2,
    first_caster: u32,
    width: u32,
    shaded: Vec<bool>,
    work: &'a mut Work,
}

impl Binner<'_> {
    /// `casters[from..]` are those that reach the block's parent.
    fn bin(&mut self, at: UVec2, size: UVec2, casters: &mut Vec<usize>, from: usize) {
        let surface = &self.stage.surface;
        let (first, last) = ((at * TILE).as_dvec2(), ((at + size) * TILE).as_dvec2() - 1.0);
        let bases = [first, first.with_x(last.x), first.with_y(last.y), last].map(|texel| {
            let base = self.base_from_texel * texel.extend(1.0);
            self.focus + base.truncate() / base.z
        });
        // Along a ray a penumbra only widens, and a globe's far depth is least at a corner.
        let depth = bases.map(|base| surface.far_depth(base)).into_iter().fold(f64::INFINITY, f64::min);
        let patch = Patch::around(bases.map(|base| surface.point(base, depth)));
        let start = casters.len();
        for slot in from..start {
            if self.stage.casters[casters[slot]].touches(&patch, 0.0) {
                casters.push(casters[slot]);
            }
        }
        if casters.len() > start && size == UVec2::ONE {
            self.emit(at, &patch, &casters[start..]);
        } else if casters.len() > start {
            let cut = if size.x >= size.y { UVec2::X } else { UVec2::Y } * (size / 2);
            let kept = UVec2::select(cut.cmpgt(UVec2::ZERO), cut, size);
            self.bin(at, kept, casters, start);
            self.bin(at + cut, size - cut, casters, start);
        }
        casters.truncate(start);
    }

    fn emit(&mut self, at: UVec2, patch: &Patch, casters: &[usize]) {
        let (all, surface) = (&self.stage.casters, &self.stage.surface);
        let round = |&index: &usize| -> bool {
            matches!(&all[index].blocker, Blocker::Ellipsoid(shape, None, _) if shape.radius == shape.polar)
        };
        let apart = |last: usize| -> bool {
            casters[..last].iter().all(|&other| all[other].is_apart(&all[casters[last]], patch, surface))
        };
        let simple = self.stage.star_sin() < SMALL_STAR && casters.iter().all(round) && (1..casters.len()).all(apart);
        let painter = if simple {
            casters.len().min(2)
        } else {
            let kind =
                |&index: &usize| -> usize { self.work.casters[self.first_caster as usize + index].kind as usize };
            3 + casters.iter().map(kind).max().unwrap_or(0)
        };
        let work = &mut *self.work;
        let (job, first, count) = (work.jobs.len() as u32, work.lists.len() as u32, casters.len() as u32);
        work.tiles[painter].push(Tile { place: at.x | at.y << 16, job, first, count });
        work.lists.extend(casters.iter().map(|&index| self.first_caster + index as u32));
        self.shaded[(at.y * self.width + at.x) as usize] = true;
    }
}
