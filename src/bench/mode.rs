//! The ways to find shadows, by the names that users know.

use antumbra::{Controller, Plan, Settings};

use super::loops::{Formula, PixelLoop};
use crate::{
    failure::Result,
    render::{
        blocks::Blocks,
        gpu::Gpu,
        lighting::{Baseline, Lighting, MeshShading, Receiver, Shading},
        variant::ShadowModule,
    },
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
    /// One sample of a limb-darkened table for each of those casters
    LoopTable,
    /// A linear ramp for each of those casters
    LoopLinear,
    /// A march toward the star over a terrain's own heights, per pixel. Nothing else casts
    March,
    /// Depth maps from the star for the eight largest meshes in view, with 64 taps per pixel. Only meshes cast
    ShadowMap,
    /// For bench only: no scene, one texture sample and Lambert's law
    Floor,
}

impl Mode {
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self).map(|value| value.get_name().into()).unwrap_or_default()
    }

    pub fn lighting(self, gpu: &Gpu, settings: Settings) -> Result<Lighting> {
        let baseline: Option<Box<dyn Baseline>> = match self {
            Self::Atlas => None,
            Self::Off | Self::Floor => Some(Box::new(WithoutController(None))),
            Self::March => Some(Box::new(WithoutController(Some(ShadowModule("bench/march", 0))))),
            Self::ShadowMap => Some(Box::new(ShadowMap)),
            Self::LoopAll => Some(Box::new(PixelLoop::new(gpu, Formula::EveryBody))),
            Self::LoopCulled => Some(Box::new(PixelLoop::new(gpu, Formula::Overlap))),
            Self::LoopTable => Some(Box::new(PixelLoop::new(gpu, Formula::Table))),
            Self::LoopLinear => Some(Box::new(PixelLoop::new(gpu, Formula::Linear))),
        };
        Lighting::new(gpu, settings, baseline)
    }
}

/// It needs no controller: no shadows, or this module on terrains.
struct WithoutController(Option<ShadowModule>);

impl Baseline for WithoutController {
    fn plan(&mut self, _: &mut Controller, _: &antumbra::Frame) -> Result<()> {
        Ok(())
    }

    fn shade(&mut self, receiver: &Receiver, _: &Plan, _: &mut Blocks, _: &mut Vec<[f32; 4]>) -> Option<Shading> {
        let module = self.0.filter(|_| {
            receiver.part == antumbra::Part::Solid && receiver.frame.visible_terrain(receiver.index).is_some()
        })?;
        Some(Shading { module, block: 0, rectangles: None })
    }

    fn shade_mesh(&mut self, _: &Receiver, _: &Plan, _: &mut Vec<[f32; 4]>) -> Option<MeshShading> {
        None
    }
}

/// It uses the controller only to find which meshes belong in each other's maps.
struct ShadowMap;

impl Baseline for ShadowMap {
    fn plan(&mut self, controller: &mut Controller, frame: &antumbra::Frame) -> Result<()> {
        Ok(controller.cull(frame).map(drop)?)
    }

    fn shade(&mut self, _: &Receiver, _: &Plan, _: &mut Blocks, _: &mut Vec<[f32; 4]>) -> Option<Shading> {
        None
    }

    fn shade_mesh(&mut self, receiver: &Receiver, _: &Plan, _: &mut Vec<[f32; 4]>) -> Option<MeshShading> {
        let is_sheet = receiver.frame.looks[receiver.index].model.as_ref()?.sheet.is_some();
        (!is_sheet).then(|| MeshShading { module: ShadowModule::SHADOW_MAP, ..MeshShading::default() })
    }
}
