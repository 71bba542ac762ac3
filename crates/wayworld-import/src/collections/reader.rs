//! One file that is being read: its lines, its assets and its warnings.

use std::path::Path;

use wayworld::Result;
use wayworld::collection::Types;
use wayworld::scatter::Recipe;

use super::document::{At, Document, Type};
use super::staging::Assets;
use super::{Loaded, check_length};
use crate::input::invalid;

pub(super) struct Reader<'a> {
    pub text: &'a str,
    pub path: &'a Path,
    /// Where each line after the first starts.
    lines: Vec<usize>,
    pub assets: Assets,
    pub warnings: Vec<String>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(text: &'a str, path: &'a Path) -> Result<Self> {
        check_length(text.len()).map_err(|error| error.within(path.display()))?;
        let text = text.trim_start_matches('\u{feff}');
        let lines = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        Ok(Self { text, path, lines, assets: Assets::default(), warnings: Vec::new() })
    }

    /// The file and line of a byte, for a message.
    pub(super) fn place(&self, offset: usize) -> String {
        format!("{}: line {}", self.path.display(), self.line(offset) + 1)
    }

    fn line(&self, offset: usize) -> usize {
        self.lines.partition_point(|&start| start <= offset)
    }

    pub(super) fn document(&self) -> Result<Document> {
        let document: Document = toml::from_str(self.text).map_err(|error| {
            let offset = error.span().unwrap_or_default().start;
            // Escaping shows up characters such as a no-break space.
            let line = format!(
                "{:.70}",
                self.text.lines().nth(self.line(offset)).unwrap_or_default().trim_ascii()
            );
            let line = line.escape_debug().to_string().replace("\\\"", "\"");
            invalid(format!("{:.400}, in `{line}`", error.message())).within(self.place(offset))
        })?;
        match document.collections.is_empty() {
            true => Err(invalid("it has no [collections.NAME] table").within(self.path.display())),
            false => Ok(document),
        }
    }

    pub(super) fn types(&self, tables: &[At<Type>]) -> Result<Types> {
        let mut types = Types::default();
        for table in tables {
            let Type { name, label, parent } = &**table;
            types
                .register(
                    name,
                    label.as_ref().unwrap_or(name),
                    parent.as_deref().unwrap_or(Types::BASE),
                )
                .map_err(|error| error.within(self.place(table.offset())))?;
        }
        Ok(types)
    }

    pub(super) fn finish(mut self, recipe: Recipe) -> Loaded {
        self.warnings.extend_from_slice(recipe.library().warnings());
        Loaded { recipe, warnings: self.warnings }
    }
}
