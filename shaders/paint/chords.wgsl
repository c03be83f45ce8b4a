
// Any casters at once: the union of what they hide along chords of the star's disc.
//
// The disc is cut into 64 bands. Each is sampled along four quarter chords, side by side and at four different
// heights, which are the lanes of a vec4. A quarter has 32 cells of equal flux: the bits of a word. A caster sets
// the bits that it hides, so what two of them hide counts once.

const BANDS = 64u;
const ALL = vec4(0xffffffffu);

// The bands are worked through in blocks, which keeps this array to 32 words: a GPU spills larger ones to memory.
// Once a block's solid casters are in, rings use it too, for the bits of each quarter's light as an f32.
const BLOCK = BANDS / 8u;
var<private> hidden: array<vec4<u32>, BLOCK>;

struct Band {
    y: vec4<f32>,
    half_width: vec4<f32>,
    // The share of the chord's flux that is in proportion to mu, by the linear law nearest to the star's.
    bulge: vec4<f32>,
}

// The u of I = 1 - u(1 - mu) that has the same ratio of centre to mean.
fn linear_darkening(job: Job) -> vec3<f32> {
    let centre = (job.law[0] + job.law[1] + job.law[2] + job.law[3] + job.law[4] + job.law[5]).rgb;
    return saturate(3.0 - 3.0 / centre);
}

fn chord_bulge(half_width: vec4<f32>, darkening: f32) -> vec4<f32> {
    let curved = darkening * PI / 4.0 * half_width;
    return curved / (1.0 - darkening + curved);
}

fn band_at(index: u32, darkening: f32) -> Band {
    let y = (f32(index) + vec4(0.375, 0.875, 0.125, 0.625)) * (2.0 / f32(BANDS)) - 1.0;
    let half_width = sqrt(1.0 - y * y);
    return Band(y, half_width, chord_bulge(half_width, darkening));
}

// The cells to the right of x. The flux up to t along a chord is t plus a share of
// (2/π)(t√(1 - t²) + asin t) - t, for which the polynomial stands in.
fn cells_past(band: Band, x: vec4<f32>) -> vec4<u32> {
    let t = clamp(x / band.half_width, vec4(-1.0), vec4(1.0));
    let t2 = t * t;
    let flux = t + band.bulge * t * (1.0 - t2) * (0.277 + t2 * (0.02 + 0.11 * t2));
    let cell = flux * 64.0 + vec4(64.5, 32.5, 0.5, -31.5);
    return select(ALL << vec4<u32>(clamp(cell, vec4(0.0), vec4(31.0))), vec4(0u), cell >= vec4(32.0));
}

// The first band at or above y.x, and the first that is wholly above y.y.
fn bands_between(y: vec2<f32>) -> vec2<u32> {
    return vec2<u32>(clamp((y + 1.0) * f32(BANDS / 2u) + vec2(0.0, 1.0), vec2(0.0), vec2(f32(BANDS))));
}

// The bands that a caster's bounding sphere may reach.
fn band_range(caster: Caster, sky: Sky) -> vec2<u32> {
    let offset = caster.sphere.xyz - sky.point;
    let ahead = dot(offset, sky.w);
    if caster.sphere.w > 0.1 * ahead || sky.tangent > 0.3 {
        return vec2(0u, BANDS);
    }
    let y = (dot(offset, sky.v) / sky.tangent + vec2(-1.15, 1.15) * caster.sphere.w) / (ahead * sky.tangent);
    return bands_between(y);
}

// A chord's rays span a plane, which cuts the unit sphere in a circle. They are hidden between its two tangents.
fn hide_ellipsoid(caster: Caster, ball: Ball, sky: Sky, rows: vec2<u32>, darkening: f32) {
    // Axes with x along the chords, and z as near to the star's centre as that allows.
    let u = vec4(sky.u, 0.0) * caster.rows;
    let v = vec4(sky.v, 0.0) * caster.rows;
    let w = vec4(sky.w, 0.0) * caster.rows;
    let x_axis = normalize(u);
    let y_axis = normalize(cross(w, x_axis));
    let axes = mat3x3(x_axis, y_axis, cross(x_axis, y_axis));
    let unit = 1.0 / length(u);
    let middle = w * axes * unit;
    let upward = v * axes * unit;
    let centre = ball.centre * axes;
    for (var index = rows.x; index < rows.y; index++) {
        let band = band_at(index, darkening);
        let y = upward.y * band.y;
        let z = middle.z + upward.z * band.y;
        let reach = sqrt(y * y + z * z);
        let ahead = (centre.y * y + centre.z * z) / reach;
        let aside = (centre.y * z - centre.z * y) / reach;
        // Two forms of the circle's radius²: one keeps its digits far from the caster, the other close to it.
        let close = ahead * ahead + (centre.x * centre.x - ball.tangent * ball.tangent);
        let radius2 = select(1.0 - aside * aside, close, ball.tangent < 1.0);
        let radius = sqrt(max(radius2, vec4(0.0)));
        let left_z = ahead * ball.tangent + centre.x * radius;
        let right_z = ahead * ball.tangent - centre.x * radius;
        let shift = middle.x + upward.x * band.y;
        let left = (centre.x * ball.tangent - ahead * radius) * reach / max(left_z, vec4(1e-20)) - shift;
        let right = (centre.x * ball.tangent + ahead * radius) * reach / max(right_z, vec4(1e-20)) - shift;
        // A tangent that points backwards lands far outside the chord, on its own side.
        let cells = cells_past(band, left) & ~cells_past(band, right);
        hidden[index % BLOCK] |= select(vec4(0u), cells, min(radius2, max(left_z, right_z)) > vec4(0.0));
    }
}

