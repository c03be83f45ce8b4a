//! The readers of scenes, meshes, grids and images.

use std::path::{Path, PathBuf};

use glam::DVec3;
use hecs::Entity;

use super::{blueprint::Blueprint, components::id_of, shot::Shot, view::View, world::Scene};
use crate::{
    frame::{model::Model, render_frame::RenderFrame},
    io::{
        asset::Asset,
        grid::Grid,
        mesh::tests::{CORNERS, GLTF, PLY, STL, compressed, mesh_from},
        scene_file::tables::Random,
    },
    sky::{AU_KM, time::Moment},
};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenes").join(name)
}

/// The scene files in a folder of fixtures.
pub fn fixtures(folder: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(fixture(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|end| end == "toml")).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

impl Scene {
    /// The body of the scene file's table with this number.
    pub fn nth(&self, number: usize) -> Entity {
        self.bodies().nth(number).unwrap()
    }
}

pub fn parse(text: &str) -> Scene {
    Scene::parse(&fixture("basic/inline.toml"), text).unwrap()
}

#[test]
fn the_keys_of_format_2_load() {
    let scene = Scene::load(Some(&fixture("format-2/new-keys.toml"))).unwrap();
    let from_parent = |name: &str| {
        let body = scene.find(name).unwrap();
        scene.place_from(body, scene.parent(body).unwrap(), scene.epoch).position.length()
    };
    assert!((6780.0..6810.0).contains(&from_parent("Sat")) && from_parent("Ferry") == 0.1);
    assert!((from_parent("Flyby") - 4000.0).abs() < 1e-9 && (from_parent("Mapper") - 3700.0).abs() < 1e-9);
    assert!(scene.opening_view().keys.len() == 2 && scene.view("fly").unwrap().helm.is_some());
}

#[test]
fn every_stored_scene_of_format_1_loads() {
    for path in
        ["basic", "exact", "shapes", "terrain", "bench", "format-1", "../../examples"].into_iter().flat_map(fixtures)
    {
        assert!(!Scene::load(Some(&path)).unwrap().views.is_empty());
    }
    let scene = Scene::load(Some(&fixture("format-1/every-key.toml"))).unwrap();
    let [moon, deck, rock, star] = ["moon", "Deck", "Rock 20", "Companion"].map(|name| scene.find(name).unwrap());
    assert_eq!((scene.radii(moon).x, scene.settings.period, &*scene.opening_view().name), (1737.4, 30.0, "giant"));
    assert_eq!(scene.get::<Model>(deck).unwrap().sheet.as_ref().unwrap().loops().count(), 2);
    assert!((0.9..2.2).contains(&(scene.position(rock).distance(scene.position(star)) / AU_KM)));
    // The first output of SplitMix64 for the seed 0, on which every stored belt depends.
    assert_eq!(Random(0).share(), (0xe220_a839_7b1d_cdaf_u64 >> 11) as f64 / 2_f64.powi(53));
}

#[test]
fn periods_come_from_masses_and_a_locked_moon_faces_its_planet() {
    let mut scene = parse(
        r#"body = [
          { name = "Sun", mass_kg = 1.98841e30, pole = [0, 1, 0] },
          { name = "Earth", parent = "sun", radius_km = "6378000 m", orbit = { semi_major_axis_km = "1 au" }, rotation_period_s = "locked" },
        ]"#,
    );
    scene.advance(365.2569 * 86_400.0 / 4.0);
    // About the pole +Y, a quarter turn takes +X to -Z.
    assert!((scene.position(scene.nth(1)) / AU_KM).abs_diff_eq(-DVec3::Z, 1e-5), "{}", scene.position(scene.nth(1)));
    assert!((scene.orientation(scene.nth(1)) * DVec3::X).abs_diff_eq(DVec3::Z, 1e-5));
    assert_eq!(scene.radii(scene.nth(1)), DVec3::splat(6378.0));
}

