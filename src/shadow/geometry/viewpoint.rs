//! A camera in a receiver's frame.

use glam::{DAffine2, DMat3, DVec2, DVec3};

use super::{
    patch::{Patch, SQUARE},
    screen::Screen,
};
use crate::shadow::{body::Body, camera::Camera};

/// How large a body is in a picture.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum ScreenSize {
    UnderAPixel,
    Larger,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewpoint {
    pub eye: DVec3,
    /// In the world's axes, what rounding has taken off `eye`. It is 0 in any other.
    pub remainder: DVec3,
    /// Right, up and forward.
    pub axes: DMat3,
    /// The middle of its picture, and half its width and height, as tangents.
    middle: DVec2,
    pub extent: DVec2,
    /// Pixels per radian straight ahead.
    pub focal: f64,
    /// How far the eyes that it stands for are from `eye`.
    pub spread: f64,
    pub screen: Option<Screen>,
    size: [u32; 2],
    /// `None` if it stands for several.
    pixel_from_tangent: Option<DAffine2>,
}

impl Viewpoint {
    /// The camera in the world's axes.
    pub fn new(camera: &Camera) -> Self {
        let (window, group) = (camera.window(), camera.lens.group);
        Self {
            eye: camera.eye(),
            remainder: camera.lens.remainder,
            axes: camera.axes(),
            middle: window.translation,
            extent: window.matrix2.abs() * DVec2::ONE,
            focal: camera.focal(),
            spread: group.map_or(0.0, |group| group.0),
            screen: None,
            size: camera.size,
            pixel_from_tangent: group.is_none().then(|| camera.pixel_from_tangent()),
        }
    }

    pub fn eye_from(&self, origin: DVec3) -> DVec3 {
        self.eye - origin + self.remainder
    }

    pub fn in_frame(&self, origin: DVec3, frame_from_world: DMat3) -> Self {
        let screen = self.screen.map(|screen| screen.turned(frame_from_world));
        let eye = frame_from_world * self.eye_from(origin);
        Self { eye, remainder: DVec3::ZERO, axes: frame_from_world * self.axes, screen, ..*self }
    }

    /// The same, with the globe among these that hides most from it.
    pub fn among(self, bodies: &[Body]) -> Self {
        Self { screen: Screen::largest(bodies, self.eye, self.spread, self.extent.min_element()), ..self }
    }

    /// The rays through its corners, whose forward parts are 1.
    pub fn corners(&self) -> [DVec3; 4] {
        SQUARE.map(|corner| self.axes * (self.middle + self.extent * corner).extend(1.0))
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// From an offset from its eye to x·w, y·w and w, where x and y count pixels and w is the distance ahead. `None` if
    /// it stands for several.
    pub fn pixel_from_offset(&self) -> Option<DMat3> {
        Some(DMat3::from(self.pixel_from_tangent?) * self.axes.transpose())
    }

    /// All of its picture.
    pub fn whole(&self) -> [u32; 4] {
        [0, 0, self.size[0], self.size[1]]
    }

    /// The outward normals of its four sides.
    pub fn sides(&self) -> [DVec3; 4] {
        let (low, high) = (self.middle - self.extent, self.middle + self.extent);
        [[1.0, 0.0, -high.x], [-1.0, 0.0, low.x], [0.0, 1.0, -high.y], [0.0, -1.0, low.y]]
            .map(|side| self.axes * DVec3::from(side).normalize())
    }

    /// Pixels per radian in a direction, which grow toward the corners of a wide picture.
    #[inline]
    pub fn sharpness(&self, direction: DVec3, spread: f64) -> f64 {
        let sideways = if spread == 0.0 { 0.0 } else { spread * self.axes.z_axis.cross(direction).length() };
        let cos = (self.axes.z_axis.dot(direction) - sideways).max(1e-6);
        self.focal * (1.0 / (cos * cos)).min(1.0 + (self.middle.abs() + self.extent).length_squared())
    }

    /// The length of the smallest pixel that the origin may have, wherever it is in the picture.
    pub fn pixel_at_origin(&self) -> f64 {
        (self.eye.length() - self.spread).max(0.0) / self.sharpness(-self.eye.normalize_or(DVec3::Z), 0.0)
    }

    /// The left, top, right and bottom of the pixels that a box may cover, if there are any.
    pub fn rectangle(&self, low: DVec3, high: DVec3) -> Option<[u32; 4]> {
        let size = DVec2::from(self.size.map(f64::from));
        let (mut min, mut max) = (size, DVec2::ZERO);
        for corner in 0..8 {
            let point = DVec3::select(glam::BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0), high, low);
            let seen = self.axes.transpose() * (point - self.eye);
            let Some(pixel_from_tangent) = self.pixel_from_tangent.filter(|_| seen.z > 0.0) else {
                return Some(self.whole());
            };
            let pixel = pixel_from_tangent.transform_point2(seen.truncate() / seen.z);
            (min, max) = (min.min(pixel - 2.0), max.max(pixel + 2.0));
        }
        let (min, max) = (min.floor().as_uvec2(), max.min(size).ceil().as_uvec2());
        min.cmplt(max).all().then_some([min.x, min.y, max.x, max.y])
    }

