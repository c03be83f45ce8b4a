//! Measures how far pictures of light are from the reference.
//!
//! A pixel's error is how far it lies outside the range that the reference takes within one pixel of it, in the worst
//! of red, green and blue. Tracing every pixel would take minutes, so it works in two passes:
//!
//! 1. *Scan* pixels all over the picture, and where it changes, with a few rays each.
//! 2. *Measure* some of them with many rays: shadowed ones, lit ones, and those that look most wrong.
//!
//! Pixels on a body's edge are left out, since the picture and the reference may see different surfaces there. That is
//! decided from the geometry alone, before any light is compared.

use std::collections::HashSet;

use antumbra::Reference;
use glam::{DVec2, DVec3, IVec2, UVec2};
use image::Rgb32FImage;

use crate::{
    frame::render_frame::RenderFrame,
    scene::{components::entity_of, pick::Hit, world::Scene},
};

/// The scan takes one pixel in this many, within `SCANNED`, and a fifth as many again where the picture changes.
const SCAN_SPACING: usize = 12;
const SCANNED: [usize; 2] = [6000, 16_000];
/// A picture changes where its light differs by more than this from one pixel to the next.
const LEAST_SLOPE: f32 = 0.002;
const SCAN_RAYS: u32 = 48;
/// These are good to 0.002.
const MEASURE_RAYS: u32 = 2048;
/// An error below this is within the rays' own, so the pixels beside it are not traced.
const NEGLIGIBLE: f64 = 0.0025;
/// Above this, the truth is also traced between those pixels, where a shadow that is narrower than one may lie.
const SUSPECT: f64 = 0.02;
const STEPS_PER_PIXEL: i32 = 4;
/// That is dear, so a picture that has erred by as much in this many pixels gets it no more.
const MOST_FAULTS: usize = 8;
/// The sine of 6°. Under a lower star a surface is too dim to judge.
const LOWEST_STAR: f64 = 0.11;

// How many scanned pixels of each sort are measured.
const PENUMBRA_PIXELS: usize = 400;
const UMBRA_PIXELS: usize = 100;
const LIT_PIXELS: usize = 200;
const MOST_WRONG_PIXELS: usize = 60;
const STEEPEST_PIXELS: usize = 30;

const CORNERS: [[i32; 2]; 4] = [[-1, -1], [1, 1], [1, -1], [-1, 1]];
const SIDES: [[i32; 2]; 4] = [[-1, 0], [1, 0], [0, -1], [0, 1]];

/// How far one picture is from the reference.
#[derive(Clone, Copy, Debug, Default)]
pub struct Errors {
    /// In 99% of the shadowed pixels.
    pub p99: f64,
    /// In the worst pixel that was found, shadowed or not.
    pub max: f64,
}

/// What the pictures show. The scene and the reference must be at the frame's moment.
pub struct Truth<'a> {
    pub scene: &'a Scene,
    pub frame: &'a RenderFrame,
    pub reference: Reference<'a>,
}

impl Truth<'_> {
    fn light(&self, hit: &Hit, rays: u32) -> DVec3 {
        // The reference knows every body that can be hit. Were it not so, no picture would pass.
        self.scene.reference_light(&self.reference.with_rays(rays), hit).unwrap_or(DVec3::INFINITY)
    }

    /// The least and the greatest light within one pixel of a pixel.
    fn extremes_about(&self, pixel: UVec2) -> Vec<DVec3> {
        let steps = -STEPS_PER_PIXEL..=STEPS_PER_PIXEL;
        let offsets = steps.clone().flat_map(|y| steps.clone().map(move |x| IVec2::new(x, y).as_dvec2()));
        let places = offsets.map(|offset| pixel.as_dvec2() + offset / f64::from(STEPS_PER_PIXEL));
        let hits = places.filter_map(|place| surface_behind(self.scene, self.frame, place));
        let mut rough: Vec<(f64, Hit)> = hits.map(|hit| (self.light(&hit, SCAN_RAYS).y, hit)).collect();
        rough.sort_by(|a, b| a.0.total_cmp(&b.0));
        rough.first().into_iter().chain(rough.last()).map(|(_, hit)| self.light(hit, MEASURE_RAYS)).collect()
    }

    /// The surface behind a pixel, if the pixels at its corners show the same one.
    fn inner_surface(&self, pixel: UVec2) -> Option<Hit> {
        let hit = judged_surface(self.scene, self.frame, pixel.into())?;
        let shows_the_same = |step: [i32; 2]| -> bool {
            let other = judged_surface(self.scene, self.frame, beside(pixel, step).into());
            other.is_some_and(|other| other.body == hit.body && other.part == hit.part)
        };
        CORNERS.into_iter().all(shows_the_same).then_some(hit)
    }
}

fn beside(pixel: UVec2, step: [i32; 2]) -> UVec2 {
    pixel.saturating_add_signed(IVec2::from(step))
}

