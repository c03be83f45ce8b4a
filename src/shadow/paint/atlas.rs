//! The texture array, and the compute pass that draws slices into it.

use std::sync::Arc;

use super::{
    batches::{Dispatch, batches},
    compute::{ATLAS, FORMAT, Pipelines, READ, Upload, storage},
    painter::Painter,
    structs::Tile,
    tracer::Tracer,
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
    include_str!("../../../shaders/paint/flux.wgsl"),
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
    include_str!("../../../shaders/paint/blockers.wgsl"),
    include_str!("../../../shaders/paint/hull.wgsl"),
);

/// Tiles per row of a dispatch, as in the shader. One dimension alone would stop at 65,535.
const TILES_PER_ROW: u32 = 64;

/// One texture array that holds every slice, made once.
///
/// A texel is the light times [`Atlas::SCALE`]: R and G are the green band at the depth nearer to the star and at the
/// farther one; B and A are red and blue, averaged over both. In a slice [on a mesh](crate::Slice::on_mesh) or a
/// [traced](crate::Slice::traced) one, A is the depth that parts R from G. A slice of [pages](crate::Slice::pages)
/// has its tiles in any order, among those of a directory: read it with
/// [`Slice::picture`](crate::Slice::picture).
pub struct Atlas {
    layout: Layout,
    texture: wgpu::Texture,
    view: wgpu::TextureView,
    sampler: wgpu::Sampler,
    painters: Arc<Pipelines>,
    tracer: Tracer,
    upload: Upload,
    /// The terrains of the last plan that read any, and their levels.
    levels: (Vec<Terrain>, wgpu::Buffer),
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
        let label = Some("antumbra atlas");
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
            format: FORMAT,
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

        let bindings = [READ, READ, READ, READ, READ, ATLAS, READ];
        let painters = Pipelines::new(device, SHADER, &bindings, &Painter::ALL.map(Painter::entry_point));
        Ok(Self {
            layout,
            texture,
            view,
            sampler,
            painters: Arc::new(painters),
            tracer: Tracer::new(device),
            upload: Upload::new(device),
            levels: (Vec::new(), storage(device, "antumbra terrains", 16)),
        })
    }

    /// A task that makes every pipeline that [`Atlas::draw`] may need. Run it behind a loading screen or on another
    /// thread. Without it, each is made in the frame that first needs it.
    pub fn warm_up(&self) -> impl FnOnce() + use<> {
        let shaders = [self.painters.clone(), self.tracer.pipelines.clone()];
        move || shaders.iter().for_each(|pipelines| pipelines.make_all())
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

        self.upload_terrains(device, queue, &work.terrains)?;
        let batches = batches(work);
        let traced_runs = batches.iter().flatten().filter(|dispatch| dispatch.painter.is_none());
        let longest_run = traced_runs.map(|dispatch| dispatch.count).max().unwrap_or(0);
        let meshes = self.tracer.prepare(device, queue, &work.traced, longest_run)?;

        let upload = &mut self.upload;
        let shared =
            [upload.add(&work.jobs), upload.add(&work.casters), upload.add(&work.indices), upload.add(&work.data)];
        let tiles = work.tiles.each_ref().map(|tiles| upload.add(tiles));
        let traced = [upload.add(&work.traced.jobs), upload.add(&meshes), upload.add(&work.traced.blocks)];
        upload.send(device, queue)?;

        let label = Some("antumbra slices");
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
                let Some(painter) = painter else {
                    self.tracer.record(&mut pass, &self.upload, traced, [first, count], &self.view);
                    continue;
                };
                // A painter counts its tiles by its binding's length.
                let own_tiles = tiles[painter as usize].part::<Tile>(first, count);
                let arrays = shared.into_iter().chain([own_tiles]).map(|span| self.upload.binding(span));
                let others = [wgpu::BindingResource::TextureView(&self.view), self.levels.1.as_entire_binding()];
                pass.set_pipeline(self.painters.get(painter as usize));
                pass.set_bind_group(0, &self.painters.bind(arrays.chain(others)), &[]);
                pass.dispatch_workgroups(count.min(TILES_PER_ROW), count.div_ceil(TILES_PER_ROW), 1);
            }
        };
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

    fn upload_terrains(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        terrains: &[Terrain],
    ) -> Result<(), Error> {
        if !self.levels.0.starts_with(terrains) {
            let levels: Vec<u8> = terrains.iter().flat_map(Terrain::level_bytes).collect();
            if levels.len() as u64 > device.limits().max_storage_buffer_binding_size {
                return Err(Error::Value("the terrains in view are together larger than the device's buffers may be"));
            }
            self.levels = (terrains.to_vec(), storage(device, "antumbra terrains", levels.len() as u64));
            queue.write_buffer(&self.levels.1, 0, &levels);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        shadow::{
            lookup::*,
            pages::directory::{ENTRY_DARK, ENTRY_GRID, ENTRY_PAIR, LIT_ABOVE, OFFSET_BIAS},
            paint::{constant, structs::*},
        },
        wgsl::{self, assert_mirrors},
    };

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
            ["BLEND", "DIRECT", "STEP", "PAGED", "RADIAL", "TRACED", "UNFILTERED"]
                .map(|name| constant(&module, &format!("ANTUMBRA_{name}"))),
            [LOOKUP_BLEND, LOOKUP_DIRECT, LOOKUP_STEP, LOOKUP_PAGED, LOOKUP_RADIAL, LOOKUP_TRACED, LOOKUP_UNFILTERED]
        );
        assert_eq!(
            ["LIT_ABOVE", "DARK", "GRID", "PAIR", "OFFSET_BIAS"]
                .map(|name| constant(&module, &format!("ANTUMBRA_{name}"))),
            [LIT_ABOVE, ENTRY_DARK, ENTRY_GRID, ENTRY_PAIR, OFFSET_BIAS]
        );
        assert_eq!(wgsl::layout(&module, "AntumbraReceiver").1, size_of::<crate::ReceiverUniform>());
    }
}
