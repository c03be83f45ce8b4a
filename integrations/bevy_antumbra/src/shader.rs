//! Derives the eclipsed materials' shader from Bevy's own as the game starts, so that it has all of its features.
//!
//! Bevy has no hook for one light's share. So a copy of its lighting multiplies each light by `eclipse.wesl`'s answer.

use bevy::{asset::uuid_handle, prelude::*};

pub(crate) const FRAGMENT: Handle<Shader> = uuid_handle!("6f1d6c2e-3b7a-4f0e-9c55-a7e1c0d2b9f4");
const LIGHTING: Handle<Shader> = uuid_handle!("0b9c7a51-84de-4c1b-a3f6-52e9d07c618a");
/// The copies stand beside the originals, whose imports count from there.
const FOLDER: &str = "embedded://bevy_pbr/render";

/// Bevy's fragment shader and its lighting, until they have loaded.
#[derive(Resource)]
pub(crate) struct Originals(Option<[Handle<Shader>; 2]>);

impl FromWorld for Originals {
    fn from_world(world: &mut World) -> Self {
        Self(Some(["pbr", "pbr_functions"].map(|name| world.load_asset(format!("{FOLDER}/{name}.wesl")))))
    }
}

/// Fails with the first text that is not there.
fn replaced<'a>(source: &str, changes: &[(&'a str, &str)]) -> Result<String, &'a str> {
    changes
        .iter()
        .try_fold(source.to_owned(), |text, &(old, new)| text.contains(old).then(|| text.replace(old, new)).ok_or(old))
}

fn copies(fragment: &str, lighting: &str) -> Result<[String; 2], &'static str> {
    let fragment =
        replaced(fragment, &[("apply_pbr_lighting(pbr_input)", "eclipsed_lighting(pbr_input, in.instance_index)")])?;
    let lighting = replaced(
        lighting,
        &[
            (
                "lighting::directional_light(i,",
                "directional_eclipse(i, in.world_position) * lighting::directional_light(i,",
            ),
            (
                "lighting::point_light(light_id,",
                "point_eclipse(light_id, in.world_position) * lighting::point_light(light_id,",
            ),
        ],
    )?;
    Ok([
        format!("import package::render::eclipsed_functions::eclipsed_lighting;\n{fragment}"),
        [
            "import package::render::mesh_bindings;\n",
            &lighting,
            antumbra::WGSL,
            antumbra::TABLE_WGSL,
            include_str!("eclipse.wesl"),
        ]
        .concat(),
    ])
}

pub(crate) fn derive(mut originals: ResMut<Originals>, mut shaders: ResMut<Assets<Shader>>) {
    let Some([fragment, lighting]) = &originals.0 else { return };
    let Some((fragment, lighting)) = shaders.get(fragment).zip(shaders.get(lighting)) else { return };
    let made = copies(fragment.source.as_str(), lighting.source.as_str()).map(|[fragment, lighting]| {
        [(FRAGMENT, fragment, "eclipsed"), (LIGHTING, lighting, "eclipsed_functions")]
            .map(|(handle, text, name)| (handle, Shader::from_wesl(text, format!("{FOLDER}/{name}.wesl"))))
            .to_vec()
    });
    let made = made.unwrap_or_else(|missing| {
        error!("there are no eclipses, since this version of Bevy's shaders lacks `{missing}`");
        vec![(FRAGMENT, Shader::from_wesl(fragment.source.as_str().to_owned(), format!("{FOLDER}/eclipsed.wesl")))]
    });
    made.into_iter().for_each(|(handle, shader)| drop(shaders.insert(&handle, shader)));
    originals.0 = None;
}
