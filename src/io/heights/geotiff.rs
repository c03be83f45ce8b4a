//! The heights of a TIFF, at the longitudes and latitudes that its GeoTIFF tags give (OGC 19-008r4).

use std::io::Cursor;

use glam::DVec2;
use tiff::{
    TiffResult,
    decoder::{Decoder, DecodingResult, Limits},
    tags::Tag,
};

use super::samples::{MOST_COLUMNS, Samples, Scale, check_size};

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

/// GDAL's XML, which has a band's scale and offset.
const GDAL_METADATA: Tag = Tag::Unknown(42112);
/// A void of 16-bit elevation models, even where no tag says so.
const USUAL_VOID: i16 = i16::MIN;

// The keys of the GeoKey directory, and some of their values.
const MODEL_TYPE: u16 = 1024;
const PROJECTED: f64 = 1.0;
const RASTER_TYPE: u16 = 1025;
const PIXEL_IS_POINT: f64 = 2.0;
const SEMI_MAJOR_AXIS: u16 = 2057;
const PROJECTED_SYSTEM: u16 = 3072;
/// The EPSG codes of Earth's plate carrée.
const PLATE_CARREE: [f64; 2] = [4087.0, 32662.0];
const PROJECTION: u16 = 3075;
const EQUIRECTANGULAR: f64 = 17.0;
const STANDARD_PARALLEL: u16 = 3078;
const CENTRE_LONGITUDES: [u16; 2] = [3088, 3080];
const CENTRE_LATITUDES: [u16; 2] = [3089, 3081];
const FALSE_ORIGIN: [u16; 2] = [3082, 3083];

/// Where a map's pixels lie, in degrees east and north.
#[derive(Clone, Copy)]
struct Placement {
    /// The outer corner of its first pixel.
    corner: DVec2,
    step: DVec2,
}

fn doubles(tiff: &mut Tiff, tag: Tag) -> TiffResult<Vec<f64>> {
    tiff.find_tag(tag)?.map_or(Ok(Vec::new()), |value| value.into_f64_vec())
}

fn text(tiff: &mut Tiff, tag: Tag) -> TiffResult<String> {
    tiff.find_tag(tag)?.map_or(Ok(String::new()), |value| value.into_string())
}

/// Each key that has a number.
fn geo_keys(tiff: &mut Tiff) -> TiffResult<Vec<(u16, f64)>> {
    let directory: Vec<u16> = tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
    let numbers = doubles(tiff, Tag::GeoDoubleParamsTag)?;
    let key = |&[key, place, _, value]: &[u16; 4]| -> Option<(u16, f64)> {
        match Tag::from_u16_exhaustive(place) {
            Tag::GeoDoubleParamsTag => Some((key, *numbers.get(usize::from(value))?)),
            _ => (place == 0).then_some((key, value.into())),
        }
    };
    Ok(directory.as_chunks().0.iter().skip(1).filter_map(key).collect())
}

/// `None` for a plain TIFF. `radius` is the globe's, in km.
fn placement(tiff: &mut Tiff, radius: f64) -> Result<Option<Placement>, String> {
    let mut tags = || -> TiffResult<_> {
        let [scale, tie, matrix] = [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag];
        Ok((doubles(tiff, scale)?, doubles(tiff, tie)?, doubles(tiff, matrix)?, geo_keys(tiff)?))
    };
    let (scale, tie, matrix, keys) = tags().map_err(|cause| format!("its GeoTIFF tags are damaged ({cause})"))?;
    let key = |wanted: u16| -> Option<f64> { keys.iter().find(|own| own.0 == wanted).map(|own| own.1) };
    let reproject =
        |cause: &str| -> String { format!("{cause}; reproject it to longitude and latitude, as gdalwarp does") };
    let (mut corner, mut step) = match (&scale[..], &tie[..], &matrix[..]) {
        (&[across, down, ..], &[column, row, _, x, y, ..], _) => {
            let step = DVec2::new(across, -down);
            (DVec2::new(x, y) - DVec2::new(column, row) * step, step)
        }
        (.., &[across, 0.0, _, x, 0.0, down, _, y, ..]) => (DVec2::new(x, y), DVec2::new(across, down)),
        (.., []) => return Ok(None),
        _ => return Err(reproject("its rows do not run east")),
    };
    if key(RASTER_TYPE) == Some(PIXEL_IS_POINT) {
        corner -= step / 2.0;
    }
    if key(MODEL_TYPE) == Some(PROJECTED) {
        if key(PROJECTION) != Some(EQUIRECTANGULAR)
            && !key(PROJECTED_SYSTEM).is_some_and(|code| PLATE_CARREE.contains(&code))
        {
            return Err(reproject("its projection is not equirectangular"));
        }
        let metres_north = key(SEMI_MAJOR_AXIS).unwrap_or(radius * 1e3).to_radians();
        let metres = DVec2::new(key(STANDARD_PARALLEL).unwrap_or(0.0).to_radians().cos(), 1.0) * metres_north;
        let centre = [CENTRE_LONGITUDES, CENTRE_LATITUDES].map(|keys| keys.into_iter().find_map(key).unwrap_or(0.0));
        let false_origin = FALSE_ORIGIN.map(|own| key(own).unwrap_or(0.0));
        corner = (corner - DVec2::from(false_origin)) / metres + DVec2::from(centre);
        step /= metres;
    }
    if !(corner.x.abs() <= 720.0 && corner.y.abs() <= 91.0 + step.y.abs() && step.x.is_normal() && step.y.is_normal()) {
        return Err(reproject("its coordinates are not degrees"));
    }
    Ok(Some(Placement { corner, step }))
}

