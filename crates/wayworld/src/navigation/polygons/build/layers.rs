//! Splits a patch's open nodes into *layers*, in none of which one floor is over another.
//!
//! A layer is triangulated as one flat shape. So each node also *claims* the columns around it for
//! the nodes that it is joined to, and two floors that only look adjacent from above never share
//! a layer. Connected ground stays in one piece unless it winds over itself. It is then cut along
//! the sides of square blocks, so that the seams are straight.

use super::patch::Patch;
use crate::navigation::polygons::tile::{LayerRun, NONE};

/// The block sizes in columns for cutting ground that overlaps itself, tried from the largest down.
const BLOCK_SIDES: [i32; 3] = [16, 4, 1];

struct Layering<'a> {
    patch: &'a Patch,
    /// The layer of each node.
    layers: Vec<u32>,
    /// For each layer and each column, the node that it is claimed for.
    claims: Vec<Vec<u32>>,
    /// The claims of the piece being tested, by column. It is reset between pieces.
    trial: Vec<u32>,
    /// For each node, the number of the last flood that reached it.
    flooded: Vec<u32>,
    floods: u32,
}

/// The layer of each node.
pub(super) fn assign(patch: &Patch) -> Vec<u32> {
    let count = patch.nodes.len();
    if !patch.has_stacked_floors {
        return vec![0; count];
    }
    let (layers, flooded) = (vec![NONE; count], vec![0; count]);
    let trial = vec![NONE; patch.column_count()];
    let mut layering = Layering { patch, layers, claims: Vec::new(), trial, flooded, floods: 0 };
    layering.place(&Vec::from_iter(patch.open_nodes()), None, &BLOCK_SIDES);
    layering.layers
}

impl Layering<'_> {
    /// Assigns a layer to each connected piece of `nodes`. With a `side`, pieces also end at the
    /// borders of blocks of that size.
    fn place(&mut self, nodes: &[u32], side: Option<i32>, finer_sides: &[i32]) {
        let mut pieces = self.pieces(nodes, side);
        // The lowest floor is usually the largest, and the first layer needs no list of its nodes.
        pieces.sort_by_cached_key(|piece| {
            piece.iter().map(|&node| self.patch.node(node).place.y).min()
        });
        for piece in pieces {
            let (claims, overlaps_itself) = self.claims_of(&piece);
            if let (true, [side, rest @ ..]) = (overlaps_itself, finer_sides) {
                self.place(&piece, Some(*side), rest);
                continue;
            }
            let fits = |&layer: &usize| {
                let taken = &self.claims[layer];
                claims
                    .iter()
                    .all(|&node| [NONE, node].contains(&taken[self.patch.column_index(node)]))
            };
            let beside =
                side.into_iter().flat_map(|_| &piece).flat_map(|&node| self.patch.neighbors(node));
            let mut beside =
                beside.map(|node| self.layers[node as usize]).filter(|&layer| layer != NONE);
            let preferred = beside.next().map(|layer| layer as usize);
            let layer = preferred.into_iter().chain(0..self.claims.len()).find(fits);
            let layer = layer.unwrap_or_else(|| {
                self.claims.push(vec![NONE; self.trial.len()]);
                self.claims.len() - 1
            });
            claims
                .iter()
                .for_each(|&node| self.claims[layer][self.patch.column_index(node)] = node);
            piece.iter().for_each(|&node| self.layers[node as usize] = layer as u32);
        }
    }

    fn pieces(&mut self, nodes: &[u32], side: Option<i32>) -> Vec<Vec<u32>> {
        self.floods += 1;
        let (patch, mut pieces) = (self.patch, Vec::new());
        let block = |node: u32| {
            let place = patch.node(node).place;
            side.map(|side| [place.x & -side, place.z & -side])
        };
        let mut is_new = |node: u32| {
            std::mem::replace(&mut self.flooded[node as usize], self.floods) != self.floods
        };
        for &first in nodes {
            if !is_new(first) {
                continue;
            }
            let (mut piece, mut next) = (vec![first], 0);
            while let Some(&node) = piece.get(next) {
                let in_block = patch.neighbors(node).filter(|&other| block(other) == block(first));
                piece.extend(in_block.filter(|&other| is_new(other)));
                next += 1;
            }
            pieces.push(piece);
        }
        pieces
    }

    /// The nodes that a piece claims in columns of several floors, and whether two share a column.
    fn claims_of(&mut self, piece: &[u32]) -> (Vec<u32>, bool) {
        let (patch, mut claims, mut overlaps_itself) = (self.patch, Vec::new(), false);
        let mut claim = |node: u32| {
            if patch.node(node).is_stacked
                && let column = patch.column_index(node)
                && self.trial[column] != node
            {
                overlaps_itself |= self.trial[column] != NONE;
                self.trial[column] = node;
                claims.push(node);
            }
        };
        for &node in piece {
            claim(node);
            for side in 0..patch.sides {
                let Some(beside) = patch.neighbor(node, side) else { continue };
                claim(beside);
                patch.neighbor(beside, (side + 1) % patch.sides).into_iter().for_each(&mut claim);
            }
        }
        claims.iter().for_each(|&node| self.trial[patch.column_index(node)] = NONE);
        (claims, overlaps_itself)
    }
}

/// Lists the nodes of all layers but the first, row by row.
pub(super) fn runs(patch: &Patch, layers: &[u32]) -> Vec<LayerRun> {
    let mut nodes = Vec::from_iter(patch.open_nodes().filter(|&node| layers[node as usize] > 0));
    nodes.sort_by_key(|&node| (patch.node(node).place.z, layers[node as usize]));
    let mut runs = Vec::<LayerRun>::new();
    // The floors that are free of other nodes in all columns of the last run.
    let mut alone = 0..0;
    for node in nodes {
        let (place, layer, free) =
            (patch.node(node).place, layers[node as usize], patch.floors_alone(node));
        let shared = alone.start.max(free.start)..alone.end.min(free.end);
        match runs.last_mut() {
            Some(run)
                if (run.row, run.layer.into(), run.columns.end) == (place.z, layer, place.x)
                    && shared.start <= run.floors.start.min(place.y)
                    && run.floors.end.max(place.y + 1) <= shared.end =>
            {
                run.columns.end += 1;
                run.floors = run.floors.start.min(place.y)..run.floors.end.max(place.y + 1);
                alone = shared;
            }
            _ => {
                let (columns, floors) = (place.x..place.x + 1, place.y..place.y + 1);
                runs.push(LayerRun { row: place.z, columns, floors, layer: layer as u16 });
                alone = free;
            }
        }
    }
    runs
}
