//! Pins: an atomic count of a region's readers, with a bit that closes it to new ones.
//!
//! To unload a region, its owner closes the gate and then waits for the count to reach 0. Count and
//! bit share one atomic, so no reader can slip in between the two.

use std::sync::Arc;
#[cfg(not(all(test, loom)))]
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

#[cfg(all(test, loom))]
use loom::sync::atomic::AtomicUsize;

/// The atomic's top bit. The count below can't reach it, because each pin also holds the `Arc`.
const CLOSED: usize = 1 << (usize::BITS - 1);

/// The owner's side of the count. It starts open.
#[derive(Debug)]
pub(super) struct PinGate(Arc<AtomicUsize>);

impl PinGate {
    pub(super) fn new() -> Self {
        Self(Arc::new(AtomicUsize::new(0)))
    }

    /// Lets a reader in, unless the gate is closed.
    pub(super) fn pin(&self) -> Option<Pin> {
        let enter = |count| (count & CLOSED == 0).then_some(count + 1);
        self.0.fetch_update(Acquire, Relaxed, enter).ok().map(|_| Pin(Arc::clone(&self.0)))
    }

    /// Keeps new readers out. Returns `true` if no pins are left, in which case every earlier read
    /// happens before the return.
    pub(super) fn close(&self) -> bool {
        self.0.fetch_or(CLOSED, Acquire) & !CLOSED == 0
    }

    pub(super) fn open(&self) {
        self.0.fetch_and(!CLOSED, Release);
    }

    pub(super) fn is_closed(&self) -> bool {
        self.0.load(Relaxed) & CLOSED != 0
    }

    pub(super) fn pins(&self) -> usize {
        self.0.load(Relaxed) & !CLOSED
    }
}

/// Keeps a region from being unloaded. It may move to another thread and outlive a commit.
#[derive(Debug)]
#[must_use = "the region is pinned only until this is dropped"]
pub(crate) struct Pin(Arc<AtomicUsize>);

impl Drop for Pin {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Release);
    }
}

/// Loom fails a model in which a reader's access to the cell is not ordered with the owner's.
#[cfg(all(test, loom))]
mod loom_tests {
    use loom::cell::UnsafeCell;
    use loom::thread::{JoinHandle, spawn};

    use super::*;

    struct Guarded {
        gate: PinGate,
        data: UnsafeCell<()>,
    }

    fn region() -> Arc<Guarded> {
        Arc::new(Guarded { gate: PinGate::new(), data: UnsafeCell::new(()) })
    }

    fn reader(region: &Arc<Guarded>) -> JoinHandle<()> {
        let region = Arc::clone(region);
        spawn(move || {
            if let Some(_pin) = region.gate.pin() {
                region.data.with(|_| ());
            }
        })
    }

    #[test]
    fn an_unload_never_overlaps_a_reader() {
        loom::model(|| {
            let region = region();
            let readers = [reader(&region), reader(&region)];
            for _commit in 0..2 {
                if region.gate.close() {
                    region.data.with_mut(|_| ());
                }
            }
            assert!(region.gate.pin().is_none());
            readers.into_iter().for_each(|reader| reader.join().unwrap());
            assert!(region.gate.close());
        });
    }

    #[test]
    fn reopening_loses_no_pin_and_publishes_changes() {
        loom::model(|| {
            let region = region();
            let readers = [reader(&region), reader(&region)];
            if region.gate.close() {
                region.data.with_mut(|_| ());
            }
            region.gate.open();
            readers.into_iter().for_each(|reader| reader.join().unwrap());
            assert_eq!((region.gate.pins(), region.gate.is_closed()), (0, false));
        });
    }

    #[test]
    fn a_pin_holds_on_another_thread() {
        loom::model(|| {
            let region = region();
            let (pin, shared) = (region.gate.pin().unwrap(), Arc::clone(&region));
            let search = spawn(move || {
                shared.data.with(|_| ());
                drop(pin);
            });
            while !region.gate.close() {
                loom::thread::yield_now();
            }
            region.data.with_mut(|_| ());
            search.join().unwrap();
        });
    }
}
