//! Reflected light in the picture, and what clouds, mountains and rocks hide.

use antumbra::Reference;

use super::*;
use crate::scene::components::id_of;

const SHIP: &str = "[[body]]\nname = 'World'\nradius_km = 6371\nalbedo = 0.3\ncolour = '#4080ff'\n\
    [[body]]\nname = 'Ship'\nmesh = 'hull.obj'\nscale_km = 0.05\nalbedo = 1\nposition_km = [5864, 0, 3386]\n\
    [[view]]\nname = 'v'\ntarget = 'Ship'\neye_km = [-0.1, 0.08, -0.06]\n";
const RINGED: &str = "[[body]]\nname = 'Giant'\nradius_km = 60000\npolar_radius_km = 54000\nalbedo = 0.5\npole = [0.4, 0, 1]\n\
    rings = [{ inner_km = 80000, outer_km = 130000, optical_depth = 1 }]\n\
    [[view]]\nname = 'v'\ntarget = 'Giant'\neye_km = [-200000, 150000, 200000]\n";
const MOONLET: &str = "[[body]]\nname = 'Giant'\nradius_km = 70000\nalbedo = 0.5\nposition_km = [0, -180000, 0]\n\
    [[body]]\nname = 'Moon'\nradius_km = 3000\n[[view]]\nname = 'v'\ntarget = 'Moon'\neye_km = [-6000, -6000, 0]\n";

fn shine(studio: &mut Studio) -> Rgb32FImage {
    studio.frame.shine_only = true;
    let picture = studio.light();
    studio.frame.shine_only = false;
    picture
}

fn greens(picture: &Rgb32FImage) -> impl Iterator<Item = f32> {
    picture.pixels().map(|pixel| pixel[1])
}

fn mean(picture: &Rgb32FImage) -> f32 {
    greens(picture).sum::<f32>() / (picture.width() * picture.height()) as f32
}

#[test]
fn hulls_moons_globes_and_rings_get_the_references_shine() {
    for scene in [SHIP, RINGED, MOONLET] {
        let mut studio = Studio::sunlit(scene);
        let picture = shine(&mut studio);
        let reference = Reference::new(&studio.frame.bodies, None).unwrap().with_rays(6000);
        // The night side counts too.
        let surface = |(x, y, value): (u32, u32, &image::Rgb<f32>)| {
            let hit = studio.scene.pick(
                &studio.frame.eye,
                DVec2::new(x.into(), y.into()) + 0.5,
                studio.scene.bodies().skip(1),
            );
            Some((hit?, DVec3::from(value.0.map(f64::from))))
        };
        let surfaces: Vec<(Hit, DVec3)> = picture.enumerate_pixels().filter_map(surface).collect();
        let brightest = f64::from(greens(&picture).fold(0.0, f32::max));
        assert!(brightest > 0.01 && surfaces.len() > 1000, "{brightest}, {}", surfaces.len());
        for (hit, found) in surfaces.iter().step_by(surfaces.len() / 25) {
            let (point, on) = (studio.scene.position(hit.body) + hit.point, Some((id_of(hit.body), hit.part)));
            let pole = studio.scene.orientation(hit.body) * DVec3::Z;
            let normal = hit.zenith.unwrap_or(pole * pole.dot(studio.eye().offset).signum());
            let truth =
                DVec3::from(reference.shine(studio.frame.bodies[0].id, point.into(), normal.into(), on).unwrap());
            assert!((found - truth).abs().cmplt(0.06 * truth + 0.03 * brightest).all(), "{found} is not {truth}");
        }
    }
}

#[test]
fn the_shaded_side_of_a_hull_has_the_colour_of_the_planet_below() {
    let mut studio = Studio::sunlit(SHIP);
    let [reflected, colour] = [shine(&mut studio), studio.colour()].map(|picture| middle(&picture));
    assert!(reflected.z > 3.0 * reflected.x && colour.abs_diff_eq(reflected, 0.003), "{reflected}, {colour}");
}

