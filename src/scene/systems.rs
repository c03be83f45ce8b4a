//! The systems that move the world to a time, in the order in which they run.

use hecs::{Entity, World};

use super::{
    components::{Local, Orientation, Parent, Position, Velocity},
    motion::{Spin, Trajectory},
};

/// `time_of` gives each body's own time.
pub fn follow_orbits(world: &mut World, time_of: impl Fn(Entity) -> f64, epoch: f64) {
    for (body, trajectory, local) in world.query_mut::<(Entity, &Trajectory, &mut Local)>() {
        *local = trajectory.state(time_of(body), epoch);
    }
}

pub fn spin_bodies(world: &mut World, time_of: impl Fn(Entity) -> f64, epoch: f64) {
    for (body, spin, trajectory, local, orientation) in
        world.query_mut::<(Entity, &Spin, &Trajectory, &Local, &mut Orientation)>()
    {
        orientation.0 = spin.orientation(trajectory, local, time_of(body), epoch);
    }
}

type Ancestors<'a> = hecs::ViewBorrow<'a, (&'static Local, Option<&'static Parent>)>;

/// Each body sums its own ancestors, so the order of the query does not matter.
pub fn propagate_transforms(world: &mut World) {
    fn from_origin(lineage: &Ancestors, local: &Local, parent: Option<&Parent>) -> Local {
        let Some((above, next)) = parent.and_then(|parent| lineage.get(parent.0)) else { return *local };
        let above = from_origin(lineage, above, next);
        Local { position: local.position + above.position, velocity: local.velocity + above.velocity }
    }
    let lineage: Ancestors = world.view();
    for (local, parent, position, velocity) in
        &mut world.query::<(&Local, Option<&Parent>, &mut Position, &mut Velocity)>()
    {
        Local { position: position.0, velocity: velocity.0 } = from_origin(&lineage, local, parent);
    }
}
