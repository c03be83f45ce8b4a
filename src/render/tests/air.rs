//! Shadowed air, and light that air bends.

use antumbra::{Part, Reference};

use super::*;
use crate::{render::air::Tables, scene::air::Air};

const RADIUS: f64 = 6378.0;
const EARTH: &str = "[[body]]\nname = 'Earth'\nradius_km = 6378\nalbedo = 0\natmosphere = { preset = 'earth' }\n";

/// The sky's radiance along a ray, with the eclipse and without. Only multiple scattering comes from the tables.
fn march(studio: &Studio, tables: &Tables, direction: DVec3) -> [DVec3; 2] {
    let (air, reference) =
        (*studio.scene.get::<Air>(1).unwrap(), Reference::new(&studio.scene.bodies, None).unwrap().with_rays(512));
    let (turn, g) = (direction.x, air.mie_asymmetry);
    let (mut sums, mut depth) = ([DVec3::ZERO; 2], DVec3::ZERO);
    for (point, length) in tables.steps(studio.eye().offset, direction, 200).0 {
        let [rayleigh, mie, extinction] = air.at(point.length() - RADIUS);
        let above: DVec3 = tables
            .steps(point, DVec3::X, 40)
            .0
            .map(|(point, length)| air.at(point.length() - RADIUS)[2] * length)
            .sum();
        let once = rayleigh * 3.0 / 16.0 * (1.0 + turn * turn)
            + mie * (1.0 - g * g) / 4.0 / (1.0 + g * g - 2.0 * g * turn).powf(1.5);
        let scattered = (once * (-above).exp() + (rayleigh + mie) * tables.read(1, point, DVec3::X)) * length;
        let seen = scattered * (-depth - extinction * length / 2.0).exp();
        sums = [sums[0] + seen * DVec3::from(reference.light(0, point.into(), Some((1, Part::Solid)))), sums[1] + seen];
        depth += extinction * length;
    }
    sums
}

#[test]
fn shadowed_sky_matches_a_march_with_the_references_light() {
    // A close moon, whose penumbra is as narrow as the air is deep.
    let mut studio = Studio::sunlit(&format!(
        "{EARTH}[[body]]\nname = 'Moon'\nradius_km = 50\nposition_km = [12000, 0, 4100]\n\
         [[view]]\nname = 'ground'\ntarget = 'Earth'\nlatitude_deg = 39.4\nlongitude_deg = 0\nlook_at_km = [4000, 300, 5200]\nfov_deg = 50\n\
         [[view]]\nname = 'orbit'\ntarget = 'Earth'\neye_km = [5100, 700, 4300]\nlook_at_km = [4886, 0, 4100]\nfov_deg = 25"
    ));
    let tables = Tables::new(*studio.scene.get::<Air>(1).unwrap(), RADIUS);
    for view in studio.scene.views.clone() {
        studio.show(&view);
        let mut shares = Vec::new();
        for (x, y, found) in studio.colour().enumerate_pixels().step_by(331) {
            let ray = studio.eye().ray_from_pixel() * DVec3::new(f64::from(x) + 0.5, f64::from(y) + 0.5, 1.0);
            let [shaded, clear] = march(&studio, &tables, ray.normalize());
            if clear.y > 1e-3 {
                let error = (DVec3::from(found.0.map(f64::from)) - shaded) / clear;
                assert!(error.abs().max_element() < 0.05, "{} at {x}, {y}: {error}", view.name);
                shares.push(shaded.y / clear.y);
            }
        }
        assert!(
            shares.len() > 50 && shares.iter().any(|&share| share < 0.35) && shares.iter().any(|&share| share > 0.5),
            "{}: {shares:.2?}",
            view.name
        );
    }
}

#[test]
fn a_ship_goes_orange_and_then_dark_and_the_air_does_not_widen_the_shadow() {
    let mut studio = Studio::sunlit(&format!(
        "{EARTH}shadow_height_km = 75\n[[body]]\nname = 'Ship'\nmesh = 'hull.obj'\nscale_km = 0.03\ncasts_shadow = false\n\
         orbit = {{ semi_major_axis_km = 7000, period_s = 360 }}\n[[view]]\nname = 'v'\ntarget = 'Ship'"
    ));
    // The light where a straight ray to the Sun's centre passes at this height.
    let mut at = |height: f64| {
        studio.shot.time = 180.0 - ((RADIUS + height) / 7000.0).asin().to_degrees();
        middle(&studio.light())
    };
    let [outside, low, deep] = [90.0, -10.0, -300.0].map(&mut at);
    assert!(outside == DVec3::ONE && deep == DVec3::ZERO, "{outside}, {deep}");
    assert!((0.005..0.3).contains(&low.x) && low.x > 1.5 * low.y && low.y > 2.0 * low.z, "{low}");
}

#[test]
fn a_body_without_air_has_no_pass_for_it() {
    let mut studio = Studio::of("basic/total.toml");
    studio.colour();
    let items = &studio.renderer.list.items;
    assert!(
        !items.is_empty()
            && items
                .iter()
                .all(|item| item.variant.pass == crate::render::pipelines::Pass::Globe && !item.variant.airy)
    );
}
