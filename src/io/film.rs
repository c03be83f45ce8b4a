//! Sequences in one file or stream.

use std::io::Write;

use glam::{Vec3, Vec4};
use image::DynamicImage;

use super::new_file::NewFile;
use crate::{
    failure::{Failure, Result},
    frame::look::LUMA,
};

pub struct Film {
    pub size: [u32; 2],
    pub frames: u32,
    pub fps: u16,
}

/// Players slow down a GIF whose frames last under two hundredths of a second.
pub const FASTEST_GIF: u16 = 50;

/// A GIF counts in hundredths of a second, so each frame lasts until the one nearest to its true end.
pub struct Gif<W: Write> {
    encoder: gif::Encoder<W>,
    fps: u64,
    pub frames: u64,
    hundredths: u64,
}

impl<W: Write> Gif<W> {
    pub fn new(writer: W, [width, height]: [u32; 2], fps: u16) -> std::result::Result<Self, gif::EncodingError> {
        let mut encoder = gif::Encoder::new(writer, width as u16, height as u16, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, fps: fps.into(), frames: 0, hundredths: 0 })
    }

    /// Above `FASTEST_GIF`, frames are left out to keep the pace. `speed` trades colours for time, from 1 to 30.
    pub fn add(&mut self, picture: DynamicImage, speed: i32) -> std::result::Result<(), gif::EncodingError> {
        self.frames += 1;
        let delay = ((self.frames * 100 + self.fps / 2) / self.fps).saturating_sub(self.hundredths);
        if delay < 2 && self.frames > 1 {
            return Ok(());
        }
        let (picture, delay) = (picture.into_rgb8(), delay.max(2));
        let frame = gif::Frame::from_rgb_speed(picture.width() as u16, picture.height() as u16, &picture, speed);
        self.hundredths += delay;
        self.encoder.write_frame(&gif::Frame { delay: delay as u16, ..frame })
    }

    pub fn finish(self) -> std::result::Result<W, gif::EncodingError> {
        self.encoder.into_inner()
    }
}

/// The weights of red, green and blue in Y, Cb and Cr, and their zeros with a half for rounding. Y4M has no tag for
/// them, so they are what players assume from the size: BT.709 for HD, and BT.601 below.
fn planes([width, height]: [u32; 2]) -> [[f32; 4]; 3] {
    let luma = if width >= 1280 || height > 576 { LUMA } else { Vec3::new(0.299, 0.587, 0.114) };
    let chroma = |band: Vec3| -> Vec4 { ((band - luma) / (1.0 - luma.dot(band)) * (112.0 / 255.0)).extend(128.5) };
    [(luma * (219.0 / 255.0)).extend(16.5), chroma(Vec3::Z), chroma(Vec3::X)].map(Vec4::into)
}

impl Film {
    pub fn gif(&self, file: NewFile, mut frames: impl Iterator<Item = Result<DynamicImage>>) -> Result<()> {
        file.write(|writer, file| {
            let fail = |cause: gif::EncodingError| -> Failure { file.fail(cause) };
            let mut gif = Gif::new(writer, self.size, self.fps).map_err(fail)?;
            frames.try_for_each(|frame| gif.add(frame?, 10).map_err(fail))?;
            gif.finish().map(drop).map_err(fail)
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

    /// In the limited range. Colour is `halved` along each side, or whole.
    pub fn y4m(&self, halved: bool, frames: impl Iterator<Item = Result<DynamicImage>>) -> Result<()> {
        let mut stdout = std::io::stdout().lock();
        if std::io::IsTerminal::is_terminal(&stdout) {
            return Err(Failure::Input("-o - writes video; pipe it to a program, as in | ffmpeg -i - out.mp4".into()));
        }
        let ([width, height], chroma) = (self.size, if halved { "420jpeg" } else { "444" });
        let mut bytes = format!("YUV4MPEG2 W{width} H{height} F{}:1 Ip A1:1 C{chroma} XCOLORRANGE=LIMITED\n", self.fps)
            .into_bytes();
        for frame in frames {
            let frame = frame?.into_rgb8();
            bytes.extend(b"FRAME\n");
            for ([red, green, blue, zero], side) in
                planes(self.size).into_iter().zip([1, 1 + u32::from(halved), 1 + u32::from(halved)])
            {
                let value = |x: u32, y: u32| -> f32 {
                    let pixel = frame[(x.min(width - 1), y.min(height - 1))].0.map(f32::from);
                    red * pixel[0] + green * pixel[1] + blue * pixel[2] + zero
                };
                let corners = (0..height)
                    .step_by(side as usize)
                    .flat_map(|y| (0..width).step_by(side as usize).map(move |x| (x, y)));
                bytes.extend(corners.map(|(x, y)| {
                    ((0..side * side).map(|step| value(x + step % side, y + step / side)).sum::<f32>()
                        / (side * side) as f32) as u8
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

#[cfg(test)]
mod tests {
    #[test]
    fn red_has_the_codes_of_bt_601_when_small_and_of_bt_709_at_hd() {
        let red = |size| super::planes(size).map(|plane| (255.0 * plane[0] + plane[3]) as u8);
        assert_eq!((red([640, 360]), red([1280, 720])), ([81, 90, 240], [63, 102, 240]));
    }
}
