// Four vectors that a globe's vertices pass to its pixels as flat varyings, so that the `shadow` module
// need not read its uniform there.
// A GPU takes either in its stride, but lavapipe spends a twentieth of a texture sample on each number of a uniform.

var<private> flat_lookup: mat4x4<f32>;
