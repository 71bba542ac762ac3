//! Makes a world from a save.

use std::sync::Arc;

use super::Save;
use super::adjustment::{Adjusted, Report};
use super::agents::AgentMover;
use super::contents::{ExactState, RELEASE, SaveContents};
use super::floors::Floors;
use super::records::carry_over;
use super::translation::Translation;
use crate::crowd::{Crowd, Order};
use crate::navigation::bake::Layout;
use crate::navigation::search::ProfileId;
use crate::scenery::props::{PropChange, PropState, Props};
use crate::world::actors::Actors;
use crate::world::builder::scatter_on;
use crate::world::rules::RunRules;
use crate::world::{Watch, WorldBuilder};
use crate::{Edit, Error, ErrorKind, Navigator, Result, World};

/// Past this, a count in a save is taken for damage.
const MAX_COUNT: u64 = 1 << 44;

impl WorldBuilder {
    /// Makes the world that was saved, with the regions loaded that were loaded then.
    ///
    /// On the very same level it goes on exactly as the saved world did. On another version of the
    /// level, or with other bake settings, everything is carried over and routes are found again;
    /// [`World::adjustments`] lists what had to change.
    ///
    /// # Errors
    /// As [`build`](Self::build), or the save makes no sense, or its [level id](Self::with_level_id)
    /// is another.
    pub fn restore(self, save: &Save) -> Result<World> {
        let world = restore_world(&self, save)?;
        self.finish(world)
    }
}

pub(in crate::world) fn restore_world(builder: &WorldBuilder, save: &Save) -> Result<World> {
    let (contents, layout, mut report) = (&save.0, builder.layout()?, Report::default());
    let saved_id = contents.level.as_ref().and_then(|level| level.id.as_deref());
    if let Some((saved, own)) = saved_id.zip(builder.level_id(&layout)).filter(|(a, b)| a != b) {
        return Err(Error::invalid(format!(
            "it is of another level: `{saved}`, not `{own}`. If that level has been renamed, give \
             it the id `{saved}`"
        )));
    }
    if contents.tick.max(contents.next_watcher_serial) > MAX_COUNT {
        return Err(Error::damaged("its count of ticks or of watchers is out of range"));
    }
    let hasher = builder.level_hasher(&layout);
    let has_changed = save.has_level_changed(&hasher)?;
    let old_level = contents.level.as_ref().filter(|_| has_changed);
    let translation = Translation::new(old_level, &layout, &mut report)?;
    let rules = rules_for(builder, &contents.rules, &translation, &layout, &mut report);
    let mut world = builder.assemble(rules.clone(), hasher)?;
    let profile_ids = add_profiles(&mut world, &rules, &mut report)?;

    restore_edits(&mut world.navigator, &contents.edits, &translation, &mut report)?;
    let mut floors = Floors::new(world.navigator.terrain_snapshot(), Arc::clone(&layout));
    let records = match (&contents.level, has_changed) {
        (Some(_), false) => contents.records.clone(),
        _ => {
            carry_over(&contents.records, world.records()?, &translation, &mut floors, &mut report)?
        }
    };
    world.navigator.restore_records(&records)?;
    if let (Some(props), Some(state)) = (&mut world.props, &contents.props) {
        restore_props(props, state, &mut report)?;
    }
    let exact = if has_changed { None } else { exact_state(contents, &mut report) };
    exact.iter().for_each(|exact| world.navigator.make_regions(&exact.made_regions));
    world.prepare_commit()?;
    // Edits may have made regions, which have to exist before they can be asked for.
    world.navigator.settle_tables()?;
    let regions = contents.loaded_regions.iter().filter(|_| translation.keeps_regions());
    world.navigator.load(regions.copied())?;
    world.navigator.settle_tables()?;
    if let Some(exact) = exact {
        world.navigator.restore_stale_outlines(&exact.stale_outlines);
        world.history.visited_regions = exact.visited_regions;
        world.crowd = Crowd::restore(&world.navigator, rules.crowd, exact.crowd)?;
    } else {
        let (floors, profile_ids) = (&mut floors, &profile_ids[..]);
        let mover =
            AgentMover { translation: &translation, floors, report: &mut report, profile_ids };
        mover.carry_over(&with_ranges_in_world_units(contents, layout.grid.cell)?, &mut world)?;
    }
    world.pass_on_region_events(false);
    restore_characters(&mut world, contents)?;
    restore_watchers(&mut world, contents, &translation, &mut report)?;
    world.navigator.start_journal();
    (world.tick, world.history.adjustments) = (contents.tick, report.0);
    Ok(world)
}

