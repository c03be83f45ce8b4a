//! The tiers, and the reasons for them.

/// How a receiver gets one star's light, from the cheapest way to the dearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Tier {
    /// Nothing shades it.
    Lit,
    /// One value for all of it.
    Constant,
    /// A value that changes evenly across it.
    Gradient,
    /// A slice that it reads with its neighbours.
    Shared,
    /// A slice of its own.
    Own,
}

/// Why a shaded receiver has its tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// It lies wholly in an umbra.
    Umbra,
    /// It is narrower than a pixel, and gets the mean over its disc.
    Point,
    /// The light is linear across it, within the error budget.
    Soft,
    /// It is one of several close together in the same soft shadows.
    Crowd,
    /// The light bends across it.
    Edge,
    /// The light has no closed form: its casters overlap or are not round, or the star is wide.
    Complex,
    /// It is a mesh that shades itself.
    Hull,
    /// The atlas has no room for its slice. Edges across it are lost.
    NoRoom,
}
