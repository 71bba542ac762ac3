//! The sockets that a layer places its picks on, and the ids of those instances.
//!
//! An attached instance has its parent's id, except for the tag, which is a hash of the parent's
//! tag, the layer's name and the socket's name. All such tags are known beforehand, so a table
//! leads from any attached id back to its parent's, and a collision is found before anything is
//! placed.

use std::collections::BTreeSet;

use super::{InstanceId, ScatterLayer};
use crate::base::space::hash::FastMap;
use crate::scenery::collection::random::RandomBits;
use crate::scenery::collection::{Library, Picked, Socket};
use crate::{Error, Result};

/// The most tags in one scatter: for each layer on sockets, its socket names times its parent's
/// tags.
const MAX_TAGS: usize = 4096;

/// Whether a socket's name or tag fits a pattern.
fn fits(pattern: &str, socket: &Socket) -> bool {
    [socket.name(), socket.tag()].iter().any(|text| match pattern.strip_suffix('*') {
        Some(start) => text.starts_with(start),
        None => *text == pattern,
    })
}

/// The sockets of an asset that a layer with these patterns uses.
pub(super) fn used_sockets<'a>(
    asset: &Picked<'a>,
    patterns: &[String],
) -> impl Iterator<Item = &'a Socket> {
    let is_used =
        |socket: &&Socket| patterns.is_empty() || patterns.iter().any(|it| fits(it, socket));
    asset.entry().sockets().iter().filter(is_used)
}

/// Refuses a pattern that fits no socket of a layer's assets, which is most likely misspelt.
pub(super) fn check_sockets(
    parent: &ScatterLayer,
    patterns: &[String],
    library: &Library,
) -> Result<()> {
    let assets = library.pickable_assets(&parent.collection, parent.category.as_deref())?;
    let sockets = Vec::from_iter(assets.iter().flat_map(|asset| asset.entry().sockets()));
    if sockets.is_empty() {
        return Err(Error::invalid(format!("no asset of layer `{}` has a socket", parent.name)));
    }
    let Some(unknown) = patterns.iter().find(|it| !sockets.iter().any(|socket| fits(it, socket)))
    else {
        return Ok(());
    };
    let names = BTreeSet::from_iter(sockets.iter().map(|socket| socket.name()));
    let known = Vec::from_iter(names.into_iter().take(12)).join(", ");
    Err(Error::invalid(format!(
        "layer `{}` has no socket `{unknown}`; it has {known}",
        parent.name
    )))
}

/// The tag of the instance that the layer with `layer_tag` attaches to a socket.
pub(super) fn attached_tag(parent_tag: u32, layer_tag: u32, socket: &str) -> u32 {
    let tags = u64::from(parent_tag) << 32 | u64::from(layer_tag);
    (RandomBits::new(tags).for_name(socket).0 as u32).max(1)
}

#[derive(Clone, Copy)]
struct TagMeaning {
    /// An index in the recipe.
    layer: usize,
    parent_tag: Option<u32>,
}

/// Every tag that an id of a scatter can have.
#[derive(Default)]
pub(super) struct TagTable(FastMap<u32, TagMeaning>);

impl TagTable {
    /// Adds a layer's own tag.
    pub(super) fn add_layer(&mut self, layer: usize, tag: u32) -> Result<()> {
        self.add(tag, TagMeaning { layer, parent_tag: None })
    }

    /// Adds the tags of a layer on these sockets of the layer with the index `parent`.
    pub(super) fn add_sockets(
        &mut self,
        layer: usize,
        layer_tag: u32,
        parent: usize,
        sockets: &BTreeSet<&str>,
    ) -> Result<()> {
        let of_parent = self.0.iter().filter(|(_, meaning)| meaning.layer == parent);
        let parent_tags = Vec::from_iter(of_parent.map(|(&tag, _)| tag));
        if self.0.len() + parent_tags.len() * sockets.len() > MAX_TAGS {
            return Err(Error::limit(format!(
                "the layers use over {MAX_TAGS} chains of socket names"
            )));
        }
        for (&tag, socket) in
            parent_tags.iter().flat_map(|tag| sockets.iter().map(move |it| (tag, it)))
        {
            self.add(
                attached_tag(tag, layer_tag, socket),
                TagMeaning { layer, parent_tag: Some(tag) },
            )?;
        }
        Ok(())
    }

    /// The index of an id's layer.
    pub(super) fn layer_of(&self, id: InstanceId) -> Option<usize> {
        self.0.get(&id.tag()).map(|meaning| meaning.layer)
    }

    pub(super) fn parent_of(&self, id: InstanceId) -> Option<InstanceId> {
        Some(id.with_tag(self.0.get(&id.tag())?.parent_tag?))
    }

    fn add(&mut self, tag: u32, meaning: TagMeaning) -> Result<()> {
        match self.0.insert(tag, meaning) {
            Some(_) => {
                Err(Error::invalid("it needs another name, for its ids to differ from all others"))
            }
            None => Ok(()),
        }
    }
}
