//! The renderer. A frame flows one way: clock, orbits, controller, atlas, scene pass, post-processing.
//! The window, `render` and `bench` all go through `Renderer::scene` and `Renderer::post`.

mod air;
mod bake;
pub mod compare;
mod depth_maps;
mod draw;
mod globe;
pub mod gpu;
pub mod lighting;
mod loops;
mod materials;
pub mod pins;
mod pipelines;
mod post;
pub mod preview;
mod rings;
mod scene_pass;
mod ship;
mod split;
#[cfg(test)]
mod tests;
pub mod timing;

use std::time::Instant;

use self::{
    draw::DrawList,
    post::Post,
    scene_pass::ScenePass,
    timing::{GpuTimer, Stage, Times},
};
pub use self::{
    gpu::Gpu,
    lighting::{Lighting, Mode},
    post::Exposure,
};
use crate::{
    failure::Result,
    scene::{
        Scene,
        camera::{Eye, Rig},
    },
};

/// What to draw.
#[derive(Clone, Copy, PartialEq)]
pub struct Shot {
    pub time: f64,
    pub rig: Rig,
    pub size: [u32; 2],
    /// `--aov light`: the share of light that arrives, in place of colour.
    pub light_only: bool,
}

pub struct Renderer {
    pub gpu: Gpu,
    pub timer: GpuTimer,
    /// The CPU's time for each stage of the last frame.
    pub cpu: Times,
    list: DrawList,
    scene_pass: ScenePass,
    post: Post,
}

impl Renderer {
    pub fn new(gpu: Gpu) -> Self {
        let (timer, scene_pass, post) = (GpuTimer::new(&gpu), ScenePass::new(&gpu), Post::new(&gpu));
        Self { gpu, timer, cpu: Times::default(), list: DrawList::default(), scene_pass, post }
    }

    /// Moves the scene to the shot's time, and records the slices and the scene pass.
    pub fn scene(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &mut Scene,
        lighting: &mut Lighting,
        shot: &Shot,
    ) -> Result<Eye> {
        self.gpu.check_size(shot.size)?;
        let mut clock = Instant::now();
        let mut lap = |stage: Stage| {
            self.cpu[stage as usize] = std::mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f64() * 1e3
        };
        if lighting.mode != Mode::Floor {
            scene.advance(shot.time);
        }
        let eye = shot.rig.eye(scene, shot.size);
        lap(Stage::Orbits);
        lighting.plan(scene, &eye)?;
        lap(Stage::Controller);
        self.timer.begin(encoder);
        lighting.draw(&self.gpu, encoder)?;
        self.timer.end(encoder, Stage::Slices);
        lap(Stage::Slices);
        self.list.gather(scene, &eye, lighting, shot.light_only);
        self.scene_pass.record(&self.gpu, encoder, &self.list, lighting);
        self.timer.end(encoder, Stage::Scene);
        lap(Stage::Scene);
        Ok(eye)
    }

    /// Records the way from the last scene pass to `target`, from `corner` on. It takes sRGB values as they are.
    pub fn post(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        eye: &Eye,
        exposure: Exposure,
        target: &wgpu::TextureView,
        corner: [u32; 2],
    ) {
        let clock = Instant::now();
        self.post.prepare(&self.gpu, &self.list, eye, exposure);
        self.post.record(&self.gpu, encoder, self.scene_pass.picture(), self.list.points.len(), target, corner);
        self.timer.end(encoder, Stage::Post);
        self.cpu[Stage::Post as usize] = clock.elapsed().as_secs_f64() * 1e3;
    }

    /// A whole frame, read back: sRGB colour, or linear light as 32-bit floats.
    pub fn picture(
        &mut self,
        scene: &mut Scene,
        lighting: &mut Lighting,
        shot: &Shot,
        exposure: Exposure,
    ) -> Result<image::DynamicImage> {
        if shot.light_only {
            return self.linear_picture(scene, lighting, shot, None);
        }
        let mut encoder = self.gpu.encoder();
        let eye = self.scene(&mut encoder, scene, lighting, shot)?;
        let target = self.gpu.target(shot.size, wgpu::TextureFormat::Rgba8Unorm, 1);
        self.post(&mut encoder, &eye, exposure, &gpu::view(&target), [0, 0]);
        self.gpu.read_back(encoder, &target)
    }

    /// A frame before glare and tone mapping, in which a white surface in full light is 1 at 0 stops.
    pub fn linear_picture(
        &mut self,
        scene: &mut Scene,
        lighting: &mut Lighting,
        shot: &Shot,
        stops: Option<f64>,
    ) -> Result<image::DynamicImage> {
        let mut encoder = self.gpu.encoder();
        self.scene(&mut encoder, scene, lighting, shot)?;
        let mut picture = self.gpu.read_back(encoder, self.scene_pass.picture())?.into_rgb32f();
        if !shot.light_only {
            picture.iter_mut().for_each(|value| *value *= stops.unwrap_or(0.0).exp2() as f32 / draw::WHITE);
        }
        Ok(picture.into())
    }

    /// Lets go of what belongs to the last scene.
    pub fn forget_scene(&mut self) {
        self.scene_pass.materials.clear();
    }
}
