//! The pin table's panel.

use antumbra::Part;
use egui::{Align2, Color32, Rect, Sense, Ui, pos2, vec2};
use glam::{DMat3, DVec3, Vec2};

use super::slice_id::SliceId;
use crate::{
    app::{
        canvas::outlined,
        colours,
        graphics::{Graphics, pixels},
        state::State,
        widgets::name,
    },
    render::pins::{GRADIENT, PinSource, Pins, Style, Table},
    scene::components::id_of,
};

pub struct PinTable {
    pub source: PinSource,
    pub style: Style,
    pub count: u32,
    /// The seconds of scene time in which a held shadow fades by half, or infinity.
    pub half_life: f64,
    /// Where the table is seen from: bearing and elevation, and distance.
    angles: Vec2,
    distance: f32,
    /// What it shows, and the table's axes in the body's.
    subject: Option<(SliceId, Option<DMat3>)>,
    /// The time of the last frame that it holds.
    held_at: Option<f64>,
    /// The size that its panel has for it, and its last picture.
    size: Option<[u32; 2]>,
    picture: Option<wgpu::TextureView>,
    pub pins: Option<Pins>,
}

impl Default for PinTable {
    fn default() -> Self {
        Self {
            source: PinSource::Slice,
            style: Style::Hexagons,
            count: 96,
            half_life: f64::INFINITY,
            angles: Vec2::new(-1.45, 0.85),
            distance: 3.9,
            subject: None,
            held_at: None,
            size: None,
            picture: None,
            pins: None,
        }
    }
}

