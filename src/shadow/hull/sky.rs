//! Far globes before the star, whose light is linear across a mesh: the planet at a station's dusk, or an eclipse.
//!
//! They need no texels. A lookup multiplies by their light, and a texel holds the share of *that* which the near
//! casters let through. The painter leaves the globes' discs out of the star's, so the two are still one union.

use glam::{DMat3, DVec2, DVec3, DVec4};

use crate::shadow::tier::linear::LinearLight;

/// In f32, a disc of more radii of the star would lose its limb's place. Its limb is straight to 0.0005 by then.
const LARGEST_DISC: f64 = 1000.0;

/// A globe as it stands before the star, in the star's radii.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SkyDisc {
    pub id: u64,
    /// The direction from its centre to the star's.
    pub outward: DVec2,
    /// From its limb to the star's centre, negative behind it.
    pub gap: f64,
    pub radius: f64,
}

impl SkyDisc {
    /// Its centre and its radius, as the painters take them.
    pub fn circle(&self) -> DVec4 {
        let radius = self.radius.min(LARGEST_DISC);
        (-self.outward * (radius + self.gap)).extend(radius).extend(0.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Sky {
    pub light: LinearLight,
    pub discs: Vec<SkyDisc>,
}

impl Sky {
    pub const CLEAR: Self =
        Self { light: LinearLight { light: DVec3::ONE, gradient: DMat3::ZERO, error: 0.0 }, discs: Vec::new() };

    /// The same in other axes. Its discs keep their meaning only if those have the same Z.
    pub fn turned(&self, turn: DMat3) -> Self {
        let disc = |disc: &SkyDisc| SkyDisc { outward: (turn * disc.outward.extend(0.0)).truncate(), ..*disc };
        let light = LinearLight { gradient: self.light.gradient * turn.transpose(), ..self.light };
        Self { light, discs: self.discs.iter().map(disc).collect() }
    }

    /// The discs that cut the star's. Where one hides all of it, the light that its air bends comes from about there.
    pub fn cutting_discs(&self) -> impl Iterator<Item = &SkyDisc> {
        let is_hidden = self.discs.iter().any(|disc| disc.gap <= -1.0);
        self.discs.iter().filter(move |disc| disc.gap < 1.0 && !is_hidden)
    }

    /// The map from a position (x, y, z, 1) to their green light, and their red and blue over that.
    pub fn green_and_ratios(&self) -> (DVec4, DVec2) {
        let LinearLight { light, gradient, .. } = self.light;
        // Green is the faintest of the three where air bends light, and must not vanish beside red.
        let green = light.y.max(1e-6 * light.max_element()).max(1e-30);
        (gradient.row(1).extend(green), DVec2::new(light.x, light.z).max(DVec2::ZERO) / green)
    }

    /// How far a limb has moved over the star since it was `old`, in the star's radii. It is at most 1.
    pub fn shift_since(&self, old: &Self) -> f64 {
        if self.cutting_discs().count() != old.cutting_discs().count() {
            return 1.0;
        }
        let shift = |(now, then): (&SkyDisc, &SkyDisc)| -> f64 {
            let turned = now.outward.distance(then.outward) * (now.radius + now.gap).min(1.0);
            let bent = (now.radius - then.radius).abs() / (now.radius * then.radius).max(1.0);
            (now.gap - then.gap).abs() + turned + bent
        };
        self.cutting_discs().zip(old.cutting_discs()).map(shift).fold(0.0, f64::max).min(1.0)
    }
}
