
// Dust: a tile's last casters may be shells of motes, each with its centre and its area in `data`.
//
// Within a shell their overlaps are already taken out, so what they hide adds up. Each shell is dimmed by those before
// it, zone by zone of a 4×4 grid on the star's disc, since a swarm may crowd into one part of that.

// The disc's area over that of each zone's part of it.
const OUTER_ZONES = vec4(39.87, 13.76, 13.76, 39.87);
const INNER_ZONES = vec4(13.76, 12.57, 12.57, 13.76);

fn without_dust(tile: Tile) -> Tile {
    var solid = tile;
    while solid.count > 0u && casters[lists[solid.first + solid.count - 1u]].kind == DUST {
        solid.count--;
    }
    return solid;
}

// 1 for the row or column of zones that holds a place from -1 to 1.
fn zone(place: f32) -> vec4<f32> {
    return vec4<f32>(vec4(clamp(floor(2.0 * place), -2.0, 1.0)) == vec4(-2.0, -1.0, 0.0, 1.0));
}

// The share of the star's light that gets past the shells in `lists[first..end]`.
fn past_dust(job: Job, sky: Sky, first: u32, end: u32) -> vec3<f32> {
    let axes = mat3x3(sky.u / sky.tangent, sky.v / sky.tangent, sky.w * sky.tangent);
    var open = mat4x4(vec4(1.0), vec4(1.0), vec4(1.0), vec4(1.0));
    // What is hidden, weighed by the even and the odd powers of mu.
    var even = vec3(0.0);
    var odd = vec3(0.0);
    for (var slot = first; slot < end; slot++) {
        let shell = casters[lists[slot]];
        // A mote is spread over its cell, which softens the star's rim and widens its disc a little.
        let cell = shell.clearance;
        var taken = mat4x4<f32>();
        for (var index = shell.first; index < shell.first + shell.count; index++) {
            let mote = data[index];
            let seen = (mote.xyz - sky.point) * axes;
            let radius = max(seen.z, 1e-3 * cell);
            let at = seen.xy / radius;
            let inside = saturate(0.5 + (seen.z - length(seen.xy)) / cell);
            let share = inside * mote.w / (PI * (radius * radius + cell * cell / 12.0));
            let column = zone(at.x);
            let row = zone(at.y) * share;
            taken += mat4x4(row * column.x, row * column.y, row * column.z, row * column.w);
            // With this floor, the soft rim gains as much flux outside the disc as it loses inside.
            let mu2 = saturate(max(1.0 - dot(at, at), 0.21 * cell / radius));
            let powers = vec3(1.0, mu2, mu2 * mu2) * dot(row, open * column);
            even += powers;
            odd += powers * sqrt(mu2);
        }
        open = mat4x4(
            open[0] * saturate(1.0 - taken[0] * OUTER_ZONES), open[1] * saturate(1.0 - taken[1] * INNER_ZONES),
            open[2] * saturate(1.0 - taken[2] * INNER_ZONES), open[3] * saturate(1.0 - taken[3] * OUTER_ZONES),
        );
    }
    let law = job.law;
    return saturate(1.0 - mat3x3(law[0].rgb, law[2].rgb, law[4].rgb) * even - mat3x3(law[1].rgb, law[3].rgb, law[5].rgb) * odd);
}
