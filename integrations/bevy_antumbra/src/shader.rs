//! Adds the modules `eclipse` and `lookup`, and has Bevy's lighting call the second.
//!
//! Bevy has no hook for one light's share, so a few lines are added to two of its shaders as the game starts. They count
//! only under the definition `ECLIPSES`, which only eclipsed materials have.

use antumbra::Error;
use bevy::{asset::uuid_handle, prelude::*};

use crate::plan::Eclipses;

const MODULE: Handle<Shader> = uuid_handle!("6f1d6c2e-3b7a-4f0e-9c55-a7e1c0d2b9f4");
const LOOKUP: Handle<Shader> = uuid_handle!("0b9c7a51-84de-4c1b-a3f6-52e9d07c618a");
const IMPORT: &str = "@if(ECLIPSES) import bevy_antumbra::lookup;\n";

/// One of Bevy's shaders. Each change is a text, what takes its place, and the error if it is not there.
struct Patch {
    path: &'static str,
    changes: &'static [(&'static str, &'static str, &'static str)],
    tail: &'static str,
}

macro_rules! patch {
    ($name:literal, $tail:expr, $($old:literal => $new:literal),*) => {
        Patch {
            path: concat!("embedded://bevy_pbr/render/", $name),
            changes: &[$(($old, $new, concat!(
                "Bevy's ", $name, " lacks `", $old, "`. This plugin is for Bevy 0.20, and another may have replaced that shader"
            ))),*],
            tail: $tail,
        }
    };
}

const PATCHES: [Patch; 2] = [
    patch!(
        "pbr_fragment.wesl",
        "",
        "pbr_input.is_orthographic = view" => "@if(ECLIPSES) lookup::enter(in.instance_index);\npbr_input.is_orthographic = view"
    ),
    patch!(
        "pbr_functions.wesl",
        include_str!("hooks.wesl"),
        "lighting::directional_light(i," => "eclipsed_directional(i, in) * lighting::directional_light(i,",
        "lighting::point_light(light_id," => "eclipsed_point(light_id, in) * lighting::point_light(light_id,",
        "var indirect_light = vec3(0.0f);" => "var indirect_light = eclipsed_shine(in);"
    ),
];

impl Patch {
    fn apply(&self, source: &str) -> Result<String, &'static str> {
        let change =
            |text: String, &(old, new, error)| text.contains::<&str>(old).then(|| text.replace(old, new)).ok_or(error);
        Ok([IMPORT, &self.changes.iter().try_fold(source.to_owned(), change)?, self.tail].concat())
    }
}

/// Bevy's shaders, until they have loaded.
#[derive(Resource)]
struct Originals([Handle<Shader>; 2]);

pub(crate) fn add(app: &mut App) {
    let Some(mut shaders) = app.world_mut().get_resource_mut::<Assets<Shader>>() else { return };
    // WebGL2 has no storage buffers, so the table is a texture.
    let table = antumbra::TABLE_WGSL.replace("antumbra_table[address]", "table_texel(address)");
    let lookup = [include_str!("lookup.wesl"), antumbra::WGSL, &table].concat();
    shaders.insert(&LOOKUP, Shader::from_wesl(lookup, "embedded://bevy_antumbra/lookup.wesl")).ok();
    shaders
        .insert(&MODULE, Shader::from_wesl(include_str!("eclipse.wesl"), "embedded://bevy_antumbra/eclipse.wesl"))
        .ok();
    let originals = Originals(PATCHES.map(|patch| app.world().load_asset(patch.path)));
    app.insert_resource(originals).add_systems(PreUpdate, patch.run_if(resource_exists::<Originals>));
}

fn patch(
    mut commands: Commands,
    originals: Res<Originals>,
    mut shaders: ResMut<Assets<Shader>>,
    mut eclipses: ResMut<Eclipses>,
) {
    let [Some(first), Some(second)] = originals.0.each_ref().map(|handle| shaders.get(handle)) else { return };
    let patched = |(patch, old): (&Patch, &Shader)| -> Result<Shader, &'static str> {
        let new = Shader::from_wesl(patch.apply(old.source.as_str())?, patch.path);
        Ok(Shader { shader_defs: old.shader_defs.clone(), ..new })
    };
    match PATCHES.iter().zip([first, second]).map(patched).collect::<Result<Vec<Shader>, _>>() {
        Ok(new) => originals.0.iter().zip(new).for_each(|(handle, shader)| drop(shaders.insert(handle, shader))),
        Err(cause) => {
            error!("standard materials get no eclipses: {cause}");
            eclipses.shader_error = Some(Error::Value(cause));
        }
    }
    commands.remove_resource::<Originals>();
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_patch_that_fails_names_the_shader_and_the_missing_text() {
        let error = super::PATCHES[1].apply("lighting::directional_light(i, input)").unwrap_err();
        assert!(error.contains("pbr_functions.wesl lacks `lighting::point_light(light_id,`"), "{error}");
    }
}
