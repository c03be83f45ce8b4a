//! Merges a swarm of casters that are smaller than the star's disc into *dust*: points that each hide an area. Its
//! painter is `shaders/paint/dust.wgsl`.
//!
//! The casters are sorted into layers by their distance, and each layer is cut into cells. What the casters cover of a
//! cell, with their overlaps counted once, becomes one point.
//!
//! A texel pays about 150 turns of a loop for an outline and one for a point. Thousands of outlines would keep a GPU's
//! thread for milliseconds, and lavapipe ends all of a shader's loops after 65,535 turns.

use std::{collections::BTreeMap, f64::consts::TAU};

use bytemuck::Zeroable;
use glam::{DMat3, DVec2, DVec3};

use super::{
    Caster,
    outline::{Outline, SCAN_ANGLE},
};
use crate::{
    outline::{Loop, spans},
    shadow::{
        bin::tile::TileBuilder,
        fit::detail::{Detail, GRAINS},
        geometry::column::Column,
        paint::{
            chords::CHORDS_PER_PASS,
            structs::{GpuCaster, KIND_DUST},
        },
    },
};

/// A tile with dust has two passes for each row of the painter's grid of what solid casters hide.
pub(crate) const CHORDS: u32 = 16 * CHORDS_PER_PASS;
/// Fewer tiny casters are painted one by one, which also counts their overlap with larger ones exactly.
const FEWEST_TINY: usize = 128;
/// Larger meshes, up to the size of the disc, become dust only where this many could reach one tile.
const FEWEST_CROWDED: usize = 192;
/// A layer holds the casters whose distances are within 12% of its middle, so that a point can stand at their mean.
const LAYERS_PER_OCTAVE: f64 = 3.0;
const LAYER_DEPTH: f64 = 0.12;
/// With smaller cells, a tile would have more points of an intricate caster than edges of its halftone.
const LEAST_CELL_PIXELS: f64 = 0.3;
/// A cell is measured along this many lines from each of `BEARINGS` points of the star.
const LINES: f64 = 8.0;
const BEARINGS: u32 = 4;
/// Those points lie at the mean radius of the Sun's light. Casters in a row overlap less from there
/// than from its centre.
const MEAN_RADIUS: f64 = 0.63;

/// What the casters of one layer cover in one cell.
#[derive(Clone, Copy)]
pub(crate) struct DustPoint {
    layer: i32,
    centre: DVec3,
    area: f64,
}

impl DustPoint {
    pub fn reaches(&self, column: &Column) -> bool {
        // It reaches past the star's rim by half a cell, which is a sixteenth of the disc's radius.
        column.outcode(self.centre, 1.07 * (self.centre.z - column.bottom)) == 0
    }
}

fn cell_width(layer: i32) -> f64 {
    (f64::from(layer) / LAYERS_PER_OCTAVE).exp2()
}

/// Adds one caster to a tile for each layer of these points, which are in the order of their layers.
pub(crate) fn add_to_tile(points: &[DustPoint], tile: &mut TileBuilder) {
    for layer in points.chunk_by(|a, b| a.layer == b.layer) {
        let origin = tile.origin;
        let gpu = GpuCaster {
            kind: KIND_DUST,
            items: tile.list.push_data(layer.iter().map(|point| (point.centre - origin).extend(point.area))),
            cell_width: cell_width(layer[0].layer) as f32,
            ..Zeroable::zeroed()
        };
        let index = tile.list.push_caster(gpu);
        tile.add(index);
    }
}

fn may_be_dust(caster: &Caster) -> bool {
    let refracts = caster.as_round().is_some_and(|round| round.refraction.is_some());
    !refracts && !caster.kind().is_translucent() && caster.at.cone.axis.z <= -0.5
}

fn layer_of(half_penumbra: f64) -> i32 {
    (LAYERS_PER_OCTAVE * (half_penumbra / GRAINS).log2()).floor() as i32
}

/// The layer of one caster that is a swarm by itself: an intricate sheet, under a wide penumbra.
/// It may take that outline from `known`, and leaves it there.
pub(crate) fn layer_of_intricate(
    caster: &Caster,
    half_penumbra: f64,
    detail: Detail,
    known: &mut Vec<Outline>,
) -> Option<i32> {
    let is_soft = half_penumbra / GRAINS > LEAST_CELL_PIXELS * detail.pixel;
    let is_in_one_layer = caster.bound() * caster.at.star_sin < LAYER_DEPTH * half_penumbra;
    // A mesh's outline may be long only because its faces lie over each other, and dust leaves no true umbra.
    let is_sheet = caster.as_mesh().is_none();
    if !(is_sheet && is_soft && is_in_one_layer && may_be_dust(caster)) {
        return None;
    }
    let outline = caster.kind().outline(&caster.at, detail, known)?;
    let layer = outline.is_intricate.then(|| layer_of(half_penumbra));
    known.push(outline);
    layer
}

