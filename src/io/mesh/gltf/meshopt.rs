//! Buffer views that meshopt has compressed.

use meshopt_rs::{
    index::{buffer::decode_index_buffer, sequence::decode_index_sequence},
    vertex::{buffer::decode_vertex_buffer, filter},
};

use super::document::BufferView;

const MOST_BYTES: usize = 256 << 20;

/// The decoder takes the size of a vertex as a type.
fn vertices(words: &mut [u32], stride: usize, bytes: &[u8]) -> Option<()> {
    macro_rules! of_sizes {
        ($($size:literal)*) => {
            match stride / 4 {
                $($size => decode_vertex_buffer(words.as_chunks_mut::<$size>().0, bytes).ok(),)*
                _ => None,
            }
        };
    }
    of_sizes!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24)
}

fn attributes(view: &BufferView, stride: usize, bytes: &[u8]) -> Option<Vec<u8>> {
    let mut words = vec![0_u32; view.count * stride / 4];
    vertices(&mut words, stride, bytes)?;
    match (view.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => filter::decode_filter_oct_8(bytemuck::cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => filter::decode_filter_oct_16(bytemuck::cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => filter::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => filter::decode_filter_exp(&mut words),
        _ => return None,
    }
    Some(bytemuck::cast_slice(&words).to_vec())
}

fn indices(view: &BufferView, stride: usize, bytes: &[u8]) -> Option<Vec<u8>> {
    let mut indices = vec![0_u32; view.count];
    let decode = if view.mode == "TRIANGLES" { decode_index_buffer } else { decode_index_sequence };
    decode(&mut indices, bytes).ok()?;
    Some(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}

pub fn decode(view: &BufferView, bytes: &[u8]) -> Result<Vec<u8>, String> {
    let stride = view.byte_stride.filter(|&stride| view.count.saturating_mul(stride.max(4)) <= MOST_BYTES);
    // The decoders report damaged bytes, but assert these conditions.
    let decoded = match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", Some(stride)) if stride % 4 == 0 => attributes(view, stride, bytes),
        ("TRIANGLES", Some(stride @ (2 | 4))) if view.count.is_multiple_of(3) => indices(view, stride, bytes),
        ("INDICES", Some(stride @ (2 | 4))) => indices(view, stride, bytes),
        _ => None,
    };
    decoded.ok_or("its meshopt data is damaged, over 256 MiB, or of a later kind than EXT_meshopt_compression".into())
}
