//! The heights of an EXR: its one channel, whatever the name, or its green.

use std::io::Cursor;

use exr::prelude::{AnyChannel, FlatSamples, MetaData, ReadChannels, ReadLayers};

use super::samples::{Samples, Scale, check_size};

pub fn read(bytes: &[u8]) -> Result<Samples, String> {
    let unreadable = |cause: exr::error::Error| -> String { format!("not a whole EXR ({cause})") };
    for header in MetaData::read_from_buffered(bytes, false).map_err(unreadable)?.headers {
        check_size(header.layer_size.0, header.layer_size.1)?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    let layer = reader.all_attributes().from_buffered(Cursor::new(bytes)).map_err(unreadable)?.layer_data;

    let all = &layer.channel_data.list;
    // A name may start with its layer's, as in `Terrain.R`.
    let named = |wanted: &str| -> Option<&AnyChannel<FlatSamples>> {
        all.iter()
            .find(|own| own.name.to_string().rsplit('.').next().is_some_and(|name| name.eq_ignore_ascii_case(wanted)))
    };
    let alpha = named("A").filter(|_| all.len() > 1);
    let mut chosen: Vec<&AnyChannel<FlatSamples>> = match (named("R"), named("G"), named("B")) {
        (Some(red), Some(green), Some(blue)) => vec![red, green, blue],
        _ if all.len() == 1 + usize::from(alpha.is_some()) => {
            all.iter().filter(|own| alpha.is_none_or(|alpha| alpha.name != own.name)).collect()
        }
        _ => {
            let names: Vec<String> = all.iter().map(|own| own.name.to_string()).collect();
            return Err(format!("it has the channels {}; save the heights alone", names.join(", ")));
        }
    };
    chosen.extend(alpha);
    if chosen.iter().any(|own| own.sample_data.len() != layer.size.area()) {
        return Err("its channels are subsampled".into());
    }
    let pixel = |index: usize| chosen.iter().map(move |own| own.sample_data.value_by_flat_index(index).to_f32());
    let numbers: Vec<f32> = (0..layer.size.area()).flat_map(pixel).collect();
    Samples::from_pixels(layer.size.0, chosen.len(), &numbers, Scale::Floats, |number| number)
}
