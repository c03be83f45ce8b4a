//! The stored scenes against the reference.

use antumbra::Reference;

use super::*;
use crate::{
    bench::judge::{Errors, Judge, Truth},
    scene::{shot::Sequence, tests::fixtures, view::Aim},
};

/// Light may err by 0.01 in 99% of shadowed pixels, and by 0.03 in any.
fn is_exact(errors: Errors) -> bool {
    errors.p99 <= 0.01 && errors.max <= 0.03
}

impl Studio {
    /// Renders, asserts that the light is exact, and returns how many shadowed pixels were measured.
    #[track_caller]
    pub(super) fn check(&mut self, name: &str) -> usize {
        let judge = self.assert_exact(name);
        assert!(judge.judged_pixels() > 50, "{name} shows too little");
        judge.shadowed_pixels()
    }

    /// The same for a picture that may show nothing to judge.
    #[track_caller]
    pub(super) fn assert_exact(&mut self, name: &str) -> Judge {
        let picture = self.light();
        let judge = self.judge(picture);
        let errors = judge.errors(0).unwrap_or_default();
        assert!(is_exact(errors), "{name}: {errors:?}");
        judge
    }

    /// For a picture of the last frame.
    pub(super) fn judge(&self, picture: Rgb32FImage) -> Judge {
        let reference = Reference::new(&self.frame.bodies, self.scene.settings.light_speed).unwrap();
        let truth = Truth { scene: &self.scene, frame: &self.frame, reference };
        let mut judge = Judge::new(vec![picture]);
        while judge.progress() < 1.0 {
            judge.step(&truth);
        }
        judge
    }

    /// Moves the texels of every live slice to the right.
    fn shift_slices(&self, texels: u32) {
        let gpu = &self.renderer.gpu;
        let atlas = self.lighting.atlas().unwrap().texture();
        let mut encoder = gpu.encoder("shift");
        for slice in &self.lighting.last_plan().slices {
            let size = [slice.size[0] - texels, slice.size[1], 1];
            let usage = wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST;
            let spare = gpu.texture("spare", size, atlas.format(), 1, 1, usage);
            let at = |right: u32| wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: slice.origin[0] + right, y: slice.origin[1], z: slice.layer },
                ..atlas.as_image_copy()
            };
            encoder.copy_texture_to_texture(at(0), spare.as_image_copy(), spare.size());
            encoder.copy_texture_to_texture(spare.as_image_copy(), at(texels), spare.size());
        }
        gpu.finish(encoder).unwrap();
    }
}

/// Four texels are 2.6 pixels at a sharp edge, where the judge grants one. There is one scene for each kind of surface.
#[test]
fn a_slice_that_is_shifted_by_four_texels_fails() {
    for name in ["basic/total", "exact/moon-on-rings", "exact/ships", "near/docked", "near/rover", "terrain/terminator"]
    {
        let mut studio = Studio::of(&format!("{name}.toml"));
        studio.check(name);
        studio.shift_slices(4);
        let shifted = studio.light();
        assert_eq!(studio.lighting.last_plan().stats.texels_drawn, 0, "{name}");
        let errors = studio.judge(shifted).errors(0).unwrap();
        assert!(!is_exact(errors), "{name}: {errors:?}");
    }
}

#[test]
fn a_wrong_colour_a_lost_shadow_and_a_few_wrong_pixels_fail() {
    let mut studio = Studio::of("basic/total.toml");
    let right = studio.light();
    type Damage = fn(u32, u32, [f32; 3]) -> [f32; 3];
    let damages: [(&str, Damage); 3] = [
        ("blue is too dark", |_, _, [red, green, blue]| [red, green, 0.97 * blue]),
        ("there is no shadow", |_, _, _| [1.0; 3]),
        ("nine pixels are dim", |x, y, light| light.map(|band| band - 0.1 * f32::from(x / 3 == 42 && y / 3 == 32))),
    ];
    for (name, damage) in damages {
        let wrong = Rgb32FImage::from_fn(SIZE[0], SIZE[1], |x, y| image::Rgb(damage(x, y, right[(x, y)].0)));
        assert!(!is_exact(studio.judge(wrong).errors(0).unwrap()), "{name}");
    }
}

pub(super) fn check_folder(folder: &str) {
    for path in fixtures(folder) {
        let (mut studio, name) = (Studio::of(path.to_str().unwrap()), path.file_stem().unwrap().to_string_lossy());
        // A scene may ask for a sequence: `# check: --frames N --step S [--fly DEG]`.
        let text = std::fs::read_to_string(&path).unwrap();
        let asked = text.lines().find_map(|line| line.strip_prefix("# check:")).unwrap_or_default();
        let numbers: Vec<f64> = asked.split(' ').filter_map(|word| word.parse().ok()).collect();
        let [frames, step, fly] = [0, 1, 2].map(|place| numbers.get(place).copied().unwrap_or(0.0));
        if folder == "fleet" || folder == "hull" {
            // The judge leaves out a body's rim, so ships and struts must be some pixels wide.
            studio.shot.size = SIZE.map(|side| 2 * side);
        }
        let mut shadowed = 0;
        for view in studio.scene.views.clone() {
            studio.show(&view);
            let sequence = Sequence { first: studio.shot, frames: frames.max(1.0) as u32, step, fly };
            for frame in 0..sequence.frames {
                studio.shot = sequence.shot(frame.into());
                match frame % (sequence.frames / 6).max(1) {
                    0 => shadowed += studio.check(&format!("{name}/{}, frame {frame}", view.name)),
                    _ => drop(studio.light()),
                }
            }
        }
        assert_eq!(shadowed == 0, name == "no-phantom", "{name}");
    }
}

