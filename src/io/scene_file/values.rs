//! The kinds of value in a scene file. Each checks itself as it is read, so that its error carries its line.

use glam::{DVec3, Vec3};
use serde::Deserialize;
use toml::Value;

use crate::sky::{
    AU_KM,
    time::{DAY, Moment, YEAR},
};

/// Far more than the Milky Way in km, or its age in seconds.
const LARGEST: f64 = 1e20;

const LENGTHS: &[(&str, f64)] =
    &[("km", 1.0), ("m", 1e-3), ("cm", 1e-5), ("mm", 1e-6), ("Mm", 1e3), ("au", AU_KM), ("ly", 9.460_730_472_580_8e12)];
const DURATIONS: &[(&str, f64)] = &[
    ("s", 1.0),
    ("min", 60.0),
    ("h", 3600.0),
    ("d", DAY),
    ("day", DAY),
    ("days", DAY),
    ("y", YEAR),
    ("yr", YEAR),
    ("years", YEAR),
];

fn number(value: &Value, units: &[(&str, f64)]) -> Result<f64, String> {
    let names = || -> String { units.iter().map(|unit| unit.0).collect::<Vec<&str>>().join(", ") };
    let number = match value {
        Value::Integer(whole) => *whole as f64,
        Value::Float(decimal) => *decimal,
        Value::String(text) if !units.is_empty() => {
            let digits = text.trim().trim_end_matches(char::is_alphabetic);
            let name = &text.trim()[digits.len()..];
            // Letter case counts only where it tells two apart.
            let unit = units
                .iter()
                .find(|unit| unit.0 == name)
                .or(units.iter().find(|unit| unit.0.eq_ignore_ascii_case(name)));
            let amount =
                digits.trim().replace('_', "").parse::<f64>().ok().zip(unit).map(|(amount, unit)| amount * unit.1);
            amount.ok_or_else(|| {
                format!("{text:?} is not a number with a decimal point and one of the units {}", names())
            })?
        }
        other => return Err(format!("expected a number, found {}", described(other))),
    };
    if number.is_finite() { Ok(number) } else { Err(format!("expected a finite number, found {number}")) }
}

fn described(value: &Value) -> String {
    match value {
        Value::String(text) => format!("the text {text:?}"),
        Value::Array(_) => "a list".into(),
        Value::Table(_) => "a table".into(),
        other => other.to_string(),
    }
}

macro_rules! schema {
    ($name:ident, $schema:tt) => {
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}

/// A number with units may also be written as text.
fn types(units: &[(&str, f64)]) -> &'static [&'static str] {
    if units.is_empty() { &["number"] } else { &["number", "string"] }
}

macro_rules! numbers {
    ($($name:ident, $units:expr, $holds:expr, $must:literal;)*) => {$(
        #[derive(Clone, Copy, Debug, Deserialize)]
        #[serde(try_from = "Value")]
        pub struct $name(pub f64);

        schema!($name, { "type": types($units), "description": $must });

        impl TryFrom<Value> for $name {
            type Error = String;

            fn try_from(value: Value) -> Result<Self, String> {
                let (number, holds): (f64, fn(f64) -> bool) = (number(&value, $units)?, $holds);
                if holds(number) { Ok(Self(number)) } else { Err(format!("{value} is out of range: it must be {}", $must)) }
            }
        }
    )*};
}

numbers! {
    Offset, LENGTHS, |x| x.abs() < LARGEST, "within 1e20 km";
    Length, LENGTHS, |x| (0.0..LARGEST).contains(&x), "from 0 to 1e20 km";
    Size, LENGTHS, |x| (1e-9..LARGEST).contains(&x), "above 0, from 1e-9 to 1e20 km";
    Period, DURATIONS, |x| (1e-3..LARGEST).contains(&x.abs()), "from 0.001 to 1e20 seconds, or negative to run backwards";
    Duration, DURATIONS, |x| (0.0..1e9).contains(&x), "from 0 to 1e9 seconds";
    Number, &[], |x| x.abs() < LARGEST, "within 1e20";
    Amount, &[], |x| (0.0..1e12).contains(&x), "from 0 to 1e12";
    Mass, &[], |x| (0.0..1e45).contains(&x), "from 0 to 1e45";
    Share, &[], |x| (0.0..=1.0).contains(&x), "from 0 to 1";
    Eccentricity, &[], |x| (0.0..1.0).contains(&x), "at least 0 and below 1";
    Openness, &[], |x| (0.0..1e9).contains(&x), "from 0 to 1e9";
    Oblateness, &[], |x| x.abs() < 0.5, "between -0.5 and 0.5";
    Latitude, &[], |x| x.abs() <= 90.0, "from -90 to 90";
    Opening, &[], |x| (1e-6..=179.0).contains(&x), "above 0 and at most 179 degrees";
    Stops, &[], |x| x.abs() <= 40.0, "from -40 to 40 stops";
    Temperature, &[], |x| (500.0..=1e6).contains(&x), "from 500 to 1,000,000 kelvin";
}

/// Reads a number from the command line with the checks of the scene file.
pub fn parse<T: TryFrom<Value, Error = String>>(text: &str) -> Result<T, String> {
    T::try_from(text.trim().parse().map_or_else(|_| Value::String(text.into()), Value::Float))
}

