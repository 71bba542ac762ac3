//! A body's walkable surface with its islands, jumps and ladders, over the loaded land in reach.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};
use wayworld::bake::Body;
use wayworld::graph::Volume;
use wayworld::search::{NodeInfo, View, Walker};
use wayworld::space::{Grid, REGION_LAYERS, REGION_SIDE, RegionKey};
use wayworld::terrain::{Patch, PatchKey};
use wayworld::{Result, World};

use super::context::{Notes, TickContext, Viewpoint, settled_regions};
use super::fixtures::describe_link;
use crate::background::{Background, IsWanted};
use crate::frame::{Floats, Frame, LastSent};
use crate::level::{BlockKey, stands_on_ceiling};
use crate::request::OverlayChoice;
use crate::space::{LevelKind, PageSpace, distance};
use crate::words::counted;

const MAX_REGIONS: usize = 25;
const MAX_LINKS: usize = 10_000;
const BYTES_PER_FRAME: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Surface {
    finding: Background<Found>,
    /// The newest triangles of each block that the page is yet to be sent.
    unsent: BTreeMap<BlockKey, Floats>,
    on_page: BTreeMap<BlockKey, LastSent>,
    sent_links: LastSent,
}

#[derive(Default)]
struct Found {
    /// Eleven floats for each triangle: its corners, its island's rank by area, and 1 if it lies on
    /// the back of a ceiling.
    blocks: BTreeMap<BlockKey, Floats>,
    islands: usize,
    links: Vec<Value>,
    notes: Notes,
}

impl Surface {
    /// Discards any running job and forces a new one, because the world has been replaced.
    pub(super) fn outdate(&mut self) {
        self.finding = Background::default();
    }

    pub(super) fn write(
        &mut self,
        world: &World,
        context: &TickContext<'_>,
        (at, wanted): (&Viewpoint<'_>, OverlayChoice),
        notes: &mut Notes,
        frame: &mut Frame,
    ) -> Result<()> {
        if let Some(found) = self.finding.poll().transpose()? {
            if self.sent_links.is_new(&found.links) {
                frame.set("bakedLinks", found.links);
            }
            notes.extend(found.notes);
            self.unsent = found.blocks;
            for &key in self.on_page.keys() {
                self.unsent.entry(key).or_default();
            }
        }
        let mut bytes = 0;
        while bytes < BYTES_PER_FRAME
            && let Some((key, rows)) = self.unsent.pop_first()
        {
            if self.on_page.entry(key).or_default().is_new(&rows) {
                let block = json!({ "corner": key.corner(at.space), "rows": frame.array(&rows.0) });
                frame.push("surface", block);
                bytes += rows.0.len();
            }
            if rows.0.is_empty() {
                self.on_page.remove(&key);
            }
        }

        let (regions, is_cut_short) = regions_in_reach(world, at);
        let (space, walker, has_links) = (*at.space, at.walker, has_links(at.body));
        let [wants_surface, wants_links] = [wanted.surface, wanted.links && has_links];
        // While both overlays are off, changes to the level must not start a job.
        let land = (wants_surface || wants_links).then_some((&regions, context.editions.ways));
        let inputs = (land, walker.profile().index(), wants_surface, wants_links);
        let is_behind = self.finding.is_running() || !self.finding.is_for(inputs);
        frame.set("pendingOverlays", usize::from(is_behind) + self.unsent.len());
        if !self.finding.is_due(inputs) {
            return Ok(());
        }
        let view = world.pin(regions.iter().copied().filter(|_| land.is_some()))?;
        self.finding.start(context.threads, move |is_wanted| {
            let mut found = Found::default();
            if wants_surface {
                found.add_surface(&view, walker, &space, is_wanted)?;
            }
            for &region in regions.iter().filter(|_| wants_links) {
                found.add_links(&view, walker, &space, region)?;
            }
            let surface = match found.islands {
                _ if !wants_surface => "looking…".into(),
                _ if regions.is_empty() => "no floor for this body is loaded in reach.".into(),
                0 => "this body has no room to stand anywhere in reach.".into(),
                count if is_cut_short => {
                    format!("{} in the nearest {MAX_REGIONS} regions.", counted(count, "island"))
                }
                count => format!("{} in the loaded land.", counted(count, "island")),
            };
            let links = match found.links.len() {
                _ if !has_links => "this body neither jumps nor takes ladders.".into(),
                0 => "the bake has found no jump or ladder.".into(),
                MAX_LINKS => format!("only the first {MAX_LINKS} are drawn."),
                count => format!("the bake has found {count}."),
            };
            found.notes.extend([("surface", surface), ("links", links)]);
            Ok(found)
        });
        Ok(())
    }
}

impl Found {
    fn add_surface(
        &mut self,
        view: &View,
        walker: Walker,
        space: &PageSpace,
        is_wanted: IsWanted<'_>,
    ) -> Result<()> {
        let (mut triangles, mut nodes) = (Vec::new(), Vec::new());
        view.surface(walker, &mut triangles)?;
        let (mut islands, mut areas) = (Vec::new(), BTreeMap::<u32, f64>::new());
        for triangle @ [a, b, c] in triangles.iter().take_while(|_| is_wanted()) {
            // A sliver may have no node under it. It takes the island of the previous triangle,
            // which is in the same polygon.
            let island = island_at(view, walker, middle(triangle), &mut nodes)?;
            let island = island.or(islands.last().copied()).unwrap_or_default();
            *areas.entry(island).or_default() +=
                ((b[0] - a[0]) * (c[2] - a[2]) - (c[0] - a[0]) * (b[2] - a[2])).abs();
            islands.push(island);
        }
        // Colours go by size, since a tick may renumber islands.
        let mut by_area = Vec::from_iter(areas);
        by_area.sort_by(|a, b| b.1.total_cmp(&a.1));
        let ranks: HashMap<u32, u32> = by_area.iter().map(|&(island, _)| island).zip(0..).collect();
        self.islands = ranks.len();

        let (terrain, mut patches) = (view.inspect_terrain(), HashMap::<PatchKey, Patch>::new());
        for (triangle, island) in triangles.iter().zip(islands) {
            let point @ [x, y, z] = middle(triangle);
            let [column, _, row] = space.voxel(space.local(point));
            let is_on_ceiling = space.kind == LevelKind::Mesh && {
                let key = PatchKey::containing(column, row);
                if !patches.contains_key(&key) {
                    terrain.read(key, patches.entry(key).or_default())?;
                }
                let [side, step] = [space.voxel_size, space.grid.height_step()];
                stands_on_ceiling(&patches[&key], [x / side, y / step, z / side])
            };
            let rows = self.blocks.entry(BlockKey::containing([column, row])).or_default();
            triangle.iter().for_each(|&corner| _ = rows.add(space.feet(corner)));
            rows.add([ranks[&island].into(), is_on_ceiling.into()]);
        }
        Ok(())
    }

