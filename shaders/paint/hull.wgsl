
// A tile on a mesh that only triangles shade. See `src/shadow/hull/`.
//
// A thread paints 2×2 texels, which are the lanes of each vec4, so it reads each triangle once for all four. Lengths
// are in texels, and X runs along the chords.

// Triangles grow by this share of the star's radius, which closes the cracks that rounding leaves between them.
const OVERLAP = 0.001;

// Four points that light is found for, and the slopes of the faces that they lie on.
struct Points {
    x: vec4<f32>,
    y: vec4<f32>,
    z: vec4<f32>,
    slope_x: vec4<f32>,
    slope_y: vec4<f32>,
}

// The plane through each point and a side of a triangle. The triangle hides the ray to (u, v) on the star's disc if
// x·u + y·v + z is not negative for any of its sides.
struct Side {
    x: vec4<f32>,
    y: vec4<f32>,
    z: vec4<f32>,
    // The most by which that differs over the disc from z.
    reach: vec4<f32>,
}

struct Sides {
    a: Side,
    b: Side,
    c: Side,
}

// `start` and `end` have the x, y and z of a corner from each point. `facing` is the triangle's sign from there.
fn side_between(start: mat3x4<f32>, end: mat3x4<f32>, facing: vec4<f32>) -> Side {
    let x = (start[1] * end[2] - start[2] * end[1]) * facing;
    let y = (start[2] * end[0] - start[0] * end[2]) * facing;
    let z = (start[0] * end[1] - start[1] * end[0]) * facing;
    let reach = sqrt(x * x + y * y);
    return Side(x, y, z + OVERLAP * reach, reach);
}

fn corner_from(tile: Tile, points: Points, corner: vec3<f32>) -> mat3x4<f32> {
    let place = along_chords(tile, corner.xy);
    return mat3x4(place.x - points.x, place.y - points.y, corner.z - points.z);
}

// How far a corner stands above the plane of each point's face.
fn above_face(points: Points, corner: mat3x4<f32>) -> vec4<f32> {
    return corner[2] - points.slope_x * corner[0] - points.slope_y * corner[1];
}

fn see_sides(tile: Tile, points: Points, tangent: f32, slot: u32) -> Sides {
    let corners = load_triangle(tile, slot);
    var a = corner_from(tile, points, corners[0]);
    var b = corner_from(tile, points, corners[1]);
    var c = corner_from(tile, points, corners[2]);

    // Its normal, turned to the star, and how far its plane lies ahead of each point along that.
    let plain_normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    let winding = select(-1.0, 1.0, plain_normal.z >= 0.0);
    let normal = vec3(along_chords(tile, plain_normal.xy), plain_normal.z) * winding;
    let ahead = normal.x * a[0] + normal.y * a[1] + normal.z * a[2];

    // Blur is a step back from the triangle. That is wrong for the point's own face, and for those that fall away from
    // it.
    let stands_clear = max(above_face(points, a), max(above_face(points, b), above_face(points, c))) > vec4(0.0);
    let is_overhead = ahead > vec4(0.0);
    let blur = select(vec4(0.0), vec4(tile.blur), is_overhead & stands_clear);
    a[2] = a[2] * tangent + blur;
    b[2] = b[2] * tangent + blur;
    c[2] = c[2] * tangent + blur;
    let facing = select(vec4(-winding), vec4(winding), is_overhead);
    return Sides(side_between(b, c, facing), side_between(c, a, facing), side_between(a, b, facing));
}

// What a first look at a tile's triangles tells of each point.
struct Glance {
    is_covered: vec4<bool>,
    // The triangles fall into 32 groups. Each point has a bit for each group with one that hides a part of its star.
    groups: vec4<u32>,
}

