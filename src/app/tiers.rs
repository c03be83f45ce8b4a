//! The tiers and their causes, in words and colours.

use antumbra::{Cause, Plan, Shade, Tier};
use egui::{Color32, Ui};

use super::colours;

pub fn tier_look(tier: Tier) -> (&'static str, Color32) {
    match tier {
        Tier::Lit => ("Lit", colours::TEXT),
        Tier::Constant => ("Constant", colours::PENUMBRA),
        Tier::Gradient => ("Gradient", colours::ANTUMBRA),
        Tier::Shared => ("Shared slice", colours::RECEIVER),
        _ => ("Own slice", colours::SLICE),
    }
}

pub fn cause_words(cause: Cause) -> &'static str {
    match cause {
        Cause::Umbra => "wholly in an umbra",
        Cause::Point => "under a pixel",
        Cause::Soft => "much smaller than the penumbra",
        Cause::Crowd => "among others in the same shadow",
        Cause::Edge => "the light bends across it",
        Cause::Complex => "casters overlap or are not round",
        Cause::Hull => "it shades itself",
        _ => "the atlas has no room",
    }
}

pub fn tier_and_cause(shade: &Shade) -> String {
    format!("{}: {}", tier_look(shade.tier).0, cause_words(shade.cause))
}

/// How many receivers have each tier, and why. One counts once for each part and star that is shaded.
pub fn census(ui: &mut Ui, plan: &Plan) {
    let mut kinds: Vec<(Tier, Cause)> = plan.shades.iter().map(|shade| (shade.tier, shade.cause)).collect();
    kinds.sort_unstable();
    let shaded = plan.shades.chunk_by(|a, b| a.receiver == b.receiver).count();
    let lit = (Tier::Lit, (plan.stats.receivers as usize).saturating_sub(shaded), "nothing shades it");
    let rows = kinds.chunk_by(PartialEq::eq).map(|alike| (alike[0].0, alike.len(), cause_words(alike[0].1)));
    for (tier, count, why) in [lit].into_iter().chain(rows) {
        ui.horizontal_wrapped(|ui| {
            ui.colored_label(tier_look(tier).1, format!("{count} × {}", tier_look(tier).0));
            ui.weak(why);
        });
    }
}
