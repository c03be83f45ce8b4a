//! The light that a globe and its own rings send each other, which is too uneven for a lobe. It mirrors
//! `shaders/shine.wgsl`.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::patches::{Patch, Reflector};
use crate::shadow::body::Part;

/// Cells from midnight to noon, and from south to north. As in the shader.
const COLUMNS: usize = 12;
const ROWS: usize = 32;

/// One star's light that a globe's rings reflect onto it, or that it reflects onto them.
///
/// It is a grid. The columns go by the sine of half the angle from midnight. The rows of a globe go by the sine of
/// its latitude, and those of rings by their inner radius over the radius, negative on the southern face.
#[derive(Clone, Debug)]
pub struct ShineMap {
    pole: DVec3,
    /// Toward the star, in the rings' plane.
    noon: DVec3,
    /// 0 for a globe.
    inner: f64,
    colour: DVec3,
    /// The light that gets to the body past other globes.
    eclipse: DVec3,
    /// The values at each cell's four corners, so that a shader reads once.
    cells: Arc<[[f32; 4]]>,
}

impl ShineMap {
    /// `None` for a body without both a globe and rings. `on` is the part that is lit.
    pub(super) fn new(reflector: &Reflector, on: Part, patches: &mut Vec<Patch>) -> Option<Self> {
        let (globe, rings) = (reflector.body.spheroid()?, reflector.body.rings.as_ref()?);
        let noon = noon(globe.pole, reflector.daylight.toward);
        let inner = rings.inner().max(globe.radius);
        let mut colour = DVec3::ZERO;
        let mut node = |column: usize, row: usize| -> f32 {
            let half_angle = (column as f64 / COLUMNS as f64).asin();
            let bearing = DVec2::from_angle(2.0 * half_angle);
            let outward = globe.pole.cross(noon) * bearing.y - noon * bearing.x;
            let north = 2.0 * row as f64 / ROWS as f64 - 1.0;
            patches.clear();
            let normal = if on == Part::Rings {
                // Rows that lie well beyond the rings are never read.
                if (north.abs() + 2.0 / ROWS as f64) * rings.outer() > inner && north != 0.0 {
                    reflector.cut(Part::Solid, outward * (inner / north.abs()), true, patches);
                }
                globe.pole * north.signum()
            } else {
                let normal = outward * (1.0 - north * north).sqrt() + globe.pole * north;
                reflector.cut(Part::Rings, globe.stretch(globe.stretch(normal).normalize()), true, patches);
                normal
            };
            let light: DVec3 = patches.iter().map(|patch| patch.light * patch.direction.dot(normal).max(0.0)).sum();
            colour += light;
            light.element_sum() as f32
        };
        let nodes: Vec<[f32; COLUMNS + 1]> =
            (0..=ROWS).map(|row| std::array::from_fn(|column| node(column, row))).collect();
        let cell = |(row, column): (usize, usize)| -> [f32; 4] {
            [nodes[row][column], nodes[row][column + 1], nodes[row + 1][column], nodes[row + 1][column + 1]]
        };
        Some(Self {
            pole: globe.pole,
            noon,
            inner: if on == Part::Rings { inner } else { 0.0 },
            colour: colour / colour.element_sum().max(f64::MIN_POSITIVE),
            eclipse: DVec3::ONE,
            cells: (0..ROWS * COLUMNS).map(|index| cell((index / COLUMNS, index % COLUMNS))).collect(),
        })
    }

    /// Turns it with its body about the star. The grid only changes with the star's height over the rings.
    pub(super) fn follow(&mut self, pole: DVec3, toward_star: DVec3, eclipse: DVec3) {
        (self.pole, self.noon, self.eclipse) = (pole, noon(pole, toward_star), eclipse);
    }

    /// The WGSL struct `AntumbraShineMap`. Follow it with [`ShineMap::cells`] in a storage buffer.
    pub fn header(&self) -> [[f32; 4]; 3] {
        [self.pole.extend(self.inner), self.noon.extend(0.0), (self.colour * self.eclipse).extend(0.0)]
            .map(|word| word.as_vec4().into())
    }

    /// What `antumbra_map_place` gives an index into.
    pub fn cells(&self) -> &[[f32; 4]] {
        &self.cells
    }

    /// As [`Shine::irradiance`](crate::Shine::irradiance), for a point of the part and the normal there.
    pub fn irradiance(&self, position: [f64; 3], normal: [f64; 3]) -> [f64; 3] {
        let (position, normal) = (DVec3::from(position), DVec3::from(normal));
        let rise = normal.dot(self.pole);
        let north = if self.inner > 0.0 { (self.inner / position.length()).copysign(rise) } else { rise };
        let day = position.reject_from_normalized(self.pole).normalize_or_zero().dot(self.noon);
        let size = DVec2::new(COLUMNS as f64, ROWS as f64);
        let at =
            (DVec2::new((0.5 + 0.5 * day).max(0.0).sqrt(), 0.5 + 0.5 * north) * size).max(DVec2::ZERO).min(size - 1e-3);
        let [a, b, c, d] = self.cells[at.y as usize * COLUMNS + at.x as usize].map(f64::from);
        let [low, high] = DVec2::new(a, c).lerp(DVec2::new(b, d), at.x.fract()).into();
        (self.colour * self.eclipse * (low + (high - low) * at.y.fract())).into()
    }
}

fn noon(pole: DVec3, toward_star: DVec3) -> DVec3 {
    toward_star.reject_from_normalized(pole).try_normalize().unwrap_or_else(|| pole.any_orthonormal_vector())
}
