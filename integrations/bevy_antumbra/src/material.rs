//! One extended copy of each standard material that a receiver uses, so that meshes which batched still do.

use std::collections::HashMap;

use bevy::{
    ecs::system::{SystemParam, SystemParamItem, lifetimeless::SRes},
    material::OpaqueRendererMethod,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::{
        render_resource::{
            AsBindGroup, AsBindGroupError, BindGroupBuilder, BindGroupLayout, BindGroupLayoutEntry, SamplerBindingType,
            ShaderStages, TextureSampleType, TextureViewDimension, UnpreparedBindingResource,
            binding_types::{sampler, storage_buffer_read_only_sized, texture_2d_array, uniform_buffer_sized},
        },
        renderer::RenderDevice,
    },
    shader::ShaderRef,
};

use crate::{gpu::Bindings, plan::Eclipses, shader::FRAGMENT};

pub(crate) type Extended = ExtendedMaterial<StandardMaterial, Lookup>;

/// The bindings of `eclipse.wesl`, which are the same for every copy.
#[derive(Asset, TypePath, Clone)]
pub(crate) struct Lookup {}

impl MaterialExtension for Lookup {
    fn fragment_shader() -> ShaderRef {
        FRAGMENT.into()
    }
}

impl AsBindGroup for Lookup {
    type Data = ();
    type Param = Option<SRes<Bindings>>;

    fn label() -> &'static str {
        "eclipsed material"
    }

    fn bind_group_data(&self) {}

    fn build_bind_group(
        &self,
        _: &BindGroupLayout,
        _: &RenderDevice,
        resources: &mut SystemParamItem<'_, '_, Self::Param>,
        _: bool,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        let Bindings { atlas, sampler, table, keys } = resources.as_deref().ok_or(AsBindGroupError::RetryNextUpdate)?;
        output.binding_resources.extend([
            (100, UnpreparedBindingResource::TextureView(TextureViewDimension::D2Array, atlas.clone())),
            (101, UnpreparedBindingResource::Sampler(SamplerBindingType::Filtering, sampler.clone())),
            (102, UnpreparedBindingResource::Buffer(table.clone())),
            (103, UnpreparedBindingResource::Buffer(keys.clone())),
        ]);
        Ok(())
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        vec![
            texture_2d_array(TextureSampleType::Float { filterable: true }).build(100, ShaderStages::FRAGMENT),
            sampler(SamplerBindingType::Filtering).build(101, ShaderStages::FRAGMENT),
            storage_buffer_read_only_sized(false, None).build(102, ShaderStages::FRAGMENT),
            uniform_buffer_sized(false, None).build(103, ShaderStages::FRAGMENT),
        ]
    }
}

#[derive(Resource, Default)]
pub(crate) struct ExtendedCopies {
    by_plain: HashMap<AssetId<StandardMaterial>, Handle<Extended>>,
    /// The size of the table that they are bound to.
    table_size: u64,
}

#[derive(SystemParam)]
pub(crate) struct Materials<'w> {
    copies: ResMut<'w, ExtendedCopies>,
    plain: Res<'w, Assets<StandardMaterial>>,
    assets: ResMut<'w, Assets<Extended>>,
}

/// Bevy's deferred pass lights without materials, so a copy is always drawn forward.
fn extend(plain: &StandardMaterial) -> Extended {
    Extended {
        base: StandardMaterial { opaque_render_method: OpaqueRendererMethod::Forward, ..plain.clone() },
        extension: Lookup {},
    }
}

impl Materials<'_> {
    /// `None` until the material has loaded.
    pub fn extended(&mut self, id: AssetId<StandardMaterial>) -> Option<Handle<Extended>> {
        let plain = self.plain.get(id)?;
        Some(self.copies.by_plain.entry(id).or_insert_with(|| self.assets.add(extend(plain))).clone())
    }
}

/// Keeps the copies like their materials, and binds them anew when the table has outgrown its buffer.
pub(crate) fn update_copies(
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
    mut materials: Materials,
    mut eclipses: ResMut<Eclipses>,
) {
    let mut stale = Vec::new();
    for event in events.read() {
        match *event {
            AssetEvent::Modified { id } => stale.push(id),
            AssetEvent::Removed { id } => drop(materials.copies.by_plain.remove(&id)),
            _ => {}
        }
    }
    let table_size = eclipses.table().map_or(0, |table| table.buffer().size());
    if std::mem::replace(&mut materials.copies.table_size, table_size) != table_size {
        stale.extend(materials.copies.by_plain.keys());
    }
    for id in stale {
        if let Some((extended, plain)) = materials.copies.by_plain.get(&id).zip(materials.plain.get(id)) {
            materials.assets.insert(extended, extend(plain)).ok();
        }
    }
}
