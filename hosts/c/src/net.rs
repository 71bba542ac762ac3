//! What a server and its clients say to each other.

use std::sync::Arc;

use wayworld::search::Goal;
use wayworld::space::Location;
use wayworld::world::{Delta, Feed, Proposal};

use crate::agents::state::WwPose;
use crate::boundary::*;
use crate::routes::check::WwCheck;
use crate::routes::request::{WwGoal, WwGoalKind, goal_of, goal_of_points};
use crate::routes::search::WwOutcome;
use crate::space::{WwPlace, WwVector};
use crate::world::{Running, WwWorld};

/// What a server has told one client. The game carries its bytes, reliably and in order.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwFeed {
    pub handle: u64,
}
handle!(WwFeed, Feeder);

pub(crate) struct Feeder {
    server: Arc<Object<Running>>,
    feed: Feed,
}

/// A feed for a client that has just built its world. `agent` is the one that it may walk.
/// Optional: `agent`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_feed_new(
    server: WwWorld,
    agent: WwAgentId,
    feed: *mut WwFeed,
) -> WwStatus {
    WwFeed::create(feed, || {
        let server = server.object()?;
        let feed = server.read(|running| {
            let agent = running.stamp.take_maybe(agent)?;
            agent.map(|id| running.world.crowd().agent(id)).transpose()?;
            Ok(Feed::new(&running.world, agent))
        })?;
        Ok(Feeder { server, feed })
    })
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_feed_destroy(feed: WwFeed) -> WwStatus {
    feed.destroy()
}

/// All changes to the land since the last call, and the moves of the agents within `range` world
/// units of `center`. Call it after each tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_feed_next(
    feed: WwFeed,
    center: WwPlace,
    range: f64,
    delta: *mut WwBytes,
) -> WwStatus {
    next_delta(feed, center.into(), range, delta)
}

/// As `ww_feed_next`, for the agents around a point in world units.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_feed_next_around(
    feed: WwFeed,
    center: WwVector,
    range: f64,
    delta: *mut WwBytes,
) -> WwStatus {
    next_delta(feed, center.into(), range, delta)
}

unsafe fn next_delta(feed: WwFeed, center: Location, range: f64, delta: *mut WwBytes) -> WwStatus {
    feed.write(|Feeder { server, feed }| {
        server.read(|server| {
            // The first delta hashes the level in parallel, and must not wake rayon's global pool.
            let next = || feed.next(&server.world, center, range);
            WwBytes::give(delta, || Ok(server.workers.run(next)?.to_bytes()?))
        })
    })
}

/// Checks a client's route and sets its agent walking, or else stops the agent and gives the first
/// illegal step. The next delta then corrects the client.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_feed_receive(
    feed: WwFeed,
    proposal: *const u8,
    proposal_count: usize,
    check: *mut WwCheck,
    size: usize,
) -> WwStatus {
    feed.write(|Feeder { server, feed }| {
        let proposal = Proposal::from_bytes(slice(proposal, proposal_count)?)?;
        server.write(|server| {
            server.change(|world, stamp| {
                let checked = feed.receive(world, &proposal)?.map(|()| 0.0);
                put_sized(check, size, WwCheck::new(checked, stamp))
            })
        })
    })
}

/// Takes in a server's next delta. It is in force by the end of the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_apply_delta(
    world: WwWorld,
    delta: *const u8,
    delta_count: usize,
) -> WwStatus {
    world.change(|world, _| Ok(world.apply_delta(&Delta::from_bytes(slice(delta, delta_count)?)?)?))
}

/// Sets a client's own agent walking at once, and gives the route for `ww_feed_receive`. That is
/// empty unless the outcome is `WW_OUTCOME_FOUND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_predict(
    world: WwWorld,
    goal: *const WwGoal,
    proposal: *mut WwBytes,
    outcome: *mut WwOutcome,
) -> WwStatus {
    predict(world, || goal_of(fixed(goal)?), proposal, outcome)
}

/// As `ww_world_predict`, for a goal of any kind that is given as points.
/// Optional: `kind`, `range`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_predict_to_points(
    world: WwWorld,
    points: *const WwVector,
    points_count: usize,
    kind: MaybeUninit<WwGoalKind>,
    range: f64,
    proposal: *mut WwBytes,
    outcome: *mut WwOutcome,
) -> WwStatus {
    predict(world, || goal_of_points(slice(points, points_count)?, kind, range), proposal, outcome)
}

unsafe fn predict(
    world: WwWorld,
    goal: impl FnOnce() -> Result<Goal>,
    proposal: *mut WwBytes,
    outcome: *mut WwOutcome,
) -> WwStatus {
    world.change(|world, _| {
        WwBytes::give(proposal, || match world.predict(goal()?)? {
            Ok(proposal) => put(outcome, WwOutcome::Found).and(Ok(proposal.to_bytes()?)),
            Err(other) => put(outcome, other.into()).map(|()| Vec::new()),
        })
    })
}

/// A client's own agent, once the server has named one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_own_agent(
    world: WwWorld,
    agent: *mut WwAgentId,
    found: *mut bool,
) -> WwStatus {
    world.query(|world, stamp| put_found(agent, found, world.own_agent().map(|id| stamp.give(id))))
}

/// Where a client is to draw the server's other agents that are near. Their indices are those that
/// they have on the server. Their ids tell them apart, but no call takes one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_remote_poses(
    world: WwWorld,
    fraction: f64,
    poses: *mut WwPose,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, _| {
        finite("the fraction", fraction)?;
        let all = world
            .remote_agents()
            .map(|agent| WwPose::new(agent.id(), agent.pose(fraction), Stamp::REMOTE));
        put_sized_list((poses, item_size, capacity, count), all)
    })
}
