//! The mesh readers, on files as people's tools save them.

use base64::Engine;
use glam::Vec3;
use serde_json::{Value, json};

use super::read_mesh;
use crate::{
    frame::model::{Geometry, Vertex},
    io::{asset::Asset, loader::Loader},
};

fn hull_from(name: &str, files: &[(&str, &[u8])]) -> Result<(Geometry, Vec<String>), String> {
    let (folder, mut loader) = (tempfile::tempdir().unwrap(), Loader::default());
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let up = Some(crate::io::scene_file::tables::Axis::Z).filter(|_| name.starts_with("z."));
    Ok((read_mesh(&Asset(folder.path().join(name)), up, &mut loader)?.0, loader.warnings))
}

pub fn mesh_from(name: &str, files: &[(&str, &[u8])]) -> Result<Vec<Vertex>, String> {
    hull_from(name, files).map(|(hull, _)| hull.vertices.to_vec())
}

fn corners(name: &str, bytes: &[u8]) -> Vec<f32> {
    mesh_from(name, &[(name, bytes)]).unwrap().iter().flat_map(|vertex| vertex.position.to_array()).collect()
}

fn image(format: image::ImageFormat, colour: [u8; 3]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(2, 2, image::Rgb(colour)).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub const POINTS: &str = "v 1 0 0\nv 0 1 0\nv 0 0 1\n";

#[test]
fn obj_reads_the_same_however_it_is_laid_out() {
    for text in [
        format!("{POINTS}f 1 2 \\\r\n 3"),
        format!("\u{feff}{}f 1 2 3#face", POINTS.replace('\n', " # corner\r")),
        format!("f 1/1 2/1 3/1\n{POINTS}vt 0.5\n"),
        format!("# from C:\\models\\\n{POINTS}vn -1.#IND00 0 0\nl 1 2\nf\t1//1 2//1 3//1\n"),
    ] {
        assert_eq!(corners("a.obj", text.as_bytes()), CORNERS, "{text}");
    }
    for colour in [" 0.8 0.4 0.2", " 204 102 51", " 0.8 0.4 0.2 1", " 204 102 51 255"] {
        let text = POINTS.replace('\n', &format!("{colour}\n")) + "f 1 2 3";
        let linear = mesh_from("a.obj", &[("a.obj", text.as_bytes())]).unwrap()[0].colour;
        assert!(linear.abs_diff_eq(Vec3::new(0.6038, 0.1329, 0.0331), 1e-3), "{linear}");
    }
    let message = mesh_from("a.obj", &[("a.obj", format!("{POINTS}f 1 2 4").as_bytes())]).err().unwrap();
    assert!(message.contains("line 4: a face uses a vertex that does not exist"), "{message}");
}

fn painted(library: &str, material: &[u8]) -> (Geometry, Vec<String>) {
    let obj = format!("mtllib {library}\n{POINTS}vt 0.25 0.25\nusemtl Material #2\nf 1/1 2/1 3/1\n");
    let [red, grey] = [[255, 0, 0], [51; 3]].map(|colour| image(image::ImageFormat::Png, colour));
    let mtl = [b"\xef\xbb\xbf# cr\xe9\xe9\r\nnewmtl Material #2\r\n", material].concat();
    hull_from("a.obj", &[("a.obj", obj.as_bytes()), ("a b.mtl", &mtl), ("red 1.png", &red), ("grey.png", &grey)])
        .unwrap()
}

#[test]
fn mtl_gives_its_colour_as_any_tool_writes_it() {
    for library in ["a b.mtl", r".\a b.mtl", r"C:\Users\me\A B.MTL", "\"a b.mtl\""] {
        let (hull, warnings) = painted(library, b"Kd 0.5\r\nmap_Kd \r\n");
        assert!(
            hull.vertices[0].colour == Vec3::splat(0.5) && hull.submeshes[0].material.is_none() && warnings.is_empty()
        );
    }
    let (hull, warnings) = painted("a b.mtl", b"Kd 1 0 0\nKe spectral a.rfl\nmap_Kd gone.png");
    assert!(hull.vertices[0].colour == Vec3::X && warnings[0].contains("line 4") && warnings[1].contains("gone.png"));
}

#[test]
fn mtl_gives_its_textures() {
    let material = br"map_Kd -clamp on -s 2 2 1 -o 0.1 maps\RED 1.png
        map_Bump -bm 0.5 grey.png
        map_Pr grey.png
        Pm 0.7
        Ke 0 0 0
        map_Ke grey.png";
    let (hull, warnings) = painted("a b.mtl", material);
    let material = hull.submeshes[0].material.clone().unwrap();
    let texels = material.images().map(|image| image.unwrap().to_rgb8()[(0, 0)].0);
    assert_eq!(texels, [[255, 0, 0], [128, 128, 255], [255, 51, 255], [51; 3]], "{warnings:?}");
    assert_eq!((material.metal, material.rough, material.bump, material.glow), (0.7, 1.0, 0.5, Vec3::ONE));
    assert_eq!((hull.vertices[0].u, hull.vertices[0].v), (0.6, 0.5));
}

pub const STL: &str = "solid\nfacet normal 0 0 1\n outer loop\n  vertex 1 0 0\n  VERTEX 0 1e0 0\n  vertex 0 0 1\n endloop\nendfacet\nendsolid\n";
pub const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n1 0 0\n0 1 0\n0 0 1\n3 0 1 2\n";

#[test]
fn stl_and_ply_are_read_as_text_and_as_binary() {
    let floats: &[u8] = bytemuck::cast_slice(&CORNERS);
    let stl = [format!("{:80}", "solid, says this binary header").as_bytes(), &[1, 0, 0, 0], &[0; 12], floats, &[0; 2]]
        .concat();
    let header = PLY.split_inclusive("end_header\n").next().unwrap().replace("ascii", "binary_little_endian");
    let ply = [header.as_bytes(), floats, &[3], bytemuck::cast_slice(&[0, 1, 2])].concat();
    for (name, bytes) in [("a.stl", STL.as_bytes()), ("b.STL", &stl), ("a.ply", PLY.as_bytes()), ("b.ply", &ply)] {
        assert_eq!(corners(name, bytes), CORNERS, "{name}");
    }
    assert!(mesh_from("a.stl", &[("a.stl", &stl[..120])]).err().unwrap().contains("announces 1 triangles"));
}

#[test]
fn ply_may_have_latin_1_comments_blank_lines_and_strips() {
    let (head, rest) = PLY.split_at(PLY.find("element").unwrap());
    assert_eq!(corners("a.ply", &[head.as_bytes(), b"comment cr\xe9\xe9\n\n", rest.as_bytes()].concat()), CORNERS);
    let strips = PLY.replace("face 1", "tristrips 1").replace("uchar", "int").replace("3 0 1 2", "4 0 1 2 -1");
    assert_eq!(corners("a.ply", strips.as_bytes()), CORNERS);
}

#[test]
fn one_triangle_too_many_is_refused() {
    let text = POINTS.to_owned() + &"f 1 2 3\n".repeat(2_000_001);
    let message = mesh_from("a.obj", &[("a.obj", text.as_bytes())]).err().unwrap();
    assert!(message.contains("a.obj") && message.contains("triangles"), "{message}");
}

#[test]
fn obj_faces_may_be_concave_and_count_backwards() {
    let notched =
        b"mtllib gone.mtl\r\nv 2 1 0\r\nv 1 1 0\r\nv 1 2 0\r\nv 0 2 0\r\nv 0 0 0\r\nv 2 0 0\r\nf -6 -5 -4 -3 -2 -1\r\n";
    let vertices = mesh_from("l.obj", &[("l.obj", notched)]).unwrap();
    let area = |[a, b, c]: &[Vertex; 3]| (b.position - a.position).cross(c.position - a.position).length() / 2.0;
    assert_eq!(vertices.as_chunks().0.iter().map(area).sum::<f32>(), 3.0);
}

pub const GLTF: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"translation": [0, 5, 0], "children": [1]}, {"scale": [2, 2, 2], "mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1]}}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 1]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": "a%20b.bin"}]}"#;
pub const CORNERS: [f32; 9] = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];