    /// The angle through which its sides have turned since it was `old`, at most.
    pub fn turned(&self, old: &Self) -> f64 {
        // A side is a unit mix of two axes, and its slope changes no faster than its extent.
        let moved = [0, 1, 2].map(|axis| self.axes.col(axis).distance_squared(old.axes.col(axis)));
        (moved[0].max(moved[1]) + moved[2]).sqrt()
            + ((self.extent - old.extent).abs() + (self.middle - old.middle).abs()).max_element()
    }
}

/// Tests many spheres against one camera.
pub(crate) struct Visibility {
    view: Viewpoint,
    sides: [DVec3; 4],
}

impl Visibility {
    pub fn new(view: &Viewpoint) -> Self {
        Self { view: *view, sides: view.sides() }
    }

    /// `None` outside the picture.
    #[inline]
    pub fn screen_size(&self, centre: DVec3, radius: f64) -> Option<ScreenSize> {
        let view = &self.view;
        let offset = centre - view.eye;
        if !self.sides.iter().all(|side| side.dot(offset) <= radius + view.spread) {
            return None;
        }
        // Toward the corners, a picture stretches things by 1 / cos².
        let ahead = (view.axes.z_axis.dot(offset).abs() - view.spread).max(0.0);
        let is_tiny = (2.0 * radius * view.focal).powi(2) * offset.length_squared() < ahead.powi(4);
        Some(if is_tiny { ScreenSize::UnderAPixel } else { ScreenSize::Larger })
    }
}

/// What a camera can see while it moves and turns a little.
pub(crate) struct Frustum {
    pub eye: DVec3,
    sides: [DVec3; 4],
    /// How far an eye may be from `eye`.
    pub shift: f64,
    /// How far the sides may turn.
    pub turn: f64,
    /// From `eye` to the nearest thing in view.
    pub nearest: f64,
    /// What stays hidden meanwhile.
    pub screen: Option<Screen>,
}

impl Frustum {
    /// `slack` is the share of the picture by which things `distance` away may move, for each of the two causes.
    pub fn new(view: &Viewpoint, distance: f64, slack: f64) -> Self {
        let turn = slack * 2.0 * view.extent.min_element().min(0.5);
        let shift = turn * distance + view.spread;
        Self { eye: view.eye, sides: view.sides(), shift, turn, nearest: distance, screen: None }
    }

    /// The same without what the view's screen hides of a receiver of this radius at the origin.
    pub fn behind_screen(self, view: &Viewpoint, bound: f64) -> Self {
        // A screen that hides none of it would only make its coverage end sooner.
        let screen = view.screen.filter(|screen| screen.may_hide_part(-view.eye, bound));
        Self { screen: screen.map(|screen| screen.narrowed(self.turn)), ..self }
    }

    /// `None` if the patch is out of sight, else whether a side cuts through it.
    pub fn cuts(&self, patch: &Patch) -> Option<bool> {
        let offset = patch.centre - self.eye;
        let margin = self.shift + self.turn * (offset.length() + patch.radius() + patch.edges[2].length() + self.shift);
        if self.screen.is_some_and(|screen| screen.hides(offset, patch.radius() + patch.edges[2].length() + self.shift))
        {
            return None;
        }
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
