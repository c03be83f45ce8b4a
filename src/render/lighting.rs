//! The lighting system: runs the controller, and leaves each receiver's slices on its entity.

use antumbra::{Atlas, Controller, Frame, Part, Plan, ReceiverUniform, Settings};
use glam::DVec3;

use super::{Gpu, globe};
use crate::{
    failure::Result,
    scene::{Scene, camera::Eye},
};

/// How shadows are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    /// One matrix and one sample per pixel
    #[default]
    Atlas,
    /// No shadows
    Off,
    /// Exact disc overlap with every body, per pixel
    LoopAll,
    /// The same with only the casters that passed the test
    LoopCulled,
    /// A linear ramp for each of those casters
    LoopLinear,
    /// For bench only: no scene, one texture sample and Lambert's law
    Floor,
}

impl Mode {
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self).map(|value| value.get_name().into()).unwrap_or_default()
    }
}

/// A component of each receiver that has a slice: its matrices and places in the atlas.
pub struct Shading {
    pub solid: Option<ReceiverUniform>,
    pub rings: Option<ReceiverUniform>,
}

/// One mode's state from frame to frame.
pub struct Lighting {
    pub mode: Mode,
    pub controller: Controller,
    pub atlas: Option<Atlas>,
    /// While set, the last plan stays, so that one can fly around its slices.
    pub frozen: bool,
    shaded: Vec<hecs::Entity>,
}

impl Lighting {
    pub fn new(gpu: &Gpu, mode: Mode, settings: Settings) -> Result<Self> {
        let atlas = (mode == Mode::Atlas).then(|| Atlas::new(&gpu.device, &settings)).transpose()?;
        Ok(Self { mode, controller: Controller::new(settings)?, atlas, frozen: false, shaded: Vec::new() })
    }

    pub fn last_plan(&self) -> &Plan {
        self.controller.plan()
    }

    pub(super) fn plan(&mut self, scene: &mut Scene, eye: &Eye) -> Result<()> {
        let cameras = [eye.camera()];
        let frame = Frame::new(scene.time, &scene.bodies, &cameras);
        let plan = match self.mode {
            _ if self.frozen => self.controller.plan(),
            Mode::Atlas => self.controller.update(&frame)?,
            Mode::LoopCulled | Mode::LoopLinear => self.controller.cull(&frame)?,
            Mode::Off | Mode::LoopAll | Mode::Floor => return Ok(()),
        };
        let before = std::mem::take(&mut self.shaded);
        for id in plan.slices.chunk_by(|a, b| a.receiver == b.receiver).map(|slices| slices[0].receiver) {
            let entity = scene.entities[id as usize];
            let origin: DVec3 = globe::origin(scene, eye, id as usize);
            let shading = Shading {
                solid: plan.receiver_from(0, id, Part::Solid, origin.into()),
                rings: plan.receiver(0, id, Part::Rings),
            };
            self.shaded.extend(scene.world.insert_one(entity, shading).ok().map(|()| entity));
        }
        self.shaded.sort_unstable();
        for &entity in before.iter().filter(|entity| self.shaded.binary_search(entity).is_err()) {
            scene.world.remove_one::<Shading>(entity).ok();
        }
        Ok(())
    }

    pub(super) fn draw(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        match &mut self.atlas {
            Some(atlas) if !self.frozen => Ok(atlas.draw(&gpu.device, &gpu.queue, encoder, self.controller.plan())?),
            _ => Ok(()),
        }
    }

    /// What the shaders of one part of a body read the atlas with, if it is shaded.
    pub(super) fn lookup(&self, scene: &Scene, index: usize, part: Part) -> Option<ReceiverUniform> {
        self.shaded.binary_search(&scene.entities[index]).ok()?;
        scene.get::<Shading>(index).and_then(|shading| if part == Part::Rings { shading.rings } else { shading.solid })
    }
}
