//! Adds the shine to the table. It mirrors `antumbra_shine_on` in `shaders/table.wgsl`.
//!
//! | Words | Hold |
//! |---|---|
//! | For each camera, one for each body | Its centre from the camera, and where its record is, or 0 for no shine |
//! | A record, for each star | A `Shine`, and then where the maps of the solid part and of the rings are, or 0 |
//! | A map | Its header and its cells |

use std::collections::HashMap;

use glam::DVec3;

use super::zones::{Word, word};
use crate::shadow::{body::Part, frame::Frame, shine::Shines};

/// The words of one star's record.
const RECORD: usize = 9;

impl Shines {
    /// Adds the shine to the words of [`Plan::pack`](crate::Plan::pack), for `antumbra_shine_on`. Both must have been
    /// brought up to date with this frame.
    pub fn pack(&self, words: &mut Vec<[u32; 4]>, frame: &Frame) {
        if words.len() > frame.cameras.len() {
            add_shine(words, self, frame);
        }
    }
}

fn add_shine(words: &mut Vec<Word>, shines: &Shines, frame: &Frame) {
    let stars = words[0][2] as usize;
    let mut records: HashMap<usize, u32> = HashMap::new();
    let mut record = |words: &mut Vec<Word>, body: usize| -> Option<u32> {
        Some(*records.entry(shines.group(body)?).or_insert_with(|| add_record(words, shines, body, stars)))
    };
    let addresses: Vec<u32> = (0..frame.bodies.len()).map(|body| record(words, body).unwrap_or(0)).collect();
    for (number, camera) in frame.cameras.iter().enumerate().filter(|_| !records.is_empty()) {
        words[1 + number][3] = words.len() as u32;
        let centres = frame.bodies.iter().map(|body| (body.centre() - DVec3::from(camera.position)).as_vec3());
        words.extend(centres.zip(&addresses).map(|(centre, &address)| word(centre, address)));
    }
}

fn add_record(words: &mut Vec<Word>, shines: &Shines, body: usize, stars: usize) -> u32 {
    let start = words.len();
    for star in 0..stars {
        words.extend(bytemuck::cast::<_, [Word; RECORD - 1]>(shines.on(body, star)));
        words.push([0; 4]);
    }
    for (star, part) in (0..stars).flat_map(|star| [(star, Part::Solid), (star, Part::Rings)]) {
        if let Some(map) = shines.map(body, part, star) {
            words[start + RECORD * (star + 1) - 1][part as usize] = words.len() as u32;
            words.extend(map.header().iter().chain(map.cells()).map(|word| word.map(f32::to_bits)));
        }
    }
    start as u32
}