/// `pixel` may lie between whole ones.
fn surface_behind(scene: &Scene, frame: &RenderFrame, pixel: DVec2) -> Option<Hit> {
    let centre = pixel + 0.5;
    let ray = (frame.eye.ray_from_pixel() * centre.extend(1.0)).normalize();
    let near_ray = |body: &&antumbra::Body| -> bool {
        let aside = (DVec3::from(body.position) - frame.eye.position).cross(ray);
        body.star.is_some() || aside.length_squared() <= (1.1 * body.bound()).powi(2)
    };
    scene.pick(&frame.eye, centre, frame.bodies.iter().filter(near_ray).map(|body| entity_of(body.id)))
}

/// The surface behind a pixel, unless it is a star's, or has a star low over its horizon.
pub fn judged_surface(scene: &Scene, frame: &RenderFrame, pixel: [u32; 2]) -> Option<Hit> {
    let hit = surface_behind(scene, frame, UVec2::from(pixel).as_dvec2())?;
    let stars_are_high = scene.stars.iter().all(|&star| scene.star_altitude(star, &hit) > LOWEST_STAR);
    (stars_are_high && !scene.is_star(hit.body)).then_some(hit)
}

fn light_in(picture: &Rgb32FImage, pixel: UVec2) -> DVec3 {
    picture[(pixel.x, pixel.y)].0.map(f64::from).into()
}

/// The change in green per pixel. `pixel` is not on the picture's border.
fn slope_in(picture: &Rgb32FImage, UVec2 { x, y }: UVec2) -> f32 {
    let across = picture[(x + 1, y)][1] - picture[(x - 1, y)][1];
    let down = picture[(x, y + 1)][1] - picture[(x, y - 1)][1];
    across.hypot(down) / 2.0
}

/// The pixels to scan. Any run of them is spread over the whole picture.
fn scan_pixels(pictures: &[Rgb32FImage]) -> Vec<UVec2> {
    let inner = pictures.first().map_or(UVec2::ZERO, |picture| UVec2::from(picture.dimensions()));
    let inner = inner.saturating_sub(UVec2::splat(2));
    let area = inner.element_product() as usize;
    let count = (area / SCAN_SPACING).clamp(SCANNED[0], SCANNED[1]).min(area);
    // Steps by the plastic number and its square cover a square evenly.
    let step = DVec2::new(0.754_877_666_2, 0.569_840_291);
    let even = (1..=count).map(|number| ((step * number as f64).fract() * inner.as_dvec2()).as_uvec2() + 1);

    let all = (1..=inner.y).flat_map(|y| (1..=inner.x).map(move |x| UVec2::new(x, y)));
    let changes = |&pixel: &UVec2| -> bool { pictures.iter().any(|picture| slope_in(picture, pixel) > LEAST_SLOPE) };
    let mut changing: Vec<UVec2> = all.filter(changes).collect();
    // Multiplying by 2³² over the golden ratio shuffles them.
    changing.sort_by_cached_key(|pixel| (pixel.y * inner.x + pixel.x).wrapping_mul(0x9e37_79b9));
    changing.truncate(count / 5);

    let mut seen = HashSet::new();
    even.chain(changing).filter(|&pixel| seen.insert(pixel)).collect()
}

/// A scanned pixel.
#[derive(Clone, Copy)]
struct Sample {
    pixel: UVec2,
    hit: Hit,
    /// The reference's light, from a few rays.
    rough: DVec3,
}

impl Sample {
    fn is_lit(&self) -> bool {
        self.rough.y > 1.0 - 1e-9
    }

    fn is_dark(&self) -> bool {
        self.rough.y == 0.0
    }
}

/// A pixel to measure.
#[derive(Clone, Copy)]
struct Chosen {
    sample: Sample,
    /// Whether it is one of the fair sample of shadowed pixels, over which the percentile is taken.
    in_percentile: bool,
}

/// Judges several pictures of one frame on the same pixels, a pixel at a time, so that a window stays alive meanwhile.
pub struct Judge {
    pictures: Vec<Rgb32FImage>,
    to_scan: Vec<UVec2>,
    scanned: usize,
    samples: Vec<Sample>,
    /// Filled once the scan is over.
    chosen: Vec<Chosen>,
    /// For each of `chosen` so far, each picture's error.
    errors: Vec<Vec<f64>>,
}

impl Judge {
    pub fn new(pictures: Vec<Rgb32FImage>) -> Self {
        let to_scan = scan_pixels(&pictures);
        Self { pictures, to_scan, scanned: 0, samples: Vec::new(), chosen: Vec::new(), errors: Vec::new() }
    }

    /// From 0 to 1. Each pass is half of it.
    pub fn progress(&self) -> f64 {
        if self.scanned < self.to_scan.len() {
            0.5 * self.scanned as f64 / self.to_scan.len() as f64
        } else if self.errors.len() < self.chosen.len() {
            0.5 + 0.5 * self.errors.len() as f64 / self.chosen.len() as f64
        } else {
            1.0
        }
    }

