//! The shadows of the selection's family as geometry: their cones in space, and their outlines on the ground.

use egui::{Align2, Color32, Stroke};
use glam::{DVec2, DVec3};
use hecs::Entity;

use super::{
    canvas::{Canvas, outlined},
    colours,
};
use crate::scene::{pick::enter, world::Scene};

const MOST_GLOBES: usize = 16;
const OUTLINE_STEPS: u32 = 720;

/// The planet that a body belongs to, and its round moons.
fn family(scene: &Scene, body: Entity) -> Vec<Entity> {
    let planet = scene.lineage(body).filter(|&above| scene.is_globe(above) && !scene.is_star(above)).last();
    let belongs =
        |&other: &Entity| -> bool { Some(other) == planet || (planet.is_some() && scene.parent(other) == planet) };
    scene
        .bodies()
        .filter(belongs)
        .filter(|&body| scene.is_globe(body) && !scene.is_star(body))
        .take(MOST_GLOBES)
        .collect()
}

/// A caster and its star, where a receiver gets their light from. Positions count from the eye.
struct ShadowCone {
    star: DVec3,
    star_radius: f64,
    centre: DVec3,
    radii: DVec3,
    turn: glam::DQuat,
}

impl ShadowCone {
    fn new(canvas: &Canvas, scene: &Scene, caster: Entity, receiver: Entity) -> Option<Self> {
        let star = scene.brightest_star(caster).filter(|_| scene.casts(caster))?;
        let (body, onto, origin) = (scene.body(caster), scene.body(receiver), scene.offset(&canvas.eye, receiver));
        let at = |body: &antumbra::Body| -> DVec3 {
            origin + DVec3::from(body.apparent_position(&onto, scene.settings.light_speed))
        };
        let (radii, turn) = (scene.radii(caster) + body.shadow_height, scene.orientation(caster));
        Some(Self { star: at(&scene.body(star)), star_radius: scene.size(star), centre: at(&body), radii, turn })
    }

    fn axis(&self) -> DVec3 {
        (self.centre - self.star).normalize_or(DVec3::X)
    }

    /// The ray that grazes the caster on one side, from the same side of the star (1) or from the other (-1).
    fn graze(&self, side: DVec3, same: f64) -> (DVec3, DVec3) {
        let rim = self.centre + self.turn * (self.radii * (self.radii * (self.turn.inverse() * side)).normalize());
        let ray = rim - self.star - side * same * self.star_radius;
        (rim, ray / ray.dot(self.axis()))
    }

    /// From the caster to the umbra's tip.
    fn umbra_length(&self) -> f64 {
        self.centre.distance(self.star) * self.radii.x / (self.star_radius - self.radii.x).max(1e-9)
    }
}

/// Names a zone beside the middle of one of its edges, if that is long enough.
fn name(canvas: &Canvas, [from, to]: [DVec3; 2], anchor: Align2, text: &str, colour: Color32) -> Option<egui::Rect> {
    let [from, to] = canvas.clip(from, to)?.map(|end| canvas.at(end));
    let (from, to) = from.zip(to).filter(|(from, to)| from.distance(*to) > 110.0)?;
    let at = from.lerp(to, 0.5) - anchor.to_sign() * 5.0;
    Some(outlined(&canvas.painter, at, anchor, text, 14.0, colour.lerp_to_gamma(Color32::WHITE, 0.3)))
}

