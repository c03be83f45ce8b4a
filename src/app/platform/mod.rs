//! What differs between a desktop and a browser. Each file offers the same names.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;

#[cfg(target_family = "wasm")]
pub use browser::{Platform, ask, save, show_failure};
#[cfg(not(target_family = "wasm"))]
pub use desktop::{Platform, ask, save, show_failure};

pub const IN_BROWSER: bool = cfg!(target_family = "wasm");
