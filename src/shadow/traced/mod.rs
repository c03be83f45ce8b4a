//! *Traced* slices, for a mesh that only meshes and far globes shade. The CPU says where each mesh stands, and the GPU
//! finds all the rest in their trees. So a redraw costs the CPU the same, whatever the triangles and the texels.
//!
//! | File | Job |
//! |---|---|
//! | `stage` | A receiver and its casters in this frame, if they can be traced |
//! | `window` | Where the texels lie: on the pixels that show the mesh, or across the light |
//! | `tracing` | What a slice shows, whether that still holds, and its job for the GPU |
//!
//! `../cache/traced.rs` keeps such a slice from frame to frame. The shaders are in `shaders/traced/`.

pub(crate) mod stage;
pub(crate) mod tracing;
pub(crate) mod window;