fn open_share(cells: vec4<u32>) -> vec4<f32> {
    return vec4<f32>(countOneBits(~cells)) / 32.0;
}

// The flux from a block's cells that are not hidden, each dimmed by the rings before it, and that from all of them.
// It leaves the array clear.
fn sum_bands(job: Job, first: u32, darkening: vec3<f32>, ringed: bool) -> mat2x3<f32> {
    var arrived = vec3(0.0);
    var total = vec3(0.0);
    // A chord's flux is the sum of law[k] · half_width^(k + 1) · ∫(1 - t²)^(k/2) dt.
    let a0 = job.law[0].rgb * 2.0;
    let a1 = job.law[1].rgb * (PI / 2.0);
    let a2 = job.law[2].rgb * (4.0 / 3.0);
    let a3 = job.law[3].rgb * (3.0 * PI / 8.0);
    let a4 = job.law[4].rgb * (16.0 / 15.0);
    let a5 = job.law[5].rgb * (5.0 * PI / 16.0);
    for (var index = 0u; index < BLOCK; index++) {
        let band = band_at(first + index, darkening.g);
        let word = hidden[index];
        hidden[index] = vec4(0u);
        let open = select(open_share(word), bitcast<vec4<f32>>(word), ringed);
        let c = band.half_width;
        // The quarters have equal flux in green. A colour that darkens more has more of its flux in the inner two.
        let inward = vec4(-0.21, 0.21, 0.21, -0.21);
        let red = c * (a0.r + c * (a1.r + c * (a2.r + c * (a3.r + c * (a4.r + c * a5.r)))))
            * (1.0 + inward * (chord_bulge(c, darkening.r) - band.bulge));
        let green = c * (a0.g + c * (a1.g + c * (a2.g + c * (a3.g + c * (a4.g + c * a5.g)))));
        let blue = c * (a0.b + c * (a1.b + c * (a2.b + c * (a3.b + c * (a4.b + c * a5.b)))))
            * (1.0 + inward * (chord_bulge(c, darkening.b) - band.bulge));
        let flux = mat3x4(red, green, blue);
        arrived += open * flux;
        total += vec4(1.0) * flux;
    }
    return mat2x3(arrived, total);
}

// What a caster's air bends toward the point.
fn refracted(caster: Caster, ball: Ball) -> vec3<f32> {
    let place = (asin(clamp(ball.gap, -1.0, 1.0)) - caster.glow_from) / (caster.glow_to - caster.glow_from);
    let along = saturate(place) * f32(caster.count - 1u);
    let below = min(u32(along), caster.count - 2u);
    return mix(data[caster.first + below].rgb, data[caster.first + below + 1u].rgb, along - f32(below));
}

