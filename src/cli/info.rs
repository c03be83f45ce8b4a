//! `antumbra info`.

use super::output;
use crate::{
    failure::Result,
    render::gpu::{self, Gpu},
};

pub fn run() -> Result<()> {
    let chosen = Gpu::headless()?.name();
    let describe = |adapter: &wgpu::Adapter| -> String {
        let (name, info, limits) = (gpu::describe(adapter), adapter.get_info(), adapter.limits());
        let lacks = [
            (
                !adapter.features().contains(gpu::TIMESTAMPS),
                "GPU times in the profiler and in bench (no timestamp queries)",
            ),
            (
                gpu::finest_format(adapter) != wgpu::TextureFormat::Rgba32Float,
                "32-bit light in --aov light, which has 16",
            ),
            (limits.max_compute_invocations_per_workgroup < 256, "the atlas (no compute shaders)"),
            (
                info.device_type == wgpu::DeviceType::Cpu,
                "anisotropic filtering, and procedural maps over 2048 texels (software)",
            ),
        ];
        let off: Vec<&str> = lacks.into_iter().filter_map(|(lacking, what)| lacking.then_some(what)).collect();
        format!(
            "{name}{}\n  driver: {} {}\n  largest texture: {} texels a side, {} layers\n  largest buffer: {} MiB\n  switched off: {}\n",
            if name == chosen { ", in use" } else { "" },
            info.driver,
            info.driver_info,
            limits.max_texture_dimension_2d,
            limits.max_texture_array_layers,
            limits.max_buffer_size >> 20,
            if off.is_empty() { "nothing".into() } else { off.join("; ") },
        )
    };
    let adapters = pollster::block_on(gpu::instance().enumerate_adapters(wgpu::Backends::all()));
    output::print(adapters.iter().map(describe).collect::<String>().as_bytes())
}
