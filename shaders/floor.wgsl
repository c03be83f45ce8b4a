
// The benchmark's floor: one texture sample and Lambert's law over the whole picture.

@fragment
fn floor_pass(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let at = pixel.xy / draw.screen.xy;
    let normal = normalize(vec3(at - 0.5, 1.0));
    return vec4(textureSampleLevel(detail_map, clamped, at, 0.0).rgb * max(dot(normal, vec3(0.36, 0.48, 0.8)), 0.0), 1.0);
}
