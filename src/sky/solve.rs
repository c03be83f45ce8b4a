//! Zeros and least values of functions of time.

const PRECISION: f64 = 0.02;

/// The time between `inside`, where `value` is negative, and `outside` at which it is zero.
pub fn crossing(value: impl Fn(f64) -> f64, mut inside: f64, mut outside: f64) -> f64 {
    while (outside - inside).abs() > PRECISION {
        let middle = (inside + outside) / 2.0;
        *(if value(middle) < 0.0 { &mut inside } else { &mut outside }) = middle;
    }
    (inside + outside) / 2.0
}

/// The time of the least `value`: the best of a few samples, refined by thirds.
pub fn least(value: impl Fn(f64) -> f64, from: f64, to: f64) -> f64 {
    let step = (to - from) / 16.0;
    let samples = (0..=16).map(|index| from + step * f64::from(index)).map(|time| (value(time), time));
    let best = samples.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(from, |(_, time)| time);
    let (mut low, mut high) = ((best - step).max(from), (best + step).min(to));
    while high - low > PRECISION {
        let (early, late) = (0.55 * low + 0.45 * high, 0.45 * low + 0.55 * high);
        if value(early) <= value(late) { high = late } else { low = early }
    }
    (low + high) / 2.0
}

/// The span around `middle` in which `value` is negative, if it is there.
pub fn span(value: impl Fn(f64) -> f64, from: f64, middle: f64, to: f64) -> Option<[f64; 2]> {
    (value(middle) < 0.0).then(|| [crossing(&value, middle, from), crossing(&value, middle, to)])
}

/// Every span in which `value` is negative. Its least and greatest are looked at too, for a star that grazes a horizon.
pub fn spans(value: impl Fn(f64) -> f64, from: f64, to: f64) -> Vec<[f64; 2]> {
    let mut times: Vec<f64> = (0..32).map(|step| from + (to - from) * f64::from(step) / 32.0).collect();
    times.extend([to, least(&value, from, to), least(|time| -value(time), from, to)]);
    times.sort_by(f64::total_cmp);
    let (mut found, mut start) = (Vec::new(), (value(from) < 0.0).then_some(from));
    for pair in times.windows(2) {
        match (start, value(pair[1]) < 0.0) {
            (None, true) => start = Some(crossing(&value, pair[1], pair[0])),
            (Some(_), false) => found.extend(start.take().map(|start| [start, crossing(&value, pair[0], pair[1])])),
            _ => {}
        }
    }
    found.extend(start.map(|start| [start, to]));
    found
}
