//! Every distance at which a caster counts as near, side by side. Each pays for a different shortcut.

// In radii of the receiver: how light changes along a ray through it.

/// Nearer than this, a mesh receiver's texels move from two planes onto its faces. A blend between two planes errs by
/// about 0.4 (radius / gap)², which here is 0.003.
const TWO_PLANES: f64 = 12.0;

/// The gap from which two planes serve a mesh, when a penumbra widens by so many pixels from its front to its back.
pub(crate) fn two_planes_from(widening: f64) -> f64 {
    if widening > 0.25 { TWO_PLANES } else { 1.0 }
}

// In reliefs of the receiver's terrain: the same question for ground of uneven height.

/// Nearer than this, a shadow is not linear between the lowest ground and the highest, so texels move onto the terrain.
/// That is ten times `TWO_PLANES`, since a low star's rays take ten times the relief to pass through it.
pub(crate) const TWO_SHELLS: f64 = 10.0 * TWO_PLANES;

// In radii of the caster: whether a simpler shape may stand for it.

/// Nearer than this, part of a mesh may lie behind the point that it shades. Its outline is then wrong, so tiles take
/// its triangles.
pub(crate) const OUTLINE_IS_WRONG: f64 = 1.2;
/// Nearer than this, the caster may touch the surface: its bounding sphere, with half a radius to spare for motion.
pub(crate) const TOUCHING: f64 = 1.5;
/// Nearer than this, a mesh's penumbra under the Sun is a few hundredths of its size, so most of its bounding sphere's
/// shadow is empty. Cells are then tested against its triangles. This saves texels, and does not change the light.
pub(crate) const SPHERE_IS_LOOSE: f64 = 8.0;
/// An outline is taken from the star's centre, so it errs at faces that are edge-on, by 0.2 radii / distance. Nearer
/// than this, a tile with few triangles takes those instead.
pub(crate) const OUTLINE_IS_INEXACT: f64 = 40.0;
/// The same for the light meter, which may err by 0.01 where a painter may err by 0.003.
pub(crate) const OUTLINE_IS_INEXACT_FOR_METER: f64 = 0.3 * OUTLINE_IS_INEXACT;
