//! A view's keys, played: the camera, the lens and the time at each second of the shot.

use glam::{DQuat, DVec3};

use super::{
    camera::Rig,
    spline::{Space, Spline},
    view::{Aim, Key, View},
    world::Scene,
};
use crate::sky::time;

/// In km. Above this height the eye moves evenly in its logarithm, so that a dive slows as it nears.
const LEAST_HEIGHT: f64 = 1e-3;

pub fn time_spline(keys: &[Key]) -> Spline {
    Spline::clock(keys.iter().filter_map(|key| Some((key.after, key.time?))))
}

pub struct Playback {
    /// The view's own camera, which gives what no key does.
    first: Rig,
    start: f64,
    pub seconds: f64,
    /// The target's radii and axes if it is a globe, since heights count from its ground.
    ground: Option<(DVec3, DQuat)>,
    bearing: Option<Spline>,
    height: Option<Spline>,
    aims: Vec<(f64, Aim)>,
    up: Option<Spline>,
    fov: Option<Spline>,
    exposure: Option<Spline>,
    clock: Spline,
}

impl Playback {
    /// The shot of a view that has keys, from the scene's present time.
    pub fn new(view: &View, scene: &Scene) -> Option<Self> {
        let numbers = |value: &dyn Fn(&Key) -> Option<f64>| -> Option<Spline> {
            Spline::of_numbers(view.keys.iter().filter_map(|key| Some((key.after, value(key)?))))
        };
        let directions = |value: fn(&Key) -> Option<DVec3>| -> Option<Spline> {
            Spline::new(
                Space::Directions,
                view.keys.iter().filter_map(|key| Some((key.after, value(key)?.try_normalize()?))),
            )
        };
        let mut playback = Self {
            seconds: view.keys.last()?.after,
            first: view.rig(scene),
            start: scene.time,
            ground: scene.is_globe(view.target).then(|| (scene.radii(view.target), scene.orientation(view.target))),
            bearing: directions(|key| key.eye),
            height: None,
            aims: view.keys.iter().filter_map(|key| Some((key.after, key.aim?))).collect(),
            up: directions(|key| key.up),
            fov: numbers(&|key| Some(key.fov_deg?.ln())),
            exposure: numbers(&|key| key.exposure),
            clock: time_spline(&view.keys),
        };
        let height = |eye: DVec3| -> f64 { eye.length() - playback.ground_toward(eye.normalize_or(DVec3::X)) };
        playback.height = numbers(&|key| Some((height(key.eye?) / LEAST_HEIGHT).asinh()));
        Some(playback)
    }

    fn ground_toward(&self, bearing: DVec3) -> f64 {
        self.ground.map_or(0.0, |(radii, turn)| (turn.inverse() * bearing / radii).length_recip())
    }

    pub fn time(&self, after: f64) -> f64 {
        time::clamp(self.start + (self.clock.at(after).x - self.clock.at(0.0).x))
    }

    pub fn exposure(&self, after: f64) -> Option<f64> {
        self.exposure.as_ref().map(|stops| stops.at(after).x)
    }

    /// The camera so many seconds in. The scene is moved to that moment.
    pub fn rig(&self, after: f64, scene: &mut Scene) -> Rig {
        let mut rig = self.first;
        if let Some((bearing, height)) = self.bearing.as_ref().zip(self.height.as_ref()) {
            let bearing = bearing.at(after);
            rig.eye = bearing * (self.ground_toward(bearing) + LEAST_HEIGHT * height.at(after).x.sinh());
        }
        scene.advance_for(self.time(after), &rig);
        let from_scene = rig.scene_from_rig(scene).inverse();
        // Directions are blended, and not points: one that is far away would swing the camera round at once.
        let sight = |&(after, aim): &(f64, Aim)| -> Option<(f64, DVec3)> {
            let point = match aim {
                Aim::Point(point) => point,
                Aim::Body(body) => scene.seen_from(rig.target, body),
            };
            Some((after, (from_scene * point - rig.eye).try_normalize()?))
        };
        let next = self.aims.partition_point(|aim| aim.0 <= after);
        let near = &self.aims[next.saturating_sub(2)..self.aims.len().min(next + 2)];
        if let Some(sights) = Spline::new(Space::Directions, near.iter().filter_map(sight)) {
            rig.aim = Aim::Point(rig.eye + sights.at(after) * rig.eye.length().max(1.0));
        }
        rig.up = self.up.as_ref().map_or(rig.up, |up| from_scene * up.at(after));
        rig.fov = self.fov.as_ref().map_or(rig.fov, |fov| fov.at(after).x.exp().to_radians());
        rig
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::tests::parse;

    const SCENE: &str = "[[body]]\nname = 'Sun'\nradius_km = 7e5\nstar = {}\nposition_km = [1e8, 0, 0]\n\
        [[body]]\nname = 'Earth'\nradius_km = 6000\n[[view]]\nname = 'shot'\ntarget = 'Earth'\nfov_deg = 60\nkey = [\n\
        { after_s = 0, eye_km = [90000, 0, 0], look_at = 'Earth', time = 0 },\n\
        { after_s = 2, eye_km = [-6500, 0, 0], exposure = 1 },\n\
        { after_s = 5, look_at = 'Sun', time = 5000, up = [0, 1, 1] },\n\
        { after_s = 8, eye_km = [0, 6000.002, 0], fov_deg = 15, exposure = 3, time = 5000 }]";

    #[test]
    fn a_shot_passes_its_keys_without_a_jerk_and_stays_above_the_ground() {
        let mut scene = parse(SCENE);
        let shot = Playback::new(&scene.opening_view(), &scene).unwrap();
        let mut at = |after: f64| shot.rig(after, &mut scene).eye(&scene, [1, 1]);
        assert!(at(2.0).offset.distance(DVec3::NEG_X * 6500.0) < 1e-6 && (at(8.0).offset.y - 6000.002).abs() < 1e-9);
        assert!((at(5.0).axes.z_axis - (DVec3::X * 1e8 - at(5.0).offset).normalize()).length() < 1e-9);
        assert!((at(0.0).fov.to_degrees() - 60.0).abs() < 1e-9 && (at(4.0).fov.to_degrees() - 30.0).abs() < 1e-9);
        for after in (1..800).map(|step| f64::from(step) / 100.0) {
            let [before, now, next] = [-1e-4, 0.0, 1e-4].map(|step| at(after + step));
            let height = now.offset.length() - 6000.0;
            let kink = (before.offset + next.offset - 2.0 * now.offset).length() / now.offset.length();
            let swerve = (before.axes.z_axis + next.axes.z_axis - 2.0 * now.axes.z_axis).length();
            assert!(height > 0.0019 && kink < 1e-6 && swerve < 1e-6, "{after}: {height} {kink} {swerve}");
            assert!(shot.time(after) >= shot.time(after - 0.01) && shot.time(after) <= 5000.0);
        }
        assert_eq!([0.0, 5.0, 8.0].map(|after| shot.exposure(after).unwrap()), [1.0, 2.0, 3.0]);
    }

    #[test]
    fn without_time_keys_time_runs_at_one_to_one() {
        let scene = parse(&SCENE.replace(", time = 5000", "").replace(", time = 0", ""));
        assert_eq!(Playback::new(&scene.opening_view(), &scene).unwrap().time(7.5), 7.5);
    }
}
