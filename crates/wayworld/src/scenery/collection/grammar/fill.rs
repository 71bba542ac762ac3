//! Chooses the modules with which a pattern fills a length.
//!
//! The pattern's shortest form is reserved first, and the rest of the length is spare. A choice or
//! a further repeat is paid for from the spare length, so the mandatory parts always fit. Open
//! repeats (`*` and `+`) take turns to grow. Each collects its modules in a list of its own, which
//! is spliced into its place at the end.

use std::collections::VecDeque;

use super::ModuleInfo;
use super::parse::{Pattern, PatternKind};
use crate::scenery::collection::random::{Purpose, RandomBits};
use crate::{Error, Result};

/// The most modules and repeats in one length.
const MAX_PARTS: usize = 1 << 16;
/// The fraction by which modules may overrun a length, which forgives rounding in their sum.
const TOLERANCE: f64 = 1e-9;

enum ListItem {
    Module(usize),
    /// The place of an open repeat, with the index of its list.
    List(usize),
}

struct Filler<'a> {
    /// The first is the whole pattern's, and each other is an open repeat's.
    lists: Vec<Vec<ListItem>>,
    /// The body and the list of each open repeat that may still grow.
    growing: VecDeque<(&'a Pattern, usize)>,
    spare_length: f64,
    random: RandomBits,
    choices_made: u64,
    part_count: usize,
}

/// What is left of a length after a pattern's shortest form; negative if that doesn't fit.
pub(super) fn spare_length(pattern: &Pattern, length: f64) -> f64 {
    length * (1.0 + TOLERANCE) - pattern.min_length
}

/// The modules in order, each with the factor by which it is stretched.
pub(super) fn fill<'a>(
    pattern: &Pattern,
    modules: &'a [ModuleInfo],
    length: f64,
    random: RandomBits,
) -> Result<Vec<(&'a ModuleInfo, f64)>> {
    let spare_length = spare_length(pattern, length);
    if spare_length < 0.0 {
        let cause = format!("the rule needs a length of {}, and has {length}", pattern.min_length);
        return Err(Error::invalid(cause));
    }
    let (lists, growing) = (vec![Vec::new()], VecDeque::new());
    let mut filler =
        Filler { lists, growing, spare_length, random, choices_made: 0, part_count: 0 };
    filler.expand(pattern, 0)?;
    while let Some((body, list)) = filler.growing.pop_front() {
        if body.min_length <= filler.spare_length {
            filler.spare_length -= body.min_length;
            filler.expand(body, list)?;
            filler.growing.push_back((body, list));
        }
    }
    let mut laid = Vec::new();
    filler.visit_modules(0, &mut |index| laid.push(&modules[index]));
    let total_size = |flexible: bool| -> f64 {
        laid.iter().filter(|module| module.flexible == flexible).map(|module| module.size).sum()
    };
    let stretch = (length - total_size(false)) / total_size(true);
    Ok(laid.iter().map(|&module| (module, if module.flexible { stretch } else { 1.0 })).collect())
}

impl<'a> Filler<'a> {
    /// Adds a pattern to a list. The pattern's shortest form must have been reserved.
    fn expand(&mut self, pattern: &'a Pattern, list: usize) -> Result<()> {
        let room = self.spare_length + pattern.min_length;
        let chosen = match &pattern.kind {
            PatternKind::Module(index) => {
                self.lists[list].push(ListItem::Module(*index));
                return self.count_part();
            }
            PatternKind::Sequence(parts) => {
                return parts.iter().try_for_each(|part| self.expand(part, list));
            }
            PatternKind::Repeat { body, times, is_open } => {
                (0..*times).try_for_each(|_| self.expand(body, list))?;
                if *is_open {
                    let own = self.lists.len();
                    self.lists.push(Vec::new());
                    self.lists[list].push(ListItem::List(own));
                    self.growing.push_back((body, own));
                }
                return self.count_part();
            }
            PatternKind::FirstFit(options) => options.iter().find(|o| o.min_length <= room),
            PatternKind::Weighted(options) => self.choose_by_weight(options, room),
        };
        let chosen = chosen.expect("the shortest option has been reserved");
        self.spare_length = room - chosen.min_length;
        self.expand(chosen, list)
    }

    fn choose_by_weight(
        &mut self,
        options: &'a [(Pattern, u64)],
        room: f64,
    ) -> Option<&'a Pattern> {
        let fitting = || options.iter().filter(|(option, _)| option.min_length <= room);
        let total = fitting().map(|&(_, weight)| weight).fold(0, u64::saturating_add);
        self.choices_made += 1;
        let mut ticket =
            self.random.for_purpose(Purpose::RuleChoice, self.choices_made).below(total);
        for (option, weight) in fitting() {
            if ticket < *weight {
                return Some(option);
            }
            ticket -= weight;
        }
        None
    }

    fn count_part(&mut self) -> Result<()> {
        self.part_count += 1;
        if self.part_count > MAX_PARTS {
            return Err(Error::limit(format!("the rule would lay over {MAX_PARTS} parts")));
        }
        Ok(())
    }

    fn visit_modules(&self, list: usize, visit: &mut impl FnMut(usize)) {
        for item in &self.lists[list] {
            match *item {
                ListItem::Module(index) => visit(index),
                ListItem::List(inner) => self.visit_modules(inner, visit),
            }
        }
    }
}
