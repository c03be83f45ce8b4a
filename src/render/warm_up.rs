//! Makes on another thread what flying through a scene will need, so that no frame has to.

use std::{collections::HashSet, sync::Arc};

use super::{
    draw::MapRequest,
    lighting::Lighting,
    renderer::Renderer,
    variant::{Pass, ShadowModule, Variant},
};
use crate::frame::{air::Air, look::Look, model::Model, render_frame::RenderFrame};

/// Every variant that a colour picture of these bodies can draw with the atlas, from anywhere.
pub fn foreseen_variants(frame: &RenderFrame) -> HashSet<Variant> {
    let lamps = frame.looks.iter().any(|look| look.lamps.is_some());
    let mut found = HashSet::from([Pass::Star, Pass::FromLamp].map(|pass| Variant { pass, ..Variant::default() }));
    for (look, body) in frame.looks.iter().zip(&frame.bodies) {
        let cloudy = look.maps.as_ref().is_some_and(|maps| maps.cloud_height.is_some());
        let (textured, airy) = (look.maps.is_some(), look.air.is_some());
        let flat = look
            .model
            .as_ref()
            .map_or(!airy && !cloudy && body.shape.as_terrain().is_none(), |model| model.sheet.is_some());
        for [shaded, sliced, lit, close] in (0..16).map(|bits| [1, 2, 4, 8].map(|bit| bits & bit > 0)) {
            let shadow = |flat: bool| -> ShadowModule {
                match (shaded, sliced) {
                    (true, _) => ShadowModule::atlas(flat && sliced),
                    (false, true) => ShadowModule::PAGED,
                    (false, false) => ShadowModule::NONE,
                }
            };
            let (stars, ringed) = (frame.stars.len(), body.rings.is_some() && look.is_globe());
            let plain = Variant { shadow: shadow(flat), stars, ringed, lamps: lamps && lit, ..Variant::default() };
            found.extend(look.rings.as_ref().map(|_| Variant {
                pass: Pass::Rings,
                shadow: shadow(true),
                lamps: false,
                rough: close,
                ..plain
            }));
            if look.is_globe() {
                let littered = close && look.maps.as_ref().is_some_and(|maps| maps.regolith() > 0.0);
                let detailed = Variant { textured, rough: textured && close, littered, cloudy, airy, ..plain };
                let mountainous = body.shape.as_terrain().map(|_| Variant { terrain: true, ..detailed });
                let airs = mountainous.into_iter().chain([detailed]).flat_map(Variant::of_air).filter(|_| airy);
                found.extend([plain, Variant { without_shine: true, ..plain }, detailed].into_iter().chain(airs));
                found.extend(mountainous.map(|mountainous| Variant { shadow: shadow(sliced), ..mountainous }));
            } else if look.model.is_some() {
                let mesh = Variant { pass: Pass::Ship, ..plain };
                let solid = look.model.as_ref().is_some_and(|model| model.solid);
                for (shadow, culled) in [shadow(false), ShadowModule::DIRECT, ShadowModule::ON_MESH]
                    .into_iter()
                    .chain([ShadowModule::TRACED, ShadowModule::UNFILTERED])
                    .flat_map(|shadow| [(shadow, false), (shadow, solid)])
                {
                    let submeshes = look.model.iter().flat_map(|model| model.geometry.submeshes.iter());
                    found.extend(submeshes.map(|submesh| Variant {
                        shadow,
                        culled,
                        textured: submesh.material.is_some(),
                        ..mesh
                    }));
                }
            }
        }
    }
    // A globe or its rings may get a radial slice wherever they may get pages.
    let radial = if frame.stars.len() == 1 { ShadowModule::RADIAL } else { ShadowModule::ANY };
    let may_be_radial =
        |variant: &&Variant| -> bool { variant.shadow == ShadowModule::PAGED && variant.pass != Pass::Ship };
    let radials: Vec<Variant> =
        found.iter().filter(may_be_radial).map(|&paged| Variant { shadow: radial, ..paged }).collect();
    found.extend(radials);
    found
}

impl Renderer {
    /// Starts on a scene's pipelines, air tables, meshes and small maps. From here on no frame waits for a wide map.
    pub fn warm_up(&mut self, frame: &RenderFrame, lighting: &Lighting) {
        let (gpu, materials) = (self.gpu.clone(), &mut self.scene_pass.materials);
        let map_request =
            |look: &Look| -> Option<MapRequest> { Some(MapRequest::new(look.maps.as_ref()?, look.radii.x, 0.0)) };
        materials.maps.foresee(frame.looks.iter().filter_map(map_request));
        materials.maps.patient = false;
        materials.detail(&gpu);
        // A page's one thread would stall on the rest, and its browser compiles in the background anyway.
        if cfg!(target_family = "wasm") {
            return;
        }
        let airs: Vec<(Arc<Air>, f64)> =
            frame.looks.iter().filter_map(|look| Some((look.air.clone()?, look.radii.x))).collect();
        let models: Vec<Model> = frame.looks.iter().filter_map(|look| look.model.clone()).collect();
        let shapes: Vec<antumbra::Shape> = frame.bodies.iter().map(|body| body.shape.clone()).collect();
        let (variants, painters) = (foreseen_variants(frame), lighting.atlas().map(antumbra::Atlas::warm_up));
        // It stops when the scene or the renderer goes, which takes the uploads along.
        let (uploads, pipelines) = (Arc::downgrade(&materials.uploads), self.scene_pass.pipelines.clone());
        self.workers.spawn(move || {
            painters.into_iter().for_each(|painters| painters());
            for (air, radius) in &airs {
                uploads.upgrade()?.air(&gpu, air, *radius);
            }
            for shape in &shapes {
                uploads.upgrade()?;
                shape.warm_up();
            }
            for model in &models {
                uploads.upgrade()?.mesh(&gpu, &model.geometry.vertices);
                for material in model.geometry.submeshes.iter().flat_map(|submesh| &submesh.material) {
                    uploads.upgrade()?.material(&gpu, material);
                }
            }
            for (variant, samples) in variants.into_iter().flat_map(|variant| [(variant, 1), (variant, 4)]) {
                let depth_only = variant.pass == Pass::FromLamp;
                uploads.upgrade()?;
                pipelines.get(&gpu, variant, if depth_only || models.is_empty() { 1 } else { samples });
            }
            Some(())
        });
    }
}
