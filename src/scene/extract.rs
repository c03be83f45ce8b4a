//! The one step from the world to what the renderer reads.

use std::sync::Arc;

use hecs::Entity;

use super::{
    camera::Rig,
    components::{Fictional, Radii, Reflectance, id_of},
    shot::Shot,
    view::Aim,
    world::{Scene, Shadowing},
};
use crate::frame::{
    air::Air,
    extras::Extra,
    eye::Eye,
    look::{Glow, Lamp, Look, Maps, RingSteps},
    model::Model,
    render_frame::RenderFrame,
};

/// The invented craft show within this many of their radii, and this many km.
const NEAR_CRAFT: f64 = 100.0;

#[derive(hecs::Query)]
struct Appearance<'a> {
    radii: &'a Radii,
    reflectance: &'a Reflectance,
    model: Option<&'a Model>,
    maps: Option<&'a Arc<Maps>>,
    air: Option<&'a Arc<Air>>,
    rings: Option<&'a RingSteps>,
    glow: Option<&'a Glow>,
    lamps: Option<&'a Arc<[Lamp]>>,
    invented: Option<&'a Fictional>,
}

impl Appearance<'_> {
    fn look(&self) -> Look {
        Look {
            radii: self.radii.0,
            reflectance: self.reflectance.0,
            model: self.model.cloned(),
            maps: self.maps.cloned(),
            air: self.air.cloned(),
            rings: self.rings.cloned(),
            glow: self.glow.copied(),
            lamps: self.lamps.cloned(),
        }
    }
}

impl Scene {
    /// Moves the scene to a shot's time, and copies it into `frame`, whose memory is used again.
    pub fn shoot(&mut self, shot: &Shot, frame: &mut RenderFrame) {
        self.advance_for(shot.time, &shot.rig);
        let eye = shot.rig.eye(self, shot.size);
        self.craft_hidden = !self.extras.has(Extra::Craft) && !self.is_with_craft(&shot.rig, &eye);
        self.extract(eye, shot.light_only, frame);
    }

    /// The same with every craft, for what is made ahead of need.
    pub fn shoot_all(&mut self, shot: &Shot, frame: &mut RenderFrame) {
        let extras = self.extras;
        self.extras.set(Extra::Craft, true);
        self.shoot(shot, frame);
        self.extras = extras;
    }

    /// Whether a camera rides on, looks at or is close to an invented craft. Any other sees the real sky.
    fn is_with_craft(&self, rig: &Rig, eye: &Eye) -> bool {
        let aim = if let Aim::Body(body) = rig.aim { body } else { rig.target };
        let near =
            |craft: Entity| -> bool { self.offset(eye, craft).length() < NEAR_CRAFT * self.size(craft).min(1.0) };
        self.lineage(rig.target).chain(self.lineage(aim)).any(|body| self.get::<Fictional>(body).is_some())
            || self.world.query::<Entity>().with::<&Fictional>().iter().any(near)
    }

    /// A warning for each map that is wider than a device's textures may be.
    pub fn wide_maps(&self, most: u32) -> impl Iterator<Item = String> {
        self.bodies().filter_map(move |body| {
            let width = self.get::<Arc<Maps>>(body)?.colour.as_ref()?.width();
            (width > most).then(|| {
                format!("the map of {:?} is {width} pixels wide, and is cut to this device's {most}", self.name(body))
            })
        })
    }

    /// Whether a body is in the last shot's world.
    pub fn is_shown(&self, body: Entity) -> bool {
        !self.craft_hidden || self.get::<Fictional>(body).is_none()
    }

    fn extract(&self, eye: Eye, light_only: bool, frame: &mut RenderFrame) {
        (frame.time, frame.eye, frame.light_only, frame.light_speed) =
            (self.time, eye, light_only, self.settings.light_speed);
        frame.clouds = self.extras.has(Extra::Clouds);
        frame.bodies.clear();
        frame.looks.clear();
        let mut parts = self.world.view::<(Shadowing, Appearance)>();
        for body in self.bodies() {
            let Some((shadowing, appearance)) = parts.get_mut(body) else { continue };
            if self.craft_hidden && appearance.invented.is_some() {
                continue;
            }
            frame.bodies.push(shadowing.body(body));
            frame.looks.push(appearance.look());
        }
        frame.stars = self.stars.iter().filter_map(|&star| frame.find(id_of(star))).collect();
        frame.anchor = frame.find(eye.anchor).unwrap_or(0);
    }
}
