//! A game without a window, and the check of its pictures.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use bevy::{
    camera::{Exposure, RenderTarget},
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    math::DVec3,
    prelude::*,
    render::{
        RenderPlugin,
        gpu_readback::{Readback, ReadbackComplete},
        render_resource::{TextureFormat, TextureUsages},
        settings::WgpuSettings,
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
};
use bevy_antumbra::{
    Celestial, EclipsePlugin, Eclipses,
    antumbra::{Part, Reference},
};

pub const SIDE: u32 = 128;

pub struct Game {
    pub app: App,
    cameras: Vec<(Entity, Arc<Mutex<Vec<u8>>>)>,
    pub white: Handle<StandardMaterial>,
    /// How much a pixel may change between pictures that count as the same.
    pub flicker: f32,
}

impl Game {
    pub fn new() -> Self {
        Self::with(default(), |_| ())
    }

    /// On a device with these settings, and with what `add` adds.
    pub fn with(device: WgpuSettings, add: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, render_creation: device.into(), ..default() })
            .disable::<bevy::winit::WinitPlugin>()
            .disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();
        app.add_plugins((plugins, EclipsePlugin::default()));
        app.insert_resource(GlobalAmbientLight::NONE).insert_resource(ClearColor(Color::BLACK));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
        add(&mut app);
        app.finish();
        app.cleanup();
        let white = StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.0, ..default() };
        let white = app.world_mut().resource_mut::<Assets<StandardMaterial>>().add(white);
        Self { app, cameras: Vec::new(), white, flicker: 0.0 }
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    pub fn edit(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub fn look(&mut self, mesh: impl Into<Mesh>) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        (Mesh3d(self.app.world_mut().resource_mut::<Assets<Mesh>>().add(mesh)), MeshMaterial3d(self.white.clone()))
    }

    /// It shines along -Z, and makes white about 0.6.
    pub fn sun(&mut self) -> Entity {
        self.spawn((DirectionalLight { illuminance: 2000.0, ..default() }, Celestial::sun(0.02)))
    }

    /// A square in the XY plane, as a child of its body.
    pub fn deck(&mut self, side: f32) -> Entity {
        let look = self.look(Rectangle::new(side, side));
        self.spawn((Celestial::receiver(side.into()), children![look]))
    }

    pub fn moon(&mut self, at: Vec3, radius: f32) -> Entity {
        let look = self.look(Sphere::new(radius));
        self.spawn((Celestial::globe(radius.into()), look, Transform::from_translation(at)))
    }

    pub fn camera(&mut self, eye: Vec3, aim: Vec3, more: impl Bundle) -> Entity {
        let mut image = Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let image = self.app.world_mut().resource_mut::<Assets<Image>>().add(image);
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let kept = bytes.clone();
        self.app
            .world_mut()
            .spawn(Readback::texture(image.clone()))
            .observe(move |read: On<ReadbackComplete>| *kept.lock().unwrap() = read.data.clone());
        let plain = (Tonemapping::None, DebandDither::Disabled, Msaa::Off, Exposure::default());
        let place = Transform::from_translation(eye).looking_at(aim, Vec3::Y);
        let camera = self.spawn((Camera3d::default(), RenderTarget::from(image), plain, place, more));
        self.cameras.push((camera, bytes));
        camera
    }

    /// Each camera's linear green, once the pictures show something and have stopped changing. It is the mean of eight
    /// frames, which is the cycle of TAA's jitter.
    pub fn pictures(&mut self) -> Vec<Vec<f32>> {
        let (mut last, mut same, mut mean) = (Vec::new(), 0_u8, Vec::<Vec<f32>>::new());
        for _ in 0..1000 {
            self.app.update();
            self.app
                .world()
                .resource::<bevy::render::renderer::RenderDevice>()
                .poll(bevy::render::render_resource::PollType::wait_indefinitely())
                .unwrap();
            let green = |pixel: &[u8]| Srgba::gamma_function(f32::from(pixel[1]) / 255.0);
            let now: Vec<Vec<f32>> =
                self.cameras.iter().map(|(_, bytes)| bytes.lock().unwrap().chunks(4).map(green).collect()).collect();
            let is_same = |(now, last): (&Vec<f32>, &Vec<f32>)| {
                now.len() == last.len() && now.iter().zip(last).all(|(a, b)| (a - b).abs() <= self.flicker)
            };
            same = if now.len() == last.len()
                && now.iter().zip(&last).all(is_same)
                && now.iter().all(|picture| picture.iter().any(|&green| green > 0.05))
            {
                same + 1
            } else {
                0
            };
            if same <= 8 {
                mean.clone_from(&now);
            }
            for (mean, now) in mean.iter_mut().flatten().zip(now.iter().flatten()) {
                *mean += (now - *mean) / f32::from(same.max(8) - 7);
            }
            last = now;
            if same == 15 {
                return mean;
            }
        }
        panic!("no picture came");
    }

    /// Renders with and without the casters. `rest` is what each pixel has without the star. `surface` gives the body
    /// and the point that a ray meets. Returns the least share of the star's light that any camera saw.
    #[track_caller]
    pub fn check(
        &mut self,
        star: Entity,
        casters: &[Entity],
        rest: Option<&[Vec<f32>]>,
        surface: impl Fn(Ray3d) -> Option<(Entity, Vec3)>,
    ) -> f32 {
        let shaded = self.pictures();
        let bodies = self.app.world().resource::<Eclipses>().bodies().to_vec();
        let reference = Reference::new(&bodies, None).unwrap().with_rays(1024);
        for &caster in casters {
            self.edit(caster).insert(Visibility::Hidden);
        }
        let clear = self.pictures();
        for &caster in casters {
            self.edit(caster).insert(Visibility::Inherited);
        }
        let (world, mut least) = (self.app.world(), 1.0_f32);
        for (number, (camera, _)) in self.cameras.iter().enumerate() {
            let (lens, eye, mut partial) =
                (world.get::<Camera>(*camera).unwrap(), world.get::<GlobalTransform>(*camera).unwrap(), 0);
            for pixel in (0..SIDE * SIDE).step_by(7) {
                let ray = lens.viewport_to_world(eye, UVec2::new(pixel % SIDE, pixel / SIDE).as_vec2() + 0.5).unwrap();
                let Some((body, point)) = surface(ray) else { continue };
                let centre = bodies.iter().find(|known| known.id == body.to_bits()).unwrap().position;
                let point = DVec3::from(centre)
                    + (point - world.get::<GlobalTransform>(body).unwrap().translation()).as_dvec3();
                let truth = reference.light(star.to_bits(), point.into(), Some((body.to_bits(), Part::Solid))).unwrap()
                    [1] as f32;
                let [shaded, clear, rest] = [Some(&shaded[..]), Some(&clear), rest]
                    .map(|all| all.map_or(0.0, |all| all[number][pixel as usize]));
                // A step of 8 bits is up to 0.009 here.
                assert!(
                    (shaded - rest - truth * (clear - rest)).abs() < 0.015,
                    "camera {number}, pixel {pixel}: {shaded} of {clear} over {rest}, not {truth}"
                );
                partial += usize::from((0.05..0.95).contains(&truth) && clear - rest > 0.2);
                least = least.min(truth);
            }
            assert!(partial > 30, "camera {number} sees {partial} points of penumbra");
        }
        least
    }
}

/// Where a ray meets the XY plane within `half` of the origin.
pub fn on_plane(ray: Ray3d, half: f32) -> Option<Vec3> {
    Some(ray.get_point(-ray.origin.z / ray.direction.z)).filter(|point| point.abs().max_element() < half)
}
