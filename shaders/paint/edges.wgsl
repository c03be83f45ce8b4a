
// A tile that only a few edges of outlines cross, under a small star: most tiles of a fleet. It works as
// `outlines.wgsl` does, but a thread paints 2×2 texels, which are the lanes of each vec4, and reads each edge once for
// all four.
//
// The tile's `casters` are a run of `data` with both ends of every edge. The second end's w is 1 if it ends its
// outline. The first's is the least distance that a corner is taken to lie before a point.

// Four points, in axes with X along the chords, and the star as they see it.
struct RayPoints {
    x: vec4<f32>,
    y: vec4<f32>,
    z: vec4<f32>,
    // Its centre across the light, one over its distance, and that distance over its radius.
    star: vec2<f32>,
    nearness: f32,
    scale: f32,
}

fn ray_points(job: Job, tile: Tile, place: vec2<f32>, which: u32) -> RayPoints {
    let step = vec2(tile.step, 0.0);
    let points = transpose(mat4x3(
        texel_point(job, place, which), texel_point(job, place + step, which),
        texel_point(job, place + step.yx, which), texel_point(job, place + step.xx, which),
    ));
    let turn = tile.chord_direction;
    let x = points[0] * turn.x + points[1] * turn.y;
    let y = points[1] * turn.x - points[0] * turn.y;
    let star = along_chords(tile.chord_direction, job.star_centre.xy);
    let ahead = job.star_centre.z - points[2].x;
    return RayPoints(x, y, points[2], star, 1.0 / ahead, ahead / job.star_radius);
}

// An edge on the star's disc, as each point sees it.
struct SeenEdge {
    // The x and the y of each end.
    a: mat2x4<f32>,
    b: mat2x4<f32>,
    ends_outline: bool,
}

fn corner_on_disc(tile: Tile, points: RayPoints, corner: vec3<f32>, least: f32) -> mat2x4<f32> {
    let place = along_chords(tile.chord_direction, corner.xy);
    let ahead = corner.z - points.z;
    let scale = points.scale / max(ahead, vec4(least));
    // The corner from where each point's ray to the star's centre passes it.
    let share = ahead * points.nearness;
    let x = place.x - points.x - (points.star.x - points.x) * share;
    return mat2x4(x * scale, (place.y - points.y - (points.star.y - points.y) * share) * scale);
}

fn see_edge_from(tile: Tile, points: RayPoints, index: u32) -> SeenEdge {
    let start = data[index];
    let end = data[index + 1u];
    let a = corner_on_disc(tile, points, start.xyz, start.w);
    return SeenEdge(a, corner_on_disc(tile, points, end.xyz, start.w), end.w != 0.0);
}

// For one chord and each point: the cells that outlines hide, and a counter for each cell modulo 8, as in `Winding`.
struct ChordFill {
    hidden: vec4<u32>,
    ones: vec4<u32>,
    twos: vec4<u32>,
    fours: vec4<u32>,
}

// `chord` has its y, its half width, its bulge and its rounding.
fn fill_past(fill: ChordFill, edge: SeenEdge, slope: vec4<f32>, chord: vec4<f32>) -> ChordFill {
    let below = edge.a[1] <= chord.xxxx;
    let x = edge.a[0] + slope * (chord.x - edge.a[1]);
    let crosses = below != (edge.b[1] <= chord.xxxx);
    let cells = select(vec4(0u), cells_past(x * (1.0 / chord.y), chord.zzzz, chord.wwww), crosses);
    let down = select(vec4(0u), ALL, below);
    let carry = cells & (fill.ones ^ down);
    let ones = fill.ones ^ cells;
    let twos = fill.twos ^ carry;
    let fours = fill.fours ^ (carry & (fill.twos ^ down));
    let goes_on = vec4(select(0xffffffffu, 0u, edge.ends_outline));
    return ChordFill(fill.hidden | ((ones | twos | fours) & ~goes_on), ones & goes_on, twos & goes_on, fours & goes_on);
}

// The hidden cells of two chords.
struct HiddenPair {
    first: vec4<u32>,
    second: vec4<u32>,
}

// The counters of four chords would leave a GPU too few waves.
fn hide_behind_edges(tile: Tile, points: RayPoints, one: vec4<f32>, other: vec4<f32>) -> HiddenPair {
    var first = ChordFill();
    var second = ChordFill();
    var index = tile.casters.first;
    loop {
        let edge = see_edge_from(tile, points, index);
        let slope = (edge.b[0] - edge.a[0]) / (edge.b[1] - edge.a[1]);
        first = fill_past(first, edge, slope, one);
        second = fill_past(second, edge, slope, other);
        continuing {
            index += 2u;
            break if index >= end_of(tile.casters);
        }
    }
    return HiddenPair(first.hidden, second.hidden);
}

// As from `light_of`.
fn light_past_edges(job: Job, tile: Tile, points: RayPoints) -> vec4<u32> {
    let darkening = linear_darkening(job).rg;
    var flux = Flux();
    var first = 0u;
    loop {
        let chords = mirrored_chords(first, tile.chords, darkening.g);
        let chord = transpose(mat4x4(chords.y, chords.half_width, chords.bulge, chords.rounding));
        let outer = hide_behind_edges(tile, points, chord[0], chord[2]);
        let inner = hide_behind_edges(tile, points, chord[1], chord[3]);
        let hidden = HiddenCells(outer.first, inner.first, outer.second, inner.second);
        flux = add_flux(flux, chords, tile.chords, vec4(CELLS), hidden, darkening);
        continuing {
            first += 2u;
            break if 2u * first >= tile.chords;
        }
    }
    return light_of(flux);
}

@compute @workgroup_size(8, 4)
fn paint_edges(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    var texel = find_texel(group, 2u * local);
    let job = job_of(texel.tile);
    var near = vec4(0u);
    // One loop goes through the upper and the lower half of the tile, and the points of each.
    var turn = 0u;
    loop {
        let which = turn & (point_count(job) - 1u);
        let far = light_past_edges(job, texel.tile, ray_points(job, texel.tile, place_of(texel), which));
        near = select(near, far, which == 0u);
        if which + 1u == point_count(job) {
            // Blue lies as far from green as red does, on the other side.
            let light = channels_of(near, far);
            let green = 0.5 * (light[0] + light[1]);
            let blue = min(green * green / max(light[2], vec4(1e-12)), vec4(SCALE));
            store_four(job, texel, mat4x4(light[0], light[1], light[2], blue));
            texel.at.y += 8u;
        }
        continuing {
            turn++;
            break if turn == 2u * point_count(job);
        }
    }
}
