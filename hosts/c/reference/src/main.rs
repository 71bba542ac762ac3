//! What the tests and benchmarks of C, C# and JavaScript are compared with, on the Rust interface.

mod bench;
mod scenario;

use wayworld::bake::BakeSettings;
use wayworld::pipeline::Bake;
use wayworld::store::Folder;
use wayworld::terrain::{Area, Generator};
use wayworld::{Error, ErrorKind, Result, Workers};

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let wrong = || {
        Error::new(ErrorKind::Invalid, "usage: scenario THREADS ORDER | bench | pack FOLDER SIDE")
    };
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["scenario", threads, order] => {
            let workers = Workers::new(threads.parse().map_err(|_| wrong())?)?;
            workers.run(|| scenario::run(order == "backwards"))
        }
        ["bench"] => Workers::new(1)?.run(bench::run),
        ["pack", folder, side] => {
            let area = Area::new([0, 0], [side.parse().map_err(|_| wrong())?; 2])?;
            let level = Generator::new(7).with_area(area);
            Bake::new(&level, &BakeSettings::default()).write(&Folder::new(folder)).map(drop)
        }
        _ => Err(wrong()),
    }
}
