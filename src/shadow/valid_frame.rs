//! The controller's *validate* step: a frame that has been checked, in the form that the other steps read.

use std::{borrow::Cow, mem::take};

use super::{
    body::Body,
    distant::placed_in,
    error::Error,
    frame::Frame,
    geometry::viewpoint::{ScreenSize, Viewpoint, Visibility},
    scratch::recycle,
};

/// The memory of its lists, between frames.
#[derive(Default)]
pub(crate) struct Scratch {
    stars: Vec<usize>,
    views: Vec<Viewpoint>,
    visibilities: Vec<Visibility>,
    placed: Vec<Body>,
}

pub(crate) struct ValidFrame<'a> {
    pub time: f64,
    /// None of them is distant any more.
    pub bodies: Cow<'a, [Body]>,
    /// Indices among the bodies.
    pub stars: Vec<usize>,
    /// The star that motion counts from, so that a shift of the origin is no motion. Offsets from a distant star are
    /// too coarse to show slow motion, so it is none of those.
    pub anchor: Option<usize>,
    /// For each camera.
    pub views: Vec<Viewpoint>,
    visibilities: Vec<Visibility>,
}

impl<'a> ValidFrame<'a> {
    pub fn new(frame: &Frame<'a>, scratch: &mut Scratch) -> Result<Self, Error> {
        frame.validate(&mut scratch.stars)?;
        let stars = take(&mut scratch.stars);
        let anchor = stars.iter().copied().find(|&star| !frame.bodies[star].is_distant());
        let mut views = take(&mut scratch.views);
        views.extend(frame.cameras.iter().map(|camera| Viewpoint::new(camera).among(frame.bodies)));
        let mut visibilities = take(&mut scratch.visibilities);
        visibilities.extend(views.iter().map(Visibility::new));
        let bodies = placed_in(frame.bodies, &mut scratch.placed);
        Ok(Self { time: frame.time, bodies, stars, anchor, views, visibilities })
    }

    pub fn put_back(self, scratch: &mut Scratch) {
        scratch.stars = self.stars;
        scratch.views = recycle(self.views);
        scratch.visibilities = recycle(self.visibilities);
        if let Cow::Owned(placed) = self.bodies {
            scratch.placed = recycle(placed);
        }
    }

    /// The index of each camera that sees a body, and how large it sees it.
    pub fn cameras_seeing(&self, body: &Body) -> impl Iterator<Item = (usize, ScreenSize)> {
        let (centre, bound) = (body.centre(), body.bound());
        let sizes = self.visibilities.iter().map(move |visibility| visibility.screen_size(centre, bound));
        sizes.enumerate().filter_map(|(camera, size)| Some((camera, size?)))
    }
}
