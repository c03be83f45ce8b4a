//! A lamp that is lit.

use glam::{DMat3, DQuat, DVec3, Vec3};

use crate::frame::look::Lamp;

pub struct Beam {
    /// From the eye.
    pub position: DVec3,
    /// x and y over z span the beam from -1 to 1, and z is 1 at its range.
    pub beam_from_world: DMat3,
    pub range: f64,
    /// Of half its angle.
    tangent: f64,
    light: Vec3,
    /// Its layer among the shapes.
    pub shape: usize,
    /// Its layer among the depth maps. Without one, nothing blocks it.
    pub depth_map: Option<usize>,
}

impl Beam {
    /// Of a lamp on a body that is turned so, at an offset from the eye. `starlight` is the body's, as it is stored.
    pub fn new(lamp: &Lamp, offset: DVec3, turn: DQuat, starlight: f64) -> Self {
        let ahead = turn * lamp.direction;
        let right = ahead.cross(turn * DVec3::Z).try_normalize().unwrap_or(turn * DVec3::X);
        let tangent = (lamp.angle / 2.0).tan();
        let axes = DMat3::from_cols(right / tangent, right.cross(ahead) / tangent, ahead);
        Self {
            position: offset + turn * lamp.position,
            beam_from_world: axes.transpose() / lamp.range,
            range: lamp.range,
            tangent,
            light: lamp.light * starlight as f32,
            shape: 0,
            depth_map: None,
        }
    }

    /// The radius around the lamp that holds all of its light.
    pub fn reach(&self) -> f64 {
        self.range * self.tangent.hypot(1.0)
    }

    pub fn reaches(&self, centre: DVec3, radius: f64) -> bool {
        centre.distance(self.position) < radius + self.reach()
    }

    /// As `one_lamp` in `shaders/common/lamps.wesl` reads it, for positions that count from `origin`.
    pub fn data(&self, origin: DVec3) -> [[f32; 4]; 5] {
        let row =
            |index: usize, last: f64| -> [f32; 4] { self.beam_from_world.row(index).extend(last).as_vec4().into() };
        [
            (self.position - origin).extend(self.reach().powi(2)).as_vec4().into(),
            row(0, self.tangent),
            row(1, self.shape as f64),
            row(2, self.depth_map.map_or(-1.0, |layer| layer as f64)),
            self.light.extend(0.0).into(),
        ]
    }
}
