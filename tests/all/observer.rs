//! What a place sees, and where to go. Figures: Eclipse Predictions by Fred Espenak and Jean Meeus (NASA's GSFC).

use serde_json::Value;

use crate::{eclipses::assert_time, program::*};

fn on(command: &str, place: &str, day: &str) -> Vec<Value> {
    Folder::new().json(&format!("{command} --at={place} --from {day} --to {day}")).as_array().unwrap().clone()
}

fn number(found: &Value, key: &str) -> f64 {
    found[key].as_f64().unwrap()
}

#[test]
fn only_what_is_above_the_horizon_counts() {
    for command in ["eclipses", "visible"] {
        for (place, day, kind, covered) in
            [("Tunis", "2026-08-12", "partial", 0.56), ("90,0", "2015-03-20", "total", 1.0)]
        {
            let [found] = &on(command, place, day)[..] else { panic!("{place}") };
            assert!(found["kind"] == kind && (number(found, "obscuration") - covered).abs() < 0.02, "{found}");
        }
    }
    let text = Folder::new().text("visible --at tunis --from 2026-08-12 --to 2026-08-12");
    assert!(
        text.contains("Partial eclipse of the Sun")
            && text.contains("sets at 19:14")
            && text.contains("totality begins 19:32:1"),
        "{text}"
    );
    assert_eq!(text.matches('*').count(), 5, "{text}");
}

#[test]
fn days_and_times_are_the_places_own() {
    assert_eq!(on("visible", "Tokyo", "2012-05-21")[0]["kind"], "annular");
    assert!(on("visible", "Tokyo", "2012-05-20").is_empty() && on("eclipses", "Tokyo", "2012-05-20").len() == 1);
    assert!(on("eclipses --zone Asia/Tokyo", "Tokyo", "2012-05-20").is_empty());
    assert_eq!(on("eclipses --zone Asia/Tokyo", "Tokyo", "2012-05-21").len(), 1);
    let text = Folder::new().text("visible --at Cádiz --from 2027-08-02 --to 2027-08-02");
    assert!(
        text.contains("totality begins 10:45:2") && text.contains("CEST") && text.contains("high in the east"),
        "{text}"
    );
}

#[test]
fn lunar_eclipses_transits_and_shadows_on_jupiter_are_told_while_they_can_be_seen() {
    let lunar = on("visible", "40.71,-74", "2025-03-14").remove(0);
    assert!(
        lunar["event"] == "lunar-eclipse" && lunar["kind"] == "total" && number(&lunar, "sun_altitude_deg") < -30.0
    );
    assert!(on("visible", "40.71,-74", "2025-09-07").is_empty());
    let venus = on("visible", "Honolulu", "2012-06-05").remove(0);
    assert!(venus["event"] == "transit" && venus["caster"] == "Venus");
    assert_time(&venus["start"], "2012-06-05T22:10:13", 4); // By JPL's DE421.
    assert_eq!(on("visible", "Berlin", "2016-05-09")[0]["caster"], "Mercury");

    // The three shadows of 24 January 2015 fell in Chicago's night, and in Delhi's day.
    let casters = |town: &str| -> Vec<String> {
        let found = Folder::new()
            .json(&format!("visible --receiver Jupiter --at {town} --from 2015-01-24T03:00Z --to 2015-01-24T10:00Z"));
        found.as_array().unwrap().iter().map(|found| found["caster"].as_str().unwrap().into()).collect()
    };
    assert_eq!(casters("Chicago"), ["Callisto", "Io", "Europa"]);
    assert!(casters("Delhi").is_empty());
}

fn lines(day: &str, name: &str) -> Vec<Vec<[f64; 2]>> {
    let all: Value = serde_json::from_str(&Folder::new().text(&format!("path --time {day} -o -"))).unwrap();
    let geometry = &all["features"]
        .as_array()
        .unwrap()
        .iter()
        .find(|feature| feature["properties"]["name"] == name)
        .unwrap()["geometry"];
    let parts = if geometry["type"] == "LineString" {
        Value::Array(vec![geometry["coordinates"].clone()])
    } else {
        geometry["coordinates"].clone()
    };
    serde_json::from_value(parts).unwrap()
}

