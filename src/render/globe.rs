//! Draws of globes and their air. See `shaders/common/sphere.wesl` for the space that they share with stars.

use std::sync::Arc;

use antumbra::{LightMeter, Lobe, MAX_STARS, Part, Sensor, Terrain};
use glam::{DMat3, DVec3, Vec3, Vec4};

use super::{
    blocks::{AirUniform, GlobeUniform, InstanceBlock, WHITE, columns, lattice_place},
    draw::{Draw, MapRequest},
    draw_builder::{DrawBuilder, STARLIGHT},
    variant::Pass,
};
use crate::frame::{look::Maps, render_frame::RenderFrame};

/// A night map's white, as a share of a white surface by day. That is some hundred times too bright, so that both show.
const NIGHT_LIGHTS: Vec3 = Vec3::new(0.036, 0.024, 0.011);

/// Shine that is under this share of the night sky's light shows at no exposure.
const FAINT_SHINE: f32 = 0.02;

/// As in `shaders/ground/litter.wesl`.
const LATTICE_PER_KM: f64 = 65_536.0;

/// Where the positions of a body's solid part count from: the eye when it is close to a globe, else the centre.
fn origin(frame: &RenderFrame, index: usize) -> DVec3 {
    let from_centre = -frame.offset(index);
    if from_centre.length() < 2.0 * frame.radii(index).x { from_centre } else { DVec3::ZERO }
}

/// A tiling of a kilometre that is fixed to the ground, in the two of the body's axes that lie flattest under the eye.
fn detail_from_position(frame: &RenderFrame, index: usize) -> [Vec4; 2] {
    let (axes, origin) = (DMat3::from_quat(frame.orientation(index)), origin(frame, index));
    let eye = axes.transpose() * origin;
    [1, 2]
        .map(|step| (eye.abs().max_position() + step) % 3)
        .map(|axis| axes.col(axis).extend(eye[axis].fract()).as_vec4())
}

