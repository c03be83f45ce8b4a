//! Render pipelines and passes from the few things in which ours differ.

use wgpu::TextureFormat;

use super::{gpu::Gpu, timing::Stamps};

/// Reversed: 1 is near, and 0 is infinitely far.
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// What differs between our render pipelines.
#[derive(Default)]
pub struct PipelineSpec<'a> {
    pub label: &'a str,
    pub layout: Option<&'a wgpu::PipelineLayout>,
    pub vertex: &'a str,
    pub fragment: Option<&'a str>,
    pub vertices: &'a [wgpu::VertexBufferLayout<'a>],
    /// A list of triangles, and not a strip.
    pub triangles: bool,
    pub cull_mode: Option<wgpu::Face>,
    pub targets: &'a [TextureFormat],
    pub blend: Option<wgpu::BlendState>,
    /// `None` without a depth test.
    pub writes_depth: Option<bool>,
    pub samples: u32,
}

impl Gpu {
    pub fn pipeline(&self, module: &wgpu::ShaderModule, spec: PipelineSpec) -> wgpu::RenderPipeline {
        let target = |&format: &TextureFormat| {
            Some(wgpu::ColorTargetState { format, blend: spec.blend, write_mask: wgpu::ColorWrites::ALL })
        };
        let targets: Vec<Option<wgpu::ColorTargetState>> = spec.targets.iter().map(target).collect();
        let topology =
            if spec.triangles { wgpu::PrimitiveTopology::TriangleList } else { wgpu::PrimitiveTopology::TriangleStrip };
        let buffers: Vec<Option<wgpu::VertexBufferLayout>> = spec.vertices.iter().cloned().map(Some).collect();
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(spec.label),
            layout: spec.layout,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(spec.vertex),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            fragment: spec.fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState { topology, cull_mode: spec.cull_mode, ..Default::default() },
            depth_stencil: spec.writes_depth.map(|writes| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(writes),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: spec.samples.max(1), ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

/// An attachment that starts black and clear.
pub fn cleared(view: &wgpu::TextureView) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

/// Begins a pass with a label and perhaps timestamps. The depth attachment starts infinitely far.
pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    (label, stamps): (&str, Option<Stamps>),
    color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    // Only a depth map is read afterwards.
    let store = if color_attachments.is_empty() { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard };
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    let depth_stencil_attachment =
        depth.map(|view| wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments,
        depth_stencil_attachment,
        timestamp_writes: stamps.as_ref().map(Stamps::render),
        ..Default::default()
    })
}

/// An attachment that keeps what it holds.
pub fn loaded(view: &wgpu::TextureView) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { ops, ..cleared(view) }
}
