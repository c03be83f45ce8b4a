//! How files and words reach the user, on a desktop or in a browser.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;

#[cfg(target_family = "wasm")]
pub use browser::{address, ask, canvas, drawn, save, set_address, show_failure};
#[cfg(not(target_family = "wasm"))]
pub use desktop::{ask, save, show_failure};

pub const IN_BROWSER: bool = cfg!(target_family = "wasm");
