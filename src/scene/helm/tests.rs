//! Flights against their closed forms.

use std::f64::consts::PI;

use glam::DVec3;
use hecs::Entity;

use super::components::{Controls, Dynamics};
use crate::{
    scene::{tests::parse, view::HelmStart, world::Scene},
    sky::conic::{Conic, GRAVITY},
};

const GM: f64 = GRAVITY * 6e24;
const EARTH: &str = "[[body]]\nname = 'Earth'\nradius_km = 6400\nmass_kg = 6e24\nrotation_period_s = 86400\n";
/// A cube 2 m wide.
const CUBE: &str = "mesh = '../mixed/cube.obj'";

fn flying(more: &str, keys: &str) -> (Scene, Entity) {
    let mut scene = parse(&format!("{EARTH}{more}\n[[body]]\nname = 'Ship'\n{CUBE}\n{keys}"));
    let ship = scene.find("Ship").unwrap();
    scene.take_helm(ship, HelmStart::default()).unwrap();
    (scene, ship)
}

fn in_orbit(more: &str, elements: &str) -> (Scene, Entity) {
    flying(more, &format!("parent = 'Earth'\nprime = [0, 1, 0]\norbit = {{ {elements} }}"))
}

/// Flies on for some seconds, in frames of a length.
fn fly(scene: &mut Scene, seconds: f64, frame: f64) {
    let end = scene.time + seconds;
    while scene.time < end {
        let reached = scene.fly_ships(end.min(scene.time + frame));
        scene.advance(reached);
    }
}

fn burn(scene: &mut Scene, ship: Entity, thrust: DVec3, boost: bool, seconds: f64) {
    scene.helm(ship).unwrap().controls = Controls { thrust, boost, ..Controls::default() };
    fly(scene, seconds, 0.25);
    scene.helm(ship).unwrap().controls = Controls::default();
}

fn conic(scene: &Scene, ship: Entity) -> Conic {
    let conic = scene.get::<Dynamics>(ship).unwrap().conic;
    let (position, velocity) = conic.state(scene.time);
    Conic { position, velocity, time: scene.time, ..conic }
}

#[test]
fn energy_holds_over_a_thousand_orbits_at_any_warp() {
    for frame in [700.0, 1e6] {
        let (mut scene, ship) = in_orbit("", "semi_major_axis_km = 9000, eccentricity = 0.2");
        let (before, start) = (conic(&scene, ship), scene.position(ship));
        fly(&mut scene, 1000.0 * before.period().unwrap(), frame);
        assert!((conic(&scene, ship).energy() / (-GM / 18_000.0) - 1.0).abs() < 1e-12);
        assert!(scene.position(ship).distance(start) < 1e-4, "{}", scene.position(ship).distance(start));
    }
}

#[test]
fn two_burns_make_hohmanns_transfer() {
    let (low, high, (mut scene, ship)) = (7000.0, 7600.0_f64, in_orbit("", "semi_major_axis_km = 7000"));
    let size = high.midpoint(low);
    let leave = (GM / low).sqrt() * ((high / size).sqrt() - 1.0);
    let arrive = (GM / high).sqrt() * (1.0 - (low / size).sqrt());
    burn(&mut scene, ship, DVec3::X * (leave / 6.0 / 0.03), true, 6.0);
    assert!((conic(&scene, ship).apoapsis().unwrap() - high).abs() < 0.1);
    fly(&mut scene, PI * (size.powi(3) / GM).sqrt() - 6.0, 100.0);
    burn(&mut scene, ship, DVec3::NEG_X * (arrive / 6.0 / 0.03), true, 6.0);
    let after = conic(&scene, ship);
    assert!((after.periapsis() - high).abs() < 1.0 && (after.apoapsis().unwrap() - high).abs() < 1.0, "{after:?}");
}

#[test]
fn the_frame_rate_does_not_change_a_flight() {
    let ends = [0.007, 0.3].map(|frame| {
        let (mut scene, ship) = in_orbit("", "semi_major_axis_km = 7000");
        scene.helm(ship).unwrap().controls =
            Controls { thrust: DVec3::X, turn: DVec3::new(0.2, 0.5, 0.1), boost: true };
        fly(&mut scene, 10.0, frame);
        scene.position(ship)
    });
    assert_eq!(ends[0], ends[1]);
}