#[test]
fn gltf_has_its_node_transforms_and_colours_and_stands_upright() {
    let buffer: &[u8] = bytemuck::cast_slice(&CORNERS);
    let embedded = GLTF
        .replace("a%20b.bin", "data:application/octet-stream;base64,AACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/");
    let embedded = embedded.replace(r#""scenes""#, r#""extensionsRequired": ["KHR_texture_transform"], "scenes""#);
    let json = GLTF.replace(r#", "uri": "a%20b.bin""#, "");
    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    let glb = [b"glTF\x02\0\0\0\0\0\0\0".to_vec(), chunk(b"JSON", json.as_bytes()), chunk(b"BIN\0", buffer)].concat();
    for (name, bytes) in [("a.gltf", GLTF.as_bytes()), ("b.gltf", embedded.as_bytes()), ("C.GLB", &glb)] {
        let vertices = mesh_from(name, &[(name, bytes), ("a b.bin", buffer)]).unwrap();
        let positions: Vec<[f32; 3]> = vertices.iter().map(|vertex| vertex.position.into()).collect();
        assert_eq!(positions, [[2.0, 0.0, 5.0], [0.0, 0.0, 7.0], [0.0, -2.0, 5.0]]);
        assert_eq!(vertices[0].colour, Vec3::new(1.0, 0.5, 0.0));
    }
}

#[test]
fn a_gltf_that_breaks_its_own_rules_is_refused() {
    for (from, to) in [
        (r#""mesh": 0"#, r#""children": [0]"#),
        (r#""count": 3"#, r#""count": 0"#),
        (r#""count": 3"#, r#""count": 4000000000"#),
        (r#""POSITION": 0"#, r#""POSITION": 7"#),
        (r#""material": 0"#, r#""indices": 0"#),
        (r#""scenes""#, r#""extensionsRequired": ["EXT_later_mesh_compression"], "scenes""#),
        ("VEC3", "SCALAR"),
        ("5126", "5121"),
        ("a%20b.bin", "%ff.bin"),
    ] {
        let files = [("a.gltf", &*GLTF.replace(from, to).into_bytes()), ("a b.bin", bytemuck::cast_slice(&CORNERS))];
        assert!(mesh_from("a.gltf", &files).err().is_some_and(|message| message.contains("a.gltf: ")), "{to}");
    }
}

/// One triangle, with one more buffer, view and accessor for each of `arrays`, and these changes.
fn document(arrays: &[(&[u8], Value)], changes: Value) -> Vec<u8> {
    let first = (bytemuck::cast_slice(&CORNERS), json!({"componentType": 5126, "count": 3, "type": "VEC3"}));
    let mut document = json!({
        "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "scenes": [{"name": "empty"}, {"nodes": [0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "buffers": [], "bufferViews": [], "accessors": []
    });
    for (index, (bytes, mut accessor)) in [first].iter().chain(arrays).cloned().enumerate() {
        let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
        accessor["bufferView"] = index.into();
        let view = json!({"buffer": index, "byteLength": bytes.len()});
        for (list, item) in [("buffers", json!({"uri": uri})), ("bufferViews", view), ("accessors", accessor)] {
            document[list].as_array_mut().unwrap().push(item);
        }
    }
    document.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    document.to_string().into_bytes()
}

#[test]
fn gltf_instances_skins_and_quantized_meshes_stand_where_the_specification_puts_them() {
    let moved = |x: f32| -> Vec<f32> {
        CORNERS.iter().enumerate().map(|(i, part)| part + if i % 3 == 0 { x } else { 0.0 }).collect()
    };
    let steps = (
        bytemuck::cast_slice(&[2_f32, 0.0, 0.0, 5.0, 0.0, 0.0]),
        json!({"componentType": 5126, "count": 2, "type": "VEC3"}),
    );
    let node = json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}});
    assert_eq!(corners("z.gltf", &document(&[steps], json!({"nodes": [node]}))), [moved(2.0), moved(5.0)].concat());

    let bytes = json!({"componentType": 5121, "count": 3, "type": "VEC4"});
    let skinned = json!({
        "nodes": [{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"translation": [3, 0, 0]}], "scenes": [{"nodes": [0, 1]}],
        "skins": [{"joints": [1]}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]}]
    });
    let arrays = [(&[0; 12][..], bytes.clone()), (&[255, 0, 0, 0].repeat(3), bytes)];
    assert_eq!(corners("z.gltf", &document(&arrays, skinned)), moved(3.0));

    let shorts = CORNERS.map(|part| part as i16 * i16::MAX);
    let array =
        (bytemuck::cast_slice(&shorts), json!({"componentType": 5122, "normalized": true, "count": 3, "type": "VEC3"}));
    let quantized = json!({"extensionsUsed": ["KHR_mesh_quantization"], "meshes": [{"primitives": [{"attributes": {"POSITION": 1}}]}]});
    assert_eq!(corners("z.gltf", &document(&[array], quantized)), CORNERS);
}

pub fn compressed() -> Vec<u8> {
    use meshopt_rs::vertex::{VertexEncodingVersion, buffer::encode_vertex_buffer};
    let mut packed = vec![0; 999];
    let length = encode_vertex_buffer(&mut packed, CORNERS.as_chunks::<3>().0, VertexEncodingVersion::V0).unwrap();
    let stored = json!({"buffer": 1, "byteLength": length, "byteStride": 12, "count": 3, "mode": "ATTRIBUTES"});
    let views = json!([{"buffer": 7, "byteLength": 36, "extensions": {"EXT_meshopt_compression": stored}}]);
    document(&[(&packed[..length], json!({}))], json!({"bufferViews": views}))
}

#[test]
fn gltf_may_be_compressed_by_meshopt_or_draco() {
    assert_eq!(corners("z.gltf", &compressed()), CORNERS);
    // Google's encoder made it from the two, with positions in 14 bits.
    let [packed, plain] = [
        ("z.glb", &include_bytes!("../../../tests/scenes/format-1/hull-draco.glb")[..]),
        ("z.obj", include_bytes!("../../../tests/scenes/basic/hull.obj")),
    ]
    .map(|(name, bytes)| corners(name, bytes));
    let near = |a: &[f32], b: &[f32]| Vec3::from_slice(a).distance(Vec3::from_slice(b)) < 1e-3;
    assert!(packed.len() == plain.len() && plain.chunks(3).all(|a| packed.chunks(3).any(|b| near(a, b))));
}

#[test]
fn gltf_gives_its_textures_and_warns_of_what_it_leaves_out() {
    let places = (bytemuck::cast_slice(&[0.25_f32; 6]), json!({"componentType": 5126, "count": 3, "type": "VEC2"}));
    let used = json!({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0.1, 0], "scale": [2, 2]}}});
    let changes = json!({
        "extensionsRequired": ["EXT_texture_webp", "KHR_materials_sheen"],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": used, "roughnessFactor": 0.5},
            "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 1}}],
        "textures": [{"extensions": {"EXT_texture_webp": {"source": 0}}}, {"source": 1}],
        "images": [{"uri": "red.webp"}, {"uri": "gone.png"}]
    });
    let files =
        [("a.gltf", &*document(&[places], changes)), ("red.webp", &image(image::ImageFormat::WebP, [255, 0, 0]))];
    let (hull, warnings) = hull_from("a.gltf", &files).unwrap();
    let material = hull.submeshes[0].material.clone().unwrap();
    assert_eq!(material.base.as_ref().unwrap().to_rgb8()[(0, 0)].0, [255, 0, 0]);
    assert_eq!((material.metal, material.rough, material.glow), (1.0, 0.5, Vec3::ZERO));
    assert_eq!((hull.vertices[0].u, hull.vertices[0].v), (0.6, 0.5));
    assert!(warnings[0].contains("KHR_materials_sheen") && warnings[1].contains("gone.png"), "{warnings:?}");
}
