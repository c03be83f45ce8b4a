//! Turns a swarm of *specks*, casters smaller than the star's disc, into dust: points that hide an area.
//!
//! A texel pays about 150 turns of a loop for an outline and one for a mote. Thousands of outlines would keep a GPU's
//! thread for milliseconds, and lavapipe ends all of a shader's loops after 65,535 turns.

use std::{collections::BTreeMap, f64::consts::TAU};

use glam::{DMat3, DVec2, DVec3};

use crate::{
    outline::{Loop, spans},
    shadow::fit::{
        caster::{Blocker, Caster},
        coverage::GRAINS,
        lineup::Lineup,
        surface::Geometry,
    },
};

/// Fewer specks are painted like any caster, which also counts their overlap with larger ones exactly.
const FEWEST: usize = 128;
/// Larger ones, up to the size of the disc, become dust only where this many outlines could reach one tile.
const CROWD: usize = 192;
/// A shell holds the specks whose distances are within 12% of its middle, so that a mote can stand at their mean.
const SHELLS_PER_OCTAVE: f64 = 3.0;
/// A cell is measured along this many lines from each of `BEARINGS` points of the star.
const LINES: f64 = 8.0;
const BEARINGS: u32 = 4;
/// Those points lie at the mean radius of the Sun's light. Specks in a file overlap less from there than from the centre.
const MEAN_RADIUS: f64 = 0.63;
/// The corners of a polygon that stands for an ellipsoid.
const CORNERS: u32 = 12;

/// What the specks of one shell cover in one cell, with their overlaps counted once.
#[derive(Clone, Copy)]
pub(crate) struct Mote {
    pub shell: i32,
    pub centre: DVec3,
    pub area: f64,
}

/// The width of a shell's cells.
pub(crate) fn cell_of(shell: i32) -> f64 {
    (f64::from(shell) / SHELLS_PER_OCTAVE).exp2()
}

/// For each caster, its shell if it is to be dust.
pub(crate) fn shells(lineup: &Lineup) -> Vec<Option<i32>> {
    let surface = &lineup.surface;
    let blur = |caster: &Caster| -> f64 {
        let opaque =
            matches!(caster.blocker, Blocker::Outline(..) | Blocker::Ellipsoid(_, None, _)) && lineup.ground.is_none();
        match surface.kind {
            _ if !opaque || caster.cone.axis.z > -0.5 => 0.0,
            Geometry::Volume => caster.blur(DVec3::ZERO, surface.bound),
            _ => surface.distance(caster.centre()) * caster.star_sin,
        }
    };
    let all = lineup.casters.iter().map(|caster| (caster, blur(caster)));
    let tiny = |&(caster, blur): &(&Caster, f64)| -> bool { caster.bound() * GRAINS < blur };
    let small = |&(caster, blur): &(&Caster, f64)| -> bool {
        caster.bound() < blur && matches!(caster.blocker, Blocker::Outline(..))
    };
    let crowded = lineup.casters.len() >= CROWD && densest(all.clone().filter(small)) >= CROWD;
    let dusty = crowded || all.clone().filter(tiny).count() >= FEWEST;
    let shell = |one: (&Caster, f64)| -> Option<i32> {
        (dusty && (tiny(&one) || (crowded && small(&one))))
            .then(|| (SHELLS_PER_OCTAVE * (one.1 / GRAINS).log2()).floor() as i32)
    };
    all.map(shell).collect()
}

/// The most casters with like blurs in a square about as wide as a tile sees: the disc, and 16 texels of 0.1 blur.
fn densest<'a>(casters: impl Iterator<Item = (&'a Caster, f64)>) -> usize {
    let mut counts: BTreeMap<[i64; 3], usize> = BTreeMap::new();
    for (caster, blur) in casters {
        let octave = blur.log2().round();
        let bucket = (caster.centre() / (1.2 * octave.exp2())).floor().with_z(octave).as_i64vec3();
        (0..9).for_each(|near| *counts.entry([bucket.x + near % 3, bucket.y + near / 3, bucket.z]).or_default() += 1);
    }
    counts.into_values().max().unwrap_or(0)
}

