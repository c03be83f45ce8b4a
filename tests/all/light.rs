//! `antumbra light`, and the orbits, files and attitudes that it follows.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use crate::program::{Folder, assert_fails};

/// The first case of Vallado and others, "Revisiting Spacetrack Report #3" (2006).
const VANGUARD: [&str; 2] = [
    "1 00005U 58002B   00179.78495062  .00000023  00000-0  28098-4 0  4753",
    "2 00005  34.2682 348.7242 1859667 331.7664  19.3264 10.82419157413667",
];
const OMM: [(&str, &str); 10] = [
    ("OBJECT_NAME", "VANGUARD 1"),
    ("NORAD_CAT_ID", "5"),
    ("EPOCH", "2000-06-27T18:50:19.733568"),
    ("MEAN_MOTION", "10.82419157"),
    ("ECCENTRICITY", "0.1859667"),
    ("INCLINATION", "34.2682"),
    ("RA_OF_ASC_NODE", "348.7242"),
    ("ARG_OF_PERICENTER", "331.7664"),
    ("MEAN_ANOMALY", "19.3264"),
    ("BSTAR", "0.000028098"),
];
const AIRLESS: &str = "[[body]]\nname = 'Sun'\nradius_km = 695700\nposition_km = ['1 au', 0, 0]\nstar = {}\n\
    [[body]]\nname = 'Earth'\nradius_km = 6400\nmass_kg = 6e24\n";
const REAL: &str = "extends = 'solar-system'\n";
const GM: f64 = 6.6743e-20 * 6e24;

struct Row {
    light: f64,
    power: f64,
    place: DVec3,
}

fn with_craft(world: &str, keys: &str) -> Folder {
    let folder = Folder::new();
    folder.write("s.toml", format!("{world}[[body]]\nname = 'Sat'\nparent = 'Earth'\n{keys}"));
    folder
}

#[track_caller]
fn rows(folder: &Folder, flags: &str) -> Vec<Row> {
    let row = |line: &str| {
        let cells: Vec<f64> = line.split(',').skip(1).map(|cell| cell.parse().unwrap()).collect();
        Row { light: cells[0], power: cells[1], place: DVec3::from_slice(&cells[2..]) }
    };
    folder.text(&format!("light s.toml --body Sat {flags}")).lines().skip(1).map(row).collect()
}

#[track_caller]
fn refused(folder: &Folder, flags: &str, words: &[&str]) {
    assert_fails(folder.command(&format!("light s.toml --body Sat {flags}")).output(), 2, words);
}

fn to_ecliptic(equatorial: DVec3) -> DVec3 {
    DQuat::from_rotation_x(-23.439_279_44_f64.to_radians()) * equatorial
}

#[test]
fn elements_in_every_format_give_the_published_places() {
    let (names, values) = (OMM.map(|field| field.0), OMM.map(|field| field.1));
    let json = OMM.map(|(key, value)| format!("\"{key}\": \"{value}\"")).join(",\n");
    for (text, keys) in [
        (VANGUARD.join("\n"), ""),
        (
            format!("\u{feff}0 VANGUARD 1 (A)  \r\n {}\u{a0}\r\n\r\n{}", VANGUARD[0], VANGUARD[1]),
            "satellite = 'vanguard 1'",
        ),
        (format!("[{{{json}}}]"), "satellite = 5"),
        (format!("{}\n{}", names.join(","), values.join(",")), ""),
        (format!("Mine\n\n{}\n;;\n{}", names.join(";"), values.join(";").replace("0.", "0,")), ""),
    ] {
        let folder = with_craft(REAL, &format!("elements = 'e.txt'\n{keys}"));
        folder.write("e.txt", &text);
        let rows = rows(&folder, "--from 2000-06-27T18:50:19.733568Z --to 2000-06-28T00:50:19.733568Z --step 21600");
        // They are in TEME, which half a year after J2000 has turned by under 1 km here.
        let published = [[7_022.465_293, -1_400.082_968, 0.039_952], [-7_154.031_202, -3_783.176_825, -3_536.194_123]];
        for (row, right) in rows.iter().zip(published.map(DVec3::from)) {
            assert!((row.place.length() - right.length()).abs() < 1e-4, "{text}: {}", row.place);
            assert!(row.place.distance(to_ecliptic(right)) < 1.0, "{text}");
        }
    }
}

