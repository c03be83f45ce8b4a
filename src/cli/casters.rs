//! `antumbra casters`.

use serde_json::json;

use super::{
    options::{SceneOptions, note_dates},
    output,
};
use crate::{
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
    note_dates(&scene, &[scene.time], &Zone::UTC);
    let search = if options.brute_force { antumbra::pairs_brute_force } else { antumbra::pairs };
    let bodies = scene.shadow_bodies();
    let start = std::time::Instant::now();
    let pairs = search(&bodies, scene.settings.light_speed)?;
    let test_ms = start.elapsed().as_secs_f64() * 1e3;

    let names = pairs.iter().map(|pair| [pair.star, pair.caster, pair.receiver].map(|id| scene.name(entity_of(id))));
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