impl PinTable {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        state: &State,
        graphics: &mut Graphics,
        current: Option<SliceId>,
        chosen: &mut Option<SliceId>,
    ) {
        let (scene, before) = (&state.scene, self.source);
        let mut cleared = false;
        if state.interactive {
            ui.horizontal_wrapped(|ui| {
                for (source, text) in
                    [(PinSource::Slice, "Slice"), (PinSource::Peak, "Peak hold"), (PinSource::Body, "Body")]
                {
                    ui.radio_value(&mut self.source, source, text);
                }
                ui.separator();
                for (style, text) in [(Style::Cubes, "Cubes"), (Style::Hexagons, "Hexagons"), (Style::Spikes, "Spikes")]
                {
                    ui.selectable_value(&mut self.style, style, text);
                }
                ui.add(egui::Slider::new(&mut self.count, 16..=256).text("Pins a side"));
            });
            ui.horizontal_wrapped(|ui| {
                if let Some(current) = current.filter(|_| self.source != PinSource::Body) {
                    egui::ComboBox::from_id_salt("slice").selected_text(current.title(scene)).show_ui(ui, |ui| {
                        for key in graphics.lighting.last_plan().slices.iter().map(SliceId::of) {
                            cleared |= ui.selectable_value(chosen, Some(key), key.title(scene)).clicked();
                        }
                    });
                }
                if self.source == PinSource::Peak {
                    let slider = egui::Slider::new(&mut self.half_life, 10.0..=f64::INFINITY)
                        .logarithmic(true)
                        .largest_finite(1e6);
                    ui.add(slider.text("Half-life, s"));
                    cleared |= ui.button("Clear").on_hover_text("Starts again, from where the camera is now").clicked();
                }
            });
        }
        let star = scene.brightest_star(state.selected).unwrap_or(state.selected);
        let selection = SliceId { receiver: state.selected, part: Part::Solid, star };
        let held =
            self.subject.map(|(key, _)| key).filter(|_| self.held_at.is_some() && !cleared && before == self.source);
        let key = match self.source {
            PinSource::Slice => current.unwrap_or(selection),
            PinSource::Peak => held.or(chosen.filter(|_| cleared)).or(current).unwrap_or(selection),
            PinSource::Body => selection,
        };
        if self.source != PinSource::Peak || held != Some(key) {
            (self.subject, self.held_at) = (Some((key, None)), None);
        }
        ui.strong(match self.source {
            PinSource::Slice if current.is_none() => "No shadow is in view, so there is no slice to show".into(),
            PinSource::Slice => format!("The slice of {}: the deeper the shadow, the taller the pin", key.title(scene)),
            PinSource::Peak => format!("The deepest shadow that each place in view on {} has had", key.title(scene)),
            PinSource::Body => format!("{} by height and colour, as the camera faces it", name(scene, key.receiver)),
        });

        let (response, painter) =
            ui.allocate_painter((ui.available_size() - vec2(0.0, 6.0)).max(vec2(1.0, 1.0)), Sense::drag());
        painter.rect_filled(response.rect, 3.0, colours::SPACE);
        self.angles += Vec2::new(-response.drag_delta().x, response.drag_delta().y) * 0.008;
        self.angles.y = self.angles.y.clamp(0.1, 1.55);
        if response.hovered() {
            self.distance =
                (self.distance * (-0.003 * ui.input(|input| input.smooth_scroll_delta.y)).exp()).clamp(1.0, 8.0);
        }
        self.size = pixels(ui, response.rect).map(|(_, size)| size);
        if let Some(picture) = &self.picture {
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            painter.image(graphics.show(picture), response.rect, whole, Color32::WHITE);
        }
        if self.source != PinSource::Body {
            legend(&painter);
        }
    }

    pub fn record(&mut self, graphics: &mut Graphics) {
        let (Some(size), Some((key, axes)), frame) = (self.size, &mut self.subject, &graphics.frame) else { return };
        let Some((body, star)) = frame.find(id_of(key.receiver)).zip(frame.find(id_of(key.star))) else { return };
        let body_from_table = *axes.get_or_insert_with(|| {
            let turn = frame.orientation(body).inverse();
            let backward =
                if key.part == Part::Rings { DVec3::Z } else { (turn * -frame.offset(body)).normalize_or(DVec3::Z) };
            let right =
                (turn * frame.eye.axes.x_axis).reject_from(backward).normalize_or(backward.any_orthonormal_vector());
            DMat3::from_cols(right, backward.cross(right), backward)
        });
        let kept = self
            .held_at
            .replace(frame.time)
            .map_or(0.0, |then| (-(frame.time - then).abs() / self.half_life).exp2() as f32);
        let eye = (Vec2::from_angle(self.angles.x) * self.angles.y.cos()).extend(self.angles.y.sin()) * self.distance;
        let part = key.part;
        let Self { source, style, count, .. } = *self;
        let table = Table { source, style, count, body, part, star, body_from_table, kept, eye, size };
        let pins = self.pins.get_or_insert_with(|| Pins::new(&graphics.renderer.gpu));
        self.picture =
            Some(pins.record(&mut graphics.renderer, &mut graphics.encoder, frame, &graphics.lighting, &table));
    }
}

fn legend(painter: &egui::Painter) {
    let bar = Rect::from_min_size(painter.clip_rect().left_bottom() + vec2(24.0, -34.0), vec2(240.0, 10.0));
    let mut mesh = egui::Mesh::default();
    for (stop, [r, g, b, at]) in (0..).zip(GRADIENT) {
        let [r, g, b] = [r, g, b].map(|value| (value * 255.0) as u8);
        [0.0, 1.0]
            .into_iter()
            .for_each(|y| mesh.colored_vertex(bar.lerp_inside(vec2(at, y)), Color32::from_rgb(r, g, b)));
        mesh.indices.extend([0, 1, 2, 2, 1, 3].into_iter().filter(|_| stop > 0).map(|corner| 2 * stop + corner - 2));
    }
    painter.add(mesh);
    outlined(painter, bar.left_top() - vec2(0.0, 3.0), Align2::LEFT_BOTTOM, "Light", 12.0, colours::TEXT);
    for (at, text) in [(0.0, "100%"), (0.5, "50%"), (1.0, "0")] {
        outlined(painter, bar.lerp_inside(vec2(at, 1.2)), Align2::CENTER_TOP, text, 11.0, colours::TEXT);
    }
}
