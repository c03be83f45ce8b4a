// Rays over a grid of heights. `Terrain::WGSL` says how a host uses it. Whoever includes this declares `levels`, an
// array<u32> with two 16-bit levels a word, and `data`, an array<vec4<f32>>. A `Terrain` comes from there: in a
// uniform, it makes lavapipe 22.3 crash.
//
// Everything counts from an anchor, as differences that f32 keeps: a point one metre from it is good to a millimetre.

struct Terrain {
    // A vector times this is in the *turned axes*: the body's own, turned about its pole so that the anchor has y = 0.
    turn: mat3x3<f32>,
    // From the body's centre, in those axes.
    anchor: vec3<f32>,
    // Over the ellipsoid.
    anchor_height: f32,
    // The anchor's column and row, and its place within that cell.
    anchor_cell: vec2<f32>,
    anchor_in_cell: vec2<f32>,
    // Columns and rows.
    size: vec2<f32>,
    radius: f32,
    // (radius / polar radius)² - 1.
    oblateness: f32,
    // The height of level 0, and from one level to the next.
    base: f32,
    step: f32,
    // Of the sphere that holds it.
    outer_radius: f32,
    // The tangent of its greatest slope.
    slope: f32,
    // The shorter side of a cell at the equator.
    cell_width: f32,
    // From its lowest ground to its highest.
    relief: f32,
    // Where its levels start.
    first_kib: f32,
}

// `Terrain::shader_data` packs these seven vectors.
fn load_terrain(first: u32) -> Terrain {
    let rows = mat3x4(data[first], data[first + 1u], data[first + 2u]);
    let shape = data[first + 3u];
    let heights = data[first + 4u];
    let grid = data[first + 5u];
    let scales = data[first + 6u];
    return Terrain(
        mat3x3(rows[0].xyz, rows[1].xyz, rows[2].xyz), vec3(rows[0].w, 0.0, rows[1].w), rows[2].w,
        grid.xy, shape.xy, grid.zw,
        shape.w, shape.z,
        heights.x, heights.y, heights.z, heights.w,
        scales.y, scales.z, scales.x,
    );
}

// The share of the columns in a radian of longitude, and of the rows in one of latitude.
const GRID_PER_RADIAN = vec2(0.15915494, 0.31830989);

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
fn grid_position(terrain: Terrain, offset: vec3<f32>) -> vec3<f32> {
    let anchor = terrain.anchor.xz;
    let point = vec2(length(vec2(anchor.x + offset.x, offset.y)), anchor.y + offset.z);
    let widened = offset.x * (2.0 * anchor.x + offset.x) + offset.y * offset.y;
    let radii = vec2(length(anchor), length(point));
    let risen = (widened + offset.z * (anchor.y + point.y)) / (radii.x + radii.y);
    let scale = 1.0 / (radii.x * radii.y);
    let north = (offset.z * anchor.x - anchor.y * widened / (point.x + anchor.x + 1e-30)) * scale;
    let turned = angles_of(vec2(offset.y, -north), vec2(anchor.x + offset.x, dot(point, anchor) * scale));
    let sines = vec2(anchor.y, point.y) / radii;
    let roots = sqrt(1.0 + terrain.oblateness * sines * sines);
    // How much nearer to the centre the ellipsoid lies than at the anchor.
    let shrunk = terrain.radius * terrain.oblateness * north * dot(point.yx, anchor) * scale
        / (roots.x * roots.y * (roots.x + roots.y));
    let cell = terrain.anchor_in_cell + turned * terrain.size * GRID_PER_RADIAN;
    return vec3(cell, terrain.anchor_height + risen + shrunk);
}

// The heights at the centres of a cell and those to its east, its south, and both.
fn corner_heights(terrain: Terrain, cell: vec2<f32>) -> vec4<f32> {
    var columns = terrain.anchor_cell.x + cell.x + vec2(0.0, 1.0);
    columns -= floor((columns + 0.5) / terrain.size.x) * terrain.size.x;
    let rows = vec2<u32>(clamp(terrain.anchor_cell.y + cell.y + vec2(0.0, 1.0), vec2(0.0), vec2(terrain.size.y - 1.0)));
    let at = (rows * u32(terrain.size.x)).xxyy + vec2<u32>(columns).xyxy + u32(terrain.first_kib) * 512u;
    let words = vec4(levels[at.x >> 1u], levels[at.y >> 1u], levels[at.z >> 1u], levels[at.w >> 1u]);
    return terrain.base + terrain.step * vec4<f32>((words >> ((at & vec4(1u)) * 16u)) & vec4(0xffffu));
}

fn height_in(corners: vec4<f32>, at: vec2<f32>) -> f32 {
    let rows = mix(corners.xz, corners.yw, at.x);
    return mix(rows.x, rows.y, at.y);
}

fn height_above(terrain: Terrain, at: vec3<f32>) -> f32 {
    return at.z - height_in(corner_heights(terrain, floor(at.xy)), fract(at.xy));
}

struct TerrainHit {
    // Where the ray meets the ground, or else where it is nearest.
    distance: f32,
    // Its least clearance as a share of its margin, from -1 to 1.
    clearance: f32,
}

