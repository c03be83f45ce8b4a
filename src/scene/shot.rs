//! What to draw: one picture, or a run of them.

use super::camera::Rig;

#[derive(Clone, Copy, PartialEq)]
pub struct Shot {
    pub time: f64,
    pub rig: Rig,
    pub size: [u32; 2],
    /// `--aov light`: the share of light that arrives, in place of colour.
    pub light_only: bool,
}

/// A run of frames from a first shot.
#[derive(Clone, Copy)]
pub struct Sequence {
    pub first: Shot,
    pub frames: u32,
    /// Seconds and degrees per frame.
    pub step: f64,
    pub fly: f64,
}

impl Sequence {
    pub fn shot(&self, frame: f64) -> Shot {
        Shot {
            time: crate::sky::time::clamp(self.first.time + frame * self.step),
            rig: self.first.rig.flown(frame * self.fly),
            ..self.first
        }
    }
}