#[test]
fn the_basic_scenes_match_the_reference() {
    check_folder("basic");
}

#[test]
fn the_exact_scenes_match_the_reference() {
    check_folder("exact");
}

#[test]
fn the_scenes_of_other_shapes_match_the_reference() {
    check_folder("shapes");
}

#[test]
fn the_fleet_scenes_match_the_reference() {
    check_folder("fleet");
}

#[test]
fn the_near_scenes_match_the_reference() {
    check_folder("near");
}

#[test]
fn no_frame_is_stale_at_a_million_to_one_backwards_or_after_a_jump() {
    let mut studio = Studio::of("bench/jupiter-moving.toml");
    let times = [0.0, 0.0, 16_667.0, 33_333.0, 152_841.0, 152_000.0, -3.0e8, 0.0];
    let shadowed = times.map(|time| {
        studio.shot.time = time;
        studio.check(&format!("at {time} s"))
    });
    assert!(shadowed[0] > 50 && shadowed[4] > 10 && shadowed[7] > 50, "{shadowed:?}");
}

#[test]
fn zooming_from_afar_to_the_ground_never_loses_the_shadow() {
    let mut studio = Studio::of("basic/total.toml");
    let ground = DVec3::new(5845.0, 1500.0, 2066.0);
    let ground = ground / (ground / studio.scene.radii(studio.scene.nth(1))).length();
    studio.shot.rig.aim = Aim::Point(ground);
    for step in 0..36 {
        studio.shot.rig.eye = ground + DVec3::new(1.0, -0.3, 0.1) * 1e5 * 0.6_f64.powi(step);
        assert!(studio.check(&format!("step {step}")) > 20);
    }
}

#[test]
fn a_full_atlas_still_gives_each_receiver_its_own_shadow() {
    let mut studio = Studio::of("exact/crowd.toml");
    let roomy = studio.light();
    studio.scene.settings.atlas_bytes = 512 << 10;
    studio.set_mode(Mode::Atlas);
    let worst = studio.light().iter().zip(roomy.iter()).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(studio.lighting.last_plan().stats.atlas_full && worst < 0.1, "{worst}");
}

#[test]
fn one_star_can_hide_another() {
    let mut studio = Studio::sunlit(
        r#"[[body]]
        name = "Near"
        radius_km = 400000
        position_km = ["0.5 au", 0, 0]
        star = { luminosity = 0.25 }
        [[body]]
        name = "World"
        radius_km = 6000
        [[view]]
        name = "v"
        target = "World""#,
    );
    assert!((middle(&studio.light()).y - 0.5).abs() < 0.001);
}

#[test]
fn planets_rings_and_ships_all_read_the_atlas() {
    for (name, view) in
        [("basic/total.toml", "umbra"), ("basic/saturn.toml", "rings"), ("basic/station-dusk.toml", "side")]
    {
        let mut studio = Studio::of(name);
        studio.show(&studio.scene.view(view).unwrap().clone());
        studio.colour();
        // Stripes of only red light and only blue light. The next frame redraws nothing.
        let texture = studio.lighting.atlas().unwrap().texture().clone();
        let stripe =
            |x: u32| [0, 0, x / 4 % 2, 1 - x / 4 % 2].map(|on| half::f16::from_f32(on as f32 * antumbra::Atlas::SCALE));
        let row: Vec<_> = (0..texture.width()).flat_map(stripe).collect();
        let texels =
            bytemuck::cast_slice::<_, u8>(&row).repeat((texture.height() * texture.depth_or_array_layers()) as usize);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(8 * texture.width()),
            rows_per_image: Some(texture.height()),
        };
        studio.renderer.gpu.queue.write_texture(texture.as_image_copy(), &texels, layout, texture.size());
        let colour = studio.colour();
        let wanted =
            |hit: &Hit| hit.body == studio.shot.rig.target && (hit.part == antumbra::Part::Rings) == (view == "rings");
        let surfaces = studio.surfaces(&colour);
        for band in [0, 2] {
            let pure = |value: &DVec3| value[band] > 0.005 && value.element_sum() < 1.3 * value[band];
            assert!(surfaces.iter().filter(|(hit, value)| wanted(hit) && pure(value)).count() > 100, "{name}");
        }
    }
}

#[test]
fn leaving_the_lookup_out_beside_the_shadows_changes_no_pixel() {
    for (name, step) in [("bench/swarm-fill.toml", 1.5), ("bench/jupiter-moving.toml", 4.0), ("basic/saturn.toml", 0.0)]
    {
        let mut studio = Studio::of(name);
        for _ in 0..12 {
            (studio.shot.time, studio.shot.rig) = (studio.shot.time + step, studio.shot.rig.flown(0.2));
            let split = studio.light();
            // A frozen plan is read in every pixel.
            studio.lighting.frozen = true;
            let whole = studio.light();
            studio.lighting.frozen = false;
            let differs = |&(x, y, light): &(u32, u32, &image::Rgb<f32>)| (light[1] - split[(x, y)][1]).abs() > 0.002;
            assert!(whole.enumerate_pixels().filter(differs).all(|(x, y, _)| studio.hit([x, y]).is_none()), "{name}");
        }
    }
}
