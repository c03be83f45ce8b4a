//! Mistakes get one clear message, and files as people save them get the same picture.

use crate::program::*;

#[test]
fn a_mistake_in_a_scene_names_its_file_line_and_cause() {
    let folder = Folder::new();
    folder.write("cut.obj", "v 0 0 0\nv 1 0 0\nv 0 1");
    folder.write("cut.glb", b"glTF\x02\0\0\0\xff\0\0\0");
    folder.write("cut.png", &include_bytes!("../../assets/sail.png")[..300]);
    image::RgbaImage::new(4, 4).save(folder.path("clear.png")).unwrap();
    // Each follows a first body of three lines, and its own `[[body]]` and name.
    let cases = [
        ("radius_km = true", 6, "expected a number"),
        ("radius = 3", 6, "did you mean \"radius_km\"?"),
        ("radius_km = nan", 6, "finite"),
        ("radius_km = -3", 6, "above 0"),
        ("radius_km = \"3 parsecs\"", 6, "units"),
        ("radius_km = 3,5", 6, ""),
        ("note = “hello”", 6, "curly quotes"),
        ("radius_km = −3", 6, "minus sign"),
        ("seed = -1", 6, "expected a whole number"),
        ("orbit = 5", 6, "expected a table"),
        ("casts_shadow = 'no'", 6, "found the text \"no\", expected true or false"),
        ("position_km = [1, 2]", 6, "three numbers"),
        ("parent = \"Sunn\"", 6, "did you mean \"Sun\"?"),
        ("parent = \"C\"\n[[body]]\nname = \"C\"\nparent = \"b\"", 9, "cycle"),
        ("[[body]]\nname = \"SUN\"", 7, "used twice"),
        ("orbit = { semi_major_axis_km = 5 }", 6, "period_s"),
        ("radius_km = 3\nmesh = \"cut.obj\"", 7, "one shape"),
        ("radius_km = 3000\natmosphere = { mie_height_km = -1 }", 7, "above 0"),
        ("radius_km = 3000\natmosphere = { rayleigh_per_km = 500 }", 7, "optical depth"),
        ("radius_km = 3000\natmosphere = { refractivity = 1.0 }", 7, "less 1"),
        ("mesh = \"none.obj\"", 6, "none.obj"),
        ("mesh = \"cut.obj\"", 6, "cut.obj: not a readable OBJ"),
        ("mesh = \"cut.glb\"", 6, "cut.glb: not a readable glTF"),
        ("mesh = \"ship.fbx\"", 6, ".obj, .gltf or .glb"),
        ("tiles = \"## #\"\ntile_km = 1", 6, "row 2 has 1 cells"),
        ("cutout = \"cut.png\"\nwidth_km = 1", 6, "cut.png: not a whole PNG"),
        ("cutout = \"clear.png\"\nwidth_km = 1", 6, "clear.png: it has no solid part"),
        ("[[view]]\nname = \"v\"\ntarget = \"B\"\ntime = \"04/08/2024\"", 9, "ambiguous"),
        (
            "[[belt]]\nname = \"r\"\nparent = \"B\"\ncount = 4000000000\ninner_km = 1\nouter_km = 2\nsmallest_km = 1\nlargest_km = 1",
            9,
            "at most 1000000",
        ),
    ];
    for (text, line, cause) in cases {
        folder.write("bad.toml", format!("[[body]]\nname = \"Sun\"\nradius_km = 1\n[[body]]\nname = \"B\"\n{text}\n"));
        assert_fails(folder.command("casters bad.toml").output(), 2, &[&format!("bad.toml:{line}: "), cause]);
    }
    let deep: String = (0..70).map(|n| format!("[[body]]\nname = \"{n}\"\nparent = \"{}\"\n", n + 1)).collect();
    let whole: [(Vec<u8>, &str); 4] = [
        ("format = 3\nnovelty = 1".into(), "newer release"),
        ("".into(), "no [[body]]"),
        (b"# Caf\xe9".into(), "UTF-8"),
        ((deep + "[[body]]\nname = \"70\"").into(), "at most 64 deep"),
    ];
    for (text, cause) in whole {
        folder.write("bad.toml", text);
        assert_fails(folder.command("casters bad.toml").output(), 2, &["bad.toml:", cause]);
    }
}

#[test]
fn a_mistake_on_the_command_line_exits_with_2_and_leaves_the_output_alone() {
    let folder = Folder::new();
    folder.write("a.png", "old");
    for (arguments, cause) in [
        ("missing.toml", "missing.toml"),
        ("scene.toml --view umbre", "did you mean \"umbra\"?"),
        ("--target Jupyter", "did you mean \"Jupiter\"?"),
        ("--time 04/08/2024", "ambiguous"),
        ("--size 99999x99999", "16384"),
        ("--size 0x5", "1280x720"),
        ("--frames 2", "%04d"),
        ("--frames 99999999", "1000000"),
        ("--at 95,0", "-90 to 90"),
        ("--fov nan", "finite"),
        ("--shadows floor", "bench only"),
    ] {
        assert_fails(folder.command(&format!("render {arguments} -o a.png")).output(), 2, &[cause]);
    }
    assert_eq!((folder.read("a.png"), folder.names().len()), (b"old".into(), 2));
}

#[test]
fn without_an_adapter_or_a_display_it_says_what_to_do() {
    let folder = Folder::new();
    folder.write("a.png", "old");
    assert_fails(folder.command("render -o a.png").env("WGPU_BACKEND", "webgpu").output(), 1, &["mesa-vulkan-drivers"]);
    assert_eq!(folder.read("a.png"), b"old");
    #[cfg(target_os = "linux")]
    assert_fails(
        folder.command("").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output(),
        1,
        &["antumbra render"],
    );
}

#[test]
fn a_scene_as_people_save_it_gives_the_same_picture() {
    let folder = Folder::new();
    let (scene, hull) = (include_str!("../scenes/basic/station-dusk.toml"), include_str!("../scenes/basic/hull.obj"));
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    folder.write("clean.toml", scene);
    folder.write("hull.obj", hull);
    folder.write("mes scènes/modèles 3D/HULL.OBJ", windows(&format!("mtllib missing.mtl\n{hull}")));
    let typed = scene
        .replace("\"hull.obj\"", r"'modèles 3D\HULL.OBJ'")
        .replace("Station", "天宫 Ω")
        .replace("= 30\n", "= \"30000 m\"\n");
    folder.write("mes scènes/ÉCLIPSE.TOML", windows(&typed));
    folder.text("render clean.toml --size 96x64 -o clean.png");
    assert!(
        folder.command("render --size 96x64 -o TYPED.PNG").arg("mes scènes/ÉCLIPSE.TOML").status().unwrap().success()
    );
    assert_eq!(folder.image("clean.png"), folder.image("TYPED.PNG"));
    assert!(folder.image("clean.png").into_luma8().iter().any(|&value| value > 100));
}

#[test]
fn names_with_quotes_and_newlines_stay_text() {
    let folder = Folder::new();
    folder.write("scene.toml", TOTAL.replace("\"Moon\"", r#""a \"b\"\n\u001b[31m c""#));
    assert_eq!(folder.json("casters scene.toml")["pairs"][0]["caster"], "a \"b\"\n\u{1b}[31m c");
    let table = folder.text("casters scene.toml");
    assert!(table.lines().count() == 2 && table.contains(r#"a "b"\n\u{1b}[31m c"#), "{table}");
}
