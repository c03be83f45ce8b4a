//! An eclipse's path as a FeatureCollection of RFC 7946.

use glam::DVec3;
use serde_json::{Value, json};

use crate::sky::{
    eclipse::Eclipse,
    path::{Lines, Swath},
    shadow::coordinates,
    time,
};

/// Longitude and latitude, to about 10 m.
fn position(radii: DVec3, point: DVec3) -> [f64; 2] {
    let (latitude, longitude) = coordinates(radii, point);
    [longitude, latitude].map(|degrees| (degrees * 1e4).round() / 1e4)
}

/// The format wants lines cut where they cross the antimeridian.
fn geometry(radii: DVec3, lines: &Lines) -> Value {
    let mut parts: Vec<Vec<[f64; 2]>> = Vec::new();
    for line in lines {
        let mut part: Vec<[f64; 2]> = Vec::new();
        for [x, y] in line.iter().map(|&point| position(radii, point)) {
            if let Some(&[last_x, last_y]) = part.last().filter(|last| (last[0] - x).abs() > 180.0) {
                let edge = 180.0_f64.copysign(last_x);
                let share = (edge - last_x).abs() / (x + 2.0 * edge - last_x).abs().max(1e-9);
                let latitude = ((last_y + (y - last_y) * share) * 1e4).round() / 1e4;
                part.push([edge, latitude]);
                parts.push(std::mem::replace(&mut part, vec![[-edge, latitude]]));
            }
            part.push([x, y]);
        }
        parts.push(part);
    }
    match &parts[..] {
        [only] => json!({"type": "LineString", "coordinates": only}),
        _ => json!({"type": "MultiLineString", "coordinates": parts}),
    }
}

/// `greatest` is the point of greatest eclipse. Lines that miss the globe are left out.
pub fn path(radii: DVec3, eclipse: &Eclipse, swath: &Swath, greatest: DVec3) -> Value {
    let feature = |properties: Value, geometry: Value| -> Value {
        json!({"type": "Feature", "properties": properties, "geometry": geometry})
    };
    let named = [("centre line", &swath.centre), ("north limit", &swath.limits[0]), ("south limit", &swath.limits[1])];
    let named = named.map(|(name, lines)| (json!({"name": name}), lines));
    let timed = swath
        .durations
        .iter()
        .map(|(seconds, lines)| (json!({"name": time::span(*seconds), "duration_s": seconds}), lines));
    let lines = named.into_iter().chain(timed).filter(|(_, lines)| !lines.is_empty());
    let mut features: Vec<Value> =
        lines.map(|(properties, lines)| feature(properties, geometry(radii, lines))).collect();
    features.push(feature(
        json!({"name": "greatest eclipse", "kind": eclipse.kind.name(), "time": format!("{}Z", time::civil(eclipse.greatest))}),
        json!({"type": "Point", "coordinates": position(radii, greatest)}),
    ));
    json!({"type": "FeatureCollection", "features": features})
}
