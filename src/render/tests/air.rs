//! Shadowed air, and light that air bends.

use std::{f64::consts::PI, sync::Arc};

use antumbra::{Part, Reference};

use super::*;
use crate::{
    frame::air::Air,
    render::{air_tables::Tables, variant::Pass},
};

const RADIUS: f64 = 6378.0;
const EARTH: &str = "[[body]]\nname = 'Earth'\nradius_km = 6378\nalbedo = 0\natmosphere = { preset = 'earth' }\n";

/// The sky's radiance along a ray, with the eclipse and without. Only multiple scattering comes from the tables.
fn march(studio: &Studio, tables: &Tables, direction: DVec3) -> [DVec3; 2] {
    let (air, [sun, earth]) = (
        **studio.scene.get::<Arc<Air>>(studio.scene.nth(1)).unwrap(),
        [0, 1].map(|number| studio.frame.bodies[number].id),
    );
    let reference = Reference::new(&studio.frame.bodies, None).unwrap().with_rays(512);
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
        let (kept, multiple) =
            ((-depth - extinction * length / 2.0).exp() * length, (rayleigh + mie) * tables.read(1, point, DVec3::X));
        let (seen, light) = (
            (once * (-above).exp() + multiple) * kept,
            DVec3::from(reference.light(sun, point.into(), Some((earth, Part::Solid))).unwrap()),
        );
        // See `air_diffuse` for the light that strays into a shadow.
        sums = [sums[0] + seen * light + multiple * kept * (1.0 - light) * 5e-4, sums[1] + seen];
        depth += extinction * length;
    }
    sums
}

#[test]
fn shadowed_sky_matches_a_march_with_the_references_light() {
    // A close moon, whose penumbra is as narrow as the air is deep, and one whose umbra holds all the sky in view.
    for (radius, darkest, lightest) in [(50, 0.35, 0.5), (3000, 5e-4, 0.0)] {
        let mut studio = Studio::sunlit(&format!(
            "{EARTH}[[body]]\nname = 'Moon'\nradius_km = {radius}\nposition_km = [12000, 0, 4100]\n\
             [[view]]\nname = 'ground'\ntarget = 'Earth'\nlatitude_deg = 39.4\nlongitude_deg = 0\nlook_at_km = [4000, 300, 5200]\nfov_deg = 50\n\
             [[view]]\nname = 'orbit'\ntarget = 'Earth'\neye_km = [5100, 700, 4300]\nlook_at_km = [4886, 0, 4100]\nfov_deg = 25"
        ));
        let tables = Tables::new(**studio.scene.get::<Arc<Air>>(studio.scene.nth(1)).unwrap(), RADIUS);
        for view in studio.scene.views.clone() {
            studio.show(&view);
            let (mut shares, mut worst) = (Vec::new(), 0.0_f64);
            for (x, y, found) in studio.colour().enumerate_pixels().step_by(331) {
                let ray = studio.eye().ray_from_pixel() * DVec3::new(f64::from(x) + 0.5, f64::from(y) + 0.5, 1.0);
                let [shaded, clear] = march(&studio, &tables, ray.normalize());
                if clear.y > 1e-3 {
                    worst = worst.max((DVec3::from(found.0.map(f64::from)) / shaded - 1.0).abs().max_element());
                    shares.push(shaded.y / clear.y);
                }
            }

            // Of the shadowed value itself. It pays for 32 steps against 200, and for reading the
            // tables' nearest texel here.
            assert!(worst < 0.03, "{radius}, {}: {worst}", view.name);
            assert!(
                shares.len() > 50
                    && shares.iter().any(|&share| share < darkest)
                    && shares.iter().any(|&share| share > lightest)
            );
        }
    }
}

/// The Sun's light at a body's centre through a planet's air, by Snell's law in spherical layers.
///
/// Along a ray, n·r·sin(zenith angle) stays b. Each ring of air shows the circle of the sky that its rays come from.
pub(super) fn refracted(scene: &Scene, planet: Entity, body: Entity) -> DVec3 {
    let (air, caster, receiver) = (**scene.get::<Arc<Air>>(planet).unwrap(), scene.body(planet), scene.body(body));
    let [centre, sun] = [&caster, &scene.body(scene.stars[0])]
        .map(|body| DVec3::from(body.apparent_position(&receiver, scene.settings.light_speed)));
    let (disc, apart) = ((scene.size(scene.stars[0]) / sun.length()).asin(), centre.angle_between(sun));
    // The radius of the limb that the Sun is nearest to.
    let limb = scene.orientation(planet).inverse() * sun.reject_from(centre).normalize();
    let ground = 1.0 / (limb / scene.radii(planet)).length();
    let index = |height: f64| 1.0 + air.refractivity * (-height / air.rayleigh_height).exp();
    let seen = |lowest: f64| (index(lowest) * (ground + lowest) / centre.length()).asin();
    let intensity =
        |mu2: f64| DVec3::from(antumbra::LimbDarkening::Solar.intensity(mu2.max(0.0).sqrt())) * f64::from(mu2 > 0.0);
    let (mut light, layer) = (DVec3::ZERO, caster.shadow_height / 1500.0);
    for lowest in (0..1500).map(|step| (f64::from(step) + 0.5) * layer) {
        let (b, mut bend, mut depth) = (index(lowest) * (ground + lowest), 0.0, DVec3::ZERO);
        for root in (0..400).map(|step| (f64::from(step) + 0.5) * 0.025) {
            let (height, n) = (lowest + root * root, index(lowest + root * root));
            let step = 4.0 * root * 0.025 / ((n * (ground + height)).powi(2) - b * b).sqrt();
            bend += (n - 1.0) / air.rayleigh_height * b / n * step;
            depth += air.at(height)[2] * n * (ground + height) * step;
        }
        let source = seen(lowest) - bend;
        let around = (0..2000).map(|step| {
            let haversine = ((f64::from(step) + 0.5) / 2000.0 * PI / 2.0).sin().powi(2);
            intensity(1.0 - ((source - apart).powi(2) + 4.0 * source.sin() * apart.sin() * haversine) / (disc * disc))
        });
        let ring = 2.0 * PI * seen(lowest).sin() * (seen(lowest + layer / 2.0) - seen(lowest - layer / 2.0));
        light += around.sum::<DVec3>() / 2000.0 * (-depth).exp() * ring;
    }
    light / ((0..1000).map(|step| intensity((f64::from(step) + 0.5) / 1e3)).sum::<DVec3>() / 1e3 * PI * disc * disc)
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
        let light = middle(&studio.light());
        (light, refracted(&studio.scene, studio.scene.nth(1), studio.scene.nth(2)))
    };
    let [(outside, _), (low, traced), (deep, _)] = [90.0, -10.0, -300.0].map(&mut at);
    assert!(outside == DVec3::ONE && deep == DVec3::ZERO, "{outside}, {deep}");

    assert!(
        (low / traced - 1.0).abs().max_element() < 0.08 && low.x > 1.5 * low.y && low.y > 2.0 * low.z,
        "{low} is not {traced}"
    );
}

#[test]
fn a_body_without_air_has_no_pass_for_it() {
    let mut studio = Studio::of("basic/total.toml");
    studio.colour();
    let items = &studio.renderer.list.draws;
    assert!(!items.is_empty() && items.iter().all(|item| item.variant.pass == Pass::Globe && !item.variant.airy));
}
