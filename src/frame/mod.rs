//! One frame as plain data: all that the renderer knows of the world. Lengths are km.

pub mod air;
pub mod extras;
pub mod eye;
pub mod look;
pub mod model;
pub mod mosaic;
pub mod render_frame;
