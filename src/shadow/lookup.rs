//! What a shader needs to read a slice. It mirrors `shaders/lookup.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, UVec2};

use super::{
    cache::allocator::{Layout, Rect, TILE},
    caster_set::CasterSet,
    fit::matrix::Fit,
    frame::MAX_STARS,
    surface::Surface,
};

/// WGSL to put in front of a shader. It declares no bindings, only:
///
/// ```wgsl
/// struct AntumbraReceiver { stars: array<AntumbraSlice, 4> }
///
/// fn antumbra_light(
///     atlas: texture_2d_array<f32>, atlas_sampler: sampler, slice: AntumbraSlice, position: vec3<f32>,
/// ) -> vec3<f32>
/// ```
///
/// Bind [`Atlas::view`](crate::Atlas::view), [`Atlas::sampler`](crate::Atlas::sampler) and a [`ReceiverUniform`] where
/// you like, and call it once per star. It works in any stage, in loops and in nodes. The fields of `AntumbraSlice`
/// are private. `antumbra_light_flat` takes the same arguments and is a little cheaper, for rings, sheets and globes
/// without heights. For a march through air, `antumbra_texels_between(atlas, slice, start, end) -> f32` says how many
/// samples a straight path is worth.
///
/// For reflected light there is `antumbra_shine(shine: AntumbraShine, position, normal) -> vec3<f32>`, which takes a
/// [`Shine`](crate::Shine). A [`ShineMap`](crate::ShineMap) gives `map.colour.rgb * dot(cells[place.cell], place.weights)`,
/// where `place` is `antumbra_map_place(map: AntumbraShineMap, position, normal)`.
pub const WGSL: &str = concat!(include_str!("../../shaders/lookup.wgsl"), include_str!("../../shaders/shine.wgsl"));

// The values of `TableEntry::kind`.
pub(crate) const LOOKUP_BLEND: u32 = 0;
pub(crate) const LOOKUP_DIRECT: u32 = 1;
pub(crate) const LOOKUP_STEP: u32 = 2;
pub(crate) const LOOKUP_PAGED: u32 = 3;
pub(crate) const LOOKUP_RADIAL: u32 = 4;
pub(crate) const LOOKUP_TRACED: u32 = 8;
pub(crate) const LOOKUP_UNFILTERED: u32 = 9;

/// A radial slice's axes fill two vectors of four.
pub(crate) const MOST_STRIPS: usize = 4;
/// Where the axes of the strips that it does not have lie, in texels. Its square is finite in f32.
const NO_AXIS: f64 = 1e15;

/// The bytes of the WGSL struct `AntumbraReceiver`. Take its size from `size_of`, since it may grow.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ReceiverUniform {
    stars: [TableEntry; MAX_STARS],
}

/// The bytes of the WGSL struct `AntumbraSlice`: one star's light on one receiver. See
/// [`Plan::table`](crate::Plan::table).
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct TableEntry {
    pub(crate) slice_from_position: [[f32; 4]; 4],
    pub(crate) bounds: [f32; 4],
    pub(crate) blend_linear: [f32; 4],
    pub(crate) blend_square: [f32; 2],
    pub(crate) layer: u32,
    pub(crate) kind: u32,
}

impl TableEntry {
    pub(crate) const LIT: Self = Self {
        slice_from_position: [[0.0; 4], [0.0; 4], [0.0; 4], [1.0, 1.0, 1.0, 0.0]],
        bounds: [0.0; 4],
        blend_linear: [0.0; 4],
        blend_square: [0.0; 2],
        layer: 0,
        kind: LOOKUP_DIRECT,
    };
}

impl ReceiverUniform {
    /// Full light from every star.
    pub const LIT: Self = Self { stars: [TableEntry::LIT; MAX_STARS] };

    pub(crate) fn new(stars: [TableEntry; MAX_STARS]) -> Self {
        Self { stars }
    }
}

/// One star's light on a receiver in f64, for positions from its centre in the world's axes.
#[derive(Clone, Debug)]
pub(crate) enum Lookup {
    /// The light at the centre, and the map from a position to its change.
    Direct(DVec3, DMat3),
    /// A slice's index in the plan, and the receiver's centre from that of the slice.
    Sliced(usize, DVec3),
}

