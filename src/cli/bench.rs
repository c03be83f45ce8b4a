//! `antumbra bench`.

use super::{
    options::{CameraOptions, SceneOptions, SequenceOptions},
    output,
};
use crate::{
    bench::{
        compare::{Comparison, Figures, shadow_cost, winner},
        mode::Mode,
        suite::{self, BENCHMARKS, SIZES},
    },
    failure::Result,
    render::{gpu::Gpu, renderer::Renderer},
    scene::{shot::Sequence, world::Scene},
};

#[derive(clap::Args)]
pub struct BenchOptions {
    #[command(flatten)]
    scene: SceneOptions,
    #[command(flatten)]
    camera: CameraOptions,
    #[command(flatten)]
    sequence: SequenceOptions,
    /// The modes to compare
    #[arg(
        long,
        value_name = "MODE,MODE",
        value_delimiter = ',',
        default_value = "floor,off,atlas,loop-linear,loop-culled,loop-table,loop-all"
    )]
    shadows: Vec<Mode>,
    /// Run built-in scenes of every kind, at 1080p and 4K unless a size is given, and print one Markdown table
    #[arg(long, conflicts_with_all = ["scene", "time", "view", "target", "at", "look_at", "fov", "step", "fly", "shadows", "json"])]
    suite: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn measure(
    renderer: &mut Renderer,
    scene: &mut Scene,
    modes: &[Mode],
    sequence: Sequence,
) -> Result<Vec<(Mode, Figures)>> {
    let (mut comparison, progress) = (Comparison::new(renderer, scene, modes, sequence)?, output::progress());
    while comparison.progress() < 1.0 {
        comparison.step(renderer, scene)?;
        progress(comparison.progress());
    }
    Ok(comparison.figures())
}

fn run_suite(options: &SequenceOptions) -> Result<()> {
    let mut renderer = Renderer::new(Gpu::headless()?);
    let frames = options.frames.unwrap_or(if renderer.gpu.is_software() { 20 } else { 240 });
    output::print(suite::heading(&renderer.gpu.name(), frames).as_bytes())?;
    for size in options.size.map_or(SIZES.into(), |size| vec![size]) {
        for benchmark in &BENCHMARKS {
            let (mut scene, sequence) = benchmark.load(size, frames)?;
            renderer.forget_scene();
            let figures = measure(&mut renderer, &mut scene, &benchmark.modes(), sequence)?;
            output::print(suite::row(benchmark, size, &figures).as_bytes())?;
        }
    }
    Ok(())
}

pub fn run(options: &BenchOptions) -> Result<()> {
    if options.suite {
        return run_suite(&options.sequence);
    }
    let mut scene = options.scene.load()?;
    let view = options.camera.view(&mut scene, options.scene.time)?;
    let sequence = options.sequence.sequence(&scene, &view, false, 60)?;
    let mut renderer = Renderer::new(Gpu::headless()?);
    let figures = measure(&mut renderer, &mut scene, &options.shadows, sequence)?;
    let (adapter, [width, height]) = (renderer.gpu.name(), sequence.first.size);
    if options.json {
        let modes: std::collections::BTreeMap<String, &Figures> =
            figures.iter().map(|(mode, figures)| (mode.name(), figures)).collect();
        return output::print_json(
            &serde_json::json!({"adapter": adapter, "size": [width, height], "frames": sequence.frames, "modes": modes}),
        );
    }
    let number = |value: Option<f64>| -> String { value.map_or(format!("{:>8}", "-"), |value| format!("{value:8.3}")) };
    let row = |(mode, own): &(Mode, Figures)| -> Vec<String> {
        let cost = shadow_cost(&figures, *mode);
        let ratio =
            cost.zip(shadow_cost(&figures, Mode::Atlas).filter(|&atlas| atlas > 0.0)).map(|(cost, atlas)| cost / atlas);
        let times = [own.frame_ms, own.frame_p99_ms, own.controller_ms].map(Some);
        let numbers = [Some(own.scene_ms), cost, ratio, own.error_p99].into_iter().chain(times).chain([
            own.gpu_slices_ms,
            own.gpu_scene_ms,
            Some(own.slices_drawn),
        ]);
        [mode.name()].into_iter().chain(numbers.map(number)).collect()
    };
    output::print(
        format!(
            "{adapter}, {width}x{height}, {} frames. Times are ms per frame; shadows = scene - off. The error holds in 99% of shadowed pixels.\n\n",
            sequence.frames
        )
        .as_bytes(),
    )?;
    let heading = [
        "mode",
        "   scene",
        " shadows",
        " x atlas",
        "   error",
        "   frame",
        "     p99",
        "controller",
        "GPU slices",
        "GPU scene",
        "slices drawn",
    ];
    output::print_table(&heading, &figures.iter().map(row).collect::<Vec<Vec<String>>>())?;
    winner(&figures).inspect(|text| output::note(text));
    Ok(())
}
