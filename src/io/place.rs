//! Places as people type them.

use super::scene_file::values::{Latitude, Number, parse};

/// `32.78,-96.80` or `32.78N, 96.80W`.
pub fn parse_place(text: &str) -> Result<(f64, f64), String> {
    let signed = |part: &str, positive: char, negative: char| -> String {
        let part = part.trim().to_uppercase().replace('°', "").replace('−', "-");
        part.strip_suffix(negative).map_or_else(|| part.trim_end_matches(positive).into(), |rest| format!("-{rest}"))
    };
    let [latitude, longitude] = text.split(',').collect::<Vec<&str>>()[..] else {
        return Err("write latitude and longitude in degrees with decimal points, like 32.78,-96.80".into());
    };
    Ok((parse::<Latitude>(&signed(latitude, 'N', 'S'))?.0, parse::<Number>(&signed(longitude, 'E', 'W'))?.0))
}
