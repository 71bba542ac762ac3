//! Peers that run as programs of their own: those in `detour/` and in `peers/`.

use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::NamedTempFile;

use crate::measure::mean;
use crate::section::Outcome;

/// As a game would ship Recast. Debian's build has assertions and calls through a shared library.
const FLAGS: [&str; 3] = ["-O3", "-DNDEBUG", "-std=c++17"];
const LIBRARIES: [&str; 4] = ["Recast", "Detour", "DetourCrowd", "DetourTileCache"];

pub(crate) struct Program(PathBuf);

impl Program {
    /// Builds `detour/NAME.cpp` with Recast's sources, unless it is up to date. Needs `c++`.
    pub(crate) fn in_cpp(name: &str) -> Outcome<Self> {
        let (folder, mut hasher) = (benches_folder().join("detour"), DefaultHasher::new());
        for file in files_in(&folder)? {
            std::fs::read(file)?.hash(&mut hasher);
        }
        let program = cache_folder()?.join(format!("{name}-{:x}", hasher.finish()));
        if !program.exists() {
            let recast = recast_sources()?;
            let (source, objects) = (folder.join(format!("{name}.cpp")), recast_objects(&recast)?);
            output(
                compiler(&recast).arg("-Wall").arg(source).args(objects).arg("-o").arg(&program),
            )?;
        }
        Ok(Self(program))
    }

    /// Builds a program of the package in `peers/`.
    pub(crate) fn in_rust(name: &str) -> Outcome<Self> {
        let target = cache_folder()?;
        output(cargo("build").args(["--release", "--bin", name, "--target-dir"]).arg(&target))?;
        Ok(Self(target.join("release").join(name)))
    }

    /// What the program prints.
    pub(crate) fn run(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Outcome<String> {
        output(Command::new(&self.0).args(arguments))
    }

    /// Runs a program that prints what `detour/query.h` does.
    pub(crate) fn answers(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Outcome<Run> {
        let printed = self.run(arguments)?;
        let numbers = printed.split_whitespace().map(str::parse).collect::<Result<Vec<_>, _>>()?;
        let (&[preparation, bytes], rest) = numbers.split_first_chunk().ok_or("no answer came")?;
        let answer =
            |&[query, length, time]: &[f64; 3]| Answer { query: query as usize, length, time };
        Ok(Run { preparation, bytes, answers: rest.as_chunks().0.iter().map(answer).collect() })
    }
}

/// A peer's answers to a list of queries.
pub(crate) struct Run {
    /// Microseconds until it was ready to search.
    pub preparation: f64,
    pub bytes: f64,
    /// In order, for the queries that it solved.
    pub answers: Vec<Answer>,
}

pub(crate) struct Answer {
    /// The query's position in the list.
    pub query: usize,
    pub length: f64,
    /// Microseconds.
    pub time: f64,
}

impl Run {
    pub(crate) fn times(&self) -> Vec<f64> {
        self.answers.iter().map(|answer| answer.time).collect()
    }

    pub(crate) fn mean_time(&self) -> f64 {
        mean(&self.times())
    }

    /// Those of the queries that were solved.
    pub(crate) fn solved<T: Copy>(&self, queries: &[T]) -> Vec<T> {
        self.answers.iter().map(|answer| queries[answer.query]).collect()
    }
}

/// A file with a line for each row of numbers.
pub(crate) fn write_rows<Row: IntoIterator<Item: ToString>>(
    rows: impl IntoIterator<Item = Row>,
) -> Outcome<NamedTempFile> {
    let line = |row: Row| row.into_iter().map(|n| n.to_string() + " ").collect::<String>() + "\n";
    let file = NamedTempFile::new()?;
    std::fs::write(&file, rows.into_iter().map(line).collect::<String>())?;
    Ok(file)
}

/// A folder beside this program, for what is kept between runs.
pub(crate) fn cache_folder() -> Outcome<PathBuf> {
    let folder = std::env::current_exe()?.with_file_name("peers");
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

fn benches_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args([subcommand, "--quiet", "--locked"]).current_dir(benches_folder().join("peers"));
    command
}

/// Has cargo fetch the crate that carries Recast, and gives the folder of Recast's libraries.
fn recast_sources() -> Outcome<PathBuf> {
    let metadata = output(cargo("metadata").arg("--format-version=1"))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == "recastnavigation-sys");
    let manifest = package.and_then(|package| package["manifest_path"].as_str());
    Ok(Path::new(manifest.ok_or("cargo has no Recast")?).with_file_name("recastnavigation"))
}

/// Compiles what is missing of Recast. Detour is one unit, so that calls between its files inline.
fn recast_objects(recast: &Path) -> Outcome<Vec<PathBuf>> {
    let (cache, mut objects) = (cache_folder()?, Vec::new());
    for library in LIBRARIES {
        let sources = files_in(&recast.join(library).join("Source"))?;
        for unit in sources.chunks(if library == "Detour" { sources.len() } else { 1 }) {
            let object = cache.join(unit[0].file_name().unwrap_or_default()).with_extension("o");
            if !object.exists() {
                let others = unit[1..].iter().flat_map(|file| [Path::new("-include"), file]);
                output(
                    compiler(recast).args(others).arg("-c").arg(&unit[0]).arg("-o").arg(&object),
                )?;
            }
            objects.push(object);
        }
    }
    Ok(objects)
}

fn compiler(recast: &Path) -> Command {
    let mut command = Command::new("c++");
    for library in LIBRARIES {
        command.arg("-isystem").arg(recast.join(library).join("Include"));
    }
    command.args(FLAGS);
    command
}

fn files_in(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Outcome<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn output(command: &mut Command) -> Outcome<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("{name}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{name}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
