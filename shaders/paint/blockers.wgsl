
// The light that gets past a list of triangles to four points, which are the lanes of each vec4. The star is so far
// that it looks the same from all of them, along +Z, and X runs along the chords.
//
// The painter that uses this declares the rest:
// - `Blockers`, with their `count`, the number of `chords`, the `star_tangent` and its `darkening`
// - `load_blocker(Blockers, index) -> Blocker`
// - `open_sky(Blockers, Chords) -> vec4<u32>`, the cells that far globes leave open

// Triangles grow by this share of the star's radius, which closes the cracks that rounding leaves between them.
const OVERLAP = 0.001;
// An edge is blurred by at most this share of its height over a face, so that a shadow which is mostly hidden under its
// caster does not seep out.
const LOW_BLUR = 0.1;

struct Points {
    // Each column has a position, and the cosine of the angle at which the star lights the face there.
    at: mat4x4<f32>,
    // A sharper edge is blurred until half its penumbra is this wide on that face, so that it does not alias.
    blur: f32,
}

struct Blocker {
    corners: mat3x3<f32>,
    // The points that it may shade.
    counts: vec4<bool>,
}

// How a triangle stands to the points.
struct Stance {
    // 1 if its corners run anticlockwise as the star sees them, and else -1.
    winding: f32,
    // Whether its plane passes above each.
    is_overhead: vec4<bool>,
    star_tangent: f32,
}

fn stance_of(corners: mat3x3<f32>, points: Points, star_tangent: f32) -> Stance {
    let normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    let winding = select(-1.0, 1.0, normal.z >= 0.0);
    let ahead = dot(normal, corners[0]) - normal * mat4x3(points.at[0].xyz, points.at[1].xyz, points.at[2].xyz, points.at[3].xyz);
    return Stance(winding, ahead * winding > vec4(0.0), star_tangent);
}

// The plane through one point and a side of a triangle. The triangle hides the ray to (u, v) on the star's disc if
// x·u + y·v + z is not negative for any of its sides. A GPU needs fewer registers for one point at a time.
fn side_from(points: Points, lane: u32, start: vec3<f32>, end: vec3<f32>, stance: Stance) -> vec3<f32> {
    let point = points.at[lane];
    let edge = end - start;
    let span = length(edge.xy);
    let way = select(vec2(1.0, 0.0), edge.xy / span, span > 1e-18);
    let along = dot(way, point.xy) - dot(way, start.xy);
    let aside = way.y * point.x - way.x * point.y + (way.x * start.y - way.y * start.x);
    // The height of the edge's line where it passes the point, and then half its penumbra, both times `span`.
    let height = (start.z - point.z) * span + edge.z * along;
    var penumbra = height * stance.star_tangent;
    // Blur is a step back from the edge. That is wrong for the point's own face, and for those that fall away from it.
    let clearance = height * point.w - abs(aside) * span;
    let blur = min(points.blur * span * point.w, LOW_BLUR * clearance);
    penumbra = select(penumbra, max(penumbra, blur), stance.is_overhead[lane] & (clearance > 0.0));

    let facing = select(-stance.winding, stance.winding, stance.is_overhead[lane]);
    let slope = (way * (aside * edge.z * stance.star_tangent) + vec2(-way.y, way.x) * penumbra) * facing;
    let rounding = 2e-7 * (abs(start.x) + abs(start.y));
    return vec3(slope, (rounding - aside * facing) * span + OVERLAP * (abs(slope.x) + abs(slope.y)));
}

// How far each point lies to the left of a side, as the star sees them. `parts` has the points' x, y and z.
fn left_of(start: vec2<f32>, end: vec2<f32>, parts: mat4x4<f32>) -> vec4<f32> {
    let way = (end - start) * inverseSqrt(dot(end - start, end - start) + 1e-36);
    return way.x * (parts[1] - start.y) - way.y * (parts[0] - start.x);
}

// What a first look at the triangles tells of each point.
struct Glance {
    is_covered: vec4<bool>,
    // They fall into 32 groups. Each point has a bit for each group with one that hides a part of its star.
    groups: vec4<u32>,
}

fn glance_at(blockers: Blockers, points: Points, is_wanted: vec4<bool>) -> Glance {
    let group_size = (blockers.count + 31u) / 32u;
    let parts = transpose(points.at);
    var found = Glance();
    var index = 0u;
    loop {
        let blocker = load_blocker(blockers, index);
        let corners = blocker.corners;
        let normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
        let winding = select(-1.0, 1.0, normal.z >= 0.0);
        let inside = min(
            left_of(corners[0].xy, corners[1].xy, parts) * winding,
            min(left_of(corners[1].xy, corners[2].xy, parts) * winding, left_of(corners[2].xy, corners[0].xy, parts) * winding),
        );
        // The most that a ray rises before it meets the triangle. It may never meet the plane of a steep one.
        let ahead = (dot(normal, corners[0]) - parts * vec4(normal, 0.0)) * winding;
        let gain = abs(normal.z) - blockers.star_tangent * length(normal.xy);
        let to_top = max(corners[0].z, max(corners[1].z, corners[2].z)) - parts[2];
        let rise = select(to_top, min(to_top, ahead / gain), gain > 0.0);
        let reach = rise * blockers.star_tangent + points.blur * parts[3];
        let is_above = blocker.counts & (rise > vec4(0.0));
        found.is_covered |= is_above & (ahead > vec4(0.0)) & (inside > reach);
        let cuts = is_above & (inside > -reach);
        found.groups |= select(vec4(0u), vec4(1u << (index / group_size)), cuts);
        continuing {
            index++;
            break if index >= blockers.count || all(found.is_covered | !is_wanted);
        }
    }
    return found;
}

