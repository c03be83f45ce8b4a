//! A mesh and its casters in one frame. It costs far less to make than a `CasterSet`.

use glam::{DMat3, DQuat, DVec3};

use crate::{
    outline::Mesh,
    shadow::{
        body::{Body, Part},
        caster_set::{Bodies, CasterSet, Earlier},
        cull::cone::{Cone, Sphere},
        frame::Settings,
        geometry::viewpoint::Viewpoint,
        hull::sky::Sky,
        limb::LimbDarkening,
        near,
        paint::trace_list::MOST_SKY_DISCS,
        tier::{classify::Need, cpu_light::CpuLight, kinds::Cause},
    },
};

/// More casters are left to the painters, which can merge them into dust.
const MOST_CASTERS: usize = 32;
/// Under a wider star, by the sine of its radius, most of a mesh is in some penumbra. Pages need few texels for that.
const WIDEST_STAR: f64 = 0.5;
/// A mesh with far casters is traced up to this radius in pixels. A larger one is worth fitting its slice.
const SMALL_PIXELS: f64 = 16.0;
/// The star's rays count as parallel through each mesh, which may move an edge by this share of a pixel, or of half its
/// penumbra.
const PARALLEL_PIXELS: f64 = 0.05;
const PARALLEL_SHARE: f64 = 0.003;

/// A mesh where the receiver sees it, in the world's axes.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub id: u64,
    pub mesh: &'a Mesh,
    pub bound: f64,
    pub offset: DVec3,
    pub orientation: DQuat,
}

/// The length of the smallest pixel on a sphere. `eye` counts from its centre.
#[inline]
pub(crate) fn smallest_pixel(view: &Viewpoint, eye: DVec3, bound: f64) -> f64 {
    let (from_eye, distance) = (-eye).normalize_and_length();
    (distance - view.spread - bound).max(0.0) / view.sharpness(from_eye, 0.0)
}

impl<'a> Placed<'a> {
    fn new(body: &'a Body, offset: DVec3) -> Option<Self> {
        let (mesh, scale) = body.plain_mesh()?;
        Some(Self { id: body.id, mesh, bound: mesh.bound() * scale, offset, orientation: body.turn() })
    }

    /// As `Mesh::reach`, in the world's axes and unit.
    fn reach(&self, direction: DVec3) -> f64 {
        self.mesh.reach(self.orientation.conjugate() * direction) * (self.bound / self.mesh.bound())
    }
}

pub(crate) struct Stage<'a, 'b> {
    pub bodies: Bodies<'a>,
    pub receiver: Placed<'a>,
    pub casters: &'b [Placed<'a>],
    /// Those that pass the caster test, but whose boxes miss the receiver.
    near_misses: &'b [Placed<'a>],
    pub shades_itself: bool,
    /// Whether its texels must lie on the receiver's faces.
    pub on_faces: bool,
    /// From the receiver's centre, as is `eye`.
    pub toward_star: DVec3,
    pub star_distance: f64,
    pub star_tangent: f64,
    pub limb_darkening: LimbDarkening,
    /// Whether any of its bodies is no mesh.
    pub has_others: bool,
    /// With the map to the axes that it is given in. `None` if no globe is near the star.
    pub sky: Option<(Sky, DMat3)>,
    /// In the world's axes.
    pub view: &'b Viewpoint,
    pub eye: DVec3,
    /// The length of the smallest pixel on the receiver's sphere. It is 0 from inside.
    pub pixel: f64,
    pub error_budget: f64,
}

