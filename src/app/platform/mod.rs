//! How files and words reach the user, on a desktop or in a browser.

#[cfg(target_family = "wasm")]
pub mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;

#[cfg(target_family = "wasm")]
pub use browser::{ask, save, show_failure, tell};
#[cfg(not(target_family = "wasm"))]
pub use desktop::{ask, save, show_failure, tell};

pub const IN_BROWSER: bool = cfg!(target_family = "wasm");
