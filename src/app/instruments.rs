//! The display of a ship's flight, or the free camera's: speed, height, orbit, light, and the target's marker.

use antumbra::Passage;
use egui::{Align2, Color32, FontId, Rect, Stroke, vec2};
use glam::DVec3;
use hecs::Entity;

use super::{
    canvas::{Canvas, outlined},
    colours,
    overlay::ORBIT,
    state::State,
    widgets::{length, name},
};
use crate::{
    scene::{
        camera::Rig,
        components::Local,
        helm::components::Dynamics,
        photometer::{Panel, Photometer},
        world::Scene,
    },
    sky::{
        conic::Conic,
        time::{self, DAY},
    },
};

/// The light and the next shadow are found anew after so many seconds.
const REFRESH: f64 = 0.3;
/// In km/s. A lesser speed would read as 0.00 m/s.
const STILL: f64 = 5e-6;
/// In points: a line of the display, and the column of its labels.
const LINE: f32 = 17.0;
const LABELS: f32 = 62.0;

/// What is shown: a ship, or the camera as a point on the body that it rides on.
struct Subject {
    body: Entity,
    /// From that body, in the scene's axes.
    offset: Local,
    primary: Option<Entity>,
}

impl Subject {
    fn place_from(&self, scene: &Scene, base: Entity) -> Local {
        let Local { position, velocity } = scene.place_from(self.body, base, scene.time);
        Local { position: position + self.offset.position, velocity: velocity + self.offset.velocity }
    }

    /// Its fall about the primary, unless it is a camera that merely hangs over that.
    fn conic(&self, scene: &Scene) -> Option<Conic> {
        let primary = self.primary.filter(|&primary| primary != self.body && scene.ground_of(self.body).is_none())?;
        let Local { position, velocity } = scene.place_from(self.body, primary, scene.time);
        Some(Conic { position, velocity, time: scene.time, gm: scene.gm(primary) })
    }
}

#[derive(Default)]
pub struct Instruments {
    photometer: Option<Photometer>,
    light: Option<f64>,
    passage: Option<Passage>,
    /// Until they are found anew.
    seconds_left: f64,
    last_rig: Option<Rig>,
}

fn speed(velocity: DVec3) -> String {
    if velocity.length() < 1.0 {
        format!("{:.2} m/s", velocity.length() * 1e3)
    } else {
        length(velocity.length()) + "/s"
    }
}

fn duration(seconds: f64) -> String {
    if seconds < 2.0 * DAY { time::span(seconds) } else { format!("{:.1} days", seconds / DAY) }
}

fn orbit(scene: &Scene, primary: Entity, conic: &Conic) -> String {
    let height = |distance: f64| -> String { length(distance - scene.size(primary)) };
    match (conic.periapsis() > scene.size(primary), conic.apoapsis().zip(conic.period())) {
        (true, Some((far, period))) => {
            format!("{} to {}, in {}", height(conic.periapsis()), height(far), duration(period))
        }
        (true, None) => format!("open, passing at {}", height(conic.periapsis())),
        (false, None) if conic.position.dot(conic.velocity) > 0.0 => "open, leaving".into(),
        (false, _) => "meets the ground".into(),
    }
}

impl Instruments {
    fn subject(&mut self, State { scene, flight, ship, .. }: &State, seconds: f64) -> Subject {
        let (rig, last) = (flight.rig, self.last_rig.replace(flight.rig));
        if let Some((body, ship)) = ship.and_then(|body| Some((body, scene.get::<Dynamics>(body)?))) {
            return Subject { body, offset: Local::default(), primary: Some(ship.primary) };
        }
        let (turn, position) = (rig.scene_from_rig(scene), rig.eye(scene, [1, 1]).offset);
        let last = last.filter(|last| (last.target, last.turning) == (rig.target, rig.turning) && seconds > 0.0);
        let flown = last.map_or(DVec3::ZERO, |last| turn * (rig.eye - last.eye) / seconds);
        let carried = -scene.ground_velocity(rig.target, Local { position, velocity: DVec3::ZERO }, scene.time);
        let offset = Local { position, velocity: flown + carried * f64::from(rig.turning) };
        Subject { body: rig.target, offset, primary: scene.primary_at(rig.target, position) }
    }

    fn measure(&mut self, scene: &Scene, subject: &Subject) -> Option<()> {
        let point = Some(scene.orientation(subject.body).inverse() * subject.offset.position)
            .filter(|&point| point != DVec3::ZERO);
        let panel = Panel { body: subject.body, point, facing: None };
        let photometer = match &mut self.photometer {
            Some(photometer) => photometer,
            none => none.insert(Photometer::new(scene, panel).ok()?),
        };
        photometer.start_again(scene, panel);
        self.light = photometer.read(scene, scene.time).ok().map(|reading| reading.light);
        let ahead = subject.conic(scene).and_then(|conic| conic.period()).map_or(DAY, |period| DAY.min(1.5 * period));
        self.passage = photometer.next_passage(scene, scene.time..scene.time + ahead);
        Some(())
    }

