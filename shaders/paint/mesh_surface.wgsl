
// Where texels lie on the receiver's mesh: on two of the faces of their layer that the star's rays meet. Each lane of
// a vec4 is one texel. Lengths are in texels of hull space, from the tile's first texel at its lowest Z.

// A face counts this many texels past its rim, since filtering reads one texel away.
const FACE_REACH = 1.05;
const NO_DEPTH = -1e30;
// See `src/shadow/hull/space.rs`.
const DEPTH_SCALE = 2048.0;

struct Faces {
    z: vec4<f32>,
    slope_x: vec4<f32>,
    slope_y: vec4<f32>,
}

// The faces that a texel reaches fall into two groups: down to the first that its own ray meets, and those under that
// one, which it shades. These are the highest of each. Without any under it, the second is that one itself, so that a
// shadow's edge on it is filtered.
struct FaceLayers {
    first: Faces,
    second: Faces,
    // From the second up to the depth that parts the two.
    parting: vec4<f32>,
}

// The triangle that a slot of `indices` names.
fn load_triangle(tile: Tile, slot: u32) -> mat3x3<f32> {
    let first = indices[slot];
    let corner = vec3(tile.first, tile.heights.x);
    return mat3x3(data[first].xyz - corner, data[first + 1u].xyz - corner, data[first + 2u].xyz - corner) * (1.0 / tile.step);
}

// A tile's texels fall into 2×4 blocks, each with its own triangles. `blocks` has where each one's run starts and ends.
fn block_run(blocks: Run, texel: vec2<u32>) -> Run {
    let header = blocks.first + 2u * min(texel.x / 8u + 2u * (texel.y / 4u), blocks.count - 1u);
    return Run(indices[header], indices[header + 1u] - indices[header]);
}

// How far each texel lies to the left of a side, as half the width of a square about it that touches the side.
fn inside_of(start: vec2<f32>, side: vec2<f32>, x: vec4<f32>, y: vec4<f32>) -> vec4<f32> {
    let along = side / max(abs(side.x) + abs(side.y), 1e-20);
    return along.x * (y - start.y) - along.y * (x - start.x);
}

struct SeenFace {
    // Its plane, with `NO_DEPTH` where a texel does not reach it.
    plane: Faces,
    // Whether a texel's own ray meets it.
    is_hit: vec4<bool>,
}

fn see_face(corners: mat3x3<f32>, x: vec4<f32>, y: vec4<f32>) -> SeenFace {
    let a = corners[0];
    let b = corners[1];
    let c = corners[2];
    let normal = cross(b - a, c - a);
    let winding = sign(normal.z);
    let low = min(a.xy, min(b.xy, c.xy));
    let high = max(a.xy, max(b.xy, c.xy));
    let in_box = min(min(x - low.x, high.x - x), min(y - low.y, high.y - y));
    let inside = min(
        min(in_box, inside_of(a.xy, (b - a).xy * winding, x, y)),
        min(inside_of(b.xy, (c - b).xy * winding, x, y), inside_of(c.xy, (a - c).xy * winding, x, y)),
    );
    let slope = -normal.xy / normal.z;
    // Past its rim a small face's plane may stray far, so there it is held to about its own heights.
    let room = 2.0 * (abs(slope.x) + abs(slope.y)) * min(1.0, 0.25 * min(high.x - low.x, high.y - low.y));
    let on_plane = a.z + slope.x * (x - a.x) + slope.y * (y - a.y);
    let z = clamp(on_plane, vec4(min(a.z, min(b.z, c.z)) - room), vec4(max(a.z, max(b.z, c.z)) + room));
    let reaches = (inside >= vec4(-FACE_REACH)) & vec4(normal.z != 0.0);
    return SeenFace(Faces(select(vec4(NO_DEPTH), z, reaches), vec4(slope.x), vec4(slope.y)), inside >= vec4(0.0));
}

