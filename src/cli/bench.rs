//! `antumbra bench`.

use super::{
    options::{CameraOptions, SceneOptions, SequenceOptions},
    output,
};
use crate::{
    bench::{
        compare::{Comparison, Figures, shadow_cost},
        mode::Mode,
    },
    failure::Result,
    render::{gpu::Gpu, renderer::Renderer},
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
        default_value = "floor,off,atlas,loop-linear,loop-culled,loop-all"
    )]
    shadows: Vec<Mode>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &BenchOptions) -> Result<()> {
    let mut scene = options.scene.load()?;
    let view = options.camera.view(&mut scene, options.scene.time)?;
    let sequence = options.sequence.sequence(&scene, &view, false, 60)?;
    let mut renderer = Renderer::new(Gpu::headless()?);
    let mut comparison = Comparison::new(&renderer, &scene, &options.shadows, sequence)?;
    let progress = output::progress();
    while comparison.progress() < 1.0 {
        comparison.step(&mut renderer, &mut scene)?;
        progress(comparison.progress());
    }
    drop(progress);

    let (figures, adapter, [width, height]) = (comparison.figures(), renderer.gpu.name(), sequence.first.size);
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
        let numbers = [Some(own.scene_ms), cost, ratio].into_iter().chain(times).chain([
            own.gpu_slices_ms,
            own.gpu_scene_ms,
            Some(own.slices_drawn),
        ]);
        [mode.name()].into_iter().chain(numbers.map(number)).collect()
    };
    output::print(
        format!(
            "{adapter}, {width}x{height}, {} frames. Times are ms per frame; shadows = scene - off.\n\n",
            sequence.frames
        )
        .as_bytes(),
    )?;
    let heading = [
        "mode",
        "   scene",
        " shadows",
        " x atlas",
        "   frame",
        "     p99",
        "controller",
        "GPU slices",
        "GPU scene",
        "slices drawn",
    ];
    output::print_table(&heading, &figures.iter().map(row).collect::<Vec<Vec<String>>>())
}
