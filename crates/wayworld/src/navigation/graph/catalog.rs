//! Which regions a world has, loaded or not.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::base::space::{Column, REGION_SIDE, RegionKey};
use crate::{Error, Result};

const MAX_ENDLESS_LAYERS: usize = 1024;

#[derive(Clone, Debug, Default)]
pub(crate) struct Catalog {
    /// As `[x, z, y]`, so that a column's regions are together.
    listed: BTreeSet<[i32; 3]>,
    endless: Option<EndlessExtent>,
}

/// In a world without an edge, every region within these ranges exists.
#[derive(Clone, Debug)]
struct EndlessExtent {
    y: RangeInclusive<i32>,
    x_and_z: RangeInclusive<i32>,
}

impl Catalog {
    /// The regions that may hold floors of a column, from the top down.
    pub(crate) fn column_of(&self, column: Column) -> impl Iterator<Item = RegionKey> {
        self.column(column.x.div_euclid(REGION_SIDE), column.z.div_euclid(REGION_SIDE))
    }

    pub(crate) fn endless(y: RangeInclusive<i32>, x_and_z: RangeInclusive<i32>) -> Result<Self> {
        if !(1..=MAX_ENDLESS_LAYERS).contains(&y.clone().count()) {
            let message = format!("an endless level is 1 to {MAX_ENDLESS_LAYERS} regions high");
            return Err(Error::limit(message));
        }
        Ok(Self { listed: BTreeSet::new(), endless: Some(EndlessExtent { y, x_and_z }) })
    }

    /// The `y` of the regions that exist at `x` and `z` without being listed.
    fn layers_at(&self, x: i32, z: i32) -> Option<RangeInclusive<i32>> {
        let EndlessExtent { y, x_and_z } = self.endless.as_ref()?;
        (x_and_z.contains(&x) && x_and_z.contains(&z)).then(|| y.clone())
    }

    pub(crate) fn insert(&mut self, key: RegionKey) {
        self.listed.insert([key.x, key.z, key.y]);
    }

    pub(crate) fn is_endless(&self) -> bool {
        self.endless.is_some()
    }

    /// How many regions there are, unless the world is endless.
    pub(crate) fn count(&self) -> Option<usize> {
        self.endless.is_none().then_some(self.listed.len())
    }

    pub(crate) fn contains(&self, key: RegionKey) -> bool {
        self.layers_at(key.x, key.z).is_some_and(|layers| layers.contains(&key.y))
            || self.listed.contains(&[key.x, key.z, key.y])
    }

    /// The regions of one region column, from the top down.
    pub(crate) fn column(&self, x: i32, z: i32) -> impl Iterator<Item = RegionKey> {
        let listed = move |ys: RangeInclusive<i32>| {
            self.listed.range([x, z, *ys.start()]..=[x, z, *ys.end()]).rev().map(|key| key[2])
        };
        let layers = self.layers_at(x, z);
        let above = listed(layers.as_ref().map_or(i32::MIN, |l| l.end() + 1)..=i32::MAX);
        let rest = layers.into_iter().flat_map(move |layers| {
            let below = listed(i32::MIN..=layers.start() - 1);
            layers.rev().chain(below)
        });
        above.chain(rest).map(move |y| RegionKey { x, y, z })
    }

    /// The regions that are listed one by one: all of them, unless the world is endless.
    pub(crate) fn listed(&self) -> impl Iterator<Item = RegionKey> {
        self.listed.iter().map(|&[x, z, y]| RegionKey { x, y, z })
    }
}
