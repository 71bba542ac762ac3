//! `wayworld paths`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use wayworld::Result;
use wayworld::search::{Outcome, Path, Request, Search, Walker};
use wayworld_import::text;

use super::route::keys_named;
use crate::console::{Console, Report};
use crate::error::invalid;
use crate::memory;
use crate::world::WorldArguments;

const MAX_FILE_BYTES: usize = 256 << 20;

const EXAMPLES: &str = "\
Examples:
  wayworld paths house.glb pairs.txt
  wayworld paths castle pairs.csv --body ogre --json

Each line of the file is two points in world units, as six numbers: X Y Z X Y Z.
The exit code is 1 if a path is missing.

Spaces, commas or semicolons separate the numbers. Title rows and comments after # are skipped.

JSON keys:
  lengths  As seen from above, in world units and in the file's order; null where there is no path
  mean_us  The mean time of a path on one thread, with snapping but without building polygons";

/// Find the paths between pairs of points, and time them
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct PathsCommand {
    /// Carry the key of this name, for the level's locked doors; may be repeated
    #[arg(long, value_name = "NAME")]
    key: Vec<String>,
    #[command(flatten)]
    world: WorldArguments,
    /// The pairs of points
    #[arg(help_heading = None)]
    file: PathBuf,
}

struct Pair {
    line: usize,
    from: [f64; 3],
    to: [f64; 3],
}

impl PathsCommand {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let pairs = parse(&text::read(&self.file, MAX_FILE_BYTES)?);
        let pairs = pairs.map_err(|error| error.within(self.file.display()))?;
        let mut navigator = self.world.open(console)?.navigator()?;
        let walker = Walker::default().with_keys(keys_named(&self.key, &navigator)?);
        let bytes = memory::bytes_to_load(&navigator, navigator.regions());
        memory::require(bytes, "loading the whole world")?;
        navigator.load_all()?;
        navigator.prepare_paths(walker.profile())?;

        let (mut search, mut path) = (Search::default(), Path::default());
        let (mut lengths, mut failures, mut time) = (Vec::new(), Vec::new(), Duration::ZERO);
        let bar = console.progress("Finding paths", pairs.len() as u64);
        for &Pair { line, from, to } in bar.wrap_iter(pairs.iter()) {
            let (request, started) = (Request::new(from, to).with_walker(walker), Instant::now());
            let outcome = navigator.find_path(&request, &mut search, &mut path);
            time += started.elapsed();
            let place = |error: wayworld::Error| {
                error.within(format_args!("line {line}")).within(self.file.display())
            };
            let failure = match outcome.map_err(place)? {
                Outcome::Found => None,
                Outcome::StartBlocked => Some("no floor to stand on at the start"),
                Outcome::GoalBlocked => Some("no floor to stand on at the goal"),
                _ => Some("no way leads to the goal"),
            };
            lengths.push(failure.is_none().then(|| path.length()));
            failures.extend(failure.map(|cause| format!("line {line}: {cause}")));
        }

        let (found, mean_us) =
            (pairs.len() - failures.len(), time.as_secs_f64() * 1e6 / pairs.len() as f64);
        let mut report = Report::default().row("Found", format_args!("{found} of {}", pairs.len()));
        if found > 0 {
            let mean = lengths.iter().flatten().sum::<f64>() / found as f64;
            report = report.row("Length", format_args!("{mean:.3} on average"));
        }
        Ok(report
            .row("Time", format_args!("{mean_us:.1} µs a path"))
            .list("Missing", &failures)
            .key("lengths", lengths)
            .key("mean_us", mean_us)
            .negative_if(!failures.is_empty()))
    }
}

/// Reads a pair of points from each line. Skips blank lines, comments after `#`, and header rows
/// before the first pair.
fn parse(text: &str) -> Result<Vec<Pair>> {
    let mut pairs = Vec::new();
    for (line, row) in (1..).zip(text.lines()) {
        let row = row.split('#').next().unwrap_or(row);
        let fields = row.split(|c: char| c.is_whitespace() || [',', ';'].contains(&c));
        let fields = Vec::from_iter(
            fields.map(|field| field.trim_matches('"')).filter(|field| !field.is_empty()),
        );
        let number = |field: &&str| field.parse().ok().filter(|value: &f64| value.is_finite());
        let is_title =
            pairs.is_empty() && fields.first().is_none_or(|first| first.parse::<f64>().is_err());
        if fields.is_empty() || is_title && fields.iter().filter_map(number).count() < 3 {
            continue;
        }
        if let Some(field) = fields.iter().find(|field| number(field).is_none()) {
            let start = String::from_iter(field.chars().take(40));
            return Err(invalid(format!("line {line}: `{start}` is not a finite number")));
        }
        let [x, y, z, to_x, to_y, to_z] = Vec::from_iter(fields.iter().filter_map(number))[..]
        else {
            let count = fields.len();
            return Err(invalid(format!(
                "line {line}: it has {count} numbers, not 6; write decimals with a point"
            )));
        };
        pairs.push(Pair { line, from: [x, y, z], to: [to_x, to_y, to_z] });
    }
    if pairs.is_empty() { Err(invalid("it has no line of six numbers")) } else { Ok(pairs) }
}