#[test]
fn a_body_that_is_spawned_moves_with_its_parent_and_goes_with_it() {
    let mut scene = Scene::load(Some(&fixture("bench/jupiter-moving.toml"))).unwrap();
    scene.advance(5000.0);
    let (io, count) = (scene.find("Io").unwrap(), scene.bodies().len());
    let mut blueprint = Blueprint { parent: Some(io), ..Blueprint::new("Probe") };
    blueprint.trajectory.offset = DVec3::Z * 3000.0;
    let probe = scene.spawn(blueprint).unwrap();
    for time in [5000.0, 9000.0] {
        assert_eq!(scene.position(probe) - scene.position(io), DVec3::Z * 3000.0);
        assert_eq!(scene.body(probe).velocity, scene.body(io).velocity);
        scene.advance(time + 4000.0);
    }
    scene.views.push(View::of(probe));
    scene.despawn(io);
    assert!(
        scene.find("Probe").is_err()
            && scene.bodies().len() == count - 1
            && scene.views.iter().all(|view| view.target != probe)
    );
    assert!(scene.spawn(Blueprint { parent: Some(io), ..Blueprint::new("Orphan") }).is_err());

    // A new body takes a freed slot, but not its id, and a frame still finds everyone.
    let (new, mut frame) = (scene.spawn(Blueprint::new("New")).unwrap(), RenderFrame::default());
    scene.shoot(&Shot { time: 0.0, rig: View::of(new).rig(&scene), size: [4, 3], light_only: false }, &mut frame);
    assert!(scene.bodies().all(|body| frame.position(frame.find(id_of(body)).unwrap()) == scene.position(body)));
    assert_eq!((frame.find(id_of(io)), frame.find(id_of(probe)), frame.anchor), (None, None, count - 1));
}

#[test]
fn a_thousand_sails_share_one_outline() {
    let sail = |n| format!("[[body]]\nname = \"{n}\"\ncutout = \"builtin:sail.png\"\nwidth_km = {n}\n");
    let scene = parse(&(1..=1000).map(sail).collect::<String>());
    let sheet = |n| scene.get::<Model>(scene.nth(n)).unwrap().sheet.clone().unwrap();
    assert!((1..1000).all(|body| sheet(body) == sheet(0)));
}

#[test]
fn palette_and_16_bit_images_are_solid_from_half_alpha() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    let solid =
        || Grid::from_image(&Asset(path.clone())).unwrap().cells.iter().map(Option::is_some).collect::<Vec<_>>();
    image::ImageBuffer::from_fn(2, 1, |x, _| image::LumaA([9_u16, 32_767 + x as u16])).save(&path).unwrap();
    assert_eq!(solid(), [false, true]);
    let mut encoder = png::Encoder::new(std::fs::File::create(&path).unwrap(), 2, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(vec![9; 6]);
    encoder.set_trns(vec![128, 127]);
    encoder.write_header().unwrap().write_image_data(&[0, 1]).unwrap();
    assert_eq!(solid(), [true, false]);
}

/// Cuts, doubles or replaces a few short runs.
fn damaged(rng: &mut fastrand::Rng, text: &str) -> String {
    let pieces = ["", "\"", "[", "]", "-", "0", "9999", "1e308", "nan", "\n", "é", "\0", ".", "=", " ", "1e-300"];
    let mut text = text.to_owned();
    for _ in 0..rng.usize(1..3) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + rng.usize(..6));
        let new = if rng.u8(..8) == 0 { text[start..end].repeat(2) } else { pieces[rng.usize(..pieces.len())].into() };
        text.replace_range(start..end, &new);
    }
    text
}