#[test]
fn a_globe_reflects_as_much_as_its_picture_shows() {
    for (surface, clouds) in [("continents", ""), ("earth", "cloud_height_km = 6")] {
        let text = format!("[[body]]\nname = 'World'\nradius_km = 6000\nsurface = '{surface}'\n{clouds}");
        let mut studio = Studio::sunlit(&text);
        let mut sum = 0.0;
        for turn in 0..4 {
            studio.scene.shoot(&Shot { light_only: false, ..studio.shot }, &mut studio.frame);
            studio.frame.bodies[1].orientation = glam::DQuat::from_rotation_z(f64::from(turn) * 1.57).to_array();
            let picture =
                studio.renderer.linear_picture(&studio.frame, &mut studio.lighting, None).unwrap().into_rgb32f();
            // A full Lambert globe shows 0.7 of its albedo from 10 radii. The poles count less here than from all round.
            sum += mean(&picture) * 256.0 * 192.0 / (std::f32::consts::PI * 86.4 * 86.4 * 0.7) / 4.0;
        }
        let albedo = studio.frame.bodies[1].albedo[1] as f32;
        assert!((sum / albedo - 1.0).abs() < 0.3, "{surface}: {sum} is not {albedo}");
    }
}

#[test]
fn clouds_shade_the_ground_and_show_from_below_but_never_hide_the_star() {
    let mut studio = Studio::sunlit(
        "[[body]]\nname = 'World'\nradius_km = 6000\nalbedo = 0.95\ncloud_height_km = 60\n\
         [[view]]\nname = 'above'\ntarget = 'World'\neye_km = [9000, 12000, 0]\n\
         [[view]]\nname = 'below'\ntarget = 'World'\nlatitude_deg = 50\nlongitude_deg = 0\nfov_deg = 120",
    );
    let both = |studio: &mut Studio| {
        [false, true].map(|on| {
            studio.scene.extras.set(crate::frame::extras::Extra::Clouds, on);
            studio.colour()
        })
    };
    // The ground is as white as they are, so only their shadows show.
    let [clear, cloudy] = both(&mut studio);
    let shaded =
        greens(&clear).zip(greens(&cloudy)).filter(|&(clear, cloudy)| clear > 0.1 && cloudy < 0.8 * clear).count();
    assert!(shaded > 300, "{shaded}");

    studio.show(&studio.scene.view("below").unwrap().clone());
    let [clear, cloudy] = both(&mut studio);
    let overhead = greens(&clear).zip(greens(&cloudy)).filter(|&(clear, cloudy)| clear < 0.01 && cloudy > 0.1).count();
    assert!(overhead > 1000 && middle(&cloudy) == middle(&clear), "{overhead}");
}

/// A globe with one ridge, 9 km high, from pole to pole at this longitude.
fn ridged(folder: &std::path::Path, longitude: u32) -> String {
    let path = folder.join("ridge.png");
    image::GrayImage::from_fn(360, 180, |x, _| image::Luma([255 * u8::from(x == (longitude + 180) % 360)]))
        .save(&path)
        .unwrap();
    format!(
        "[[body]]\nname = 'World'\nradius_km = 600\nalbedo = 1\nterrain = {{ image = '{}', lowest_km = 0, highest_km = 9 }}\n",
        path.display()
    )
}

#[test]
fn a_ridge_hides_a_lamp_from_the_ground_and_from_a_ship_behind_it() {
    let folder = tempfile::tempdir().unwrap();
    let [behind, in_sight] = [180, 170].map(|longitude| {
        let mut studio = Studio::sunlit(&format!(
            "{}[[body]]\nname = 'Mast'\nposition_km = [-604, 15, 0]\nlamp = {{ range_km = 90, direction = [0, -1, 0], intensity = 1 }}\n\
             [[body]]\nname = 'Ship'\nmesh = 'hull.obj'\nscale_km = 1\ncasts_shadow = false\nposition_km = [-601, -25, 0]\n\
             [[view]]\nname = 'v'\ntarget = 'Ship'\neye_km = [-4, 3, 0]",
            ridged(folder.path(), longitude)
        ));
        let picture = studio.colour();
        [picture[(128, 96)][1], picture[(128, 10)][1]]
    });
    assert!(
        behind.iter().all(|&light| light < 1e-5) && in_sight.iter().all(|&light| light > 1e-3),
        "{behind:?}, {in_sight:?}"
    );
}

