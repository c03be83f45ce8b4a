// One instance of a mesh, and what its vertices hand to its pixels for the `shadow` module.

struct Placing {
    // The quaternion from its own axes to the scene's.
    @location(4) turn: vec4<f32>,
    // In the view, and km per unit of the mesh.
    @location(5) centre: vec4<f32>,
    // w is 1 for a sheet.
    @location(6) colour: vec4<f32>,
    // Light from the nearest globe, and its own radius.
    @location(7) fill: vec4<f32>,
    // The packed direction of that globe. Then where the `shadow` module finds the light of each star but the first.
    @location(8) entries: vec4<u32>,
    // The first star's entry itself: attributes are fetched once an instance, and a buffer is read once a vertex.
    @location(9) a: vec4<f32>,
    @location(10) b: vec4<f32>,
    @location(11) c: vec4<f32>,
    @location(12) d: vec4<f32>,
    @location(13) e: vec4<f32>,
    @location(14) f: vec4<f32>,
    @location(15) g: vec4<u32>,
}

fn turned(placing: Placing, vector: vec3<f32>) -> vec3<f32> {
    return vector + 2.0 * cross(placing.turn.xyz, cross(placing.turn.xyz, vector) + placing.turn.w * vector);
}

// The work on the first star's shadow that is linear in the position, or the same for the whole instance.
struct Carried {
    linear: vec4<f32>,
    more_linear: f32,
    same: vec4<f32>,
    more_same: u32,
}

// A point of an instance.
struct HullPoint {
    // From its centre, and that from the draw's origin.
    position: vec3<f32>,
    centre: vec3<f32>,
    carried: Carried,
}
