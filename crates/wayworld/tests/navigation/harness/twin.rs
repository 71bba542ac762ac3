//! A navigator and the oracle, changed together.

use wayworld::graph::{
    Block, BlockId, Door, DoorId, DoorState, Keys, Link, LinkId, LinkKind, Volume,
};
use wayworld::search::{Profile, Walker};
use wayworld::space::{Direction, Layers, Place};
use wayworld::{Edit, Navigator};

use super::ways::baked_links;
use super::{Blueprint, Dice, Judge, assert_close};
use crate::oracle::{
    Agent, BlockSpec, Cuboid, DoorSpec, Graph, LinkSpec, Map, Records, Stuff, Target, Ways,
};

pub(crate) struct Twin {
    pub world: Navigator,
    /// With every edit, committed or not.
    pub blueprint: Blueprint,
    /// As of the last commit, like the paints in `records`.
    pub graphs: Vec<Graph>,
    pub records: Records,
    /// The paints that the next commit will leave.
    pub paints: Vec<(wayworld::graph::PaintId, Cuboid, f64)>,
    edited: bool,
}

pub(crate) fn direction(index: usize) -> Direction {
    Direction::try_from(index as u8).unwrap()
}

impl Twin {
    /// All of it is loaded.
    pub(crate) fn new(blueprint: Blueprint, packed: bool) -> Self {
        let (mut world, graphs) = (blueprint.navigator(packed), blueprint.graphs());
        world.load_all().unwrap();
        Self {
            world,
            blueprint,
            graphs,
            records: Records::default(),
            paints: Vec::new(),
            edited: false,
        }
    }

    pub(crate) fn random(seed: u64, most: i32) -> Self {
        Self::new(Blueprint::random(seed, most), seed.is_multiple_of(3))
    }

    /// A world on a random heightmap or mesh.
    pub(crate) fn random_smooth(seed: u64, most: i32) -> Self {
        Self::new(Blueprint::random_smooth(seed, most), seed.is_multiple_of(3))
    }

    /// Calls something that commits.
    pub(crate) fn commit_by(
        &mut self,
        commit: impl FnOnce(&mut Navigator) -> wayworld::Result<()>,
    ) {
        commit(&mut self.world).unwrap();
        self.records.paints.clone_from(&self.paints);
        if std::mem::take(&mut self.edited) {
            self.graphs = self.blueprint.graphs();
        }
    }

    pub(crate) fn commit(&mut self) {
        self.commit_by(Navigator::commit);
    }

    pub(crate) fn walker(&mut self, agent: Agent) -> Walker {
        walker_in(&mut self.world, agent)
    }

    pub(crate) fn prepare_exact(&mut self, agent: Agent) {
        self.commit();
        let profile = self.walker(agent).profile();
        self.world.prepare_exact(profile).unwrap();
    }

