//! What each tile of a map looks like, for `wayworld view`. Any release may change it.
//!
//! The visible tile layers are laid one over another, and each different stack of tiles becomes one
//! small picture in the lattice's own frame. So a diamond of an isometric map comes out square.

use std::collections::{BTreeMap, HashMap};
use std::io::Cursor;
use std::path::Path;

use wayworld::Result;
use wayworld::space::{Column, Lattice};

use super::data;
use super::plane::{Cell, Plane, Point};
use super::xml::{self, Element};
use crate::input::{beside, guarded, limit, parse_file, read_file};
use crate::text;

/// Pixels along each side of a picture.
pub const SIDE: usize = 16;
const MAX_PICTURES: usize = 1 << 14;
const MAX_TILES: usize = 1 << 22;
const MAX_IMAGE_BYTES: usize = 1 << 28;
const MAX_GROUP_DEPTH: u32 = 64;
/// The top bits of a global tile id flip the tile across, down and diagonally.
const FLIPS: [u32; 3] = [1 << 31, 1 << 30, 1 << 29];
const ID_BITS: u32 = (1 << 28) - 1;

type Pixel = [u8; 4];

/// The pictures of a map's tiles.
#[derive(Debug, Default)]
pub struct TilePictures {
    /// RGBA, row by row. Each shows the smallest square that holds a cell of the lattice.
    pub pictures: Vec<Vec<Pixel>>,
    /// Which picture each column has.
    pub columns: HashMap<Column, u16>,
}

/// Reads the tile pictures of the map at `path`. A tile whose image is missing, or is no PNG, gets
/// a colour of its own.
///
/// # Errors
/// The map is damaged, or has over 2²² tiles or 2¹⁴ different stacks of them.
pub fn read(path: &Path) -> Result<TilePictures> {
    parse_file(path, |bytes| {
        xml::parse(&text::decode_any(bytes)?, "map", |map| {
            let mut collage = Collage {
                plane: Plane::new(map)?,
                is_infinite: map.get("infinite") == Some("1"),
                tilesets: BTreeMap::new(),
                image_bytes_left: MAX_IMAGE_BYTES,
                stacks: HashMap::new(),
                done: TilePictures::default(),
            };
            map.all("tileset").try_for_each(|tileset| collage.add_tileset(tileset, path))?;
            collage.add_layers(map, [0; 2], 0).map(|()| collage.done)
        })
    })
}

struct Collage {
    plane: Plane,
    is_infinite: bool,
    /// By first global id.
    tilesets: BTreeMap<u32, Tileset>,
    image_bytes_left: usize,
    /// A cache of composited pictures, by the picture below, if any, and the global tile id on top.
    stacks: HashMap<(Option<u16>, u32), u16>,
    done: TilePictures,
}

struct Tileset {
    /// An image that is cut into tiles.
    sheet: Option<Image>,
    /// The tiles that have an image each.
    singles: HashMap<u32, Image>,
    tile_size: Point,
    margin: f64,
    spacing: f64,
    offset: Point,
}

struct Image {
    size: Point,
    pixels: Vec<Pixel>,
}

impl Collage {
    fn add_tileset(&mut self, entry: Element<'_>, map_path: &Path) -> Result<()> {
        let mut read = |set: Element<'_>, path: &Path| {
            let mut image_of = |owner| Image::of(owner, path, &mut self.image_bytes_left);
            let [margin, spacing] = set.pair(["margin", "spacing"])?;
            Ok(Tileset {
                sheet: image_of(set),
                singles: (set.all("tile"))
                    .filter_map(|tile| Some((tile.get("id")?.parse().ok()?, image_of(tile)?)))
                    .collect(),
                tile_size: set.pair(["tilewidth", "tileheight"])?,
                margin,
                spacing,
                offset: set.child("tileoffset").map_or(Ok([0.0; 2]), |it| it.pair(["x", "y"]))?,
            })
        };
        let tileset = match entry.get("source") {
            Some(name) => xml::open(map_path, name, "tileset", read)?,
            None => read(entry, map_path)?,
        };
        self.tilesets.insert(entry.required("firstgid")?, tileset);
        Ok(())
    }

    /// Lays down the tile layers of a map or a group, which groups have moved by `shift`.
    fn add_layers(&mut self, owner: Element<'_>, shift: Cell, depth: u32) -> Result<()> {
        let moved = |[q, r]: Cell| [q.saturating_add(shift[0]), r.saturating_add(shift[1])];
        for layer in owner.children().filter(|layer| layer.get("visible") != Some("0")) {
            if layer.tag() == "group" && depth < MAX_GROUP_DEPTH {
                let offset = self.plane.axial_offset(layer.pair(["offsetx", "offsety"])?);
                self.add_layers(layer, moved(self.plane.cell_at(offset)), depth + 1)?;
            } else if layer.tag() == "layer" {
                for block in data::blocks(layer, self.is_infinite)? {
                    data::each_tile(layer, block, |tile, gid| {
                        self.lay(self.plane.column(moved(self.plane.cell_of(tile))), gid)
                    })?;
                }
            }
        }
        Ok(())
    }

    fn lay(&mut self, column: Column, gid: u32) -> Result<()> {
        if gid & ID_BITS == 0 {
            return Ok(());
        }
        let below = self.done.columns.get(&column).copied();
        if !self.stacks.contains_key(&(below, gid)) {
            let mut picture = match below {
                Some(below) => self.done.pictures[usize::from(below)].clone(),
                None => vec![[0; 4]; SIDE * SIDE],
            };
            for (index, pixel) in picture.iter_mut().enumerate() {
                *pixel = over(self.sample(gid, self.on_screen(index)), *pixel);
            }
            self.stacks.insert((below, gid), self.done.pictures.len() as u16);
            self.done.pictures.push(picture);
        }
        self.done.columns.insert(column, self.stacks[&(below, gid)]);
        if self.done.pictures.len() > MAX_PICTURES || self.done.columns.len() > MAX_TILES {
            return Err(limit(format!(
                "it has over {MAX_TILES} tiles, or over {MAX_PICTURES} different stacks of them"
            )));
        }
        Ok(())
    }

    /// Where a picture's pixel is on the map, in pixels from the middle of its cell.
    fn on_screen(&self, index: usize) -> Point {
        let [x, z] = [index % SIDE, index / SIDE].map(|at| (at as f64 + 0.5) / SIDE as f64 - 0.5);
        let rows = Lattice::Hex.row_spacing();
        let [q, r] = match self.plane.is_hex() {
            true => [x / rows - z / rows / rows / 2.0, z / rows / rows],
            false => [x, z],
        };
        let [along_q, along_r] = [[1, 0], [0, 1]].map(|step| self.plane.pixel_offset(step));
        [0, 1].map(|axis| q * along_q[axis] + r * along_r[axis])
    }

    /// A tile's colour at a point, in pixels from the middle of its cell.
    fn sample(&self, gid: u32, point: Point) -> Pixel {
        let id = gid & ID_BITS;
        let tileset = self.tilesets.range(..=id).next_back();
        let found = tileset.and_then(|(first, set)| Some((set, set.find(id - first)?)));
        let Some((set, (image, corner, size))) = found else { return stand_in(id) };
        let foot = self.plane.image_corner();
        let [mut x, mut y] = [0, 1].map(|i| (point[i] - foot[i] - set.offset[i]) / size[i]);
        y += 1.0;
        let [across, down, diagonally] = FLIPS.map(|bit| gid & bit != 0);
        (x, y) = (if across { 1.0 - x } else { x }, if down { 1.0 - y } else { y });
        if diagonally && !self.plane.is_hex() {
            (x, y) = (y, x);
        }
        match (0.0..1.0).contains(&x) && (0.0..1.0).contains(&y) {
            true => image.pixel([corner[0] + x * size[0], corner[1] + y * size[1]]),
            false => [0; 4],
        }
    }
}

