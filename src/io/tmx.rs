//! The tile layers of a Tiled map. Only solid or empty matters, so its tilesets are never opened.
//!
//! The `tiled` crate (0.16) refuses a map whose tileset files did not come with it, and layers in Tiled's XML encoding.

use std::io::Read;

use base64::Engine;
use glam::{I64Vec2, Vec3};
use roxmltree::{Document, Node, ParsingOptions};

use super::{
    asset::Asset,
    grid::{Grid, check_size},
    text,
};
use crate::failure::suggest;

/// The bits of a tile's number that say how it is flipped or turned.
const FLIPS: u32 = 0xf000_0000;

fn fail(node: Node, cause: impl std::fmt::Display) -> String {
    format!("line {}: {cause}", node.document().text_pos_at(node.range().start).row)
}

fn number(node: Node, key: &str, usual: Option<i32>) -> Result<i64, String> {
    let number = node.attribute(key).map_or(usual, |text| text.trim().parse().ok());
    number
        .map(i64::from)
        .ok_or_else(|| fail(node, format!("<{}> needs a whole number for {key}", node.tag_name().name())))
}

fn size(node: Node, keys: [&str; 2]) -> Result<I64Vec2, String> {
    let size = I64Vec2::new(number(node, keys[0], None)?, number(node, keys[1], None)?);
    (size.min_element() > 0)
        .then_some(size)
        .ok_or_else(|| fail(node, format!("{} and {} must be above 0", keys[0], keys[1])))
}

/// The numbers of the tiles in `holder`, which is a layer's `data` or one of its chunks.
fn tiles(data: Node, holder: Node, count: usize) -> Result<Vec<u32>, String> {
    let text: String = holder.children().filter(Node::is_text).filter_map(|part| part.text()).collect();
    let parse =
        |text: &str| -> Result<u32, String> { text.parse().map_err(|_| format!("{text:?} is not a tile's number")) };
    let tiles: Vec<u32> = match data.attribute("encoding") {
        None => {
            let tiles = holder.children().filter(|child| child.has_tag_name("tile"));
            tiles.map(|tile| parse(tile.attribute("gid").unwrap_or("0"))).collect::<Result<_, _>>()?
        }
        Some("csv") => text.split(',').flat_map(str::split_whitespace).map(parse).collect::<Result<_, _>>()?,
        Some("base64") => {
            let damaged = |cause: &dyn std::fmt::Display| -> String { format!("its data is damaged ({cause})") };
            let packed = base64::prelude::BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
            let packed = &packed.map_err(|cause| damaged(&cause))?[..];
            let reader: Box<dyn Read> = match data.attribute("compression").unwrap_or_default() {
                "" => Box::new(packed),
                "gzip" => Box::new(flate2::read::GzDecoder::new(packed)),
                "zlib" => Box::new(flate2::read::ZlibDecoder::new(packed)),
                "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(packed).map_err(|cause| damaged(&cause))?),
                other => return Err(format!("there is no compression {other:?}")),
            };
            let mut bytes = Vec::new();
            reader.take(4 * count as u64 + 4).read_to_end(&mut bytes).map_err(|cause| damaged(&cause))?;
            bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
        }
        Some(other) => return Err(format!("there is no encoding {other:?}")),
    };
    if tiles.len() == count {
        Ok(tiles)
    } else {
        Err(format!("it has {} tiles, but its size asks for {count}", tiles.len()))
    }
}

fn grid(map: Node, layer: Node) -> Result<Grid, String> {
    let data = layer
        .children()
        .find(|child| child.has_tag_name("data"))
        .ok_or_else(|| fail(layer, "the layer has no <data>"))?;
    // Each block with its first tile and its size. An infinite map is in chunks.
    let chunk = |chunk| {
        Ok((
            chunk,
            I64Vec2::new(number(chunk, "x", Some(0))?, number(chunk, "y", Some(0))?),
            size(chunk, ["width", "height"])?,
        ))
    };
    let mut blocks: Vec<(Node, I64Vec2, I64Vec2)> =
        data.children().filter(|child| child.has_tag_name("chunk")).map(chunk).collect::<Result<_, String>>()?;
    if blocks.is_empty() {
        blocks.push((
            data,
            I64Vec2::ZERO,
            size(layer, ["width", "height"]).or_else(|cause| size(map, ["width", "height"]).map_err(|_| cause))?,
        ));
    }
    let (mut low, mut high) = blocks
        .iter()
        .fold((I64Vec2::MAX, I64Vec2::MIN), |(low, high), &(_, at, size)| (low.min(at), high.max(at + size)));
    // Chunks are padded, so the middle is that of the map's own size, as it is for a finite one.
    if let Ok(own) = size(map, ["width", "height"]) {
        let margin = (-low).max(high - own).max(I64Vec2::ZERO);
        (low, high) = (-margin, own + margin);
    }
    let [columns, rows] = (high - low).to_array().map(|side| usize::try_from(side).unwrap_or(usize::MAX));
    check_size(columns, rows)?;
    let mut cells = vec![None; columns * rows];
    for (holder, at, size) in blocks {
        let tiles = tiles(data, holder, size.element_product() as usize).map_err(|cause| fail(holder, cause))?;
        for (tile, place) in tiles.into_iter().zip(0..) {
            let cell = at - low + I64Vec2::new(place % size.x, place / size.x);
            cells[cell.y as usize * columns + cell.x as usize] = (tile & !FLIPS != 0).then_some(Vec3::ONE);
        }
    }
    let tile = size(map, ["tilewidth", "tileheight"])?;
    Ok(Grid { columns, cells, aspect: tile.y as f64 / tile.x as f64 })
}

