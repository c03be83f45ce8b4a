//! The shine on every receiver in view, kept from frame to frame until it would have changed.

use std::collections::HashMap;

use glam::DVec3;

use super::{
    lobe::{Lobe, Shine},
    map::ShineMap,
    patches::Patch,
    sources::{MOST_MESHES, Probe, Source, Surroundings, is_globe},
};
use crate::shadow::{
    body::{Body, Part},
    error::Error,
    frame::{Frame, MAX_STARS, Settings},
    geometry::viewpoint::{ScreenSize, Viewpoint, Visibility},
    likeness::Likeness,
};

/// The most globes that count, which are the largest to the cameras. It bounds the work in a belt.
const MOST_GLOBES: usize = 128;
/// Ships share their shine within this share of the length over which it changes wholly.
const SHARED: f64 = 0.01;
/// From this many groups on, the reach of a group grows with their square, which bounds their number.
const FEW_GROUPS: f64 = 24.0;
/// A lobe is kept while nothing has moved by more than this share of that length, or turned by this angle.
const KEPT: f64 = 0.002;
/// A map is kept while the star's height over the rings, and its size, stay within this share.
const MAP_KEPT: f64 = 0.01;

/// Receivers that are near enough to each other for one shine.
struct Group {
    position: DVec3,
    reach: f64,
    stars: [Shine; MAX_STARS],
}

/// Something that was worked out, with what it depends on.
struct Kept<T> {
    value: T,
    source: Likeness,
    albedos: [[f64; 3]; 2],
    measures: [DVec3; 3],
    is_used: bool,
}

/// The starlight that globes and rings reflect onto each receiver in view. It needs no GPU.
///
/// Only bodies with an [`albedo`](Body::albedo) reflect. A [`ShadowTable`](crate::ShadowTable) keeps one for its
/// table; a host that hands each draw a uniform keeps its own.
///
/// ```
/// use antumbra::{Body, Camera, Frame, Shape, Shines, Star};
///
/// let mut earth = Body::new(1, [0.0; 3], Shape::sphere(6378.0));
/// earth.albedo = [0.3; 3];
/// let sun = Body::new(0, [1.0, 0.0, 0.0], Shape::distant(0.00465)).with_star(Star::default());
/// let bodies = [sun, earth, Body::new(2, [6778.0, 0.0, 0.0], Shape::receiver(0.05))];
/// let camera = Camera::new([6778.0, 0.2, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 1.0], 0.6, [1280, 720]);
///
/// let mut shines = Shines::default();
/// shines.update(&Frame::new(0.0, &bodies, &[camera]), None)?;
/// let belly = shines.on(2, 0).irradiance([0.0; 3], [-1.0, 0.0, 0.0]);
/// assert!((0.25..0.27).contains(&belly[1]));
/// # Ok::<(), antumbra::Error>(())
/// ```
#[derive(Default)]
pub struct Shines {
    /// For each of the frame's bodies.
    group_of: Vec<Option<u32>>,
    groups: Vec<Group>,
    /// By the ids of the receiver, the source and the star, and the source's part.
    lobes: HashMap<([u64; 3], Part), Kept<Lobe>>,
    /// By the index of the body, its part that is lit, and the star's number.
    maps: HashMap<(usize, Part, usize), Kept<Option<ShineMap>>>,
    stars: Vec<usize>,
    lists: [Vec<usize>; 2],
    views: Vec<Visibility>,
    patches: Vec<Patch>,
    worked_out: usize,
}

impl Shines {
    /// Brings the shine of every receiver that a camera sees a pixel wide up to date. The speed of light is as in
    /// [`Settings::light_speed`].
    pub fn update(&mut self, frame: &Frame, light_speed: Option<f64>) -> Result<(), Error> {
        Settings { light_speed, ..Settings::default() }.validate()?;
        frame.validate(&mut self.stars)?;
        self.group_of.clear();
        self.groups.clear();
        self.worked_out = 0;
        let mut lists = std::mem::take(&mut self.lists);
        largest(frame, is_globe, MOST_GLOBES, &mut lists[0]);
        if lists[0].iter().any(|&index| frame.bodies[index].reflects()) {
            largest(frame, |body| body.star.is_none() && !is_globe(body) && body.casts(), MOST_MESHES, &mut lists[1]);
            self.light(
                frame,
                &Surroundings { bodies: frame.bodies, globes: &lists[0], meshes: &lists[1], light_speed },
            );
        }
        self.lists = lists;
        self.lobes.retain(|_, kept| std::mem::take(&mut kept.is_used));
        self.maps.retain(|_, kept| std::mem::take(&mut kept.is_used));
        Ok(())
    }

    fn light(&mut self, frame: &Frame, around: &Surroundings) {
        self.views.clear();
        self.views.extend(frame.cameras.iter().map(|camera| Visibility::new(&Viewpoint::new(camera))));
        for (index, body) in frame.bodies.iter().enumerate() {
            let sees = |view: &Visibility| -> bool {
                view.screen_size(body.centre(), body.bound()) == Some(ScreenSize::Larger)
            };
            let is_seen = body.star.is_none() && body.bound() > 0.0 && self.views.iter().any(sees);
            let group = is_seen.then(|| self.group_for(body, around));
            self.group_of.push(group.map(|group| group as u32));
            if is_seen && body.rings.is_some() {
                (0..self.stars.len()).for_each(|star| self.refresh_maps(index, star, around));
            }
        }
    }

