//! The finder against published times.
//!
//! Solar and lunar figures: Eclipse Predictions by Fred Espenak and Jean Meeus (NASA's GSFC).

use serde_json::Value;

use crate::program::*;

fn find(arguments: &str) -> Vec<Value> {
    Folder::new().json(&format!("eclipses {arguments}")).as_array().unwrap().clone()
}

pub fn exact_seconds(text: &str) -> f64 {
    format!("{}Z", text.trim_end_matches('Z')).parse::<jiff::Timestamp>().unwrap().as_millisecond() as f64 / 1e3
}

pub fn seconds(text: &str) -> i64 {
    exact_seconds(text).round() as i64
}

#[track_caller]
pub fn assert_time(found: &Value, published: &str, within: i64) {
    assert!((seconds(found.as_str().unwrap()) - seconds(published)).abs() <= within, "{found} is not {published}");
}

#[test]
fn the_eclipses_of_a_year_have_their_kinds_and_times() {
    let found = find("--from 2023-04-01 --to 2024-04-08");
    let published = [
        (0, "Earth", "hybrid", "2023-04-20T04:17:56"),
        (2, "Earth", "annular", "2023-10-14T18:00:41"),
        (3, "Moon", "partial", "2023-10-28T20:15:18"),
        (4, "Moon", "penumbral", "2024-03-25T07:13:59"),
        (5, "Earth", "total", "2024-04-08T18:18:29"),
    ];
    assert_eq!(found.len(), 6);
    for (number, receiver, kind, greatest) in published {
        assert_eq!([&found[number]["receiver"], &found[number]["kind"]], [receiver, kind]);
        assert_time(&found[number]["greatest_tt"], greatest, 2);
    }
}

#[test]
fn dallas_has_its_four_contacts_of_2024() {
    let query = "--at 32.78,-96.80 --from 2024-01-01 --to 2024-12-31";
    let [found] = &find(query)[..] else { panic!("not one eclipse") };
    for (contact, time) in [("start", "17:23"), ("total_start", "18:40"), ("total_end", "18:44"), ("end", "20:02")] {
        assert_time(&found[contact], &format!("2024-04-08T{time}:00"), 90);
    }
    assert_eq!((found["kind"].as_str(), found["obscuration"].as_f64()), (Some("total"), Some(1.0)));
    assert!((found["altitude_deg"].as_f64().unwrap() - 64.6).abs() < 0.5);
    let table = Folder::new().text(&format!("eclipses {query} --zone -5"));
    assert!(table.contains("UTC-05:00") && table.contains("13:40:"), "{table}");
}

/// The shadow times are IMCCE's, by way of Sky & Telescope. The mutual events are from technotif.com.
#[test]
fn jupiters_events_count_the_light_time_to_earth() {
    let on = |day: &str, caster: &str, receiver: &str| {
        find(&format!("--caster {caster} --receiver {receiver} --from {day} --to {day} --seen-from Earth")).remove(0)
    };
    let io = on("2015-01-24", "Io", "Jupiter");
    assert_time(&io["axis_start"], "2015-01-24T04:35:00", 180);
    assert_time(&io["axis_end"], "2015-01-24T06:52:00", 180);
    assert_time(&on("2014-12-21", "Callisto", "Io")["greatest"], "2014-12-21T03:22:00", 90);
    assert_time(&on("2014-12-24", "Europa", "Ganymede")["greatest"], "2014-12-24T06:34:00", 90);
}

#[test]
fn no_eclipse_of_two_seconds_is_missed_and_light_time_delays_each() {
    let folder = Folder::new();
    let scene = r#"
        body = [
          { name = "Star", radius_km = 1000, position_km = [1e10, 0, 0], star = {} },
          { name = "Rock", radius_km = 50 },
          { name = "Pebble", parent = "Rock", radius_km = 10, orbit = { semi_major_axis_km = 3e6, period_s = "4 d", mean_anomaly_deg = -90 } },
        ]"#;
    for (light_time, delay) in [(false, 0), (true, 10)] {
        folder.write("scene.toml", format!("light_time = {light_time}\n{scene}"));
        let found = folder.json("eclipses scene.toml --caster Pebble --receiver Rock --to +34560000");
        assert_eq!(found.as_array().unwrap().len(), 100);
        for (turn, found) in (0..).zip(found.as_array().unwrap()) {
            let [start, end] = ["start", "end"].map(|key| exact_seconds(found[key].as_str().unwrap()));
            let greatest = seconds(found["greatest"].as_str().unwrap());
            assert_eq!(greatest - seconds("2000-01-02T12:00:00"), turn * 4 * 86_400 + delay);
            // Both radii and the penumbra, twice, at 54.5 km/s.
            assert!((end - start - 2.21).abs() < 0.11, "{found}");
        }
    }
}

/// The published contacts take Earth for a sphere that is 1% larger than its equator (Danjon's rule), so this does too.
#[test]
fn lunar_eclipses_have_their_umbral_contacts_and_magnitude() {
    let folder = Folder::new();
    let earth = "name = 'Earth'\npolar_radius_km = 6378.137\nshadow_height_km = 63.78";
    folder.write("danjon.toml", format!("extends = 'solar-system'\n[[body]]\n{earth}"));
    let on =
        |day: &str| folder.json(&format!("eclipses danjon.toml --receiver Moon --from {day} --to {day}"))[0].take();
    let partial = on("2021-11-19");
    assert_time(&partial["partial_start"], "2021-11-19T07:18:41", 5);
    assert_time(&partial["partial_end"], "2021-11-19T10:47:04", 5);
    assert!((partial["magnitude"].as_f64().unwrap() - 0.9742).abs() < 0.001);
    assert_time(&on("2019-01-21")["total_start"], "2019-01-21T04:41:17", 5);
}

#[test]
fn totality_of_the_lunar_eclipse_of_2019_begins_on_time_with_the_built_in_earth() {
    let found = find("--receiver Moon --from 2019-01-21 --to 2019-01-21");
    assert_time(&found[0]["total_start"], "2019-01-21T04:41:17", 15);
}

#[test]
fn totality_and_the_ring_last_as_long_as_the_catalogue_says() {
    for (day, place, lasts) in [
        ("2024-04-08", "25.29,-104.14", 268),
        ("2017-08-21", "36.967,-87.672", 160),
        ("2023-10-14", "11.368,-83.102", 317),
    ] {
        let found = Folder::smooth_eclipses(&format!("--at={place} --from {day} --to {day}")).remove(0);
        let [start, end] = ["total_start", "total_end"].map(|key| seconds(found[key].as_str().unwrap()));
        assert!((end - start - lasts).abs() <= 1, "{day}: {}", end - start);
    }
}

#[test]
fn every_caster_is_searched_and_the_table_names_the_star_that_is_hidden() {
    let folder = Folder::new();
    folder.write("scene.toml", r#"
        body = [
          { name = "Amber", radius_km = 1000, position_km = [1e8, 0, 0], star = {} },
          { name = "Blue", radius_km = 1000, position_km = [0, 0, 1e8], star = {} },
          { name = "Rock", radius_km = 50 },
          { name = "Tug", parent = "Rock", mesh = "builtin:ship.obj", orbit = { semi_major_axis_km = 300, period_s = "1 d", mean_anomaly_deg = -90 } },
        ]"#);
    let table = folder.text("eclipses scene.toml --to +43200");
    let row: Vec<&str> = table.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(row[3..6], ["Amber", "Tug", "Rock"], "{table}");
}
