//! The surface that the window's frames go to, and what to do when it or its device fails.

use std::time::Duration;

use web_time::Instant;
use wgpu::{CurrentSurfaceTexture, TextureFormat};

use crate::{
    failure::{Failure, Result},
    render::gpu::{Gpu, TIMESTAMPS, no_adapter},
};

/// A device is asked for at most this often within this time. A driver takes some seconds to restart.
const MOST_TRIES: (usize, Duration) = (5, Duration::from_secs(60));

/// What to do about a surface that gave no texture.
#[derive(Debug, PartialEq)]
pub enum Recovery {
    Wait,
    Configure,
    Recreate,
}

/// The texture to draw into, and what to do before the next frame.
pub fn sort_out(current: CurrentSurfaceTexture) -> (Option<wgpu::SurfaceTexture>, Option<Recovery>) {
    match current {
        CurrentSurfaceTexture::Success(texture) => (Some(texture), None),
        CurrentSurfaceTexture::Suboptimal(texture) => (Some(texture), Some(Recovery::Configure)),
        CurrentSurfaceTexture::Outdated => (None, Some(Recovery::Configure)),
        CurrentSurfaceTexture::Lost => (None, Some(Recovery::Recreate)),
        // The device reports a validation error by itself.
        CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded | CurrentSurfaceTexture::Validation => {
            (None, Some(Recovery::Wait))
        }
    }
}

/// The size to draw a window at. A minimised one has none.
pub fn drawable(size: [u32; 2], largest: u32) -> Option<[u32; 2]> {
    (!size.contains(&0)).then(|| size.map(|side| side.min(largest)))
}

/// Both the picture and egui write sRGB values themselves, so a format that converts them is drawn to through a plain
/// view. One of floats would be taken as linear, and comes last.
pub fn best_format(offered: &[TextureFormat]) -> Option<TextureFormat> {
    let rank = |format: &TextureFormat| -> u32 {
        match format {
            TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm => 0,
            TextureFormat::Rgb10a2Unorm => 1,
            _ if format.is_srgb() => 2,
            _ => 3,
        }
    };
    offered.iter().copied().min_by_key(rank)
}

/// The latest times at which a device was asked for.
#[derive(Default)]
pub struct DeviceRequests(Vec<Instant>);

impl DeviceRequests {
    /// Counts one more, and says how long to wait before it. Fails with `cause` when there have been too many.
    pub fn another(&mut self, now: Instant, cause: Failure) -> Result<Duration> {
        self.0.retain(|&then| now - then < MOST_TRIES.1);
        self.0.push(now);
        let advice =
            format!("{cause}, and {} tries for a new one did not help. Update the graphics driver", MOST_TRIES.0);
        (self.0.len() <= MOST_TRIES.0)
            .then(|| Duration::from_secs(self.0.len() as u64 - 1))
            .ok_or(Failure::Other(advice))
    }
}

pub struct Screen {
    pub surface: wgpu::Surface<'static>,
    pub gpu: Gpu,
    format: TextureFormat,
    /// The size that the surface is configured for.
    pub size: Option<[u32; 2]>,
}

impl Screen {
    pub async fn new(
        instance: wgpu::InstanceDescriptor,
        target: impl Into<wgpu::SurfaceTarget<'static>>,
    ) -> Result<Self> {
        let instance = wgpu::Instance::new(instance);
        let surface = instance.create_surface(target).map_err(no_adapter)?;
        let gpu = Gpu::request(&instance, Some(&surface), TIMESTAMPS).await?;
        let format = best_format(&surface.get_capabilities(&gpu.adapter).formats);
        let format = format.ok_or(Failure::Other("the graphics adapter cannot draw to this window".into()))?;
        Ok(Self { surface, gpu, format, size: None })
    }

    /// The format to draw with.
    pub fn plain_format(&self) -> TextureFormat {
        self.format.remove_srgb_suffix()
    }

    pub fn configure(&mut self, [width, height]: [u32; 2]) {
        if let Some(usual) = self.surface.get_default_config(&self.gpu.adapter, width, height) {
            let view_formats = self.format.is_srgb().then(|| self.plain_format()).into_iter().collect();
            let present_mode = wgpu::PresentMode::AutoVsync;
            let config = wgpu::SurfaceConfiguration { format: self.format, view_formats, present_mode, ..usual };
            self.surface.configure(&self.gpu.device, &config);
            self.size = Some([width, height]);
        }
    }
}
