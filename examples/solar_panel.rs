//! The light on a ship's solar panels as it passes into Earth's night. It needs no GPU.

use antumbra::{Body, Reference, Shape, Star};

const SUN: u64 = 0;
const ORBIT_KM: f64 = 6800.0;
const PERIOD_S: f64 = 5580.0;
const PANEL_WATTS: f64 = 4000.0;

fn main() -> Result<(), antumbra::Error> {
    let bodies = [
        Body::new(SUN, [1.496e8, 0.0, 0.0], Shape::sphere(695_700.0)).with_star(Star::default()),
        Body::new(1, [0.0; 3], Shape::ellipsoid(6378.1, 6356.8)),
    ];
    // A few hundred rays are good to 1%, and take microseconds.
    let reference = Reference::new(&bodies, None)?.with_rays(512);
    for second in 1704..1718 {
        let (sin, cos) = (f64::from(second) / PERIOD_S * std::f64::consts::TAU).sin_cos();
        let [_, green, _] = reference.light(SUN, [ORBIT_KM * cos, ORBIT_KM * sin, 0.0], None)?;
        println!("{second} s: {:4.0} W", PANEL_WATTS * green);
    }
    Ok(())
}
