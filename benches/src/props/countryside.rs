//! What props cost the generated world.

use wayworld::bake::{BakeSettings, BodyId};
use wayworld::props::Props;
use wayworld::scatter::{Recipe, Scatter};
use wayworld::search::{Request, Route, Search};
use wayworld::space::{Lattice, RegionKey};
use wayworld::terrain::{Area, Generator, Terrain};
use wayworld::{Edit, Navigator, NavigatorSettings};

use crate::measure::{Random, heading, quickest, timed};
use crate::section::Outcome;

const ROUNDS: usize = 3;
const CHANGES: usize = 100;
const ROUTES: usize = 1000;

pub(super) fn with_and_without() -> Outcome {
    let area = Area::new([0, 0], [512, 443])?;
    let land = Generator::new(1).with_area(area);
    let scatter = Scatter::new(&Recipe::countryside(), land.info(), 1)?;
    let placed = scatter.place(&land, area)?;
    let library = scatter.recipe().library();
    let blocks = |pick| library.get(pick).is_ok_and(|picked| picked.entry().footprint().is_some());
    let blocking = Vec::from_iter(placed.iter().filter(|instance| blocks(instance.pick())));
    let placing = quickest(ROUNDS, || scatter.place(&land, area)) / 1000.0;
    println!(
        "{} instances, {} of them blocking, placed in {placing:.1} ms.\n",
        placed.len(),
        blocking.len()
    );
    heading(&[
        "One hex region",
        "Bake and load, ms",
        "MiB",
        "Route, µs",
        "Dig and commit, µs",
        "Fell and commit, µs",
    ]);
    for (name, has_props) in [("Bare", false), ("With props", true)] {
        let (settings, key) =
            (BakeSettings::default().with_lattice(Lattice::Hex), RegionKey::default());
        let mut props = Props::new(scatter.clone());
        let mut load = || -> Outcome<Navigator> {
            let mut world =
                Navigator::generate(land.clone(), &settings, &NavigatorSettings::default())?;
            if has_props {
                props.block_routes(&mut world)?;
            }
            Ok(world.load([key]).map(|()| world)?)
        };
        let (loading, mut world) = (quickest(ROUNDS, &mut load) / 1000.0, load()?);
        world.settle()?;
        let (megabytes, route) =
            (world.region_bytes(key) as f64 / f64::from(1 << 20), per_route(&world)?);
        let mut chosen = blocking.iter().step_by(blocking.len() / CHANGES / 2);
        let (felled, felling) = timed(|| {
            chosen.by_ref().take(CHANGES).filter(|_| has_props).try_for_each(|tree| {
                props.remove(world.terrain(), tree.id())?;
                props.block_routes(&mut world).and_then(|()| world.commit())
            })
        });
        let (dug, digging) = timed(|| {
            chosen.take(CHANGES).try_for_each(|tree| {
                world.edit(Edit::dig(tree.voxel(), tree.voxel())).and_then(|()| world.commit())
            })
        });
        felled.and(dug)?;
        let felling =
            if has_props { format!("{:.0}", felling / CHANGES as f64) } else { "-".into() };
        println!(
            "| {name} | {loading:.0} | {megabytes:.1} | {route:.0} | {:.0} | {felling} |",
            digging / CHANGES as f64
        );
    }
    Ok(())
}

fn per_route(world: &Navigator) -> Outcome<f64> {
    let nodes = world.nodes(BodyId::default(), RegionKey::default())?;
    let places = nodes.map(|id| Ok(world.node(id)?.place)).collect::<Outcome<Vec<_>>>()?;
    let (mut random, mut search, mut route) = (Random(1), Search::default(), Route::default());
    let requests = Vec::from_iter(
        (0..ROUTES).map(|_| Request::new(random.pick(&places), random.pick(&places))),
    );
    let mut run = || {
        requests
            .iter()
            .try_for_each(|request| world.find_route(request, &mut search, &mut route).map(drop))
    };
    run()?;
    Ok(quickest(ROUNDS, run) / ROUTES as f64)
}
