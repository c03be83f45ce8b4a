//! The settings, and what the host hands over in each frame.

use super::{
    body::Body,
    camera::Camera,
    error::{Error, first_problem},
};

/// The most stars that a frame may hold.
pub const MAX_STARS: usize = 4;

/// How much the shadows may cost, and how exact they must be.
///
/// ```
/// let mut settings = antumbra::Settings::default();
/// settings.light_speed = Some(299_792.458); // lengths in km
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The atlas's memory, from 256 KiB to 4 GiB. It is fixed once the atlas is made. Default: 64 MiB.
    ///
    /// With 0, a [`Controller`](crate::Controller) needs no [`Atlas`](crate::Atlas), and so no compute shaders. Each receiver then
    /// gets a value or a gradient.
    pub atlas_bytes: u64,
    /// Seconds of the host's clock between two caster tests of a receiver. Default: 4.
    pub period: f64,
    /// The error in light that a slice may have, half from its resolution and half from its age. Default: 0.006.
    pub error_budget: f64,
    /// Multiplies the texels along each side of a slice. Default: 1.
    pub resolution: f64,
    /// With a speed, in length per second, each caster is taken where it was when the light passed it. Default: none.
    pub light_speed: Option<f64>,
    /// The texels that a frame redraws for shadows that have drifted, the farthest first, and as many again in traced
    /// slices. The rest wait, but never for more than a quarter of the error budget. Default: 65,536.
    pub texel_budget: u64,
    /// About the most texels that a frame paints. What does not fit is drawn coarser, and sharpened over the next
    /// frames, the worst first. [`Stats::worst_error`](crate::Stats::worst_error) tells meanwhile. Default: none, so
    /// that every frame has its finished light.
    pub paint_limit: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            atlas_bytes: 64 << 20,
            period: 4.0,
            error_budget: 0.006,
            resolution: 1.0,
            light_speed: None,
            texel_budget: 1 << 16,
            paint_limit: None,
        }
    }
}

impl Settings {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        first_problem([
            (
                self.atlas_bytes == 0 || (256 << 10..=4 << 30).contains(&self.atlas_bytes),
                "the atlas's memory must be from 256 KiB to 4 GiB",
            ),
            ((0.0..1e12).contains(&self.period), "the period must be finite and not negative"),
            ((1e-5..=1.0).contains(&self.error_budget), "the error budget must be from 0.00001 to 1"),
            ((0.01..=16.0).contains(&self.resolution), "the resolution must be from 0.01 to 16"),
            (self.light_speed.is_none_or(|speed| speed > 0.0), "the speed of light must be above 0"),
            (self.paint_limit.is_none_or(|limit| limit >= 4096), "the limit on painting must be at least 4,096 texels"),
        ])
        .map_err(Error::Value)
    }
}

/// The world at one moment.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The host's clock, in seconds. It may stop, jump and run backwards.
    pub time: f64,
    /// Every body. Stars are numbered in the order in which they stand here.
    pub bodies: &'a [Body],
    /// Every camera. Each has its own slices, and is known by its index here.
    pub cameras: &'a [Camera],
}

impl<'a> Frame<'a> {
    /// A frame with all its fields.
    pub fn new(time: f64, bodies: &'a [Body], cameras: &'a [Camera]) -> Self {
        Self { time, bodies, cameras }
    }

    /// Checks everything, and lists the indices of the `stars` among the bodies.
    pub(crate) fn validate(&self, stars: &mut Vec<usize>) -> Result<(), Error> {
        if !self.time.is_finite() {
            return Err(Error::Value("the time must be finite"));
        }
        for (index, camera) in self.cameras.iter().enumerate() {
            camera.validate().map_err(|problem| Error::Camera { index, problem })?;
        }
        stars.clear();
        for (index, body) in self.bodies.iter().enumerate() {
            body.validate()?;
            if body.star.is_some() {
                if stars.len() == MAX_STARS {
                    return Err(Error::Body { id: body.id, problem: "a frame holds at most four stars" });
                }
                stars.push(index);
            }
        }
        Ok(())
    }
}
