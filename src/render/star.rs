//! Draws of stars, and the last beads of one that a moon covers.

use glam::{DVec2, DVec3, Vec4};

use super::{blocks::WHITE, draw_builder::DrawBuilder, variant::Pass};

/// A star's disc is drawn no brighter than this many white surfaces, which a 16-bit float still holds.
const BRIGHTEST_DISC: f32 = 50.0;
/// The corona is drawn out to this many radii.
const CORONA: f64 = 6.0;
pub const MOST_BEADS: usize = 12;
/// Beads show once less than this share of the disc is left.
const THIN: f64 = 0.012;
const BEARINGS: usize = 1440;

/// A globe before a star's centre. Lengths are angles, in the star's radii.
struct Occluder {
    /// Across the line of sight, toward its centre.
    toward: DVec3,
    apart: f64,
    radius: f64,
    index: usize,
}

impl Occluder {
    /// How far from the star's centre its limb is, at a bearing from `toward`.
    fn edge(&self, bearing: DVec2) -> f64 {
        self.apart * bearing.x + (self.radius.powi(2) - (self.apart * bearing.y).powi(2)).sqrt()
    }
}

impl DrawBuilder<'_> {
    pub fn star(&mut self, index: usize) -> Option<()> {
        let (frame, eye) = (self.frame, self.eye);
        let (glow, law, centre) =
            (frame.looks[index].glow?, frame.bodies[index].star?.limb_darkening, self.frame.offset(index));
        // A disc under a pixel would flicker, and its glare with it.
        let least = if self.list.light_only { 0.0 } else { centre.length() / eye.focal() };
        let radii = frame.radii(index).max(DVec3::splat(least));
        let radiance =
            (frame.irradiance(index, eye.position) * self.scale * centre.length_squared() / (radii.x * radii.x)) as f32;
        let shown = radiance.min(BRIGHTEST_DISC * WHITE);
        let mut draw = self.blank(Pass::Star, centre.length());
        [draw.material.colour, draw.material.star.rim_colour] =
            [1.0, 0.0].map(|mu| (glow.colour * DVec3::from(law.intensity(mu)).as_vec3() * shown).extend(0.0));
        let behind = frame.bodies[index].rings.as_ref().map_or(0.0, |rings| 2.0 * rings.outer() / radii.x) as f32;
        draw.material.star.corona_colour = (glow.colour * (1e-6 * radiance).min(0.01 * shown)).extend(behind);
        self.aim(&mut draw.instance, index, radii, CORONA)?;
        if let Some(occluder) = self.occluder(index).filter(|_| !self.list.light_only) {
            let edges = self.edges(index, &occluder);
            // Of a rough limb, it tells only what the deepest valley hides.
            let valley =
                edges.iter().map(|&edge| (edge - DVec2::X * occluder.apart).length()).fold(occluder.radius, f64::min);
            draw.material.star.occluder = (occluder.toward * occluder.apart).extend(valley).as_vec4();
            self.beads(index, &occluder, &edges);
        }
        self.list.draws.push(draw);
        let pixels = radii.x * eye.focal() / centre.dot(eye.axes.z_axis);
        self.list.discs.push(eye.project(centre)?.extend(pixels).as_vec3().extend(0.8 * shown / WHITE));
        Some(())
    }

    /// The round and airless globe that hides a star's centre, if the two are of a size.
    fn occluder(&self, star: usize) -> Option<Occluder> {
        let frame = self.frame;
        let (ahead, distance) = frame.offset(star).normalize_and_length();
        let unit = (frame.radii(star).x / distance).asin();
        (0..frame.bodies.len()).find_map(|index| {
            let look = &frame.looks[index];
            (look.is_globe() && look.air.is_none() && look.glow.is_none() && look.radii.z == look.radii.x)
                .then_some(())?;
            let (direction, range) = frame.offset(index).normalize_and_length();
            let radius =
                Some(look.radii.x / range).filter(|&sine| sine > 0.5 * unit && range < distance)?.asin() / unit;
            let across = direction.reject_from_normalized(ahead);
            let apart = across.length().atan2(direction.dot(ahead)) / unit;
            let toward = across.normalize_or(ahead.any_orthonormal_vector());
            (apart < radius && radius < 4.0).then_some(Occluder { toward, apart, radius, index })
        })
    }

    /// The points of an occluder's limb from the star's centre, with X toward the occluder's. They go
    /// round, from there.
    fn edges(&self, star: usize, occluder: &Occluder) -> Vec<DVec2> {
        let (frame, (ahead, distance)) = (self.frame, self.frame.offset(star).normalize_and_length());
        let (centre, turn, size) =
            (frame.offset(occluder.index), frame.orientation(occluder.index), frame.radii(star).x / distance);
        // Mountains matter only around the contacts.
        let near = |terrain: &&antumbra::Terrain| -> bool {
            let [lowest, highest] =
                terrain.heights().map(|height| occluder.radius * (1.0 + height / frame.radii(occluder.index).x));
            lowest - occluder.apart < 1.0 && highest - occluder.apart > 0.9
        };
        let Some(terrain) = frame.bodies[occluder.index].shape.as_terrain().filter(near) else {
            let bearing =
                |step: usize| -> DVec2 { DVec2::from_angle(step as f64 * std::f64::consts::TAU / BEARINGS as f64) };
            return (0..BEARINGS).map(bearing).map(|bearing| bearing * occluder.edge(bearing)).collect();
        };
        let seen = |point: [f64; 3]| -> DVec2 {
            let direction = (centre + turn * DVec3::from(point)).normalize() / size;
            DVec2::new(direction.dot(occluder.toward), direction.dot(ahead.cross(occluder.toward)))
        };
        let mut edges: Vec<DVec2> =
            terrain.skyline((turn.inverse() * -centre).into(), BEARINGS).into_iter().map(seen).collect();
        let first = (0..edges.len()).max_by(|&a, &b| edges[a].x.total_cmp(&edges[b].x));
        edges.rotate_left(first.unwrap_or(0));
        edges
    }

    /// Each piece of the disc that still shows becomes a point of glare. The picture itself cannot tell how much light
    /// a sliver has, since that is far thinner than a pixel and far brighter than it can hold.
    fn beads(&mut self, star: usize, occluder: &Occluder, edges: &[DVec2]) {
        let (ahead, distance) = self.frame.offset(star).normalize_and_length();
        let (side, size) = (ahead.cross(occluder.toward), self.frame.radii(star).x / distance);
        // Each bearing's place, weighted by its share of the disc, and that share.
        let sliver = |edge: &DVec2| -> DVec3 {
            edge.normalize_or_zero().extend(1.0) * (1.0 - edge.length_squared()).max(0.0) / BEARINGS as f64
        };
        let slivers: Vec<DVec3> = edges.iter().map(sliver).collect();
        let fade = 1.0 - slivers.iter().map(|sliver| sliver.z).sum::<f64>() / THIN;
        let runs = slivers.split(|sliver| sliver.z <= 0.0).filter(|run| !run.is_empty() && fade > 0.0);
        let mut beads: Vec<DVec3> = runs.map(|run| run.iter().sum()).collect();
        beads.sort_by(|a, b| b.z.total_cmp(&a.z));
        for bead in beads.into_iter().take(MOST_BEADS - self.list.beads.len()) {
            let place = bead.truncate().normalize_or_zero() * size;
            let Some(pixel) = self.eye.project(ahead + occluder.toward * place.x + side * place.y) else { continue };
            // The glare's reach grows about as the cube root of the light.
            let reach = (size * self.eye.focal() + 0.012 * f64::from(self.eye.size[1])) * 1.1 * bead.z.powf(0.35);
            // A ring that is nearly whole has no one bright place.
            let gathered = (bead.truncate().length() / bead.z).powi(4);
            self.list.beads.push(Vec4::new(pixel.x as f32, pixel.y as f32, reach as f32, (fade * gathered) as f32));
        }
    }
}
