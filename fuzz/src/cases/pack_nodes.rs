//! The nodes of a pack that has what voxels lack: a mesh's walls, tight spots and jumps, or stairs.

use std::path::Path as FilePath;

use serde_json::Value;
use wayworld::crowd::Agent;
use wayworld::graph::Obstacle;
use wayworld::pack::Pack;
use wayworld::search::{Goal, Path, Request, Search};
use wayworld::store::{Folder, MemoryStore, Store, WritableStore};
use wayworld::{Result, World};

use crate::envelope::{HEADER, block, seal_like, take_block};
use crate::packs::{self, MANIFEST};
use crate::{Example, game};

/// The bytes of a region's key, which come before its first block.
const KEY_BYTES: usize = 3;

/// A pack in `api/frozen/2`, and the ends of a way across it.
struct Sample {
    name: &'static str,
    from: [f64; 3],
    to: [f64; 3],
}

const SAMPLES: [Sample; 2] = [
    Sample { name: "quay", from: [9.0, 0.0, 3.0], to: [12.0, 0.0, 1.0] },
    Sample { name: "steps", from: [0.5, 1.0, 0.5], to: [2.5, 2.0, 0.5] },
];

impl Sample {
    fn store(&self) -> Result<MemoryStore> {
        let samples = FilePath::new(env!("CARGO_MANIFEST_DIR")).join("../api/frozen/2");
        let (folder, copy) = (Folder::new(samples.join(self.name)), MemoryStore::new());
        for name in folder.list()? {
            copy.write(&name, &folder.read(&name, u64::MAX)?)?;
        }
        Ok(copy)
    }
}

/// The manifest's entry for the largest file of nodes.
fn entry(manifest: &mut Value) -> &mut Value {
    let columns = manifest["columns"].as_array_mut().unwrap().iter_mut();
    let regions = columns.flat_map(|column| column["regions"].as_array_mut().unwrap());
    regions.map(|region| &mut region["nav"]).max_by_key(|file| file["bytes"].as_u64()).unwrap()
}

pub fn examples() -> Vec<Example> {
    let example = |(variant, sample): (u8, &Sample)| {
        let store = sample.store().unwrap();
        let file = packs::read(&store, entry(&mut packs::contents(&store, MANIFEST)));
        (variant, take_block(&mut &file[HEADER + KEY_BYTES..]))
    };
    (0..).zip(&SAMPLES).map(example).collect()
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let sample = &SAMPLES[usize::from(variant) % SAMPLES.len()];
    let store = sample.store()?;
    let mut manifest = packs::contents(&store, MANIFEST);
    let entry = entry(&mut manifest);
    let old = packs::read(&store, entry);
    let new = seal_like(&old, &[&old[HEADER..][..KEY_BYTES], &block(body)].concat());
    store.write(entry["name"].as_str().unwrap(), &new)?;
    (entry["bytes"], entry["checksum"]) = (new.len().into(), packs::checksum(&new).into());
    packs::write_contents(&store, MANIFEST, "wayworld-pack", manifest.to_string().as_bytes());

    let builder = World::builder(Pack::open(store)?).with_navigator(packs::in_lockstep());
    let mut world = builder.with_all_loaded().build()?;
    for request in [Request::new(sample.from, sample.to), Request::new(sample.to, sample.from)] {
        world.find_path(&request, &mut Search::default(), &mut Path::default())?;
    }
    let agent = world.spawn(Agent::at(sample.from).with_speed(6.0))?;
    world.go(agent, Goal::closest(sample.to))?;
    world.add_obstacle(Obstacle::cuboid([0.4; 3]).at([10.5, 0.2, 4.0]))?;
    for _ in 0..12 {
        world.tick();
        game::look(&world);
    }
    Ok(())
}
