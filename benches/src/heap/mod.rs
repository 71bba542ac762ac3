//! The heap that mesh levels take, as an allocator counts it.

mod counter;
mod crossing;

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, BodyId};
use wayworld::search::{Request, Search};
use wayworld_import::ImportOptions;

use self::counter::{counting, held, peak};
use crate::levels::data_folder;
use crate::measure::{heading, timed};
use crate::meshes::generated::{self, REPORT_SEED};
use crate::section::{Outcome, Section};

pub(crate) const SECTIONS: &[Section] =
    &[("mesh-memory", mesh_levels), ("crossing", crossing::four_kilometres)];

const MB: f64 = 1e6;

fn mesh_levels() -> Outcome {
    heading(&[
        "Level",
        "Nodes",
        "Ready for paths, MB",
        "Of which triangles",
        "Bake's peak, MB",
        "With search tables, MB",
        "First route, ms",
    ]);
    let settings = BakeSettings::default();
    for name in ["dungeon.obj", "nav_test.obj", "level.glb"] {
        let Some(path) = data_folder().map(|data| data.join("mesh").join(name)) else { break };
        let open = || wayworld_import::open(&path, &ImportOptions::default());
        counting(|| print_row(name, Navigator::bake(open()?, &settings)?))?;
    }
    for (name, level) in [
        ("Open hills, 100 m", generated::open_hills(REPORT_SEED)),
        ("Town, 300 m", generated::town(REPORT_SEED)),
        ("Plane, 1 km", generated::plane(REPORT_SEED)),
    ] {
        counting(|| {
            print_row(name, Navigator::bake(level.mesh(&Default::default())?, &settings)?)
        })?;
    }
    Ok(())
}

fn print_row(name: &str, mut world: Navigator) -> Outcome {
    let (ready, bake_peak) = (held() / MB, peak() / MB);
    let triangles = world.terrain().heap_bytes() as f64 / MB;
    let (mut nodes, mut any) = (0, None);
    for key in world.regions() {
        let ids = Vec::from_iter(world.nodes(BodyId::default(), key)?);
        (nodes, any) = (nodes + ids.len(), any.or(ids.first().copied()));
    }
    let place = world.node(any.ok_or("the level has no node")?)?.place;
    let (answer, time) = timed(|| world.reach(&Request::new(place, place), &mut Search::default()));
    answer.and(world.commit())?;
    println!(
        "| {name} | {nodes} | {ready:.2} | {triangles:.2} | {bake_peak:.0} | {:.0} | {:.0} |",
        held() / MB,
        time / 1e3,
    );
    Ok(())
}