    pub(crate) fn map(&self, agent: Agent) -> Map<'_> {
        Map::new(&self.graphs[agent.body], &self.records, agent)
    }

    pub(crate) fn judge(&mut self, agent: Agent, start: Place) -> Judge<'_> {
        let walker = self.walker(agent);
        let whole = self.world.regions().all(|key| self.world.is_loaded(key));
        Judge::new(&self.world, self.map(agent), &self.records, walker, start, whole)
    }

    /// The least cost, after checking every kind of search. On the square lattice it must be `square`.
    #[track_caller]
    pub(crate) fn expect(
        &mut self,
        agent: Agent,
        start: Place,
        target: Target,
        square: Option<f64>,
    ) -> Option<f64> {
        let cost = self.judge(agent, start).all(&target);
        assert_eq!(cost.is_some(), square.is_some(), "from {start} to {target:?}");
        if let (Some(cost), Some(square), false) = (cost, square, self.blueprint.geometry.hex) {
            assert_close(cost, square, "the cost");
        }
        cost
    }

    pub(crate) fn add_door(&mut self, spec: DoorSpec) -> DoorId {
        let mut volumes = spec.parts.iter().map(|part| Volume::new(part.0, part.1));
        let first = Door::at(volumes.next().unwrap());
        let mut door =
            volumes.fold(first, Door::and).needs(Keys::from_bits(spec.keys)).with_state(spec.state);
        door = spec.one_way.into_iter().map(direction).fold(door, Door::with_one_way);
        door = spec.force_cost.into_iter().fold(door, Door::with_force_cost);
        let id = self.world.add_door(door).unwrap();
        self.records.doors.push((id, spec));
        id
    }

    pub(crate) fn set_door(&mut self, id: DoorId, state: DoorState) {
        self.world.set_door(id, state).unwrap();
        self.records.doors.iter_mut().find(|door| door.0 == id).unwrap().1.state = state;
    }

    pub(crate) fn remove_door(&mut self, id: DoorId) {
        self.world.remove_door(id).unwrap();
        self.records.doors.retain(|door| door.0 != id);
    }

    pub(crate) fn block(&mut self, spec: BlockSpec) -> BlockId {
        let id = self.world.block(match spec {
            BlockSpec::Node(place) => Block::node(place),
            BlockSpec::Exit(place, way) => Block::exit(place, direction(way)),
            BlockSpec::Edge(place, way) => Block::edge(place, direction(way)),
        });
        let id = id.unwrap();
        self.records.blocks.push((id, spec));
        id
    }

    pub(crate) fn unblock(&mut self, id: BlockId) {
        self.world.unblock(id).unwrap();
        self.records.blocks.retain(|block| block.0 != id);
    }

    pub(crate) fn add_link(&mut self, spec: LinkSpec) -> LinkId {
        let link = Link::new(LinkKind::Jump, spec.from, spec.to)
            .with_cost(spec.cost)
            .with_two_way(spec.two_way);
        let id = self.world.add_link(link.with_layers(Layers::from_bits(spec.layers))).unwrap();
        self.records.links.push((id, spec));
        id
    }

    pub(crate) fn remove_link(&mut self, id: LinkId) {
        self.world.remove_link(id).unwrap();
        self.records.links.retain(|link| link.0 != id);
    }

    pub(crate) fn paint(&mut self, cuboid: Cuboid, factor: f64) {
        let id = self.world.paint(Volume::new(cuboid.0, cuboid.1), factor).unwrap();
        self.paints.push((id, cuboid, factor));
    }

    pub(crate) fn remove_paint(&mut self, index: usize) {
        self.world.remove_paint(self.paints.remove(index).0).unwrap();
    }

    pub(crate) fn fill(&mut self, min: [i32; 3], max: [i32; 3], stuff: Stuff) {
        let edit = Edit::fill(min, max, Blueprint::material(stuff));
        self.world.edit(edit).unwrap();
        self.blueprint.level.fill(min, max, stuff);
        self.blueprint.edits.extend(self.blueprint.source.is_some().then_some(edit));
        self.edited = true;
    }

    pub(crate) fn set_tile(&mut self, column: [i32; 2], stuff: Stuff) {
        self.world.edit(Edit::tile(column, Blueprint::material(stuff))).unwrap();
        self.blueprint.level.set_tile(column, stuff);
        self.edited = true;
    }

    /// Holds the nodes and exits of every loaded region against the oracle's.
    pub(crate) fn check_nodes(&self) {
        let (world, grid) = (&self.world, self.world.grid());
        let layer = |place: Place| place.y.div_euclid(self.blueprint.chunk_height);
        for (index, graph) in self.graphs.iter().enumerate() {
            let body = world.bake_settings().body_named(&index.to_string()).unwrap();
            let (map, mut count) = (self.map(Agent { body: index, ..Agent::PLAIN }), 0);
            for (at, node) in graph.nodes.iter().enumerate() {
                let (place, key) = (node.place, grid.region_of(node.place));
                if !world.is_loaded(key) {
                    assert!(world.regions().any(|known| known == key), "{key} has {place}");
                    continue;
                }
                let id = world
                    .node_id(body, place)
                    .unwrap()
                    .unwrap_or_else(|| panic!("body {index} lacks {place}"));
                let info = world.node(id).unwrap();
                assert_eq!((info.place, info.is_passing), (place, node.is_passing));
                assert_eq!(
                    world.palette().kind_cost(info.kind),
                    Some(node.surface.cost()),
                    "the kind of {place}"
                );
                for way in 0..graph.geometry.directions() {
                    let end = graph.step(at, way).map(|to| map.place(to));
                    assert_eq!(
                        world.neighbor(id, direction(way)).unwrap(),
                        end,
                        "exit {way} of {place}"
                    );
                    let level = end.map(|end| layer(end) - layer(place));
                    assert_eq!(info.exits.exit(direction(way)), level, "exit {way} of {place}");
                    let open = level.filter(|_| map.open_step(at, way).is_some());
                    assert_eq!(
                        info.open_exits.exit(direction(way)),
                        open,
                        "open exit {way} of {place}"
                    );
                }
                if index == 0 && graph.ways != Ways::default() {
                    let mut found = Vec::from_iter(
                        baked_links(world, Walker::default(), place).iter().map(Link::to),
                    );
                    let leaps =
                        node.leaps.iter().filter(|it| !it.is_two_way || place < map.place(it.to));
                    let mut expected = Vec::from_iter(leaps.map(|leap| map.place(leap.to)));
                    found.sort_unstable();
                    expected.sort_unstable();
                    assert_eq!(found, expected, "the jumps and ladders from {place}");
                }
                count += 1;
            }
            let listed = world.loaded_regions().map(|key| world.nodes(body, key).unwrap().count());
            assert_eq!(listed.sum::<usize>(), count, "the nodes of body {index}");
        }
    }

    /// Mostly a node of the body; sometimes a place just off one.
    pub(crate) fn any_place(&self, dice: &mut Dice, body: usize) -> Place {
        let nodes = &self.graphs[if self.graphs[body].nodes.is_empty() { 0 } else { body }].nodes;
        let place = nodes[dice.below(nodes.len())].place;
        if dice.one_in(15) {
            Place { y: place.y - dice.range(0..=2), x: place.x + 1, ..place }
        } else {
            place
        }
    }

    /// A node within `reach` columns, if a few tries find one.
    pub(crate) fn place_near(&self, dice: &mut Dice, near: Place, reach: i32) -> Place {
        for _ in 0..8 {
            let column =
                self.graphs[0].column([near.x, near.z].map(|v| v + dice.range(-reach..=reach)));
            if !column.is_empty() {
                return self.graphs[0].nodes[column.start + dice.below(column.len())].place;
            }
        }
        near
    }

    pub(crate) fn any_target(&self, dice: &mut Dice, body: usize, start: Place) -> Target {
        let place = if dice.one_in(4) {
            self.place_near(dice, start, 12)
        } else {
            self.any_place(dice, body)
        };
        match dice.below(8) {
            0 => Target::Adjacent(place),
            1 => Target::Within(place, f64::from(dice.range(0..=14)) / 2.0),
            2 => Target::Nearest(
                (0..dice.pick(&[0, 2, 5, 12])).map(|_| self.any_place(dice, body)).collect(),
            ),
            3 => Target::Closest(Place { y: place.y + dice.pick(&[0, 0, -1, 5]), ..place }),
            _ => Target::At(place),
        }
    }
}

/// One of four profiles, with any keys.
pub(crate) fn any_agent(dice: &mut Dice) -> Agent {
    let plain = Agent { keys: dice.next() % 4, forces: dice.one_in(3), ..Agent::PLAIN };
    match dice.below(6) {
        0 => Agent { layers: !0, mud_cost: Some(0.5), rise_cost: 1.5, fall_cost: 0.25, ..plain },
        1 => Agent { body: 1, layers: !0, ..plain },
        2 => Agent { layers: 1, mud_cost: Some(40.0), ..plain },
        _ => plain,
    }
}

pub(crate) fn walker_in(world: &mut Navigator, agent: Agent) -> Walker {
    let body = world.bake_settings().body_named(&agent.body.to_string()).unwrap();
    let mud = world.palette().kind_named("mud").unwrap();
    let profile = Profile::new(body)
        .with_layers(Layers::from_bits(agent.layers))
        .with_cost(mud, agent.mud_cost.unwrap_or(Stuff::Mud.cost()))
        .with_rise_cost(agent.rise_cost)
        .with_fall_cost(agent.fall_cost);
    let id = world.add_profile(&profile).unwrap();
    Walker::new(id).with_keys(Keys::from_bits(agent.keys)).with_forcing(agent.forces)
}
