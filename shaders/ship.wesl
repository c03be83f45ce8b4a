// Meshes and sheets, many instances to a draw.

import package::common::beam::{light_only, open_beam, weighed};
import package::common::pbr::{Pbr, matt, mirrored, read_pbr, reflected};
import package::common::mesh::{VertexLookup, MeshPoint, MeshInstance, turned};
import package::common::lamps::lamp_light;
import package::common::lighting::lighting;
import package::common::shine::{shine, shine_only};
import package::common::view::{NEAR, Pixel, camera, storable};
import package::shadow::{vertex_lookup, mesh_light};
import package::variant::{LIGHT_ONLY, SHINE_ONLY, STARS, TEXTURED};

struct Vertex {
    // The w parts are its place in the textures.
    @location(0) position: vec4<f32>,
    @location(1) face: vec4<f32>,
    @location(2) normal: vec3<f32>,
    @location(3) colour: vec3<f32>,
}

// A fleet's triangles are tiny, so what they hand to their pixels costs as much as shading those. The flags are
// `Variant::flags`.
struct Varyings {
    @builtin(position) pixel: vec4<f32>,
    // From its centre, and 1. Where nothing `places` its pixels more exactly than one star's beam does, it counts from the
    // draw's origin.
    @location(0) @interpolate(perspective, centroid) position: vec4<f32>,
    // w is `VertexLookup::blend`.
    @location(1) @interpolate(perspective, centroid) normal: vec4<f32>,
    // w is 1 for a sheet.
    @location(2) @interpolate(perspective, centroid) albedo: vec4<f32>,
    // w is the face's cosine toward the first star.
    @location(3) @interpolate(perspective, centroid) shine: vec4<f32>,
    @if(places) @location(4) @interpolate(flat, either) face: vec3<f32>,
    // From the draw's origin, and its radius.
    @if(places) @location(5) @interpolate(flat, either) centre: vec4<f32>,
    @if(projects) @location(6) @interpolate(perspective, centroid) projected: vec4<f32>,
    @if(reads) @location(7) @interpolate(flat, either) bounds: vec4<f32>,
    // The bits of `VertexLookup::square`, and `VertexLookup::packed`.
    @if(reads) @location(8) @interpolate(flat, either) slice: vec3<u32>,
    @if(stars) @location(9) @interpolate(flat, either) entries: vec4<u32>,
    // At the pixel's centre, since their slopes are taken: its place in the textures, and its position.
    @if(textured) @location(10) place: vec2<f32>,
    @if(textured) @location(11) even: vec3<f32>,
}

@vertex
fn place_mesh(vertex: Vertex, placed: MeshInstance) -> Varyings {
    let position = turned(placed, vertex.position.xyz) * placed.centre.w;
    let seen = camera.view_from_world * position + placed.centre.xyz;
    // Files wind their faces either way, so every face is turned to the eye.
    var face = turned(placed, vertex.face.xyz);
    face *= select(-1.0, 1.0, dot(camera.view_from_world * face, seen) <= 0.0);
    var normal = turned(placed, vertex.normal);
    normal *= select(-1.0, 1.0, dot(normal, face) >= 0.0);
    let lookup = vertex_lookup(placed, position);
    let centre = placed.centre.xyz * camera.view_from_world - lighting.origin.xyz;

    var output: Varyings;
    output.pixel = vec4(seen.xy * (2.0 * camera.screen.z) / camera.screen.xy, NEAR, seen.z);
    output.position = vec4(position + centre, 1.0);
    output.normal = vec4(normal, lookup.blend);
    output.albedo = vec4(vertex.colour, 1.0) * placed.colour;
    output.shine = vec4(shine(position, select(normal, face, SHINE_ONLY)), dot(face, open_beam(0u, position + centre).toward));
    @if(places) {
        output.position = vec4(position, 1.0);
        output.face = face;
        output.centre = vec4(centre, placed.radius);
    }
    @if(projects) { output.projected = lookup.projected; }
    @if(reads) { output.bounds = lookup.bounds; }
    @if(reads) { output.slice = vec3(bitcast<vec2<u32>>(lookup.square), lookup.packed); }
    @if(stars) { output.entries = placed.entries; }
    @if(textured) { output.place = vec2(vertex.position.w, vertex.face.w); }
    @if(textured) { output.even = position; }
    return output;
}

// What one star adds.
fn star_light(star: u32, input: Varyings, point: MeshPoint, pbr: Pbr, view: vec3<f32>) -> vec4<f32> {
    var beam = open_beam(star, point.position + point.centre);
    var entry = 0u;
    @if(stars) { entry = input.entries[star]; }
    beam.light = mesh_light(star, entry, point, beam.toward, beam.star_sin);
    let cosine = dot(pbr.normal, beam.toward);
    // A sheet lets some light through.
    let sheet = input.albedo.w;
    var facing = input.shine.w;
    @if(places) { facing = dot(point.face, beam.toward); }
    let diffuse = max(cosine, -0.3 * cosine * sheet) * max(saturate(facing * 30.0), sheet);
    return select(vec4(beam.full * beam.light * reflected(pbr, beam.toward, view) * diffuse, 0.0), weighed(beam), LIGHT_ONLY);
}

fn shade_mesh(input: Varyings) -> vec4<f32> {
    // At a centroid, lavapipe divides by the w of the pixel's centre. Left so, the point would sink under its face.
    let unit = 1.0 / input.position.w;
    var lookup = VertexLookup();
    lookup.blend = input.normal.w * unit;
    @if(projects) { lookup.projected = input.projected * unit; }
    @if(reads) {
        lookup.bounds = input.bounds;
        lookup.square = bitcast<vec2<f32>>(input.slice.xy);
        lookup.packed = input.slice.z;
    }
    var point = MeshPoint(input.position.xyz * unit, vec3(0.0), lookup, vec3(0.0), 0.0);
    @if(places) { point = MeshPoint(point.position, input.centre.xyz, lookup, input.face, input.centre.w); }
    let position = point.position + point.centre;
    let view = -normalize(position + lighting.origin.xyz);
    var pbr = matt(input.albedo.rgb, normalize(input.normal.xyz));
    @if(textured) { pbr = read_pbr(pbr, input.place, input.even); }
    var sum = star_light(0u, input, point, pbr, view);
    if STARS > 1u {
        for (var star = 1u; star < STARS; star++) {
            sum += star_light(star, input, point, pbr, view);
        }
    }
    var bounced = pbr.albedo * input.shine.rgb;
    if TEXTURED {
        bounced = mirrored(pbr, input.shine.rgb, view);
    }
    let colour = sum.rgb + bounced + pbr.albedo * (lighting.centred_origin.w + lamp_light(position, pbr.normal)) + pbr.glow;
    return select(vec4(storable(colour), 1.0), select(light_only(sum), shine_only(input.shine.rgb), SHINE_ONLY), LIGHT_ONLY);
}

@fragment
fn ship(input: Varyings) -> @location(0) vec4<f32> {
    return shade_mesh(input);
}

// GL clips depth from -1 to 1, where our small depths round away. Writing it here costs the early depth test.
@fragment
fn ship_on_gl(input: Varyings) -> Pixel {
    return Pixel(shade_mesh(input), NEAR * input.pixel.w);
}
