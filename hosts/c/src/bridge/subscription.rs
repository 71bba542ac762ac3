//! The changes among some of a reader's slots.

use std::sync::Arc;

use wayworld::bridge::{Reader, Subscription};

use super::reader::{Slots, WwChange, WwReader};
use crate::boundary::*;

/// Follows some of a reader's slots at its own pace, as for one widget.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwSubscription {
    pub handle: u64,
}
handle!(WwSubscription, Subscriber);

pub(crate) struct Subscriber {
    reader: Arc<Object<Slots>>,
    subscription: Subscription,
    /// Polled, but not yet taken by the caller.
    changes: Vec<WwChange>,
}

fn local(slots: &Slots) -> Result<&Reader> {
    let Slots::Local(reader) = slots else { return Err(invalid("a replica has no subscriptions")) };
    Ok(reader)
}

/// A subscription to some paths or namespaces, with blanks between them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_subscription_new(
    reader: WwReader,
    paths: *const c_char,
    subscription: *mut WwSubscription,
) -> WwStatus {
    WwSubscription::create(subscription, || {
        let reader = reader.object()?;
        let subscription =
            reader.read(|slots| Ok(local(slots)?.subscribe(text(paths)?.split_whitespace())?))?;
        Ok(Subscriber { reader, subscription, changes: Vec::new() })
    })
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_subscription_destroy(subscription: WwSubscription) -> WwStatus {
    subscription.destroy()
}

/// The subscribed slots that have changed since the last poll, as of the reader's last update.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_subscription_poll(
    subscription: WwSubscription,
    changes: *mut WwChange,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    subscription.write(|own| {
        own.reader.read(|slots| {
            let polled = local(slots)?.poll(&mut own.subscription)?;
            own.changes.extend(
                polled.map(|(slot, value)| WwChange { slot: slot.id(), value: value.into() }),
            );
            Ok(())
        })?;
        put_drained((changes, item_size, capacity, count), &mut own.changes)
    })
}
