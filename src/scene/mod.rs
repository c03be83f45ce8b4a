//! The world as hecs components, and the scene file that fills it. Lengths are km.

pub mod air;
mod build;
pub mod camera;
pub mod eclipses;
mod file;
pub mod look;
pub mod model;
pub mod motion;
pub mod pick;
mod source;
pub mod switches;
#[cfg(test)]
pub mod tests;
mod tiles;
mod values;

use antumbra::Body;
use glam::DVec3;
use hecs::{Entity, World};

pub use camera::View;

use crate::{
    failure::{Failure, Result, suggest},
    sky::LIGHT_KM_S,
};

/// The JSON Schema of the scene format, from the types that read it.
pub fn schema() -> schemars::Schema {
    schemars::schema_for!(file::File)
}

pub struct Name(pub String);

/// The radii of a body's ellipsoid, or of the sphere that holds it.
pub struct Radii(pub DVec3);

/// A body's place in `Scene::bodies`, which is also its id for the shadow library.
#[derive(Clone, Copy)]
pub struct Index(pub usize);

pub struct Scene {
    pub world: World,
    pub entities: Vec<Entity>,
    /// What the shadow library is told, kept up to date by `advance`.
    pub bodies: Vec<Body>,
    pub stars: Vec<usize>,
    /// Each body that has a parent, and that parent. Parents come first.
    lineage: Vec<(usize, usize)>,
    pub views: Vec<View>,
    pub epoch: f64,
    pub time: f64,
    pub settings: antumbra::Settings,
    /// Whether any position comes from an ephemeris, so that dates matter.
    pub real: bool,
}

impl Scene {
    pub fn get<T: hecs::Component>(&self, index: usize) -> Option<hecs::Ref<'_, T>> {
        self.world.get::<&T>(self.entities[index]).ok()
    }

    pub fn name(&self, index: usize) -> String {
        self.get::<Name>(index).map(|name| name.0.clone()).unwrap_or_default()
    }

    pub fn radii(&self, index: usize) -> DVec3 {
        self.get::<Radii>(index).map_or(DVec3::ZERO, |radii| radii.0)
    }

    pub fn position(&self, index: usize) -> DVec3 {
        self.bodies[index].position.into()
    }

    pub fn orientation(&self, index: usize) -> glam::DQuat {
        glam::DQuat::from_array(self.bodies[index].orientation)
    }

    /// Whether a body is drawn as an ellipsoid.
    pub fn is_globe(&self, index: usize) -> bool {
        self.radii(index).x > 0.0 && self.get::<model::Model>(index).is_none()
    }

    pub fn parent(&self, index: usize) -> Option<usize> {
        self.get::<motion::Motion>(index)?.parent
    }

    pub fn find(&self, name: &str) -> Result<usize> {
        let wanted = name.trim().to_lowercase();
        let mut names = self.world.query::<(&Name, &Index)>();
        let names: Vec<(&Name, &Index)> = names.iter().collect();
        names.iter().find(|(name, _)| name.0.to_lowercase() == wanted).map(|(_, index)| index.0).ok_or_else(|| {
            Failure::Input(format!(
                "no body is named {name:?}; {}",
                suggest(name, names.iter().map(|(name, _)| &*name.0))
            ))
        })
    }

    pub fn view(&self, name: &str) -> Result<&View> {
        self.views.iter().find(|view| view.name.to_lowercase() == name.trim().to_lowercase()).ok_or_else(|| {
            Failure::Input(format!(
                "no view is named {name:?}; {}",
                suggest(name, self.views.iter().map(|view| &*view.name))
            ))
        })
    }

    /// The first view. Without any, the largest body that is not a star.
    pub fn opening_view(&self) -> View {
        let rank = |&index: &usize| -> f64 {
            if self.bodies[index].star.is_some() { 0.0 } else { self.bodies[index].bound() }
        };
        let largest = || -> usize { (0..self.bodies.len()).max_by(|a, b| rank(a).total_cmp(&rank(b))).unwrap_or(0) };
        self.views.first().cloned().unwrap_or_else(|| View::of(largest()))
    }

    /// A star's light at a point, where the Sun's is 1 at 1 au.
    pub fn irradiance(&self, star: usize, point: DVec3) -> f64 {
        let luminosity = self.get::<look::Glow>(star).map_or(0.0, |glow| glow.luminosity);
        luminosity * (crate::sky::AU_KM / self.position(star).distance(point).max(self.radii(star).x)).powi(2)
    }

    /// The star that gives a body the most light, other than itself.
    pub fn brightest_star(&self, index: usize) -> Option<usize> {
        let light = |star: &usize| -> f64 { self.irradiance(*star, self.position(index)) };
        self.stars.iter().copied().filter(|&star| star != index).max_by(|a, b| light(a).total_cmp(&light(b)))
    }

    /// Where a body is drawn for a camera at `anchor`. Stars are moved by light time, as they are for shadows.
    pub fn drawn_at(&self, index: usize, anchor: usize) -> DVec3 {
        match self.bodies[index].star {
            Some(_) => {
                self.position(anchor)
                    + DVec3::from(self.bodies[index].apparent_position(&self.bodies[anchor], self.settings.light_speed))
            }
            None => self.position(index),
        }
    }

    fn light_speed(light_time: bool) -> Option<f64> {
        light_time.then_some(LIGHT_KM_S)
    }
}
