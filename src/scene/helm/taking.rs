//! Taking a ship off the course that its scene gives it, and putting it back.

use glam::{DQuat, DVec3};
use hecs::Entity;

use super::{
    components::{Berth, Dynamics, Footing, Helm, Hulls},
    contact::Pose,
};
use crate::{
    frame::model::Model,
    scene::{
        blueprint::Blueprint,
        components::{Fictional, Local, Parent},
        motion::{Trajectory, pole_axes},
        view::HelmStart,
        world::Scene,
    },
    sky::conic::Conic,
};

impl Scene {
    /// Whether a body can be flown: a mesh or a sheet that is no real moon.
    pub fn is_ship(&self, body: Entity) -> bool {
        self.get::<Model>(body).is_some() && self.ephemeris_of(body).is_none()
    }

    pub fn helm(&self, body: Entity) -> Option<hecs::RefMut<'_, Helm>> {
        self.world.get::<&mut Helm>(body).ok()
    }

    /// A point that keeps a ship's course, and takes over the bodies that only flew beside it.
    fn leave_stand_in(&mut self, body: Entity) -> Option<Entity> {
        let is_free =
            |child: &Entity| -> bool { self.get::<Trajectory>(*child).is_some_and(|own| own.course.mount().is_none()) };
        let escorts: Vec<Entity> = self.children(body).into_iter().filter(is_free).collect();
        let (trajectory, spin) = self.motion(body).filter(|_| !escorts.is_empty())?;
        let name = format!("{}'s place", self.name(body));
        let mut point = Blueprint { parent: self.parent(body), trajectory, spin, ..Blueprint::new(&name) };
        self.get::<Fictional>(body).inspect(|_| point.add(Fictional));
        let point = self.spawn(point).ok()?;
        escorts.into_iter().for_each(|escort| drop(self.world.insert_one(escort, Parent(point))));
        Some(point)
    }

    /// Lets a ship be flown from the scene's present time on. An error says why it cannot be.
    pub fn take_helm(&mut self, body: Entity, start: HelmStart) -> Result<(), String> {
        let motion = self.motion(body).filter(|_| self.is_ship(body));
        let motion = motion.ok_or_else(|| format!("{} is not a ship", self.name(body)))?;
        if self.get::<Dynamics>(body).is_some() {
            return Ok(());
        }
        let (time, parent, stand_in) = (self.time, self.parent(body), self.leave_stand_in(body));
        self.advance(time);
        let (base, offset) = start.destination.zip(start.from).unwrap_or((body, DVec3::ZERO));
        // Without any mass, it drifts past some body that stays where it is.
        let is_apart = |other: &Entity| -> bool { !self.moves_with(*other, body) };
        let primary = self.primary_at(base, offset).filter(is_apart).or_else(|| self.bodies().find(is_apart));
        let primary = primary.ok_or("there is nothing to fly by in this scene")?;
        let Local { position, velocity } = self.place_from(base, primary, time);
        let (position, mut turn) = (position + offset, self.orientation(body));
        if let Some(nose) = offset.try_normalize() {
            let up = position.reject_from(nose).normalize_or(nose.any_orthonormal_vector());
            turn = pole_axes(up, -nose).unwrap_or(DQuat::IDENTITY);
        }
        // A mesh that is mounted on a mere point has nothing to rest on.
        let rests = motion.0.course.mount().is_some() && base == body;
        let footing = parent.filter(|&on| rests && self.size(on) > 0.0).map(|on| {
            let back = self.orientation(on).inverse();
            Footing {
                on,
                pose: Pose { position: back * self.place_from(body, on, time).position, turn: back * turn },
                speed: 0.0,
            }
        });
        let conic = Conic { position, velocity, time, gm: self.gm(primary) };
        let ship = Dynamics { time, primary, conic, turn, rates: DVec3::ZERO, footing };
        let helm = Helm { destination: start.destination, ..Helm::default() };
        self.world.insert(body, (helm, ship, Hulls::default(), Berth { parent, motion, stand_in })).ok();
        self.publish(body, time);
        self.advance(time);
        Ok(())
    }

    /// The ship whose course a point keeps, or else the body itself.
    pub fn standing_for(&self, body: Entity) -> Entity {
        let mut berths = self.world.query::<(Entity, &Berth)>();
        berths.iter().find(|(_, berth)| berth.stand_in == Some(body)).map_or(body, |found| found.0)
    }

    /// Puts every ship that has been flown back on its course. Returns whether the scene has lost a body by that.
    pub fn recall_ships(&mut self) -> bool {
        let flown: Vec<Entity> = self.world.query::<Entity>().with::<&Berth>().iter().collect();
        let berths: Vec<(Entity, Berth)> = (flown.into_iter())
            .filter_map(|body| Some((body, self.world.remove::<(Berth, Helm, Dynamics, Hulls)>(body).ok()?.0)))
            .collect();
        // One may rest on another that is its child, so all let go first.
        berths.iter().for_each(|&(body, _)| drop(self.world.remove_one::<Parent>(body)));
        for (body, berth) in &berths {
            self.set_motion(*body, berth.parent, berth.motion.clone());
        }
        for (body, point) in berths.iter().filter_map(|(body, berth)| Some((*body, berth.stand_in?))) {
            self.children(point).into_iter().for_each(|escort| drop(self.world.insert_one(escort, Parent(body))));
            self.despawn(point);
        }
        berths.iter().any(|(_, berth)| berth.stand_in.is_some())
    }
}
