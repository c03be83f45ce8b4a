
// The flux of chords, by a job's law of limb darkening.

// The u of I = 1 - u(1 - mu) that has the same ratio of centre to mean.
fn linear_darkening(job: Job) -> vec3<f32> {
    let terms = job.limb_darkening;
    return saturate(3.0 - 3.0 / (terms[0] + terms[1] + terms[2] + terms[3] + terms[4] + terms[5]).rgb);
}

// The red, green and blue flux of chords. It is the sum of law[k] · half_width^(k + 1) · ∫(1 - t²)^(k/2) dt.
fn chord_flux(job: Job, half_width: vec4<f32>) -> mat3x4<f32> {
    let a0 = job.limb_darkening[0].rgb * 2.0;
    let a1 = job.limb_darkening[1].rgb * (PI / 2.0);
    let a2 = job.limb_darkening[2].rgb * (4.0 / 3.0);
    let a3 = job.limb_darkening[3].rgb * (3.0 * PI / 8.0);
    let a4 = job.limb_darkening[4].rgb * (16.0 / 15.0);
    let a5 = job.limb_darkening[5].rgb * (5.0 * PI / 16.0);
    let c = half_width;
    return mat3x4(
        c * (a0.r + c * (a1.r + c * (a2.r + c * (a3.r + c * (a4.r + c * a5.r))))),
        c * (a0.g + c * (a1.g + c * (a2.g + c * (a3.g + c * (a4.g + c * a5.g))))),
        c * (a0.b + c * (a1.b + c * (a2.b + c * (a3.b + c * (a4.b + c * a5.b))))),
    );
}

// The flux from the cells that are not hidden, and that from all. They have `kept` one share, and the inner ones
// another.
fn sum_chords(job: Job, chords: Chords, hidden: vec4<u32>, kept: mat2x4<f32>, darkening: vec3<f32>) -> mat2x3<f32> {
    let flux = chord_flux(job, chords.half_width);
    let open = vec4<f32>(countOneBits(vec4(CELLS) & ~hidden)) * kept[0];
    let inner = vec4<f32>(countOneBits(vec4(INNER_CELLS) & ~hidden)) * kept[1];
    let excess = inner * (31.0 / 15.0) - open;
    let red = dot(flux[0] * inward_share(chords, darkening.r), excess);
    let blue = dot(flux[2] * inward_share(chords, darkening.b), excess);
    return mat2x3(open * flux + vec3(red, 0.0, blue), vec4(31.0) * flux);
}
