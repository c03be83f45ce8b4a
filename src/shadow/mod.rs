//! The shadow library. `docs/architecture.md` follows a frame through it.
//!
//! | Part | Files |
//! |---|---|
//! | The way in | `shadow_table`, and `shadows` on top of it |
//! | What the host describes | `frame`, `body`, `camera`, `limb`, `rings`, `refraction`, `terrain/` |
//! | The controller, and its steps | `controller`; `valid_frame`, `cull/`, `tier/`, `fit/`, `cache/`, `bin/` |
//! | What the steps work on | `caster_set`: one `surface/` and its casters, each of a kind in `caster/` |
//! | Slices of meshes that the GPU traces | `traced/` |
//! | Slices that are cut into pages | `pages/`, and for those on a mesh `hull/` |
//! | What the controller hands over | `plan`, `shade`, `slice`, `lookup`, `table/` |
//! | Light that globes and rings reflect | `shine/` |
//! | The GPU's part | `paint/` |
//! | Light on the CPU | `meter/` for gameplay, and `reference/` as the truth for tests |
//!
//! Most geometry here is in a *light frame*: its origin is the receiver's centre and its +Z points at the star.

mod bin;
mod body;
mod cache;
mod camera;
mod caster;
mod caster_set;
mod controller;
mod cull;
mod distant;
mod error;
mod fit;
mod frame;
mod geometry;
mod hull;
mod likeness;
mod limb;
mod lookup;
mod meter;
mod near;
mod pages;
mod paint;
mod plan;
mod reference;
mod refraction;
mod rings;
mod scratch;
mod shade;
mod shadow_table;
mod shadows;
mod shine;
mod slice;
mod surface;
mod table;
mod terrain;
mod tier;
mod traced;
mod valid_frame;

pub use body::{Body, Part, Shape, Star};
pub use cache::redraw::Redraw;
pub use camera::Camera;
pub use controller::Controller;
pub use cull::pairs::{Pair, pairs};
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
pub use shadow_table::ShadowTable;
pub use shadows::Shadows;
pub use shine::{Lobe, Shine, ShineMap, Shines};
pub use slice::Slice;
pub use table::{Search, TABLE_WGSL};
pub use terrain::Terrain;
pub use tier::kinds::{Cause, Tier};
