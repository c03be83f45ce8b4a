//! What a pipeline of the scene pass is compiled for. What a draw does not use is left out of its shader.
//!
//! Prefer a constant here to a uniform that switches off most of a shader: lavapipe 22.3 compiles such a shader again
//! for each draw, and leaks it. It also takes one idle turn of a loop that holds another, so loops over further stars
//! stand within a test of `STARS`.

use super::shaders::Linkage;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Pass {
    #[default]
    Globe,
    Star,
    Rings,
    Ship,
    AirDim,
    AirGlow,
    FromStar,
    FromLamp,
}

/// The file that stands for the module `shadow`, and its `SHADOW_OPTION`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShadowModule(pub &'static str, pub u32);

impl ShadowModule {
    pub const NONE: Self = Self("shadow/none", 0);

    /// For meshes whose tiers have no texels.
    pub const DIRECT: Self = Self("shadow/atlas", 2);

    /// For receivers that may have pages, and for meshes whose slices all lie on their faces.
    pub const PAGED: Self = Self("shadow/atlas", 3);
    pub const ON_MESH: Self = Self("shadow/atlas", 4);

    /// For a receiver of one star whose slice is radial, and for one of several stars with slices of any kinds.
    pub const RADIAL: Self = Self("shadow/atlas", 5);
    pub const ANY: Self = Self("shadow/atlas", 6);

    /// For meshes whose slices are all traced: with a filter, and without.
    pub const TRACED: Self = Self("shadow/atlas", 7);
    pub const UNFILTERED: Self = Self("shadow/atlas", 8);

    /// The baseline for meshes, which needs depth maps from the stars.
    pub const SHADOW_MAP: Self = Self("bench/shadow_map", 0);

    /// For receivers without pages.
    pub fn atlas(flat: bool) -> Self {
        Self("shadow/atlas", flat.into())
    }
}

impl Default for ShadowModule {
    fn default() -> Self {
        Self::NONE
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub pass: Pass,
    pub shadow: ShadowModule,
    pub stars: usize,
    pub light_only: bool,
    /// With `light_only`: the reflected light in place of the direct.
    pub shine_only: bool,
    /// Whether a globe and its rings light each other.
    pub ringed: bool,
    /// Whether a plain globe gets too little light from other bodies to show.
    pub without_shine: bool,
    pub textured: bool,
    /// Whether ground or rings are close enough for made-up detail, and whether that has craters and rocks.
    pub rough: bool,
    pub littered: bool,
    pub cloudy: bool,
    pub airy: bool,
    /// Whether a globe's terrain is traced.
    pub terrain: bool,
    pub lamps: bool,
    /// Whether back faces are left out.
    pub culled: bool,
}

impl Variant {
    /// The two passes of a globe's air.
    pub fn of_air(self) -> [Self; 2] {
        let glow = Self {
            pass: Pass::AirGlow,
            textured: false,
            rough: false,
            littered: false,
            cloudy: false,
            lamps: false,
            ringed: false,
            without_shine: false,
            ..self
        };
        [Self { pass: Pass::AirDim, ..Self::default() }, glow]
    }

    /// The text of the module `variant`.
    pub fn constants(&self) -> String {
        let Self {
            shadow,
            stars,
            light_only,
            shine_only,
            ringed,
            without_shine,
            textured,
            rough,
            littered,
            cloudy,
            airy,
            terrain,
            lamps,
            ..
        } = *self;
        format!(
            "const SHADOW_OPTION = {}u; const STARS = {}u; const LIGHT_ONLY = {light_only}; const TEXTURED = {textured};
             const CLOUDY = {cloudy}; const AIRY = {airy}; const LAMPS = {lamps};
             const SHINE_ONLY = {shine_only}; const RINGED = {ringed}; const WITHOUT_SHINE = {without_shine};
             const ROUGH = {rough}; const LITTERED = {littered}; const TERRAIN = {terrain}; const FLAT_LOOKUP = {};",
            shadow.1,
            stars.max(1), self.pass == Pass::Globe && stars <= 1)
    }

    /// What a mesh's vertices hand to its pixels, and how those sample the atlas.
    fn flags(&self) -> [(&'static str, bool); 6] {
        let has_no_lookup = [ShadowModule::NONE, ShadowModule::SHADOW_MAP].contains(&self.shadow);
        [
            ("places", self.textured || self.lamps || self.stars > 1 || self.shadow.0.starts_with("bench/")),
            ("projects", self.shadow.0 == ShadowModule::DIRECT.0),
            ("reads", !has_no_lookup && self.shadow != ShadowModule::DIRECT),
            ("stars", !has_no_lookup && self.stars > 1),
            ("textured", self.textured),
            ("unfiltered", self.shadow == ShadowModule::UNFILTERED),
        ]
    }

    pub fn linkage<'a>(&self, constants: &'a str) -> Linkage<'a> {
        let root = match self.pass {
            Pass::Globe => "globe",
            Pass::Star => "star",
            Pass::Rings => "rings",
            Pass::Ship => "ship",
            Pass::AirDim | Pass::AirGlow => "air",
            Pass::FromStar | Pass::FromLamp => "depth_maps",
        };
        Linkage { constants, shadow: self.shadow.0, flags: self.flags(), ..Linkage::of(root) }
    }
}
