//! Which names of the API a manual shows in backticks, and whether they still exist.
//!
//! Every name is a path: `wayworld::World::tick`, `c::ww_world_tick`, `command::view::--port`.
//! A manual writes only the end of one. Where that fits several items, even among the types that
//! the page's code names, the promise is the end that they share, and any one of them keeps it.

use std::collections::BTreeSet;
use std::path::Path;

use crate::markdown::{Page, upgrade_steps};
use crate::rust::CRATES;
use crate::system::{Result, read};

/// On these pages a bare word is a JSON key or another language's name, and not a Rust item.
const PAGES_WITHOUT_RUST: [&str; 9] = [
    "c.md",
    "cli.md",
    "csharp.md",
    "godot.md",
    "javascript.md",
    "pack.md",
    "scenarios.md",
    "unity.md",
    "unreal.md",
];

/// The paths of everything in a set of listings.
pub(crate) struct Surface {
    rust: BTreeSet<String>,
    c: BTreeSet<String>,
    command: BTreeSet<String>,
}

impl Surface {
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let listing = |name: &str| read(folder.join(format!("{name}.txt")));
        let rust = CRATES.into_iter().map(listing).collect::<Result<String>>()?;
        Ok(Self::new(&rust, &listing("c")?, &listing("command")?))
    }

    fn new(rust: &str, c: &str, command: &str) -> Self {
        let is_ours = |word: &&str| word.to_lowercase().starts_with("ww");
        let command_path = |line: &str| format!("command::{}", line.replace(' ', "::"));
        Self {
            rust: rust_paths(rust),
            c: words(c).filter(is_ours).map(|word| format!("c::{word}")).collect(),
            command: command.lines().map(command_path).collect(),
        }
    }

    /// The names that a page shows in prose and tables, as `LISTING NAME`.
    pub(crate) fn shown(&self, file_name: &str, text: &str) -> BTreeSet<String> {
        let page = Page::parse(text);
        let code = page.spans.iter().chain(&page.blocks).flat_map(|code| words(code));
        let mentioned = BTreeSet::from_iter(code.flat_map(|word| word.split("::")));
        let mut names = BTreeSet::new();
        for word in page.spans.iter().flat_map(|span| words(span)) {
            let may_be_rust = word.contains("::") || !PAGES_WITHOUT_RUST.contains(&file_name);
            for (listing, paths) in self.listings() {
                let mut fits = Vec::from_iter(paths.iter().filter(|path| ends_with(path, word)));
                let is_on_page = |path: &&String| mentioned.contains(last(parent(path)));
                if fits.iter().any(is_on_page) {
                    fits.retain(is_on_page);
                }
                if !fits.is_empty() && (listing != "rust" || may_be_rust) {
                    names.insert(format!("{listing} {}", shared_end(&fits)));
                }
            }
        }
        names
    }

    /// The lines of `promised` whose name has gone, and that no upgrade step accounts for.
    pub(crate) fn broken<'a>(
        &self,
        promised: &'a str,
        changelog: &str,
    ) -> impl Iterator<Item = &'a str> {
        let steps = Page::parse(&upgrade_steps(changelog)).spans.join(" ");
        promised.lines().filter(move |line| {
            let (listing, name) = line.split_once(' ').unwrap_or_default();
            let exists = |name: &str| {
                self.listings().into_iter().any(|(other, paths)| {
                    other == listing && paths.iter().any(|path| ends_with(path, name))
                })
            };
            let has_step = |name: &str| words(&steps).any(|word| is_written_as(name, word));
            let owner = parent(name);
            let went_with_its_owner = !exists(owner) && has_step(owner);
            !(exists(name) || has_step(name) || went_with_its_owner)
        })
    }

    fn listings(&self) -> [(&'static str, &BTreeSet<String>); 3] {
        [("rust", &self.rust), ("c", &self.c), ("command", &self.command)]
    }
}

/// The path of each item. A type also has the members of the type that it dereferences to.
fn rust_paths(listing: &str) -> BTreeSet<String> {
    let own = BTreeSet::from_iter(listing.lines().filter_map(item_path));
    let mut paths = own.clone();
    // A type that the root exports too has its members listed at only one of its two paths.
    for at_root in own.iter().filter(|path| parent(path) == "wayworld") {
        let name = last(at_root);
        for twin in own.iter().filter(|path| last(path) == name) {
            let members = own.iter().filter(|member| last(parent(member)) == name);
            paths.extend(members.map(|member| format!("{twin}::{}", last(member))));
        }
    }
    for line in listing.lines() {
        if let (Some((_, target)), Some(path)) = (line.split_once("::Target = "), item_path(line)) {
            let members =
                own.iter().filter(|other| Some(last(parent(other))) == words(target).next());
            let owners = own.iter().filter(|owner| last(owner) == last(parent(&path)));
            for member in members {
                paths.extend(owners.clone().map(|owner| format!("{owner}::{}", last(member))));
            }
        }
    }
    paths
}

