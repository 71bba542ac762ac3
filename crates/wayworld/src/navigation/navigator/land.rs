//! The loaded regions with their tables, and the commit step's work on them.

mod props;
mod repair;
mod seals;
mod surveys;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, Weak};

pub(super) use self::seals::Seals;
use self::surveys::Surveys;
use super::NavigatorSettings;
use super::load::{Load, Loaded, apply_records, whole};
use super::origin::Origin;
use super::outlines::Outlines;
use crate::base::space::{Mark, RegionKey};
use crate::navigation::edited_terrain::EditedTerrain;
use crate::navigation::graph::{
    Change, ChangeKind, Fixtures, Live, Region, STACKS, Volume, WORD_MARGIN, derive_words,
};
use crate::navigation::search::{Profile, ProfileId, View};
use crate::navigation::tables::{RegionTables, Rules, Tables, Workshop};
use crate::scenery::scatter::Standing;
use crate::stream::{LoadJob, Owner};
use crate::{Error, Result};

const MAX_PROFILES: usize = 256;

pub(super) struct Resident {
    pub slot: u16,
    pub graph: Arc<Region>,
    /// For each stack, the generation that its node ids carry.
    pub generations: Vec<u32>,
    seals: Seals,
    /// What its nodes and tables take, once that has been asked.
    pub bytes: OnceLock<u64>,
}

pub(super) struct Land {
    pub view: View,
    pub origin: Origin,
    pub terrain: EditedTerrain,
    pub outlines: Outlines,
    pub residents: BTreeMap<RegionKey, Resident>,
    /// For each slot, its region if it has one, and the first generation that is unused.
    pub slots: Vec<(Option<RegionKey>, u32)>,
    /// Graphs from before an edit that pinned views still search. Blocks reach them too.
    retired: Vec<Weak<Region>>,
    /// For each load under way, what has changed since it began.
    pub backlogs: BTreeMap<RegionKey, Vec<Change>>,
    /// For each loaded region, the changes that it has yet to be repaired for.
    unrepaired: BTreeMap<RegionKey, Vec<Change>>,
    /// Regions that edits have called into being since the last commit.
    pub created: Vec<RegionKey>,
    /// Regions whose tables could not be built, to be unloaded.
    pub broken: Vec<(RegionKey, Error)>,
    /// The props that block, and for each region the chunks whose seals are out of date.
    props: Option<Arc<Standing>>,
    stale_seals: BTreeMap<RegionKey, Vec<Volume>>,
    /// For each profile, the landmarks being measured.
    surveys: Vec<Surveys>,
    pub landmark_budget: u64,
    /// What may be spent on them before the next commit.
    pub landmark_allowance: u64,
    workshop: Workshop,
}

impl Land {
    pub(super) fn new(origin: Origin, settings: &NavigatorSettings) -> Result<Self> {
        let (shortcuts, edition) = Default::default();
        let mark = settings.mark.unwrap_or_else(Mark::fresh);
        let layout = Arc::clone(&origin.layout);
        let mut land = Self {
            view: View {
                layout,
                tables: Vec::new(),
                mark,
                fixtures: Arc::new(Fixtures::new(mark)),
                live: Arc::new(Live::new(mark)),
                repaired: 0,
                shortcuts,
                edition,
            },
            terrain: EditedTerrain::new(Arc::clone(&origin.terrain)),
            outlines: Outlines::new(origin.pack.clone(), settings.outline_budget),
            origin,
            residents: BTreeMap::new(),
            slots: Vec::new(),
            retired: Vec::new(),
            backlogs: BTreeMap::new(),
            unrepaired: BTreeMap::new(),
            created: Vec::new(),
            broken: Vec::new(),
            props: None,
            stale_seals: BTreeMap::new(),
            surveys: Vec::new(),
            landmark_budget: settings.landmark_budget,
            landmark_allowance: 0,
            workshop: Workshop::default(),
        };
        land.add_profile(&settings.profile)?;
        Ok(land)
    }

    pub(super) fn add_profile(&mut self, profile: &Profile) -> Result<ProfileId> {
        let rules = Rules::new(profile, &self.view.layout)?;
        if let Some(known) = self.view.tables.iter().position(|tables| *tables.rules == rules) {
            return Ok(ProfileId::new(known as u8, self.view.mark));
        }
        if self.view.tables.len() == MAX_PROFILES {
            return Err(Error::limit(format!("a world has at most {MAX_PROFILES} profiles")));
        }
        let residents: Vec<_> = self.residents.values().collect();
        let built = crate::base::parallel::map(&residents, |resident| {
            build(&self.view, &resident.graph, &resident.seals, &rules)
        });
        let is_baked = rules == Rules::new(&Profile::new(profile.body()), &self.view.layout)?;
        let mut tables = Tables::new(Arc::new(rules), Arc::clone(&self.origin.catalog));
        for (resident, built) in residents.into_iter().zip(built) {
            tables.insert(resident.slot, built?);
        }
        tables.relabel();
        self.view.tables.push(tables);
        self.surveys.push(Surveys::default());
        self.forget_sizes();
        self.outlines.add_profile(is_baked.then_some(profile.body().index()));
        self.view.list_shortcuts();
        Ok(ProfileId::new((self.view.tables.len() - 1) as u8, self.view.mark))
    }

