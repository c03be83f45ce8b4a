
// Where a texel's ray meets the receiver's mesh. See `src/shadow/surface/mesh.rs`.

// A face counts this many texels past its rim: filtering reads √2 away, and the mesh may turn a little.
const FACE_REACH = 2.0;
const NO_DEPTH = -1e30;

// The point of a side that is nearest to the ray: its distance squared, and its depth.
fn nearest_on(a: vec3<f32>, b: vec3<f32>) -> vec2<f32> {
    let side = b - a;
    let point = a + side * saturate(-dot(a.xy, side.xy) / max(dot(side.xy, side.xy), 1e-20));
    return vec2(dot(point.xy, point.xy), point.z);
}

fn nearer(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    return select(a, b, b.x < a.x);
}

// The depths of the first two faces from the star, or the same one twice. Any further lie in their shadow.
fn face_depths(job: Job, texel: Texel) -> vec2<f32> {
    let at = vec2<f32>(texel.at);
    let start = texel_point(job, at, 0u);
    let right = (texel_point(job, at + vec2(1.0, 0.0), 0u) - start).xy;
    let down = (texel_point(job, at + vec2(0.0, 1.0), 0u) - start).xy;
    let area = right.x * down.y - right.y * down.x;
    let x_axis = vec2(down.y, -right.y) / area;
    let y_axis = vec2(-down.x, right.x) / area;
    let lean = (job.source.xy - start.xy) / job.source.z;
    // To texels from the ray, and depth.
    let from_light = mat3x3(vec3(x_axis, 0.0), vec3(y_axis, 0.0), vec3(-x_axis * lean.x - y_axis * lean.y, 1.0));
    let size = sqrt(abs(area));

    // The two highest faces that the ray hits, and the slope of the first.
    var hits = vec2(NO_DEPTH);
    var slope = 0.0;
    // Of the faces that it misses: the highest within `FACE_REACH`, and the nearest as `nearest_on` gives it.
    var beside = NO_DEPTH;
    var nearest = vec2(1e30, 0.0);
    for (var slot = texel.tile.faces.first; slot < end_of(texel.tile.faces); slot++) {
        let first = indices[slot];
        let a = from_light * (data[first].xyz - start);
        let b = from_light * (data[first + 1u].xyz - start);
        let c = from_light * (data[first + 2u].xyz - start);
        // The ray's barycentric weights.
        let weights = cross(vec3(a.x, b.x, c.x), vec3(a.y, b.y, c.y));
        let sum = weights.x + weights.y + weights.z;
        if abs(sum) > 1e-6 && all(weights * sign(sum) >= vec3(0.0)) {
            let depth = dot(weights / sum, vec3(a.z, b.z, c.z));
            if depth > hits.x + size {
                hits = vec2(depth, hits.x);
                slope = length(cross(b - a, c - a).xy) / abs(sum);
            } else if depth < hits.x - size {
                hits.y = max(hits.y, depth);
            }
        } else {
            let rim = nearer(nearest_on(a, b), nearer(nearest_on(b, c), nearest_on(c, a)));
            beside = select(beside, max(beside, rim.y), rim.x < FACE_REACH * FACE_REACH);
            nearest = nearer(nearest, rim);
        }
    }
    // A face beside the ray is a layer of its own if it stands clear of the one that was hit.
    if beside > hits.x + FACE_REACH * (slope + 2.0 * size) {
        hits = vec2(beside, hits.x);
    }
    let top = select(hits.x, nearest.y, hits.x == NO_DEPTH);
    return vec2(top, select(hits.y, top, hits.y == NO_DEPTH));
}
