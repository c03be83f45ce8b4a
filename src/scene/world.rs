//! The scene: its entities, their coming and going, and what is asked of them most.

use std::{collections::HashSet, path::PathBuf};

use antumbra::{Body, MAX_STARS, Refraction, Rings, Settings, Shape, Star};
use glam::{DQuat, DVec3};
use hecs::{Entity, World};

use super::{
    blueprint::Blueprint,
    components::{
        Albedo, Casting, Local, MaxAcceleration, Name, Orientation, Parent, Position, Radii, Velocity, entity_of, id_of,
    },
    motion::{Course, Spin, Trajectory},
    systems::{follow_orbits, propagate_transforms, spin_bodies},
    view::View,
};
use crate::{
    failure::{Failure, Result, suggest},
    frame::{extras::Extras, eye::Eye, look::Glow, model::Model},
};

pub struct Scene {
    pub(super) world: World,
    /// In the order of their ids, which for a scene file is that of its tables, parents first.
    roster: Vec<Entity>,
    /// The bodies that shine, in the same order.
    pub stars: Vec<Entity>,
    pub views: Vec<View>,
    pub epoch: f64,
    pub time: f64,
    pub settings: Settings,
    /// Whether any position comes from an ephemeris, so that dates matter.
    pub real: bool,
    pub extras: Extras,
    /// Whether the last shot left out the invented craft.
    pub(super) craft_hidden: bool,
    /// The files that it was made from, and what was left out of them.
    pub files: HashSet<PathBuf>,
    pub warnings: Vec<String>,
}

/// What the shadow library is told of a body.
#[derive(hecs::Query)]
pub struct Shadowing<'a> {
    position: &'a Position,
    velocity: &'a Velocity,
    acceleration: &'a MaxAcceleration,
    orientation: &'a Orientation,
    shape: &'a Shape,
    casting: &'a Casting,
    star: Option<&'a Star>,
    rings: Option<&'a Rings>,
    refraction: Option<&'a Refraction>,
    albedo: Option<&'a Albedo>,
}

impl Shadowing<'_> {
    pub fn body(&self, entity: Entity) -> Body {
        let mut body = Body::new(id_of(entity), self.position.0.into(), self.shape.clone());
        (body.velocity, body.max_acceleration) = (self.velocity.0.into(), self.acceleration.0);
        (body.casts_shadow, body.shadow_height) = (self.casting.on, self.casting.height);
        (body.star, body.rings, body.refraction) = (self.star.copied(), self.rings.cloned(), self.refraction.cloned());
        let Albedo { globe, rings } = self.albedo.copied().unwrap_or_default();
        (body.albedo, body.ring_albedo) = (globe.as_dvec3().into(), rings.as_dvec3().into());
        (body.shades_itself, body.hides_view) = (true, true);
        body.orientation = self.orientation.0.to_array();
        body
    }
}

impl Scene {
    /// An empty scene at its epoch.
    pub fn new(epoch: f64, settings: Settings) -> Self {
        let (roster, stars, views, files, warnings) = Default::default();
        Self {
            world: World::new(),
            roster,
            stars,
            views,
            epoch,
            time: epoch,
            settings,
            real: false,
            extras: Extras::USUAL,
            craft_hidden: false,
            files,
            warnings,
        }
    }

    /// Adds a body, at its place for the scene's time. An error says why the scene cannot hold it.
    pub fn spawn(&mut self, blueprint: Blueprint) -> std::result::Result<Entity, String> {
        let Blueprint { parent, trajectory, spin, mut components } = blueprint;
        if components.has::<Star>() && self.stars.len() == MAX_STARS {
            return Err("a scene may have at most four stars".into());
        }
        if parent.is_some_and(|parent| !self.world.contains(parent)) {
            return Err("its parent is not in the scene".into());
        }
        let above = self.body(parent.unwrap_or(Entity::DANGLING));
        let (local, real) =
            (trajectory.state(self.time, self.epoch), matches!(trajectory.course, Course::Ephemeris(_)));
        components.add_bundle((
            Position(local.position + DVec3::from(above.position)),
            Velocity(local.velocity + DVec3::from(above.velocity)),
            MaxAcceleration(trajectory.max_acceleration() + above.max_acceleration),
            Orientation(spin.orientation(&trajectory, &local, self.time, self.epoch)),
            local,
            trajectory,
            spin,
        ));
        parent.map(|parent| components.add(Parent(parent)));
        let entity = self.world.spawn(components.build());
        // What is left for the library to refuse are sizes and speeds beyond all reason.
        if let Err(antumbra::Error::Body { problem, .. }) = antumbra::Reference::new(&[self.body(entity)], None) {
            self.world.despawn(entity).ok();
            return Err(problem.into());
        }
        self.roster.insert(self.roster.partition_point(|&other| id_of(other) < id_of(entity)), entity);
        if self.is_star(entity) {
            self.list_stars();
        }
        self.real |= real;
        Ok(entity)
    }