impl DrawBuilder<'_> {
    /// Aims a draw at an ellipsoid and whatever lies within `shell` times its radii. Fails from inside it.
    pub fn aim(&self, instance: &mut InstanceBlock, index: usize, radii: DVec3, shell: f64) -> Option<()> {
        let (centre, body_from_world) =
            (self.frame.offset(index), DMat3::from_quat(self.frame.orientation(index).inverse()));
        let unit_from_world = DMat3::from_diagonal(1.0 / radii) * body_from_world;
        let ahead = unit_from_world * centre;
        // An eye on the ground may be a rounding error below it, or in a valley.
        let power = Some(ahead.length_squared() - 1.0)
            .filter(|&power| power > -1e-9 || self.frame.bodies[index].shape.as_terrain().is_some())?
            .max(1e-10);
        let (x, y) = ahead.normalize().any_orthonormal_pair();
        let unit_from_local = DMat3::from_cols(x, y, ahead.normalize());
        let local_from_world = unit_from_local.transpose() * unit_from_world;
        instance.cover(
            self.quad(centre, radii.max_element() * shell)?,
            local_from_world * radii.x * self.eye.ray_from_pixel(),
        );
        instance.world_from_local =
            columns(body_from_world.transpose() * DMat3::from_diagonal(radii) * unit_from_local);
        instance.normal_from_local = columns(local_from_world.transpose() * radii.x);
        // Maps go by geodetic latitude, which is the normal's.
        instance.map_from_local = columns(DMat3::from_diagonal(radii.x / radii) * unit_from_local);
        let close = origin(self.frame, index) != DVec3::ZERO;
        instance.km_per_unit = radii.x as f32;
        instance.eye_distance = ahead.length() as f32;
        instance.eye_power = power as f32;
        instance.origin_at_eye = f32::from(close);
        Some(())
    }

    pub fn globe(&mut self, index: usize) -> Option<()> {
        let (frame, look, radii) = (self.frame, &self.frame.looks[index], self.frame.radii(index));
        let origin = origin(frame, index);
        let mut draw = self.lit(Pass::Globe, index, Part::Solid, origin);
        draw.material.colour = look.reflectance.extend(0.0);
        let pixels = radii.x * self.eye.focal() / (draw.distance - radii.min_element()).max(1e-3 * radii.x);
        let detailed = !self.list.light_only && pixels > 2.0;
        if let Some(maps) = look.maps.as_ref().filter(|_| detailed) {
            self.add_maps(&mut draw, index, maps, pixels);
        }
        let mut shell = 1.0;
        if let Some(terrain) = frame.visible_terrain(index) {
            shell = self.add_terrain(&mut draw, index, terrain);
        }
        if let Some(air) = look.air.as_ref().filter(|_| detailed) {
            (draw.variant.airy, draw.material.air, draw.air) =
                (true, AirUniform::new(air, radii.x), Some((air.clone(), radii.x)));
            draw.material.air.overhead = self.light_overhead(index, air.rayleigh_height).unwrap_or_default();
            let mut haze = draw.clone();
            if frame.bodies[index].shape.as_terrain().is_some() {
                let own = self.lit(Pass::Globe, index, Part::Air, origin);
                (haze.variant.shadow, haze.shadow, haze.shaded) = (own.variant.shadow, own.shadow, own.shaded);
            }
            if self.aim(&mut haze.instance, index, radii, 1.0 + air.top() / radii.x).is_some() {
                self.list.draws.extend(haze.variant.of_air().map(|variant| Draw { variant, ..haze.clone() }));
            }
        }
        let is_faint =
            |lobe: &Lobe| -> bool { Vec3::from(lobe.colour()).max_element() < FAINT_SHINE * STARLIGHT * WHITE };
        let is_plain = !(draw.variant.textured || draw.variant.airy || draw.variant.terrain || draw.variant.light_only);
        draw.variant.without_shine = is_plain && draw.lighting.shine.lobes().iter().all(is_faint);
        self.aim(&mut draw.instance, index, radii, shell.max(1.0 + f64::from(draw.material.globe.cloud_height)))?;
        self.list.draws.push(draw);
        Some(())
    }

    /// Each star's light at a height over the eye, if that is lower than twice as much.
    fn light_overhead(&self, index: usize, height: f64) -> Option<[f32; MAX_STARS]> {
        let (frame, radii) = (self.frame, self.frame.radii(index));
        let eye = frame.orientation(index).inverse() * -frame.offset(index);
        let foot = eye / (eye / radii).length();
        (foot.distance(eye) < 2.0 * height).then_some(())?;
        let sensor = Sensor::on(frame.bodies[index].id, Part::Air, (foot + foot.normalize() * height).into());
        let (mut meter, mut light) = (LightMeter::new(frame.light_speed).ok()?, [0.0; MAX_STARS]);
        for (light, &star) in light.iter_mut().zip(&frame.stars) {
            *light = meter.light(&frame.bodies, frame.bodies[star].id, &[sensor]).ok()?[0][1] as f32;
        }
        Some(light)
    }

    /// `pixels` is the globe's radius on screen where it is nearest.
    fn add_maps(&self, draw: &mut Draw, index: usize, maps: &Arc<Maps>, pixels: f64) {
        let (frame, radius) = (self.frame, self.frame.radii(index).x);
        let cloud = maps.cloud_height.filter(|_| frame.clouds).unwrap_or(0.0) / radius;
        let rough = if maps.is_solid() { ((pixels as f32 - 300.0) / 600.0).clamp(0.0, 1.0) } else { 0.0 };
        // A texel is a whole town, which is no carpet of light to someone who stands in it.
        let aloft = ((draw.distance / radius - 1.005) / 0.03).clamp(0.0, 1.0) as f32;
        // Where the ground lies along the lattice, its craters stand in rows. Turned, that is at no pole.
        let askew = DMat3::from_rotation_z(0.5) * DMat3::from_rotation_x(0.62) * DMat3::from_rotation_y(0.37);
        let axes = DMat3::from_quat(frame.orientation(index)) * askew * LATTICE_PER_KM;
        let (lattice_origin, rest) = lattice_place(axes.transpose() * origin(frame, index));
        draw.material.colour = (frame.looks[index].reflectance / maps.mean).extend(0.0);
        draw.material.emission = (NIGHT_LIGHTS * aloft).extend(0.0);
        draw.material.globe = GlobeUniform {
            cloud_height: cloud as f32,
            sea: f32::from(maps.surface.has_seas()),
            hills: rough,
            regolith: maps.regolith(),
            detail_from_position: detail_from_position(frame, index),
            lattice_from_position: [0, 1, 2].map(|axis| axes.col(axis).extend(rest[axis]).as_vec4()),
            lattice_origin,
        };
        (draw.variant.textured, draw.variant.rough, draw.variant.cloudy) = (true, rough > 0.0, cloud > 0.0);
        draw.variant.littered = rough > 0.0 && maps.regolith() > 0.0;
        draw.map_request = Some(MapRequest::new(maps, radius, pixels));
    }

    /// Returns the shell that holds it, in radii.
    fn add_terrain(&mut self, draw: &mut Draw, index: usize, terrain: &Terrain) -> f64 {
        let (frame, radii, origin) = (self.frame, self.frame.radii(index), origin(self.frame, index));
        // From afar, the point under the eye stands in for it.
        let anchor = if origin == DVec3::ZERO { -frame.offset(index).normalize() * radii.x } else { origin };
        let shell = 1.0 + 1.01 * terrain.heights()[1].max(0.0) / radii.min_element();
        let dip = (2.0 * (terrain.heights()[1] - terrain.heights()[0]) / radii.x).sqrt() + 0.03;
        let uniform = &mut draw.material.terrain;
        uniform.anchor = (anchor - origin).as_vec3();
        uniform.shell = shell as f32;
        uniform.index = self.list.data.len() as u32;
        uniform.horizon_dip = dip as f32;
        self.list.data.extend(terrain.shader_data(frame.bodies[index].orientation, anchor.into(), 0));
        (draw.variant.terrain, draw.terrain) = (true, Some(terrain.clone()));
        shell
    }
}
