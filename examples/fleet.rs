//! Ten thousand ships in a moon's shadow, in one draw. It writes `antumbra-fleet.png`.

mod common;

use antumbra::{Body, Camera, Frame, Search, Settings, ShadowTable, Shape, Star};
use common::{Picture, Result, SIZE};
use glam::{DVec3, Vec3, Vec4};

const SUN: DVec3 = DVec3::new(0.3, 0.2, 1.0);
const SHIPS: u32 = 10_000;
/// The star and the moon come before the ships.
const FIRST_SHIP: usize = 2;
const SHIP_RADIUS: f32 = 0.5;

const SHADER: &str = "
struct Hull {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) @interpolate(flat) body: u32,
    @location(2) colour: vec3f,
}

@vertex
fn place(@location(0) corner: vec3f, @location(1) ship: vec4f, @location(2) colour: vec4f) -> Hull {
    let from_eye = ship.xyz + corner - EYE;
    return Hull(project(from_eye), from_eye, u32(ship.w), colour.rgb);
}

@fragment
fn shade(hull: Hull) -> Targets {
    let normal = normalize(cross(dpdy(hull.from_eye), dpdx(hull.from_eye)));
    // The camera, the body's place in the frame, its part, and the star.
    let light = antumbra_shadow_on(0u, hull.body, ANTUMBRA_SOLID, 0u, hull.from_eye);
    let colour = hull.colour * (light * max(dot(normal, SUN), 0.0) + 0.01);
    return Targets(vec4(colour, f32(hull.body + 1u)), vec4(hull.from_eye, light.g));
}";

fn world() -> (Vec<Body>, Camera) {
    let mut bodies = vec![
        Body::new(0, SUN.into(), Shape::distant(0.01)).with_star(Star::default()),
        Body::new(1, (SUN * 900.0).into(), Shape::sphere(20.0)),
    ];
    bodies.extend((0..SHIPS).map(|ship| {
        let [x, y] = [ship % 125, ship / 125].map(f64::from);
        let position = [x - 62.0 + 0.5 * (y % 2.0), y - 40.0, (0.2 * x).sin() + (0.15 * y).cos()];
        let mut body = Body::new(u64::from(ship) + 2, position, Shape::receiver(SHIP_RADIUS.into()));
        body.casts_shadow = false;
        body
    }));
    (bodies, Camera::new([0.0, -62.0, 42.0], [0.0, 54.0, -42.0], [0.0, 0.0, 1.0], 0.75, SIZE))
}

fn render(bodies: &[Body], camera: Camera) -> Result<Picture> {
    let (device, queue) = common::open()?;
    let mut shadows = ShadowTable::new(&device, Settings::default(), Search::ByBody)?;
    let source = ShadowTable::wgsl(0) + &common::view_wgsl(&camera, SUN) + SHADER;
    let pipeline = common::pipeline(&device, &source, &[Some(shadows.layout())]);

    // An instance carries only its body's place, which does not change from frame to frame.
    let instance = |(place, body): (usize, &Body)| -> [Vec4; 2] {
        [DVec3::from(body.position).as_vec3().extend(place as f32), Vec4::new(0.75, 0.8, 0.9, 1.0)]
    };
    let instances: Vec<[Vec4; 2]> = bodies.iter().enumerate().skip(FIRST_SHIP).map(instance).collect();
    let [nose, left, right, fin] = [[0.0, 1.0, 0.0], [-0.7, -0.7, 0.0], [0.7, -0.7, 0.0], [0.0, -0.5, 0.4]];
    let dart = [nose, left, fin, nose, fin, right, left, right, fin].map(|corner| Vec3::from(corner) * SHIP_RADIUS);

    // A game does the rest in every frame.
    let mut encoder = device.create_command_encoder(&Default::default());
    shadows.prepare(&device, &queue, &mut encoder, &Frame::new(0.0, bodies, &[camera]))?;
    let (mut pass, targets) = common::begin(&device, &mut encoder, &dart, &instances);
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, shadows.group(), &[]);
    pass.draw(0..dart.len() as u32, 0..SHIPS);
    drop(pass);
    common::finish(&device, &queue, encoder, targets)
}

fn main() -> Result<()> {
    let (bodies, camera) = world();
    common::save(&render(&bodies, camera)?, "antumbra-fleet.png")
}

#[test]
fn every_ship_has_the_light_of_the_reference() {
    let (bodies, camera) = world();
    let counts = common::check(&render(&bodies, camera).unwrap(), &bodies, &camera, |_, _| true);
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}
