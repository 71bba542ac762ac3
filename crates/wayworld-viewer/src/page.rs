//! The page's files, as `build.rs` made them.

pub(crate) const HTML: &str = include_str!(concat!(env!("OUT_DIR"), "/web/dist/index.html"));
pub(crate) const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/web/dist/viewer.js"));
pub(crate) const STYLE: &str = include_str!(concat!(env!("OUT_DIR"), "/web/dist/viewer.css"));

/// Why this build has no page, if it has none: Node was missing, or npm failed.
pub fn page_error() -> Option<&'static str> {
    option_env!("WAYWORLD_PAGE_ERROR")
}
