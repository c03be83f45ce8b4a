//! Moves the camera rig. It always rides on a body, so that it keeps all its digits near any surface.

use glam::{DMat3, DQuat, DVec2, DVec3};
use hecs::Entity;

use crate::scene::{
    camera::Rig,
    view::{Aim, EYE_HEIGHT},
    world::Scene,
};

const JOURNEY_SECONDS: f64 = 2.5;
/// Below this share of a globe's radius, the camera turns with it.
const LOW: f64 = 0.05;
/// In km. It keeps the camera's numbers finite however long a key is held.
const FARTHEST: f64 = 1e13;

/// A camera in its rig's axes. It looks along its own -Z, with +Y up.
#[derive(Clone, Copy)]
struct Pose {
    eye: DVec3,
    turn: DQuat,
}

struct Transition {
    from: Pose,
    to: Pose,
    fov: [f64; 2],
    share: f64,
}

pub struct Flight {
    pub rig: Rig,
    journey: Option<Transition>,
}

fn facing(forward: DVec3, up: DVec3) -> DQuat {
    let right = forward.cross(up).normalize_or(forward.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(right, right.cross(forward), -forward))
}

/// The height of a point over a body, from its centre in scene axes. One can fly into a ship's bounding sphere.
fn clearance(scene: &Scene, body: Entity, point: DVec3) -> f64 {
    let radii = scene.radii(body);
    if !scene.is_globe(body) {
        return (point.length() - radii.x).max(0.2 * radii.x);
    }
    scene.altitude(body, scene.orientation(body).inverse() * point)
}

impl Flight {
    pub fn new(rig: Rig) -> Self {
        Self { rig, journey: None }
    }

    fn pose(&self, scene: &Scene) -> Pose {
        let axes = self.rig.eye(scene, [1, 1]).axes;
        Pose { eye: self.rig.eye, turn: self.rig.scene_from_rig(scene).inverse() * facing(axes.z_axis, axes.y_axis) }
    }

    /// Takes a pose, lifted out of the ground.
    fn set(&mut self, scene: &Scene, Pose { eye, turn }: Pose) {
        let height = clearance(scene, self.rig.target, self.rig.scene_from_rig(scene) * eye);
        let lift = if scene.is_globe(self.rig.target) { (EYE_HEIGHT - height).max(0.0) } else { 0.0 };
        let eye = (eye + eye.normalize_or(DVec3::X) * lift).clamp_length_max(FARTHEST);
        let aim = Aim::Point(eye - turn * DVec3::Z * eye.length().max(1.0));
        self.rig = Rig { eye, aim, up: turn * DVec3::Y, ..self.rig };
    }

    /// The same camera, riding on `target`.
    fn ride(&mut self, scene: &Scene, target: Entity, turning: bool) -> Pose {
        let (pose, before) = (self.pose(scene), self.rig.scene_from_rig(scene));
        let eye = scene.position(self.rig.target) - scene.position(target) + before * pose.eye;
        (self.rig.target, self.rig.turning, self.journey) = (target, turning, None);
        let back = self.rig.scene_from_rig(scene).inverse();
        let pose = Pose { eye: back * eye, turn: (back * before * pose.turn).normalize() };
        self.set(scene, pose);
        pose
    }

    pub fn ride_on(&mut self, scene: &Scene, target: Entity) {
        self.ride(scene, target, self.rig.turning && self.rig.target == target);
    }

    fn height_over(&self, scene: &Scene, body: Entity) -> f64 {
        let offset = scene.position(self.rig.target) - scene.position(body);
        clearance(scene, body, offset + self.rig.scene_from_rig(scene) * self.rig.eye)
    }

    fn is_low(&self, scene: &Scene, body: Entity) -> bool {
        scene.is_globe(body) && self.height_over(scene, body) < LOW * scene.radii(body).x
    }

    /// The body whose surface is nearest, and how far that is.
    pub fn nearest(&self, scene: &Scene) -> (Entity, f64) {
        let solids = scene.bodies().filter(|&body| scene.size(body) > 0.0);
        let heights = solids.map(|body| (body, self.height_over(scene, body)));
        heights.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((self.rig.target, self.rig.eye.length()))
    }

    /// Turns the head by radians to the right and down. Near the ground the horizon stays level.
    pub fn look(&mut self, scene: &Scene, by: DVec2) {
        let mut pose = self.ride(scene, self.rig.target, self.rig.turning);
        let zenith = pose.eye.normalize_or(DVec3::Z);
        if self.rig.turning && self.is_low(scene, self.rig.target) {
            let altitude = (pose.turn * -DVec3::Z).dot(zenith).clamp(-1.0, 1.0).asin();
            let rise = (altitude - by.y).clamp(-1.55, 1.55) - altitude;
            pose.turn = DQuat::from_axis_angle(zenith, -by.x) * pose.turn * DQuat::from_rotation_x(rise);
            pose.turn = facing(pose.turn * -DVec3::Z, zenith);
        } else {
            pose.turn *= DQuat::from_rotation_y(-by.x) * DQuat::from_rotation_x(-by.y);
        }
        self.set(scene, pose);
    }

