
// The general painters, which take any casters at once. They are one function, compiled once for each set of `kinds`.
// That is a constant of each entry point, so the code and the registers for other kinds are left out.
//
// Their outer loops test at the end. Lavapipe runs a loop that tests at its start for one more, idle turn, which
// doubles the cost of each level that mostly has one turn.
//
// Each kind has a branch in `summarize_casters`. An opaque one also has one in `hide_chords`, and a translucent one in
// `dim_chords`, which runs only if the summary has `needs_dimming`.

fn takes(kinds: u32, kind: u32) -> bool {
    return (kinds & kind) != 0u;
}

fn is_kind(caster: Caster, kind: u32, kinds: u32) -> bool {
    return takes(kinds, kind) && caster.kind == kind;
}

// Past the run's end, it is of no kind.
fn caster_at(run: Run, slot: u32) -> Caster {
    var caster = casters[indices[slot]];
    caster.kind *= u32(slot < end_of(run));
    return caster;
}

// What a quick look at each of a tile's casters tells of one point. Most points are wholly lit, wholly dark or under
// one even band of a ring, and need no more.
struct CasterSummary {
    // Turned so that chords lie along the rings' edges, if any cross the disc.
    disc: StarDisc,
    // How many casters may hide a part of the disc, and how many hide all of it.
    partial: u32,
    covering: u32,
    // The casters fall into 32 groups. This has a bit for each group with an opaque one that hides a part.
    cutting: u32,
    // The share that gets past those which dim all of the disc alike.
    uniform_share: f32,
    // Light that air refracts toward the point.
    glow: vec3<f32>,
    // Whether a translucent caster dims the disc unevenly, as where the edges of rings cross it, and the last such one.
    needs_dimming: bool,
    dimming_slot: u32,
    // See `TriangleSummary::groups`.
    triangle_groups: u32,
    edge_groups: EdgeGroups,
    // Whether a horizon crosses the disc, and the disc as it was turned to measure that.
    has_horizon: bool,
    horizon: Horizon,
    upright_disc: StarDisc,
}

fn bit_of(run: Run, slot: u32, is_set: bool) -> u32 {
    return u32(is_set) << ((slot - run.first) / ((run.count + 31u) / 32u));
}

fn summarize_casters(job: Job, run: Run, disc: StarDisc, kinds: u32) -> CasterSummary {
    var found = CasterSummary(disc, 0u, 0u, 0u, 1.0, vec3(0.0), false, 0u, 0u, EdgeGroups(), false, Horizon(), disc);
    var glow_is_hidden = false;
    var slot = run.first;
    loop {
        let caster = caster_at(run, slot);
        if is_kind(caster, KIND_ELLIPSOID, kinds) {
            let globe = see_globe(caster, found.disc);
            let covers = globe.gap < -caster.stretch * disc.tangent;
            found.partial += u32(globe.gap < caster.stretch * disc.tangent);
            found.cutting |= bit_of(run, slot, globe.gap < caster.stretch * disc.tangent);
            found.covering += u32(covers);
            if caster.items.count > 0u {
                found.glow += refracted(caster, globe);
            } else {
                glow_is_hidden = glow_is_hidden || covers;
            }
        } else if is_kind(caster, KIND_RINGS, kinds) {
            let crossing = cross_rings(caster, found.disc, 0.0);
            if crossing.uniform_share >= 0.0 {
                found.uniform_share *= crossing.uniform_share;
            } else {
                found.disc = turn_disc(found.disc, crossing.steepest);
                found.needs_dimming = true;
                found.dimming_slot = slot;
                found.partial++;
            }
        } else if is_kind(caster, KIND_TRIANGLES, kinds) {
            let triangles = summarize_triangles(caster, found.disc);
            found.triangle_groups |= triangles.groups;
            found.partial += u32(triangles.groups != 0u);
            found.cutting |= bit_of(run, slot, triangles.groups != 0u);
            found.covering += u32(triangles.covers);
            glow_is_hidden = glow_is_hidden || triangles.covers;
        } else if is_kind(caster, KIND_HORIZON, kinds) {
            // Where two horizons cross the disc, the first is only multiplied in.
            if found.has_horizon {
                found.uniform_share *= light_above_horizon(job, found.horizon).g;
            }
            let terrain = load_terrain(caster.items.first);
            found.upright_disc = upright(found.disc, terrain);
            found.horizon = find_horizon(terrain, found.upright_disc, caster.is_receiver == 1u);
            found.has_horizon = found.horizon.side == 0.0;
            found.covering += u32(found.horizon.side < 0.0);
            glow_is_hidden = glow_is_hidden || found.horizon.side < 0.0;
        }
        continuing {
            slot++;
            break if slot >= end_of(run);
        }
    }
    if found.has_horizon {
        found.disc = found.upright_disc;
    }
    // Outlines come last, since their groups hold for only one turn of the disc.
    slot = run.first;
    loop {
        let caster = caster_at(run, slot);
        if is_kind(caster, KIND_OUTLINE, kinds) && found.covering == 0u {
            let outline = summarize_outline(caster, found.disc, found.edge_groups);
            let covers = outline.hides_centre && !outline.cuts;
            found.edge_groups = outline.groups;
            found.partial += u32(outline.cuts);
            found.cutting |= bit_of(run, slot, outline.cuts);
            found.covering += u32(covers);
            glow_is_hidden = glow_is_hidden || covers;
        }
        continuing {
            slot++;
            break if slot >= end_of(run);
        }
    }
    found.glow = select(found.glow, vec3(0.0), glow_is_hidden);
    // The painter of all kinds would leave a GPU too few waves, so it gives up two shortcuts. All its threads then take
    // the same caster at once, which needs no register of their own.
    if kinds == ANYTHING_KINDS {
        found.cutting = 0xffffffffu;
        found.edge_groups = without_bands(found.edge_groups);
    }
    return found;
}

