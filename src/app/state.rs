//! What the user has set up. None of it lives on the GPU, so it outlasts a lost device.

use std::path::PathBuf;

use hecs::Entity;

use super::{clock::Clock, file::SceneFile, flight::Flight};
use crate::{
    failure::Result,
    frame::extras::{Extra, Extras},
    io::scene_file::tables::Panel,
    render::pending::Pending,
    scene::{
        camera::Rig,
        components::Fictional,
        eclipses::{Found, Query},
        playback::Playback,
        view::{Aim, EYE_HEIGHT, View, Viewpoint},
        world::Scene,
    },
    sky::{local::Site, path::Swath, time::Moment, zone::Zone},
};

/// The panel on the left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Bodies,
    Finder,
    Profiler,
    Editor,
}

/// The tab of the inspector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tab {
    Atlas,
    Pair,
    Point,
    Pins,
}

/// What the UI has asked for, which the next update does.
pub enum Request {
    Open(Vec<PathBuf>),
    Reload,
    Remove(Entity),
    Screenshot,
    /// A picture on its way back from the GPU, with the start of its file's name.
    Save(&'static str, Pending<image::DynamicImage>),
}

pub struct State {
    pub scene: Scene,
    pub file: SceneFile,
    /// Set when `scene` is a new one or has lost a body, until the tools have let go of the old.
    pub replaced: bool,
    pub requests: Vec<Request>,
    pub clock: Clock,
    pub flight: Flight,
    pub exposure: Option<f64>,
    /// The number of the last named view.
    pub view: Option<usize>,
    /// The view that was last shown, and the camera that it gave.
    pub shown: (View, Rig),
    pub caption: Option<String>,
    pub selected: Entity,
    /// The latitude and longitude that were last clicked on the selection.
    pub place: Option<(f64, f64)>,
    /// A whole eclipse, and its path on the receiver.
    pub path: Option<(Found, Swath)>,
    /// The zone that the clock and the finder show.
    pub zone: Zone,
    pub side: Option<Side>,
    pub inspector: Option<Tab>,
    pub map: bool,
    /// The extras that the user has chosen. The scene's also have what the view asks for.
    pub chosen: Extras,
    /// Whether saved pictures and films carry the overlays.
    pub stamped: bool,
    pub recording: bool,
    pub help: bool,
    pub hint: bool,
    pub quit: bool,
    /// Set until the dialog that opens a file has been started.
    pub wants_file: bool,
    /// The places of the keys that are down.
    pub held: Vec<egui::Key>,
    /// The ship at whose helm the user is.
    pub ship: Option<Entity>,
    pub in_cockpit: bool,
    /// Whether the instruments show. Until the user says, they do once anything has been flown.
    pub instruments: Option<bool>,
    pub has_flown: bool,
    /// The shot that is playing, its seconds so far, and the camera that it last gave.
    pub playing: Option<(Playback, f64, Rig)>,
    /// The name of the shot that keys are added to.
    pub shot: Option<String>,
    /// False for `render --show`, which has no bars and no clock of its own.
    pub interactive: bool,
    pub view_name: String,
    pub notice: Option<String>,
    pub error: Option<String>,
}

/// Opens a panel, or closes it if it is the open one.
pub fn toggle<T: PartialEq>(open: &mut Option<T>, panel: T) {
    *open = Some(panel).filter(|panel| open.as_ref() != Some(panel));
}

impl State {
    /// Starts at the scene's present time.
    pub fn new(mut scene: Scene, path: Option<PathBuf>, view: &View) -> Self {
        let chosen = Extras::USUAL.changed(&[Extra::Labels, Extra::Caption], &[]);
        scene.extras = chosen.changed(&view.with, &view.without);
        let mut state = Self {
            file: SceneFile::new(path),
            replaced: false,
            requests: Vec::new(),
            clock: Clock { time: scene.time, rate: 1.0, paused: false },
            flight: Flight::new(view.rig(&scene)),
            exposure: view.exposure,
            view: scene.views.iter().position(|named| named.name == view.name),
            shown: (view.clone(), view.rig(&scene)),
            caption: view.caption.clone(),
            selected: view.target,
            place: None,
            path: None,
            zone: Zone::UTC,
            side: None,
            inspector: None,
            map: false,
            chosen,
            stamped: false,
            recording: false,
            help: false,
            hint: true,
            quit: false,
            wants_file: false,
            held: Vec::new(),
            ship: None,
            in_cockpit: false,
            instruments: None,
            has_flown: false,
            playing: None,
            shot: None,
            interactive: true,
            view_name: String::new(),
            notice: None,
            error: None,
            scene,
        };
        state.panel(view.panel, true);
        state.begin(view);
        state.tell_warnings();
        state
    }

