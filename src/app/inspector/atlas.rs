//! The slices: as squares in the world, and as a list beside the atlas's layers.

use antumbra::{Plan, Redraw, Shade, Slice, Tier};
use egui::{Align2, Color32, Rect, Sense, Stroke, StrokeKind, TextureId, Ui, pos2, vec2};
use glam::DVec3;

use super::{Inspector, slice_id::SliceId, texels::picture};
use crate::{
    app::{
        canvas::{Canvas, outlined},
        colours,
        graphics::Graphics,
        state::{Request, State},
        tiers::{census, tier_and_cause, tier_look},
        widgets::{length, name},
    },
    failure::Failure,
    render::preview::Preview,
    scene::{
        components::{entity_of, id_of},
        world::Scene,
    },
};

const FLASH_SECONDS: f32 = 0.4;
/// The panel lists this many slices, and as many receivers without one. The selection is always among them.
const LISTED: usize = 24;

fn on_sheet(number: usize, plan: &Plan) -> Rect {
    let [low, high] = Preview::corners(number, plan.slices.len());
    Rect::from_min_max(pos2(low.x, low.y), pos2(high.x, high.y))
}

fn facts(scene: &Scene, slice: &Slice) -> String {
    let caster = |&id: &u64| -> String {
        let own = if slice.part == antumbra::Part::Rings {
            "its globe"
        } else if scene.terrain(entity_of(id)).is_some() {
            "its own terrain"
        } else if slice.on_mesh {
            "its own hull"
        } else {
            "its rings"
        };
        if id == slice.receiver { own.into() } else { name(scene, entity_of(id)) }
    };
    let mut casters = slice.casters.iter().take(4).map(caster).collect::<Vec<String>>().join(", ");
    if slice.casters.len() > 4 {
        casters += &format!(" and {} more", slice.casters.len() - 4);
    }
    let ([width, height], [a, b, c, _]) = (slice.size, slice.planes[0].map(DVec3::from));
    let texel = (a.distance(b) / f64::from(width)).min(a.distance(c) / f64::from(height));
    let reason = match slice.reason {
        Redraw::New => "it came into view",
        Redraw::Refitted => "the view changed",
        Redraw::Moved => "the atlas was repacked",
        Redraw::CastersChanged => "its casters changed",
        _ if slice.on_mesh => "the star or a caster moved over it",
        _ => "a shadow drifted",
    };
    let age = (scene.time - slice.drawn_at).abs();
    let size = match slice.pages {
        Some(pages) => format!("{pages} pages with texels, over {}", length(a.distance(b).max(a.distance(c)))),
        None if slice.radial => format!("{width}×{height}: one strip across each shadow"),
        None if slice.unfiltered && slice.on_mesh => {
            format!("{width}×{height}: one texel for each pixel that may show it")
        }
        None => format!("{width}×{height}, {} per texel", length(texel)),
    };
    format!("Shaded by {casters}\n{size}\nDrawn {age:.1} s ago, since {reason}")
}

impl Inspector {
    fn sheet(&mut self, graphics: &mut Graphics) -> TextureId {
        let preview = self.preview.get_or_insert_with(|| Preview::new(&graphics.renderer.gpu));
        graphics.show(&preview.sheet)
    }

    fn outline(&self, key: SliceId, current: Option<SliceId>) -> Stroke {
        let colour = if Some(key) == current { colours::STAR } else { colours::SLICE };
        let flash = self.flashes.get(&key).copied().unwrap_or(0.0);
        Stroke::new(1.2 + 2.0 * flash, colour.lerp_to_gamma(Color32::WHITE, flash))
    }

