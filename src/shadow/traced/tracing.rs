//! What a traced slice shows, whether that still holds, and its job for the GPU.

use std::{ops::Range, sync::Arc};

use bytemuck::Zeroable;
use glam::{DMat3, DQuat, DVec2, DVec3, UVec2};
use smallvec::SmallVec;

use super::{
    stage::{Placed, Stage},
    window::Window,
};
use crate::{
    outline::{FlatTree, Mesh},
    shadow::{
        cache::redraw::Redraw,
        fit::{
            detail::{Detail, LEVEL_PIXELS, STEEPEST, TEXEL_PIXELS},
            penumbra::texel_of_edge,
            region::FACE_STRETCH,
        },
        geometry::patch::{SQUARE, axes_around},
        hull::{faces::ROUNDING, sky::Sky},
        limb::LimbDarkening,
        paint::{
            structs::rows,
            trace_list::{
                FROM_INSIDE, LONGEST_LIST, MIRRORED, ON_FACES, SHADES_ITSELF, TWO_PLANES, TraceJob, TraceList, halves,
            },
        },
    },
};

/// Texels on the pixels serve until the mesh has moved by this share of a pixel in the picture.
const SHIFT_PIXELS: f64 = 0.125;
/// Texels across the light are made for pixels of this share of their size, and serve until those have doubled.
const ROOM: f64 = 0.9;
/// The most triangles that one block should have to look at. Their sum over a slice, times the passes over each, has a
/// limit too. Past either, pages cost less, since their texels grow with the penumbra.
const MOST_IN_BLOCK: f64 = 1024.0;
const MOST_VISITS: f64 = 4e6;
/// The most that one mesh may bring to any block. A list has room for a third more, for the other meshes.
const FULLEST_BLOCK: usize = LONGEST_LIST as usize * 3 / 4;

/// A mesh as it was drawn, in the axes that the texels turn with.
struct Pose {
    id: u64,
    mesh: Mesh,
    tree: Arc<FlatTree>,
    bound: f64,
    offset: DVec3,
    orientation: DQuat,
    /// How far its shadow may drift.
    tolerance: f64,
}

/// The camera that the texels were the pixels of, in the receiver's own axes.
struct Sight {
    eye: DVec3,
    offset_from_pixel: DMat3,
    size: [u32; 2],
}

pub(crate) struct Tracing {
    /// The receiver, and then its casters.
    poses: SmallVec<[Pose; 4]>,
    /// From the axes that the texels turn with: the receiver's if they lie on its faces, and else the world's.
    light_from_own: DMat3,
    star_distance: f64,
    star_tangent: f64,
    limb_darkening: LimbDarkening,
    /// In the light frame.
    sky: Sky,
    /// The length of the smallest pixel on it.
    pixel: f64,
    sight: Option<Sight>,
    pub window: Window,
    pub needs_filter: bool,
    /// As in `TraceJob`.
    flags: u32,
    face_error: f64,
}

/// Why there is no tracing.
pub(crate) enum Untraced {
    OutOfSight,
    /// Other slices draw it more exactly, or at less cost.
    Unsuited,
}

/// The turn from the world's axes to those that the texels turn with.
fn own_from_world(stage: &Stage) -> DQuat {
    if stage.on_faces { stage.receiver.orientation.conjugate() } else { DQuat::IDENTITY }
}

impl Default for Tracing {
    fn default() -> Self {
        Self {
            poses: SmallVec::new(),
            light_from_own: DMat3::IDENTITY,
            star_distance: 0.0,
            star_tangent: 0.0,
            limb_darkening: LimbDarkening::default(),
            sky: Sky::CLEAR,
            pixel: 0.0,
            sight: None,
            window: Window::across_light([DVec2::ZERO; 2], 1.0),
            needs_filter: false,
            flags: 0,
            face_error: 0.0,
        }
    }
}

impl Tracing {
    pub fn is_on_faces(&self) -> bool {
        self.flags & ON_FACES != 0
    }

    fn shades_itself(&self) -> bool {
        self.flags & SHADES_ITSELF != 0
    }

    /// Whether far globes stand before the star in what it shows, or in a stage.
    pub fn has_or_gets_sky(&self, stage: &Stage) -> bool {
        stage.sky.is_some() || !self.sky.discs.is_empty()
    }

    pub fn bound(&self) -> f64 {
        self.poses[0].bound
    }

    /// The ids of all that casts in it.
    pub fn caster_ids(&self) -> impl Iterator<Item = u64> {
        let meshes = &self.poses[usize::from(!self.shades_itself())..];
        meshes.iter().map(|pose| pose.id).chain(self.sky.discs.iter().map(|disc| disc.id))
    }

