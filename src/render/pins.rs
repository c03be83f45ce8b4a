//! The pin table's passes. See `shaders/pins.wesl`.

use antumbra::{Part, ReceiverUniform, TableEntry};
use bytemuck::{Pod, Zeroable};
use glam::{DMat3, Mat4, Vec3, Vec4};
use wgpu::{BindingResource, TextureFormat};

use super::{
    blocks::columns,
    draw::MapRequest,
    gpu::{self, FILTERING, Gpu, uniform},
    lighting::Lighting,
    pipeline_spec::{DEPTH, PipelineSpec, begin_pass, cleared},
    pipelines::VERTICES,
    renderer::Renderer,
    shaders::Linkage,
};
use crate::frame::render_frame::RenderFrame;

/// The texels along a side of the capture and of the held shadow.
pub const FIELD: u32 = 512;
/// sRGB colours, each at a depth of shadow.
pub const GRADIENT: [[f32; 4]; 6] = [
    [0.30, 0.42, 0.62, 0.0],
    [0.20, 0.66, 0.66, 0.3],
    [0.62, 0.76, 0.30, 0.6],
    [0.98, 0.66, 0.16, 0.85],
    [0.92, 0.24, 0.18, 0.98],
    [1.0, 0.97, 0.95, 1.0],
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PinSource {
    Slice,
    Peak,
    Body,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Cubes,
    Hexagons,
    Spikes,
}

/// What the table shows in one frame.
pub struct Table {
    pub source: PinSource,
    pub style: Style,
    /// Pins along a side.
    pub count: u32,
    /// Places in the frame.
    pub body: usize,
    pub star: usize,
    pub part: Part,
    /// The orthographic camera's right, up and backward, in the body's own axes.
    pub body_from_table: DMat3,
    /// What is left of the held shadow after this frame, from 0 to 1.
    pub kept: f32,
    /// The eye, which looks at the middle of a table that spans -1 to 1.
    pub eye: Vec3,
    pub size: [u32; 2],
}

impl Table {
    /// Half the width of the capture, in km.
    pub fn radius(&self, frame: &RenderFrame) -> f64 {
        let body = &frame.bodies[self.body];
        if self.part == Part::Rings { body.bound() } else { body.shape.bound().max(1e-9) }
    }
}

/// Mirrors `Table` in the shader.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PinUniform {
    pub slice: TableEntry,
    pub clip_from_table: Mat4,
    pub body_from_table: [Vec4; 3],
    pub position_from_table: [Vec4; 3],
    pub radii: Vec3,
    pub mesh_scale: f32,
    pub toward_star: Vec3,
    pub kept: f32,
    pub colour: Vec3,
    pub has_map: f32,
    pub pin_sides: f32,
    pub pin_top: f32,
    pub pin_height: f32,
    pub pins_across: f32,
    pub source: u32,
    pub is_flat: u32,
    pub texels: [f32; 2],
    pub gradient: [[f32; 4]; 6],
}