    pub fn roll(&mut self, scene: &Scene, angle: f64) {
        let pose = self.ride(scene, self.rig.target, self.rig.turning);
        self.set(scene, Pose { turn: pose.turn * DQuat::from_rotation_z(angle), ..pose });
    }

    /// Drags a body round under the camera, which goes slower the closer it is.
    pub fn orbit(&mut self, scene: &Scene, body: Entity, by: DVec2) {
        let pose = self.ride(scene, body, self.rig.turning && self.rig.target == body);
        let closeness = if scene.is_globe(body) { self.height_over(scene, body) / scene.radii(body).x } else { 1.0 };
        let turn = DQuat::from_scaled_axis(pose.turn * DVec3::new(-by.y, -by.x, 0.0) * closeness.clamp(1e-6, 1.0));
        self.set(scene, Pose { eye: turn * pose.eye, turn: turn * pose.turn });
    }

    /// Multiplies the height over a body.
    pub fn close_in(&mut self, scene: &Scene, body: Entity, factor: f64) {
        let turning = self.is_low(scene, body) || (self.rig.turning && self.rig.target == body);
        let pose = self.ride(scene, body, turning);
        let step = (self.height_over(scene, body) * (factor - 1.0)).max(-0.5 * pose.eye.length());
        self.set(scene, Pose { eye: pose.eye + pose.eye.normalize_or(pose.turn * DVec3::Z) * step, ..pose });
    }

    pub fn zoom(&mut self, factor: f64) {
        self.rig.fov = (self.rig.fov * factor).clamp(1e-5, 150.0_f64.to_radians());
    }

    /// Moves right, up and back, by shares of the distance to the nearest surface.
    pub fn fly(&mut self, scene: &Scene, by: DVec3) {
        let (nearest, height) = self.nearest(scene);
        let pose = self.ride(scene, nearest, self.is_low(scene, nearest));
        let step = pose.turn * by.clamp_length_max(0.7) * height.max(2.0 * EYE_HEIGHT);
        self.set(scene, Pose { eye: pose.eye + step, ..pose });
    }

    /// Sets out for a body's lit side.
    pub fn go(&mut self, scene: &Scene, body: Entity) {
        let toward = |star: Entity| -> DVec3 { scene.position(star) - scene.position(body) };
        let light = scene.brightest_star(body).map_or(DVec3::X, toward).normalize_or(DVec3::X);
        let pole = scene.orientation(body) * DVec3::Z;
        // A little to the side and over the lit face of any rings.
        let side = (light + 0.45 * pole.cross(light) + 0.25 * pole * light.dot(pole).signum()).normalize();
        let radius = Some(scene.bound(body)).filter(|&radius| radius > 0.0).unwrap_or(1000.0);
        self.go_to(scene, body, side * 3.6 * radius, DVec3::ZERO, pole);
    }

    /// Sets out for a place from which it looks at `aim`. Both count from a body's centre in scene axes.
    pub fn go_to(&mut self, scene: &Scene, body: Entity, eye: DVec3, aim: DVec3, up: DVec3) {
        let to = Pose { eye, turn: facing((aim - eye).normalize_or(DVec3::X), up) };
        let (from, fov) = (self.ride(scene, body, false), [self.rig.fov, 40.0_f64.to_radians()]);
        self.journey = Some(Transition { from, to, fov, share: 0.0 });
    }

    /// Goes on with a journey: at an even pace in the logarithm of distance, and turning toward the goal first.
    pub fn travel(&mut self, scene: &Scene, seconds: f64) {
        let Some(Transition { from, to, fov, share }) = self.journey.take() else { return };
        let share = (share + seconds / JOURNEY_SECONDS).min(1.0);
        let ease = |share: f64| -> f64 { share.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * share.clamp(0.0, 1.0)) };
        let [start, end] = [from.eye, to.eye].map(|eye| eye.normalize_or(DVec3::X));
        let whole = DQuat::from_rotation_arc(start, end);
        let swing = DQuat::IDENTITY.slerp(whole, ease(1.4 * share - 0.4));
        let distance = from.eye.length().max(1e-9).powf(1.0 - ease(share)) * to.eye.length().powf(ease(share));
        let turn = swing * from.turn.slerp(whole.inverse() * to.turn, ease(3.0 * share));
        self.rig.fov = fov[0] * (fov[1] / fov[0]).powf(ease(3.0 * share));
        self.set(scene, Pose { eye: swing * start * distance, turn });
        self.journey = (share < 1.0).then_some(Transition { from, to, fov, share });
    }

    /// On the ground, a star below the horizon is nothing to look at.
    pub fn face_horizon_at_night(&mut self, scene: &Scene) {
        let (pose, zenith) = (self.pose(scene), self.rig.eye.normalize_or(DVec3::Z));
        let forward = pose.turn * -DVec3::Z;
        if forward.dot(zenith) < 0.0 {
            let level = forward.reject_from(zenith).normalize_or(zenith.any_orthonormal_vector());
            self.set(scene, Pose { turn: facing((level + 0.25 * zenith).normalize(), zenith), ..pose });
        }
    }
}
