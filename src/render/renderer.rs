//! One frame's way: controller, slices, scene pass, post-processing. The window, `render` and `bench` all take it.

use antumbra::{Frame, Shines};
use web_time::Instant;
use wgpu::TextureFormat;

use super::{
    blocks::WHITE,
    draw::DrawList,
    gpu::{self, Gpu},
    lighting::Lighting,
    pending::Pending,
    post::{Exposure, Post},
    scene_pass::ScenePass,
    timing::{GpuTimer, Stage, Times, lap},
    workers::Workers,
};
use crate::{
    failure::Result,
    frame::{eye::Eye, render_frame::RenderFrame},
};

pub struct Renderer {
    pub gpu: Gpu,
    pub timer: GpuTimer,
    /// The CPU's time for each stage of the last frame. Its caller fills in those before and after.
    pub cpu: Times,
    pub(super) list: DrawList,
    pub(super) scene_pass: ScenePass,
    shines: Shines,
    post: Post,
    /// After `scene_pass`, whose going tells them to stop.
    pub(super) workers: Workers,
}

impl Renderer {
    pub fn new(gpu: Gpu) -> Self {
        let (timer, scene_pass, post) = (GpuTimer::new(&gpu), ScenePass::new(&gpu), Post::new(&gpu));
        Self {
            gpu,
            timer,
            cpu: Times::default(),
            list: DrawList::default(),
            scene_pass,
            shines: Shines::default(),
            post,
            workers: Workers::default(),
        }
    }

    /// Records the slices and the scene pass.
    pub fn scene(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &RenderFrame,
        lighting: &mut Lighting,
    ) -> Result<()> {
        self.gpu.check_size(frame.eye.size)?;
        let mut clock = Instant::now();
        lighting.plan(&self.gpu, frame)?;
        self.shines.update(&Frame::new(frame.time, &frame.bodies, &[frame.eye.camera()]), frame.light_speed)?;
        self.cpu[Stage::Controller as usize] = lap(&mut clock);
        lighting.paint(&self.gpu, encoder, &self.timer)?;
        self.cpu[Stage::Slices as usize] = lap(&mut clock);
        self.list.gather(frame, lighting, &self.shines);
        self.scene_pass.record(&self.gpu, encoder, &self.timer, &mut self.list, lighting.texture());
        self.cpu[Stage::Scene as usize] = lap(&mut clock);
        Ok(())
    }

    /// The scene pass's target, for a caller that draws into it in place of a scene.
    pub fn bare_picture(&mut self, eye: Eye) -> wgpu::TextureView {
        self.cpu = Times::default();
        self.list.restart(eye, false);
        self.scene_pass.fit(&self.gpu, &self.list);
        self.scene_pass.picture().clone()
    }

    /// Records the way from the last scene pass to `target`, from `corner` on. It takes sRGB values as they are.
    pub fn post(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        exposure: Exposure,
        target: &wgpu::TextureView,
        corner: [u32; 2],
    ) {
        let mut clock = Instant::now();
        self.post.prepare(&self.gpu, &self.list, exposure);
        self.post.record(&self.gpu, encoder, &self.timer, self.scene_pass.picture(), target, corner);
        self.cpu[Stage::Post as usize] = lap(&mut clock);
    }

    /// A whole frame, read back: sRGB colour, over which `mark` may draw, or linear light as 32-bit floats.
    pub fn picture_later(
        &mut self,
        frame: &RenderFrame,
        lighting: &mut Lighting,
        exposure: Exposure,
        mark: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::TextureView),
    ) -> Result<Pending<image::DynamicImage>> {
        let mut encoder = self.gpu.encoder("frame");
        self.scene(&mut encoder, frame, lighting)?;
        if frame.light_only {
            let light = self.gpu.read_part(encoder, self.scene_pass.picture().texture(), [0; 3], frame.eye.size)?;
            return Ok(light.map(|light| light.into_rgb32f().into()));
        }
        let target = self.gpu.target("picture", frame.eye.size, TextureFormat::Rgba8Unorm, 1);
        self.post(&mut encoder, exposure, &gpu::view(&target), [0, 0]);
        mark(&mut encoder, &gpu::view(&target));
        self.gpu.read_part(encoder, &target, [0; 3], frame.eye.size)
    }

    /// A frame before glare and tone mapping, in which a white surface in full light is 1 at 0 stops.
    pub fn linear_picture(
        &mut self,
        frame: &RenderFrame,
        lighting: &mut Lighting,
        stops: Option<f64>,
    ) -> Result<image::DynamicImage> {
        let mut encoder = self.gpu.encoder("frame");
        self.scene(&mut encoder, frame, lighting)?;
        let mut picture = self.gpu.read_back(encoder, self.scene_pass.picture().texture())?.into_rgb32f();
        if !frame.light_only {
            picture.iter_mut().for_each(|value| *value *= stops.unwrap_or(0.0).exp2() as f32 / WHITE);
        }
        Ok(picture.into())
    }

    /// Whether maps are being baked, which takes more frames.
    pub fn is_baking(&self) -> bool {
        self.scene_pass.materials.maps.is_busy()
    }

    /// Lets go of what belongs to the last scene.
    pub fn forget_scene(&mut self) {
        self.scene_pass.materials.clear();
    }
}
