//! What the host says about each of its views.

use glam::{DAffine2, DMat2, DMat3, DMat4, DVec2, DVec3, DVec4};

use super::error::{Error, first_problem};

/// An orthographic camera counts as one that stands this many times its depth and its width farther back. A pixel's
/// size then changes by a thousandth through the picture.
const SETBACK: f64 = 1e3;

/// A camera. Slices hold only what it sees, as finely as it sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The eye.
    pub position: [f64; 3],
    /// Where it looks, at any length.
    pub forward: [f64; 3],
    /// Roughly the top of the picture, at any length.
    pub up: [f64; 3],
    /// The vertical field of view, in radians.
    pub fov: f64,
    /// The picture's width and height in pixels, which [`Camera::new`] takes to be square.
    pub size: [u32; 2],
    pub(crate) lens: Lens,
}

/// How a camera differs from a plain one with the same public fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lens {
    /// From its clip coordinates to the plain camera's.
    plain_from_clip: DAffine2,
    /// How far behind its position its rays meet.
    pub setback: f64,
    /// If it stands for several: how far their eyes are from its own, and how much finer their pixels are.
    pub group: Option<(f64, f64)>,
    /// From its position to the true one.
    pub remainder: DVec3,
}

impl Camera {
    /// A perspective camera that looks through the middle of its picture.
    pub fn new(position: [f64; 3], forward: [f64; 3], up: [f64; 3], fov: f64, size: [u32; 2]) -> Self {
        let lens = Lens { plain_from_clip: DAffine2::IDENTITY, setback: 0.0, group: None, remainder: DVec3::ZERO };
        Self { position, forward, up, fov, size, lens }
    }

    /// A camera from the two matrices that the host draws with, each as four columns.
    ///
    /// The projection may be off-axis, mirrored, orthographic or oblique, with any depth range. Where rays are
    /// parallel, the camera looks along its own −Z.
    ///
    /// ```
    /// let world_from_view = glam::DMat4::from_translation([0.0, 0.0, 9.0].into()).to_cols_array_2d();
    /// let clip_from_view = glam::DMat4::from_scale([0.5, 0.5, -0.01].into()).to_cols_array_2d();
    /// let camera = antumbra::Camera::from_matrices(world_from_view, clip_from_view, [512, 512])?;
    /// assert!(camera.position == [0.0, 0.0, 9.0] && camera.forward[2] < -0.999);
    /// # Ok::<(), antumbra::Error>(())
    /// ```
    pub fn from_matrices(
        world_from_view: [[f64; 4]; 4],
        clip_from_view: [[f64; 4]; 4],
        size: [u32; 2],
    ) -> Result<Self, Error> {
        let [world_from_view, clip_from_view] = [&world_from_view, &clip_from_view].map(DMat4::from_cols_array_2d);
        // Positions count from the view's origin, so that a far one costs no precision.
        let (origin, turn) = (world_from_view.w_axis.truncate(), DMat3::from_mat4(world_from_view));
        let rows = clip_from_view * DMat4::from_mat3(turn.inverse());
        let [mut x, mut y, z, mut w] = [0, 1, 2, 3].map(|row| rows.row(row));
        let mut setback = 0.0;
        if w.truncate() == DVec3::ZERO {
            let across = x.truncate().cross(y.truncate()).normalize();
            let forward = across * -across.dot(turn.z_axis).signum();
            let depth = (w.w.abs() + z.w.abs()) / z.truncate().dot(forward).abs();
            let width = w.w.abs() / x.truncate().length().min(y.truncate().length());
            setback = SETBACK * if depth.is_finite() { depth.clamp(width, 1e6 * width) } else { width };
            // A picture beside the axis would slide with depth.
            setback *= 1.0 + x.w.abs().max(y.w.abs()) / w.w.abs();
            [x, y, w] = [x, y, w].map(|row| row + (forward * (row.w / setback)).extend(0.0));
        }
        // The eye is where all three vanish.
        let ray_from_clip = DMat3::from_cols(x.truncate(), y.truncate(), w.truncate()).transpose().inverse();
        let position = if setback > 0.0 { DVec3::ZERO } else { ray_from_clip * -DVec3::new(x.w, y.w, w.w) };
        let (forward, up) = (w.truncate().normalize(), ray_from_clip.y_axis);
        let mut camera = Self::new((origin + position).into(), forward.into(), up.normalize().into(), 1.0, size);
        let seen = camera.axes().transpose() * ray_from_clip * w.truncate().length();
        let tangent_from_clip =
            DAffine2::from_cols(seen.x_axis.truncate(), seen.y_axis.truncate(), seen.z_axis.truncate());
        camera.set_window(tangent_from_clip);
        camera.lens.setback = setback;
        let sound = [x, y, w].map(DVec4::is_finite) == [true; 3] && tangent_from_clip.matrix2.determinant().is_normal();
        first_problem([(sound, "a camera's matrices must be finite, and must not flatten its picture to a line")])
            .and_then(|()| camera.validate())
            .map_or_else(|problem| Err(Error::Value(problem)), |()| Ok(camera))
    }