#[test]
fn damaged_scenes_grids_meshes_and_dates_load_or_are_refused() {
    let (mut rng, folder) = (fastrand::Rng::with_seed(9), tempfile::tempdir().unwrap());
    let path = fixture("format-1/every-key.toml");
    // Without the solar system, whose assets would take most of the time.
    let text = std::fs::read_to_string(&path).unwrap().replace("extends = \"solar-system\"", "")
        + "[[body]]\nname = \"Sun\"\nmass_kg = 2e30";
    let (map, hull) =
        (include_str!("../../tests/scenes/format-1/deck.tmx"), include_str!("../../tests/scenes/basic/hull.obj"));
    let (mut loaded, packed) = ([0; 10], String::from_utf8(compressed()).unwrap());
    let turns = std::env::var("FUZZ_TURNS").map_or(600, |turns| turns.parse().unwrap());
    for _ in 0..turns {
        let scene = Scene::parse(&path, &damaged(&mut rng, &text))
            .inspect_err(|error| assert!(error.to_string().contains("every-key.toml:")));
        std::fs::write(folder.path().join("a.tmx"), damaged(&mut rng, map)).unwrap();
        let outcomes = [
            scene.is_ok_and(|scene| antumbra::pairs(&scene.shadow_bodies(), None).is_ok()),
            Grid::from_rows(&damaged(&mut rng, "  ##.\r\n  #.#\r\n")).and_then(|grid| grid.trace(0.1)).is_ok(),
            crate::io::tmx::read_layer(&Asset(folder.path().join("a.tmx")), None)
                .and_then(|grid| grid.trace(0.0))
                .is_ok(),
            mesh_from(
                "a.obj",
                &[
                    ("a.obj", damaged(&mut rng, &format!("mtllib a.mtl\nusemtl a\n{hull}")).as_bytes()),
                    (
                        "a.mtl",
                        damaged(&mut rng, "newmtl a\nKd 0.5\nNs 9\nmap_Kd -s 2 2 -clamp on a.png\nbump -bm 2 b")
                            .as_bytes(),
                    ),
                ],
            )
            .is_ok(),
            mesh_from("a.stl", &[("a.stl", damaged(&mut rng, STL).as_bytes())]).is_ok(),
            mesh_from("a.ply", &[("a.ply", damaged(&mut rng, PLY).as_bytes())]).is_ok(),
            mesh_from("a.gltf", &[("a.gltf", damaged(&mut rng, &packed).as_bytes())]).is_ok(),
            damaged(&mut rng, "April 8th, 2024 at 6:17 pm UTC+2").parse::<Moment>().is_ok(),
            mesh_from(
                "a.gltf",
                &[("a.gltf", damaged(&mut rng, GLTF).as_bytes()), ("a b.bin", bytemuck::cast_slice(&CORNERS))],
            )
            .is_ok(),
            damaged(&mut rng, "2024-04-08 18:17:20+02:00")
                .parse::<Moment>()
                .is_ok_and(|moment| moment.resolve(0.0).is_finite()),
        ];
        loaded.iter_mut().zip(outcomes).for_each(|(count, outcome)| *count += u32::from(outcome));
    }
    assert!(loaded.iter().all(|count| (1..turns).contains(count)), "{loaded:?}");
}

fn extended(text: &str) -> Scene {
    parse(&format!("extends = 'solar-system'\n{text}"))
}

#[test]
fn a_colour_map_is_not_tinted_by_the_colour_that_it_replaces() {
    let colour = |keys: &str| {
        let scene = extended(&format!("[[body]]\nname = 'Saturn'\ncolour_map = 'builtin:land.png'\n{keys}"));
        scene.get::<super::components::Reflectance>(scene.find("Saturn").unwrap()).unwrap().0.to_array()
    };
    assert_eq!([colour(""), colour("colour = '#ff0000'")], [[1.0; 3], [1.0, 0.0, 0.0]]);
}

#[test]
fn a_stored_scene_keeps_its_own_pluto_and_its_own_views() {
    let scene = extended(
        "[[body]]\nname = 'Pluto'\nparent = 'Sun'\nradius_km = 9\norbit = { semi_major_axis_km = '3 au' }\n\
         [[view]]\nname = 'IO'\ntarget = 'Io'\nlatitude_deg = 1\nlongitude_deg = 2",
    );
    assert!((scene.position(scene.find("Pluto").unwrap()).length() / AU_KM - 3.0).abs() < 1e-9);
    assert!(scene.view("io").unwrap().time.is_none());
}