/// For each caster, its layer if it is to be dust. `half_penumbra` gives half the width of a caster's
/// penumbra on the surface.
pub(crate) fn choose_layers(casters: &[Caster], half_penumbra: impl Fn(&Caster) -> f64) -> Vec<Option<i32>> {
    let all = casters.iter().map(|caster| (caster, if may_be_dust(caster) { half_penumbra(caster) } else { 0.0 }));
    let is_tiny = |&(caster, half_penumbra): &(&Caster, f64)| -> bool { caster.bound() * GRAINS < half_penumbra };
    let is_small_mesh = |&(caster, half_penumbra): &(&Caster, f64)| -> bool {
        caster.bound() < half_penumbra && caster.as_round().is_none()
    };

    let crowded =
        casters.len() >= FEWEST_CROWDED && most_near_a_tile(all.clone().filter(is_small_mesh)) >= FEWEST_CROWDED;
    let any_dust = crowded || all.clone().filter(is_tiny).count() >= FEWEST_TINY;
    let layer = |entry: (&Caster, f64)| -> Option<i32> {
        let is_dust = any_dust && (is_tiny(&entry) || (crowded && is_small_mesh(&entry)));
        is_dust.then(|| layer_of(entry.1))
    };
    all.map(layer).collect()
}

/// The most casters with like penumbras in a square about as wide as a tile sees: the disc, and 16
/// texels of a tenth of half a penumbra.
fn most_near_a_tile<'a>(casters: impl Iterator<Item = (&'a Caster, f64)>) -> usize {
    let mut counts: BTreeMap<[i64; 3], usize> = BTreeMap::new();
    for (caster, half_penumbra) in casters {
        let octave = half_penumbra.log2().round();
        let bucket = (caster.centre() / (1.2 * octave.exp2())).floor().with_z(octave).as_i64vec3();
        for neighbour in 0..9 {
            *counts.entry([bucket.x + neighbour % 3, bucket.y + neighbour / 3, bucket.z]).or_default() += 1;
        }
    }
    counts.into_values().max().unwrap_or(0)
}

/// A caster with one slab of its outline, in the light frame.
type Member<'a> = (&'a Caster, Vec<Loop>);

/// The casters of one slice that become dust, by their layers.
#[derive(Default)]
pub(crate) struct Swarm<'a>(BTreeMap<i32, Vec<Member<'a>>>);

impl<'a> Swarm<'a> {
    pub fn add(&mut self, layer: i32, caster: &'a Caster, slabs: Vec<Vec<Loop>>) {
        self.0.entry(layer).or_default().extend(slabs.into_iter().map(|loops| (caster, loops)));
    }

    /// In the order of their layers.
    pub fn points(&self) -> Vec<DustPoint> {
        self.0.iter().flat_map(|(&layer, members)| layer_points(layer, members)).collect()
    }
}

/// A covered part of a scan line, in cells.
struct Span {
    line: i64,
    ends: [f64; 2],
    /// From the layer's plane back to the caster.
    to_caster: DVec3,
}

/// What a layer covers, seen from one point of the star and flattened onto the plane through `origin`. `bearing` is a
/// share of a turn. The spans are sorted by their lines and their starts.
fn covered_spans(members: &[Member], origin: DVec3, scan_from_light: DMat3, bearing: f64) -> Vec<Span> {
    let mut found = Vec::new();
    for (caster, loops) in members {
        let aside = DVec2::from_angle(TAU * bearing) * (MEAN_RADIUS * caster.at.star_sin);
        let ray = aside.extend(0.0) - caster.at.cone.axis;
        let from_plane = |point: DVec3| -> DVec3 { ray * ((point.z - origin.z) / ray.z) };
        // Each bearing shifts the lines a little, so that together they sample a cell evenly.
        let flatten = |&corner: &DVec3| -> DVec3 {
            scan_from_light * (corner - origin - from_plane(corner)) - DVec3::Y * (bearing / LINES)
        };
        let flat: Vec<Loop> = loops.iter().map(|path| path.iter().map(flatten).collect()).collect();
        let to_caster = from_plane(caster.centre());
        found.extend(spans(&flat, LINES.recip()).into_iter().map(|(line, ends)| Span { line, ends, to_caster }));
    }
    found.sort_unstable_by(|a, b| a.line.cmp(&b.line).then(a.ends[0].total_cmp(&b.ends[0])));
    found
}

fn layer_points(layer: i32, members: &[Member]) -> Vec<DustPoint> {
    let Some(origin) = members.first().map(|(caster, _)| caster.centre()) else { return Vec::new() };
    let light_from_scan = DMat3::from_rotation_z(SCAN_ANGLE) * cell_width(layer);
    // For each cell, the covered length of its lines, and that times its mean position.
    let mut cells: BTreeMap<[i64; 2], (f64, DVec3)> = BTreeMap::new();
    for number in 0..BEARINGS {
        let bearing = (f64::from(number) + 0.5) / f64::from(BEARINGS);
        let spans = covered_spans(members, origin, light_from_scan.inverse(), bearing);
        for line in spans.chunk_by(|a, b| a.line == b.line) {
            let y = (line[0].line as f64 + 0.5 + bearing) / LINES;
            // `left` only moves right, so overlaps count once.
            let mut left = f64::MIN;
            for span in line {
                left = left.max(span.ends[0]);
                while left < span.ends[1] {
                    let next_cell = (left.floor() + 1.0).max(left.next_up());
                    let right = span.ends[1].min(next_cell);
                    let middle = light_from_scan * DVec3::new((left + right) / 2.0, y, 0.0) + span.to_caster;
                    let (length, moment) = cells.entry([y.floor() as i64, left.floor() as i64]).or_default();
                    *length += right - left;
                    *moment += middle * (right - left);
                    left = right;
                }
            }
        }
    }
    let area_per_length = cell_width(layer).powi(2) / (LINES * f64::from(BEARINGS));
    let point = |(length, moment): (f64, DVec3)| -> DustPoint {
        DustPoint { layer, centre: origin + moment / length, area: length * area_per_length }
    };
    cells.into_values().map(point).collect()
}
