
// Globes as casters, along chords. A globe's `items` are its table of refracted light, if it has one.

// The rows that a caster's bounding sphere may reach.
fn sphere_rows(caster: Caster, disc: StarDisc) -> vec2<u32> {
    let offset = caster.centre - disc.point;
    let ahead = dot(offset, disc.w);
    if caster.bound > 0.1 * ahead || disc.tangent > 0.3 {
        return vec2(0u, CHORD_ROWS);
    }
    let y = (dot(offset, disc.v) / disc.tangent + vec2(-1.15, 1.15) * caster.bound) / (ahead * disc.tangent);
    return rows_between(y);
}

// A chord's rays span a plane, which cuts the unit sphere in a circle. They are hidden between its two tangents.
fn hide_ellipsoid(caster: Caster, globe: SeenGlobe, disc: StarDisc, chord_rows: vec2<u32>, darkening: f32) {
    // Axes with x along the chords, and z as near to the star's centre as that allows.
    let u = vec4(disc.u, 0.0) * caster.local_from_light;
    let v = vec4(disc.v, 0.0) * caster.local_from_light;
    let w = vec4(disc.w, 0.0) * caster.local_from_light;
    let x_axis = normalize(u);
    let y_axis = normalize(cross(w, x_axis));
    let axes = mat3x3(x_axis, y_axis, cross(x_axis, y_axis));
    let unit = 1.0 / length(u);
    let middle = w * axes * unit;
    let upward = v * axes * unit;
    let centre = globe.centre * axes;
    for (var index = chord_rows.x; index < chord_rows.y; index++) {
        let chord_row = chord_row_at(index, darkening);
        let y = upward.y * chord_row.y;
        let z = middle.z + upward.z * chord_row.y;
        let reach = sqrt(y * y + z * z);
        let ahead = (centre.y * y + centre.z * z) / reach;
        let aside = (centre.y * z - centre.z * y) / reach;
        // Two forms of the circle's radius²: one keeps its digits far from the caster, the other close to it.
        let close = ahead * ahead + (centre.x * centre.x - globe.tangent * globe.tangent);
        let radius2 = select(1.0 - aside * aside, close, globe.tangent < 1.0);
        let radius = sqrt(max(radius2, vec4(0.0)));
        let left_z = ahead * globe.tangent + centre.x * radius;
        let right_z = ahead * globe.tangent - centre.x * radius;
        let shift = middle.x + upward.x * chord_row.y;
        let left = (centre.x * globe.tangent - ahead * radius) * reach / max(left_z, vec4(1e-20)) - shift;
        let right = (centre.x * globe.tangent + ahead * radius) * reach / max(right_z, vec4(1e-20)) - shift;
        // A tangent that points backwards lands far outside the chord, on its own side.
        let cells = bits_past(chord_row, left) & ~bits_past(chord_row, right);
        hidden[index % BLOCK] |= select(vec4(0u), cells, min(radius2, max(left_z, right_z)) > vec4(0.0));
    }
}

// What a caster's air bends toward the point.
fn refracted(caster: Caster, globe: SeenGlobe) -> vec3<f32> {
    let place = (asin(clamp(globe.gap, -1.0, 1.0)) - caster.glow_from) / (caster.glow_to - caster.glow_from);
    let along = saturate(place) * f32(caster.items.count - 1u);
    let below = min(u32(along), caster.items.count - 2u);
    return mix(data[caster.items.first + below].rgb, data[caster.items.first + below + 1u].rgb, along - f32(below));
}
