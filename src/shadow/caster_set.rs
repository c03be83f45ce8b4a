//! One star, one part of a receiver and the casters between them: all that decides what a slice holds.

use glam::{DMat3, DVec2, DVec3};

use super::{
    body::{Body, Part, ShapeKind},
    caster::{Caster, Pose},
    cull::cone::Sphere,
    frame::Settings,
    geometry::{patch::axes_around, viewpoint::Viewpoint},
    hull::sky::Sky,
    limb::{LimbDarkening, Polynomial},
    surface::{
        Surface,
        kind::Movement,
        mesh::MeshSurface,
        terrain::{Relief, TerrainSurface},
    },
};

/// A star, a receiver, and the bodies that pass the caster test between them.
#[derive(Clone, Copy)]
pub(crate) struct Bodies<'a> {
    pub star: &'a Body,
    pub receiver: &'a Body,
    pub casters: &'a [&'a Body],
}

impl<'a> Bodies<'a> {
    /// Those that their masks let shade the receiver. That includes the receiver, whose parts may shade each other.
    fn allowed_casters(self) -> impl Iterator<Item = &'a Body> {
        self.casters.iter().copied().chain([self.receiver]).filter(move |body| body.may_shade(self.receiver))
    }
}

/// What earlier frames leave for a new set.
#[derive(Default)]
pub(crate) struct Earlier<'a> {
    pub set: Option<&'a CasterSet>,
    /// An empty list that it may take for its casters, so that a steady frame allocates nothing.
    pub spare: Option<&'a mut Vec<Caster>>,
}

impl Earlier<'_> {
    /// Takes the list back from a set that is not needed.
    pub fn take_back(&mut self, set: CasterSet) {
        if let Some(spare) = &mut self.spare {
            **spare = set.into_spare();
        }
    }
}

/// Everything is in the *light frame*, whose origin is the receiver's centre and whose +Z points at the star.
#[derive(Clone, Debug)]
pub(crate) struct CasterSet {
    pub light_from_world: DMat3,
    pub star: Sphere,
    pub limb_darkening: LimbDarkening,
    pub surface: Surface,
    /// In the order of their keys.
    pub casters: Vec<Caster>,
}

impl CasterSet {
    /// With the simplest surface for the part. `None` when nothing shades it.
    pub fn new(bodies: Bodies, part: Part, earlier: &mut Earlier, settings: &Settings) -> Option<Self> {
        Self::with_casters(bodies.star, bodies.receiver, part, bodies.allowed_casters(), earlier, settings)
    }

