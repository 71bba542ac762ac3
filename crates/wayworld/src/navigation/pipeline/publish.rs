//! The last step of a bake: switching to the new manifest, and removing what nobody needs.
//!
//! A running world reads files on demand, long after it has read its manifest. So a replaced
//! manifest is *retired*: it gets a second name, and its files are kept. Every bake drops the
//! retired manifests that no open pack has locked and that are past the store's grace period,
//! which is for readers that can't lock. Only files that a bake wrote are ever removed.

use std::time::{Duration, SystemTime};

use super::names::WorkFile;
use crate::base::space::hash::FastSet;
use crate::level::store::{WritableStore, partial_target};
use crate::navigation::pack::{FileRef, MANIFEST, Manifest, read_document, write_document};
use crate::{Error, ErrorKind, Result};

/// The manifest that a bake would replace, unless there is none or it is damaged. Another
/// program's `manifest.json` is an error.
pub(super) fn current_manifest(store: &dyn WritableStore) -> Result<Option<Manifest>> {
    match read_document(store, MANIFEST, Manifest::KIND) {
        Ok(manifest) => Ok(Some(manifest)),
        Err(error) if error.kind() == ErrorKind::Missing => Ok(None),
        Err(error) if error.kind() != ErrorKind::Damaged => Err(error),
        Err(_) if is_damaged_manifest_ours(store)? => Ok(None),
        Err(_) => {
            let cause = "it is not a Wayworld manifest; move it away, or bake into another folder";
            Err(Error::invalid(cause).within(store.describe(MANIFEST)))
        }
    }
}

fn is_damaged_manifest_ours(store: &dyn WritableStore) -> Result<bool> {
    let opening = format!(r#"{{"kind":"{}""#, Manifest::KIND).into_bytes();
    let mut text = store.read(MANIFEST, u64::MAX)?;
    text.retain(u8::is_ascii_graphic);
    // A manifest truncated before the end of its `kind` is recognized by the pack files beside it.
    let is_cut_off =
        opening.starts_with(&text) && store.list()?.iter().any(|name| FileRef::is_name(name));
    Ok(text.starts_with(&opening) || is_cut_off)
}

/// Refuses a pack in which no body can stand anywhere.
pub(super) fn require_nodes(manifest: &Manifest) -> Result<()> {
    if manifest.regions().next().is_some() {
        return Ok(());
    }
    let mut causes = vec![
        "no nodes: no body can stand anywhere in the level; check the bodies' height, radius and \
         slope, and the level's scale, up axis and rules",
    ];
    causes.extend(manifest.header.terrain.warnings().iter().map(String::as_str));
    Err(Error::invalid(causes.join("; ")))
}

/// Makes `manifest` the store's pack. The caller holds the exclusive lock.
pub(super) fn publish(store: &dyn WritableStore, manifest: &Manifest) -> Result<()> {
    let current = current_manifest(store)?;
    // Don't rewrite an identical manifest: readers' locks are on the old file, and would be lost.
    if current.as_ref() != Some(manifest) {
        if current.is_some() {
            retire_manifest(store)?;
        }
        store.write(MANIFEST, &write_document(Manifest::KIND, manifest)?)?;
    }
    remove_unused(store, Some(manifest))
}

fn retire_manifest(store: &dyn WritableStore) -> Result<()> {
    let (unix_seconds, taken) = (now().as_secs(), store.list()?);
    let name = |serial| WorkFile::RetiredManifest { unix_seconds, serial }.to_string();
    let serial = (0..).take_while(|&serial| taken.contains(&name(serial))).count();
    store.link(MANIFEST, &name(serial as u32))
}

/// Removes what bakes wrote and neither `current` nor a retired manifest in use needs. The caller
/// holds the exclusive lock.
pub(super) fn remove_unused(store: &dyn WritableStore, current: Option<&Manifest>) -> Result<()> {
    let names = store.list()?;
    let file_names = |manifest: &Manifest| Vec::from_iter(manifest.files().map(|f| f.name.clone()));
    let mut needed = FastSet::from_iter(current.into_iter().flat_map(file_names));
    let (mut expired_files, mut expired_manifests) = (FastSet::default(), Vec::new());
    for name in &names {
        let Some(WorkFile::RetiredManifest { unix_seconds, .. }) = WorkFile::parse(name) else {
            continue;
        };
        let retired: Manifest = match read_document(store, name, Manifest::KIND) {
            // It may be a user's file, and no reader can have opened it, so it is left alone.
            Err(error) if error.kind() == ErrorKind::Damaged => continue,
            retired => retired?,
        };
        let age = now().saturating_sub(Duration::from_secs(unix_seconds));
        if age < store.grace_period() || store.try_lock(name)?.is_none() {
            needed.extend(file_names(&retired));
        } else {
            expired_files.extend(file_names(&retired));
            expired_manifests.push(name);
        }
    }
    for name in names.iter().filter(|&name| !needed.contains(name)) {
        if expired_files.contains(name) && FileRef::is_name(name) || is_leftover(store, name)? {
            store.remove(name)?;
        }
    }
    expired_manifests.into_iter().try_for_each(|name| store.remove(name))
}

/// Whether a file that no manifest names is from a bake, finished or not.
fn is_leftover(store: &dyn WritableStore, name: &str) -> Result<bool> {
    if let Some(target) = partial_target(name) {
        let is_pack_file = target == MANIFEST || FileRef::is_name(target);
        return Ok(is_pack_file || WorkFile::parse(target).is_some());
    }
    match WorkFile::parse(name) {
        Some(file) => Ok(!matches!(file, WorkFile::RetiredManifest { .. })),
        None => FileRef::is_named_after_contents(store, name),
    }
}

/// The time since 1970. A browser's WebAssembly has no clock, so there no time ever passes.
fn now() -> Duration {
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        return Duration::ZERO;
    }
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or(Duration::ZERO)
}
