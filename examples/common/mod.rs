//! What the fleet and the deferred example share. None of it is about shadows.

use antumbra::Camera;
use glam::{DVec3, Vec3, Vec4};
use wgpu::util::DeviceExt;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub const SIZE: [u32; 2] = [1280, 720];
const FLOATS: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A pass's two targets. The first has the colour, with the place of the body plus 1 in alpha. The second has the
/// position from the camera, with the green light in alpha.
pub type Picture = [Vec<Vec4>; 2];

pub fn open() -> Result<(wgpu::Device, wgpu::Queue)> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    Ok(pollster::block_on(adapter.request_device(&Default::default()))?)
}

/// WGSL for a camera and a star that never move: `project(position)`, `EYE`, `SUN` and the struct `Targets`.
pub fn view_wgsl(camera: &Camera, sun: DVec3) -> String {
    let (forward, zoom) = (DVec3::from(camera.forward).normalize(), (camera.fov / 2.0).tan().recip());
    let right = forward.cross(camera.up.into()).normalize();
    let vectors = [right * zoom * f64::from(SIZE[1]) / f64::from(SIZE[0]), right.cross(forward) * zoom, forward];
    let vector = |DVec3 { x, y, z }: DVec3| -> String { format!("vec3f({x:?}, {y:?}, {z:?})") };
    let ([x, y, w], eye, sun) = (vectors.map(vector), vector(camera.position.into()), vector(sun.normalize()));
    format!(
        "const EYE: vec3f = {eye};\nconst SUN: vec3f = {sun};
        struct Targets {{ @location(0) colour: vec4f, @location(1) position: vec4f }}
        fn project(at: vec3f) -> vec4f {{ return vec4(dot(at, {x}), dot(at, {y}), 0.01, dot(at, {w})); }}\n"
    )
}

pub fn buffer<T: bytemuck::Pod>(device: &wgpu::Device, items: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let contents = bytemuck::cast_slice(items);
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

/// Its shader takes a corner at location 0, and two vectors of each instance at 1 and 2.
pub fn pipeline(
    device: &wgpu::Device,
    source: &str,
    groups: &[Option<&wgpu::BindGroupLayout>],
) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: groups, ..Default::default() };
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
    let targets = &[Some(FLOATS.into()), Some(FLOATS.into())];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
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
    })
}

/// Begins a pass into two new targets, with these corners and instances.
pub fn begin<'a>(
    device: &wgpu::Device,
    encoder: &'a mut wgpu::CommandEncoder,
    corners: &[Vec3],
    instances: &[[Vec4; 2]],
) -> (wgpu::RenderPass<'a>, [wgpu::TextureView; 2]) {
    let [first, second, depth] = [FLOATS, FLOATS, DEPTH].map(|format| {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                | wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    });
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[&first, &second].map(|view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })
        }),
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth,
            depth_ops: Some(Default::default()),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_vertex_buffer(0, buffer(device, corners, wgpu::BufferUsages::VERTEX).slice(..));
    pass.set_vertex_buffer(1, buffer(device, instances, wgpu::BufferUsages::VERTEX).slice(..));
    (pass, [first, second])
}

/// Submits the frame, and waits for it.
pub fn finish(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    mut encoder: wgpu::CommandEncoder,
    targets: [wgpu::TextureView; 2],
) -> Result<Picture> {
    let [first, second] = targets.map(|target| {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = buffer(device, &vec![Vec4::ZERO; (SIZE[0] * SIZE[1]) as usize], usage);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(16 * SIZE[0]), ..Default::default() };
        let (from, to) = (target.texture(), wgpu::TexelCopyBufferInfo { buffer: &buffer, layout });
        encoder.copy_texture_to_buffer(from.as_image_copy(), to, from.size());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| ());
        buffer
    });
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok([first.get_mapped_range(..)?, second.get_mapped_range(..)?].map(|bytes| bytemuck::pod_collect_to_vec(&bytes)))
}

pub fn save([colours, _]: &Picture, path: &str) -> Result<()> {
    let bytes: Vec<u8> =
        colours.iter().flat_map(|pixel| (pixel.truncate().powf(1.0 / 2.2) * 255.0).as_u8vec3().to_array()).collect();
    image::save_buffer(path, &bytes, SIZE[0], SIZE[1], image::ColorType::Rgb8)?;
    println!("{path}");
    Ok(())
}

/// Holds a sample of the pixels against the reference, and counts those that are dark, dim and lit.
#[cfg(test)]
pub fn check(
    [colours, positions]: &Picture,
    bodies: &[antumbra::Body],
    camera: &Camera,
    wanted: impl Fn(usize, DVec3) -> bool,
) -> [usize; 3] {
    let mut counts = [0; 3];
    let casting: Vec<_> = bodies.iter().filter(|body| body.casts_shadow).cloned().collect();
    let reference = antumbra::Reference::new(&casting, None).unwrap().with_rays(2048);
    for (colour, position) in colours.iter().zip(positions).step_by(53).filter(|(colour, _)| colour.w > 0.0) {
        let (place, point) = (colour.w as usize - 1, DVec3::from(camera.position) + position.truncate().as_dvec3());
        if wanted(place, point) {
            let on = bodies[place].casts_shadow.then_some((bodies[place].id, antumbra::Part::Solid));
            let truth = reference.light(0, point.into(), on).unwrap()[1];
            assert!(
                (f64::from(position.w) - truth).abs() < 0.01,
                "body {place} at {point}: {} is not {truth}",
                position.w
            );
            counts[usize::from(truth > 0.01) + usize::from(truth > 0.99)] += 1;
        }
    }
    counts
}