#[test]
fn the_lines_of_a_path_agree_with_the_places_on_them() {
    let centre = lines("2024-04-08", "centre line").concat();
    assert!(centre.iter().any(|[x, y]| (x + 104.14).hypot(y - 25.29) < 0.15));
    let lasts = |[x, y]: [f64; 2]| {
        let found = Folder::smooth_eclipses(&format!("--at={y},{x} --from 2024-04-08 --to 2024-04-08")).remove(0);
        found["total_start"].as_str().map(|start| {
            crate::eclipses::seconds(found["total_end"].as_str().unwrap()) - crate::eclipses::seconds(start)
        })
    };
    for (name, outward) in [("north limit", 0.01), ("south limit", -0.01)] {
        let line = lines("2024-04-08", name).concat();
        for [x, y] in [line[line.len() / 5], line[line.len() / 2]] {
            assert!(lasts([x, y + outward]).is_none() && lasts([x, y - outward]).is_some(), "{name} at {x}, {y}");
        }
    }
    for line in lines("2024-04-08", "3m 00s") {
        assert!((lasts(line[line.len() / 3]).unwrap() - 180).abs() <= 1);
    }
}

#[test]
fn paths_over_a_pole_or_the_antimeridian_have_no_jumps() {
    for (day, parts) in [("2016-03-09", 2), ("2021-06-10", 2), ("2026-08-12", 1), ("2021-12-04", 1)] {
        assert_eq!(lines(day, "centre line").len(), parts, "{day}");
        for part in ["centre line", "north limit", "south limit"].into_iter().flat_map(|name| lines(day, name)) {
            assert!(
                part.windows(2)
                    .all(|pair| (pair[0][0] - pair[1][0]).abs() < 3.0 && (pair[0][1] - pair[1][1]).abs() < 0.5),
                "{day}"
            );
        }
    }
}

#[test]
fn a_map_has_its_place_in_the_band_and_the_centre_line_beside_it() {
    let folder = Folder::new();
    folder.text("path --time 2027-08-02 --at 36.3,-8 --size 640x400 -o map.png");
    let map = image::open(folder.path("map.png")).unwrap().into_rgb8();
    let is_red = |y: &u32| (0..3).any(|x| map[(x, *y)].0[0] > 170 && map[(x, *y)].0[2] < 130);
    // The centre line runs at about 35.5° north there, and a degree is 63 pixels.
    assert!((0..400).filter(is_red).all(|y| (240..290).contains(&y)) && (0..400).any(|y| is_red(&y)));
    assert!(map[(5, 215)].0[1] + 15 < map[(5, 390)].0[1]);
}

#[test]
fn mistakes_name_their_cause_and_old_dates_their_calendar() {
    let folder = Folder::new();
    for (arguments, words) in [
        ("visible --at Barcelnoa", "\"Barcelona, Spain\""),
        ("visible --at Oslo --zone Oslo", "Europe/Oslo"),
        ("visible --at Oslo --receiver Io", "a planet"),
        ("visible --at Oslo --from -584-05-28", "years 1 to 9998"),
        ("eclipses --receiver Mars --at Oslo", "is on Earth"),
        ("render --target Moon --at Oslo -o a.png", "is on Earth"),
        ("path --time 2024-04-01 -o a.png", "the next is on 2024-04-08"),
        ("path --time 2024-04-08 -o a.svg", ".png or .geojson"),
        ("path --time 2024-04-08 --at Dallas -o -", "for a .png"),
    ] {
        assert_fails(folder.command(arguments).output(), 2, &[words]);
    }
    assert_eq!(folder.names(), ["scene.toml"]);
    // The eclipse that Louis the Pious saw before he died.
    let old = "visible --at Worms --from 840-05-09 --to 840-05-09";
    assert!(folder.text(old).contains("(0840-05-05 Julian)"));
    assert_fails(folder.command(old).output(), 0, &["Gregorian", "0840-05-05"]);
}

#[test]
fn an_eclipse_over_midnight_is_told_on_both_days_and_a_sunset_after_totality_does_not_cut_that_short() {
    for day in ["2022-05-15", "2022-05-16"] {
        assert_eq!(on("visible", "40.71,-74", day)[0]["kind"], "total");
    }
    let text = Folder::new().text("visible --at Palma --from 2026-08-12T10:00Z --to 2026-08-12");
    assert!(
        text.contains("from 2026-08-12 12:00:00 to 2026-08-12.") && text.contains("sets at 20:49, after"),
        "{text}"
    );
    assert!(Folder::new().text("visible --at London --from 9998-12-01 --to 9998-12-31").contains("to 9998-12-31"));
}

#[test]
fn lines_do_not_double_back_under_a_low_sun() {
    for part in ["2m 00s", "north limit", "south limit"].into_iter().flat_map(|name| lines("2015-03-20", name)) {
        let point = |&[x, y]: &[f64; 2]| {
            (glam::DVec2::from_angle(x.to_radians()) * y.to_radians().cos()).extend(y.to_radians().sin())
        };
        let steps: Vec<_> =
            part.windows(2).map(|pair| point(&pair[1]) - point(&pair[0])).filter(|step| step.length() > 1e-4).collect();
        assert!(steps.windows(2).all(|pair| pair[0].dot(pair[1]) > 0.0));
    }
}
