//! One part of a receiver, one star and the casters between them, in the light frame.

use glam::{DMat3, DVec2, DVec3};

use super::{
    caster::{Blocker, Caster, Outlined},
    skin::Skin,
    surface::{Geometry, Spheroid, TexelSurface},
    viewpoint::Viewpoint,
};
use crate::shadow::{
    body::{Body, Form, Part},
    cull::cone::Sphere,
    frame::Settings,
    limb::LimbDarkening,
    terrain::Terrain,
};

/// A blend between two planes errs by about 0.4 (radius / gap)², which past a gap of this many radii is under 0.003.
const NEAR_GAP: f64 = 12.0;

#[derive(Clone, Debug)]
pub(crate) struct Lineup {
    pub light_from_world: DMat3,
    pub star: Sphere,
    pub limb_darkening: LimbDarkening,
    pub surface: TexelSurface,
    /// Those that pass the caster test now, in the order of their keys.
    pub casters: Vec<Caster>,
    /// Whether the surface is the space around several receivers.
    pub shared: bool,
    /// Set when a volume's texels lie on its mesh, and not on two planes.
    pub skin: Option<Box<Skin>>,
    /// Set when a globe's texels lie on its terrain, with the turn from its own axes.
    pub ground: Option<Box<(Terrain, DMat3)>>,
}

/// Axes around `z` whose X stays near `x`, so that they turn smoothly from frame to frame.
fn axes_around(z: DVec3, x: DVec3) -> DMat3 {
    let y = z.cross(x);
    let y = if y.length_squared() > 1e-6 { y.normalize() } else { z.any_orthonormal_vector() };
    DMat3::from_cols(y.cross(z), y, z)
}

/// Whether a terrain at `centre` may hide any of a star from a sphere about the origin.
fn may_hide(terrain: &Terrain, body_from_light: DMat3, centre: DVec3, radius: f64, star: Sphere) -> bool {
    let tangent = 1.1 * (star.radius + radius) / star.centre.z;
    // Under a star that is higher than any slope, even what stands on the ground is clear.
    let elevation = (-centre.z / centre.length()).asin() - radius / centre.length();
    (elevation < terrain.slope().atan() + tangent || radius > centre.length())
        && terrain.approach(body_from_light * -centre, body_from_light.z_axis, radius, tangent).is_some()
}