    fn group_for(&mut self, body: &Body, around: &Surroundings) -> usize {
        // A globe is no source for itself, so its shine is its own.
        let shares = !is_globe(body);
        let holds =
            |group: &Group| -> bool { group.position.distance_squared(body.centre()) < group.reach * group.reach };
        if let Some(group) = shares.then(|| self.groups.iter().rposition(holds)).flatten() {
            return group;
        }
        let probe = Probe { position: body.centre(), bound: body.bound(), body: Some(body.id) };
        let mut group = Group { position: probe.position, reach: 0.0, stars: Default::default() };
        let mut least_scale = f64::INFINITY;
        for source in around.sources(&probe) {
            let scale = around.scale(source, &probe);
            least_scale = least_scale.min(scale);
            for star in 0..self.stars.len() {
                let lobe = self.lobe(source, star, &probe, scale, around);
                group.stars[star] = Shine::new(group.stars[star].lobes().into_iter().chain([lobe]));
            }
        }
        if shares {
            // Far from everything, a source may yet come into sight.
            let nearest = around.globes.iter().map(|&index| around.bodies[index].centre().distance(probe.position));
            let crowding = 1.0 + (self.groups.len() as f64 / FEW_GROUPS).powi(2);
            group.reach = SHARED * nearest.fold(least_scale, f64::min) * crowding;
        }
        self.groups.push(group);
        self.groups.len() - 1
    }

    fn lobe(&mut self, source: Source, star: usize, probe: &Probe, scale: f64, around: &Surroundings) -> Lobe {
        let (body, star) = (&around.bodies[source.index], &around.bodies[self.stars[star]]);
        let sight = around.sight(source, star, probe);
        let key = ([probe.body.unwrap_or_default(), body.id, star.id], source.part);
        let measures = [sight.point, sight.toward_star(), body.world_from_body().z_axis];
        let tolerances = [KEPT * scale, KEPT, KEPT];
        if let Some(kept) =
            self.lobes.get_mut(&key).filter(|kept| sight.is_plain() && kept.holds(body, measures, tolerances))
        {
            kept.is_used = true;
            return kept.value;
        }
        let value = sight.lobe(&mut self.patches);
        self.worked_out += 1;
        if sight.is_plain() {
            self.lobes.insert(key, Kept::new(value, body, measures));
        }
        value
    }

    fn refresh_maps(&mut self, index: usize, number: usize, around: &Surroundings) {
        let (body, star) = (&around.bodies[index], &around.bodies[self.stars[number]]);
        let daylight = around.daylight_on(body, star);
        let height = daylight.toward.dot(body.world_from_body().z_axis);
        let measures = [height, daylight.star_sin, 0.0].map(|measure| DVec3::X * measure);
        let tolerances = [MAP_KEPT * height.abs().max(daylight.star_sin), MAP_KEPT * daylight.star_sin, 0.0];
        for part in [Part::Solid, Part::Rings] {
            let key = (index, part, number);
            match self.maps.get_mut(&key).filter(|kept| kept.holds(body, measures, tolerances)) {
                Some(kept) => {
                    kept.is_used = true;
                    kept.value.iter_mut().for_each(|map| around.follow(map, body, star));
                }
                None => {
                    self.worked_out += 1;
                    let value = around.map(body, part, star);
                    self.maps.insert(key, Kept::new(value, body, measures));
                }
            }
        }
    }

    /// The light of the star with this number that other bodies reflect onto the body with this index in the frame.
    pub fn on(&self, body: usize, star: usize) -> Shine {
        self.group(body).and_then(|group| self.groups[group].stars.get(star)).copied().unwrap_or_default()
    }

    /// Bodies with the same number have the same shine, and may be instances of one draw.
    pub fn group(&self, body: usize) -> Option<usize> {
        self.group_of.get(body).copied().flatten().map(|group| group as usize)
    }

    /// What a ringed globe's other part reflects onto this one. Add it to [`Shines::on`].
    pub fn map(&self, body: usize, part: Part, star: usize) -> Option<&ShineMap> {
        self.maps.get(&(body, part, star))?.value.as_ref()
    }

    /// How many lobes and maps the last frame could not keep.
    pub fn worked_out(&self) -> usize {
        self.worked_out
    }
}

impl<T> Kept<T> {
    fn new(value: T, source: &Body, measures: [DVec3; 3]) -> Self {
        Self {
            value,
            source: Likeness::of(source),
            albedos: [source.albedo, source.ring_albedo],
            measures,
            is_used: true,
        }
    }

    fn holds(&self, source: &Body, measures: [DVec3; 3], tolerances: [f64; 3]) -> bool {
        let is_near = |at: usize| -> bool { self.measures[at].distance(measures[at]) <= tolerances[at] };
        (0..3).all(is_near) && self.albedos == [source.albedo, source.ring_albedo] && self.source.matches(source)
    }
}

/// Lists the indices of at most `most` bodies of a kind.
fn largest(frame: &Frame, is_of_kind: impl Fn(&Body) -> bool, most: usize, list: &mut Vec<usize>) {
    // The bits of a positive float sort as it does.
    let smallness = |&index: &usize| -> u64 {
        let body = &frame.bodies[index];
        let squares = frame.cameras.iter().map(|camera| body.centre().distance_squared(camera.position.into()));
        (squares.fold(f64::MAX, f64::min) / body.bound().powi(2)).to_bits()
    };
    // Returns the smallness of the largest that it drops.
    let trim = |list: &mut Vec<usize>| -> u64 {
        let limit = smallness(list.select_nth_unstable_by_key(most, smallness).1);
        list.truncate(most);
        limit
    };
    let mut limit = None;
    list.clear();
    for index in (0..frame.bodies.len()).filter(|&index| is_of_kind(&frame.bodies[index])) {
        list.extend(limit.is_none_or(|limit| smallness(&index) < limit).then_some(index));
        if list.len() == 4 * most {
            limit = Some(trim(list));
        }
    }
    if list.len() > most {
        trim(list);
    }
    list.sort_unstable();
}
