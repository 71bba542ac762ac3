//! Links, from lines and from objects that name a target.

use std::collections::{HashMap, HashSet};

use wayworld::terrain::{DeclaredLink, MaterialId, TerrainInfo};

use super::layers::Painter;
use super::object::Object;

/// Adds the objects' links to `info`. A link that leads nowhere on this map, such as one to another
/// map, gives only a warning.
pub(super) fn declare(objects: &[Object], map: &Painter<'_>, mut info: TerrainInfo) -> TerrainInfo {
    let names = objects.iter().enumerate().rev().map(|(at, object)| (&object.name, at));
    let ids = objects.iter().enumerate().map(|(at, object)| (&object.id, at));
    let known = HashMap::<_, _>::from_iter(names.chain(ids));
    let target = |object: &Object| known.get(object.meaning.target.as_ref()?).copied();
    let targets = HashSet::<_>::from_iter(objects.iter().filter_map(target));
    let middles = Vec::from_iter(objects.iter().map(|object| object.outline.middle()));
    for (at, object) in objects.iter().enumerate() {
        let Object { name, meaning, outline, .. } = object;
        let Some(kind) = meaning.link.filter(|_| !meaning.is_ignored()) else { continue };
        let ends = match (target(object), &outline.points[..]) {
            (Some(other), _) => [middles[at], middles[other]],
            (None, &[first, .., last]) if !outline.is_closed => [first, last],
            _ if targets.contains(&at) => continue,
            _ => {
                info = info.with_warning(format!("link `{name}` has no `target` on this map"));
                continue;
            }
        };
        let [from, to] = ends.map(|end| map.plane.column(map.plane.cell_at(end)));
        let is_floor = |end| ![MaterialId::AIR, MaterialId::WALL].contains(&map.canvas.get(end));
        if from == to || !is_floor(from) || !is_floor(to) {
            info = info.with_warning(format!("link `{name}` does not join two floors"));
            continue;
        }
        info = info.with_link(
            DeclaredLink::new(name, [from.x, 0, from.z], [to.x, 0, to.z])
                .with_kind(kind)
                .with_cost(meaning.cost.map_or(1.0, |cost| cost.value.max(0.0)))
                .with_two_way(meaning.one_way != Some(true)),
        );
    }
    info
}
