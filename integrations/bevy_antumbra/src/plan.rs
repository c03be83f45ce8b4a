//! Runs the controller on the main world's bodies and cameras, once their transforms are final.

use antumbra::{Body, Controller, Error, Frame, LightMeter, MAX_STARS, Search, Sensor, Settings, ShadowTable, Shape};
use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData},
    math::{DMat4, DVec3},
    prelude::*,
    render::renderer::RenderDevice,
};
use bytemuck::{Pod, Zeroable};

use crate::{
    components::{Celestial, Position},
    motion::Motion,
};

/// As in `eclipse.wesl`.
const MAX_CAMERAS: usize = 16;

/// How the shader tells which camera and which star it is drawing for. It mirrors `eclipse.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Keys {
    /// Of cameras and of stars.
    counts: [u32; 4],
    /// Each light's direction with a w of 0, or its position with a w of 1. A star without a light has a w of 2.
    stars: [[f32; 4]; MAX_STARS],
    /// Each camera's position, back, right, the scale and shift of its projection, and its viewport.
    cameras: [[[f32; 4]; 5]; MAX_CAMERAS],
}

/// What plans the frames.
enum Planner {
    /// On a server, and until the render world has a device.
    Headless(Box<Controller>),
    Gpu(Box<ShadowTable>, RenderDevice),
}

/// The last frame's eclipses: for gameplay, and to see what they cost.
#[derive(Resource)]
pub struct Eclipses {
    planner: Planner,
    /// With the speed of light that it was made for.
    meter: (LightMeter, Option<f64>),
    bodies: Vec<Body>,
    cameras: Vec<antumbra::Camera>,
    motions: EntityHashMap<Motion>,
    time: f64,
    error: Option<Error>,
    /// In the order of `bodies`.
    pub(crate) entities: Vec<Entity>,
    pub(crate) keys: Keys,
}

impl Eclipses {
    pub(crate) fn new(settings: Settings) -> Result<Self, Error> {
        Ok(Self {
            planner: Planner::Headless(Box::new(Controller::new(settings)?)),
            meter: (LightMeter::new(settings.light_speed)?, settings.light_speed),
            bodies: Vec::new(),
            cameras: Vec::new(),
            motions: EntityHashMap::default(),
            time: 0.0,
            error: None,
            entities: Vec::new(),
            keys: Keys::zeroed(),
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
        match &mut self.planner {
            Planner::Headless(controller) => controller,
            Planner::Gpu(table, _) => table.controller(),
        }
    }

    /// Why the last frame had no eclipses, if a body or a camera made no sense.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    pub(crate) fn table(&mut self) -> Option<&mut ShadowTable> {
        match &mut self.planner {
            Planner::Headless(_) => None,
            Planner::Gpu(table, _) => Some(table),
        }
    }

    /// Moves to a new device, with the settings in force, and plans the last frame again there.
    pub(crate) fn attach(&mut self, device: &RenderDevice) -> Result<(), Error> {
        let table = ShadowTable::new(device.wgpu_device(), self.controller().settings(), Search::ByBody)?;
        self.planner = Planner::Gpu(Box::new(table), device.clone());
        self.plan();
        Ok(())
    }

    /// Plans the frame, and logs an error when it first occurs.
    fn plan(&mut self) {
        let frame = Frame::new(self.time, &self.bodies, &self.cameras);
        let error = match &mut self.planner {
            Planner::Headless(controller) => controller.update(&frame).err(),
            Planner::Gpu(table, device) => table.plan(device.wgpu_device(), &frame).err(),
        };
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
    time: Res<Time>,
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
        // Meshes already carry their bodies' places, so one that has just gone keeps its own.
        let Ok(placed) = bodies.get(entity) else {
            eclipses.bodies.push(Body::new(entity.to_bits(), [0.0; 3], Shape::point()));
            continue;
        };
        let (mut body, transform) = (placed.celestial.body.clone(), placed.transform);
        let position = place(placed.position, transform);
        let fastest = if body.teleported { 0.0 } else { light_speed.map_or(f64::INFINITY, |speed| speed / 3.0) };
        let motion = last.get(&entity).map_or(Motion::new(position), |motion| motion.moved(position, seconds, fastest));
        eclipses.motions.insert(entity, motion);
        body.id = entity.to_bits();
        body.position = if placed.celestial.distant { transform.back().as_dvec3() } else { position }.into();
        body.orientation =
            Some(transform.rotation()).filter(|turn| turn.is_finite()).unwrap_or_default().as_dquat().to_array();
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

    (eclipses.cameras, eclipses.keys) = (cameras, keys);
    eclipses.plan();
}