/// A shadow reaches to the next globe that it may fall on, or a little past the farthest of the family.
pub fn draw_cones(canvas: &Canvas, scene: &Scene, selected: Entity) {
    let (family, mut named) = (family(scene, selected), false);
    let span = family.iter().map(|&body| scene.position(body).distance(scene.position(family[0]))).fold(0.0, f64::max);
    let mut cones: Vec<(ShadowCone, Option<f64>)> = Vec::new();
    for &caster in &family {
        let falls = family.iter().filter(|&&receiver| receiver != caster).find_map(|&receiver| {
            let (casting, centre) =
                (ShadowCone::new(canvas, scene, caster, receiver)?, scene.offset(&canvas.eye, receiver));
            let (depth, radius) = ((centre - casting.centre).dot(casting.axis()), scene.size(receiver));
            let beside = (centre - casting.centre).reject_from(casting.axis()).length();
            let stops = depth > 0.0 && beside < radius && radius > casting.radii.x;
            stops.then(|| (casting, Some(depth - (radius * radius - beside * beside).sqrt())))
        });
        cones.extend(falls.or_else(|| Some((ShadowCone::new(canvas, scene, caster, caster)?, None))));
    }
    // The names go on a shadow that falls on something.
    cones.sort_by_key(|cone| cone.1.is_none());
    for (casting, falls) in cones {
        let (axis, tip) = (casting.axis(), casting.umbra_length());
        let length = falls.unwrap_or((1.25 * span).max(20.0 * casting.radii.x));
        // From within a cone, it has no sides to show.
        let beside = casting.centre.reject_from(axis);
        let depth = -casting.centre.dot(axis);
        if beside.length() < casting.radii.x + depth.abs() * casting.star_radius / casting.star.distance(casting.centre)
        {
            continue;
        }
        let side = axis.cross(beside).normalize();
        let side = side * side.dot(canvas.eye.axes.y_axis).signum();
        let zones = [
            (-1.0, 0.0, length, "penumbra", colours::PENUMBRA),
            (1.0, 0.0, length.min(tip), "umbra", colours::UMBRA),
            (1.0, tip, length, "antumbra", colours::ANTUMBRA),
        ];
        for (same, from, to, text, colour) in zones.into_iter().filter(|zone| zone.2 > zone.1) {
            let at = |side: DVec3, depth: f64| -> DVec3 {
                let (rim, ray) = casting.graze(side, same);
                rim + ray * depth
            };
            let corners = [at(side, from), at(side, to), at(-side, to), at(-side, from)];
            canvas.polygon(&corners, colour.gamma_multiply(if same > 0.0 { 0.16 } else { 0.1 }));
            corners.chunks(2).for_each(|edge| canvas.line(edge, Stroke::new(1.0, colour.gamma_multiply(0.8))));
            let (edge, anchor) = if same > 0.0 { (2, Align2::CENTER_TOP) } else { (0, Align2::CENTER_BOTTOM) };
            if !named {
                name(canvas, [corners[edge], corners[edge + 1]], anchor, text, colour);
            }
        }
        named = true;
    }
}

/// Where each penumbra and each umbra or antumbra meets a globe.
pub fn draw_outlines(canvas: &Canvas, scene: &Scene, selected: Entity) {
    let family = family(scene, selected);
    let pairs = family.iter().flat_map(|&receiver| family.iter().map(move |&caster| (caster, receiver)));
    for (caster, receiver) in pairs.filter(|pair| pair.0 != pair.1) {
        let Some(casting) = ShadowCone::new(canvas, scene, caster, receiver) else { continue };
        let (centre, radii, turn) =
            (scene.offset(&canvas.eye, receiver), scene.radii(receiver), scene.orientation(receiver).inverse());
        let (depth, (u, v)) = ((centre - casting.centre).dot(casting.axis()), casting.axis().any_orthonormal_pair());
        let (rim, ray) = casting.graze(u, -1.0);
        let reach = (rim + ray * depth - casting.centre).dot(u) + 1.1 * radii.x;
        if depth <= 0.0 || (centre - casting.centre).reject_from(casting.axis()).length() > reach {
            continue;
        }
        let core = if depth - radii.x > casting.umbra_length() { colours::ANTUMBRA } else { colours::UMBRA };
        for (same, colour) in [(-1.0, colours::PENUMBRA), (1.0, core)] {
            let point = |step: u32| -> Option<DVec3> {
                let bearing = DVec2::from_angle(f64::from(step) * std::f64::consts::TAU / f64::from(OUTLINE_STEPS));
                let (rim, ray) = casting.graze(u * bearing.x + v * bearing.y, same);
                // A shadow that is wider than its receiver goes on beside it.
                let beside = (casting.radii.x > radii.x).then_some(depth);
                Some(rim + ray * enter(radii * 1.0005, turn * (rim - centre), turn * ray).or(beside)?)
            };
            let points: Vec<Option<DVec3>> = (0..=OUTLINE_STEPS).map(point).collect();
            for run in points.split(Option::is_none) {
                canvas.line(&run.iter().flatten().copied().collect::<Vec<DVec3>>(), Stroke::new(1.3, colour));
            }
        }
    }
}
