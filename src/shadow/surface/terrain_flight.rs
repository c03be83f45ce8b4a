//! Foresees when a moving camera will leave a terrain's projection, and which one should follow. That can then be
//! painted over the frames before. Everything is in the body's own axes.

use glam::{DMat3, DQuat, DVec3};

use super::terrain_view::{Projection, TerrainView};
use crate::shadow::terrain::Terrain;

/// It looks this many frames ahead. A projection costs about as much as 14 frames, so each of these pays a fifth.
const MOST_FRAMES: i64 = 72;
/// With fewer frames to go, the camera moves too fast or too unevenly to foresee.
const FEWEST_FRAMES: i64 = 5;
/// The next projection is made for a place as far ahead as still suits the camera when it gets there. These are tried,
/// in frames. It then lasts up to twice as long.
const LEADS: [i64; 16] = [256, 180, 128, 90, 72, 58, 46, 38, 32, 27, 22, 16, 12, 8, 4, 0];
/// It must suit the camera this many frames early too.
const MARGIN_FRAMES: i64 = 3;

/// A camera that goes on as in the last frame.
pub(super) struct Flight {
    now: TerrainView,
    step: DVec3,
    /// An axis times an angle.
    turn: DVec3,
}

impl Flight {
    /// `None` if it is at rest.
    pub fn between(last: &TerrainView, now: &TerrainView) -> Option<Self> {
        let turn = now.view.axes * last.view.axes.transpose();
        // Small turns are the skew part of their matrix, which a mirrored camera's axes have too.
        let skew =
            DVec3::new(turn.y_axis.z - turn.z_axis.y, turn.z_axis.x - turn.x_axis.z, turn.x_axis.y - turn.y_axis.x);
        (now.view != last.view).then(|| Self { now: *now, step: now.view.eye - last.view.eye, turn: skew / 2.0 })
    }

    fn after(&self, frames: i64) -> TerrainView {
        let mut seen = self.now;
        seen.view.eye += self.step * frames as f64;
        seen.view.axes = DMat3::from_quat(DQuat::from_scaled_axis(self.turn * frames as f64)) * seen.view.axes;
        seen
    }

    /// The projection to follow `live`, and in how many frames, if that is soon.
    pub fn next_projection(&self, terrain: &Terrain, live: &Projection) -> Option<(Projection, i64)> {
        let holds =
            |projection: &Projection, frames: i64| -> bool { projection.holds_for(terrain, &self.after(frames)) };
        if holds(live, MOST_FRAMES) {
            return None;
        }
        let frames =
            (1..=MOST_FRAMES).find(|&frames| !holds(live, frames)).filter(|&frames| frames >= FEWEST_FRAMES)?;
        let ahead = |lead: i64| -> Option<Projection> {
            let next = Projection::new(terrain, &TerrainView::new(terrain, self.after(frames + lead).view)?);
            (holds(&next, frames - MARGIN_FRAMES - lead / 16) && holds(&next, frames + MARGIN_FRAMES)).then_some(next)
        };
        Some((LEADS.into_iter().find_map(ahead)?, frames))
    }
}
