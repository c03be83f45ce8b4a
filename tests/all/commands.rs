//! What each command prints and writes.

use image::AnimationDecoder;
use serde_json::json;

use crate::program::*;

#[test]
fn casters_lists_the_pairs_of_the_moment() {
    let folder = Folder::new();
    let expected = json!([{"star": "Sun", "caster": "Moon", "receiver": "Earth"}]);
    assert_eq!(folder.json("casters scene.toml")["pairs"], expected);
    assert_eq!(folder.json("casters scene.toml --brute-force")["pairs"], expected);
    let has_eclipse =
        |time: &str| folder.json(&format!("casters --time {time}"))["pairs"].as_array().unwrap().contains(&expected[0]);
    assert!(has_eclipse("2024-04-08T18:17Z") && !has_eclipse("2024-04-09"));
}

#[test]
fn dates_outside_the_promise_work_with_a_warning() {
    let output = Folder::new().command("casters --time 2500-01-01").output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("1900 to 2100"));
}

#[test]
fn the_light_aov_is_16_bit_green_or_float_colour() {
    let folder = Folder::new();
    folder.text("render scene.toml --size 64x48 --aov light -o a.png");
    folder.text("render scene.toml --size 64x48 --aov light -o a.exr");
    let (image::DynamicImage::ImageLuma16(grey), colour) = (folder.image("a.png"), folder.image("a.exr").into_rgb32f())
    else {
        panic!("not 16-bit grey");
    };
    assert!(
        grey.pixels()
            .zip(colour.pixels())
            .all(|(grey, colour)| (f32::from(grey[0]) - colour[1] * 65535.0).abs() <= 0.5)
    );
    assert_eq!((grey[(0, 0)][0], grey.iter().max()), (0, Some(&65535)));
}

#[test]
#[cfg(target_os = "linux")]
fn the_gl_back_end_gives_the_same_light_on_a_ship() {
    let folder = Folder::new();
    folder.write("scene.toml", include_str!("../scenes/basic/station-dusk.toml"));
    folder.write("hull.obj", include_str!("../scenes/basic/hull.obj"));
    let [gl, vulkan] = ["gl", "vulkan"].map(|backend| {
        let mut render = folder.command("render scene.toml --size 160x120 --aov light -o a.png");
        assert!(render.env("WGPU_BACKEND", backend).status().unwrap().success());
        folder.image("a.png").into_luma8()
    });
    assert!(gl.contains(&255) && gl.iter().zip(vulkan.iter()).filter(|(a, b)| a.abs_diff(**b) > 2).count() < 20);
}

#[test]
fn a_sequence_is_numbered_files_an_animation_or_a_stream() {
    let folder = Folder::new();
    let sequence = "render scene.toml --size 40x30 --frames 3 --fly 20 --fps 10 -o";
    for name in ["f-%04d.png", "a.gif", "a.apng"] {
        folder.text(&format!("{sequence} {name}"));
    }
    assert_ne!(folder.image("f-0000.png"), folder.image("f-0002.png"));
    let bytes = |name| std::io::Cursor::new(folder.read(name));
    let gif = image::codecs::gif::GifDecoder::new(bytes("a.gif")).unwrap().into_frames().collect_frames().unwrap();
    let apng = image::codecs::png::PngDecoder::new(bytes("a.apng"))
        .unwrap()
        .apng()
        .unwrap()
        .into_frames()
        .collect_frames()
        .unwrap();
    for frames in [&gif, &apng] {
        assert_eq!((frames.len(), std::time::Duration::from(frames[2].delay()).as_millis()), (3, 100));
    }
    assert_eq!(apng[2].buffer(), &folder.image("f-0002.png").into_rgba8());
    let (stream, header) = (
        folder.command(&format!("{sequence} - --chroma 444")).output().unwrap().stdout,
        "YUV4MPEG2 W40 H30 F10:1 Ip A1:1 C444 XCOLORRANGE=LIMITED\n",
    );
    assert!(stream.starts_with(header.as_bytes()));
    assert_eq!(stream.len(), header.len() + 3 * (6 + 3 * 40 * 30));
}

#[test]
fn each_tool_renders_without_a_window() {
    let folder = Folder::new();
    let mut pictures = Vec::new();
    for show in ["", "--show slices", "--show pins", "--show map"] {
        folder.text(&format!("render scene.toml --size 640x360 {show} -o a.png"));
        let picture = folder.image("a.png").into_rgb8();
        let coloured = picture.pixels().filter(|pixel| pixel[0].abs_diff(pixel[2]) > 10).count();
        assert_eq!(coloured > 500, !show.is_empty(), "{show}: {coloured}");
        assert!(!pictures.contains(&picture));
        pictures.push(picture);
    }
}

#[test]
fn bench_reports_every_mode() {
    let folder = Folder::new();
    folder.write("scene.toml", include_str!("../scenes/bench/jupiter-moving.toml"));
    let report = folder.json("bench scene.toml --size 64x48 --frames 4 --step 900 --view fill");
    for mode in ["floor", "off", "atlas", "loop-all", "loop-culled", "loop-linear"] {
        let figure = |name: &str| report["modes"][mode][name].as_f64().unwrap();
        assert!(figure("controller_ms") < figure("scene_ms") && figure("scene_ms") < figure("frame_ms"));
        assert!(figure("frame_ms") <= figure("frame_p99_ms"));
        assert_eq!(figure("slices_drawn") > 0.0, mode == "atlas");
    }
    let table = folder.text("bench scene.toml --size 64x48 --frames 1 --shadows off,atlas");
    assert!(table.starts_with(report["adapter"].as_str().unwrap()) && table.lines().count() == 5, "{table}");
}

#[test]
fn the_program_describes_itself() {
    let folder = Folder::new();
    assert_eq!(folder.text("--version"), format!("antumbra {}\n", env!("CARGO_PKG_VERSION")));
    assert!(folder.text("--help").contains("Examples:"));
    assert!(folder.text("completions bash").contains("--seen-from"));
    assert!(folder.text("info").contains("in use"));
    let published = include_str!("../../docs/scene.schema.json").replace('\r', "");
    assert!(folder.text("schema") == published, "run `antumbra schema > docs/scene.schema.json`");
}
