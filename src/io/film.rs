//! Sequences in one file or stream.

use std::io::Write;

use image::{DynamicImage, codecs::gif};

use super::new_file::NewFile;
use crate::failure::{Failure, Result};

pub struct Film {
    pub size: [u32; 2],
    pub frames: u32,
    pub fps: u16,
}

impl Film {
    pub fn gif(&self, file: NewFile, mut frames: impl Iterator<Item = Result<DynamicImage>>) -> Result<()> {
        file.write(|writer, file| {
            let mut encoder = gif::GifEncoder::new_with_speed(writer, 10);
            encoder.set_repeat(gif::Repeat::Infinite).map_err(|cause| file.fail(cause))?;
            let delay = image::Delay::from_numer_denom_ms(1000, self.fps.into());
            frames.try_for_each(|frame| {
                encoder
                    .encode_frame(image::Frame::from_parts(frame?.into_rgba8(), 0, 0, delay))
                    .map_err(|cause| file.fail(cause))
            })
        })
    }

    pub fn apng(&self, file: NewFile, frames: impl Iterator<Item = Result<DynamicImage>>) -> Result<()> {
        file.write(|writer, file| {
            let fail = |cause: png::EncodingError| -> Failure { file.fail(cause) };
            let mut encoder = png::Encoder::new(writer, self.size[0], self.size[1]);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_animated(self.frames, 0).and_then(|()| encoder.set_frame_delay(1, self.fps)).map_err(fail)?;
            let mut writer = encoder.write_header().map_err(fail)?;
            for frame in frames {
                writer.write_image_data(&frame?.into_rgb8()).map_err(fail)?;
            }
            writer.finish().map_err(fail)
        })
    }

    /// BT.601 in the limited range, which is what readers of Y4M assume.
    pub fn y4m(&self, frames: impl Iterator<Item = Result<DynamicImage>>) -> Result<()> {
        const PLANES: [[f32; 4]; 3] =
            [[0.2568, 0.5041, 0.0979, 16.5], [-0.1482, -0.2910, 0.4392, 128.5], [0.4392, -0.3678, -0.0714, 128.5]];
        let mut stdout = std::io::stdout().lock();
        if std::io::IsTerminal::is_terminal(&stdout) {
            return Err(Failure::Input("-o - writes video; pipe it to a program, as in | ffmpeg -i - out.mp4".into()));
        }
        let mut bytes =
            format!("YUV4MPEG2 W{} H{} F{}:1 Ip A1:1 C444\n", self.size[0], self.size[1], self.fps).into_bytes();
        for frame in frames {
            let frame = frame?.into_rgb8();
            bytes.extend(b"FRAME\n");
            for [red, green, blue, zero] in PLANES {
                bytes.extend(frame.pixels().map(|pixel| {
                    (red * f32::from(pixel[0]) + green * f32::from(pixel[1]) + blue * f32::from(pixel[2]) + zero) as u8
                }));
            }
            stdout
                .write_all(&bytes)
                .and_then(|()| stdout.flush())
                .map_err(|cause| Failure::other("standard output", cause))?;
            bytes.clear();
        }
        Ok(())
    }
}
