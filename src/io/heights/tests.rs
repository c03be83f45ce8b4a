//! One ground, saved in every way, reads back the same.

use std::{f32::consts::TAU, io::Cursor};

use tiff::{
    encoder::{TiffEncoder, TiffValue, colortype},
    tags::Tag,
};

use super::*;

const SIZE: [usize; 2] = [64, 32];
const HINTS: Hints = Hints { radius: 200.0, range: Some([-4.0, 8.0]), unit: None };

/// In km, at a column that counts from 180° west.
fn ground(column: usize, row: usize) -> f32 {
    2.0 + 3.0 * (column as f32 * TAU / 64.0).sin() + row as f32 / 16.0
}

/// Row by row from a column.
fn numbers<T>(first: usize, store: impl Fn(f32) -> T) -> Vec<T> {
    (0..SIZE[0] * SIZE[1]).map(|index| store(ground(first + index % SIZE[0], index / SIZE[0]))).collect()
}

fn share(km: f32) -> f32 {
    (km + 4.0) / 12.0
}

fn level(km: f32) -> u16 {
    (share(km) * 65_535.0).round() as u16
}

fn with_voids<T: Copy>(mut numbers: Vec<T>, void: T) -> Vec<T> {
    for row in 9..13 {
        numbers[row * SIZE[0] + 30..][..4].fill(void);
    }
    numbers
}

#[derive(Default)]
struct Tags<'a> {
    doubles: &'a [(Tag, &'a [f64])],
    keys: &'a [u16],
    texts: &'a [(Tag, &'a str)],
}

fn tiff<C: colortype::ColorType>(numbers: &[C::Inner], tags: Tags) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<C>(SIZE[0] as u32, (numbers.len() / SIZE[0]) as u32).unwrap();
    tags.doubles.iter().for_each(|&(tag, value)| image.encoder().write_tag(tag, value).unwrap());
    tags.texts.iter().for_each(|&(tag, value)| image.encoder().write_tag(tag, value).unwrap());
    image.encoder().write_tag(Tag::GeoKeyDirectoryTag, &[&[1, 1, 0, 0], tags.keys].concat()[..]).unwrap();
    image.write_data(numbers).unwrap();
    bytes.into_inner()
}

fn exr(name: &str, numbers: Vec<f32>) -> Vec<u8> {
    use ::exr::prelude::*;
    let channels = AnyChannels::sort(vec![AnyChannel::new(name, FlatSamples::F32(numbers))].into());
    let mut bytes = Cursor::new(Vec::new());
    Image::from_channels((SIZE[0], SIZE[1]), channels).write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn open(name: &str, bytes: &[u8], hints: Hints) -> Result<HeightMap, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read(&Asset(folder.path().join(name)), hints, &mut Loader::default())
}

#[track_caller]
fn assert_ground(name: &str, bytes: &[u8], hints: Hints, within: f32) {
    let HeightMap { image, range } = open(name, bytes, hints).unwrap();
    let [lowest, highest] = range.unwrap().map(|km| km as f32);
    assert_eq!([image.width(), image.height()], [64, 32], "{name}");
    for (x, y, pixel) in image.to_luma16().enumerate_pixels() {
        let km = lowest + (highest - lowest) * f32::from(pixel[0]) / 65_535.0;
        assert!((km - ground(x as usize, y as usize)).abs() < within, "{name}: {km} at {x}, {y}");
    }
}

#[test]
fn levels_shares_metres_kilometres_and_radii_give_the_same_ground() {
    let plain = Tags::default;
    let scaled = "<GDALMetadata><Item role='scale'>0.5</Item><Item role='offset'>200000</Item></GDALMetadata>";
    let scaled = Tags { texts: &[(Tag::Unknown(42112), scaled)], ..plain() };
    for (name, bytes) in [
        ("levels.tif", tiff::<colortype::Gray16>(&numbers(0, level), plain())),
        ("signed.TIFF", tiff::<colortype::GrayI16>(&numbers(0, |km| (km * 1e3).round() as i16), plain())),
        ("scaled.tif", tiff::<colortype::GrayI16>(&numbers(0, |km| (km * 2e3).round() as i16), scaled)),
        ("doubles.tif", tiff::<colortype::Gray64Float>(&numbers(0, |km| f64::from(km) * 1e3), plain())),
        ("shares.exr", exr("Y", numbers(0, share))),
        ("metres.exr", exr("height", numbers(0, |km| km * 1e3))),
        ("km.exr", exr("Layer.Z", numbers(0, |km| km))),
        ("radii.exr", exr("A", numbers(0, |km| km + 200.0))),
        ("windows.r16", numbers(0, |km| level(km).to_le_bytes()).concat()),
        ("mac.RAW", numbers(0, |km| level(km).to_be_bytes()).concat()),
    ] {
        assert_ground(name, &bytes, HINTS, 1e-3);
    }
    let unranged = Hints { range: None, ..HINTS };
    assert_ground("metres.exr", &exr("Z", numbers(0, |km| km * 1e3)), unranged, 1e-3);
    assert_ground("km.exr", &exr("Z", numbers(0, |km| km)), Hints { unit: Some(HeightUnit::Km), ..unranged }, 1e-3);
}

