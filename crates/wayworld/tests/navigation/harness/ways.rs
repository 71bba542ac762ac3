//! Random worlds whose bodies jump, climb, wade, swim or go four ways.

use wayworld::Edit;
use wayworld::graph::Link;
use wayworld::search::{View, Walker};
use wayworld::space::Place;

use super::{Blueprint, Dice};
use crate::oracle::{HEIGHT, Stuff, Ways};

impl Blueprint {
    /// Gives every body some ways to move, and the level trenches, pools and ladders.
    pub(crate) fn with_ways(mut self, dice: &mut Dice) -> Self {
        let (voxel, step) = (self.level.voxel_size, self.level.height_step());
        let shortest = self.bodies.iter().map(|body| body.height).min().unwrap();
        self.ways = Ways {
            jump: dice.pick(&[0.0, 1.0, 2.0, 3.0]) * self.cell,
            jump_height: (dice.pick(&[0.0, 2.0, 3.0]) * self.cell / step) as i32,
            ladders: !dice.one_in(3),
            wade: dice.pick(&[0, 1, 1]) * shortest / 2,
            swim: !dice.one_in(3),
            four_way: dice.one_in(4),
        };
        let [min, max] = self.level.bounds();
        for _ in 0..self.level.columns.len() / 60 {
            let [x, z] = [0, 1].map(|axis| dice.range(min[axis]..=max[axis]));
            let Some(top) = self.level.columns.get(&[x, z]).and_then(|it| it.last()) else {
                continue;
            };
            let y = (f64::from(top.top) * step / voxel).floor() as i32;
            let ([dx, dz], depth) = (dice.pick(&[[1, 9], [9, 0], [3, 3]]), dice.range(1..=5));
            match dice.below(5) {
                0 => self.fill([x, y - depth, z], [x + dx, y + 1, z + dz], Stuff::Air),
                1 => {
                    self.fill([x, y - 1, z], [x + dx, y + 1, z + dz], Stuff::Air);
                    self.fill(
                        [x, y - depth, z],
                        [x + dx, y - dice.range(1..=depth.min(2)), z + dz],
                        Stuff::Water,
                    );
                }
                _ if self.flat => {}
                2 => {
                    self.fill([x + 1, y + depth, z - 2], [x + 5, y + depth, z + 2], Stuff::Ground);
                    self.fill([x, y, z], [x, y + depth, z], Stuff::Ladder);
                }
                _ => self.fill([x, y, z], [x, y + depth, z], Stuff::Ladder),
            }
        }
        self
    }

    fn fill(&mut self, mut min: [i32; 3], mut max: [i32; 3], stuff: Stuff) {
        if self.flat {
            let tiles = (min[0]..=max[0]).flat_map(|x| (min[2]..=max[2]).map(move |z| [x, z]));
            return tiles.for_each(|tile| self.level.set_tile(tile, stuff));
        }
        [min[1], max[1]] =
            [min[1], max[1]].map(|y| y.clamp(self.level.base, self.level.base + HEIGHT - 1));
        self.level.fill(min, max, stuff);
        self.edits
            .extend(self.source.is_some().then(|| Edit::fill(min, max, Self::material(stuff))));
    }
}

/// The jumps and ladders that start on a node.
pub(crate) fn baked_links(world: &View, walker: Walker, place: Place) -> Vec<Link> {
    let mut links = Vec::new();
    world.inspect_baked_links(walker, place.into(), &mut links).unwrap();
    links
}
