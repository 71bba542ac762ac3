//! `wayworld scen`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::ProgressBar;
use rayon::prelude::*;
use wayworld::Result;
use wayworld::search::{Outcome, Request, Route, Search, View, Walker};
use wayworld_import::moving_ai::{Query, open_scenario};

use crate::areas::{bounds, sides};
use crate::console::{Console, Report};
use crate::error::invalid;
use crate::memory;
use crate::world::WorldArguments;

/// The most failed queries that the text report lists.
const LISTED: usize = 10;
/// Memory for the exact search's tables, plus a search that visits every node.
const EXACT_BYTES_PER_NODE: u64 = 128;

const EXAMPLES: &str = "\
Examples:
  wayworld scen arena.map arena.map.scen --threads 1
  wayworld scen arena.map arena.map.scen --exact --json

The exit code is 1 if a route is missing or, with --exact, differs from the published length.

A length differs if it is off by more than 0.011 + 0.00001 times the published one. The file's map
size must be the world's.

JSON keys:
  queries, solved          Counts
  mismatched               With --exact, how many lengths differ
  lengths                  In the file's order; null where there is no route
  mean_ratio, worst_ratio  Length over published length, of the solved queries
  mean_us                  The mean time of a query, without building the tables of --exact";

/// Run a Moving AI scenario file, and compare the lengths with the published ones
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ScenCommand {
    /// Find the shortest routes, and require the published lengths
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    world: WorldArguments,
    /// The .scen file
    #[arg(help_heading = None)]
    file: PathBuf,
}

#[derive(Clone, Copy, Default)]
struct QueryResult {
    length: Option<f64>,
    time: Duration,
}

impl ScenCommand {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let queries = open_scenario(&self.file)?;
        let world = self.world.open(console)?;
        let size = bounds(&world.pack).map_or([0; 2], sides);
        if let Some(query) = queries.iter().find(|q| q.map_size.map(|side| side as usize) != size) {
            let ([width, height], line) = (query.map_size, query.line);
            let cause = format!(
                "line {line}: the query is for a {width}×{height} map, but the world is {}×{}",
                size[0], size[1]
            );
            return Err(invalid(cause).within(self.file.display()));
        }
        let bar = console.progress("Routing", queries.len() as u64);
        let mut navigator = world.navigator()?;
        let mut bytes = memory::bytes_to_load(&navigator, navigator.regions());
        if self.exact {
            bytes += world.pack.node_count(world.body) * EXACT_BYTES_PER_NODE;
        }
        memory::require(bytes, "loading the whole world")?;
        navigator.load_all()?;
        if self.exact {
            navigator.prepare_exact(Walker::default().profile())?;
        }
        Ok(self.report(&queries, &self.answer_all(&navigator, &queries, &bar)?))
    }

    /// Queries go to the threads round-robin, because files sort them from short to long.
    fn answer_all(
        &self,
        view: &View,
        queries: &[Query],
        bar: &ProgressBar,
    ) -> Result<Vec<QueryResult>> {
        let threads = rayon::current_num_threads();
        let share = |first| {
            let (mut search, mut route) = Default::default();
            let own = queries.iter().skip(first).step_by(threads).inspect(|_| bar.inc(1));
            own.map(|query| self.answer(view, query, &mut search, &mut route)).collect()
        };
        let shares: Vec<Vec<_>> = (0..threads).into_par_iter().map(share).collect::<Result<_>>()?;
        Ok((0..queries.len()).map(|at| shares[at % threads][at / threads]).collect())
    }

    fn answer(
        &self,
        view: &View,
        query: &Query,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<QueryResult> {
        let floor = |column| view.top_floor(Walker::default(), column);
        let Some((from, to)) = floor(query.start)?.zip(floor(query.goal)?) else {
            return Ok(QueryResult::default());
        };
        let (request, started) = (Request::new(from, to).with_exact(self.exact), Instant::now());
        let is_found = view.find_route(&request, search, route)? == Outcome::Found;
        Ok(QueryResult { time: started.elapsed(), length: is_found.then_some(route.cost()) })
    }

    fn report(&self, queries: &[Query], answers: &[QueryResult]) -> Report {
        let (mut ratios, mut failures, mut solved, mut mismatched) = (Vec::new(), Vec::new(), 0, 0);
        for (&Query { line, length: published, .. }, answer) in queries.iter().zip(answers) {
            let Some(length) = answer.length else {
                failures.push(format!("line {line}: no route"));
                continue;
            };
            solved += 1;
            let ratio = if length == published { 1.0 } else { length / published };
            ratios.extend(ratio.is_finite().then_some(ratio));
            // Files round their lengths.
            if self.exact && (length - published).abs() > 0.011 + 1e-5 * published {
                mismatched += 1;
                failures.push(format!("line {line}: length {length:.4}, published {published}"));
            }
        }
        let mean = |sum: f64, count: usize| (count > 0).then(|| sum / count as f64);
        let mean_ratio = mean(ratios.iter().sum(), ratios.len());
        let worst_ratio = ratios.into_iter().reduce(f64::max);
        let time: Duration = answers.iter().map(|answer| answer.time).sum();
        let mean_us = mean(time.as_secs_f64() * 1e6, queries.len());

        let mut report =
            Report::default().row("Solved", format_args!("{solved} of {}", queries.len()));
        if self.exact {
            report = report.row("Mismatched", mismatched).key("mismatched", mismatched);
        }
        if let (Some(mean), Some(worst), Some(time)) = (mean_ratio, worst_ratio, mean_us) {
            report = report
                .row(
                    "Length",
                    format_args!("{mean:.4} of the published on average, {worst:.4} at worst"),
                )
                .row("Time", format_args!("{time:.1} µs a query"));
        }
        (failures.iter().take(LISTED).fold(report, |report, failure| report.row("Failed", failure)))
            .key("queries", queries.len())
            .key("solved", solved)
            .key("lengths", Vec::from_iter(answers.iter().map(|answer| answer.length)))
            .key("mean_ratio", mean_ratio)
            .key("worst_ratio", worst_ratio)
            .key("mean_us", mean_us)
            .negative_if(!failures.is_empty())
    }
}
