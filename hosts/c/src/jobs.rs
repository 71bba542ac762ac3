//! The queries again, with their inputs by pointer, for the C# class `Jobs`. Unity's Burst compiler
//! can pass no struct by value but a handle. These are not in the header.

use std::mem::MaybeUninit;

use crate::agents::occupants::{self, WwNearby};
use crate::boundary::WwStatus;
use crate::bridge::value::{self, WwValue};
use crate::routes::nodes;
use crate::routes::profile::WwWalker;
use crate::routes::request::WwGoalKind;
use crate::routes::search::{self, WwSearch};
use crate::routes::{floods, lines, path};
use crate::space::{WwPlace, WwVector};
use crate::world::WwWorld;

/// `name = call(handle; inputs; outputs)`. An input's pointer is never null.
macro_rules! by_pointer {
    ($($name:ident = $call:path[$handle:ty; $($input:ident: $kind:ty),+; $($output:ident: $raw:ty),*])+) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(handle: $handle, $($input: *const $kind,)+ $($output: $raw),*) -> WwStatus {
            $call(handle, $($input.read(),)+ $($output),*)
        }
    )+};
}

by_pointer! {
    ww_job_find_path = path::ww_search_find_path[
        WwSearch; from: WwVector, to: WwVector, walker: WwWalker; info: *mut path::WwPathInfo, size: usize]
    ww_job_reach = search::ww_search_reach_points[
        WwSearch; from: WwVector, points: *const WwVector, count: usize,
        kind: MaybeUninit<WwGoalKind>, range: f64, walker: WwWalker;
        reach: *mut search::WwReach, size: usize]
    ww_job_random_point = floods::ww_search_random_point[
        WwSearch; from: WwVector, cost: f64, seed: u64, walker: WwWalker; point: *mut WwVector, found: *mut bool]
    ww_job_flow_at = floods::ww_search_flow_at[
        WwSearch; position: WwVector; flow: *mut floods::WwFlow, found: *mut bool]
    ww_job_snap = lines::ww_world_snap[
        WwWorld; position: WwVector, walker: WwWalker; place: *mut WwPlace, found: *mut bool]
    ww_job_stance = nodes::ww_world_stance[WwWorld; place: WwPlace, walker: WwWalker; position: *mut WwVector]
    ww_job_line_of_sight = lines::ww_world_line_of_sight_between[
        WwWorld; from: WwVector, to: WwVector, walker: WwWalker; is_clear: *mut bool]
    ww_job_cast_ray = lines::ww_world_cast_ray_between[
        WwWorld; from: WwVector, to: WwVector, walker: WwWalker; ray: *mut lines::WwRay, size: usize]
    ww_job_occupants_around = occupants::ww_world_occupants_around[
        WwWorld; center: WwVector, range: f64;
        occupants: *mut WwNearby, item_size: usize, capacity: usize, count: *mut usize]
    ww_job_set_slot = value::ww_world_set_slot[WwWorld; slot: u32, value: WwValue;]
}
