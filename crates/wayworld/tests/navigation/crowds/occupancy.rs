//! Both strategies of occupancy against a plain list.

use std::collections::BTreeMap;

use wayworld::crowd::{Occupancy, Occupant, Strategy};

use crate::harness::{Mischief, Twin, for_seeds};

#[test]
fn both_strategies_agree_with_a_list_while_regions_come_and_go() {
    for_seeds(14, |seed| {
        for strategy in [Strategy::Incremental, Strategy::Rebuild] {
            let mut twin = Twin::random(seed, 48);
            let (mut mischief, grid) = (Mischief::new(&twin, seed), twin.world.grid());
            let places: Vec<_> = (0..25).map(|_| mischief.place(&twin)).collect();
            let (mut occupancy, mut list) =
                (Occupancy::new(&twin.world, strategy), BTreeMap::new());
            for _ in 0..40 {
                let dice = &mut mischief.dice;
                for _ in 0..dice.below(20) {
                    let who =
                        dice.pick(&[Occupant::Entity, Occupant::Static])(dice.below(30) as u64);
                    match (dice.below(40), dice.pick(&places)) {
                        (0, _) => {
                            occupancy.clear_entities();
                            list.retain(|who, _| matches!(who, Occupant::Static(_)));
                        }
                        (1..10, _) => _ = (occupancy.remove(who).unwrap(), list.remove(&who)),
                        (_, place) => {
                            _ = (occupancy.set(who, place).unwrap(), list.insert(who, place))
                        }
                    }
                }
                match dice.below(8) {
                    0 => mischief.edit(&mut twin),
                    1..3 => mischief.stream(&mut twin),
                    _ => {}
                }
                twin.world.finish_loads().unwrap();
                occupancy.commit(&twin.world);
                let mut shown = list.clone();
                shown.retain(|who, at| {
                    matches!(who, Occupant::Entity(_)) || twin.world.is_loaded(grid.region_of(*at))
                });
                assert_eq!(occupancy.len(), shown.len());
                assert!(list.keys().all(|who| occupancy.place_of(*who) == shown.get(who).copied()));
                for &place in &places {
                    let here: Vec<_> = shown
                        .iter()
                        .filter(|entry| *entry.1 == place)
                        .map(|entry| *entry.0)
                        .collect();
                    assert!(occupancy.at(place).eq(here.iter().copied()));
                    let is_node =
                        twin.world.node_id(Default::default(), place).is_ok_and(|id| id.is_some());
                    assert_eq!(
                        usize::from(twin.world.occupant_count(place)),
                        if is_node { here.len() } else { 0 }
                    );
                }
                let (center, range) =
                    (mischief.dice.pick(&places), mischief.dice.pick(&[0.0, 1.3, 7.3, 60.3]));
                let gap = |place| {
                    let (a, b) = (grid.position(place), grid.position(center));
                    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
                };
                let mut found = Vec::new();
                occupancy.within(center, range, &mut found).unwrap();
                assert!(found.is_sorted_by(|a, b| gap(a.1) <= gap(b.1) + 1e-5));
                shown.retain(|_, at| gap(*at) <= range);
                assert_eq!((found.len(), BTreeMap::from_iter(found)), (shown.len(), shown));
            }
        }
    });
}
