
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

// Whether a triangle may hide a part of the disc.
fn triangle_reaches(corners: mat3x3<f32>, sides: mat3x3<f32>) -> bool {
    let parts = transpose(corners);
    let z = parts[2];
    let beside = all(parts[0] > z) || all(parts[0] < -z) || all(parts[1] > z) || all(parts[1] < -z);
    return !(beside && all(z > vec3(0.0))) && all(sides[2] > -triangle_reach(sides));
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
        found.covers = all(sides[2] > triangle_reach(sides));
        found.groups |= u32(triangle_reaches(corners, sides)) << (index / group_size);
    }
    return found;
}

// A triangle starts at the last side that opens along a chord, and ends at the first that closes.
fn cells_behind_sides(sides: mat3x3<f32>, chords: Chords) -> vec4<u32> {
    let across = select(sides[0], vec3(1e-25), abs(sides[0]) < vec3(1e-25));
    let opens = across > vec3(0.0);
    let a = (sides[1].x * chords.y + sides[2].x) * (-1.0 / across.x);
    let b = (sides[1].y * chords.y + sides[2].y) * (-1.0 / across.y);
    let c = (sides[1].z * chords.y + sides[2].z) * (-1.0 / across.z);
    let far = vec4(2.0);
    let left = max(select(-far, a, opens.x), max(select(-far, b, opens.y), select(-far, c, opens.z)));
    let right = min(select(a, far, opens.x), min(select(b, far, opens.y), select(c, far, opens.z)));
    return cells_right_of(chords, left) & ~cells_right_of(chords, right);
}

// From the groups that have a bit in `reaching`.
fn hide_triangles(caster: Caster, disc: StarDisc, chords: Chords, reaching: u32) -> vec4<u32> {
    let count = caster.triangles.count;
    var hidden = vec4(0u);
    for (var walk = start_walk(reaching, count); walk.index < count; walk = walk_on(walk)) {
        let corners = see_triangle(caster, disc, walk.index);
        let sides = triangle_sides(corners);
        if triangle_reaches(corners, sides) {
            hidden |= cells_behind_sides(sides, chords);
        }
    }
    return hidden;
}
