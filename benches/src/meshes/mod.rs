//! Mesh levels beside Recast and Detour.
//!
//! The pairs are random nodes that also lie on Detour's navmesh, for the same body. Lengths are of
//! any-angle routes. A bake runs from the file until it is ready to search, and is the best of
//! three. Recast runs its demo's pipeline.

#[allow(dead_code, reason = "other programs include the file, and use the rest")]
pub(crate) mod generated;

use std::io::Write;
use std::path::Path;

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body, BodyId};
use wayworld::search::{self, Request, Route, Search};
use wayworld::space::{Lattice, Place};
use wayworld::terrain::MeshSettings;
use wayworld_import::ImportOptions;

use crate::external::Program;
use crate::levels::data_folder;
use crate::measure::{Random, heading, quickest};
use crate::section::{Outcome, Section};

pub(crate) const SECTIONS: &[Section] = &[("meshes", against_recast)];

const PAIRS: usize = 1000;
/// Nodes that Detour is offered, of which it takes the first that it can stand on too.
const CANDIDATES: usize = 8 * PAIRS;

struct Setup {
    body: Body,
    lattice: Lattice,
    cell: f64,
}

/// Two of the candidates, and the length of Detour's route between them.
type Pair = ([usize; 2], Option<f64>);

fn against_recast() -> Outcome {
    let Some(data) = data_folder() else { return Ok(()) };
    let detour = Program::in_cpp("mesh")?;
    heading(&[
        "Level",
        "Body",
        "Lattice, cell",
        "Agree",
        "Pairs joined",
        "Median length over Detour's",
        "Our bake, ms",
        "Recast's, ms",
    ]);
    // Detour has no one-way drops.
    let human = Body::human("human").with_drop(0.45);
    let demo = Body::human("Recast's demo")
        .with_height(2.0)
        .with_radius(0.6)
        .with_climb(0.9)
        .with_drop(0.9);
    for name in ["nav_test.obj", "dungeon.obj"] {
        for (body, lattice, cell) in [
            (&demo, Lattice::Square, 0.3),
            (&demo, Lattice::Hex, 0.3),
            (&human, Lattice::Square, 0.2),
            (&human, Lattice::Hex, 0.15),
        ] {
            let row = Setup { body: body.clone(), lattice, cell }
                .compare(&data.join("mesh").join(name), &detour)?;
            println!("| {name} | {} | {lattice}, {cell} | {row} |", body.name());
        }
    }
    Ok(())
}

impl Setup {
    fn compare(&self, path: &Path, detour: &Program) -> Outcome<String> {
        let (world, our_time) = (self.bake(path)?, quickest(3, || self.bake(path).is_ok()));
        let candidates = candidates(&world)?;
        let points = candidates.iter().map(|&place| world.grid().position(place));
        let (their_time, pairs) = self.ask(detour, path, points)?;
        let (mut ratios, mut disagreements) = (Vec::new(), 0);
        let (mut search, mut route) = Default::default();
        for (ends, theirs) in pairs {
            match (length(&world, ends.map(|at| candidates[at]), &mut search, &mut route)?, theirs)
            {
                (Some(ours), Some(theirs)) => {
                    ratios.push(if ours == theirs { 1.0 } else { ours / theirs })
                }
                (Some(_), None) | (None, Some(_)) => disagreements += 1,
                (None, None) => {}
            }
        }
        ratios.sort_by(f64::total_cmp);
        Ok(format!(
            "{:.1}% | {} | {:.3} | {:.0} | {:.0}",
            100.0 * (PAIRS - disagreements) as f64 / PAIRS as f64,
            ratios.len(),
            ratios.get(ratios.len() / 2).ok_or("no pair has a route")?,
            our_time / 1e3,
            their_time / 1e3,
        ))
    }

    /// From the file to a world that is ready to search.
    fn bake(&self, path: &Path) -> Outcome<Navigator> {
        let grid = MeshSettings::default().with_lattice(self.lattice).with_cell(self.cell);
        let options = ImportOptions::default().with_mesh(grid.with_kerb(self.body.climb()));
        let level = wayworld_import::open(path, &options)?;
        let settings = BakeSettings::for_level(level.info()).with_body(self.body.clone());
        Ok(Navigator::bake(level, &settings)?)
    }

    /// The microseconds of Recast's bake, and Detour's answers.
    fn ask(
        &self,
        detour: &Program,
        level: &Path,
        mut points: impl Iterator<Item = [f64; 3]>,
    ) -> Outcome<(f64, Vec<Pair>)> {
        let mut file = tempfile::NamedTempFile::new()?;
        points.try_for_each(|[x, y, z]| writeln!(file, "{x} {y} {z}"))?;
        let body = &self.body;
        let numbers =
            [self.cell, body.height(), body.radius(), body.climb(), body.slope(), PAIRS as f64];
        let paths = [level, file.path()].map(|path| path.as_os_str().to_owned());
        let printed = detour.run(paths.into_iter().chain(numbers.map(|n| n.to_string().into())))?;
        let numbers =
            printed.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let (&time, pairs) = numbers.split_first().ok_or("Detour printed nothing")?;
        let pair = |&[from, to, length]: &[f64; 3]| {
            ([from as usize, to as usize], (length >= 0.0).then_some(length))
        };
        Ok((time, pairs.as_chunks().0.iter().map(pair).collect()))
    }
}

fn candidates(world: &Navigator) -> Outcome<Vec<Place>> {
    let (mut nodes, mut random) = (Vec::new(), Random(1));
    for key in world.regions() {
        nodes.extend(world.nodes(BodyId::default(), key)?);
    }
    (0..CANDIDATES).map(|_| Ok(world.node(random.pick(&nodes))?.place)).collect()
}

/// The horizontal length of a fast search's any-angle route.
fn length(
    world: &Navigator,
    [from, to]: [Place; 2],
    search: &mut Search,
    route: &mut Route,
) -> Outcome<Option<f64>> {
    if world.find_route(&Request::new(from, to), search, route)? != search::Outcome::Found {
        return Ok(None);
    }
    let mut corners = Vec::new();
    world.waypoints(route, &mut corners)?;
    Ok(Some(
        corners.windows(2).map(|leg| (leg[1][0] - leg[0][0]).hypot(leg[1][2] - leg[0][2])).sum(),
    ))
}
