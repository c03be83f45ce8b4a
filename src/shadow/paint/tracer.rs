//! The passes that paint traced slices, and the meshes' trees that stay on the GPU for them.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use super::{
    compute::{ATLAS, Pipelines, READ, READ_WRITE, Span, Upload, storage},
    trace_list::{Block, GpuMesh, TraceList},
};
use crate::{outline::FlatTree, shadow::error::Error};

const SHADER: &str = concat!(
    include_str!("../../../shaders/traced/structs.wgsl"),
    include_str!("../../../shaders/traced/lists.wgsl"),
    include_str!("../../../shaders/traced/faces.wgsl"),
    include_str!("../../../shaders/traced/points.wgsl"),
    include_str!("../../../shaders/traced/casters.wgsl"),
    include_str!("../../../shaders/paint/chords.wgsl"),
    include_str!("../../../shaders/paint/four_texels.wgsl"),
    include_str!("../../../shaders/paint/blockers.wgsl"),
    include_str!("../../../shaders/traced/paint.wgsl"),
);

/// Each pass, with the blocks that one of its workgroups takes.
const PASSES: [(&str, u32); 4] = [("list_faces", 32), ("find_points", 4), ("list_casters", 32), ("paint_traced", 4)];

/// The size of the shader's `Work`, and its `SHORT_LIST`.
const WORK_BYTES: u64 = 2320;
const SHORT_LIST: u32 = 64;
/// The entries that the longer lists of one submission share.
const LONG_LISTS: u64 = 2 << 20;
/// A list's entry has this many bits for an address among the trees.
const ADDRESS_BITS: u32 = 24;

const VECTOR_BYTES: u64 = 16;

/// The trees that have been used since the buffer was last full.
struct Forest {
    buffer: wgpu::Buffer,
    used: u32,
    /// Where each starts, by its address in memory. Its `Weak` keeps any other from getting that address.
    starts: HashMap<usize, (u32, Weak<FlatTree>)>,
}

fn key_of(tree: &Arc<FlatTree>) -> usize {
    Arc::as_ptr(tree).addr()
}

impl Forest {
    fn with_room_for(device: &wgpu::Device, vectors: u64) -> Self {
        Self { buffer: storage(device, "antumbra trees", vectors * VECTOR_BYTES), used: 0, starts: HashMap::new() }
    }

    /// A list's meshes, once their trees are uploaded. `None` if those do not fit.
    fn plant(&mut self, queue: &wgpu::Queue, list: &TraceList) -> Option<Vec<GpuMesh>> {
        let mut places = Vec::with_capacity(list.trees.len());
        for tree in &list.trees {
            let size = tree.vectors.len() as u32;
            let first = self.starts.get(&key_of(tree)).map_or(self.used, |known| known.0);
            if first == self.used {
                if u64::from(first + size) * VECTOR_BYTES > self.buffer.size() {
                    return None;
                }
                queue.write_buffer(&self.buffer, u64::from(first) * VECTOR_BYTES, bytemuck::cast_slice(&tree.vectors));
                self.starts.insert(key_of(tree), (first, Arc::downgrade(tree)));
                self.used += size;
            }
            places.push([first, first + size]);
        }
        let mesh = |&(light_from_mesh, tree): &([[f32; 4]; 3], usize)| -> GpuMesh {
            GpuMesh { light_from_mesh, first: places[tree][0], end: places[tree][1], padding: [0; 2] }
        };
        Some(list.meshes.iter().map(mesh).collect())
    }
}

pub(super) struct Tracer {
    pub pipelines: Arc<Pipelines>,
    forest: Forest,
    /// What the passes hand on to each other: `work` and `pool` in the shader.
    work: wgpu::Buffer,
    pool: wgpu::Buffer,
}