// The cells of one pass that the opaque casters hide.
fn hide_chords(run: Run, found: CasterSummary, horizon: PackedHorizon, chords: Chords, kinds: u32) -> vec4<u32> {
    var hidden = vec4(0u);
    if takes(kinds, KIND_HORIZON) && found.has_horizon {
        hidden = cells_below(horizon, chords);
    }
    var walk = start_walk(found.cutting, run.count);
    loop {
        let caster = caster_at(run, run.first + walk.index);
        if is_kind(caster, KIND_ELLIPSOID, kinds) {
            hidden |= hide_ellipsoid(caster, found.disc, chords);
        } else if is_kind(caster, KIND_OUTLINE, kinds) {
            hidden |= hide_outline(caster, found.disc, chords, groups_across(found.edge_groups, chords));
        } else if is_kind(caster, KIND_TRIANGLES, kinds) {
            hidden |= hide_triangles(caster, found.disc, chords, found.triangle_groups);
        }
        continuing {
            walk = walk_on(walk);
            break if walk.index >= run.count;
        }
    }
    return hidden;
}

// What every ring system together leaves of the open cells' light.
fn dim_chords(job: Job, texel: Texel, which: u32, run: Run, disc: StarDisc, chords: Chords, hidden: vec4<u32>) -> Dimming {
    var kept = UNDIMMED;
    var slot = run.first;
    loop {
        let caster = caster_at(run, slot);
        if caster.kind == KIND_RINGS {
            let own = dim_by_rings(caster, disc, chords, hidden, steps_to_next(job, texel, which, disc.point));
            kept = Dimming(kept.open * own.open, kept.inner * own.inner);
        }
        continuing {
            slot++;
            break if slot >= end_of(run);
        }
    }
    return kept;
}

struct PastSolids {
    light: vec3<f32>,
    // Only for a tile with dust, and only if no rings have dimmed the light unevenly.
    cover: SolidCover,
    has_cover: bool,
}

// The light that gets past the union of the casters, chord by chord.
fn integrate_disc(job: Job, texel: Texel, which: u32, run: Run, found: CasterSummary, kinds: u32) -> PastSolids {
    let disc = found.disc;
    let needs_dimming = takes(kinds, KIND_RINGS) && found.needs_dimming;
    let horizon = pack_horizon(found.horizon);

    // What arrives, and what would without casters.
    var flux = mat2x3<f32>();
    var cover = SolidCover();
    let has_cover = takes(kinds, KIND_DUST) && run.count < texel.tile.casters.count && !needs_dimming;
    let count = max(texel.tile.chords, select(0u, HORIZON_CHORDS, found.has_horizon));
    var first = 0u;
    loop {
        let chords = chords_from(first, count, linear_darkening(job).g);
        let hidden = hide_chords(run, found, horizon, chords, kinds);
        if has_cover {
            cover = add_solid_pass(cover, hidden, first / CHORDS_PER_PASS);
        }
        var kept = UNDIMMED;
        if needs_dimming {
            kept = dim_chords(job, texel, which, run, disc, chords, hidden);
        }
        flux += sum_chords(job, chords, hidden, mat2x4(kept.open, kept.inner), linear_darkening(job));
        continuing {
            first += CHORDS_PER_PASS;
            break if first >= count;
        }
    }
    return PastSolids(flux[0] / flux[1], cover, has_cover);
}