    pub(super) fn squares(&mut self, canvas: &Canvas, state: &State, graphics: &mut Graphics, seconds: f64) {
        let (sheet, plan) = (self.sheet(graphics), graphics.lighting.last_plan());

        self.flashes.values_mut().for_each(|flash| *flash -= seconds as f32 / FLASH_SECONDS);
        self.flashes.retain(|_, flash| *flash > 0.0);
        let current = self.current(state, plan);
        for shade in plan.shades.iter().filter(|shade| shade.tier != Tier::Own) {
            let centre = state.scene.offset(&canvas.eye, entity_of(shade.receiver));
            if let Some(at) = canvas.at(centre).filter(|_| {
                !canvas.hides(centre * (1.0 - state.scene.size(entity_of(shade.receiver)) / centre.length()))
            }) {
                canvas.painter.circle_stroke(at, 4.0, Stroke::new(1.0, tier_look(shade.tier).1));
            }
        }
        for (number, slice) in plan.slices.iter().enumerate() {
            let key = SliceId::of(slice);
            if slice.redrawn && !graphics.lighting.frozen && state.interactive {
                self.flashes.insert(key, 1.0);
            }
            let centre = state.scene.offset(&canvas.eye, key.receiver);
            let planes: Vec<[DVec3; 4]> =
                slice.planes.iter().map(|plane| plane.map(|corner| centre + DVec3::from(corner))).collect();
            for &[a, b, c, d] in planes.iter().rev() {
                canvas.quad(
                    [a, b, c, d],
                    sheet,
                    on_sheet(number, plan),
                    Color32::from_rgb(200, 255, 235).gamma_multiply(0.45),
                );
                canvas.line(&[a, b, d, c, a], self.outline(key, current));
            }
            if let [near, far] = planes[..] {
                (0..4).for_each(|corner| canvas.line(&[near[corner], far[corner]], Stroke::new(0.6, colours::SLICE)));
            }
            let inner = canvas.rect().shrink2(vec2(50.0, 20.0));
            let top = planes[0].into_iter().filter_map(|corner| canvas.at(corner)).min_by(|a, b| a.y.total_cmp(&b.y));
            if let Some(at) = top.filter(|_| inner.is_positive() && (number < 12 || Some(key) == current)) {
                let (text, colour) = (key.title(&state.scene), self.outline(key, current).color);
                outlined(&canvas.painter, inner.clamp(at), Align2::CENTER_BOTTOM, &text, 13.0, colour);
            }
        }
    }

    pub(super) fn atlas_panel(
        &mut self,
        ui: &mut Ui,
        state: &mut State,
        graphics: &mut Graphics,
        current: Option<SliceId>,
    ) {
        if state.interactive {
            settings(ui, state, graphics);
            ui.separator();
        }
        let (sheet, graphics) = (self.sheet(graphics), &*graphics);
        let plan = graphics.lighting.last_plan();
        self.layers(ui, graphics, current);
        census(ui, plan);
        without_slices(ui, state, plan);
        if plan.shades.is_empty() {
            ui.label(
                "No shadow is in view, so there are no slices. The Pair tab says why one body does not shade another.",
            );
        }
        for (number, slice) in plan.slices.iter().enumerate() {
            let key = SliceId::of(slice);
            if number >= LISTED && Some(key) != current {
                continue;
            }
            ui.separator();
            ui.horizontal_top(|ui| {
                let (rect, response) =
                    ui.allocate_exact_size(egui::Vec2::splat(0.3 * ui.available_width()), Sense::hover());
                ui.painter().image(sheet, rect, on_sheet(number, plan), Color32::WHITE);
                ui.painter().rect_stroke(rect, 0.0, self.outline(key, current), StrokeKind::Outside);
                if slice.pages.is_some() {
                    response.on_hover_text_at_pointer("Only pages with an edge have texels. The rest are lit or dark.");
                } else if slice.radial {
                    response
                        .on_hover_text_at_pointer("Each shadow is round, so one strip from its middle out holds it.");
                } else if let Some(share) = response.hover_pos().map(|at| (at - rect.min) / rect.size()) {
                    let at =
                        [0, 1].map(|axis| ((share[axis] * slice.size[axis] as f32) as u32).min(slice.size[axis] - 1));
                    if let Some(text) = state.report(self.tip.at(graphics, slice, at)) {
                        response.on_hover_text_at_pointer(text);
                    }
                    self.tip.coming.as_ref().inspect(|_| ui.ctx().request_repaint());
                }
                ui.vertical(|ui| {
                    ui.horizontal_wrapped(|ui| {
                        if ui
                            .selectable_label(Some(key) == current, key.title(&state.scene))
                            .on_hover_text("Go there")
                            .clicked()
                        {
                            self.chosen = Some(key);
                            visit(state, slice);
                        }
                        if state.interactive && ui.small_button("Save PNG").clicked() {
                            let picture = state.report(picture(graphics, slice));
                            state.requests.extend(picture.map(|picture| Request::Save("antumbra-slice", picture)));
                        }
                    });
                    let shade =
                        plan.shades_of(0, slice.receiver, slice.part).iter().find(|shade| shade.star == slice.star);
                    let text =
                        format!("{}\n{}", shade.map(tier_and_cause).unwrap_or_default(), facts(&state.scene, slice));
                    ui.label(egui::RichText::new(text).size(11.5));
                });
            });
        }
    }

