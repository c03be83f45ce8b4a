//! Every shader links, validates and translates, and shares its structs with the Rust that fills them.

use crate::{
    bench::loops::CastersBlock,
    frame::look::Surface,
    render::{
        bake::bake_constants,
        blocks::{
            AirUniform, GlobeUniform, InstanceBlock, LightingBlock, MaterialBlock, MeshUniform, RingUniform,
            StarUniform, TerrainUniform, ViewBlock,
        },
        pins::PinUniform,
        post::PostUniform,
        shaders::{FILES, Linkage},
        variant::{Pass, ShadowModule, Variant},
    },
    wgsl::{self, assert_mirrors},
};

/// The file and the line of the declaration that holds a byte of the linked text.
fn locate(linkage: &Linkage, linked: &wesl::CompileResult, text: &str, byte: usize) -> String {
    let declared = |line: &str| {
        let rest = ["fn ", "struct ", "const "].iter().find_map(|start| line.strip_prefix(start))?;
        rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().map(String::from)
    };
    let name = text[..byte].lines().rev().find_map(declared).unwrap();
    let root: wesl::ModulePath = format!("package::{}", linkage.root.replace('/', "::")).parse().unwrap();
    let (path, name) = wesl::SourceMap::get_decl(linked.sourcemap.as_ref().unwrap(), &name).unwrap_or((&root, &name));
    let (file, source) = linkage.file(path).unwrap();
    format!("shaders/{file}:{}", source.lines().position(|line| declared(line).as_deref() == Some(name)).unwrap() + 1)
}

/// The linker finds faults of syntax and names. Those of types come from naga, which sees only the linked text.
fn check(linkage: Linkage) -> std::result::Result<String, String> {
    let linked = linkage.link()?;
    let text = linked.to_string();
    let fail = |at: Option<naga::SourceLocation>, message: String| {
        format!(
            "{}: {message}",
            locate(&linkage, &linked, &text, at.map_or(text.len(), |at| (at.offset + at.length) as usize))
        )
    };
    let module = naga::front::wgsl::parse_str(&text)
        .map_err(|error| fail(error.location(&text), error.emit_to_string(&text)))?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    validator.validate(&module).map_err(|error| fail(error.location(&text), error.emit_to_string(&text)))?;
    Ok(text)
}

fn translate(linkage: Linkage) -> naga::Module {
    wgsl::translate(&check(linkage).unwrap_or_else(|message| panic!("{message}")))
}

#[test]
fn the_scene_shaders_translate() {
    let loops = [0, 1, 8, 12, 16, 20, 24, 25].map(|option| ShadowModule("bench/loops", option));
    let shadows = [ShadowModule::NONE, ShadowModule::DIRECT, ShadowModule::atlas(false), ShadowModule::atlas(true)];
    let others = [
        ShadowModule("bench/march", 0),
        ShadowModule::PAGED,
        ShadowModule::ON_MESH,
        ShadowModule::TRACED,
        ShadowModule::UNFILTERED,
        ShadowModule::ANY,
    ];
    for (shadow, on) in shadows.into_iter().chain(loops).chain(others).zip([false, true].into_iter().cycle()) {
        for pass in [Pass::Star, Pass::Rings, Pass::Ship, Pass::AirGlow, Pass::FromLamp, Pass::Globe] {
            let variant = Variant {
                pass,
                shadow,
                stars: 4,
                light_only: !on,
                shine_only: !on,
                ringed: on,
                without_shine: !on,
                littered: on,
                textured: on,
                cloudy: on,
                airy: on,
                terrain: true,
                lamps: on,
                rough: on,
                culled: on,
            };
            let module = translate(variant.linkage(&variant.constants()));
            if pass == Pass::Ship {
                assert_mirrors!(module, "Camera", ViewBlock { screen, view_from_world });
            }
            if pass != Pass::Globe {
                continue;
            }
            assert_mirrors!(
                module,
                "Lighting",
                LightingBlock {
                    origin,
                    centred_origin,
                    stars,
                    starlight,
                    depth_layers,
                    shine,
                    shine_maps,
                    shine_cells,
                    first_lamp
                }
            );
            assert_mirrors!(
                module,
                "Air",
                AirUniform {
                    rayleigh,
                    rayleigh_height,
                    mie,
                    mie_height,
                    mie_extinction,
                    absorption_height,
                    absorption,
                    absorption_width,
                    top,
                    mie_asymmetry,
                    overhead
                }
            );
            assert_mirrors!(
                module,
                "GlobeMaterial",
                GlobeUniform {
                    cloud_height,
                    sea,
                    hills,
                    regolith,
                    detail_from_position,
                    lattice_from_position,
                    lattice_origin
                }
            );
            assert_mirrors!(module, "TerrainMaterial", TerrainUniform { anchor, shell, index, horizon_dip });
            assert_mirrors!(module, "StarMaterial", StarUniform { rim_colour, corona_colour, occluder });
            assert_mirrors!(
                module,
                "RingMaterial",
                RingUniform { first_step, end_step, origin, grain_origin, grain_rest }
            );
            assert_mirrors!(module, "MeshMaterial", MeshUniform { metal, roughness, bump, wrap });
            assert_mirrors!(
                module,
                "Material",
                MaterialBlock { colour, emission, globe, air, terrain, star, rings, mesh }
            );
            assert_mirrors!(
                module,
                "Instance",
                InstanceBlock {
                    projection,
                    world_from_local,
                    normal_from_local,
                    map_from_local,
                    quad,
                    eye,
                    km_per_unit,
                    eye_distance,
                    eye_power,
                    origin_at_eye
                }
            );
            if shadow.0.starts_with("bench/loops") {
                assert_mirrors!(module, "Casters", CastersBlock { runs, texels, unrolled });
            }
        }
    }
}