fn glance_at_triangles(tile: Tile, points: Points, tangent: f32, group_size: u32) -> Glance {
    var found = Glance();
    for (var index = 0u; index < tile.casters.count; index++) {
        let sides = see_sides(tile, points, tangent, tile.casters.first + index);
        let least = min(sides.a.z - sides.a.reach, min(sides.b.z - sides.b.reach, sides.c.z - sides.c.reach));
        let most = min(sides.a.z + sides.a.reach, min(sides.b.z + sides.b.reach, sides.c.z + sides.c.reach));
        found.is_covered |= least > vec4(0.0);
        found.groups |= select(vec4(0u), vec4(1u << (index / group_size)), most > vec4(0.0));
    }
    return found;
}

// Where a side crosses the chord at y, as x = slope·y + at. It bounds the triangle on the left or the right, and the
// other pair then lies off the disc.
struct Limit {
    left_slope: vec4<f32>,
    left_at: vec4<f32>,
    right_slope: vec4<f32>,
    right_at: vec4<f32>,
}

fn limit_of(side: Side) -> Limit {
    let opens = side.x >= vec4(0.0);
    let across = max(abs(side.x), 1e-6 * (abs(side.y) + abs(side.z)) + 1e-30);
    let slope = side.y / across;
    let at = side.z / across;
    let none = vec4(0.0);
    return Limit(
        select(none, -slope, opens), select(none - 2.0, -at, opens),
        select(slope, none, opens), select(at, none + 2.0, opens),
    );
}

// The cells of one chord that a triangle hides from each point.
fn cells_behind(a: Limit, b: Limit, c: Limit, y: f32, half_width: f32, bulge: f32, rounding: f32) -> vec4<u32> {
    let left = max(a.left_slope * y + a.left_at, max(b.left_slope * y + b.left_at, c.left_slope * y + c.left_at));
    let right = min(a.right_slope * y + a.right_at, min(b.right_slope * y + b.right_at, c.right_slope * y + c.right_at));
    let scale = 1.0 / half_width;
    return cells_past(left * scale, vec4(bulge), vec4(rounding)) & ~cells_past(right * scale, vec4(bulge), vec4(rounding));
}

fn hide_behind(hidden: HiddenCells, a: Limit, b: Limit, c: Limit, chords: Chords) -> HiddenCells {
    return HiddenCells(
        hidden.first | cells_behind(a, b, c, chords.y.x, chords.half_width.x, chords.bulge.x, chords.rounding.x),
        hidden.second | cells_behind(a, b, c, chords.y.y, chords.half_width.y, chords.bulge.y, chords.rounding.y),
        hidden.third | cells_behind(a, b, c, chords.y.z, chords.half_width.z, chords.bulge.z, chords.rounding.z),
        hidden.fourth | cells_behind(a, b, c, chords.y.w, chords.half_width.w, chords.bulge.w, chords.rounding.w),
    );
}

// The cells of four chords that the job's far globes leave open. Each is a centre and a radius in `data`.
fn open_sky(job: Job, tile: Tile, chords: Chords) -> vec4<u32> {
    var open = vec4(CELLS);
    for (var index = job.sky.first; index < end_of(job.sky); index++) {
        let disc = data[index];
        let centre = along_chords(tile, disc.xy);
        let aside = chords.y - centre.y;
        let half = sqrt(max((disc.z - aside) * (disc.z + aside), vec4(0.0)));
        let left = cells_right_of(chords, centre.x - half);
        open &= ~left | cells_right_of(chords, centre.x + half);
    }
    return open;
}