impl PinUniform {
    fn new(frame: &RenderFrame, lighting: &Lighting, table: &Table) -> Self {
        let (body, radius, plan) = (table.body, table.radius(frame), lighting.last_plan());
        let (id, look) = (frame.bodies[body].id, &frame.looks[body]);
        let receiver = plan.receiver(0, id, table.part).unwrap_or(ReceiverUniform::LIT);
        let number = plan.stars.iter().position(|&star| star == frame.bodies[table.star].id).unwrap_or(0);
        let slice =
            plan.slices_of(0, id, table.part).into_iter().find(|slice| slice.star == frame.bodies[table.star].id);
        let [sides, top] = match table.style {
            Style::Cubes => [4.0, 1.0],
            Style::Hexagons => [6.0, 1.0],
            Style::Spikes => [4.0, 0.0],
        };
        // Right, up and forward, and then reversed depth with the near plane at 0.05.
        let (forward, aspect) = (-table.eye.normalize(), table.size[0] as f32 / table.size[1] as f32);
        let (right, eye) = (forward.cross(Vec3::Z).normalize(), table.eye + Vec3::Z * 0.05);
        let row = |axis: Vec3| -> Vec4 { axis.extend(-axis.dot(eye)) };
        let zoom = 3.0 * (aspect / 1.25).min(1.0);
        let rows = [row(right) * zoom / aspect, row(right.cross(forward)) * zoom, Vec4::W * 0.05, row(forward)];
        let model = look.model.as_ref();
        let radii = if model.is_some() { glam::DVec3::ZERO } else { frame.radii(body) };
        let toward = (frame.position(table.star) - frame.position(body)).normalize_or_zero().as_vec3();

        Self {
            slice: match table.source {
                PinSource::Slice => slice.map_or(plan.entry(0), |slice| slice.picture),
                _ => bytemuck::cast::<_, [TableEntry; antumbra::MAX_STARS]>(receiver)[number],
            },
            clip_from_table: Mat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose(),
            body_from_table: columns(table.body_from_table),
            position_from_table: columns(DMat3::from_quat(frame.orientation(body)) * table.body_from_table * radius),
            radii: (radii / radius).as_vec3(),
            mesh_scale: model.map_or(0.0, |model| model.scale / radius) as f32,
            texels: slice.map_or([0; 2], |slice| slice.size).map(|part| part as f32),
            toward_star: toward,
            kept: table.kept,
            colour: look.reflectance,
            has_map: f32::from(look.maps.is_some()),
            pin_sides: sides,
            pin_top: top,
            pin_height: if table.source == PinSource::Body { 0.8 } else { 0.4 },
            pins_across: table.count as f32,
            source: table.source as u32,
            is_flat: u32::from(table.part == Part::Rings),
            gradient: GRADIENT,
        }
    }
}

pub struct Pins {
    layout: wgpu::BindGroupLayout,
    /// Capture of a globe, capture of a mesh, hold, filter, and the pins.
    pipelines: [wgpu::RenderPipeline; 5],
    sampler: wgpu::Sampler,
    blanks: [wgpu::TextureView; 2],
    capture: [wgpu::TextureView; 2],
    /// The last frame's, and the one before.
    pub held: [wgpu::TextureView; 2],
    /// The picture, and its colour and depth with four samples.
    targets: Option<[wgpu::TextureView; 3]>,
}

impl Pins {
    pub fn new(gpu: &Gpu) -> Self {
        let [flat, plain, array] = [(false, true), (false, false), (true, true)]
            .map(|(layered, filterable)| gpu::sampled(layered, filterable));
        let layout = gpu.layout("pins", &[uniform(None), FILTERING, flat, plain, array]);
        let (module, pipeline_layout) =
            (gpu.shader(Linkage::of("pins")), gpu.pipeline_layout("pins", &[Some(&layout)]));
        let spec = |fragment: &'static str, targets: &'static [TextureFormat]| -> PipelineSpec {
            PipelineSpec {
                label: fragment,
                layout: Some(&pipeline_layout),
                vertex: "whole",
                fragment: Some(fragment),
                targets,
                ..Default::default()
            }
        };
        let (half, solid) = (&[TextureFormat::Rgba16Float], Some(true));
        let (vertices, finest) = (&[VERTICES], [gpu::finest_format(&gpu.adapter)]);
        let pipelines = [
            PipelineSpec { writes_depth: solid, ..spec("capture_globe", half) },
            PipelineSpec {
                vertex: "place_mesh",
                vertices,
                triangles: true,
                writes_depth: solid,
                ..spec("capture_mesh", half)
            },
            PipelineSpec { targets: &finest, ..spec("hold", half) },
            spec("filter_source", half),
            PipelineSpec {
                vertex: "raise",
                triangles: true,
                writes_depth: solid,
                samples: 4,
                ..spec("shade", &[TextureFormat::Rgba8Unorm])
            },
        ];
        let field =
            |format: TextureFormat| -> wgpu::TextureView { gpu::view(&gpu.target("pins", [FIELD; 2], format, 1)) };
        Self {
            pipelines: pipelines.map(|spec| gpu.pipeline(&module, spec)),
            layout,
            sampler: gpu.sampler(wgpu::AddressMode::ClampToEdge),
            blanks: [1, 2].map(|layers| gpu.blank(layers)),
            capture: [TextureFormat::Rgba16Float, DEPTH].map(field),
            held: [finest[0]; 2].map(field),
            targets: None,
        }
    }