    /// Scans or measures one more pixel.
    pub fn step(&mut self, truth: &Truth) {
        if let Some(&pixel) = self.to_scan.get(self.scanned) {
            let sample =
                truth.inner_surface(pixel).map(|hit| Sample { pixel, hit, rough: truth.light(&hit, SCAN_RAYS) });
            self.samples.extend(sample);
            self.scanned += 1;
            if self.scanned == self.to_scan.len() {
                self.chosen = self.choose();
            }
        } else if let Some(chosen) = self.chosen.get(self.errors.len()) {
            self.errors.push(self.measure(&chosen.sample, truth));
        }
    }

    fn choose(&self) -> Vec<Chosen> {
        let samples = self.samples.iter().copied();
        let penumbra = samples.clone().filter(|sample| !sample.is_lit() && !sample.is_dark()).take(PENUMBRA_PIXELS);
        let umbra = samples.clone().filter(Sample::is_dark).take(UMBRA_PIXELS);

        let mut others: Vec<Sample> = samples.filter(Sample::is_lit).take(LIT_PIXELS).collect();
        for picture in &self.pictures {
            let wrongness =
                |sample: &Sample| -> f64 { (light_in(picture, sample.pixel) - sample.rough).abs().max_element() };
            others.extend(self.highest(MOST_WRONG_PIXELS, wrongness));
            others.extend(self.highest(STEEPEST_PIXELS, |sample| slope_in(picture, sample.pixel).into()));
        }

        let shadowed = penumbra.chain(umbra).map(|sample| Chosen { sample, in_percentile: true });
        let others = others.into_iter().map(|sample| Chosen { sample, in_percentile: false });
        let mut seen = HashSet::new();
        shadowed.chain(others).filter(|chosen| seen.insert(chosen.sample.pixel)).collect()
    }

    /// The samples with the highest scores.
    fn highest(&self, count: usize, score: impl Fn(&Sample) -> f64) -> Vec<Sample> {
        let mut scored: Vec<(f64, &Sample)> = self.samples.iter().map(|sample| (score(sample), sample)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.iter().take(count).map(|&(_, sample)| *sample).collect()
    }

    /// Each picture's error at one pixel.
    fn measure(&self, sample: &Sample, truth: &Truth) -> Vec<f64> {
        let errors_outside = |low: DVec3, high: DVec3| -> Vec<f64> {
            let drawn = self.pictures.iter().map(|picture| light_in(picture, sample.pixel));
            drawn.map(|light| (light - light.clamp(low, high)).abs().max_element()).collect()
        };
        let mut low = truth.light(&sample.hit, MEASURE_RAYS);
        let mut high = low;
        for step in CORNERS.into_iter().chain(SIDES) {
            if errors_outside(low, high).iter().all(|&error| error <= NEGLIGIBLE) {
                break;
            }
            if let Some(hit) = surface_behind(truth.scene, truth.frame, beside(sample.pixel, step).as_dvec2()) {
                let light = truth.light(&hit, MEASURE_RAYS);
                low = low.min(light);
                high = high.max(light);
            }
        }
        let faults =
            |picture: usize| -> usize { self.errors.iter().filter(|errors| errors[picture] > SUSPECT).count() };
        let is_suspect = |(picture, error): (usize, f64)| -> bool { error > SUSPECT && faults(picture) < MOST_FAULTS };
        if errors_outside(low, high).into_iter().enumerate().any(is_suspect) {
            for light in truth.extremes_about(sample.pixel) {
                low = low.min(light);
                high = high.max(light);
            }
        }
        errors_outside(low, high)
    }

    /// How many pixels of the scan could be judged.
    #[cfg(test)]
    pub fn judged_pixels(&self) -> usize {
        self.samples.len()
    }

    /// How many shadowed pixels the percentile is taken over.
    pub fn shadowed_pixels(&self) -> usize {
        self.chosen.iter().filter(|chosen| chosen.in_percentile).count()
    }

    /// The errors of the picture with this index. `None` if neither it nor the reference shows a shadow.
    pub fn errors(&self, picture: usize) -> Option<Errors> {
        let all = self.errors.iter().map(|errors| errors[picture]);
        let max = all.clone().fold(0.0, f64::max);
        // The shadowed pixels come first.
        let mut shadowed: Vec<f64> = all.take(self.shadowed_pixels()).collect();
        if shadowed.is_empty() {
            return (max > NEGLIGIBLE).then_some(Errors { p99: max, max });
        }
        shadowed.sort_by(f64::total_cmp);
        let rank = 0.99 * (shadowed.len() - 1) as f64;
        let below = shadowed[rank.floor() as usize];
        let above = shadowed[rank.ceil() as usize];
        Some(Errors { p99: below + (above - below) * rank.fract(), max })
    }
}
