//! Options that several commands share.

use std::{collections::HashSet, path::PathBuf};

use super::output;
use crate::{
    failure::{Failure, Result},
    io::{
        new_file::NewFile,
        place::Place,
        scene_file::values::{Number, Opening, parse},
    },
    scene::{
        shot::{Sequence, Shot},
        view::{Aim, EYE_HEIGHT, View, Viewpoint},
        world::Scene,
    },
    sky::{
        local::Site,
        time::{self, Moment, PROMISED},
        zone::Zone,
    },
};

const LARGEST_SIDE: u32 = 16_384;
const MOST_PIXELS: u32 = 1 << 26;

#[derive(clap::Args)]
pub struct SceneOptions {
    /// A scene file [default: the solar system]
    pub scene: Option<PathBuf>,
    /// The moment to show [default: the view's, or else the scene's epoch]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    pub time: Option<Moment>,
}

impl SceneOptions {
    pub fn load(&self) -> Result<Scene> {
        load(self.scene.as_deref())
    }
}

/// A scene file or the solar system, with its warnings told.
pub fn load(path: Option<&std::path::Path>) -> Result<Scene> {
    let scene = Scene::load(path)?;
    scene.warnings.iter().for_each(|warning| output::note(&format!("warning: {warning}")));
    Ok(scene)
}

/// Warns of times that are outside the promise, or that people then wrote otherwise.
pub fn note_dates(scene: &Scene, times: &[f64], zone: &Zone) {
    if scene.real && times.iter().any(|time| !PROMISED.contains(time)) {
        output::note("warning: accuracy is promised only from 1900 to 2100");
    }
    if let Some(note) =
        times.iter().find_map(|&time| time::calendar_note(zone.civil(time).date())).filter(|_| scene.real)
    {
        output::note(&format!("note: {note}"));
    }
}

/// Refuses times at which a track or elements do not place one of the bodies, and warns of stale elements.
pub fn check_times(scene: &Scene, bodies: &[hecs::Entity], times: [f64; 2]) -> Result<()> {
    scene.check_times(bodies, times)?;
    scene.stale_elements(bodies, times).inspect(|warning| output::note(&format!("warning: {warning}")));
    Ok(())
}

/// Refuses outputs that could not be written, or that would replace a file of the scene.
pub fn refuse_own_files(scene: &Scene, mut outputs: impl Iterator<Item = PathBuf>) -> Result<()> {
    let own: HashSet<PathBuf> = scene.files.iter().filter_map(|file| file.canonicalize().ok()).collect();
    outputs.try_for_each(|path| match path.canonicalize() {
        Ok(real) if own.contains(&real) => {
            Err(Failure::Input(format!("cannot write {}: it is one of the scene's own files", path.display())))
        }
        _ => NewFile::check(&path),
    })
}

/// A place's site on a body. It says which town it took, if there was a choice.
pub fn site_on(scene: &Scene, body: hecs::Entity, place: &Place) -> Result<Site> {
    let site = scene.site_on(body, place).map_err(Failure::Input)?;
    place.note.as_ref().inspect(|note| output::note(&format!("note: {note}")));
    Ok(site)
}

#[derive(clap::Args)]
pub struct CameraOptions {
    /// A named view of the scene [default: its first]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["target", "at"])]
    view: Option<String>,
    /// Look at a body from its brightest star's side
    #[arg(long, value_name = "BODY")]
    target: Option<String>,
    /// Stand on the target, or on Earth, at a town or at latitude and longitude
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    at: Option<Place>,
    /// Aim at a body
    #[arg(long, value_name = "BODY")]
    look_at: Option<String>,
    /// The vertical field of view
    #[arg(long, value_name = "DEG", value_parser = parse::<Opening>)]
    fov: Option<Opening>,
}

