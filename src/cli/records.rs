//! An eclipse as JSON, for `eclipses` and `visible`.

use serde_json::{Value, json};

use crate::{
    scene::{eclipses::Found, world::Scene},
    sky::{delta_t, time},
};

pub fn utc(at: f64) -> String {
    format!("{}Z", time::civil(at))
}

pub fn record(scene: &Scene, Found { star, caster, receiver, eclipse, .. }: &Found) -> Value {
    let utc = |at: f64| -> String {
        let (second, tenth) = time::with_tenths(at, eclipse.is_brief());
        format!("{}{tenth}Z", time::civil(second))
    };
    let end = |span: Option<[f64; 2]>, which: usize| -> Option<String> { span.map(|span| utc(span[which])) };
    let mut record = json!({
        "star": scene.name(*star), "caster": scene.name(*caster), "receiver": scene.name(*receiver),
        "kind": eclipse.kind.name(),
        "start": utc(eclipse.start), "end": utc(eclipse.end),
        "greatest": utc(eclipse.greatest), "greatest_tt": time::civil(delta_t::terrestrial(eclipse.greatest)).to_string(),
        "axis_start": end(eclipse.axis, 0), "axis_end": end(eclipse.axis, 1),
        "total_start": end(eclipse.total, 0), "total_end": end(eclipse.total, 1),
        "partial_start": end(eclipse.partial, 0), "partial_end": end(eclipse.partial, 1), "magnitude": eclipse.stated_magnitude(),
        "latitude_deg": eclipse.centre.map(|centre| centre.0), "longitude_deg": eclipse.centre.map(|centre| centre.1),
    });
    if scene.real {
        record["uncertainty_s"] = ((delta_t::uncertainty(eclipse.greatest) * 10.0).round() / 10.0).into();
    }
    if let Some(seen) = &eclipse.local {
        (record["obscuration"], record["altitude_deg"]) = (seen.obscuration.into(), seen.altitude_at_greatest.into());
    }
    record
}
