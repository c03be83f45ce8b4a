//! The painters: the entry points of the compute pass, each of which fills one tile.

use super::structs::{
    ANYTHING_KINDS, ELLIPSOIDS_KINDS, HORIZONS_KINDS, OUTLINES_KINDS, RINGS_KINDS, SOLIDS_KINDS, TRIANGLES_KINDS,
};

/// The first eight are shortcuts, each for one case. From `Ellipsoids` on they are *general*: each takes any number of
/// casters, of a set of kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Painter {
    /// No caster.
    Lit,
    /// A part of a paged slice's directory.
    Directory,
    /// One sphere before a small star.
    Sphere,
    /// Several such spheres that never overlap on the sky.
    DisjointSpheres,
    /// One far terrain before a small star.
    Limb,
    /// A terrain that shades itself, and no other caster.
    OwnTerrain,
    /// Texels on a mesh, which only triangles and far globes shade.
    Hull,
    /// Outlines with few edges, before a small star.
    Edges,
    /// Any ellipsoids, by chords of the star's disc.
    Ellipsoids,
    /// Rings too.
    Rings,
    /// Meshes and sheets by their outlines.
    Outlines,
    /// Near ones by their triangles too.
    Triangles,
    /// Ellipsoids and dust too.
    Solids,
    /// Near terrain by its horizon, with outlines and triangles.
    Horizons,
    Anything,
}

/// Each general painter with its kinds, the cheapest first.
const GENERAL: [(Painter, u32); 7] = [
    (Painter::Ellipsoids, ELLIPSOIDS_KINDS),
    (Painter::Rings, RINGS_KINDS),
    (Painter::Outlines, OUTLINES_KINDS),
    (Painter::Triangles, TRIANGLES_KINDS),
    (Painter::Solids, SOLIDS_KINDS),
    (Painter::Horizons, HORIZONS_KINDS),
    (Painter::Anything, ANYTHING_KINDS),
];

impl Painter {
    pub const ALL: [Self; 15] = [
        Self::Lit,
        Self::Directory,
        Self::Sphere,
        Self::DisjointSpheres,
        Self::Limb,
        Self::OwnTerrain,
        Self::Hull,
        Self::Edges,
        Self::Ellipsoids,
        Self::Rings,
        Self::Outlines,
        Self::Triangles,
        Self::Solids,
        Self::Horizons,
        Self::Anything,
    ];

    /// The cheapest that takes all these `KIND_` bits.
    pub fn of_kinds(kinds: u32) -> Self {
        let general = GENERAL.into_iter().find(|(_, own)| kinds & !own == 0);
        if kinds == 0 { Self::Lit } else { general.map_or(Self::Anything, |(painter, _)| painter) }
    }

    pub fn entry_point(self) -> &'static str {
        match self {
            Self::Lit => "paint_lit",
            Self::Directory => "paint_directory",
            Self::Sphere => "paint_sphere",
            Self::DisjointSpheres => "paint_disjoint_spheres",
            Self::Limb => "paint_limb",
            Self::OwnTerrain => "paint_own_terrain",
            Self::Hull => "paint_hull",
            Self::Edges => "paint_edges",
            Self::Ellipsoids => "paint_ellipsoids",
            Self::Rings => "paint_rings",
            Self::Outlines => "paint_outlines",
            Self::Triangles => "paint_triangles",
            Self::Solids => "paint_solids",
            Self::Horizons => "paint_horizons",
            Self::Anything => "paint_anything",
        }
    }
}
