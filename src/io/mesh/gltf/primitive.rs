//! One primitive of a glTF mesh, in its own axes.

use draco_core::{DecoderBuffer, MeshDecoder};
use glam::{DVec2, DVec3, Vec2, Vec3};

use super::{
    buffers::{Buffers, FLOAT, Rows},
    document::{Document, Primitive, QUANTIZED, item},
    materials::Appearance,
};
use crate::io::mesh::triangles::Corner;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

#[derive(Default)]
pub struct Decoded {
    pub corners: Vec<Corner>,
    /// Into `corners`.
    pub triangles: Vec<[usize; 3]>,
    /// Each set of joints, with its weights.
    pub joints: Vec<[Rows; 2]>,
}

fn decode_draco(bytes: &[u8]) -> Result<draco_core::Mesh, String> {
    let mut mesh = draco_core::Mesh::new();
    MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes), &mut mesh).map_err(|_| "its Draco data is damaged")?;
    Ok(mesh)
}

/// No rows if the primitive has no such attribute.
fn attribute(
    primitive: &Primitive,
    packed: Option<&draco_core::Mesh>,
    name: &str,
    buffers: &mut Buffers,
) -> Result<Rows, String> {
    let Some(&index) = primitive.attributes.get(name) else { return Ok(Rows::default()) };
    let id = primitive.extensions.draco.as_ref().and_then(|draco| draco.attributes.get(name));
    let Some((mesh, &id)) = packed.zip(id) else { return buffers.rows(index) };
    let accessor = item(&buffers.document.accessors, index, "accessor")?;
    let width = accessor.width()?;
    let numbers = mesh.attribute_by_unique_id(id as u32).map(|values| values.read_f32s(mesh.num_points(), width));
    accessor.rows(numbers.ok_or_else(|| format!("its Draco data lacks {name}"))?.into_iter().map(f64::from).collect())
}

/// `morphs` are the weights of its targets. Points and lines give no triangles.
pub fn decode(
    primitive: &Primitive,
    morphs: &[f32],
    appearance: &Appearance,
    buffers: &mut Buffers,
) -> Result<Decoded, String> {
    let (document, mode) = (buffers.document, primitive.mode.unwrap_or(TRIANGLES));
    let Some(&positions) = primitive.attributes.get("POSITION").filter(|_| (TRIANGLES..=FAN).contains(&mode)) else {
        return Ok(Decoded::default());
    };
    let accessor = item(&document.accessors, positions, "accessor")?;
    let quantized = document.extensions_used.iter().chain(&document.extensions_required).any(|name| name == QUANTIZED);
    if accessor.width()? != 3 || (accessor.component_type != FLOAT && !quantized) {
        return Err(format!("positions must be three floats each, or whole numbers with {QUANTIZED}"));
    }
    let packed =
        primitive.extensions.draco.as_ref().map(|draco| decode_draco(&buffers.view(draco.buffer_view)?)).transpose()?;
    let mut read = |name: &str| -> Result<Rows, String> { attribute(primitive, packed.as_ref(), name, buffers) };
    let (positions, normals, colours) = (read("POSITION")?, read("NORMAL")?, read("COLOR_0")?);
    let places = read(&format!("TEXCOORD_{}", appearance.set))?;
    let joints = vec![[read("JOINTS_0")?, read("WEIGHTS_0")?], [read("JOINTS_1")?, read("WEIGHTS_1")?]];
    let corner = |index: usize| Corner {
        position: positions.get(index).unwrap_or_default().into(),
        normal: DVec3::from(normals.get(index).unwrap_or_default()).as_vec3(),
        colour: appearance.colour * colours.get(index).map_or(Vec3::ONE, |colour| DVec3::from(colour).as_vec3()),
        place: appearance
            .uv_transform
            .transform_point2(places.get(index).map_or(Vec2::ZERO, |place| DVec2::from(place).as_vec2())),
    };
    let mut corners: Vec<Corner> = (0..positions.count()).map(corner).collect();
    for (target, &weight) in primitive.targets.iter().zip(morphs).filter(|morph| *morph.1 != 0.0) {
        let moves = target.get("POSITION").map(|&moves| buffers.rows(moves)).transpose()?.unwrap_or_default();
        for (index, corner) in corners.iter_mut().enumerate() {
            corner.position += f64::from(weight) * DVec3::from(moves.get(index).unwrap_or_default());
        }
    }

    let (indices, mode): (Vec<usize>, u32) = match (&packed, primitive.indices) {
        (Some(mesh), _) => (mesh.faces().iter().flatten().map(|index| index.0 as usize).collect(), TRIANGLES),
        (None, Some(indices)) => {
            let rows = Some(buffers.rows(indices)?).filter(|rows| rows.width == 1);
            (rows.ok_or("indices must be one number each")?.numbers.iter().map(|&index| index as usize).collect(), mode)
        }
        (None, None) => ((0..corners.len()).collect(), mode),
    };
    if indices.iter().any(|&index| index >= corners.len()) {
        return Err("a triangle uses a vertex that does not exist".into());
    }
    let triangle = |last: usize| -> Option<[usize; 3]> {
        let places = match mode {
            FAN => [0, last - 1, last],
            STRIP if last % 2 == 1 => [last - 1, last - 2, last],
            TRIANGLES if last % 3 != 2 => return None,
            _ => [last - 2, last - 1, last],
        };
        Some(places.map(|place| indices[place]))
    };
    let alpha = |index: usize| -> f64 { colours.get::<4>(index).map_or(1.0, |colour| colour[3]) };
    let is_solid = |triangle: &[usize; 3]| -> bool {
        let mean = triangle.map(alpha).iter().sum::<f64>() / 3.0;
        mean >= f64::from(appearance.least_vertex_alpha).min(1.0)
    };
    Ok(Decoded { corners, triangles: (2..indices.len()).filter_map(triangle).filter(is_solid).collect(), joints })
}

/// How many triangles a primitive has, without reading it.
pub fn count(primitive: &Primitive, document: &Document) -> usize {
    let accessor = primitive.indices.or(primitive.attributes.get("POSITION").copied());
    let corners = accessor.and_then(|index| document.accessors.get(index)).map_or(0, |accessor| accessor.count);
    match primitive.mode.unwrap_or(TRIANGLES) {
        TRIANGLES => corners / 3,
        STRIP | FAN => corners.saturating_sub(2),
        _ => 0,
    }
}
