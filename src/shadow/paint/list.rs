//! What the slice pass is to paint: tiles, each with the casters whose shadows reach it.
//!
//! The structs mirror `shaders/paint/tiles.wgsl`. Positions count from the surface point at the fit's focus, in the
//! light frame, and whatever would cancel in f32 is worked out here.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DQuat, DVec3};

use super::{
    dust::{Mote, cell_of},
    painter::Painter,
};
use crate::{
    outline::{Loop, Triangle, sides},
    shadow::{
        cache::allocator::{Rect, TILE},
        fit::{
            caster::{Blocker, Caster},
            lineup::Lineup,
            surface::{Geometry, VOLUME_PLANES},
        },
        terrain::Terrain,
    },
};

/// Past this length of `PaintList::data`, half of what wgpu binds by default, tiles share their casters' whole outlines.
const MOST_TRIMMED: usize = 4 << 20;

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

#[derive(Clone, Default)]
pub(crate) struct PaintList {
    pub jobs: Vec<Job>,
    pub casters: Vec<GpuCaster>,
    /// For each of `Painter::ALL`.
    pub tiles: [Vec<Tile>; Painter::ALL.len()],
    /// Runs of places in `casters`, one run per tile, and runs of places of triangles in `data`.
    pub lists: Vec<u32>,
    /// Ring steps, outline edges, triangles, motes, terrains, limbs and tables of refracted light.
    pub data: Vec<[f32; 4]>,
    /// Those whose levels it reads, which lie one after the other.
    pub terrains: Vec<Terrain>,
}

/// The rows of a linear map, each with a part of `offset` at its end.
fn rows(map: DMat3, offset: DVec3) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|row| map.row(row).extend(offset[row]).as_vec4().into())
}

impl PaintList {
    pub fn clear(&mut self) {
        self.jobs.clear();
        self.casters.clear();
        self.tiles.iter_mut().for_each(Vec::clear);
        self.lists.clear();
        self.data.clear();
        self.terrains.clear();
    }

    pub fn texels(&self) -> u64 {
        self.tiles.iter().map(|tiles| tiles.len() as u64 * u64::from(TILE * TILE)).sum()
    }

