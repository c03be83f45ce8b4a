//! Adds views and keys to the open scene's text.

use std::path::PathBuf;

use glam::DVec3;
use hecs::Entity;

use super::file::SceneFile;
use crate::{
    failure::Result,
    io::scene_file::source::Source,
    scene::{
        camera::Rig,
        view::{Aim, View},
        world::Scene,
    },
    sky::time,
};

impl SceneFile {
    /// The byte after which lines belong to the view of a name.
    fn end_of_view(&self, name: &str) -> Option<usize> {
        let (path, text) = self.text_for_views().ok()?;
        let views = Source::new(path, &text).parse().ok()?.view;
        let is_named = |own: &String| -> bool { own.trim().to_lowercase() == name.to_lowercase() };
        let place = views.iter().position(|view| view.get_ref().name.as_ref().is_some_and(is_named))?;
        let Some(next) = views.get(place + 1) else { return Some(text.len()) };
        // The comments above the next view are its own.
        let lines = text[..next.span().start].split_inclusive('\n').rev();
        let own = lines.take_while(|line| line.trim().is_empty() || line.trim_start().starts_with('#'));
        Some(next.span().start - own.map(str::len).sum::<usize>())
    }

    pub fn has_view(&self, name: &str) -> bool {
        self.end_of_view(name).is_some()
    }

    /// Puts lines at a byte or at the end, and leaves every other byte. Nothing is written unless the result loads.
    /// Returns the view of a name as it is then, with the bodies of the open scene.
    fn insert(&mut self, scene: &Scene, name: &str, at: Option<usize>, lines: &[String]) -> Result<(PathBuf, View)> {
        let (path, mut text) = self.text_for_views()?;
        let (at, newline) = (at.unwrap_or(text.len()), if text.contains("\r\n") { "\r\n" } else { "\n" });
        let gap = newline.repeat(if text[..at].ends_with('\n') { 1 } else { 2 });
        text.insert_str(at, &(gap + &lines.join(newline) + newline));
        let saved = Scene::parse(&path, &text)?;
        let mut view = saved.view(name)?.clone();
        for body in view.bodies_mut() {
            *body = scene.find(&saved.name(*body))?;
        }
        self.write_views(&path, text)?;
        Ok((path, view))
    }

    /// Appends a `[[view]]`.
    pub fn add_view(&mut self, scene: &Scene, name: &str, rig: &Rig, exposure: Option<f64>) -> Result<(PathBuf, View)> {
        let place = if rig.turning && scene.is_globe(rig.target) {
            let (latitude, longitude, height) = scene.over_ground(rig.target, rig.eye);
            let place = [("latitude_deg", latitude), ("longitude_deg", longitude), ("height_km", height.max(0.0))];
            place.map(|(key, value)| format!("{key} = {value:?}")).into()
        } else {
            vec![format!("eye_km = {}", vector(rig.scene_from_rig(scene) * rig.eye))]
        };
        let lines = [heading(scene, name, rig.target), place, camera(scene, rig.target, rig, exposure)].concat();
        self.insert(scene, name, None, &lines)
    }

    /// Adds a `[[view.key]]` to the view of a name. If there is none, it is appended with this target.
    pub fn add_key(
        &mut self,
        scene: &Scene,
        (name, target): (&str, Entity),
        after: f64,
        rig: &Rig,
        exposure: Option<f64>,
    ) -> Result<(PathBuf, View)> {
        let (at, eye) = (
            self.end_of_view(name),
            scene.place_from(rig.target, target, scene.time).position + rig.eye(scene, [1, 1]).offset,
        );
        let mut lines =
            if at.is_none() { [heading(scene, name, target), vec![String::new()]].concat() } else { Vec::new() };
        lines.extend(["[[view.key]]".into(), format!("after_s = {after}"), format!("eye_km = {}", vector(eye))]);
        lines.extend(camera(scene, target, rig, exposure));
        self.insert(scene, name, at, &lines)
    }
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn vector(vector: DVec3) -> String {
    format!("{:?}", vector.to_array())
}

fn heading(scene: &Scene, name: &str, target: Entity) -> Vec<String> {
    vec!["[[view]]".into(), format!("name = {}", quoted(name)), format!("target = {}", quoted(&scene.name(target)))]
}

/// The keys for the time, and for all of the camera but its place. Points count from `target`.
fn camera(scene: &Scene, target: Entity, rig: &Rig, exposure: Option<f64>) -> Vec<String> {
    let (turn, centre) = (rig.scene_from_rig(scene), scene.place_from(rig.target, target, scene.time).position);
    let micros = (scene.time.rem_euclid(1.0) * 1e6) as u32;
    let mut lines = vec![
        match rig.aim {
            Aim::Body(body) => format!("look_at = {}", quoted(&scene.name(body))),
            Aim::Point(point) => format!("look_at_km = {}", vector(centre + turn * point)),
        },
        format!("up = {}", vector(turn * rig.up)),
        format!("fov_deg = {:?}", rig.fov.to_degrees()),
        format!("time = {}.{micros:06}Z", time::civil(scene.time.floor())),
    ];
    lines.extend(exposure.map(|stops| format!("exposure = {stops:?}")));
    lines
}