#[test]
fn a_geotiff_lies_at_its_own_longitudes() {
    let (degrees, metres) = (5.625, 200e3_f64.to_radians() * 5.625);
    let (scale, tie) = (Tag::ModelPixelScaleTag, Tag::ModelTiepointTag);
    let from_greenwich = [(scale, &[degrees; 3][..]), (tie, &[0.0, 0.0, 0.0, 0.0, 90.0, 0.0])];
    let of_centres = [(scale, &[degrees; 3][..]), (tie, &[0.0, 0.0, 0.0, degrees / 2.0, 90.0 - degrees / 2.0, 0.0])];
    let tied = [0.0, 0.0, 0.0, -32.0 * metres, 16.0 * metres, 0.0];
    let projected = [(scale, &[metres; 3][..]), (tie, &tied), (Tag::GeoDoubleParamsTag, &[180.0])];
    for tags in [
        Tags { doubles: &from_greenwich, ..Tags::default() },
        Tags { doubles: &of_centres, keys: &[1025, 0, 1, 2], ..Tags::default() },
        Tags { doubles: &projected, keys: &[1024, 0, 1, 1, 3075, 0, 1, 17, 3088, 34736, 1, 0], ..Tags::default() },
    ] {
        assert_ground("a.tif", &tiff::<colortype::Gray16>(&numbers(32, level), tags), HINTS, 1e-3);
    }
    let stereographic = Tags { doubles: &projected, keys: &[1024, 0, 1, 1, 3075, 0, 1, 15], ..Tags::default() };
    let message = open("a.tif", &tiff::<colortype::Gray16>(&numbers(0, level), stereographic), HINTS).err().unwrap();
    assert!(message.contains("a.tif") && message.contains("reproject"), "{message}");

    // A map that ends short of the pole is not stretched to it.
    let northern = Tags { doubles: &from_greenwich, ..Tags::default() };
    assert_ground("a.tif", &tiff::<colortype::Gray16>(&numbers(32, level)[..64 * 31], northern), HINTS, 0.2);
}

#[test]
fn voids_of_every_kind_are_filled_from_their_surroundings() {
    let marked = Tags { texts: &[(Tag::GdalNodata, "-9999")], ..Tags::default() };
    let metres = || numbers(0, |km| km * 1e3);
    let clear = with_voids(numbers(0, |km| [level(km), u16::MAX]), [0, 0]).concat();
    let mut png = Cursor::new(Vec::new());
    let image = ImageBuffer::<image::LumaA<u16>, _>::from_raw(64, 32, clear).unwrap();
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let signed = with_voids(numbers(0, |km| (km * 1e3) as i16), i16::MIN);
    for (name, bytes) in [
        ("nan.exr", exr("Y", with_voids(metres(), f32::NAN))),
        ("least.exr", exr("Y", with_voids(metres(), f32::MIN))),
        ("marked.tif", tiff::<colortype::Gray32Float>(&with_voids(metres(), -9999.0), marked)),
        ("signed.tif", tiff::<colortype::GrayI16>(&signed, Tags::default())),
        ("clear.png", png.into_inner()),
    ] {
        assert_ground(name, &bytes, HINTS, 0.05);
    }
    assert!(open("a.exr", &exr("Y", numbers(0, |_| f32::NAN)), HINTS).err().unwrap().contains("only voids"));
}

#[test]
fn a_file_that_is_cut_short_is_refused_by_name() {
    let tiff = tiff::<colortype::Gray16>(&numbers(0, level), Tags::default());
    for (name, bytes) in [("a.tif", tiff), ("a.exr", exr("Y", numbers(0, share))), ("a.r16", vec![7; 4096])] {
        for length in [0, 5, 100, bytes.len() - 30] {
            assert!(open(name, &bytes[..length], HINTS).err().is_none_or(|message| message.contains(name)));
        }
        assert!(open(name, &bytes[..bytes.len() / 3], HINTS).is_err(), "{name}");
    }
}
