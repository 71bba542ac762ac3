//! Random requests, faults, pins and locks, held against what each key was last asked to be.

use super::*;
use crate::stream::RegionState::*;
use crate::stream::fake::{Dice, Fake, at, fault};

const KEYS: usize = 10;
const EDITED: &[u8] = b"edited";

fn all_keys() -> impl Iterator<Item = RegionKey> {
    (0..KEYS as i32).map(at)
}

struct Trial {
    residency: Residency<Vec<u8>>,
    owner: Fake,
    dice: Dice,
    tickets: Vec<Ticket>,
    pins: Vec<(RegionKey, Pin)>,
    /// The latest request, unless the load has been given up since.
    wanted: [bool; KEYS],
    /// What a host would believe from the events alone.
    announced: [bool; KEYS],
    adopted: [bool; KEYS],
}

impl Trial {
    fn act(&mut self) {
        let Self { residency, owner, dice, .. } = self;
        let key = at(dice.below(KEYS) as i32);
        let toggle = |keys: &mut Vec<RegionKey>| match keys.pop() {
            Some(_) => {}
            None => keys.push(key),
        };
        match dice.below(24) {
            0..4 => {
                residency.request_load(key);
                self.wanted[key.x as usize] = true;
            }
            4..7 => {
                residency.request_unload(key);
                self.wanted[key.x as usize] = false;
            }
            7..9 => self.tickets.extend(residency.take_ticket()),
            9..12 => match (dice.take(&mut self.tickets), dice.below(5)) {
                (Some(ticket), 0) => ticket.fail(fault()),
                (Some(ticket), 1) => ticket.deliver(vec![1]),
                (Some(ticket), 2 | 3) => ticket.run(),
                _dropped => {}
            },
            12 => {
                let pin = residency.pin(key);
                assert_eq!(pin.is_some(), matches!(residency.state(key), Loaded | RequestedUnload));
                self.pins.extend(pin.map(|pin| (key, pin)));
            }
            13 => drop(dice.take(&mut self.pins)),
            14 => toggle(&mut owner.locked),
            15 => toggle(&mut owner.broken),
            16 if dice.below(3) == 0 => {
                let fits =
                    !self.announced[key.x as usize] && owner.slots.len() < residency.max_slots;
                assert_eq!(residency.adopt(key, owner, EDITED.into()).is_ok(), fits);
                self.wanted[key.x as usize] |= fits;
                self.adopted[key.x as usize] |= fits;
            }
            17 if dice.below(4) == 0 => {
                if residency.finish_loads(owner).is_ok() {
                    assert!(
                        all_keys()
                            .all(|key| !self.wanted[key.x as usize]
                                || residency.state(key) == Loaded)
                    );
                }
            }
            _ => residency.commit(owner),
        }
    }

    fn check(&mut self) {
        for event in self.residency.drain_events() {
            match event {
                StreamEvent::Loaded { key } => {
                    assert!(!std::mem::replace(&mut self.announced[key.x as usize], true));
                }
                StreamEvent::Unloaded { key } => {
                    assert!(
                        std::mem::take(&mut self.announced[key.x as usize])
                            && !self.wanted[key.x as usize]
                    );
                    assert!(self.pins.iter().all(|(pinned, _)| *pinned != key));
                    self.adopted[key.x as usize] = false;
                }
                StreamEvent::UnloadDeferred { key, .. } => assert!(!self.wanted[key.x as usize]),
                StreamEvent::LoadFailed { key, attempts, retry_in, .. } => {
                    assert_eq!(retry_in.is_some(), self.wanted[key.x as usize] && attempts < 3);
                    self.wanted[key.x as usize] = retry_in.is_some();
                }
                other => panic!("only a navigator reports {other:?}"),
            }
        }
        let states = Vec::from_iter(all_keys().map(|key| self.residency.state(key)));
        for (key, state) in all_keys().zip(&states) {
            let allowed: &[_] = match (self.wanted[key.x as usize], self.announced[key.x as usize])
            {
                (true, true) => &[Loaded],
                (true, false) => &[RequestedLoad, Loading],
                (false, true) => &[RequestedUnload, Unloading],
                (false, false) => &[NotLoaded, Loading],
            };
            assert!(allowed.contains(state), "{key} is {state:?}, not {allowed:?}");
            assert_eq!(self.owner.payload(key).is_some(), self.announced[key.x as usize]);
            assert_eq!(self.owner.payload(key) == Some(EDITED), self.adopted[key.x as usize]);
        }
        let at_rest = states.iter().all(|state| matches!(state, Loaded | NotLoaded));
        assert_eq!(self.residency.is_resting(), at_rest);
        assert_eq!(self.residency.pins(), self.pins.len());
        let slot_of = |key| self.residency.table.resident(key).map(|(slot, _)| slot);
        assert!(self.owner.slots.iter().all(|(&slot, &(key, _))| slot_of(key) == Some(slot)));
        assert!(self.owner.slots.keys().all(|&slot| slot < self.residency.max_slots));
    }

    /// Once nothing holds it up, every request is met and nothing else is remembered.
    fn settle(mut self) {
        self.tickets.clear();
        self.pins.clear();
        self.owner.locked.clear();
        while !self.residency.is_resting() {
            self.residency.commit(&mut self.owner);
            self.residency.take_ticket().into_iter().for_each(Ticket::run);
            self.check();
            std::thread::yield_now();
        }
        assert_eq!(self.announced, self.wanted);
        assert_eq!(self.residency.table.keys().count(), self.owner.slots.len());
    }
}

#[test]
fn every_key_ends_as_last_requested_whatever_goes_wrong() {
    for seed in 0..300 {
        let mut dice = Dice(seed);
        let settings = StreamSettings::default()
            .with_loader_threads([0, 0, 0, 1, 3][dice.below(5)])
            .with_batch_size(1 + dice.below(3))
            .with_loads_in_flight(1 + dice.below(5))
            .with_installs_per_commit(1 + dice.below(3))
            .with_back_off_commits(1, 4)
            .with_attempts(3);
        let mut trial = Trial {
            residency: Residency::new(settings, 4 + dice.below(8)),
            owner: Fake::default(),
            dice,
            tickets: vec![],
            pins: vec![],
            wanted: [false; KEYS],
            announced: [false; KEYS],
            adopted: [false; KEYS],
        };
        for _ in 0..1500 {
            trial.act();
            trial.check();
        }
        trial.settle();
    }
}
