//! All that the app keeps on one device. A lost device takes it along, egui's context with its font texture included.

use std::path::PathBuf;

use antumbra::Settings;
use egui::TextureId;
use image::DynamicImage;

use crate::{
    failure::{Failure, Result},
    render::{Exposure, Gpu, Lighting, Mode, Renderer, Shot, gpu, timing::Stage},
    scene::{Scene, camera::Eye},
};

pub struct Graphics {
    pub renderer: Renderer,
    pub lighting: Lighting,
    pub context: egui::Context,
    painter: egui_wgpu::Renderer,
    /// This frame's work so far.
    pub encoder: wgpu::CommandEncoder,
    /// The last picture that was recorded.
    pub last: Option<(Shot, Eye)>,
    /// Its exposure and its corner in the window, until it is painted.
    unpainted: Option<(Exposure, [u32; 2])>,
    /// The textures that this frame's panels show.
    shown: Vec<TextureId>,
}

/// The corner and the size in pixels of a rectangle, as far as it is in the window.
pub fn pixels(ui: &egui::Ui, rect: egui::Rect) -> Option<([u32; 2], [u32; 2])> {
    let rect = rect.intersect(ui.ctx().viewport_rect()) * ui.pixels_per_point();
    let [low, high] = [rect.min, rect.max].map(|corner| glam::Vec2::new(corner.x, corner.y).round().as_uvec2());
    low.cmplt(high).all().then(|| (low.into(), (high - low).into()))
}

impl Graphics {
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat, mode: Mode, settings: Settings) -> Result<Self> {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        // A second pass would move the clock and the camera twice.
        context.options_mut(|options| options.max_passes = std::num::NonZero::<usize>::MIN);
        context.all_styles_mut(|style| {
            style.visuals.panel_fill = egui::Color32::from_rgb(22, 25, 32);
            style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(190);
            style.interaction.selectable_labels = false;
        });
        Ok(Self {
            lighting: Lighting::new(&gpu, mode, settings)?,
            context,
            painter: egui_wgpu::Renderer::new(&gpu.device, format, egui_wgpu::RendererOptions::default()),
            encoder: gpu.encoder(),
            renderer: Renderer::new(gpu),
            last: None,
            unpainted: None,
            shown: Vec::new(),
        })
    }

    pub fn set_mode(&mut self, mode: Mode, settings: Settings) -> Result<()> {
        self.lighting = Lighting::new(&self.renderer.gpu, mode, settings)?;
        Ok(())
    }

    pub fn forget_scene(&mut self, settings: Settings) -> Result<()> {
        self.renderer.forget_scene();
        self.last = None;
        self.set_mode(self.lighting.mode, settings)
    }

    /// Lets egui show a texture in this frame.
    pub fn show(&mut self, view: &wgpu::TextureView) -> TextureId {
        let id = self.painter.register_native_texture(&self.renderer.gpu.device, view, wgpu::FilterMode::Linear);
        self.shown.push(id);
        id
    }

    /// Submits whatever has been recorded, and ends the frame.
    pub fn submit(&mut self) {
        let gpu = &self.renderer.gpu;
        gpu.queue.submit([std::mem::replace(&mut self.encoder, gpu.encoder()).finish()]);
        self.shown.drain(..).for_each(|id| self.painter.free_texture(&id));
    }

    /// Records the frame's slices and scene.
    pub fn record(&mut self, scene: &mut Scene, shot: Shot, exposure: Exposure, corner: [u32; 2]) -> Result<Eye> {
        let eye = self.renderer.scene(&mut self.encoder, scene, &mut self.lighting, &shot)?;
        (self.last, self.unpainted) = (Some((shot, eye)), Some((exposure, corner)));
        Ok(eye)
    }

    /// Draws the picture and egui's shapes into `target`.
    pub fn paint(&mut self, output: &mut egui::FullOutput, target: &wgpu::TextureView) {
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        // For one frame after a change of scale, egui may still lay out for the old one.
        let fits = |((_, eye), (_, corner)): &((Shot, Eye), (Exposure, [u32; 2]))| -> bool {
            (0..2).all(|axis| corner[axis] + eye.size[axis] <= size_in_pixels[axis])
        };
        match self.last.zip(self.unpainted.take()).filter(fits) {
            Some(((_, eye), (exposure, corner))) => {
                self.renderer.post(&mut self.encoder, &eye, exposure, target, corner)
            }
            None => drop(gpu::pass(&mut self.encoder, &[Some(gpu::cleared(target))], None)),
        }
        // egui's painter panics on a lost device.
        if self.renderer.gpu.is_lost() {
            return output.textures_delta.clear();
        }
        let Gpu { device, queue, .. } = &self.renderer.gpu;
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
        let jobs = self.context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.painter.update_texture(device, queue, id, change));
        }
        self.painter.update_buffers(device, queue, &mut self.encoder, &jobs, &screen);
        let mut over = gpu::cleared(target);
        over.ops.load = wgpu::LoadOp::Load;
        self.painter.render(&mut gpu::pass(&mut self.encoder, &[Some(over)], None).forget_lifetime(), &jobs, &screen);
        self.renderer.timer.end(&mut self.encoder, Stage::Ui);
        self.renderer.timer.resolve(&mut self.encoder);
        self.shown.extend(std::mem::take(&mut output.textures_delta.free));
        self.submit();
    }

    /// The last picture once more, from the slices as they are. Call it before `record`.
    pub fn again(&mut self, scene: &mut Scene, light_only: bool, stops: Option<f64>) -> Result<DynamicImage> {
        let (shot, _) = self.last.ok_or(Failure::Other("nothing has been drawn yet".into()))?;
        let frozen = std::mem::replace(&mut self.lighting.frozen, true);
        let picture =
            self.renderer.picture(scene, &mut self.lighting, &Shot { light_only, ..shot }, Exposure::at_once(stops));
        self.lighting.frozen = frozen;
        picture
    }

    pub fn screenshot(&mut self, scene: &mut Scene, stops: Option<f64>) -> Result<PathBuf> {
        super::file::save_png("antumbra", &self.again(scene, false, stops)?.into_rgb8().into())
    }
}