impl Tileset {
    /// The image that holds a tile, and the tile's corner and size within it.
    fn find(&self, id: u32) -> Option<(&Image, Point, Point)> {
        if let Some(image) = self.singles.get(&id) {
            return Some((image, [0.0; 2], image.size));
        }
        let (sheet, pitch) = (self.sheet.as_ref()?, self.tile_size.map(|side| side + self.spacing));
        let across = ((sheet.size[0] - self.margin + self.spacing) / pitch[0]) as u32;
        let at = [id.checked_rem(across)?, id.checked_div(across)?];
        Some((sheet, [0, 1].map(|i| self.margin + f64::from(at[i]) * pitch[i]), self.tile_size))
    }
}

impl Image {
    /// The image of a tileset or a tile, if it can be read. JSON names it in an attribute.
    fn of(owner: Element<'_>, path: &Path, bytes_left: &mut usize) -> Option<Self> {
        let element = owner.child("image");
        let name = element.and_then(|image| image.get("source")).or(owner.get("image"))?;
        let file = read_file(&beside(path, name).ok()?, MAX_IMAGE_BYTES as u64).ok()?;
        let mut image = guarded(|| Self::decode(&file, *bytes_left)).ok()??;
        *bytes_left -= size_of_val(&*image.pixels);
        let key = element.and_then(|image| image.get("trans")).or(owner.get("transparentcolor"));
        if let Some(Ok(key)) = key.map(|key| u32::from_str_radix(key.trim_start_matches('#'), 16)) {
            let is_keyed = |pixel: &&mut Pixel| pixel[..3] == key.to_be_bytes()[1..];
            image.pixels.iter_mut().filter(is_keyed).for_each(|pixel| *pixel = [0; 4]);
        }
        Some(image)
    }

    fn decode(file: &[u8], max_bytes: usize) -> Option<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().ok()?;
        let (width, height) = reader.info().size();
        if u64::from(width) * u64::from(height) > (max_bytes / size_of::<Pixel>()) as u64 {
            return None;
        }
        let mut bytes = vec![0; reader.output_buffer_size()?];
        let channels = reader.next_frame(&mut bytes).ok()?.color_type.samples();
        let pixels = bytes.chunks_exact(channels).map(|pixel| match *pixel {
            [grey] => [grey, grey, grey, 255],
            [grey, alpha] => [grey, grey, grey, alpha],
            [red, green, blue] => [red, green, blue, 255],
            _ => pixel.try_into().unwrap_or_default(),
        });
        Some(Self { size: [width, height].map(f64::from), pixels: pixels.collect() })
    }

    fn pixel(&self, at: Point) -> Pixel {
        match (0..2).all(|axis| (0.0..self.size[axis]).contains(&at[axis])) {
            true => self.pixels[at[1] as usize * self.size[0] as usize + at[0] as usize],
            false => [0; 4],
        }
    }
}

/// A muted colour for a tile that has no image.
fn stand_in(id: u32) -> Pixel {
    let [red, green, blue, _] = id.wrapping_mul(0x9E37_79B9).to_be_bytes();
    [110 + red / 3, 125 + green / 3, 100 + blue / 3, 255]
}

fn over(top: Pixel, below: Pixel) -> Pixel {
    let top_share = u32::from(top[3]) * 255;
    let below_share = u32::from(below[3]) * (255 - u32::from(top[3]));
    let total = top_share + below_share;
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        let sum = u32::from(top[channel]) * top_share + u32::from(below[channel]) * below_share;
        (sum / total.max(1)) as u8
    });
    [red, green, blue, (total / 255) as u8]
}