// The light at one of a texel's two points.
fn light_past(job: Job, texel: Texel, which: u32, solid: Run, dust: Run, kinds: u32) -> vec3<f32> {
    let found = summarize_casters(job, solid, disc_at(job, texel, which), kinds);
    var above_horizon = vec3(1.0);
    if takes(kinds, KIND_HORIZON) && found.has_horizon {
        above_horizon = light_above_horizon(job, found.horizon);
    }
    let glow = found.glow * above_horizon;
    var past = PastSolids(f32(found.covering == 0u) * above_horizon, SolidCover(), false);
    var needs_chords = found.covering == 0u && (found.partial > 0u || (found.has_horizon && dust.count > 0u));
    if takes(kinds, KIND_RINGS) && needs_chords && found.needs_dimming && found.partial == 1u && !found.has_horizon {
        past.light = light_past_bands(casters[indices[found.dimming_slot]], found.disc, linear_darkening(job), steps_to_next(job, texel, which, found.disc.point));
        needs_chords = past.light.g < 0.0;
    }
    if needs_chords {
        past = integrate_disc(job, texel, which, solid, found, kinds);
    }
    var light = past.light;
    if takes(kinds, KIND_DUST) && dust.count > 0u {
        light -= hidden_by_dust(job, found.disc, dust, past.cover) * select(light, vec3(1.0), past.has_cover);
    }
    return (max(light, vec3(0.0)) + glow) * found.uniform_share;
}

fn paint(found: Texel, kinds: u32) {
    var texel = found;
    var job = job_of(texel.tile);
    if takes(kinds, KIND_TRIANGLES) && job.surface == SURFACE_MESH {
        let tile = texel.tile;
        let layers = find_faces(tile, texel.at % 16u, vec4(f32(texel.at.x % 16u)), vec4(f32(texel.at.y % 16u)));
        let heights = vec2(lifted(tile, layers.first).x, lifted(tile, layers.second).x);
        job.depths = depths_on_mesh(job, tile.heights.x + heights * tile.step);
        texel.depths = transpose(depths_to_part(tile, layers))[0];
    }
    if takes(kinds, KIND_HORIZON) && job.surface == SURFACE_TERRAIN {
        let ground = find_ground(job, load_terrain(job.terrain), texel);
        if !ground.exists {
            store(job, texel, vec3(1.0), vec3(1.0));
            return;
        }
        job.depths = vec2(ground.depth);
    }

    var solid = texel.tile.casters;
    if takes(kinds, KIND_DUST) {
        solid = without_dust(solid);
    }
    let dust = Run(end_of(solid), texel.tile.casters.count - solid.count);
    var near = vec3(1.0);
    var far = vec3(1.0);
    var which = 0u;
    loop {
        far = light_past(job, texel, which, solid, dust, kinds);
        near = select(near, far, which == 0u);
        continuing {
            which++;
            break if which == point_count(job);
        }
    }
    store(job, texel, near, far);
}

@compute @workgroup_size(16, 16)
fn paint_ellipsoids(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), ELLIPSOIDS_KINDS);
}

@compute @workgroup_size(16, 16)
fn paint_rings(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), RINGS_KINDS);
}

@compute @workgroup_size(16, 16)
fn paint_outlines(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), OUTLINES_KINDS);
}

@compute @workgroup_size(16, 16)
fn paint_triangles(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), TRIANGLES_KINDS);
}

@compute @workgroup_size(16, 16)
fn paint_solids(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), SOLIDS_KINDS);
}

@compute @workgroup_size(16, 16)
fn paint_horizons(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), HORIZONS_KINDS);
}

@compute @workgroup_size(16, 16)
fn paint_anything(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    paint(find_texel(group, local), ANYTHING_KINDS);
}