    /// To its light frame, where the receiver of a stage has taken that.
    pub fn light_from_world(&self, stage: &Stage) -> DMat3 {
        self.light_from_own * DMat3::from_quat(own_from_world(stage))
    }

    fn sky_of(&self, stage: &Stage) -> Sky {
        let turned = |(sky, sky_from_world): &(Sky, DMat3)| {
            sky.turned(self.light_from_world(stage) * sky_from_world.transpose())
        };
        stage.sky.as_ref().map_or(Sky::CLEAR, turned)
    }

    /// The greatest share of its tolerance by which a shadow has drifted, or why it cannot show a stage at all.
    pub fn drift_in(&self, stage: &Stage) -> Result<f64, Redraw> {
        let meshes = || [&stage.receiver].into_iter().chain(stage.casters).zip(&self.poses);
        let has_same_meshes = self.poses.len() == 1 + stage.casters.len()
            && meshes().all(|(now, then)| now.id == then.id && *now.mesh == then.mesh && now.bound == then.bound);
        let shaded_itself = self.shades_itself();
        if !has_same_meshes || stage.shades_itself != shaded_itself || stage.limb_darkening != self.limb_darkening {
            return Err(Redraw::CastersChanged);
        }
        if stage.on_faces != self.is_on_faces() {
            return Err(Redraw::Refitted);
        }

        let (turn, toward_star) = (own_from_world(stage), self.light_from_own.row(2));
        let has_sky = self.has_or_gets_sky(stage);
        let of_sky = if has_sky { self.sky_of(stage).shift_since(&self.sky) * self.star_tangent } else { 0.0 };
        let star_shift =
            (turn * stage.toward_star).distance(toward_star) + (stage.star_tangent - self.star_tangent).abs() + of_sky;
        let drift = |(now, then): (&Placed, &Pose)| -> f64 {
            let moved = turn * now.offset - then.offset;
            let (risen, fall) =
                (moved.dot(toward_star), then.offset.dot(toward_star).abs() + then.bound + self.bound());
            // A step along the light moves the shadow of one that may touch the receiver as far.
            let lean = if then.offset.length_squared() < (then.bound + self.bound()).powi(2) {
                1.0
            } else {
                self.star_tangent
            };
            let orientation = turn * now.orientation;
            let swing = (orientation - then.orientation * orientation.dot(then.orientation).signum()).length();
            let drift = (moved - toward_star * risen).length() + risen.abs() * lean + 2.0 * swing * then.bound;
            (drift + star_shift * fall) / then.tolerance
        };
        let drift = meshes().skip(usize::from(!shaded_itself)).map(drift).fold(0.0, f64::max);
        if self.holds_view(stage) {
            Ok(drift)
        } else {
            Err(if drift > 1.0 { Redraw::Drifted } else { Redraw::Refitted })
        }
    }

    /// How far its sharpest shadow may drift.
    pub fn tolerance(&self) -> f64 {
        self.poses.iter().map(|pose| pose.tolerance).fold(f64::INFINITY, f64::min)
    }

    /// The lengths that the smallest pixel may have, if its texels lie across the light.
    pub fn pixels(&self) -> Range<f64> {
        self.pixel..2.0 * self.pixel
    }

    fn holds_view(&self, stage: &Stage) -> bool {
        let (Some(sight), Some(pixel_from_offset)) = (&self.sight, stage.view.pixel_from_offset()) else {
            return self.pixels().contains(&stage.pixel);
        };
        let now_from_then = pixel_from_offset * DMat3::from_quat(stage.receiver.orientation) * sight.offset_from_pixel;
        let half = UVec2::from(sight.size).as_dvec2() / 2.0;
        let left = SHIFT_PIXELS - (own_from_world(stage) * stage.eye).distance(sight.eye) / self.pixel;
        let stays = |pixel: DVec2| -> bool {
            let now = now_from_then * pixel.extend(1.0);
            now.truncate().distance(pixel * now.z) < left * now.z
        };
        sight.size == stage.view.size() && SQUARE.into_iter().all(|side| stays(half + half * side))
    }

