//! `wayworld check`.

use clap::Args;
use wayworld::{Error, Result};

use crate::console::{Console, Report, counted};
use crate::world::WorldArguments;

const EXAMPLES: &str = "\
Examples:
  wayworld check castle
  wayworld check https://example.com/worlds/castle --json

The exit code is 2 if a file is missing or damaged. With --json, `files` counts the files, and
`damaged` has a message for each bad one. If the manifest is bad, there is only `error`.";

/// Verify every file of a world, and name those that are damaged
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CheckCommand {
    #[command(flatten)]
    world: WorldArguments,
}

impl CheckCommand {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let pack = self.world.open(console)?.pack;
        let files = pack.file_count();
        let bar = console.progress("Checking", files as u64);
        let damaged = pack.check(|| bar.inc(1));
        let (report, verdict) = match damaged.len() {
            0 => (Report::default(), "all whole".into()),
            count => (Report::failure(&damaged), format!("{count} damaged or missing")),
        };
        Ok(report
            .row("Checked", format_args!("the manifest and {}: {verdict}", counted(files, "file")))
            .key("files", files)
            .key("damaged", Vec::from_iter(damaged.iter().map(Error::to_string))))
    }
}
