//! A picture of a heightmap's materials or costs.

use std::collections::BTreeMap;

use wayworld::Result;
use wayworld::terrain::{MaterialId, Palette};

use super::png_file;
use crate::MaterialRules;
use crate::input::{guarded, invalid, limit};
use crate::rules::{Traits, color};

const MAX_COLORS: usize = 256;

/// The material of each column of a level of `size`, over which the picture is stretched.
pub(super) fn read(
    bytes: &[u8],
    size: [usize; 2],
    rules: &MaterialRules,
) -> Result<(Palette, Vec<MaterialId>)> {
    let (width, pixels) = guarded(|| png_file::colors(bytes))??;
    let (sides, mut palette) = ([width, pixels.len() / width], Palette::default());
    let named = named_colors(rules, &mut palette)?;
    let (mut costs, mut last) = ([None; 256], None);
    let mut materials = Vec::with_capacity(size[0] * size[1]);
    for at in (0..size[1]).flat_map(|z| (0..size[0]).map(move |x| [x, z])) {
        let [x, y] = [0, 1].map(|axis| (2 * at[axis] + 1) * sides[axis] / (2 * size[axis]));
        let pixel = pixels[y * width + x];
        let material = match (last, pixel) {
            (Some((same, material)), _) if same == pixel => material,
            _ if !named.is_empty() => nearest(&named, pixel),
            (_, [grey, green, blue]) if grey == green && grey == blue => {
                match &mut costs[usize::from(grey)] {
                    Some(known) => *known,
                    new => *new.insert(add_cost(grey, &mut palette)?),
                }
            }
            (_, [r, g, b]) => {
                return Err(invalid(format!(
                    "pixel ({x}, {y}) is not grey; say what each colour is, with rules such as \
                     `#{r:02x}{g:02x}{b:02x} = cost 2`"
                )));
            }
        };
        last = Some((pixel, material));
        materials.push(material);
    }
    Ok((palette, materials))
}

fn named_colors(
    rules: &MaterialRules,
    palette: &mut Palette,
) -> Result<Vec<([u8; 3], MaterialId)>> {
    let names = rules.all().iter().filter_map(|rule| Some((color(&rule.name)?, &rule.name)));
    let names = BTreeMap::from_iter(names);
    if names.len() > MAX_COLORS {
        return Err(limit(format!("the rules name more than {MAX_COLORS} colours")));
    }
    let add = |(color, name): ([u8; 3], &String)| {
        let traits = Traits { color: Some(color), ..Traits::default() };
        Ok((color, traits.then(&rules.traits(name, None)).add_to(palette, name)?))
    };
    names.into_iter().map(add).collect()
}

/// Brushes blend colours at their edges.
fn nearest(named: &[([u8; 3], MaterialId)], pixel: [u8; 3]) -> MaterialId {
    let distance = |(color, _): &&([u8; 3], MaterialId)| -> u32 {
        (0..3).map(|i| u32::from(color[i].abs_diff(pixel[i])).pow(2)).sum()
    };
    named.iter().min_by_key(distance).map_or(MaterialId::GROUND, |nearest| nearest.1)
}

fn add_cost(grey: u8, palette: &mut Palette) -> Result<MaterialId> {
    match f64::from(grey) {
        ..=1.0 => Ok(MaterialId::GROUND),
        cost @ ..=Palette::MAX_COST => {
            Traits { cost: Some(cost), ..Traits::default() }.add_to(palette, &format!("cost{cost}"))
        }
        _ => Ok(MaterialId::WALL),
    }
}