/// New Horizons passed Pluto at 32.9 au, at ecliptic longitude 284°, with the Sun over latitude 51.6°.
#[test]
fn pluto_is_where_new_horizons_found_it() {
    let mut scene = Scene::load(None).unwrap();
    scene.advance("2015-07-14T11:49:57".parse::<Moment>().unwrap().resolve(0.0));
    let pluto = scene.find("Pluto").unwrap();
    let position = scene.position(pluto) / AU_KM;
    assert!((position.length() - 32.91).abs() < 0.02 && (position.y.atan2(position.x).to_degrees() + 76.0).abs() < 0.5);
    let noon = crate::sky::shadow::coordinates(DVec3::ONE, scene.orientation(pluto).inverse() * -position.normalize());
    assert!((noon.0 - 51.6).abs() < 0.3, "{noon:?}");
}

#[test]
fn invented_craft_show_only_in_their_own_views_or_when_asked_for() {
    let (mut scene, mut frame) = (Scene::load(None).unwrap(), RenderFrame::default());
    let wheel = id_of(scene.find("Wheel").unwrap());
    for (name, asked, shown) in
        [("red-moon", false, false), ("red-moon", true, true), ("wheel", false, true), ("selene-lander", false, true)]
    {
        let view = scene.view(name).unwrap().clone();
        scene.advance(view.time.unwrap().resolve(0.0));
        scene.extras.set(crate::frame::extras::Extra::Craft, asked);
        scene.shoot(&Shot { time: scene.time, rig: view.rig(&scene), size: [9, 9], light_only: false }, &mut frame);
        assert_eq!(frame.find(wheel).is_some(), shown, "{name}");
    }
}

#[test]
fn megametres_are_not_millimetres_and_doubtful_scenes_get_warnings() {
    let scene = parse("epoch = 2024\nbody = [{ name = 'a', radius_km = '2 Mm' }, { name = 'b', radius_km = '2 mm' }]");
    assert_eq!([0, 1].map(|body| scene.size(scene.nth(body))), [2000.0, 2e-6]);
    assert!(scene.warnings[0].contains("so 2000-01-01 12:33:44") && scene.warnings[1].contains("no body is a star"));
}

#[test]
fn cameras_and_landers_stand_on_the_moons_mountains() {
    let scene =
        extended("[[body]]\nname = 'L'\nparent = 'Moon'\nlanded = { latitude_deg = 5.4, longitude_deg = -158.6 }");
    let (moon, lander) = (scene.find("Moon").unwrap(), scene.find("L").unwrap());
    // The Moon's highest ground, 10.8 km up by LOLA. The grid's cells of 11 km round it off.
    let height = scene.position(lander).distance(scene.position(moon)) - 1737.4;
    assert!((9.0..10.8).contains(&height), "{height}");
    let buried = super::view::Viewpoint::At((scene.position(lander) - scene.position(moon)) * 0.999);
    let eye = View { viewpoint: buried, ..View::of(moon) }.rig(&scene).eye(&scene, [9, 9]);
    assert!((eye.offset.length() - 1737.4 - height - 0.002).abs() < 1e-6);
    let small = extended("[[body]]\nname = 'Moon'\nradius_km = 5");
    assert!(small.terrain(small.find("Moon").unwrap()).is_none());
}