/// If the save's recipe doesn't suit today's level, the builder's takes its place.
fn rules_for(
    builder: &WorldBuilder,
    saved: &RunRules,
    translation: &Translation<'_>,
    layout: &Layout,
    report: &mut Report,
) -> RunRules {
    let profiles = saved.profiles.iter().enumerate();
    let profiles = profiles.map(|(index, it)| translation.profile(index, it, report)).collect();
    let mut rules = RunRules { profiles, ..saved.clone() };
    if let Some(Err(error)) = saved.scatter.as_ref().map(|scatter| scatter_on(scatter, layout)) {
        rules.scatter.clone_from(&builder.scatter);
        let outcome =
            if rules.scatter.is_some() { "today's is used" } else { "there are no props" };
        let sentence = format!("The saved scatter doesn't suit the level ({error}), so {outcome}.");
        report.add(Adjusted::World, sentence);
    }
    rules
}

/// Gives today's id of each profile. Two that differed only in what the level has lost are now one.
fn add_profiles(
    world: &mut World,
    rules: &RunRules,
    report: &mut Report,
) -> Result<Vec<ProfileId>> {
    let ids = rules.profiles.iter().map(|it| world.add_profile(it)).collect::<Result<Vec<_>>>()?;
    for (saved, id) in ids.iter().enumerate().filter(|(saved, id)| id.index() != *saved) {
        report.add(Adjusted::World, format!("Profile {saved} is now profile {}.", id.index()));
    }
    Ok(ids)
}

/// Drops an edit that today's level can't take, such as one of a tile where there are no tiles.
fn restore_edits(
    navigator: &mut Navigator,
    saved: &[Edit],
    translation: &Translation<'_>,
    report: &mut Report,
) -> Result<()> {
    let is_misfit = |error: &Error| matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Limit);
    let edits = Vec::from_iter(saved.iter().map(|&edit| translation.edit(edit)));
    match navigator.edit_all(&edits) {
        Err(error) if is_misfit(&error) => {}
        other => return other,
    }
    for edit in edits {
        match navigator.edit(edit) {
            Err(error) if is_misfit(&error) => {
                let sentence = format!("The edit at {} was dropped: {error}.", edit.voxels.min());
                report.add(Adjusted::World, sentence);
            }
            other => other?,
        }
    }
    Ok(())
}

/// Drops an added prop whose asset is gone. One whose id no longer fits its place gets a new id.
fn restore_props(props: &mut Props, state: &PropState, report: &mut Report) -> Result<()> {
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
        report.add(Adjusted::Prop(id), sentence);
    }
    Ok(())
}

fn exact_state(contents: &SaveContents, report: &mut Report) -> Option<ExactState> {
    let part = contents.exact.as_ref().filter(|part| part.release == RELEASE)?;
    let note = |error: &serde_json::Error| {
        let sentence =
            format!("The agents' routes can't be read ({error}), so they are found again.");
        report.add(Adjusted::World, sentence);
    };
    serde_json::from_str(part.state.get()).inspect_err(note).ok()
}

/// A save of release 0.1 has its followers' ranges in cells.
fn with_ranges_in_world_units(contents: &SaveContents, cell: f64) -> Result<SaveContents> {
    let mut converted = contents.clone();
    for (handle, _) in contents.crowd.agents.iter().filter(|_| contents.level.is_none()) {
        if let Order::Follow(_, range) = &mut converted.crowd.agents.get_mut(handle, "agent")?.order
        {
            *range *= cell;
        }
    }
    Ok(converted)
}

fn restore_characters(world: &mut World, contents: &SaveContents) -> Result<()> {
    world.actors = Actors::new(contents.characters.clone(), world.navigator.mark);
    world.actors.agents.extend(contents.character_agents.iter().copied());
    world.crowd.set_paused(contents.characters.is_paused());
    world.actors.queue.set_next_sequence(contents.next_command_sequence)
}

/// Drops a watcher that is out of today's range.
fn restore_watchers(
    world: &mut World,
    contents: &SaveContents,
    translation: &Translation<'_>,
    report: &mut Report,
) -> Result<()> {
    for &(id, watch) in &contents.watchers {
        let watch = match watch {
            Watch::Camera(_) => watch,
            Watch::Ground(column) => Watch::Ground(translation.voxel_column(column)),
            Watch::Player(point) => Watch::Player(translation.point(point)),
            Watch::Focus(point, cells) => {
                let cells = (f64::from(cells) * translation.cell_ratio()).ceil() as u32;
                Watch::Focus(translation.point(point), cells)
            }
        };
        if let Err(error) = world.watchers.set(id.serial, watch, &world.navigator, &mut world.sight)
        {
            report
                .add(Adjusted::Watcher(id), format!("Watcher {} was dropped: {error}.", id.serial));
        }
    }
    world.watchers.next_serial = contents.next_watcher_serial;
    world.watchers.renew_interest(&world.navigator)
}
