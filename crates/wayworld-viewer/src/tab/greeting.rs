//! What a page is told once about a world.

use serde_json::{Value, json};
use wayworld::search::Walker;
use wayworld::{Result, World};

use super::context::{TickContext, body_of};
use super::crowd;
use crate::frame::Frame;
use crate::level::{Cover, write_atlas};
use crate::request::PagePoint;
use crate::space::PageSpace;

/// Materials that are offered to build with.
const MAX_MATERIALS: usize = 512;
const MAX_WARNINGS: usize = 8;

/// The first message about a world. With `keeps_level`, the page goes on drawing its current level
/// until that is replaced.
pub(super) fn hello(
    world: &World,
    context: &TickContext<'_>,
    keeps_level: bool,
    frame: &mut Frame,
) -> Value {
    let (space, info) = (&context.space, world.terrain().info());
    let materials = info.palette().materials().skip(1).take(MAX_MATERIALS);
    let materials = materials
        .map(|(id, it)| json!({ "id": id.index(), "name": it.name(), "color": it.color() }));
    let warnings = context.workbench.warning.iter().chain(info.warnings());
    // Terrain that can't be read is reported later, when it is drawn.
    let start = context.survey.ground_near(world.terrain(), space, space.start, None);
    let start = start.unwrap_or(space.column_middle(space.start, 0));
    let cover = hero_cover(world, space).ok().flatten().map(|(_, cover)| cover);
    json!({
        "title": context.title,
        "keepsLevel": keeps_level,
        "kind": space.kind,
        "lattice": space.grid.lattice(),
        "origin": space.origin,
        "unit": space.scale[1],
        "cell": space.grid.cell() / space.scale[0],
        "rowSpacing": space.row_spacing(),
        "maxRadius": space.kind.max_radius(),
        "level": context.survey.to_json(space),
        "start": start,
        "framesLevel": !context.has_start,
        "cut": cover.as_ref().and_then(|cover| cover.cut).filter(|_| !context.has_start),
        "hidesCeilings": cover.is_some_and(|cover| cover.hides_ceilings),
        "materials": Vec::from_iter(materials),
        "atlas": context.workbench.tile_art.as_ref().map(|art| write_atlas(art, frame)),
        "bodies": world.bake_settings().bodies(),
        "defaultBody": body_of(world, Walker::default()).name(),
        "occupantSize": crowd::sizes(world, space)[0],
        "agents": world.crowd().stats().agents,
        "canBake": context.workbench.can_bake,
        "warnings": Vec::from_iter(warnings.take(MAX_WARNINGS)),
    })
}

/// Where the controlled character stands, and what is over it.
pub(super) fn hero_cover(world: &World, space: &PageSpace) -> Result<Option<(PagePoint, Cover)>> {
    let Some(hero) = crowd::hero(world) else { return Ok(None) };
    let hero = world.crowd().agent(hero)?;
    let feet = space.feet(hero.pose(1.0).position);
    let height = body_of(world, hero.walker()).height() / space.scale[1];
    Ok(Some((feet, Cover::over(world.terrain(), space, feet, height)?)))
}
