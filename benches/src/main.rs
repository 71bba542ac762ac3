//! Wayworld beside its peers, on the same work in one run. Prints Markdown tables.
//!
//! Usage: `wayworld-benches [--write PAGE.md] [SECTION...]`, with the public files in
//! `WAYWORLD_DATA`. The name `headline` stands for the sections that the README and the chart use.
//! `wayworld-benches --plot FILE.svg` draws the tracks of steering crowds.

mod any_angle;
mod baking;
mod bridge;
mod changes;
mod chart;
mod command;
mod crowds;
mod detour;
mod external;
mod finder;
mod growth;
mod heap;
mod levels;
mod loads;
mod mazes;
mod measure;
mod meshes;
mod moves;
mod obstacles;
mod orders;
mod paths;
mod peer;
mod preprocessed;
mod props;
mod quality;
mod questions;
mod report;
mod routes;
mod scale;
mod section;
mod steering;
mod summary;
mod visibility;

use std::process::ExitCode;

use section::Section;

const SECTIONS: &[Section] = &[
    ("routes", routes::against_astar),
    ("hard-routes", routes::on_hard_maps),
    ("quality", quality::against_exact),
    ("preprocessed", preprocessed::against_fast_paths),
    ("short-routes", routes::short_routes),
    ("paths", paths::against_detour),
    ("path-quality", paths::quality::against_exact),
    ("waypoints", any_angle::against_detour),
    ("growth", growth::tenfold),
    ("threads", routes::on_two_threads),
    ("bake", baking::against_dijkstra),
    ("memory", baking::memory),
    ("changes", changes::against_detour),
    ("obstacles", obstacles::against_tile_cache),
    ("unreachable", changes::unreachable_goals),
    ("fixtures", changes::many_fixtures),
    ("trips", scale::trips_against_exact),
    ("scale", scale::growth),
    ("demo", command::demo),
    ("crowds", crowds::against_detour),
    ("orders", orders::worst_cases),
    ("crowd-density", crowds::density),
    ("crowd-sizes", crowds::sizes),
];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, file] = &arguments[..]
        && flag == "--plot"
    {
        let failure =
            steering::plot(file.as_ref()).inspect_err(|error| eprintln!("{file}: {error}"));
        return failure.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let (page, asked) = match &arguments[..] {
        [flag, page, rest @ ..] if flag == "--write" => (Some(page), rest),
        all => (None, all),
    };
    let expand = |name: &String| match name.as_str() {
        "headline" => summary::SECTIONS.map(String::from).to_vec(),
        _ => vec![name.clone()],
    };
    let asked: Vec<_> = asked.iter().flat_map(expand).collect();
    let mut sections = [
        SECTIONS,
        visibility::SECTIONS,
        props::SECTIONS,
        bridge::SECTIONS,
        meshes::SECTIONS,
        heap::SECTIONS,
        questions::SECTIONS,
        moves::SECTIONS,
        steering::SECTIONS,
    ]
    .concat();
    let names: Vec<_> = sections.iter().map(|section| section.0).collect();
    if let Some(unknown) = asked.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("there is no section `{unknown}`; choose from: headline, {}", names.join(", "));
        return ExitCode::from(2);
    }
    sections.retain(|section| asked.is_empty() || asked.iter().any(|name| name == section.0));
    if let Some(page) = page {
        let names: Vec<_> = sections.iter().map(|section| section.0).collect();
        let written = report::write(page.as_ref(), &names);
        let failure = written.inspect_err(|error| eprintln!("{page}: {error}"));
        return failure.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    if levels::data_folder().is_none() {
        println!("WAYWORLD_DATA is not set: the rows on public files are skipped.");
    }
    for (name, run) in sections {
        println!("\n## {name}\n");
        if let Err(error) = measure::on_threads(1, run) {
            eprintln!("{name}: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