    /// Makes it show a stage. After a failure it shows nothing, and must be dropped.
    pub fn renew(&mut self, stage: &Stage) -> Result<(), Untraced> {
        let Placed { mesh, bound, .. } = stage.receiver;
        let turn = own_from_world(stage);
        let eye_in_mesh = turn * stage.eye * (mesh.bound() / bound);
        self.pixel = if stage.on_faces {
            (mesh.distance_from(eye_in_mesh) / mesh.bound()).max(1e-6) * bound / stage.view.focal
        } else {
            ROOM * stage.pixel
        };
        if !stage.has_parallel_rays(self.pixel) {
            return Err(Untraced::Unsuited);
        }
        self.light_from_own = axes_around(turn * stage.toward_star, self.light_from_own.row(0)).transpose();
        (self.star_distance, self.star_tangent) = (stage.star_distance, stage.star_tangent);
        self.limb_darkening = stage.limb_darkening;
        if self.has_or_gets_sky(stage) {
            self.sky = self.sky_of(stage);
        }

        self.poses.truncate(1 + stage.casters.len());
        let mut visits = 0.0;
        for (index, placed) in [&stage.receiver].into_iter().chain(stage.casters).enumerate() {
            visits += self.set_pose(index, stage, placed).ok_or(Untraced::Unsuited)?;
        }
        if stage.on_faces {
            self.lay_on_pixels(stage)?;
            self.flags |= if mesh.may_enclose(eye_in_mesh) { FROM_INSIDE } else { 0 };
        } else {
            self.lay_across_light(stage);
        }
        let is_cheap = visits * f64::from(self.window.blocks().element_product()) <= MOST_VISITS;
        if is_cheap { Ok(()) } else { Err(Untraced::Unsuited) }
    }

    /// Returns about how often a block will look at one of its triangles, unless that is too often.
    fn set_pose(&mut self, index: usize, stage: &Stage, placed: &Placed) -> Option<f64> {
        let &Placed { id, mesh, bound, offset, orientation } = placed;
        let (turn, half_penumbra) = (own_from_world(stage), stage.half_penumbra(placed));
        // An edge that is off by this share of half its penumbra errs by 0.001.
        let level = mesh.level_within((LEVEL_PIXELS * self.pixel + 0.0015 * half_penumbra) * mesh.bound() / bound);
        let penumbra = 2.0 * half_penumbra + self.star_tangent * (bound + stage.receiver.bound);
        // Half of its faces are turned to the star, and they crowd into about a quarter of its disc.
        let share = ((8.0 * self.pixel + penumbra) / bound).powi(2).min(1.0) / 2.0;
        let is_receiver = index == 0;
        let in_block = if is_receiver && !stage.on_faces { 0.0 } else { share * level.faces.len() as f64 };
        if in_block > MOST_IN_BLOCK || !level.may_be_traced() || level.tree().vectors.is_empty() {
            return None;
        }
        // The fullest block must not lose any. It takes only one side of a closed shell.
        let sides = if mesh.is_solid() { 0.5 } else { 1.0 };
        let along = |direction: DVec3, width: f64| -> f64 {
            sides * level.crowding().within(width * mesh.bound() / bound, orientation.conjugate() * direction)
        };
        let shown = || if is_receiver { along(stage.eye.normalize_or_zero(), 8.0 * self.pixel) } else { 0.0 };
        let fullest = || along(stage.toward_star, 8.0 * self.pixel + penumbra).max(shown());
        if in_block > 0.0 && level.faces.len() > FULLEST_BLOCK && fullest() > FULLEST_BLOCK as f64 {
            return None;
        }
        if is_receiver {
            self.face_error = ROUNDING + level.error / mesh.bound();
        }
        let tolerance =
            Detail::new(half_penumbra, STEEPEST, self.pixel / FACE_STRETCH, stage.error_budget / 2.0).tolerance;
        let (offset, orientation) = (turn * offset, turn * orientation);
        let new = || Pose { id, mesh: mesh.clone(), tree: level.tree().clone(), bound, offset, orientation, tolerance };
        match self.poses.get_mut(index) {
            Some(pose) if Arc::ptr_eq(&pose.tree, level.tree()) => {
                (pose.id, pose.bound, pose.tolerance) = (id, bound, tolerance);
                (pose.offset, pose.orientation) = (offset, orientation);
            }
            Some(pose) => *pose = new(),
            None => self.poses.push(new()),
        }
        Some(in_block * (2.0 + (penumbra / (4.0 * self.pixel)).min(16.0)))
    }

