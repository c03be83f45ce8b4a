//! The render world's part: makes the atlas and the table's texture, and draws each of the main world's plans.

use antumbra::Atlas;
use bevy::{
    prelude::*,
    render::{
        ExtractSchedule, MainWorld, RenderApp, RenderStartup,
        render_resource::{
            Buffer, BufferDescriptor, BufferUsages, Extent3d, Sampler, TexelCopyBufferLayout, Texture,
            TextureDescriptor, TextureDimension, TextureFormat, TextureUsages, TextureView,
        },
        renderer::{RenderDevice, RenderQueue},
    },
};
use bytemuck::Zeroable;

use crate::plan::{Eclipses, Keys, MOST_WORDS};

/// As in `lookup.wesl`. It is the most that WebGL2 promises.
const TABLE_WIDTH: usize = 2048;

/// What eclipsed materials bind.
#[derive(Resource)]
pub(crate) struct Bindings {
    /// `None` on a device that cannot paint.
    atlas: Option<Atlas>,
    table: Texture,
    pub atlas_view: TextureView,
    pub sampler: Sampler,
    pub table_view: TextureView,
    pub keys: Buffer,
}

pub(crate) fn add(app: &mut App) {
    let Some(render) = app.get_sub_app_mut(RenderApp) else { return };
    // It runs for each new device.
    render.add_systems(RenderStartup, |mut commands: Commands| commands.remove_resource::<Bindings>());
    render.add_systems(ExtractSchedule, draw);
}

fn texture(device: &RenderDevice, [width, height, layers]: [usize; 3], format: TextureFormat) -> Texture {
    device.create_texture(&TextureDescriptor {
        label: Some("eclipses"),
        size: Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: layers as u32 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        view_formats: &[],
    })
}

fn attach(eclipses: &mut Eclipses, device: &RenderDevice) -> Bindings {
    let atlas = Atlas::new(device.wgpu_device(), &eclipses.controller().settings())
        .inspect_err(|cause| warn!("eclipses have no edges here, and each body gets one value or a gradient: {cause}"))
        .ok();
    eclipses.start_again(atlas.is_some());
    #[cfg(not(target_family = "wasm"))]
    if let Some(warm_up) = atlas.as_ref().map(Atlas::warm_up) {
        bevy::tasks::AsyncComputeTaskPool::get().spawn(async { warm_up() }).detach();
    }
    // GL takes a single layer for a plain texture.
    let blank = || texture(device, [2, 1, 2], TextureFormat::Rgba8Unorm).create_view(&default());
    let table = texture(device, [TABLE_WIDTH, MOST_WORDS / TABLE_WIDTH, 1], TextureFormat::Rgba32Uint);
    Bindings {
        atlas_view: atlas.as_ref().map_or_else(blank, |atlas| atlas.view().clone().into()),
        sampler: atlas
            .as_ref()
            .map_or_else(|| device.create_sampler(&default()), |atlas| atlas.sampler().clone().into()),
        table_view: table.create_view(&default()),
        keys: device.create_buffer(&BufferDescriptor {
            label: Some("eclipses"),
            size: size_of::<Keys>() as u64,
            usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        }),
        atlas,
        table,
    }
}

/// Runs between two frames of the render world, so the atlas always matches the transforms that are drawn.
fn draw(world: &mut World) {
    let (device, queue) = (world.resource::<RenderDevice>().clone(), world.resource::<RenderQueue>().clone());
    world.resource_scope(|world, mut main_world: Mut<MainWorld>| {
        let mut eclipses = main_world.resource_mut::<Eclipses>();
        let mut bindings = world.get_resource_or_insert_with(|| attach(&mut eclipses, &device));
        // With no cameras in the keys, every mesh is fully lit.
        let Some((mut words, keys)) = eclipses.undrawn.take() else {
            return queue.write_buffer(&bindings.keys, 0, bytemuck::bytes_of(&Keys::zeroed()));
        };
        queue.write_buffer(&bindings.keys, 0, bytemuck::bytes_of(&keys));
        words.resize(words.len().next_multiple_of(TABLE_WIDTH), [0; 4]);
        let layout = TexelCopyBufferLayout { bytes_per_row: Some(16 * TABLE_WIDTH as u32), ..default() };
        let rows = Extent3d { height: (words.len() / TABLE_WIDTH) as u32, ..bindings.table.size() };
        queue.write_texture(bindings.table.as_image_copy(), bytemuck::cast_slice(&words), layout, rows);
        let Some(atlas) = &mut bindings.atlas else { return };
        let (mut encoder, plan) = (device.create_command_encoder(&default()), eclipses.controller().plan());
        match atlas.draw(device.wgpu_device(), &queue, &mut encoder, plan) {
            Ok(()) if plan.stats.texels_drawn > 0 => drop(queue.submit([encoder.finish()])),
            Ok(()) => {}
            Err(error) => {
                error_once!("eclipses cannot be drawn: {error}");
                eclipses.controller().reset();
            }
        }
    });
}
