//! A plugin that gives Bevy's standard material eclipse shadows.

use antumbra::{Atlas, Controller, Frame, Part, ReceiverUniform, Settings};
use bevy::{
    asset::uuid_handle,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::{
        Extract, ExtractSchedule, RenderApp,
        render_resource::{binding_types::*, *},
        renderer::{RenderDevice, RenderQueue},
    },
    shader::ShaderRef,
};

const SHADER: Handle<Shader> = uuid_handle!("6f1d6c2e-3b7a-4f0e-9c55-a7e1c0d2b9f4");

pub type EclipseMaterial = ExtendedMaterial<StandardMaterial, Eclipse>;

/// Makes an entity a star, a caster or a receiver. Its place comes from its transform.
#[derive(Component)]
pub struct Celestial(pub antumbra::Body);

/// A receiver's own bindings. Keep one on its entity, and a clone in its material.
#[derive(Asset, TypePath, Component, Clone)]
pub struct Eclipse {
    atlas: TextureView,
    sampler: Sampler,
    receiver: Buffer,
}

/// Makes an [`Eclipse`] for each receiver.
#[derive(Resource)]
pub struct Eclipses {
    atlas: TextureView,
    sampler: Sampler,
    device: RenderDevice,
}

impl Eclipses {
    pub fn receiver(&self) -> Eclipse {
        let receiver = self.device.create_buffer_with_data(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::bytes_of(&ReceiverUniform::LIT),
            usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
        });
        Eclipse { atlas: self.atlas.clone(), sampler: self.sampler.clone(), receiver }
    }
}

impl MaterialExtension for Eclipse {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

impl AsBindGroup for Eclipse {
    type Data = ();
    type Param = ();

    fn label() -> &'static str {
        "eclipse"
    }

    fn bind_group_data(&self) {}

    fn build_bind_group(
        &self,
        _: &BindGroupLayout,
        _: &RenderDevice,
        (): &mut (),
        _: bool,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        output.binding_resources.extend([
            (100, UnpreparedBindingResource::TextureView(TextureViewDimension::D2Array, self.atlas.clone())),
            (101, UnpreparedBindingResource::Sampler(SamplerBindingType::Filtering, self.sampler.clone())),
            (102, UnpreparedBindingResource::Buffer(self.receiver.clone())),
        ]);
        Ok(())
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        vec![
            texture_2d_array(TextureSampleType::Float { filterable: true }).build(100, ShaderStages::FRAGMENT),
            sampler(SamplerBindingType::Filtering).build(101, ShaderStages::FRAGMENT),
            uniform_buffer_sized(false, None).build(102, ShaderStages::FRAGMENT),
        ]
    }
}

#[derive(Resource)]
struct Shadows(Controller, Atlas);

pub struct EclipsePlugin;

impl Plugin for EclipsePlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(MaterialPlugin::<EclipseMaterial>::default());
        let source = include_str!("eclipse.wesl").replace("// ANTUMBRA", antumbra::WGSL);
        let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
        shaders.insert(&SHADER, Shader::from_wesl(source, "eclipse.wesl")).expect("the handle is a UUID");
    }

    fn finish(&self, app: &mut App) {
        let (device, settings) = (app.world().resource::<RenderDevice>().clone(), Settings::default());
        let controller = Controller::new(settings).expect("the default settings are sound");
        let atlas = Atlas::new(device.wgpu_device(), &settings).expect("the device has compute shaders");
        app.insert_resource(Eclipses {
            atlas: atlas.view().clone().into(),
            sampler: atlas.sampler().clone().into(),
            device,
        });
        app.sub_app_mut(RenderApp).insert_resource(Shadows(controller, atlas)).add_systems(ExtractSchedule, shade);
    }
}

/// Runs between two frames of the render world, so the atlas always matches the transforms that are drawn.
fn shade(
    mut shadows: ResMut<Shadows>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    time: Extract<Res<Time>>,
    cameras: Extract<Query<(&Camera, &Projection, &GlobalTransform)>>,
    entities: Extract<Query<(&Celestial, &GlobalTransform, Option<&Eclipse>)>>,
) -> Result {
    let Ok((camera, Projection::Perspective(lens), eye)) = cameras.single() else { return Ok(()) };
    let Some(size) = camera.physical_viewport_size().filter(|size| size.min_element() > 0) else { return Ok(()) };
    let [at, forward, up] = [eye.translation(), *eye.forward(), *eye.up()].map(|vector| vector.as_dvec3().into());
    let cameras = [antumbra::Camera::new(at, forward, up, lens.fov.into(), size.into())];
    let place = |(Celestial(body), transform, _): (&Celestial, &GlobalTransform, Option<&Eclipse>)| -> antumbra::Body {
        let mut body = body.clone();
        body.position = transform.translation().as_dvec3().into();
        body.orientation = transform.rotation().as_dquat().to_array();
        body
    };
    let bodies: Vec<antumbra::Body> = entities.iter().map(place).collect();

    let Shadows(controller, atlas) = &mut *shadows;
    let plan = controller.update(&Frame::new(time.elapsed_secs_f64(), &bodies, &cameras))?;
    let mut encoder = device.create_command_encoder(&default());
    atlas.draw(device.wgpu_device(), &queue, &mut encoder, plan)?;
    for (body, (.., eclipse)) in bodies.iter().zip(entities.iter()) {
        // Counting from the world's origin lets the shader pass Bevy's own world position.
        let uniform = plan.receiver_from(0, body.id, Part::Solid, body.position.map(|part| -part));
        if let Some(eclipse) = eclipse {
            queue.write_buffer(&eclipse.receiver, 0, bytemuck::bytes_of(&uniform.unwrap_or(ReceiverUniform::LIT)));
        }
    }
    queue.submit([encoder.finish()]);
    Ok(())
}
