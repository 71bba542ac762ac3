//! From the tree of a rule to a row of modules.

use std::collections::VecDeque;

use super::ModuleInfo;
use super::parse::{Node, Shape};
use crate::scenery::collection::draw::{Draw, Purpose};
use crate::{Error, Result};

/// Of the modules and repeats in one length.
const MAX_PARTS: usize = 1 << 16;
/// The part of a length that sums of modules may be over by, from rounding.
const SLACK: f64 = 1e-9;

enum Part {
    Module(usize),
    /// A repeat that may grow, by the number of its row.
    Row(usize),
}

struct Filler<'a> {
    rows: Vec<Vec<Part>>,
    /// Each repeat that may still grow, with its row.
    growing: VecDeque<(&'a Node, usize)>,
    /// The length that nothing has reserved.
    spare: f64,
    draw: Draw,
    choices: u64,
    parts: usize,
}

/// The modules in order, each with how much it is stretched.
pub(super) fn fill<'a>(
    root: &Node,
    modules: &'a [ModuleInfo],
    length: f64,
    draw: Draw,
) -> Result<Vec<(&'a ModuleInfo, f64)>> {
    let spare = length * (1.0 + SLACK) - root.least;
    if spare < 0.0 {
        let needed = root.least;
        return Err(Error::invalid(format!(
            "the rule needs a length of {needed}, and has {length}"
        )));
    }
    let mut filler = Filler {
        rows: vec![Vec::new()],
        growing: VecDeque::new(),
        spare,
        draw,
        choices: 0,
        parts: 0,
    };
    filler.expand(root, 0)?;
    while let Some((body, row)) = filler.growing.pop_front() {
        if body.least <= filler.spare {
            filler.spare -= body.least;
            filler.expand(body, row)?;
            filler.growing.push_back((body, row));
        }
    }
    let mut laid = Vec::new();
    filler.list(0, &mut |index| laid.push(&modules[index]));
    let sum = |flexible: bool| -> f64 {
        laid.iter().filter(|module| module.flexible == flexible).map(|module| module.size).sum()
    };
    let stretch = (length - sum(false)) / sum(true);
    Ok(laid
        .into_iter()
        .map(|module| (module, if module.flexible { stretch } else { 1.0 }))
        .collect())
}

impl<'a> Filler<'a> {
    /// Adds a node, whose least length has been reserved, to a row.
    fn expand(&mut self, node: &'a Node, row: usize) -> Result<()> {
        let room = self.spare + node.least;
        let chosen = match &node.shape {
            Shape::Module(index) => {
                self.rows[row].push(Part::Module(*index));
                return self.count_part();
            }
            Shape::Sequence(parts) => {
                return parts.iter().try_for_each(|part| self.expand(part, row));
            }
            Shape::Repeat(body, times, grows) => return self.repeat(body, *times, *grows, row),
            Shape::FirstFit(options) => options.iter().find(|option| option.least <= room),
            Shape::Weighted(options) => self.choose(options, room),
        };
        let chosen = chosen.expect("the shortest option has been reserved");
        self.spare = room - chosen.least;
        self.expand(chosen, row)
    }

    fn repeat(&mut self, body: &'a Node, times: u32, grows: bool, row: usize) -> Result<()> {
        for _ in 0..times {
            self.expand(body, row)?;
        }
        if grows {
            let own = self.rows.len();
            self.rows.push(Vec::new());
            self.rows[row].push(Part::Row(own));
            self.growing.push_back((body, own));
        }
        self.count_part()
    }

    fn choose(&mut self, options: &'a [(Node, u64)], room: f64) -> Option<&'a Node> {
        let fitting = || options.iter().filter(|option| option.0.least <= room);
        let total = fitting().fold(0, |sum: u64, option| sum.saturating_add(option.1));
        self.choices += 1;
        let (mut left, _) = self.draw.of(Purpose::Choice, self.choices).below(total);
        let mut passes = |weight: u64| left.checked_sub(weight).map(|rest| left = rest).is_some();
        fitting().find(|option| !passes(option.1)).map(|option| &option.0)
    }

    fn count_part(&mut self) -> Result<()> {
        self.parts += 1;
        match self.parts > MAX_PARTS {
            true => Err(Error::limit(format!("the rule would lay over {MAX_PARTS} parts"))),
            false => Ok(()),
        }
    }

    fn list(&self, row: usize, visit: &mut impl FnMut(usize)) {
        for part in &self.rows[row] {
            match *part {
                Part::Module(index) => visit(index),
                Part::Row(inner) => self.list(inner, visit),
            }
        }
    }
}