impl CameraOptions {
    /// The view that they ask for. The scene is moved to its time.
    pub fn view(&self, scene: &mut Scene, time: Option<Moment>) -> Result<View> {
        let mut view = match (&self.view, self.target.as_deref().or(self.at.as_ref().map(|_| "Earth"))) {
            (Some(name), _) => scene.view(name)?.clone(),
            (None, Some(target)) => View::of(scene.find(target)?),
            (None, None) => scene.opening_view(),
        };
        if let Some(place) = &self.at {
            let Site { latitude, longitude, height } = site_on(scene, view.target, place)?;
            view.viewpoint = Viewpoint::Ground { latitude, longitude, height: height.max(0.0) + EYE_HEIGHT };
        }
        if let Some(name) = &self.look_at {
            view.aim = Some(Aim::Body(scene.find(name)?));
            view.keys.iter_mut().for_each(|key| key.aim = None);
        }
        if let Some(fov) = self.fov {
            view.fov_deg = Some(fov.0);
            view.keys.iter_mut().for_each(|key| key.fov_deg = None);
        }
        if time.is_some() {
            view.caption = None;
        }
        scene.advance(time.or(view.time).map_or(scene.usual_time(view.target), |time| time.resolve(scene.epoch)));
        note_dates(scene, &[scene.time], &Zone::UTC);
        Ok(view)
    }
}

pub fn size(text: &str) -> std::result::Result<[u32; 2], String> {
    let named = [("4k", "3840x2160"), ("8k", "7680x4320"), ("480p", "854x480")];
    let text = text.trim().to_lowercase();
    let lines = text
        .strip_suffix('p')
        .and_then(|lines| lines.parse::<u16>().ok())
        .map(|lines| format!("{}x{lines}", u32::from(lines) * 16 / 9));
    let text = named.iter().find(|own| own.0 == text).map(|own| own.1).or(lines.as_deref()).unwrap_or(&text);
    let sides: Vec<Option<u32>> = text.split(['x', '×', '*']).map(|side| side.trim().parse().ok()).collect();
    match sides[..] {
        [Some(width @ 1..=LARGEST_SIDE), Some(height @ 1..=LARGEST_SIDE)] if width * height <= MOST_PIXELS => {
            Ok([width, height])
        }
        _ => Err(format!(
            "write it like 1280x720, 1080p or 4K, with sides from 1 to {LARGEST_SIDE} and at most 67 million pixels"
        )),
    }
}

#[derive(clap::Args)]
pub struct SequenceOptions {
    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// How many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub frames: Option<u32>,
    /// Seconds of scene time per frame; may be negative
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true, value_parser = parse::<Number>)]
    step: Option<Number>,
    /// Degrees per frame that the camera turns about the view's up, through the target
    #[arg(long, value_name = "DEG", allow_hyphen_values = true, value_parser = parse::<Number>)]
    fly: Option<Number>,
}

impl SequenceOptions {
    pub fn moves(&self) -> bool {
        self.step.is_some() || self.fly.is_some()
    }

    /// `usual_frames` stands in for `--frames`.
    pub fn sequence(&self, scene: &Scene, view: &View, light_only: bool, usual_frames: u32) -> Result<Sequence> {
        if self.frames.is_none() && usual_frames == 1 && self.moves() {
            return Err(Failure::Input("--step and --fly need --frames".into()));
        }
        let [step, fly] = [self.step, self.fly].map(|number| number.map_or(0.0, |number| number.0));
        let first = Shot { time: scene.time, rig: view.rig(scene), size: self.size.unwrap_or([1280, 720]), light_only };
        let frames = self.frames.unwrap_or(usual_frames);
        let last = first.time + step * f64::from(frames - 1);
        if !time::LIMITS.contains(&last) {
            let cause =
                format!("--step {step:e} is in seconds, and over {frames} frames it leaves the years 1 to 9998");
            return Err(Failure::Input(cause));
        }
        if PROMISED.contains(&first.time) {
            note_dates(scene, &[last], &Zone::UTC);
        }
        check_times(scene, &scene.tracked(), [first.time, last])?;
        Ok(Sequence { first, frames, step, fly })
    }
}
