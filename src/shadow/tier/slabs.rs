//! The light on a fleet in one globe's shadow, at the cost of a few ships.
//!
//! Near any point, that light changes only across the globe's limb. So the space around a ship is cut into *slabs*
//! along the limb. Each is classified once, as a receiver of its own, and the ships in it take its linear light.

use glam::{DMat3, DVec3};

use super::{classify::Need, cpu_light::CpuLight, kinds::Cause, linear::LinearLight, round::NearLimb};
use crate::shadow::{
    body::{Body, Part, Shape, ShapeKind},
    caster::Caster,
    caster_set::{Bodies, CasterSet, Earlier},
    frame::Settings,
};

/// The share of the allowed error that goes to each of four shortcuts: the thickness of a slab, a ship's offsets along
/// the light and along the limb, and its other velocity.
const SHARE: f64 = 0.125;
/// A ship that none of this many stacks holds is classified by itself.
const MOST_STACKS: usize = 16;
/// A stack has at most this many slabs on each side of its middle one.
const MOST_SLABS: f64 = 64.0;

/// A slab's light, with its gradient in the world's axes. `None` unless that is linear.
type SlabLight = Option<(LinearLight, Cause)>;

/// The slabs around one ship.
struct Stack {
    /// The ids of the star and the globe.
    ids: [u64; 2],
    centre: DVec3,
    velocity: DVec3,
    /// Across the limb.
    normal: DVec3,
    thickness: f64,
    /// How far from it a ship may be, and how much faster.
    reach: f64,
    speed: f64,
    /// The index of its middle slab.
    middle: usize,
}

/// It lasts for one frame.
#[derive(Default)]
pub(crate) struct Slabs {
    stacks: Vec<Stack>,
    /// Each is classified when a ship first lies in it.
    slabs: Vec<Option<SlabLight>>,
    spare: Vec<Caster>,
}

impl Slabs {
    pub fn clear(&mut self) {
        self.stacks.clear();
        self.slabs.clear();
    }

    /// The light on a ship whose only caster is a smooth globe, with its gradient in the world's axes. `None` for any
    /// other receiver, and for one that is lit or needs texels.
    pub fn light_on(&mut self, bodies: Bodies, cpu: &mut CpuLight, settings: &Settings) -> SlabLight {
        let Bodies { star, receiver, casters: &[globe] } = bodies else { return None };
        let is_smooth =
            matches!(globe.shape.0, ShapeKind::Ellipsoid { terrain: None, .. }) && globe.may_shade(receiver);
        let is_ship = matches!(receiver.shape.0, ShapeKind::Mesh(..) | ShapeKind::Receiver(_));
        if !is_smooth || !is_ship || globe.rings.is_some() || receiver.rings.is_some() {
            return None;
        }
        let (allowed, bound) = (settings.error_budget / 2.0, receiver.bound());
        let holds = |stack: &Stack| -> bool {
            stack.centre.distance_squared(receiver.centre()) <= stack.reach * stack.reach
                && stack.velocity.distance_squared(receiver.velocity.into()) <= stack.speed * stack.speed
                && stack.ids == [star.id, globe.id]
        };
        let stack = self.stacks.iter().position(holds).or_else(|| self.add_stack(bodies, settings))?;
        let Stack { centre, velocity, normal, thickness, middle, .. } = self.stacks[stack];
        if 2.0 * bound >= thickness {
            return None;
        }

        let steps = (normal.dot(receiver.centre() - centre) / thickness + (middle as f64 + 0.5)) as usize;
        let slab_centre = centre + normal * ((steps as f64 - middle as f64) * thickness);
        let (mut light, cause) = (*self.slabs[steps].get_or_insert_with(|| {
            // This sphere is as wide as the slab with all ships whose centres lie in it.
            let slab = Body {
                velocity: velocity.into(),
                ..Body::new(receiver.id, slab_centre.into(), Shape::receiver(thickness))
            };
            let mut earlier = Earlier { set: None, spare: Some(&mut self.spare) };
            let set = CasterSet::with_casters(star, &slab, Part::Solid, [globe].into_iter(), &mut earlier, settings)?;
            let (need, light_from_world): (Need, DMat3) =
                (cpu.classify(&set, (1.0 - 3.0 * SHARE) * allowed), set.light_from_world);
            earlier.take_back(set);
            let Need::Linear(light, cause) = need else { return None };
            let error = if cause == Cause::Umbra { 0.0 } else { light.error + 3.0 * SHARE * allowed };
            Some((LinearLight { gradient: light.gradient * light_from_world, error, ..light }, cause))
        }))?;
        light.light += light.gradient * (receiver.centre() - slab_centre);
        Some((light.simplified(bound), cause))
    }

    /// Around the receiver. Returns its index.
    fn add_stack(&mut self, Bodies { star, receiver, casters }: Bodies, settings: &Settings) -> Option<usize> {
        if self.stacks.len() == MOST_STACKS {
            return None;
        }
        let mut earlier = Earlier { set: None, spare: Some(&mut self.spare) };
        let set =
            CasterSet::with_casters(star, receiver, Part::Solid, casters.iter().copied(), &mut earlier, settings)?;
        let limb = set.casters[0].as_round().map(|round| NearLimb::new(&round.shape, set.casters[0].centre()));
        let (star_sin, world_from_light) = (set.star.sin_from_origin(), set.light_from_world.transpose());
        earlier.take_back(set);

        // Light changes by less than 1 over half a penumbra, or over a star's radius of the gap.
        let (limb, error) = (limb?, SHARE * settings.error_budget / 2.0);
        let half_penumbra = limb.distance * star_sin;
        // Deep in the umbra, one slab holds the fleet.
        let thickness = (half_penumbra * error.sqrt()).max(-0.2 * (limb.gap + 2.0 * star_sin) * limb.distance);
        // Along the light, the penumbra widens by its distance. Along the limb, it curves about the shadow's axis.
        let from_axis =
            limb.distance * (limb.curve / (1.0 + limb.curve) + limb.gap.min(0.0)).max(0.0) / limb.stretch.powi(2);
        let reach = (3.0 * error * limb.distance).min((2.0 * error * from_axis * half_penumbra).sqrt());
        let reach = reach.clamp(thickness / 2.0, MOST_SLABS * thickness);
        let side = (reach / thickness) as usize + 1;
        self.stacks.push(Stack {
            ids: [star.id, casters[0].id],
            centre: receiver.centre(),
            velocity: receiver.velocity.into(),
            normal: world_from_light * limb.normal,
            thickness,
            reach,
            speed: settings.light_speed.map_or(f64::INFINITY, |speed| error * speed * star_sin),
            middle: self.slabs.len() + side,
        });
        self.slabs.resize(self.slabs.len() + 2 * side + 1, None);
        Some(self.stacks.len() - 1)
    }
}
