//! Turns the scene into a list of draws for one camera. Every subtraction of positions happens here, in f64.

use std::sync::Arc;

use antumbra::{MAX_STARS, Part, ReceiverUniform};
use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec2, DVec3, UVec4, Vec3, Vec4};

use super::{
    Lighting, Mode,
    air::AirUniform,
    depth_maps::{DepthMaps, LampUniform},
    materials::Material,
    pipelines::{Pass, Shadows, Variant},
};
use crate::scene::{
    Index, Scene,
    camera::Eye,
    look::{Glow, LUMA, Reflectance},
    model::{Model, Vertex},
};

/// What a white surface in the camera's starlight is stored as. A 16-bit float then reaches from a star's disc down
/// to the eclipsed Moon.
pub const WHITE: f32 = 1024.0;
/// The night sky's light, as a share of the Sun's.
const STARLIGHT: f32 = 1.5e-8;
/// The Sun's flux at 1 au, where a star of magnitude 0 has 1.
const SUN_FLUX: f64 = 5e10;
/// Points are at least this bright, magnitude 5, so that a belt shows.
const FAINTEST: f32 = 0.01;

/// Mirrors `Draw` in `shaders/scene.wgsl`, which says what each field holds.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Draw {
    pub receiver: ReceiverUniform,
    pub projection: [Vec4; 3],
    pub world_from_local: [Vec4; 3],
    pub normal_from_local: [Vec4; 3],
    pub map_from_local: [Vec4; 3],
    pub quad: Vec4,
    pub screen: Vec4,
    pub eye: Vec4,
    pub origin: Vec4,
    pub colour: Vec4,
    pub surface: Vec4,
    pub fill_direction: Vec4,
    pub fill: Vec4,
    pub stars: [Vec4; MAX_STARS],
    pub starlight: [Vec4; MAX_STARS],
    pub runs: [UVec4; MAX_STARS],
    pub casters: [[f32; 4]; 12],
    pub lamps: [LampUniform; 2],
    pub air: AirUniform,
}

impl Draw {
    pub const SIZE: Option<wgpu::BufferSize> = wgpu::BufferSize::new(size_of::<Self>() as u64);
}

/// A matrix as WGSL lays it out.
pub fn columns(matrix: DMat3) -> [Vec4; 3] {
    [0, 1, 2].map(|index| matrix.col(index).extend(0.0).as_vec4())
}

#[derive(Clone)]
pub struct Item {
    pub variant: Variant,
    pub draw: Draw,
    pub material: Material,
    pub mesh: Option<Arc<Vec<Vertex>>>,
    /// From the eye, for drawing back to front.
    pub distance: f64,
    /// The rectangles of the picture outside which it needs no lookup.
    pub shaded: Option<Vec<[u32; 4]>>,
    /// For a quad, its rectangles in `data`. For a mesh in a depth map, its star.
    pub instances: std::ops::Range<u32>,
}

/// A star or a body that is smaller than a pixel. See `place_point` in `shaders/post.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Point {
    pub direction: Vec4,
    pub colour: Vec4,
}

#[derive(Default)]
pub struct DrawList {
    pub size: [u32; 2],
    pub light_only: bool,
    pub items: Vec<Item>,
    pub depth_maps: DepthMaps,
    /// Rectangles, ring steps, and the casters of the per-pixel loops.
    pub data: Vec<[f32; 4]>,
    pub points: Vec<Point>,
    /// See `Post::discs`.
    pub discs: Vec<Vec4>,
}

/// What the functions that make draws share.
pub struct Gather<'a> {
    pub scene: &'a Scene,
    pub eye: &'a Eye,
    pub lighting: &'a Lighting,
    pub list: &'a mut DrawList,
    /// Turns irradiance into stored values.
    pub scale: f64,
    /// Each star's run of `data` that holds every body, once `loop-all` has needed it.
    pub everyone: [Option<[u32; 2]>; MAX_STARS],
}

