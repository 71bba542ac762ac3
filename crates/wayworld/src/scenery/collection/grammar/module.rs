//! Entries as the modules of a grammar.

use std::array::from_fn;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::parse::is_symbol_char;
use crate::scenery::collection::compile::Next;
use crate::scenery::collection::{Bounds, Library, Pick, Transform, check_numbers};
use crate::{Error, Result};

const MIN_SIZE: f64 = 1e-6;

/// Where a module's length comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ModuleSize {
    /// Its bounds along X.
    #[default]
    X,
    /// Its bounds along Y, which is then laid along the line.
    Y,
    /// Its bounds along Z, likewise.
    Z,
    /// The shortest side of its bounds.
    Min,
    /// The longest.
    Max,
    /// The mean of the three.
    Average,
    /// This length.
    Length(f64),
}

/// How an entry takes part in rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Module {
    symbol: String,
    size: ModuleSize,
    flexible: bool,
    color: [u8; 3],
}

impl Module {
    /// A fixed module as long as its bounds along X. Entries that share a symbol are chosen
    /// among by weight.
    pub fn new(symbol: impl Into<String>) -> Self {
        Self { symbol: symbol.into(), size: ModuleSize::X, flexible: false, color: [255; 3] }
    }

    /// Sets where its length comes from.
    #[must_use]
    pub fn with_size(self, size: ModuleSize) -> Self {
        Self { size, ..self }
    }

    /// Lets it stretch to take up what is left over.
    #[must_use]
    pub fn with_flexible(self, flexible: bool) -> Self {
        Self { flexible, ..self }
    }

    /// Sets the colour that tools draw it in.
    #[must_use]
    pub fn with_color(self, color: [u8; 3]) -> Self {
        Self { color, ..self }
    }

    pub(in crate::scenery::collection) fn validate(&self) -> Result<()> {
        if self.symbol.is_empty() || !self.symbol.chars().all(is_symbol_char) {
            let symbol = &self.symbol;
            return Err(Error::invalid(format!(
                "symbol {symbol:?} is not letters, digits, _ and -"
            )));
        }
        let ModuleSize::Length(length) = self.size else { return Ok(()) };
        check_numbers("the module's length", &[length])
    }

    fn length(&self, bounds: Option<Bounds>) -> Result<f64> {
        let length = match (self.size, bounds.map(|bounds| bounds.size())) {
            (ModuleSize::Length(length), _) => length,
            (_, None) => return Err(Error::invalid("a module needs bounds or a length")),
            (ModuleSize::X, Some([x, _, _])) => x,
            (ModuleSize::Y, Some([_, y, _])) => y,
            (ModuleSize::Z, Some([_, _, z])) => z,
            (ModuleSize::Min, Some([x, y, z])) => x.min(y).min(z),
            (ModuleSize::Max, Some([x, y, z])) => x.max(y).max(z),
            (ModuleSize::Average, Some([x, y, z])) => (x + y + z) / 3.0,
        };
        match length >= MIN_SIZE {
            true => Ok(length),
            false => Err(Error::invalid(format!("the module's length is {length}, not above 0"))),
        }
    }
}

/// A module as it is exported.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModuleInfo {
    /// What rules call it.
    pub symbol: String,
    /// Its length before it is stretched.
    pub size: f64,
    /// Whether it may be stretched.
    pub flexible: bool,
    /// The colour that tools draw it in.
    pub color: [u8; 3],
    /// Its entry's weight.
    pub weight: u64,
    /// Its entry, which may be a subcollection or a gap.
    pub pick: Pick,
    /// The asset's own axis that lies along the line.
    axis: usize,
}

impl ModuleInfo {
    /// What lays an asset along X with its middle at the origin.
    pub(super) fn laid(&self, bounds: Option<Bounds>, stretch: f64) -> Transform {
        let middle = bounds.map_or(0.0, |bounds| bounds.center()[self.axis]);
        let degrees = [[0.0; 3], [0.0, 0.0, -90.0], [0.0, 90.0, 0.0]][self.axis];
        Transform::at([-middle * stretch, 0.0, 0.0])
            .with_degrees(degrees)
            .with_scale(from_fn(|axis| if axis == self.axis { stretch } else { 1.0 }))
    }
}

impl Library {
    /// The modules of a collection. A subcollection with a symbol is one module, as large as all
    /// its assets together; one without gives its own modules.
    ///
    /// # Errors
    /// There is no such collection, it has nothing to pick, or a module has no length.
    pub fn modules(&self, collection: &str) -> Result<Vec<ModuleInfo>> {
        let mut modules = Vec::new();
        self.export(self.root(collection)?, &mut BTreeSet::new(), &mut modules)?;
        Ok(modules)
    }

    fn export(
        &self,
        index: u16,
        seen: &mut BTreeSet<u16>,
        modules: &mut Vec<ModuleInfo>,
    ) -> Result<()> {
        let (source, compiled) = (self.source(index), self.compiled(index));
        for raw in compiled.main.members() {
            let entry = &source.entries[usize::from(raw)];
            let child = match compiled.next[usize::from(raw)] {
                Next::Collection(child) => Some(child),
                _ => None,
            };
            if let Some(module) = &entry.module {
                let size = module.length(entry.bounds.or_else(|| self.bounds_under(child?)));
                modules.push(ModuleInfo {
                    symbol: module.symbol.clone(),
                    size: size.map_err(|error| error.within(source.entry_subject(raw.into())))?,
                    flexible: module.flexible,
                    color: module.color,
                    weight: entry.weight,
                    pick: Pick::new(self, index, raw),
                    axis: [ModuleSize::Y, ModuleSize::Z]
                        .iter()
                        .position(|&size| size == module.size)
                        .map_or(0, |at| at + 1),
                });
            } else if let Some(child) = child.filter(|&child| seen.insert(child)) {
                self.export(child, seen, modules)?;
            }
        }
        Ok(())
    }

    fn bounds_under(&self, index: u16) -> Option<Bounds> {
        let assets = self.assets_from(index).into_iter();
        assets.filter_map(|pick| self.own(pick).entry().bounds).reduce(Bounds::union)
    }
}
