//! An atmosphere's tables, made once on the CPU. See `shaders/common/air_tables.wesl` for how they are read.
//!
//! Multiple scattering follows Hillaire (2020, Computer Graphics Forum 39, 4): light that is scattered a second time
//! counts as even in all directions, and the higher orders are a geometric series.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

use crate::frame::air::Air;

pub const TABLE_SIZE: [u32; 3] = [128, 32, 3];
/// What the ground under the air reflects.
const GROUND_ALBEDO: f64 = 0.2;

pub struct Tables {
    air: Air,
    radius: f64,
    /// Transmittance, multiple scattering and skylight, each row by row.
    layers: [Vec<DVec3>; 3],
}

const WIDTH: usize = TABLE_SIZE[0] as usize;
const ROWS: usize = TABLE_SIZE[1] as usize;

impl Tables {
    pub fn new(air: Air, radius: f64) -> Self {
        let mut tables = Self { air, radius, layers: Default::default() };
        let places: Vec<(f64, f64)> = (0..WIDTH * ROWS).map(|texel| tables.place(texel)).collect();
        let transmittance = |&(height, mu): &(f64, f64)| -> DVec3 {
            let mu = mu.max(1e-9 - tables.dip(height));
            let steps = tables.steps(DVec3::Z * (radius + height), DVec3::new((1.0 - mu * mu).sqrt(), 0.0, mu), 48).0;
            (-steps.map(|(point, length)| air.at(point.length() - radius)[2] * length).sum::<DVec3>()).exp()
        };
        tables.layers[0] = places.iter().map(transmittance).collect();
        // The other two are smooth, so every other row is enough.
        let mut scattered: Vec<[DVec3; 2]> = Vec::new();
        for (texel, &(height, mu)) in places.iter().enumerate() {
            let between = texel / WIDTH % 2 == 1;
            scattered.push(if between { scattered[texel - WIDTH] } else { tables.scattered(height, mu) });
        }
        let eased = |texel: usize, layer: usize| -> DVec3 {
            (scattered[texel][layer] + scattered.get(texel + WIDTH).unwrap_or(&scattered[texel])[layer]) / 2.0
        };
        for layer in 0..2 {
            tables.layers[layer + 1] = (0..WIDTH * ROWS).map(|texel| eased(texel, layer)).collect();
        }
        tables
    }

    /// The sine of the angle by which the horizon lies below the level.
    fn dip(&self, height: f64) -> f64 {
        (height * (2.0 * self.radius + height)).sqrt() / (self.radius + height)
    }

    /// A texel's height, and the cosine of the star's angle from the zenith.
    fn place(&self, texel: usize) -> (f64, f64) {
        let at = DVec2::new(
            (texel % WIDTH) as f64 / (WIDTH - 1) as f64 * 2.0 - 1.0,
            (texel / WIDTH) as f64 / (ROWS - 1) as f64,
        );
        let height = (at.y * at.y * self.air.top()).max(1e-3);
        (height, (2.0 * at.x * at.x.abs() - self.dip(height)).clamp(-1.0, 1.0))
    }

    /// The nearest texel of a layer, for a point and the direction of the star.
    pub fn read(&self, layer: usize, point: DVec3, star: DVec3) -> DVec3 {
        let height = (point.length() - self.radius).clamp(0.0, self.air.top());
        let above = point.normalize().dot(star) + self.dip(height);
        let at = DVec2::new(0.5 + 0.5 * above.signum() * (above.abs() / 2.0).sqrt(), (height / self.air.top()).sqrt());
        let texel = (at * DVec2::new((WIDTH - 1) as f64, (ROWS - 1) as f64)).round();
        if layer == 0 && above < 0.0 {
            DVec3::ZERO
        } else {
            self.layers[layer][texel.y as usize * WIDTH + texel.x as usize]
        }
    }

    /// The middles and lengths of the steps of a ray through the air, and where it meets the ground, if it does.
    pub fn steps(
        &self,
        start: DVec3,
        direction: DVec3,
        count: u32,
    ) -> (impl Iterator<Item = (DVec3, f64)>, Option<DVec3>) {
        let along = start.dot(direction);
        let nearest = start - direction * along;
        let reach = |radius: f64| -> f64 { (radius * radius - nearest.length_squared()).max(0.0).sqrt() };
        let lands = along < 0.0 && nearest.length() < self.radius;
        let from = along.max(-reach(self.radius + self.air.top()));
        let to = if lands { -reach(self.radius) } else { reach(self.radius + self.air.top()) }.max(from);
        let lowest = 0.0_f64.clamp(from, to);
        let place = move |step: u32| -> f64 {
            let root = -(lowest - from).sqrt()
                + ((lowest - from).sqrt() + (to - lowest).sqrt()) * f64::from(step) / f64::from(count);
            lowest + root * root.abs()
        };
        let steps = (0..count).map(move |step| {
            (nearest + direction * ((place(step) + place(step + 1)) / 2.0), place(step + 1) - place(step))
        });
        (steps, lands.then_some(nearest + direction * to))
    }

    /// Multiple scattering per unit of scattering, and the sky's light on level ground.
    fn scattered(&self, height: f64, mu: f64) -> [DVec3; 2] {
        const RAYS: u32 = 24;
        let (start, star) = (DVec3::Z * (self.radius + height), DVec3::new((1.0 - mu * mu).sqrt(), 0.0, mu));
        let (mut second, mut kept, mut once_down, mut kept_down) = (DVec3::ZERO, DVec3::ZERO, DVec3::ZERO, DVec3::ZERO);
        for ray in 0..RAYS {
            let up = 1.0 - 2.0 * (f64::from(ray) + 0.5) / f64::from(RAYS);
            let direction =
                (DVec2::from_angle(f64::from(ray) * PI * (3.0 - 5.0_f64.sqrt())) * (1.0 - up * up).sqrt()).extend(up);
            let (steps, ground) = self.steps(start, direction, 10);
            let (mut through, mut light, mut scattering) = (DVec3::ONE, DVec3::ZERO, DVec3::ZERO);
            for (point, length) in steps {
                let [rayleigh, mie, extinction] = self.air.at((point.length() - self.radius).max(0.0));
                let left = (-extinction * length).exp();
                let share = through * (rayleigh + mie) * (1.0 - left) / extinction.max(DVec3::splat(1e-30));
                (light, scattering, through) =
                    (light + share * self.read(0, point, star) / 4.0, scattering + share, through * left);
            }
            light += ground.map_or(DVec3::ZERO, |point| {
                through * self.read(0, point, star) * GROUND_ALBEDO * point.normalize().dot(star).max(0.0)
            });
            (second, kept) = (second + light / f64::from(RAYS), kept + scattering / f64::from(RAYS));
            let cosine = 4.0 * up.max(0.0) / f64::from(RAYS);
            (once_down, kept_down) = (once_down + light * cosine, kept_down + scattering * cosine);
        }
        let multiple = second / (1.0 - kept.min(DVec3::splat(0.95)));
        [multiple, once_down + kept_down * multiple]
    }

    /// As `Rgba16Float`: minus the logarithm of each value.
    pub fn texels(&self) -> Vec<half::f16> {
        self.layers
            .iter()
            .flatten()
            .flat_map(|value| value.extend(1.0).to_array().map(|part| half::f16::from_f64(-part.max(1e-12).ln())))
            .collect()
    }
}
