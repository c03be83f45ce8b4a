//! The eclipse finder. It searches a little in each frame, so that the window stays alive.

use std::time::Duration;

use egui::Ui;
use hecs::Entity;
use web_time::Instant;

use crate::{
    app::{
        state::State,
        widgets::{body_choice, field, name},
    },
    io::place::Place,
    scene::{
        circumstances::percent,
        eclipses::{Found, Query},
        world::Scene,
    },
    sky::{
        time::{self, DAY, Moment, YEAR},
        zone::Zone,
    },
};

const MOST_ROWS: usize = 10_000;
const TIME_PER_FRAME: Duration = Duration::from_millis(30);

#[derive(Default)]
pub struct FinderPanel {
    caster: Option<Entity>,
    receiver: Option<Entity>,
    from: String,
    to: String,
    place: String,
    /// The place of the last search with its zone, if it is on Earth, and whether the clock shows that.
    town: Option<(Place, Zone)>,
    local_clock: bool,
    problem: Option<String>,
    search: Option<Search>,
    chosen: Option<usize>,
}

struct Search {
    query: Query,
    /// The time up to which it is done, and how much it takes on at once.
    reached: f64,
    stride: f64,
    found: Vec<Found>,
}

impl Search {
    fn is_done(&self) -> bool {
        self.reached >= self.query.to || self.found.len() >= MOST_ROWS
    }

    fn go_on(&mut self, scene: &Scene) -> crate::failure::Result<()> {
        let start = Instant::now();
        while !self.is_done() && start.elapsed() < TIME_PER_FRAME {
            let (begun, to) = (Instant::now(), (self.reached + self.stride).min(self.query.to));
            // Pieces overlap, since the greatest moment of an eclipse on the border is found a little
            // differently in each.
            let from = (self.reached - 1.0).max(self.query.from);
            for new in scene
                .eclipses(&Query { from, to, ..self.query }, |_| ())
                .inspect_err(|_| self.reached = self.query.to)?
            {
                let same = |old: &Found| -> bool {
                    (old.star, old.caster, old.receiver) == (new.star, new.caster, new.receiver)
                        && old.eclipse.end > new.eclipse.greatest
                };
                if !self.found.iter().rev().take(64).any(same) {
                    self.found.push(new);
                }
            }
            self.stride *= if begun.elapsed() < TIME_PER_FRAME / 2 { 2.0 } else { 1.0 };
            self.reached = to;
        }
        Ok(())
    }
}

impl FinderPanel {
    fn query(&mut self, state: &State) -> Result<Query, String> {
        let scene = &state.scene;
        let moment = |text: &str| -> Result<Option<Moment>, String> {
            (!text.trim().is_empty()).then(|| text.parse()).transpose()
        };
        let place: Option<Place> = (!self.place.trim().is_empty()).then(|| self.place.parse()).transpose()?;
        // A town watches the whole sky. Coordinates lie on the receiver, if one is chosen.
        let from_earth =
            |place: &Place| -> bool { place.town.is_some() || (self.receiver.is_none() && self.caster.is_none()) };
        let ground = scene.real_body("earth").filter(|_| place.as_ref().is_some_and(from_earth));
        let stands = self.receiver.or(scene.find("Earth").ok()).unwrap_or(state.selected);
        let at = place.as_ref().map(|place| scene.site_on(ground.unwrap_or(stands), place)).transpose()?;
        let on_earth = scene.real_body("earth") == ground.or(Some(stands));
        self.town = place.filter(|_| on_earth).map(|place| (place.clone(), place.zone()));
        let zone = self.zone();
        let from = moment(&self.from)?.map_or(state.clock.time - DAY, |from| zone.start(from, scene.epoch));
        let to = moment(&self.to)?.map_or(time::clamp(from + 10.0 * YEAR), |to| zone.end(to, scene.epoch));
        let receiver = self.receiver.or(at.map(|_| stands).filter(|_| ground.is_none()));
        let query = Query { receiver, caster: self.caster, from, to, seen_from: None, at, ground };
        scene.check(&query).map(|()| query).map_err(|failure| failure.to_string())
    }

