//! Writes sections' tables into the manual, and the chart and the README's figures from those.
//!
//! A section's table stands between the lines `<!-- NAME -->` and `<!-- end -->`, in the manual's
//! page or else in `benches/README.md`. After its table, a section prints its bars and headlines as
//! HTML comments, which go to the [`Summary`].

use std::fs::read_to_string;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::levels::{data_folder, is_chosen, is_tuning};
use crate::measure::{geometric_mean, least, timed, worst};
use crate::section::Outcome;
use crate::summary::{BAR, HEADLINE, Summary};

const END: &str = "<!-- end -->";

/// Asks for a bar in the chart. It goes after a section's last row.
pub(crate) fn bar(work: &str, peer: &str, ratio: f64) {
    println!("\n<!-- {BAR}{work}; {peer}; {ratio:.3} -->");
}

/// Asks for a row in the README's figures. It goes after a section's last row.
pub(crate) fn headline(work: &str, ours: &str, beside: &str) {
    println!("\n<!-- {HEADLINE}| {work} | {ours} | {beside} | -->");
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

/// Measures sections, and rewrites their tables, the chart and the README's figures. The checkout's
/// root is the folder above the page's.
pub(crate) fn write(page: &Path, sections: &[&str]) -> Outcome {
    if data_folder().is_none() || is_tuning() || !is_chosen("") {
        return Err("its figures need WAYWORLD_DATA, and no WAYWORLD_TUNE or WAYWORLD_LEVEL".into());
    }
    let [readme, details, headlines] =
        ["../README.md", "../benches/README.md", "../benches/headlines.txt"]
            .map(|name| page.with_file_name(name));
    let (text, machine) = (read_to_string(page)?, machine());
    // The page's introduction names the usual machine. A table from any other must name its own.
    let is_usual = text.split("\n## ").next().is_some_and(|start| start.contains(&machine));
    let note = if is_usual { String::new() } else { format!("\n\n<sub>{machine}</sub>") };
    let mut summary = Summary(read_to_string(&headlines)?);
    for name in sections {
        let printed = measure_alone(name)?;
        let rest =
            &printed[printed.find("| ").ok_or(format!("{name} gave no table: {printed}"))?..];
        let (table, comments) = rest.split_at(rest.find("<!--").unwrap_or(rest.len()));
        let home = if text.contains(&marker(name)) { page } else { &details };
        fill_in(home, name, &format!("{}{note}", table.trim_end()))?;
        summary.update(name, comments);
        replace(&headlines, &summary.0)?;
        replace(&page.with_extension("svg"), &summary.chart()?)?;
        fill_in(&readme, "figures", &summary.table())?;
    }
    Ok(())
}

/// What a section prints in a process of its own, where it uses no memory that another has used.
fn measure_alone(name: &str) -> Outcome<String> {
    let mut command = Command::new(std::env::current_exe()?);
    let (output, time) = timed(|| command.arg(name).stderr(Stdio::inherit()).output());
    eprintln!("{name}: {:.0} s", time / 1e6);
    match output? {
        output if output.status.success() => Ok(String::from_utf8(output.stdout)?),
        output => Err(format!("{name} ended with {}", output.status).into()),
    }
}

fn marker(name: &str) -> String {
    format!("<!-- {name} -->")
}

/// Replaces what stands between `<!-- NAME -->` and the next [`END`].
fn fill_in(page: &Path, name: &str, content: &str) -> Outcome {
    let (mut text, marker) = (read_to_string(page)?, marker(name));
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
    let details = read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = details.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{}, {cores} cores", name.map_or(std::env::consts::ARCH, |(_, name)| name))
}
