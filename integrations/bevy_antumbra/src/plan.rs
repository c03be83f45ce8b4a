//! Runs the controller on the main world's bodies and cameras, once their transforms are final.

use antumbra::{Body, Controller, Error, Frame, LightMeter, MAX_STARS, Search, Sensor, Settings, Shines};
use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData},
    math::{DMat4, DVec3},
    prelude::*,
};
use bytemuck::{Pod, Zeroable};

use crate::{
    components::{Celestial, Position},
    motion::Motion,
    seats::Seats,
};

/// As in `lookup.wesl`.
const MAX_CAMERAS: usize = 16;
/// Of the table: 16 MiB, or enough for some 60,000 shaded meshes.
pub(crate) const MOST_WORDS: usize = 1 << 20;

/// The plugin's systems in `PostUpdate`. Move bodies before them, and read [`Eclipses`] after.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct EclipseSystems;

/// How the shader tells which camera and which star it is drawing for. It mirrors `lookup.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Keys {
    /// Of cameras and of stars. Then where the seats start in the table, and their mask.
    counts: [u32; 4],
    /// Each light's direction with a w of 0, or its position with a w of 1. A star without a light has a w of 2.
    stars: [[f32; 4]; MAX_STARS],
    /// Each camera's position, back, right, the scale and shift of its projection, and its viewport.
    cameras: [[[f32; 4]; 5]; MAX_CAMERAS],
}

/// The last frame's eclipses: for gameplay, and to see what they cost.
#[derive(Resource)]
pub struct Eclipses {
    controller: Controller,
    shines: Shines,
    /// Whether a render world takes the plans. On a server none does.
    is_drawn: bool,
    /// The table and the keys of a plan that it has not taken yet.
    pub(crate) undrawn: Option<(Vec<[u32; 4]>, Keys)>,
    pub(crate) shader_error: Option<Error>,
    /// With the speed of light that it was made for.
    meter: (LightMeter, Option<f64>),
    bodies: Vec<Body>,
    cameras: Vec<antumbra::Camera>,
    motions: EntityHashMap<Motion>,
    time: f64,
    error: Option<Error>,
    /// In the order of `bodies`.
    pub(crate) entities: Vec<Entity>,
}

impl Eclipses {
    pub(crate) fn new(settings: Settings) -> Result<Self, Error> {
        Ok(Self {
            controller: Controller::new(settings)?,
            shines: Shines::default(),
            is_drawn: false,
            undrawn: None,
            shader_error: None,
            meter: (LightMeter::new(settings.light_speed)?, settings.light_speed),
            bodies: Vec::new(),
            cameras: Vec::new(),
            motions: EntityHashMap::default(),
            time: 0.0,
            error: None,
            entities: Vec::new(),
        })
    }

    /// The red, green and blue light from a star at the centre of each body, whether or not a camera sees it.
    pub fn light(&mut self, star: Entity, bodies: &[Entity]) -> Result<Vec<[f64; 3]>, Error> {
        let sensors: Vec<Sensor> = bodies.iter().map(|body| Sensor::of(body.to_bits())).collect();
        self.renew_meter()?;
        self.meter.0.light(&self.bodies, star.to_bits(), &sensors)
    }

    /// The light from a star that globes and rings reflect onto a panel of each body, which faces that way in the world.
    pub fn shine(&mut self, star: Entity, panels: &[(Entity, Dir3)]) -> Result<Vec<[f64; 3]>, Error> {
        let sensor = |(body, facing): &(Entity, Dir3)| (Sensor::of(body.to_bits()), facing.as_dvec3().into());
        self.renew_meter()?;
        self.meter.0.shine(&self.bodies, star.to_bits(), &panels.iter().map(sensor).collect::<Vec<_>>())
    }

    fn renew_meter(&mut self) -> Result<(), Error> {
        let light_speed = self.controller().settings().light_speed;
        if self.meter.1 != light_speed {
            self.meter = (LightMeter::new(light_speed)?, light_speed);
        }
        Ok(())
    }

    /// The bodies as the controller got them. Each one's id is `Entity::to_bits`.
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// The controller: for its last plan, its settings, and `reset` before a new level.
    pub fn controller(&mut self) -> &mut Controller {
        &mut self.controller
    }

    /// Why the last frame had no eclipses, if a body or a camera made no sense, or Bevy's shaders could not be patched.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref().or(self.shader_error.as_ref())
    }

    /// Forgets every slice, for a new device, with the settings in force. One that cannot paint gets no slices.
    pub(crate) fn start_again(&mut self, has_atlas: bool) {
        let mut settings = self.controller.settings();
        settings.atlas_bytes *= u64::from(has_atlas);
        (self.is_drawn, self.undrawn) = (true, None);
        if let Ok(controller) = Controller::new(settings) {
            self.controller = controller;
        }
    }

    fn pack(&mut self, mut keys: Keys, seats: &Seats) -> Result<(), Error> {
        if self.undrawn.take().is_some() {
            self.controller.reset();
        }
        let (frame, light_speed) =
            (Frame::new(self.time, &self.bodies, &self.cameras), self.controller.settings().light_speed);
        let plan = self.controller.update(&frame)?;
        if !self.is_drawn {
            return Ok(());
        }
        let mut words = plan.pack(&frame, Search::ByBody)?;
        self.shines.update(&frame, light_speed)?;
        self.shines.pack(&mut words, &frame);
        [keys.counts[2], keys.counts[3]] = seats.pack(&mut words);
        if words.len() > MOST_WORDS {
            self.controller.reset();
            return Err(Error::Value("there are too many bodies and meshes for the table's 16 MiB"));
        }
        self.undrawn = Some((words, keys));
        Ok(())
    }

    /// Plans the frame, and logs an error when it first occurs.
    fn plan(&mut self, keys: Keys, seats: &Seats) {
        let error = self.pack(keys, seats).err();
        match error.as_ref().filter(|_| error != self.error) {
            Some(error @ Error::Body { id, .. }) => {
                error!("there are no eclipses: entity {}, {error}", Entity::from_bits(*id))
            }
            Some(error) => error!("there are no eclipses: {error}"),
            None => {}
        }
        self.error = error;
    }
}

