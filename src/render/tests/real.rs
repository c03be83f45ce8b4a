//! Real eclipses, as they are drawn. Figures: Eclipse Predictions by Fred Espenak and Jean Meeus (NASA's GSFC).

use super::*;
use crate::{
    scene::view::{Aim, Viewpoint},
    sky::shadow::place,
};

pub(super) fn solar_system(target: &str, time: &str, viewpoint: Viewpoint) -> Studio {
    let mut studio = Studio::new(Scene::load(None).unwrap(), Mode::Atlas);
    let target = studio.scene.find(target).unwrap();
    let aim = Some(Aim::Body(target));
    studio.show(&View { time: Some(time.parse().unwrap()), viewpoint, aim, ..View::of(target) });
    studio
}

/// How far the middle of the drawn umbra is from a place, and its width, in km.
fn umbra(time: &str, latitude: f64, longitude: f64) -> (f64, f64) {
    let mut studio = solar_system("Earth", time, Viewpoint::Ground { latitude, longitude, height: 400.0 });
    let (light, earth) = (studio.light(), studio.shot.rig.target);
    let dark: Vec<DVec3> =
        studio.surfaces(&light).iter().filter(|(_, light)| light.y < 1e-4).map(|(hit, _)| hit.point).collect();
    let centre = dark.iter().sum::<DVec3>() / dark.len() as f64;
    let published = studio.scene.orientation(earth) * place(studio.scene.radii(earth), latitude, longitude, 0.0).0;
    (centre.distance(published), 2.0 * dark.iter().map(|point| point.distance(centre)).fold(0.0, f64::max))
}

#[test]
fn the_umbra_of_2024_falls_on_mexico() {
    let (off, width) = umbra("2024-04-08T18:17:20", 25.3, -104.1);
    assert!(off < 50.0 && (width - 198.0).abs() < 15.0, "{off}, {width}");
}

#[test]
fn the_core_of_the_hybrid_eclipse_of_2013_is_narrow() {
    let (off, width) = umbra("2013-11-03T12:46:28", 3.5, -11.7);
    assert!(off < 50.0 && (width - 58.0).abs() < 10.0, "{off}, {width}");
}

/// Measured: 5.2e-5 of the full Moon (Georgia Journal of Science 80(1), article 32).
#[test]
fn the_moon_of_2019_is_red_and_as_dim_as_it_was_measured() {
    let mut studio = solar_system("Moon", "2019-01-21T05:12:00", Viewpoint::Framed);
    let light = studio.light();
    let surfaces = studio.surfaces(&light);
    let mean = surfaces.iter().map(|(_, light)| light).sum::<DVec3>() / surfaces.len() as f64;
    let traced = super::air::refracted(&studio.scene, studio.scene.find("Earth").unwrap(), studio.shot.rig.target);

    assert!((middle(&light) / traced - 1.0).abs().max_element() < 0.06, "{} is not {traced}", middle(&light));
    // The air has no clouds, which hid a part of the real limb.
    assert!((1.0..2.0).contains(&(mean.y / 5.2e-5)) && mean.x > mean.y && mean.y > mean.z, "{mean}");

    // Refracted light comes from the star's side, like any other.
    let day = middle(&studio.colour());
    studio.shot.rig.eye *= -1.0;
    let night = middle(&studio.colour());
    assert!(day.x > 2.0 * day.y && night.x < 1e-3 * day.x && night.x < 1.5 * night.z, "{day}, {night}");
}

/// IMCCE: from Earth, Io's shadow was on Jupiter from 04:35 to 06:52. The light took 36 minutes.
#[test]
fn from_earth_a_shadow_on_jupiter_comes_with_its_light() {
    for (time, shaded) in [("04:20", false), ("04:55", true)] {
        let place = Viewpoint::Ground { latitude: 40.0, longitude: -80.0, height: 0.002 };
        let mut studio = solar_system("Earth", &format!("2015-01-24T{time}"), place);
        let [jupiter, callisto] = ["Jupiter", "Callisto"].map(|name| studio.scene.find(name).unwrap());
        studio.scene.set_casts(callisto, false);
        (studio.shot.rig.aim, studio.shot.rig.fov) = (Aim::Body(jupiter), 0.014_f64.to_radians());
        let light = studio.light();
        let surfaces = studio.surfaces(&light);
        assert_eq!(surfaces.iter().any(|(hit, light)| hit.body == jupiter && light.y < 0.5), shaded, "{time}");
    }
}

/// From Honolulu, the transit of 2012 began at 22:10:13 and Venus was wholly on the Sun at 22:27:55, by JPL's DE421.
#[test]
fn a_planet_in_transit_is_drawn_on_the_sun_when_it_was_seen_there() {
    for (time, side) in [("22:10:13", 1.0), ("22:27:55", -1.0)] {
        let place = Viewpoint::Ground { latitude: 21.31, longitude: -157.86, height: 0.002 };
        let Studio { mut scene, shot, .. } = solar_system("Earth", &format!("2012-06-05T{time}"), place);
        scene.advance_for(shot.time, &shot.rig);
        let [(sun, large), (venus, small)] = ["Sun", "Venus"].map(|name| {
            let body = scene.find(name).unwrap();
            let offset = scene.offset(&shot.rig.eye(&scene, [9, 9]), body);
            (offset.normalize(), scene.size(body) / offset.length())
        });
        // It moves by an arcsecond in 20 s.
        assert!((sun.distance(venus) - large - side * small).abs().to_degrees() * 3600.0 < 1.0, "{time}");
    }
}
