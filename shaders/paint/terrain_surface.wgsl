
// Where a texel's point lies on the receiver's terrain. See `src/shadow/surface/terrain.rs`.

// The projection's ray through a texel. Its forward part is 1.
fn projection_ray(job: Job, at: vec2<f32>) -> vec3<f32> {
    return (job.surface_from_light * (vec4(at, 1.0, 0.0) * job.base_from_place)).xyz;
}

struct GroundPoint {
    // How far the ray goes past `Job::near`.
    depth: f32,
    // Whether it comes within two texels of the ground. If not, no pixel reads the texel.
    exists: bool,
}

fn find_ground(job: Job, terrain: Terrain, texel: Texel) -> GroundPoint {
    let at = place_of(texel);
    let ray = projection_ray(job, at);
    let two_texels = 2.0 * distance(ray, projection_ray(job, at + vec2(1.0, 0.0)));
    let start = (ray - job.surface_from_light[2].xyz) * job.near;
    let margin = vec2(job.near + 1e-7 * terrain.cell_width, 1.0) * two_texels;
    let hit = hit_terrain(terrain, start, normalize(ray), margin);
    return GroundPoint(hit.distance / length(ray), hit.clearance < 1.0);
}
