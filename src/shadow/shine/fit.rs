//! Finds the shape of the lobe that best stands for some patches.
//!
//! Irradiance on a normal n is half of Σ w·(n·ω) + Σ w·|n·ω|, over patches of weight w and direction ω. The first sum is
//! linear in n, and so exact. The second is taken as the root of a quadratic form, which is exact for a point and for a
//! uniform half of the sky.

use std::f64::consts::{FRAC_PI_3, PI};

use glam::{DVec2, DVec3};

use super::patches::Patch;

/// A lobe that is narrower than this is good to 1% without being refined.
const NARROW: f64 = 0.05;
/// Normals over half of the sphere that a wider one is held against, and the rounds over its parameters.
const NORMALS: usize = 32;
const ROUNDS: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Form {
    pub toward: DVec3,
    /// Its widths. They lie across `toward`, unless the light is lopsided.
    pub wide: DVec3,
    pub narrow: DVec3,
    /// How soon the light ends once its middle has set.
    pub edge: f64,
}

impl Form {
    /// The patches' weights add up to `strength` along `toward`.
    pub fn fit(patches: &[Patch], toward: DVec3, strength: f64) -> Self {
        let both_sides = |normal: DVec3| -> f64 {
            patches.iter().map(|patch| patch.light.element_sum() * patch.direction.dot(normal).abs()).sum::<f64>()
                / strength
        };
        let (x, y) = toward.any_orthonormal_pair();
        let across = |angle: f64| -> DVec3 { x * angle.cos() + y * angle.sin() };
        // The square of the width goes with twice the angle, which tells where it is greatest.
        let swing = |angle: f64| -> DVec2 { DVec2::from_angle(2.0 * angle) * both_sides(across(angle)).powi(2) };
        let widest = 0.5 * (swing(0.0) + swing(FRAC_PI_3) + swing(2.0 * FRAC_PI_3)).to_angle();
        let axes = [across(widest), across(widest + 0.5 * PI)];
        let [wide, narrow] = axes.map(|axis| axis * both_sides(axis));
        // A small disc's width is 4 / 3π of its radius, and its light ends when its rim sets. Half the sky never sets.
        let edge =
            (4.0 / (3.0 * PI) * (1.0 - 0.5 * (wide.length_squared() + narrow.length_squared())).max(0.0)).powi(2);
        let form = Self { toward, wide, narrow, edge };
        if wide.length() < NARROW {
            return form;
        }
        // In mirrored pairs, so that it does not matter which way the axes point.
        let normals: [DVec3; NORMALS] = std::array::from_fn(|number| {
            let rise = (((number / 8) as f64 + 0.6) / 4.0).powf(1.5 - 0.7 * wide.length().min(1.0));
            let bearing = DVec2::from_angle((number as f64 + 0.5 * (number / 8 % 2) as f64) * PI / 4.0);
            toward * rise + (axes[0] * bearing.x + axes[1] * bearing.y) * (1.0 - rise * rise).sqrt()
        });
        form.refined(axes, &normals.map(|normal| (normal, both_sides(normal))))
    }

    /// Least squares, for one parameter at a time. Each step is smooth in the patches, so the light does not flicker.
    fn refined(mut self, axes: [DVec3; 2], truths: &[(DVec3, f64)]) -> Self {
        let moved = |form: Self, parameter: usize, step: f64| -> Self {
            match parameter {
                0 => Self { wide: form.wide + form.toward * step, ..form },
                1 => Self { narrow: form.narrow + form.toward * step, ..form },
                2 => Self { wide: form.wide + axes[0] * step, ..form },
                3 => Self { narrow: form.narrow + axes[1] * step, ..form },
                _ => Self { edge: (form.edge + step).max(0.0), ..form },
            }
        };
        for parameter in (0..ROUNDS).flat_map(|_| 0..5) {
            let nudged = moved(self, parameter, 1e-4);
            // The damping holds a parameter that the normals hardly see.
            let (mut pull, mut stiffness) = (0.0, 0.05);
            for &(normal, truth) in truths {
                let now = self.both_sides(normal);
                let slope = (nudged.both_sides(normal) - now) / 1e-4;
                (pull, stiffness) = (pull + slope * (truth - now), stiffness + slope * slope);
            }
            self = moved(self, parameter, pull / stiffness);
        }
        self
    }

    fn both_sides(&self, normal: DVec3) -> f64 {
        self.both_sides_from(self.toward, normal)
    }

    /// Σ w·|n·ω| where the lobe lies at `offset`, which is `toward` at the receiver's centre.
    pub fn both_sides_from(&self, offset: DVec3, normal: DVec3) -> f64 {
        let facing = normal.dot(offset).powi(2);
        let width = normal.dot(self.wide).powi(2) + normal.dot(self.narrow).powi(2) + 1e-12;
        let soft = (width - facing * self.edge).max(0.0);
        (facing + soft * soft / width).sqrt()
    }
}