impl Lineup {
    /// `None` when nothing shades the part. `last` is the same lineup in the frame before.
    pub fn new<'a>(
        star: &Body,
        receiver: &'a Body,
        part: Part,
        candidates: impl Iterator<Item = &'a Body>,
        last: Option<&Lineup>,
        settings: &Settings,
    ) -> Option<Self> {
        let casters = candidates.chain([receiver]).filter(|body| body.may_shade(receiver));
        Self::past(star, receiver, part, casters, last, settings)
    }

    /// For texels on a terrain. If it `shades_itself`, it is one of the casters.
    pub fn on_ground<'a>(
        star: &Body,
        receiver: &Body,
        candidates: impl Iterator<Item = &'a Body>,
        shades_itself: bool,
        last: Option<&Lineup>,
        settings: &Settings,
    ) -> Option<Self> {
        let terrain = receiver.shape.as_terrain()?;
        let others: Vec<&Body> = candidates.collect();
        let casters = others.into_iter().chain([receiver]).filter(|body| body.may_shade(receiver));
        let mut lineup = Self::gather(star, receiver, Part::Solid, casters, last, settings)?;
        let light_from_body = lineup.light_from_world * receiver.world_from_body();
        if shades_itself {
            let ([radius, polar], sphere) =
                (terrain.radii(), Sphere { centre: DVec3::ZERO, radius: terrain.spheres()[1] });
            let blocker = Blocker::Ellipsoid(Spheroid { radius, polar, pole: light_from_body.z_axis }, None, 0.0);
            let own = Caster::new(receiver.id, blocker, light_from_body, sphere, lineup.star);
            lineup.casters.push(Caster { terrain: Some(terrain.clone()), ..own });
            lineup.casters.sort_by_key(Caster::key);
        }
        Some(Self { ground: Some(Box::new((terrain.clone(), light_from_body))), ..lineup })
    }

    /// The same as `new` with just these casters, whatever their masks.
    pub fn past<'a>(
        star: &Body,
        receiver: &Body,
        part: Part,
        candidates: impl Iterator<Item = &'a Body>,
        last: Option<&Lineup>,
        settings: &Settings,
    ) -> Option<Self> {
        let lineup = Self::gather(star, receiver, part, candidates, last, settings)?;
        // A rover's shadow needs no texels for the 80 km of air above it.
        let mut ceilings = lineup.casters.iter().map(|caster| lineup.surface.ceiling(caster.centre(), caster.bound()));
        let first = ceilings.next()?;
        let highest = first.and_then(|first| ceilings.try_fold(first, |highest, own| Some(highest.max(own?))));
        Some(Self { surface: highest.map_or(lineup.surface, |ceiling| lineup.surface.below(ceiling)), ..lineup })
    }

    /// It may have no casters.
    fn gather<'a>(
        star: &Body,
        receiver: &Body,
        part: Part,
        candidates: impl Iterator<Item = &'a Body>,
        last: Option<&Lineup>,
        settings: &Settings,
    ) -> Option<Self> {
        let part = if part == Part::Air { Part::Solid } else { part };
        let toward = star.seen_from(receiver, settings.light_speed);
        let distance = toward.length();
        if distance <= star.shape.bound() {
            return None;
        }
        let across = last.map_or(DVec3::X, |last| last.light_from_world.row(0));
        let light_from_world = axes_around(toward / distance, across).transpose();
        let limb_darkening = star.star?.limb_darkening;
        let star = Sphere { centre: DVec3::Z * distance, radius: star.shape.bound() };

        let pole = light_from_world * receiver.world_from_body().z_axis;
        let plane = |inner: f64, outer: f64| -> TexelSurface {
            let along = match last.map(|last| last.surface.kind) {
                Some(Geometry::Plane { axes, .. }) => axes.x_axis,
                _ => DVec3::Z,
            };
            TexelSurface::new(Geometry::Plane { axes: axes_around(pole, along), inner }, outer, distance)
        };
        let surface = match (part, &receiver.shape.0) {
            (Part::Rings, _) => receiver.rings.as_ref().map(|rings| plane(rings.inner(), rings.outer()))?,
            (_, Form::Point) => return None,
            (_, &Form::Ellipsoid { radius, polar, heights, .. }) => {
                TexelSurface::globe(Spheroid { radius, polar, pole }, heights, distance)
            }
            (_, Form::Sheet(..)) => plane(0.0, receiver.shape.bound()),
            _ => TexelSurface::new(Geometry::Volume, receiver.shape.bound(), distance),
        };

        let mut casters = Vec::new();
        for body in candidates.filter(|body| body.casts_shadow) {
            let centre = light_from_world * body.seen_from(receiver, settings.light_speed);
            if centre.length() > distance && centre.length() > surface.bound {
                continue; // behind the star
            }
            let light_from_body = light_from_world * body.world_from_body();
            let terrain =
                body.casting_terrain(centre.length()).filter(|_| body.id != receiver.id || part == Part::Rings);
            let solid = match &body.shape.0 {
                Form::Point | Form::Receiver(_) | Form::Distant(_) => None,
                &Form::Ellipsoid { radius, polar, .. } if let Some(terrain) = terrain => {
                    let shape = Spheroid { radius, polar, pole: light_from_body.z_axis };
                    let solid = (Blocker::Ellipsoid(shape, None, 0.0), terrain.spheres()[1]);
                    may_hide(terrain, light_from_body.transpose(), centre, surface.bound, star).then_some(solid)
                }
                Form::Ellipsoid { radius, polar, .. } => {
                    let height = body.shadow_height;
                    let shape =
                        Spheroid { radius: radius + height, polar: polar + height, pole: light_from_body.z_axis };
                    Some((Blocker::Ellipsoid(shape, body.refraction.clone(), height), body.shape.bound() + height))
                }
                Form::Mesh(mesh, scale) => {
                    Some((Blocker::Outline(Outlined::Mesh(mesh.clone()), *scale), body.shape.bound()))
                }
                Form::Sheet(sheet, scale) => {
                    Some((Blocker::Outline(Outlined::Sheet(sheet.clone()), *scale), body.shape.bound()))
                }
            };
            let rings = body.rings.as_ref().map(|rings| (Blocker::Rings(rings.clone()), rings.outer()));
            for (casting, blocker) in [(Part::Solid, solid), (Part::Rings, rings)] {
                let Some((blocker, radius)) = blocker.filter(|_| (body.id, casting) != (receiver.id, part)) else {
                    continue;
                };
                let mut caster = Caster::new(body.id, blocker, light_from_body, Sphere { centre, radius }, star);
                caster.terrain = terrain.filter(|_| casting == Part::Solid).cloned();
                if caster.cone.shades(Sphere { centre: DVec3::ZERO, radius: surface.bound }) {
                    casters.push(caster);
                }
            }
        }

        // Specks that all together cover too little of the star to matter would only cost a slice.
        let covers =
            |caster: &Caster| -> f64 { 1.3 * (caster.bound() / caster.blur(DVec3::ZERO, surface.bound)).powi(2) };
        let speck = |caster: &Caster| -> bool { covers(caster) < settings.error_budget / 100.0 };
        if casters.iter().filter(|caster| speck(caster)).map(covers).sum::<f64>() < settings.error_budget / 20.0 {
            casters.retain(|caster| !speck(caster));
        }
        casters.sort_by_key(Caster::key);
        Some(Self { light_from_world, star, limb_darkening, surface, casters, shared: false, skin: None, ground: None })
    }

    /// A caster's terrain, if it is a horizon to the surface.
    pub fn horizon<'a>(&self, caster: &'a Caster) -> Option<&'a Terrain> {
        caster.horizon(if caster.terrain.is_some() {
            (caster.centre().length() - self.surface.bound).max(0.0)
        } else {
            0.0
        })
    }

    /// Whether a texel's two depths are one.
    pub fn is_flat(&self) -> bool {
        self.surface.is_flat() || self.ground.is_some()
    }

    /// How far a caster is from a volume, in radii of the volume.
    pub fn gap(&self, caster: &Caster) -> f64 {
        caster.blur(DVec3::ZERO, self.surface.bound) / (caster.star_sin * self.surface.bound)
    }

    /// Lays the texels on the receiver's mesh, if a caster is near enough for the picture to show the difference.
    pub fn add_skin(&mut self, receiver: &Body, view: &Viewpoint) {
        let (Geometry::Volume, Form::Mesh(mesh, scale)) = (self.surface.kind, &receiver.shape.0) else { return };
        // In pixels, how much a penumbra widens from the front of the mesh to its back.
        let widening = 2.0 * self.surface.bound * self.star_sin() * view.focal / self.surface.distance(view.eye);
        if self.casters.iter().any(|caster| self.gap(caster) < if widening > 0.25 { NEAR_GAP } else { 1.0 }) {
            let light_from_mesh = self.light_from_world * receiver.world_from_body() * *scale;
            self.skin = Some(Box::new(Skin { mesh: mesh.clone(), light_from_mesh }));
        }
    }

    /// Whether a caster may lie between a volume's two planes. The ground of a far larger globe does no harm there.
    pub fn lacks_skin(&self) -> bool {
        let ground = |caster: &Caster| -> bool {
            matches!(caster.blocker, Blocker::Ellipsoid(..)) && caster.bound() > 1e3 * self.surface.bound
        };
        self.surface.kind == Geometry::Volume
            && self.skin.is_none()
            && self.casters.iter().any(|caster| self.gap(caster) <= 0.0 && !ground(caster))
    }

    /// How far its skin has moved since `old`.
    pub fn skin_drift(&self, old: &Self) -> f64 {
        match (&self.skin, &old.skin) {
            (Some(skin), Some(was)) => skin.drift(was),
            (None, None) => 0.0,
            _ => f64::INFINITY,
        }
    }

    /// About how far a point is from the surface.
    pub fn distance(&self, point: DVec3) -> f64 {
        self.skin
            .as_ref()
            .map_or_else(|| self.surface.distance(point), |skin| skin.distance(point).max(1e-6 * self.surface.bound))
    }

    /// About the radius of a caster's penumbra on the surface. A near one's ends far short of the receiver's centre,
    /// even under a star as low as 3°.
    pub fn footprint(&self, caster: &Caster) -> f64 {
        let reach = 20.0 * (self.surface.distance(caster.centre()) + caster.bound());
        caster.footprint(DVec3::ZERO).min(caster.bound() + reach * caster.cone.sin)
    }

    /// Whether a caster may pass through the surface, where a step along the light moves its shadow too.
    fn adjoins(&self, caster: &Caster) -> bool {
        match self.surface.kind {
            Geometry::Volume => self.skin.is_some() && self.gap(caster) <= 0.0,
            _ => self.surface.distance(caster.centre()) < 1.5 * caster.bound(),
        }
    }

    /// The star's angular radius at the receiver, as a sine.
    pub fn star_sin(&self) -> f64 {
        self.star.radius / self.star.centre.z
    }

    /// Half the width of the sharpest penumbra on the surface.
    pub fn sharpest(&self) -> f64 {
        self.casters.iter().map(|caster| caster.blur(DVec3::ZERO, self.surface.bound)).fold(f64::INFINITY, f64::min)
    }

    /// For each caster, the place of the same one in `other`.
    pub fn places_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Option<usize>> + 'a {
        let mut theirs = other.casters.iter().map(Caster::key).enumerate().peekable();
        self.casters.iter().map(move |caster| {
            while theirs.next_if(|&(_, key)| key < caster.key()).is_some() {}
            theirs.next_if(|&(_, key)| key == caster.key()).map(|(place, _)| place)
        })
    }

    /// Whether it has lost a caster since `old`.
    pub fn is_bereft(&self, old: &Self) -> bool {
        old.places_in(self).any(|place| place.is_none())
    }

    /// How far each caster's shadow has moved over the surface since `old`: infinite for a new caster.
    pub fn drifts<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = f64> + 'a {
        self.drifts_beyond(old, DVec2::ZERO)
    }

    /// The same against a picture of `old` that has slid by `slid` in base coordinates.
    pub fn drifts_beyond<'a>(&'a self, old: &'a Self, slid: DVec2) -> impl Iterator<Item = f64> + 'a {
        let surface = &self.surface;
        // The most by which a ray leans from the Z axis.
        let lean = (self.star.radius + surface.bound) / self.star.centre.z;
        let ground = surface.drift(&old.surface);
        let growth = (self.star_sin() - old.star_sin()).abs();
        self.casters.iter().zip(self.places_in(old)).map(move |(caster, was)| {
            let Some(was) = was.filter(|_| self.limb_darkening == old.limb_darkening) else {
                return f64::INFINITY;
            };
            let (was, still) = (&old.casters[was], ground + growth * (caster.centre().length() + surface.bound));
            let (moved, reshaped) = (caster.centre() - was.centre(), caster.reshaped(was));
            let lean = if self.adjoins(caster) { lean.max(1.0) } else { lean };
            if slid == DVec2::ZERO {
                return still + reshaped + moved.truncate().length() + moved.z.abs() * lean;
            }
            // A shadow that slides keeps its shape, but for its distance from the caster and the tilt of its rays.
            let Some([at, from]) = self.spot(caster).zip(old.spot(was)).map(<[DVec2; 2]>::from) else {
                return f64::INFINITY;
            };
            let deepened = surface.deepening(at - slid, self.footprint(caster), slid, moved.z);
            let tilted = slid.length() * caster.bound() / surface.source;
            let magnified = 1.0 / (1.0 - caster.centre().z / surface.source);
            still + (at - from).distance(slid) + (reshaped + deepened * lean + tilted) * magnified
        })
    }

    /// The base coordinates of the middle of a caster's shadow, where the surface has them for every ray.
    pub fn spot(&self, caster: &Caster) -> Option<DVec2> {
        let by_rays = !matches!(self.surface.kind, Geometry::Plane { .. }) && self.surface.source == self.star.centre.z;
        (by_rays && caster.centre().z < 0.5 * self.surface.source).then(|| self.surface.base(caster.centre()))
    }

    /// The step in base coordinates that its shadows in sight have taken since `old`, if they move together.
    pub fn common_step(&self, old: &Self, in_sight: impl Iterator<Item = bool>) -> Option<DVec2> {
        let step = |(caster, was): (&Caster, Option<usize>)| -> Option<DVec2> {
            Some(self.spot(caster)? - old.spot(&old.casters[was?])?)
        };
        let matched = self.casters.iter().zip(self.places_in(old));
        let mut steps = matched.zip(in_sight).filter(|(_, seen)| *seen).map(|(pair, _)| step(pair));
        let lead = steps.next()?.filter(|_| self.skin.is_none())?;
        steps.all(|own| own.is_some_and(|own| own.distance(lead) < 0.5 * lead.length())).then_some(lead)
    }

    /// The ids of the casters, each once.
    pub fn caster_ids(&self) -> Vec<u64> {
        let mut ids: Vec<u64> = self.casters.iter().map(|caster| caster.id).collect();
        ids.dedup();
        ids
    }
}
