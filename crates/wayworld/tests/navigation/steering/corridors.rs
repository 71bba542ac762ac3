//! Discs that fit in a cell, in passages one cell wide.

use wayworld::crowd::{Agent, Crowd, CrowdSettings, Movement, Status};
use wayworld::{Navigator, bake::BakeSettings, bake::Body, terrain::TileMap};

use crate::bodies::scene::LATTICES;

#[test]
fn they_enter_a_corridor_without_a_jam() {
    let row = |middle: &str| format!("{0}{1}{0}", ".".repeat(10), middle.repeat(10));
    let rows = Vec::from_iter((0..9).map(|z| row(if z == 4 { "." } else { "#" })));
    for lattice in LATTICES {
        let level = TileMap::from_rows(&Vec::from_iter(rows.iter().map(String::as_str))).unwrap();
        let mut world =
            Navigator::bake(level, &BakeSettings::default().with_lattice(lattice)).unwrap();
        // The most time that they may take, as a multiple of a straight walk's.
        for (count, max_delay) in [(2, 1.4), (12, 3.0)] {
            for speed in [1.0, 2.0, 4.0] {
                let mut crowd = Crowd::new(&world, CrowdSettings::default());
                for [x, z] in (0..count).map(|at| [at / 3, 3 + at % 3]) {
                    let agent = Agent::at([x, 0, z]).with_movement(Movement::Steering);
                    let id = crowd.spawn(&world, agent.with_speed(speed)).unwrap();
                    crowd.go(&world, id, [28 - x, 0, z]).unwrap();
                }
                let ticks = (max_delay * 28.0 / speed * 20.0) as u32;
                (0..ticks).for_each(|_| crowd.tick(&mut world).unwrap());
                let have_arrived = crowd.agents().all(|agent| agent.status() == Status::Idle);
                assert!(have_arrived, "{count} at {speed} on {lattice}");
            }
        }
    }
}

#[test]
fn they_cut_no_corner_of_a_winding_corridor() {
    let mazes = [
        [".....", "####.", ".....", ".####", "....."],
        [".#...", ".#.#.", ".#.#.", ".#.#.", "...#."],
    ];
    for (lattice, rows) in LATTICES.into_iter().flat_map(|it| mazes.map(|rows| (it, rows))) {
        let settings = BakeSettings::default().with_lattice(lattice);
        let settings = settings.with_body(Body::new("sprite").with_radius(0.4));
        let mut world = Navigator::bake(TileMap::from_rows(&rows).unwrap(), &settings).unwrap();
        for (from, to) in [([0, 0, 0], [4, 0, 4]), ([4, 0, 4], [0, 0, 0])] {
            for speed in [1.0, 2.0, 4.0, 6.0] {
                let mut crowd = Crowd::new(&world, CrowdSettings::default());
                let agent = Agent::at(from).with_movement(Movement::Steering).with_speed(speed);
                let id = crowd.spawn(&world, agent).unwrap();
                crowd.go(&world, id, to).unwrap();
                for _ in 0..(800.0 / speed) as u32 {
                    crowd.tick(&mut world).unwrap();
                    for fraction in [0.33, 0.66, 1.0] {
                        let position = crowd.agent(id).unwrap().pose(fraction).position;
                        let place = world.grid().place_at(position).unwrap();
                        let tile = rows[place.z as usize].as_bytes()[place.x as usize];
                        assert_eq!(tile, b'.', "{position:?} at {speed} on {lattice}");
                    }
                }
                assert_eq!(crowd.agent(id).unwrap().place(), to.into());
            }
        }
    }
}