// The red and the green light at each point that `is_wanted`.
fn light_past_triangles(job: Job, tile: Tile, points: Points, is_wanted: vec4<bool>) -> mat2x4<f32> {
    let group_size = (tile.casters.count + 31u) / 32u;
    let glance = glance_at_triangles(tile, points, job.star_tangent, group_size);
    let own_groups = select(vec4(0u), glance.groups, is_wanted & !glance.is_covered);
    let groups = own_groups.x | own_groups.y | own_groups.z | own_groups.w;
    let darkening = linear_darkening(job);

    var flux = Flux();
    for (var first = 0u; first < tile.chords && groups != 0u; first += CHORDS_PER_PASS) {
        let lower = chords_from(first, tile.chords, darkening.g);
        let upper = chords_from(first + 4u, tile.chords, darkening.g);
        var hidden_lower = HiddenCells();
        var hidden_upper = HiddenCells();
        var walk = start_walk(groups, tile.casters.count);
        loop {
            let sides = see_sides(tile, points, job.star_tangent, tile.casters.first + walk.index);
            let a = limit_of(sides.a);
            let b = limit_of(sides.b);
            let c = limit_of(sides.c);
            hidden_lower = hide_behind(hidden_lower, a, b, c, lower);
            hidden_upper = hide_behind(hidden_upper, a, b, c, upper);
            walk = walk_on(walk);
            if walk.index >= tile.casters.count {
                break;
            }
        }
        flux = add_flux(flux, job, lower, open_sky(job, tile, lower), hidden_lower, darkening);
        flux = add_flux(flux, job, upper, open_sky(job, tile, upper), hidden_upper, darkening);
    }
    // A sliver of the star may fall between the chords. It then counts as hidden only where all of the star is.
    let plain = vec4<f32>(!glance.is_covered);
    let is_summed = flux.total.y > 0.0;
    let red = select(plain, plain * flux.arrived[0] / flux.total.x, is_summed);
    return mat2x4(red, select(plain, plain * flux.arrived[1] / flux.total.y, is_summed));
}

fn points_on(tile: Tile, x: vec4<f32>, y: vec4<f32>, faces: Faces) -> Points {
    let turn = tile.chord_direction;
    return Points(
        x * turn.x + y * turn.y, y * turn.x - x * turn.y, lifted(tile, faces),
        faces.slope_x * turn.x + faces.slope_y * turn.y, faces.slope_y * turn.x - faces.slope_x * turn.y,
    );
}

// `local` is the first of the four texels, within the tile.
fn paint_four(job: Job, texel: Texel, local: vec2<u32>) {
    var tile = texel.tile;
    tile.casters = block_run(tile.casters, local);
    let x = f32(local.x) + vec4(0.0, 1.0, 0.0, 1.0);
    let y = f32(local.y) + vec4(0.0, 0.0, 1.0, 1.0);
    let layers = find_faces(tile, local, x, y);

    var near = mat2x4<f32>();
    var far = mat2x4<f32>();
    var faces = layers.first;
    var is_wanted = vec4(true);
    for (var which = 0u; which < 2u && any(is_wanted); which++) {
        let light = light_past_triangles(job, tile, points_on(tile, x, y, faces), is_wanted);
        far = mat2x4(select(far[0], light[0], is_wanted), select(far[1], light[1], is_wanted));
        near = mat2x4(select(near[0], light[0], which == 0u), select(near[1], light[1], which == 0u));
        faces = layers.second;
        is_wanted = layers.second.z != layers.first.z;
    }

    let depths = depths_to_part(tile, layers);
    let between_faces = separator(depths[0], depths[1], near[1] - far[1]);
    let channels = mat4x4(near[1] * SCALE, far[1] * SCALE, (near[0] + far[0]) * (0.5 * SCALE), between_faces);
    store_four(job, Texel(texel.tile, texel.at + local, texel.depths, texel.exists), channels);
}

// Eight threads in a row paint one block of `block_run`, in the upper half of the tile and then in the lower.
@compute @workgroup_size(32)
fn paint_hull(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let texel = find_texel(group, vec3(0u));
    let job = jobs[texel.tile.job];
    let within = vec2(thread % 4u, (thread / 4u) % 2u) * 2u;
    for (var block = thread / 8u; block < 8u; block += 4u) {
        paint_four(job, texel, vec2(block % 2u * 8u, block / 2u * 4u) + within);
    }
}
