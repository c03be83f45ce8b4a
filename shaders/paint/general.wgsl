
// The general painters, which take any casters at once. They are one function, compiled once for each `last_kind`.
// That is a constant of each entry point, so the code and the arrays for later kinds are left out.
//
// Each kind has a branch in `summarize_casters`. An opaque one also has one in `hide_block`, and a translucent one in
// `dim_block`, which runs only if the summary has `needs_dimming`.

// What a quick look at each of a tile's casters tells of one point. Most points are wholly lit, wholly dark or under
// one even band of a ring, and need no more.
struct CasterSummary {
    // Turned so that chords lie along the rings' edges, if any cross the disc.
    disc: StarDisc,
    // How many casters may hide a part of the disc, and how many hide all of it.
    partial: u32,
    covering: u32,
    // The share that gets past those which dim all of the disc alike.
    uniform_share: f32,
    // Light that air refracts toward the point.
    glow: vec3<f32>,
    // Whether a translucent caster dims the disc unevenly, as where the edges of rings cross it.
    needs_dimming: bool,
    // See `TriangleSummary::groups`.
    triangle_groups: u32,
    // Whether `horizon` crosses the disc, and the disc as it was turned to measure that.
    has_horizon: bool,
    upright_disc: StarDisc,
}

fn summarize_casters(job: Job, run: Run, disc: StarDisc, last_kind: u32) -> CasterSummary {
    var found = CasterSummary(disc, 0u, 0u, 1.0, vec3(0.0), false, 0u, false, disc);
    var glow_is_hidden = false;
    for (var slot = run.first; slot < end_of(run); slot++) {
        let caster = casters[indices[slot]];
        if last_kind == KIND_ELLIPSOID || caster.kind == KIND_ELLIPSOID {
            let globe = see_globe(caster, found.disc);
            let covers = globe.gap < -caster.stretch * disc.tangent;
            found.partial += u32(globe.gap < caster.stretch * disc.tangent);
            found.covering += u32(covers);
            if caster.items.count > 0u {
                found.glow += refracted(caster, globe);
            } else {
                glow_is_hidden = glow_is_hidden || covers;
            }
        } else if last_kind == KIND_RINGS || caster.kind == KIND_RINGS {
            let crossing = cross_rings(caster, found.disc, 0.0);
            if crossing.uniform_share >= 0.0 {
                found.uniform_share *= crossing.uniform_share;
            } else {
                found.disc = turn_disc(found.disc, crossing.steepest);
                found.needs_dimming = true;
                found.partial++;
            }
        } else if last_kind >= KIND_TRIANGLES && caster.kind == KIND_TRIANGLES {
            let triangles = summarize_triangles(caster, found.disc);
            found.triangle_groups |= triangles.groups;
            found.partial += u32(triangles.groups != 0u);
            found.covering += u32(triangles.covers);
            glow_is_hidden = glow_is_hidden || triangles.covers;
        } else if last_kind >= KIND_HORIZON && caster.kind == KIND_HORIZON {
            // Where two horizons cross the disc, the first is only multiplied in.
            if found.has_horizon {
                found.uniform_share *= light_above_horizon(job).g;
            }
            let terrain = load_terrain(caster.items.first);
            found.upright_disc = upright(found.disc, terrain);
            let side = find_horizon(terrain, found.upright_disc, caster.is_receiver == 1u);
            found.has_horizon = side == 0.0;
            found.covering += u32(side < 0.0);
            glow_is_hidden = glow_is_hidden || side < 0.0;
        } else if caster.kind == KIND_OUTLINE {
            found.partial += u32(outline_in_reach(caster, found.disc));
        }
    }
    found.glow = select(found.glow, vec3(0.0), glow_is_hidden);
    return found;
}

// Has every opaque caster set its bits of `hidden`, for the block that starts at the row `first`.
fn hide_block(run: Run, found: CasterSummary, first: u32, edge_groups: u32, darkening: f32, last_kind: u32) {
    let disc = found.disc;
    for (var slot = run.first; slot < end_of(run); slot++) {
        let caster = casters[indices[slot]];
        if last_kind == KIND_ELLIPSOID || caster.kind == KIND_ELLIPSOID {
            let chord_rows = clamp(sphere_rows(caster, disc), vec2(first), vec2(first + BLOCK));
            let globe = see_globe(caster, disc);
            if chord_rows.x < chord_rows.y && globe.gap < caster.stretch * disc.tangent {
                hide_ellipsoid(caster, globe, disc, chord_rows, darkening);
            }
        } else if last_kind >= KIND_OUTLINE && caster.kind == KIND_OUTLINE && outline_in_reach(caster, disc) {
            hide_outline(caster, disc, first, edge_groups, darkening);
        } else if last_kind >= KIND_TRIANGLES && caster.kind == KIND_TRIANGLES {
            hide_triangles(caster, disc, first, found.triangle_groups, darkening);
        }
    }
    if found.has_horizon {
        hide_below_horizon(first, darkening);
    }
}

