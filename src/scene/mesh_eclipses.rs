//! Corrects what the sphere around a mesh says of its shadow on a larger receiver.

use glam::DVec2;
use hecs::Entity;

use super::{eclipses::Found, world::Scene};
use crate::{
    failure::Result,
    sky::{
        eclipse::{Eclipse, Kind, Seen},
        local::Site,
    },
};

/// The points of a mesh's shadow at which an umbra is looked for.
const UMBRA_SAMPLES: u32 = 256;

impl Scene {
    /// The cones around a mesh may hold an umbra that the mesh lacks. Its shadow on a larger receiver is total only if
    /// some of it is dark.
    pub(super) fn of_true_kind(
        &self,
        star: Entity,
        caster: Entity,
        receiver: Entity,
        eclipse: Eclipse,
    ) -> Result<Eclipse> {
        if self.is_globe(caster) || eclipse.axis.is_none() || !matches!(eclipse.kind, Kind::Total | Kind::Hybrid) {
            return Ok(eclipse);
        }
        let shadow = self.finder(star, caster, receiver).0(eclipse.greatest);
        let (right, up) = shadow.axis.any_orthonormal_pair();
        for number in 0..UMBRA_SAMPLES {
            // A spiral from the axis outward, which covers the caster's disc evenly.
            let at = DVec2::from_angle(f64::from(number) * 2.4) * (f64::from(number) / f64::from(UMBRA_SAMPLES)).sqrt();
            let point = shadow.to_body(shadow.strike((right * at.x + up * at.y) * self.size(caster)).0);
            let trace = self.trace_at(star, caster, receiver, point);
            if trace.map(|trace| trace.dimming(eclipse.greatest)).transpose()? > Some(0.999) {
                return Ok(eclipse);
            }
        }
        Ok(Eclipse { kind: Kind::Partial, ..eclipse })
    }

    /// A place's eclipse by the sphere around a mesh, cut to what the mesh itself hides.
    pub(super) fn by_true_shape(
        &self,
        Found { star, caster, receiver, eclipse, .. }: &Found,
        site: Site,
    ) -> Option<Eclipse> {
        let Some(trace) = self.trace_at(*star, *caster, *receiver, site.on(self.radii(*receiver)).0) else {
            return Some(eclipse.clone());
        };
        let parts = trace.search(eclipse.start, eclipse.end, |_| ()).ok()?;
        let (start, end) = (parts.first()?.start, parts.last()?.end);
        let depth = |part: &Eclipse| -> f64 { trace.dimming(part.greatest).unwrap_or(0.0) };
        let deepest = parts.iter().max_by(|a, b| depth(a).total_cmp(&depth(b)))?;
        let seen = eclipse.local.clone()?;
        let up = seen.up.iter().map(|&[from, to]| [from.max(start), to.min(end)]).filter(|[from, to]| from < to);
        let up: Vec<[f64; 2]> = up.collect();
        let best = deepest.greatest.clamp(up.first()?[0], up.last()?[1]);
        let local = Some(Seen { whole: [start, end], up, best, obscuration: trace.dimming(best).ok()?, ..seen });
        let kind = if deepest.total.is_none() && eclipse.kind == Kind::Annular { Kind::Annular } else { deepest.kind };
        Some(Eclipse { kind, start, end, greatest: deepest.greatest, total: deepest.total, local, ..eclipse.clone() })
    }
}
