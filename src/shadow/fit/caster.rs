//! A caster placed in a receiver's light frame, and bounds on its shadow.

use glam::{DMat3, DVec3};

use super::{
    skin::Posed,
    surface::{Patch, Spheroid, TexelSurface, annulus_distance},
};
use crate::{
    outline::{Facets, Mesh, Sheet},
    shadow::{
        cull::cone::{Cone, Sphere},
        refraction::Refraction,
        rings::Rings,
        terrain::Terrain,
    },
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outlined {
    Mesh(Mesh),
    Sheet(Sheet),
}

impl Outlined {
    pub fn facets(&self) -> &Facets {
        match self {
            Self::Mesh(mesh) => mesh.facets(),
            Self::Sheet(sheet) => sheet.facets(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Blocker {
    /// The last field is how far the ground lies below the casting surface.
    Ellipsoid(Spheroid, Option<Refraction>, f64),
    Rings(Rings),
    Outline(Outlined, f64),
}

#[derive(Clone, Debug)]
pub(crate) struct Caster {
    pub id: u64,
    pub blocker: Blocker,
    pub light_from_body: DMat3,
    pub cone: Cone,
    /// The star's angular radius as the caster sees it, as a sine.
    pub star_sin: f64,
    /// The mountains of an ellipsoid.
    pub terrain: Option<Terrain>,
}

impl Caster {
    pub fn new(id: u64, blocker: Blocker, light_from_body: DMat3, sphere: Sphere, star: Sphere) -> Self {
        let star_sin = (star.radius / star.centre.distance(sphere.centre)).min(1.0);
        Self { id, blocker, light_from_body, cone: Cone::new(star, sphere), star_sin, terrain: None }
    }

    /// Tells a body's rings from its solid part, and sorts the casters of a slice.
    pub fn key(&self) -> (u64, bool) {
        (self.id, matches!(self.blocker, Blocker::Rings(_)))
    }

    pub fn centre(&self) -> DVec3 {
        self.cone.caster.centre
    }

    pub fn bound(&self) -> f64 {
        self.cone.caster.radius
    }

    /// The triangles of a mesh or sheet.
    pub fn posed(&self) -> Option<Posed<'_>> {
        let Blocker::Outline(source, scale) = &self.blocker else { return None };
        Some(Posed { facets: source.facets(), light_from_mesh: self.light_from_body * *scale, centre: self.centre() })
    }

    pub fn is_own_terrain(&self) -> bool {
        self.terrain.is_some() && self.centre() == DVec3::ZERO
    }

    /// Its terrain, if that is a horizon and not a limb from this far away from its centre.
    pub fn horizon(&self, distance: f64) -> Option<&Terrain> {
        let near = |terrain: &&Terrain| -> bool {
            distance - self.bound() < (2.0 * terrain.cell() / self.star_sin).max(3.0 * terrain.belt())
                && distance * self.star_sin < 0.1 * self.bound()
        };
        self.terrain.as_ref().filter(|terrain| near(terrain) || distance < 1.5 * self.bound())
    }

    /// The radius of its penumbra near a point.
    pub fn footprint(&self, point: DVec3) -> f64 {
        self.bound() + (point - self.centre()).dot(self.cone.axis).max(0.0) * self.cone.sin
    }

    /// Whether its shadow may touch a patch, when either may move by `pad`.
    pub fn touches(&self, patch: &Patch, pad: f64) -> bool {
        let Cone { axis, sin, cos, .. } = self.cone;
        let offset = patch.centre - self.centre();
        let along = offset.dot(axis);
        let depth = along + patch.reach(axis);
        // The distance from a cone is convex, so its tangent plane at the patch's centre bounds it from below.
        let outward = (offset - axis * along).normalize_or_zero() * cos - axis * sin;
        let clear = |normal: DVec3, extent: f64| -> bool { offset.dot(normal) - patch.reach(normal) > extent + pad };
        if depth < -self.bound() - pad || clear(outward, self.bound()) {
            return false;
        }
        let Blocker::Rings(_) = self.blocker else { return true };
        let pole = self.light_from_body.z_axis;
        let tilt = pole.dot(axis);
        if tilt.abs() > sin && clear(-pole * tilt.signum(), 0.0) {
            return false; // on the lit side of the plane
        }
        let across = (pole - axis * tilt).normalize_or_zero();
        let across = across * across.dot(offset).signum();
        !clear(across * cos - axis * sin, self.bound() * (tilt.abs() + sin))
    }

    /// How far a patch lies inside its umbra, where no light at all arrives. Negative if some of it may not.
    pub fn hides(&self, patch: &Patch) -> f64 {
        let Blocker::Ellipsoid(shape, None, _) = &self.blocker else { return f64::NEG_INFINITY };
        let (axis, offset) = (self.cone.axis, patch.centre - self.centre());
        let across = |v: DVec3| -> f64 { (v - axis * v.dot(axis)).length() };
        let widest = across(offset) + patch.edges.iter().map(|&edge| across(edge)).sum::<f64>();
        let (along, reach) = (offset.dot(axis), patch.reach(axis));
        let inner = self.terrain.as_ref().map_or(shape.radius.min(shape.polar), |terrain| terrain.spheres()[0]);
        (along - reach).min(inner - widest - (along + reach) * self.star_sin)
    }

    /// Whether its disc and the other's stay apart on the sky, from a patch and from all the surface starward of it.
    ///
    /// From a point, a caster at (a, d) lies at the tangent a / d. Times both depths, the offset between two is
    /// a₁d₂ − a₂d₁, which is linear in the point.
    pub fn is_apart(&self, other: &Self, patch: &Patch, surface: &TexelSurface) -> bool {
        let lowest = patch.centre - DVec3::Z * patch.reach(DVec3::Z);
        let ([a, b], rise) = ([self, other].map(|caster| caster.centre() - lowest), surface.bound - lowest.z);
        let aside = patch.radius() + patch.edges[2].length() + rise * surface.bound / surface.source;
        let offset = (a * b.z - b * a.z).length() - aside * (a.z - b.z).abs() - rise * (a - b).truncate().length();
        // The factor below covers angles up to a tenth of a radian.
        let small = 10.0 * self.bound() < a.z - rise && 10.0 * other.bound() < b.z - rise;
        small && 20.0 * surface.bound < surface.source && offset > 1.05 * (self.bound() * b.z + other.bound() * a.z)
    }

    /// Half the width of its sharpest penumbra within `radius` of a point.
    pub fn blur(&self, point: DVec3, radius: f64) -> f64 {
        let offset = point - self.centre();
        let distance = match &self.blocker {
            Blocker::Ellipsoid(..) => {
                ((offset.length() - radius).max(0.0).powi(2) - self.bound().powi(2)).max(0.0).sqrt()
            }
            Blocker::Outline(..) => offset.length() - radius - self.bound(),
            Blocker::Rings(rings) => {
                annulus_distance(offset, self.light_from_body.z_axis, rings.inner(), rings.outer()) - radius
            }
        };
        distance.max(0.0) * self.star_sin
    }

    /// How far its shadow's rim has moved about its centre since it was `old`.
    pub fn reshaped(&self, old: &Self) -> f64 {
        let turned = |axis: usize| -> f64 { self.light_from_body.col(axis).distance(old.light_from_body.col(axis)) };
        match (&self.blocker, &old.blocker) {
            (Blocker::Ellipsoid(shape, air, _), Blocker::Ellipsoid(was, aired, _))
                if air == aired && self.terrain == old.terrain =>
            {
                // A limb turns, and other mountains come onto it.
                let lever = |terrain: &Terrain| -> f64 { terrain.belt().max(terrain.slope().min(1.0) * self.bound()) };
                shape.drift(was) + self.terrain.as_ref().map_or(0.0, |terrain| (turned(0) + turned(1)) * lever(terrain))
            }
            (Blocker::Rings(rings), Blocker::Rings(were)) if rings == were => turned(2) * self.bound(),
            (Blocker::Outline(source, _), Blocker::Outline(was, _)) if source == was => {
                (turned(0) + turned(1)) * self.bound() + (self.bound() - old.bound()).abs()
            }
            _ => f64::INFINITY,
        }
    }
}
