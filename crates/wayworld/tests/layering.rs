//! Holds the library's modules to importing one way.

use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// From the bottom up. A module imports only from the rows before its own.
const ROWS: &[&[&str]] = &[
    &["error"],
    &["space", "parallel"],
    &["terrain", "stream", "store", "collection", "bridge"],
    &["graph", "visibility", "character"],
    &["bake", "scatter"],
    &["tables"],
    &["search"],
    &["trip"],
    &["pack"],
    &["edit", "pipeline"],
    &["navigator"],
    &["props", "crowd"],
    &["world"],
];

fn row(module: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&module))
}

/// Lexing leaves comments and strings out of the search.
fn lex(source: &str) -> Vec<TokenTree> {
    source.parse::<TokenStream>().unwrap().into_iter().collect()
}

fn is(tokens: &[TokenTree], at: usize, text: &str) -> bool {
    tokens.get(at).is_some_and(|t| !matches!(t, TokenTree::Group(_)) && t.to_string() == text)
}

/// Collects what paths name at the crate's root, in code that is `depth` modules below it.
fn scan(tokens: &[TokenTree], depth: usize, found: &mut Vec<String>) {
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_module = at >= 2 && is(tokens, at - 2, "mod");
            scan(&Vec::from_iter(group.stream()), depth + usize::from(is_module), found);
        } else if is(tokens, at, "crate") {
            follow(&tokens[at + 1..], 0, found);
        } else if is(tokens, at, "super") {
            follow(&tokens[at + 1..], depth.saturating_sub(1), found);
        }
    }
}

/// Follows the rest of a path that has got to `depth`.
fn follow(rest: &[TokenTree], depth: usize, found: &mut Vec<String>) {
    if is(rest, 0, ":") && is(rest, 1, ":") {
        step(&rest[2..], depth, found);
    } else if depth == 0 && is(rest, 0, "as") {
        found.push("self".into());
    }
}

fn step(path: &[TokenTree], depth: usize, found: &mut Vec<String>) {
    match path.first() {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
            let tokens = Vec::from_iter(group.stream());
            let items = tokens.split(|token| token.to_string() == ",");
            items.for_each(|item| step(item, depth, found));
        }
        Some(_) if is(path, 0, "super") => follow(&path[1..], depth.saturating_sub(1), found),
        Some(name) if depth == 0 => found.push(name.to_string()),
        _ => {}
    }
}

/// The module behind a name at the root: itself, or the one that `lib.rs` exports it from.
fn home(name: &str, lib: &[TokenTree]) -> Option<&'static str> {
    let listed = |name: &str| ROWS.iter().copied().flatten().copied().find(|&known| known == name);
    listed(name).or_else(|| {
        lib.split(|token| token.to_string() == ";").find_map(|item| {
            let path = &item[(0..item.len()).find(|&at| is(item, at, "use"))?..];
            let text = TokenStream::from_iter(path.iter().cloned()).to_string();
            let words = || text.split(|c: char| !c.is_alphanumeric() && c != '_');
            words().any(|word| word == name).then(|| words().find_map(listed))?
        })
    })
}

/// What is wrong with the file at `path`, which is relative to `src` and has forward slashes.
fn violations(path: &str, source: &str, lib: &[TokenTree]) -> Vec<String> {
    let parts: Vec<_> = path.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect();
    let Some(own_row) = row(parts[0]) else {
        return vec![format!("{path}: `{}` has no row", parts[0])];
    };
    let mut names = Vec::new();
    scan(&lex(source), parts.len(), &mut names);
    names.sort();
    names.dedup();
    names
        .retain(|name| home(name, lib).is_none_or(|to| to != parts[0] && row(to) >= Some(own_row)));
    names.iter().map(|name| format!("{path}: `{name}` is not from a lower row")).collect()
}

fn sources(folder: &Path, prefix: &str, files: &mut Vec<(String, String)>) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            sources(&entry.path(), &format!("{name}/"), files);
        } else if name.ends_with(".rs") && name != "lib.rs" {
            files.push((name, fs::read_to_string(entry.path()).unwrap()));
        }
    }
}

#[test]
fn modules_import_only_from_lower_rows() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = lex(&fs::read_to_string(src.join("lib.rs")).unwrap());
    let mut files = Vec::new();
    sources(&src, "", &mut files);
    files.sort();
    assert!(files.iter().any(|(path, _)| path == "space/mod.rs"));
    let found: Vec<_> =
        files.iter().flat_map(|(path, text)| violations(path, text, &lib)).collect();
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn every_way_of_importing_upwards_or_sideways_is_caught() {
    let lib = lex("pub use error::{Error, Result}; pub use crate::navigator::Navigator;");
    for (path, source, culprit) in [
        ("stream/a.rs", "use crate::graph::Node;", "graph"),
        ("stream/a.rs", "use crate::store;", "store"),
        ("stream/a.rs", "use crate::{Error, space::{A, B}, {pack::C}};", "pack"),
        ("stream/a.rs", "fn f() { g(vec![crate :: bake :: run()]) }", "bake"),
        ("stream/a.rs", "macro_rules! m { () => { $crate::edit::E } }", "edit"),
        ("stream/a.rs", "use crate::Navigator;", "Navigator"),
        ("stream/a.rs", "use crate::*;", "*"),
        ("stream/a.rs", "use crate as root;", "self"),
        ("stream/a.rs", "use super::{A, super::trip::T};", "trip"),
        ("stream/mod.rs", "use super::search;", "search"),
        ("error.rs", "mod tests { use super::super::space::S; }", "space"),
        ("weather/mod.rs", "", "weather"),
    ] {
        let found = violations(path, source, &lib);
        assert!(
            found.len() == 1 && found[0].contains(&format!("`{culprit}`")),
            "{source}: {found:?}"
        );
    }
    let allowed = r#"
        //! See [`crate::Navigator`].
        use crate::{Result, space::Grid, stream::Pin};
        pub(crate) const TEXT: &str = "crate::pack"; // crate::edit
        pub(super) mod tests { use super::*; use super::graph; }
    "#;
    assert_eq!(violations("stream/mod.rs", allowed, &lib), [""; 0]);
}
