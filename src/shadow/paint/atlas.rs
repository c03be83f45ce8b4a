//! The texture array, and the compute pass that draws slices into it.

use std::sync::{Arc, OnceLock};

use super::{
    batches::{Dispatch, batches},
    painter::Painter,
    structs::Tile,
};
use crate::shadow::{cache::allocator::Layout, error::Error, frame::Settings, plan::Plan, terrain::Terrain};

/// One shader in many files. They are joined plainly, so that hosts need no linker.
const SHADER: &str = concat!(
    include_str!("../../../shaders/paint/structs.wgsl"),
    include_str!("../../../shaders/paint/texel.wgsl"),
    include_str!("../../../shaders/paint/mesh_surface.wgsl"),
    include_str!("../../../shaders/terrain.wgsl"),
    include_str!("../../../shaders/paint/terrain_surface.wgsl"),
    include_str!("../../../shaders/paint/star_disc.wgsl"),
    include_str!("../../../shaders/paint/round.wgsl"),
    include_str!("../../../shaders/paint/chords.wgsl"),
    include_str!("../../../shaders/paint/ellipsoids.wgsl"),
    include_str!("../../../shaders/paint/rings.wgsl"),
    include_str!("../../../shaders/paint/outlines.wgsl"),
    include_str!("../../../shaders/paint/triangles.wgsl"),
    include_str!("../../../shaders/paint/dust.wgsl"),
    include_str!("../../../shaders/paint/horizon.wgsl"),
    include_str!("../../../shaders/paint/limb.wgsl"),
    include_str!("../../../shaders/paint/general.wgsl"),
    include_str!("../../../shaders/paint/four_texels.wgsl"),
    include_str!("../../../shaders/paint/edges.wgsl"),
    include_str!("../../../shaders/paint/hull.wgsl"),
);

/// The painters' pipelines, each made by whichever thread first needs it.
struct Painters {
    device: wgpu::Device,
    shader: wgpu::ShaderModule,
    group_layout: wgpu::BindGroupLayout,
    pipelines: [OnceLock<wgpu::ComputePipeline>; Painter::ALL.len()],
}

impl Painters {
    fn pipeline(&self, painter: Painter) -> &wgpu::ComputePipeline {
        self.pipelines[painter as usize].get_or_init(|| {
            let label = Some(painter.entry_point());
            let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&self.group_layout)],
                immediate_size: 0,
            });
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&layout),
                module: &self.shader,
                entry_point: label,
                // No painter has workgroup memory, and Direct3D's older compiler takes many seconds over clearing it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        })
    }
}

/// Tiles per row of a dispatch, as in the shader. One dimension alone would stop at 65,535.
const TILES_PER_ROW: u32 = 64;

/// One texture array that holds every slice, made once.
///
/// A texel is the light times [`Atlas::SCALE`]: R and G are the green band at the depth nearer to the star and at the
/// farther one; B and A are red and blue, averaged over both. In a slice [on a mesh](crate::Slice::on_mesh), A is
/// the depth that parts R from G. A slice of [pages](crate::Slice::pages) has its tiles in any order, among those of a
/// directory: read it with [`Slice::picture`](crate::Slice::picture).
pub struct Atlas {
    layout: Layout,
    texture: wgpu::Texture,
    view: wgpu::TextureView,
    sampler: wgpu::Sampler,
    painters: Arc<Painters>,
    buffer: Option<wgpu::Buffer>,
    /// The terrains of the last plan that read any, and their levels.
    levels: (Vec<Terrain>, wgpu::Buffer),
}

fn storage(device: &wgpu::Device, label: &str, size: u64) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

impl Atlas {
    /// What full light is stored as. The eclipsed Moon would otherwise lie below the smallest normal 16-bit float.
    pub const SCALE: f32 = 16384.0;