/// `pub fn wayworld::Picked<'a>::sockets(&self)` gives `wayworld::Picked::sockets`.
fn item_path(line: &str) -> Option<String> {
    let (_, item) = line.split_once("pub ")?;
    let mut depth = 0;
    let without_generics = String::from_iter(item.chars().filter(|&c| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth == 0 && c != '>'
    }));
    words(&without_generics).find(|word| word.starts_with("wayworld")).map(str::to_owned)
}

/// Identifiers, paths and flags.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| !c.is_alphanumeric() && !"_:-".contains(c));
    pieces.map(|word| word.trim_matches(':')).filter(|word| !word.is_empty())
}

fn parent(path: &str) -> &str {
    path.rsplit_once("::").map_or("", |(parent, _)| parent)
}

fn last(path: &str) -> &str {
    path.rsplit_once("::").map_or(path, |(_, last)| last)
}

fn ends_with(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with("::"))
}

/// Whether a word of an upgrade step means this name. A type's member must come with its type.
fn is_written_as(name: &str, word: &str) -> bool {
    let is_member = last(parent(name)).starts_with(char::is_uppercase);
    ends_with(word, name) || ends_with(name, word) && (word.contains("::") || !is_member)
}

/// The longest end that all the paths have. They must agree in their last segment at least.
fn shared_end<'a>(paths: &[&'a String]) -> &'a str {
    let mut end = paths[0].as_str();
    while !paths.iter().all(|path| ends_with(path, end)) {
        end = end.split_once("::").expect("the last segment is shared").1;
    }
    end
}

#[cfg(test)]
mod tests {
    use super::Surface;

    const RUST: &str = "pub struct wayworld::Crowd\npub fn wayworld::Crowd::tick(&mut self)\n\
        pub struct wayworld::World\npub fn wayworld::World::tick(&mut self) -> Result<()>\n\
        pub wayworld::Pick<'a>::name: &'a str\nimpl Clone for Crowd\n";
    const PROMISED: &str = "rust wayworld::World::tick\nc c::ww_tick\ncommand --port";

    fn broken(rust: &str, changelog: &str) -> Vec<&'static str> {
        Surface::new(rust, "void ww_tick(int count)", "view --port")
            .broken(PROMISED, changelog)
            .collect()
    }

    #[test]
    fn a_page_promises_the_names_in_its_backticks() {
        let surface = Surface::new(RUST, "void ww_tick(int count)", "view\nview --port");
        let shown = |page, text| Vec::from_iter(surface.shown(page, text));
        assert_eq!(shown("a.md", "`tick()`\n```\nWorld\n```"), ["rust wayworld::World::tick"]);
        assert_eq!(shown("a.md", "`tick` and name\n```\nlet a = `name`;\n```\n"), ["rust tick"]);
        assert_eq!(shown("a.md", "| `pick.name` | `count` |"), ["rust wayworld::Pick::name"]);
        let foreign = shown("cli.md", "`name`, `--port N`, `ww_tick`");
        assert_eq!(foreign, ["c c::ww_tick", "command command::view::--port"]);
    }

    #[test]
    fn a_name_that_has_gone_needs_an_upgrade_step() {
        assert!(broken(RUST, "").is_empty());
        assert_eq!(Surface::new("", "", "").broken(PROMISED, "").count(), 3);
        let renamed = RUST.replace("World::tick", "World::step");
        for changelog in [
            "",
            "## New\n`World::tick`",
            "## Upgrading\n`tick`, `Crowd::tick`, `World` and World::tick",
            "## Upgrading\n## Fixed\n`World::tick`",
        ] {
            assert_eq!(broken(&renamed, changelog), ["rust wayworld::World::tick"], "{changelog}");
        }
        assert!(broken(&renamed, "## Upgrading\n### Rust\nReplace `World::tick()`.").is_empty());
        assert!(broken(&RUST.replace("World", "Game"), "## To upgrade\n`World`").is_empty());
    }

    #[test]
    fn a_method_may_move_behind_deref() {
        let moved = RUST.replace("World::tick", "World::step")
            + "pub type wayworld::World::Target = Crowd\n";
        assert!(broken(&moved, "").is_empty());
    }
}
