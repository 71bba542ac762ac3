//! The strongly connected parts of one region, with every door counted as shut.

use std::collections::BTreeMap;

use super::{DISTRICTS, Digraph, DistrictIndex, Doors, Hierarchy};
use crate::space::{Grid, RegionKey};

/// A gate whose far end is looked up by place: a link, or a step into another region.
#[derive(Clone, Copy, Debug)]
pub(super) struct FarGate {
    pub island: u32,
    pub district: DistrictIndex,
    pub gate: u32,
}

#[derive(Debug, Default)]
pub(super) struct RegionIslands {
    /// Where each district's classes start in `of_class`.
    bases: Vec<u32>,
    of_class: Vec<u32>,
    pub count: usize,
    /// Ways from one island to another.
    pub passes: Vec<(u32, u32, Doors)>,
    /// By the region that they lead to.
    pub far: BTreeMap<RegionKey, Vec<FarGate>>,
}

impl RegionIslands {
    pub(super) fn new(hierarchy: &Hierarchy, grid: &Grid) -> Self {
        let mut bases = Vec::with_capacity(DISTRICTS);
        let mut classes = 0;
        for district in &hierarchy.districts {
            bases.push(classes as u32);
            classes += district.classes;
        }
        let class_of = |(index, terminal): (DistrictIndex, u16)| {
            let district = &hierarchy.districts[index.get()];
            let class = if district.classes == 1 {
                0
            } else {
                district.terminals[usize::from(terminal)].class
            };
            bases[index.get()] + u32::from(class)
        };
        let (mut free, mut guarded, mut far) = (Vec::new(), Vec::new(), Vec::new());
        for (index, district) in DistrictIndex::all().zip(&hierarchy.districts) {
            let (base, wires) = (bases[index.get()], &hierarchy.wires[index.get()]);
            free.extend(
                district
                    .descents
                    .iter()
                    .map(|&[a, b]| (base + u32::from(a), base + u32::from(b), ())),
            );
            for terminal in &district.terminals {
                let from = base + u32::from(terminal.class);
                for gate in terminal.gates.clone() {
                    let wire = wires[gate as usize];
                    let Some(to) = wire.end.map(class_of) else {
                        far.push(FarGate { island: from, district: index, gate });
                        continue;
                    };
                    if wire.cost.is_finite() && wire.has_doors {
                        guarded.push((from, to, district.gates[gate as usize].doors.clone()));
                    } else if wire.cost.is_finite()
                        && !free.iter().rev().take(4).any(|&e| e == (from, to, ()))
                    {
                        free.push((from, to, ()));
                    }
                }
            }
        }
        let (of_class, count) =
            Digraph::from_edges(classes, free.iter().copied()).strong_components();
        let island = |class: u32| of_class[class as usize];
        let mut descents: Vec<_> =
            free.iter().map(|&(a, b, ())| (island(a), island(b))).filter(|(a, b)| a != b).collect();
        descents.sort_unstable();
        descents.dedup();
        let descents = descents.into_iter().map(|(a, b)| (a, b, Doors::default()));
        let doors = guarded
            .into_iter()
            .map(|(a, b, doors)| (island(a), island(b), doors))
            .filter(|(a, b, _)| a != b);
        let passes = descents.chain(doors).collect();
        let mut by_region = BTreeMap::<_, Vec<_>>::new();
        for gate in far {
            let there = hierarchy.districts[gate.district.get()].gates[gate.gate as usize].there;
            by_region
                .entry(grid.region_of(there))
                .or_default()
                .push(FarGate { island: island(gate.island), ..gate });
        }
        Self { bases, of_class, count, passes, far: by_region }
    }

    pub(super) fn is_unbuilt(&self) -> bool {
        self.bases.is_empty()
    }

    #[inline]
    pub(super) fn of(&self, district: DistrictIndex, class: u16) -> u32 {
        self.of_class[self.bases[district.get()] as usize + usize::from(class)]
    }

    pub(super) fn bytes(&self) -> usize {
        let far = self.far.values().map(|gates| size_of_val(&**gates)).sum::<usize>();
        size_of_val(&*self.of_class) + size_of_val(&*self.passes) + far
    }
}
