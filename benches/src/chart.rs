//! Draws ratios as bars on a logarithmic scale. Where the peer is quicker, a bar runs to the left.

use std::fmt::Write as _;

use crate::section::Outcome;

/// The chart's measures in pixels: the room for labels, a tenfold ratio, and a row.
const LEFT: f64 = 330.0;
const DECADE: f64 = 110.0;
const ROW: f64 = 30.0;
/// The powers of ten that it shows.
const DECADES: std::ops::RangeInclusive<i32> = -1..=3;

pub(crate) struct Bar<'a> {
    work: &'a str,
    peer: &'a str,
    /// The peer's time over ours.
    ratio: f64,
}

impl<'a> Bar<'a> {
    /// Reads `WORK; PEER; RATIO`.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let mut fields = text.split("; ");
        Some(Self {
            work: fields.next()?,
            peer: fields.next()?,
            ratio: fields.next()?.parse().ok()?,
        })
    }
}

/// The chart as SVG.
pub(crate) fn draw(bars: &[Bar<'_>]) -> Outcome<String> {
    let [first, last] = [DECADES.start(), DECADES.end()].map(|&decade| f64::from(decade));
    let x_of = |ratio: f64| LEFT + DECADE * (ratio.log10().clamp(first, last) - first);
    let (width, bottom) = (x_of(f64::MAX) + 50.0, ROW * (bars.len() as f64 + 1.3));
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='#fff'/>\n\
         <text x='{LEFT}' y='22' font-weight='bold'>Speed over the peer's, on one thread</text>\n",
        bottom + ROW,
    );
    for ratio in DECADES.map(|decade| 10_f64.powi(decade)) {
        let (x, top, below) = (x_of(ratio), ROW * 1.2, bottom + 18.0);
        writeln!(svg, "<path d='M{x:.0} {top}V{bottom}' stroke='#ddd'/>")?;
        writeln!(
            svg,
            "<text x='{x:.0}' y='{below}' text-anchor='middle' fill='#666'>{ratio}×</text>"
        )?;
    }
    for (row, &Bar { work, peer, ratio }) in (0..).zip(bars) {
        let (y, labels) = (ROW * (f64::from(row) + 1.4), LEFT - 10.0);
        let (left, right) = (x_of(ratio.min(1.0)), x_of(ratio.max(1.0)));
        let (line, length) = (y + 15.0, right - left);
        let digits = usize::from(ratio < 10.0) + usize::from(ratio < 1.0);
        let color = if ratio < 1.0 { "#b5502f" } else { "#2f7d5b" };
        writeln!(
            svg,
            "<text x='{labels}' y='{line}' text-anchor='end'>{work} <tspan fill='#666'>· {peer}</tspan></text>\n\
             <rect x='{left:.0}' y='{y}' width='{length:.0}' height='20' fill='{color}'/>\n\
             <text x='{:.0}' y='{line}'>{ratio:.digits$}×</text>",
            right + 6.0
        )?;
    }
    Ok(svg + "</svg>\n")
}