fn triple(value: Value, part: impl Fn(Value) -> Result<f64, String>) -> Result<DVec3, String> {
    match value {
        Value::Array(parts) if parts.len() == 3 => {
            Ok(DVec3::from_slice(&parts.into_iter().map(part).collect::<Result<Vec<f64>, String>>()?))
        }
        Value::Array(parts) => Err(format!("expected three numbers, found {}", parts.len())),
        other => Err(format!("expected three numbers like [1, 0, 0], found {}", described(&other))),
    }
}

macro_rules! values {
    ($($(#[$doc:meta])* $name:ident($inner:ty) $schema:tt = $read:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Deserialize)]
        #[serde(try_from = "Value")]
        pub struct $name(pub $inner);

        schema!($name, $schema);

        impl TryFrom<Value> for $name {
            type Error = String;

            fn try_from(value: Value) -> Result<Self, String> {
                let read: fn(Value) -> Result<$inner, String> = $read;
                read(value).map(Self)
            }
        }
    )*};
}

values! {
    Point(DVec3) { "type": "array", "minItems": 3, "maxItems": 3 } = |value| triple(value, |part| Ok(Offset::try_from(part)?.0));
    /// A unit vector.
    Direction(DVec3) { "type": "array", "minItems": 3, "maxItems": 3 } = |value| {
        triple(value, |part| Ok(Number::try_from(part)?.0))?.try_normalize().ok_or("a direction cannot be [0, 0, 0]".into())
    };
    /// One number, or one each for red, green and blue.
    Spectrum(DVec3) { "type": ["number", "array"], "minItems": 3, "maxItems": 3 } = |value| match value {
        Value::Array(_) => triple(value, |part| Ok(Amount::try_from(part)?.0)),
        grey => Ok(DVec3::splat(Amount::try_from(grey)?.0)),
    };
    /// Written in sRGB, kept linear.
    Colour(Vec3) { "type": ["string", "array"], "minItems": 3, "maxItems": 3 } = |value| {
        let srgb = match &value {
            Value::String(text) => {
                let hex = text.strip_prefix('#').filter(|hex| hex.len() == 6).and_then(|hex| u32::from_str_radix(hex, 16).ok());
                let [_, rgb @ ..] = hex.ok_or(format!("{text:?} is not a colour like \"#c8a070\" or [0.8, 0.6, 0.4]"))?.to_be_bytes();
                DVec3::from(rgb.map(f64::from)) / 255.0
            }
            _ => triple(value, |part| Ok(Share::try_from(part)?.0))?,
        };
        Ok(srgb.as_vec3().map(ecolor::linear_from_gamma))
    };
    Time(Moment) { "type": ["string", "number"] } = |value| match value {
        Value::Datetime(written) => written.to_string().parse(),
        Value::String(text) => text.parse(),
        seconds => format!("{:+}", number(&seconds, &[])?).parse(),
    };
    /// Seconds per turn, or `None` to face the parent.
    Rotation(Option<f64>) { "type": ["number", "string"], "examples": ["locked"] } = |value| match value {
        Value::String(text) if text.eq_ignore_ascii_case("locked") => Ok(None),
        period => Period::try_from(period).map(|period| Some(period.0)).map_err(|problem| problem + "; or write \"locked\""),
    };
    Limb(antumbra::LimbDarkening) { "type": ["number", "string"], "examples": ["solar"] } = |value| match value {
        Value::String(text) if text.eq_ignore_ascii_case("solar") => Ok(antumbra::LimbDarkening::Solar),
        u => Share::try_from(u).map(|u| antumbra::LimbDarkening::Linear(u.0)).map_err(|problem| problem + "; or write \"solar\""),
    };
}

/// Where a body's axis points.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub enum Heading {
    /// A unit vector.
    Fixed(DVec3),
    /// A body or `velocity`, perhaps after a minus sign.
    Named(String),
}

schema!(Heading, { "type": ["array", "string"], "minItems": 3, "maxItems": 3, "examples": ["velocity", "-Earth"] });

impl Heading {
    pub fn fixed(&self) -> Option<DVec3> {
        if let Self::Fixed(direction) = self { Some(*direction) } else { None }
    }
}

impl TryFrom<Value> for Heading {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(name) => Ok(Self::Named(name)),
            numbers => Direction::try_from(numbers).map(|direction| Self::Fixed(direction.0)),
        }
    }
}

/// A name, or a number as text.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Label(pub String);

schema!(Label, { "type": ["string", "integer"] });

impl TryFrom<Value> for Label {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(name) => Ok(Self(name)),
            Value::Integer(number) => Ok(Self(number.to_string())),
            other => Err(format!("expected a name in quotes or a whole number, found {}", described(&other))),
        }
    }
}

/// Reads three numbers with commas between them from the command line, with the checks of the scene file.
pub fn parse_three<T: TryFrom<Value, Error = String>>(text: &str) -> Result<T, String> {
    let part = |text: &str| text.trim().parse().map_or_else(|_| Value::String(text.into()), Value::Float);
    T::try_from(Value::Array(text.trim().trim_matches(['[', ']']).split(',').map(part).collect()))
}
