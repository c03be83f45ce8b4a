//! Casters at arm's length: any shapes, at any gap down to touching.

use fastrand::Rng;

use super::*;

const SUN: &str = "[[body]]\nname = 'Sun'\nradius_km = 695700\nposition_km = ['1 au', 0, 0]\nstar = {}\n";
pub(super) const BALL: usize = 0;
pub(super) const HULL: usize = 2;
pub(super) const RINGED: usize = 4;
pub(super) const WORLD: usize = 5;
pub(super) const TOWER: usize = 6;
pub(super) const MOUNTAINS: usize = 7;

pub(super) fn scatter(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

/// A body with a radius of about `size`.
pub(super) fn body(name: &str, kind: usize, size: f64, at: DVec3, rng: &mut Rng) -> String {
    let shape = match kind {
        BALL => format!("radius_km = {size}"),
        1 => format!("radius_km = {size}\npolar_radius_km = {}", size * 0.6),
        HULL => format!("mesh = 'hull.obj'\nscale_km = {}", size * 1.4),
        3 => format!("tiles = \"###\\n#.#\\n.##\"\ntile_km = {}", size / 2.0),
        RINGED => format!(
            "radius_km = {}\nrings = [{{ inner_km = {}, outer_km = {size}, optical_depth = 0.7 }}]",
            size * 0.2,
            size * 0.3
        ),
        TOWER => format!("mesh = '{}'\nscale_km = {}", fixture("hull/tower.obj").display(), size / 5.0),
        MOUNTAINS => format!(
            "radius_km = {size}\nterrain = {{ image = '{}', lowest_km = {}, highest_km = {} }}",
            fixture("terrain/craters.png").display(),
            size * -0.02,
            size * 0.02
        ),
        _ => format!("radius_km = {size}\natmosphere = {{ preset = 'earth' }}"),
    };
    let (pole, prime) = (scatter(rng) * 0.8 + DVec3::X, scatter(rng));
    format!("[[body]]\nname = '{name}'\n{shape}\nposition_km = {at}\npole = {pole}\nprime = {prime}\n")
}

pub(super) fn view(aim: DVec3, from: DVec3) -> String {
    format!("[[view]]\nname = 'v'\ntarget = 'A'\neye_km = {}\nlook_at_km = {aim}\n", aim + from)
}

impl Studio {
    /// Another scene on the same device, whose shaders are compiled by now.
    pub(super) fn restage(&mut self, text: &str) {
        self.scene = parse(&format!("{SUN}{text}"));
        self.renderer.forget_scene();
        self.lighting.controller().reset();
        self.show(&self.scene.opening_view());
    }

    /// A well lit place on a receiver at the origin.
    pub(super) fn lit_spot(&mut self, receiver: &str, size: f64, rng: &mut Rng) -> Hit {
        self.restage(&format!("{receiver}{}", view(DVec3::ZERO, DVec3::X * 3.0 * size)));
        let try_pixel =
            || self.scene.pick(&self.eye(), DVec2::new(rng.f64() * 256.0, rng.f64() * 192.0), [self.scene.nth(1)]);
        std::iter::repeat_with(try_pixel).flatten().find(|hit| hit.zenith.is_none_or(|up| up.x > 0.2)).unwrap()
    }
}

#[test]
fn random_pairs_and_triples_match_the_reference_still_or_moving() {
    let mut studio = Studio::of("near/docked.toml");
    let (mut shadowed, cases) = (0, 30);
    for case in 0..cases {
        let (rng, kind) =
            (&mut Rng::with_seed(case as u64), [BALL, 1, HULL, 3, RINGED, WORLD, HULL, HULL, HULL, HULL][case % 10]);
        let size = if kind == WORLD { 6000.0 } else { 0.01 * 1e4_f64.powf(rng.f64()) };
        let mut text = body("A", kind, size, DVec3::ZERO, rng);
        let spot = studio.lit_spot(&text, size, rng);
        let (up, moving) = (spot.zenith.unwrap_or(DVec3::X), case % 3 == 0);
        if moving && kind == HULL {
            text += &format!("rotation_period_s = {}\n", 3000.0 * size.max(1.0));
        }
        let scale =
            size * if kind == WORLD { 1e-6_f64 } else { 1e-3 }.powf(rng.f64().powi(if kind == WORLD { 0 } else { 2 }));
        for name in ["B", "C"].into_iter().take(1 + case % 7 % 2) {
            let own = scale * 3_f64.powf(rng.f64() * 2.0 - 1.0);
            // From sunk into the surface to 30 radii above it, with the rim of its shadow near the spot.
            let at = spot.point
                + DVec3::X * own * 0.3 * 100_f64.powf(rng.f64().powi(2))
                + scatter(rng).with_x(0.0) * own * 0.7;
            text += &body(name, [BALL, 1, HULL, HULL, 3, RINGED][rng.usize(..6)], own, at, rng);
            if moving {
                text += &format!(
                    "rotation_period_s = 200\norbit = {{ semi_major_axis_km = {}, period_s = 40, inclination_deg = 50 }}\n",
                    own * 0.2
                );
            }
        }
        let from = (up + scatter(rng).reject_from(up).normalize() * 0.9).normalize() * scale * (4.0 + 3.0 * rng.f64());
        text += &view(spot.point, from);
        studio.restage(&text);
        for frame in 0..if moving { 6 } else { 0 } {
            studio.light();
            studio.shot.time += 0.02 * f64::from(frame * frame);
        }
        shadowed += usize::from(studio.assert_exact(&format!("case {case}:\n{text}")).shadowed_pixels() > 20);
    }
    assert!(shadowed > cases * 2 / 3, "{shadowed}");
}

#[test]
fn a_caster_between_two_decks_shades_the_lower_alone() {
    let folder = tempfile::tempdir().unwrap();
    let deck = |x: f64, half: f64| {
        format!(
            "v {x} -{half} -{half}\nv {x} {half} -{half}\nv {x} {half} {half}\nv {x} -{half} {half}\nf -4 -3 -2 -1\n"
        )
    };
    std::fs::write(folder.path().join("decks.obj"), deck(0.0, 10.0) + &deck(6.0, 2.0)).unwrap();
    for casts in [true, false] {
        let mut studio = Studio::sunlit(&format!(
            "[[body]]\nname = 'A'\nmesh = '{}'\ncasts_shadow = {casts}\n\
             [[body]]\nname = 'B'\nmesh = 'hull.obj'\nscale_km = 0.005\nposition_km = [0.0028, 0.002, 0.001]\n{}",
            folder.path().join("decks.obj").display(),
            view(DVec3::X * 0.002, DVec3::new(0.012, 0.009, 0.006))
        ));
        assert!(studio.check("decks") > 20 && studio.lighting.last_plan().slices.iter().any(|slice| slice.on_mesh));
    }
}

#[test]
fn a_lattice_takes_as_much_light_however_thin_its_bars() {
    let mut rng = Rng::with_seed(1);
    let slats = |count: usize| ["#".repeat(count) + "\n", ".".repeat(count) + "\n"].concat().repeat(count / 2);
    let noise: String =
        (1..=301 * 300).map(|cell| if cell % 301 == 0 { '\n' } else { ['#', '.'][rng.usize(..2)] }).collect();
    let mut studio = Studio::of("near/docked.toml");
    let slatted =
        [(40, 0.0), (200, 0.0), (1000, 0.0), (1400, 1.0)].map(|(count, turn)| (slats(count), count as f64, turn));
    for (tiles, count, turn) in slatted.into_iter().chain([(noise, 300.0, 0.0)]) {
        studio.restage(&format!(
            "[[body]]\nname = 'A'\nradius_km = 100\n[[body]]\nname = 'B'\ntiles = \"\"\"\n{tiles}\"\"\"\ntile_km = {}\n\
             position_km = [400, 0, 0]\npole = [1, 0, 0]\nprime = [0, 1, {turn}]\n{}",
            4.0 / count,
            view(DVec3::X * 100.0, DVec3::X * 10.0)
        ));
        // It is wider than the Sun's disc, which it half covers.
        let picture = studio.light();
        for light in (0..15 * 15).map(|pixel| picture[(121 + pixel % 15, 89 + pixel / 15)][1]) {
            assert!((light - 0.5).abs() < 0.01, "{count}: {light}");
        }
    }
}

#[test]
fn a_stack_of_any_depth_is_as_opaque_as_one_deck() {
    let folder = tempfile::tempdir().unwrap();
    let mut studio = Studio::of("near/docked.toml");
    for count in [32, 96] {
        let deck = |number: i32| {
            let x = f64::from(number) * 0.01;
            format!("v {x} -3 -3\nv {x} 3 -3\nv {x} 3 3\nv {x} -3 3\nf -4 -3 -2 -1\n")
        };
        let path = folder.path().join(format!("{count}.obj"));
        std::fs::write(&path, (0..count).map(deck).collect::<String>()).unwrap();
        studio.restage(&format!(
            "[[body]]\nname = 'A'\nradius_km = 100\n[[body]]\nname = 'B'\nmesh = '{}'\nscale_km = 1\nposition_km = [500, 0, 0]\n{}",
            path.display(),
            view(DVec3::X * 100.0, DVec3::X * 12.0)
        ));
        assert!(studio.check(&format!("{count} decks")) > 100 && middle(&studio.light()).y == 0.0);
    }
}

#[test]
fn a_landed_craft_turns_with_its_globe_and_is_dark_at_night() {
    let mut studio = Studio::sunlit(
        "[[body]]\nname = 'World'\nradius_km = 1737\nrotation_period_s = 3600\n\
         [[body]]\nname = 'A'\nparent = 'World'\nmesh = 'hull.obj'\nscale_km = 0.004\n\
         landed = { latitude_deg = 30, height_km = 0.002 }\n\
         [[view]]\nname = 'v'\ntarget = 'A'\nlatitude_deg = 40\nlongitude_deg = 200\nheight_km = 0.012\nlook_at = 'A'",
    );
    for (degrees, day) in [(0.0_f64, 1.0), (75.0, 1.0), (180.0, 0.0)] {
        studio.shot.time = degrees * 10.0;
        let (light, craft) = (studio.light(), studio.scene.nth(2));
        let up = (DVec2::from_angle(degrees.to_radians()) * 0.75_f64.sqrt()).extend(0.5);
        assert!(studio.scene.position(craft).distance(up * 1737.002) < 1e-9);
        assert!((studio.scene.orientation(craft) * DVec3::Z).distance(up) < 1e-12 && middle(&light).y == day);
    }
    studio.shot.time = 750.0;
    assert!(studio.check("at a low Sun") > 50);
}