// Where a side crosses the chord at y, as x = slope·y + at, and whether the triangle lies to the right of that.
struct Limit {
    slope: vec4<f32>,
    at: vec4<f32>,
    opens: vec4<bool>,
}

// For one point, with `opens` as 1 or 0.
fn limit_of(side: vec3<f32>) -> vec3<f32> {
    let across = max(abs(side.x), 1e-6 * (abs(side.y) + abs(side.z)) + 1e-30);
    return vec3(side.yz * (select(1.0, -1.0, side.x >= 0.0) / across), f32(side.x >= 0.0));
}

fn limits_of(points: Points, start: vec3<f32>, end: vec3<f32>, stance: Stance) -> Limit {
    let parts = transpose(mat4x3(
        limit_of(side_from(points, 0u, start, end, stance)), limit_of(side_from(points, 1u, start, end, stance)),
        limit_of(side_from(points, 2u, start, end, stance)), limit_of(side_from(points, 3u, start, end, stance)),
    ));
    return Limit(parts[0], parts[1], parts[2] != vec4(0.0));
}

// The cells of one chord that a triangle hides from one point. `chord` has its y, half width, bulge and rounding.
fn cells_from(a: Limit, b: Limit, c: Limit, lane: u32, chord: vec4<f32>) -> u32 {
    let x = vec3(a.slope[lane], b.slope[lane], c.slope[lane]) * chord.x + vec3(a.at[lane], b.at[lane], c.at[lane]);
    let opens = vec3(a.opens[lane], b.opens[lane], c.opens[lane]);
    let left = select(vec3(-2.0), x, opens);
    let right = select(x, vec3(2.0), opens);
    let ends = vec2(max(left.x, max(left.y, left.z)), min(right.x, min(right.y, right.z))) * (1.0 / chord.y);
    let past = cells_past(ends.xyxy, chord.zzzz, chord.wwww);
    return past.x & ~past.y;
}

fn cells_behind(a: Limit, b: Limit, c: Limit, counts: vec4<bool>, chord: vec4<f32>) -> vec4<u32> {
    let cells = vec4(cells_from(a, b, c, 0u, chord), cells_from(a, b, c, 1u, chord), cells_from(a, b, c, 2u, chord), cells_from(a, b, c, 3u, chord));
    return select(vec4(0u), cells, counts);
}

fn hide_behind(blockers: Blockers, groups: u32, points: Points, chords: Chords) -> HiddenCells {
    let chord = transpose(mat4x4(chords.y, chords.half_width, chords.bulge, chords.rounding));
    var hidden = HiddenCells();
    var walk = start_walk(groups, blockers.count);
    loop {
        let blocker = load_blocker(blockers, walk.index);
        let corners = blocker.corners;
        let stance = stance_of(corners, points, blockers.star_tangent);
        let a = limits_of(points, corners[1], corners[2], stance);
        let b = limits_of(points, corners[2], corners[0], stance);
        let c = limits_of(points, corners[0], corners[1], stance);
        hidden.first |= cells_behind(a, b, c, blocker.counts, chord[0]);
        hidden.second |= cells_behind(a, b, c, blocker.counts, chord[1]);
        hidden.third |= cells_behind(a, b, c, blocker.counts, chord[2]);
        hidden.fourth |= cells_behind(a, b, c, blocker.counts, chord[3]);
        continuing {
            walk = walk_on(walk);
            break if walk.index >= blockers.count;
        }
    }
    return hidden;
}

// The cells of four chords that a far globe leaves open. `disc` has its centre along them, and its radius.
fn cells_beside(disc: vec3<f32>, chords: Chords) -> vec4<u32> {
    let aside = chords.y - disc.y;
    let half = sqrt(max((disc.z - aside) * (disc.z + aside), vec4(0.0)));
    return ~cells_right_of(chords, disc.x - half) | cells_right_of(chords, disc.x + half);
}

// The red and the green light at each point that `is_wanted`, each in 16 bits.
fn light_past_blockers(blockers: Blockers, points: Points, is_wanted: vec4<bool>) -> vec4<u32> {
    var glance = Glance();
    if blockers.count > 0u {
        glance = glance_at(blockers, points, is_wanted);
    }
    let own_groups = select(vec4(0u), glance.groups, is_wanted & !glance.is_covered);
    let groups = own_groups.x | own_groups.y | own_groups.z | own_groups.w;

    var flux = Flux();
    if groups != 0u {
        var first = 0u;
        loop {
            let chords = mirrored_chords(first, blockers.chords, blockers.darkening.g);
            let hidden = hide_behind(blockers, groups, points, chords);
            flux = add_flux(flux, chords, blockers.chords, open_sky(blockers, chords), hidden, blockers.darkening);
            continuing {
                first += 2u;
                break if 2u * first >= blockers.chords;
            }
        }
    }
    // A sliver of the star may fall between the chords. It then counts as hidden only where all of the star is.
    return select(light_of(flux), vec4(0u), glance.is_covered);
}
