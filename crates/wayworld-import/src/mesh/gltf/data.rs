//! Buffers, and the numbers that accessors read from them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wayworld::Result;
use wayworld::terrain::MemoryGuard;

use super::json::{Accessor, Buffer, Document, item};
use crate::input::{self, damaged, invalid, limit};
use crate::text;

const MAX_BUFFER_BYTES: u64 = 1 << 31;
const SMALL_BUFFER_BYTES: usize = 32 << 20;
/// Elements that accessors promise and no buffer holds, over the whole file.
const MAX_ZEROS: usize = 1 << 16;

pub(super) struct Buffers<'a> {
    document: &'a Document,
    path: &'a Path,
    /// The binary chunk of a GLB.
    embedded: Option<&'a [u8]>,
    /// Only those that have been needed.
    buffers: BTreeMap<usize, Cow<'a, [u8]>>,
    /// Counts towards [`MAX_ZEROS`].
    zeros: usize,
    memory: MemoryGuard,
}

/// Where the elements of an accessor, or of one of its sparse parts, are.
struct ElementRange {
    view: usize,
    offset: usize,
    count: usize,
    component: u32,
}

impl<'a> Buffers<'a> {
    /// Refuses buffers past their limit before any is read.
    pub(super) fn new(
        document: &'a Document,
        path: &'a Path,
        embedded: Option<&'a [u8]>,
    ) -> Result<Self> {
        let bytes = |buffer: &Buffer| match buffer.uri.as_deref() {
            None => embedded.map_or(0, |bytes| bytes.len() as u64),
            Some(uri) if uri.starts_with("data:") => uri.len() as u64 / 4 * 3,
            // One that is missing is reported if it is needed.
            Some(uri) => file_of(uri, path).and_then(|f| Ok(f.metadata()?.len())).unwrap_or(0),
        };
        if document.buffers.iter().map(bytes).fold(0, u64::saturating_add) > MAX_BUFFER_BYTES {
            return Err(limit(format!("the buffers hold more than {MAX_BUFFER_BYTES} bytes")));
        }
        Ok(Self {
            document,
            path,
            embedded,
            buffers: BTreeMap::new(),
            zeros: 0,
            memory: MemoryGuard::default(),
        })
    }

    /// The elements of an accessor, which must have `N` components each.
    pub(super) fn read<const N: usize>(&mut self, index: usize) -> Result<Vec<[f64; N]>> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        self.elements(accessor).map_err(|error| error.within(format_args!("accessor {index}")))
    }

    fn elements<const N: usize>(&mut self, accessor: &Accessor) -> Result<Vec<[f64; N]>> {
        let &Accessor { byte_offset: offset, count, component_type: component, .. } = accessor;
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1];
        if accessor.kind != kind {
            return Err(damaged(format!("its type must be {kind}")));
        }
        let replaced = accessor.sparse.as_ref().map_or(0, |sparse| sparse.count);
        if replaced > count {
            return Err(damaged("it has more sparse values than elements"));
        }
        // The sparse values are read first, which proves their count before it sizes a list.
        let mut changes = None;
        if let Some(sparse) = &accessor.sparse {
            let [places, values] =
                [(&sparse.indices, sparse.indices.component_type), (&sparse.values, component)]
                    .map(|(part, component)| ElementRange {
                        view: part.buffer_view,
                        offset: part.byte_offset,
                        count: sparse.count,
                        component,
                    });
            changes = Some(self.read_range(&places)?.into_iter().zip(self.read_range(&values)?));
        }
        let mut elements = match accessor.buffer_view {
            Some(view) => self.read_range(&ElementRange { view, offset, count, component })?,
            None => {
                self.zeros = self.zeros.saturating_add(count - replaced);
                if self.zeros > MAX_ZEROS {
                    return Err(limit(format!("more than {MAX_ZEROS} elements have no data")));
                }
                self.memory.claim(count * size_of::<[f64; N]>())?;
                vec![[0.0; N]; count]
            }
        };
        for ([at], value) in changes.into_iter().flatten() {
            let outside = || damaged("a sparse index is past its end");
            *elements.get_mut(at as usize).ok_or_else(outside)? = value;
        }
        if accessor.normalized {
            elements.as_flattened_mut().iter_mut().for_each(|v| *v = normalized(*v, component));
        }
        Ok(elements)
    }

    fn read_range<const N: usize>(&mut self, range: &ElementRange) -> Result<Vec<[f64; N]>> {
        let (size, number): (usize, fn(&[u8]) -> f64) = match range.component {
            5120 => (1, |b| b[0].cast_signed().into()),
            5121 => (1, |b| b[0].into()),
            5122 => (2, |b| i16::from_le_bytes([b[0], b[1]]).into()),
            5123 => (2, |b| u16::from_le_bytes([b[0], b[1]]).into()),
            5125 => (4, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            5126 => (4, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            other => return Err(damaged(format!("{other} is not a component type"))),
        };
        let view = item(&self.document.buffer_views, range.view, "buffer view")?;
        let stride = view.byte_stride.unwrap_or(0).max(size * N);
        let needed = stride.saturating_mul(range.count.saturating_sub(1)).saturating_add(size * N);
        self.load(view.buffer)?;
        let bytes = self.buffers[&view.buffer].get(view.byte_offset..);
        let bytes =
            bytes.and_then(|b| b.get(..view.byte_length)?.get(range.offset..)?.get(..needed));
        let bytes = bytes.ok_or_else(|| damaged("it reaches past the end of its buffer"))?;
        let element = |bytes: &[u8]| std::array::from_fn(|i| number(&bytes[i * size..]));
        let mut elements = Vec::new();
        self.memory.reserve(&mut elements, range.count)?;
        elements.extend(bytes.chunks(stride).take(range.count).map(element));
        Ok(elements)
    }

    fn load(&mut self, index: usize) -> Result<()> {
        if !self.buffers.contains_key(&index) {
            let bytes = match &item(&self.document.buffers, index, "buffer")?.uri {
                Some(uri) => {
                    let bytes = fetch(uri, self.path)?;
                    // A large buffer has been checked as it was read, but many small ones add up.
                    self.memory.claim(bytes.len().min(SMALL_BUFFER_BYTES))?;
                    bytes.into()
                }
                None => self.embedded.ok_or_else(|| damaged("its buffer has no data"))?.into(),
            };
            self.buffers.insert(index, bytes);
        }
        Ok(())
    }
}

/// An integer as a share of its type's greatest value.
pub(super) fn normalized(value: f64, component: u32) -> f64 {
    let greatest = [127.0, 255.0, 32767.0, 65535.0].get(component.wrapping_sub(5120) as usize);
    greatest.map_or(value, |greatest| (value / greatest).max(-1.0))
}

fn fetch(uri: &str, gltf: &Path) -> Result<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let encoded =
            data.split_once(";base64,").ok_or_else(|| invalid("its URI is not base64"))?;
        return text::base64(encoded.1);
    }
    input::read_file(&file_of(uri, gltf)?, input::MAX_FILE_BYTES)
}

fn file_of(uri: &str, gltf: &Path) -> Result<PathBuf> {
    input::beside(gltf, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
}
