
// Meshes and sheets that are too near for an outline to stand for them. A caster's `items` are a run of `indices`,
// which say where in `data` each triangle that reaches the tile starts. A triangle hides the rays between the three
// planes through the point and its sides, so what lies behind the point hides nothing.

// A triangle's corners from a point. The ray to (x, y) on the star's disc is (x, y, 1).
fn see_triangle(caster: Caster, disc: StarDisc, index: u32) -> mat3x3<f32> {
    let axes = mat3x3(disc.u, disc.v, disc.w * (disc.tangent * disc.tangent)) * (1.0 / (disc.tangent * caster.bound));
    let first = indices[caster.triangles.first + index];
    let point = disc.point + disc.w * caster.lift;
    let a = (data[first].xyz - point) * axes;
    let b = (data[first + 1u].xyz - point) * axes;
    let c = (data[first + 2u].xyz - point) * axes;
    return mat3x3(a, b, c);
}

// A ray is hidden if its product with this has no negative part.
fn triangle_sides(corners: mat3x3<f32>) -> mat3x3<f32> {
    let sides = mat3x3(cross(corners[1], corners[2]), cross(corners[2], corners[0]), cross(corners[0], corners[1]));
    return transpose(sides) * sign(dot(corners[0], sides[0]));
}

// For each side, the most that this product differs over the disc from its value at the centre.
fn triangle_reach(sides: mat3x3<f32>) -> vec3<f32> {
    return sqrt(sides[0] * sides[0] + sides[1] * sides[1]);
}

// The rows that a triangle may hide some of.
fn triangle_rows(corners: mat3x3<f32>, sides: mat3x3<f32>) -> vec2<u32> {
    let parts = transpose(corners);
    let ahead = all(parts[2] > vec3(0.0));
    let x = parts[0] / parts[2];
    let y = parts[1] / parts[2];
    let beside = ahead && (all(x > vec3(1.0)) || all(x < vec3(-1.0)));
    let chord_rows = select(vec2(0u, CHORD_ROWS), rows_between(vec2(min(y.x, min(y.y, y.z)), max(y.x, max(y.y, y.z)))), ahead);
    return chord_rows * u32(!beside && all(sides[2] > -triangle_reach(sides)));
}

struct TriangleSummary {
    // The triangles fall into 32 groups. This has a bit for each group with one that hides a part of the disc.
    groups: u32,
    // Whether one hides all of it.
    covers: bool,
}

fn summarize_triangles(caster: Caster, disc: StarDisc) -> TriangleSummary {
    let group_size = (caster.triangles.count + 31u) / 32u;
    var found = TriangleSummary();
    for (var index = 0u; index < caster.triangles.count && !found.covers; index++) {
        let corners = see_triangle(caster, disc, index);
        let sides = triangle_sides(corners);
        let chord_rows = triangle_rows(corners, sides);
        found.covers = all(sides[2] > triangle_reach(sides));
        found.groups |= u32(chord_rows.x < chord_rows.y) << (index / group_size);
    }
    return found;
}

// Fills the block that starts at the row `first`, from the groups that have a bit in `reaching`.
fn hide_triangles(caster: Caster, disc: StarDisc, first: u32, reaching: u32, darkening: f32) {
    let group_size = (caster.triangles.count + 31u) / 32u;
    for (var groups = reaching; groups != 0u; groups &= groups - 1u) {
        let start = firstTrailingBit(groups) * group_size;
        for (var index = start; index < min(start + group_size, caster.triangles.count); index++) {
            let corners = see_triangle(caster, disc, index);
            let sides = triangle_sides(corners);
            let chord_rows = triangle_rows(corners, sides);
            let across = select(sides[0], vec3(1e-25), abs(sides[0]) < vec3(1e-25));
            let opens = across > vec3(0.0);
            for (var row = max(chord_rows.x, first); row < min(chord_rows.y, first + BLOCK); row++) {
                let chord_row = chord_row_at(row, darkening);
                // Where each side crosses the chords. The triangle starts at the last that opens, and ends at the
                // first that closes.
                let a = -(sides[1].x * chord_row.y + sides[2].x) / across.x;
                let b = -(sides[1].y * chord_row.y + sides[2].y) / across.y;
                let c = -(sides[1].z * chord_row.y + sides[2].z) / across.z;
                let far = vec4(2.0);
                let left = max(select(-far, a, opens.x), max(select(-far, b, opens.y), select(-far, c, opens.z)));
                let right = min(select(a, far, opens.x), min(select(b, far, opens.y), select(c, far, opens.z)));
                hidden[row - first] |= bits_past(chord_row, left) & ~bits_past(chord_row, right);
            }
        }
    }
}
