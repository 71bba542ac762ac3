//! Interest over a real residency, whose tickets are answered late and out of order.

mod budget;
mod policy;

use std::collections::BTreeSet;

use super::ObserverKind::*;
use super::*;
use crate::base::space::{Grid, Lattice, Place};
use crate::stream::fake::{Dice, Fake};
use crate::stream::{RegionState, Residency, StreamSettings, Ticket};

/// What a region takes unless a test says otherwise.
const SIZE: u64 = 100;

/// An endless world, one region thick.
struct World {
    grid: Grid,
    residency: Residency<Vec<u8>>,
    owner: Fake,
    exists: fn(RegionKey) -> bool,
    size: fn(RegionKey) -> u64,
    requests: usize,
}

impl Regions for World {
    fn grid(&self) -> Grid {
        self.grid
    }

    fn state(&self, key: RegionKey) -> RegionState {
        if (self.exists)(key) { self.residency.state(key) } else { RegionState::NeverExisted }
    }

    fn bytes(&self, key: RegionKey) -> u64 {
        if self.state(key).is_resident() { (self.size)(key) } else { SIZE }
    }

    fn request_load(&mut self, key: RegionKey) {
        assert!((self.exists)(key));
        self.requests += 1;
        self.residency.request_load(key);
    }

    fn retry_load(&mut self, key: RegionKey) {
        self.requests += 1;
        self.residency.request_attempts(key, 1);
    }

    fn request_unload(&mut self, key: RegionKey) {
        self.requests += 1;
        self.residency.request_unload(key);
    }
}

struct Game {
    world: World,
    interest: Interest,
    tickets: Vec<Ticket>,
    dice: Dice,
    unloaded: Vec<RegionKey>,
}

impl Game {
    fn new(settings: InterestSettings) -> Self {
        Self::on(Lattice::Square, settings)
    }

    fn on(lattice: Lattice, settings: InterestSettings) -> Self {
        let world = World {
            grid: Grid { lattice, cell: 1.0, height_step: 1.0, chunk_height: 16 },
            residency: Residency::new(StreamSettings::default().with_loader_threads(0), 4096),
            owner: Fake::default(),
            exists: |key| key.y == 0,
            size: |_| SIZE,
            requests: 0,
        };
        let interest = Interest::new(&world, settings);
        Self { world, interest, tickets: vec![], dice: Dice(7), unloaded: vec![] }
    }

    fn add(&mut self, kind: ObserverKind, x: i32, z: i32) -> ObserverId {
        self.interest.add(kind, self.world.grid.position(Place::new(x, 8, z))).unwrap()
    }

    fn go(&mut self, observer: ObserverId, x: i32, z: i32) {
        self.interest.move_to(observer, self.world.grid.position(Place::new(x, 8, z))).unwrap();
    }

    fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.interest.update(&mut self.world);
            let World { residency, owner, .. } = &mut self.world;
            residency.commit(owner);
            self.tickets.extend(std::iter::from_fn(|| residency.take_ticket()));
            for _ in 0..self.dice.below(3) {
                self.dice.take(&mut self.tickets).into_iter().for_each(Ticket::run);
            }
            for event in residency.drain_events() {
                self.interest.notice(&event);
                if let StreamEvent::Unloaded { key } = event {
                    self.unloaded.push(key);
                }
            }
        }
    }

    fn resident(&self) -> BTreeSet<RegionKey> {
        self.world.owner.keys().collect()
    }

    fn bytes(&self) -> u64 {
        self.world.owner.keys().map(self.world.size).sum()
    }

    /// What the interest counts against its budget.
    fn tracked_bytes(&self) -> u64 {
        let regions = self.interest.tracker.regions.values();
        regions.filter(|region| region.takes_memory()).map(|region| region.bytes).sum()
    }

    fn events(&mut self) -> Vec<InterestEvent> {
        self.interest.drain_events().collect()
    }
}

fn key(x: i32, z: i32) -> RegionKey {
    RegionKey::new(x, 0, z)
}

/// Regions along the x axis.
fn row(xs: impl IntoIterator<Item = i32>) -> BTreeSet<RegionKey> {
    xs.into_iter().map(|x| key(x, 0)).collect()
}
