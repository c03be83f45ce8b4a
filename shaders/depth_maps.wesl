// Meshes as the first star of the draw's lighting sees them, or a lamp.

import package::common::mesh::{MeshInstance, turned};
import package::common::instance::instance;
import package::common::lamps::LAMP_NEAR;
import package::common::lighting::star_axes;

// Here an instance's centre and scale are in radii of the receiver, from its centre. What lies nearer to the star than
// the map reaches is pressed flat onto its top.
@vertex
fn from_star(@location(0) position: vec3<f32>, placed: MeshInstance) -> @builtin(position) vec4<f32> {
    let at = (turned(placed, position) * placed.centre.w + placed.centre.xyz) * star_axes(0u);
    return vec4(at.xy, 0.5 + 0.499 * min(at.z, 1.0), 1.0);
}

// Here an instance's centre counts from the lamp in scene axes, and its colour is its scale along each of its axes.
@vertex
fn from_lamp(@location(0) position: vec3<f32>, placed: MeshInstance) -> @builtin(position) vec4<f32> {
    let point = turned(placed, position * placed.colour.xyz) + placed.centre.xyz;
    let at = instance.projection * point;
    return vec4(at.xy, LAMP_NEAR, at.z);
}
