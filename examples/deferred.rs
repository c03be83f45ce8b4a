//! A deferred renderer, whose lighting pass knows positions and no bodies. It writes `antumbra-deferred.png`.
//!
//! Two moons shade a planet, and a cloud of dust that the same pass marches through.

mod common;

use std::f32::consts::PI;

use antumbra::{Body, Camera, Frame, Search, Settings, ShadowTable, Shape, Star};
use common::{Picture, Result, SIZE};
use glam::{DVec3, Vec2, Vec3, Vec4};

const SUN: DVec3 = DVec3::X;
/// Centre and radius, then colour.
const GLOBES: [[Vec4; 2]; 3] = [
    [Vec4::new(0.0, 0.0, 0.0, 1.0), Vec4::new(0.2, 0.45, 0.8, 1.0)],
    [Vec4::new(3.4, -0.4, 0.2, 0.16), Vec4::new(0.7, 0.7, 0.65, 1.0)],
    [Vec4::new(3.9, -0.5, 0.33, 0.09), Vec4::new(0.8, 0.55, 0.25, 1.0)],
];
const DUST: Vec4 = Vec4::new(2.1, -0.4, 0.2, 0.6);

const SURFACES: &str = "
struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) colour: vec4f,
}

@vertex
fn place(@builtin(instance_index) index: u32, @location(0) corner: vec3f, @location(1) globe: vec4f, @location(2) colour: vec4f) -> Surface {
    let from_eye = globe.xyz + corner * globe.w - EYE;
    return Surface(project(from_eye), from_eye, corner, vec4(colour.rgb, f32(index + 2u)));
}

@fragment
fn store(surface: Surface) -> Targets {
    return Targets(surface.colour, vec4(surface.from_eye, max(dot(normalize(surface.normal), SUN), 0.0)));
}";

const LIGHTING: &str = "
@group(1) @binding(0) var colours: texture_2d<f32>;
@group(1) @binding(1) var positions: texture_2d<f32>;

struct Pixel { @builtin(position) clip: vec4f, @location(0) ray: vec3f, @location(1) dust: vec4f }

@vertex
fn cover(@location(0) ray: vec3f, @location(1) dust: vec4f) -> Pixel {
    return Pixel(project(ray), ray, dust - vec4(EYE, 0.0));
}

@fragment
fn shade(pixel: Pixel) -> Targets {
    let colour = textureLoad(colours, vec2u(pixel.clip.xy), 0);
    let surface = textureLoad(positions, vec2u(pixel.clip.xy), 0);
    // The camera, the star, and the position.
    let light = antumbra_shadow_at(0u, 0u, surface.xyz);
    var seen = colour.rgb * (light * surface.w + 0.01);

    let ray = normalize(pixel.ray);
    let middle = dot(ray, pixel.dust.xyz);
    let half = sqrt(max(pixel.dust.w * pixel.dust.w - dot(pixel.dust.xyz, pixel.dust.xyz) + middle * middle, 0.0));
    for (var step = 0.5; step < 32.0 && half > 0.0; step += 1.0) {
        let at = ray * (middle + half * (step / 16.0 - 1.0));
        let density = 1.0 - distance(at, pixel.dust.xyz) / pixel.dust.w;
        seen += vec3(0.06, 0.045, 0.03) * density * half * antumbra_shadow_at(0u, 0u, at);
    }
    return Targets(vec4(seen, colour.a), vec4(surface.xyz, light.g));
}";

/// The triangles of a unit sphere with this many rows.
fn ball(rows: u32) -> Vec<Vec3> {
    let corner = |row: u32, column: u32| -> Vec3 {
        let [polar, around] = [row, column].map(|step| step as f32 * PI / rows as f32);
        (Vec2::from_angle(around) * polar.sin()).extend(polar.cos())
    };
    let quad = |cell: u32| -> [Vec3; 6] {
        [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]
            .map(|(y, x)| corner(cell / (2 * rows) + y, cell % (2 * rows) + x))
    };
    (0..2 * rows * rows).flat_map(quad).collect()
}

fn world() -> (Vec<Body>, Camera) {
    let body = |id: u64, at: Vec4, shape: fn(f64) -> Shape| -> Body {
        Body::new(id, at.truncate().as_dvec3().into(), shape(at.w.into()))
    };
    let mut bodies = vec![Body::new(0, SUN.into(), Shape::distant(0.025)).with_star(Star::default())];
    bodies.extend((1..).zip(GLOBES).map(|(id, [at, _])| body(id, at, Shape::sphere)));
    // Light is found only within receivers, so the dust is one.
    bodies.push(body(9, DUST, Shape::receiver));
    (bodies, Camera::new([5.0, -5.0, 1.0], [-3.1, 4.8, -0.9], [0.0, 0.0, 1.0], 0.5, SIZE))
}

fn render(bodies: &[Body], camera: Camera) -> Result<Picture> {
    let (device, queue) = common::open()?;
    let mut shadows = ShadowTable::new(&device, Settings::default(), Search::ByPosition)?;
    let sample_type = wgpu::TextureSampleType::Float { filterable: false };
    let ty = wgpu::BindingType::Texture { sample_type, view_dimension: Default::default(), multisampled: false };
    let entries = &[0, 1].map(|binding| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::FRAGMENT,
        ty,
        count: None,
    });
    let layout = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let view = common::view_wgsl(&camera, SUN);
    let surfaces = common::pipeline(&device, &(view.clone() + SURFACES), &[]);
    let source = ShadowTable::wgsl(0) + &view + LIGHTING;
    let lighting = common::pipeline(&device, &source, &[Some(shadows.layout()), Some(layout)]);

    // A game does the rest in every frame.
    let mut encoder = device.create_command_encoder(&Default::default());
    shadows.prepare(&device, &queue, &mut encoder, &Frame::new(0.0, bodies, &[camera]))?;

    let ball = ball(128);
    let (mut pass, stored) = common::begin(&device, &mut encoder, &ball, &GLOBES);
    pass.set_pipeline(&surfaces);
    pass.draw(0..ball.len() as u32, 0..GLOBES.len() as u32);
    drop(pass);

    let entries = &[0, 1].map(|binding| wgpu::BindGroupEntry {
        binding,
        resource: wgpu::BindingResource::TextureView(&stored[binding as usize]),
    });
    let stored = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
    // One triangle across the whole view.
    let ahead = DVec3::from(camera.forward).normalize().as_vec3();
    let (across, along) = ahead.any_orthonormal_pair();
    let rays = [across * 4.0 - along * 2.0, along * 4.0, -across * 4.0 - along * 2.0].map(|aside| ahead + aside);
    let (mut pass, targets) = common::begin(&device, &mut encoder, &rays, &[[DUST; 2]]);
    pass.set_pipeline(&lighting);
    pass.set_bind_group(0, shadows.group(), &[]);
    pass.set_bind_group(1, &stored, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    common::finish(&device, &queue, encoder, targets)
}

fn main() -> Result<()> {
    let (bodies, camera) = world();
    common::save(&render(&bodies, camera)?, "antumbra-deferred.png")
}

#[test]
fn every_pixel_has_the_light_of_the_reference() {
    let (bodies, camera) = world();
    let by_day = |place: usize, point: DVec3| (point - DVec3::from(bodies[place].position)).normalize().dot(SUN) > 0.1;
    let counts = common::check(&render(&bodies, camera).unwrap(), &bodies, &camera, by_day);
    assert!(counts.iter().all(|&count| count > 10), "{counts:?}");
}
