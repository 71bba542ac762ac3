//! The `wayworld` command from end to end, on fixtures that the tests write and on public files.

mod bake;
mod demo;
mod general;
mod interruptions;
mod levels;
mod memory;
mod options;
mod overwrites;
mod paths;
mod props;
mod public;
mod route;
mod run;
mod scen;
#[path = "../../../wayworld/tests/common/server.rs"]
mod server;
mod slots;
mod staging;
mod visible;
mod worlds;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;
use wayworld::store::{Folder, MemoryStore, Store, WritableStore};

/// A wall to go round, and a cell that is walled in at (7, 0).
const YARD: &str = "..#...#.\n..#...##\n........\n";

/// A folder to run the command in.
struct Desk(TempDir);

impl Desk {
    /// It starts with `yard.txt`.
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("yard.txt", YARD);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// A `.vox` file of voxels at `[x, y, z]` with Y up, which must start at 0 on each axis.
    fn write_voxels(&self, name: &str, voxels: &[[u8; 3]]) {
        let chunk = |id: &str, body: &[u8], children: &[u8]| {
            let sizes = [body, children].map(|part| (part.len() as u32).to_le_bytes());
            [id.as_bytes(), sizes.as_flattened(), body, children].concat()
        };
        let mut filled = Vec::from((voxels.len() as u32).to_le_bytes());
        filled.extend(voxels.iter().flat_map(|&[x, y, z]| [x, 63 - z, y, 1]));
        let size = chunk("SIZE", [64_u32.to_le_bytes(); 3].as_flattened(), &[]);
        let main = chunk("MAIN", &[], &[size, chunk("XYZI", &filled, &[])].concat());
        self.write(name, [b"VOX \x96\0\0\0", &main[..]].concat());
    }

    /// A grey heightmap of one row.
    fn write_heights(&self, name: &str, row: &[u8]) {
        let file = fs::File::create(self.path(name)).unwrap();
        let mut writer = png::Encoder::new(file, row.len() as u32, 1).write_header().unwrap();
        writer.write_image_data(row).unwrap();
    }

    fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let folder = Folder::new(self.path(folder));
        let read = |name: String| (name.clone(), folder.read(&name, u64::MAX).unwrap());
        folder.list().unwrap().into_iter().map(read).collect()
    }

    fn store(&self, folder: &str) -> MemoryStore {
        let store = MemoryStore::new();
        self.files(folder).iter().for_each(|(name, bytes)| store.write(name, bytes).unwrap());
        store
    }

    fn picture_size(&self, name: &str) -> (u32, u32) {
        let bytes = std::io::Cursor::new(fs::read(self.path(name)).unwrap());
        png::Decoder::new(bytes).read_info().unwrap().info().size()
    }

    /// Arguments are separated by spaces. `WAYWORLD_COMMAND` may name another build to test.
    fn command(&self, line: &str) -> Command {
        let other = std::env::var_os("WAYWORLD_COMMAND");
        let mut command = Command::new(other.unwrap_or(env!("CARGO_BIN_EXE_wayworld").into()));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// What it prints on standard output and on standard error.
    #[track_caller]
    fn run(&self, line: &str, exit_code: i32) -> [String; 2] {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let printed = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(exit_code), "{line}: {:.400}{}", printed[0], printed[1]);
        assert_eq!(printed[1].is_empty(), exit_code < 2, "{line}: {}", printed[1]);
        printed
    }

    #[track_caller]
    fn json(&self, line: &str, exit_code: i32) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"), exit_code)[0]).unwrap()
    }

    /// The report of a `run`, without the times that differ from run to run.
    #[track_caller]
    fn outcome(&self, line: &str) -> Value {
        let mut report = self.json(line, 0);
        let mut take = |key| report.as_object_mut().unwrap().remove(key).unwrap().as_f64().unwrap();
        let (mean, worst) = (take("mean_tick_ms"), take("worst_tick_ms"));
        assert!(0.0 < mean && mean <= worst, "{line}: {mean}, {worst}");
        report
    }

    #[track_caller]
    fn assert_refused(&self, line: &str, words: &str) {
        let [stdout, stderr] = self.run(line, 2);
        assert!(stdout.is_empty() && stderr.contains(words), "{line}: {stdout}{stderr}");
    }
}

/// A floor of 9×3 at height 1, and over its middle column a lintel from 3 to 4.
fn archway() -> Vec<[u8; 3]> {
    let floor = (0..9).flat_map(|x| (0..3).map(move |z| [x, 0, z]));
    floor.chain((0..3).map(|z| [4, 3, z])).collect()
}
