//! One star's light on one part of a receiver, whatever its tier.

use glam::{DMat3, DVec3};

use super::{
    body::Part,
    cache::entry::SliceKey,
    caster_set::CasterSet,
    lookup::Lookup,
    tier::{
        kinds::{Cause, Tier},
        linear::LinearLight,
    },
};

/// How one part of a shaded receiver gets one star's light, for one camera.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shade {
    /// The camera's index in the frame.
    pub camera: usize,
    /// The receiver's id.
    pub receiver: u64,
    /// Which part of the receiver.
    pub part: Part,
    /// The star's id.
    pub star: u64,
    /// The way in which it gets its light.
    pub tier: Tier,
    /// Why it has that tier.
    pub cause: Cause,
    /// For a tier without texels, the red, green and blue light at its centre.
    pub light: Option<[f64; 3]>,
    /// For a tier with texels, its index in [`Plan::slices`](crate::Plan::slices).
    pub slice: Option<usize>,
    /// Whether `antumbra_light_flat` reads it as well.
    pub flat: bool,
    /// About the most by which its light errs. Above [`Settings::error_budget`](crate::Settings::error_budget), it has
    /// fewer texels than it needs; at 1, edges across it are lost.
    pub error: f64,
    pub(crate) lookup: Lookup,
}

impl Shade {
    pub(crate) fn without_texels(key: SliceKey, set: &CasterSet, linear: &LinearLight, cause: Cause) -> Self {
        let in_world = LinearLight { gradient: linear.gradient * set.light_from_world, ..*linear };
        Self { flat: set.is_flat(), ..Self::in_volume(key, &in_world, cause) }
    }

    /// The same for a receiver with depth, and a gradient in the world's axes.
    pub(crate) fn in_volume(key: SliceKey, linear: &LinearLight, cause: Cause) -> Self {
        let SliceKey { camera, receiver, part, star } = key;
        Self {
            camera,
            receiver,
            part,
            star,
            tier: if linear.gradient == DMat3::ZERO { Tier::Constant } else { Tier::Gradient },
            cause,
            light: Some(linear.light.clamp(DVec3::ZERO, DVec3::ONE).into()),
            slice: None,
            flat: false,
            error: linear.error,
            lookup: Lookup::Direct(linear.light, linear.gradient),
        }
    }

    pub(crate) fn key(&self) -> SliceKey {
        SliceKey { camera: self.camera, receiver: self.receiver, part: self.part, star: self.star }
    }
}
