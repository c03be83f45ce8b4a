//! Lays the table out as words of 16 bytes. It mirrors `shaders/table.wgsl`.
//!
//! | Words | Hold |
//! |---|---|
//! | The first | The numbers of cameras, bodies and stars |
//! | One for each camera | Where its addresses start, where its tree of zones starts and ends, and where its shine is |
//! | A camera's addresses | For each body, part and star: where its entry is, or 0 for full light |
//! | An entry | An anchor and whether it has texels; then a `TableEntry` for positions from there, or only its matrix |

use std::collections::HashMap;

use glam::DVec3;

use super::zones::{Word, add_tree, anchor, word};
use crate::shadow::{error::Error, frame::Frame, lookup::Lookup, plan::Plan};

/// WGSL that reads [`Plan::pack`]. Put it after [`WGSL`](crate::WGSL), and declare these where you like:
///
/// ```wgsl
/// var antumbra_atlas: texture_2d_array<f32>;
/// var antumbra_sampler: sampler;
/// var<storage> antumbra_table: array<vec4<u32>>;
/// ```
///
/// [`ShadowTable::wgsl`](crate::ShadowTable::wgsl) lists its functions.
pub const TABLE_WGSL: &str = include_str!("../../../shaders/table.wgsl");

/// As in the shader, which numbers them in the order of `Part`.
const PARTS: usize = 3;

/// How shaders find a receiver in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Search {
    /// They do not, and the table stays empty. The host hands each draw its light from the [`Plan`].
    Off,
    /// By its index in [`Frame::bodies`].
    ByBody,
    /// Also by position alone, which costs a tree of the receivers in each frame.
    ByPosition,
}

impl Plan {
    /// The contents of a storage buffer for [`TABLE_WGSL`]. `frame` is the one that this plan was made for.
    pub fn pack(&self, frame: &Frame, search: Search) -> Result<Vec<[u32; 4]>, Error> {
        let Frame { bodies, cameras, .. } = *frame;
        let stars = self.stars.len();
        let other_frame = || -> Error { Error::Value("the plan was made for another frame") };
        if cameras.len() != self.cameras || frame.time != self.time {
            return Err(other_frame());
        }
        if search == Search::Off {
            return Ok(vec![[0; 4]]);
        }
        let mut words: Vec<Word> = vec![[0; 4]; 1 + cameras.len()];
        words[0] = [cameras.len(), bodies.len(), stars, 0].map(|count| count as u32);
        // Bodies mostly stand in the order of their ids, as shades do.
        let sorted = bodies.is_sorted_by_key(|body| body.id);
        let indices: HashMap<u64, usize> = bodies.iter().filter(|_| !sorted).map(|body| body.id).zip(0..).collect();
        let index_of = |id: u64| -> Option<usize> {
            if sorted { bodies.binary_search_by_key(&id, |body| body.id).ok() } else { indices.get(&id).copied() }
        };
        for (number, camera) in cameras.iter().enumerate() {
            let addresses = words.len();
            let eye = DVec3::from(camera.position);
            let mut shaded = Vec::new();
            words.resize(addresses + (PARTS * bodies.len() * stars).div_ceil(4), [0; 4]);
            for shade in self.shades.iter().filter(|shade| shade.camera == number) {
                let star = self.stars.iter().position(|&star| star == shade.star);
                let (index, star) = index_of(shade.receiver).zip(star).ok_or_else(other_frame)?;
                let slot = (PARTS * index + shade.part as usize) * stars + star;
                words[addresses + slot / 4][slot % 4] = words.len() as u32;
                let centre = bodies[index].centre() - eye;
                let anchor = anchor(centre, bodies[index].bound());
                let sliced = matches!(shade.lookup, Lookup::Sliced(..));
                let entry: [Word; 7] = bytemuck::cast(shade.lookup.uniform(&self.maps, anchor.as_dvec3() - centre));
                words.push(word(anchor, u32::from(sliced)));
                words.extend(&entry[..if sliced { 7 } else { 4 }]);
                shaded.push(index);
            }
            shaded.dedup();
            let tree = if search == Search::ByPosition { add_tree(&mut words, bodies, &shaded, camera) } else { 0..0 };
            words[1 + number] = [addresses, tree.start, tree.end, 0].map(|address| address as u32);
        }
        Ok(words)
    }
}
