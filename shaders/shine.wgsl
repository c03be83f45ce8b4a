
// Starlight that globes and rings reflect. It mirrors `src/shadow/shine/lobe.rs` and `map.rs`.

struct AntumbraLobe {
    toward: vec3<f32>,
    nearness: f32,
    colour: vec3<f32>,
    edge: f32,
    wide: vec3<f32>,
    closest: f32,
    narrow: vec3<f32>,
}

struct AntumbraShine {
    first: AntumbraLobe,
    second: AntumbraLobe,
}

fn antumbra_lobe(lobe: AntumbraLobe, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let offset = lobe.toward - position * lobe.nearness;
    let facing = dot(normal, offset);
    let across = vec2(dot(normal, lobe.wide), dot(normal, lobe.narrow));
    let width = dot(across, across) + 1e-12;
    let soft = max(width - facing * facing * lobe.edge, 0.0);
    let nearer = inverseSqrt(max(dot(offset, offset), lobe.closest));
    return lobe.colour * (0.5 * (facing + sqrt(facing * facing + soft * soft / width)) * nearer * nearer * nearer);
}

fn antumbra_shine(shine: AntumbraShine, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    return antumbra_lobe(shine.first, position, normal) + antumbra_lobe(shine.second, position, normal);
}

struct AntumbraShineMap {
    // w is the rings' inner radius, or 0 on a globe.
    pole: vec4<f32>,
    noon: vec4<f32>,
    colour: vec4<f32>,
}

struct AntumbraMapPlace {
    cell: u32,
    // Of the cell's four values.
    weights: vec4<f32>,
}

fn antumbra_map_place(map: AntumbraShineMap, position: vec3<f32>, normal: vec3<f32>) -> AntumbraMapPlace {
    let size = vec2(12.0, 32.0);
    let height = dot(position, map.pole.xyz);
    let nearness = inverseSqrt(max(dot(position, position) - height * height, 1e-30));
    let rise = dot(normal, map.pole.xyz);
    let north = select(rise, sign(rise) * map.pole.w * nearness, map.pole.w > 0.0);
    let day = sqrt(saturate(0.5 + 0.5 * dot(position, map.noon.xyz) * nearness));
    let at = clamp(vec2(day, 0.5 + 0.5 * north) * size, vec2(0.0), size - 1e-3);
    let part = fract(at);
    let across = vec2(1.0 - part.x, part.x);
    return AntumbraMapPlace(u32(at.y) * u32(size.x) + u32(at.x), vec4(across * (1.0 - part.y), across * part.y));
}
