//! Whether a ship's move runs into the ground, or into another hull.

use antumbra::Shape;
use glam::{DQuat, DVec3};
use hecs::Entity;

use crate::{
    frame::model::Model,
    scene::{pick::enter, world::Scene},
};

/// A hull is felt by its outermost vertex in so many directions, by so many other vertices, and by so many edges.
const TIPS: u32 = 64;
const POINTS: usize = 128;
const EDGES: usize = 192;

/// Where one body is in the own axes of another.
#[derive(Clone, Copy)]
pub struct Pose {
    pub position: DVec3,
    pub turn: DQuat,
}

impl Pose {
    fn place(&self, point: DVec3) -> DVec3 {
        self.position + self.turn * point
    }

    fn inverse(&self) -> Self {
        Self { position: self.turn.inverse() * -self.position, turn: self.turn.inverse() }
    }

    pub fn toward(&self, other: Self, share: f64) -> Self {
        Self {
            position: self.position.lerp(other.position, share),
            turn: self.turn.slerp(other.turn, share).normalize(),
        }
    }
}

pub struct Hull {
    shape: Shape,
    tips: Vec<DVec3>,
    points: Vec<DVec3>,
    /// The longest, which a strut could cross between the points.
    edges: Vec<[DVec3; 2]>,
}

impl Hull {
    pub fn of(scene: &Scene, body: Entity) -> Self {
        let place =
            |model: &Model| model.geometry.vertices.iter().map(|own| own.position.as_dvec3() * model.scale).collect();
        let vertices: Vec<DVec3> = scene.get::<Model>(body).map(|model| place(&model)).unwrap_or_default();
        let tip = |number: u32| -> Option<DVec3> {
            let z = 1.0 - 2.0 * f64::from(number) / f64::from(TIPS - 1);
            let way = (glam::DVec2::from_angle(2.4 * f64::from(number)) * (1.0 - z * z).sqrt()).extend(z);
            vertices.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)))
        };
        let length = |[from, to]: &[DVec3; 2]| -> f64 { from.distance_squared(*to) };
        let longest = |&[a, b, c]: &[DVec3; 3]| {
            [[a, b], [b, c], [c, a]].into_iter().max_by(|a, b| length(a).total_cmp(&length(b)))
        };
        let mut edges: Vec<[DVec3; 2]> = vertices.as_chunks().0.iter().filter_map(longest).collect();
        edges.sort_unstable_by(|a, b| length(b).total_cmp(&length(a)));
        edges.truncate(EDGES);
        let points = vertices.iter().copied().step_by(vertices.len() / POINTS + 1).collect();
        Self { shape: scene.body(body).shape, tips: (0..TIPS).filter_map(tip).collect(), points, edges }
    }

    /// The normal of a face that a segment crosses.
    fn crossed(&self, from: DVec3, to: DVec3) -> Option<DVec3> {
        self.shape.first_face(from.into(), (to - from).into()).filter(|hit| hit.0 <= 1.0).map(|hit| hit.1.into())
    }

    /// If one of its edges runs through `other`, the way out.
    fn overlap(&self, other: &Self, pose: Pose) -> Option<DVec3> {
        self.edges.iter().find_map(|&[from, to]| {
            let [from, to] = [from, to].map(|end| pose.place(end));
            let (along, normal) = other.shape.first_face(from.into(), (to - from).into()).filter(|hit| hit.0 <= 1.0)?;
            Some(DVec3::from(normal) * DVec3::from(normal).dot(pose.position - from.lerp(to, along)).signum())
        })
    }

    fn runs_into(&self, other: &Self, from: Pose, to: Pose) -> bool {
        let strikes = |&point: &DVec3| -> bool { other.crossed(from.place(point), to.place(point)).is_some() };
        self.tips.iter().chain(&self.points).any(strikes) || self.overlap(other, to).is_some()
    }

    /// Whether another hull is in the way of its move. Hulls that a scene has set into one another may only part.
    pub fn is_stopped_by(&self, other: &Self, from: Pose, to: Pose) -> bool {
        if !self.runs_into(other, from, to) && !other.runs_into(self, from.inverse(), to.inverse()) {
            return false;
        }
        let way_out = self.overlap(other, from).or_else(|| Some(from.turn * -other.overlap(self, from.inverse())?));
        way_out.is_none_or(|way| way.dot(to.position - from.position) <= 0.0)
    }

    /// The same for the ground of a globe.
    pub fn is_grounded(&self, scene: &Scene, globe: Entity, from: Pose, to: Pose) -> bool {
        let lowest = |pose: Pose| -> f64 {
            self.tips.iter().map(|&tip| scene.altitude(globe, pose.place(tip))).fold(f64::INFINITY, f64::min)
        };
        let core = scene.radii(globe) + scene.terrain(globe).map_or(0.0, |terrain| terrain.heights()[0]);
        let leaps = enter(core, from.position, to.position - from.position).is_some_and(|along| along < 1.0);
        let altitude = lowest(to);
        leaps || (altitude < 0.0 && altitude < lowest(from))
    }
}
