
// Any casters at once: the union of what they hide along chords of the star's disc.
//
// A chord is a word, whose low 31 bits are *cells* that stand for equal shares of its flux. A caster sets the cells
// that it hides, so what two of them hide counts once. A tile says how many chords it needs, and which way they run.
//
// A *pass* over the casters fills four chords, which stay in registers. An array would go to a GPU's slow memory,
// and eight chords would leave it too few waves to hide that of its loads.

const PI = 3.14159265;
const CHORDS_PER_PASS = 4u;
const ALL = vec4(0xffffffffu);
const CELLS = 0x7fffffffu;
// The middle half of them.
const INNER_CELLS = 0x007fff00u;

// Four chords, one in each lane.
struct Chords {
    y: vec4<f32>,
    half_width: vec4<f32>,
    // The share of the chord's flux that is in proportion to mu, by the linear law nearest to the star's.
    bulge: vec4<f32>,
    // Each rounds to its cells differently, so that their errors cancel.
    rounding: vec4<f32>,
}

fn along_chords(direction: vec2<f32>, place: vec2<f32>) -> vec2<f32> {
    return vec2(dot(place, direction), place.y * direction.x - place.x * direction.y);
}

fn chord_bulge(half_width: vec4<f32>, darkening: f32) -> vec4<f32> {
    let curved = darkening * PI / 4.0 * half_width;
    return curved / (1.0 - darkening + curved);
}

fn chords_from(first: u32, count: u32, darkening: f32) -> Chords {
    let number = f32(first) + vec4(0.0, 1.0, 2.0, 3.0);
    let y = (number + 0.5) * (2.0 / f32(count)) - 1.0;
    let half_width = sqrt(1.0 - y * y);
    return Chords(y, half_width, chord_bulge(half_width, darkening), 15.52 + 0.96 * fract(0.5 + number * 0.618034));
}

// The cells to the right of t, which runs from -1 to 1 along a chord. The flux up to t is t plus a share of
// (2/π)(t√(1 - t²) + asin t) - t, for which the polynomial stands in.
fn cells_past(t: vec4<f32>, bulge: vec4<f32>, rounding: vec4<f32>) -> vec4<u32> {
    let along = clamp(t, vec4(-1.0), vec4(1.0));
    let cell = along * (15.5 + (15.5 * 0.295) * bulge * (1.0 - along * along)) + rounding;
    return ALL << vec4<u32>(vec4<i32>(cell));
}

// The same for an x on the disc.
fn cells_right_of(chords: Chords, x: vec4<f32>) -> vec4<u32> {
    return cells_past(x / chords.half_width, chords.bulge, chords.rounding);
}

// The cells have equal flux in green. A colour that darkens more has this share more in the inner ones, and as much
// less in the outer.
fn inward_share(chords: Chords, darkening: f32) -> vec4<f32> {
    return 0.21 * (chord_bulge(chords.half_width, darkening) - chords.bulge);
}

// A caster's edges or triangles fall into 32 groups, so that one word can tell a pass which of them matter. This goes
// through those, in one loop. Past the last, its index is at least their count.
struct GroupWalk {
    index: u32,
    waiting: u32,
    group_size: u32,
}

fn first_of_groups(groups: u32, group_size: u32) -> u32 {
    return min(firstTrailingBit(groups), 32u) * group_size;
}

fn start_walk(groups: u32, count: u32) -> GroupWalk {
    let group_size = (count + 31u) / 32u;
    return GroupWalk(first_of_groups(groups, group_size), groups, group_size);
}

fn walk_on(walk: GroupWalk) -> GroupWalk {
    let ends_group = walk.index + 1u == first_of_groups(walk.waiting, walk.group_size) + walk.group_size;
    let waiting = select(walk.waiting, walk.waiting & (walk.waiting - 1u), ends_group);
    let index = select(walk.index + 1u, first_of_groups(waiting, walk.group_size), ends_group);
    return GroupWalk(index, waiting, walk.group_size);
}
