//! From the text of a rule to its tree.

use super::ModuleInfo;
use crate::{Error, Result};

const MAX_CHARACTERS: usize = 4096;
const MAX_NESTING: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Node {
    /// The shortest length that it can fill.
    pub least: f64,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Module(usize),
    Sequence(Vec<Node>),
    /// The body, how often it must come, and whether it may come more often.
    Repeat(Box<Node>, u32, bool),
    Weighted(Vec<(Node, u64)>),
    FirstFit(Vec<Node>),
}

impl Node {
    pub(super) fn has_choices(&self) -> bool {
        match &self.shape {
            Shape::Module(_) => false,
            Shape::Sequence(parts) | Shape::FirstFit(parts) => parts.iter().any(Self::has_choices),
            Shape::Repeat(body, ..) => body.has_choices(),
            Shape::Weighted(options) => options.len() > 1 || options[0].0.has_choices(),
        }
    }

    fn weighted(options: Vec<(Self, u64)>) -> Self {
        let least = options.iter().map(|option| option.0.least).fold(f64::INFINITY, f64::min);
        Self { least, shape: Shape::Weighted(options) }
    }

    fn sequence(parts: Vec<Self>) -> Self {
        Self { least: parts.iter().map(|part| part.least).sum(), shape: Shape::Sequence(parts) }
    }
}

pub(super) fn is_symbol_char(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

pub(super) fn parse(rule: &str, modules: &[ModuleInfo]) -> Result<Node> {
    let text = Vec::from_iter(rule.chars().take(MAX_CHARACTERS + 1));
    if text.len() > MAX_CHARACTERS {
        return Err(Error::limit(format!("the rule is over {MAX_CHARACTERS} characters")));
    }
    let mut parser = Parser { text, at: 0, depth: 0, modules };
    parser.list(None, Parser::item).map(Node::sequence)
}

struct Parser<'a> {
    text: Vec<char>,
    at: usize,
    depth: usize,
    modules: &'a [ModuleInfo],
}

impl Parser<'_> {
    /// Items with commas between them, up to a closing bracket or the end.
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

    fn item(&mut self) -> Result<Node> {
        let body = self.atom()?;
        let (times, grows) = match self.peek() {
            Some('*' | '+') if body.least == 0.0 => {
                return Err(self.error("what is repeated without end must take up room"));
            }
            Some(sign @ ('*' | '+')) => {
                self.at += 1;
                (u32::from(sign == '+'), true)
            }
            Some('0'..='9') => (self.number()?, false),
            _ => return Ok(body),
        };
        let least = body.least * f64::from(times);
        Ok(Node { least, shape: Shape::Repeat(Box::new(body), times, grows) })
    }

    fn atom(&mut self) -> Result<Node> {
        if self.take('[') {
            self.list(Some(']'), Self::item).map(Node::sequence)
        } else if self.take('<') {
            let options = self.list(Some('>'), Self::item)?;
            let least = options.iter().map(|option| option.least).fold(f64::INFINITY, f64::min);
            Ok(Node { least, shape: Shape::FirstFit(options) })
        } else if self.take('{') {
            let mut options = self.list(Some('}'), Self::option)?;
            options.retain(|option| option.1 > 0);
            if options.is_empty() {
                self.at -= 1;
                return Err(self.error("every weight of this choice is 0"));
            }
            Ok(Node::weighted(options))
        } else {
            self.symbol()
        }
    }

    fn option(&mut self) -> Result<(Node, u64)> {
        Ok((self.item()?, if self.take(':') { self.number()?.into() } else { 1 }))
    }

    fn symbol(&mut self) -> Result<Node> {
        let symbol = self.word(is_symbol_char);
        if symbol.is_empty() {
            return Err(self.error("expected a symbol, `[`, `{` or `<`"));
        }
        let named = self.modules.iter().enumerate().filter(|(_, module)| module.symbol == symbol);
        let options = Vec::from_iter(named.map(|(index, module)| {
            (Node { least: module.size, shape: Shape::Module(index) }, module.weight)
        }));
        if options.is_empty() {
            return Err(self.error(format!("no module has the symbol `{symbol}`")));
        }
        self.at += symbol.chars().count();
        Ok(Node::weighted(options))
    }

    fn number(&mut self) -> Result<u32> {
        let digits = self.word(|character| character.is_ascii_digit());
        let number =
            digits.parse().map_err(|_| self.error("expected a whole number below 2^32"))?;
        self.at += digits.len();
        Ok(number)
    }

    /// The run of such characters that comes next.
    fn word(&mut self, belongs: fn(char) -> bool) -> String {
        self.peek();
        self.text[self.at..].iter().take_while(|&&character| belongs(character)).collect()
    }

    fn take(&mut self, wanted: char) -> bool {
        let found = self.peek() == Some(wanted);
        self.at += usize::from(found);
        found
    }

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
