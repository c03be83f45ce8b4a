//! Named views.

use glam::DVec3;
use hecs::Entity;

use crate::{frame::extras::Extra, io::scene_file::tables::Panel, sky::time::Moment};

pub const EYE_HEIGHT: f64 = 0.002;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Viewpoint {
    /// On the side of the brightest star, with the target filling the picture.
    Framed,
    At(DVec3),
    Ground {
        latitude: f64,
        longitude: f64,
        height: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    /// From the target's centre, in the rig's axes.
    Point(DVec3),
    Body(Entity),
}

#[derive(Clone, Debug)]
pub struct View {
    pub name: String,
    pub caption: Option<String>,
    pub target: Entity,
    pub viewpoint: Viewpoint,
    pub aim: Option<Aim>,
    pub up: Option<DVec3>,
    pub fov_deg: Option<f64>,
    pub time: Option<Moment>,
    pub exposure: Option<f64>,
    pub with: Vec<Extra>,
    pub without: Vec<Extra>,
    /// What it teaches, and the panel that shows it.
    pub lesson: Option<String>,
    pub panel: Option<Panel>,
}

impl View {
    pub fn of(target: Entity) -> Self {
        let name = String::new();
        Self {
            name,
            caption: None,
            target,
            viewpoint: Viewpoint::Framed,
            aim: None,
            up: None,
            fov_deg: None,
            time: None,
            exposure: None,
            with: Vec::new(),
            without: Vec::new(),
            lesson: None,
            panel: None,
        }
    }
}
