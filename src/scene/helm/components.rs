//! What a ship has once it has been flown.

use std::collections::HashMap;

use glam::{DQuat, DVec3};
use hecs::Entity;

use super::contact::{Hull, Pose};
use crate::{
    scene::motion::{Spin, Trajectory},
    sky::conic::Conic,
};

/// In seconds. A power of two, so that steps add up without rounding.
pub const STEP: f64 = 1.0 / 64.0;

/// What the pilot asks for, from -1 to 1 in the ship's own axes: X forward, Y left and Z up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    pub thrust: DVec3,
    /// About those axes.
    pub turn: DVec3,
    pub boost: bool,
}

#[derive(Default)]
pub struct Helm {
    pub controls: Controls,
    pub destination: Option<Entity>,
    pub matches_velocity: bool,
    pub points_at: bool,
}

/// How a ship moves, as of a time that is a whole number of steps from the last.
pub struct Dynamics {
    pub time: f64,
    /// The body that it falls about, or would if it left its footing.
    pub primary: Entity,
    pub conic: Conic,
    pub turn: DQuat,
    /// About its own axes, in radians a second.
    pub rates: DVec3,
    pub footing: Option<Footing>,
}

/// What a ship rests on.
#[derive(Clone, Copy)]
pub struct Footing {
    pub on: Entity,
    pub(super) pose: Pose,
    /// The speed at which it arrived.
    pub speed: f64,
}

/// The hulls of a ship and of those that it has come near.
#[derive(Default)]
pub(super) struct Hulls(pub HashMap<Entity, Hull>);

/// How the scene had a ship move before it was flown.
pub(super) struct Berth {
    pub parent: Option<Entity>,
    pub motion: (Trajectory, Spin),
    /// A point that keeps that course, for the bodies that flew with it.
    pub stand_in: Option<Entity>,
}
