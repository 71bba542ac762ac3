//! Chooses the landmarks of exact search, and measures every node's distance from them.
//!
//! The work is a series of *floods*, each a run of Dijkstra's algorithm. The first finds the
//! connected components. Each of the next 31 starts from one new landmark in every component, and
//! the last starts from the border of the measured land. Landmarks alternate between the node
//! farthest from its nearest landmark, which spreads them out, and the node farthest from all of
//! them, which puts them on the rim.
//!
//! The floods don't use `base::best_first`. The bucket queue's order decides between equally
//! distant candidates for a landmark, and so between equally cheap routes.

use std::sync::Arc;

use super::landmarks::{NODE_LANDMARKS, NodeDistances, NodeLandmarks};
use super::measured_graph::{MeasuredGraph, Sense};
use crate::navigation::graph::{STACKS, Spot, StackIndex};
use crate::navigation::tables::landmarks::is_outward;
use crate::navigation::tables::{BucketQueue, Cost, Node, Tables, Tier};

/// The numbers of the first flood and the last.
const FIND_COMPONENTS: usize = 1;
const FROM_BORDER: usize = FIND_COMPONENTS + NODE_LANDMARKS + 1;
const FLOOD_SHIFT: u32 = 58;
const MAX_COST: Cost = (1 << FLOOD_SHIFT) - 1;

/// The working state of one node.
#[derive(Clone, Copy, Debug, Default)]
struct FloodState {
    /// The number of the last flood that reached it, in the high bits, over `MAX_COST` minus its
    /// cost. A greater value is thus a better one, and nothing has to be cleared between floods.
    reached: u64,
    component: u32,
    /// The sum of the logarithms of its distances from landmarks.
    remoteness: u32,
    /// Its distance from the nearest landmark so far.
    nearest_landmark: u16,
}

/// For each slot of one stack.
#[derive(Clone, Debug, Default)]
struct StackStates {
    states: Box<[FloodState]>,
    distances: Box<[NodeDistances]>,
}

#[derive(Debug)]
struct Farthest {
    distance: Cost,
    node: Node,
}

/// Measures the landmarks of one block of regions, a slice of work at a time. It must be dropped if
/// a node or a link in the block changes.
#[derive(Debug, Default)]
pub(crate) struct NodeSurvey {
    graph: MeasuredGraph,
    /// The block's stacks, each as its first slot.
    stacks: Vec<Node>,
    /// By region slot, and then by stack.
    by_stack: Vec<Vec<StackStates>>,
    /// The current flood, or 0 while the stacks are being listed.
    flood: usize,
    /// The next of `stacks` to list or to scan for a new component, and the slot at which to
    /// resume.
    next_stack: usize,
    next_slot: u16,
    /// For each component, the best candidate for its next landmark.
    farthest: Vec<Farthest>,
    scale: Cost,
    queue: BucketQueue,
}

impl NodeSurvey {
    /// A builder for the first block whose regions have exact tables without landmarks, if there is
    /// one.
    pub(crate) fn next(tables: &Tables) -> Option<Self> {
        let block = tables
            .find_block(|region| region.exact.as_ref().is_some_and(|it| it.marks.is_none()))?;
        let (mut stacks, mut by_stack) = (Vec::new(), vec![Vec::new(); tables.slot_count()]);
        for (slot, region) in tables.regions_in(block) {
            by_stack[usize::from(slot)] = vec![StackStates::default(); STACKS];
            for stack in StackIndex::all().filter(|at| region.live.clusters[at.get()].is_some()) {
                stacks.push(Node { region: slot, spot: Spot { stack, slot: 0 } });
            }
        }
        let (graph, mut queue) = (MeasuredGraph::new(block), BucketQueue::default());
        queue.reset(tables.rules.least_step());
        Some(Self { graph, stacks, by_stack, scale: 1, queue, ..Self::default() })
    }

    /// Visits about `budget` nodes. True once it is ready to be installed.
    pub(crate) fn advance(&mut self, tables: &Tables, budget: &mut u64) -> bool {
        while *budget > 0 {
            *budget -= 1;
            if let Some((cost, node)) = self.queue.pop() {
                self.expand(tables, node, cost);
            } else if self.flood <= FIND_COMPONENTS && self.next_stack < self.stacks.len() {
                let work = match self.flood {
                    0 => self.list_stack(tables),
                    _ => self.seek_component(tables),
                };
                *budget = budget.saturating_sub(work);
            } else if self.flood < FROM_BORDER {
                self.begin_flood(tables);
            } else {
                return true;
            }
        }
        false
    }

    /// Prepares the next stack, and returns the work that took.
    fn list_stack(&mut self, tables: &Tables) -> u64 {
        let stack = self.stacks[self.next_stack];
        self.next_stack += 1;
        let count = self.graph.list(tables, stack);
        let unreached = FloodState { nearest_landmark: u16::MAX, ..FloodState::default() };
        *stack_states(&mut self.by_stack, stack) = StackStates {
            states: vec![unreached; count].into(),
            distances: vec![NodeDistances([u16::MAX; NODE_LANDMARKS + 1]); count].into(),
        };
        2 * count as u64
    }

