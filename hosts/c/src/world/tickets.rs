//! Loads that the engine's own job system carries out.

use std::sync::{Mutex, PoisonError};

use wayworld::stream::Ticket;
use wayworld::{Error, ErrorKind};

use super::{Workers, WwWorld};
use crate::boundary::*;
use crate::space::WwRegionKey;

/// The load of one region, from a world with `host_loads`. Answer it once, on any thread and at any
/// time. Destroying it unanswered counts as a failed attempt.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwTicket {
    pub handle: u64,
}
handle!(WwTicket, Mutex<Option<Ticket>>);

fn answered() -> Failure {
    Failure(WwStatus::Stale, "that ticket has been answered".into())
}

impl WwTicket {
    fn with_slot(self, body: impl FnOnce(&mut Option<Ticket>) -> Result) -> WwStatus {
        self.write(|slot| body(slot.get_mut().unwrap_or_else(PoisonError::into_inner)))
    }

    /// The calling thread does all the work, and rayon's global pool stays asleep.
    fn answer(slot: &mut Option<Ticket>, work: impl FnOnce(Ticket)) -> Result {
        let workers = Workers::new(1)?;
        slot.take().map(|ticket| workers.run(|| work(ticket))).ok_or_else(answered)
    }
}

/// The next load for the game to carry out, if there is one. Ask after each tick until there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_take_ticket(
    world: WwWorld,
    ticket: *mut WwTicket,
    found: *mut bool,
) -> WwStatus {
    world.change(|world, _| {
        let Some(taken) = world.take_ticket() else {
            return put(found, false).and(put(ticket, WwTicket::from_serial(0)));
        };
        put(found, true).and(WwTicket::give(ticket, || Ok(Mutex::new(Some(taken)))))
    })
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_ticket_destroy(ticket: WwTicket) -> WwStatus {
    ticket.destroy()
}

/// The region that it loads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_ticket_region(ticket: WwTicket, region: *mut WwRegionKey) -> WwStatus {
    ticket.with_slot(|slot| put(region, slot.as_ref().ok_or_else(answered)?.key().into()))
}

/// The name of the pack's file that it needs, or an empty text if it is baked from the level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_ticket_file(
    ticket: WwTicket,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    ticket.with_slot(|slot| {
        put_text(
            (name, capacity, count),
            slot.as_ref().ok_or_else(answered)?.file().unwrap_or_default(),
        )
    })
}

/// Answers it by reading and decoding the region, or baking it, on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn ww_ticket_run(ticket: WwTicket) -> WwStatus {
    ticket.with_slot(|slot| WwTicket::answer(slot, Ticket::run))
}

/// Answers it with the contents of its file, which it decodes on this thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_ticket_deliver(
    ticket: WwTicket,
    contents: *const u8,
    contents_count: usize,
) -> WwStatus {
    ticket.with_slot(|slot| {
        let contents = slice(contents, contents_count)?.to_vec();
        WwTicket::answer(slot, |ticket| ticket.deliver(contents))
    })
}

/// Answers it with a failure. The world reports that, and tries again after a while.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_ticket_fail(ticket: WwTicket, reason: *const c_char) -> WwStatus {
    ticket.with_slot(|slot| {
        let error = Error::new(ErrorKind::Io, text(reason)?);
        WwTicket::answer(slot, |ticket| ticket.fail(error))
    })
}
