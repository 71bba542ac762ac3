//! Finds the agents whose paths a change in the world has closed or made more costly.
//!
//! A pass looks at each agent's path in turn, and may take several ticks. That is safe, because
//! each step is checked again when it is taken. Changes that come meanwhile wait for the next pass.

use crate::crowd::agents::{AgentState, Agents};
use crate::crowd::moves::Move;
use crate::navigation::graph::Volume;
use crate::navigation::search::{View, Walk};
use crate::navigation::tables::Lookup;

/// More changes than this in one pass are merged into their bounding box.
const MAX_SEPARATE_CHANGES: usize = 256;
/// The work of looking up one step of a path.
const STEP_WORK: u64 = 2;

#[derive(Debug, Default)]
pub(super) struct PathChecks {
    /// The changes of the present pass, and the next agent that it will look at.
    changed: Vec<Volume>,
    next: u32,
    waiting: Vec<Volume>,
    /// Scratch for the changes near one path.
    near: Vec<Volume>,
}

impl PathChecks {
    pub(super) fn schedule(&mut self, changed: &[Volume]) {
        self.waiting.extend(changed);
        condense(&mut self.waiting, MAX_SEPARATE_CHANGES);
    }

    /// Queues a new search for each agent whose path has got worse. Stops after about `budget`
    /// work, and returns the work done.
    pub(super) fn run(&mut self, agents: &mut Agents, world: &View, budget: u64) -> u64 {
        let mut work = 0;
        while work < budget {
            if self.changed.is_empty() || self.next >= agents.end() {
                (self.changed, self.next) = (std::mem::take(&mut self.waiting), 0);
                if self.changed.is_empty() {
                    break;
                }
                continue;
            }
            let index = self.next;
            self.next += 1;
            self.near.clear();
            self.near.extend(self.changed.iter().filter(|&&it| agents[index].path.may_touch(it)));
            work += self.changed.len().div_ceil(8) as u64;
            if !self.near.is_empty()
                && let Some(walk) = agents.walk(world, index)
                && has_worse_step(
                    &walk,
                    (&agents[index], agents.discs.get(index).is_some()),
                    &self.near,
                    &mut work,
                )
            {
                agents.search_again(index);
            }
        }
        work
    }
}

/// Whether a step of an agent's path that starts or ends in a `changed` volume has become illegal
/// or more costly. A disc is seldom on its path, so its steps begin at the first node.
fn has_worse_step(
    walk: &Walk<'_>,
    (agent, is_disc): (&AgentState, bool),
    changed: &[Volume],
    work: &mut u64,
) -> bool {
    let (path, mut at) = (&agent.path, usize::from(is_disc));
    while let Some(node) = path.ahead(at) {
        let from =
            at.checked_sub(1).and_then(|at| path.ahead(at)).map_or(agent.place(), |it| it.place);
        let clear = changed.iter().map(|&volume| path.nodes_clear_of(node.place, volume)).min();
        at += 1 + clear.unwrap_or(0);
        *work += 1 + changed.len().div_ceil(4) as u64;
        if !changed.iter().any(|volume| volume.contains(node.place) || volume.contains(from)) {
            continue;
        }
        *work += STEP_WORK;
        let step = match walk.locate(from) {
            Lookup::Found(at) => Move::between(walk, &at, node.place),
            other => other.and_then(|_| None),
        };
        let is_worse = match step {
            // A weight of 0 is unknown.
            Lookup::Found(step) => node.weight != 0 && walk.weight(&step.to) > node.weight,
            Lookup::Unloaded(_) => false,
            Lookup::Nothing => true,
        };
        if is_worse {
            return true;
        }
    }
    false
}

/// Drops repeated boxes. If over `limit` are left, replaces them with their bounding box.
pub(crate) fn condense(changed: &mut Vec<Volume>, limit: usize) {
    changed.sort_unstable();
    changed.dedup();
    if changed.len() > limit {
        let bounds = changed.drain(..).reduce(Volume::union);
        changed.extend(bounds);
    }
}
