//! Derives a shape's traits from node and material names, and keeps notes of what they changed.

use std::collections::BTreeSet;

use wayworld::Result;

use super::colliders::Role;
use crate::MaterialRules;
use crate::rules::Traits;

/// Notes are stored in a pack's manifest, so their number is limited.
const MAX_NOTES: usize = 10_000;

/// The traits that a node gets from its own and its ancestors' names. Each of its shapes adds those
/// of its material's name.
#[derive(Clone, Default)]
pub(super) struct Inherited {
    by_words: Traits,
    /// The indices of the rules that match any of the names, in order.
    rules: Vec<usize>,
    /// The outermost node that is a door.
    pub door: Option<usize>,
    /// The innermost node that has a name.
    pub named: Option<usize>,
}

impl Inherited {
    /// The traits of a child node. `plain_name` is its name without an engine's prefix or suffix.
    pub(super) fn child(
        &self,
        node: usize,
        [name, plain_name]: [&str; 2],
        rules: &MaterialRules,
    ) -> Result<Self> {
        let named = if name.is_empty() { self.named } else { Some(node) };
        let inner = self.under(&Traits::of_node(plain_name)?, &[name, plain_name], node, rules);
        Ok(Self { named, ..inner })
    }

    /// The traits of one of this node's shapes, given its material's name.
    pub(super) fn shape(&self, node: usize, material: &str, rules: &MaterialRules) -> Result<Self> {
        let mut said = Traits::of_material(material)?;
        // Materials are shared, so the node's name decides whether it is a door or a wall.
        said.door = self.by_words.door.or(said.door);
        Ok(self.under(&said, &[material], node, rules))
    }

    fn under(&self, said: &Traits, names: &[&str], node: usize, rules: &MaterialRules) -> Self {
        let mut inner = Self { by_words: self.by_words.clone().then(said), ..self.clone() };
        inner.rules.extend(names.iter().flat_map(|name| rules.fitting(&name.to_lowercase())));
        inner.rules.sort_unstable();
        inner.rules.dedup();
        inner.door = self.door.or(Some(node)).filter(|_| inner.traits(rules).door == Some(true));
        inner
    }

    pub(super) fn traits(&self, rules: &MaterialRules) -> Traits {
        let traits = self.by_words.clone().then(&rules.traits_at(&self.rules, None));
        let [door, climbable] = [traits.door, traits.climbable].map(|it| it.filter(|&is| is));
        Traits { door, climbable, ..traits }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.rules) + self.by_words.heap_bytes()
    }
}

/// A line for each node that a name took out or changed.
#[derive(Default)]
pub(super) struct Notes {
    lines: BTreeSet<String>,
    unlisted: usize,
}

impl Notes {
    /// Pass `material` only if the material's name changed the shape's traits.
    pub(super) fn add(&mut self, node: &str, material: Option<&str>, effect: &str) {
        let line = match (node, material) {
            _ if effect.is_empty() => return,
            ("", material) => format!("material `{:.100}`: {effect}", material.unwrap_or_default()),
            (_, Some(material)) => format!("`{node:.100}`, material `{material:.100}`: {effect}"),
            (_, None) => format!("`{node:.100}`: {effect}"),
        };
        let line = line.replace(char::is_control, " ");
        if self.lines.len() < MAX_NOTES {
            self.lines.insert(line);
        } else if !self.lines.contains(&line) {
            self.unlisted += 1;
        }
    }

    /// The notes about omitted shapes come first, since they matter most.
    pub(super) fn into_lines(self) -> impl Iterator<Item = String> {
        let more = (self.unlisted > 0).then(|| format!("and {} more shapes", self.unlisted));
        let mut lines = Vec::from_iter(self.lines);
        lines.sort_by_key(|line| !line.contains("`: left out"));
        lines.into_iter().chain(more)
    }
}

/// Why a shape is left out of the level, or `None` if it is kept.
pub(super) fn why_left_out(role: Role, traits: &Traits) -> Option<&'static str> {
    match role {
        // A `solid` rule keeps the shape, whatever its name says.
        _ if traits.solid == Some(true) && traits.ignored == Some(false) => None,
        Role::Replaced => Some("left out for its collider"),
        Role::Removed | Role::NotSolid => Some("left out"),
        _ => (traits.ignored == Some(true) || traits.solid == Some(false)).then_some("left out"),
    }
}
