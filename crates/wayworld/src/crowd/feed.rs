//! Tells an [`Interest`] where the agents are and which regions they need.

use super::Crowd;
use crate::base::space::RegionKey;
use crate::stream::{Interest, Observer, ObserverKind};

/// Regions ahead on a path that are passed on.
const AHEAD: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Feed {
    observers: Vec<Option<Observer>>,
    /// The members that have entered another chunk, or whose needs have changed.
    pub pending: Vec<u32>,
    ahead: Vec<RegionKey>,
}

impl Crowd {
    /// Makes each agent an observer of `interest`, with the regions that it waits for and those
    /// ahead on its way. Call it after each tick, always with the same one.
    pub fn feed(&mut self, interest: &mut Interest) {
        let Feed { observers, pending, ahead } = &mut self.feed;
        observers.resize(self.members.len(), None);
        for index in pending.drain(..) {
            let (member, slot) =
                (&mut self.members[index as usize], &mut observers[index as usize]);
            member.is_to_feed = false;
            if !member.is_alive {
                slot.take().map(|observer| interest.remove(observer));
                continue;
            }
            let (position, here) =
                (self.grid.position(member.place()), self.grid.region_of(member.place()));
            if slot.is_none_or(|observer| interest.move_to(observer, position).is_err()) {
                *slot = interest.add(ObserverKind::Agent, position).ok();
            }
            let Some(observer) = *slot else { continue };
            ahead.clear();
            let sampled =
                member.path.iter().step_by(32).map(|node| node.place).chain(member.path.end());
            let planned = member.trip.iter().flat_map(|trip| trip.regions_ahead(self.grid));
            for key in sampled.map(|place| self.grid.region_of(place)).chain(planned) {
                if key != here && ahead.len() < AHEAD && !ahead.contains(&key) {
                    ahead.push(key);
                }
            }
            // Neither can fail for an observer that has just been moved or added.
            let _ =
                interest.want(observer, &member.wanted).and(interest.look_ahead(observer, ahead));
        }
    }

    pub(super) fn mark_for_feed(&mut self, index: u32) {
        if !std::mem::replace(&mut self.member_mut(index).is_to_feed, true) {
            self.feed.pending.push(index);
        }
    }
}
