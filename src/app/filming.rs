//! Shots in the window: playing one, and adding keys to one.

use super::{flight::Flight, state::State};

/// In seconds, from one key that is added to the next.
const KEYS_APART: f64 = 3.0;

impl State {
    /// Plays on for some seconds, unless the user has moved the camera or the clock.
    pub fn play(&mut self, seconds: f64) {
        let Some((shot, after, rig)) = self.playing.take() else { return };
        if rig != self.flight.rig || shot.time(after) != self.clock.time {
            return;
        }
        let after = shot.seconds.min(after + seconds);
        let rig = shot.rig(after, &mut self.scene);
        (self.flight, self.clock.time, self.shown.1) = (Flight::new(rig), shot.time(after), rig);
        self.exposure = shot.exposure(after).or(self.exposure);
        self.playing = (after < shot.seconds).then_some((shot, after, rig));
    }

    /// Adds the present view to the shot that is being made, or starts one.
    pub fn add_key(&mut self) {
        let unused = |name: &String| -> bool { self.scene.view(name).is_err() && !self.file.has_view(name) };
        let begun =
            self.shot.as_ref().filter(|name| self.file.has_view(name)).and_then(|name| self.scene.view(name).ok());
        let name = begun.map(|view| view.name.clone()).or((1..).map(|number| format!("shot-{number}")).find(unused));
        let after = begun.and_then(|view| view.keys.last()).map_or(0.0, |last| last.after + KEYS_APART);
        let (name, target) = (name.unwrap_or_default(), begun.map_or(self.flight.rig.target, |view| view.target));
        let added = self.file.add_key(&self.scene, (&name, target), after, &self.flight.rig, self.exposure);
        let Some((path, view)) = self.report(added) else { return };
        let (count, path) = (view.keys.len(), path.display());
        self.notice = Some(format!("Saved key {count} of {name:?}, at {after} s, in {path}. The Tour menu plays it."));
        match self.scene.views.iter_mut().find(|old| old.name == name) {
            Some(old) => *old = view,
            None => self.scene.views.push(view),
        }
        self.shot = Some(name);
    }
}
