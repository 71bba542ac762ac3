//! Makes a world from a save.

use std::sync::Arc;

use super::agents::AgentMover;
use super::contents::{ExactState, RELEASE, SaveContents};
use super::floors::Floors;
use super::records::{carry_over, carry_over_shapes};
use super::translation::Translation;
use super::{Adjusted, Save};
use crate::crowd::Crowd;
use crate::interface::character::CharacterSlots;
use crate::navigation::bake::Layout;
use crate::navigation::search::ProfileId;
use crate::scenery::props::{PropChange, PropState, Props};
use crate::world::actors::Actors;
use crate::world::level_hash::LevelHasher;
use crate::world::rules::RunRules;
use crate::world::{Watch, WorldBuilder};
use crate::{Edit, Error, ErrorKind, Result, World};

/// Past this, a count in a save is taken for damage.
const MAX_COUNT: u64 = 1 << 44;

impl WorldBuilder {
    /// Makes the world that was saved, with the regions loaded that were loaded then.
    ///
    /// On the very same level it goes on exactly as the saved world did. On another version of the
    /// level, or with other bake settings, everything is carried over and routes are found again;
    /// [`World::adjustments`] lists what had to change.
    ///
    /// | In the save | On a changed level |
    /// |---|---|
    /// | An agent whose floor is gone | Moves to the nearest free floor on its side of the walls, old and new. If none is within 32 cells, it takes the nearest anywhere |
    /// | Orders | Stay. A group's members keep their goals, but are no longer a group |
    /// | The level's doors and links | Are matched by name. They take their new shape, and keep their handles and the state that the game gave them |
    /// | Obstacles | Stay where they were put, and scale with a level whose voxels have another size |
    /// | The game's doors, links, blocks, paint and goals | Stay, and follow a floor that has risen or sunk by less than a body's height |
    /// | Edits | Each voxel that the game had changed is what the game made it |
    /// | Keys, bodies, materials and kinds of terrain | Are matched by name. A material that is gone becomes plain ground, wall or air |
    /// | Places, speeds and costs, on another lattice or cell size | Keep their position and size in the level |
    /// | Props, characters and watchers | Stay. If the saved scatter no longer suits the level, the builder's is used |
    ///
    /// A save of a level that had no id is accepted on any, so that giving a level an id locks no
    /// player out. Voxel chunks are not saved: cameras load them again.
    ///
    /// # Errors
    /// As [`build`](Self::build), or the save makes no sense, or its [level
    /// id](Self::with_level_id) is not this level's.
    pub fn restore(self, save: &Save) -> Result<World> {
        let world = restore_world(&self, &save.0)?;
        self.finish(world)
    }
}

pub(crate) fn restore_world(builder: &WorldBuilder, save: &SaveContents) -> Result<World> {
    let hasher = LevelHasher::new(&builder.level)?;
    let layout = Arc::clone(&hasher.layout);
    let saved_id = save.level.as_ref().and_then(|level| level.id.as_deref());
    let own_id = builder.level_id(&layout);
    if let Some(saved) = saved_id.filter(|&saved| Some(saved) != own_id) {
        let own = own_id.map_or_else(|| "one with no id".to_owned(), |own| format!("`{own}`"));
        return Err(Error::invalid(format!(
            "it is of another level: `{saved}`, not {own}. If that level has been renamed, give it \
             the id `{saved}`"
        )));
    }
    if save.tick.max(save.next_watcher_serial) > MAX_COUNT {
        return Err(Error::damaged("its count of ticks or of watchers is out of range"));
    }
    let has_changed = save.has_level_changed(&hasher)?;
    let translation = &mut Translation::new(save.level.as_ref().filter(|_| has_changed), &layout)?;
    let rules = rules_for(builder, &save.rules, &layout, translation);
    let mut world = builder.assemble(rules.clone(), hasher)?;
    let profile_ids = add_profiles(&mut world, &rules, translation)?;

    restore_edits(&mut world, &save.edits, translation)?;
    let floors_of =
        |world: &World| Floors::new(Arc::new(world.edited_terrain().clone()), Arc::clone(&layout));
    let (mut records, mut parts) = (save.records.clone(), save.records.parts.parts()?);
    if has_changed {
        carry_over_shapes(&mut records.obstacles, &mut parts, translation, &mut floors_of(&world))?;
    }
    world.navigator.restore_shapes(&records.obstacles, &parts)?;
    let mut floors = floors_of(&world);
    if has_changed || save.level.is_none() {
        records = carry_over(records, world.records()?, translation, &mut floors)?;
    }
    world.navigator.restore_records(&records)?;
    if let (Some(props), Some(state)) = (&mut world.sight.props, &save.props) {
        restore_props(props, state, translation)?;
    }
    let exact = if has_changed { None } else { exact_state(save, translation) };
    exact.iter().for_each(|exact| world.navigator.make_regions(&exact.made_regions));
    world.prepare_commit()?;
    // Edits may have made regions, which have to exist before they can be asked for.
    world.navigator.settle_tables()?;
    let regions = save.loaded_regions.iter().filter(|_| translation.keeps_regions());
    world.navigator.load(regions.copied())?;
    world.navigator.settle_tables()?;
    if let Some(ExactState { crowd, stale_outlines, visited_regions, .. }) = exact {
        world.navigator.restore_stale_outlines(&stale_outlines);
        world.history.visited_regions = visited_regions;
        world.crowd = Crowd::restore(&world.navigator, rules.crowd, &save.crowd, Some(crowd))?;
    } else {
        AgentMover { translation, floors, profile_ids }.carry_over(save, &mut world)?;
    }
    world.pass_on_region_events(false);

    world.actors = Actors::new(save.characters.clone(), world.navigator.mark);
    world.actors.agents.extend(save.character_agents.iter().copied());
    world.actors.queue.set_next_sequence(save.next_command_sequence)?;
    for (namespace, &character) in &save.shown_characters {
        // Slots are the builder's, and a server that restores a player's save may have none.
        if CharacterSlots::new_in(world.schema(), namespace).is_ok() {
            world.panel.show(namespace, Some(character))?;
        }
    }
    world.crowd.is_paused = save.characters.is_paused();
    // The journal starts after the saved edits, so cameras would not hear of those.
    world.sight.source.set_terrain(world.navigator.edited_terrain());
    restore_watchers(&mut world, save, translation)?;
    world.navigator.start_journal();
    world.tick = save.tick;
    world.history.adjustments.append(&mut translation.adjustments);
    Ok(world)
}

