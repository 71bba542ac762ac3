//! Chooses landmarks for exact search, and measures every node's distance from them.

mod ground;

use std::sync::Arc;

use super::marks::{LANDMARKS, Mark, NodeMarks};
use crate::navigation::graph::{STACKS, Spot, StackIndex};
use crate::navigation::tables::{Cost, Node, Queue, Tables, Tier, block_of};
use ground::Ground;

/// The floods of a survey, in order. Those between the first and the last are from landmarks.
const FIND_PARTS: usize = 1;
const FROM_EDGE: usize = FIND_PARTS + LANDMARKS + 1;
const FLOOD_SHIFT: u32 = 58;
const MAX_COST: Cost = (1 << FLOOD_SHIFT) - 1;

/// What a survey keeps of a node.
#[derive(Clone, Copy, Debug, Default)]
struct Record {
    /// The last flood that reached it, and below that `MAX_COST` less its cost: so the greater
    /// number is the better one, and nothing has to be cleared between floods.
    reached: u64,
    part: u32,
    /// The sum of the logarithms of its distances from landmarks.
    remoteness: u32,
    /// In the units of a mark.
    nearest_landmark: u16,
}

#[derive(Clone, Debug, Default)]
struct Sheet {
    records: Box<[Record]>,
    marks: Box<[Mark]>,
}

/// Measures one block, a slice of work at a time. It is void once a node or a link there changes.
///
/// Each connected part is flooded once to find it. Then all are flooded together from a landmark
/// each, again and again: by turns the node that is farthest from the nearest landmark so far,
/// which spreads them out, and from all of them, which lines the rim.
#[derive(Debug)]
pub(crate) struct NodeSurvey {
    ground: Ground,
    /// The block's stacks, each as its first slot.
    stacks: Vec<Node>,
    /// For each region slot of the block, and each stack.
    sheets: Vec<Vec<Sheet>>,
    /// 0 while the stacks are being listed.
    flood: usize,
    /// The stack and the slot that are to be listed next, or tried for a new part.
    cursor: (usize, u16),
    /// For each part, its farthest node in this flood and how far that is.
    farthest: Vec<(Cost, Node)>,
    scale: Cost,
    queue: Queue,
}

impl NodeSurvey {
    /// A survey of the first block that lacks landmarks and wants them, if any does.
    pub(crate) fn next(tables: &Tables) -> Option<Self> {
        let mut regions = tables.regions().map(|(_, region)| region);
        let unmarked =
            regions.find(|region| region.exact.as_ref().is_some_and(|e| e.marks.is_none()));
        let block = block_of(unmarked?.key);
        let (mut stacks, mut sheets) = (Vec::new(), vec![Vec::new(); tables.slot_count()]);
        for (slot, region) in tables.regions().filter(|(_, region)| block_of(region.key) == block) {
            sheets[usize::from(slot)] = vec![Sheet::default(); STACKS];
            let present =
                StackIndex::all().filter(|stack| region.live.clusters[stack.get()].is_some());
            stacks
                .extend(present.map(|stack| Node { region: slot, spot: Spot { stack, slot: 0 } }));
        }
        let (ground, mut queue) = (Ground::new(block), Queue::default());
        queue.reset(tables.rules.least_step());
        Some(Self {
            ground,
            stacks,
            sheets,
            flood: 0,
            cursor: (0, 0),
            farthest: Vec::new(),
            scale: 1,
            queue,
        })
    }

    /// Visits about `budget` nodes. True once it is ready to be installed.
    pub(crate) fn advance(&mut self, tables: &Tables, budget: &mut u64) -> bool {
        while *budget > 0 {
            *budget -= 1;
            if let Some((cost, node)) = self.queue.pop() {
                self.settle(tables, node, cost);
            } else if self.flood <= FIND_PARTS && self.cursor.0 < self.stacks.len() {
                let work =
                    if self.flood == 0 { self.list_stack(tables) } else { self.seek_part(tables) };
                *budget = budget.saturating_sub(work);
            } else if self.flood < FROM_EDGE {
                self.begin_flood(tables);
            } else {
                return true;
            }
        }
        false
    }

    fn list_stack(&mut self, tables: &Tables) -> u64 {
        let stack = self.stacks[self.cursor.0];
        self.cursor.0 += 1;
        let count = self.ground.list(tables, stack);
        *sheet(&mut self.sheets, stack) = Sheet {
            records: vec![Record { nearest_landmark: u16::MAX, ..Record::default() }; count].into(),
            marks: vec![Mark([u16::MAX; LANDMARKS + 1]); count].into(),
        };
        2 * count as u64
    }

