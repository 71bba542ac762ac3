//! Doors and links that are given relative to an object, and the changes that a tick lists.

use wayworld::LiveChange;
use wayworld::graph::{Door, DoorState, Link, LinkKind};
use wayworld::search::{Reach, Request, Search};
use wayworld::space::{Column, Grid, Lattice, Place, Transform};

use crate::tiles;

#[test]
fn a_turned_door_covers_the_cells_under_it_and_lets_nobody_past() {
    for lattice in [Lattice::Square, Lattice::Hex] {
        let mut world = tiles(&["...................."; 20], lattice).build().unwrap();
        let grid = world.grid();
        for (degrees, half_depth) in (0..360).step_by(15).zip([0.0, 0.1, 1.3].into_iter().cycle()) {
            let at = Transform::at([10.0, 0.0, 8.0]).with_degrees([0.0, degrees.into(), 0.0]);
            let door = Door::at([[-20.0, 0.0, -half_depth], [20.0, 2.0, half_depth]]);
            let door = door.with_state(DoorState::Closed).placed(&at, &grid).unwrap();
            let normal = Transform { position: [0.0; 3], ..at }.apply([0.0, 0.0, 1.0]);
            for place in (0..400).map(|index| Place::new(index % 20, 0, index / 20)) {
                let [x, _, z] = grid.position(place);
                let gap = ((x - 10.0) * normal[0] + (z - 8.0) * normal[2]).abs() - half_depth;
                // The door's plane meets a cell if it comes within this much of the middle.
                let reach = (normal[0].abs() + normal[2].abs() * lattice.row_spacing()) / 2.0;
                let is_covered = door.volumes().iter().any(|volume| volume.contains(place));
                let is_tie = (gap - reach).abs() < 1e-5;
                assert!(is_tie || is_covered == (gap < reach), "{place} at {degrees}°");
            }
            let id = world.add_door(door).unwrap();
            let [front, back] = [5.0, -5.0].map(|z| at.apply([0.0, 0.0, z]));
            let reach = world.reach(&Request::new(front, back), &mut Search::default());
            assert_eq!(reach, Ok(Reach::BehindDoor(id)), "{lattice:?} at {degrees}°");
            world.remove_door(id).unwrap();
        }
    }
}

#[test]
fn a_transform_moves_points_and_directions_but_not_places() {
    let (lattice, grid) = (Lattice::Square, Grid::new(Lattice::Square));
    let towards = |x, z| lattice.direction(Column::new(0, 0), Column::new(x, z)).unwrap();
    let at = Transform::at([5.0, 0.0, 5.0]).with_degrees([0.0, 90.0, 0.0]);
    let door = Door::at([1, 0, 1]).and([2.0, 0.0, 0.0]).with_one_way(towards(1, 0));
    let expected = Door::at([1, 0, 1]).and(at.apply([2.0, 0.0, 0.0])).with_one_way(towards(0, -1));
    assert_eq!(door.placed(&at, &grid), Ok(expected));
    assert!(door.placed(&Transform::at([f64::NAN; 3]), &grid).is_err());
    assert!(Door::at([[0.0; 3], [f64::NAN; 3]]).placed(&at, &grid).is_err());

    let link = Link::new(LinkKind::Lift, [1, 0, 1], [2.5, 0.0, 0.5]).with_cost(3.0);
    let snapped = link.map_points(|point| grid.place_at(at.apply(point)).map(Into::into)).unwrap();
    assert_eq!(snapped, Link::new(LinkKind::Lift, [1, 0, 1], [5, 0, 2]).with_cost(3.0));
    assert!(link.has_points() && !snapped.has_points());
}

#[test]
fn a_tick_lists_the_changes_to_the_land_once() {
    let mut world = tiles(&["..."], Lattice::Square).build().unwrap();
    let door = Door::at([1, 0, 0]);
    let id = world.add_door(door.clone()).unwrap();
    world.remove_door(id).unwrap();
    world.tick();
    assert_eq!(
        world.land_changes(),
        [LiveChange::DoorAdded(id, door), LiveChange::DoorRemoved(id)]
    );
    world.tick();
    assert_eq!(world.land_changes(), []);
}
