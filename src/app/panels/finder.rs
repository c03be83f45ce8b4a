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
    io::place::parse_place,
    scene::{
        eclipses::{Found, Query},
        world::Scene,
    },
    sky::time::{self, DAY, Moment, YEAR},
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
    problem: Option<String>,
    search: Option<Hunt>,
    chosen: Option<usize>,
}

struct Hunt {
    query: Query,
    /// The time up to which it is done, and how much it takes on at once.
    reached: f64,
    stride: f64,
    found: Vec<Found>,
}

impl Hunt {
    fn is_done(&self) -> bool {
        self.reached >= self.query.to || self.found.len() >= MOST_ROWS
    }

    fn go_on(&mut self, scene: &Scene) {
        let start = Instant::now();
        while !self.is_done() && start.elapsed() < TIME_PER_FRAME {
            let (begun, to) = (Instant::now(), (self.reached + self.stride).min(self.query.to));
            // Pieces overlap, since the greatest moment of an eclipse on the border is found a little differently in each.
            let from = (self.reached - 1.0).max(self.query.from);
            for new in scene.eclipses(&Query { from, to, ..self.query }, |_| ()) {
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
    }
}

impl FinderPanel {
    fn query(&self, state: &State) -> Result<Query, String> {
        let scene = &state.scene;
        let moment = |text: &str| -> Result<Option<Moment>, String> {
            (!text.trim().is_empty()).then(|| text.parse()).transpose()
        };
        let at = (!self.place.trim().is_empty()).then(|| parse_place(&self.place)).transpose()?;
        let from = moment(&self.from)?.map_or(state.clock.time - DAY, |from| from.resolve(scene.epoch));
        let to = time::clamp(moment(&self.to)?.map_or(from + 10.0 * YEAR, |to| to.resolve_end(scene.epoch)));
        let receiver = self.receiver.or(at.map(|_| scene.find("Earth").unwrap_or(state.selected)));
        let query = Query { receiver, caster: self.caster, from, to, seen_from: None, at };
        scene.check(&query).map(|()| query).map_err(|failure| failure.to_string())
    }

    pub fn ui(&mut self, ui: &mut Ui, state: &mut State) {
        ui.heading("Eclipse finder");
        body_choice(ui, "Caster", &state.scene, &mut self.caster, Some("Any"));
        body_choice(ui, "Receiver", &state.scene, &mut self.receiver, Some("Any"));
        let entered = field(ui, "From", &mut self.from, "the clock's time")
            | field(ui, "To", &mut self.to, "ten years on")
            | field(ui, "Seen from", &mut self.place, "32.78, -96.80");
        if ui.button("Find").clicked() || entered {
            let query = self.query(state);
            self.search =
                query.clone().ok().map(|query| Hunt { query, reached: query.from, stride: 600.0, found: Vec::new() });
            (self.problem, self.chosen) = (query.err(), None);
        }
        if let Some(problem) = &self.problem {
            ui.colored_label(ui.visuals().error_fg_color, problem);
        }
        let Some(search) = &mut self.search else { return };
        search.go_on(&state.scene);
        let Query { from, to, at, .. } = search.query;
        if search.is_done() {
            let until = time::civil(search.reached).date();
            ui.label(format!("{} found up to {until}. Choose one to go there.", search.found.len()));
        } else {
            ui.add(egui::ProgressBar::new(((search.reached - from) / (to - from)) as f32).show_percentage());
            ui.ctx().request_repaint();
        }
        ui.separator();
        let height = 2.0 * ui.text_style_height(&egui::TextStyle::Button) + 2.0 * ui.spacing().button_padding.y;
        egui::ScrollArea::both().auto_shrink(false).show_rows(ui, height, search.found.len(), |ui, rows| {
            for number in rows {
                let found = &search.found[number];
                let row = egui::Button::selectable(self.chosen == Some(number), row(&state.scene, found));
                if ui.add(row.wrap_mode(egui::TextWrapMode::Extend)).clicked() {
                    self.chosen = Some(number);
                    state.attend(found, at);
                }
            }
        });
    }
}

fn row(scene: &Scene, Found { caster, receiver, eclipse, .. }: &Found) -> String {
    let mut detail = match eclipse.local {
        Some((covered, altitude)) => format!("{:.0}% covered, {altitude:.0}° high", (covered * 100.0).floor()),
        None => format!("{} on {}", name(scene, *caster), name(scene, *receiver)),
    };
    if let Some([from, to]) = eclipse.total {
        detail += &format!(", {}", time::span(to - from));
    }
    format!("{}  {}\n    {detail}", time::readable(eclipse.greatest), eclipse.kind.name())
}
