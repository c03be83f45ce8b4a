//! Eclipse shadows for space simulations, at one matrix and one texture sample per pixel and star.
//!
//! Each frame the host describes its [`Body`]s and [`Camera`]s. A [`Controller`] finds who shades whom and gives each
//! shaded receiver the cheapest [`Tier`] that is exact enough: a value, a gradient, or a slice of one texture array,
//! the [`Atlas`]. The host's own shaders read any of them through [`WGSL`].
//!
//! [`ShadowTable`] owns both, and is the way in for a renderer. [`Shadows`] adds a uniform for each draw, which suits
//! one that draws a body at a time. [`LightMeter`] tells gameplay the light on the CPU, and
//! [`Shines`] finds the light that globes and rings reflect.
//!
//! The host owns the device, the encoder and the pass. The library needs only wgpu's default limits.
//!
//! The controller needs no GPU:
//!
//! ```
//! use antumbra::{Body, Camera, Controller, Frame, Settings, Shape, Star};
//!
//! let bodies = [
//!     Body::new(0, [1.496e8, 0.0, 0.0], Shape::sphere(695_700.0)).with_star(Star::default()),
//!     Body::new(1, [0.0; 3], Shape::sphere(6378.0)),
//!     Body::new(2, [360_000.0, 0.0, 0.0], Shape::sphere(1737.4)),
//! ];
//! let camera = Camera::new([30_000.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], 0.6, [1280, 720]);
//! let mut controller = Controller::new(Settings::default())?;
//! let plan = controller.update(&Frame::new(0.0, &bodies, &[camera]))?;
//! assert_eq!((plan.slices[0].receiver, &plan.slices[0].casters[..]), (1, &[2][..]));
//! # Ok::<(), antumbra::Error>(())
//! ```
//!
//! # Conventions
//!
//! Lengths are in any one unit that the host likes, times in seconds, angles in radians. Axes are right-handed.
//! *Light* is the share of a star's light that arrives, from 0 to 1, in red, green and blue.

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod outline;
mod shadow;
#[cfg(test)]
#[path = "../tests/support/wgsl.rs"]
mod wgsl;

pub use outline::{Mesh, OutlineError, Sheet};
pub use shadow::{
    Atlas, Band, Body, Camera, Cause, Controller, Error, Frame, LightMeter, LimbDarkening, Lobe, MAX_STARS, Pair, Part,
    Passage, Plan, ReceiverUniform, Redraw, Reference, Refraction, Rings, Search, Sensor, Settings, Shade, ShadowTable,
    Shadows, Shape, Shine, ShineMap, Shines, Slice, Star, Stats, TABLE_WGSL, TableEntry, Terrain, Tier, WGSL, pairs,
};