    fn lines(&self, State { scene, selected, .. }: &State, subject: &Subject) -> Vec<(&'static str, String)> {
        let mut lines = Vec::new();
        if let Some(primary) = subject.primary {
            let (place, over) = (subject.place_from(scene, primary), name(scene, primary));
            let ground = if scene.is_low_over(primary, place.position) { " over the ground" } else { "" };
            lines.push(("Speed", speed(scene.arrival_velocity(primary, place, scene.time)) + ground));
            let altitude = || -> f64 { scene.altitude(primary, scene.orientation(primary).inverse() * place.position) };
            let height = if scene.is_globe(primary) { altitude().max(0.0) } else { place.position.length() };
            lines.push(("Height", format!("{} over {over}", length(height))));
            lines.extend(subject.conic(scene).map(|conic| ("Orbit", orbit(scene, primary, &conic))));
        }
        if let Some(footing) = scene.get::<Dynamics>(subject.body).and_then(|ship| ship.footing) {
            let arrival = Some(footing.speed)
                .filter(|&speed| speed > 0.0)
                .map(|own| format!(", met at {}", speed(DVec3::X * own)));
            lines.push(("At rest", format!("on {}{}", name(scene, footing.on), arrival.unwrap_or_default())));
        }
        if *selected != subject.body && Some(*selected) != subject.primary {
            let place = subject.place_from(scene, *selected);
            let (velocity, distance) =
                (scene.arrival_velocity(*selected, place, scene.time), length(place.position.length()));
            let way = if velocity.dot(place.position) < 0.0 { "closing" } else { "parting" };
            let motion =
                if velocity.length() < STILL { "matched".into() } else { format!("{way} at {}", speed(velocity)) };
            lines.push(("Target", format!("{}, {distance}, {motion}", name(scene, *selected))));
        }
        lines.extend(self.light.map(|light| ("Light", format!("{:.1}%", 100.0 * light))));
        let next = self.passage.map(|Passage { time, entering, .. }| {
            format!("{} in {}", if entering { "begins" } else { "ends" }, duration((time - scene.time).max(0.0)))
        });
        lines.push(("Eclipse", next.unwrap_or("no change ahead".into())));
        lines
    }

    pub fn draw(&mut self, canvas: &Canvas, state: &State, seconds: f64) {
        let (scene, subject) = (&state.scene, self.subject(state, seconds));
        self.seconds_left -= seconds;
        if self.seconds_left <= 0.0 {
            self.seconds_left = REFRESH;
            self.measure(scene, &subject);
        }
        let centre = scene.offset(&canvas.eye, subject.body);
        // From close by, an orbit is seen end on, and looks like two stray lines.
        let is_shown = |conic: &Conic| state.ship.is_some() && centre.length() > 0.01 * conic.position.length();
        if let Some(conic) = subject.conic(scene).filter(is_shown) {
            let points: Vec<DVec3> = conic.line().into_iter().map(|point| centre + point).collect();
            canvas.line(&points, Stroke::new(1.2, ORBIT));
        }
        if state.selected != subject.body {
            mark_target(canvas, scene, state.selected);
            let place = subject.place_from(scene, state.selected);
            mark_course(canvas, scene.arrival_velocity(state.selected, place, scene.time));
        }

        let (painter, font, lines) = (&canvas.painter, FontId::proportional(13.0), self.lines(state, &subject));
        let values: Vec<_> =
            lines.iter().map(|line| painter.layout_no_wrap(line.1.clone(), font.clone(), colours::TEXT)).collect();
        let size =
            vec2(LABELS + values.iter().map(|value| value.size().x).fold(190.0, f32::max), LINE * lines.len() as f32);
        let corner = canvas.rect().left_top() + vec2(16.0, 38.0);
        painter.rect_filled(
            Rect::from_min_size(corner, size).expand2(vec2(8.0, 5.0)),
            4.0,
            Color32::from_black_alpha(150),
        );
        for (row, ((label, _), value)) in lines.iter().zip(values).enumerate() {
            let at = corner + vec2(0.0, LINE * row as f32);
            painter.text(at, Align2::LEFT_TOP, label, font.clone(), colours::RECEIVER);
            painter.galley(at + vec2(LABELS, 0.0), value, colours::TEXT);
        }
    }
}

/// Brackets about a body, or an arrow at the picture's edge that points to it.
fn mark_target(canvas: &Canvas, scene: &Scene, body: Entity) {
    let (offset, painter, stroke) = (scene.offset(&canvas.eye, body), &canvas.painter, Stroke::new(1.5, colours::STAR));
    let room = canvas.rect().shrink(28.0);
    if let Some(at) = canvas.at(offset).filter(|&at| room.contains(at)) {
        let radius = (scene.size(body) / offset.length() * canvas.eye.focal()) as f32 / painter.pixels_per_point();
        for corner in [vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0)] {
            let tip = at + corner * radius.clamp(10.0, 60.0);
            painter.line(vec![tip - vec2(6.0 * corner.x, 0.0), tip, tip - vec2(0.0, 6.0 * corner.y)], stroke);
        }
        return;
    }
    let seen = (canvas.eye.axes.transpose() * offset).truncate().normalize_or(glam::DVec2::X).as_vec2();
    let way = vec2(seen.x, -seen.y);
    let tip = room.center() + way * (room.size() / 2.0 / way.abs()).min_elem();
    painter.line(vec![tip - 10.0 * way + 7.0 * way.rot90(), tip, tip - 10.0 * way - 7.0 * way.rot90()], stroke);
    let words = name(scene, body);
    let anchor = if way.x > 0.0 { Align2::RIGHT_CENTER } else { Align2::LEFT_CENTER };
    outlined(painter, tip - 22.0 * way, anchor, &words, 12.0, colours::STAR);
}

/// A ring on the point toward which one moves, as the target sees it.
fn mark_course(canvas: &Canvas, velocity: DVec3) {
    if let Some(at) = canvas.at(velocity).filter(|_| velocity.length() > 2e-5) {
        canvas.painter.circle_stroke(at, 5.0, Stroke::new(1.5, colours::SLICE));
    }
}