/// The saved rules for the new level. If the saved scatter doesn't suit it, the builder's is used.
fn rules_for(
    builder: &WorldBuilder,
    saved: &RunRules,
    layout: &Layout,
    translation: &mut Translation<'_>,
) -> RunRules {
    let profiles = saved.profiles.iter().enumerate();
    let profiles = profiles.map(|(index, profile)| translation.profile(index, profile)).collect();
    let mut rules = RunRules { profiles, ..saved.clone() };
    if let Some(Err(error)) = saved.scatter.as_ref().map(|scatter| scatter.on(layout)) {
        rules.scatter.clone_from(&builder.scatter);
        let used = if rules.scatter.is_some() { "today's" } else { "none" };
        translation.note(format!(
            "The saved scatter doesn't suit the level ({error}), so {used} is used."
        ));
    }
    rules
}

/// Returns each profile's new id. Two that differed only in what the level has lost become one.
fn add_profiles(
    world: &mut World,
    rules: &RunRules,
    translation: &mut Translation<'_>,
) -> Result<Vec<ProfileId>> {
    let ids = rules.profiles.iter().map(|it| world.add_profile(it)).collect::<Result<Vec<_>>>()?;
    for (saved, id) in ids.iter().enumerate().filter(|(saved, id)| id.index() != *saved) {
        translation.note(format!("Profile {saved} is now profile {}.", id.index()));
    }
    Ok(ids)
}

/// Applies the saved edits. Drops any that the new level can't take, such as a tile edit on a level
/// without tiles.
fn restore_edits(
    world: &mut World,
    saved: &[Edit],
    translation: &mut Translation<'_>,
) -> Result<()> {
    let is_misfit = |error: &Error| matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Limit);
    let edits = Vec::from_iter(saved.iter().map(|&edit| translation.edit(edit)));
    match world.navigator.edit_all(&edits) {
        Err(error) if is_misfit(&error) => {}
        other => return other,
    }
    for edit in edits {
        match world.edit(edit) {
            Err(error) if is_misfit(&error) => {
                translation
                    .note(format!("The edit at {} was dropped: {error}.", edit.voxels.min()));
            }
            other => other?,
        }
    }
    Ok(())
}

/// Drops an added prop whose asset is gone. One whose id no longer fits its place gets a new id.
fn restore_props(
    props: &mut Props,
    state: &PropState,
    translation: &mut Translation<'_>,
) -> Result<()> {
    if props.restore(state).is_ok() {
        return Ok(());
    }
    state.removed().try_for_each(|id| props.apply(&PropChange::Removed(id)))?;
    let misfits = state
        .added()
        .filter(|&(id, prop)| props.apply(&PropChange::Added(id, prop.clone())).is_err());
    for (id, prop) in Vec::from_iter(misfits) {
        let pick = prop.pick(props.scatter().recipe().library());
        let sentence = match pick.and_then(|pick| props.add(pick, *prop.transform())) {
            Ok((new_id, _)) => format!("The added prop {id} now has the id {new_id}."),
            Err(error) => format!("The added prop {id} was dropped: {error}."),
        };
        translation.report(Adjusted::Prop(id), sentence);
    }
    Ok(())
}

fn exact_state(save: &SaveContents, translation: &mut Translation<'_>) -> Option<ExactState> {
    let part = save.exact.as_ref().filter(|part| part.release == RELEASE)?;
    let note = |error: &serde_json::Error| {
        translation
            .note(format!("Routes are found again, as the saved ones can't be read: {error}."));
    };
    serde_json::from_str(part.state.get()).inspect_err(note).ok()
}

/// Adds the saved watchers, and drops any that is out of the new level's range.
fn restore_watchers(
    world: &mut World,
    save: &SaveContents,
    translation: &mut Translation<'_>,
) -> Result<()> {
    for &(id, watch) in &save.watchers {
        let watch = match watch {
            Watch::Camera(_) => watch,
            Watch::Ground(column) => Watch::Ground(translation.voxel_column(column)),
            Watch::Player(point) => Watch::Player(translation.point(point)),
            Watch::Focus(point, radius) => {
                let unit = save.unit_of_radii_and_speeds(world.grid());
                let radius = translation.length(f64::from(radius) * unit);
                // The slack keeps a rounding error from adding a unit.
                Watch::Focus(translation.point(point), (radius - 1e-6).ceil() as u32)
            }
        };
        let serial = id.serial;
        if let Err(error) = world.watchers.set(serial, watch, &world.navigator, &mut world.sight) {
            translation
                .report(Adjusted::Watcher(id), format!("Watcher {serial} was dropped: {error}."));
        }
    }
    world.watchers.next_serial = save.next_watcher_serial;
    world.watchers.renew_interest(&world.navigator)
}
