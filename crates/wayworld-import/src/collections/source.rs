//! The text of a file that is being read, and the line numbers that its messages give.

use std::path::Path;

use wayworld::Result;

use crate::input::limit;

const MAX_BYTES: usize = 16 << 20;

pub(super) fn read_text(path: &Path) -> Result<String> {
    crate::text::read(path, MAX_BYTES)
}

pub(super) struct SourceFile<'a> {
    pub text: &'a str,
    pub path: &'a Path,
    /// The byte at which each line after the first starts.
    line_starts: Vec<usize>,
}

impl<'a> SourceFile<'a> {
    pub(super) fn new(text: &'a str, path: &'a Path) -> Result<Self> {
        if text.len() > MAX_BYTES {
            let cause = format!("a file of collections has at most {MAX_BYTES} bytes");
            return Err(limit(cause).within(path.display()));
        }
        let text = text.trim_start_matches('\u{feff}');
        let line_starts = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        Ok(Self { text, path, line_starts })
    }

    /// The file and line of a byte, such as `forest.toml: line 12`.
    pub(super) fn location(&self, offset: usize) -> String {
        format!("{}: line {}", self.path.display(), self.line_index(offset) + 1)
    }

    /// The start of the line that holds a byte, escaped so that a no-break space or the like shows.
    pub(super) fn excerpt(&self, offset: usize) -> String {
        let line = self.text.lines().nth(self.line_index(offset)).unwrap_or_default();
        format!("{:.70}", line.trim_ascii()).escape_debug().to_string().replace("\\\"", "\"")
    }

    fn line_index(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }
}
