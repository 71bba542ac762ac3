//! Wayworld beside its peers, on the same work in one run. Prints Markdown tables.
//!
//! Usage: `wayworld-benches [SECTION...]`, with the public files in `WAYWORLD_DATA`.

mod baking;
mod bridge;
mod changes;
mod crowds;
mod detour;
mod levels;
mod measure;
mod meshes;
mod peer;
mod props;
mod routes;
mod scale;
mod visibility;

use std::process::ExitCode;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
type Section = (&'static str, fn() -> Outcome);

const SECTIONS: &[Section] = &[
    ("routes", routes::against_astar),
    ("threads", routes::on_two_threads),
    ("bake", baking::against_dijkstra),
    ("memory", baking::memory),
    ("changes", changes::against_detour),
    ("unreachable", changes::unreachable_goals),
    ("doors", changes::shut_doors),
    ("trips", scale::trips_against_exact),
    ("scale", scale::growth),
    ("crowds", crowds::against_detour),
    ("crowd-sizes", crowds::sizes),
];

fn main() -> ExitCode {
    let asked: Vec<String> = std::env::args().skip(1).collect();
    let sections =
        [SECTIONS, visibility::SECTIONS, props::SECTIONS, bridge::SECTIONS, meshes::SECTIONS]
            .concat();
    let names: Vec<_> = sections.iter().map(|section| section.0).collect();
    if let Some(unknown) = asked.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("there is no section `{unknown}`; choose from: {}", names.join(", "));
        return ExitCode::from(2);
    }
    if levels::data_folder().is_none() {
        println!("WAYWORLD_DATA is not set: the rows on public files are skipped.");
    }
    for (name, run) in
        sections.iter().filter(|s| asked.is_empty() || asked.iter().any(|a| a == s.0))
    {
        println!("\n## {name}\n");
        if let Err(error) = measure::on_threads(1, run) {
            eprintln!("{name}: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