/// A map of the whole globe, from 180° west and 90° north, and about as fine. What `samples` do not cover is void.
fn onto_globe(samples: &Samples, Placement { corner, step }: Placement) -> Samples {
    let own = DVec2::new(samples.columns as f64, (samples.values.len() / samples.columns) as f64);
    let whole = DVec2::new(360.0, 180.0);
    let size = (whole / step.abs()).round().clamp(DVec2::ONE, DVec2::new(1.0, 0.5) * MOST_COLUMNS as f64);
    let turn = whole.x / step.x.abs();
    let wraps = own.x > turn - 0.5;
    let at = |column: f64, row: f64| -> f32 {
        let column = if wraps { column.rem_euclid(turn.round()) } else { column };
        let place = DVec2::new(column, row).min(own - 1.0).as_usizevec2();
        samples.values[place.y * samples.columns + place.x]
    };
    let value = |index: usize| -> f32 {
        let pixel = DVec2::new(index as f64 % size.x, (index as f64 / size.x).floor()) + 0.5;
        let mut place = ((pixel / size - 0.5) * whole * DVec2::new(1.0, -1.0) - corner) / step;
        place.x = place.x.rem_euclid(turn);
        if !(0.0..=own.y).contains(&place.y) || (place.x > own.x && !wraps) {
            return f32::NAN;
        }
        // Where pixels line up, rounding must not mix in a neighbour, which may be a void.
        let place = ((place - 0.5) * 1e3).round() / 1e3;
        let (low, high, share) = (place.floor(), place.ceil(), place.fract_gl().as_vec2());
        let [north, south] = [low.y, high.y].map(|row| at(low.x, row) + (at(high.x, row) - at(low.x, row)) * share.x);
        north + (south - north) * share.y
    };
    Samples { columns: size.x as usize, values: (0..size.element_product() as usize).map(value).collect(), ..*samples }
}

/// The factor and the offset that GDAL says turn its numbers into heights, if it gives either.
fn gdal_scaling(metadata: &str) -> Option<[f32; 2]> {
    let document = roxmltree::Document::parse(metadata.trim_end_matches('\0')).ok()?;
    let item = |role: &str| -> Option<f32> {
        document.descendants().find(|node| node.attribute("role") == Some(role))?.text()?.trim().parse().ok()
    };
    Some([item("scale").unwrap_or(1.0), item("offset").unwrap_or(0.0)]).filter(|&scaling| scaling != [1.0, 0.0])
}

pub fn read(bytes: &[u8], radius: f64) -> Result<Samples, String> {
    let unreadable = |cause: tiff::TiffError| -> String { format!("not a readable TIFF ({cause})") };
    let mut limits = Limits::default();
    limits.decoding_buffer_size = 1 << 30;
    let mut tiff = Decoder::new(Cursor::new(bytes)).map_err(unreadable)?.with_limits(limits);
    let [columns, rows] = <[u32; 2]>::from(tiff.dimensions().map_err(unreadable)?).map(|side| side as usize);
    check_size(columns, rows)?;
    let placement = placement(&mut tiff, radius)?;
    let void: Option<f32> =
        text(&mut tiff, Tag::GdalNodata).map_err(unreadable)?.trim_matches(['\0', ' ']).parse().ok();
    let scaling = gdal_scaling(&text(&mut tiff, GDAL_METADATA).map_err(unreadable)?);

    fn floats<T>(numbers: Vec<T>, read: impl Fn(T) -> f32) -> Vec<f32> {
        numbers.into_iter().map(read).collect()
    }
    let (numbers, scale) = match tiff.read_image().map_err(unreadable)? {
        DecodingResult::U8(numbers) => (floats(numbers, f32::from), Scale::Levels(255.0)),
        DecodingResult::U16(numbers) => (floats(numbers, f32::from), Scale::Levels(65_535.0)),
        DecodingResult::U32(numbers) => (floats(numbers, |own| own as f32), Scale::Levels(u32::MAX as f32)),
        DecodingResult::I8(numbers) => (floats(numbers, f32::from), Scale::Metres),
        DecodingResult::I16(numbers) => {
            (floats(numbers, |own| if own == USUAL_VOID { f32::NAN } else { own.into() }), Scale::Metres)
        }
        DecodingResult::I32(numbers) => (floats(numbers, |own| own as f32), Scale::Metres),
        DecodingResult::F16(numbers) => (floats(numbers, f32::from), Scale::Floats),
        DecodingResult::F32(numbers) => (numbers, Scale::Floats),
        DecodingResult::F64(numbers) => (floats(numbers, |own| own as f32), Scale::Floats),
        DecodingResult::U64(_) | DecodingResult::I64(_) => return Err("its numbers are integers of 64 bits".into()),
    };
    let channels = numbers.len() / (columns * rows);
    if !(1..=4).contains(&channels) {
        return Err("it must have one band, of 8 bits or more".into());
    }
    let mut samples = Samples::from_pixels(columns, channels, &numbers, scale, |number| number)?;
    let [factor, offset] = scaling.unwrap_or([1.0, 0.0]);
    for value in &mut samples.values {
        *value = if Some(*value) == void { f32::NAN } else { *value * factor + offset };
    }
    samples.scale = if scaling.is_some() { Scale::Metres } else { scale };
    Ok(match placement {
        Some(placement) => onto_globe(&samples, placement),
        None => samples,
    })
}
