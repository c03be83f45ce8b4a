//! The renderer against the reference and against closed forms. Without an adapter these fail.

mod accuracy;
mod ahead;
mod air;
mod baselines;
mod faults;
mod files;
mod fleets;
mod hull;
mod look;
mod mixed;
mod motion;
mod near;
mod photographs;
mod real;
mod shaders;
mod shine;
mod terrain;

use glam::{DVec2, DVec3};
use hecs::Entity;
use image::Rgb32FImage;

use super::{gpu::Gpu, lighting::Lighting, renderer::Renderer};
use crate::{
    bench::{judge::judged_surface, mode::Mode},
    frame::{eye::Eye, render_frame::RenderFrame},
    scene::{
        pick::Hit,
        shot::Shot,
        tests::{fixture, parse},
        view::View,
        world::Scene,
    },
};

const SIZE: [u32; 2] = [256, 192];

/// A scene before a camera. Each picture goes on from the one before, as in the window.
struct Studio {
    scene: Scene,
    renderer: Renderer,
    lighting: Lighting,
    shot: Shot,
    frame: RenderFrame,
}

impl Studio {
    fn new(scene: Scene, mode: Mode) -> Self {
        let gpu = Gpu::shared();
        let view = scene.opening_view();
        let shot = Shot { time: scene.time, rig: view.rig(&scene), size: SIZE, light_only: true };
        let lighting = mode.lighting(&gpu, scene.settings).unwrap();
        let mut studio = Self { scene, renderer: Renderer::new(gpu), lighting, shot, frame: RenderFrame::default() };
        studio.show(&view);
        studio
    }

    fn of(name: &str) -> Self {
        Self::new(Scene::load(Some(&fixture(name))).unwrap(), Mode::Atlas)
    }

    /// The Sun 1 au along +X, and then these tables.
    fn sunlit(text: &str) -> Self {
        let sun = "[[body]]\nname = \"Sun\"\nradius_km = 695700\nposition_km = [\"1 au\", 0, 0]\nstar = {}\n";
        Self::new(parse(&format!("{sun}{text}")), Mode::Atlas)
    }

    fn show(&mut self, view: &View) {
        self.scene.advance(view.time.map_or(self.scene.epoch, |time| time.resolve(self.scene.epoch)));
        (self.shot.time, self.shot.rig) = (self.scene.time, view.rig(&self.scene));
    }

    fn set_mode(&mut self, mode: Mode) {
        self.lighting = mode.lighting(&self.renderer.gpu, self.scene.settings).unwrap();
    }

    fn picture(&mut self, light_only: bool) -> Rgb32FImage {
        self.scene.shoot(&Shot { light_only, ..self.shot }, &mut self.frame);
        let picture = self.renderer.linear_picture(&self.frame, &mut self.lighting, None).unwrap().into_rgb32f();
        assert!(picture.iter().all(|value| value.is_finite()));
        picture
    }

    fn light(&mut self) -> Rgb32FImage {
        self.picture(true)
    }

    /// Linear, with 1 for a white surface in full light.
    fn colour(&mut self) -> Rgb32FImage {
        self.picture(false)
    }

    /// As it is shown.
    fn developed(&mut self, stops: Option<f64>) -> image::RgbImage {
        self.scene.shoot(&Shot { light_only: false, ..self.shot }, &mut self.frame);
        let exposure = super::post::Exposure::at_once(stops);
        self.renderer
            .picture_later(&self.frame, &mut self.lighting, exposure, |_, _| ())
            .unwrap()
            .now()
            .unwrap()
            .into_rgb8()
    }

    fn eye(&self) -> Eye {
        self.shot.rig.eye(&self.scene, self.shot.size)
    }

    /// In the last picture.
    fn hit(&self, pixel: [u32; 2]) -> Option<Hit> {
        judged_surface(&self.scene, &self.frame, pixel)
    }

    /// Every pixel's surface and value.
    fn surfaces(&self, picture: &Rgb32FImage) -> Vec<(Hit, DVec3)> {
        let surface =
            |(x, y, value): (u32, u32, &image::Rgb<f32>)| Some((self.hit([x, y])?, value.0.map(f64::from).into()));
        picture.enumerate_pixels().filter_map(surface).collect()
    }
}

fn middle(picture: &Rgb32FImage) -> DVec3 {
    picture[(picture.width() / 2, picture.height() / 2)].0.map(f64::from).into()
}
