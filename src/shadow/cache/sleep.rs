//! Lets a slice *sleep* while its bodies hardly move against each other. A frame then only compares their poses, which
//! costs far less than building a caster set and measuring its drift.
//!
//! The shadow of a fleet never rests on a planet, but it keeps its shape. So a crowd may also move on as one, and
//! *carries* the sleeping slice along.

use std::ops::Range;

use glam::{DQuat, DVec2, DVec3};
use smallvec::SmallVec;

use crate::shadow::{
    body::{Body, Star},
    caster_set::Bodies,
    likeness::Likeness,
};

/// A slice falls asleep if its leeway would last at least this many frames, which pays for the copies that sleep needs.
pub(super) const SLEEP_FRAMES: f64 = 16.0;

/// A body as it was when the slice fell asleep.
struct Snapshot {
    likeness: Likeness,
    turn: DQuat,
    /// As the receiver sees it.
    position: DVec3,
}

impl Snapshot {
    /// Whether a body is the same one, and none of its points has moved by `leeway`.
    #[inline]
    fn matches(&self, body: &Body, position: DVec3, leeway: f64) -> bool {
        let turn = body.turn();
        let left = if turn == self.turn { leeway } else { leeway - 2.0 * (turn - self.turn).length() * body.bound() };
        left > 0.0 && position.distance_squared(self.position) < left * left && self.likeness.matches(body)
    }
}

/// How a slice's casters have moved together, and may go on.
#[derive(Clone, Copy)]
pub(crate) struct Carriage {
    /// The id of one of them, and its last step in the world's axes.
    pub leader: u64,
    pub moved: DVec3,
    /// That of their shadows, in base coordinates.
    pub step: DVec2,
    /// How many more such steps they may take.
    pub most_steps: f64,
}

/// What a slice may sleep through.
pub(crate) struct Rest {
    /// How far a shadow may move over the texels.
    pub leeway: f64,
    pub carriage: Option<Carriage>,
    pub pictures: Option<Pictures>,
}

/// The pictures that a traced slice holds for, so that it need not be asked.
pub(crate) struct Pictures {
    pub size: [u32; 2],
    /// The lengths that the smallest pixel on its receiver may have.
    pub pixels: Range<f64>,
}

#[derive(Default)]
pub(crate) struct Sleep {
    /// The receiver, and then the casters. There are none while it is awake.
    snapshots: Vec<Snapshot>,
    /// How far any point of those may move.
    leeway: f64,
    /// With the index of its leader among the casters.
    carriage: Option<Box<(usize, Carriage)>>,
    /// The star's law and radius, where the receiver saw it, and how far it may move.
    star: (Option<Star>, f64),
    star_position: DVec3,
    star_leeway: f64,
    /// The ids of those that cast.
    pub casters: SmallVec<[u64; 4]>,
    pub pictures: Option<Pictures>,
}

impl Sleep {
    pub fn is_on(&self) -> bool {
        !self.snapshots.is_empty()
    }

    pub fn end(&mut self) {
        self.snapshots.clear();
    }

    /// `casters` are the ids of those that cast. It stays awake if it would be carried away from a shadow of the
    /// receiver's own.
    pub fn begin(&mut self, bodies: Bodies, casters: impl Iterator<Item = u64>, light_speed: Option<f64>, rest: Rest) {
        let (Bodies { star, receiver, .. }, Rest { leeway, carriage, pictures }) = (bodies, rest);
        self.end();
        self.casters.clear();
        self.casters.extend(casters);
        let leader = |carriage: Carriage| bodies.casters.iter().position(|body| body.id == carriage.leader);
        self.carriage = carriage.and_then(|carriage| Some(Box::new((leader(carriage)?, carriage))));
        if carriage.is_some() && (self.carriage.is_none() || self.casters.contains(&receiver.id)) {
            return;
        }
        let mut lever = 0.0_f64;
        for body in [receiver].into_iter().chain(bodies.casters.iter().copied()) {
            let position = body.seen_from(receiver, light_speed);
            self.snapshots.push(Snapshot { likeness: Likeness::of(body), turn: body.turn(), position });
            lever = lever.max(position.length() + body.bound());
        }
        // The star, the receiver and a caster may each spend a third. The star moves shadows only as its rays turn.
        (self.leeway, self.pictures) = (leeway / 3.0, pictures);
        (self.star, self.star_position) = ((star.star, star.shape.bound()), star.seen_from(receiver, light_speed));
        self.star_leeway = self.leeway * self.star_position.length() / lever;
    }

    /// How far the shadows have slid, in base coordinates. `None` unless they are the same bodies, and have hardly moved
    /// but for that.
    pub fn slid_for(&self, bodies: Bodies, light_speed: Option<f64>) -> Option<DVec2> {
        let Bodies { star, receiver, casters } = bodies;
        if self.snapshots.len() != 1 + casters.len() {
            return None;
        }
        let (own, others) = self.snapshots.split_first()?;
        let seen = |body: &Body| -> DVec3 { body.seen_from(receiver, light_speed) };
        let (mut shift, mut slid) = (DVec3::ZERO, DVec2::ZERO);
        if let Some(&(leader, Carriage { moved, step, most_steps, .. })) = self.carriage.as_deref() {
            let since = seen(casters[leader]) - others[leader].position;
            let steps = (since.dot(moved) / moved.length_squared()).clamp(0.0, most_steps);
            (shift, slid) = (moved * steps, step * steps);
        }
        // Traced texels that sleep lie across the light, so their receiver may turn under them.
        let own_leeway = if self.pictures.is_some() { f64::INFINITY } else { self.leeway };
        let has_stayed = (star.star, star.shape.bound()) == self.star
            && seen(star).distance_squared(self.star_position) < self.star_leeway * self.star_leeway
            && own.matches(receiver, DVec3::ZERO, own_leeway)
            && others.iter().zip(casters).all(|(then, body)| then.matches(body, seen(body) - shift, self.leeway));
        has_stayed.then_some(slid)
    }
}