// `last_kind` is a constant of each entry point, so that the code and the arrays for later kinds are left out.
fn gather(job: Job, texel: Texel, depth: u32, last_kind: u32) -> vec3<f32> {
    let general = last_kind != ELLIPSOID;
    let end = texel.tile.first + texel.tile.count;
    var sky = sky_at(job, texel_point(job, vec2<f32>(texel.at), depth));

    // Most texels are wholly lit, wholly dark or under one even band of a ring, and need no integral.
    var partial = 0u;
    var dark = 0u;
    var even = 1.0;
    var glow = vec3(0.0);
    var glow_hidden = false;
    var ringed = false;
    var facet_runs = 0u;
    var level = sky;
    var horizons = 0u;
    for (var slot = texel.tile.first; slot < end; slot++) {
        let caster = casters[lists[slot]];
        if !general || caster.kind == ELLIPSOID {
            let ball = see_ball(caster, sky);
            let covers = ball.gap < -caster.stretch * sky.tangent;
            partial += u32(ball.gap < caster.stretch * sky.tangent);
            dark += u32(covers);
            if caster.count > 0u {
                glow += refracted(caster, ball);
            } else {
                glow_hidden = glow_hidden || covers;
            }
        } else if last_kind == RINGS || caster.kind == RINGS {
            let crossing = cross_rings(caster, sky, 0.0);
            if crossing.even >= 0.0 {
                even *= crossing.even;
            } else {
                sky = turn_sky(sky, crossing.steepest);
                ringed = true;
                partial++;
            }
        } else if last_kind >= FACETS && caster.kind == FACETS {
            let met = meet_facets(caster, sky);
            facet_runs |= met.runs;
            partial += u32(met.runs != 0u);
            dark += u32(met.covers);
            glow_hidden = glow_hidden || met.covers;
        } else if last_kind == LAND && caster.kind == LAND {
            // Where two horizons cross the disc, the first is only multiplied in.
            if horizons > 0u {
                even *= light_above_horizon(job).g;
            }
            let land = land_of(caster.first);
            level = upright(sky, land);
            let side = find_horizon(land, level, caster.clearance > 0.0);
            horizons = u32(side == 0.0);
            dark += u32(side < 0.0);
            glow_hidden = glow_hidden || side < 0.0;
        } else {
            partial += u32(outline_in_reach(caster, sky));
        }
    }
    glow = select(glow, vec3(0.0), glow_hidden);
    if horizons > 0u {
        let above = light_above_horizon(job);
        if dark > 0u || partial == 0u {
            return (f32(dark == 0u) + glow) * even * above;
        }
        sky = level;
        glow *= above;
    } else if dark > 0u || partial == 0u {
        return (f32(dark == 0u) + glow) * even;
    }

    let darkening = linear_darkening(job);
    var crossings = Crossings();
    for (var slot = texel.tile.first; slot < end && last_kind >= OUTLINE; slot++) {
        let caster = casters[lists[slot]];
        if caster.kind == OUTLINE && outline_in_reach(caster, sky) {
            crossings = add_crossings(crossings, caster, sky);
        }
    }
    let at = vec2<f32>(texel.at);
    let steps = mat2x3(texel_point(job, at + vec2(1.0, 0.0), depth), texel_point(job, at + vec2(0.0, 1.0), depth));
    var flux = mat2x3<f32>();
    for (var first = 0u; first < BANDS; first += BLOCK) {
        let runs = crossings.lower.x;
        crossings = Crossings(vec4(crossings.lower.yzw, crossings.upper.x), crossings.upper.yzwx);
        for (var slot = texel.tile.first; slot < end; slot++) {
            let caster = casters[lists[slot]];
            if !general || caster.kind == ELLIPSOID {
                let rows = clamp(band_range(caster, sky), vec2(first), vec2(first + BLOCK));
                let ball = see_ball(caster, sky);
                if rows.x < rows.y && ball.gap < caster.stretch * sky.tangent {
                    hide_ellipsoid(caster, ball, sky, rows, darkening.g);
                }
            } else if last_kind >= OUTLINE && caster.kind == OUTLINE && outline_in_reach(caster, sky) {
                hide_outline(caster, sky, first, runs, darkening.g);
            } else if last_kind >= FACETS && caster.kind == FACETS {
                hide_facets(caster, sky, first, facet_runs, darkening.g);
            }
        }
        if horizons > 0u {
            hide_below_horizon(first, darkening.g);
        }
        if general && ringed {
            for (var index = 0u; index < BLOCK; index++) {
                hidden[index] = bitcast<vec4<u32>>(open_share(hidden[index]));
            }
            for (var slot = texel.tile.first; slot < end; slot++) {
                let caster = casters[lists[slot]];
                if caster.kind == RINGS {
                    dim_by_rings(caster, sky, first, steps - mat2x3(sky.point, sky.point));
                }
            }
        }
        flux += sum_bands(job, first, darkening, general && ringed);
    }
    return (flux[0] / flux[1] + glow) * even;
}

fn paint(texel: Texel, last_kind: u32) {
    var job = jobs[texel.tile.job];
    if last_kind >= FACETS && job.kind == SKIN {
        job.depths = skin_depths(job, texel);
    }
    if last_kind == LAND && job.kind == GROUND {
        let depth = ground_depth(job, texel);
        if depth.y == 0.0 {
            store(job, texel, vec3(1.0), vec3(1.0));
            return;
        }
        job.depths = depth.xx;
    }
    var solid = texel;
    if last_kind >= OUTLINE {
        solid.tile = without_dust(texel.tile);
    }
    var near = vec3(1.0);
    var far = vec3(1.0);
    for (var depth = 0u; depth < depth_count(job); depth++) {
        far = gather(job, solid, depth, last_kind);
        if last_kind >= OUTLINE && solid.tile.count < texel.tile.count {
            let sky = sky_at(job, texel_point(job, vec2<f32>(texel.at), depth));
            far *= past_dust(job, sky, texel.tile.first + solid.tile.count, texel.tile.first + texel.tile.count);
        }
        near = select(near, far, depth == 0u);
    }
    store(job, texel, near, far);
}

@compute @workgroup_size(16, 16)
fn paint_globes(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), ELLIPSOID);
}

@compute @workgroup_size(16, 16)
fn paint_rings(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), RINGS);
}

@compute @workgroup_size(16, 16)
fn paint_outlines(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), OUTLINE);
}

@compute @workgroup_size(16, 16)
fn paint_facets(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), FACETS);
}