    /// Starts what a view has beside its camera: its shot, or its flight.
    fn begin(&mut self, view: &View) {
        self.playing = Playback::new(view, &self.scene).map(|shot| (shot, 0.0, self.flight.rig));
        if self.playing.is_some() {
            self.shot = Some(view.name.clone());
        }
        (self.ship, self.in_cockpit, self.has_flown) = (None, false, false);
        if let Some(start) = view.helm {
            match self.scene.take_helm(view.target, start) {
                Ok(()) => (self.ship, self.selected) = (Some(view.target), start.destination.unwrap_or(view.target)),
                Err(cause) => self.error = Some(cause),
            }
        }
    }

    pub fn tell_warnings(&mut self) {
        let warnings: Vec<&str> = self.scene.warnings.iter().take(4).map(String::as_str).collect();
        self.notice = (!warnings.is_empty()).then(|| warnings.join("\n"));
    }

    pub fn switch(&mut self, extra: Extra) {
        let on = !self.scene.extras.has(extra);
        self.scene.extras.set(extra, on);
        self.chosen.set(extra, on);
    }

    /// Opens or closes the panel that a view shows.
    fn panel(&mut self, panel: Option<Panel>, open: bool) {
        match panel {
            Some(Panel::Pair) => self.inspector = open.then_some(Tab::Pair),
            Some(Panel::Slices) => self.inspector = open.then_some(Tab::Atlas),
            Some(Panel::Profiler) => self.side = open.then_some(Side::Profiler),
            None => {}
        }
    }

    /// Shows a failure, and goes on.
    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.inspect_err(|failure| self.error = Some(failure.to_string())).ok()
    }

    /// Says where a file went, or why it did not.
    pub fn saved(&mut self, result: Result<PathBuf>) {
        self.notice = self.report(result).map(|path| format!("Saved {}", path.display()));
    }

    pub fn select(&mut self, body: Entity) {
        (self.selected, self.place) = (body, None);
    }

    pub fn jump(&mut self, time: f64) {
        self.clock.time = time;
        self.scene.advance(time);
        (self.caption, self.path) = (None, None);
    }

    pub fn show(&mut self, view: &View) {
        if !view.name.is_empty() || view.helm.is_some() {
            self.replaced |= self.scene.recall_ships();
        }
        self.jump(view.time.map_or(self.clock.time, |time| time.resolve(self.scene.epoch)));
        self.flight = Flight::new(view.rig(&self.scene));
        self.scene.extras = self.chosen.changed(&view.with, &view.without);
        self.panel(self.shown.0.panel, false);
        self.panel(view.panel, true);
        (self.caption, self.exposure, self.shown) =
            (view.caption.clone(), view.exposure, (view.clone(), self.flight.rig));
        self.select(view.target);
        self.begin(view);
    }

    /// Goes to a named view. They count round.
    pub fn tour(&mut self, number: isize) {
        self.view = number.checked_rem_euclid(self.scene.views.len() as isize).map(|number| number as usize);
        if let Some(view) = self.view.map(|number| self.scene.views[number].clone()) {
            self.show(&View { time: view.time.or(Some(Moment::At(self.scene.usual_time(view.target)))), ..view });
            self.clock.rate = 1.0;
        }
    }

    pub fn step_tour(&mut self, by: isize) {
        self.tour(self.view.map_or(by.min(0), |number| number as isize + by));
    }

    pub fn go(&mut self) {
        self.flight.go(&self.scene, self.selected);
        (self.caption, self.exposure, self.map) = (None, None, false);
    }

    /// Stands on a globe, facing its star.
    pub fn stand(&mut self, body: Entity, (latitude, longitude): (f64, f64)) {
        let path = self.path.take();
        self.show(&View { viewpoint: Viewpoint::Ground { latitude, longitude, height: EYE_HEIGHT }, ..View::of(body) });
        self.flight.face_horizon_at_night(&self.scene);
        self.path = path;
    }

    /// Stands at a place at a time, with a narrow field on a body.
    pub fn watch(&mut self, ground: Entity, Site { latitude, longitude, height }: Site, body: Entity, time: f64) {
        let viewpoint = Viewpoint::Ground { latitude, longitude, height: height.max(0.0) + EYE_HEIGHT };
        let path = self.path.take();
        self.show(&View { viewpoint, aim: Some(Aim::Body(body)), time: Some(Moment::At(time)), ..View::of(ground) });
        let width = 2.0 * self.scene.size(body) / self.scene.position(body).distance(self.scene.position(ground));
        self.flight.rig.fov = (width * if self.scene.is_star(body) { 15.0 } else { 2.5 }).clamp(1e-5, 1.0);
        (self.path, self.map, self.clock.rate) = (path, false, 1.0);
    }

