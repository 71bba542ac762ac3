//! The time to bake a world, and the memory that it takes.

use crate::Outcome;
use crate::levels::{hills, places, public};
use crate::measure::{heading, quickest};
use crate::peer::Peer;

pub(crate) fn against_dijkstra() -> Outcome {
    heading(&[
        "World",
        "Bake into a pack, load and build all tables, ms",
        "One Dijkstra run, ms",
        "Runs",
    ]);
    let maps = public("grid", "map")?.into_iter().filter(|level| level.side() >= 1024);
    for level in maps.chain([hills(1024)?]) {
        let world = level.load()?;
        let (peer, trips) = (Peer::new(&world)?, level.trips(&world, 5)?);
        let start = trips
            .iter()
            .map(|trip| trip.0)
            .max_by_key(|&start| peer.flood(start))
            .ok_or("no trips")?;
        let (dijkstra, bake) =
            (quickest(3, || peer.flood(start)) / 1e3, quickest(3, || level.load().is_ok()) / 1e3);
        println!("| {} | {bake:.0} | {dijkstra:.0} | {:.1} |", level.name, bake / dijkstra);
    }
    Ok(())
}

pub(crate) fn memory() -> Outcome {
    heading(&["World", "Nodes", "Bytes a node"]);
    let levels = public("grid", "map")?.into_iter().chain(public("heightmap", "png")?);
    for level in levels.chain([hills(1024)?]) {
        let world = level.load()?;
        let nodes = places(&world)?.len();
        println!(
            "| {} | {nodes} | {:.1} |",
            level.name,
            world.loaded_bytes() as f64 / nodes as f64
        );
    }
    Ok(())
}
