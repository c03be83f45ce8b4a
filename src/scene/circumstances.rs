//! An eclipse as one place sees it, in plain words.

use super::{eclipses::Found, world::Scene};
use crate::{
    failure::printable,
    sky::{
        eclipse::{Eclipse, Kind, Seen, Turn},
        time,
        zone::Zone,
    },
};

const COMPASS: [&str; 8] = ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"];
/// A caster that covers less of its star than this is in transit.
const SPECK: f64 = 0.01;

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Solar,
    Transit,
    Lunar,
    ShadowTransit,
}

impl Event {
    pub fn name(self) -> &'static str {
        match self {
            Self::Solar => "solar-eclipse",
            Self::Transit => "transit",
            Self::Lunar => "lunar-eclipse",
            Self::ShadowTransit => "shadow-transit",
        }
    }
}

pub struct Contact {
    pub what: String,
    pub time: f64,
    /// False below the horizon, and for a shadow on a planet also by day.
    pub seen: bool,
}

pub struct Circumstances {
    pub event: Event,
    pub title: String,
    pub story: String,
    /// In time order.
    pub contacts: Vec<Contact>,
}

/// `96%`, with a decimal where rounding would make it seem none or all.
pub fn percent(share: f64) -> String {
    match share {
        1.0.. => "100%".into(),
        0.01..0.99 => format!("{:.0}%", share * 100.0),
        _ => format!("{:.1}%", (share * 1e3).floor().max(1.0) / 10.0),
    }
}

fn capital(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

impl Seen {
    /// `37° high in the east`.
    fn whereabouts(&self) -> String {
        let height = if self.altitude < 0.5 { "on the horizon".into() } else { format!("{:.0}° high", self.altitude) };
        format!("{height} in the {}", COMPASS[(self.azimuth / 45.0).round() as usize % 8])
    }

    /// How much of a span can be seen.
    pub fn lasts(&self, [from, to]: [f64; 2]) -> String {
        time::span(self.up.iter().map(|[start, end]| (end.min(to) - start.max(from)).max(0.0)).sum())
    }
}

/// What happens, before the words on where to look. `subject` is what one looks at.
fn story(event: Event, eclipse: &Eclipse, seen: &Seen, subject: &str) -> String {
    let (core, share) = (eclipse.total.map(|total| seen.lasts(total)).unwrap_or_default(), percent(seen.obscuration));
    match (event, eclipse.kind) {
        (Event::Transit, _) => format!("A dot crosses {subject} for {},", seen.lasts(seen.whole)),
        (Event::ShadowTransit, _) => {
            format!("It can be seen for {}, at best with {subject}", seen.lasts(seen.whole))
        }
        (Event::Solar, Kind::Total) => format!("Totality lasts {core}, with {subject}"),
        (Event::Solar, Kind::Annular) => format!("A ring shows for {core}, with {share} covered and {subject}"),
        (Event::Solar, _) => format!("Up to {share} of {subject} is covered,"),
        (Event::Lunar, Kind::Total) => format!("{} is wholly in shadow for {core},", capital(subject)),
        (Event::Lunar, Kind::Partial) => format!("Up to {share} of {subject} is in dark shadow,"),
        (Event::Lunar, _) => format!("{} only dims a little,", capital(subject)),
    }
}

impl Scene {
    /// `the Sun`, `the Moon`, and any other name as it is.
    fn spoken(&self, body: hecs::Entity) -> String {
        let name = printable(&self.name(body));
        if ["Sun", "Moon"].contains(&&*name) { format!("the {name}") } else { name }
    }

    /// `None` for an eclipse that was not searched from a place.
    pub fn account(
        &self,
        Found { star, caster, receiver, watched, eclipse }: &Found,
        zone: &Zone,
    ) -> Option<Circumstances> {
        let seen = eclipse.local.as_ref()?;
        let size = |body: &hecs::Entity| -> f64 {
            let place = |body: hecs::Entity| -> glam::DVec3 { self.body_at(body, eclipse.greatest).position.into() };
            self.radii(*body).x / place(*body).distance(place(*receiver))
        };
        let event = match (watched == star, eclipse.magnitude) {
            (true, _) if (size(caster) / size(star)).powi(2) < SPECK => Event::Transit,
            (true, _) => Event::Solar,
            (false, Some(_)) => Event::Lunar,
            (false, None) => Event::ShadowTransit,
        };
        let [subject, by] = [watched, caster].map(|&body| self.spoken(body));
        let kind = capital(&eclipse.kind.name());
        let title = match event {
            Event::Solar if by != "the Moon" => format!("{kind} eclipse of {subject} by {by}"),
            Event::Solar | Event::Lunar => format!("{kind} eclipse of {subject}"),
            Event::Transit => format!("Transit of {by}"),
            Event::ShadowTransit => format!("The shadow of {by} on {subject}"),
        };

        let core = match event {
            Event::Transit => "whole dot",
            Event::Solar if seen.annular => "ring",
            _ => "totality",
        };
        let names = if event == Event::Lunar { ["dimming begins", "dimming ends"] } else { ["begins", "ends"] };
        let mut moments: Vec<(String, f64)> = names.map(String::from).into_iter().zip(seen.whole).collect();
        for (what, span) in [("shadow", eclipse.partial), (core, eclipse.total)] {
            moments
                .extend([format!("{what} begins"), format!("{what} ends")].into_iter().zip(span.into_iter().flatten()));
        }
        moments.push(("greatest".into(), eclipse.greatest));
        let contact = |(what, time): (String, f64)| -> Contact {
            Contact { what, time, seen: seen.up.iter().any(|&[from, to]| (from..=to).contains(&time)) }
        };
        let mut contacts: Vec<Contact> = moments.into_iter().map(contact).collect();
        contacts.sort_by(|a, b| a.time.total_cmp(&b.time));

        let mut story = format!("{} {}.", story(event, eclipse, seen, &subject), seen.whereabouts());
        for &(time, turn) in &seen.turns {
            let (clock, name) = (zone.civil(time + 30.0).strftime("%H:%M"), capital(&subject));
            let spares_core = matches!(eclipse.kind, Kind::Total | Kind::Annular)
                && event != Event::Transit
                && eclipse.total.is_some_and(|[from, to]| !(from..=to).contains(&time));
            story += &match turn {
                Turn::Rises if spares_core => format!(" {name} rises at {clock}, after the eclipse has begun."),
                Turn::Sets if spares_core => {
                    format!(" {name} sets at {clock}, after that but before the eclipse ends.")
                }
                Turn::Rises => format!(" It is under way when {subject} rises at {clock}."),
                Turn::Sets => format!(" {name} sets at {clock}, which cuts it short."),
                Turn::StarSets => format!(" It is under way at sunset, {clock}."),
                Turn::StarRises => format!(" Sunrise at {clock} cuts it short."),
            };
        }
        if event == Event::ShadowTransit && seen.star_altitude > -6.0 {
            story += " The sky is still bright.";
        }
        Some(Circumstances { event, title, story, contacts })
    }
}
