//! Puts a date as people type it into the shape of ISO 8601.

const MONTHS: [&str; 12] = [
    "JANUARY",
    "FEBRUARY",
    "MARCH",
    "APRIL",
    "MAY",
    "JUNE",
    "JULY",
    "AUGUST",
    "SEPTEMBER",
    "OCTOBER",
    "NOVEMBER",
    "DECEMBER",
];

/// Year, month and day from three words. The year must come first, unless the month has a name.
fn date([a, b, c]: [&str; 3]) -> Option<String> {
    let month = |word: &str| -> Option<usize> {
        Some(1 + MONTHS.iter().position(|name| word.len() >= 3 && name.starts_with(word))?)
    };
    let (year, month, day) = match (month(a), month(b)) {
        (Some(month), _) => (c, month, b),
        (_, Some(month)) if a.len() == 4 && a.parse::<u16>().is_ok() => (a, month, c),
        (_, Some(month)) => (c, month, a),
        _ => (a, b.parse().ok()?, c),
    };
    let day: u8 = ["ST", "ND", "RD", "TH"].iter().fold(day, |day, end| day.trim_end_matches(end)).parse().ok()?;
    (3..=4).contains(&year.len()).then_some(format!("{:04}-{month:02}-{day:02}", year.parse::<u16>().ok()?))
}

/// Hours of 24 with two digits, and a zone without spaces.
fn clock(text: &str) -> Option<String> {
    let text =
        text.replace(' ', "").replace("GMT", "UTC").replace("UTC+", "+").replace("UTC-", "-").replace("UTC", "Z");
    let text = text.trim_start_matches("AT").trim_start_matches('T');
    let (digits, rest) =
        text.split_at(text.find(|mark: char| !mark.is_ascii_digit() && !":.,".contains(mark)).unwrap_or(text.len()));
    let (hour, minutes) = digits.split_once(':').unwrap_or((digits, "00"));
    let hour: u8 = Some(hour).filter(|hour| hour.len() <= 2)?.parse().ok()?;
    let (hour, zone) = match rest.split_at_checked(2) {
        Some((half @ ("AM" | "PM"), zone)) => {
            ((1..=12).contains(&hour).then_some(hour % 12 + 12 * u8::from(half == "PM"))?, zone)
        }
        _ => (hour, rest),
    };
    let short = zone.len() == 2 && zone.starts_with(['+', '-']);
    Some(format!("T{hour:02}:{minutes}{}", if short { format!("{}0{}", &zone[..1], &zone[1..]) } else { zone.into() }))
}

/// `text` is in upper case. `None` if it is no date that we know.
pub fn tidy(text: &str) -> Option<String> {
    let between = |mark: char| -> bool { mark.is_whitespace() || "/.-,".contains(mark) };
    let (mut words, mut rest) = ([""; 3], text);
    for word in &mut words {
        rest = rest.trim_start_matches(between);
        let digits = rest.trim_start_matches(|mark: char| mark.is_ascii_digit());
        let clock_follows = digits.starts_with('T') && !digits.starts_with("TH");
        (*word, rest) = rest.split_at(if clock_follows {
            rest.len() - digits.len()
        } else {
            rest.find(between).unwrap_or(rest.len())
        });
    }
    let rest = rest.trim_start_matches([' ', ',']).split_whitespace().collect::<String>();
    Some(date(words)? + &if ["", "UTC", "GMT"].contains(&&*rest) { String::new() } else { clock(&rest)? })
}
