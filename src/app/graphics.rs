//! All that the app keeps on one device. A lost device takes it along, egui's context with its font texture included.

use antumbra::Settings;
use egui::TextureId;
use image::DynamicImage;
use web_time::Instant;

use super::{
    overlay_painter::{OverlayPainter, upload},
    state::State,
};
use crate::{
    bench::mode::Mode,
    failure::{Failure, Result},
    frame::{eye::Eye, render_frame::RenderFrame},
    render::{
        gpu::Gpu,
        lighting::Lighting,
        pending::Pending,
        pipeline_spec::{begin_pass, cleared, loaded},
        post::Exposure,
        renderer::Renderer,
        timing::{Stage, lap},
    },
    scene::{shot::Shot, world::Scene},
};

/// In texels a frame. Lavapipe paints so many in about the time of its scene.
const SOFTWARE_PAINT_LIMIT: u64 = 1 << 18;
/// Enough for a station that tumbles at 1440p.
const GPU_PAINT_LIMIT: u64 = 1 << 22;

pub struct Graphics {
    pub renderer: Renderer,
    pub mode: Mode,
    pub lighting: Lighting,
    pub context: egui::Context,
    painter: egui_wgpu::Renderer,
    stamp: Option<OverlayPainter>,
    /// This frame's work so far.
    pub encoder: wgpu::CommandEncoder,
    /// The last shot that was rendered, and the world as it was then.
    pub last: Option<Shot>,
    pub frame: RenderFrame,
    /// Whether what flying needs is made ahead, on other threads. Otherwise each frame waits for its own.
    pub ahead: bool,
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
        // A second pass would move the camera twice.
        context.options_mut(|options| options.max_passes = std::num::NonZero::<usize>::MIN);
        context.all_styles_mut(|style| {
            style.visuals.panel_fill = egui::Color32::from_rgb(22, 25, 32);
            style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(190);
            style.visuals.error_fg_color = egui::Color32::from_rgb(255, 150, 150);
            style.interaction.selectable_labels = false;
        });
        Ok(Self {
            mode,
            lighting: mode.lighting(&gpu, settings)?,
            context,
            painter: egui_wgpu::Renderer::new(&gpu.device, format, egui_wgpu::RendererOptions::default()),
            stamp: None,
            encoder: gpu.encoder("frame"),
            renderer: Renderer::new(gpu),
            last: None,
            frame: RenderFrame::default(),
            ahead: false,
            unpainted: None,
            shown: Vec::new(),
        })
    }

    pub fn set_mode(&mut self, mode: Mode, settings: Settings) -> Result<()> {
        (self.lighting, self.mode) = (mode.lighting(&self.renderer.gpu, settings)?, mode);
        Ok(())
    }

    pub fn forget_scene(&mut self, settings: Settings) -> Result<()> {
        self.renderer.forget_scene();
        self.last = None;
        self.set_mode(self.mode, settings)
    }

    /// Lets egui show a texture in this frame.
    pub fn show(&mut self, view: &wgpu::TextureView) -> TextureId {
        let id = self.painter.register_native_texture(&self.renderer.gpu.device, view, wgpu::FilterMode::Linear);
        self.shown.push(id);
        id
    }

    /// Submits whatever has been recorded, and ends the frame.
    pub fn submit(&mut self) {
        let Renderer { gpu, timer, .. } = &mut self.renderer;
        timer.submit(gpu, std::mem::replace(&mut self.encoder, gpu.encoder("frame")));
        self.shown.drain(..).for_each(|id| self.painter.free_texture(&id));
    }

    /// Has the next frames leave for later what would make them slow, or else finish their light.
    pub fn limit_painting(&mut self, is_limited: bool) -> Result<()> {
        let limit = if self.renderer.gpu.is_software() { SOFTWARE_PAINT_LIMIT } else { GPU_PAINT_LIMIT };
        let controller = self.lighting.controller();
        let mut settings = controller.settings();
        settings.paint_limit = is_limited.then_some(limit);
        Ok(controller.set_settings(settings)?)
    }

    /// Whether later frames will sharpen the light.
    pub fn is_sharpening(&self) -> bool {
        self.lighting.last_plan().stats.slices_coarse > 0 && !self.lighting.frozen
    }

    /// Extracts a shot, and records its slices and scene.
    pub fn render(&mut self, scene: &mut Scene, shot: Shot, exposure: Exposure, corner: [u32; 2]) -> Result<()> {
        if self.last.take().is_none() && self.ahead {
            scene.shoot_all(&shot, &mut self.frame);
            self.renderer.warm_up(&self.frame, &self.lighting);
        }
        let mut clock = Instant::now();
        scene.shoot(&shot, &mut self.frame);
        self.renderer.cpu[Stage::Orbits as usize] = lap(&mut clock);
        self.renderer.scene(&mut self.encoder, &self.frame, &mut self.lighting)?;
        (self.last, self.unpainted) = (Some(shot), Some((exposure, corner)));
        Ok(())
    }

    /// The eye and the corner of this frame's picture, if it has one.
    pub fn picture(&self) -> Option<(Eye, [u32; 2])> {
        self.unpainted.map(|(_, corner)| (self.frame.eye, corner))
    }

    /// Draws the picture and egui's shapes into `target`.
    pub fn paint(&mut self, output: &mut egui::FullOutput, target: &wgpu::TextureView) {
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        match self.unpainted.take() {
            Some((exposure, corner)) => self.renderer.post(&mut self.encoder, exposure, target, corner),
            None => drop(begin_pass(&mut self.encoder, ("no picture", None), &[Some(cleared(target))], None)),
        }
        let uploaded =
            upload(&self.renderer.gpu, &self.context, &mut self.painter, output, &mut self.encoder, size_in_pixels);
        let Some((jobs, screen)) = uploaded else { return output.textures_delta.clear() };
        let marks = self.renderer.timer.pass(&mut self.encoder, Stage::Ui, "UI");
        self.painter.render(
            &mut begin_pass(&mut self.encoder, marks, &[Some(loaded(target))], None).forget_lifetime(),
            &jobs,
            &screen,
        );
        self.shown.extend(std::mem::take(&mut output.textures_delta.free));
        self.submit();
    }

    /// The last picture once more, from the slices as they are. Call it before `render`.
    pub fn again(&mut self, light_only: bool, stops: Option<f64>) -> Result<Pending<DynamicImage>> {
        self.redraw(light_only, stops, None)
    }

    /// The same in colour, to be saved.
    pub fn snapshot(&mut self, state: &State) -> Result<Pending<DynamicImage>> {
        self.redraw(false, state.exposure, Some(state).filter(|state| state.stamped))
    }

    fn redraw(&mut self, light_only: bool, stops: Option<f64>, marks: Option<&State>) -> Result<Pending<DynamicImage>> {
        self.last.ok_or(Failure::Other("nothing has been drawn yet".into()))?;
        let frozen = std::mem::replace(&mut self.lighting.frozen, true);
        self.frame.light_only = light_only;
        let stamp =
            marks.map(|state| (state, self.stamp.get_or_insert_with(|| OverlayPainter::new(&self.renderer.gpu))));
        let mark = |encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView| {
            stamp.into_iter().for_each(|(state, stamp)| stamp.draw(state, self.frame.eye, encoder, target));
        };
        let picture = self.renderer.picture_later(&self.frame, &mut self.lighting, Exposure::at_once(stops), mark);
        self.lighting.frozen = frozen;
        picture
    }
}
