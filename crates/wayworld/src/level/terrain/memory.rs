//! Turns a lack of memory into an error, where an ordinary allocation would abort the process.

use crate::{Error, Result};

/// The bytes that may be claimed between two checks. Small levels are never checked at all.
const CHECK_INTERVAL_BYTES: usize = 32 << 20;
/// What a check leaves free, for unchecked claims and for the rest of the program.
const HEADROOM_BYTES: usize = 96 << 20;

/// Counts the memory that reading a level takes, and refuses it before the system runs out.
///
/// It sets no limit of its own. Now and then it checks that the system would still give what is
/// claimed, by reserving that much and freeing it untouched.
#[derive(Clone, Debug, Default)]
pub struct MemoryGuard {
    claimed: usize,
    claimed_since_check: usize,
    /// The fraction of the work that is done, if known. Errors use it to estimate the total size.
    progress: Option<f64>,
}

impl MemoryGuard {
    /// Call it before allocating about this many bytes, in any number of pieces.
    ///
    /// # Errors
    /// [`Limit`](crate::ErrorKind::Limit), with the size that is needed, if they would not fit.
    #[inline]
    pub fn claim(&mut self, bytes: usize) -> Result<()> {
        self.claimed = self.claimed.saturating_add(bytes);
        self.claimed_since_check = self.claimed_since_check.saturating_add(bytes);
        if self.claimed_since_check < CHECK_INTERVAL_BYTES { Ok(()) } else { self.check(bytes) }
    }

    /// Makes room in a list for `additional` more items.
    ///
    /// # Errors
    /// As [`claim`](Self::claim).
    #[inline]
    pub fn reserve<T>(&mut self, list: &mut Vec<T>, additional: usize) -> Result<()> {
        let has_room = list.capacity() - list.len() >= additional;
        if has_room { Ok(()) } else { self.grow(list, additional) }
    }

    /// As [`reserve`](Self::reserve), but grows by only an eighth, for a long-lived list.
    #[inline]
    pub(crate) fn reserve_tightly<T>(
        &mut self,
        list: &mut Vec<T>,
        additional: usize,
    ) -> Result<()> {
        let has_room = list.capacity() - list.len() >= additional;
        if has_room { Ok(()) } else { self.grow_by(list, additional + list.len() / 8) }
    }

    /// Says how far the work has come, so that an error can estimate the size of the whole.
    pub(crate) fn set_progress(&mut self, done: usize, total: usize) {
        self.progress = (done > 0 && done < total).then(|| done as f64 / total as f64);
    }

    #[cold]
    fn check(&mut self, bytes: usize) -> Result<()> {
        let mut probe = Vec::<u8>::new();
        probe
            .try_reserve_exact(bytes.saturating_add(HEADROOM_BYTES))
            .map_err(|_| self.refusal())?;
        // The optimiser may otherwise remove an allocation that nothing reads.
        std::hint::black_box(&probe);
        self.claimed_since_check = 0;
        Ok(())
    }

    #[cold]
    fn grow<T>(&mut self, list: &mut Vec<T>, additional: usize) -> Result<()> {
        // Doubling a large list could fail where its items would have fitted.
        let is_large = size_of_val(list.as_slice()) >= CHECK_INTERVAL_BYTES;
        self.grow_by(list, additional.max(if is_large { list.len() / 8 } else { list.len() }))
    }

    #[cold]
    fn grow_by<T>(&mut self, list: &mut Vec<T>, additional: usize) -> Result<()> {
        self.claim(additional.saturating_mul(size_of::<T>()))?;
        list.try_reserve_exact(additional).map_err(|_| self.refusal())
    }

    fn refusal(&self) -> Error {
        let bytes = self.claimed as f64 / self.progress.unwrap_or(1.0) + HEADROOM_BYTES as f64;
        let mebibytes = (bytes / f64::from(1 << 20)).ceil();
        Error::limit(format!("there is not enough memory: it needs about {mebibytes} MiB or more"))
    }
}