impl Tracer {
    pub fn new(device: &wgpu::Device) -> Self {
        let bindings = [READ, READ, READ, READ, READ_WRITE, READ_WRITE, ATLAS];
        Self {
            pipelines: Arc::new(Pipelines::new(device, SHADER, &bindings, &PASSES.map(|(name, _)| name))),
            forest: Forest::with_room_for(device, 1),
            work: storage(device, "antumbra points", 16),
            pool: storage(device, "antumbra lists", 16),
        }
    }

    /// Uploads the trees that are new, and makes room for submissions of up to `blocks`. Returns the list's meshes.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        list: &TraceList,
        blocks: u32,
    ) -> Result<Vec<GpuMesh>, Error> {
        if self.work.size() < u64::from(blocks) * WORK_BYTES {
            let blocks = u64::from(blocks.next_power_of_two());
            self.work = storage(device, "antumbra points", blocks * WORK_BYTES);
            self.pool = storage(device, "antumbra lists", 4 * (blocks * u64::from(SHORT_LIST) + LONG_LISTS));
        }
        if let Some(meshes) = self.forest.plant(queue, list) {
            return Ok(meshes);
        }
        let sizes: HashMap<usize, u64> =
            list.trees.iter().map(|tree| (key_of(tree), tree.vectors.len() as u64)).collect();
        let most = (device.limits().max_storage_buffer_binding_size / VECTOR_BYTES).min(1 << ADDRESS_BITS);
        self.forest = Forest::with_room_for(device, (3 * sizes.values().sum::<u64>()).min(most));
        let too_large = Error::Value("the meshes in view are together larger than the device's buffers may be");
        self.forest.plant(queue, list).ok_or(too_large)
    }

    /// Records a run of blocks. `spans` are those of the jobs, the meshes and all the blocks.
    pub fn record(
        &self,
        pass: &mut wgpu::ComputePass,
        upload: &Upload,
        [jobs, meshes, blocks]: [Span; 3],
        [first, count]: [u32; 2],
        atlas: &wgpu::TextureView,
    ) {
        let arrays = [jobs, meshes, blocks.part::<Block>(first, count)].map(|span| upload.binding(span));
        let buffers = [&self.forest.buffer, &self.work, &self.pool].map(wgpu::Buffer::as_entire_binding);
        let resources = arrays.into_iter().chain(buffers).chain([wgpu::BindingResource::TextureView(atlas)]);
        pass.set_bind_group(0, &self.pipelines.bind(resources), &[]);
        for (index, (_, blocks_per_group)) in PASSES.into_iter().enumerate() {
            pass.set_pipeline(self.pipelines.get(index));
            pass.dispatch_workgroups(count.div_ceil(blocks_per_group), 1, 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        shadow::paint::trace_list::*,
        wgsl::{self, assert_mirrors},
    };

    #[test]
    fn the_passes_translate_and_share_their_structs_and_flags() {
        let module = wgsl::translate(SHADER);
        assert_mirrors!(
            module,
            "Job",
            TraceJob {
                picture_from_light,
                sky,
                darkening,
                star_tangent,
                texel,
                pixel,
                first_caster,
                casters,
                flags,
                corner,
                layer,
                reach,
                face_error
            }
        );
        assert_mirrors!(module, "Mesh", GpuMesh { light_from_mesh, first, end });
        assert_mirrors!(module, "Block", Block { job, place });
        assert_eq!(wgsl::layout(&module, "Work").1 as u64, WORK_BYTES);
        assert_eq!(
            [
                "ON_FACES",
                "TWO_PLANES",
                "SHADES_ITSELF",
                "FROM_INSIDE",
                "MIRRORED",
                "SHORT_LIST",
                "LONGEST_LIST",
                "ADDRESS_BITS"
            ]
            .map(|name| crate::shadow::paint::constant(&module, name)),
            [ON_FACES, TWO_PLANES, SHADES_ITSELF, FROM_INSIDE, MIRRORED, SHORT_LIST, LONGEST_LIST, ADDRESS_BITS]
        );
    }
}
