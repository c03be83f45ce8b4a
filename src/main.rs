//! The `antumbra` program. It uses the shadow library through its public API alone.

// A page has no commands, so what only they call is unused there.
#![cfg_attr(target_family = "wasm", allow(dead_code))]

mod app;
mod bench;
#[cfg(not(target_family = "wasm"))]
mod cli;
mod failure;
mod frame;
mod io;
mod render;
mod scene;
mod sky;
#[cfg(test)]
#[path = "../tests/support/wgsl.rs"]
mod wgsl;

#[cfg(target_family = "wasm")]
fn main() {
    app::launch::open_page();
}

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    cli::run()
}
