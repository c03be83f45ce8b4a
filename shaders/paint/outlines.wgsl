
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

fn wound_cells(winding: Winding) -> vec4<u32> {
    return winding.ones | winding.twos | winding.fours | winding.eights | winding.sixteens;
}

// Its ends on the star's disc, in radii of that.
fn see_edge(caster: Caster, disc: StarDisc, index: u32) -> mat2x2<f32> {
    let axes = mat3x3(disc.u, disc.v, disc.w * (disc.tangent * disc.tangent));
    // Only a mesh too dense for `triangles.wgsl` has parts behind the point. They are pressed flat just before it.
    let least = 1e-3 * caster.bound * disc.tangent * disc.tangent;
    let start = (data[caster.items.first + 2u * index].xyz - disc.point) * axes;
    let end = (data[caster.items.first + 2u * index + 1u].xyz - disc.point) * axes;
    return mat2x2(start.xy / max(start.z, least), end.xy / max(end.z, least));
}

// Each outline's edges fall into 32 groups, and the disc into 8 bands along the chords. Each band has a word with a bit
// for each group that crosses it, in any outline.
struct EdgeGroups {
    lower: vec4<u32>,
    upper: vec4<u32>,
}

// Which of those bands reach into a range of y, as words of all ones.
fn bands_between(low: f32, high: f32) -> EdgeGroups {
    let bottoms = vec4(-1.0, -0.75, -0.5, -0.25);
    return EdgeGroups(
        select(vec4(0u), ALL, (vec4(high) >= bottoms) & (vec4(low) <= bottoms + 0.25)),
        select(vec4(0u), ALL, (vec4(high) >= bottoms + 1.0) & (vec4(low) <= bottoms + 1.25)),
    );
}

// The same groups in every band, which take one register.
fn without_bands(groups: EdgeGroups) -> EdgeGroups {
    let words = groups.lower | groups.upper;
    let all_bands = vec4(words.x | words.y | words.z | words.w);
    return EdgeGroups(all_bands, all_bands);
}

fn groups_across(groups: EdgeGroups, chords: Chords) -> u32 {
    let bands = bands_between(chords.y.x, chords.y.w);
    let words = (groups.lower & bands.lower) | (groups.upper & bands.upper);
    return words.x | words.y | words.z | words.w;
}

struct OutlineSummary {
    groups: EdgeGroups,
    // Whether an edge crosses the disc, and whether the outline hides the disc's centre.
    cuts: bool,
    hides_centre: bool,
}

// It adds to the groups of the outlines before it.
fn summarize_outline(caster: Caster, disc: StarDisc, before: EdgeGroups) -> OutlineSummary {
    let edges = caster.items.count / 2u * u32(outline_in_reach(caster, disc));
    let group_size = (edges + 31u) / 32u;
    var found = OutlineSummary(before, false, false);
    var winding = 0;
    for (var index = 0u; index < edges; index++) {
        let edge = see_edge(caster, disc, index);
        let a = edge[0];
        let b = edge[1];
        let bands = bands_between(min(a.y, b.y), max(a.y, b.y));
        let bit = vec4(u32(min(a.x, b.x) < 1.0) << (index / group_size));
        found.groups = EdgeGroups(found.groups.lower | (bands.lower & bit), found.groups.upper | (bands.upper & bit));

        let along = b - a;
        let nearest = a + along * saturate(-dot(a, along) / max(dot(along, along), 1e-20));
        found.cuts = found.cuts || dot(nearest, nearest) < 1.0;
        let rise = i32(b.y > 0.0) - i32(a.y > 0.0);
        winding += select(0, rise, f32(rise) * (a.x * along.y - a.y * along.x) < 0.0);
    }
    found.hides_centre = winding != 0;
    return found;
}

fn add_edge(winding: Winding, edge: mat2x2<f32>, chords: Chords) -> Winding {
    let a = edge[0];
    let b = edge[1];
    let below = vec4(a.y) <= chords.y;
    let x = a.x + (b.x - a.x) / (b.y - a.y) * (chords.y - a.y);
    let cells = select(vec4(0u), cells_right_of(chords, x), below != (vec4(b.y) <= chords.y));
    return add_winding(winding, cells, select(vec4(0u), ALL, below));
}

// Only the groups in `crossing` cross these chords.
fn hide_outline(caster: Caster, disc: StarDisc, chords: Chords, crossing: u32) -> vec4<u32> {
    let edges = caster.items.count / 2u * u32(outline_in_reach(caster, disc));
    var winding = Winding();
    for (var walk = start_walk(crossing, edges); walk.index < edges; walk = walk_on(walk)) {
        winding = add_edge(winding, see_edge(caster, disc, walk.index), chords);
    }
    return wound_cells(winding);
}
