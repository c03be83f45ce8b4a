//! `antumbra casters`.

use serde_json::json;

use super::{
    options::{SceneOptions, check_times, note_dates},
    output,
};
use crate::{
    bench::brute_force,
    failure::{Result, printable},
    scene::components::entity_of,
    sky::zone::Zone,
};

#[derive(clap::Args)]
pub struct CastersOptions {
    #[command(flatten)]
    scene: SceneOptions,
    /// Test every pair, without the broad phase
    #[arg(long)]
    brute_force: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &CastersOptions) -> Result<()> {
    let mut scene = options.scene.load()?;
    scene.advance(options.scene.time.map_or(scene.epoch, |time| time.resolve(scene.epoch)));
    check_times(&scene, &scene.tracked(), [scene.time; 2])?;
    note_dates(&scene, &[scene.time], &Zone::UTC);
    let (bodies, light_speed) = (scene.shadow_bodies(), scene.settings.light_speed);
    let start = std::time::Instant::now();
    let pairs: Vec<[u64; 3]> = if options.brute_force {
        brute_force::pairs(&bodies, light_speed)
    } else {
        antumbra::pairs(&bodies, light_speed)?.into_iter().map(|pair| [pair.star, pair.receiver, pair.caster]).collect()
    };
    let test_ms = start.elapsed().as_secs_f64() * 1e3;

    let names =
        pairs.iter().map(|&[star, receiver, caster]| [star, caster, receiver].map(|id| scene.name(entity_of(id))));
    if options.json {
        let pairs: Vec<serde_json::Value> = names
            .map(|[star, caster, receiver]| json!({"star": star, "caster": caster, "receiver": receiver}))
            .collect();
        return output::print_json(&json!({"test_ms": test_ms, "pairs": pairs}));
    }
    let rows: Vec<Vec<String>> = names.map(|names| names.iter().map(|name| printable(name)).collect()).collect();
    output::print_table(&["star", "caster", "receiver"], &rows)?;
    output::note(&format!("{} found among {} bodies in {test_ms:.3} ms", rows.len(), scene.bodies().len()));
    Ok(())
}
