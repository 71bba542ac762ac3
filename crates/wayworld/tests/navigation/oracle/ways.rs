//! Every jump and ladder that a body without a radius could take, and its floors in water, by the
//! rules in `Body`'s docs. The level has whole voxels, and one node to a voxel column.

use wayworld::search::Used;
use wayworld::space::Place;

use super::{Cuboid, Graph, Leap, Level, Records, Slab, Stuff};

/// A bit for each door that the body is in on a jump or a ladder, and for each that a wide one overlaps.
#[derive(Clone, Copy, Default)]
pub(crate) struct Passed {
    pub doors: u64,
    pub margins: u64,
}

impl Graph {
    /// With the steps, the water and every possible leap of `self.ways`. `level` is as it is drawn.
    pub(crate) fn with_all_ways(&self, level: &Level) -> Self {
        let immersed = self.immersed(level);
        let mut graph = Self::bake(&immersed, &self.geometry, self.cell, self.body);
        graph.ways = self.ways;
        for (used, from, to) in
            graph.jumps(level, &immersed).chain(graph.climbs(level, &immersed)).collect::<Vec<_>>()
        {
            graph.nodes[from].leaps.push(Leap { used, to, is_two_way: false, shaft: None });
        }
        graph
    }

    /// Unlike the rest, this holds for a body with a radius too.
    pub(crate) fn passed(&self, records: &Records, leap: &Leap, mut ends: [Place; 2]) -> Passed {
        let (geometry, radius, mut passed) =
            (&self.geometry, self.body.radius / self.cell, Passed::default());
        if records.doors.is_empty() {
            return passed;
        }
        ends.sort_by_key(|end| end.y);
        let ([low, high], [bottom, top]) = (ends.map(|end| [end.x, end.z]), ends.map(|end| end.y));
        let gap = (geometry.walked(low, high) - (2.0 * radius).max(1.0)).max(0.0) * self.cell;
        let rise = leap.shaft.map_or((gap / 4.0 / self.height_step + 1e-5).round() as i32, |_| 0);
        let shaft = leap.shaft.unwrap_or(low);
        // In the shaft the body is tried at every rung: its height less what it steps over.
        let rungs = (bottom..top).step_by((self.body.height - self.body.climb).max(1) as usize);
        let rungs =
            rungs.chain([top]).filter(|&y| ![(low, bottom), (high, top)].contains(&(shaft, y)));
        let mut course = Vec::from_iter(rungs.map(|y| (shaft, y..=y)));
        for (from, to, feet) in [(low, shaft, bottom..=bottom), (shaft, high, top..=top + rise)] {
            for side in [1.0, -1.0] {
                let mut cell = from;
                for way in geometry.line(from, to, side) {
                    cell = geometry.neighbor(cell, way);
                    course.extend((cell != to).then_some((cell, feet.clone())));
                }
            }
        }
        for (bit, (_, door)) in records.doors.iter().enumerate() {
            for (&Cuboid(min, max), (cell, feet)) in
                door.parts.iter().flat_map(|part| course.iter().map(move |it| (part, it)))
            {
                let storey = self.body.height - 1;
                if !feet.clone().any(|y| (min.y - storey..=max.y.max(min.y + storey)).contains(&y))
                {
                    continue;
                }
                let near = |axis: usize, low: i32, high: i32| {
                    low.max(cell[axis] - 8)..=high.min(cell[axis] + 8)
                };
                let cells =
                    near(0, min.x, max.x).flat_map(|x| near(1, min.z, max.z).map(move |z| [x, z]));
                let gap =
                    cells.map(|other| geometry.gap(*cell, other)).fold(f64::INFINITY, f64::min);
                passed.doors |= u64::from(gap == 0.0) << bit;
                passed.margins |= u64::from(radius > 0.500_01 && gap < radius - 1e-5) << bit;
            }
        }
        passed
    }

    fn immersed(&self, level: &Level) -> Level {
        let (mut level, ways) = (level.clone(), self.ways);
        for column in level.columns.values_mut().filter(|_| ways.wade > 0 || ways.swim) {
            let mut waters = Vec::from_iter(column.extract_if(.., |it| it.stuff == Stuff::Water));
            waters.dedup_by(|upper, lower| {
                let touch = upper.bottom == lower.top;
                lower.top = if touch { upper.top } else { lower.top };
                touch
            });
            for water in waters {
                let is_shallow = water.top - water.bottom <= ways.wade;
                let bed =
                    column.iter_mut().find(|it| it.top == water.bottom && it.stuff.is_solid());
                let deep = if ways.swim { Stuff::Swimming } else { Stuff::Water };
                match bed {
                    _ if level.tiled => column.push(Slab {
                        stuff: if is_shallow { Stuff::Wading } else { deep },
                        ..water
                    }),
                    Some(bed) if is_shallow && (ways.swim || bed.stuff.is_walkable()) => {
                        bed.stuff = Stuff::Wading
                    }
                    Some(_) if is_shallow => {}
                    _ => {
                        let top = water.top - if ways.swim { ways.wade } else { 0 };
                        column.push(Slab {
                            bottom: water.bottom.min(top - 1),
                            top,
                            stuff: deep,
                            slope: 0,
                        })
                    }
                }
            }
        }
        level
    }

