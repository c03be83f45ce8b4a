//! Named views.

use glam::DVec3;
use hecs::Entity;

use crate::{frame::extras::Extra, io::scene_file::tables::Panel, sky::time::Moment};

pub const EYE_HEIGHT: f64 = 0.002;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Viewpoint {
    /// On the side of the brightest star, with the target filling the picture.
    Framed,
    /// From behind a ship, turning with it.
    Chase,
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

/// One moment of a shot. What it leaves out follows from its neighbours.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    /// Seconds into the shot.
    pub after: f64,
    pub eye: Option<DVec3>,
    pub aim: Option<Aim>,
    pub up: Option<DVec3>,
    pub fov_deg: Option<f64>,
    pub exposure: Option<f64>,
    pub time: Option<f64>,
}

/// How a flight begins.
#[derive(Clone, Copy, Debug, Default)]
pub struct HelmStart {
    pub destination: Option<Entity>,
    /// Puts the ship at this offset from the destination, with its velocity and facing it.
    pub from: Option<DVec3>,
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
    pub keys: Vec<Key>,
    pub helm: Option<HelmStart>,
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
            keys: Vec::new(),
            helm: None,
        }
    }

    /// Every body that it names.
    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Entity> {
        let aims = self.keys.iter_mut().map(|key| &mut key.aim).chain([&mut self.aim]);
        let aimed = aims.filter_map(|aim| if let Some(Aim::Body(body)) = aim { Some(body) } else { None });
        aimed.chain(self.helm.iter_mut().flat_map(|helm| &mut helm.destination)).chain([&mut self.target])
    }
}