    /// Starts a flood from the next unreached node of one stack, if it has one. Returns the work
    /// that took.
    fn seek_component(&mut self, tables: &Tables) -> u64 {
        let stack = self.stacks[self.next_stack];
        let slots = &tables.region(stack.region).tier(Tier::Base).cluster(stack.spot.stack).slots;
        let states = &stack_states(&mut self.by_stack, stack).states;
        let is_new =
            |&at: &u16| states[usize::from(at)].reached == 0 && slots[usize::from(at)].is_own();
        match (self.next_slot..states.len() as u16).find(is_new) {
            Some(slot) => {
                self.next_slot = slot;
                self.farthest.push(Farthest { distance: 0, node: stack.at_slot(slot) });
                self.queue.reset(tables.rules.least_step());
                relax(&mut self.by_stack, &mut self.queue, self.flood, stack.at_slot(slot), 0);
            }
            None => (self.next_stack, self.next_slot) = (self.next_stack + 1, 0),
        }
        16
    }

    fn begin_flood(&mut self, tables: &Tables) {
        if self.flood == FIND_COMPONENTS {
            // No two nodes of a component are farther apart than twice its radius.
            let radius = self.farthest.iter().map(|farthest| farthest.distance).max().unwrap_or(0);
            // In a directed graph they can be, and distances beyond the range then saturate.
            let range = radius.saturating_mul(if self.graph.is_directed() { 4 } else { 2 });
            self.scale = (range / Cost::from(u16::MAX)).max(1);
        }
        (self.flood, self.next_stack, self.next_slot) = (self.flood + 1, 0, 0);
        self.queue.reset(tables.rules.least_step());
        let Self { by_stack, queue, flood, .. } = self;
        let mut start = |node| relax(by_stack, queue, *flood, node, 0);
        match *flood {
            FROM_BORDER => self.graph.border.iter().copied().for_each(start),
            _ => self.farthest.iter_mut().for_each(|farthest| {
                farthest.distance = 0;
                start(farthest.node);
            }),
        }
    }

    #[inline]
    fn expand(&mut self, tables: &Tables, node: Node, cost: Cost) {
        let Self { by_stack, queue, flood, .. } = self;
        let (StackStates { states, distances }, at) =
            (stack_states(by_stack, node), usize::from(node.spot.slot));
        let state = &mut states[at];
        if state.reached != reached(*flood, cost) {
            return;
        }
        let units = |scale: Cost| (cost / scale).min(u16::MAX.into()) as u16;
        let far = match *flood {
            FIND_COMPONENTS => {
                state.component = self.farthest.len() as u32 - 1;
                cost
            }
            FROM_BORDER => {
                distances[at].0[NODE_LANDMARKS] = units(tables.rules.least_step());
                0
            }
            _ => {
                let (distance, own) = (units(self.scale), *flood - FIND_COMPONENTS - 1);
                state.nearest_landmark = state.nearest_landmark.min(distance);
                if std::mem::replace(&mut distances[at].0[own], distance) == u16::MAX {
                    // A float's bits are about its logarithm, and the same on every platform.
                    state.remoteness += f32::from(distance.max(1)).to_bits() >> 8;
                }
                if *flood % 2 == 0 {
                    state.nearest_landmark.into()
                } else {
                    state.remoteness.into()
                }
            }
        };
        let farthest = &mut self.farthest[state.component as usize];
        if far > farthest.distance {
            *farthest = Farthest { distance: far, node };
        }
        let sense = match *flood {
            FIND_COMPONENTS | FROM_BORDER => Sense::Both,
            _ if !self.graph.is_directed() => Sense::Both,
            _ if is_outward(*flood - FIND_COMPONENTS - 1) => Sense::Forwards,
            _ => Sense::Backwards,
        };
        self.graph.each_edge(tables, node, sense, |to, step| {
            relax(by_stack, queue, *flood, to, cost.saturating_add(step).min(MAX_COST));
        });
    }

    pub(crate) fn install(self, tables: &mut Tables) {
        for (slot, by_stack) in (0..).zip(self.by_stack).filter(|(_, all)| !all.is_empty()) {
            let stacks = by_stack.into_iter().map(|stack_states| stack_states.distances).collect();
            let (block, is_directed) = (self.graph.block, self.graph.is_directed());
            let marks = NodeLandmarks { block, is_directed, scale: self.scale, stacks };
            if let Some(exact) = tables.region_mut(slot).and_then(|region| region.exact.as_mut()) {
                exact.marks = Some(Arc::new(marks));
            }
        }
    }
}

#[inline(always)]
fn stack_states(by_stack: &mut [Vec<StackStates>], node: Node) -> &mut StackStates {
    &mut by_stack[usize::from(node.region)][node.spot.stack.get()]
}

#[inline(always)]
fn reached(flood: usize, cost: Cost) -> u64 {
    (flood as u64) << FLOOD_SHIFT | (MAX_COST - cost)
}

#[inline(always)]
fn relax(
    by_stack: &mut [Vec<StackStates>],
    queue: &mut BucketQueue,
    flood: usize,
    node: Node,
    cost: Cost,
) {
    let state = &mut stack_states(by_stack, node).states[usize::from(node.spot.slot)];
    if reached(flood, cost) > state.reached {
        state.reached = reached(flood, cost);
        queue.push(cost, cost, node);
    }
}