// Follows a unit ray, with a margin of `margin.x` plus `margin.y` for each unit of its length. `lift` raises all of it.
//
// Over one cell its height above the ground is a parabola, so one step a cell misses no crest. It leaps where the
// greatest slope allows, and stops once it climbs faster than that.
fn trace_terrain(
    terrain: Terrain, local_start: vec3<f32>, local_ray: vec3<f32>, margin: vec2<f32>, lift: f32,
) -> TerrainHit {
    let start = local_start * terrain.turn;
    let ray = local_ray * terrain.turn;
    let origin = start + terrain.anchor;
    let side = terrain.cell_width;
    let middle = -dot(origin, ray);
    let reach = 1.00001 * terrain.outer_radius + margin.x + margin.y * (max(middle, 0.0) + terrain.outer_radius);
    let nearest = origin + ray * middle;
    let chord = sqrt(max(reach * reach - dot(nearest, nearest), 0.0));
    var along = max(middle - chord, 0.0);
    var found = TerrainHit(max(middle, 0.0), 1.0);
    var here = grid_position(terrain, start + ray * along);
    var gap = height_above(terrain, here) + lift;
    var met = false;
    for (var turn = 0u; turn < 1024u && along < middle + chord && found.clearance > -1.0; turn++) {
        let point = origin + ray * along;
        let radius = length(point);
        let climb = dot(point, ray) / radius;
        let level = sqrt(max(1.0 - climb * climb, 0.0));
        // From a height to a length across the ray.
        let across = max(level, 0.3);
        let width = (margin.x + margin.y * along) / across;
        let closing = terrain.slope * level - climb + margin.y / across;
        if closing < 0.0 && climb > 0.0 && gap > width {
            break;
        }

        // The next step: to the edge of this cell, or a leap over ground that cannot rise to the ray.
        let axial = max(length(point.xy), 1e-6 * radius);
        let turning = vec2((point.x * ray.y - point.y * ray.x) / axial, climb * point.z / radius - ray.z) / axial;
        let speed = turning * terrain.size * GRID_PER_RADIAN;
        let heading = select(vec2(-1.0), vec2(1.0), speed >= vec2(0.0));
        let edges = abs(floor(here.xy + 0.004 * heading) + max(heading, vec2(0.0)) - here.xy) / (abs(speed) + 1e-20);
        // Round a pole, the columns are too many to visit.
        let stride = min(min(max(edges.x, 0.1 * side * f32(axial < 0.1 * radius)), edges.y), 2.0 * (side + terrain.relief));
        let leap = 0.9 * (gap - width) / max(closing, 0.02);
        let leaps = leap > stride + 0.3 * side;
        let span = select(stride, leap, leaps);
        var next = grid_position(terrain, start + ray * (along + span));
        next.x -= round((next.x - here.x) / terrain.size.x) * terrain.size.x;
        let cell = floor(select(0.5 * (here.xy + next.xy), next.xy, leaps));
        let corners = corner_heights(terrain, cell);
        let enters = clamp(here.xy - cell, vec2(-0.05), vec2(1.05));
        let leaves = clamp(next.xy - cell, vec2(-0.05), vec2(1.05));
        let first = gap;
        gap = next.z + lift - height_in(corners, leaves);

        // Within one cell, the height over the ground is first + linear·s + square·s² at a share s of the step.
        if !leaps {
            let twist = (corners.x - corners.y - corners.z + corners.w) * (leaves.x - enters.x) * (leaves.y - enters.y);
            let square = 0.5 * level * level * span * span / radius - twist;
            let linear = gap - first - square;
            // The least share of the margin is at the parabola's lowest against it, or at an end.
            let slope = linear - found.clearance * margin.y * span / across;
            let shares = vec3(0.02, clamp(-0.5 * slope / max(square, 1e-20), 0.02, 1.0), 1.0);
            let gaps = first + shares * (linear + shares * square);
            let clears = gaps * across / (margin.x + margin.y * (along + shares * span));
            let least = min(min(clears.x, clears.y), clears.z);
            if least < found.clearance {
                let root = 2.0 * first / max(sqrt(max(linear * linear - 4.0 * square * first, 0.0)) - linear, 1e-20);
                let share = select(select(shares.y, 1.0, least == clears.z), saturate(root), least < 0.0);
                found = TerrainHit(select(along + share * span, found.distance, met), least);
                met = least < 0.0;
            }
        }
        here = next;
        along += span;
    }
    return TerrainHit(found.distance, max(found.clearance, -1.0));
}

// The same for a ray that is to end on the ground. One more step of Newton's puts it there.
fn hit_terrain(terrain: Terrain, start: vec3<f32>, ray: vec3<f32>, margin: vec2<f32>) -> TerrainHit {
    let found = trace_terrain(terrain, start, ray, margin, 0.0);
    let step = 0.05 * min(found.distance, terrain.cell_width);
    let gap = height_above(terrain, grid_position(terrain, (start + ray * found.distance) * terrain.turn));
    let before = height_above(terrain, grid_position(terrain, (start + ray * (found.distance - step)) * terrain.turn));
    let correction = step * clamp(gap / max(before - gap, 1e-20), -1.0, 1.0);
    return TerrainHit(found.distance + correction * f32(found.clearance < 0.0), found.clearance);
}

// What puts a point on the ground: wholly if it is meant to be there, and else only if rounding has put it just under.
fn terrain_lift(terrain: Terrain, point: vec3<f32>, is_on_ground: bool) -> f32 {
    let depth = -height_above(terrain, grid_position(terrain, point * terrain.turn));
    return select(clamp(depth, 0.0, 0.01 * terrain.cell_width), depth, is_on_ground);
}
