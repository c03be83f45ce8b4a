// Rays over a grid of heights. Whoever includes this declares `levels`, an array<u32> with two 16-bit levels a word,
// and `data`, an array<vec4<f32>>. A `Land` comes from there: in a uniform, it makes lavapipe 22.3 crash.
//
// Everything counts from an anchor, as differences that f32 keeps: a point one metre from it is good to a millimetre.

struct Land {
    // To the body's axes, turned so that the anchor has y = 0. The w parts are the anchor's x, z and altitude.
    rows: mat3x4<f32>,
    // The anchor's place within its cell, (radius / polar)² - 1, and the radius.
    place: vec4<f32>,
    // The height of level 0, the step from one to the next, the radius that holds all, and the greatest slope.
    heights: vec4<f32>,
    // The anchor's column and row, and how many there are.
    grid: vec4<f32>,
    // Where its levels start in KiB, the side of a cell, and from the lowest ground to the highest.
    more: vec4<f32>,
}

fn land_of(first: u32) -> Land {
    let rows = mat3x4(data[first], data[first + 1u], data[first + 2u]);
    return Land(rows, data[first + 3u], data[first + 4u], data[first + 5u], data[first + 6u]);
}

// Good to 2e-8 (Abramowitz & Stegun 4.4.49). A GPU's own may err by a tenth of a cell.
fn angles_of(y: vec2<f32>, x: vec2<f32>) -> vec2<f32> {
    let a = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), vec2(1e-30));
    let s = a * a;
    let tail = 0.1065626393 + s * (-0.07528964 + s * (0.0429096138 + s * (-0.0161657367 + s * 0.0028662257)));
    var angle = a + a * s * (-0.3333314528 + s * (0.1999355085 + s * (-0.1420889944 + s * tail)));
    angle = select(angle, 1.57079633 - angle, abs(y) > abs(x));
    angle = select(angle, 3.14159265 - angle, x < vec2(0.0));
    return select(angle, -angle, y < vec2(0.0));
}

// The column and the row from the anchor's cell, and the height over the ellipsoid. `offset` is in the turned axes.
fn land_at(land: Land, offset: vec3<f32>) -> vec3<f32> {
    let anchor = vec2(land.rows[0].w, land.rows[1].w);
    let point = vec2(length(vec2(anchor.x + offset.x, offset.y)), anchor.y + offset.z);
    let widened = offset.x * (2.0 * anchor.x + offset.x) + offset.y * offset.y;
    let radii = vec2(length(anchor), length(point));
    let risen = (widened + offset.z * (anchor.y + point.y)) / (radii.x + radii.y);
    let scale = 1.0 / (radii.x * radii.y);
    let north = (offset.z * anchor.x - anchor.y * widened / (point.x + anchor.x + 1e-30)) * scale;
    let turned = angles_of(vec2(offset.y, -north), vec2(anchor.x + offset.x, dot(point, anchor) * scale));
    let sines = vec2(anchor.y, point.y) / radii;
    let roots = sqrt(1.0 + land.place.z * sines * sines);
    let shrunk = land.place.w * land.place.z * north * dot(point.yx, anchor) * scale / (roots.x * roots.y * (roots.x + roots.y));
    return vec3(land.place.xy + turned * land.grid.zw * vec2(0.15915494, 0.31830989), land.rows[2].w + risen + shrunk);
}

// The heights at the centres of a cell and those to its east, its south, and both.
fn corner_heights(land: Land, cell: vec2<f32>) -> vec4<f32> {
    var columns = land.grid.x + cell.x + vec2(0.0, 1.0);
    columns -= floor((columns + 0.5) / land.grid.z) * land.grid.z;
    let rows = vec2<u32>(clamp(land.grid.y + cell.y + vec2(0.0, 1.0), vec2(0.0), vec2(land.grid.w - 1.0)));
    let at = (rows * u32(land.grid.z)).xxyy + vec2<u32>(columns).xyxy + u32(land.more.x) * 512u;
    let words = vec4(levels[at.x >> 1u], levels[at.y >> 1u], levels[at.z >> 1u], levels[at.w >> 1u]);
    return land.heights.x + land.heights.y * vec4<f32>((words >> ((at & vec4(1u)) * 16u)) & vec4(0xffffu));
}

fn height_in(corners: vec4<f32>, at: vec2<f32>) -> f32 {
    let rows = mix(corners.xz, corners.yw, at.x);
    return mix(rows.x, rows.y, at.y);
}

fn land_gap(land: Land, at: vec3<f32>) -> f32 {
    return at.z - height_in(corner_heights(land, floor(at.xy)), fract(at.xy));
}

struct Passing {
    // Where the ray meets the ground, or else where it is nearest.
    along: f32,
    // Its least clearance as a share of its margin, from -1 to 1.
    clear: f32,
}

