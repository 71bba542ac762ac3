//! Writes sections' tables into the manual, and the chart and the README's figures from those.
//!
//! A section's table stands between the lines `<!-- NAME -->` and `<!-- end -->`. After its table, a
//! section prints its bars and headlines as comments, which are gathered and not written to the page.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::chart::{Bar, draw};
use crate::levels::{data_folder, is_chosen, is_tuning};
use crate::measure::{geometric_mean, least, timed, worst};
use crate::section::Outcome;

/// The sections that the chart and the README show, in their order there.
pub(crate) const HEADLINE_SECTIONS: [&str; 10] = [
    "paths",
    "routes",
    "short-routes",
    "preprocessed",
    "waypoints",
    "changes",
    "crowds",
    "steering",
    "sight",
    "picks",
];
const BAR: &str = "<!-- bar: ";
const HEADLINE: &str = "<!-- headline: ";
const END: &str = "<!-- end -->";

/// Asks for a bar in the chart. It goes after a section's last row.
pub(crate) fn bar(work: &str, peer: &str, ratio: f64) {
    println!("\n{BAR}{work}; {peer}; {ratio:.3} -->");
}

/// Asks for a row in the README's figures. It goes after a section's last row.
pub(crate) fn headline(work: &str, ours: &str, beside: &str) {
    println!("\n{HEADLINE}| {work} | {ours} | {beside} | -->");
}

/// Words for the peer's time over ours, such as `2.5× quicker` or `12× slower`.
pub(crate) fn quicker(ratio: f64) -> String {
    let (times, word) = if ratio >= 1.0 { (ratio, "quicker") } else { (1.0 / ratio, "slower") };
    format!("{times:.*}× {word}", usize::from(times < 10.0))
}

/// The same for the geometric mean of several ratios, with the worst and the best of them.
pub(crate) fn quicker_with_range(ratios: impl IntoIterator<Item = f64>, peer: &str) -> String {
    let ratios = Vec::from_iter(ratios);
    let [usual, low, high] = [geometric_mean, least, worst].map(|figure| quicker(figure(&ratios)));
    format!("{usual} than {peer}; from {low} to {high}")
}

/// Runs each section in a process of its own, so that none works in memory that another has used.
/// The chart and the README are rewritten only by a run that measures everything in them.
pub(crate) fn write(page: &Path, sections: &[&str]) -> Outcome {
    if data_folder().is_none() || is_tuning() || !is_chosen("") {
        return Err("its figures need WAYWORLD_DATA, and no WAYWORLD_TUNE or WAYWORLD_LEVEL".into());
    }
    let (machine, mut comments) = (machine(), [const { String::new() }; HEADLINE_SECTIONS.len()]);
    for name in sections {
        let mut command = Command::new(std::env::current_exe()?);
        let (output, time) = timed(|| command.arg(name).stderr(Stdio::inherit()).output());
        eprintln!("{name}: {:.0} s", time / 1e6);
        let (status, printed) = output.map(|output| (output.status, output.stdout))?;
        let printed = String::from_utf8(printed)?;
        let start = printed.find("| ").filter(|_| status.success());
        let rest = &printed[start.ok_or(format!("{name} gave no table: {printed}"))?..];
        let (table, after) = rest.split_at(rest.find("<!--").unwrap_or(rest.len()));
        fill_in(page, name, &format!("{}\n\n<sub>{machine}</sub>", table.trim_end()))?;
        if let Some(at) = HEADLINE_SECTIONS.iter().position(|other| other == name) {
            comments[at] = after.into();
        }
    }
    if HEADLINE_SECTIONS.iter().all(|name| sections.contains(name)) {
        write_summaries(page, &comments.concat())?;
    }
    Ok(())
}

/// The README is in the folder above the page's.
fn write_summaries(page: &Path, comments: &str) -> Outcome {
    let of_kind = |kind| {
        comments.lines().filter_map(move |line: &str| line.strip_prefix(kind)?.strip_suffix(" -->"))
    };
    let bars = of_kind(BAR).map(Bar::parse).collect::<Option<Vec<_>>>().ok_or("a bar is amiss")?;
    replace(&page.with_extension("svg"), &draw(&bars)?)?;
    let heading = ["| On one thread | Wayworld | Beside |", "|---|---|---|"];
    let rows: Vec<_> = heading.into_iter().chain(of_kind(HEADLINE)).collect();
    fill_in(&page.with_file_name("../README.md"), "figures", &rows.join("\n"))
}

/// Replaces what stands between `<!-- NAME -->` and the next [`END`].
fn fill_in(page: &Path, name: &str, content: &str) -> Outcome {
    let (mut text, marker) = (std::fs::read_to_string(page)?, format!("<!-- {name} -->"));
    let missing = |what| format!("{} has no line {what}", page.display());
    let start = text.find(&marker).ok_or(missing(&*marker))? + marker.len();
    let end = start + text[start..].find(END).ok_or(missing(END))?;
    text.replace_range(start..end, &format!("\n\n{content}\n\n"));
    replace(page, &text)
}

fn replace(path: &Path, text: &str) -> Outcome {
    let draft = path.with_extension("part");
    std::fs::write(&draft, text)?;
    Ok(std::fs::rename(draft, path)?)
}

/// The processor's name, where Linux tells it, and the number of cores.
fn machine() -> String {
    let details = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = details.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{}, {cores} cores", name.map_or(std::env::consts::ARCH, |(_, name)| name))
}