    /// Removes a body, with all that move with it and the views that name any of them.
    pub fn despawn(&mut self, body: Entity) {
        let doomed: Vec<Entity> = self.bodies().filter(|&other| self.moves_with(other, body)).collect();
        for entity in doomed {
            self.world.despawn(entity).ok();
        }
        let stays = |body: Entity| -> bool { self.world.contains(body) };
        self.roster.retain(|&body| stays(body));
        self.views.retain_mut(|view| view.bodies_mut().all(|body| stays(*body)));
        self.list_stars();
    }

    pub(super) fn list_stars(&mut self) {
        self.stars = self.bodies().filter(|&body| self.is_star(body)).collect();
    }

    /// Runs the systems that move every body to `time`.
    pub fn advance(&mut self, time: f64) {
        self.time = time;
        follow_orbits(&mut self.world, |_| time, self.epoch);
        spin_bodies(&mut self.world, |_| time, self.epoch);
        propagate_transforms(&mut self.world);
    }

    pub fn bodies(&self) -> impl ExactSizeIterator<Item = Entity> + Clone {
        self.roster.iter().copied()
    }

    pub fn get<T: hecs::Component>(&self, body: Entity) -> Option<hecs::Ref<'_, T>> {
        self.world.get::<&T>(body).ok()
    }

    /// What the shadow library is told of a body. One that is gone is a point at the origin.
    pub fn body(&self, body: Entity) -> Body {
        let found = self.world.query_one::<Shadowing>(body).get().map(|parts| parts.body(body));
        found.unwrap_or_else(|_| Body::new(id_of(body), [0.0; 3], Shape::point()))
    }

    /// The same for every body.
    pub fn shadow_bodies(&self) -> Vec<Body> {
        self.bodies().map(|body| self.body(body)).collect()
    }

    /// Where a body is at another time, from the origin.
    pub fn place_at(&self, body: Entity, time: f64) -> Local {
        let steps = self.lineage(body).filter_map(|above| Some(self.get::<Trajectory>(above)?.state(time, self.epoch)));
        steps.fold(Local::default(), |sum, step| Local {
            position: sum.position + step.position,
            velocity: sum.velocity + step.velocity,
        })
    }

    /// The same from another body. What they move with together is left out, which keeps the digits.
    pub fn place_from(&self, body: Entity, base: Entity, time: f64) -> Local {
        let common = self.common_ancestor(body, base);
        let below = |from: Entity| self.lineage(from).take_while(move |&above| Some(above) != common);
        let signed = below(body).map(|step| (step, 1.0)).chain(below(base).map(|step| (step, -1.0)));
        signed.fold(Local::default(), |sum, (step, sign)| {
            let step = self.get::<Trajectory>(step).map(|own| own.state(time, self.epoch)).unwrap_or_default();
            Local { position: sum.position + step.position * sign, velocity: sum.velocity + step.velocity * sign }
        })
    }

    pub fn orientation_at(&self, body: Entity, time: f64) -> DQuat {
        let Some((trajectory, spin)) = self.get::<Trajectory>(body).zip(self.get::<Spin>(body)) else {
            return DQuat::IDENTITY;
        };
        spin.orientation(&trajectory, &trajectory.state(time, self.epoch), time, self.epoch)
    }

    /// How a body moves and turns.
    pub fn motion(&self, body: Entity) -> Option<(Trajectory, Spin)> {
        Some(((*self.get::<Trajectory>(body)?).clone(), (*self.get::<Spin>(body)?).clone()))
    }

    /// One body at another time, which moves only its ancestors.
    pub fn body_at(&self, entity: Entity, time: f64) -> Body {
        let (mut body, place) = (self.body(entity), self.place_at(entity, time));
        body.orientation = self.orientation_at(entity, time).to_array();
        (body.position, body.velocity) = (place.position.into(), place.velocity.into());
        body
    }

    /// The orbit that a body is on now, from its centre.
    pub fn orbit(&self, body: Entity) -> Vec<DVec3> {
        let conic = self.get::<Trajectory>(body).and_then(|trajectory| trajectory.osculating(self.time, self.epoch));
        conic.map(|conic| conic.line()).unwrap_or_default()
    }

    pub fn name(&self, body: Entity) -> String {
        self.get::<Name>(body).map(|name| name.0.clone()).unwrap_or_default()
    }

    pub fn radii(&self, body: Entity) -> DVec3 {
        self.get::<Radii>(body).map_or(DVec3::ZERO, |radii| radii.0)
    }

    /// The radius of the sphere that holds its solid part.
    pub fn size(&self, body: Entity) -> f64 {
        self.radii(body).max_element()
    }

    /// The same with its air and rings.
    pub fn bound(&self, body: Entity) -> f64 {
        self.body(body).bound()
    }

    pub fn position(&self, body: Entity) -> DVec3 {
        self.get::<Position>(body).map_or(DVec3::ZERO, |position| position.0)
    }

    pub fn orientation(&self, body: Entity) -> DQuat {
        self.get::<Orientation>(body).map_or(DQuat::IDENTITY, |orientation| orientation.0)
    }

    /// Whether a body is drawn as an ellipsoid.
    pub fn is_globe(&self, body: Entity) -> bool {
        self.radii(body).x > 0.0 && self.get::<Model>(body).is_none()
    }

    pub fn is_star(&self, body: Entity) -> bool {
        self.get::<Star>(body).is_some()
    }

    pub fn casts(&self, body: Entity) -> bool {
        self.get::<Casting>(body).is_some_and(|casting| casting.on)
    }

    pub fn parent(&self, body: Entity) -> Option<Entity> {
        self.get::<Parent>(body).map(|parent| parent.0)
    }

    /// A body, its parent, and so on.
    pub fn lineage(&self, body: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(body), |&below| self.parent(below))
    }

    /// Whether `above` is the body itself or one of its ancestors.
    pub fn moves_with(&self, body: Entity, above: Entity) -> bool {
        self.lineage(body).any(|own| own == above)
    }

    /// The nearest body that both move with.
    pub fn common_ancestor(&self, body: Entity, other: Entity) -> Option<Entity> {
        self.lineage(body).find(|&above| self.moves_with(other, above))
    }

    pub fn max_acceleration(&self, body: Entity) -> f64 {
        self.get::<MaxAcceleration>(body).map_or(0.0, |most| most.0)
    }

    /// The last of its lineage below a star.
    pub fn planet_of(&self, body: Entity) -> Option<Entity> {
        self.lineage(body).take_while(|&above| !self.is_star(above)).last()
    }

    pub fn find(&self, name: &str) -> Result<Entity> {
        let wanted = name.trim().to_lowercase();
        let mut names = self.world.query::<(&Name, Entity)>();
        let names: Vec<(&Name, Entity)> = names.iter().collect();
        names.iter().find(|(name, _)| name.0.to_lowercase() == wanted).map(|&(_, body)| body).ok_or_else(|| {
            Failure::Input(format!(
                "no body is named {name:?}; {}",
                suggest(name, names.iter().map(|(name, _)| &*name.0))
            ))
        })
    }

    pub fn view(&self, name: &str) -> Result<&View> {
        self.views.iter().find(|view| view.name.to_lowercase() == name.trim().to_lowercase()).ok_or_else(|| {
            Failure::Input(format!(
                "no view is named {name:?}; {}",
                suggest(name, self.views.iter().map(|view| &*view.name))
            ))
        })
    }

    /// The first view. Without any, the largest body that is not a star.
    pub fn opening_view(&self) -> View {
        let rank = |&body: &Entity| -> f64 { if self.is_star(body) { 0.0 } else { self.bound(body) } };
        let largest = || -> Option<Entity> { self.bodies().max_by(|a, b| rank(a).total_cmp(&rank(b))) };
        self.views.first().cloned().unwrap_or_else(|| View::of(largest().unwrap_or(Entity::DANGLING)))
    }

    /// A star's light at a point, where the Sun's is 1 at 1 au.
    pub fn irradiance(&self, star: Entity, point: DVec3) -> f64 {
        self.get::<Glow>(star)
            .map_or(0.0, |glow| glow.irradiance(self.position(star).distance(point).max(self.radii(star).x)))
    }

    /// The star that gives a body the most light, other than itself.
    pub fn brightest_star(&self, body: Entity) -> Option<Entity> {
        let light = |star: &Entity| -> f64 { self.irradiance(*star, self.position(body)) };
        self.stars.iter().copied().filter(|&star| star != body).max_by(|a, b| light(a).total_cmp(&light(b)))
    }

    /// Where a body is drawn, from another's centre. Stars are moved by light time, as they are for shadows.
    pub fn seen_from(&self, observer: Entity, body: Entity) -> DVec3 {
        if self.is_star(body) {
            self.body(body).apparent_position(&self.body(observer), self.settings.light_speed).into()
        } else {
            self.position(body) - self.position(observer)
        }
    }

    /// From an eye to where a body is drawn.
    pub fn offset(&self, eye: &Eye, body: Entity) -> DVec3 {
        self.seen_from(entity_of(eye.anchor), body) - eye.offset
    }
}
