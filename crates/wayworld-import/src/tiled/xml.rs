//! Elements, attributes and custom properties, on top of `roxmltree`.
//!
//! The `tiled` crate is not used because it reads neither JSON nor a tileset's `<grid>`, on which
//! isometric collision shapes depend, and unpacks layers without a bound.

use std::borrow::Cow;
use std::path::Path;
use std::str::FromStr;

use roxmltree::{Document, Node, ParsingOptions};
use wayworld::{Error, Result};

use super::json::{self, FROM_JSON};
use crate::input::{beside, check_memory, guarded, invalid, limit, parse_file};
use crate::text;

/// The most tags in a file, counted by `<`, and likewise attributes, counted by `=`.
const MAX_MARKS: usize = 1 << 23;
/// What the parser takes for each attribute, each tag, and each text between two tags.
const PARSER_BYTES_PER_ITEM: usize = 72;

#[derive(Clone, Copy)]
pub(super) struct Element<'a>(Node<'a, 'a>);

/// Hands `read` the root of a document in XML or JSON, which must be a `tag`.
pub(super) fn parse<T>(
    text: &str,
    tag: &str,
    read: impl FnOnce(Element<'_>) -> Result<T>,
) -> Result<T> {
    let text = text.trim_start_matches('\u{feff}');
    if text.trim_start().starts_with('{') {
        let xml = json::to_xml(&json::parse(text)?, tag);
        return parse(&xml, tag, read);
    }
    // Early versions of Tiled wrote a DOCTYPE. None wrote entities, which can unpack without bound.
    if text.contains("<!ENTITY") {
        return Err(invalid("XML entities can't be read"));
    }
    let [tags, attributes] = [b'<', b'='].map(|mark| text.bytes().filter(|&b| b == mark).count());
    if tags.max(attributes) > MAX_MARKS {
        return Err(limit(format!(
            "it has more than {MAX_MARKS} tags or attributes; save its layers as CSV or base64"
        )));
    }
    // The parser copies a text that has escapes, and the blank lines below make one more copy.
    let copies =
        usize::from(text.contains('&')) + usize::from(text.starts_with(char::is_whitespace));
    let in_items = (2 * tags + attributes) * PARSER_BYTES_PER_ITEM;
    check_memory(in_items.saturating_add(copies.saturating_mul(text.len())))?;
    let options = ParsingOptions { allow_dtd: true, ..Default::default() };
    // Nothing may come before the declaration, so blank lines go after it.
    let (blank, rest) = text.split_at(text.len() - text.trim_start().len());
    let moved = (!blank.is_empty()).then(|| rest.replacen("?>", &format!("?>{blank}"), 1));
    let document =
        guarded(|| Document::parse_with_options(moved.as_deref().unwrap_or(text), options))?;
    let document = document.map_err(|error| invalid(format!("not sound XML: {error}")))?;
    match Element(document.root_element()) {
        root if root.tag() == tag => read(root),
        root => Err(invalid(format!("expected a Tiled <{tag}>, not <{:.24}>", root.tag()))),
    }
}

/// As [`parse`], for a file that the file at `from` names. `read` also gets its path.
pub(super) fn open<T>(
    from: &Path,
    name: &str,
    tag: &str,
    read: impl FnOnce(Element<'_>, &Path) -> Result<T>,
) -> Result<T> {
    let path = beside(from, name)?;
    parse_file(&path, |bytes| parse(&text::decode_any(bytes)?, tag, |root| read(root, &path)))
}

/// In lower case, without `_`, `-` or spaces.
pub(super) fn property_name(written: &str) -> String {
    written.to_lowercase().replace(['_', '-', ' '], "")
}

impl<'a> Element<'a> {
    pub(super) fn tag(self) -> &'a str {
        self.0.tag_name().name()
    }

    /// The text inside the element, with comments left out.
    pub(super) fn text(self) -> Cow<'a, str> {
        let pieces = || self.0.children().filter(Node::is_text).filter_map(|node| node.text());
        match pieces().nth(1) {
            None => pieces().next().unwrap_or_default().into(),
            Some(_) => pieces().collect(),
        }
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        self.0.children().filter(Node::is_element).map(Self)
    }

    pub(super) fn all(self, tag: &'a str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    pub(super) fn child(self, tag: &'a str) -> Option<Self> {
        self.all(tag).next()
    }

    /// Whether there is a `tag` at any depth inside it.
    pub(super) fn holds(self, tag: &str) -> bool {
        self.0.descendants().any(|node| node.has_tag_name(tag))
    }

    pub(super) fn get(self, name: &str) -> Option<&'a str> {
        self.0.attribute(name).map(str::trim).filter(|value| !value.is_empty())
    }

    pub(super) fn name(self) -> &'a str {
        self.get("name").unwrap_or_default()
    }

    /// Tiled 1.9 called it `class`, and other versions `type`.
    pub(super) fn class(self) -> &'a str {
        self.get("class").or(self.get("type")).unwrap_or_default()
    }

    pub(super) fn whole<T: FromStr>(self, name: &str) -> Result<Option<T>> {
        let wrong =
            |value| self.error(format!("{name}=\"{value:.24}\" is not a whole number in range"));
        self.get(name).map(|value| value.parse().map_err(|_| wrong(value))).transpose()
    }

    pub(super) fn required<T: FromStr>(self, name: &str) -> Result<T> {
        self.whole(name)?.ok_or_else(|| self.error(format!("<{}> needs `{name}`", self.tag())))
    }

    pub(super) fn number(self, name: &str) -> Result<Option<f64>> {
        self.get(name).map(text::number).transpose().map_err(|error| self.blame(error))
    }

    /// Two numeric attributes. A missing one is 0.
    pub(super) fn pair(self, [x, y]: [&str; 2]) -> Result<[f64; 2]> {
        Ok([self.number(x)?.unwrap_or(0.0), self.number(y)?.unwrap_or(0.0)])
    }

    /// Custom properties, by their [`property_name`]s. One of a custom class has no value.
    pub(super) fn properties(self) -> impl Iterator<Item = (String, String)> {
        self.all("properties").flat_map(|list| list.all("property")).map(|property| {
            let value = property.get("value").map_or_else(|| property.text(), Cow::from);
            (property_name(property.name()), value.trim().into())
        })
    }

    /// Prefixes an error with the element's line, or for JSON with the nearest named ancestor.
    pub(super) fn blame(self, error: Error) -> Error {
        if self.0.document().root_element().has_attribute(FROM_JSON) {
            let place = self.0.ancestors().map(Self).find_map(|it| {
                Some(format!("{} `{:.60}`", it.tag(), it.get("name").or(it.get("id"))?))
            });
            return place.into_iter().fold(error, Error::within);
        }
        let line = self.0.document().text_pos_at(self.0.range().start).row;
        error.within(format_args!("line {line}"))
    }

    pub(super) fn error(self, message: impl Into<String>) -> Error {
        self.blame(invalid(message))
    }
}
