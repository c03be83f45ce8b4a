//! Draws of globes, their air, and stars. See `shaders/sphere.wgsl` for the space that they share.

use antumbra::Part;
use glam::{DMat3, DVec3, Vec3, Vec4};

use super::{
    air::AirUniform,
    draw::{Draw, Gather, Item, WHITE, columns},
    materials::Material,
    pipelines::{Pass, Variant},
};
use crate::scene::{
    Scene,
    air::Air,
    camera::Eye,
    look::{Glow, Maps, Surface},
    model::Model,
};

/// A star's disc is drawn no brighter than this many white surfaces, which a 16-bit float still holds.
const BRIGHTEST_DISC: f32 = 50.0;
/// The corona is drawn out to this many radii.
const CORONA: f64 = 6.0;

/// Where the positions of a body's solid part count from: the eye when it is close to a globe, else the centre.
pub fn origin(scene: &Scene, eye: &Eye, index: usize) -> DVec3 {
    let from_centre = -eye.to(scene, index);
    let close = from_centre.length() < 2.0 * scene.radii(index).x && scene.get::<Model>(index).is_none();
    if close { from_centre } else { DVec3::ZERO }
}

impl Gather<'_> {
    /// Aims a draw at an ellipsoid and whatever lies within `shell` times its radii. Fails from inside it.
    fn aim(&self, draw: &mut Draw, index: usize, radii: DVec3, shell: f64) -> Option<()> {
        let (centre, body_from_world) =
            (self.eye.to(self.scene, index), DMat3::from_quat(self.scene.orientation(index).inverse()));
        let unit_from_world = DMat3::from_diagonal(1.0 / radii) * body_from_world;
        let ahead = unit_from_world * centre;
        // An eye on the ground may be a rounding error below it.
        let clearance = Some(ahead.length_squared() - 1.0).filter(|&clearance| clearance > -1e-9)?.max(1e-10);
        let (x, y) = ahead.normalize().any_orthonormal_pair();
        let unit_from_local = DMat3::from_cols(x, y, ahead.normalize());
        let local_from_world = unit_from_local.transpose() * unit_from_world;
        draw.cover(
            self.quad(centre, radii.max_element() * shell)?,
            local_from_world * radii.x * self.eye.ray_from_pixel(),
        );
        draw.world_from_local = columns(body_from_world.transpose() * DMat3::from_diagonal(radii) * unit_from_local);
        draw.normal_from_local = columns(local_from_world.transpose() * radii.x);
        // Maps go by geodetic latitude, which is the normal's.
        draw.map_from_local = columns(DMat3::from_diagonal(radii.x / radii) * unit_from_local);
        let close = origin(self.scene, self.eye, index) != DVec3::ZERO;
        draw.eye = Vec4::new(ahead.length() as f32, clearance as f32, radii.x as f32, f32::from(close));
        Some(())
    }

    pub fn globe(&mut self, index: usize, reflectance: Vec3) -> Option<()> {
        let (scene, radii) = (self.scene, self.scene.radii(index));
        let mut item = self.lit(Pass::Globe, index, Part::Solid, origin(scene, self.eye, index));
        item.draw.colour = reflectance.extend(0.0);
        let pixels = radii.x * self.eye.focal() / (item.distance - radii.min_element()).max(1e-3 * radii.x);
        let detailed = !self.list.light_only && pixels > 2.0;
        if let Some(maps) = scene.get::<Maps>(index).filter(|_| detailed) {
            let (cloud, sea) = (maps.cloud_height.unwrap_or(0.0) / radii.x, maps.surface == Surface::Earth);
            let solid = !matches!(maps.surface, Surface::Bands | Surface::Plain) || maps.height.is_some();
            let rough = if solid { ((pixels as f32 - 300.0) / 600.0).clamp(0.0, 1.0) } else { 0.0 };
            item.draw.surface = Vec4::new(cloud as f32, f32::from(sea), rough, if solid && !sea { 0.6 } else { 0.0 });
            (item.variant.textured, item.variant.rough, item.variant.cloudy) = (true, rough > 0.0, cloud > 0.0);
            item.material = Material::painted(&maps, radii.x, pixels);
        }
        if let Some(air) = scene.get::<Air>(index).filter(|_| detailed) {
            (item.variant.airy, item.draw.air, item.material.air) =
                (true, AirUniform::new(&air, radii.x), Some((*air, radii.x)));
            let mut haze = item.clone();
            if self.aim(&mut haze.draw, index, radii, 1.0 + air.top() / radii.x).is_some() {
                let glow = Variant {
                    pass: Pass::AirGlow,
                    textured: false,
                    rough: false,
                    cloudy: false,
                    lamps: false,
                    ..haze.variant
                };
                let dim = Item { variant: Variant { pass: Pass::AirDim, ..Variant::default() }, ..haze.clone() };
                self.list.items.extend([dim, Item { variant: glow, ..haze }]);
            }
        }
        self.aim(&mut item.draw, index, radii, 1.0)?;
        self.list.items.push(item);
        Some(())
    }

    pub fn star(&mut self, index: usize) -> Option<()> {
        let (scene, eye) = (self.scene, self.eye);
        let (glow, law, centre) =
            (scene.get::<Glow>(index)?, scene.bodies[index].star?.limb_darkening, eye.to(scene, index));
        // A disc under a pixel would flicker, and its glare with it.
        let radii = scene.radii(index).max(DVec3::splat(if self.list.light_only {
            0.0
        } else {
            centre.length() / eye.focal()
        }));
        let radiance =
            (scene.irradiance(index, eye.position) * self.scale * centre.length_squared() / (radii.x * radii.x)) as f32;
        let shown = radiance.min(BRIGHTEST_DISC * WHITE);
        let mut item = self.blank(Pass::Star, centre.length());
        for (colour, mu) in item.draw.starlight.iter_mut().zip([1.0, 0.0]) {
            *colour = (glow.colour * DVec3::from(law.intensity(mu)).as_vec3() * shown).extend(0.0);
        }
        item.draw.fill = (glow.colour * (1e-6 * radiance).min(0.01 * shown)).extend(0.0);
        self.aim(&mut item.draw, index, radii, CORONA)?;
        self.list.items.push(item);
        let pixels = radii.x * eye.focal() / centre.dot(eye.axes.z_axis);
        self.list.discs.push(eye.project(centre)?.extend(pixels).as_vec3().extend(0.8 * shown / WHITE));
        Some(())
    }
}
