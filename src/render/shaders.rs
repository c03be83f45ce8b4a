//! Links a shader from the WESL files that it imports.

use std::{borrow::Cow, sync::LazyLock};

use wesl::{ModulePath, ResolveError};

use super::gpu::Gpu;

macro_rules! files {
    ($($name:literal),*) => { &[$((concat!($name, ".wesl"), include_str!(concat!("../../shaders/", $name, ".wesl")))),*] };
}

/// The files under `shaders/`, by their paths there.
pub const FILES: &[(&str, &str)] = files![
    "air",
    "bake",
    "bench/floor",
    "bench/formulas",
    "bench/loops",
    "bench/march",
    "bench/shadow_map",
    "common/air_tables",
    "common/beam",
    "common/pbr",
    "common/flat_lookup",
    "common/mesh",
    "common/instance",
    "common/lamps",
    "common/lattice",
    "common/lighting",
    "common/maps",
    "common/material",
    "common/shine",
    "common/sphere",
    "common/view",
    "depth_maps",
    "globe",
    "ground/clouds",
    "ground/litter",
    "ground/mountains",
    "ground/surface",
    "pins",
    "post",
    "preview",
    "ring_grain",
    "rings",
    "shadow/atlas",
    "shadow/none",
    "ship",
    "star"
];

static TERRAIN: LazyLock<String> = LazyLock::new(|| {
    format!(
        "import package::common::view::data;{}@group(2) @binding(6) var<storage> levels: array<u32>;",
        antumbra::Terrain::WGSL
    )
});

/// A shader to link. Beside the files it may import `lookup` and `terrain`, which are the library's WGSL,
/// and these two modules.
#[derive(Clone, Copy)]
pub struct Linkage<'a> {
    /// The file with the entry points, without its ending.
    pub root: &'a str,
    /// The text of the module `variant`.
    pub constants: &'a str,
    /// The file that stands for the module `shadow`.
    pub shadow: &'a str,
    /// For `@if`, which can also leave out the fields of a struct.
    pub flags: [(&'a str, bool); 6],
    pub files: &'a [(&'a str, &'a str)],
}

impl<'a> Linkage<'a> {
    pub fn of(root: &'a str) -> Self {
        Self { root, constants: "", shadow: "shadow/none", flags: Default::default(), files: FILES }
    }

    /// A module's file name and text.
    pub fn file(&self, path: &ModulePath) -> Option<(&str, &str)> {
        let name = match &*path.components.join("/") {
            "variant" => return Some(("(the variant's constants)", self.constants)),
            "lookup" => return Some(("lookup.wgsl", antumbra::WGSL)),
            "terrain" => return Some(("terrain.wgsl", &TERRAIN)),
            "shadow" => format!("{}.wesl", self.shadow),
            name => format!("{name}.wesl"),
        };
        self.files.iter().copied().find(|file| file.0 == name)
    }

    /// Plain WGSL, or a message with the file and the line.
    pub fn link(&self) -> std::result::Result<wesl::CompileResult, String> {
        let root =
            ModulePath::new(wesl::syntax::PathOrigin::Absolute, self.root.split('/').map(String::from).collect());
        wesl::Wesl::new("")
            .set_custom_resolver(self)
            .set_features(self.flags)
            .compile(&root)
            .map_err(|error| error.to_string())
    }
}

impl wesl::Resolver for Linkage<'_> {
    fn resolve_source(&self, path: &ModulePath) -> std::result::Result<Cow<'_, str>, ResolveError> {
        let missing = || -> ResolveError { ResolveError::ModuleNotFound(path.clone(), "it is not in `FILES`".into()) };
        self.file(path).map(|(_, text)| text.into()).ok_or_else(missing)
    }

    fn display_name(&self, path: &ModulePath) -> Option<String> {
        self.file(path).map(|(name, _)| format!("shaders/{name}"))
    }
}

impl Gpu {
    pub fn shader(&self, linkage: Linkage) -> wgpu::ShaderModule {
        let text =
            linkage.link().map(|linked| linked.to_string()).map_err(|message| self.report(message)).unwrap_or_default();
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(linkage.root),
            source: wgpu::ShaderSource::Wgsl(text.into()),
        })
    }
}
