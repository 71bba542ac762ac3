//! The time to bake a world, and the memory that it takes.

use std::sync::Arc;

use wayworld::Navigator;

use crate::levels::{hills, load, public};
use crate::measure::{heading, memory_of, quickest};
use crate::peer::Peer;
use crate::section::Outcome;

pub(crate) fn against_dijkstra() -> Outcome {
    heading(&["World", "One Dijkstra run, ms", "Bake in memory, ms", "Bake to a pack, ms"]);
    let maps = public("grid", "map")?.into_iter().filter(|level| level.side() >= 1024);
    for level in maps.chain([hills(1024)?]) {
        let world = level.load()?;
        let (peer, trips) = (Peer::new(&world)?, level.trips(&world, 5)?);
        let start = trips
            .iter()
            .map(|trip| trip.0)
            .max_by_key(|&start| peer.flood(start))
            .ok_or("no trips")?;
        let dijkstra = quickest(2, || peer.flood(start));
        let in_memory =
            quickest(2, || Navigator::bake(Arc::clone(&level.terrain), &level.settings).is_ok());
        let packed = quickest(2, || level.pack().is_ok());
        let [dijkstra, in_memory, packed] = [dijkstra, in_memory, packed].map(|time| time / 1e3);
        println!("| {} | {dijkstra:.0} | {in_memory:.0} | {packed:.0} |", level.name);
    }
    Ok(())
}

/// What the library reports, beside what the process grows by when it loads the world once more.
pub(crate) fn memory() -> Outcome {
    heading(&["World", "Nodes", "Bytes a node", "Resident bytes a node"]);
    let levels = public("grid", "map")?.into_iter().chain(public("heightmap", "png")?);
    let mut kept = Vec::new();
    for level in levels.chain([hills(1024)?]).filter(|level| level.side() >= 1024) {
        let pack = level.pack()?;
        let nodes = pack.node_count(Default::default()) as f64;
        // The first load uses up whatever the allocator has lying free.
        kept.push(load(&pack)?);
        let before = memory_of("self", "VmRSS");
        let world = load(&pack)?;
        let resident = memory_of("self", "VmRSS")
            .zip(before)
            .map_or(f64::NAN, |(after, before)| after - before);
        println!(
            "| {} | {nodes} | {:.1} | {:.1} |",
            level.name,
            world.loaded_bytes() as f64 / nodes,
            resident / nodes
        );
        kept.push(world);
    }
    Ok(())
}
