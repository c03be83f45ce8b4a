//! Bodies and cameras that the library's tests share. Lengths are km, and the Sun is at +X.

use antumbra::{Body, Camera, Shape, Star};
use glam::DVec3;

pub const AU: f64 = 149_597_870.7;
pub const SUN_RADIUS: f64 = 695_700.0;

pub fn sun() -> Body {
    ball(0, [AU, 0.0, 0.0], SUN_RADIUS).with_star(Star::default())
}

pub fn ball(id: u64, position: [f64; 3], radius: f64) -> Body {
    Body::new(id, position, Shape::sphere(radius))
}

/// The Sun, Earth at the origin, and the Moon between them.
pub fn eclipse() -> Vec<Body> {
    vec![sun(), ball(1, [0.0; 3], 6378.0), ball(2, [362_000.0, 0.0, 0.0], 1737.4)]
}

pub fn camera(eye: [f64; 3], aim: [f64; 3], fov: f64) -> Camera {
    Camera::new(eye, (DVec3::from(aim) - DVec3::from(eye)).into(), [0.01, 0.0, 1.0], fov, [640, 480])
}

/// In the cube from -1 to 1.
pub fn scatter(rng: &mut fastrand::Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

/// Moves a body under a steady acceleration.
pub fn push(body: &mut Body, acceleration: DVec3, seconds: f64) {
    let velocity = DVec3::from(body.velocity);
    body.position = (DVec3::from(body.position) + (velocity + acceleration * seconds / 2.0) * seconds).into();
    body.velocity = (velocity + acceleration * seconds).into();
}

pub fn is_every_pair(pairs: &[antumbra::Pair], bodies: &[Body], light_speed: Option<f64>) -> bool {
    let found = pairs.iter().map(|pair| [pair.star, pair.receiver, pair.caster]);
    found.eq(crate::brute_force::pairs(bodies, light_speed))
}

/// One device with the default limits, for all tests.
pub fn device() -> (wgpu::Device, wgpu::Queue) {
    static DEVICE: std::sync::LazyLock<(wgpu::Device, wgpu::Queue)> = std::sync::LazyLock::new(|| {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).expect("an adapter");
        pollster::block_on(adapter.request_device(&Default::default())).unwrap()
    });
    DEVICE.clone()
}