#[test]
fn bad_elements_are_named_with_their_file_and_line() {
    let (two, record) = (VANGUARD.join("\n"), OMM.map(|(key, value)| format!("\"{key}\": \"{value}\"")).join(","));
    let falling = format!("[\n{{{}}}]", record.replace("0.000028098", "0.9"));
    for (text, keys, words) in [
        (format!("A\n{}", two.replace("34.2682", "34.2683")), "", ["e.txt:3", "checksum"]),
        (two.replace("  ", " "), "", ["e.txt:1", "needs 69"]),
        (VANGUARD[0].into(), "", ["e.txt:1", "no second line"]),
        (two.clone(), "satellite = 6", ["e.txt", "no satellite"]),
        (format!("[{{{record}}},\n{{{}}}]", record.replace("\"5\"", "6")), "", ["e.txt:2", "more than one"]),
        (format!("{{{record}, \"REF_FRAME\": \"GCRF\"}}"), "", ["e.txt:1", "GCRF"]),
        (falling, "", ["e.txt:2", "decayed"]),
        ("<omm/>".into(), "", ["e.txt:1", "XML"]),
    ] {
        let folder = with_craft(REAL, &format!("elements = 'e.txt'\n{keys}"));
        folder.write("e.txt", text);
        refused(&folder, "--from 2005-01-01", &words);
    }
    refused(&with_craft(AIRLESS, "elements = 'e.txt'"), "", &["s.toml", "real Earth"]);
}

/// A circle of 7,000 km in the XY plane, as a place and a velocity.
fn circling(time: f64) -> [DVec3; 2] {
    let rate = (GM / 7000.0_f64.powi(3)).sqrt();
    [DVec3::X * 7000.0, DVec3::Y * 7000.0 * rate].map(|start| DQuat::from_rotation_z(rate * time) * start)
}

/// From 2024-03-14T00:00:00 UTC, by a clock that is `ahead` of that.
fn oem(frame: &str, system: &str, ahead: f64, minutes: std::ops::RangeInclusive<u32>) -> String {
    let state = |minute: u32| {
        let turn = if frame == "ECLIPJ2000" {
            DQuat::IDENTITY
        } else {
            DQuat::from_rotation_x(23.439_279_44_f64.to_radians())
        };
        let numbers = circling(60.0 * f64::from(minute) - ahead)
            .map(|part| (turn * part).to_array().map(|x| x.to_string()).join(" "));
        format!("2024-074T00:{minute:02}:00.000 {}\n", numbers.join(" "))
    };
    let states: String = minutes.map(state).collect();
    format!("META_START\nCENTER_NAME = EARTH\nREF_FRAME = {frame}\nTIME_SYSTEM = {system}\nMETA_STOP\n{states}")
}

#[test]
fn an_oem_is_read_in_its_own_frame_and_time_system() {
    let folder = with_craft(AIRLESS, "track = 't.oem'");
    let times = "--from 2024-03-14T00:05:00 --to 2024-03-14T00:25:00 --step 37";
    for (frame, system, ahead) in [
        ("EME2000", "UTC", 0.0),
        ("ICRF", "TAI", 37.0),
        ("GCRF", "GPS", 18.0),
        ("ECLIPJ2000", "TT", 69.184),
        ("ICRF", "TDB", 69.1856),
    ] {
        let segments = [0..=15, 15..=30].map(|minutes| oem(frame, system, ahead, minutes));
        folder.write(
            "t.oem",
            format!("CCSDS_OEM_VERS = 2.0\n{}", segments.join("COVARIANCE_START\n1.0\nCOVARIANCE_STOP\n")),
        );
        for (number, row) in (0..).zip(rows(&folder, times)) {
            assert!(
                row.place.distance(circling(f64::min(300.0 + 37.0 * f64::from(number), 1500.0))[0]) < 2e-3,
                "{system}"
            );
        }
    }
    let good = oem("ICRF", "UTC", 0.0, 0..=30);
    for (text, words) in [
        (good.replace("ICRF", "MCI"), ["t.oem:3", "MCI"]),
        (good.replace("UTC", "SCLK"), ["t.oem:4", "SCLK"]),
        (good.replace("EARTH", "MARS"), ["t.oem:2", "MARS"]),
        (
            oem("ICRF", "UTC", 0.0, 0..=10) + &oem("ICRF", "UTC", 0.0, 20..=30),
            ["t.oem:16", "stops at 2024-03-14 00:10:00"],
        ),
        (oem("ICRF", "UTC", 0.0, 6..=30), ["t.oem:6", "starts at"]),
    ] {
        folder.write("t.oem", text);
        refused(&folder, times, &words);
    }
}

