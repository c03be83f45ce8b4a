//! Records a draw list: its depth maps, then the scene in linear light.

use std::{collections::HashMap, ops::Range, sync::Arc};

use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

use super::{
    blocks::{InstanceBlock, LightingBlock, MaterialBlock, SHADOW_BYTES, ViewBlock, columns},
    draw::{Draw, DrawList, sample_count},
    gpu::{self, Gpu},
    materials::Materials,
    mesh_buffers::MeshBuffers,
    pipeline_spec::{DEPTH, begin_pass, cleared},
    pipelines::{Pipelines, picture_format},
    star_maps::StarMapContents,
    timing::{GpuTimer, Stage},
};

/// The least and the most texels along a side of a depth map.
const DEPTH_MAP_SIZES: [f64; 2] = [128.0, 2048.0];

struct Targets {
    /// Size, whether it is for light only, and samples per pixel.
    key: ([u32; 2], bool, u32),
    picture: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl Targets {
    fn new(gpu: &Gpu, key: ([u32; 2], bool, u32)) -> Self {
        let ([width, height], light_only, samples) = key;
        let scratch = |label: &str, format: TextureFormat| -> wgpu::TextureView {
            gpu::view(&gpu.texture(label, [width, height, 1], format, 1, samples, TextureUsages::RENDER_ATTACHMENT))
        };
        let format = picture_format(gpu, light_only);
        Self {
            key,
            picture: gpu::view(&gpu.target("scene", [width, height], format, 1)),
            multisampled: (samples > 1).then(|| scratch("scene samples", format)),
            depth: scratch("scene depth", DEPTH),
        }
    }
}

/// A draw as the GPU takes it.
struct Call {
    pipeline: wgpu::RenderPipeline,
    material: wgpu::BindGroup,
    /// Of its lighting, shadow, material and instance blocks.
    offsets: [u32; 4],
    mesh: Option<MeshBuffers>,
    vertices: Range<u32>,
    instances: Range<u32>,
    scissors: Vec<[u32; 4]>,
}

pub struct ScenePass {
    pub materials: Materials,
    pub pipelines: Arc<Pipelines>,
    targets: Targets,
    samples: u32,
    view: wgpu::Buffer,
    blocks: wgpu::Buffer,
    data: wgpu::Buffer,
    instances: wgpu::Buffer,
    table: wgpu::Buffer,
    samplers: [wgpu::Sampler; 2],
    nearest: wgpu::Sampler,
    depth_maps: Option<wgpu::Texture>,
    /// For each of their layers.
    drawn_maps: Vec<StarMapContents>,
}

fn block(buffer: &wgpu::Buffer, size: usize) -> BindingResource<'_> {
    BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(size as u64) })
}

