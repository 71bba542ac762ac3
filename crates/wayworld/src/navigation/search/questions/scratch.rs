//! The memory that questions work in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cut_off::CutOffSearch;
use super::meter::Meter;
use super::walls::WallSearch;
use crate::base::space::Place;
use crate::base::space::hash::FastSet;
use crate::navigation::search::astar::AStar;
use crate::navigation::search::heuristic::Heuristic;
use crate::navigation::search::node_flood::NodeFlood;
use crate::navigation::search::path::NodePath;
use crate::navigation::search::route::Route;
use crate::navigation::search::targets::Targets;
use crate::navigation::tables::{Cost, Node};

/// A node at which a flood may end. The least is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub rank: u64,
    pub cost: Cost,
    pub place: Place,
    pub node: Node,
}

#[derive(Debug, Default)]
pub(crate) struct Scratch {
    pub(super) meter: Meter,
    pub(super) walls: WallSearch,
    pub(super) cut_off: CutOffSearch,
    pub(super) targets: Targets,
    pub(super) astar: AStar,
    pub(super) heuristic: Heuristic,
    pub(super) flood: NodeFlood,
    pub(super) path: NodePath,
    pub(super) route: Route,
    pub(super) candidates: BinaryHeap<Reverse<Candidate>>,
    /// Nodes that are known to have no way back.
    pub(super) stranded: FastSet<Node>,
}
