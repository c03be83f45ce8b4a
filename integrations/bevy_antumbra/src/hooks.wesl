
// Goes at the end of Bevy's `pbr_functions.wesl`. See `shader.rs`.

fn eclipsed_directional(light: u32, in: pbr_types::PbrInput) -> vec3<f32> {
    var share = vec3(1.0);
    @if(ECLIPSES) {
        let own = &view_bindings::lights.directional_lights[light];
        share = lookup::share_of(vec4((*own).direction_to_light, 0.0), (*own).color.rgb, in.world_position.xyz, in.N);
    }
    return share;
}

fn eclipsed_point(light: u32, in: pbr_types::PbrInput) -> vec3<f32> {
    var share = vec3(1.0);
    @if(ECLIPSES) {
        let own = &view_bindings::clustered_lights.data[light];
        let offset = (*own).position_radius.xyz - in.world_position.xyz;
        let full = (*own).color_inverse_square_range.rgb / dot(offset, offset);
        share = lookup::share_of(vec4((*own).position_radius.xyz, 1.0), full, in.world_position.xyz, in.N);
    }
    return share;
}

fn eclipsed_shine(in: pbr_types::PbrInput) -> vec3<f32> {
    var light = vec3(0.0);
    @if(ECLIPSES) {
        light = in.material.base_color.rgb * in.diffuse_occlusion * lookup::gathered_shine() / 3.14159265;
    }
    return light;
}
