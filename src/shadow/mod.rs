//! What a game embeds. The controller works in steps, a folder each: `cull`, `tier`, `fit`, `cache` and `paint`.
//! `table` packs the result for shaders, and `meter` answers gameplay. Only `paint::atlas`, `paint::group`, `shadows`
//! and `table::bound` touch the GPU.
//!
//! Most geometry here is in a *light frame*: its origin is the receiver's centre and its +Z points at the star.

mod body;
mod cache;
mod camera;
mod claims;
mod controller;
mod cull;
mod distant;
mod error;
mod fit;
mod frame;
mod limb;
mod lookup;
mod meter;
mod paint;
mod plan;
mod reference;
mod refraction;
mod rings;
mod shade;
mod shadows;
mod slice;
mod store;
mod table;
mod terrain;
mod tier;

pub use body::{Body, Part, Shape, Star};
pub use cache::redraw::Redraw;
pub use camera::Camera;
pub use controller::Controller;
pub use cull::pairs::{Pair, pairs, pairs_brute_force};
pub use error::Error;
pub use frame::{Frame, MAX_STARS, Settings};
pub use limb::LimbDarkening;
pub use lookup::{ReceiverUniform, TableEntry, WGSL};
pub use meter::{LightMeter, Passage, Sensor};
pub use paint::atlas::Atlas;
pub use plan::{Plan, Stats};
pub use reference::Reference;
pub use refraction::Refraction;
pub use rings::{Band, Rings};
pub use shade::Shade;
pub use shadows::Shadows;
pub use slice::Slice;
pub use table::{Search, ShadowTable, TABLE_WGSL};
pub use terrain::Terrain;
pub use tier::kinds::{Cause, Tier};
