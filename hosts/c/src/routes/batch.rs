//! Many routes at once, on a world's threads.

use super::request::WwQuery;
use super::search::{Scratch, Searcher, WwRouteInfo, WwSearch, info_of};
use crate::boundary::*;

/// Looks for many routes at once on the world's threads, whatever it has pinned. `ww_search_batch`
/// has the results.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_find_routes(
    search: WwSearch,
    queries: *const WwQuery,
    queries_count: usize,
) -> WwStatus {
    search.write(|Searcher { world, scratch, .. }| {
        let requests = scratch.asker.queries(slice(queries, queries_count)?)?;
        world.read(|running| {
            Ok(running.workers.run(|| running.world.find_routes(&requests, &mut scratch.batch))?)
        })
    })
}

/// The result of each query of the last batch, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_batch(
    search: WwSearch,
    routes: *mut WwRouteInfo,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    search.result(|last| {
        put_sized_list(
            (routes, item_size, capacity, count),
            last.batch.routes().iter().map(|route| info_of(route.outcome(), route)),
        )
    })
}

/// Makes one of the batch its last route, for `ww_search_places`, `ww_search_waypoints` and the rest.
#[unsafe(no_mangle)]
pub extern "C" fn ww_search_select(search: WwSearch, index: u32) -> WwStatus {
    search.write(|Searcher { scratch: Scratch { batch, route, .. }, .. }| {
        let chosen = batch.routes().get(index as usize);
        route.clone_from(chosen.ok_or_else(|| invalid(format!("the batch has no route {index}")))?);
        Ok(())
    })
}