#[test]
fn the_other_shaders_translate() {
    translate(Linkage { constants: &bake_constants(Surface::Earth, true), ..Linkage::of("bake") });
    translate(Linkage::of("preview"));
    let shadow_map = Variant { pass: Pass::Ship, shadow: ShadowModule::SHADOW_MAP, stars: 2, ..Variant::default() };
    translate(shadow_map.linkage(&shadow_map.constants()));
    translate(Linkage::of("bench/floor"));
    assert_mirrors!(
        translate(Linkage::of("post")),
        "Post",
        PostUniform { view_from_world, screen, exposure, discs, beads }
    );
    assert_mirrors!(
        translate(Linkage::of("pins")),
        "Table",
        PinUniform {
            slice,
            clip_from_table,
            body_from_table,
            position_from_table,
            radii,
            mesh_scale,
            toward_star,
            kept,
            colour,
            has_map,
            pin_sides,
            pin_top,
            pin_height,
            pins_across,
            source,
            is_flat,
            texels,
            gradient
        }
    );
}

#[test]
fn a_fault_in_an_imported_shader_names_its_file_and_line() {
    let (name, text) = *FILES.iter().find(|file| file.0 == "common/sphere.wesl").unwrap();
    let line_of = |words: &str| text.lines().position(|line| line.contains(words)).unwrap() + 1;
    let own = line_of("max(square, 0.0)");
    for (fault, line) in
        [("max(square 0.0)", own), ("max(sqare, 0.0)", own), ("max(ray, 0.0)", line_of("fn hit_shell"))]
    {
        let (broken, variant) = (text.replace("max(square, 0.0)", fault), Variant::default());
        let files = [&[(name, &*broken)], FILES].concat();
        let message = check(Linkage { files: &files, ..variant.linkage(&variant.constants()) }).unwrap_err();
        assert!(message.contains(&format!("shaders/{name}:{line}")), "{message}");
    }
}

/// Browsers refuse them, and Metal leaves the result open.
#[test]
fn no_smoothstep_has_its_edges_reversed() {
    let calls = FILES.iter().flat_map(|(name, text)| text.split("smoothstep(").skip(1).map(move |call| (name, call)));
    let mut checked = 0;
    for (name, call) in calls {
        if let [Ok(low), Ok(high)] =
            call.split(',').take(2).map(|edge| edge.trim().parse::<f64>()).collect::<Vec<_>>()[..]
        {
            assert!(low < high, "{name}: smoothstep({low}, {high}");
            checked += 1;
        }
    }
    assert!(checked > 10);
}
