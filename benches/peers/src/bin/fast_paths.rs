//! Times the contraction hierarchies of `fast_paths`. Each query lists its route's nodes.
//!
//! Usage: `fast_paths STEPS TRIPS`. A line of STEPS has two nodes and the cost from the first to
//! the second, and a line of TRIPS has two nodes.

use fast_paths::InputGraph;
use wayworld_peers::{Outcome, answer, prepare, read_rows};

fn main() -> Outcome {
    let (mut steps, trips) = (InputGraph::new(), read_rows::<usize>(2)?);
    for step in read_rows::<usize>(1)? {
        steps.add_edge(step[0], step[1], step[2]);
    }
    steps.freeze();
    let graph = prepare(|| fast_paths::prepare(&steps));
    let mut search = fast_paths::create_calculator(&graph);
    answer(&trips, |trip| Some(search.calc_path(&graph, trip[0], trip[1])?.get_weight() as f64));
    Ok(())
}
