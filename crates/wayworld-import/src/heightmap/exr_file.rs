//! The first layer of an OpenEXR picture, through the `exr` crate.

use std::io::Cursor;

use exr::meta::{BlockDescription, MetaData};
use exr::prelude::{ReadChannels, ReadLayers};
use wayworld::{Error, Result};

use super::samples::Samples;
use crate::input::{check_memory, check_size, damaged, guarded, invalid};

/// The heights are the channel `Y`, or else `R`, or else the first that is not alpha.
pub(super) fn read(bytes: &[u8]) -> Result<Samples> {
    for header in guarded(|| MetaData::read_from_buffered(bytes, false))?.map_err(unsound)?.headers
    {
        let tile = match header.blocks {
            BlockDescription::Tiles(tiles) => tiles.tile_size,
            BlockDescription::ScanLines => header.layer_size,
        };
        for size in [header.layer_size, tile] {
            check_size(size.width() as u64, size.height() as u64)?;
            // Every channel is unpacked, and then one is copied.
            check_memory(size.area().saturating_mul(header.channels.bytes_per_pixel + 4))?;
        }
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let reader = reader.first_valid_layer().all_attributes().non_parallel();
    let layer = guarded(|| reader.from_buffered(Cursor::new(bytes)))?.map_err(unsound)?.layer_data;
    let channel = layer.channel_data.list.iter().min_by_key(|channel| {
        let name = channel.name.to_string();
        let name = name.rsplit('.').next().unwrap_or_default();
        (name != "Y", name != "R", name == "A")
    });
    let channel = channel.ok_or_else(|| invalid("the picture has no channel"))?;
    Samples::of_floats(layer.size.width(), channel.sample_data.values_as_f32().collect())
}

fn unsound(error: exr::error::Error) -> Error {
    match error {
        exr::error::Error::NotSupported(what) => {
            invalid(format!("this kind of OpenEXR can't be read; save it with ZIP: {what}"))
        }
        _ => damaged(format!("not a sound OpenEXR file: {error}")),
    }
}
