//! Terrain in the library, and the contacts that the Moon's gives.

use antumbra::{Body, LightMeter, LimbDarkening, Part, Reference, Sensor, Shape, Star, Terrain};
use glam::DVec3;

use crate::program::*;

/// A globe of 1,000 with a ridge 5 high along the meridian of one column.
fn ridge() -> Terrain {
    let levels = (0..360 * 180).map(|cell| u16::MAX * u16::from(cell % 360 == 180)).collect();
    Terrain::new([1000.0; 2], 360, levels, [0.0, 5.0]).unwrap()
}

fn on_equator(longitude: f64, radius: f64) -> DVec3 {
    glam::DVec2::from_angle(longitude.to_radians()).extend(0.0) * radius
}

#[test]
fn a_ridge_hides_a_star_as_a_straight_edge_does() {
    let (point, crest) = (on_equator(-2.5, 1000.0), on_equator(0.5, 1005.0));
    for lift in [-1.2, -0.5, 0.0, 0.3, 1.2_f64] {
        let toward = glam::DQuat::from_rotation_z(-lift * 0.005) * (crest - point);
        let bodies = [
            Body::new(0, toward.into(), Shape::distant(0.005)).with_star(Star::new(LimbDarkening::Linear(0.0))),
            Body::new(1, [0.0; 3], Shape::terrain(&ridge(), 0.0)),
        ];
        let t = lift.clamp(-1.0, 1.0);
        let expected = 0.5 + (t.asin() + t * (1.0 - t * t).sqrt()) / std::f64::consts::PI;
        let traced = Reference::new(&bodies, None)
            .unwrap()
            .with_rays(2048)
            .light(0, point.into(), Some((1, Part::Solid)))
            .unwrap()[1];
        let sensors = [Sensor::at(point.into()), Sensor::on(1, Part::Solid, point.into())];
        let metered = LightMeter::new(None).unwrap().light(&bodies, 0, &sensors).unwrap();
        for light in [traced, metered[0][1], metered[1][1]] {
            assert!((light - expected).abs() < 0.015, "{lift}: {light} is not {expected}");
        }
    }
}

#[test]
fn rays_and_limbs_find_the_ridge() {
    let down = ridge().hit(on_equator(0.5, 3000.0).into(), on_equator(0.5, -2.0).into()).unwrap();
    assert!((down - 997.5).abs() < 1e-4 && ridge().hit([0.0, 0.0, 1006.0], [1.0, 0.0, 0.0]).is_none());
    let limb = ridge().skyline(on_equator(90.5, 1e9).into(), 360).into_iter().map(DVec3::from);
    let (ridged, plain): (Vec<_>, Vec<_>) = limb.filter(|point| point.x.abs() > 500.0).partition(|point| point.x > 0.0);
    assert!(ridged.len() > 100 && ridged.iter().all(|point| point.length() > 1004.5));
    assert!(plain.iter().all(|point| (point.length() - 1000.0).abs() < 1e-6));
}

#[test]
fn a_terrain_that_makes_no_sense_is_refused() {
    for (columns, count, heights) in
        [(0, 4, [0.0, 1.0]), (3, 4, [0.0, 1.0]), (2, 4, [1.0, 0.0]), (2, 4, [-9.5, 0.0]), (2, 4, [0.0, f64::NAN])]
    {
        assert!(Terrain::new([10.0; 2], columns, vec![0; count], heights).is_err());
    }
    let folder = Folder::new();
    image::GrayImage::new(4, 2).save(folder.path("grey.png")).unwrap();
    image::RgbImage::from_pixel(4, 2, image::Rgb([255, 0, 0])).save(folder.path("red.png")).unwrap();
    for (keys, cause) in [
        ("image = 'grey.png', lowest_km = 2, highest_km = 1", "lowest_km (2) is above its highest_km (1)"),
        ("image = 'red.png', lowest_km = 0, highest_km = 1", "red.png: it is in colour"),
        ("image = 'scene.toml', lowest_km = 0, highest_km = 1", "not a whole PNG"),
        ("image = 'grey.png'", "needs lowest_km and highest_km"),
    ] {
        folder.write("bad.toml", format!("[[body]]\nname = 'a'\nradius_km = 9\nterrain = {{ {keys} }}"));
        assert_fails(folder.command("casters bad.toml").output(), 2, &["bad.toml:4", cause]);
    }
}

/// The times are those of NASA's Scientific Visualization Studio, which allow for the limb.
#[test]
fn second_and_third_contact_follow_the_moons_limb() {
    for (day, place, times) in [
        ("2023-10-14", "36.4920,-110.0492,2108", ["16:30:29", "16:33:31"]),
        ("2023-10-14", "34.7242,-106.3008,2083", ["16:35:20", "16:39:55"]),
        ("2024-04-08", "44.3700,-72.5501,376", ["19:27:19", "19:29:38"]),
        ("2024-04-08", "41.4426,-81.4717,301", ["19:14:05", "19:17:45"]),
    ] {
        let found = Folder::new().json(&format!("eclipses --at={place} --from {day} --to {day}"));
        for (field, time) in ["total_start", "total_end"].into_iter().zip(times) {
            let seconds =
                |clock: &str| clock[..8].split(':').fold(0, |sum, part| 60 * sum + part.parse::<i32>().unwrap());
            assert!((seconds(&found[0][field].as_str().unwrap()[11..]) - seconds(time)).abs() <= 2, "{day}: {found}");
        }
    }
}