fn choose_faces(old: Faces, other: Faces, takes_other: vec4<bool>) -> Faces {
    return Faces(
        select(old.z, other.z, takes_other), select(old.slope_x, other.slope_x, takes_other),
        select(old.slope_y, other.slope_y, takes_other),
    );
}

// Whether one face lies far enough under another to be a second one. Under a parallel face that takes more: the shadow
// of so low a step is narrower than a pixel, and mostly hidden.
fn lies_under(tile: Tile, lower: Faces, upper: Faces) -> vec4<bool> {
    let fold = abs(lower.slope_x - upper.slope_x) + abs(lower.slope_y - upper.slope_y);
    return lower.z < upper.z - 0.3 - tile.least_step * saturate(1.0 - fold);
}

// `texel` is the first of the four, within the tile.
fn find_faces(tile: Tile, texel: vec2<u32>, x: vec4<f32>, y: vec4<f32>) -> FaceLayers {
    let run = block_run(tile.faces, texel);
    let on_plane = (tile.plane.z - tile.heights.x) / tile.step + tile.plane.x * x + tile.plane.y * y;
    let none = Faces(vec4(NO_DEPTH), vec4(0.0), vec4(0.0));
    var first = Faces(select(vec4(NO_DEPTH), on_plane, run.count == 0u), vec4(tile.plane.x), vec4(tile.plane.y));
    var first_hit = none;
    for (var slot = run.first; slot < end_of(run); slot++) {
        let face = see_face(load_triangle(tile, slot), x, y);
        first = choose_faces(first, face.plane, face.plane.z > first.z);
        first_hit = choose_faces(first_hit, face.plane, face.is_hit & (face.plane.z > first_hit.z));
    }
    first_hit = choose_faces(first_hit, first, first_hit.z == none.z);
    var second = none;
    for (var slot = run.first; slot < end_of(run); slot++) {
        let face = see_face(load_triangle(tile, slot), x, y).plane;
        second = choose_faces(second, face, (face.z > second.z) & lies_under(tile, face, first_hit));
    }
    let has_none_under = second.z == none.z;
    let lowest_lit = select(first_hit.z, first.z, has_none_under);
    second = choose_faces(second, choose_faces(first, first_hit, lies_under(tile, first_hit, first)), has_none_under);

    // Close above the second, so that a blend with a neighbour's depth leaves lit faces lit.
    let clearance = 1.0 + tile.least_step + abs(second.slope_x) + abs(second.slope_y);
    let parting = min(0.5 * (lowest_lit - second.z), clearance);
    let top = vec4((tile.heights.y - tile.heights.x) / tile.step);
    first.z = clamp(first.z, vec4(0.0), top);
    second.z = clamp(second.z, vec4(0.0), top);
    return FaceLayers(first, second, parting);
}

// Just off the faces, by more than they may be misplaced. A step along the ray moves no shadow's edge.
fn lifted(tile: Tile, faces: Faces) -> vec4<f32> {
    return faces.z + (0.1 + tile.face_error) * (1.0 + abs(faces.slope_x) + abs(faces.slope_y));
}

// The depth of each texel's second face from the tile's ceiling, and the way from there to the depth that parts the
// two.
fn depths_to_part(tile: Tile, layers: FaceLayers) -> mat2x4<f32> {
    let scale = DEPTH_SCALE * tile.step;
    // Filtering misplaces a depth too, and a point that seems to lie under its face would get the second one's light.
    let sinkage = 0.2 + 2.0 * tile.face_error;
    let second = (tile.heights.x * DEPTH_SCALE - tile.ceiling) + (layers.second.z - sinkage) * scale;
    return mat2x4(second, layers.parting * scale);
}

// The depth that parts two faces whose light differs by `contrast`. Where it hardly differs, either will do, and the
// lower one's own depth best suits the texels beside it, which filtering blends this with.
fn separator(second: vec4<f32>, parting: vec4<f32>, contrast: vec4<f32>) -> vec4<f32> {
    return second + parting * saturate(8.0 * abs(contrast));
}
