//! The format's numbers, strings and dictionaries. Nothing is allocated from a stored count.

use wayworld::Result;

use crate::input::damaged;

/// The bytes that are still to be read.
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

impl<'a> Cursor<'a> {
    pub(super) fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| damaged("it is cut short"))
    }

    pub(super) fn word(&mut self) -> Result<[u8; 4]> {
        self.take(4).map(|bytes| [bytes[0], bytes[1], bytes[2], bytes[3]])
    }

    pub(super) fn int(&mut self) -> Result<i32> {
        self.word().map(i32::from_le_bytes)
    }

    pub(super) fn count(&mut self) -> Result<usize> {
        self.word().map(|word| u32::from_le_bytes(word) as usize)
    }

    /// A count, then that many words.
    pub(super) fn words(&mut self) -> Result<&'a [[u8; 4]]> {
        let count = self.count()?;
        Ok(self.take(count.saturating_mul(4))?.as_chunks().0)
    }

    /// Reads a dictionary, and gives the values of the wanted keys.
    pub(super) fn dictionary<const N: usize>(
        &mut self,
        wanted: [&str; N],
    ) -> Result<[Option<&'a str>; N]> {
        let mut values = [None; N];
        for _ in 0..self.count()? {
            let (key, value) = (self.string()?, self.string()?);
            if let Some(index) = wanted.iter().position(|name| name.as_bytes() == key) {
                let not_text = |_| damaged(format!("`{}` is not text", wanted[index]));
                values[index] = Some(str::from_utf8(value).map_err(not_text)?.trim());
            }
        }
        Ok(values)
    }

    /// Reads the attributes of a node or layer, and says whether they hide it.
    pub(super) fn hidden(&mut self) -> Result<bool> {
        Ok(self.dictionary(["_hidden"])? == [Some("1")])
    }

    fn string(&mut self) -> Result<&'a [u8]> {
        let length = self.count()?;
        self.take(length)
    }
}
