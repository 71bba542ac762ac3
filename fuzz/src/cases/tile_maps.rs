//! A text map, a Moving AI map or a Moving AI scenario, in any encoding.

use wayworld::Result;
use wayworld_import::{moving_ai, text, text_map};

use crate::{Example, level};

const FILES: [&str; 3] = [
    "..#..~~.\n..#3.~~.\n...39...\n",
    "type octile\nheight 3\nwidth 4\nmap\n.G@T\r\nS.OW\r\n....\n",
    "version 1\n0\tmy map.map\t4\t3\t0\t0\t3\t2\t3.82842712\n1 a.map 4 3 1 1 0 2 1.5\n",
];

pub fn examples() -> Vec<Example> {
    let encodings = |(variant, text): (u8, &str)| {
        let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        [(variant, text.into()), (variant, wide)]
    };
    (0..).zip(FILES).flat_map(encodings).collect()
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let text = text::decode(body)?;
    match variant % 3 {
        0 => level::exercise(&text_map::parse(&text)?),
        1 => level::exercise(&moving_ai::parse(&text)?),
        _ => moving_ai::parse_scenario(&text).map(drop),
    }
}
