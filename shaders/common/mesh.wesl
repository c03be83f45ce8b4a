// One instance of a mesh, and what its vertices hand to its pixels for the `shadow` module.

struct MeshInstance {
    // The quaternion from its own axes to the scene's.
    @location(4) turn: vec4<f32>,
    // In the view, and km per unit of the mesh.
    @location(5) centre: vec4<f32>,
    // w is 1 for a sheet.
    @location(6) colour: vec4<f32>,
    @location(7) radius: f32,
    // Where the `shadow` module finds the light of each star.
    @location(8) entries: vec4<u32>,
    // The first star's entry itself: attributes are fetched once an instance, and a buffer is read once a vertex.
    @location(9) lookup_0: vec4<f32>,
    @location(10) lookup_1: vec4<f32>,
    @location(11) lookup_2: vec4<f32>,
    @location(12) lookup_3: vec4<f32>,
    @location(13) lookup_4: vec4<f32>,
    @location(14) lookup_5: vec4<f32>,
    @location(15) lookup_6: vec4<u32>,
}

fn turned(placed: MeshInstance, vector: vec3<f32>) -> vec3<f32> {
    return vector + 2.0 * cross(placed.turn.xyz, cross(placed.turn.xyz, vector) + placed.turn.w * vector);
}

// The work on the first star's shadow that is linear in the position, or the same for the whole instance.
struct VertexLookup {
    // The position through the slice's matrix.
    projected: vec4<f32>,
    blend: f32,
    // The slice's bounds. A baseline has a caster here.
    bounds: vec4<f32>,
    // The layer times 16, plus the kind of lookup. A baseline has its entry here.
    packed: u32,
    square: vec2<f32>,
}

// A point of an instance.
struct MeshPoint {
    // From its centre, and that from the draw's origin.
    position: vec3<f32>,
    centre: vec3<f32>,
    lookup: VertexLookup,
    // The normal of its face, and the instance's radius.
    face: vec3<f32>,
    radius: f32,
}
