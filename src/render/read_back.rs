//! Textures back from the GPU.

use std::sync::mpsc::channel;

use image::DynamicImage;
use wgpu::TextureFormat;

use super::{gpu::Gpu, pending::Pending};
use crate::failure::{Failure, Result};

impl Gpu {
    /// The moment at which the GPU has finished all that was submitted.
    pub fn when_done(&self) -> Pending<web_time::Instant> {
        let (sender, receiver) = channel();
        self.queue.on_submitted_work_done(move || sender.send(web_time::Instant::now()).unwrap_or_default());
        Pending::new(move || receiver.try_recv().ok().map(Ok))
    }

    /// Submits the encoder, and returns a texture.
    pub fn read_back(&self, encoder: wgpu::CommandEncoder, texture: &wgpu::Texture) -> Result<DynamicImage> {
        self.read_part(encoder, texture, [0; 3], [texture.width(), texture.height()])?.now()
    }

    /// The same for a rectangle of one layer, in a way that a browser allows.
    pub fn read_part(
        &self,
        mut encoder: wgpu::CommandEncoder,
        texture: &wgpu::Texture,
        [x, y, z]: [u32; 3],
        [width, height]: [u32; 2],
    ) -> Result<Pending<DynamicImage>> {
        let row = width * texture.format().block_copy_size(None).unwrap_or(4);
        let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer =
            self.empty_buffer("read-back", u64::from(padded) * u64::from(height), wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(padded), rows_per_image: None };
        let source = wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z }, ..texture.as_image_copy() };
        encoder.copy_texture_to_buffer(
            source,
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
        let ((sender, receiver), format) = (channel(), texture.format());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
        self.finish(encoder)?;
        let bytes = move || -> Result<Vec<u8>> {
            let mapped = buffer
                .get_mapped_range(..)
                .map_err(|cause| Failure::other("the picture could not be read back", cause))?;
            Ok(mapped.chunks(padded as usize).flat_map(|line| &line[..row as usize]).copied().collect())
        };
        // The GPU has been waited for, but another thread that uses the device may be the one to run the callback.
        let arrived =
            move || if cfg!(target_family = "wasm") { receiver.try_recv().ok() } else { receiver.recv().ok() };
        Ok(Pending::new(move || arrived().map(|_| decode(bytes()?, format, [width, height]))))
    }
}

fn decode(bytes: Vec<u8>, format: TextureFormat, [width, height]: [u32; 2]) -> Result<DynamicImage> {
    let floats = |values: Vec<f32>| image::Rgba32FImage::from_raw(width, height, values).map(DynamicImage::from);
    let picture = match format {
        TextureFormat::Rgba32Float => {
            floats(bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect())
        }
        TextureFormat::Rgba16Float => {
            floats(bytes.as_chunks().0.iter().map(|&value| half::f16::from_le_bytes(value).to_f32()).collect())
        }
        _ => image::RgbaImage::from_raw(width, height, bytes).map(DynamicImage::from),
    };
    picture.ok_or_else(|| Failure::Other("the picture came back with the wrong size".into()))
}