#[test]
fn mounted_bodies_turn_with_their_parents_at_any_depth() {
    let part = |name: &str, parent: &str, keys: &str| {
        format!("[[body]]\nname = '{name}'\nparent = '{parent}'\nmounted = true\n{keys}\n")
    };
    let chain: String =
        (1..60).map(|n| part(&format!("Link {n}"), &format!("Link {}", n - 1), "position_km = [0, 0, 1]")).collect();
    let mut scene = parse(&format!(
        "[[body]]\nname = 'Station'\nrotation_period_s = 4\n{}{}{}{chain}",
        part("Wing", "Station", "position_km = [2, 0, 0]\npole = [1, 0, 0]\nprime = [0, 0, 1]\nrotation_period_s = 2"),
        part("Tip", "Wing", "position_km = [1, 0, 0]"),
        part("Link 0", "Station", "position_km = [0, 3, 0]\nrotation_period_s = 'locked'"),
    ));
    // After a second the station has made a quarter turn, and the wing half a turn about its boom.
    scene.advance(scene.epoch + 1.0);
    let [wing, tip, link, last] = ["Wing", "Tip", "Link 0", "Link 59"].map(|name| scene.find(name).unwrap());
    let pi = std::f64::consts::PI;
    for (found, expected) in [
        (scene.position(wing), [0.0, 2.0, 0.0]),
        (scene.orientation(wing) * DVec3::Z, [0.0, 1.0, 0.0]),
        (scene.body(wing).velocity.into(), [-pi, 0.0, 0.0]),
        (scene.position(tip), [0.0, 2.0, -1.0]),
        (scene.body(tip).velocity.into(), [-2.0 * pi, 0.0, 0.0]),
        (scene.orientation(link) * DVec3::X, [1.0, 0.0, 0.0]),
        (scene.position(last), [-3.0, 0.0, 59.0]),
    ] {
        assert!(found.abs_diff_eq(expected.into(), 1e-4), "{found} is not {expected:?}");
    }
    for step in 0..40 {
        let [before, after] =
            [0.0, 0.01].map(|later| scene.place_at(tip, scene.epoch + f64::from(step) * 0.1 + later).velocity);
        assert!(before.distance(after) / 0.01 <= scene.body(tip).max_acceleration);
    }
}

#[test]
fn a_mount_needs_a_parent_and_no_other_way_to_move() {
    for (keys, cause) in [
        ("", "needs a parent"),
        ("parent = 'A'\norbit = { semi_major_axis_km = 1, period_s = 9 }", "both orbit and mounted"),
    ] {
        let text = format!("[[body]]\nname = 'A'\n[[body]]\nname = 'B'\nmounted = true\n{keys}");
        let message = Scene::parse(Path::new("a.toml"), &text).err().unwrap().to_string();
        assert!(message.contains("a.toml:5") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_node_counts_from_the_equinox_but_in_format_1_from_the_prime_meridian() {
    let bearings = ["format = 1", "format = 2", ""].map(|format| {
        let scene = parse(&format!(
            "{format}\nextends = 'solar-system'\nepoch = 2026-03-20T06:00:00Z\n\
             [[body]]\nname = 'Sat'\nparent = 'Earth'\norbit = {{ semi_major_axis_km = 7000 }}"
        ));
        let [earth, sat] = ["Earth", "Sat"].map(|name| scene.find(name).unwrap());
        let toward = (scene.position(sat) - scene.position(earth)).normalize();
        [scene.orientation(earth) * DVec3::X, DVec3::X].map(|zero| zero.distance(toward) < 1e-6)
    });
    assert_eq!(bearings, [[true, false], [false, true], [false, true]]);
}

#[test]
fn a_view_that_only_names_a_lander_has_it_upright_and_stands_above_the_ground() {
    let scene = Scene::load(None).unwrap();
    let [lander, moon] = ["Selene lander", "Moon"].map(|name| scene.find(name).unwrap());
    let eye = View::of(lander).rig(&scene).eye(&scene, [64, 36]);
    let zenith = (scene.position(lander) - scene.position(moon)).normalize();
    assert!(
        eye.axes.x_axis.dot(zenith).abs() < 1e-6 && eye.axes.y_axis.dot(zenith) > 0.9 && eye.offset.dot(zenith) > 0.0
    );
}
