//! Writes sections' tables into the manual, and draws its chart.
//!
//! A section's table stands between the lines `<!-- NAME -->` and `<!-- end -->`. The chart is
//! drawn from comments in those tables, so it stays whole when only some are measured again.

use std::fmt::Write as _;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::section::Outcome;

const BAR: &str = "<!-- bar: ";
const END: &str = "<!-- end -->";
/// The chart's measures in pixels: the room for labels, a tenfold ratio, and a row.
const LEFT: f64 = 330.0;
const DECADE: f64 = 130.0;
const ROW: f64 = 30.0;

/// Asks for a bar in the chart. It goes after a section's last row.
pub(crate) fn bar(work: &str, peer: &str, ratio: f64) {
    if ratio.is_finite() {
        println!("\n{BAR}{work}; {peer}; {ratio:.1} -->");
    }
}

/// Runs each section in a process of its own, so that none works in memory that another has used.
pub(crate) fn write(page: &Path, sections: &[&str]) -> Outcome {
    let mut text = std::fs::read_to_string(page)?;
    for name in sections {
        let marker = format!("<!-- {name} -->\n");
        let start = text.find(&marker).ok_or(format!("it has no line {marker}"))? + marker.len();
        let end = start + text[start..].find(END).ok_or(format!("no {END} follows {marker}"))?;
        eprintln!("measuring {name}");
        let output =
            Command::new(std::env::current_exe()?).arg(name).stderr(Stdio::inherit()).output()?;
        let printed = String::from_utf8(output.stdout)?;
        let table = printed.find("| ").filter(|_| output.status.success());
        let table = table.ok_or(format!("{name} gave no table: {printed}"))?;
        text.replace_range(start..end, &format!("\n{}\n\n", printed[table..].trim_end()));
        replace(page, &text)?;
    }
    replace(&page.with_extension("svg"), &chart(&text)?)
}

fn replace(path: &Path, text: &str) -> Outcome {
    let draft = path.with_extension("part");
    std::fs::write(&draft, text)?;
    Ok(std::fs::rename(draft, path)?)
}

fn chart(page: &str) -> Outcome<String> {
    let fields = |line: &str| {
        let mut fields =
            line.strip_prefix(BAR)?.strip_suffix(" -->")?.split("; ").map(String::from);
        Some((fields.next()?, fields.next()?, fields.next()?.parse::<f64>().ok()?))
    };
    let bars: Vec<_> = page.lines().filter_map(fields).collect();
    let (width, bottom) = (LEFT + 3.0 * DECADE + 40.0, ROW * (bars.len() as f64 + 1.3));
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='#fff'/>\n\
         <text x='{LEFT}' y='22' font-weight='bold'>Times quicker than the peer, on one thread</text>\n",
        bottom + ROW,
    );
    for decade in 0..=3 {
        let (x, times) = (LEFT + f64::from(decade) * DECADE, 10_u32.pow(decade));
        writeln!(svg, "<path d='M{x} {}V{bottom}' stroke='#ddd'/>", ROW * 1.2)?;
        writeln!(
            svg,
            "<text x='{x}' y='{}' text-anchor='middle' fill='#666'>{times}×</text>",
            bottom + 18.0
        )?;
    }
    for (row, (work, peer, ratio)) in (0..).zip(&bars) {
        let (y, length) = (ROW * (f64::from(row) + 1.4), DECADE * ratio.log10().clamp(0.0, 3.0));
        let (line, digits) = (y + 15.0, usize::from(*ratio < 10.0));
        writeln!(
            svg,
            "<text x='{}' y='{line}' text-anchor='end'>{work} <tspan fill='#666'>· {peer}</tspan></text>",
            LEFT - 10.0
        )?;
        writeln!(svg, "<rect x='{LEFT}' y='{y}' width='{length:.0}' height='20' fill='#2f7d5b'/>")?;
        writeln!(svg, "<text x='{:.0}' y='{line}'>{ratio:.digits$}×</text>", LEFT + length + 6.0)?;
    }
    Ok(svg + "</svg>\n")
}
