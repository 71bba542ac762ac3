//! The objects that callers hold. A handle is a serial number that is never used again.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use super::memory::name_of;
use super::{Failure, Result, WwStatus, guard, invalid, put};

type Shared = Arc<dyn Any + Send + Sync>;

static OBJECTS: RwLock<BTreeMap<u64, Shared>> = RwLock::new(BTreeMap::new());
static LAST_SERIAL: AtomicU64 = AtomicU64::new(0);

/// Empty once it has been destroyed, though calls and other objects may still refer to it.
pub(crate) struct Object<T>(RwLock<Option<T>>, &'static str);

impl<T> Object<T> {
    pub(crate) fn read<U>(&self, body: impl FnOnce(&T) -> Result<U>) -> Result<U> {
        body(self.0.read().map_err(|_| spoilt(self.1))?.as_ref().ok_or_else(|| stale(self.1))?)
    }

    pub(crate) fn write<U>(&self, body: impl FnOnce(&mut T) -> Result<U>) -> Result<U> {
        body(self.0.write().map_err(|_| spoilt(self.1))?.as_mut().ok_or_else(|| stale(self.1))?)
    }
}

#[cold]
fn stale(name: &str) -> Failure {
    Failure(WwStatus::Stale, format!("that {name} has been destroyed, or is no {name}"))
}

#[cold]
fn spoilt(name: &str) -> Failure {
    Failure(WwStatus::Panic, format!("that {name} was spoilt by a panic: destroy it"))
}

fn find(serial: u64) -> Option<Shared> {
    OBJECTS.read().unwrap_or_else(PoisonError::into_inner).get(&serial).cloned()
}

fn insert(object: Shared) -> u64 {
    let serial = LAST_SERIAL.fetch_add(1, Ordering::Relaxed) + 1;
    OBJECTS.write().unwrap_or_else(PoisonError::into_inner).insert(serial, object);
    serial
}

fn remove(serial: u64) {
    let mut objects = OBJECTS.write().unwrap_or_else(PoisonError::into_inner);
    objects.remove(&serial);
    if objects.is_empty() {
        // An emptied map keeps its root, which would be left behind when the library is unloaded.
        *objects = BTreeMap::new();
    }
}

pub(crate) trait Handle: Copy {
    type Target: Send + Sync + 'static;

    fn serial(self) -> u64;
    fn from_serial(serial: u64) -> Self;

    fn register(value: Self::Target) -> Self {
        Self::from_serial(insert(Arc::new(Object(RwLock::new(Some(value)), name_of::<Self>()))))
    }

    /// The body of an export that makes one. After a failure the handle is zero.
    unsafe fn create(to: *mut Self, make: impl FnOnce() -> Result<Self::Target>) -> WwStatus {
        guard(|| Self::give(to, make))
    }

    unsafe fn give(to: *mut Self, make: impl FnOnce() -> Result<Self::Target>) -> Result {
        if to.is_null() {
            return Err(invalid(format!("the place for the {} is null", name_of::<Self>())));
        }
        put(to, Self::from_serial(0))?;
        put(to, Self::register(make()?))
    }

    fn object(self) -> Result<Arc<Object<Self::Target>>> {
        let object = find(self.serial()).and_then(|object| object.downcast().ok());
        object.ok_or_else(|| stale(name_of::<Self>()))
    }

    fn cloned(self) -> Result<Self::Target>
    where
        Self::Target: Clone,
    {
        self.object()?.read(|value| Ok(value.clone()))
    }

    /// The body of an export that shares the object with other threads.
    fn read(self, body: impl FnOnce(&Self::Target) -> Result) -> WwStatus {
        guard(|| self.object()?.read(body))
    }

    /// The body of an export that has it to itself.
    fn write(self, body: impl FnOnce(&mut Self::Target) -> Result) -> WwStatus {
        guard(|| self.object()?.write(body))
    }

    /// Waits for the calls that use it. Zero is no error, as with `free`.
    fn destroy(self) -> WwStatus {
        guard(|| {
            if self.serial() == 0 {
                return Ok(());
            }
            let object = self.object()?;
            remove(self.serial());
            let mut slot = object.0.write().unwrap_or_else(PoisonError::into_inner);
            slot.take().map(drop).ok_or_else(|| stale(object.1))
        })
    }
}

macro_rules! handle {
    ($name:ident, $target:ty) => {
        impl $crate::boundary::Handle for $name {
            type Target = $target;

            fn serial(self) -> u64 {
                self.handle
            }

            fn from_serial(handle: u64) -> Self {
                Self { handle }
            }
        }
    };
}
pub(crate) use handle;

/// How many objects have been made and not destroyed, for finding leaks.
#[unsafe(no_mangle)]
pub extern "C" fn ww_object_count() -> usize {
    OBJECTS.read().unwrap_or_else(PoisonError::into_inner).len()
}
