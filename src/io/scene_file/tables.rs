//! The scene format, as it is written. `docs/scene-format.md` says what each key means, and `migration` how an older
//! format differs.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};
use toml::Spanned;

use super::values::{
    Amount, Colour, Direction, Duration, Eccentricity, Heading, Label, Latitude, Length, Limb, Mass, Number,
    Oblateness, Offset, Opening, Openness, Period, Point, Rotation, Share, Size, Spectrum, Stops, Temperature, Time,
};
use crate::frame::{extras::Extra, look::Surface};

/// Takes the keys that `over` gives, and keeps the rest.
pub trait Merge {
    fn merge(&mut self, over: Self);
}

/// A table whose keys are all optional. Those after `nested` are tables that merge key by key themselves.
macro_rules! table {
    ($name:ident { $($(#[$meta:meta])* $key:ident: $kind:ty,)* } $(nested { $($inner:ident: $table:ty,)* })?) => {
        #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, expecting = "a table, like { key = value }")]
        pub struct $name {
            $($(#[$meta])* pub $key: Option<$kind>,)*
            $($(pub $inner: Option<Box<$table>>,)*)?
        }

        impl Merge for $name {
            fn merge(&mut self, over: Self) {
                $(self.$key = over.$key.or(self.$key.take());)*
                $($(if let Some(inner) = over.$inner {
                    self.$inner.get_or_insert_default().merge(*inner);
                })*)?
            }
        }
    };
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table, like { key = value }")]
#[schemars(title = "antumbra scene, format 2")]
pub struct File {
    pub format: Option<u32>,
    pub extends: Option<Base>,
    #[schemars(with = "Option<Time>")]
    pub epoch: Option<Spanned<Time>>,
    pub light_time: Option<bool>,
    #[schemars(with = "Option<ShadowsEntry>")]
    pub shadows: Option<Spanned<ShadowsEntry>>,
    #[serde(default)]
    #[schemars(with = "Vec<BodyEntry>")]
    pub body: Vec<Spanned<BodyEntry>>,
    #[serde(default)]
    #[schemars(with = "Vec<BeltEntry>")]
    pub belt: Vec<Spanned<BeltEntry>>,
    #[serde(default)]
    #[schemars(with = "Vec<FleetEntry>")]
    pub fleet: Vec<Spanned<FleetEntry>>,
    #[serde(default)]
    #[schemars(with = "Vec<ViewEntry>")]
    pub view: Vec<Spanned<ViewEntry>>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Base {
    SolarSystem,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Plane {
    Equator,
    Body,
    Scene,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HeightUnit {
    M,
    Km,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    X,
    Y,
    Z,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Earth,
    Mars,
    Venus,
    Titan,
    Jupiter,
    Saturn,
    Uranus,
    Neptune,
}

/// A panel of the window that a view opens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Panel {
    Pair,
    Slices,
    Profiler,
}

table! {
    ShadowsEntry {
        atlas_mib: Amount,
        period_s: Duration,
        error_budget: Share,
    }
}

table! {
    BodyEntry {
        name: String,
        parent: String,
        note: String,
        position_km: Point,
        mounted: bool,
        ephemeris: String,
        elements: String,
        satellite: Label,
        track: String,
        mass_kg: Mass,
        j2: Oblateness,
        pole: Heading,
        prime: Heading,
        rotation_period_s: Rotation,
        rings: Vec<BandEntry>,
        ring_profile: ProfileEntry,
        ringlets: Share,
        casts_shadow: bool,
        shadow_height_km: Length,
        radius_km: Size,
        polar_radius_km: Size,
        mesh: String,
        scale_km: Size,
        mesh_up: Axis,
        tiles: String,
        tile_map: String,
        tile_layer: String,
        tile_km: Size,
        inset_km: Length,
        cutout: String,
        width_km: Size,
        #[serde(alias = "color")]
        colour: Colour,
        albedo: Share,
        surface: Surface,
        #[serde(alias = "accent_color")]
        accent_colour: Colour,
        seed: u32,
        #[serde(alias = "color_map")]
        colour_map: String,
        night_map: String,
        height_map: String,
        relief_km: Length,
        cloud_height_km: Size,
    } nested {
        orbit: OrbitEntry,
        landed: LandedEntry,
        star: StarEntry,
        atmosphere: AirEntry,
        lamp: Lamps,
        terrain: TerrainEntry,
    }
}

table! {
    OrbitEntry {
        semi_major_axis_km: Size,
        periapsis_km: Size,
        period_s: Period,
        eccentricity: Openness,
        inclination_deg: Number,
        ascending_node_deg: Number,
        periapsis_deg: Number,
        mean_anomaly_deg: Number,
        periapsis_time: Time,
        precession: bool,
        plane: Plane,
    }
}

table! {
    LandedEntry {
        latitude_deg: Latitude,
        longitude_deg: Number,
        height_km: Length,
    }
}

table! {
    TerrainEntry {
        image: String,
        lowest_km: Offset,
        highest_km: Offset,
        unit: HeightUnit,
    }
}

table! {
    StarEntry {
        luminosity: Amount,
        temperature_k: Temperature,
        limb_darkening: Limb,
    }
}

table! {
    AirEntry {
        preset: Preset,
        rayleigh_per_km: Spectrum,
        rayleigh_height_km: Size,
        mie_per_km: Spectrum,
        mie_absorption_per_km: Spectrum,
        mie_height_km: Size,
        mie_asymmetry: Eccentricity,
        absorption_per_km: Spectrum,
        absorption_height_km: Length,
        absorption_width_km: Size,
        refractivity: Share,
    }
}

table! {
    LampEntry {
        #[serde(alias = "color")]
        colour: Colour,
        range_km: Size,
        intensity: Amount,
        position_km: Point,
        direction: Direction,
        angle_deg: Opening,
        shape: String,
    }
}

/// One table, or a list of them.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(untagged)]
pub enum Lamps {
    One(LampEntry),
    Several(Vec<LampEntry>),
}

impl Lamps {
    pub fn all(&self) -> &[LampEntry] {
        match self {
            Self::One(lamp) => std::slice::from_ref(lamp),
            Self::Several(lamps) => lamps,
        }
    }

    pub fn all_mut(&mut self) -> &mut [LampEntry] {
        match self {
            Self::One(lamp) => std::slice::from_mut(lamp),
            Self::Several(lamps) => lamps,
        }
    }
}

impl Default for Lamps {
    fn default() -> Self {
        Self::Several(Vec::new())
    }
}

impl Merge for Lamps {
    fn merge(&mut self, over: Self) {
        match (self, over) {
            (Self::One(own), Self::One(over)) => own.merge(over),
            (own, over) => *own = over,
        }
    }
}

// serde's own untagged enums would lose the message and the place of a mistake in a lamp.
impl<'de> Deserialize<'de> for Lamps {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> de::Visitor<'de> for Either {
            type Value = Lamps;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("a table, like { key = value }, or a list of them")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Lamps, A::Error> {
                Deserialize::deserialize(de::value::MapAccessDeserializer::new(table)).map(Lamps::One)
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Lamps, A::Error> {
                Deserialize::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Lamps::Several)
            }
        }
        deserializer.deserialize_any(Either)
    }
}

table! {
    ViewEntry {
        name: String,
        target: String,
        eye_km: Point,
        latitude_deg: Latitude,
        longitude_deg: Number,
        height_km: Length,
        look_at_km: Point,
        look_at: String,
        up: Direction,
        fov_deg: Opening,
        time: Time,
        caption: String,
        exposure: Stops,
        with: Vec<Extra>,
        without: Vec<Extra>,
        lesson: String,
        panel: Panel,
        helm: HelmEntry,
        #[schemars(with = "Option<Vec<KeyEntry>>")]
        key: Vec<Spanned<KeyEntry>>,
    }
}

table! {
    HelmEntry {
        destination: String,
        from_km: Point,
    }
}

table! {
    KeyEntry {
        after_s: Duration,
        eye_km: Point,
        look_at_km: Point,
        look_at: String,
        up: Direction,
        fov_deg: Opening,
        exposure: Stops,
        time: Time,
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table, like { key = value }")]
pub struct BandEntry {
    pub inner_km: Length,
    pub outer_km: Size,
    pub optical_depth: Amount,
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table, like { key = value }")]
pub struct ProfileEntry {
    pub image: String,
    pub inner_km: Length,
    pub outer_km: Size,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table, like { key = value }")]
pub struct BeltEntry {
    pub name: String,
    pub parent: String,
    pub count: u32,
    #[serde(default)]
    pub seed: u64,
    pub inner_km: Size,
    pub outer_km: Size,
    pub smallest_km: Size,
    pub largest_km: Size,
    pub eccentricity: Option<Eccentricity>,
    pub inclination_deg: Option<Number>,
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
}

impl BeltEntry {
    /// Its bodies, the same for the same seed in every release.
    pub fn bodies(&self) -> impl Iterator<Item = BodyEntry> {
        let mut random = Random(self.seed);
        (1..=self.count).map(move |number| {
            let mut between = |low: f64, high: f64| -> f64 { low + (high - low) * random.share() };
            let orbit = OrbitEntry {
                semi_major_axis_km: Some(Size(between(self.inner_km.0, self.outer_km.0))),
                eccentricity: Some(Openness(between(0.0, self.eccentricity.map_or(0.0, |most| most.0)))),
                inclination_deg: Some(Number(between(0.0, self.inclination_deg.map_or(0.0, |most| most.0)))),
                ascending_node_deg: Some(Number(between(0.0, 360.0))),
                periapsis_deg: Some(Number(between(0.0, 360.0))),
                mean_anomaly_deg: Some(Number(between(0.0, 360.0))),
                plane: Some(Plane::Body),
                ..Default::default()
            };
            BodyEntry {
                name: Some(format!("{} {number}", self.name)),
                parent: Some(self.parent.clone()),
                orbit: Some(Box::new(orbit)),
                // The number of bodies above a size falls in proportion to it.
                radius_km: Some(Size(1.0 / between(1.0 / self.largest_km.0, 1.0 / self.smallest_km.0))),
                colour: self.colour,
                surface: Some(Surface::Craters),
                seed: Some(number % 4),
                ..Default::default()
            }
        })
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table, like { key = value }")]
pub struct FleetEntry {
    pub name: String,
    pub parent: String,
    pub count: u32,
    #[serde(default)]
    pub seed: u64,
    pub width_km: Size,
    pub mesh: String,
    pub scale_km: Option<Size>,
    pub pole: Option<Heading>,
    pub prime: Option<Heading>,
    pub casts_shadow: Option<bool>,
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
}

impl FleetEntry {
    /// Its bodies, each somewhere in the middle of a cell of a cube. They are the same for the same
    /// seed in every release.
    pub fn bodies(&self) -> impl Iterator<Item = BodyEntry> {
        let mut random = Random(self.seed);
        let side = (1_u64..).find(|side| side.pow(3) >= u64::from(self.count)).unwrap_or(1);
        (0..u64::from(self.count)).map(move |number| {
            let cell = number * side.pow(3) / u64::from(self.count);
            let place = [cell % side, cell / side % side, cell / side / side]
                .map(|step| ((step as f64 + 0.15 + 0.7 * random.share()) / side as f64 - 0.5) * self.width_km.0);
            BodyEntry {
                name: Some(format!("{} {}", self.name, number + 1)),
                parent: Some(self.parent.clone()),
                position_km: Some(Point(place.into())),
                mesh: Some(self.mesh.clone()),
                scale_km: self.scale_km,
                pole: self.pole.clone(),
                prime: self.prime.clone(),
                casts_shadow: self.casts_shadow,
                colour: self.colour,
                ..Default::default()
            }
        })
    }
}

/// SplitMix64. Stored scenes depend on its numbers, so it is ours and never changes.
pub struct Random(pub u64);

impl Random {
    /// From 0 to 1.
    pub fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) >> 11) as f64 / (1_u64 << 53) as f64
    }
}

/// The JSON Schema of the scene format, from the types that read it.
pub fn schema() -> schemars::Schema {
    schemars::schema_for!(File)
}