#[test]
fn a_track_in_earths_own_frame_turns_with_it() {
    let landed = with_craft(REAL, "landed = { latitude_deg = 0, longitude_deg = 90 }");
    let tracked = with_craft(REAL, "track = 't.oem'");
    let states: String = (10..=20).map(|hour| format!("2024-03-14T{hour}:00:00 0 6378.137 0 0 0 0\n")).collect();
    tracked.write(
        "t.oem",
        format!("META_START\nCENTER_NAME = Earth\nREF_FRAME = ITRF2020\nTIME_SYSTEM = UTC\nMETA_STOP\n{states}"),
    );
    let [landed, tracked] =
        [landed, tracked].map(|folder| rows(&folder, "--from 2024-03-14T11:00 --to 2024-03-14T13:00 --step 240"));
    assert!(landed.iter().zip(&tracked).all(|(a, b)| a.place.distance(b.place) < 1e-3));
    // There the Sun's centre sets at 12:09.
    assert_eq!((landed[16].light, landed[18].light), (1.0, 0.0));
}

#[test]
fn a_table_gives_places_and_attitudes_as_spreadsheets_save_it() {
    let folder = with_craft(AIRLESS, "track = 't.csv'");
    let half = 0.5_f64.sqrt();
    let clean = format!("time,x_km,y_km,z_km,qx,qy,qz,qw\n0,7000.5,0,0,0,0,0,1\n100,8000.5,0,0,0,0,{half},{half}\n");
    for text in [clean.clone(), format!("Approach\r\n\r\n{}", clean.to_uppercase().replace(',', ";").replace('.', ","))]
    {
        folder.write("t.csv", text);
        let rows = rows(&folder, "--facing 1,0,0 --step 50");
        assert_eq!(rows.iter().map(|row| row.place.x).collect::<Vec<_>>(), [7000.5, 7500.5, 8000.5]);
        assert!((rows[1].power - 1361.0 * half).abs() < 0.2 && rows[2].power == 0.0);
    }
    refused(&folder, "--to +101", &["t.csv:5", "stops"]);
    assert_fails(folder.command("render s.toml --time +200 -o a.png").output(), 2, &["t.csv:5"]);
    for (text, words) in [
        (clean.replace("8000.5", "far"), ["t.csv:3", "x_km"]),
        (clean.replace("\n100", "\n\n0"), ["t.csv:4", "same time"]),
        (clean.replace("qw", "w"), ["t.csv:1", "no qw"]),
        (clean.replace("7000.5", "7,000.5"), ["t.csv:2", "9 cells"]),
    ] {
        folder.write("t.csv", text);
        refused(&folder, "", &words);
    }
}

#[test]
fn a_circular_orbit_has_its_closed_form_of_sunlight_and_the_finder_agrees() {
    let folder = with_craft(
        AIRLESS,
        "radius_km = 0.001\npole = '-Earth'\nprime = 'velocity'\norbit = { semi_major_axis_km = 7000 }",
    );
    let period = TAU * (7000.0_f64.powi(3) / GM).sqrt();
    let flags = format!("--to +{period} --step 1");
    for (facing, normal) in [("0,0,1", 0), ("1,0,0", 1)] {
        for (second, row) in (0..5800).zip(rows(&folder, &format!("{flags} --facing {facing}"))) {
            let cosine = circling(second.into())[normal].normalize().x.max(0.0);
            assert!((row.power - 1361.0 * cosine * row.light).abs() < 0.3, "{facing} at {second}");
        }
    }
    let output = folder.command(&format!("light s.toml --body Sat {flags} -o a.svg")).output().unwrap();
    let sunlit = 1.0 - 2.0 * (6400.0_f64 / 7000.0).asin() / TAU;
    let summary =
        format!("Sunlit {:.1}% of 1h 36m. Energy {:.0}", 100.0 * sunlit, (1361.0 * sunlit * period / 3600.0).floor());
    assert!(String::from_utf8_lossy(&output.stderr).contains(&summary[..summary.len() - 1]), "{summary}: {output:?}");
    assert!(String::from_utf8(folder.read("a.svg")).unwrap().contains("<polyline"));

    let (table, found) =
        (rows(&folder, &flags), folder.json(&format!("eclipses s.toml --receiver Sat --to +{period}")));
    let second = |key: &str| {
        let clock: Vec<f64> = found[0][key].as_str().unwrap()[11..]
            .trim_end_matches('Z')
            .split(':')
            .map(|x| x.parse().unwrap())
            .collect();
        ((clock[0] - 12.0) * 3600.0 + clock[1] * 60.0 + clock[2]) as usize
    };
    assert!(table[second("start")].light == 1.0 && table[second("start") + 2].light < 1.0);
    assert!(table[second("total_start") - 1].light > 0.0 && table[second("total_start") + 1].light == 0.0);
}