/// The specks of one slice, by their shells, each with its loops in the light frame.
#[derive(Default)]
pub(crate) struct Swarm<'a>(BTreeMap<i32, Vec<(&'a Caster, Vec<Loop>)>>);

impl<'a> Swarm<'a> {
    /// `slabs` are those of a mesh or a sheet.
    pub fn add(&mut self, shell: i32, caster: &'a Caster, slabs: Vec<Vec<Loop>>) {
        let specks = self.0.entry(shell).or_default();
        specks.extend(slabs.into_iter().map(|loops| (caster, loops)));
        if let Blocker::Ellipsoid(shape, ..) = &caster.blocker {
            let (light_from_unit, turn) = (shape.unit_from_light().inverse(), TAU / f64::from(CORNERS));
            let corner = |number: u32| -> DVec3 {
                let of_equal_area = DVec2::from_angle(turn * f64::from(number)) * (turn / turn.sin()).sqrt();
                caster.centre() + light_from_unit * of_equal_area.extend(0.0)
            };
            specks.push((caster, vec![(0..CORNERS).map(corner).collect()]));
        }
    }

    /// In the order of their shells.
    pub fn motes(&self) -> Vec<Mote> {
        self.0.iter().flat_map(|(&shell, specks)| motes_of(shell, specks)).collect()
    }
}

fn motes_of(shell: i32, specks: &[(&Caster, Vec<Loop>)]) -> Vec<Mote> {
    let Some((first, _)) = specks.first() else { return Vec::new() };
    // In cells, and askew, so that few rows of a formation lie along a line.
    let light_from_scan = DMat3::from_rotation_z(0.4) * cell_of(shell);
    let scan_from_light = light_from_scan.inverse();
    let mut cells: BTreeMap<[i64; 2], (f64, DVec3)> = BTreeMap::new();
    for bearing in (0..BEARINGS).map(|bearing| (f64::from(bearing) + 0.5) / f64::from(BEARINGS)) {
        // Each is a line's number, where it is covered, and the way from there back to the speck.
        let mut covered: Vec<(i64, [f64; 2], DVec3)> = Vec::new();
        for (caster, loops) in specks {
            let aside = DVec2::from_angle(TAU * bearing) * (MEAN_RADIUS * caster.star_sin);
            let ray = aside.extend(0.0) - caster.cone.axis;
            let slide = |point: DVec3| -> DVec3 { ray * ((point.z - first.centre().z) / ray.z) };
            let flatten = |&corner: &DVec3| -> DVec3 {
                scan_from_light * (corner - first.centre() - slide(corner)) - DVec3::Y * (bearing / LINES)
            };
            let flat: Vec<Loop> = loops.iter().map(|path| path.iter().map(flatten).collect()).collect();
            let back = slide(caster.centre());
            covered.extend(spans(&flat, LINES.recip()).into_iter().map(|(line, ends)| (line, ends, back)));
        }
        covered.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1[0].total_cmp(&b.1[0])));
        for line in covered.chunk_by(|a, b| a.0 == b.0) {
            let (y, mut left) = ((line[0].0 as f64 + 0.5 + bearing) / LINES, f64::MIN);
            for &(_, [from, to], back) in line {
                left = left.max(from);
                while left < to {
                    let right = to.min((left.floor() + 1.0).max(left.next_up()));
                    let (length, moment) = cells.entry([y.floor() as i64, left.floor() as i64]).or_default();
                    *length += right - left;
                    *moment += (light_from_scan * DVec3::new((left + right) / 2.0, y, 0.0) + back) * (right - left);
                    left = right;
                }
            }
        }
    }
    let strip = cell_of(shell).powi(2) / (LINES * f64::from(BEARINGS));
    let mote = |(length, moment): (f64, DVec3)| -> Mote {
        Mote { shell, centre: first.centre() + moment / length, area: length * strip }
    };
    cells.into_values().map(mote).collect()
}
