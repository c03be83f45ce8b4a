//! The entry points of the slice pass.

/// Cheapest first. From `Globes` on, each also takes the casters of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Painter {
    /// Full light.
    Lit,
    /// One sphere before a small star.
    Round,
    /// Several such spheres that never overlap on the sky.
    Apart,
    /// One far terrain before a small star.
    Limb,
    /// A terrain's own ground, under no other caster.
    Ground,
    /// Any ellipsoids, by chords of the star's disc.
    Globes,
    Rings,
    /// Meshes and sheets by their outlines, and dust.
    Outlines,
    /// Near ones by their triangles, and any casters on a skin.
    Facets,
    /// Near terrain by its horizon, and any casters on a terrain.
    Rugged,
}

impl Painter {
    pub const ALL: [Self; 10] = [
        Self::Lit,
        Self::Round,
        Self::Apart,
        Self::Limb,
        Self::Ground,
        Self::Globes,
        Self::Rings,
        Self::Outlines,
        Self::Facets,
        Self::Rugged,
    ];

    pub fn entry_point(self) -> &'static str {
        match self {
            Self::Lit => "paint_lit",
            Self::Round => "paint_round",
            Self::Apart => "paint_apart",
            Self::Limb => "paint_limb",
            Self::Ground => "paint_ground",
            Self::Globes => "paint_globes",
            Self::Rings => "paint_rings",
            Self::Outlines => "paint_outlines",
            Self::Facets => "paint_facets",
            Self::Rugged => "paint_rugged",
        }
    }
}
