//! Changes to the numbers, words and lines of a text body.

use std::collections::BTreeSet;

use fastrand::Rng;

/// The words and lines of the examples.
pub(super) struct Spares {
    words: Vec<String>,
    lines: Vec<String>,
}

impl Spares {
    pub(super) fn new(bodies: &[Vec<u8>]) -> Self {
        let texts = || bodies.iter().filter_map(|body| str::from_utf8(body).ok());
        let distinct = |all: BTreeSet<&str>| all.into_iter().map(String::from).collect();
        Self {
            words: distinct(texts().flat_map(tokens).collect()),
            lines: distinct(texts().flat_map(|text| text.split_inclusive('\n')).collect()),
        }
    }

    pub(super) fn change(&self, text: &str, rng: &mut Rng) -> Option<Vec<u8>> {
        let kind = rng.u8(..10);
        let mut parts = if kind < 7 { tokens(text) } else { text.split_inclusive('\n').collect() };
        let numbers = (0..parts.len()).filter(|&at| parts[at].parse::<f64>().is_ok());
        let at = match rng.choice(Vec::from_iter(numbers)) {
            Some(number) if kind < 5 => number,
            _ => rng.choice(0..parts.len())?,
        };
        let new = match kind {
            0 if rng.u8(..8) == 0 => rng.choice(["nan", "inf", "-inf", "-0.0"])?.into(),
            0 | 1 => format!("{:e}", super::float(rng)),
            2..5 => super::integer(parts[at].parse().unwrap_or(0), rng).to_string(),
            5 => rng.choice(&self.words)?.clone(),
            6 | 7 => parts[at].repeat(rng.choice([0, 0, 2, 2, 3, 70])?),
            8 => rng.choice(&self.lines)?.clone(),
            _ => rng.choice(&self.lines)?.clone() + parts[at],
        };
        parts[at] = &new;
        Some(parts.concat().into())
    }
}

/// Words and numbers, and each other character alone.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let end = text.find(|c: char| !c.is_alphanumeric() && !"-._".contains(c));
        let (token, rest) = text.split_at(end.unwrap_or(text.len()).max(first.len_utf8()));
        tokens.push(token);
        text = rest;
    }
    tokens
}
