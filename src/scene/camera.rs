//! The camera rig, which a view sets.

use glam::{DMat3, DQuat, DVec3};
use hecs::Entity;

use super::{
    components::id_of,
    view::{Aim, EYE_HEIGHT, View, Viewpoint},
    world::Scene,
};
use crate::frame::eye::Eye;

impl View {
    /// The rig for the scene as it is now.
    pub fn rig(&self, scene: &Scene) -> Rig {
        let (target, star) = (self.target, scene.brightest_star(self.target));
        let centre = Aim::Point(DVec3::ZERO);
        let (eye, aim, up, fov, turning) = match self.viewpoint {
            Viewpoint::At(eye) => (eye, centre, DVec3::Z, 45.0, false),
            Viewpoint::Ground { latitude, longitude, height } => {
                let (eye, zenith) = scene.above_ground(target, latitude, longitude, height);
                (eye, star.map_or(Aim::Point(eye + zenith), Aim::Body), zenith, 45.0, true)
            }
            Viewpoint::Chase => {
                let size = scene.size(target);
                (DVec3::new(-3.2, 0.0, 1.25) * size, Aim::Point(DVec3::new(6.0, 0.0, 0.0) * size), DVec3::Z, 55.0, true)
            }
            Viewpoint::Framed => {
                let body = scene.body(target);
                let radius = body.rings.as_ref().map_or(0.0, antumbra::Rings::outer).max(body.shape.bound());
                let side = star
                    .map_or(DVec3::X, |star| (scene.position(star) - scene.position(target)).normalize_or(DVec3::X));
                // From 10 radii a globe's rim is at a tangent of 1 / √99, which shall be 90% of the half height.
                let fov = 2.0 * (1.0 / (0.9 * 99.0_f64.sqrt())).atan().to_degrees();
                let distance = 10.0 * if radius > 0.0 { radius } else { 1000.0 };
                match scene.ground_of(target) {
                    None => (side * distance, centre, DVec3::Z, fov, false),
                    // What has landed is seen upright and from a little above, by day and by night.
                    Some(ground) => {
                        let zenith = (scene.position(target) - scene.position(ground)).normalize_or(DVec3::Z);
                        let level = side.reject_from(zenith).try_normalize().unwrap_or(zenith.any_orthonormal_vector());
                        let eye = DQuat::from_axis_angle(zenith, 0.6) * (level + 0.35 * zenith).normalize() * distance;
                        let own = scene.orientation(target).inverse();
                        (own * eye, centre, own * zenith, fov, true)
                    }
                }
            }
        };
        let from_scene = if turning { scene.orientation(target).inverse() } else { DQuat::IDENTITY };
        let aim = match self.aim {
            Some(Aim::Point(point)) => Aim::Point(from_scene * point),
            other => other.unwrap_or(aim),
        };
        let up = self.up.map_or(up, |up| from_scene * up);
        Rig { target, turning, eye, aim, up, fov: self.fov_deg.unwrap_or(fov).to_radians() }
    }
}

/// A camera that moves with a body. Its vectors are in scene axes, or in the body's own when it turns with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rig {
    pub target: Entity,
    pub turning: bool,
    pub eye: DVec3,
    pub aim: Aim,
    pub up: DVec3,
    pub fov: f64,
}

impl Rig {
    /// From just over a ship's bow, looking along its +X.
    pub fn cockpit(scene: &Scene, ship: Entity) -> Self {
        let (shape, size) = (scene.body(ship).shape, scene.size(ship));
        let face = |from: DVec3, way: DVec3| -> Option<DVec3> {
            Some(from + way * shape.first_face(from.into(), way.into())?.0)
        };
        let bow = face(DVec3::X * 2.0 * size, DVec3::NEG_X).map_or(size, |bow| bow.x.max(0.0));
        let deck = face(DVec3::new(0.7 * bow, 0.0, 2.0 * size), DVec3::NEG_Z).unwrap_or(DVec3::X * bow);
        let eye = deck + DVec3::Z * 0.06 * size;
        Self {
            target: ship,
            turning: true,
            eye,
            aim: Aim::Point(eye + DVec3::X),
            up: DVec3::Z,
            fov: 65.0_f64.to_radians(),
        }
    }

    pub fn scene_from_rig(&self, scene: &Scene) -> DQuat {
        if self.turning { scene.orientation(self.target) } else { DQuat::IDENTITY }
    }

    /// Turns eye and aim about `up`, through the target's centre.
    pub fn flown(self, degrees: f64) -> Self {
        let turn = DQuat::from_axis_angle(self.up.normalize(), degrees.to_radians());
        let aim = if let Aim::Point(point) = self.aim { Aim::Point(turn * point) } else { self.aim };
        Self { eye: turn * self.eye, aim, ..self }
    }

    /// What takes an eye out of the mountains of its target, or of the globe that its target moves with.
    fn lift(&self, scene: &Scene, offset: DVec3) -> DVec3 {
        let lift = |body: Entity| -> Option<DVec3> {
            let (terrain, point) = (scene.terrain(body)?, scene.position(self.target) - scene.position(body) + offset);
            let altitude = terrain.altitude((scene.orientation(body).inverse() * point).into());
            (altitude < 1e-6).then(|| point.normalize_or(DVec3::X) * (EYE_HEIGHT - altitude))
        };
        scene.lineage(self.target).find_map(lift).unwrap_or_default()
    }

    pub fn eye(&self, scene: &Scene, size: [u32; 2]) -> Eye {
        let turn = self.scene_from_rig(scene);
        let offset = turn * self.eye + self.lift(scene, turn * self.eye);
        let aim = match self.aim {
            Aim::Point(point) => turn * point,
            Aim::Body(body) => scene.seen_from(self.target, body),
        };
        let forward = (aim - offset).normalize_or(-DVec3::X);
        // Looking straight up or down, the top of the picture is the pole, or else any direction. The zenith of a
        // flattened globe misses its centre by a fraction of a degree, which counts as straight down.
        let least = if self.turning { 0.02 } else { 1e-9 };
        let sides = [turn * self.up.normalize(), turn * DVec3::Z, turn * DVec3::Y].map(|up| forward.cross(up));
        let right = sides.into_iter().find(|side| side.length() > least).map_or(DVec3::X, DVec3::normalize);
        let axes = DMat3::from_cols(right, right.cross(forward), forward);
        Eye {
            anchor: id_of(self.target),
            offset,
            position: scene.position(self.target) + offset,
            axes,
            fov: self.fov,
            size,
        }
    }
}
