//! The public items of each crate, from the JSON that `.ci/api` has rustdoc write.

use std::collections::HashSet;

use public_api::PublicItem;

use crate::system::Result;

pub(crate) const CRATES: [&str; 4] =
    ["wayworld", "wayworld-import", "wayworld-viewer", "wayworld-bevy"];
/// Automatic traits that would only lengthen the listings.
const UNLISTED: [&str; 5] =
    ["Freeze", "Unpin", "UnwindSafe", "StructuralPartialEq", "TrivialClone"];

pub(crate) fn listings() -> Result<Vec<(&'static str, Vec<String>)>> {
    CRATES.into_iter().map(|name| Ok((name, listing(name)?))).collect()
}

fn listing(name: &str) -> Result<Vec<String>> {
    let json = format!("target/api/{}.json", name.replace('-', "_"));
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    // The methods of a trait follow from its `impl`.
    let is_trait_impl = |line: &str| line.starts_with("impl") && line.contains(" for ");
    let impls = api.items().filter(|item| is_trait_impl(&item.to_string()));
    let impls = HashSet::<_>::from_iter(impls.map(PublicItem::id));
    let is_implied = |item: &&PublicItem| {
        item.parent_id().is_some_and(|id| impls.contains(&id))
            && !item.to_string().starts_with("pub type")
    };
    let is_unlisted = |line: &str| UNLISTED.iter().any(|it| line.contains(&format!("{it} for ")));
    let is_heading = |line: &str| line.starts_with("impl") && !is_trait_impl(line);
    let (mut lines, mut seen) = (Vec::new(), HashSet::new());
    for line in api.items().filter(|item| !is_implied(item)).map(shortened) {
        if !is_unlisted(&line) && !is_heading(&line) && seen.insert(line.clone()) {
            lines.push(line);
        }
    }
    // Users may match every variant of these, so one more would break them.
    for closed in api.items().filter(|item| item.to_string().starts_with("pub enum")) {
        let prefix = shortened(closed).replace("enum ", "") + "::";
        let variants = lines.iter().filter(|line| line.starts_with(&prefix)).count();
        lines.push(format!("{} has {variants} variants", shortened(closed)));
    }
    Ok(lines)
}

/// Only the item's own path keeps its modules, as those of the types in it may be private ones.
/// A tuple's private fields are left out.
fn shortened(item: &PublicItem) -> String {
    let line = item.to_string();
    let (mut text, mut is_own) = (String::new(), !line.starts_with("impl"));
    for piece in line.split_inclusive(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':')) {
        let is_path = piece.contains("::") && !piece.starts_with("::");
        let is_kept = !is_path || std::mem::take(&mut is_own);
        text += piece.rsplit("::").next().filter(|_| !is_kept).unwrap_or(piece);
    }
    text.replace("(_, _)", "").replace("(_)", "")
}
