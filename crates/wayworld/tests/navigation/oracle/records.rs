//! Doors, blocks, links and painted costs, as plain lists.

use wayworld::graph::{BlockId, DoorId, DoorState, LinkId, PaintId};
use wayworld::space::Place;

/// The least and the greatest corner.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cuboid(pub Place, pub Place);

#[derive(Clone, Debug)]
pub(crate) struct DoorSpec {
    pub parts: Vec<Cuboid>,
    pub state: DoorState,
    pub keys: u64,
    pub one_way: Option<usize>,
    pub force_cost: Option<f64>,
}

impl DoorSpec {
    pub(crate) fn new(part: Cuboid, state: DoorState) -> Self {
        Self { parts: vec![part], state, keys: 0, one_way: None, force_cost: None }
    }

    pub(crate) fn admits(&self, keys: u64) -> bool {
        let unlocks = self.keys != 0 && self.keys & !keys == 0;
        self.state == DoorState::Open || self.state == DoorState::Locked && unlocks
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum BlockSpec {
    Node(Place),
    Exit(Place, usize),
    Edge(Place, usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkSpec {
    pub from: Place,
    pub to: Place,
    pub cost: f64,
    pub two_way: bool,
    pub layers: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Records {
    /// At most 64.
    pub doors: Vec<(DoorId, DoorSpec)>,
    pub blocks: Vec<(BlockId, BlockSpec)>,
    pub links: Vec<(LinkId, LinkSpec)>,
    pub paints: Vec<(PaintId, Cuboid, f64)>,
}
