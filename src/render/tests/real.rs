//! Real eclipses, as they are drawn. Figures: Eclipse Predictions by Fred Espenak and Jean Meeus (NASA's GSFC).

use super::*;
use crate::{
    scene::view::{Aim, Stance},
    sky::shadow::place,
};

pub(super) fn solar_system(target: &str, time: &str, stance: Stance) -> Studio {
    let mut studio = Studio::new(Scene::load(None).unwrap(), Mode::Atlas);
    let target = studio.scene.find(target).unwrap();
    let aim = Some(Aim::Body(target));
    studio.show(&View { time: Some(time.parse().unwrap()), stance, aim, ..View::of(target) });
    studio
}

/// How far the middle of the drawn umbra is from a place, and its width, in km.
fn umbra(time: &str, latitude: f64, longitude: f64) -> (f64, f64) {
    let mut studio = solar_system("Earth", time, Stance::Ground { latitude, longitude, height: 400.0 });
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
    let mut studio = solar_system("Moon", "2019-01-21T05:12:00", Stance::Framed);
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