    pub(super) fn load(&mut self, key: RegionKey) -> Load {
        self.backlogs.insert(key, Vec::new());
        self.stale_seals.remove(&key);
        Load {
            key,
            origin: self.origin.clone(),
            terrain: self.terrain.clone(),
            fixtures: Arc::clone(&self.view.fixtures),
            live: Arc::clone(&self.view.live),
            props: self.props.clone(),
            rules: self.view.tables.iter().map(|tables| Arc::clone(&tables.rules)).collect(),
        }
    }

    /// The regions whose nodes or ghosts a change in `volume` can bear on, loaded or not.
    pub(super) fn regions_near(&self, volume: Volume) -> impl Iterator<Item = RegionKey> + use<> {
        volume.grown(2 * WORD_MARGIN, 2 * self.view.layout.reach()).regions(&self.view.layout.grid)
    }

    /// Brings the words around a changed record up to date, and notes it for the next commit.
    pub(super) fn write(&self, change: Change) {
        let View { fixtures, live, .. } = &self.view;
        let derive = |graph: &Region| {
            let seals = self.residents.get(&graph.key).map(|resident| &resident.seals);
            let seal = |place| seals.is_some_and(|seals| seals.contains(place));
            graph
                .bodies
                .iter()
                .for_each(|body| derive_words(body, change.volume, fixtures, live, &seal))
        };
        if matches!(change.kind, ChangeKind::Records | ChangeKind::Links) {
            self.regions_near(change.volume)
                .filter_map(|key| self.residents.get(&key))
                .for_each(|r| derive(&r.graph));
            self.retired.iter().filter_map(Weak::upgrade).for_each(|graph| derive(&graph));
        }
        live.record(change);
    }

    fn remove(&mut self, key: RegionKey) -> Option<(Resident, Vec<Option<Arc<RegionTables>>>)> {
        let resident = self.residents.remove(&key)?;
        let unused = resident.generations.iter().max().map_or(0, |newest| newest.wrapping_add(1));
        self.slots[usize::from(resident.slot)] = (None, unused);
        self.unrepaired.remove(&key);
        self.view.live.touch(Volume::of_region(&self.view.layout.grid, key));
        let tables: Vec<_> = self.view.tables.iter_mut().map(|tables| tables.remove(key)).collect();
        Some((resident, tables))
    }
}

/// Builds a loaded region's tables for one more profile.
fn build(view: &View, graph: &Region, seals: &Seals, rules: &Rules) -> Result<RegionTables> {
    let records = apply_records(graph, whole(graph), &view.fixtures, &view.live, seals);
    RegionTables::build(
        &graph.bodies[rules.body],
        rules,
        &view.fixtures,
        &records,
        &mut Workshop::default(),
    )
}

impl Owner<RegionKey, Loaded> for Land {
    fn job(&mut self, key: RegionKey) -> LoadJob<Loaded> {
        let load = self.load(key);
        LoadJob { file: self.origin.file(key), run: Box::new(move |fetched| load.run(fetched)) }
    }

    fn install(
        &mut self,
        key: RegionKey,
        slot: usize,
        Loaded { graph, seals, mut tables }: Loaded,
    ) {
        let backlog = self.backlogs.remove(&key).unwrap_or_default();
        for change in backlog
            .iter()
            .filter(|change| matches!(change.kind, ChangeKind::Records | ChangeKind::Links))
        {
            graph.bodies.iter().for_each(|body| {
                derive_words(body, change.volume, &self.view.fixtures, &self.view.live, &|place| {
                    seals.contains(place)
                })
            });
        }
        for late in &self.view.tables[tables.len()..] {
            match build(&self.view, &graph, &seals, &late.rules) {
                Ok(built) => tables.push(built),
                Err(error) => return self.broken.push((key, error)),
            }
        }
        self.view
            .tables
            .iter_mut()
            .zip(tables)
            .for_each(|(all, built)| all.insert(slot as u16, built));
        self.slots.resize(self.slots.len().max(slot + 1), (None, 0));
        self.slots[slot].0 = Some(key);
        let generations = vec![self.slots[slot].1; STACKS];
        self.residents.insert(
            key,
            Resident {
                slot: slot as u16,
                graph: Arc::new(graph),
                generations,
                seals,
                bytes: OnceLock::new(),
            },
        );
        if !backlog.is_empty() {
            self.unrepaired.insert(key, backlog);
        }
    }

    fn evict(&mut self, key: RegionKey, _slot: usize) -> Option<Box<dyn Send>> {
        let (resident, tables) = self.remove(key)?;
        let keep = |(profile, tables): (usize, &Option<_>)| {
            self.outlines.keep(profile, Arc::clone(tables.as_ref()?))
        };
        let outlines: Vec<_> = tables.iter().enumerate().filter_map(keep).collect();
        Some(Box::new((resident, tables, outlines)))
    }

    /// A region stays until the edits and records of this commit have reached it.
    fn is_locked(&self, key: RegionKey) -> bool {
        self.unrepaired.contains_key(&key)
    }
}
