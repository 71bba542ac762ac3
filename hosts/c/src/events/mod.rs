//! What has happened in a tick.

mod convert;
pub(crate) mod event;
pub(crate) mod kind;

use wayworld::stream::StreamEvent;
use wayworld::world::Event;

use self::event::WwEvent;
use crate::boundary::*;
use crate::world::WwWorld;

/// What happened in the last tick and in the calls before it, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_events(
    world: WwWorld,
    events: *mut WwEvent,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.read(|running| {
        let all = running.world.events().iter().map(|event| convert::event(event, running));
        put_sized_list((events, item_size, capacity, count), all)
    })
}

/// What went wrong in the event at this position of `ww_world_events`, or an empty text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_event_message(
    world: WwWorld,
    index: u32,
    message: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, _| {
        let text = match world.events().get(index as usize) {
            Some(
                Event::Failed(error)
                | Event::Region(
                    StreamEvent::LoadFailed { error, .. } | StreamEvent::PackFault { error, .. },
                ),
            ) => error.to_string(),
            Some(_) => String::new(),
            None => return Err(invalid(format!("the last tick has no event {index}"))),
        };
        put_text((message, capacity, count), &text)
    })
}