impl Lookup {
    /// For positions from `origin`. `maps` are those of the plan's slices.
    pub fn uniform(&self, maps: &[SliceMap], origin: DVec3) -> TableEntry {
        match self {
            Self::Direct(light, gradient) => {
                let columns = [gradient.x_axis, gradient.y_axis, gradient.z_axis, light + *gradient * origin];
                TableEntry {
                    slice_from_position: columns.map(|column| column.extend(0.0).as_vec4().into()),
                    ..TableEntry::LIT
                }
            }
            Self::Sliced(slice, centre) => maps[*slice].uniform(origin + centre),
        }
    }
}

/// The shape of each strip of a radial slice.
pub(crate) struct Strips {
    /// Along a row.
    pub texels: u32,
    /// The distance from the axis at the last of those, in base coordinates.
    pub reach: f64,
    /// z over the base coordinates' w, at the first row and at the last.
    pub depths: [f64; 2],
}

/// The bits of `TableEntry::layer` that have the first tile of a rectangle.
fn corner_bits(rect: Rect) -> u32 {
    rect.origin.x << 8 | rect.origin.y << 17
}

/// A slice's matrix.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SliceMap {
    /// The fields are those of `AntumbraSlice`.
    slice_from_position: DMat4,
    bounds: [DVec2; 2],
    layer: u32,
    /// The blend from R to G is linear · (p, 1) + square.x · |p|² + square.y · z².
    linear: DVec4,
    square: DVec2,
    kind: u32,
}

impl SliceMap {
    /// `surface` is the one that the texels lie on. A paged slice has the corners of its `root` grid, in cells.
    pub fn new(
        set: &CasterSet,
        surface: &Surface,
        fit: &Fit,
        root: Option<[DVec2; 2]>,
        rect: Rect,
        layout: Layout,
    ) -> Self {
        // The square's corners are the centres of the corner texels, so filtering never reaches a neighbour.
        let first = (rect.origin * TILE).as_dvec2() + 0.5;
        let last = ((rect.origin + rect.size) * TILE).as_dvec2() - 0.5;
        let bounds = root.unwrap_or([first, last].map(|texel| texel / layout.texels().as_dvec2()));
        let atlas_from_square = DMat3::from_translation(bounds[0]) * DMat3::from_scale(bounds[1] - bounds[0]);
        let atlas_from_base = atlas_from_square * fit.square_from_base * DMat3::from_translation(-fit.focus);

        let meshes = set.surface.as_mesh().zip(surface.as_mesh());
        let light_from_world = meshes.map_or(DMat3::IDENTITY, |(now, drawn)| now.back_to(drawn)) * set.light_from_world;
        let in_world = |row: DVec4| -> DVec4 { (light_from_world.transpose() * row.truncate()).extend(row.w) };
        let base_rows = surface.base_from_light();
        let [u, v, w] = [0, 1, 2].map(|row| {
            let weights = atlas_from_base.row(row);
            in_world(base_rows[0] * weights.x + base_rows[1] * weights.y + base_rows[2] * weights.z)
        });

        let mut blend = surface.blend().unwrap_or_default();
        let mut z = in_world(blend.pole.extend(0.0));
        let mut kind = if root.is_some() { LOOKUP_PAGED } else { LOOKUP_BLEND };
        if let Some((now, _)) = meshes {
            // Depths count from the painters' origin.
            let origin = surface.origin(fit).extend(1.0);
            blend.linear -= base_rows[2] * (blend.linear.dot(origin) / base_rows[2].dot(origin));
            let (green, red_and_blue) = now.sky.green_and_ratios();
            z = (set.light_from_world.transpose() * green.truncate()).extend(green.w);
            blend.square = red_and_blue;
            kind = LOOKUP_STEP;
        }
        let corner = if root.is_some() { corner_bits(rect) } else { 0 };
        Self {
            slice_from_position: DMat4::from_cols(u, v, z, w).transpose(),
            bounds,
            layer: rect.layer | corner,
            linear: in_world(blend.linear),
            square: blend.square,
            kind,
        }
    }

