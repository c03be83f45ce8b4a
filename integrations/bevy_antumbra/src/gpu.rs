//! The render world's part: gives the main world's [`Eclipses`] a device, and draws each of its plans.

use bevy::{
    prelude::*,
    render::{
        ExtractSchedule, MainWorld, RenderApp, RenderStartup,
        render_resource::{Buffer, BufferDescriptor, BufferUsages, Sampler, TextureView},
        renderer::{RenderDevice, RenderQueue},
    },
};
use bytemuck::Zeroable;

use crate::plan::{Eclipses, Keys};

/// What eclipsed materials bind.
#[derive(Resource)]
pub(crate) struct Bindings {
    pub atlas: TextureView,
    pub sampler: Sampler,
    pub table: Buffer,
    pub keys: Buffer,
}

/// Present from when the render world gets a device until the shadows have moved to it.
#[derive(Resource)]
struct NewDevice;

pub(crate) fn add(app: &mut App) {
    let Some(render) = app.get_sub_app_mut(RenderApp) else { return };
    render.add_systems(RenderStartup, |mut commands: Commands| commands.insert_resource(NewDevice));
    render.add_systems(ExtractSchedule, draw);
}

fn attach(eclipses: &mut Eclipses, device: &RenderDevice) -> Option<Bindings> {
    eclipses.attach(device).inspect_err(|error| error!("eclipsed materials cannot be drawn: {error}")).ok()?;
    let table = eclipses.table()?;
    #[cfg(not(target_family = "wasm"))]
    {
        let warm_up = table.atlas().warm_up();
        bevy::tasks::AsyncComputeTaskPool::get().spawn(async { warm_up() }).detach();
    }
    Some(Bindings {
        atlas: table.atlas().view().clone().into(),
        sampler: table.atlas().sampler().clone().into(),
        table: table.buffer().clone().into(),
        keys: device.create_buffer(&BufferDescriptor {
            label: Some("eclipses"),
            size: size_of::<Keys>() as u64,
            usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        }),
    })
}

/// Runs between two frames of the render world, so the atlas always matches the transforms that are drawn.
fn draw(world: &mut World) {
    let (device, queue) = (world.resource::<RenderDevice>().clone(), world.resource::<RenderQueue>().clone());
    world.resource_scope(|world, mut main_world: Mut<MainWorld>| {
        let mut eclipses = main_world.resource_mut::<Eclipses>();
        if world.remove_resource::<NewDevice>().is_some() {
            world.remove_resource::<Bindings>();
            attach(&mut eclipses, &device).into_iter().for_each(|bindings| world.insert_resource(bindings));
        }
        // With no cameras in the keys, every mesh is fully lit.
        let keys = if eclipses.error().is_none() { eclipses.keys } else { Keys::zeroed() };
        let Some((mut bindings, table)) = world.get_resource_mut::<Bindings>().zip(eclipses.table()) else { return };
        queue.write_buffer(&bindings.keys, 0, bytemuck::bytes_of(&keys));
        if bindings.table.size() != table.buffer().size() {
            bindings.table = table.buffer().clone().into();
        }
        let mut encoder = device.create_command_encoder(&default());
        if let Err(error) = table.draw(device.wgpu_device(), &queue, &mut encoder, None) {
            error_once!("eclipses cannot be drawn: {error}");
        }
        if table.last_plan().stats.texels_drawn > 0 {
            queue.submit([encoder.finish()]);
        }
    });
}