impl ScenePass {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            materials: Materials::new(gpu),
            pipelines: Arc::new(Pipelines::new(gpu)),
            targets: Targets::new(gpu, ([1, 1], false, 1)),
            samples: 1,
            view: gpu.empty_buffer("view", size_of::<ViewBlock>() as u64, BufferUsages::UNIFORM),
            blocks: gpu.empty_buffer("draw blocks", 1 << 14, BufferUsages::UNIFORM),
            data: gpu.empty_buffer("draw data", 1 << 12, BufferUsages::STORAGE),
            instances: gpu.empty_buffer("mesh instances", 1 << 12, BufferUsages::VERTEX),
            table: gpu.empty_buffer("receivers' table", 1 << 12, BufferUsages::STORAGE),
            samplers: [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat].map(|address| gpu.sampler(address)),
            nearest: gpu.device.create_sampler(&Default::default()),
            depth_maps: None,
            drawn_maps: Vec::new(),
        }
    }

    pub fn picture(&self) -> &wgpu::TextureView {
        &self.targets.picture
    }

    /// Makes the targets that a list needs.
    pub fn fit(&mut self, gpu: &Gpu, list: &DrawList) {
        self.samples = if list.light_only { self.samples } else { sample_count(self.samples, list.largest_mesh) };
        let key = (list.eye.size, list.light_only, if list.light_only { 1 } else { self.samples });
        if self.targets.key != key {
            self.targets = Targets::new(gpu, key);
        }
    }

    /// Uploads a list. Returns the commands of its depth maps and then of its scene.
    fn prepare(&mut self, gpu: &Gpu, list: &mut DrawList) -> Vec<Call> {
        let DrawList { eye, draws, depth_maps, blocks, data, instances, table, .. } = list;
        let all = || {
            depth_maps.iter().flatten().map(|draw| (draw, 1)).chain(draws.iter().map(|draw| (draw, self.targets.key.2)))
        };
        let mut materials: HashMap<&[u8], u32> = HashMap::new();
        let offsets: Vec<[u32; 4]> = all()
            .map(|(draw, _)| {
                let material =
                    *materials.entry(bytemuck::bytes_of(&draw.material)).or_insert_with(|| blocks.push(&draw.material));
                [blocks.push(&draw.lighting), draw.shadow, material, blocks.push(&draw.instance)]
            })
            .collect();
        // The shadow binding is longer than any one block.
        blocks.0.resize(blocks.0.len() + SHADOW_BYTES, 0);
        gpu.fill("draw blocks", &mut self.blocks, &blocks.0);
        gpu.fill("draw data", &mut self.data, bytemuck::cast_slice(data));
        gpu.fill("mesh instances", &mut self.instances, bytemuck::cast_slice(instances));
        gpu.fill("receivers' table", &mut self.table, bytemuck::cast_slice(table));
        let view_from_world = columns(eye.axes.transpose());
        let screen = (eye.half_size() * 2.0).extend(eye.focal()).extend(0.0).as_vec4();
        gpu.fill("view", &mut self.view, bytemuck::bytes_of(&ViewBlock { screen, view_from_world }));

        let mut groups: Vec<(([wgpu::TextureView; 5], wgpu::Buffer), wgpu::BindGroup)> = Vec::new();
        let command = |((draw, samples), offsets): ((&Draw, u32), [u32; 4])| -> Call {
            let textures = (self.materials.textures(gpu, draw), self.materials.levels(gpu, draw));
            let material = groups.iter().position(|(known, _)| *known == textures).unwrap_or_else(|| {
                let resources = [block(&self.blocks, size_of::<MaterialBlock>())]
                    .into_iter()
                    .chain(textures.0.iter().map(BindingResource::TextureView))
                    .chain([textures.1.as_entire_binding()]);
                let group = gpu.bind("material", &self.pipelines.groups[2], (0..).zip(resources));
                groups.push((textures, group));
                groups.len() - 1
            });
            Call {
                pipeline: self.pipelines.get(gpu, draw.variant, samples),
                material: groups[material].1.clone(),
                offsets,
                mesh: draw.mesh.as_ref().map(|mesh| self.materials.uploads.mesh(gpu, mesh)),
                vertices: (draw.submesh.as_ref().map(|submesh| submesh.vertices.clone()))
                    .unwrap_or(0..draw.mesh.as_ref().map_or(3, |mesh| mesh.len() as u32)),
                instances: draw.instances.clone(),
                scissors: draw.scissors.clone(),
            }
        };
        all().zip(offsets).map(command).collect()
    }

    /// `shadows` is the texture that the `shadow` modules read.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        timer: &GpuTimer,
        list: &mut DrawList,
        shadows: Option<&wgpu::TextureView>,
    ) {
        self.fit(gpu, list);
        self.materials.maps.advance(gpu);
        let mut commands = self.prepare(gpu, list).into_iter();
        let [flat, array] = self.materials.blanks.clone();
        let shapes = if list.beams.is_empty() { array.clone() } else { self.materials.shapes(gpu, &list.shapes) };
        let detail =
            if list.draws.iter().any(|draw| draw.map_request.is_some()) { self.materials.detail(gpu) } else { flat };
        let view_group = |depth_maps: &wgpu::TextureView| -> wgpu::BindGroup {
            let resources = [
                self.view.as_entire_binding(),
                self.data.as_entire_binding(),
                BindingResource::TextureView(shadows.unwrap_or(&array)),
                BindingResource::Sampler(&self.samplers[0]),
                BindingResource::Sampler(&self.samplers[1]),
                BindingResource::TextureView(depth_maps),
                BindingResource::TextureView(&shapes),
                BindingResource::TextureView(&detail),
                self.table.as_entire_binding(),
                BindingResource::Sampler(&self.nearest),
            ];
            gpu.bind("view", &self.pipelines.groups[0], (0..).zip(resources))
        };
        let blocks = |group: usize, label: &str, sizes: &[usize]| -> wgpu::BindGroup {
            gpu.bind(
                label,
                &self.pipelines.groups[group],
                (0..).zip(sizes.iter().map(|&size| block(&self.blocks, size))),
            )
        };
        let lighting = blocks(1, "lighting", &[size_of::<LightingBlock>(), SHADOW_BYTES]);
        let instance = blocks(3, "instance", &[size_of::<InstanceBlock>()]);
        let run = |mut pass: wgpu::RenderPass, view: &wgpu::BindGroup, commands: Vec<Call>| {
            pass.set_bind_group(0, view, &[]);
            pass.set_vertex_buffer(1, self.instances.slice(..));
            for command in commands {
                pass.set_pipeline(&command.pipeline);
                pass.set_bind_group(1, &lighting, &command.offsets[..2]);
                pass.set_bind_group(2, &command.material, &command.offsets[2..3]);
                pass.set_bind_group(3, &instance, &command.offsets[3..]);
                // Meshes come first, so no scissor is left over for them.
                if let Some(mesh) = command.mesh {
                    mesh.bind(&mut pass);
                    pass.draw_indexed(command.vertices.clone(), 0, command.instances);
                }
                for [left, top, right, bottom] in command.scissors {
                    pass.set_scissor_rect(left, top, right - left, bottom - top);
                    pass.draw(command.vertices.clone(), 0..1);
                }
            }
        };

        let mut view = view_group(&array);
        if !list.depth_maps.is_empty() {
            let count = gpu::array_layers(list.depth_maps.len());
            let size = (list.depth_map_size.clamp(DEPTH_MAP_SIZES[0], DEPTH_MAP_SIZES[1]) as u32).next_power_of_two();
            self.depth_maps.take_if(|texture| {
                texture.depth_or_array_layers() < count || !(size..4 * size).contains(&texture.width())
            });
            if self.depth_maps.is_none() {
                self.drawn_maps.clear();
            }
            self.drawn_maps.resize_with(list.depth_maps.len(), StarMapContents::default);
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
            let texture = self
                .depth_maps
                .get_or_insert_with(|| gpu.texture("depth maps", [size, size, count], DEPTH, 1, 1, usage));
            for ((draws, drawn), base_array_layer) in list.depth_maps.iter().zip(&mut self.drawn_maps).zip(0..) {
                let own_commands = commands.by_ref().take(draws.len()).collect();
                let contents = StarMapContents::new(draws, &list.instances);
                if contents.is_as(drawn, texture.width()) {
                    continue;
                }
                *drawn = contents;
                let (dimension, array_layer_count) = (Some(wgpu::TextureViewDimension::D2), Some(1));
                let layer = texture.create_view(&wgpu::TextureViewDescriptor {
                    dimension,
                    base_array_layer,
                    array_layer_count,
                    ..Default::default()
                });
                let marks = timer.pass(encoder, Stage::Scene, "depth map");
                run(begin_pass(encoder, marks, &[], Some(&layer)), &view, own_commands);
            }
            view = view_group(&gpu::view(texture));
        }

        let Targets { picture, multisampled, depth, .. } = &self.targets;
        let mut colour = cleared(multisampled.as_ref().unwrap_or(picture));
        if multisampled.is_some() {
            (colour.resolve_target, colour.ops.store) = (Some(picture), wgpu::StoreOp::Discard);
        }
        let marks = timer.pass(encoder, Stage::Scene, "scene");
        run(begin_pass(encoder, marks, &[Some(colour)], Some(depth)), &view, commands.collect());
    }
}
