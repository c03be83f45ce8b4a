
// Where texels lie on the receiver's mesh: on the first two faces of their layer that the star's rays meet. Each lane of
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

// A texel with one face has it twice. Any further face is taken to have the light of the second.
struct FaceLayers {
    first: Faces,
    second: Faces,
}

// The triangle that a slot of `indices` names.
fn load_triangle(tile: Tile, slot: u32) -> mat3x3<f32> {
    let first = indices[slot];
    let corner = vec3(tile.first, tile.heights.x);
    return mat3x3(data[first].xyz - corner, data[first + 1u].xyz - corner, data[first + 2u].xyz - corner) * (1.0 / tile.step);
}

// Whether each texel is on the left of a side, or reaches there.
fn reaches_side(start: vec2<f32>, side: vec2<f32>, x: vec4<f32>, y: vec4<f32>) -> vec4<bool> {
    return side.x * (y - start.y) - side.y * (x - start.x) >= vec4(-FACE_REACH * (abs(side.x) + abs(side.y)));
}

// A triangle's plane at each texel, with `NO_DEPTH` where the texel does not reach the triangle.
fn face_at(corners: mat3x3<f32>, x: vec4<f32>, y: vec4<f32>) -> Faces {
    let a = corners[0];
    let b = corners[1];
    let c = corners[2];
    let normal = cross(b - a, c - a);
    let winding = sign(normal.z);
    let low = min(a.xy, min(b.xy, c.xy)) - FACE_REACH;
    let high = max(a.xy, max(b.xy, c.xy)) + FACE_REACH;
    let in_box = min(min(x - low.x, high.x - x), min(y - low.y, high.y - y)) >= vec4(0.0);
    let reaches = in_box & vec4(normal.z != 0.0) & reaches_side(a.xy, (b - a).xy * winding, x, y)
        & reaches_side(b.xy, (c - b).xy * winding, x, y) & reaches_side(c.xy, (a - c).xy * winding, x, y);
    let slope = -normal.xy / normal.z;
    let z = a.z + slope.x * (x - a.x) + slope.y * (y - a.y);
    return Faces(select(vec4(NO_DEPTH), z, reaches), vec4(slope.x), vec4(slope.y));
}

fn choose_faces(old: Faces, other: Faces, takes_other: vec4<bool>) -> Faces {
    return Faces(
        select(old.z, other.z, takes_other), select(old.slope_x, other.slope_x, takes_other),
        select(old.slope_y, other.slope_y, takes_other),
    );
}

fn find_faces(tile: Tile, x: vec4<f32>, y: vec4<f32>) -> FaceLayers {
    let on_plane = (tile.plane.z - tile.heights.x) / tile.step + tile.plane.x * x + tile.plane.y * y;
    var first = Faces(select(vec4(NO_DEPTH), on_plane, tile.faces.count == 0u), vec4(tile.plane.x), vec4(tile.plane.y));
    for (var slot = tile.faces.first; slot < end_of(tile.faces); slot++) {
        let face = face_at(load_triangle(tile, slot), x, y);
        first = choose_faces(first, face, face.z > first.z);
    }
    var second = Faces(vec4(NO_DEPTH), vec4(0.0), vec4(0.0));
    for (var slot = tile.faces.first; slot < end_of(tile.faces); slot++) {
        let face = face_at(load_triangle(tile, slot), x, y);
        // Two faces that meet within a texel's reach are one surface.
        let fold = abs(face.slope_x - first.slope_x) + abs(face.slope_y - first.slope_y);
        second = choose_faces(second, face, (face.z > second.z) & (face.z < first.z - 0.3 - FACE_REACH * fold));
    }
    second = choose_faces(second, first, second.z == vec4(NO_DEPTH));

    let top = vec4((tile.heights.y - tile.heights.x) / tile.step);
    first.z = clamp(first.z, vec4(0.0), top);
    second.z = clamp(second.z, vec4(0.0), top);
    return FaceLayers(first, second);
}

// Just off the faces, by more than f32 misplaces them. A step along the ray moves no shadow's edge.
fn lifted(tile: Tile, faces: Faces) -> vec4<f32> {
    return faces.z + (0.1 + 3e-7 / tile.step) * (1.0 + abs(faces.slope_x) + abs(faces.slope_y));
}

// The depth between each texel's two faces, from the tile's ceiling.
fn separator(tile: Tile, layers: FaceLayers) -> vec4<f32> {
    return (tile.heights.x * DEPTH_SCALE - tile.ceiling) + (layers.first.z + layers.second.z) * (0.5 * DEPTH_SCALE * tile.step);
}
