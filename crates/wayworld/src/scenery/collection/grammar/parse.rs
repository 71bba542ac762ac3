//! Parses the text of a rule into a tree of patterns, by recursive descent.
//!
//! ```text
//! rule   = item ("," item)*
//! item   = atom ("*" | "+" | number)?
//! atom   = symbol | "[" rule "]" | "<" rule ">" | "{" option ("," option)* "}"
//! option = item (":" number)?
//! ```

use super::ModuleInfo;
use super::module::is_symbol_char;
use crate::{Error, Result};

const MAX_CHARACTERS: usize = 4096;
const MAX_NESTING: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    /// The shortest length that the pattern can fill.
    pub min_length: f64,
    pub kind: PatternKind,
}

#[derive(Clone, Debug)]
pub(super) enum PatternKind {
    /// An index into the rule's modules.
    Module(usize),
    Sequence(Vec<Pattern>),
    /// The body comes `times` times and, if the repeat is open, again while there is room.
    Repeat {
        body: Box<Pattern>,
        times: u32,
        is_open: bool,
    },
    /// Options with their weights. A symbol is such a choice among the modules that have it.
    Weighted(Vec<(Pattern, u64)>),
    FirstFit(Vec<Pattern>),
}

impl Pattern {
    pub(super) fn is_random(&self) -> bool {
        match &self.kind {
            PatternKind::Module(_) => false,
            PatternKind::Sequence(parts) | PatternKind::FirstFit(parts) => {
                parts.iter().any(Self::is_random)
            }
            PatternKind::Repeat { body, .. } => body.is_random(),
            PatternKind::Weighted(options) => options.len() > 1 || options[0].0.is_random(),
        }
    }

    fn weighted(options: Vec<(Self, u64)>) -> Self {
        let min_length =
            options.iter().map(|(option, _)| option.min_length).fold(f64::INFINITY, f64::min);
        Self { min_length, kind: PatternKind::Weighted(options) }
    }

    fn sequence(parts: Vec<Self>) -> Self {
        let min_length = parts.iter().map(|part| part.min_length).sum();
        Self { min_length, kind: PatternKind::Sequence(parts) }
    }
}

pub(super) fn parse(rule: &str, modules: &[ModuleInfo]) -> Result<Pattern> {
    let text = Vec::from_iter(rule.chars().take(MAX_CHARACTERS + 1));
    if text.len() > MAX_CHARACTERS {
        return Err(Error::limit(format!("the rule is over {MAX_CHARACTERS} characters")));
    }
    let mut parser = RuleParser { text, at: 0, depth: 0, modules };
    parser.list(None, RuleParser::item).map(Pattern::sequence)
}

struct RuleParser<'a> {
    text: Vec<char>,
    /// The index of the next character.
    at: usize,
    /// How many lists are open.
    depth: usize,
    modules: &'a [ModuleInfo],
}

impl RuleParser<'_> {
    /// Parses items with commas between them, up to `close` or, without one, the end of the text.
    fn list<T>(&mut self, close: Option<char>, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.depth > MAX_NESTING {
            return Err(self.error(format!("brackets nest over {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let mut items = vec![item(self)?];
        while self.take(',') {
            items.push(item(self)?);
        }
        if self.peek() != close {
            let close = close.map_or("the end".into(), |close| format!("`{close}`"));
            return Err(self.error(format!("expected `,` or {close}")));
        }
        (self.at, self.depth) = (self.at + 1, self.depth - 1);
        Ok(items)
    }

    fn item(&mut self) -> Result<Pattern> {
        let body = self.atom()?;
        let (times, is_open) = match self.peek() {
            Some('*' | '+') if body.min_length == 0.0 => {
                return Err(self.error("what is repeated without end must take up room"));
            }
            Some(sign @ ('*' | '+')) => {
                self.at += 1;
                (u32::from(sign == '+'), true)
            }
            Some('0'..='9') => (self.number()?, false),
            _ => return Ok(body),
        };
        let min_length = body.min_length * f64::from(times);
        Ok(Pattern { min_length, kind: PatternKind::Repeat { body: body.into(), times, is_open } })
    }

    fn atom(&mut self) -> Result<Pattern> {
        if self.take('[') {
            self.list(Some(']'), Self::item).map(Pattern::sequence)
        } else if self.take('<') {
            let options = self.list(Some('>'), Self::item)?;
            let min_length =
                options.iter().map(|option| option.min_length).fold(f64::INFINITY, f64::min);
            Ok(Pattern { min_length, kind: PatternKind::FirstFit(options) })
        } else if self.take('{') {
            let mut options = self.list(Some('}'), Self::option)?;
            options.retain(|&(_, weight)| weight > 0);
            if options.is_empty() {
                self.at -= 1;
                return Err(self.error("every weight of this choice is 0"));
            }
            Ok(Pattern::weighted(options))
        } else {
            self.symbol()
        }
    }

    fn option(&mut self) -> Result<(Pattern, u64)> {
        Ok((self.item()?, if self.take(':') { self.number()?.into() } else { 1 }))
    }

    fn symbol(&mut self) -> Result<Pattern> {
        let symbol = self.word(is_symbol_char);
        if symbol.is_empty() {
            return Err(self.error("expected a symbol, `[`, `{` or `<`"));
        }
        let named = self.modules.iter().enumerate().filter(|(_, module)| module.symbol == symbol);
        let options = Vec::from_iter(named.map(|(index, module)| {
            (Pattern { min_length: module.size, kind: PatternKind::Module(index) }, module.weight)
        }));
        if options.is_empty() {
            return Err(self.error(format!("no module has the symbol `{symbol}`")));
        }
        self.at += symbol.chars().count();
        Ok(Pattern::weighted(options))
    }

    fn number(&mut self) -> Result<u32> {
        let digits = self.word(|character| character.is_ascii_digit());
        let number =
            digits.parse().map_err(|_| self.error("expected a whole number below 2^32"))?;
        self.at += digits.len();
        Ok(number)
    }

    /// The next run of characters that `belongs` accepts, without consuming it.
    fn word(&mut self, belongs: fn(char) -> bool) -> String {
        self.peek();
        self.text[self.at..].iter().take_while(|&&character| belongs(character)).collect()
    }

    /// Consumes the next character if it is `wanted`.
    fn take(&mut self, wanted: char) -> bool {
        let found = self.peek() == Some(wanted);
        self.at += usize::from(found);
        found
    }

    /// Skips blanks, and gives the next character.
    fn peek(&mut self) -> Option<char> {
        while self.text.get(self.at).is_some_and(|character| character.is_whitespace()) {
            self.at += 1;
        }
        self.text.get(self.at).copied()
    }

    fn error(&self, cause: impl Into<String>) -> Error {
        Error::invalid(cause).within(format!("the rule, at character {}", self.at + 1))
    }
}
