//! Records the window's picture as a GIF.

use std::{collections::VecDeque, path::PathBuf};

use image::DynamicImage;

use super::platform;
use crate::{
    failure::{Failure, Result},
    io::film::Gif,
    render::pending::Pending,
};

/// While it records, each frame moves the clock by one frame of the film, however long it took to draw.
pub const FPS: u16 = 25;
const LONGEST: u64 = 60 * FPS as u64;
const WIDEST: u32 = 960;

#[derive(Default)]
pub struct Recorder {
    /// Frames on their way back from the GPU.
    coming: VecDeque<Pending<DynamicImage>>,
    /// With the size of its first frame, which the others are cut to.
    film: Option<(Gif<Vec<u8>>, [u32; 2])>,
}

fn fail(cause: gif::EncodingError) -> Failure {
    Failure::other("cannot make a GIF", cause)
}

impl Recorder {
    pub fn is_full(&self) -> bool {
        self.film.as_ref().is_some_and(|film| film.0.frames >= LONGEST)
    }

    pub fn add(&mut self, frame: Pending<DynamicImage>) -> Result<()> {
        self.coming.push_back(frame);
        while let Some(picture) = self.coming.front_mut().and_then(Pending::take) {
            self.coming.pop_front();
            let picture = picture?;
            let (mut gif, size) = match self.film.take() {
                Some(film) => film,
                None => {
                    let width = picture.width().min(WIDEST);
                    let size = [width, (picture.height() * width / picture.width()).max(1)];
                    (Gif::new(Vec::new(), size, FPS).map_err(fail)?, size)
                }
            };
            let added = gif.add(picture.resize_to_fill(size[0], size[1], image::imageops::FilterType::Triangle), 20);
            self.film = Some((gif, size));
            added.map_err(fail)?;
        }
        Ok(())
    }

    /// Saves what has been recorded, if anything, and starts anew.
    pub fn finish(&mut self) -> Option<Result<PathBuf>> {
        let (gif, _) = std::mem::take(self).film?;
        Some(gif.finish().map_err(fail).and_then(|bytes| platform::save("antumbra", "gif", &bytes)))
    }
}
