//! A complete wgpu renderer with its own device, camera, meshes and shader. It writes `antumbra-host.png`.
//!
//! Everything that it does for shadows is marked `// shadows`, here and in `host.wgsl`.

use std::f32::consts::PI;

use antumbra::{Body, Camera, Frame, Part, Settings, Shadows, Shape, Star}; // shadows
use glam::{Vec2, Vec3, Vec4};
use wgpu::util::DeviceExt;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIZE: [u32; 2] = [1280, 720];
const COLOUR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const EYE: Vec3 = Vec3::new(4.2, -2.4, 1.0);
const FOV: f32 = 0.6;
const SUN: Vec4 = Vec4::new(1000.0, 0.0, 0.0, 30.0);
/// Centre and radius, then colour.
const GLOBES: [[Vec4; 2]; 4] = [
    [Vec4::new(0.0, 0.0, 0.0, 1.0), Vec4::new(0.2, 0.45, 0.8, 1.0)],
    [Vec4::new(2.0, -0.3, 0.25, 0.16), Vec4::new(0.7, 0.7, 0.65, 1.0)],
    [Vec4::new(2.6, -0.45, 0.35, 0.1), Vec4::new(0.8, 0.55, 0.25, 1.0)],
    [Vec4::new(3.0, -0.55, -0.25, 0.04), Vec4::new(0.8, 0.3, 0.2, 1.0)],
];

fn main() -> Result<()> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

    let mut shadows = Shadows::new(&device, Settings::default())?; // shadows
    let source = Shadows::wgsl(1) + include_str!("host.wgsl"); // shadows
    let (pipeline, view_group) = pipeline(&device, &source, shadows.layout()); // shadows
    let (ball, globes) = (ball(), GLOBES);
    let buffers = [bytemuck::cast_slice(&ball), bytemuck::cast_slice(&globes)]
        .map(|contents| buffer(&device, contents, wgpu::BufferUsages::VERTEX));
    let [picture, depth] = [COLOUR, DEPTH].map(|format| target(&device, format));

    // A game does the rest in every frame.
    let mut encoder = device.create_command_encoder(&Default::default());
    let wide = |vector: Vec3| -> [f64; 3] { vector.as_dvec3().into() }; // shadows
    let body = |id: u64, at: Vec4| -> Body { Body::new(id, wide(at.truncate()), Shape::sphere(at.w.into())) }; // shadows
    let mut bodies: Vec<Body> = (0..).zip(globes).map(|(id, [at, _])| body(id, at)).collect(); // shadows
    bodies.push(body(99, SUN).with_star(Star::default())); // shadows
    let camera = Camera::new(wide(EYE), wide(-EYE), wide(Vec3::Z), FOV.into(), SIZE); // shadows
    shadows.prepare(&device, &queue, &mut encoder, &Frame::new(0.0, &bodies, &[camera]))?; // shadows

    let mut pass = begin(&mut encoder, &picture, &depth);
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &view_group, &[]);
    pass.set_vertex_buffer(0, buffers[0].slice(..));
    pass.set_vertex_buffer(1, buffers[1].slice(..));
    for id in 0..globes.len() as u32 {
        shadows.bind(&mut pass, 1, 0, id.into(), Part::Solid); // shadows
        pass.draw(0..ball.len() as u32, id..id + 1);
    }
    drop(pass);
    save(&device, &queue, encoder, picture.texture(), "antumbra-host.png")
}

/// The triangles of a unit sphere.
fn ball() -> Vec<Vec3> {
    let corner = |row: u32, column: u32| -> Vec3 {
        let [polar, around] = [row, column].map(|step| step as f32 * PI / 64.0);
        (Vec2::from_angle(around) * polar.sin()).extend(polar.cos())
    };
    let quad = |cell: u32| -> [Vec3; 6] {
        [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(y, x)| corner(cell / 128 + y, cell % 128 + x))
    };
    (0..64 * 128).flat_map(quad).collect()
}

fn buffer(device: &wgpu::Device, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

fn target(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// The pipeline, and its first bind group, which holds the camera and the Sun.
fn pipeline(
    device: &wgpu::Device,
    source: &str,
    shadow_layout: &wgpu::BindGroupLayout, // shadows
) -> (wgpu::RenderPipeline, wgpu::BindGroup) {
    let (forward, zoom) = (-EYE.normalize(), 1.0 / (FOV / 2.0).tan());
    let right = forward.cross(Vec3::Z).normalize();
    let row = |axis: Vec3| -> Vec4 { axis.extend(-axis.dot(EYE)) };
    let aspect = SIZE[0] as f32 / SIZE[1] as f32;
    let view = [row(right) * zoom / aspect, row(right.cross(forward)) * zoom, Vec4::W * 0.01, row(forward), SUN];
    let view = buffer(device, bytemuck::cast_slice(&view), wgpu::BufferUsages::UNIFORM);
    let ty = wgpu::BindingType::Buffer { ty: Default::default(), has_dynamic_offset: false, min_binding_size: None };
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entries = &[wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty, count: None }];
    let layout = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: view.as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });

    let bind_group_layouts = &[Some(layout), Some(shadow_layout)]; // shadows
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let buffers = &[
        Some(wgpu::VertexBufferLayout {
            array_stride: 12,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3],
        }),
        Some(wgpu::VertexBufferLayout {
            array_stride: 32,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![1 => Float32x4, 2 => Float32x4],
        }),
    ];
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(COLOUR.into())],
        }),
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    (pipeline, group)
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
    let depth_ops = Some(Default::default());
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// Submits the frame, and writes it to a file.
fn save(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    mut encoder: wgpu::CommandEncoder,
    picture: &wgpu::Texture,
    path: &str,
) -> Result<()> {
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = &buffer(device, &vec![0; (4 * SIZE[0] * SIZE[1]) as usize], usage);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE[0]), ..Default::default() };
    encoder.copy_texture_to_buffer(
        picture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        picture.size(),
    );
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., |_| ());
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    image::save_buffer(path, &buffer.get_mapped_range(..)?, SIZE[0], SIZE[1], image::ColorType::Rgba8)?;
    println!("{path}");
    Ok(())
}
