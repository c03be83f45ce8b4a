//! The `antumbra` program. It uses the shadow library through its public API alone.

mod app;
mod bench;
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

fn main() -> std::process::ExitCode {
    cli::run()
}
