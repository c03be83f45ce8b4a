
// Meshes and sheets as casters. `data` holds the two ends of each edge of their outline, in 3D. Each texel projects
// them onto the star's disc itself, so that near parts cast sharper shadows than far ones, and fills by non-zero
// winding: every edge that crosses a chord adds its sign to the cells on its right.

// Edges near the disc are projected once and kept. Any more are projected again for each band.
const KEPT_EDGES = 48u;

var<private> kept: array<vec4<f32>, KEPT_EDGES>;

// A counter for each cell, modulo 32: one word for each binary digit.
struct Winding {
    ones: vec4<u32>,
    twos: vec4<u32>,
    fours: vec4<u32>,
    eights: vec4<u32>,
    sixteens: vec4<u32>,
}

// Adds 1 to the counters of `cells`, or takes 1 away in the lanes where `down` is all ones.
fn count(winding: Winding, cells: vec4<u32>, down: vec4<u32>) -> Winding {
    let twos = cells & (winding.ones ^ down);
    let fours = twos & (winding.twos ^ down);
    let eights = fours & (winding.fours ^ down);
    let sixteens = eights & (winding.eights ^ down);
    return Winding(
        winding.ones ^ cells, winding.twos ^ twos, winding.fours ^ fours, winding.eights ^ eights,
        winding.sixteens ^ sixteens,
    );
}

fn outline_in_reach(caster: Caster, sky: Sky) -> bool {
    let offset = caster.sphere.xyz - sky.point;
    let ahead = dot(offset, sky.w);
    let reach = caster.sphere.w + (ahead + caster.sphere.w) * sky.tangent;
    return ahead > -caster.sphere.w && length(cross(offset, sky.w)) < reach;
}

// Both ends of an edge on the disc, and the depth of the one nearer to the star.
struct Edge {
    ends: vec4<f32>,
    ahead: f32,
}

// What lies behind the point is pressed flat just before it, which keeps the loops closed.
fn project_edge(caster: Caster, sky: Sky, index: u32) -> Edge {
    let axes = mat3x3(sky.u, sky.v, sky.w * (sky.tangent * sky.tangent));
    let a = (data[caster.first + index].xyz - sky.point) * axes;
    let b = (data[caster.first + index + 1u].xyz - sky.point) * axes;
    let least = 1e-3 * caster.sphere.w * sky.tangent * sky.tangent;
    return Edge(vec4(a.xy / max(a.z, least), b.xy / max(b.z, least)), max(a.z, b.z));
}

fn near_disc(ends: vec4<f32>) -> bool {
    return all(max(ends.xy, ends.zw) >= vec2(-1.0)) && all(min(ends.xy, ends.zw) <= vec2(1.0));
}

// Far edges on the left count only at y = -1. From there up to a chord, their sum changes only where one of them
// meets a near edge, so the near edge accounts for that at each end that lies on the left.
fn cross_band(before: Winding, band: Band, ends: vec4<f32>) -> Winding {
    let start_below = vec4(ends.y) <= band.y;
    let end_below = vec4(ends.w) <= band.y;
    let x = ends.x + (ends.z - ends.x) * (band.y - ends.y) / (ends.w - ends.y);
    let cells = select(vec4(0u), cells_past(band, x), start_below != end_below);
    let winding = count(before, cells, select(vec4(0u), ALL, start_below));
    let starts = select(vec4(0u), ALL, start_below) * u32(ends.x < -1.0 && ends.y > -1.0);
    let stops = select(vec4(0u), ALL, end_below) * u32(ends.z < -1.0 && ends.w > -1.0);
    return count(winding, starts ^ stops, stops);
}

fn hide_outline(caster: Caster, sky: Sky, darkening: f32) {
    var around = 0;
    var found = 0u;
    var resume = caster.count;
    var ahead = 0.0;
    for (var index = 0u; index < caster.count; index += 2u) {
        let edge = project_edge(caster, sky, index);
        ahead = max(ahead, edge.ahead);
        if !near_disc(edge.ends) {
            around += select(0, i32(edge.ends.w <= -1.0) - i32(edge.ends.y <= -1.0), max(edge.ends.x, edge.ends.z) < -1.0);
        } else if found < KEPT_EDGES {
            kept[found] = edge.ends;
            found++;
        } else {
            resume = min(resume, index);
        }
    }
    if ahead <= 0.0 {
        return;
    }
    let digits = u32(around);
    let outside = Winding(
        ALL * (digits & 1u), ALL * ((digits >> 1u) & 1u), ALL * ((digits >> 2u) & 1u), ALL * ((digits >> 3u) & 1u),
        ALL * ((digits >> 4u) & 1u),
    );
    let range = band_range(caster, sky);
    for (var row = range.x; row < range.y; row++) {
        let band = band_at(row, darkening);
        var winding = outside;
        for (var index = 0u; index < found; index++) {
            winding = cross_band(winding, band, kept[index]);
        }
        for (var index = resume; index < caster.count; index += 2u) {
            let ends = project_edge(caster, sky, index).ends;
            if near_disc(ends) {
                winding = cross_band(winding, band, ends);
            }
        }
        hidden[row] |= winding.ones | winding.twos | winding.fours | winding.eights | winding.sixteens;
    }
}