    fn lay_on_pixels(&mut self, stage: &Stage) -> Result<(), Untraced> {
        let pixel_from_world = stage.view.pixel_from_offset().ok_or(Untraced::Unsuited)?;
        let pixel_from_own = pixel_from_world * DMat3::from_quat(stage.receiver.orientation);
        let (eye, size) = (own_from_world(stage) * stage.eye, stage.view.size());
        self.sight = Some(Sight { eye, offset_from_pixel: pixel_from_own.inverse(), size });

        let Pose { mesh, tree, bound, .. } = &self.poses[0];
        let corner = |index: usize| -> DVec3 {
            let on_mesh = DVec3::from([0, 1, 2].map(|axis| tree.corners[index >> axis & 1][axis]));
            self.light_from_own * (on_mesh / mesh.bound() - eye / bound)
        };
        let pixel_from_light = pixel_from_own * self.light_from_own.transpose();
        let (eye, picture) = (self.light_from_own * eye / bound, UVec2::from(size).as_dvec2());
        let window = Window::of_pixels(eye, pixel_from_light, stage.view.focal, picture, std::array::from_fn(corner));
        (self.window, self.needs_filter) = (window.ok_or(Untraced::OutOfSight)?, false);
        self.flags = ON_FACES
            | if stage.shades_itself { SHADES_ITSELF } else { 0 }
            | if self.window.is_mirrored() { MIRRORED } else { 0 };
        Ok(())
    }

    /// Over the part of the receiver's sphere that the casters may shade, and a rim of full light.
    fn lay_across_light(&mut self, stage: &Stage) {
        let bound = self.bound();
        let sharpest = stage.casters.iter().map(|caster| stage.half_penumbra(caster)).fold(f64::INFINITY, f64::min);
        let (sharp, soft) =
            (TEXEL_PIXELS * self.pixel / FACE_STRETCH, texel_of_edge(sharpest, stage.error_budget / 2.0));
        // A filter spreads an edge by a texel, and the nearest texel moves it by half of one.
        self.needs_filter = soft > sharp;
        // However soft the shadow, one block costs no less.
        let texel = ((sharp + soft) / bound).min(2.0 / 7.0);
        let (mut low, mut high, mut tolerance) = (DVec2::ONE, DVec2::NEG_ONE, f64::INFINITY);
        for pose in &self.poses[1..] {
            let (centre, radius) = self.sphere_of(pose);
            let reach = radius + (centre.z + radius + 1.0) * self.star_tangent + texel;
            (low, high) = (low.min(centre.truncate() - reach), high.max(centre.truncate() + reach));
            tolerance = tolerance.min(pose.tolerance);
        }
        let corners = [low, high].map(|corner| corner.clamp(DVec2::NEG_ONE, DVec2::ONE));
        (self.window, self.sight) = (Window::across_light(corners, texel), None);
        // Where no penumbra widens by enough to show from the middle to the ends, one plane will do.
        self.flags = if bound * self.star_tangent < 0.5 * tolerance { 0 } else { TWO_PLANES };
    }

    /// A mesh's centre and radius in the light frame, in radii of the receiver. One that is nearer to the star is
    /// magnified, as its shadow is.
    fn sphere_of(&self, pose: &Pose) -> (DVec3, f64) {
        let centre = self.light_from_own * pose.offset;
        let scale = (self.bound() * (1.0 - centre.z / self.star_distance)).recip();
        (centre * scale, pose.bound * scale)
    }

    /// Adds its job, without blocks. `scale` is as for `Window::scaled`, and `corner` its first texel in a `layer`.
    pub fn push_job(&self, list: &mut TraceList, scale: f64, corner: UVec2, layer: u32, darkening: DVec2) {
        let receiver = list.meshes.len() as u32;
        for pose in &self.poses {
            let (centre, radius) = self.sphere_of(pose);
            let linear = self.light_from_own * DMat3::from_quat(pose.orientation) * (radius / pose.mesh.bound());
            list.push_mesh(rows(linear, centre), &pose.tree);
        }
        let first_caster = receiver + u32::from(!self.shades_itself());
        let window = self.window.scaled(scale);
        let mut job = TraceJob {
            picture_from_light: window.rows.map(|row| row.as_vec4().into()),
            darkening: darkening.as_vec2().into(),
            star_tangent: self.star_tangent as f32,
            texel: window.texel as f32,
            pixel: (self.pixel / (FACE_STRETCH * self.bound())) as f32,
            first_caster,
            casters: list.meshes.len() as u32 - first_caster,
            flags: self.flags,
            corner: halves(corner),
            layer,
            // A pixel reads only its own texel, but a filter reads one texel away.
            reach: if scale == 1.0 { 0.5 } else { 1.0 },
            face_error: self.face_error as f32,
            ..Zeroable::zeroed()
        };
        for (place, disc) in job.sky.iter_mut().zip(self.sky.cutting_discs()) {
            *place = disc.circle().as_vec4().into();
        }
        list.jobs.push(job);
    }
}
