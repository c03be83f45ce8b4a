//! The one step from the world to what the renderer reads.

use std::sync::Arc;

use super::{
    components::{Parent, Radii, Reflectance, id_of},
    shot::Shot,
    world::{Scene, Shadowing},
};
use crate::frame::{
    air::Air,
    eye::Eye,
    look::{Glow, Lamp, Look, Maps, RingSteps},
    model::Model,
    render_frame::RenderFrame,
};

#[derive(hecs::Query)]
struct Appearance<'a> {
    radii: &'a Radii,
    reflectance: &'a Reflectance,
    parent: Option<&'a Parent>,
    model: Option<&'a Model>,
    maps: Option<&'a Arc<Maps>>,
    air: Option<&'a Arc<Air>>,
    rings: Option<&'a RingSteps>,
    glow: Option<&'a Glow>,
    lamp: Option<&'a Arc<Lamp>>,
}

impl Appearance<'_> {
    fn look(&self) -> Look {
        Look {
            radii: self.radii.0,
            reflectance: self.reflectance.0,
            parent: self.parent.map(|parent| id_of(parent.0)),
            model: self.model.cloned(),
            maps: self.maps.cloned(),
            air: self.air.cloned(),
            rings: self.rings.cloned(),
            glow: self.glow.copied(),
            lamp: self.lamp.cloned(),
        }
    }
}

impl Scene {
    /// Moves the scene to a shot's time, and copies it into `frame`, whose memory is used again.
    pub fn shoot(&mut self, shot: &Shot, frame: &mut RenderFrame) {
        self.advance_for(shot.time, &shot.rig);
        self.extract(shot.rig.eye(self, shot.size), shot.light_only, frame);
    }

    fn extract(&self, eye: Eye, light_only: bool, frame: &mut RenderFrame) {
        (frame.time, frame.eye, frame.light_only, frame.light_speed) =
            (self.time, eye, light_only, self.settings.light_speed);
        frame.bodies.clear();
        frame.looks.clear();
        let mut parts = self.world.view::<(Shadowing, Appearance)>();
        for body in self.bodies() {
            let Some((shadowing, appearance)) = parts.get_mut(body) else { continue };
            frame.bodies.push(shadowing.body(body));
            frame.looks.push(appearance.look());
        }
        frame.stars = self.stars.iter().filter_map(|&star| frame.find(id_of(star))).collect();
        frame.anchor = frame.find(eye.anchor).unwrap_or(0);
    }
}
