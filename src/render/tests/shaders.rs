//! Every shader validates and translates, and shares its structs with the Rust that fills them.

use crate::{
    render::{
        air::AirUniform,
        bake,
        depth_maps::LampUniform,
        draw::Draw,
        pins,
        pipelines::{Pass, Shadows, Variant},
        post, preview,
    },
    scene::look::Surface,
    wgsl::{self, assert_mirrors},
};

#[test]
fn the_scene_shaders_translate() {
    for pass in [Pass::Globe, Pass::Star, Pass::Rings, Pass::Ship, Pass::AirGlow, Pass::Floor] {
        for (shadows, on) in
            [(Shadows::Atlas, true), (Shadows::FlatAtlas, false), (Shadows::Overlap, true), (Shadows::Linear, false)]
        {
            let variant = Variant {
                pass,
                shadows,
                unrolled: usize::from(on),
                stars: 4,
                light_only: !on,
                textured: on,
                cloudy: on,
                airy: on,
                lamps: on,
                rough: on,
                self_shaded: on,
            };
            let module = wgsl::translate(&variant.source());
            assert_mirrors!(module, "Lamp", LampUniform { beam_from_position, position, light });
            assert_mirrors!(module, "Air", AirUniform { rayleigh, mie, mie_extinction, absorption, shape });
            assert_mirrors!(
                module,
                "Draw",
                Draw {
                    receiver,
                    projection,
                    world_from_local,
                    normal_from_local,
                    map_from_local,
                    quad,
                    screen,
                    eye,
                    origin,
                    colour,
                    surface,
                    fill_direction,
                    fill,
                    stars,
                    starlight,
                    runs,
                    casters,
                    lamps,
                    air
                }
            );
        }
    }
}

#[test]
fn the_other_shaders_translate() {
    wgsl::translate(&bake::source(Surface::Earth, true));
    wgsl::translate(preview::SHADER);
    assert_mirrors!(wgsl::translate(post::SHADER), "Post", post::Uniform { view_from_world, screen, exposure, discs });
    assert_mirrors!(
        wgsl::translate(&pins::source()),
        "Table",
        pins::Uniform {
            slice,
            clip_from_table,
            body_from_table,
            position_from_table,
            radii,
            texels,
            star,
            colour,
            pin,
            source,
            gradient
        }
    );
}
