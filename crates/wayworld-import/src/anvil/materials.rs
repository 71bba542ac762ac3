//! A material for every result that the rules and the shapes can give a block.
//!
//! Regions are read lazily, so the palette must be complete before any block is seen. It is filled
//! with every result for the game's blocks and for the names in the rules. For unknown blocks, it
//! has every combination of the wildcard rules, ignoring their colours.

use std::collections::{BTreeMap, BTreeSet};

use wayworld::Result;
use wayworld::terrain::{MaterialId, Palette};

use super::shapes::{Family, Shape, known_blocks};
use crate::MaterialRules;
use crate::rules::{Rule, Traits};

/// The most combinations of rules that are prepared for one block name.
const MAX_MIXTURES: usize = 256;

/// The combined result of the rules that match a block.
#[derive(Clone, Default)]
pub(super) struct Verdict {
    traits: Traits,
    /// The index of the most specific matching rule, which names the material.
    closest: usize,
}

impl Verdict {
    /// Applies the rule at index `at` on top of this verdict.
    pub(super) fn then(self, at: usize, rules: &[Rule]) -> Self {
        let closeness = |&at: &usize| {
            let Rule { name, state, .. } = &rules[at];
            (state.is_some(), !name.contains('*'), name != "*")
        };
        let closest = std::cmp::max_by_key(self.closest, at, closeness);
        Self { traits: self.traits.then(&rules[at].traits), closest }
    }

    /// The behaviour of a block's lower and upper half. `shape` fills in what the rules don't set.
    pub(super) fn behaviours(&self, shape: Shape) -> [Behaviour; 2] {
        let Traits { solid, opaque, walkable, climbable, ignored, .. } = self.traits;
        let is_solid = solid.unwrap_or(shape.top > shape.bottom && shape.panels == 0);
        shape.empty_quarters.map(|empty_quarters| Behaviour {
            is_ignored: ignored == Some(true),
            is_solid,
            is_opaque: opaque.unwrap_or(shape.is_opaque),
            is_walkable: walkable.unwrap_or(true),
            is_climbable: climbable.unwrap_or(false),
            panels: if solid.is_none() { shape.panels } else { 0 },
            empty_quarters: if is_solid { empty_quarters } else { 0 },
            kind: self.traits.kind_name(),
        })
    }
}

/// Every property of a material except its name and colour.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Behaviour {
    is_ignored: bool,
    pub is_solid: bool,
    is_opaque: bool,
    is_walkable: bool,
    pub is_climbable: bool,
    pub panels: u8,
    empty_quarters: u8,
    kind: String,
}

/// A material's name and colour.
type Look = (String, Option<[u8; 3]>);

#[derive(Debug, Default)]
pub(super) struct Materials(BTreeMap<Behaviour, BTreeMap<Look, MaterialId>>);

impl Materials {
    pub(super) fn new(rules: &MaterialRules, palette: &mut Palette) -> Result<Self> {
        let (mut materials, all) = (Self::default(), rules.all());
        let names = known_blocks().map(|(name, _)| name).chain(all.iter().map(|rule| &*rule.name));
        for name in BTreeSet::from_iter(names) {
            let shapes = Family::of(name)
                .map_or([Shape::CUBE].into(), |it| BTreeSet::from_iter(it.all_shapes()));
            let fitting = rules.fitting(name).into_iter().map(|at| (at, all[at].state.is_some()));
            for verdict in mixtures(fitting, all, true) {
                for behaviour in
                    BTreeSet::from_iter(shapes.iter().flat_map(|&it| verdict.behaviours(it)))
                {
                    materials.add(&verdict, behaviour, all, palette)?;
                }
            }
        }
        let shapes = BTreeSet::from_iter(known_blocks().flat_map(|(_, it)| it.all_shapes()));
        let patterns = (0..all.len()).filter(|&at| all[at].name.contains('*'));
        let patterns = patterns.map(|at| (at, all[at].name != "*" || all[at].state.is_some()));
        for verdict in mixtures(patterns, all, false) {
            for behaviour in shapes.iter().flat_map(|&shape| verdict.behaviours(shape)) {
                if !materials.0.contains_key(&behaviour) {
                    // A combination that doesn't fit in the palette is an error only if a block
                    // needs it.
                    _ = materials.add(&verdict, behaviour, all, palette);
                }
            }
        }
        Ok(materials)
    }

    fn add(
        &mut self,
        verdict: &Verdict,
        behaviour: Behaviour,
        rules: &[Rule],
        palette: &mut Palette,
    ) -> Result<()> {
        let look = look(verdict, rules);
        if self.0.get(&behaviour).is_some_and(|looks| looks.contains_key(&look)) {
            return Ok(());
        }
        let material = verdict.traits.material(palette, &look.0)?;
        let material = (material.with_solid(behaviour.is_solid).with_opaque(behaviour.is_opaque))
            .with_panels(std::array::from_fn(|side| behaviour.panels >> side & 1 == 1))
            .with_quarters(std::array::from_fn(|at| behaviour.empty_quarters >> at & 1 == 0));
        let id = if behaviour.is_ignored { MaterialId::AIR } else { palette.add(material)? };
        self.0.entry(behaviour).or_default().insert(look, id);
        Ok(())
    }

    /// The material for a verdict, or else the first one with the same behaviour.
    pub(super) fn get(
        &self,
        verdict: &Verdict,
        behaviour: &Behaviour,
        rules: &[Rule],
    ) -> Option<MaterialId> {
        let looks = self.0.get(behaviour)?;
        looks.get(&look(verdict, rules)).or_else(|| looks.values().next()).copied()
    }
}

fn look(verdict: &Verdict, rules: &[Rule]) -> Look {
    let name = match &rules[verdict.closest] {
        Rule { name, state: Some((key, value)), .. } => format!("{name}[{key}={value}]"),
        Rule { name, .. } => name.clone(),
    };
    (name, verdict.traits.color)
}

/// The distinct verdicts that some rules can give. `fitting` has each rule's index, and whether the
/// rule is optional: it applies to some blocks and not to others.
fn mixtures(
    fitting: impl Iterator<Item = (usize, bool)>,
    rules: &[Rule],
    has_looks: bool,
) -> Vec<Verdict> {
    let mut verdicts = vec![Verdict::default()];
    for (at, is_optional) in fitting {
        let mut ruled = Vec::from_iter(verdicts.iter().map(|it| it.clone().then(at, rules)));
        if !has_looks {
            ruled
                .iter_mut()
                .for_each(|it| (it.traits.color, it.closest) = (rules[0].traits.color, 0));
        }
        if !is_optional {
            verdicts.clear();
        }
        for verdict in ruled {
            let is_same =
                |it: &Verdict| it.closest == verdict.closest && it.traits == verdict.traits;
            if verdicts.len() < MAX_MIXTURES && !verdicts.iter().any(is_same) {
                verdicts.push(verdict);
            }
        }
    }
    verdicts
}
