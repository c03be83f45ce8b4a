//! What a game embeds. The controller works in steps, a folder each: `cull`, `tier`, `fit`, `cache` and `paint`.
//! Only `paint::atlas` and `shadows` touch the GPU.
//!
//! Most geometry here is in a *light frame*: its origin is the receiver's centre and its +Z points at the star.

mod body;
mod cache;
mod claims;
mod controller;
mod cull;
mod error;
mod fit;
mod frame;
mod limb;
mod lookup;
mod paint;
mod plan;
mod reference;
mod refraction;
mod rings;
mod shade;
mod shadows;
mod slice;
mod store;
mod tier;

pub use body::{Body, Part, Shape, Star};
pub use cache::redraw::Redraw;
pub use controller::Controller;
pub use cull::pairs::{Pair, pairs, pairs_brute_force};
pub use error::Error;
pub use frame::{Camera, Frame, MAX_STARS, Settings};
pub use limb::LimbDarkening;
pub use lookup::{ReceiverUniform, TableEntry, WGSL};
pub use paint::atlas::Atlas;
pub use plan::{Plan, Stats};
pub use reference::Reference;
pub use refraction::Refraction;
pub use rings::{Band, Rings};
pub use shade::Shade;
pub use shadows::Shadows;
pub use slice::Slice;
pub use tier::kinds::{Cause, Tier};