    /// Records the table after the frame's slices, and returns its picture.
    pub fn record(
        &mut self,
        renderer: &mut Renderer,
        encoder: &mut wgpu::CommandEncoder,
        frame: &RenderFrame,
        lighting: &Lighting,
        table: &Table,
    ) -> wgpu::TextureView {
        let (gpu, materials) = (&renderer.gpu, &mut renderer.scene_pass.materials);
        let block = PinUniform::new(frame, lighting, table);
        let buffer = gpu.buffer("pins", bytemuck::bytes_of(&block), wgpu::BufferUsages::UNIFORM);
        let [capture_globe, capture_mesh, hold, filter, pins] = &self.pipelines;
        let start = |pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, sources: [&wgpu::TextureView; 2]| {
            let atlas = lighting.atlas().map_or(&self.blanks[1], antumbra::Atlas::view);
            let textures = [sources[0], sources[1], atlas].map(BindingResource::TextureView);
            let resources = [buffer.as_entire_binding(), BindingResource::Sampler(&self.sampler)];
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &gpu.bind("pins", &self.layout, (0..).zip(resources.into_iter().chain(textures))),
                &[],
            );
        };

        let ([capture, capture_depth], blank) = (&self.capture, &self.blanks[0]);
        let look = &frame.looks[table.body];
        let map = look
            .maps
            .as_ref()
            .and_then(|maps| materials.maps.get(gpu, &MapRequest::new(maps, look.radii.x, 256.0)))
            .map(|[colour, _]| colour);
        let mut pass = begin_pass(encoder, ("pins: capture", None), &[Some(cleared(capture))], Some(capture_depth));
        if let Some(model) = &look.model {
            start(&mut pass, capture_mesh, [blank; 2]);
            materials.uploads.mesh(gpu, &model.geometry.vertices).bind(&mut pass);
            pass.draw_indexed(0..model.geometry.vertices.len() as u32, 0, 0..1);
        } else if look.is_globe() {
            start(&mut pass, capture_globe, [map.as_ref().unwrap_or(blank), blank]);
            pass.draw(0..4, 0..1);
        }
        drop(pass);

        self.held.swap(0, 1);
        let field = gpu::view(&gpu.target("pins", [table.count; 2], TextureFormat::Rgba16Float, 1));
        for (pipeline, held, target) in [(hold, &self.held[1], &self.held[0]), (filter, &self.held[0], &field)] {
            let mut pass = begin_pass(encoder, ("pins: hold and filter", None), &[Some(cleared(target))], None);
            start(&mut pass, pipeline, [capture, held]);
            pass.draw(0..4, 0..1);
        }

        let [width, height] = table.size;
        self.targets.take_if(|[picture, ..]| [picture.texture().width(), picture.texture().height()] != table.size);
        let [picture, colour, depth] = self.targets.get_or_insert_with(|| {
            let scratch = |format: TextureFormat| -> wgpu::Texture {
                gpu.texture("pins", [width, height, 1], format, 1, 4, wgpu::TextureUsages::RENDER_ATTACHMENT)
            };
            let format = TextureFormat::Rgba8Unorm;
            [gpu.target("pins", table.size, format, 1), scratch(format), scratch(DEPTH)]
                .map(|texture| gpu::view(&texture))
        });
        let colour = wgpu::RenderPassColorAttachment { resolve_target: Some(picture), ..cleared(colour) };
        let mut pass = begin_pass(encoder, ("pins", None), &[Some(colour)], Some(depth));
        start(&mut pass, pins, [&field, blank]);
        pass.draw(0..9 * block.pin_sides as u32, 0..table.count * table.count);
        picture.clone()
    }
}
