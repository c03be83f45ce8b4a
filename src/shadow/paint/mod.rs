//! The GPU's part: the atlas, and the compute pass that paints tiles into it. The shaders are in `shaders/paint/`,
//! and for the `tracer` in `shaders/traced/`.

pub(crate) mod atlas;
mod batches;
pub(crate) mod chords;
mod compute;
pub(crate) mod content;
pub(crate) mod group;
pub(crate) mod list;
pub(crate) mod painter;
pub(crate) mod structs;
pub(crate) mod trace_list;
mod tracer;

/// A shader's constant.
#[cfg(test)]
fn constant(module: &naga::Module, name: &str) -> u32 {
    let (_, constant) = module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name)).unwrap();
    let naga::Expression::Literal(naga::Literal::U32(value)) = module.global_expressions[constant.init] else {
        panic!("{name} is no u32")
    };
    value
}
