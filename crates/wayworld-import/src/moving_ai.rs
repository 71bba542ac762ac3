//! The maps and scenarios of the Moving AI grid benchmarks (Sturtevant, 2012).
//!
//! They are read here because the rows are those of a text map, and errors must name their line.

use std::path::Path;
use std::str::FromStr;

use wayworld::Result;
use wayworld::space::Column;
use wayworld::terrain::{Material, MaterialId, MemoryGuard, Palette, TileMap};

use crate::input::{check_memory, check_size, invalid, parse_file};
use crate::text;

const KNOWN: &str = "use `.`, `G` or `S` (open) or `@`, `O`, `T` or `W` (blocked)";

/// One row of a scenario file.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// Where the route starts.
    pub start: Column,
    /// Where it ends.
    pub goal: Column,
    /// The published length of the shortest route, in cells. Files round it.
    pub length: f64,
    /// The `[width, height]` of the map that the row was written for.
    pub map_size: [u32; 2],
    /// The row's line in the file, from 1.
    pub line: usize,
}

/// Reads a `.map`. `.`, `G` and `S` are open at cost 1; nobody stands on `@`, `O`, `T` or `W`.
///
/// # Errors
/// The header is incomplete or past the size limit, the rows do not match it, or a symbol is
/// unknown.
pub fn parse(text: &str) -> Result<TileMap> {
    let mut lines = text::lines(text);
    let [width, height] = header(&mut lines)?;

    let mut palette = Palette::default();
    let blocked = |name, color| Material::new(name, color).with_walkable(false);
    let swamp = palette.add(Material::new("swamp", [176, 186, 140]))?;
    let outside = palette.add(blocked("out of bounds", [66, 72, 86]))?;
    let trees = palette.add(blocked("trees", [84, 128, 88]))?;
    let water = palette.add(blocked("water", [112, 168, 208]).with_opaque(false))?;
    let tile_of = |symbol: char| match symbol.to_ascii_uppercase() {
        '.' | 'G' => Some(MaterialId::GROUND),
        'S' => Some(swamp),
        '@' => Some(MaterialId::WALL),
        'O' => Some(outside),
        'T' => Some(trees),
        'W' => Some(water),
        _ => None,
    };
    let tiles = text::tile_rows(text, lines, [width, height], tile_of, KNOWN)?;
    TileMap::new(palette, width as u32, tiles)
}

/// Consumes the lines up to `map`, and returns `[width, height]`.
fn header<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Result<[usize; 2]> {
    let (mut width, mut height) = (None, None);
    for (line, content) in lines {
        let at_line = |error: wayworld::Error| error.within(format_args!("line {line}"));
        check_memory(content.len())?;
        let content = content.to_ascii_lowercase();
        match content.split_whitespace().take(3).collect::<Vec<_>>()[..] {
            ["type", _] => {}
            ["width", value] => width = Some(whole(value, "the width").map_err(at_line)?),
            ["height", value] => height = Some(whole(value, "the height").map_err(at_line)?),
            ["map"] => {
                let missing = || at_line(invalid("`height` and `width` must come before `map`"));
                return width.zip(height).map(Into::into).ok_or_else(missing);
            }
            _ => return Err(at_line(invalid("expected `type`, `height N`, `width N` or `map`"))),
        }
    }
    Err(invalid("the header does not end with a `map` line"))
}

/// Reads a `.scen` file through [`parse_scenario`].
///
/// # Errors
/// It cannot be read, or is not a scenario. The message names the file.
pub fn open_scenario(path: impl AsRef<Path>) -> Result<Vec<Query>> {
    parse_file(path.as_ref(), |bytes| parse_scenario(&text::to_utf8(bytes)?))
}

/// Reads a scenario's queries, in the file's order. The bucket and the map's name are ignored.
///
/// # Errors
/// The text is empty, its version is not 1, or a row is malformed or off its own map.
pub fn parse_scenario(text: &str) -> Result<Vec<Query>> {
    let mut lines = text::lines(text).peekable();
    let &(line, first) = lines.peek().ok_or_else(|| invalid("the scenario is empty"))?;
    check_memory(first.len())?;
    if let Some(version) = first.trim().to_ascii_lowercase().strip_prefix("version") {
        if version.trim().parse() != Ok(1.0) {
            return Err(invalid(format!("line {line}: only `version 1` scenarios can be read")));
        }
        lines.next();
    }
    let (mut queries, mut memory) = (Vec::new(), MemoryGuard::default());
    for (line, row) in lines {
        memory.reserve(&mut queries, 1)?;
        queries.push(query(line, row).map_err(|e| e.within(format_args!("line {line}")))?);
    }
    Ok(queries)
}

fn query(line: usize, row: &str) -> Result<Query> {
    // From the right, because a map's name may hold spaces.
    let mut fields = row.split_whitespace().rev();
    let [length, goal_y, goal_x, start_y, start_x, height, width, _name, bucket] =
        std::array::from_fn(|_| fields.next().unwrap_or_default());
    if bucket.is_empty() {
        return Err(invalid(
            "expected 9 fields between tabs or spaces: \
             bucket, map, width, height, start x, start y, goal x, goal y, length",
        ));
    }
    let map_size: [u32; 2] = [whole(width, "the width")?, whole(height, "the height")?];
    check_size(map_size[0].into(), map_size[1].into())?;
    let column = |x, y, what| {
        let [x, y]: [u32; 2] = [whole(x, what)?, whole(y, what)?];
        if x >= map_size[0] || y >= map_size[1] {
            return Err(invalid(format!("{what} ({x}, {y}) is off the {width}×{height} map")));
        }
        Ok(Column::new(x as i32, y as i32))
    };
    let start = column(start_x, start_y, "the start")?;
    let goal = column(goal_x, goal_y, "the goal")?;
    match length.parse() {
        Ok(length @ 0.0..=f64::MAX) => Ok(Query { start, goal, length, map_size, line }),
        _ => Err(invalid(format!("the length `{length:.24}` is not a number such as 12.5"))),
    }
}

fn whole<T: FromStr>(field: &str, what: &str) -> Result<T> {
    let wrong = |_| invalid(format!("`{field:.24}` in {what} is not a whole number in range"));
    field.parse().map_err(wrong)
}