    /// One camera that stands for several that look about the same way, such as a pair of eyes. They share its slices.
    ///
    /// Its position is the mean of theirs, and its [rectangles](crate::Plan::rectangles) are the whole picture.
    pub fn covering(cameras: &[Self]) -> Result<Self, Error> {
        let first = cameras.first().ok_or(Error::Value("there is no camera to cover"))?;
        for (index, camera) in cameras.iter().enumerate() {
            camera.validate().map_err(|problem| Error::Camera { index, problem })?;
        }
        let mean =
            |value: fn(&Self) -> DVec3| -> DVec3 { cameras.iter().map(value).sum::<DVec3>() / cameras.len() as f64 };
        let (position, forward) = (mean(|one| one.position.into()), mean(|one| one.axes().z_axis));
        let size = cameras.iter().fold(glam::UVec2::ONE, |size, one| size.max(one.size.into()));
        let mut all = Self::new(position.into(), forward.into(), first.up, 1.0, size.into());
        all.lens.setback = first.lens.setback;
        let (mut low, mut high, mut spread, mut focal) = (DVec2::INFINITY, DVec2::NEG_INFINITY, 0.0_f64, 0.0_f64);
        for one in cameras {
            for corner in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]] {
                let ray =
                    all.axes().transpose() * one.axes() * one.window().transform_point2(corner.into()).extend(1.0);
                first_problem([(
                    ray.z > 0.02 * ray.length(),
                    "cameras that share slices must look about the same way",
                )])
                .map_err(Error::Value)?;
                (low, high) = (low.min(ray.truncate() / ray.z), high.max(ray.truncate() / ray.z));
            }
            spread = spread.max(one.eye().distance(all.eye()) + one.lens.group.map_or(0.0, |group| group.0));
            // Toward its rim, a picture that is turned aside has finer pixels than the shared one would.
            let turned = one.axes().z_axis.distance(all.axes().z_axis);
            focal = focal.max(one.focal() * (1.0 + turned * one.window().matrix2.x_axis.length()).powi(2));
        }
        all.set_window(DAffine2::from_scale_angle_translation((high - low) / 2.0, 0.0, (low + high) / 2.0));
        all.lens.group = Some((spread, focal / all.focal()));
        Ok(all)
    }

    /// The same camera, for a host that knows its place better than an f64 far from the origin can tell. `remainder`
    /// leads from `position` to the true place. At Neptune that is up to 0.5 mm, by which a hull's texels would miss
    /// their pixels.
    #[must_use]
    pub fn with_remainder(self, remainder: [f64; 3]) -> Self {
        Self { lens: Lens { remainder: remainder.into(), ..self.lens }, ..self }
    }

    /// Right, up and forward.
    pub(crate) fn axes(&self) -> DMat3 {
        let forward = DVec3::from(self.forward).normalize();
        let right = forward.cross(self.up.into()).normalize();
        DMat3::from_cols(right, right.cross(forward), forward)
    }

    /// Where its rays meet.
    pub(crate) fn eye(&self) -> DVec3 {
        DVec3::from(self.position) - DVec3::from(self.forward).normalize() * self.lens.setback
    }

    fn plain_window(&self) -> DAffine2 {
        let [width, height] = self.size.map(f64::from);
        DAffine2::from_scale(DVec2::new(width / height, 1.0) * (self.fov / 2.0).tan())
    }

    /// From clip coordinates to the tangents of the angles to the right and up.
    pub(crate) fn window(&self) -> DAffine2 {
        self.plain_window() * self.lens.plain_from_clip
    }

    fn set_window(&mut self, window: DAffine2) {
        self.fov = 2.0 * window.matrix2.y_axis.length().atan();
        self.lens.plain_from_clip = self.plain_window().inverse() * window;
    }

    /// From tangents to pixels, counted from the top left corner.
    pub(crate) fn pixel_from_tangent(&self) -> DAffine2 {
        let half = DVec2::from(self.size.map(f64::from)) / 2.0;
        DAffine2::from_mat2_translation(DMat2::from_diagonal(half.with_y(-half.y)), half) * self.window().inverse()
    }

    /// Pixels per radian straight ahead, in the direction in which they are finest.
    pub(crate) fn focal(&self) -> f64 {
        let steps = self.pixel_from_tangent().matrix2;
        steps.x_axis.length().max(steps.y_axis.length()) * self.lens.group.map_or(1.0, |group| group.1)
    }

    pub(crate) fn validate(&self) -> Result<(), &'static str> {
        let right = DVec3::from(self.forward).cross(self.up.into());
        first_problem([
            (self.position.iter().all(|part| part.abs() < 1e30), "its position must be finite"),
            (self.lens.remainder.is_finite(), "its remainder must be finite"),
            (right.length_squared().is_normal(), "forward and up must be finite, and not parallel"),
            ((1e-12..std::f64::consts::PI).contains(&self.fov), "its field of view must be between 0 and pi radians"),
            (!self.size.contains(&0), "its size must not be 0"),
        ])
    }
}
