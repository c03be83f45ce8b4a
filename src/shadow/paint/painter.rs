//! The painters: the entry points of the compute pass, each of which fills one tile.

/// Cheapest first. The first seven are shortcuts, each for one case. From `Ellipsoids` on, each also takes the casters
/// of those before it, so a tile gets the greatest that any of its casters asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    /// Any ellipsoids, by chords of the star's disc.
    Ellipsoids,
    Rings,
    /// Meshes and sheets by their outlines, and dust.
    Outlines,
    /// Near meshes by their triangles. It also finds texels that lie on a mesh.
    Triangles,
    /// Near terrain by its horizon. It also finds texels that lie on a terrain.
    Horizons,
}

impl Painter {
    pub const ALL: [Self; 12] = [
        Self::Lit,
        Self::Directory,
        Self::Sphere,
        Self::DisjointSpheres,
        Self::Limb,
        Self::OwnTerrain,
        Self::Hull,
        Self::Ellipsoids,
        Self::Rings,
        Self::Outlines,
        Self::Triangles,
        Self::Horizons,
    ];

    pub fn entry_point(self) -> &'static str {
        match self {
            Self::Lit => "paint_lit",
            Self::Directory => "paint_directory",
            Self::Sphere => "paint_sphere",
            Self::DisjointSpheres => "paint_disjoint_spheres",
            Self::Limb => "paint_limb",
            Self::OwnTerrain => "paint_own_terrain",
            Self::Hull => "paint_hull",
            Self::Ellipsoids => "paint_ellipsoids",
            Self::Rings => "paint_rings",
            Self::Outlines => "paint_outlines",
            Self::Triangles => "paint_triangles",
            Self::Horizons => "paint_horizons",
        }
    }
}
