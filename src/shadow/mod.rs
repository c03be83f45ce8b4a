//! What a game embeds. Only `atlas` and `shadows` touch the GPU.
//!
//! Most geometry here is in a *light frame*: its origin is the receiver's centre and its +Z points at the star.

mod allocator;
mod atlas;
mod body;
mod broad;
mod caster;
mod controller;
mod fit;
mod frame;
mod limb;
mod live;
mod lookup;
mod packing;
mod plan;
mod reference;
mod refraction;
mod rings;
mod shadows;
mod stage;
mod surface;
mod survey;
mod vertex;
mod view;
mod watch;
mod work;

pub use atlas::Atlas;
pub use body::{Body, Part, Shape, Star};
pub use broad::{Pair, pairs, pairs_brute_force};
pub use controller::Controller;
pub use frame::{Camera, Frame, Settings};
pub use limb::LimbDarkening;
pub use lookup::{ReceiverUniform, WGSL};
pub use plan::{Plan, Redraw, Slice, Stats};
pub use reference::Reference;
pub use refraction::Refraction;
pub use rings::{Band, Rings};
pub use shadows::Shadows;

/// The most stars that a frame may hold.
pub const MAX_STARS: usize = 4;

/// Input that makes no sense. A call that returns one has changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A body has a field that is NaN, infinite or out of range.
    #[error("body {id}: {problem}")]
    #[non_exhaustive]
    Body {
        /// The body's id.
        id: u64,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// A camera has a field that is NaN, infinite or out of range.
    #[error("camera {index}: {problem}")]
    #[non_exhaustive]
    Camera {
        /// The camera's place in [`Frame::cameras`].
        index: usize,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// Any other value is NaN, infinite or out of range.
    #[error("{0}")]
    Value(&'static str),
}

/// The first problem in a list of conditions that must hold.
fn first_problem<const N: usize>(conditions: [(bool, &'static str); N]) -> Result<(), &'static str> {
    conditions.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, problem)| Err(problem))
}