impl DrawList {
    pub fn gather(&mut self, scene: &Scene, eye: &Eye, lighting: &Lighting, light_only: bool) {
        (self.size, self.light_only) = (eye.size, light_only);
        self.items.clear();
        self.data.clear();
        self.points.clear();
        self.discs.clear();
        self.depth_maps = DepthMaps::default();
        let at_eye: f64 = scene.stars.iter().map(|&star| scene.irradiance(star, eye.position)).sum();
        let scale = f64::from(WHITE) / if at_eye > 0.0 { at_eye } else { 1.0 };
        let mut gather = Gather { scene, eye, lighting, list: self, scale, everyone: [None; MAX_STARS] };
        if lighting.mode == Mode::Floor {
            let mut item = gather.blank(Pass::Floor, 0.0);
            item.draw.quad = Vec4::new(0.0, 0.0, item.draw.screen.x, item.draw.screen.y);
            gather.list.items.push(item);
        } else {
            gather.bodies();
        }
        // Solids first, since the air and rings are blended over them.
        let layer =
            |item: &Item| -> u8 { u8::from(matches!(item.variant.pass, Pass::Rings | Pass::AirDim | Pass::AirGlow)) };
        self.items.sort_by(|a, b| layer(a).cmp(&layer(b)).then(b.distance.total_cmp(&a.distance)));
        self.items = std::mem::take(&mut self.items)
            .into_iter()
            .flat_map(|item| super::split::split(item, &mut self.data))
            .collect();
    }
}