#[test]
fn a_ridge_shades_the_air_behind_it_at_sunrise() {
    let folder = tempfile::tempdir().unwrap();
    let [behind, clear] = [84, 200].map(|longitude| {
        middle(
            &Studio::sunlit(&format!(
                "{}atmosphere = {{ preset = 'earth' }}\n[[view]]\nname = 'v'\ntarget = 'World'\n\
             eye_km = [42, 599.5, 0]\nlook_at_km = [42, 599.5, 100]\nup = [0, 1, 0]\nfov_deg = 5",
                ridged(folder.path(), longitude)
            ))
            .colour(),
        )
        .x
    });
    assert!(clear > 0.005 && behind < 0.6 * clear, "{behind} and {clear}");
}

#[test]
fn bare_ground_has_shadows_at_every_height_which_stay_where_they_are() {
    for height in [0.002, 0.05, 2.0] {
        let [first, moved] = [0.0, 0.1].map(|step| {
            let (outward, aside) = (DVec3::new(0.26, 0.9, 0.35).normalize(), DVec3::new(0.9, -0.26, 0.0).normalize());
            // A step of 8 pixels down the picture.
            let foot = outward * 1737.0 + aside * (step * height * 8.0 / 9.6);
            Studio::sunlit(&format!(
                "[[body]]\nname = 'Moon'\nradius_km = 1737\nsurface = 'mercury'\n[[view]]\nname = 'v'\ntarget = 'Moon'\n\
                 eye_km = {:?}\nlook_at_km = {:?}\nup = {:?}\nfov_deg = 90",
                (foot + outward * height).to_array(), foot.to_array(), aside.to_array()
            )).colour()
        });
        let level = mean(&first);
        let dark = greens(&first).filter(|&light| light < 0.3 * level).count();
        let apart = |(x, y): (u32, u32)| (first[(x, y)][1] - moved[(x, y + 8)][1]).abs();
        let drift =
            (0..256 * 184).map(|pixel| apart((pixel % 256, pixel / 256))).sum::<f32>() / (256.0 * 184.0 * level);
        assert!(dark > 200 && drift < 0.08, "{height}: {dark}, {drift}");
    }
}

#[test]
fn rings_have_grain_from_close_by() {
    let mut studio = Studio::sunlit(
        &RINGED.replace("eye_km = [-200000, 150000, 200000]", "eye_km = [4, 100000, 10]\nlook_at_km = [0, 100000, 0]"),
    );
    let picture = studio.colour();
    let level = mean(&picture);
    let contrast = greens(&picture).map(|light| (light / level - 1.0).abs()).sum::<f32>() / (256.0 * 192.0);
    assert!(level > 0.02 && (0.08..0.5).contains(&contrast), "{level}, {contrast}");
}

#[test]
fn the_sky_lights_a_ships_shadow_on_the_ground() {
    let mut studio = Studio::sunlit(
        "[[body]]\nname = 'World'\nradius_km = 6378\natmosphere = { preset = 'earth' }\n\
         [[body]]\nname = 'Roof'\nposition_km = [6378.01, 0, 0]\ntiles = '#'\ntile_km = 0.01\npole = [1, 0, 0]\n\
         [[view]]\nname = 'v'\ntarget = 'World'\neye_km = [6378.005, 0.02, 0]\nlook_at_km = [6378, 0, 0]",
    );
    let shaded = middle(&studio.colour());
    studio.scene.set_casts(studio.scene.nth(2), false);
    let share = shaded / middle(&studio.colour());
    assert!((0.03..0.3).contains(&share.y) && share.z > 1.5 * share.x, "{share}");
}