    fn zone(&self) -> Zone {
        self.town.as_ref().filter(|_| self.local_clock).map_or(Zone::UTC, |(_, zone)| zone.clone())
    }

    pub fn ui(&mut self, ui: &mut Ui, state: &mut State) {
        ui.heading("Eclipse finder");
        crate::app::widgets::intro(ui, "When one body shades another, and what a place sees of it.");
        body_choice(ui, "Caster", &state.scene, &mut self.caster, Some("Any"));
        body_choice(ui, "Receiver", &state.scene, &mut self.receiver, Some("Any"));
        let entered = field(ui, "From", &mut self.from, "the clock's time")
            | field(ui, "To", &mut self.to, "ten years on")
            | field(ui, "Seen from", &mut self.place, "Cadiz, or 36.5, -6.3");
        if ui.button("Find").clicked() || entered {
            let query = self.query(state);
            self.search =
                query.clone().ok().map(|query| Search { query, reached: query.from, stride: 600.0, found: Vec::new() });
            (self.problem, self.chosen) = (query.err(), None);
        }
        if let Some((place, zone)) = &self.town {
            ui.label(place.title());
            place.note.as_ref().inspect(|note| drop(ui.weak(*note)));
            ui.checkbox(&mut self.local_clock, format!("Show times in {}", zone.name()));
        }
        state.zone = self.zone();
        if let Some(problem) = &self.problem {
            ui.colored_label(ui.visuals().error_fg_color, problem);
        }
        let Some(search) = &mut self.search else { return };
        state.report(search.go_on(&state.scene));
        let Query { from, to, .. } = search.query;
        if search.is_done() {
            let until = time::civil(search.reached).date();
            ui.label(format!("{} found up to {until}. Choose one to go there.", search.found.len()));
        } else {
            ui.horizontal(|ui| {
                if ui.button("Cancel").clicked() {
                    search.query.to = search.reached;
                }
                ui.add(egui::ProgressBar::new(((search.reached - from) / (to - from)) as f32).show_percentage());
            });
            ui.ctx().request_repaint();
        }
        ui.separator();
        let height = 2.0 * ui.text_style_height(&egui::TextStyle::Button) + 2.0 * ui.spacing().button_padding.y;
        egui::ScrollArea::both().id_salt("eclipses").auto_shrink(false).show_rows(
            ui,
            height,
            search.found.len(),
            |ui, rows| {
                for number in rows {
                    let found = &search.found[number];
                    let row =
                        egui::Button::selectable(self.chosen == Some(number), row(&state.scene, found, &state.zone));
                    if ui.add(row.wrap_mode(egui::TextWrapMode::Extend)).clicked() {
                        self.chosen = Some(number);
                        state.attend(found, &search.query);
                    }
                }
            },
        );
    }
}

fn row(scene: &Scene, found: &Found, zone: &Zone) -> String {
    let Found { star, caster, receiver, eclipse, .. } = found;
    let (kind, mut detail) = match scene.account(found, zone).zip(eclipse.local.as_ref()) {
        Some((account, seen)) => {
            let covered = if seen.obscuration < 0.01 {
                String::new()
            } else {
                format!("{} covered, ", percent(seen.obscuration))
            };
            (account.title, format!("{covered}{:.0}° high", seen.altitude.max(0.0)))
        }
        None => (eclipse.kind.name(), format!("{} on {}", name(scene, *caster), name(scene, *receiver))),
    };
    if let Some([from, to]) = eclipse.total.filter(|[from, to]| (*from..=*to).contains(&eclipse.best())) {
        let lasts = eclipse.local.as_ref().map_or(time::span(to - from), |seen| seen.lasts([from, to]));
        detail += &format!(", {lasts}");
    }
    if scene.stars.len() > 1 {
        detail += &format!(", hiding {}", name(scene, *star));
    }
    format!("{}  {kind}\n    {detail}", zone.civil(eclipse.best()).strftime("%Y-%m-%d %H:%M"))
}