    /// The same with just these casters, whatever their masks.
    pub fn with_casters<'a>(
        star: &Body,
        receiver: &Body,
        part: Part,
        casters: impl Iterator<Item = &'a Body>,
        earlier: &mut Earlier,
        settings: &Settings,
    ) -> Option<Self> {
        let mut set = Self::empty(star, receiver, part, earlier, settings)?;
        set.add_casters(receiver, part, casters, settings);
        if set.casters.is_empty() {
            earlier.take_back(set);
            return None;
        }
        Some(set)
    }

    /// With texels on the receiver's terrain. `None` if it has none, if the picture would not show the difference from
    /// a smooth globe, or if nothing shades it. `view` is in the world's axes.
    pub fn on_terrain(bodies: Bodies, view: &Viewpoint, earlier: &mut Earlier, settings: &Settings) -> Option<Self> {
        let Bodies { star, receiver, casters } = bodies;
        let seen_star = Sphere { centre: star.seen_from(receiver, settings.light_speed), radius: star.shape.bound() };
        let relief = Relief::in_view(receiver, view, seen_star, casters)?;

        let mut set = Self::empty(star, receiver, Part::Solid, earlier, settings)?;
        set.add_casters(receiver, Part::Solid, bodies.allowed_casters(), settings);
        let light_from_body = set.light_from_world * receiver.world_from_body();
        if relief.shades_itself {
            set.casters.push(Caster::own_terrain(receiver.id, relief.terrain, light_from_body, set.star));
            set.casters.sort_unstable_by_key(Caster::key);
        }
        let last = if let Some(Self { surface: Surface::Terrain(last), .. }) = earlier.set {
            Some(last.as_ref())
        } else {
            None
        };
        set.surface =
            Surface::Terrain(Box::new(TerrainSurface::new(&relief, set.surface.extent(), light_from_body, last)));
        (!set.casters.is_empty()).then_some(set)
    }

    /// For a mesh that shades itself, and so needs no other caster. `move_onto_faces` must follow.
    pub fn of_hull(bodies: Bodies, earlier: &mut Earlier, settings: &Settings) -> Option<Self> {
        let mut set = Self::empty(bodies.star, bodies.receiver, Part::Solid, earlier, settings)?;
        set.add_casters(bodies.receiver, Part::Solid, bodies.allowed_casters(), settings);
        Some(set)
    }

    /// `None` for a receiver inside the star, or a part without a surface.
    fn empty(star: &Body, receiver: &Body, part: Part, earlier: &mut Earlier, settings: &Settings) -> Option<Self> {
        let toward_star = star.seen_from(receiver, settings.light_speed);
        let distance = toward_star.length();
        if distance <= star.shape.bound() {
            return None;
        }
        let last = earlier.set;
        // Texels on a mesh turn with it, so that its spin about the star's direction changes nothing.
        let last_x = last.map_or(DVec3::X, |last| match last.surface.as_mesh() {
            Some(mesh) => receiver.world_from_body() * mesh.light_from_body.row(0),
            None => last.light_from_world.row(0),
        });
        let light_from_world = axes_around(toward_star / distance, last_x).transpose();
        Some(Self {
            light_from_world,
            star: Sphere { centre: DVec3::Z * distance, radius: star.shape.bound() },
            limb_darkening: star.star?.limb_darkening,
            surface: Surface::of(receiver, part, light_from_world, distance, last.map(|last| &last.surface))?,
            casters: earlier.spare.as_deref_mut().map(std::mem::take).unwrap_or_default(),
        })
    }

    fn add_casters<'a>(
        &mut self,
        receiver: &Body,
        part: Part,
        bodies: impl Iterator<Item = &'a Body>,
        settings: &Settings,
    ) {
        let bound = self.bound();
        // A part does not shade itself, nor a globe its own air.
        let itself = (receiver.id, if part == Part::Rings { Part::Rings } else { Part::Solid });
        for body in bodies.filter(|body| body.casts_shadow) {
            let centre = self.light_from_world * body.seen_from(receiver, settings.light_speed);
            let is_behind_star = centre.length() > self.star.centre.z.max(bound);
            if is_behind_star {
                continue;
            }
            let pose = Pose { centre, light_from_body: self.light_from_world * body.world_from_body() };
            let parts = [Part::Solid, Part::Rings].into_iter().filter(|&part| (body.id, part) != itself);
            self.casters.extend(parts.filter_map(|part| Caster::new(body, part, &pose, self.star, bound)));
        }

        // Casters that all together cover too little of the star to matter would only cost a slice.
        let share_hidden =
            |caster: &Caster| -> f64 { 1.3 * (caster.bound() / caster.half_penumbra(DVec3::ZERO, bound)).powi(2) };
        let is_tiny = |share: &f64| -> bool { *share < settings.error_budget / 100.0 };
        let tiny_share: f64 = self.casters.iter().map(share_hidden).filter(is_tiny).sum();
        if tiny_share > 0.0 && tiny_share < settings.error_budget / 20.0 {
            self.casters.retain(|caster| !is_tiny(&share_hidden(caster)));
        }
        self.casters.sort_unstable_by_key(Caster::key);
    }

    /// Whether its receiver is a mesh, with a caster so near that the picture would show the difference between a
    /// volume and its true faces. `view` is in the world's axes.
    pub fn needs_faces(&self, receiver: &Body, view: &Viewpoint) -> bool {
        let (Surface::Volume(volume), ShapeKind::Mesh(..)) = (&self.surface, &receiver.shape.0) else { return false };
        let view = view.in_frame(receiver.centre(), self.light_from_world);
        volume.needs_faces(&self.casters, &view, self.star.sin_from_origin())
    }

    /// Moves a volume's texels onto its mesh. `sky` has the far globes, which have been taken from the casters.
    pub fn move_onto_faces(&mut self, receiver: &Body, shades_itself: bool, sky: Sky) {
        if let (Surface::Volume(volume), ShapeKind::Mesh(mesh, _)) = (&self.surface, &receiver.shape.0) {
            let light_from_body = self.light_from_world * receiver.world_from_body();
            let star_sin = self.star.sin_from_origin();
            let surface = MeshSurface::new(*volume, mesh, light_from_body, shades_itself, sky, star_sin);
            self.surface = Surface::Mesh(Box::new(surface));
        }
    }

    /// Its list, emptied for `Earlier::spare`.
    pub fn into_spare(mut self) -> Vec<Caster> {
        self.casters.clear();
        self.casters
    }

    /// The radius of the sphere about the origin that holds the surface.
    pub fn bound(&self) -> f64 {
        self.surface.extent().bound
    }

    /// Whether a texel's two points are one.
    pub fn is_flat(&self) -> bool {
        self.surface.blend().is_none()
    }

    /// The star's intensity over the flat disc that chords are cut from.
    pub fn law_on_disc(&self) -> Polynomial {
        let sin = self.star.sin_from_origin().min(0.9);
        self.limb_darkening.projected(sin / (1.0 - sin * sin).sqrt())
    }

    /// Half the width of the sharpest penumbra on the surface.
    pub fn least_half_penumbra(&self) -> f64 {
        let bound = self.bound();
        self.casters.iter().map(|caster| caster.half_penumbra(DVec3::ZERO, bound)).fold(f64::INFINITY, f64::min)
    }

    /// The ids of the casters, and of the far globes that a mesh has set aside. Some may come twice.
    pub fn all_ids(&self) -> impl Iterator<Item = u64> {
        let far_globes = self.surface.as_mesh().into_iter().flat_map(|mesh| &mesh.sky.discs).map(|disc| disc.id);
        self.casters.iter().map(|caster| caster.at.id).chain(far_globes)
    }

    /// The same in order, each once.
    pub fn caster_ids(&self) -> Vec<u64> {
        let mut ids: Vec<u64> = self.all_ids().collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// For each caster, the index of the same one in `other`.
    pub fn indices_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Option<usize>> + 'a {
        let mut theirs = other.casters.iter().map(Caster::key).enumerate().peekable();
        self.casters.iter().map(move |caster| {
            while theirs.next_if(|&(_, key)| key < caster.key()).is_some() {}
            theirs.next_if(|&(_, key)| key == caster.key()).map(|(index, _)| index)
        })
    }

    pub fn has_lost_caster(&self, old: &Self) -> bool {
        old.indices_in(self).any(|index| index.is_none())
    }

    /// How far each caster's shadow has moved since `old`, over texels that have followed by `slid` in
    /// base coordinates. It is infinite for a new caster.
    pub fn drifts<'a>(&'a self, old: &'a Self, slid: DVec2) -> impl Iterator<Item = f64> + 'a {
        let surface_drift = self.surface.drift(&old.surface).filter(|_| self.limb_darkening == old.limb_darkening);
        self.casters.iter().zip(self.indices_in(old)).map(move |(now, index)| {
            let (Some(index), Some(surface_drift)) = (index, surface_drift) else { return f64::INFINITY };
            self.surface.shadow_drift(&Movement {
                now,
                then: &old.casters[index],
                star: self.star,
                old_star: old.star,
                old_surface: &*old.surface,
                surface_drift: surface_drift.shape,
                slid,
            })
        })
    }

    /// The step in base coordinates that those of its shadows that are `in_sight` have taken since `old`, if they move
    /// together.
    pub fn common_step(&self, old: &Self, in_sight: impl Iterator<Item = bool>) -> Option<DVec2> {
        let step = |(caster, index): (&Caster, Option<usize>)| -> Option<DVec2> {
            let now = self.surface.shadow_centre(caster, self.star)?;
            let then = old.surface.shadow_centre(&old.casters[index?], old.star)?;
            Some(now - then)
        };
        let matched = self.casters.iter().zip(self.indices_in(old));
        let mut steps = matched.zip(in_sight).filter(|(_, in_sight)| *in_sight).map(|(pair, _)| step(pair));
        let first = steps.next()??;
        steps.all(|step| step.is_some_and(|step| step.distance(first) < 0.5 * first.length())).then_some(first)
    }
}
