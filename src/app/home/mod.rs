//! Where the window lives. Both kinds have the same methods.

#[cfg(not(target_family = "wasm"))]
mod desktop;
#[cfg(target_family = "wasm")]
mod page;
#[cfg(not(target_family = "wasm"))]
mod reader;

#[cfg(not(target_family = "wasm"))]
pub use desktop::Desktop as Home;
#[cfg(target_family = "wasm")]
pub use page::Page as Home;
