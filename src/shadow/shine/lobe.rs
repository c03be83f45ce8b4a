//! All the patches of one source as one broad light. It mirrors `shaders/shine.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::{fit::Form, patches::Patch};

/// The light of one globe or ring system, from one star: the bytes of the WGSL struct `AntumbraLobe`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Lobe {
    toward: [f32; 3],
    /// One over the source's distance.
    nearness: f32,
    colour: [f32; 3],
    /// This and the two widths are as in `Form`.
    edge: f32,
    wide: [f32; 3],
    /// The square of the share of the distance within which it grows no brighter.
    closest: f32,
    narrow: [f32; 3],
    padding: f32,
}

impl Default for Lobe {
    fn default() -> Self {
        Self { toward: [1.0, 0.0, 0.0], closest: 1.0, ..Self::zeroed() }
    }
}

impl Lobe {
    pub(super) fn fit(patches: &[Patch], distance: f64, radius: f64) -> Self {
        let weight = |patch: &Patch| -> f64 { patch.light.element_sum() };
        let colour: DVec3 = patches.iter().map(|patch| patch.light).sum();
        let (toward, strength) =
            patches.iter().map(|patch| patch.direction * weight(patch)).sum::<DVec3>().normalize_and_length();
        if !strength.is_normal() {
            return Self::default();
        }
        let Form { wide, narrow, edge, .. } = Form::fit(patches, toward, strength);
        Self {
            toward: toward.as_vec3().into(),
            nearness: distance.recip() as f32,
            colour: (colour * (strength / colour.element_sum())).as_vec3().into(),
            edge: edge as f32,
            wide: wide.as_vec3().into(),
            closest: (radius / distance).clamp(1e-3, 1.0).powi(2) as f32,
            narrow: narrow.as_vec3().into(),
            padding: 0.0,
        }
    }

    /// Its red, green and blue light on a surface that faces it.
    pub fn colour(&self) -> [f32; 3] {
        self.colour
    }

    /// The same times a star's colour, for a host that picks the brightest lobes of several stars.
    #[must_use]
    pub fn tinted(self, starlight: [f32; 3]) -> Self {
        Self { colour: (Vec3::from(self.colour) * Vec3::from(starlight)).into(), ..self }
    }

    pub(super) fn strength(&self) -> f32 {
        self.colour.iter().sum()
    }

    fn irradiance(&self, position: DVec3, normal: DVec3) -> DVec3 {
        let [toward, wide, narrow, colour] =
            [self.toward, self.wide, self.narrow, self.colour].map(|own| Vec3::from(own).as_dvec3());
        let offset = toward - position * f64::from(self.nearness);
        let both_sides = Form { toward, wide, narrow, edge: self.edge.into() }.both_sides_from(offset, normal);
        colour * (0.5 * (normal.dot(offset) + both_sides) * offset.length_squared().max(self.closest.into()).powf(-1.5))
    }
}

/// One star's light that other bodies reflect onto a receiver: the bytes of the WGSL struct `AntumbraShine`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Shine {
    lobes: [Lobe; 2],
}

impl Shine {
    /// The two brightest of some lobes.
    pub fn new(lobes: impl IntoIterator<Item = Lobe>) -> Self {
        let mut kept = [Lobe::default(); 2];
        for mut lobe in lobes {
            for own in &mut kept {
                if lobe.strength() > own.strength() {
                    std::mem::swap(own, &mut lobe);
                }
            }
        }
        Self { lobes: kept }
    }

    /// The brighter is first.
    pub fn lobes(&self) -> [Lobe; 2] {
        self.lobes
    }

    /// The red, green and blue light on a surface with a unit normal, as a share of the star's unshaded, face-on light.
    /// `position` counts from the receiver's centre. Shaders have this as `antumbra_shine`.
    pub fn irradiance(&self, position: [f64; 3], normal: [f64; 3]) -> [f64; 3] {
        self.lobes.iter().map(|lobe| lobe.irradiance(position.into(), normal.into())).sum::<DVec3>().into()
    }
}
