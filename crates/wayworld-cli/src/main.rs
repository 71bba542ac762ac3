//! The `wayworld` command.

mod areas;
mod commands;
mod console;
mod error;
mod files;
mod glb;
mod instances;
mod level;
mod memory;
mod options;
mod origin;
mod picture;
mod position;
mod router;
mod world;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand, value_parser};
use wayworld::Result;

use self::commands::{
    bake, check, completions, demo, info, paths, pick, replay, route, run, scatter, scen, slots,
    view, visible,
};
use self::console::{Console, Report};
use self::error::invalid;

const EXAMPLES: &str = "\
Examples:
  wayworld demo --png demo.png
  wayworld bake samples/castle.vox -o castle
  wayworld route castle --from 20,38 --to 8,8 --png route.png

Exit codes: 0 for success, 1 for no route or a mismatch, 2 for bad arguments or input.";

/// Bakes levels into streamed worlds, and finds routes, moves crowds, culls and scatters in them.
#[derive(Parser)]
#[command(name = "wayworld", version, after_help = EXAMPLES, args_override_self = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output, and nothing else there
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    /// Threads to work on [default: every core]
    #[arg(long, global = true, display_order = 100, value_name = "N")]
    #[arg(value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::DemoCommand),
    Bake(bake::BakeCommand),
    Info(info::InfoCommand),
    Check(check::CheckCommand),
    Route(route::RouteCommand),
    Paths(paths::PathsCommand),
    Scen(scen::ScenCommand),
    Run(run::RunCommand),
    Replay(replay::ReplayCommand),
    Visible(visible::VisibleCommand),
    Pick(pick::PickCommand),
    Scatter(scatter::ScatterCommand),
    Slots(slots::SlotsCommand),
    View(view::View),
    Completions(completions::CompletionsCommand),
}

fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            let json = std::env::args_os().any(|argument| argument == "--json");
            return Console::new(json).usage(&error);
        }
    };
    let console = Console::new(arguments.json);
    console.finish(run(&arguments, console).unwrap_or_else(|error| Report::failure(&[error])))
}

fn run(arguments: &Arguments, console: Console) -> Result<Report> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from));
    let pool = pool.build().map_err(|error| invalid(format!("--threads: {error}")))?;
    pool.install(|| match &arguments.command {
        Command::Demo(command) => command.run(console),
        Command::Bake(command) => command.run(console),
        Command::Info(command) => command.run(console),
        Command::Check(command) => command.run(console),
        Command::Route(command) => command.run(console),
        Command::Paths(command) => command.run(console),
        Command::Scen(command) => command.run(console),
        Command::Run(command) => command.run(console),
        Command::Replay(command) => command.run(console),
        Command::Visible(command) => command.run(console),
        Command::Pick(command) => command.run(console),
        Command::Scatter(command) => command.run(console),
        Command::Slots(command) => command.run(console),
        Command::View(command) => command.run(console),
        Command::Completions(command) => Ok(command.run(Arguments::command())),
    })
}
