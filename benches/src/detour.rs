//! Detour's paths between points, at the settings that make them quickest.
//!
//! Eleven settings are tried on each level: one solo mesh or tiles of 64, 128, 256 or 512 cells,
//! each with watershed and with monotone regions and with long walls left whole, and then the best
//! of those with its walls split at 12 m. Detour's node pool is sized to the queries, and it looks
//! for a point's polygon only one cell to each side.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;

use crate::external::{Program, Run, cache_folder, write_rows};
use crate::levels::is_tuning;
use crate::section::Outcome;

/// The pairs on which settings are compared.
const TRIAL_PAIRS: usize = 150;
/// A setting that loses more pairs than this has broken the level, and doesn't count.
const MAX_LOST_SHARE: f64 = 0.1;

/// Two points in world units.
pub(crate) type Pair = [[f64; 3]; 2];

/// How Recast cuts a level into polygons.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Tiling {
    /// The side of a tile, or 0 for one solo mesh.
    cells: u32,
    is_watershed: bool,
    /// Whether long walls are cut into several edges.
    splits_walls: bool,
}

impl Tiling {
    /// What Recast's demo starts with.
    pub(crate) const SOLO: Self = Self { cells: 0, is_watershed: true, splits_walls: true };
    const SIDES: [u32; 5] = [64, 128, 256, 512, 0];

    /// The tiling that is displayed as `text`.
    fn parse(text: &str) -> Option<Self> {
        let of_side = |cells| {
            [[true, true], [true, false], [false, true], [false, false]]
                .map(|[is_watershed, splits_walls]| Self { cells, is_watershed, splits_walls })
        };
        Self::SIDES.into_iter().flat_map(of_side).find(|tiling| tiling.to_string() == text)
    }

    fn words(self) -> [String; 3] {
        [
            self.cells.to_string(),
            if self.is_watershed { "watershed" } else { "monotone" }.into(),
            if self.splits_walls { "split" } else { "whole" }.into(),
        ]
    }
}

impl fmt::Display for Tiling {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [cells, partition, walls] = self.words();
        let tiles = if self.cells == 0 { "solo" } else { &cells };
        write!(formatter, "{tiles}, {partition}, {walls}")
    }
}

/// A program that prints what `detour/query.h` does, and its first arguments, which give a level.
pub(crate) struct Detour<'a> {
    pub program: &'a Program,
    pub level: Vec<OsString>,
}

impl Detour<'_> {
    /// Bakes, and times the first `wanted` pairs that have a path. `polygons` is a file to which a
    /// solo mesh is written.
    pub(crate) fn run(
        &self,
        tiling: Tiling,
        pairs: &[Pair],
        wanted: usize,
        polygons: Option<&Path>,
    ) -> Outcome<Run> {
        let file = write_rows(pairs.iter().map(|pair| pair.as_flattened()))?;
        let mut arguments = self.level.clone();
        arguments.extend([file.path().into(), wanted.to_string().into()]);
        arguments.extend(tiling.words().map(OsString::from));
        arguments.extend(polygons.map(OsString::from));
        self.program.answers(arguments)
    }

    /// The quickest tiling. While tuning, it is remembered under the level's name.
    pub(crate) fn best_tiling(&self, name: &str, pairs: &[Pair]) -> Outcome<Tiling> {
        if !is_tuning() {
            return self.try_tilings(pairs);
        }
        let file = cache_folder()?.join(format!("{name}.tiling"));
        let known = std::fs::read_to_string(&file).ok().and_then(|text| Tiling::parse(&text));
        let tiling = known.map_or_else(|| self.try_tilings(pairs), Ok)?;
        std::fs::write(file, tiling.to_string())?;
        Ok(tiling)
    }

    /// Tries every size of tile with both partitions, and then the quickest with its walls split.
    /// Once tiles have grown too large for Recast to build, larger ones are not tried.
    fn try_tilings(&self, pairs: &[Pair]) -> Outcome<Tiling> {
        let pairs = &pairs[..pairs.len().min(TRIAL_PAIRS)];
        let try_out = |tiling| Some((tiling, self.run(tiling, pairs, pairs.len(), None).ok()?));
        let of_partition = |is_watershed| {
            let tilings =
                Tiling::SIDES.map(|cells| Tiling { cells, is_watershed, splits_walls: false });
            tilings.into_iter().map(try_out).skip_while(Option::is_none).map_while(|trial| trial)
        };
        let mut trials: Vec<_> = [true, false].into_iter().flat_map(of_partition).collect();
        trials.extend(try_out(Tiling { splits_walls: true, ..quickest(&trials)? }));
        quickest(&trials)
    }
}

fn quickest(trials: &[(Tiling, Run)]) -> Outcome<Tiling> {
    let most = trials.iter().map(|(_, run)| run.answers.len()).max().unwrap_or(0) as f64;
    let is_whole = |run: &Run| run.answers.len() as f64 > most * (1.0 - MAX_LOST_SHARE);
    let whole = trials.iter().filter(|(_, run)| is_whole(run));
    let best = whole.min_by(|(_, a), (_, b)| a.mean_time().total_cmp(&b.mean_time()));
    Ok(best.ok_or("Detour finds no path at any setting")?.0)
}