#[test]
fn a_ship_passes_into_a_moons_sphere_and_out_again_without_a_jump() {
    let moon = "[[body]]\nname = 'Moon'\nparent = 'Earth'\nradius_km = 1700\nmass_kg = 7e22\nposition_km = [-380000, 25000, 0]";
    let (mut scene, ship) = in_orbit(moon, "periapsis_km = 7000, eccentricity = 0.975");
    let (mut parents, mut last) = (vec!["Earth".to_owned()], scene.body(ship));
    for _ in 0..2000 {
        fly(&mut scene, 300.0, 300.0);
        let now = scene.body(ship);
        let expected = DVec3::from(last.position) + (DVec3::from(last.velocity) + DVec3::from(now.velocity)) * 150.0;
        assert!(expected.distance(now.position.into()) < 50.0);
        parents.push(scene.name(scene.parent(ship).unwrap()));
        last = now;
    }
    parents.dedup();
    assert_eq!(parents, ["Earth", "Moon", "Earth"]);
}

#[test]
fn a_ship_that_falls_under_warp_rests_on_the_ground_and_can_lift_off() {
    let (mut scene, ship) = in_orbit("", "semi_major_axis_km = 6500, eccentricity = 0.5, mean_anomaly_deg = 180");
    let earth = scene.find("Earth").unwrap();
    let on_ground = |scene: &Scene| scene.orientation(earth).inverse() * scene.position(ship);
    fly(&mut scene, 1e5, 1e5);
    let (rest, size) = (on_ground(&scene), scene.size(ship));
    assert!((0.5 * size..1.01 * size).contains(&(rest.length() - 6400.0)), "{}", rest.length());
    let up = scene.orientation(ship).inverse() * scene.position(ship).normalize();
    burn(&mut scene, ship, -up, true, 5.0);
    assert!(on_ground(&scene).distance(rest) < 1e-9 && scene.ground_of(ship) == Some(earth));
    // Twice its weight lifts it by half of g times the square of the time.
    burn(&mut scene, ship, up, false, 4.0);
    let risen = on_ground(&scene).length() - rest.length();
    assert!((risen / (8.0 * GM / 6400.0 / 6400.0) - 1.0).abs() < 0.03, "{risen}");
    scene.helm(ship).unwrap().matches_velocity = true;
    fly(&mut scene, 5.0, 0.1);
    let hover = on_ground(&scene);
    fly(&mut scene, 20.0, 0.1);
    assert!(on_ground(&scene).distance(hover) < 1e-4);
}

#[test]
fn a_ship_docks_on_a_deck_at_any_speed_and_goes_back_to_its_course() {
    for boost in [false, true] {
        let deck = "[[body]]\nname = 'Deck'\nparent = 'Earth'\ntiles = '##\\n##'\ntile_km = 0.05\norbit = { semi_major_axis_km = 7000 }\n\
            [[body]]\nname = 'Buoy'\nparent = 'Ship'\nposition_km = [0, 1, 0]\n\
            [[body]]\nname = 'Mast'\nparent = 'Ship'\nmounted = true\nposition_km = [0.01, 0, 0]";
        let (mut scene, ship) =
            flying(&deck.replace("'##\\n##'", "\"##\\n##\""), "parent = 'Deck'\nposition_km = [0.01, 0, 0.1]");
        let [deck, buoy, mast] = ["Deck", "Buoy", "Mast"].map(|name| scene.find(name).unwrap());
        let from_deck = |scene: &Scene, body| scene.place_from(body, deck, scene.time).position;
        (scene.helm(ship).unwrap().destination, scene.helm(ship).unwrap().points_at) = (Some(deck), true);
        fly(&mut scene, 15.0, 0.1);
        assert!((scene.orientation(ship) * DVec3::X).angle_between(-from_deck(&scene, ship)) < 0.01);
        scene.helm(ship).unwrap().points_at = false;
        burn(&mut scene, ship, DVec3::X, boost, 30.0);
        fly(&mut scene, 1e4, 1e3);
        let height = from_deck(&scene, ship).z / scene.size(ship);
        assert!(scene.parent(ship) == Some(deck) && (0.5..1.01).contains(&height), "{height}");
        assert!(from_deck(&scene, buoy).distance(DVec3::new(0.01, 1.0, 0.1)) < 1e-9);
        let ahead = scene.position(mast) - scene.position(ship);
        assert!(ahead.distance(scene.orientation(ship) * DVec3::X * 0.01) < 1e-9);
        scene.recall_ships();
        assert!(from_deck(&scene, ship) == DVec3::new(0.01, 0.0, 0.1) && scene.parent(buoy) == Some(ship));
        assert_eq!(scene.bodies().len(), 5);
    }
}
