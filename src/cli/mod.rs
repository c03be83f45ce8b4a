//! The command line: one file per command.

mod bench;
mod casters;
mod eclipses;
mod info;
mod light;
mod options;
mod output;
mod path;
mod records;
mod render;
mod visible;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::options::{CameraOptions, SceneOptions};
use crate::{
    app::{launch::open_window, state::State},
    failure::{Failure, Result},
    io::scene_file::tables::schema,
};

const EXAMPLES: &str = "Examples:
  antumbra                                    fly the solar system, from the eclipse of 2024
  antumbra my-scene.toml --view close         open a view of your own scene
  antumbra render --view luxor-2027 -o a.png  render a view of the tour
  antumbra visible --at Cadiz                 the coming eclipses that a town sees
  antumbra path --time 2027-08-02 -o map.png  where an eclipse is total
  antumbra light sat.toml --body Sat -o a.svg plot the power on a satellite
  antumbra bench --view jupiter-2015          compare the atlas with per-pixel shadows

A time is a date or date-time (UTC unless it has an offset), `now`, or seconds after the scene's epoch: +3600.";

/// An eclipse renderer. Without a command, it opens a window.
#[derive(Parser)]
#[command(name = "antumbra", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    camera: CameraOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Render a picture or a sequence, without a window
    Render(render::RenderOptions),
    /// List who may shade whom at one moment
    Casters(casters::CastersOptions),
    /// Time the atlas beside per-pixel methods
    Bench(bench::BenchOptions),
    /// Find eclipses, shadow transits and mutual events
    Eclipses(eclipses::EclipsesOptions),
    /// Tabulate or plot the light and the power on a craft over time
    Light(light::LightOptions),
    /// Tell what eclipses and transits can be seen from a place on Earth
    Visible(visible::VisibleOptions),
    /// Write the path of a solar eclipse, as a map or as GeoJSON
    Path(path::PathOptions),
    /// List the graphics adapters and their limits
    Info,
    /// Print the notices of the built-in fonts
    Notices,
    /// Print the JSON Schema of the scene format
    Schema,
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn dispatch(cli: Cli) -> Result<()> {
    match cli.command {
        Some(Command::Render(options)) => render::run(&options),
        Some(Command::Casters(options)) => casters::run(&options),
        Some(Command::Bench(options)) => bench::run(&options),
        Some(Command::Eclipses(options)) => eclipses::run(&options),
        Some(Command::Light(options)) => light::run(&options),
        Some(Command::Visible(options)) => visible::run(&options),
        Some(Command::Path(options)) => path::run(&options),
        Some(Command::Info) => info::run(),
        Some(Command::Notices) => output::print(include_bytes!("../../FONT-NOTICES.txt")),
        Some(Command::Schema) => output::print_json(&schema()),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "antumbra", &mut script);
            output::print(&script)
        }
        None => {
            let mut scene = cli.scene.load()?;
            let view = cli.camera.view(&mut scene, cli.scene.time)?;
            open_window(State::new(scene, cli.scene.scene, &view))
        }
    }
}

pub fn run() -> ExitCode {
    let (code, message) = match dispatch(Cli::parse()) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Input(message)) => (2, message),
        Err(Failure::Other(message)) => (1, message),
    };
    output::note(&format!("error: {message}"));
    ExitCode::from(code)
}