    fn jumps<'a>(
        &'a self,
        level: &'a Level,
        solids: &'a Level,
    ) -> impl Iterator<Item = (Used, usize, usize)> {
        let (geometry, ways, body) = (&self.geometry, self.ways, self.body);
        let mut jumps = Vec::new();
        let directions = (0..geometry.directions()).step_by(if ways.four_way { 2 } else { 1 });
        let starts =
            (0..self.nodes.len()).flat_map(|from| directions.clone().map(move |way| (from, way)));
        for (from, way) in starts.filter(|&(from, _)| self.nodes[from].surface != Stuff::Water) {
            let (start, surface) = (self.nodes[from].place, self.nodes[from].surface);
            let goes_on = |to: usize| {
                let next = &self.nodes[to];
                start.y - next.place.y <= body.climb
                    && next.surface != Stuff::Water
                    && (surface.is_wet() || !next.surface.is_wet())
            };
            if self.step(from, way).is_some_and(goes_on) {
                continue;
            }
            // From side to side of the two cells, or from corner to corner.
            let cell = if way % 2 == 0 { 1.0 } else { 1.0 / geometry.angle(1).cos() };
            let mut column = [start.x, start.z];
            for steps in 1..=ways.jump as i32 + 2 {
                column = geometry.neighbor(column, way);
                let gap = f64::from(steps) * geometry.length(way) - cell;
                for to in self.column(column) {
                    let end = &self.nodes[to];
                    let (fall, is_gap) =
                        (start.y - end.place.y, ways.jump > 0.0 && gap <= ways.jump + 1e-6);
                    let is_ledge = gap < 1e-6 && fall > body.climb;
                    let [down, up] = if end.surface.is_wet() {
                        let waters =
                            level.columns[&column].iter().filter(|it| it.stuff == Stuff::Water);
                        let is_deeper = waters.clone().any(|it| it.top == end.place.y + ways.wade);
                        let bank = fall - if is_deeper { ways.wade } else { 0 };
                        [is_ledge && (bank <= body.climb || fall <= ways.jump_height); 2]
                    } else if surface.is_wet() || end.surface == Stuff::Water {
                        [false; 2]
                    } else {
                        let up = (is_gap || is_ledge) && fall <= ways.jump_height.max(body.climb);
                        [up || is_gap && fall <= body.drop, up]
                    };
                    if down
                        && fall >= -body.climb
                        && self.clears_arc(solids, [start, end.place], gap)
                    {
                        jumps.push((Used::Jump, from, to));
                        jumps.extend(up.then_some((Used::Jump, to, from)));
                    }
                }
            }
        }
        jumps.into_iter()
    }

    fn clears_arc(&self, level: &Level, ends: [Place; 2], gap: f64) -> bool {
        let ([from, to], top) = (ends.map(|end| [end.x, end.z]), ends[0].y.max(ends[1].y));
        let head = top + self.body.height + (gap / 4.0 + 1e-6).round() as i32;
        let is_clear = |side| {
            let mut cell = from;
            self.geometry.line(from, to, side).into_iter().all(|way| {
                cell = self.geometry.neighbor(cell, way);
                is_free(level, cell, [top, head])
            })
        };
        ends.iter().all(|end| is_free(level, [end.x, end.z], [end.y, head]))
            && is_clear(1.0)
            && is_clear(-1.0)
    }

    /// Every pair of floors in or beside a ladder's column between which that column is free.
    fn climbs(
        &self,
        level: &Level,
        solids: &Level,
    ) -> impl Iterator<Item = (Used, usize, usize)> + use<> {
        let (body, mut climbs) = (self.body, Vec::new());
        for (&shaft, column) in level.columns.iter().filter(|_| self.ways.ladders) {
            let is_ladder = |y: i32| {
                column
                    .iter()
                    .any(|it| it.stuff == Stuff::Ladder && (it.bottom..it.top).contains(&y))
            };
            for bottom in
                column.iter().map(|it| it.bottom).filter(|&y| is_ladder(y) && !is_ladder(y - 1))
            {
                let top = (bottom..).find(|&y| !is_ladder(y)).unwrap();
                let beside = (0..self.geometry.directions())
                    .step_by(2)
                    .map(|way| self.geometry.neighbor(shaft, way));
                let landings =
                    beside.chain([shaft]).flat_map(|cell| self.column(cell)).filter(|&node| {
                        let floors = bottom - body.height * 3 / 4..=top + body.climb;
                        floors.contains(&self.nodes[node].place.y)
                            && self.nodes[node].surface != Stuff::Water
                    });
                for (upper, lower) in
                    landings.clone().flat_map(|a| landings.clone().map(move |b| (a, b)))
                {
                    let [high, low] = [upper, lower].map(|node| self.nodes[node].place.y);
                    if high - low > body.climb && is_free(solids, shaft, [low, high + body.height])
                    {
                        climbs.extend([(Used::Ladder, upper, lower), (Used::Ladder, lower, upper)]);
                    }
                }
            }
        }
        climbs.into_iter()
    }
}

fn is_free(level: &Level, cell: [i32; 2], [bottom, top]: [i32; 2]) -> bool {
    let mut slabs = level.columns.get(&cell).into_iter().flatten();
    !slabs.any(|it| it.stuff.is_solid() && it.top > bottom && it.bottom < top)
}