#[derive(QueryData)]
pub(crate) struct BodyQuery {
    celestial: &'static Celestial,
    transform: &'static GlobalTransform,
    position: Option<&'static Position>,
    visible: &'static InheritedVisibility,
    directional: Has<DirectionalLight>,
    point: Has<PointLight>,
}

#[derive(QueryData)]
pub(crate) struct CameraQuery {
    entity: Entity,
    camera: &'static Camera,
    transform: &'static GlobalTransform,
    position: Option<&'static Position>,
}

/// The camera and its key, if it draws anything.
fn describe(viewer: &CameraQueryItem, position: DVec3) -> Option<(antumbra::Camera, [[f32; 4]; 5])> {
    let viewport = viewer.camera.physical_viewport_rect().filter(|_| viewer.camera.is_active)?;
    let (view, lens) = (viewer.transform.to_matrix(), viewer.camera.clip_from_view());
    let world_from_view = DMat4 { w_axis: position.extend(1.0), ..view.as_dmat4() };
    let [world_from_view, clip_from_view] = [world_from_view, lens.as_dmat4()].map(|matrix| matrix.to_cols_array_2d());
    let camera = antumbra::Camera::from_matrices(world_from_view, clip_from_view, viewport.size().into()).ok()?;
    let shift = lens.z_axis + lens.w_axis;
    let (scale, viewport) = (
        Vec4::new(lens.x_axis.x, lens.y_axis.y, shift.x, shift.y),
        (viewport.min.as_vec2(), viewport.size().as_vec2()),
    );
    Some((camera, [view.w_axis, view.z_axis, view.x_axis, scale, viewport.into()].map(Vec4::into)))
}

pub(crate) fn plan(
    mut eclipses: ResMut<Eclipses>,
    (time, seats): (Res<Time>, Res<Seats>),
    bodies: Query<BodyQuery>,
    viewers: Query<CameraQuery, With<Camera3d>>,
    anchors: Query<(&Position, &GlobalTransform)>,
) {
    let eclipses = &mut *eclipses;
    let nearest = anchors.iter().min_by_key(|(_, transform)| transform.translation().length_squared().to_bits());
    let origin = nearest.map_or(DVec3::ZERO, |(position, transform)| position.0 - transform.translation().as_dvec3());
    let place = |position: Option<&Position>, transform: &GlobalTransform| -> DVec3 {
        position.map_or(origin + transform.translation().as_dvec3(), |position| position.0)
    };

    let seconds = time.elapsed_secs_f64() - std::mem::replace(&mut eclipses.time, time.elapsed_secs_f64());
    let (last, mut keys) = (std::mem::take(&mut eclipses.motions), Keys::zeroed());
    let light_speed = eclipses.controller().settings().light_speed;
    eclipses.bodies.clear();
    for &entity in &eclipses.entities {
        let Ok(placed) = bodies.get(entity) else { continue };
        let (mut body, transform) = (placed.celestial.body.clone(), placed.transform);
        let position = place(placed.position, transform);
        let fastest = if body.teleported { 0.0 } else { light_speed.map_or(f64::INFINITY, |speed| speed / 3.0) };
        let motion = last.get(&entity).map_or(Motion::new(position), |motion| motion.moved(position, seconds, fastest));
        eclipses.motions.insert(entity, motion);
        body.id = entity.to_bits();
        body.position = if placed.celestial.distant { transform.back().as_dvec3() } else { position }.into();
        body.orientation = placed.celestial.rotation(transform).as_dquat().to_array();
        body.casts_shadow &= placed.visible.get();
        if body.velocity == [0.0; 3] {
            (body.velocity, body.max_acceleration) =
                (motion.velocity.into(), body.max_acceleration.max(motion.acceleration));
        }
        if let Some(key) = keys.stars.get_mut(keys.counts[1] as usize).filter(|_| body.star.is_some()) {
            let light =
                if placed.directional { transform.back().extend(0.0) } else { transform.translation().extend(1.0) };
            *key = if placed.directional || placed.point { light } else { Vec4::splat(2.0) }.into();
            keys.counts[1] += 1;
        }
        eclipses.bodies.push(body);
    }

    let mut viewers: Vec<CameraQueryItem> = viewers.iter().collect();
    viewers.sort_unstable_by_key(|viewer| viewer.entity.to_bits());
    let mut cameras = Vec::new();
    for (camera, key) in viewers.iter().filter_map(|viewer| describe(viewer, place(viewer.position, viewer.transform)))
    {
        let Some(slot) = keys.cameras.get_mut(cameras.len()) else {
            warn_once!("only {MAX_CAMERAS} cameras get eclipses of their own");
            break;
        };
        (*slot, keys.counts[0]) = (key, keys.counts[0] + 1);
        cameras.push(camera);
    }

    eclipses.cameras = cameras;
    eclipses.plan(keys, &seats);
}