    /// Starts a flood from the next node of one stack that no flood has reached.
    fn seek_part(&mut self, tables: &Tables) -> u64 {
        let stack = self.stacks[self.cursor.0];
        let slots = &tables.region(stack.region).tier(Tier::Plain).cluster(stack.spot.stack).slots;
        let records = &sheet(&mut self.sheets, stack).records;
        let is_new =
            |&at: &u16| records[usize::from(at)].reached == 0 && slots[usize::from(at)].is_own();
        match (self.cursor.1..records.len() as u16).find(is_new) {
            Some(slot) => {
                self.cursor.1 = slot;
                self.farthest.push((0, stack.at_slot(slot)));
                self.queue.reset(tables.rules.least_step());
                reach(&mut self.sheets, &mut self.queue, self.flood, stack.at_slot(slot), 0);
            }
            None => self.cursor = (self.cursor.0 + 1, 0),
        }
        16
    }

    fn begin_flood(&mut self, tables: &Tables) {
        if self.flood == FIND_PARTS {
            // No two nodes of a part are more than twice its reach apart.
            let reach = self.farthest.iter().map(|farthest| farthest.0).max().unwrap_or(0);
            self.scale = (2 * reach / Cost::from(u16::MAX)).max(1);
        }
        (self.flood, self.cursor) = (self.flood + 1, (0, 0));
        self.queue.reset(tables.rules.least_step());
        let Self { sheets, queue, flood, .. } = self;
        let mut start = |node| reach(sheets, queue, *flood, node, 0);
        match *flood {
            FROM_EDGE => self.ground.edge.iter().copied().for_each(start),
            _ => self.farthest.iter_mut().for_each(|(far, node)| {
                *far = 0;
                start(*node);
            }),
        }
    }

    #[inline]
    fn settle(&mut self, tables: &Tables, node: Node, cost: Cost) {
        let Self { sheets, queue, flood, .. } = self;
        let (Sheet { records, marks }, at) = (sheet(sheets, node), usize::from(node.spot.slot));
        let record = &mut records[at];
        if record.reached != reached(*flood, cost) {
            return;
        }
        let units = |scale: Cost| (cost / scale).min(u16::MAX.into()) as u16;
        let far = match *flood {
            FIND_PARTS => {
                record.part = self.farthest.len() as u32 - 1;
                cost
            }
            FROM_EDGE => {
                marks[at].0[LANDMARKS] = units(tables.rules.least_step());
                0
            }
            _ => {
                let is_new = marks[at].0[*flood - FIND_PARTS - 1] == u16::MAX;
                marks[at].0[*flood - FIND_PARTS - 1] = units(self.scale);
                record.nearest_landmark = record.nearest_landmark.min(units(self.scale));
                if is_new {
                    // A float's bits are about its logarithm, and the same on every platform.
                    record.remoteness += f32::from(units(self.scale).max(1)).to_bits() >> 8;
                }
                if *flood % 2 == 0 {
                    record.nearest_landmark.into()
                } else {
                    record.remoteness.into()
                }
            }
        };
        let farthest = &mut self.farthest[record.part as usize];
        if far > farthest.0 {
            *farthest = (far, node);
        }
        self.ground.each_way(tables, node, |to, step| {
            reach(sheets, queue, *flood, to, cost.saturating_add(step).min(MAX_COST));
        });
    }

    pub(crate) fn install(self, tables: &mut Tables) {
        for (slot, sheets) in (0..).zip(self.sheets).filter(|(_, all)| !all.is_empty()) {
            let stacks = sheets.into_iter().map(|sheet| sheet.marks).collect();
            tables.set_node_marks(slot, Arc::new(NodeMarks { scale: self.scale, stacks }));
        }
    }
}

#[inline(always)]
fn sheet(sheets: &mut [Vec<Sheet>], node: Node) -> &mut Sheet {
    &mut sheets[usize::from(node.region)][node.spot.stack.get()]
}

#[inline(always)]
fn reached(flood: usize, cost: Cost) -> u64 {
    (flood as u64) << FLOOD_SHIFT | (MAX_COST - cost)
}

#[inline(always)]
fn reach(sheets: &mut [Vec<Sheet>], queue: &mut Queue, flood: usize, node: Node, cost: Cost) {
    let record = &mut sheet(sheets, node).records[usize::from(node.spot.slot)];
    if reached(flood, cost) > record.reached {
        record.reached = reached(flood, cost);
        queue.push(cost, cost, node);
    }
}
