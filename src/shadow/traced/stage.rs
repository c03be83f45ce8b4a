//! A mesh and its casters in one frame. It costs far less to make than a `CasterSet`.

use glam::{DMat3, DQuat, DVec3};

use crate::{
    outline::Mesh,
    shadow::{
        body::{Body, Part, ShapeKind},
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

impl<'a> Placed<'a> {
    /// `None` unless the body is a mesh and no more.
    fn new(body: &'a Body, offset: DVec3) -> Option<Self> {
        let (ShapeKind::Mesh(mesh, scale), None) = (&body.shape.0, &body.rings) else { return None };
        let orientation = DQuat::from_array(body.orientation).normalize();
        Some(Self { id: body.id, mesh, bound: mesh.bound() * scale, offset, orientation })
    }
}

pub(crate) struct Stage<'a, 'b> {
    pub receiver: Placed<'a>,
    pub casters: &'b [Placed<'a>],
    pub shades_itself: bool,
    /// Whether its texels must lie on the receiver's faces.
    pub on_faces: bool,
    /// From the receiver's centre, as is `eye`.
    pub toward_star: DVec3,
    pub star_distance: f64,
    pub star_tangent: f64,
    pub limb_darkening: LimbDarkening,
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
    /// `None` if it cannot be traced, or if no mesh shades it. `casters` is room for its list.
    pub fn new(
        bodies: Bodies<'a>,
        view: &'b Viewpoint,
        shades_itself: bool,
        settings: &Settings,
        cpu: &mut CpuLight,
        casters: &'b mut Vec<Placed<'a>>,
    ) -> Option<Self> {
        let receiver = Placed::new(bodies.receiver, DVec3::ZERO)?;
        let star = Sphere {
            centre: bodies.star.seen_from(bodies.receiver, settings.light_speed),
            radius: bodies.star.shape.bound(),
        };
        let (toward_star, star_distance) = star.centre.normalize_and_length();
        let star_sin = star.radius / star_distance;
        let eye = view.eye - bodies.receiver.centre() + view.remainder;
        let (from_eye, distance) = (-eye).normalize_and_length();
        let pixel = (distance - view.spread - receiver.bound).max(0.0) / view.sharpness(from_eye, 0.0);

        casters.clear();
        let (mut has_others, mut least_gap) = (false, f64::INFINITY);
        for &body in bodies.casters.iter().filter(|body| body.casts_shadow && body.may_shade(bodies.receiver)) {
            let Some(caster) = Placed::new(body, body.seen_from(bodies.receiver, settings.light_speed)) else {
                has_others = true;
                continue;
            };
            let gap = (caster.offset.length() - caster.bound - receiver.bound).max(0.0);
            // All that are left out so hide under a twentieth of the budget.
            let is_tiny = caster.bound.powi(2) < settings.error_budget / 1000.0 * (gap * star_sin).powi(2);
            let cone = Cone::new(star, Sphere { centre: caster.offset, radius: caster.bound });
            if !is_tiny && cone.shades(Sphere { centre: DVec3::ZERO, radius: receiver.bound }) {
                if casters.len() == MOST_CASTERS {
                    return None;
                }
                casters.push(caster);
                least_gap = least_gap.min(gap);
            }
        }
        let widening = 2.0 * receiver.bound * star_sin / pixel;
        let on_faces = shades_itself || least_gap < near::two_planes_from(widening) * receiver.bound;
        let suits = if on_faces { view.pixel_from_offset().is_some() } else { receiver.bound < SMALL_PIXELS * pixel };
        if !suits || star_sin > WIDEST_STAR || (casters.is_empty() && !shades_itself) {
            return None;
        }
        Some(Self {
            receiver,
            casters,
            shades_itself,
            on_faces,
            toward_star,
            star_distance,
            star_tangent: star_sin / (1.0 - star_sin * star_sin).sqrt(),
            limb_darkening: bodies.star.star?.limb_darkening,
            sky: if has_others { sky_of(bodies, settings, cpu)? } else { None },
            view,
            eye,
            pixel,
            error_budget: settings.error_budget,
        })
    }

    /// The ids of the casters and of the far globes.
    pub fn caster_ids(&self) -> impl Iterator<Item = u64> {
        let far_globes = self.sky.iter().flat_map(|(sky, _)| &sky.discs).map(|disc| disc.id);
        self.casters.iter().map(|caster| caster.id).chain(far_globes)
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
    let is_other = |body: &&Body| -> bool { body.may_shade(receiver) && Placed::new(body, DVec3::ZERO).is_none() };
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
