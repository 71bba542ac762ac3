//! Worlds that are larger than what is loaded.

use wayworld::pack::Pack;
use wayworld::search::{Outcome as Answer, Reach, Request, Route, Search, Walker};
use wayworld::space::{Column, Place, RegionKey};
use wayworld::store::Folder;
use wayworld::stream::StreamSettings;
use wayworld::{Navigator, NavigatorSettings, Trip};

use crate::command::{self, peak_memory};
use crate::levels::{hills, load};
use crate::measure::{MIB, heading, mean, timed, worst};
use crate::routes::costs;
use crate::section::Outcome;

const SIDES: [i32; 4] = [1024, 2048, 4096, 8192];
const TRIPS: usize = 20;

/// Walks trips with nothing loaded but what each asks for, and times the parts of that.
struct Traveller {
    world: Navigator,
    scratch: (Search, Route),
    commits: Vec<f64>,
    loads: Vec<f64>,
}

impl Traveller {
    fn new(pack: &Pack) -> Outcome<Self> {
        let settings = NavigatorSettings::default()
            .with_streaming(StreamSettings::default().with_loader_threads(0));
        Ok(Self {
            world: Navigator::open(pack.clone(), &settings)?,
            scratch: Default::default(),
            commits: Vec::new(),
            loads: Vec::new(),
        })
    }

    /// Gives the microseconds spent on outlines.
    fn hold(&mut self, wanted: &[RegionKey]) -> Outcome<f64> {
        let spare: Vec<_> =
            self.world.loaded_regions().filter(|key| !wanted.contains(key)).collect();
        spare.into_iter().for_each(|key| self.world.request_unload(key));
        wanted.iter().for_each(|&key| self.world.request_load(key));
        let mut on_outlines = 0.0;
        while !self.world.is_resting() {
            let (committed, time) = timed(|| self.world.commit());
            self.commits.push(committed.map(|()| time)?);
            while let Some(ticket) = self.world.take_ticket() {
                let is_outline = ticket.file().is_some_and(|name| name.ends_with(".wout"));
                let time = timed(|| ticket.run()).1;
                if is_outline { on_outlines += time } else { self.loads.push(time) }
            }
        }
        Ok(on_outlines)
    }

    /// The microseconds to read outlines and plan on them, and the cost of the legs.
    fn travel(&mut self, from: Place, to: Place) -> Outcome<(f64, f64)> {
        let (mut trip, mut planning, mut cost) = (Trip::new(Request::new(from, to)), 0.0, 0.0);
        self.hold(&[])?;
        loop {
            let (answer, time) =
                timed(|| self.world.plan_trip(&mut trip, &mut self.scratch.0, &mut self.scratch.1));
            planning += time;
            match answer? {
                Answer::Found => break,
                Answer::NotLoaded => planning += self.hold(trip.wanted())?,
                other => {
                    return Err(format!("the trip from {from} to {to} ended as {other:?}").into());
                }
            }
        }
        while !trip.is_finished() {
            match self.world.next_leg(&mut trip, &mut self.scratch.0, &mut self.scratch.1)? {
                Answer::Found => cost += self.scratch.1.cost(),
                Answer::NotLoaded => drop(self.hold(trip.wanted())?),
                other => {
                    return Err(format!("a leg from {} ended as {other:?}", trip.place()).into());
                }
            }
        }
        Ok((planning, cost))
    }

    /// The first floor near a corner that may have a way to and from the land beyond.
    fn mainland_near(&mut self, corner: Column, inward: i32) -> Outcome<Place> {
        let ends = [[0, 0], [0, 500], [500, 0], [500, 500]];
        let columns = ends.map(|[x, z]| Column::new(corner.x + inward * x, corner.z + inward * z));
        let regions = columns.into_iter().flat_map(|column| self.world.regions_of_column(column));
        self.hold(&regions.collect::<Vec<_>>())?;
        let square = |from: i32| (0..400).map(move |at| [from + at % 20 * 12, from + at / 20 * 12]);
        let floor = |[x, z]: [i32; 2]| {
            let column = [corner.x + inward * x, corner.z + inward * z];
            self.world.top_floor(Walker::default(), column).ok()?
        };
        let mut joined = |a: Place, b: Place| {
            self.world.reach(&Request::new(a, b), &mut self.scratch.0) == Ok(Reach::Reachable)
        };
        let found = square(0).filter_map(floor).find(|&near| {
            square(260).filter_map(floor).any(|far| joined(near, far) && joined(far, near))
        });
        Ok(found.ok_or("no land near a corner")?)
    }
}

pub(crate) fn trips_against_exact() -> Outcome {
    let level = hills(2048)?;
    let pack = level.pack()?;
    let (world, mut traveller, mut ratios) = (load(&pack)?, Traveller::new(&pack)?, Vec::new());
    let trips = level.trips(&world, TRIPS)?;
    for (&(from, to), exact) in
        trips.iter().zip(costs(&world, &trips, true, &mut Default::default()))
    {
        ratios.push(traveller.travel(from, to)?.1 / exact.ok_or("a trip has no exact route")?);
    }
    heading(&["World", "Trips", "Length over exact, mean / worst"]);
    println!("| {} | {TRIPS} | {:.3} / {:.3} |", level.name, mean(&ratios), worst(&ratios));
    Ok(())
}

pub(crate) fn growth() -> Outcome {
    let command = command::build()?;
    heading(&[
        "Side",
        "Nodes",
        "Bake, ns a node",
        "Bake's peak, MiB",
        "Pack, MiB",
        "`route --memory 256` peak, MiB",
        "Plan, ms",
        "Load a region, ms",
        "Worst commit, ms",
    ]);
    for side in SIDES {
        let folder = tempfile::tempdir()?;
        let path = folder.path().to_str().ok_or("the temporary folder's name is not text")?;
        let (peak, time) = timed(|| {
            peak_memory(
                &command,
                &["bake", &format!("generated:{side}"), "--lattice", "hex", "-o", path],
            )
        });
        let (peak, pack) = (peak?, Pack::open(Folder::new(path))?);
        let (nodes, mut traveller) = (pack.node_count(Default::default()), Traveller::new(&pack)?);
        let last_row = (f64::from(side) / pack.grid().lattice().row_spacing()) as i32;
        let (from, to) = (
            traveller.mainland_near(Column::new(0, 0), 1)?,
            traveller.mainland_near(Column::new(side - 1, last_row - 1), -1)?,
        );
        let planning = traveller.travel(from, to)?.0 / 1e3;
        let [from, to] = [from, to].map(|place| format!("{},{}", place.x, place.z));
        let routing = peak_memory(
            &command,
            &["route", path, "--from", &from, "--to", &to, "--memory", "256"],
        )?;
        let (per_node, stored) = (time * 1e3 / nodes as f64, pack.stored_bytes() as f64 / MIB);
        let (load, commit) = (mean(&traveller.loads) / 1e3, worst(&traveller.commits) / 1e3);
        println!(
            "| {side}² | {nodes} | {per_node:.0} | {peak:.0} | {stored:.0} | {routing:.0} | {planning:.0} | {load:.0} | {commit:.1} |"
        );
    }
    Ok(())
}
