//! The open scene file: noticing edits, and adding views to it.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use glam::DVec3;

use super::platform;
use crate::{
    failure::{Failure, Result},
    io::{new_file::NewFile, scene_file::migration::FORMAT},
    scene::{
        camera::Rig,
        view::{Aim, View},
        world::Scene,
    },
    sky::time,
};

/// Views of the built-in scene go here.
const OWN_VIEWS: &str = "my-views.toml";

pub struct SceneFile {
    pub path: Option<PathBuf>,
    seen: Option<(SystemTime, u64)>,
}

pub fn save_png(stem: &str, picture: &image::DynamicImage) -> Result<PathBuf> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture
        .write_to(&mut bytes, image::ImageFormat::Png)
        .map_err(|cause| Failure::other("cannot make a PNG", cause))?;
    platform::save(stem, "png", bytes.get_ref())
}

impl SceneFile {
    pub fn new(path: Option<PathBuf>) -> Self {
        let mut file = Self { path, seen: None };
        file.changed();
        file
    }

    pub fn load(&self) -> Result<Scene> {
        Scene::load(self.path.as_deref())
    }

    /// Whether it has been written since the last call. An editor may take it away for a moment, which does not count.
    pub fn changed(&mut self) -> bool {
        let stamp = |path: &Path| -> Option<(SystemTime, u64)> {
            path.metadata().ok().and_then(|about| Some((about.modified().ok()?, about.len())))
        };
        self.path.as_deref().and_then(stamp).is_some_and(|now| self.seen.replace(now) != Some(now))
    }

    /// Appends a `[[view]]`, and leaves every byte before it. Nothing is written unless the result loads.
    pub fn add_view(&self, scene: &Scene, name: &str, rig: &Rig, exposure: Option<f64>) -> Result<(PathBuf, View)> {
        let path = self.path.clone().unwrap_or(OWN_VIEWS.into());
        let mut text = match std::fs::read_to_string(&path) {
            Err(cause) if self.path.is_none() && cause.kind() == std::io::ErrorKind::NotFound => {
                format!("format = {FORMAT}\nextends = \"solar-system\"\n")
            }
            read => read.map_err(|cause| Failure::other(path.display(), cause))?,
        };
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        if !text.ends_with('\n') {
            text += newline;
        }
        for line in ["".into(), "[[view]]".into()].into_iter().chain(keys(scene, name, rig, exposure)) {
            text += &(line + newline);
        }
        let saved = Scene::parse(&path, &text)?.view(name)?.clone();
        NewFile::create(&path)?.write_bytes(text.as_bytes())?;
        // The file may number its bodies otherwise than the open scene.
        let aim = if matches!(rig.aim, Aim::Body(_)) { Some(rig.aim) } else { saved.aim };
        Ok((path, View { target: rig.target, aim, ..saved }))
    }
}

fn keys(scene: &Scene, name: &str, rig: &Rig, exposure: Option<f64>) -> Vec<String> {
    let quoted = |text: &str| -> String { toml::Value::from(text).to_string() };
    let vector = |vector: DVec3| -> String { format!("{:?}", (rig.scene_from_rig(scene) * vector).to_array()) };
    let micros = (scene.time.rem_euclid(1.0) * 1e6) as u32;
    let mut lines = vec![
        format!("name = {}", quoted(name)),
        format!("target = {}", quoted(&scene.name(rig.target))),
        format!("time = {}.{micros:06}Z", time::civil(scene.time.floor())),
    ];
    if rig.turning {
        let (latitude, longitude, height) = scene.over_ground(rig.target, rig.eye);
        let place = [("latitude_deg", latitude), ("longitude_deg", longitude), ("height_km", height.max(0.0))];
        lines.extend(place.map(|(key, value)| format!("{key} = {value:?}")));
    } else {
        lines.push(format!("eye_km = {}", vector(rig.eye)));
    }
    lines.push(match rig.aim {
        Aim::Body(body) => format!("look_at = {}", quoted(&scene.name(body))),
        Aim::Point(point) => format!("look_at_km = {}", vector(point)),
    });
    lines.extend([format!("up = {}", vector(rig.up)), format!("fov_deg = {:?}", rig.fov.to_degrees())]);
    lines.extend(exposure.map(|stops| format!("exposure = {stops:?}")));
    lines
}
