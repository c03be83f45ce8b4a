
// Meshes and sheets that are too near for an outline to stand for them. A caster's run of `lists` holds the places in
// `data` of the triangles that reach the tile. Each hides the rays between the three planes through the point and
// its sides, so what lies behind the point hides nothing.

// A triangle's corners from a point. The ray to (x, y) on the star's disc is (x, y, 1).
fn see_facet(caster: Caster, sky: Sky, index: u32) -> mat3x3<f32> {
    let axes = mat3x3(sky.u, sky.v, sky.w * (sky.tangent * sky.tangent)) * (1.0 / (sky.tangent * caster.sphere.w));
    let first = lists[caster.first + index];
    let point = sky.point + sky.w * caster.clearance;
    return mat3x3((data[first].xyz - point) * axes, (data[first + 1u].xyz - point) * axes, (data[first + 2u].xyz - point) * axes);
}

// A ray is hidden if its product with this has no negative part.
fn facet_sides(corners: mat3x3<f32>) -> mat3x3<f32> {
    let sides = mat3x3(cross(corners[1], corners[2]), cross(corners[2], corners[0]), cross(corners[0], corners[1]));
    return transpose(sides) * sign(dot(corners[0], sides[0]));
}

// For each side, the most that this product strays over the disc from its value at the centre.
fn facet_reach(sides: mat3x3<f32>) -> vec3<f32> {
    return sqrt(sides[0] * sides[0] + sides[1] * sides[1]);
}

// The bands that a triangle may hide some of.
fn facet_bands(corners: mat3x3<f32>, sides: mat3x3<f32>) -> vec2<u32> {
    let parts = transpose(corners);
    let ahead = all(parts[2] > vec3(0.0));
    let x = parts[0] / parts[2];
    let y = parts[1] / parts[2];
    let beside = ahead && (all(x > vec3(1.0)) || all(x < vec3(-1.0)));
    let bands = select(vec2(0u, BANDS), bands_between(vec2(min(y.x, min(y.y, y.z)), max(y.x, max(y.y, y.z)))), ahead);
    return bands * u32(!beside && all(sides[2] > -facet_reach(sides)));
}

struct Met {
    // The triangles fall into 32 runs. These have one that hides a part of the disc.
    runs: u32,
    // Whether one hides all of it.
    covers: bool,
}

fn meet_facets(caster: Caster, sky: Sky) -> Met {
    let run = (caster.count + 31u) / 32u;
    var met = Met();
    for (var index = 0u; index < caster.count && !met.covers; index++) {
        let corners = see_facet(caster, sky, index);
        let sides = facet_sides(corners);
        let bands = facet_bands(corners, sides);
        met.covers = all(sides[2] > facet_reach(sides));
        met.runs |= u32(bands.x < bands.y) << (index / run);
    }
    return met;
}

// Fills the block that starts at the band `first`.
fn hide_facets(caster: Caster, sky: Sky, first: u32, met: u32, darkening: f32) {
    let run = (caster.count + 31u) / 32u;
    for (var runs = met; runs != 0u; runs &= runs - 1u) {
        let start = firstTrailingBit(runs) * run;
        for (var index = start; index < min(start + run, caster.count); index++) {
            let corners = see_facet(caster, sky, index);
            let sides = facet_sides(corners);
            let bands = facet_bands(corners, sides);
            let across = select(sides[0], vec3(1e-25), abs(sides[0]) < vec3(1e-25));
            let opens = across > vec3(0.0);
            for (var row = max(bands.x, first); row < min(bands.y, first + BLOCK); row++) {
                let band = band_at(row, darkening);
                let a = -(sides[1].x * band.y + sides[2].x) / across.x;
                let b = -(sides[1].y * band.y + sides[2].y) / across.y;
                let c = -(sides[1].z * band.y + sides[2].z) / across.z;
                let far = vec4(2.0);
                let left = max(select(-far, a, opens.x), max(select(-far, b, opens.y), select(-far, c, opens.z)));
                let right = min(select(a, far, opens.x), min(select(b, far, opens.y), select(c, far, opens.z)));
                hidden[row - first] |= cells_past(band, left) & ~cells_past(band, right);
            }
        }
    }
}
