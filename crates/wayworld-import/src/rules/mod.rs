//! A table that says what a level's blocks, materials, nodes, layers or colours are.
//! Its syntax is Wayworld's own, so no other crate reads it.
// Each format uses a part of the table, and any of them may be turned off.
#![cfg_attr(not(feature = "default"), allow(dead_code, unused_imports))]

mod traits;
mod words;

use std::collections::BTreeMap;
use std::path::Path;

use wayworld::Result;

pub(crate) use self::traits::{Traits, color};
pub(crate) use self::words::{has_word, words};
use crate::input::{check_memory, invalid, limit, parse_file};
use crate::text;

const MAX_NAMES: usize = 60_000;
const MAX_PATTERNS: usize = 2_000;

/// Rules that give traits to names, one a line: `NAME, NAME = TRAIT TRAIT`.
///
/// Letter case is ignored and `*` stands for any text. Where several rules fit a name, each
/// trait comes from the last that sets it.
///
/// | Trait | Meaning |
/// |---|---|
/// | `solid`, `passable` | Whether it stops bodies |
/// | `opaque`, `clear` | Whether it stops sight |
/// | `walkable`, `blocked` | Whether one can stand on it |
/// | `climbable`, `unclimbable` | Whether it is a ladder, a vine or scaffolding |
/// | `ground`, `water`, `road` | The layer that its top is on |
/// | `cost N` | The multiplier of steps on it |
/// | `#rrggbb` | Its colour |
/// | `door`, `fixed` | Whether it is a door |
/// | `open`, `closed`, `key NAME` | How a door starts |
/// | `ignore` | Leaves it out of the level |
///
/// A cost is from 0.125 to 250. In a mesh or a Tiled map, what is passable is left out. A door with
/// a key is locked unless it is `open`. Kinds of terrain are named after their traits, as `water`,
/// `cost3` and `road cost0.5` are. A level has at most 256 of those, and 65,536 materials.
///
/// ```
/// use wayworld_import::{ImportOptions, MaterialRules};
///
/// let rules = MaterialRules::parse("*_leaves = opaque\nmud, soul_sand = cost 3")?;
/// let options = ImportOptions::default().with_rules(rules);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialRules {
    rules: Vec<Rule>,
    /// The indices of the rules without a `*`, by name.
    exact: BTreeMap<String, Vec<usize>>,
    /// The indices of the rules with a `*`.
    patterns: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rule {
    /// In lower case.
    pub name: String,
    /// From `name[key=value]`: the state that a Minecraft block must be in.
    pub state: Option<(String, String)>,
    pub traits: Traits,
}

impl MaterialRules {
    /// Reads rules. A line that starts with `#` is a comment, unless a colour follows.
    ///
    /// # Errors
    /// A line is not a rule, or there are over 60,000 names or 2,000 with a `*`.
    pub fn parse(text: &str) -> Result<Self> {
        // Each line is copied in lower case, and each name twice more.
        check_memory(text.len().saturating_mul(3))?;
        let mut rules = Self::default();
        for (number, line) in text::lines(text) {
            let line = line.trim_start().to_lowercase();
            if !line.starts_with('#') || line.get(..7).and_then(color).is_some() {
                rules.add_line(&line).map_err(|e| e.within(format_args!("line {number}")))?;
            }
        }
        Ok(rules)
    }

    /// Reads a file through [`parse`](Self::parse).
    ///
    /// # Errors
    /// As that, or it is empty or cannot be read. The message names the file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        parse_file(path.as_ref(), |bytes| match text::decode(bytes)? {
            text if text.is_empty() => Err(invalid("the file is empty")),
            text => Self::parse(&text),
        })
    }

    /// These rules, and after them `later` ones, which win.
    ///
    /// # Errors
    /// Together they are past the limits of [`parse`](Self::parse).
    pub fn then(mut self, later: &Self) -> Result<Self> {
        later.rules.iter().try_for_each(|rule| self.add(rule.clone())).map(|()| self)
    }

    pub(crate) fn all(&self) -> &[Rule] {
        &self.rules
    }

    /// The indices of the rules that match a lower-case name, in order, ignoring block states.
    pub(crate) fn fitting(&self, name: &str) -> Vec<usize> {
        let patterns = self.patterns.iter().filter(|&&at| fits(&self.rules[at].name, name));
        let mut found: Vec<_> =
            self.exact.get(name).into_iter().flatten().chain(patterns).copied().collect();
        found.sort_unstable();
        found
    }

    /// The combined traits of the rules that match a name and a block state.
    pub(crate) fn traits(&self, name: &str, state: Option<&(String, String)>) -> Traits {
        self.traits_at(&self.fitting(&name.to_lowercase()), state)
    }

    /// The combined traits of the rules at `positions`, which are sorted indices.
    pub(crate) fn traits_at(
        &self,
        positions: &[usize],
        state: Option<&(String, String)>,
    ) -> Traits {
        let rules = positions.iter().map(|&at| &self.rules[at]);
        rules
            .filter(|rule| rule.state.is_none() || rule.state.as_ref() == state)
            .fold(Traits::default(), |traits, rule| traits.then(&rule.traits))
    }

    fn add_line(&mut self, line: &str) -> Result<()> {
        let advice = || invalid("write a rule as NAME = TRAITS, such as `mud = cost 3`");
        let mut is_in_state = false;
        let ends_names = |c: char| {
            is_in_state = c == '[' || is_in_state && c != ']';
            c == '=' && !is_in_state
        };
        let equals = line.find(ends_names).ok_or_else(advice)?;
        let traits = Traits::parse(&line[equals + 1..])?;
        for name in line[..equals].split(',').map(str::trim) {
            let with_state = name.strip_suffix(']').and_then(|name| name.split_once('['));
            let (name, state) = match with_state.map(|(n, state)| (n, state.split_once('='))) {
                Some((name, Some((k, v)))) => (name, Some((k.trim().into(), v.trim().into()))),
                _ if name.contains('=') => {
                    return Err(invalid("a name has one [key=value] at most"));
                }
                _ => (name, None),
            };
            let name = name.strip_prefix("minecraft:").unwrap_or(name);
            if name.is_empty() {
                return Err(advice());
            }
            self.add(Rule { name: name.into(), state, traits: traits.clone() })?;
        }
        Ok(())
    }

    fn add(&mut self, rule: Rule) -> Result<()> {
        let same = match rule.name.contains('*') {
            true => &mut self.patterns,
            false => self.exact.entry(rule.name.clone()).or_default(),
        };
        if self.rules.len() == MAX_NAMES || same.len() == MAX_PATTERNS {
            return Err(limit(format!(
                "rules have at most {MAX_NAMES} names, and {MAX_PATTERNS} that repeat or have a `*`"
            )));
        }
        same.push(self.rules.len());
        self.rules.push(rule);
        Ok(())
    }
}

/// Whether a name matches a pattern that has a `*`.
fn fits(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let (first, last) = (parts.next().unwrap_or_default(), parts.next_back().unwrap_or_default());
    let middle = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.and_then(|m| parts.try_fold(m, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}
