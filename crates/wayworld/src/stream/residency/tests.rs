use super::*;
use crate::stream::RegionState::*;
use crate::stream::fake::{Fake, READ, at, fault};

type Keys = Residency<Vec<u8>>;

fn by_hand() -> StreamSettings {
    StreamSettings::default().with_loader_threads(0)
}

fn requested(settings: StreamSettings, keys: impl IntoIterator<Item = i32>) -> (Keys, Fake) {
    let mut residency = Keys::new(settings, 64);
    keys.into_iter().map(at).for_each(|key| residency.request_load(key));
    (residency, Fake::default())
}

fn tickets(residency: &mut Keys) -> Vec<Ticket> {
    std::iter::from_fn(|| residency.take_ticket()).collect()
}

fn events(residency: &mut Keys) -> Vec<StreamEvent> {
    residency.drain_events().collect()
}

#[test]
fn handles_cross_threads_whatever_the_payload() {
    fn shared<T: Send + Sync>() {}
    fn sent<T: Send>() {}
    shared::<Residency<std::cell::Cell<u8>>>();
    shared::<Pin>();
    sent::<Ticket>();
}

#[test]
fn loads_start_and_install_in_request_order_within_the_limits() {
    let settings = by_hand().with_loads_in_flight(3).with_installs_per_commit(2);
    let (mut residency, mut owner) = requested(settings, [9, 2, 9, 7, 4, 2]);
    residency.commit(&mut owner);
    assert_eq!(owner.started, [9, 2, 7].map(at));
    assert_eq!(
        [9, 4, 5].map(at).map(|key| residency.state(key)),
        [Loading, RequestedLoad, NotLoaded]
    );
    for ticket in tickets(&mut residency).into_iter().rev() {
        let name = ticket.file().unwrap().into();
        ticket.deliver(name);
    }
    assert_eq!(residency.state(at(9)), Loading);
    residency.commit(&mut owner);
    assert_eq!(events(&mut residency), [9, 2].map(at).map(|key| StreamEvent::Loaded { key }));
    assert_eq!(owner.payload(at(2)), Some(&b"2.bin"[..]));
    residency.finish_loads(&mut owner).unwrap();
    assert_eq!(owner.keys().collect::<Vec<_>>(), [9, 2, 7, 4].map(at));
}

#[test]
fn each_deferral_is_reported_once_and_the_unload_goes_through() {
    let (mut residency, mut owner) = requested(by_hand(), [1]);
    let step = |residency: &mut Keys, owner: &mut Fake| {
        (0..3).for_each(|_| residency.commit(owner));
        (residency.state(at(1)), events(residency))
    };
    let deferred = |reason| StreamEvent::UnloadDeferred { key: at(1), reason };
    residency.commit(&mut owner);
    residency.request_unload(at(1));
    assert_eq!(step(&mut residency, &mut owner), (Loading, vec![deferred(DeferReason::Loading)]));
    owner.locked.push(at(1));
    residency.take_ticket().unwrap().run();
    let expected = vec![StreamEvent::Loaded { key: at(1) }, deferred(DeferReason::Locked)];
    assert_eq!(step(&mut residency, &mut owner), (RequestedUnload, expected));
    let pin = residency.pin(at(1)).unwrap();
    owner.locked.clear();
    assert_eq!(step(&mut residency, &mut owner), (Unloading, vec![deferred(DeferReason::Pinned)]));
    assert!(residency.pin(at(1)).is_none());
    drop(pin);
    let expected = vec![StreamEvent::Unloaded { key: at(1) }];
    assert_eq!(step(&mut residency, &mut owner), (NotLoaded, expected));
}

#[test]
fn failures_back_off_give_up_and_start_afresh() {
    let (mut residency, mut owner) = requested(by_hand().with_back_off_commits(2, 5), [1]);
    let mut started = vec![];
    for commit in 0..40 {
        residency.commit(&mut owner);
        if let Some(ticket) = residency.take_ticket() {
            started.push(commit);
            ticket.fail(fault());
        }
    }
    assert_eq!(started, [0, 3, 8, 14]);
    let failed = |(attempts, retry_in)| StreamEvent::LoadFailed {
        key: at(1),
        error: fault(),
        attempts,
        retry_in,
    };
    let expected = [(1, Some(2)), (2, Some(4)), (3, Some(5)), (4, None)].map(failed);
    assert_eq!(events(&mut residency), expected);
    assert_eq!((residency.state(at(1)), residency.failure(at(1))), (NotLoaded, Some(&fault())));
    residency.request_load(at(1));
    assert_eq!(residency.failure(at(1)), None);
    residency.finish_loads(&mut owner).unwrap();
    assert_eq!(owner.payload(at(1)), Some(READ));
}

