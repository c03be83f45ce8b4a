//! Eclipse shadows for Bevy, with true penumbras, from [`antumbra`]'s shadow atlas.
//!
//! Add [`EclipsePlugin`], and put a [`Celestial`] on stars, casters and receivers:
//!
//! ```no_run
//! # use bevy::prelude::*;
//! # use bevy_antumbra::{Celestial, EclipsePlugin};
//! App::new().add_plugins((DefaultPlugins, EclipsePlugin::default())).add_systems(Startup, setup).run();
//!
//! fn setup(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<StandardMaterial>>) {
//!     commands.spawn((Camera3d::default(), Transform::from_xyz(2.0, 1.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y)));
//!     commands.spawn((DirectionalLight::default(), Celestial::sun(0.04)));
//!     for (radius, z) in [(1.0, 0.0), (0.2, 2.5)] {
//!         let ball = (Mesh3d(meshes.add(Sphere::new(radius))), MeshMaterial3d(materials.add(Color::WHITE)));
//!         commands.spawn((ball, Transform::from_xyz(0.0, 0.0, z), Celestial::globe(radius.into())));
//!     }
//! }
//! ```
//!
//! Only a star's direct light is dimmed. Lamps, ambient light and emission stay as they are. A globe
//! [with an albedo](Celestial::with_albedo) also lights other bodies. For a material of your own, add its
//! [`EclipsedMaterialPlugin`].

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod assign;
mod components;
mod copies;
mod gpu;
mod material;
mod motion;
mod plan;
mod seats;
mod shader;

pub use antumbra;
use antumbra::Settings;
use bevy::{
    asset::AssetEventSystems,
    camera::{CameraUpdateSystems, visibility::VisibilitySystems},
    prelude::*,
};
pub use components::{Celestial, Position, RingMesh};
pub use copies::EclipsedMaterialPlugin;
pub use plan::{EclipseSystems, Eclipses};

/// Gives every mesh of a [`Celestial`] its eclipses. Add it after Bevy's own plugins.
#[derive(Default)]
#[non_exhaustive]
pub struct EclipsePlugin {
    /// The atlas's memory, the error budget and the speed of light.
    pub settings: Settings,
}

impl EclipsePlugin {
    /// The plugin with other settings than the default.
    pub fn new(settings: Settings) -> Self {
        Self { settings }
    }
}

impl Plugin for EclipsePlugin {
    fn build(&self, app: &mut App) {
        let eclipses = match Eclipses::new(self.settings) {
            Ok(eclipses) => eclipses,
            Err(error) => return error!("there are no eclipses, since their settings are wrong: {error}"),
        };
        gpu::add(app);
        shader::add(app);
        app.insert_resource(eclipses).init_resource::<seats::Seats>();
        app.add_plugins(EclipsedMaterialPlugin::<StandardMaterial>::default());
        let systems = (assign::assign, plan::plan)
            .chain()
            .after(TransformSystems::Propagate)
            .after(CameraUpdateSystems)
            .after(VisibilitySystems::VisibilityPropagate);
        app.add_systems(PostUpdate, systems.in_set(EclipseSystems).before(AssetEventSystems));
    }
}
