//! A lock-free triple buffer, for one writer and one reader.
//!
//! Each end owns one of three buffers, and the third lies between them. The writer fills its
//! buffer and swaps it with the middle one. The reader swaps its own with the middle one when that
//! holds news. So the ends never share a buffer, and neither waits.
//!
//! The buffers are made of relaxed atomics, so this needs no `unsafe`. The swap orders them.

use std::sync::Arc;
#[cfg(not(all(test, loom)))]
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};

#[cfg(all(test, loom))]
use loom::sync::atomic::AtomicUsize;

/// A flag in `middle`: the writer has published that buffer, and the reader has yet to fetch it.
const FRESH: usize = 4;

#[derive(Debug)]
struct Buffers<T> {
    buffers: [T; 3],
    /// The index of the buffer that neither end owns.
    middle: AtomicUsize,
}

#[derive(Debug)]
pub(super) struct WriteEnd<T> {
    shared: Arc<Buffers<T>>,
    index: usize,
}

#[derive(Debug)]
pub(super) struct ReadEnd<T> {
    shared: Arc<Buffers<T>>,
    index: usize,
}

pub(super) fn triple_buffer<T>(make: impl Fn() -> T) -> (WriteEnd<T>, ReadEnd<T>) {
    let shared =
        Arc::new(Buffers { buffers: [make(), make(), make()], middle: AtomicUsize::new(1) });
    (WriteEnd { shared: Arc::clone(&shared), index: 0 }, ReadEnd { shared, index: 2 })
}

impl<T> WriteEnd<T> {
    pub(super) fn buffer(&self) -> &T {
        &self.shared.buffers[self.index]
    }

    /// Hands the buffer to the reader, and gets an older one to fill next.
    pub(super) fn publish(&mut self) {
        self.index = self.shared.middle.swap(self.index | FRESH, AcqRel) & !FRESH;
    }

    pub(super) fn has_reader(&self) -> bool {
        Arc::strong_count(&self.shared) > 1
    }
}

impl<T> ReadEnd<T> {
    pub(super) fn buffer(&self) -> &T {
        &self.shared.buffers[self.index]
    }

    /// Takes the newest buffer. False if none has been published since the last call.
    pub(super) fn fetch(&mut self) -> bool {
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

    fn read(read_end: &mut ReadEnd<Buffer>, last: usize) -> usize {
        let is_new = read_end.fetch();
        let (cell, tick) = read_end.buffer();
        let tick = cell.with(|_| tick.load(Relaxed));
        assert!(if is_new { tick > last } else { tick == last }, "{tick} after {last}");
        tick
    }

    #[test]
    fn the_ends_never_share_a_buffer_and_ticks_come_in_order() {
        loom::model(|| {
            let (mut write_end, mut read_end) =
                triple_buffer(|| (UnsafeCell::new(()), AtomicUsize::new(0)));
            let writer = spawn(move || {
                for now in 1..=TICKS {
                    let (cell, tick) = write_end.buffer();
                    cell.with_mut(|_| tick.store(now, Relaxed));
                    write_end.publish();
                }
            });
            let last = (0..3).fold(0, |last, _| read(&mut read_end, last));
            writer.join().unwrap();
            assert_eq!(read(&mut read_end, last), TICKS);
        });
    }
}