// Turns the block's bits into shares of light, and has every ring system dim them.
fn dim_block(run: Run, disc: StarDisc, first: u32, texel_steps: mat2x3<f32>) {
    for (var index = 0u; index < BLOCK; index++) {
        hidden[index] = bitcast<vec4<u32>>(open_share(hidden[index]));
    }
    for (var slot = run.first; slot < end_of(run); slot++) {
        let caster = casters[indices[slot]];
        if caster.kind == KIND_RINGS {
            dim_by_rings(caster, disc, first, texel_steps);
        }
    }
}

struct PastSolids {
    light: vec3<f32>,
    // Only for a tile with dust, and only if no rings have dimmed the light unevenly.
    cover: SolidCover,
    has_cover: bool,
}

// The light that gets past the union of the casters, chord by chord.
fn integrate_disc(job: Job, texel: Texel, which: u32, run: Run, found: CasterSummary, last_kind: u32) -> PastSolids {
    let disc = found.disc;
    let darkening = linear_darkening(job);
    var edges = EdgeGroups();
    for (var slot = run.first; slot < end_of(run) && last_kind >= KIND_OUTLINE; slot++) {
        let caster = casters[indices[slot]];
        if caster.kind == KIND_OUTLINE && outline_in_reach(caster, disc) {
            edges = add_edge_groups(edges, caster, disc);
        }
    }
    let at = place_of(texel);
    let right = texel_point(job, at + vec2(texel.tile.step, 0.0), which) - disc.point;
    let down = texel_point(job, at + vec2(0.0, texel.tile.step), which) - disc.point;
    let needs_dimming = last_kind != KIND_ELLIPSOID && found.needs_dimming;

    // What arrives, and what would without casters.
    var flux = mat2x3<f32>();
    var cover = SolidCover();
    let has_cover = last_kind >= KIND_DUST && run.count < texel.tile.casters.count && !needs_dimming;
    for (var first = 0u; first < CHORD_ROWS; first += BLOCK) {
        hide_block(run, found, first, edges.lower.x, darkening.g, last_kind);
        edges = next_block(edges);
        if has_cover {
            cover = add_solid_block(cover);
        }
        if needs_dimming {
            dim_block(run, disc, first, mat2x3(right, down));
        }
        flux += sum_rows(job, first, darkening, needs_dimming);
    }
    return PastSolids(flux[0] / flux[1], cover, has_cover);
}

// The light at one of a texel's two points.
fn light_past(job: Job, texel: Texel, which: u32, solid: Run, dust: Run, last_kind: u32) -> vec3<f32> {
    var found = summarize_casters(job, solid, disc_at(job, texel, which), last_kind);
    var above_horizon = vec3(1.0);
    if found.has_horizon {
        above_horizon = light_above_horizon(job);
        found.disc = found.upright_disc;
    }
    var past = PastSolids(f32(found.covering == 0u) * above_horizon, SolidCover(), false);
    if found.covering == 0u && (found.partial > 0u || (found.has_horizon && dust.count > 0u)) {
        past = integrate_disc(job, texel, which, solid, found, last_kind);
    }
    var light = past.light;
    if last_kind >= KIND_DUST && dust.count > 0u {
        light -= hidden_by_dust(job, found.disc, dust, past.cover) * select(light, vec3(1.0), past.has_cover);
    }
    return (max(light, vec3(0.0)) + found.glow * above_horizon) * found.uniform_share;
}

fn paint(found: Texel, last_kind: u32) {
    var texel = found;
    var job = job_of(texel.tile);
    if last_kind >= KIND_TRIANGLES && job.surface == SURFACE_MESH {
        let tile = texel.tile;
        let layers = find_faces(tile, texel.at % 16u, vec4(f32(texel.at.x % 16u)), vec4(f32(texel.at.y % 16u)));
        let heights = vec2(lifted(tile, layers.first).x, lifted(tile, layers.second).x);
        job.depths = depths_on_mesh(job, tile.heights.x + heights * tile.step);
        texel.depths = transpose(depths_to_part(tile, layers))[0];
    }
    if last_kind >= KIND_HORIZON && job.surface == SURFACE_TERRAIN {
        let ground = find_ground(job, texel);
        if !ground.exists {
            store(job, texel, vec3(1.0), vec3(1.0));
            return;
        }
        job.depths = vec2(ground.depth);
    }

    var solid = texel.tile.casters;
    if last_kind >= KIND_DUST {
        solid = without_dust(solid);
    }
    let dust = Run(end_of(solid), texel.tile.casters.count - solid.count);
    var near = vec3(1.0);
    var far = vec3(1.0);
    for (var which = 0u; which < point_count(job); which++) {
        far = light_past(job, texel, which, solid, dust, last_kind);
        near = select(near, far, which == 0u);
    }
    store(job, texel, near, far);
}

@compute @workgroup_size(16, 16)
fn paint_ellipsoids(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), KIND_ELLIPSOID);
}

@compute @workgroup_size(16, 16)
fn paint_rings(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), KIND_RINGS);
}

@compute @workgroup_size(16, 16)
fn paint_outlines(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), KIND_DUST);
}

@compute @workgroup_size(16, 16)
fn paint_triangles(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), KIND_TRIANGLES);
}

@compute @workgroup_size(16, 16)
fn paint_horizons(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), KIND_HORIZON);
}
