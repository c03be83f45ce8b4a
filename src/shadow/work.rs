//! Turns a slice into work for the slice pass: tiles, each with the casters whose shadows reach it.
//!
//! The structs mirror `shaders/slice.wgsl`. Positions count from the surface point at the fit's focus, in the
//! light frame, and whatever would cancel in f32 is worked out here.

mod binner;
mod trim;

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3, UVec2};

use self::binner::Binner;
use super::{
    Redraw,
    allocator::{Rect, TILE},
    caster::{Blocker, Caster, Outlined},
    fit::Fit,
    stage::Stage,
    surface::{Kind, VOLUME_PLANES},
};
use crate::outline::{Loop, sides, simplify};

/// Past this length of `Work::data`, half of what wgpu binds by default, tiles share their casters' whole outlines.
const MOST_TRIMMED: usize = 4 << 20;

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
        let mut loops = vec![Vec::new(); stage.casters.len()];
        for ((caster, &tolerance), loops) in stage.casters.iter().zip(tolerances).zip(&mut loops) {
            if let Blocker::Outline(source, scale) = &caster.blocker {
                let outline = Outline::reuse(&mut last, caster, source, *scale, tolerance);
                let place = |corner: &DVec3| -> DVec3 { caster.light_from_body * *corner * *scale + caster.centre() };
                loops.extend(outline.loops.iter().map(|path| path.iter().map(place).collect::<Loop>()));
                canvas.outlines.push(outline);
            }
            self.add_caster(caster, loops, origin, stage);
        }

        let count = rect.size.element_product() as usize;
        let mut binner = Binner {
            stage,
            base_from_texel,
            focus: fit.focus,
            origin,
            first_caster,
            loops,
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

    fn add_caster(&mut self, caster: &Caster, loops: &[Loop], origin: DVec3, stage: &Stage) {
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
            Blocker::Outline(..) => {
                gpu.kind = 2;
                self.add_edges(loops, origin);
                DMat3::IDENTITY
            }
        };
        gpu.rows = rows(unit_from_light, unit_from_light * from_centre);
        (gpu.first, gpu.count) = (first as u32, (self.data.len() - first) as u32);
        self.casters.push(gpu);
    }

    fn add_edges(&mut self, loops: &[Loop], origin: DVec3) {
        let place = |corner: &DVec3| -> [f32; 4] { (corner - origin).extend(0.0).as_vec4().into() };
        self.data.extend(loops.iter().flat_map(|path| sides(path)).flat_map(|(from, to)| [place(from), place(to)]));
    }

    /// The place of a caster that is the same but for its loops. With little to gain, that is its own.
    fn trimmed(&mut self, place: u32, loops: &[Loop], origin: DVec3) -> u32 {
        let (whole, count) = (self.casters[place as usize], 2 * loops.iter().map(Vec::len).sum::<usize>() as u32);
        if count == 0 || 4 * count > 3 * whole.count || self.data.len() > MOST_TRIMMED {
            return place;
        }
        self.casters.push(GpuCaster { first: self.data.len() as u32, count, ..whole });
        self.add_edges(loops, origin);
        self.casters.len() as u32 - 1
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
