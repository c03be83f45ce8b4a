//! Opening what the user drops or chooses: a scene with its files, or just a model.

use std::path::{Path, PathBuf};

use glam::DVec3;

use super::{
    file::{SceneFile, extension},
    state::{Side, State},
};
use crate::{failure::Result, io::dropped, scene::world::Scene};

pub const MODELS: [&str; 5] = ["gltf", "glb", "obj", "stl", "ply"];

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|own| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(own)))
}

/// A scene with a model in a low orbit over Earth's day, upright and in view.
fn scene_around(model: &Path) -> Result<String> {
    let name = model.to_string_lossy();
    let mesh = toml::Value::from(dropped::as_named(&name));
    let body = format!(
        "{}\n[[body]]\nname = \"Model\"\nparent = \"Earth\"\nmesh = {mesh}\nscale_km = \"1 m\"\nalbedo = 0.9\n\
         orbit = {{ semi_major_axis_km = 6900, plane = \"scene\", mean_anomaly_deg = 65 }}\n\
         pole = \"-Earth\"\nprime = \"velocity\"\n\n[[view]]\nname = \"model\"\ntarget = \"Model\"\nup = [0.42, 0.91, 0]\n",
        extension()
    );
    let scene = SceneFile::of_text(body.clone()).load()?;
    let (model, view) = (scene.find("Model")?, scene.view("model")?);
    let centre = scene.position(model)
        - scene.position(scene.parent(model).filter(|&above| !scene.is_globe(above)).unwrap_or(view.target));
    let eye = centre + DVec3::new(1.5, 1.0, 2.0) * scene.size(model);
    let aim = if centre == DVec3::ZERO { String::new() } else { "look_at = \"Model\"\n".into() };
    Ok(format!("{body}eye_km = {:?}\n{aim}", eye.as_vec3().to_array()))
}

impl State {
    /// Opens the scene among some files, or else the model. Other files may be ones that the open scene has lacked.
    pub fn open(&mut self, paths: &[PathBuf]) {
        let find = |extensions: &[&str]| paths.iter().find(|path| has_extension(path, extensions));
        let is_lacked = |path: &PathBuf| -> bool {
            let name = dropped::as_named(&path.file_name().unwrap_or_default().to_string_lossy()).to_lowercase();
            self.error.iter().chain(&self.scene.warnings).any(|message| message.to_lowercase().contains(&name))
        };
        match (find(&["toml"]), find(&MODELS), &self.file.draft) {
            (Some(scene), ..) => self.open_file(SceneFile::new(Some(scene.clone()))),
            (None, _, Some(_)) if paths.iter().any(is_lacked) => {
                let file = std::mem::replace(&mut self.file, SceneFile::new(None));
                self.open_file(file);
            }
            (None, Some(model), _) => {
                if let Some(text) = self.report(scene_around(model)) {
                    self.open_file(SceneFile::of_text(text));
                }
            }
            (None, None, _) => match paths {
                // A scene may have any name.
                [only] if !dropped::is_dropped(only) => self.open_file(SceneFile::new(Some(only.clone()))),
                _ => {
                    self.error =
                        Some(format!("None of those files is a scene (.toml) or a model (.{}).", MODELS.join(", .")))
                }
            },
        }
    }

    /// Opens a scene at its first view. A draft that fails stays, in the editor, to be mended.
    pub fn open_file(&mut self, file: SceneFile) {
        let scene: Option<Scene> = self.report(file.load());
        if scene.is_none() && file.draft.is_none() {
            return;
        }
        let rescued = match self.file.rescue() {
            Some(Err(failure)) => {
                return self.error = Some(format!("Your edits could not be kept, so they stay open: {failure}"));
            }
            Some(Ok(path)) => Some(format!("Your edits to the last scene are in {}", path.display())),
            None => None,
        };
        self.file = file;
        let Some(scene) = scene else { return self.side = Some(Side::Editor) };
        let view = scene.opening_view();
        (self.clock.time, self.view) = (scene.usual_time(view.target), Some(0));
        (self.scene, self.replaced, self.error, self.shot) = (scene, true, None, None);
        self.tell_warnings();
        self.notice = rescued.or(self.notice.take());
        self.show(&view);
    }
}
