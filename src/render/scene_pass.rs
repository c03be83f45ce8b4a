//! Records a draw list: its depth maps, then the scene in linear light.

use wgpu::{BindingResource, TextureUsages};

use super::{
    Lighting, bake,
    draw::{Draw, DrawList, Item},
    gpu::{self, DEPTH, Gpu},
    materials::Materials,
    pipelines::{Pass, Pipelines, picture_format},
};

const DEPTH_MAP_SIZE: u32 = 2048;

struct Targets {
    /// Size, whether it is for light only, and samples per pixel.
    key: ([u32; 2], bool, u32),
    picture: wgpu::Texture,
    resolved: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl Targets {
    fn new(gpu: &Gpu, key: ([u32; 2], bool, u32)) -> Self {
        let ([width, height], light_only, samples) = key;
        let scratch = |format: wgpu::TextureFormat| {
            gpu::view(&gpu.texture([width, height, 1], format, 1, samples, TextureUsages::RENDER_ATTACHMENT))
        };
        let picture = gpu.target([width, height], picture_format(gpu, light_only), 1);
        Self {
            key,
            resolved: gpu::view(&picture),
            multisampled: (samples > 1).then(|| scratch(picture.format())),
            depth: scratch(DEPTH),
            picture,
        }
    }
}

pub struct ScenePass {
    pub materials: Materials,
    pipelines: Pipelines,
    targets: Targets,
    uniforms: wgpu::Buffer,
    data: wgpu::Buffer,
    samplers: [wgpu::Sampler; 2],
    blanks: [wgpu::TextureView; 2],
    depth_maps: Option<wgpu::Texture>,
}

impl ScenePass {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            materials: Materials::default(),
            pipelines: Pipelines::new(gpu),
            targets: Targets::new(gpu, ([1, 1], false, 1)),
            uniforms: gpu.empty_buffer(1 << 14, wgpu::BufferUsages::UNIFORM),
            data: gpu.empty_buffer(1 << 12, wgpu::BufferUsages::STORAGE),
            samplers: [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat].map(|address| gpu.sampler(address)),
            blanks: [1, 2].map(|layers| bake::blank(gpu, layers)),
            depth_maps: None,
        }
    }

    pub fn picture(&self) -> &wgpu::Texture {
        &self.targets.picture
    }

    pub fn record(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, list: &DrawList, lighting: &Lighting) {
        let any = |holds: fn(&Item) -> bool| -> bool { list.items.iter().any(holds) };
        // Globes and rings smooth their own edges, so only a mesh of some size calls for more samples.
        let jagged =
            any(|item| item.mesh.is_some() && f64::from(item.draw.eye.w * item.draw.screen.z) > 4.0 * item.distance);
        let key = (list.size, list.light_only, if jagged && !list.light_only { 4 } else { 1 });
        if self.targets.key != key {
            self.targets = Targets::new(gpu, key);
        }
        if self.materials.detail.is_none() && any(|item| item.variant.textured || item.variant.pass == Pass::Floor) {
            self.materials.detail = Some(bake::detail(gpu));
        }

        let layers = &list.depth_maps.layers;
        let stride =
            size_of::<Draw>().next_multiple_of(gpu.device.limits().min_uniform_buffer_offset_alignment as usize);
        let mut bytes: Vec<u8> = Vec::new();
        for item in layers.iter().flatten().chain(&list.items) {
            bytes.extend(bytemuck::bytes_of(&item.draw));
            bytes.resize(bytes.len().next_multiple_of(stride), 0);
        }
        gpu.fill(&mut self.uniforms, &bytes);
        if !list.data.is_empty() {
            gpu.fill(&mut self.data, bytemuck::cast_slice(&list.data));
        }
        let mut offsets = (0..).step_by(stride);

        let mut depth_maps = self.blanks[1].clone();
        if !layers.is_empty() {
            // A power of two, at least 2: GL takes one layer for a plain texture, and six for a cube.
            let count = (layers.len() as u32).next_power_of_two().max(2);
            self.depth_maps.take_if(|texture| texture.depth_or_array_layers() < count);
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
            let texture = self
                .depth_maps
                .get_or_insert_with(|| gpu.texture([DEPTH_MAP_SIZE, DEPTH_MAP_SIZE, count], DEPTH, 1, 1, usage))
                .clone();
            let group = self.group(gpu, list, lighting, &depth_maps);
            for (items, layer) in layers.iter().zip(0..) {
                let dimension = Some(wgpu::TextureViewDimension::D2);
                let view = texture.create_view(&wgpu::TextureViewDescriptor {
                    dimension,
                    base_array_layer: layer,
                    array_layer_count: Some(1),
                    ..Default::default()
                });
                let mut pass = gpu::pass(encoder, &[], Some(&view));
                for (item, offset) in items.iter().zip(&mut offsets) {
                    pass.set_bind_group(0, &group, &[offset]);
                    self.draw(gpu, &mut pass, item, 1);
                }
            }
            depth_maps = gpu::view(&texture);
        }

        let group = self.group(gpu, list, lighting, &depth_maps);
        let Targets { resolved, multisampled, depth, .. } = &self.targets;
        let mut colour = gpu::cleared(multisampled.as_ref().unwrap_or(resolved));
        if multisampled.is_some() {
            (colour.resolve_target, colour.ops.store) = (Some(resolved), wgpu::StoreOp::Discard);
        }
        let mut pass =
            gpu::pass(encoder, &[Some(colour)], Some(depth).filter(|_| !any(|item| item.variant.pass == Pass::Floor)));
        for (item, offset) in list.items.iter().zip(offsets) {
            pass.set_bind_group(0, &group, &[offset]);
            self.draw(gpu, &mut pass, item, key.2);
        }
    }

    fn group(
        &mut self,
        gpu: &Gpu,
        list: &DrawList,
        lighting: &Lighting,
        depth_maps: &wgpu::TextureView,
    ) -> wgpu::BindGroup {
        let beams = &list.depth_maps.beams;
        let shapes = if beams.is_empty() { self.blanks[1].clone() } else { self.materials.shapes(gpu, beams) };
        let resources = [
            BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.uniforms, offset: 0, size: Draw::SIZE }),
            self.data.as_entire_binding(),
            BindingResource::TextureView(lighting.atlas.as_ref().map_or(&self.blanks[1], antumbra::Atlas::view)),
            BindingResource::Sampler(&self.samplers[0]),
            BindingResource::Sampler(&self.samplers[1]),
            BindingResource::TextureView(depth_maps),
            BindingResource::TextureView(&shapes),
            BindingResource::TextureView(self.materials.detail.as_ref().unwrap_or(&self.blanks[0])),
        ];
        gpu.bind(&self.pipelines.draw_layout, (0..).zip(resources))
    }

    fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass, item: &Item, samples: u32) {
        pass.set_bind_group(1, self.materials.group(gpu, &self.pipelines.material_layout, &item.material), &[]);
        pass.set_pipeline(self.pipelines.get(gpu, item.variant, samples));
        if let Some(mesh) = &item.mesh {
            pass.set_vertex_buffer(0, self.materials.mesh(gpu, mesh).slice(..));
        }
        pass.draw(0..item.mesh.as_ref().map_or(4, |mesh| mesh.len() as u32), item.instances.clone());
    }
}
