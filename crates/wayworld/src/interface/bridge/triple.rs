//! A triple buffer: one side fills a buffer while the other reads one, and the third is between.
//!
//! The buffers are made of relaxed atomics, so this needs no `unsafe`. The swap orders them.

use std::sync::Arc;
#[cfg(not(all(test, loom)))]
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};

#[cfg(all(test, loom))]
use loom::sync::atomic::AtomicUsize;

/// Set beside the middle buffer's index until the reader has taken it.
const FRESH: usize = 4;

#[derive(Debug)]
struct Shared<T> {
    buffers: [T; 3],
    middle: AtomicUsize,
}

/// The writer's end.
#[derive(Debug)]
pub(super) struct Back<T> {
    shared: Arc<Shared<T>>,
    index: usize,
}

/// The reader's end.
#[derive(Debug)]
pub(super) struct Front<T> {
    shared: Arc<Shared<T>>,
    index: usize,
}

pub(super) fn triple<T>(make: impl Fn() -> T) -> (Back<T>, Front<T>) {
    let shared =
        Arc::new(Shared { buffers: [make(), make(), make()], middle: AtomicUsize::new(1) });
    (Back { shared: Arc::clone(&shared), index: 0 }, Front { shared, index: 2 })
}

impl<T> Back<T> {
    pub(super) fn buffer(&self) -> &T {
        &self.shared.buffers[self.index]
    }

    /// Offers the buffer to the reader, and gets an older one to fill next.
    pub(super) fn offer(&mut self) {
        self.index = self.shared.middle.swap(self.index | FRESH, AcqRel) & !FRESH;
    }

    pub(super) fn has_reader(&self) -> bool {
        Arc::strong_count(&self.shared) > 1
    }
}

impl<T> Front<T> {
    pub(super) fn buffer(&self) -> &T {
        &self.shared.buffers[self.index]
    }

    /// Takes the newest buffer. False if none has been offered since the last.
    pub(super) fn take(&mut self) -> bool {
        // Only this end clears the flag, so it is still set at the swap.
        let is_fresh = self.shared.middle.load(Relaxed) & FRESH != 0;
        if is_fresh {
            self.index = self.shared.middle.swap(self.index, AcqRel) & !FRESH;
        }
        is_fresh
    }
}

/// Loom fails a model in which the two ends' accesses to a buffer's cell are not ordered.
#[cfg(all(test, loom))]
mod loom_tests {
    use loom::cell::UnsafeCell;
    use loom::thread::spawn;

    use super::*;

    const TICKS: usize = 4;

    type Buffer = (UnsafeCell<()>, AtomicUsize);

    fn read(front: &mut Front<Buffer>, last: usize) -> usize {
        let is_new = front.take();
        let (cell, tick) = front.buffer();
        let tick = cell.with(|_| tick.load(Relaxed));
        assert!(if is_new { tick > last } else { tick == last }, "{tick} after {last}");
        tick
    }

    #[test]
    fn the_ends_never_share_a_buffer_and_ticks_come_in_order() {
        loom::model(|| {
            let (mut back, mut front) = triple(|| (UnsafeCell::new(()), AtomicUsize::new(0)));
            let writer = spawn(move || {
                for now in 1..=TICKS {
                    let (cell, tick) = back.buffer();
                    cell.with_mut(|_| tick.store(now, Relaxed));
                    back.offer();
                }
            });
            let last = (0..3).fold(0, |last, _| read(&mut front, last));
            writer.join().unwrap();
            assert_eq!(read(&mut front, last), TICKS);
        });
    }
}