    pub fn add_caster(&mut self, caster: &Caster, loops: &[Loop], origin: DVec3, lineup: &Lineup) {
        let from_centre = origin - caster.centre();
        let first = self.data.len();
        let mut gpu =
            GpuCaster { sphere: (-from_centre).extend(caster.bound()).as_vec4().into(), ..Zeroable::zeroed() };
        let unit_from_light = match &caster.blocker {
            _ if let Some(terrain) = lineup.horizon(caster) => {
                (gpu.kind, gpu.clearance) = (5, f32::from(caster.is_own_terrain()));
                self.add_land(terrain, caster.light_from_body, from_centre);
                DMat3::IDENTITY
            }
            _ if !loops.is_empty() => {
                gpu.kind = 2;
                self.add_edges(loops, origin);
                DMat3::IDENTITY
            }
            Blocker::Ellipsoid(shape, refraction, depth) => {
                gpu.stretch = (shape.radius / shape.polar).max(shape.polar / shape.radius) as f32;
                let unit_from_light = shape.unit_from_light();
                gpu.clearance = ((unit_from_light * from_centre).length_squared() - 1.0) as f32;
                if let Some(refraction) = refraction {
                    let distance = (unit_from_light * from_centre).length() * shape.radius;
                    let glow =
                        refraction.glow(shape.radius, *depth, distance, lineup.star_sin(), lineup.limb_darkening);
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
                DMat3::IDENTITY
            }
        };
        gpu.rows = rows(unit_from_light, unit_from_light * from_centre);
        (gpu.first, gpu.count) = (first as u32, (self.data.len() - first) as u32);
        self.casters.push(gpu);
    }

    /// `anchor` counts from the terrain's centre. Returns its place in `data`.
    pub fn add_land(&mut self, terrain: &Terrain, light_from_body: DMat3, anchor: DVec3) -> u32 {
        if !self.terrains.contains(terrain) {
            self.terrains.push(terrain.clone());
        }
        let first = self.terrains.iter().take_while(|&other| other != terrain).map(Terrain::kib).sum();
        self.data.extend(terrain.land(DQuat::from_mat3(&light_from_body).into(), anchor.into(), first));
        self.data.len() as u32 - 7
    }

    /// The place of a caster that is drawn as this limb, whose points are at even bearings.
    pub fn add_limb(&mut self, caster: &Caster, limb: &[DVec3], origin: DVec3) -> u32 {
        let (first, count) = (self.data.len() as u32, limb.len() as u32);
        self.data.extend(limb.iter().map(|point| (point - origin).extend(0.0).as_vec4().to_array()));
        let spoke = |point: &DVec3| -> DVec3 { (point - caster.centre()).reject_from_normalized(caster.cone.axis) };
        let x = spoke(&limb[0]).normalize();
        self.casters.push(GpuCaster {
            rows: rows(DMat3::from_cols(x, x.cross(caster.cone.axis), DVec3::ZERO).transpose(), DVec3::ZERO),
            sphere: (caster.centre() - origin).extend(caster.bound()).as_vec4().into(),
            clearance: 0.999 * limb.iter().map(|point| spoke(point).length()).fold(f64::INFINITY, f64::min) as f32,
            first,
            count,
            ..Zeroable::zeroed()
        });
        self.casters.len() as u32 - 1
    }

    fn add_edges(&mut self, loops: &[Loop], origin: DVec3) {
        let place = |corner: &DVec3| -> [f32; 4] { (corner - origin).extend(0.0).as_vec4().into() };
        self.data.extend(loops.iter().flat_map(|path| sides(path)).flat_map(|(from, to)| [place(from), place(to)]));
    }

    /// Returns its place in `data`.
    pub fn add_triangle(&mut self, triangle: Triangle, origin: DVec3) -> u32 {
        self.data.extend(triangle.map(|corner| (corner - origin).extend(0.0).as_vec4().to_array()));
        self.data.len() as u32 - 3
    }

    /// The place of a caster that is the same, but is drawn as the triangles in `lists[first..]`, from points that
    /// are moved toward the star by `lift`.
    pub fn faceted(&mut self, place: u32, first: u32, lift: f64) -> u32 {
        let count = self.lists.len() as u32 - first;
        self.casters.push(GpuCaster { kind: 3, first, count, clearance: lift as f32, ..self.casters[place as usize] });
        self.casters.len() as u32 - 1
    }

    /// The place of a caster that is these motes of one shell.
    pub fn dust(&mut self, motes: &[Mote], origin: DVec3) -> u32 {
        let (first, count, clearance) = (self.data.len() as u32, motes.len() as u32, cell_of(motes[0].shell) as f32);
        self.data.extend(motes.iter().map(|mote| (mote.centre - origin).extend(mote.area).as_vec4().to_array()));
        self.casters.push(GpuCaster { kind: 4, first, count, clearance, ..Zeroable::zeroed() });
        self.casters.len() as u32 - 1
    }

    /// Whether it has grown so long that tiles should share their casters' whole outlines.
    pub fn is_crammed(&self) -> bool {
        self.data.len() + self.lists.len() / 4 > MOST_TRIMMED
    }

    /// The place of a caster that is the same but for its loops. With little to gain, that is its own.
    pub fn trimmed(&mut self, place: u32, loops: &[Loop], origin: DVec3) -> u32 {
        let (whole, count) = (self.casters[place as usize], 2 * loops.iter().map(Vec::len).sum::<usize>() as u32);
        if count == 0 || 4 * count > 3 * whole.count || self.is_crammed() {
            return place;
        }
        self.casters.push(GpuCaster { first: self.data.len() as u32, count, ..whole });
        self.add_edges(loops, origin);
        self.casters.len() as u32 - 1
    }
}

impl Job {
    /// The same for texels on the terrain at `land` in `data`. Their rays have these axes, and start `near` ahead.
    pub fn on_ground(mut self, axes: DMat3, near: f64, land: u32) -> Self {
        (self.kind, self.axes, self.depths) = (4, rows(axes.transpose(), DVec3::ZERO), [0.0; 2]);
        (self.source[3], self.corner[2]) = (near as f32, land);
        self
    }

    pub fn new(lineup: &Lineup, origin: DVec3, base_from_texel: DMat3, rect: Rect) -> Self {
        let surface = &lineup.surface;
        let (kind, axes, depths) = match surface.kind {
            Geometry::Globe { unit_from_light, shells: [low, high], .. } => {
                let unit = unit_from_light * origin;
                (0, rows(unit_from_light, unit), [high, low].map(|shell| unit.length_squared() - shell * shell))
            }
            Geometry::Plane { axes, .. } => (1, rows(axes.transpose(), DVec3::ZERO), [0.0; 2]),
            Geometry::Volume if lineup.skin.is_some() => {
                (3, rows(DMat3::IDENTITY / surface.bound, DVec3::ZERO), [0.0; 2])
            }
            Geometry::Volume => (2, Default::default(), [1.0, -1.0].map(|side| side * VOLUME_PLANES * surface.bound)),
        };
        let sin = lineup.star_sin().min(0.9);
        let law = lineup.limb_darkening.projected(sin / (1.0 - sin * sin).sqrt());
        Self {
            base_from_texel: rows(base_from_texel, DVec3::ZERO),
            axes,
            star: (lineup.star.centre - origin).extend(lineup.star.radius).as_vec4().into(),
            source: (DVec3::Z * surface.source - origin).extend(1.0 - origin.z / surface.source).as_vec4().into(),
            depths: depths.map(|depth| depth as f32),
            kind,
            layer: rect.layer,
            corner: [rect.origin.x * TILE, rect.origin.y * TILE, 0, 0],
            law: law.map(|term| term.extend(0.0).as_vec4().into()),
        }
    }
}
