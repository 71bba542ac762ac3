//! Trying a building before it is placed.

use wayworld::graph::Obstacle;

use super::request::WwQuery;
use super::search::{Scratch, WwSearch};
use crate::boundary::*;
use crate::land::obstacles::WwObstacle;

/// Obstacles that are not in any world, for `ww_search_cut_off_by`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwTrial {
    pub handle: u64,
}
handle!(WwTrial, Vec<Obstacle>);

/// Makes a trial with no obstacles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_trial_new(trial: *mut WwTrial) -> WwStatus {
    WwTrial::create(trial, || Ok(Vec::new()))
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_trial_destroy(trial: WwTrial) -> WwStatus {
    trial.destroy()
}

/// Takes all of its obstacles away.
#[unsafe(no_mangle)]
pub extern "C" fn ww_trial_clear(trial: WwTrial) -> WwStatus {
    trial.write(|obstacles| {
        obstacles.clear();
        Ok(())
    })
}

/// Adds an obstacle, as `ww_world_add_obstacle` would.
/// Optional: `positions`, `indices`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_trial_add(
    trial: WwTrial,
    obstacle: *const WwObstacle,
    positions: *const f32,
    positions_count: usize,
    indices: *const u32,
    indices_count: usize,
) -> WwStatus {
    trial.write(|obstacles| {
        obstacles.push(
            sized(obstacle)?
                .to_obstacle(slice(positions, positions_count)?, slice(indices, indices_count)?)?,
        );
        Ok(())
    })
}

/// How many of the queries have a route now, and would have none with the trial's obstacles added.
/// `ww_search_cut_off` lists them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_cut_off_by(
    search: WwSearch,
    trial: WwTrial,
    queries: *const WwQuery,
    queries_count: usize,
    losses: *mut u32,
) -> WwStatus {
    search.query(|view, Scratch { search, asker, cut_off, .. }, _| {
        let requests = asker.queries(slice(queries, queries_count)?)?;
        cut_off.clear();
        *cut_off =
            trial.object()?.read(|obstacles| Ok(view.cut_off_by(obstacles, &requests, search)?))?;
        put(losses, cut_off.len() as u32)
    })
}

/// The positions of the queries that the last trial would cut off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_cut_off(
    search: WwSearch,
    indices: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    search.result(|last| {
        put_list((indices, capacity, count), last.cut_off.iter().map(|&index| index as u32))
    })
}
