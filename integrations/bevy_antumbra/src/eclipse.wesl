// Goes at the end of a copy of Bevy's lighting, after antumbra's lookup and table. See `shader.rs`.

// It mirrors `Keys` in `plan.rs`.
struct EclipseKeys {
    counts: vec4<u32>,
    stars: array<vec4<f32>, 4>,
    cameras: array<array<vec4<f32>, 5>, 16>,
}

@group(constants::MATERIAL_BIND_GROUP) @binding(100) var antumbra_atlas: texture_2d_array<f32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(101) var antumbra_sampler: sampler;
@group(constants::MATERIAL_BIND_GROUP) @binding(102) var<storage> antumbra_table: array<vec4<u32>>;
@group(constants::MATERIAL_BIND_GROUP) @binding(103) var<uniform> eclipse_keys: EclipseKeys;

var<private> eclipse_tag: u32;
var<private> eclipse_camera: u32;
var<private> eclipse_normal: vec3<f32>;
// For each star, what globes and rings reflect of it onto the surface.
var<private> eclipse_shine: array<vec3<f32>, 4>;

// A material is not told its camera, so this takes the one that is most like the view.
fn matching_camera() -> u32 {
    let place = view_bindings::view.world_from_view;
    let lens = view_bindings::view.clip_from_view;
    let scale = vec4(lens[0].x, lens[1].y, (lens[2] + lens[3]).xy);
    var best = 0u;
    var least = 1e38;
    for (var camera = 0u; camera < eclipse_keys.counts.x && eclipse_keys.counts.x > 1u; camera++) {
        let key = eclipse_keys.cameras[camera];
        let apart = distance(key[0], place[3]) + distance(key[1], place[2]) + distance(key[2], place[0])
            + distance(key[3], scale) + distance(key[4], view_bindings::view.viewport);
        if apart < least {
            best = camera;
            least = apart;
        }
    }
    return best;
}

// The share that arrives of a light, by its direction or its position. Any but a star's arrives whole.
// `full` is its light there.
fn eclipse_of(light: vec4<f32>, full: vec3<f32>, position: vec4<f32>) -> vec3<f32> {
    for (var star = 0u; star < eclipse_keys.counts.y; star++) {
        if all(abs(eclipse_keys.stars[star] - light) <= 1e-6 * vec4(vec3(length(light.xyz)), 0.0)) {
            let from_camera = position.xyz - eclipse_keys.cameras[eclipse_camera][0].xyz;
            eclipse_shine[star] = full * antumbra_shine_on(eclipse_camera, eclipse_tag / 2u, eclipse_tag % 2u, star, from_camera, eclipse_normal);
            return antumbra_shadow_on(eclipse_camera, eclipse_tag / 2u, eclipse_tag % 2u, star, from_camera);
        }
    }
    return vec3(1.0);
}

fn directional_eclipse(light: u32, position: vec4<f32>) -> vec3<f32> {
    let own = &view_bindings::lights.directional_lights[light];
    return eclipse_of(vec4((*own).direction_to_light, 0.0), (*own).color.rgb, position);
}

fn point_eclipse(light: u32, position: vec4<f32>) -> vec3<f32> {
    let own = &view_bindings::clustered_lights.data[light];
    let offset = (*own).position_radius.xyz - position.xyz;
    return eclipse_of(vec4((*own).position_radius.xyz, 1.0), (*own).color_inverse_square_range.rgb / dot(offset, offset), position);
}

fn eclipsed_lighting(in: pbr_types::PbrInput, instance: u32) -> vec4<f32> {
    eclipse_tag = mesh_bindings::mesh[instance].tag;
    eclipse_camera = matching_camera();
    eclipse_normal = in.N;
    let direct = apply_pbr_lighting(in);
    let shine = eclipse_shine[0] + eclipse_shine[1] + eclipse_shine[2] + eclipse_shine[3];
    let reflected = in.material.base_color.rgb * in.diffuse_occlusion * shine * (view_bindings::view.exposure / 3.14159265);
    return direct + vec4(reflected, 0.0);
}