    /// Lays a whole eclipse's path on its receiver. A shadow that is wider than that leaves no lines.
    pub fn show_path(&mut self, whole: &Found) {
        let narrow = self.scene.radii(whole.caster).x < self.scene.radii(whole.receiver).x;
        let swath = narrow.then(|| self.scene.finder(whole.star, whole.caster, whole.receiver).swath(&whole.eclipse));
        self.path = Some((whole.clone(), swath.unwrap_or_default()));
    }

    /// Goes to the best moment of an eclipse that a query found, as its place or the star sees it.
    pub fn attend(&mut self, found: &Found, query: &Query) {
        let (&Found { caster, receiver, .. }, time) = (found, found.eclipse.best_in_view());
        match query.at {
            Some(site) => self.watch(query.ground.unwrap_or(receiver), site, found.watched, time),
            None => self.show(&View { time: Some(Moment::At(time)), ..View::of(receiver) }),
        }
        let same =
            Query { caster: Some(caster), receiver: Some(receiver), from: time, to: time + 1.0, ..Query::default() };
        self.path = None;
        if let Some(whole) =
            self.scene.eclipses_touching(&same, |_| ()).into_iter().flatten().find(|whole| whole.star == found.star)
        {
            self.show_path(&whole);
        }
        let [caster, receiver] = [caster, receiver].map(|body| self.scene.name(body));
        let title = self.scene.account(found, &self.zone).map(|account| account.title);
        let title = title.unwrap_or(format!("{caster} shades {receiver} ({})", found.eclipse.kind.name()));
        (self.caption, self.map, self.clock.rate) =
            (Some(format!("{}: {title}", self.zone.civil(time).date())), false, 1.0);
        if self.scene.get::<Fictional>(found.caster).is_some() {
            self.scene.extras.set(Extra::Craft, true);
        }
    }

    /// Reads the scene file again if it has changed. The camera and the clock stay. Returns whether it had.
    pub fn reload(&mut self) -> bool {
        if !self.file.changed() {
            return false;
        }
        let Some(mut scene) = self.report(self.file.load()) else { return true };
        scene.advance(self.clock.time);
        scene.extras = self.scene.extras;
        let (rig, same) =
            (self.flight.rig, |body: Entity| -> Option<Entity> { scene.find(&self.scene.name(body)).ok() });
        let aim = if let Aim::Body(body) = rig.aim { same(body).map(Aim::Body) } else { Some(rig.aim) };
        let rig = same(rig.target).zip(aim).map_or(scene.opening_view().rig(&scene), |(target, aim)| Rig {
            target,
            aim,
            ..rig
        });
        self.select(same(self.selected).unwrap_or(rig.target));
        (self.scene, self.flight, self.replaced, self.path, self.error) = (scene, Flight::new(rig), true, None, None);
        (self.ship, self.playing) = (None, None);
        if !self.scene.warnings.is_empty() {
            self.tell_warnings();
        }
        true
    }

    /// Takes a body and all that move with it out of the running scene. The file stays as it is.
    pub fn remove(&mut self, body: Entity) {
        self.flight.ride_on(&self.scene, self.scene.standing_for(self.flight.rig.target));
        self.scene.recall_ships();
        (self.ship, self.playing) = (None, None);
        let scene = &self.scene;
        let stays = |&other: &Entity| -> bool { !scene.moves_with(other, body) };
        let Some(anchor) = scene.lineage(self.flight.rig.target).chain(scene.bodies()).find(stays) else {
            return self.error = Some("A scene needs at least one body.".into());
        };
        self.flight.ride_on(scene, anchor);
        self.scene.despawn(body);
        self.select(anchor);
        (self.replaced, self.path, self.view) = (true, None, None);
    }

    pub fn save_view(&mut self) {
        let unused = |name: &String| -> bool { self.scene.view(name).is_err() };
        let name = Some(self.view_name.trim().to_owned()).filter(|name| !name.is_empty());
        let name = name.or((1..).map(|number| format!("view-{number}")).find(unused)).unwrap_or_default();
        let saved = self.file.add_view(&self.scene, &name, &self.flight.rig, self.exposure).map(|(path, view)| {
            self.scene.views.push(view);
            self.view_name.clear();
            path
        });
        self.saved(saved);
    }
}
