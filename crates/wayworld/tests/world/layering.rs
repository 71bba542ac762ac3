//! Holds the library's parts to importing one way, and every crate to having no import cycle.

use std::path::Path;

use crate::imports::{Imports, cycles, imports, sources};

/// The library's folders, and those in `navigation` and `scenery`, each with all that it may import.
const PARTS: &[(&str, &[&str])] = &[
    ("base/", &[]),
    ("level/", &["base/"]),
    ("stream/", &["base/"]),
    ("navigation/graph/", &["base/", "level/"]),
    ("navigation/bake/", &["base/", "level/", "navigation/graph/"]),
    ("navigation/tables/", &["base/", "level/", "navigation/graph/", "navigation/bake/"]),
    ("navigation/", &["base/", "level/", "stream/"]),
    ("crowd/", &["base/", "level/", "stream/", "navigation/"]),
    ("visibility/", &["base/", "level/"]),
    ("scenery/collection/", &["base/"]),
    ("scenery/", &["base/", "level/", "navigation/"]),
    ("interface/", &["base/"]),
    ("world/", &[""]),
    ("lib.rs", &[""]),
];

const CRATES: [&str; 7] = [
    "crates/wayworld",
    "crates/wayworld-import",
    "crates/wayworld-cli",
    "crates/wayworld-viewer",
    "hosts/bevy",
    "hosts/c",
    "benches",
];

fn imports_of(name: &str) -> Imports {
    imports(&sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name).join("src")))
}

fn forbidden(imports: &Imports) -> Vec<String> {
    let mut found = Vec::new();
    for (file, imported) in imports {
        let Some((own, allowed)) = PARTS.iter().find(|part| file.starts_with(part.0)) else {
            found.push(format!("{file} is in no part"));
            continue;
        };
        let is_allowed =
            |other: &&String| allowed.iter().chain([own]).any(|it| other.starts_with(it));
        let others = imported.iter().filter(|other| !is_allowed(other));
        found.extend(others.map(|other| format!("{file} imports {other}")));
    }
    found
}

#[test]
fn parts_import_one_way() {
    let imports = imports_of("crates/wayworld");
    assert!(imports["world/runtime.rs"].contains("world/sight.rs"));
    assert_eq!(forbidden(&imports), [""; 0]);
}

#[test]
fn no_files_import_each_other() {
    for name in CRATES {
        assert_eq!(cycles(&imports_of(name)), [].into(), "{name}");
    }
}

#[test]
fn every_way_of_importing_is_seen() {
    let with = |source: &str| {
        let files = [
            ("lib.rs", "mod base; mod crowd; pub use crowd::Crowd;"),
            ("base/mod.rs", "mod grid; pub(crate) use grid::Grid;"),
            ("base/grid.rs", source),
            ("crowd/mod.rs", "mod agents; pub use agents::{Crowd, spawn};"),
            ("crowd/agents.rs", "use crate::base::Grid; pub struct Crowd(Grid); pub fn spawn() {}"),
        ];
        imports(&files.map(|(name, source)| (name.into(), source.into())))
    };
    for source in [
        "use crate::Crowd;",
        "use crate::{crowd::{Crowd as Many}};",
        "use crate::crowd; fn f() { crowd::spawn() }",
        "use super::super::crowd::Crowd;",
        "fn f() { g(vec![crate :: crowd :: spawn()]) }",
        "macro_rules! m { () => { $crate::Crowd } }",
        "impl crate::Crowd {}",
    ] {
        let imports = with(source);
        assert_eq!(forbidden(&imports), ["base/grid.rs imports crowd/agents.rs"], "{source}");
        assert_eq!(cycles(&imports), [vec!["base/grid.rs", "crowd/agents.rs"]].into(), "{source}");
    }
    let harmless = with(
        r#"//! See [`crate::Crowd`].
        pub(crate) const TEXT: &str = "crate::Crowd"; // crate::Crowd
        mod tests { use crate::Crowd; }"#,
    );
    assert!(forbidden(&harmless).is_empty() && cycles(&harmless).is_empty());
}
