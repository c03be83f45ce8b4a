//! Tells without texels that a layer of a page is dark, or which faces cannot shade it.
//!
//! A *sheet* is a set of faces that hang together with no rim in the page's shaft. It spans all of the shaft, and never
//! lies over itself. So it hides the whole star from what is under it, and none from its own faces.

use glam::DVec2;

use super::faces::{HullFace, Piece, Shaft};

/// Faces are tested two by two only while that makes at most this many pairs.
const MOST_PAIRS: usize = 4096;
/// The shadow of a lower step than this, in pixels, is narrower than a pixel from any side. It is left out.
pub(super) const STEP_PIXELS: f64 = 0.8;
/// Nothing can be seen between sheets that lie this close together, such as the two sides of a panel.
const SEALED_PIXELS: f64 = 4.0;
/// A face that rises less above another's plane is in that plane.
const HAIR_PIXELS: f64 = 0.2;

pub(super) struct Sheets<'a> {
    faces: &'a [HullFace],
    /// For each face, the number of the last search that reached it.
    reached: Vec<u32>,
    search: u32,
    waiting: Vec<u32>,
    /// How far the faces may lie off the true mesh.
    error: f64,
}

impl<'a> Sheets<'a> {
    pub fn new(faces: &'a [HullFace], error: f64) -> Self {
        Self { faces, reached: vec![0; faces.len()], search: 0, waiting: Vec::new(), error }
    }

    /// Whether the face `start` is part of a sheet, all of whose faces pass `accept`.
    fn is_sheet(&mut self, start: u32, shaft: &Shaft, accept: impl Fn(&HullFace) -> bool) -> bool {
        self.search += 1;
        self.reached[start as usize] = self.search;
        self.waiting.clear();
        self.waiting.push(start);
        while let Some(index) = self.waiting.pop() {
            let face = &self.faces[index as usize];
            if face.is_steep || !accept(face) {
                return false;
            }
            for (number, neighbour) in face.neighbours.into_iter().enumerate() {
                let (from, to) = face.side(number);
                if neighbour.is_some_and(|next| self.was_reached(next)) || !shaft.is_crossed_by(from, to) {
                    continue;
                }
                let Some(next) = neighbour else { return false };
                self.reached[next as usize] = self.search;
                self.waiting.push(next);
            }
        }
        true
    }

    fn was_reached(&self, face: u32) -> bool {
        self.reached[face as usize] == self.search
    }

    /// Whether some of the casters are a sheet that lies wholly above the height `top`.
    pub fn any_covers(&mut self, casters: &[Piece], shaft: &Shaft, top: f64) -> bool {
        let faces = self.faces;
        let is_above = |face: &HullFace| -> bool { face.heights_over(shaft).is_some_and(|[low, _]| low > top) };
        let is_overhead =
            |piece: &&Piece| piece.low > top && faces[piece.face as usize].overlaps(shaft.centre, DVec2::ZERO);
        casters.iter().filter(is_overhead).any(|piece| self.is_sheet(piece.face, shaft, is_above))
    }

    /// Drops the casters that can shade none of the receivers, or whose shadow would not show. `pixel` is one's length.
    pub fn drop_harmless(&mut self, casters: &mut Vec<Piece>, receivers: &[Piece], shaft: &Shaft, pixel: f64) {
        let is_one_sheet = self.is_sheet(receivers[0].face, shaft, |_| true)
            && receivers.iter().all(|receiver| self.was_reached(receiver.face));
        if is_one_sheet {
            casters.retain(|caster| !self.was_reached(caster.face));
        }
        self.drop_low_relief(casters, receivers, shaft, pixel);
        if casters.len() * receivers.len() <= MOST_PAIRS {
            casters.retain(|caster| receivers.iter().any(|receiver| self.may_shade(caster, receiver, shaft, pixel)));
        }
    }

    /// Drops the casters that stand only a low step above all receivers, as the cells of a solar panel do.
    fn drop_low_relief(&self, casters: &mut Vec<Piece>, receivers: &[Piece], shaft: &Shaft, pixel: f64) {
        let face = |piece: &Piece| -> &HullFace { &self.faces[piece.face as usize] };
        let largest = receivers.iter().map(face).max_by(|a, b| a.area().total_cmp(&b.area()));
        let Some(base) = largest.filter(|base| !base.is_steep) else { return };
        let lows = receivers.iter().map(|piece| face(piece).heights_off(base, shaft.centre, shaft.half)[0]);
        let lowest = lows.fold(0.0, f64::min);
        let height = |piece: &Piece| -> f64 {
            let half = shaft.half + shaft.lean * (piece.high - shaft.bottom);
            face(piece).heights_off(base, shaft.centre, half)[1] - lowest
        };
        let has_rim = |piece: &Piece| -> bool {
            let mut rims =
                (0..3).filter(|&side| face(piece).neighbours[side].is_none()).map(|side| face(piece).side(side));
            rims.any(|(from, to)| shaft.is_crossed_by(from, to))
        };
        let is_sealed = casters.iter().all(|piece| height(piece) < SEALED_PIXELS * pixel && !has_rim(piece));
        casters.retain(|piece| !is_sealed && height(piece) > STEP_PIXELS * pixel);
    }

    /// A ray from a face to the star rises off that face's plane, and meets another face from under its plane.
    fn may_shade(&self, caster: &Piece, receiver: &Piece, shaft: &Shaft, pixel: f64) -> bool {
        let [over, under] = [caster, receiver].map(|piece| &self.faces[piece.face as usize]);
        if under.is_steep {
            return true;
        }
        let hair = HAIR_PIXELS * pixel + self.error * (1.0 + under.tilt);
        let rises = over.corners.iter().any(|corner| corner.z > under.height_at(corner.truncate()) + hair);
        if !rises || caster.high < receiver.low {
            return false;
        }
        let has_corner_under = under.corners.iter().any(|corner| over.height_at(corner.truncate()) > corner.z + hair);
        let gap = over.height_at(shaft.centre) - under.height_at(shaft.centre);
        let widest_gap = gap + (over.slope - under.slope).abs().element_sum() * shaft.half;
        over.is_steep || (has_corner_under && widest_gap > hair)
    }
}
