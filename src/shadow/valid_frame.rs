//! The controller's *validate* step: a frame that has been checked, in the form that the other steps read.

use std::borrow::Cow;

use super::{
    body::Body,
    distant::placed,
    error::Error,
    frame::Frame,
    geometry::viewpoint::{ScreenSize, Viewpoint, Visibility},
};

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
    pub fn new(frame: &Frame<'a>) -> Result<Self, Error> {
        let stars = frame.validate()?;
        let anchor = stars.iter().copied().find(|&star| !frame.bodies[star].is_distant());
        let views: Vec<Viewpoint> =
            frame.cameras.iter().map(|camera| Viewpoint::new(camera).among(frame.bodies)).collect();
        let visibilities = views.iter().map(Visibility::new).collect();
        Ok(Self { time: frame.time, bodies: placed(frame.bodies), stars, anchor, views, visibilities })
    }

    /// The index of each camera that sees a body, and how large it sees it.
    pub fn cameras_seeing(&self, body: &Body) -> impl Iterator<Item = (usize, ScreenSize)> {
        let (centre, bound) = (body.centre(), body.bound());
        let sizes = self.visibilities.iter().map(move |visibility| visibility.screen_size(centre, bound));
        sizes.enumerate().filter_map(|(camera, size)| Some((camera, size?)))
    }
}
