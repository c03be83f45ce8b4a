//! A slice's texels, back from the GPU: as a picture to save, and as words under the pointer.

use antumbra::{Atlas, Slice};

use crate::{
    app::graphics::Graphics,
    failure::{Failure, Result},
    render::{
        pending::Pending,
        preview::{self, Preview},
    },
};

/// A rectangle of a slice as light: green at the two depths, red and blue.
fn read(graphics: &Graphics, slice: &Slice, corner: [u32; 2], size: [u32; 2]) -> Result<Pending<image::Rgba32FImage>> {
    let (gpu, atlas) = (&graphics.renderer.gpu, graphics.lighting.atlas());
    let atlas = atlas.ok_or(Failure::Other("there is no atlas".into()))?;
    let origin = [slice.origin[0] + corner[0], slice.origin[1] + corner[1], slice.layer];
    Ok(gpu.read_part(gpu.encoder("tools"), atlas.texture(), origin, size)?.map(|texels| {
        let mut texels = texels.into_rgba32f();
        texels.iter_mut().for_each(|value| *value /= Atlas::SCALE);
        texels
    }))
}

/// A slice as linear red, green and blue: its texels in 16 bits, or else as its lookup gives it, in 8.
pub fn picture(graphics: &Graphics, slice: &Slice) -> Result<Pending<image::DynamicImage>> {
    if let Some(atlas) = graphics.lighting.atlas().filter(|_| slice.pages.is_some() || slice.radial || slice.traced) {
        let gpu = &graphics.renderer.gpu;
        let (preview, mut encoder) = (Preview::new(gpu), gpu.encoder("tools"));
        preview.record_alone(gpu, &mut encoder, atlas, slice);
        return gpu.read_part(encoder, preview.sheet.texture(), [0; 3], [preview::SIZE; 2]);
    }
    Ok(read(graphics, slice, [0; 2], slice.size)?.map(|mut texels| {
        texels
            .pixels_mut()
            .for_each(|image::Rgba(texel)| *texel = [texel[2], (texel[0] + texel[1]) / 2.0, texel[3], 1.0]);
        image::DynamicImage::from(texels).into_rgb16().into()
    }))
}

/// Tells the texel under the pointer. In a browser, the words follow it by a few frames.
#[derive(Default)]
pub struct TexelTip {
    pub coming: Option<Pending<String>>,
    text: String,
}

impl TexelTip {
    pub fn at(&mut self, graphics: &Graphics, slice: &Slice, [x, y]: [u32; 2]) -> Result<&str> {
        if self.coming.is_none() {
            let has_blue = !slice.traced;
            self.coming = Some(read(graphics, slice, [x, y], [1; 2])?.map(move |texel| {
                let [first, second, red, blue] = texel[(0, 0)].0;
                let blue = if has_blue { format!(", blue {blue:.4}") } else { String::new() };
                format!("Texel {x}, {y}\nGreen {first:.4} and {second:.4} at its two depths\nRed {red:.4}{blue}")
            }));
        }
        if let Some(text) = Pending::take_from(&mut self.coming) {
            self.text = text?;
        }
        Ok(&self.text)
    }
}
