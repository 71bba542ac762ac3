//! The result of a pick, and what it stands for.

use std::num::NonZeroU64;

use super::random::RandomBits;
use super::value::DescriptorKind;
use super::{Collection, Entry, Fit, SocketPoint, Transform, Types};
use super::{Value, Values, Variant, Variations};
use crate::{Error, Result};

/// Names an entry of a library, and perhaps one of its variants.
///
/// [`Library::get`](super::Library::get) looks it up, and a [`Packer`](super::Packer) saves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pick(
    /// From the top, 16 bits each: part of the library's hash (never 0), the collection's index,
    /// the entry's index, and the variant's index plus one.
    NonZeroU64,
);

impl Pick {
    #[inline]
    pub(super) fn new(library_hash: u64, collection: u16, entry: u16) -> Self {
        let library = NonZeroU64::new(library_hash >> 48 << 48);
        let library = library.unwrap_or(const { NonZeroU64::new(1 << 48).unwrap() });
        Self(library | u64::from(collection) << 32).with_entry(entry)
    }

    /// `self` must be a pick of entry 0.
    #[inline]
    pub(super) fn with_entry(self, entry: u16) -> Self {
        Self(self.0 | u64::from(entry) << 16)
    }

    /// `self` must have no variant yet.
    pub(super) fn with_variant(self, variant: Option<u16>) -> Self {
        Self(self.0 | variant.map_or(0, |variant| u64::from(variant) + 1))
    }

    pub(super) fn is_from(self, library_hash: u64) -> bool {
        Self::new(library_hash, 0, 0).0.get() >> 48 == self.0.get() >> 48
    }

    pub(super) fn collection(self) -> u16 {
        (self.0.get() >> 32) as u16
    }

    /// The lower half of a packed pick.
    pub(super) fn entry_and_variant_bits(self) -> u32 {
        self.0.get() as u32
    }

    /// The entry's position in its collection's list, counting entries of weight 0.
    pub fn entry_index(self) -> usize {
        usize::from((self.0.get() >> 16) as u16)
    }

    /// The variant's position in its entry's list, counting variants of weight 0.
    pub fn variant_index(self) -> Option<usize> {
        usize::from(self.0.get() as u16).checked_sub(1)
    }
}

/// A picked entry, with the defaults that it inherits from its collection.
#[derive(Clone, Copy, Debug)]
pub struct Picked<'a> {
    pub(super) types: &'a Types,
    pub(super) host: &'a Collection,
    pub(super) entry: &'a Entry,
    pub(super) variant: Option<&'a Variant>,
}

impl<'a> Picked<'a> {
    /// The asset's path. It is empty for a [raw](super::Library::raw) pick of a gap or
    /// subcollection.
    pub fn asset(&self) -> &'a str {
        self.entry.asset_path().unwrap_or_default()
    }

    /// The entry as it was authored.
    pub fn entry(&self) -> &'a Entry {
        self.entry
    }

    /// The collection that lists the entry, which may be a subcollection of the picker's.
    pub fn host(&self) -> &'a Collection {
        self.host
    }

    /// The picked variant, if the entry has any.
    pub fn variant(&self) -> Option<&'a Variant> {
        self.variant
    }

    /// The name of the entry's [type](Types).
    pub fn type_name(&self) -> &'a str {
        self.entry.flattened_type.as_deref().unwrap_or(&self.host.type_name)
    }

    /// Whether the entry's type is this one or extends it.
    pub fn is_a(&self, type_name: &str) -> bool {
        self.types.is_a(self.type_name(), type_name)
    }

    /// The entry's value of a property, or else its collection's default.
    pub fn property(&self, name: &str) -> Option<&'a Value> {
        self.entry.properties.get(name).or_else(|| self.default_properties()?.get(name))
    }

    /// Every [property](Self::property).
    pub fn properties(&self) -> Values {
        let all = self.default_properties().into_iter().flatten().chain(&self.entry.properties);
        all.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    /// The entry's variations, or its collection's if the entry has none or is overruled.
    pub fn variations(&self) -> &'a Variations {
        let own = self.entry.variations.as_ref().filter(|_| !self.host.overrule_variations);
        own.unwrap_or(&self.host.variations)
    }

    /// The render settings for drawing the mesh in a batch of instances.
    pub fn instanced_descriptor(&self) -> Option<&'a Values> {
        self.descriptor(DescriptorKind::Instanced)
    }

    /// The render settings for drawing the mesh as an object of its own.
    pub fn single_descriptor(&self) -> Option<&'a Values> {
        self.descriptor(DescriptorKind::Single)
    }

    /// The entry's descriptor, or its collection's if the entry has none or is overruled.
    pub(super) fn descriptor(&self, kind: DescriptorKind) -> Option<&'a Values> {
        let own = self.entry.descriptors.get(&kind).filter(|_| !self.host.overrule_descriptors);
        own.or_else(|| self.host.descriptors.get(&kind))
    }

    /// The transform that fits the asset to a box.
    ///
    /// # Errors
    /// The entry has no bounds, or the box or its anchor makes no sense.
    pub(crate) fn fitted(&self, fit: &Fit) -> Result<Transform> {
        let no_bounds =
            || Error::invalid(format!("`{}` has no bounds to fit by", self.entry.name()));
        fit.apply(&self.entry.bounds.ok_or_else(no_bounds)?)
    }

    /// The sockets of the instance that has this id and transform.
    pub fn sockets(
        &self,
        id: u64,
        transform: Transform,
    ) -> impl Iterator<Item = SocketPoint<'a>> + use<'a> {
        self.entry.sockets.iter().map(move |socket| SocketPoint {
            socket,
            transform: transform.of_child(socket.transform()),
            id: RandomBits::new(id).for_name(socket.name()).0,
        })
    }

    /// The collection's default properties. `None` for a flattened entry, which carries a copy of
    /// its original collection's defaults.
    fn default_properties(&self) -> Option<&'a Values> {
        self.entry.flattened_type.is_none().then_some(&self.host.properties)
    }
}