    fn add_links(
        &mut self,
        view: &View,
        walker: Walker,
        space: &PageSpace,
        region: RegionKey,
    ) -> Result<()> {
        let mut links = Vec::new();
        view.inspect_baked_links(walker, places_of(&space.grid, region), &mut links)?;
        let room = MAX_LINKS - self.links.len();
        self.links.extend(links.iter().take(room).map(|link| describe_link(space, link)));
        Ok(())
    }
}

fn has_links(body: &Body) -> bool {
    let enters_water = body.swim() || body.wade() > 0.0;
    body.jump() > 0.0 || body.jump_height() > body.climb() || body.ladders() || enters_water
}

fn middle(triangle: &[[f64; 3]; 3]) -> [f64; 3] {
    [0, 1, 2].map(|axis| triangle.iter().map(|corner| corner[axis]).sum::<f64>() / 3.0)
}

fn island_at(
    view: &View,
    walker: Walker,
    point: [f64; 3],
    nodes: &mut Vec<NodeInfo>,
) -> Result<Option<u32>> {
    let (grid, place) = (view.grid(), view.grid().place_at(point)?);
    let tolerance = (grid.cell() / grid.height_step()).ceil() as i32;
    let [low, high] = [-tolerance, tolerance].map(|by| place.column().at(place.y + by));
    view.inspect_nodes(walker, Volume::new(low, high), nodes)?;
    Ok(nodes.iter().min_by_key(|node| node.place.y.abs_diff(place.y)).and_then(|node| node.island))
}

pub(super) fn places_of(grid: &Grid, region: RegionKey) -> Volume {
    let sides = [REGION_SIDE, grid.chunk_height() * REGION_LAYERS, REGION_SIDE];
    let min = [0, 1, 2].map(|i| [region.x, region.y, region.z][i] * sides[i]);
    Volume::new(min, [0, 1, 2].map(|i| min[i] + sides[i] - 1))
}

/// The loaded regions that a camera sees, and whether some had to be left out.
pub(super) fn regions_in_reach(world: &World, at: &Viewpoint<'_>) -> (Vec<RegionKey>, bool) {
    let (grid, focus) = (&at.space.grid, at.look.focus);
    let away = |key: RegionKey| {
        let places = places_of(grid, key);
        let [min, max] = [places.min(), places.max()].map(|place| at.space.node(place));
        distance(focus, [focus[0].clamp(min[0], max[0]), focus[1], focus[2].clamp(min[2], max[2])])
    };
    let mut regions =
        Vec::from_iter(settled_regions(world).filter(|&key| away(key) <= at.look.reach()));
    regions.sort_by(|&a, &b| away(a).total_cmp(&away(b)));
    let is_cut_short = regions.len() > MAX_REGIONS;
    regions.truncate(MAX_REGIONS);
    regions.sort_unstable();
    (regions, is_cut_short)
}