#[test]
fn a_wing_on_a_hinge_follows_the_sun_and_shades_its_own_craft() {
    let wing = "orbit = { semi_major_axis_km = 1e6, inclination_deg = 30, mean_anomaly_deg = 80 }\npole = [0.5, 0, 0.866025]\n\
        [[body]]\nname = 'Wing'\nparent = 'Sat'\nmounted = true\nposition_km = [0, 0, 0.01]\npole = [0, 0, 1]\nprime = 'Sun'\n\
        [[body]]\nname = 'Shield'\nparent = 'Sat'\nposition_km = [0.01, 0, 0]\ntiles = '#'\ntile_km = '2 m'\npole = 'Sun'";
    let folder = with_craft(AIRLESS, wing);
    let line = folder.text("light s.toml --body Wing --facing 1,0,0 --to +0");
    let power: f64 = line.lines().nth(1).unwrap().split(',').nth(2).unwrap().parse().unwrap();
    assert!((power / 1361.0 - 0.866).abs() < 0.005, "{power}");
    assert_eq!([rows(&folder, "--to +0")[0].light, rows(&folder, "--to +0 --point 0,2m,0")[0].light], [0.0, 1.0]);
    for (keys, cause) in
        [("pole = 'Sat'", "itself"), ("pole = 'Erth'", "did you mean"), ("prime = 'velocity'", "no velocity")]
    {
        refused(&with_craft(AIRLESS, keys), "", &["s.toml:", cause]);
    }
}

#[test]
fn open_and_precessing_orbits_take_their_keys() {
    let open = with_craft(AIRLESS, "orbit = { periapsis_km = 7000, periapsis_time = 600, eccentricity = 2 }");
    let anomaly = 1.0_f64;
    let time = 600.0 + (2.0 * anomaly.sinh() - anomaly) * (7000.0_f64.powi(3) / GM).sqrt();
    let right = DVec3::new(2.0 - anomaly.cosh(), 3.0_f64.sqrt() * anomaly.sinh(), 0.0) * 7000.0;
    assert!(rows(&open, &format!("--from +{time} --to +{time}"))[0].place.distance(right) < 1e-5);

    // A dawn and dusk orbit that keeps pace with the Sun has no eclipse at either equinox. A fixed one has by June.
    let dark = |more: &str| {
        let elements = "semi_major_axis_km = 7900, inclination_deg = 102.1, ascending_node_deg = 108";
        let rows = rows(&with_craft(REAL, &format!("orbit = {{ {elements}{more} }}")), "--from 2024-07-01 --step 300");
        rows.iter().filter(|row| row.light < 0.5).count()
    };
    assert!(dark(", precession = true") == 0 && dark("") > 50);
    refused(&with_craft(AIRLESS, "orbit = { semi_major_axis_km = 7000, eccentricity = 1 }"), "", &["periapsis_km"]);
    refused(&with_craft(AIRLESS, "orbit = { semi_major_axis_km = 7000, precession = true }"), "", &["j2"]);
}

#[test]
fn a_plot_keeps_a_name_as_text_and_no_output_replaces_an_input() {
    let folder = with_craft(AIRLESS, "track = 't.csv'\n[[body]]\nname = '<a>&'\nposition_km = [9000, 0, 0]");
    folder.write("t.csv", "time,x_km,y_km,z_km\n0,7000,0,0\n9,7001,0,0");
    folder.text("light s.toml --body <a>& --step 3600 -o a.svg");
    assert!(String::from_utf8(folder.read("a.svg")).unwrap().contains(">&lt;a&gt;&amp;, from"));
    refused(&folder, "-o t.csv", &["own files"]);
    refused(&folder, "--step 0", &["--step"]);
}