#[test]
fn finishing_does_all_it_can_but_never_waits_for_the_host() {
    let (mut residency, mut owner) = requested(by_hand().with_loads_in_flight(1), [1, 2, 3]);
    residency.commit(&mut owner);
    let held = residency.take_ticket().unwrap();
    assert_eq!(residency.finish_loads(&mut owner).unwrap_err().kind(), ErrorKind::NotLoaded);
    assert_eq!([1, 2, 3].map(at).map(|key| residency.state(key)), [Loading, Loaded, Loaded]);
    drop(held);
    residency.finish_loads(&mut owner).unwrap();
    let said = |event: &StreamEvent| format!("{event:?}").contains("1.bin was dropped");
    assert!(events(&mut residency).iter().any(said));
    assert_eq!(residency.state(at(1)), Loaded);
}

#[test]
fn a_late_reply_never_overwrites_an_adopted_payload() {
    let (mut residency, mut owner) = requested(by_hand(), [1, 2]);
    residency.commit(&mut owner);
    let late = residency.take_ticket().unwrap();
    residency.adopt(at(1), &mut owner, b"edited".into()).unwrap();
    residency.adopt(at(2), &mut owner, b"edited".into()).unwrap();
    assert!(residency.is_resting() && residency.take_ticket().is_none());
    late.run();
    residency.commit(&mut owner);
    assert_eq!(owner.payload(at(1)), Some(&b"edited"[..]));
    assert_eq!(events(&mut residency), [1, 2].map(at).map(|key| StreamEvent::Loaded { key }));
}

#[test]
fn running_out_of_slots_fails_the_load_and_freed_slots_are_reused() {
    for threads in [0, 2] {
        let (mut residency, mut owner) = requested(by_hand().with_loader_threads(threads), 0..64);
        residency.finish_loads(&mut owner).unwrap();
        residency.request_load(at(64));
        assert_eq!(residency.finish_loads(&mut owner).unwrap_err().kind(), ErrorKind::Limit);
        residency.request_load(at(64));
        residency.request_unload(owner.slots[&7].0);
        residency.finish_loads(&mut owner).unwrap();
        assert_eq!(owner.slots[&7].0, at(64));
    }
}

#[test]
fn memory_stays_level_in_an_endless_world() {
    let (mut residency, mut owner) = requested(by_hand().with_attempts(1), []);
    for key in 0..30_000 {
        owner.broken = if key % 10 == 0 { vec![at(key)] } else { vec![] };
        residency.request_load(at(key));
        residency.request_unload(at(key - 1));
        assert_eq!(residency.finish_loads(&mut owner).is_err(), key % 10 == 0);
    }
    assert_eq!((residency.table.keys().count(), residency.slot_count), (1, 1));
    assert_eq!((residency.events.len(), residency.failures.len()), (MAX_EVENTS, MAX_FAILURES));
}

#[cfg(feature = "threads")]
mod threads {
    use std::sync::mpsc::{Sender, channel};
    use std::thread::{ThreadId, current, yield_now};

    use super::*;

    /// Reports the thread that drops it.
    struct Payload(Sender<ThreadId>);

    impl Drop for Payload {
        fn drop(&mut self) {
            let _ = self.0.send(current().id());
        }
    }

    /// Its job for key 0 panics.
    struct Tracer(Sender<ThreadId>, Vec<Payload>);

    impl Owner<Payload> for Tracer {
        fn job(&mut self, key: RegionKey) -> LoadJob<Payload> {
            let sender = self.0.clone();
            let run = move |_, _| async move {
                if key.x == 0 { panic!("bad region") } else { Ok(Payload(sender)) }
            };
            LoadJob::new(None, run)
        }

        fn install(&mut self, _: RegionKey, _: usize, payload: Payload) {
            self.1.push(payload);
        }

        fn evict(&mut self, _: RegionKey, _: usize) -> Option<Job<()>> {
            let payload = self.1.pop();
            Some(Job::new(|_| async { drop(payload) }))
        }

        fn is_locked(&self, _: RegionKey) -> bool {
            false
        }
    }

    #[test]
    fn a_loader_survives_a_panic_frees_garbage_and_ends_with_its_owner() {
        let (sender, drops) = channel();
        let mut owner = Tracer(sender, vec![]);
        let mut residency = Residency::new(StreamSettings::default().with_attempts(1), 64);
        (0..2).map(at).for_each(|key| residency.request_load(key));
        while !residency.is_resting() {
            residency.commit(&mut owner);
            assert!(residency.take_ticket().is_none());
            yield_now();
        }
        assert_eq!(residency.failure(at(0)).unwrap().to_string(), "the load panicked: bad region");
        residency.request_unload(at(1));
        residency.commit(&mut owner);
        assert_ne!(drops.recv().unwrap(), current().id());

        (1..9).map(at).for_each(|key| residency.request_load(key));
        residency.commit(&mut owner);
        drop((residency, owner));
        drops.try_iter().for_each(drop);
        assert_eq!(drops.try_recv(), Err(std::sync::mpsc::TryRecvError::Disconnected));
    }
}
