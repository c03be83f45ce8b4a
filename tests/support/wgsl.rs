//! Checks of WGSL without a GPU, for the unit tests of both the library and the program.

use naga::back::{glsl, hlsl, msl, spv};

/// Validates a shader, and translates it to SPIR-V, MSL, HLSL and GLSL.
pub fn translate(source: &str) -> naga::Module {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info =
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default()).validate(&module).unwrap();
    assert!(!module.entry_points.is_empty());
    // Every word of these is zeroed by a store of its own, and lavapipe takes minutes to compile 7 KiB of them.
    let private = module.global_variables.iter().filter(|(_, global)| global.space == naga::AddressSpace::Private);
    assert!(private.map(|(_, global)| module.types[global.ty].inner.size(module.to_ctx())).sum::<u32>() <= 2048);
    spv::write_vec(&module, &info, &Default::default(), None).unwrap();
    let options = msl::Options { lang_version: (2, 1), ..Default::default() };
    let (_, translation) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(translation.entry_point_names.iter().all(Result::is_ok));
    let mut text = String::new();
    let reflection =
        hlsl::Writer::new(&mut text, &Default::default(), &Default::default()).write(&module, &info, None).unwrap();
    assert!(reflection.entry_point_names.iter().all(Result::is_ok));
    for entry in &module.entry_points {
        let options = glsl::Options { version: glsl::Version::new_gles(310), ..Default::default() };
        let pipeline =
            glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
        glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default()).unwrap().write().unwrap();
    }
    module
}

/// The offsets of a struct's members by name, and then its size.
pub fn layout(module: &naga::Module, name: &str) -> (Vec<(String, usize)>, usize) {
    // The linker puts the path of an imported struct before its name.
    let named = |own: &str| own == name || own.ends_with(&format!("_{name}"));
    let found = module.types.iter().find(|(_, found)| found.name.as_deref().is_some_and(named)).expect(name).1;
    let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
    (members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect(), *span as usize)
}

/// Holds a Rust struct's size and fields against those of its WGSL twin.
macro_rules! assert_mirrors {
    ($module:expr, $name:literal, $rust:ty { $($field:ident),* }) => {
        let fields = vec![$((stringify!($field).to_owned(), std::mem::offset_of!($rust, $field))),*];
        assert_eq!(wgsl::layout(&$module, $name), (fields, size_of::<$rust>()));
    };
}
pub(crate) use assert_mirrors;
