//! What the place that was clicked sees of the eclipse under way.

use egui::{Panel, RichText, Ui};

use crate::{
    app::{colours, state::State},
    io::place::{degrees, towns},
    scene::eclipses::{Found, Query},
    sky::local::Site,
};

/// A click finds the eclipses within this many seconds of the clock.
const REACH: f64 = 600.0;
/// In km, how near a town must be to lend the place its name.
const NEAR_TOWN: f64 = 60.0;

#[derive(Default)]
pub struct SpotPanel {
    /// The body and the place that it was made for, and its title.
    made: Option<(hecs::Entity, (f64, f64))>,
    title: String,
    seen: Option<Found>,
}

impl SpotPanel {
    fn update(&mut self, state: &mut State, (latitude, longitude): (f64, f64)) {
        let (scene, body, site) = (&state.scene, state.selected, Site { latitude, longitude, height: 0.0 });
        let query = Query {
            receiver: Some(body),
            from: state.clock.time - REACH,
            to: state.clock.time + REACH,
            ..Query::default()
        };
        let shown = state.path.as_ref().map(|(found, _)| found.clone()).filter(|found| found.receiver == body);
        let whole = shown.or_else(|| {
            scene
                .eclipses_touching(&query, |_| ())
                .ok()?
                .into_iter()
                .max_by(|a, b| scene.size(a.caster).total_cmp(&scene.size(b.caster)))
        });
        let town = towns::nearest(site, NEAR_TOWN).filter(|_| scene.real_body("earth") == Some(body));
        self.title = degrees(site) + &town.map_or(String::new(), |town| format!(", near {}", town.title()));
        self.seen = whole.clone().and_then(|whole| scene.as_seen(whole, &Query { at: Some(site), ..query }));
        if let Some(whole) = whole.filter(|_| state.path.as_ref().is_none_or(|(found, _)| found.receiver != body)) {
            state.show_path(&whole);
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, state: &mut State) {
        let clicked = state.place.map(|place| (state.selected, place)).filter(|_| !state.scene.is_star(state.selected));
        if std::mem::replace(&mut self.made, clicked) != clicked {
            clicked.inspect(|&(_, place)| self.update(state, place));
        }
        let (Some((body, (latitude, longitude))), true) = (clicked, state.path.is_some()) else { return };
        Panel::bottom("spot").show(ui, |ui| {
            ui.add_space(3.0);
            let account = self.seen.as_ref().and_then(|seen| state.scene.account(seen, &state.zone));
            let mut stand = None;
            ui.horizontal_wrapped(|ui| {
                ui.label(RichText::new(&self.title).color(colours::STAR));
                let Some((account, seen)) = account.as_ref().zip(self.seen.as_ref()) else {
                    return drop(ui.label("None of this eclipse can be seen from here."));
                };
                ui.label(format!("{}. {}", account.title, account.story));
                let second = seen
                    .eclipse
                    .total
                    .map(|total| total[0])
                    .filter(|&time| account.contacts.iter().any(|contact| contact.time == time && contact.seen));
                if ui
                    .button(if second.is_some() { "Stand here at second contact" } else { "Stand here at its best" })
                    .clicked()
                {
                    stand = Some((seen.star, second.unwrap_or(seen.eclipse.best_in_view())));
                }
            });
            ui.horizontal_wrapped(|ui| {
                for contact in account.iter().flat_map(|account| &account.contacts) {
                    let below = if contact.seen { "" } else { " (below the horizon)" };
                    ui.weak(&contact.what);
                    ui.label(format!("{}{below}", state.zone.civil(contact.time).time()));
                }
                self.seen.as_ref().inspect(|seen| drop(ui.weak(state.zone.label(seen.eclipse.greatest))));
            });
            if let Some((star, time)) = stand {
                state.watch(body, Site { latitude, longitude, height: 0.0 }, star, time);
            }
        });
    }
}
