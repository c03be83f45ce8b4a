//! The render world's part: the atlas and two buffers, brought up to date before each frame is drawn.

use std::sync::{Arc, atomic::Ordering};

use antumbra::Atlas;
use bevy::{
    prelude::*,
    render::{
        Extract, ExtractSchedule, RenderApp, RenderStartup,
        render_resource::{Buffer, BufferDescriptor, BufferUsages},
        renderer::{RenderDevice, RenderQueue},
    },
};
use bytemuck::Zeroable;

use crate::plan::{Eclipses, Keys};

#[derive(Resource)]
pub(crate) struct Resources {
    pub atlas: Atlas,
    pub table: Buffer,
    pub keys: Buffer,
}

fn buffer(device: &RenderDevice, size: u64, usage: BufferUsages) -> Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&BufferDescriptor { label: Some("eclipses"), size, usage, mapped_at_creation: false })
}

pub(crate) fn add(app: &mut App, eclipses: &Eclipses) {
    let Some(render) = app.get_sub_app_mut(RenderApp) else { return };
    let (settings, capacity, forgotten) = (eclipses.settings(), eclipses.capacity, Arc::clone(&eclipses.forgotten));
    // It runs again for each new device.
    let start = move |mut commands: Commands, device: Res<RenderDevice>| {
        let atlas = match Atlas::new(device.wgpu_device(), &settings) {
            Ok(atlas) => atlas,
            Err(error) => return error!("eclipsed materials cannot be drawn: {error}"),
        };
        #[cfg(not(target_family = "wasm"))]
        {
            let warm_up = atlas.warm_up();
            bevy::tasks::AsyncComputeTaskPool::get().spawn(async { warm_up() }).detach();
        }
        let table = buffer(&device, capacity, BufferUsages::STORAGE);
        commands.insert_resource(Resources {
            atlas,
            table,
            keys: buffer(&device, size_of::<Keys>() as u64, BufferUsages::UNIFORM),
        });
        forgotten.store(true, Ordering::Relaxed);
    };
    render.add_systems(RenderStartup, start).add_systems(ExtractSchedule, draw);
}

/// Runs between two frames of the render world, so the atlas always matches the transforms that are drawn.
fn draw(
    resources: Option<ResMut<Resources>>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    eclipses: Extract<Res<Eclipses>>,
) {
    let Some(mut resources) = resources else { return };
    let Some(parcel) = &eclipses.parcel else {
        return queue.write_buffer(&resources.keys, 0, bytemuck::bytes_of(&Keys::zeroed()));
    };
    if resources.table.size() < eclipses.capacity {
        resources.table = buffer(&device, eclipses.capacity, BufferUsages::STORAGE);
    }
    queue.write_buffer(&resources.table, 0, bytemuck::cast_slice(&parcel.table));
    queue.write_buffer(&resources.keys, 0, bytemuck::bytes_of(&parcel.keys));
    if parcel.plan.stats.texels_drawn > 0 {
        let mut encoder = device.create_command_encoder(&default());
        if let Err(error) = resources.atlas.draw(device.wgpu_device(), &queue, &mut encoder, &parcel.plan) {
            error_once!("eclipses cannot be drawn: {error}");
            eclipses.forgotten.store(true, Ordering::Relaxed);
        }
        queue.submit([encoder.finish()]);
    }
}
