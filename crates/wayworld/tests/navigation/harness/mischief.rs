//! Random changes to a world, mostly around a few spots so that they overlap.

use wayworld::graph::DoorState;
use wayworld::space::Place;
use wayworld::stream::Ticket;

use super::{Dice, Twin};
use crate::oracle::{BlockSpec, Cuboid, DoorSpec, HEIGHT, LinkSpec, Stuff};

const STATES: [DoorState; 3] = [DoorState::Open, DoorState::Closed, DoorState::Locked];

pub(crate) struct Mischief {
    pub dice: Dice,
    spots: Vec<Place>,
    /// Loads that have begun, and that the host is slow to carry out.
    tickets: Vec<Ticket>,
}

impl Mischief {
    pub(crate) fn new(twin: &Twin, seed: u64) -> Self {
        let mut dice = Dice(!seed);
        let mut nearest_to_corner = |side: i32| {
            let off = |v: i32| (v + side / 2).rem_euclid(side).abs_diff(side / 2);
            (0..200)
                .map(|_| twin.any_place(&mut dice, 0))
                .min_by_key(|place| off(place.x) + off(place.z))
                .unwrap()
        };
        Self {
            spots: [1, 16, 64, 512].map(&mut nearest_to_corner).to_vec(),
            dice,
            tickets: Vec::new(),
        }
    }

    pub(crate) fn place(&mut self, twin: &Twin) -> Place {
        let (spot, reach) = (self.dice.pick(&self.spots), self.dice.pick(&[3, 8]));
        if self.dice.one_in(4) {
            twin.any_place(&mut self.dice, 0)
        } else {
            twin.place_near(&mut self.dice, spot, reach)
        }
    }

    /// From one node to a curtain across the whole world.
    fn cuboid(&mut self, twin: &Twin) -> Cuboid {
        let (at, dice) = (self.place(twin), &mut self.dice);
        let [x, y, z] = dice.pick(&[
            [0, 0, 0],
            [1, 1, 0],
            [0, 1, 2],
            [2, 0, 2],
            [5, 9, 5],
            [70, 20, 0],
            [0, 20, 70],
        ]);
        let y = y * twin.blueprint.level.steps_per_voxel.min(64);
        Cuboid(Place::new(at.x - x, at.y - y, at.z - z), Place::new(at.x + x, at.y + y, at.z + z))
    }

    pub(crate) fn door(&mut self, twin: &mut Twin) {
        let count = twin.records.doors.len();
        if count < 2 || count < 10 && self.dice.one_in(3) {
            let parts = (0..self.dice.pick(&[1, 1, 1, 2])).map(|_| self.cuboid(twin)).collect();
            let (dice, directions) = (&mut self.dice, twin.blueprint.geometry.directions());
            twin.add_door(DoorSpec {
                parts,
                state: dice.pick(&STATES),
                keys: dice.next() % 4,
                one_way: Some(dice.below(directions)).filter(|_| dice.one_in(4)),
                force_cost: dice.pick(&[None, None, Some(0.0), Some(3.0), Some(500.0)]),
            });
            return;
        }
        let id = twin.records.doors[self.dice.below(count)].0;
        if self.dice.one_in(3) {
            twin.remove_door(id)
        } else {
            twin.set_door(id, self.dice.pick(&STATES))
        }
    }

    pub(crate) fn blocks(&mut self, twin: &mut Twin) {
        for _ in 0..self.dice.pick(&[1, 1, 6]) {
            let (place, direction) =
                (self.place(twin), self.dice.below(twin.blueprint.geometry.directions()));
            match twin.records.blocks.get(self.dice.below(120)) {
                Some(&(_, spec)) if self.dice.one_in(6) => _ = twin.block(spec),
                Some(&(id, _)) => twin.unblock(id),
                None => {
                    let kinds = [
                        BlockSpec::Node(place),
                        BlockSpec::Exit(place, direction),
                        BlockSpec::Edge(place, direction),
                    ];
                    twin.block(self.dice.pick(&kinds));
                }
            }
        }
    }

    /// There are about `most` at a time.
    pub(crate) fn link(&mut self, twin: &mut Twin, most: usize) {
        if let Some(&(id, _)) = twin.records.links.get(self.dice.below(2 * most)) {
            return twin.remove_link(id);
        }
        let from = self.place(twin);
        let to = if self.dice.one_in(4) {
            twin.place_near(&mut self.dice, from, 1)
        } else {
            self.place(twin)
        };
        let (cost, layers) =
            (self.dice.pick(&[0.0, 0.01, 1.0, 7.5, 30.0, 1e6]), self.dice.pick(&[!0, !0, 2, 4]));
        if from != to {
            twin.add_link(LinkSpec { from, to, cost, two_way: self.dice.one_in(2), layers });
        }
    }

    pub(crate) fn paint(&mut self, twin: &mut Twin) {
        match self.dice.below(10) {
            index if index < twin.paints.len() => twin.remove_paint(index),
            _ => twin.paint(self.cuboid(twin), self.dice.pick(&[1.0, 1.5, 4.0, 8.0])),
        }
    }

    /// Some reach past the edge of the level, or high above it.
    pub(crate) fn edit(&mut self, twin: &mut Twin) {
        let (place, dice, level) = (self.place(twin), &mut self.dice, &twin.blueprint.level);
        let stuff = dice.pick(&[
            Stuff::Air,
            Stuff::Air,
            Stuff::Ground,
            Stuff::Ground,
            Stuff::Wall,
            Stuff::Water,
            Stuff::Road,
        ]);
        let is_ladder = stuff == Stuff::Road && twin.blueprint.ways.ladders && !twin.blueprint.flat;
        let stuff = if is_ladder { Stuff::Ladder } else { stuff };
        if twin.blueprint.flat {
            let [dx, dz] = dice.pick(&[[1, 0], [0, 1]]);
            for along in 0..dice.pick(&[1, 1, 12]) {
                twin.set_tile([place.x + dx * along, place.z + dz * along], stuff);
            }
            return;
        }
        let [x, y, z] =
            twin.graphs[0].position(place).map(|v| (v / level.voxel_size).floor() as i32);
        let y = y + dice.pick(&[-3, -2, -1, -1, 0, 0, 1, 2, 14]);
        let [dx, dy, dz] =
            dice.pick(&[[0, 0, 0], [1, 1, 1], [3, 2, 3], [14, 0, 2], [2, 0, 14], [12, 3, 0]]);
        let [bottom, top] = [y, y + dy].map(|y| y.clamp(level.base, level.base + HEIGHT - 1));
        twin.fill([x, bottom, z], [x + dx, top, z + dz], stuff);
    }

    pub(crate) fn stream(&mut self, twin: &mut Twin) {
        let key = self.dice.pick(&twin.world.regions().collect::<Vec<_>>());
        self.tickets.extend(std::iter::from_fn(|| twin.world.take_ticket()));
        match self.dice.below(7) {
            0 | 1 => twin.world.request_unload(key),
            2 | 3 => twin
                .world
                .regions()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|key| twin.world.request_load(key)),
            4 => twin.commit_by(|world| world.load([key])),
            _ if self.tickets.is_empty() => twin.commit(),
            _ => self.tickets.swap_remove(self.dice.below(self.tickets.len())).run(),
        }
    }

    /// Answers every ticket, and loads and settles the whole world.
    pub(crate) fn calm(&mut self, twin: &mut Twin) {
        self.tickets.drain(..).for_each(Ticket::run);
        twin.commit();
        twin.commit_by(|world| world.load_all());
    }
}
