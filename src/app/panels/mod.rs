//! The bars, and the panels on the left.

pub mod bars;
pub mod bodies;
pub mod editor;
pub mod finder;
pub mod helm;
pub mod lesson;
pub mod measuring;
pub mod profiler;
pub mod spot;