impl Gather<'_> {
    fn bodies(&mut self) {
        let (scene, eye) = (self.scene, self.eye);
        self.choose_lamps();
        let (focal, extent) = (eye.focal(), eye.half_size() / eye.focal());
        let slant = (extent * extent + 1.0).map(f64::sqrt);
        let at_eye = |&star: &usize| -> (DVec3, f64) { (scene.position(star), scene.irradiance(star, eye.position)) };
        let brightest = scene.stars.iter().map(at_eye).max_by(|a, b| a.1.total_cmp(&b.1));
        for (&Index(index), reflectance) in &mut scene.world.query::<(&Index, &Reflectance)>() {
            let body = &scene.bodies[index];
            let (offset, radius) = (eye.to(scene, index), body.bound());
            let seen = eye.axes.transpose() * offset;
            if body.star.is_some() {
                self.star(index);
            }
            if radius == 0.0 || (seen.truncate().abs() - extent * seen.z).cmpgt(slant * radius).any() {
                continue;
            }
            if 2.0 * radius * focal < seen.z {
                if let Some((star, at_eye)) = brightest.filter(|_| body.star.is_none()) {
                    let (to_star, distance) = (star - scene.position(index), offset.length());
                    let phase = 0.5 - 0.5 * to_star.dot(offset) / (to_star.length() * distance);
                    let light = at_eye * star.distance_squared(eye.position) / to_star.length_squared();
                    let luma = reflectance.0.dot(LUMA).max(1e-6);
                    let flux = (SUN_FLUX * light * phase * phase * (radius / distance).powi(2)) as f32 * luma;
                    let direction = (offset / distance).as_vec3().extend(flux.clamp(FAINTEST, 1e4));
                    self.list.points.push(Point { direction, colour: (reflectance.0 / luma).extend(0.0) });
                }
                continue;
            }
            match scene.get::<Model>(index) {
                Some(model) => self.ship(index, &model, reflectance.0),
                None if body.star.is_none() && body.shape.bound() > 0.0 => {
                    self.globe(index, reflectance.0).unwrap_or_default()
                }
                None => {}
            }
            self.rings(index);
        }
        self.self_shadows();
    }

    pub fn blank(&self, pass: Pass, distance: f64) -> Item {
        let screen = (self.eye.half_size() * 2.0).extend(self.eye.focal()).extend(0.0).as_vec4();
        let variant = Variant { pass, light_only: self.list.light_only, ..Variant::default() };
        Item {
            variant,
            draw: Draw { screen, ..Draw::zeroed() },
            material: Material::default(),
            mesh: None,
            distance,
            shaded: None,
            instances: 0..1,
        }
    }

    /// A draw of one part of a body with its stars, shadows and lamps. `origin` counts from the body's centre.
    pub fn lit(&mut self, pass: Pass, index: usize, part: Part, origin: DVec3) -> Item {
        let (scene, centre) = (self.scene, self.eye.to(self.scene, index));
        let mut item = self.blank(pass, centre.length());
        let draw = &mut item.draw;
        draw.origin = (centre + origin).extend(0.0).as_vec4();
        draw.fill = Vec3::splat(STARLIGHT * WHITE).extend(0.0);
        (draw.stars, draw.starlight) = ([Vec4::X; MAX_STARS], [Vec4::W; MAX_STARS]);
        for (number, &star) in scene.stars.iter().enumerate().filter(|&(_, &star)| star != index) {
            let radius = scene.radii(star).x;
            let toward = scene.drawn_at(star, index) - scene.position(index) - origin;
            let distance = toward.length().max(radius);
            let colour =
                scene.get::<Glow>(star).filter(|_| !self.list.light_only).map_or(Vec3::ONE, |glow| glow.colour);
            let light = scene.irradiance(star, scene.position(index) + origin) * self.scale;
            draw.stars[number] = (toward.normalize_or(DVec3::X)).extend(1.0 / distance).as_vec4();
            draw.starlight[number] = (colour * light.min(1e30) as f32).extend((radius / distance) as f32);
        }
        item.variant.stars = scene.stars.len();
        match self.lighting.lookup(scene, index, part) {
            Some(receiver) => {
                let slices = self.lighting.last_plan().slices_of(0, index as u64, part);
                item.variant.shadows =
                    if slices.iter().all(|slice| slice.flat) { Shadows::FlatAtlas } else { Shadows::Atlas };
                item.shaded =
                    (!self.lighting.frozen).then(|| slices.iter().flat_map(|slice| slice.rectangles.clone()).collect());
                draw.receiver = receiver;
            }
            None => self.loops(&mut item, index, part, origin),
        }
        if part == Part::Solid && !self.list.light_only {
            item.variant.lamps = self.add_lamps(&mut item.draw, index, origin);
        }
        item
    }

    /// The pixels that hold a sphere, as two corners.
    pub fn quad(&self, centre: DVec3, radius: f64) -> Option<[DVec2; 2]> {
        let (seen, half) = (self.eye.axes.transpose() * centre, self.eye.half_size());
        // Along each axis the sphere is a circle, and lies between its two tangents.
        let span = |x: f64| -> [f64; 2] {
            let tangent = (x * x + seen.z * seen.z - radius * radius).sqrt();
            [-1.0, 1.0].map(|side: f64| {
                let ahead = seen.z * tangent - side * x * radius;
                if ahead > 0.0 {
                    (x * tangent + side * seen.z * radius) / ahead * self.eye.focal()
                } else {
                    side * f64::INFINITY
                }
            })
        };
        let ([left, right], [top, bottom]) = (span(seen.x), span(-seen.y));
        let low = (half + DVec2::new(left, top) - 1.0).floor().max(DVec2::ZERO);
        let high = (half + DVec2::new(right, bottom) + 1.0).ceil().min(half * 2.0);
        (seen.z > -radius && low.cmplt(high).all()).then_some([low, high])
    }
}

impl Draw {
    /// Covers a quad, in which each pixel's ray is `from_pixel` times (x, y, 1).
    pub fn cover(&mut self, [low, high]: [DVec2; 2], from_pixel: DMat3) {
        self.quad = Vec4::new(low.x as f32, low.y as f32, high.x as f32, high.y as f32);
        self.projection = columns(from_pixel * DMat3::from_translation(low));
    }
}
