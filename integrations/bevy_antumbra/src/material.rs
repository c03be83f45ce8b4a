//! Any material, with the bindings of `lookup.wesl` beside its own.
//!
//! `ExtendedMaterial` would do, but it cannot keep its base out of the deferred pass, which lights without materials.

use bevy::{
    ecs::system::{SystemParamItem, lifetimeless::SRes},
    material::OpaqueRendererMethod,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::{
        render_resource::{
            AsBindGroup, AsBindGroupError, BindGroupBuilder, BindGroupLayout, BindGroupLayoutEntry,
            RenderPipelineDescriptor, SamplerBindingType, ShaderStages, SpecializedMeshPipelineError,
            TextureSampleType, TextureViewDimension, UnpreparedBindingResource,
            binding_types::{sampler, texture_2d, texture_2d_array, uniform_buffer_sized},
        },
        renderer::RenderDevice,
    },
    shader::{ShaderDefVal, ShaderRef},
};

use crate::gpu::Bindings;

/// As in `lookup.wesl`. Extensions start at 100 by custom, and the first WebGPU allowed 640.
const FIRST_BINDING: u32 = 600;

#[derive(Asset, TypePath, Clone)]
pub(crate) struct Eclipsed<M: Material> {
    #[dependency]
    pub base: M,
    /// See `seats`.
    pub rank: u32,
}

impl<M: Material> AsBindGroup for Eclipsed<M> {
    type Data = (M::Data, u32);
    type Param = (M::Param, Option<SRes<Bindings>>);

    fn label() -> &'static str {
        "eclipsed material"
    }

    fn bind_group_data(&self) -> Self::Data {
        (self.base.bind_group_data(), self.rank)
    }

    fn build_bind_group(
        &self,
        layout: &BindGroupLayout,
        device: &RenderDevice,
        (own, bindings): &mut SystemParamItem<'_, '_, Self::Param>,
        _: bool,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        let bindings = bindings.as_deref().ok_or(AsBindGroupError::RetryNextUpdate)?;
        self.base.build_bind_group(layout, device, own, true, output)?;
        output.binding_resources.extend((FIRST_BINDING..).zip([
            UnpreparedBindingResource::TextureView(TextureViewDimension::D2Array, bindings.atlas_view.clone()),
            UnpreparedBindingResource::Sampler(SamplerBindingType::Filtering, bindings.sampler.clone()),
            UnpreparedBindingResource::TextureView(TextureViewDimension::D2, bindings.table_view.clone()),
            UnpreparedBindingResource::Buffer(bindings.keys.clone()),
        ]));
        Ok(())
    }

    fn bind_group_layout_entries(device: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        let kinds = [
            texture_2d_array(TextureSampleType::Float { filterable: true }),
            sampler(SamplerBindingType::Filtering),
            texture_2d(TextureSampleType::Uint),
            uniform_buffer_sized(false, None),
        ];
        let added = (FIRST_BINDING..).zip(kinds).map(|(binding, kind)| kind.build(binding, ShaderStages::FRAGMENT));
        M::bind_group_layout_entries(device, true).into_iter().chain(added).collect()
    }
}

macro_rules! as_base {
    ($($name:ident -> $kind:ty),*) => {$(
        fn $name() -> $kind {
            M::$name()
        }
    )*};
}

impl<M: Material> Material for Eclipsed<M> {
    as_base!(
        vertex_shader -> ShaderRef, fragment_shader -> ShaderRef,
        prepass_vertex_shader -> ShaderRef, prepass_fragment_shader -> ShaderRef,
        enable_prepass -> bool, enable_shadows -> bool, enable_oit -> bool
    );

    fn alpha_mode(&self) -> AlphaMode {
        self.base.alpha_mode()
    }

    fn opaque_render_method(&self) -> OpaqueRendererMethod {
        OpaqueRendererMethod::Forward
    }

    fn depth_bias(&self) -> f32 {
        self.base.depth_bias()
    }

    fn reads_view_transmission_texture(&self) -> bool {
        self.base.reads_view_transmission_texture()
    }

    fn specialize(
        pipeline: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        MaterialPipelineKey { mesh_key, bind_group_data: (bind_group_data, rank) }: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        M::specialize(pipeline, descriptor, layout, MaterialPipelineKey { mesh_key, bind_group_data })?;
        let is_prepass = descriptor.vertex.shader_defs.contains(&"PREPASS_PIPELINE".into());
        if let Some(fragment) = descriptor.fragment.as_mut().filter(|_| !is_prepass) {
            fragment.shader_defs.extend(["ECLIPSES".into(), ShaderDefVal::UInt("ECLIPSE_RANK".into(), rank)]);
        }
        Ok(())
    }
}