    /// The layers of the texture array, with the place of each slice.
    fn layers(&self, ui: &mut Ui, graphics: &Graphics, current: Option<SliceId>) {
        let (plan, Some(atlas)) = (graphics.lighting.last_plan(), graphics.lighting.atlas()) else { return };
        let wgpu::Extent3d { width, height, depth_or_array_layers: layers } = atlas.texture().size();
        ui.label(format!(
            "{layers} layers of {width}×{height}, {:.1}% in use",
            100.0 * plan.stats.bytes_used as f64 / plan.stats.bytes_total.max(1) as f64
        ));
        let across = layers.min(4) as f32;
        let scale = ((ui.available_width() - 8.0 * across) / across).max(1.0) / width as f32;
        ui.horizontal_wrapped(|ui| {
            for layer in 0..layers {
                let (_, rect) = ui.allocate_space(vec2(width as f32, height as f32) * scale);
                ui.painter().rect(
                    rect,
                    0.0,
                    colours::SPACE,
                    Stroke::new(1.0, Color32::from_gray(60)),
                    StrokeKind::Outside,
                );
                for slice in plan.slices.iter().filter(|slice| slice.layer == layer) {
                    let [origin, size] =
                        [slice.origin, slice.size].map(|texels| vec2(texels[0] as f32, texels[1] as f32) * scale);
                    let colour = self.outline(SliceId::of(slice), current).color;
                    let place = Rect::from_min_size(rect.min + origin, size);
                    ui.painter().rect(
                        place,
                        0.0,
                        colour.gamma_multiply(0.4),
                        Stroke::new(1.0, colour),
                        StrokeKind::Inside,
                    );
                }
            }
        });
    }
}

/// Lists the shaded receivers that have no slice of their own, the selection first. A click selects one.
fn without_slices(ui: &mut Ui, state: &mut State, plan: &Plan) {
    let selected = id_of(state.selected);
    let all = plan.shades.iter().filter(|shade| shade.tier != Tier::Own);
    let (chosen, others) =
        (all.clone().filter(|shade| shade.receiver == selected), all.filter(|shade| shade.receiver != selected));
    for shade @ &Shade { receiver, part, star, light, .. } in chosen.chain(others).take(LISTED) {
        let key = SliceId { receiver: entity_of(receiver), part, star: entity_of(star) };
        let light = light.map(|light| format!(", light {:.3}", light[1])).unwrap_or_default();
        ui.horizontal_wrapped(|ui| {
            if ui.selectable_label(receiver == selected, key.title(&state.scene)).clicked() {
                state.select(key.receiver);
            }
            ui.label(egui::RichText::new(tier_and_cause(shade) + &light).size(11.5));
        });
    }
}

/// Flies to where the whole slice shows, from the star's side.
fn visit(state: &mut State, slice: &Slice) {
    let (scene, SliceId { receiver, star, .. }) = (&state.scene, SliceId::of(slice));
    let [a, b, c, d] = slice.planes[0].map(DVec3::from);
    let (middle, light) =
        ((a + b + c + d) / 4.0, (scene.position(star) - scene.position(receiver)).normalize_or(DVec3::X));
    let up = scene.orientation(receiver) * DVec3::Z;
    let side = (light + 0.4 * up.cross(light) + 0.25 * up * light.dot(up).signum()).normalize();
    state.flight.go_to(scene, receiver, middle + side * 2.0 * a.distance(d).max(b.distance(c)), middle, up);
    state.select(receiver);
}

fn settings(ui: &mut Ui, state: &mut State, graphics: &mut Graphics) {
    ui.checkbox(&mut graphics.lighting.frozen, "Freeze")
        .on_hover_text("Stops the controller and the clock, so that you can fly around the slices");
    let mut settings = state.scene.settings;
    let sliders = [
        (&mut settings.period, 0.1..=60.0, "Period, s"),
        (&mut settings.error_budget, 0.001..=0.2, "Error budget"),
        (&mut settings.resolution, 0.05..=4.0, "Resolution"),
    ];
    for (value, range, text) in sliders {
        ui.add(egui::Slider::new(value, range).logarithmic(true).clamping(egui::SliderClamping::Edits).text(text));
    }
    if settings != state.scene.settings
        && state.report(graphics.lighting.controller().set_settings(settings).map_err(Failure::from)).is_some()
    {
        (state.scene.settings, graphics.lighting.frozen) = (settings, false);
    }
}
