//! Measures whole runs of the `wayworld` command.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::measure::{MIB, heading, memory_of};
use crate::section::Outcome;

/// Builds the command, unless `WAYWORLD_COMMAND` names one.
pub(crate) fn build() -> Outcome<PathBuf> {
    if let Some(path) = std::env::var_os("WAYWORLD_COMMAND") {
        return Ok(path.into());
    }
    let build = ["build", "--quiet", "--release", "--package", "wayworld-cli"];
    let built =
        Command::new(env!("CARGO")).args(build).current_dir(env!("CARGO_MANIFEST_DIR")).status()?;
    let path = std::env::current_exe()?
        .with_file_name(format!("wayworld{}", std::env::consts::EXE_SUFFIX));
    if built.success() { Ok(path) } else { Err("the command could not be built".into()) }
}

/// Runs the command, and gives the most memory that it had resident, in MiB.
pub(crate) fn peak_memory(command: &Path, arguments: &[&str]) -> Outcome<f64> {
    let (mut child, mut peak) =
        (Command::new(command).args(arguments).stdout(Stdio::null()).spawn()?, f64::NAN);
    loop {
        peak = memory_of(&child.id().to_string(), "VmHWM").unwrap_or(peak);
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(peak / MIB),
            Some(status) => {
                return Err(
                    format!("`wayworld {}` ended with {status}", arguments.join(" ")).into()
                );
            }
            None => std::thread::sleep(Duration::from_millis(2)),
        }
    }
}

/// The demo's own timing of its ticks, as the median of three runs.
pub(crate) fn demo() -> Outcome {
    let command = build()?;
    heading(&["Threads", "Tick ms, mean / p99"]);
    for threads in ["1", "2"] {
        let run = |_| {
            let output =
                Command::new(&command).args(["demo", "--json", "--threads", threads]).output()?;
            let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
            let time = |key: &str| report[key].as_f64().ok_or("the demo gave no time");
            Ok([time("mean_tick_ms")?, time("p99_tick_ms")?])
        };
        let mut runs = (0..3).map(run).collect::<Outcome<Vec<_>>>()?;
        let [mean, p99] = [0, 1].map(|at| {
            runs.sort_by(|a, b| a[at].total_cmp(&b[at]));
            runs[1][at]
        });
        println!("| {threads} | {mean:.2} / {p99:.2} |");
    }
    Ok(())
}
