
// Meshes and sheets as casters. `data` holds the two ends of each edge of their outline, in 3D. Each texel projects
// them onto the star's disc itself, so that near parts cast sharper shadows than far ones, and fills by non-zero
// winding: every edge that crosses a chord adds its sign to the cells on its right.

// A counter for each cell, modulo 32: one word for each binary digit.
struct Winding {
    ones: vec4<u32>,
    twos: vec4<u32>,
    fours: vec4<u32>,
    eights: vec4<u32>,
    sixteens: vec4<u32>,
}

// All zero between outlines.
var<private> windings: array<Winding, BANDS>;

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

fn hide_outline(caster: Caster, sky: Sky, darkening: f32) {
    let axes = mat3x3(sky.u, sky.v, sky.w * (sky.tangent * sky.tangent));
    // What lies behind the point is pressed flat just before it, which keeps the loops closed.
    let least = 1e-3 * caster.sphere.w * sky.tangent * sky.tangent;
    var ahead = 0.0;
    var touched = vec2(BANDS, 0u);
    for (var index = 0u; index < caster.count; index += 2u) {
        let start = (data[caster.first + index].xyz - sky.point) * axes;
        let end = (data[caster.first + index + 1u].xyz - sky.point) * axes;
        let a = start.xy / max(start.z, least);
        let b = end.xy / max(end.z, least);
        ahead = max(ahead, start.z);
        let rows = bands_between(vec2(min(a.y, b.y), max(a.y, b.y))) * u32(min(a.x, b.x) < 1.0);
        for (var row = rows.x; row < rows.y; row++) {
            let band = band_at(row, darkening);
            let below = vec4(a.y) <= band.y;
            let x = a.x + (b.x - a.x) * (band.y - a.y) / (b.y - a.y);
            let cells = select(vec4(0u), cells_past(band, x), below != (vec4(b.y) <= band.y));
            windings[row] = count(windings[row], cells, select(vec4(0u), ALL, below));
            touched = vec2(min(touched.x, row), max(touched.y, row + 1u));
        }
    }
    for (var row = touched.x; row < touched.y; row++) {
        let winding = windings[row];
        hidden[row] |= (winding.ones | winding.twos | winding.fours | winding.eights | winding.sixteens) * u32(ahead > 0.0);
        windings[row] = Winding();
    }
}
