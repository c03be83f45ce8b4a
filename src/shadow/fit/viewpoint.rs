//! A camera in a receiver's frame.

use glam::{DMat3, DVec2, DVec3};

use super::surface::Patch;
use crate::shadow::frame::Camera;

/// How large a body is in a picture.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sight {
    /// Narrower than a pixel.
    Point,
    Wide,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewpoint {
    pub eye: DVec3,
    /// Right, up and forward.
    pub axes: DMat3,
    /// The tangents of half its width and height.
    pub extent: DVec2,
    /// Pixels per radian in the middle of the picture.
    pub focal: f64,
}

impl Viewpoint {
    /// The camera in the world's axes.
    pub fn new(camera: &Camera) -> Self {
        let forward = DVec3::from(camera.forward).normalize();
        let right = forward.cross(camera.up.into()).normalize();
        let half = DVec2::from(camera.size.map(f64::from)) / 2.0;
        let focal = half.y / (camera.fov / 2.0).tan();
        let axes = DMat3::from_cols(right, right.cross(forward), forward);
        Self { eye: camera.position.into(), axes, extent: half / focal, focal }
    }

    pub fn in_frame(&self, origin: DVec3, frame_from_world: DMat3) -> Self {
        Self { eye: frame_from_world * (self.eye - origin), axes: frame_from_world * self.axes, ..*self }
    }

    /// The outward normals of its four sides.
    pub fn sides(&self) -> [DVec3; 4] {
        let DVec2 { x, y } = self.extent;
        [[1.0, 0.0, -x], [-1.0, 0.0, -x], [0.0, 1.0, -y], [0.0, -1.0, -y]]
            .map(|side| self.axes * DVec3::from(side).normalize())
    }

    /// A test of how it sees a sphere: `None` outside the picture.
    pub fn sight(&self) -> impl Fn(DVec3, f64) -> Option<Sight> {
        let sides = self.sides();
        move |centre, radius| {
            let offset = centre - self.eye;
            sides.iter().all(|side| side.dot(offset) <= radius).then(|| {
                // Toward the corners, a picture stretches things by 1 / cos².
                let ahead = self.axes.z_axis.dot(offset).powi(2);
                let point = (2.0 * radius * self.focal).powi(2) * offset.length_squared() < ahead * ahead;
                if point { Sight::Point } else { Sight::Wide }
            })
        }
    }

    /// Pixels per radian in a direction, which grow toward the corners of a wide picture.
    pub fn sharpness(&self, direction: DVec3, spread: f64) -> f64 {
        let cos = (self.axes.z_axis.dot(direction) - spread * self.axes.z_axis.cross(direction).length()).max(1e-6);
        self.focal * (1.0 / (cos * cos)).min(1.0 + self.extent.length_squared())
    }

    /// The left, top, right and bottom of the pixels that a box may cover, if there are any.
    pub fn rectangle(&self, low: DVec3, high: DVec3) -> Option<[u32; 4]> {
        let size = (self.extent * self.focal * 2.0).round();
        let (mut min, mut max) = (size, DVec2::ZERO);
        for corner in 0..8 {
            let point = DVec3::select(glam::BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0), high, low);
            let seen = self.axes.transpose() * (point - self.eye);
            if seen.z <= 0.0 {
                return Some([0, 0, size.x as u32, size.y as u32]);
            }
            let pixel = size / 2.0 + DVec2::new(seen.x, -seen.y) * (self.focal / seen.z);
            (min, max) = (min.min(pixel - 2.0), max.max(pixel + 2.0));
        }
        let (min, max) = (min.floor().as_uvec2(), max.min(size).ceil().as_uvec2());
        min.cmplt(max).all().then_some([min.x, min.y, max.x, max.y])
    }

    /// The angle through which its sides have turned since it was `old`, at most.
    pub fn turned(&self, old: &Self) -> f64 {
        // A side is a unit mix of two axes, and its slope changes no faster than its extent.
        let moved = [0, 1, 2].map(|axis| self.axes.col(axis).distance_squared(old.axes.col(axis)));
        (moved[0].max(moved[1]) + moved[2]).sqrt() + (self.extent - old.extent).abs().max_element()
    }
}

/// What a camera can see while it moves and turns a little.
pub(crate) struct Frustum {
    eye: DVec3,
    sides: [DVec3; 4],
    /// How far the eye may move.
    pub shift: f64,
    /// How far the sides may turn.
    pub turn: f64,
}

impl Frustum {
    /// `slack` is the share of the picture by which things `distance` away may move, for each of the two causes.
    pub fn new(view: &Viewpoint, distance: f64, slack: f64) -> Self {
        let turn = slack * 2.0 * view.extent.min_element().min(0.5);
        Self { eye: view.eye, sides: view.sides(), shift: turn * distance, turn }
    }

    /// `None` if the patch is out of sight, else whether a side cuts through it.
    pub fn cuts(&self, patch: &Patch) -> Option<bool> {
        let offset = patch.centre - self.eye;
        let margin = self.shift + self.turn * (offset.length() + patch.radius() + patch.edges[2].length() + self.shift);
        let mut cut = false;
        for &side in &self.sides {
            let (outside, reach) = (side.dot(offset) - margin, patch.reach(side));
            if outside > reach {
                return None;
            }
            cut |= outside > -reach;
        }
        Some(cut)
    }
}
