
// A round caster before a small star: an integral over the star's radius.

// Good to 7e-5 (Abramowitz & Stegun 4.4.45), and the same on every GPU.
fn arc_cosine(x: vec3<f32>) -> vec3<f32> {
    let a = min(abs(x), vec3(1.0));
    let angle = sqrt(1.0 - a) * (1.5707288 + a * (-0.2121144 + a * (0.0742610 - 0.0187293 * a)));
    return select(angle, PI - angle, x < vec3(0.0));
}

// The star's intensity at three values of mu, times their weights and summed.
fn weighted_intensity(job: Job, mu: vec3<f32>, weight: vec3<f32>) -> vec3<f32> {
    let mu2 = mu * mu;
    return job.limb_darkening[0].rgb * dot(weight, vec3(1.0))
        + job.limb_darkening[1].rgb * dot(weight, mu)
        + job.limb_darkening[2].rgb * dot(weight, mu2)
        + job.limb_darkening[3].rgb * dot(weight, mu2 * mu)
        + job.limb_darkening[4].rgb * dot(weight, mu2 * mu2)
        + job.limb_darkening[5].rgb * dot(weight, mu2 * mu2 * mu);
}

// Lengths are in radii of the star. The caster has radius k, and its limb is `gap` from the star's centre.
//
// Circles around the star's centre cross the limb when their radius is between |gap| and 2k + gap. The rest are
// wholly hidden or wholly seen. The hidden arc starts and ends like a square root, which radius = -cos(angle)
// smooths, so that six Gauss-Legendre nodes in the angle are enough.
fn round_light(job: Job, k: f32, gap: f32) -> vec3<f32> {
    let a0 = job.limb_darkening[0].rgb;
    let a1 = job.limb_darkening[1].rgb;
    let a2 = job.limb_darkening[2].rgb;
    let a3 = job.limb_darkening[3].rgb;
    let a4 = job.limb_darkening[4].rgb;
    let a5 = job.limb_darkening[5].rgb;
    let inner = min(abs(gap), 1.0);
    let outer = clamp(2.0 * k + gap, inner, 1.0);
    // With the centre hidden, sum what is seen: that stays exact down to the last sliver.
    let side = select(1.0, -1.0, gap < 0.0);
    let half_span = 0.5 * (outer - inner);
    var sum = vec3(0.0);
    for (var turn = -1.0; turn < 2.0; turn += 2.0) {
        let radius = inner + half_span * (1.0 + turn * vec3(0.9943792, 0.8617075, 0.3661070));
        let cosine = (radius * radius + gap * (2.0 * k + gap)) / max(2.0 * radius * (k + gap), vec3(1e-9));
        let weight = vec3(0.0284934, 0.2875380, 0.6839686) * radius * arc_cosine(side * cosine);
        let mu = sqrt(max(1.0 - radius * radius, vec3(0.0)));
        sum += weighted_intensity(job, mu, weight);
    }
    sum *= half_span * 2.0 / PI;
    let mu = sqrt(1.0 - outer * outer);
    // The flux from all circles outside `outer`.
    let beyond = mu * mu * (a0 + mu * (a1 / 1.5 + mu * (a2 / 2.0 + mu * (a3 / 2.5 + mu * (a4 / 3.0 + mu * a5 / 3.5)))));
    return select(1.0 - sum, sum + beyond, gap < 0.0);
}

// On the sky a limb curves like a flat circle whose radius is the tangent of its angular radius.
fn sphere_light(job: Job, globe: SeenGlobe, disc: StarDisc) -> vec3<f32> {
    return round_light(job, 1.0 / max(globe.tangent * disc.tangent, 1e-4), globe.gap / disc.tangent);
}

@compute @workgroup_size(16, 4)
fn paint_sphere(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    var texel = find_texel(group, local);
    let job = job_of(texel.tile);
    let caster = casters[indices[texel.tile.casters.first]];
    for (var turn = 0u; turn < 4u; turn++) {
        var near = vec3(1.0);
        var far = vec3(1.0);
        for (var which = 0u; which < point_count(job); which++) {
            let disc = disc_at(job, texel, which);
            far = sphere_light(job, see_globe(caster, disc), disc);
            near = select(near, far, which == 0u);
        }
        store(job, texel, near, far);
        texel.at.y += 4u;
    }
}

// Round casters that never overlap on the sky: what each takes adds up.
@compute @workgroup_size(16, 16)
fn paint_disjoint_spheres(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let texel = find_texel(group, local);
    let job = job_of(texel.tile);
    var near = vec3(1.0);
    var far = vec3(1.0);
    for (var which = 0u; which < point_count(job); which++) {
        let disc = disc_at(job, texel, which);
        far = vec3(1.0);
        for (var slot = texel.tile.casters.first; slot < end_of(texel.tile.casters); slot++) {
            far += sphere_light(job, see_globe(casters[indices[slot]], disc), disc) - 1.0;
        }
        near = select(near, far, which == 0u);
    }
    store(job, texel, near, far);
}