    /// For a radial slice, whose shadows have these `axes` in base coordinates.
    pub fn radial(set: &CasterSet, axes: impl Iterator<Item = DVec2>, strips: Strips, rect: Rect) -> Self {
        let scale = f64::from(strips.texels - 1) / strips.reach;
        let [mut xs, mut ys] = [DVec4::splat(NO_AXIS); 2];
        for (strip, axis) in axes.enumerate() {
            (xs[strip], ys[strip]) = (axis * scale).into();
        }
        let [x, y, w] = set.surface.extent().base_from_light();
        let [first, last] = strips.depths;
        let depth = (DVec4::Z - w * first) / (last - first);
        let slice_from_light = DMat4::from_cols(x * scale, y * scale, depth, w).transpose();
        Self {
            slice_from_position: slice_from_light * DMat4::from_mat3(set.light_from_world),
            bounds: [DVec2::new(xs.x, xs.y), DVec2::new(xs.z, xs.w)],
            layer: rect.layer | corner_bits(rect),
            linear: ys,
            square: DVec2::X * f64::from(strips.texels),
            kind: LOOKUP_RADIAL,
        }
    }

    /// For a traced slice of `size` texels. `rows` are as in its window, but for positions in the world's axes and unit.
    /// `far_light` is as from `Sky::green_and_ratios`.
    pub fn traced(rows: [DVec4; 4], far_light: (DVec4, DVec2), rect: Rect, size: UVec2, unfiltered: bool) -> Self {
        let ([x, y, w, depth], corner) = (rows, (rect.origin * TILE).as_dvec2());
        Self {
            slice_from_position: DMat4::from_cols(x + w * corner.x, y + w * corner.y, far_light.0, w).transpose(),
            bounds: [corner + 0.5, corner + size.as_dvec2() - 0.5],
            layer: rect.layer,
            linear: depth,
            square: far_light.1,
            kind: if unfiltered { LOOKUP_UNFILTERED } else { LOOKUP_TRACED },
        }
    }

    /// The `Slice::picture` of a radial slice: the light across a parallelogram, whose corners go row by row.
    pub fn picture_across(&self, [first, right, below, _]: [DVec3; 4]) -> TableEntry {
        let sides = [right - first, below - first].map(|side| side.extend(0.0));
        let position_from_square = DMat4::from_cols(sides[0], sides[1], DVec4::ZERO, first.extend(1.0));
        Self { slice_from_position: self.slice_from_position * position_from_square, ..*self }.uniform(DVec3::ZERO)
    }

    /// See `Slice::picture`.
    pub fn picture(&self) -> TableEntry {
        let [low, high] = self.bounds;
        // Just inside, since a lookup on the rim gives full light.
        let size = (high - low) * 0.9998;
        let corner = (low + high - size) / 2.0;
        let columns = [DVec4::X * size.x, DVec4::Y * size.y, DVec4::ZERO, corner.extend(1.0).extend(1.0)];
        let (blend, square) = match self.kind {
            LOOKUP_STEP => (-60_000.0, [1.0; 2]),
            LOOKUP_TRACED | LOOKUP_UNFILTERED => (0.0, [1.0; 2]),
            LOOKUP_PAGED => (1.0, [0.0; 2]),
            _ => (0.5, [0.0; 2]),
        };
        TableEntry { blend_square: square, ..self.entry(columns, DVec4::W * blend) }
    }

    fn uniform(&self, origin: DVec3) -> TableEntry {
        let square =
            if matches!(self.kind, LOOKUP_STEP | LOOKUP_TRACED | LOOKUP_UNFILTERED) { 0.0 } else { self.square.x };
        let shifted = self.linear.truncate() + origin * (2.0 * square);
        let constant = self.linear.dot(origin.extend(1.0)) + square * origin.length_squared();
        let linear = if self.kind == LOOKUP_RADIAL { self.linear } else { shifted.extend(constant) };
        let matrix = &self.slice_from_position;
        self.entry([matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix * origin.extend(1.0)], linear)
    }

    fn entry(&self, columns: [DVec4; 4], linear: DVec4) -> TableEntry {
        TableEntry {
            slice_from_position: columns.map(|column| column.as_vec4().into()),
            bounds: [self.bounds[0].x, self.bounds[0].y, self.bounds[1].x, self.bounds[1].y].map(|bound| bound as f32),
            blend_linear: linear.as_vec4().into(),
            blend_square: self.square.as_vec2().into(),
            layer: self.layer,
            kind: self.kind,
        }
    }
}
