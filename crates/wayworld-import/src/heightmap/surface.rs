//! A picture of a heightmap's materials or costs.

use std::collections::BTreeMap;

use wayworld::Result;
use wayworld::terrain::{MaterialId, Palette};

use super::png_file::Picture;
use crate::MaterialRules;
use crate::input::{invalid, limit};
use crate::rules::{Traits, color};

const MAX_COLORS: usize = 256;

/// A picture that is stretched over a level, and read a row of the level at a time.
pub(super) struct SurfaceImage<'a> {
    picture: Picture<'a>,
    /// The level's columns and rows.
    size: [usize; 2],
    rows_read: usize,
    /// The materials of the last row, and the row of the picture that they came from.
    row: Vec<MaterialId>,
    picture_row: Option<usize>,
    palette: Palette,
    /// The colours that the rules name. If there are none, a pixel's grey level is its cost.
    named: Vec<([u8; 3], MaterialId)>,
    /// The material for each grey level that has been seen.
    costs: [Option<MaterialId>; 256],
}

impl<'a> SurfaceImage<'a> {
    pub(super) fn open(bytes: &'a [u8], size: [usize; 2], rules: &MaterialRules) -> Result<Self> {
        let (picture, mut palette) = (Picture::open(bytes)?, Palette::default());
        let named = named_colors(rules, &mut palette)?;
        let (row, picture_row, costs) = (Vec::new(), None, [None; 256]);
        let mut image =
            Self { picture, size, rows_read: 0, row, picture_row, palette, named, costs };
        if image.named.is_empty() {
            // Only the costs that are used become materials, and a first pass finds those.
            (0..size[1]).try_for_each(|_| image.next_row().map(drop))?;
            (image.picture, image.rows_read, image.picture_row) = (Picture::open(bytes)?, 0, None);
        }
        Ok(image)
    }

    /// Holds every material that the rows will have.
    pub(super) fn palette(&self) -> &Palette {
        &self.palette
    }

    pub(super) fn next_row(&mut self) -> Result<Vec<MaterialId>> {
        let [columns, rows] = self.size;
        let y = pixel_under(self.rows_read, rows, self.picture.height);
        if self.picture_row.replace(y) != Some(y) {
            self.picture.skip_to(y)?;
            self.row.clear();
            let mut last_color = None;
            for column in 0..columns {
                let x = pixel_under(column, columns, self.picture.width);
                let color = self.picture.color(x);
                let material = match last_color.replace(color) == Some(color) {
                    true => self.row[column - 1],
                    false => self.material(color, [x, y])?,
                };
                self.row.push(material);
            }
        }
        self.rows_read += 1;
        if self.rows_read == rows {
            // Damage may show only in the checksums at the end of the file.
            self.picture.skip_to(self.picture.height - 1)?;
        }
        Ok(self.row.clone())
    }

    fn material(&mut self, color: [u8; 3], [x, y]: [usize; 2]) -> Result<MaterialId> {
        match color {
            _ if !self.named.is_empty() => Ok(nearest(&self.named, color)),
            [grey, green, blue] if grey == green && grey == blue => {
                match &mut self.costs[usize::from(grey)] {
                    Some(known) => Ok(*known),
                    new => Ok(*new.insert(add_cost(grey, &mut self.palette)?)),
                }
            }
            [r, g, b] => Err(invalid(format!(
                "pixel ({x}, {y}) is not grey; say what each colour is, with rules such as \
                 `#{r:02x}{g:02x}{b:02x} = cost 2`"
            ))),
        }
    }
}

/// Along one axis, the pixel under the middle of a cell when `pixels` are stretched over `cells`.
fn pixel_under(cell: usize, cells: usize, pixels: usize) -> usize {
    ((2 * cell as u64 + 1) * pixels as u64 / (2 * cells as u64)) as usize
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

/// The material of the nearest named colour, since paint brushes blend colours at their edges.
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
