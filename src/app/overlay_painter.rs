//! Draws the overlays into a picture that is saved, without the window's panels.

use super::{canvas::Canvas, legend::draw_legend, overlay::draw_overlay, state::State};
use crate::{
    frame::eye::Eye,
    render::{
        gpu::Gpu,
        pipeline_spec::{begin_pass, loaded},
    },
};

pub struct OverlayPainter {
    gpu: Gpu,
    context: egui::Context,
    painter: egui_wgpu::Renderer,
}

impl OverlayPainter {
    pub fn new(gpu: &Gpu) -> Self {
        let painter = egui_wgpu::Renderer::new(&gpu.device, wgpu::TextureFormat::Rgba8Unorm, Default::default());
        Self { gpu: gpu.clone(), context: egui::Context::default(), painter }
    }

    /// Text and lines grow with the picture, so that it looks the same at any size.
    pub fn draw(&mut self, state: &State, eye: Eye, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) {
        let size = egui::Vec2::from(eye.size.map(|side| side as f32));
        let scale = (size.y / 720.0).min(size.x / 960.0).clamp(0.8, 8.0);
        let rect = egui::Rect::from_min_size(egui::Pos2::ZERO, size / scale);
        let mut input = egui::RawInput { screen_rect: Some(rect), ..Default::default() };
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
        let mut output = self.context.run_ui(input, |ui| {
            let canvas = Canvas::new(ui.painter_at(rect), &state.scene, eye);
            draw_overlay(&canvas, state);
            draw_legend(&canvas, state);
        });
        if let Some((jobs, screen)) =
            upload(&self.gpu, &self.context, &mut self.painter, &mut output, encoder, eye.size)
        {
            let pass = begin_pass(encoder, ("stamp", None), &[Some(loaded(target))], None);
            self.painter.render(&mut pass.forget_lifetime(), &jobs, &screen);
        }
        output.textures_delta.clear();
    }
}

/// Takes egui's shapes and textures to the GPU, unless the device is lost, at which its painter would panic.
pub fn upload(
    gpu: &Gpu,
    context: &egui::Context,
    painter: &mut egui_wgpu::Renderer,
    output: &mut egui::FullOutput,
    encoder: &mut wgpu::CommandEncoder,
    size_in_pixels: [u32; 2],
) -> Option<(Vec<egui::ClippedPrimitive>, egui_wgpu::ScreenDescriptor)> {
    let Gpu { device, queue, .. } = Some(gpu).filter(|gpu| !gpu.is_lost())?;
    let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
    let jobs = context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
    for (id, changes) in output.textures_delta.set.drain() {
        changes.iter().for_each(|change| painter.update_texture(device, queue, id, change));
    }
    painter.update_buffers(device, queue, encoder, &jobs, &screen);
    Some((jobs, screen))
}
