//! One twin for each standard material that a receiver wears, so that meshes which batched still do.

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

use crate::{gpu::Resources, plan::Eclipses, shader::FRAGMENT};

pub(crate) type Twin = ExtendedMaterial<StandardMaterial, Lookup>;

/// The bindings of `eclipse.wesl`, which are the same for every twin.
#[derive(Asset, TypePath, Clone)]
pub(crate) struct Lookup {}

impl MaterialExtension for Lookup {
    fn fragment_shader() -> ShaderRef {
        FRAGMENT.into()
    }
}

impl AsBindGroup for Lookup {
    type Data = ();
    type Param = Option<SRes<Resources>>;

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
        let Resources { atlas, table, keys } = resources.as_deref().ok_or(AsBindGroupError::RetryNextUpdate)?;
        output.binding_resources.extend([
            (100, UnpreparedBindingResource::TextureView(TextureViewDimension::D2Array, atlas.view().clone().into())),
            (101, UnpreparedBindingResource::Sampler(SamplerBindingType::Filtering, atlas.sampler().clone().into())),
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
pub(crate) struct Twins {
    by_plain: HashMap<AssetId<StandardMaterial>, Handle<Twin>>,
    /// The size of the table that they are bound to.
    capacity: u64,
}

#[derive(SystemParam)]
pub(crate) struct Tailor<'w> {
    twins: ResMut<'w, Twins>,
    plain: Res<'w, Assets<StandardMaterial>>,
    assets: ResMut<'w, Assets<Twin>>,
}

/// Bevy's deferred pass lights without materials, so a twin is always drawn forward.
fn twin_of(plain: &StandardMaterial) -> Twin {
    Twin {
        base: StandardMaterial { opaque_render_method: OpaqueRendererMethod::Forward, ..plain.clone() },
        extension: Lookup {},
    }
}

impl Tailor<'_> {
    /// `None` until the material has loaded.
    pub fn twin(&mut self, id: AssetId<StandardMaterial>) -> Option<Handle<Twin>> {
        let plain = self.plain.get(id)?;
        Some(self.twins.by_plain.entry(id).or_insert_with(|| self.assets.add(twin_of(plain))).clone())
    }
}

/// Keeps twins like their materials, and binds them anew when the table has outgrown its buffer.
pub(crate) fn follow(
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
    mut tailor: Tailor,
    eclipses: Res<Eclipses>,
) {
    let mut stale = Vec::new();
    for event in events.read() {
        match *event {
            AssetEvent::Modified { id } => stale.push(id),
            AssetEvent::Removed { id } => drop(tailor.twins.by_plain.remove(&id)),
            _ => {}
        }
    }
    if std::mem::replace(&mut tailor.twins.capacity, eclipses.capacity) != eclipses.capacity {
        stale.extend(tailor.twins.by_plain.keys());
    }
    for id in stale {
        if let Some((twin, plain)) = tailor.twins.by_plain.get(&id).zip(tailor.plain.get(id)) {
            tailor.assets.insert(twin, twin_of(plain)).ok();
        }
    }
}
