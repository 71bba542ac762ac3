//! Finds which source file of a crate imports from which.
//!
//! A path counts as an import from the file that defines its item, through any re-exports.
//! Comments, strings and test modules don't count, nor does a re-export that its file never uses.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

type Segments = Vec<String>;
/// For each file, the files that it imports from. Names are relative to `src`.
pub(crate) type Imports = BTreeMap<String, BTreeSet<String>>;

#[derive(Default)]
struct Module {
    file: String,
    /// What each name that a `use` brings in stands for.
    aliases: BTreeMap<String, Segments>,
    /// The paths in its code and in its private `use` items.
    mentions: Vec<Segments>,
}

fn text(tokens: &[TokenTree], at: usize) -> String {
    match tokens.get(at) {
        None | Some(TokenTree::Group(_) | TokenTree::Literal(_)) => String::new(),
        Some(token) => token.to_string(),
    }
}

fn is_separator(tokens: &[TokenTree], at: usize) -> bool {
    text(tokens, at) == ":" && text(tokens, at + 1) == ":"
}

/// Flattens a `use` tree into its names, each with the path that it stands for.
fn flatten(tree: &[TokenTree], mut path: Segments, found: &mut Vec<(String, Segments)>) {
    for (at, token) in tree.iter().enumerate() {
        match token {
            TokenTree::Group(group) => {
                let tokens = Vec::from_iter(group.stream());
                let items = tokens.split(|token| token.to_string() == ",");
                items
                    .filter(|item| !item.is_empty())
                    .for_each(|it| flatten(it, path.clone(), found));
                return;
            }
            TokenTree::Ident(word) if word == "as" => {
                return found.push((text(tree, at + 1), path));
            }
            TokenTree::Ident(word) if word != "self" => path.push(word.to_string()),
            TokenTree::Punct(mark) if mark.as_char() == '*' => path.push("*".into()),
            _ => {}
        }
    }
    found.push((path.last().cloned().unwrap_or_default(), path));
}

impl Module {
    fn scan(&mut self, tokens: &[TokenTree]) {
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let before = |count: usize| at.checked_sub(count).map(|at| text(tokens, at));
            let follows = |word: &str| (1..=2).any(|count| before(count).as_deref() == Some(word));
            match token {
                TokenTree::Ident(word) if word == "use" && text(tokens, at + 1) != "<" => {
                    let end = (at..tokens.len()).find(|&end| text(tokens, end) == ";").unwrap();
                    let mut names = Vec::new();
                    flatten(&tokens[at + 1..end], Vec::new(), &mut names);
                    if !follows("pub") {
                        self.mentions.extend(names.iter().map(|(_, path)| path.clone()));
                    }
                    self.aliases.extend(names);
                    at = end;
                }
                TokenTree::Ident(word) if before(1).as_deref() != Some(".") => {
                    let mut path = vec![word.to_string()];
                    while is_separator(tokens, at + 1) && !text(tokens, at + 3).is_empty() {
                        path.push(text(tokens, at + 3));
                        at += 3;
                    }
                    let is_field = path.len() == 1 && text(tokens, at + 1) == ":";
                    self.mentions.extend(Some(path).filter(|_| !is_field));
                }
                TokenTree::Group(group) => {
                    let is_visibility = before(1).as_deref() == Some("pub");
                    let is_tests = group.delimiter() == Delimiter::Brace
                        && follows("mod")
                        && before(1).is_some_and(|name| name.ends_with("tests"));
                    if !is_visibility && !is_tests {
                        self.scan(&Vec::from_iter(group.stream()));
                    }
                }
                _ => {}
            }
            at += 1;
        }
    }
}

/// The module that a path leads to, and whether the path goes on to an item in it.
fn resolve(
    modules: &BTreeMap<Segments, Module>,
    from: &Segments,
    path: &[String],
) -> (Segments, bool) {
    let mut here = from.clone();
    for (at, name) in path.iter().enumerate() {
        let child = [&here[..], std::slice::from_ref(name)].concat();
        let alias = modules[&here].aliases.get(name).filter(|path| path[0] != *name);
        match (name.as_str(), alias) {
            ("crate", _) => here.clear(),
            ("super", _) => drop(here.pop()),
            ("self", _) => {}
            _ if modules.contains_key(&child) && (at + 1 < path.len() || alias.is_none()) => {
                here = child;
            }
            (_, Some(alias)) => return resolve(modules, &here, &[alias, &path[at + 1..]].concat()),
            _ => return (here, true),
        }
    }
    (here, false)
}

/// The imports among `sources`, each a file's name and its text.
pub(crate) fn imports(sources: &[(String, String)]) -> Imports {
    let mut modules = BTreeMap::new();
    for (file, source) in sources {
        let parts = file.trim_end_matches(".rs").split('/');
        let is_named = |part: &&str| !["mod", "lib", "main"].contains(part);
        let mut module = Module { file: file.clone(), ..Module::default() };
        module.scan(&Vec::from_iter(source.parse::<TokenStream>().unwrap()));
        modules.insert(Vec::from_iter(parts.filter(is_named).map(String::from)), module);
    }
    let imported = |(from, module): (&Segments, &Module)| {
        let ends = module.mentions.iter().map(|path| resolve(&modules, from, path));
        let others = ends.filter(|(to, is_item)| *is_item && to != from);
        (module.file.clone(), others.map(|(to, _)| modules[&to].file.clone()).collect())
    };
    modules.iter().map(imported).collect()
}

/// Each group of files that import each other, directly or not.
pub(crate) fn cycles(imports: &Imports) -> BTreeSet<Vec<&str>> {
    let reached = |start: &String| {
        let (mut seen, mut open) = (BTreeSet::new(), Vec::from_iter(&imports[start]));
        while let Some(file) = open.pop() {
            if seen.insert(file.clone()) {
                open.extend(&imports[file]);
            }
        }
        seen
    };
    let reach = BTreeMap::from_iter(imports.keys().map(|file| (file, reached(file))));
    let group = |file: &String| {
        let is_mutual =
            |other: &&String| reach[file].contains(*other) && reach[other].contains(file);
        Vec::from_iter(imports.keys().filter(is_mutual).map(String::as_str))
    };
    imports.keys().map(group).filter(|group| !group.is_empty()).collect()
}

/// The source files under a crate's `src`, without those that hold only tests.
pub(crate) fn sources(src: &Path) -> Vec<(String, String)> {
    let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(src.join(&folder)).unwrap().map(Result::unwrap) {
            let name = format!("{folder}{}", entry.file_name().to_string_lossy());
            let stem = name.trim_end_matches(".rs");
            if stem.ends_with("tests") || stem.ends_with("_test") {
                continue;
            } else if entry.path().is_dir() {
                folders.push(name + "/");
            } else if stem != name {
                files.push((name, fs::read_to_string(entry.path()).unwrap()));
            }
        }
    }
    files
}