    /// Allocates the texture.
    pub fn new(device: &wgpu::Device, settings: &Settings) -> Result<Self, Error> {
        settings.validate()?;
        let (layout, limits) = (Layout::within(settings.atlas_bytes), device.limits());
        if limits.max_compute_invocations_per_workgroup < 256 || limits.max_storage_buffers_per_shader_stage < 6 {
            return Err(Error::Value("the device needs compute shaders with wgpu's default limits"));
        }
        if layout.layers == 0 {
            return Err(Error::Value("the atlas's memory must be from 256 KiB to 4 GiB"));
        }
        if layout.texels().x > limits.max_texture_dimension_2d {
            return Err(Error::Value("the atlas is wider than the device's textures may be; give it less memory"));
        }
        let (label, format) = (Some("antumbra atlas"), wgpu::TextureFormat::Rgba16Float);
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label,
            size: wgpu::Extent3d {
                width: layout.texels().x,
                height: layout.texels().y,
                depth_or_array_layers: layout.layers,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::STORAGE_BINDING
                | wgpu::TextureUsages::COPY_SRC
                | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let view_dimension = wgpu::TextureViewDimension::D2Array;
        let view =
            texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(view_dimension), ..Default::default() });
        let linear = wgpu::FilterMode::Linear;
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            label,
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        });

        let entries = [0, 1, 2, 3, 4, 5, 6].map(|binding| {
            let buffer = |ty: wgpu::BufferBindingType| -> wgpu::BindingType {
                wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
            };
            let ty = match binding {
                5 => wgpu::BindingType::StorageTexture {
                    access: wgpu::StorageTextureAccess::WriteOnly,
                    format,
                    view_dimension,
                },
                _ => buffer(wgpu::BufferBindingType::Storage { read_only: true }),
            };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        });
        let group_layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let shader = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Wgsl(SHADER.into()),
        });
        let painters = Painters { device: device.clone(), shader, group_layout, pipelines: Default::default() };
        Ok(Self {
            layout,
            texture,
            view,
            sampler,
            painters: Arc::new(painters),
            buffer: None,
            levels: (Vec::new(), storage(device, "antumbra terrains", 16)),
        })
    }

    /// A task that makes every pipeline that [`Atlas::draw`] may need. Run it behind a loading screen or on another
    /// thread. Without it, each is made in the frame that first needs it.
    pub fn warm_up(&self) -> impl FnOnce() + use<> {
        let painters = self.painters.clone();
        move || {
            for painter in Painter::ALL {
                painters.pipeline(painter);
            }
        }
    }

    /// The `Rgba16Float` texture array. It can be copied to and from.
    pub fn texture(&self) -> &wgpu::Texture {
        &self.texture
    }

    /// Bind this as a filterable `texture_2d_array<f32>`.
    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }

    /// Bind this as a filtering `sampler`.
    pub fn sampler(&self) -> &wgpu::Sampler {
        &self.sampler
    }

    /// Records the plan's drawing, which in most frames is nothing. Submit the encoder before the next call.
    ///
    /// Of a very large drawing, it submits all but the last part itself, so that no submission takes a GPU long.
    pub fn draw(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
    ) -> Result<(), Error> {
        self.draw_timed(device, queue, encoder, plan, None)
    }

    /// The same as [`Atlas::draw`], with timestamps before and after. They are written only if the plan draws texels.
    pub fn draw_timed(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) -> Result<(), Error> {
        if plan.layout != self.layout {
            return Err(Error::Value("the plan is for an atlas with another amount of memory"));
        }
        let work = &plan.work;
        if work.texels() == 0 {
            return Ok(());
        }

        // One upload holds every array. A binding may not be empty, and a painter counts its tiles by its length.
        let limits = device.limits();
        let mut bytes: Vec<u8> = Vec::new();
        let mut add = |array: &[u8], least: usize| -> (u64, u64) {
            let (start, size) = (bytes.len(), array.len().max(least));
            bytes.extend(array);
            bytes.resize((start + size).next_multiple_of(limits.min_storage_buffer_offset_alignment as usize), 0);
            (start as u64, size as u64)
        };
        let shared: [&[u8]; 4] = [
            bytemuck::cast_slice(&work.jobs),
            bytemuck::cast_slice(&work.casters),
            bytemuck::cast_slice(&work.indices),
            bytemuck::cast_slice(&work.data),
        ];
        let shared = shared.map(|array| add(array, 16));
        let tiles = work.tiles.each_ref().map(|tiles| add(bytemuck::cast_slice(tiles), size_of::<Tile>()));
        let size = bytes.len() as u64;
        if size > limits.max_storage_buffer_binding_size {
            return Err(Error::Value("the casters' outlines are larger than the device's buffers may be"));
        }
        if !self.levels.0.starts_with(&work.terrains) {
            let levels: Vec<u8> = work.terrains.iter().flat_map(Terrain::level_bytes).collect();
            if levels.len() as u64 > limits.max_storage_buffer_binding_size {
                return Err(Error::Value("the terrains in view are together larger than the device's buffers may be"));
            }
            self.levels = (work.terrains.clone(), storage(device, "antumbra terrains", levels.len() as u64));
            queue.write_buffer(&self.levels.1, 0, &levels);
        }
        let label = Some("antumbra slices");
        self.buffer.take_if(|buffer| buffer.size() < size);
        let buffer = &*self.buffer.get_or_insert_with(|| storage(device, "antumbra slices", size.next_power_of_two()));
        queue.write_buffer(buffer, 0, &bytes);

        let binding = |(offset, size): (u64, u64)| -> wgpu::BindingResource {
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size: wgpu::BufferSize::new(size) })
        };
        let record = |encoder: &mut wgpu::CommandEncoder, batch: &[Dispatch], is_first: bool, is_last: bool| {
            let timestamp_writes = timestamp_writes.clone().map(|whole| wgpu::ComputePassTimestampWrites {
                beginning_of_pass_write_index: whole.beginning_of_pass_write_index.filter(|_| is_first),
                end_of_pass_write_index: whole.end_of_pass_write_index.filter(|_| is_last),
                ..whole
            });
            let timestamp_writes = timestamp_writes
                .filter(|own| own.beginning_of_pass_write_index.or(own.end_of_pass_write_index).is_some());
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes });
            for &Dispatch { painter, first, count } in batch {
                let [skipped, size] = [first, count].map(|tiles| u64::from(tiles) * size_of::<Tile>() as u64);
                let own_tiles = (tiles[painter as usize].0 + skipped, size);
                let arrays = shared.into_iter().chain([own_tiles]).map(binding);
                let resources =
                    arrays.chain([wgpu::BindingResource::TextureView(&self.view), self.levels.1.as_entire_binding()]);
                let entries: Vec<wgpu::BindGroupEntry> =
                    resources.zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
                let layout = &self.painters.group_layout;
                let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries: &entries });
                pass.set_pipeline(self.painters.pipeline(painter));
                pass.set_bind_group(0, &group, &[]);
                pass.dispatch_workgroups(count.min(TILES_PER_ROW), count.div_ceil(TILES_PER_ROW), 1);
            }
        };
        let batches = batches(work);
        for (number, batch) in batches.iter().enumerate() {
            if number + 1 == batches.len() {
                record(encoder, batch, number == 0, true);
            } else {
                let mut own = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
                record(&mut own, batch, number == 0, false);
                queue.submit([own.finish()]);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        shadow::{
            lookup::{LOOKUP_BLEND, LOOKUP_DIRECT, LOOKUP_PAGED, LOOKUP_RADIAL, LOOKUP_STEP, TableEntry},
            pages::directory::{ENTRY_DARK, ENTRY_GRID, ENTRY_PAIR, LIT_ABOVE, OFFSET_BIAS},
            paint::structs::*,
        },
        wgsl::{self, assert_mirrors},
    };

    fn constant(module: &naga::Module, name: &str) -> u32 {
        let (_, constant) =
            module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name)).unwrap();
        let naga::Expression::Literal(naga::Literal::U32(value)) = module.global_expressions[constant.init] else {
            panic!("{name} is no u32")
        };
        value
    }

    #[test]
    fn the_painters_translate_and_share_their_structs_and_kinds() {
        let module = wgsl::translate(SHADER);
        assert_mirrors!(module, "Run", Run { first, count });
        assert_mirrors!(
            module,
            "Job",
            Job {
                base_from_place,
                surface_from_light,
                star_centre,
                star_radius,
                source,
                base_scale,
                depths,
                shells,
                sky,
                layer,
                surface,
                terrain,
                near,
                depth_scale,
                star_tangent,
                limb_darkening
            }
        );
        assert_mirrors!(
            module,
            "Caster",
            GpuCaster {
                local_from_light,
                centre,
                bound,
                items,
                triangles,
                kind,
                tangent_squared,
                stretch,
                glow_from,
                glow_to,
                lift,
                cell_width,
                least_radius,
                is_receiver
            }
        );
        assert_mirrors!(
            module,
            "Tile",
            Tile {
                column_and_row,
                job,
                casters,
                faces,
                first,
                plane,
                step,
                heights,
                chord_direction,
                chords,
                ceiling,
                blur,
                least_step,
                face_error
            }
        );
        macro_rules! assert_constants {
            ($($name:ident)*) => { $(assert_eq!(constant(&module, stringify!($name)), $name);)* };
        }
        assert_constants!(SURFACE_GLOBE SURFACE_PLANE SURFACE_VOLUME SURFACE_MESH SURFACE_TERRAIN TILES_PER_ROW);
        assert_constants!(KIND_ELLIPSOID KIND_RINGS KIND_OUTLINE KIND_TRIANGLES KIND_DUST KIND_HORIZON KIND_LIMB);
        assert_constants!(ELLIPSOIDS_KINDS RINGS_KINDS OUTLINES_KINDS TRIANGLES_KINDS);
        assert_constants!(SOLIDS_KINDS HORIZONS_KINDS ANYTHING_KINDS);
        for painter in Painter::ALL {
            assert!(module.entry_points.iter().any(|entry| entry.name == painter.entry_point()), "{painter:?}");
        }
    }

    #[test]
    fn the_lookup_translates_in_a_hosts_shader_and_shares_its_struct() {
        let module = wgsl::translate(&(crate::Shadows::wgsl(1) + include_str!("../../../examples/host.wgsl")));
        assert_mirrors!(
            module,
            "AntumbraSlice",
            TableEntry { slice_from_position, bounds, blend_linear, blend_square, layer, kind }
        );
        assert_eq!(
            ["ANTUMBRA_BLEND", "ANTUMBRA_DIRECT", "ANTUMBRA_STEP", "ANTUMBRA_PAGED", "ANTUMBRA_RADIAL"]
                .map(|name| constant(&module, name)),
            [LOOKUP_BLEND, LOOKUP_DIRECT, LOOKUP_STEP, LOOKUP_PAGED, LOOKUP_RADIAL]
        );
        assert_eq!(
            ["LIT_ABOVE", "DARK", "GRID", "PAIR", "OFFSET_BIAS"]
                .map(|name| constant(&module, &format!("ANTUMBRA_{name}"))),
            [LIT_ABOVE, ENTRY_DARK, ENTRY_GRID, ENTRY_PAIR, OFFSET_BIAS]
        );
        assert_eq!(wgsl::layout(&module, "AntumbraReceiver").1, size_of::<crate::ReceiverUniform>());
    }
}
