//! *Shine*: the starlight that globes and rings reflect onto other things. `docs/shine.md` has the method.
//!
//! `sources` finds what may light a receiver, `patches` cuts one of them into small lights, each as bright as `daylight`
//! says, and a `lobe`, shaped by `fit`, or a `map` sums those up for a shader. `shines` keeps the results from frame to frame.

mod daylight;
mod fit;
mod lobe;
mod map;
mod patches;
mod shines;
pub(crate) mod sources;

pub use lobe::{Lobe, Shine};
pub use map::ShineMap;
pub use shines::Shines;
