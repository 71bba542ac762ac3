//! The result of a pick, and what it resolves to.

use std::num::NonZeroU64;

use super::draw::Draw;
use super::{Collection, DescriptorKind, Entry, Library, SocketPoint, Transform};
use super::{Value, Values, Variant, Variations};
use crate::{Error, Result};

/// An entry of a library, and one of its variants. To keep one, use a [`Packer`](super::Packer).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pick(
    /// 16 bits each: the library's mark, the collection, the raw index and the variant plus one.
    NonZeroU64,
);

impl Pick {
    #[inline]
    pub(super) fn new(library: &Library, collection: u16, entry: u16) -> Self {
        let mark = NonZeroU64::new(library.content_hash() >> 48 << 48);
        let mark = mark.unwrap_or(const { NonZeroU64::new(1 << 48).unwrap() });
        Self(mark | u64::from(collection) << 32).in_entry(entry)
    }

    /// From a pick of entry 0.
    #[inline]
    pub(super) fn in_entry(self, entry: u16) -> Self {
        Self(self.0 | u64::from(entry) << 16)
    }

    /// From a pick without a variant.
    pub(super) fn with_variant(self, variant: Option<u16>) -> Self {
        Self(self.0 | variant.map_or(0, |variant| u64::from(variant) + 1))
    }

    pub(super) fn collection(self) -> u16 {
        (self.0.get() >> 32) as u16
    }

    /// The entry and the variant, as they are packed.
    pub(super) fn low_bits(self) -> u32 {
        self.0.get() as u32
    }

    /// The entry's raw index in the collection that holds it.
    pub fn entry_index(self) -> usize {
        usize::from((self.0.get() >> 16) as u16)
    }

    /// The variant's raw index in the entry.
    pub fn variant_index(self) -> Option<usize> {
        usize::from(self.0.get() as u16).checked_sub(1)
    }
}

/// An entry, with what it takes from the collection that holds it.
#[derive(Clone, Copy, Debug)]
pub struct Picked<'a> {
    library: &'a Library,
    host: &'a Collection,
    entry: &'a Entry,
    variant: Option<&'a Variant>,
}

impl Library {
    /// What a pick names.
    ///
    /// # Errors
    /// It is from another library.
    pub fn get(&self, pick: Pick) -> Result<Picked<'_>> {
        let find = || {
            let host = self.collections().get(usize::from(pick.collection()))?;
            let entry = host.entries.get(pick.entry_index())?;
            let variant = match pick.variant_index() {
                Some(index) => Some(entry.variants.get(index)?),
                None => None,
            };
            let is_ours = Pick::new(self, 0, 0).0.get() >> 48 == pick.0.get() >> 48;
            is_ours.then_some(Picked { library: self, host, entry, variant })
        };
        find().ok_or_else(|| Error::stale("that pick is from another library"))
    }

    /// What a pick that this library made names.
    pub(crate) fn own(&self, pick: Pick) -> Picked<'_> {
        self.get(pick).expect("the pick is from this library")
    }
}

impl<'a> Picked<'a> {
    /// The asset's path. It is empty only for a raw pick of a gap or a subcollection.
    pub fn asset(&self) -> &'a str {
        self.entry.asset_path().unwrap_or_default()
    }

    /// The entry.
    pub fn entry(&self) -> &'a Entry {
        self.entry
    }

    /// The collection that holds the entry, which may lie beneath the one that was asked.
    pub fn host(&self) -> &'a Collection {
        self.host
    }

    /// The variant, if the entry has any to pick.
    pub fn variant(&self) -> Option<&'a Variant> {
        self.variant
    }

    /// The name of its type.
    pub fn type_name(&self) -> &'a str {
        self.entry.own_type.as_deref().unwrap_or(&self.host.type_name)
    }

    /// Whether its type is this one or extends it.
    pub fn is_a(&self, type_name: &str) -> bool {
        self.library.types().is_a(self.type_name(), type_name)
    }

    /// The entry's override of a property, or else its collection's default.
    pub fn property(&self, name: &str) -> Option<&'a Value> {
        self.entry.properties.get(name).or_else(|| self.defaults()?.properties.get(name))
    }

    /// All of its properties.
    pub fn properties(&self) -> Values {
        let defaults = self.defaults().into_iter().flat_map(|host| &host.properties);
        let all = defaults.chain(&self.entry.properties);
        all.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    /// The variations that hold for it.
    pub fn variations(&self) -> &'a Variations {
        let own = self.entry.variations.as_ref().filter(|_| !self.host.overrule_variations);
        own.unwrap_or(&self.host.variations)
    }

    /// The descriptor that holds for it, if one does.
    pub fn descriptor(&self, kind: DescriptorKind) -> Option<&'a Values> {
        let own = self.entry.descriptors.get(&kind).filter(|_| !self.host.overrule_descriptors);
        own.or_else(|| self.host.descriptors.get(&kind))
    }

    /// A point for each socket of the instance that has this id and transform.
    pub fn sockets(
        &self,
        id: u64,
        transform: Transform,
    ) -> impl Iterator<Item = SocketPoint<'a>> + use<'a> {
        self.entry.sockets.iter().map(move |socket| SocketPoint {
            socket,
            transform: transform.of_child(socket.transform()),
            id: Draw::seed(id).named(socket.name()).0,
        })
    }

    fn defaults(&self) -> Option<&'a Collection> {
        self.entry.own_type.is_none().then_some(self.host)
    }
}
