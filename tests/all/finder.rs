//! The finder for craft, behind air, mountains and meshes.

use serde_json::Value;

use crate::{
    eclipses::{assert_time, exact_seconds},
    program::{Folder, assert_fails},
};

fn folder() -> Folder {
    let folder = Folder::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scenes/finder")).unwrap().flatten() {
        folder.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    folder
}

fn eclipses(arguments: &str) -> Vec<Value> {
    folder().json(&format!("eclipses {arguments}")).as_array().unwrap().clone()
}

fn at(eclipse: &Value, key: &str) -> f64 {
    exact_seconds(eclipse[key].as_str().unwrap())
}

#[test]
fn a_low_satellite_is_lit_until_its_eclipse_starts_and_dark_when_it_is_total() {
    let found = &eclipses("low-orbit.toml --receiver Sat --caster Earth --from +0 --to +5400")[0];
    let folder = folder();
    let light = |time: f64| {
        let time = time - exact_seconds("2025-03-20T00:00:00");
        folder.text(&format!("render low-orbit.toml --target Sat --time +{time} --size 16x16 --aov light -o a.png"));
        folder.image("a.png").to_luma32f()[(8, 8)][0]
    };
    assert!(light(at(found, "start") - 1.0) > 0.99 && light(at(found, "total_start") + 1.0) < 0.02, "{found}");
    assert!(found["magnitude"].is_null() && found["start"].as_str().unwrap().contains('.'), "{found}");
}

/// The times are from JPL's DE421.
#[test]
fn earth_shades_a_lunar_orbiter_and_a_node_counts_from_the_equinox() {
    let found = eclipses("lunar-orbiter.toml --receiver Sat --from 2025-03-14 --to 2025-03-14");
    assert_time(&found.iter().find(|found| found["caster"] == "Earth").unwrap()["start"], "2025-03-14T04:32:55", 60);
    assert_time(
        &eclipses("usual-elements.toml --receiver Sat --from +0 --to +3000")[0]["start"],
        "2026-03-20T00:24:34",
        45,
    );
}

#[test]
fn an_eclipse_is_listed_when_the_dates_lie_inside_it() {
    let found = eclipses("usual-elements.toml --receiver Sat --caster Earth --from +1700 --to +1800");
    assert!(found.len() == 1 && at(&found[0], "end") - at(&found[0], "start") > 1800.0, "{found:?}");
}

#[test]
fn the_floor_of_shackleton_has_no_day() {
    let found = eclipses("polar-lander.toml --receiver Probe --caster Moon --from 2026-01-01 --to 2026-01-31");
    let month = ["2026-01-01T00:00:00", "2026-02-01T00:00:00"].map(exact_seconds);
    assert!(found.len() == 1 && at(&found[0], "total_start") <= month[0] && at(&found[0], "total_end") >= month[1]);
}

#[test]
fn a_rock_shades_with_its_own_outline_and_not_its_sphere() {
    assert!(eclipses("past-rock.toml --receiver Probe --from +0 --to +86400").is_empty());
    let found = eclipses("behind-rock.toml --receiver Probe --from +0 --to +86400");
    let lasts = 86_400.0 / std::f64::consts::PI * ((6.0_f64 / 50.0).asin() + 0.00465);
    assert!(found.len() == 1 && (at(&found[0], "end") - at(&found[0], "start") - lasts).abs() < 120.0, "{found:?}");
}

#[test]
fn a_frame_with_a_hole_has_no_umbra_on_a_planet_but_its_sphere_would() {
    let folder = folder();
    let kind = |tiles: &str| {
        let scene = format!(
            "[[body]]\nname = 'Sun'\nradius_km = 7e5\nposition_km = [1.5e8, 0, 0]\nstar = {{}}\n\
             [[body]]\nname = 'World'\nradius_km = 1000\n\
             [[body]]\nname = 'Grid'\nparent = 'World'\ntiles = '{tiles}'\ntile_km = 4\npole = [1, 0, 0]\n\
             orbit = {{ semi_major_axis_km = 2000, period_s = 4e4, mean_anomaly_deg = -90 }}"
        );
        folder.write("a.toml", scene);
        folder.json("eclipses a.toml --caster Grid --receiver World --to +20000")[0]["kind"].take()
    };
    assert_eq!([kind("#### #### #### ####"), kind("#### #..# #..# ####")], ["total", "partial"]);
}

#[test]
fn slips_of_the_pen_are_named() {
    let folder = folder();
    assert_fails(folder.command("casters underground.toml").output(), 0, &["\"Sat\"", "runs inside \"Earth\""]);
    folder.write("a.toml", "extends = 'solar-system'\n[[view]]\nname = 'v'\ntarget = 'Earth'\ntime = 2024");
    assert_fails(folder.command("casters a.toml").output(), 0, &["a.toml", "not a year"]);
    assert_fails(folder.command("render --frames 2 --step 1e15 -o a.gif").output(), 2, &["--step"]);
}
