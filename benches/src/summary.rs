//! The README's figures and the chart, which sum up several sections.
//!
//! `benches/headlines.txt` holds the bars and headlines that each section printed when it was last
//! measured. So measuring one section is enough to write both again.

use crate::chart::{Bar, draw};
use crate::section::Outcome;

/// The sections that the chart and the README show, in their order there.
pub(crate) const SECTIONS: [&str; 10] = [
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
pub(crate) const BAR: &str = "bar: ";
pub(crate) const HEADLINE: &str = "headline: ";

/// The text of `headlines.txt`. Each line is a section's name, a space, and a bar or a headline.
pub(crate) struct Summary(pub String);

impl Summary {
    /// Replaces a section's lines with the HTML comments that it has printed.
    pub(crate) fn update(&mut self, section: &str, printed: &str) {
        let comments =
            printed.lines().filter_map(|line| line.strip_prefix("<!-- ")?.strip_suffix(" -->"));
        let others = self.entries().filter(|&(name, _)| name != section);
        let mut entries = Vec::from_iter(others.chain(comments.map(|entry| (section, entry))));
        entries.sort_by_key(|(name, _)| SECTIONS.iter().position(|other| other == name));
        self.0 = String::from_iter(entries.iter().map(|(name, entry)| format!("{name} {entry}\n")));
    }

    /// The chart as SVG.
    pub(crate) fn chart(&self) -> Outcome<String> {
        let parse = |text| Bar::parse(text).ok_or(format!("`{text}` is not WORK; PEER; RATIO"));
        draw(&self.of_kind(BAR).map(parse).collect::<Result<Vec<_>, _>>()?)
    }

    /// The README's table.
    pub(crate) fn table(&self) -> String {
        let heading = ["| On one thread | Wayworld | Beside |", "|---|---|---|"];
        Vec::from_iter(heading.into_iter().chain(self.of_kind(HEADLINE))).join("\n")
    }

    fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.lines().filter_map(|line| line.split_once(' '))
    }

    fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &str> {
        self.entries().filter_map(move |(_, entry)| entry.strip_prefix(kind))
    }
}

#[cfg(test)]
mod tests {
    use super::Summary;

    #[test]
    fn one_section_replaces_only_its_own_lines() {
        let mut summary = Summary(
            "paths headline: | a |\nroutes bar: b; c; 2\nroutes headline: | d |\npicks headline: | e |\n".into(),
        );
        summary.update("routes", "| A row |\n\n<!-- headline: | new | -->\n");
        assert_eq!(
            summary.0,
            "paths headline: | a |\nroutes headline: | new |\npicks headline: | e |\n"
        );
    }

    #[test]
    fn the_readme_and_the_chart_show_the_last_measurements() {
        let summary = Summary(include_str!("../headlines.txt").into());
        let table = summary.table();
        assert!(
            include_str!("../../README.md").contains(&table),
            "the README should have:\n{table}"
        );
        assert_eq!(summary.chart().unwrap(), include_str!("../../docs/benchmarks.svg"));
    }
}
