
// Meshes and sheets as casters. Their `items` are the two ends of each edge of their outline, in 3D. Each texel
// projects them onto the star's disc itself, so that near parts cast sharper shadows than far ones, and fills by
// non-zero winding: every edge that crosses a chord adds its sign to the cells on its right.

// A counter for each cell, modulo 32: one word for each binary digit.
struct Winding {
    ones: vec4<u32>,
    twos: vec4<u32>,
    fours: vec4<u32>,
    eights: vec4<u32>,
    sixteens: vec4<u32>,
}

// It is all zero between casters.
var<private> windings: array<Winding, BLOCK>;

// Adds 1 to the counters of `cells`, or takes 1 away in the lanes where `down` is all ones.
fn add_winding(winding: Winding, cells: vec4<u32>, down: vec4<u32>) -> Winding {
    let twos = cells & (winding.ones ^ down);
    let fours = twos & (winding.twos ^ down);
    let eights = fours & (winding.fours ^ down);
    let sixteens = eights & (winding.eights ^ down);
    return Winding(
        winding.ones ^ cells, winding.twos ^ twos, winding.fours ^ fours, winding.eights ^ eights,
        winding.sixteens ^ sixteens,
    );
}

fn outline_in_reach(caster: Caster, disc: StarDisc) -> bool {
    let offset = caster.centre - disc.point;
    let ahead = dot(offset, disc.w);
    let reach = caster.bound + (ahead + caster.bound) * disc.tangent;
    return ahead > -caster.bound && length(cross(offset, disc.w)) < reach;
}

struct Edge {
    // On the star's disc, in its radii.
    a: vec2<f32>,
    b: vec2<f32>,
    // The rows that it crosses, if it is not to the right of the disc.
    chord_rows: vec2<u32>,
}

fn see_edge(caster: Caster, disc: StarDisc, index: u32) -> Edge {
    let axes = mat3x3(disc.u, disc.v, disc.w * (disc.tangent * disc.tangent));
    // Only a mesh too dense for `triangles.wgsl` has parts behind the point. They are pressed flat just before it.
    let least = 1e-3 * caster.bound * disc.tangent * disc.tangent;
    let start = (data[caster.items.first + 2u * index].xyz - disc.point) * axes;
    let end = (data[caster.items.first + 2u * index + 1u].xyz - disc.point) * axes;
    let a = start.xy / max(start.z, least);
    let b = end.xy / max(end.z, least);
    return Edge(a, b, rows_between(vec2(min(a.y, b.y), max(a.y, b.y))) * u32(min(a.x, b.x) < 1.0));
}

// Each outline's edges fall into 32 groups. Each block of rows has a word with a bit for each group that crosses it,
// in any outline.
struct EdgeGroups {
    lower: vec4<u32>,
    upper: vec4<u32>,
}

// Brings the next block's word to `lower.x`. An array would go to a GPU's slow memory.
fn next_block(groups: EdgeGroups) -> EdgeGroups {
    return EdgeGroups(vec4(groups.lower.yzw, groups.upper.x), groups.upper.yzwx);
}

fn add_edge_groups(before: EdgeGroups, caster: Caster, disc: StarDisc) -> EdgeGroups {
    let edges = caster.items.count / 2u;
    let group_size = (edges + 31u) / 32u;
    var found = before;
    for (var index = 0u; index < edges; index++) {
        let edge = see_edge(caster, disc, index);
        let crosses = edge.chord_rows.x < edge.chord_rows.y;
        let bit = vec4(u32(crosses) << (index / group_size));
        let first = vec4(edge.chord_rows.x / BLOCK);
        let past = vec4((edge.chord_rows.y + BLOCK - 1u) / BLOCK);
        found.lower |= bit * vec4<u32>(first <= vec4(0u, 1u, 2u, 3u)) * vec4<u32>(past > vec4(0u, 1u, 2u, 3u));
        found.upper |= bit * vec4<u32>(first <= vec4(4u, 5u, 6u, 7u)) * vec4<u32>(past > vec4(4u, 5u, 6u, 7u));
    }
    return found;
}

// Fills the block that starts at the row `first`, which the groups in `crossing` cross.
fn hide_outline(caster: Caster, disc: StarDisc, first: u32, crossing: u32, darkening: f32) {
    let edges = caster.items.count / 2u;
    let group_size = (edges + 31u) / 32u;
    for (var groups = crossing; groups != 0u; groups &= groups - 1u) {
        let start = firstTrailingBit(groups) * group_size;
        for (var index = start; index < min(start + group_size, edges); index++) {
            add_edge(see_edge(caster, disc, index), first, darkening);
        }
    }
    for (var row = 0u; row < BLOCK && crossing != 0u; row++) {
        let winding = windings[row];
        hidden[row] |= winding.ones | winding.twos | winding.fours | winding.eights | winding.sixteens;
        windings[row] = Winding();
    }
}

// Counts an edge in the block that starts at the row `first`.
fn add_edge(edge: Edge, first: u32, darkening: f32) {
    let a = edge.a;
    let b = edge.b;
    for (var row = max(edge.chord_rows.x, first); row < min(edge.chord_rows.y, first + BLOCK); row++) {
        let chord_row = chord_row_at(row, darkening);
        let below = vec4(a.y) <= chord_row.y;
        let x = a.x + (b.x - a.x) * (chord_row.y - a.y) / (b.y - a.y);
        let cells = select(vec4(0u), bits_past(chord_row, x), below != (vec4(b.y) <= chord_row.y));
        windings[row - first] = add_winding(windings[row - first], cells, select(vec4(0u), ALL, below));
    }
}