/// The layer that is named, or the first that is not hidden. Any tile is solid.
pub fn read_layer(asset: &Asset, name: Option<&str>) -> Result<Grid, String> {
    let unreadable = |cause: String| -> String { asset.problem(format!("not a readable Tiled map: {cause}")) };
    let bytes = asset.read()?;
    let text = text::decode_checked(&bytes).map_err(|cause| unreadable(cause.into()))?;
    let text = text.trim_start();
    if text.starts_with('{') {
        return Err(unreadable("it is JSON; save it from Tiled as .tmx".into()));
    }
    let document = Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..Default::default() });
    let document = document.map_err(|cause| unreadable(cause.to_string()))?;
    let map = document.root_element();
    if let Some(other) = map.attribute("orientation").filter(|&orientation| orientation != "orthogonal") {
        return Err(asset
            .problem(format!("its tiles are {other:?}; only orthogonal maps, whose tiles are rectangles, are read")));
    }
    let layers = || map.descendants().filter(|node| node.has_tag_name("layer"));
    let is_hidden = |layer: &Node| -> bool { layer.ancestors().any(|above| above.attribute("visible") == Some("0")) };
    let layer = match name {
        Some(_) => layers().find(|layer| layer.attribute("name") == name),
        None => layers().min_by_key(is_hidden),
    };
    let layer = layer.ok_or_else(|| {
        let hint = suggest(name.unwrap_or(""), layers().filter_map(|layer| layer.attribute("name")));
        asset.problem(format!("it has no such tile layer; {hint}"))
    })?;
    grid(map, layer).map_err(unreadable)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(map: &str, data: &str) -> Result<Grid, String> {
        let folder = tempfile::tempdir().unwrap();
        let text = format!(
            "\u{feff}<?xml version='1.0'?><!DOCTYPE map SYSTEM 'map.dtd'><map {map}><tileset firstgid='1' source='../gone.tsx'/>\
             <group><layer name='a' width='2' height='2'>{data}</layer></group></map>"
        );
        std::fs::write(folder.path().join("a.tmx"), text).unwrap();
        read_layer(&Asset(folder.path().join("a.tmx")), None)
    }

    #[test]
    fn every_encoding_gives_the_same_cells_without_a_tileset() {
        for data in [
            "<data encoding='csv'>\r\n1,2147483648,\r\n2147483649,7\r\n</data>",
            "<data><tile gid='1'/><tile/><tile gid='1'/><tile gid='1'/></data>",
            "<data encoding='base64'>\n AQAAAAAAAAABAAAAAQAAAA==\n</data>",
            "<data encoding='base64' compression='zlib'>eJxjZIAARigGAAAsAAQ=</data>",
            "<data encoding='base64' compression='gzip'>H4sIAAAAAAACA2NkgABGKAYAP73FNhAAAAA=</data>",
            "<data encoding='base64' compression='zstd'>KLUv/SAQgQAAAQAAAAAAAAABAAAAAQAAAA==</data>",
            "<data encoding='csv'><chunk x='-1' y='5' width='1' height='2'>1,1</chunk><chunk x='0' y='6' width='1' height='1'>1</chunk></data>",
        ] {
            let grid = read("tilewidth='8' tileheight='8'", data).unwrap();
            assert_eq!(grid.cells.iter().map(Option::is_some).collect::<Vec<_>>(), [true, false, true, true], "{data}");
        }
        let message = read("tilewidth='8' tileheight='8'", "<data encoding='csv'>1,1,1</data>").err().unwrap();
        assert!(message.contains("a.tmx") && message.contains("line 1: it has 3 tiles"), "{message}");
    }

    #[test]
    fn an_infinite_map_lies_where_the_finite_one_does_and_a_hidden_layer_is_passed_over() {
        let corners = |data: &str| -> Vec<[f64; 2]> {
            let grid = read("width='2' height='2' tilewidth='8' tileheight='8'", data).unwrap();
            grid.trace(0.0).unwrap().loops().flatten().collect()
        };
        let finite = corners("<data encoding='csv'>1,1,0,1</data>");
        let padded = "<chunk x='0' y='0' width='4' height='3'>1,1,0,0,0,1,0,0,0,0,0,0</chunk>";
        assert_eq!(corners(&format!("<data encoding='csv'>{padded}</data>")), finite);

        let folder = tempfile::tempdir().unwrap();
        let layer = |more: &str, tiles: &str| format!("<layer {more}><data encoding='csv'>{tiles}</data></layer>");
        let [hidden, grouped, shown] = [layer("visible='0'", "1,1"), layer("", "1,1"), layer("", "0,1")];
        let map = "<map width='2' height='1' tilewidth='8' tileheight='8'>";
        let path = folder.path().join("a.tmx");
        std::fs::write(&path, format!("{map}{hidden}<group visible='0'>{grouped}</group>{shown}</map>")).unwrap();
        assert_eq!(read_layer(&Asset(path), None).unwrap().cells, [None, Some(Vec3::ONE)]);
    }

    #[test]
    fn tiles_that_are_not_square_keep_their_shape() {
        let sheet =
            read("tilewidth='8' tileheight='24'", "<data encoding='csv'>1,1,1,1</data>").unwrap().trace(0.0).unwrap();
        assert!(sheet.loops().flatten().all(|[x, y]| (x.abs(), y.abs()) == (1.0, 3.0)));
    }
}
