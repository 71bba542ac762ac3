//! A *class* is what ground costs, how wet it is and which doors it lies in. A polygon has one
//! class throughout.

use std::sync::Arc;

use crate::base::space::hash::FastMap;
use crate::navigation::graph::DoorCell;
use crate::navigation::polygons::tile::Barriers;
use crate::navigation::tables::Wetness;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ClassId(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Class {
    pub weight: u16,
    pub wetness: Wetness,
    /// 0 outside all doors, and otherwise one more than its position in [`Classes::zones`].
    pub zone: u32,
}

#[derive(Default)]
pub(super) struct Classes {
    list: Vec<Class>,
    ids: FastMap<Class, ClassId>,
    pub zones: Vec<Barriers>,
}

impl Classes {
    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    #[inline]
    pub(super) fn get(&self, id: ClassId) -> Class {
        self.list[id.0 as usize]
    }

    pub(super) fn id(&mut self, class: Class) -> ClassId {
        *self.ids.entry(class).or_insert_with(|| {
            self.list.push(class);
            ClassId(self.list.len() as u32 - 1)
        })
    }

    /// The number of the zone for a set of barriers, in any order. A new set gets a new zone.
    pub(super) fn zone(&mut self, mut barriers: Vec<Arc<DoorCell>>) -> u32 {
        if barriers.is_empty() {
            return 0;
        }
        let key = |door: &Arc<DoorCell>| (door.id, !door.is_margin());
        barriers.sort_unstable_by_key(key);
        barriers.dedup_by_key(|door| key(door));
        let known =
            self.zones.iter().position(|zone| zone.iter().map(key).eq(barriers.iter().map(key)));
        1 + known.unwrap_or_else(|| {
            self.zones.push(barriers.into());
            self.zones.len() - 1
        }) as u32
    }

    pub(super) fn same_doors(&self, one: ClassId, other: ClassId) -> bool {
        self.get(one).zone == self.get(other).zone
    }

    /// The class with the higher cost and wetness of the two, and the doors of both.
    #[inline]
    pub(super) fn union(&mut self, one: ClassId, other: ClassId) -> ClassId {
        if one == other { one } else { self.join(self.get(one), self.get(other)) }
    }

    fn join(&mut self, one: Class, other: Class) -> ClassId {
        let zone = match [one.zone.min(other.zone), one.zone.max(other.zone)] {
            [low, high] if low == 0 || low == high => high,
            both => self.zone(
                both.iter().flat_map(|&zone| &self.zones[zone as usize - 1]).cloned().collect(),
            ),
        };
        let (weight, wetness) = (one.weight.max(other.weight), one.wetness.max(other.wetness));
        self.id(Class { weight, wetness, zone })
    }
}