// Follows a unit ray, with a margin of `margin.x` plus `margin.y` for each unit of its length. `lift` raises all of it.
//
// Over one cell its height above the ground is a parabola, so one step a cell misses no crest. It leaps where the
// greatest slope allows, and stops once it climbs faster than that.
fn pass_land(land: Land, local_start: vec3<f32>, local_ray: vec3<f32>, margin: vec2<f32>, lift: f32) -> Passing {
    let start = vec4(local_start, 0.0) * land.rows;
    let ray = vec4(local_ray, 0.0) * land.rows;
    let origin = start + vec3(land.rows[0].w, 0.0, land.rows[1].w);
    let side = land.more.y;
    let middle = -dot(origin, ray);
    let reach = 1.00001 * land.heights.z + margin.x + margin.y * (max(middle, 0.0) + land.heights.z);
    let nearest = origin + ray * middle;
    let chord = sqrt(max(reach * reach - dot(nearest, nearest), 0.0));
    var along = max(middle - chord, 0.0);
    var found = Passing(max(middle, 0.0), 1.0);
    var here = land_at(land, start + ray * along);
    var gap = land_gap(land, here) + lift;
    var met = false;
    for (var turn = 0u; turn < 1024u && along < middle + chord && found.clear > -1.0; turn++) {
        let point = origin + ray * along;
        let radius = length(point);
        let climb = dot(point, ray) / radius;
        let level = sqrt(max(1.0 - climb * climb, 0.0));
        // From a height to a length across the ray.
        let across = max(level, 0.3);
        let width = (margin.x + margin.y * along) / across;
        let closing = land.heights.w * level - climb + margin.y / across;
        if closing < 0.0 && climb > 0.0 && gap > width {
            break;
        }
        let axial = max(length(point.xy), 1e-6 * radius);
        let turning = vec2((point.x * ray.y - point.y * ray.x) / axial, climb * point.z / radius - ray.z) / axial;
        let speed = turning * land.grid.zw * vec2(0.15915494, 0.31830989);
        let heading = select(vec2(-1.0), vec2(1.0), speed >= vec2(0.0));
        let edges = abs(floor(here.xy + 0.004 * heading) + max(heading, vec2(0.0)) - here.xy) / (abs(speed) + 1e-20);
        // Round a pole, the columns are too many to visit.
        let stride = min(min(max(edges.x, 0.1 * side * f32(axial < 0.1 * radius)), edges.y), 2.0 * (side + land.more.z));
        let leap = 0.9 * (gap - width) / max(closing, 0.02);
        let leaps = leap > stride + 0.3 * side;
        let span = select(stride, leap, leaps);
        var next = land_at(land, start + ray * (along + span));
        next.x -= round((next.x - here.x) / land.grid.z) * land.grid.z;
        let cell = floor(select(0.5 * (here.xy + next.xy), next.xy, leaps));
        let corners = corner_heights(land, cell);
        let enters = clamp(here.xy - cell, vec2(-0.05), vec2(1.05));
        let leaves = clamp(next.xy - cell, vec2(-0.05), vec2(1.05));
        let first = gap;
        gap = next.z + lift - height_in(corners, leaves);
        if !leaps {
            let twist = (corners.x - corners.y - corners.z + corners.w) * (leaves.x - enters.x) * (leaves.y - enters.y);
            let square = 0.5 * level * level * span * span / radius - twist;
            let linear = gap - first - square;
            // The least share of the margin is at the parabola's lowest against it, or at an end.
            let slope = linear - found.clear * margin.y * span / across;
            let shares = vec3(0.02, clamp(-0.5 * slope / max(square, 1e-20), 0.02, 1.0), 1.0);
            let gaps = first + shares * (linear + shares * square);
            let clears = gaps * across / (margin.x + margin.y * (along + shares * span));
            let least = min(min(clears.x, clears.y), clears.z);
            if least < found.clear {
                let root = 2.0 * first / max(sqrt(max(linear * linear - 4.0 * square * first, 0.0)) - linear, 1e-20);
                let share = select(select(shares.y, 1.0, least == clears.z), saturate(root), least < 0.0);
                found = Passing(select(along + share * span, found.along, met), least);
                met = least < 0.0;
            }
        }
        here = next;
        along += span;
    }
    return Passing(found.along, max(found.clear, -1.0));
}

// The same for a ray that is to end on the ground. One more step of Newton's puts it there.
fn meet_land(land: Land, start: vec3<f32>, ray: vec3<f32>, margin: vec2<f32>) -> Passing {
    let found = pass_land(land, start, ray, margin, 0.0);
    let step = 0.05 * min(found.along, land.more.y);
    let gap = land_gap(land, land_at(land, vec4(start + ray * found.along, 0.0) * land.rows));
    let before = land_gap(land, land_at(land, vec4(start + ray * (found.along - step), 0.0) * land.rows));
    return Passing(found.along + step * clamp(gap / max(before - gap, 1e-20), -1.0, 1.0) * f32(found.clear < 0.0), found.clear);
}

// What puts a point on the ground: wholly if it belongs there, and else only if rounding has put it just under.
fn land_lift(land: Land, point: vec3<f32>, belongs: bool) -> f32 {
    let depth = -land_gap(land, land_at(land, vec4(point, 0.0) * land.rows));
    return select(clamp(depth, 0.0, 0.01 * land.more.y), depth, belongs);
}

// A horizon that is this many of a star's radii from its centre, straight above or below, may still cross its disc.
fn horizon_reach(land: Land) -> f32 {
    return min(1.05 * sqrt(1.0 + land.heights.w * land.heights.w), 4.0);
}
