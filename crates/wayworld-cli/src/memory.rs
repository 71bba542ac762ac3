//! Asks the system for memory ahead of work that needs much of it, since an allocation that fails
//! in the middle of that work would abort the process.

use wayworld::space::RegionKey;
use wayworld::{Error, ErrorKind, Navigator, Result};

pub(crate) const MIB: u64 = 1 << 20;
/// The temporary memory that a thread needs to bake or decode a region and build its tables.
const LOADING_BYTES_PER_THREAD: u64 = 32 * MIB;

/// Whether the system would allocate this many more bytes. They are never touched, so this is
/// quick.
pub(crate) fn is_available(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let is_granted =
        usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    // Otherwise the compiler may leave the allocation out.
    std::hint::black_box(probe);
    is_granted
}

/// Refuses a `task`, such as "loading the world", whose memory the system would not give.
pub(crate) fn require(bytes: u64, task: &str) -> Result<()> {
    if is_available(bytes) {
        return Ok(());
    }
    let mib = bytes.div_ceil(MIB);
    let message = format!("{task} needs about {mib} MiB of memory, which the system will not give");
    Err(Error::new(ErrorKind::Limit, message))
}

/// The memory that it takes to load regions and search in them.
pub(crate) fn bytes_to_load(
    navigator: &Navigator,
    keys: impl IntoIterator<Item = RegionKey>,
) -> u64 {
    let unloaded = keys.into_iter().filter(|&key| !navigator.is_loaded(key));
    let sizes = Vec::from_iter(unloaded.map(|key| navigator.region_bytes(key)));
    let loaders = rayon::current_num_threads().min(sizes.len()) as u64;
    // A quarter is added for searches, and for what the allocator keeps.
    sizes.iter().sum::<u64>() / 4 * 5 + loaders * LOADING_BYTES_PER_THREAD
}