impl<'a, 'b> Stage<'a, 'b> {
    /// `None` if it cannot be traced, or if only other things than meshes may shade it. `casters` is room for its list.
    pub fn new(
        bodies: Bodies<'a>,
        view: &'b Viewpoint,
        shades_itself: bool,
        settings: &Settings,
        cpu: &mut CpuLight,
        casters: &'b mut Vec<Placed<'a>>,
    ) -> Option<Self> {
        if !shades_itself && !bodies.casters.iter().any(|body| body.plain_mesh().is_some()) {
            return None;
        }
        let receiver = Placed::new(bodies.receiver, DVec3::ZERO)?;
        let star = Sphere {
            centre: bodies.star.seen_from(bodies.receiver, settings.light_speed),
            radius: bodies.star.shape.bound(),
        };
        let (toward_star, star_distance) = star.centre.normalize_and_length();
        let star_sin = star.radius / star_distance;
        let eye = view.eye_from(bodies.receiver.centre());
        let pixel = smallest_pixel(view, eye, receiver.bound);

        casters.clear();
        let own = Sphere { centre: DVec3::ZERO, radius: receiver.bound };
        let (mut has_others, mut least_gap, mut tiny_share, mut hits) = (false, f64::INFINITY, 0.0, 0);
        for &body in bodies.casters.iter().filter(|body| body.casts_shadow && body.may_shade(bodies.receiver)) {
            let Some(caster) = Placed::new(body, body.seen_from(bodies.receiver, settings.light_speed)) else {
                has_others = true;
                continue;
            };
            let cone = Cone::new(star, Sphere { centre: caster.offset, radius: caster.bound });
            if !cone.shades(own) {
                continue;
            }
            let gap = (caster.offset.length() - caster.bound - receiver.bound).max(0.0);
            if caster.bound.powi(2) < settings.error_budget / 1000.0 * (gap * star_sin).powi(2) {
                tiny_share += (caster.bound / (gap * star_sin)).powi(2);
                continue;
            }
            if casters.len() == MOST_CASTERS {
                return None;
            }
            casters.push(caster);
            if cone.shades_within(own, |direction| caster.reach(direction)) {
                casters[hits..].rotate_right(1);
                (hits, least_gap) = (hits + 1, least_gap.min(gap));
            }
        }
        // Under globes, the other tiers would take the near misses for casters, and fit a slice for them.
        let (casters, near_misses) = casters.split_at(if has_others && hits == 0 { casters.len() } else { hits });
        // Tiny casters are left out while they hide under a twentieth of the budget together.
        if tiny_share > settings.error_budget / 20.0 {
            return None;
        }
        let widening = 2.0 * receiver.bound * star_sin / pixel;
        let on_faces = shades_itself || least_gap < near::two_planes_from(widening) * receiver.bound;
        let suits = if on_faces { view.pixel_from_offset().is_some() } else { receiver.bound < SMALL_PIXELS * pixel };
        let is_unshaded = casters.is_empty() && !shades_itself;
        if (!suits && !is_unshaded) || star_sin > WIDEST_STAR || (is_unshaded && has_others) {
            return None;
        }
        Some(Self {
            bodies,
            receiver,
            casters,
            near_misses,
            shades_itself,
            on_faces,
            toward_star,
            star_distance,
            star_tangent: star_sin / (1.0 - star_sin * star_sin).sqrt(),
            limb_darkening: bodies.star.star?.limb_darkening,
            has_others,
            sky: if has_others { sky_of(bodies, settings, cpu)? } else { None },
            view,
            eye,
            pixel,
            error_budget: settings.error_budget,
        })
    }

    /// Whether nothing shades it after all.
    pub fn is_lit(&self) -> bool {
        self.casters.is_empty() && !self.shades_itself
    }

    /// The ids of all that pass the caster test, far globes too.
    pub fn caster_ids(&self) -> impl Iterator<Item = u64> {
        let far_globes = self.sky.iter().flat_map(|(sky, _)| &sky.discs).map(|disc| disc.id);
        self.casters.iter().chain(self.near_misses).map(|caster| caster.id).chain(far_globes)
    }

    /// Half the width of a caster's sharpest penumbra.
    pub fn half_penumbra(&self, caster: &Placed) -> f64 {
        (caster.offset.dot(self.toward_star) - caster.bound - self.receiver.bound).max(0.0) * self.star_tangent
    }

    pub fn cause(&self) -> Cause {
        let has_edge = |caster: &Placed| -> bool { self.receiver.bound > 0.07 * self.half_penumbra(caster) };
        match self.shades_itself {
            true => Cause::Hull,
            false if self.casters.iter().any(has_edge) => Cause::Edge,
            false => Cause::Complex,
        }
    }

    /// Whether the star is far enough for its rays to count as parallel through each mesh, at pixels of this length.
    pub fn has_parallel_rays(&self, pixel: f64) -> bool {
        self.casters.iter().chain([&self.receiver]).all(|mesh| {
            let parting = (mesh.bound + self.receiver.bound) / self.star_distance;
            let is_unseen =
                parting < PARALLEL_SHARE * self.star_tangent || parting * mesh.bound < PARALLEL_PIXELS * pixel;
            is_unseen && mesh.offset.length() < 0.5 * self.star_distance
        })
    }
}

/// What the casters that are no meshes do to the star. `None` if they need texels, or leave no light.
fn sky_of(bodies: Bodies, settings: &Settings, cpu: &mut CpuLight) -> Option<Option<(Sky, DMat3)>> {
    let Bodies { star, receiver, casters } = bodies;
    let is_other = |body: &&Body| -> bool { body.may_shade(receiver) && body.plain_mesh().is_none() };
    let others = casters.iter().copied().filter(is_other);
    let Some(mut set) = CasterSet::with_casters(star, receiver, Part::Solid, others, &mut Earlier::default(), settings)
    else {
        return Some(None);
    };
    let allowed = settings.error_budget / 2.0;
    if matches!(cpu.classify(&set, allowed), Need::Texels(_) | Need::Linear(_, Cause::Umbra)) {
        return None;
    }
    let sky = cpu.take_sky(&mut set, allowed);
    (set.casters.is_empty() && sky.cutting_discs().count() <= MOST_SKY_DISCS)
        .then_some(Some((sky, set.light_from_world)))
}
