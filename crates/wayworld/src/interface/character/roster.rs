//! All characters, by id.

use serde::{Deserialize, Serialize};

use super::{Character, CharacterId, CharacterSettings, MAX_CHARACTERS};
use crate::base::space::Mark;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    /// That of the last id given out for this entry.
    pub generation: u32,
    pub character: Option<Character>,
}

impl Entry {
    /// An entry whose generations are used up is never handed out again.
    fn is_free(&self) -> bool {
        self.character.is_none() && self.generation < u32::MAX
    }
}

/// Every character of a world. The same calls give the same ids, state and events anywhere.
///
/// Serializing stores all of it, and deserializing checks it. [`Hash`](std::hash::Hash) feeds a
/// hasher only `u32`s and `u64`s.
///
/// ```
/// use wayworld::character::{Character, Characters, Vital};
///
/// let (mut characters, mut events) = (Characters::default(), Vec::new());
/// let troll = characters.spawn(Character::default())?;
/// characters.spawn(Character::default().with_target(troll).with_automation(true))?;
/// characters.act(&mut events);
/// assert_eq!(characters.get(troll)?.vital(Vital::Health).current(), 90);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Characters {
    pub(super) settings: CharacterSettings,
    pub(super) paused: bool,
    pub(super) controlled: Option<CharacterId>,
    pub(super) entries: Vec<Entry>,
    /// The last is used first.
    pub(super) free: Vec<u32>,
    #[serde(skip)]
    pub(crate) mark: Mark,
}

impl Default for Characters {
    fn default() -> Self {
        let (settings, paused, controlled, entries, free) = Default::default();
        Self { settings, paused, controlled, entries, free, mark: Mark::fresh() }
    }
}

#[derive(Deserialize)]
#[serde(rename = "Characters", deny_unknown_fields)]
struct Unchecked {
    settings: CharacterSettings,
    paused: bool,
    controlled: Option<CharacterId>,
    entries: Vec<Entry>,
    free: Vec<u32>,
}

impl Characters {
    /// No characters, with these settings.
    pub fn new(settings: CharacterSettings) -> Result<Self> {
        settings.check()?;
        Ok(Self { settings, ..Self::default() })
    }

    /// Adds a character. After an error, the next id is what it would have been.
    pub fn spawn(&mut self, character: Character) -> Result<CharacterId> {
        let index = self.free.last().map_or(self.entries.len(), |&index| index as usize);
        if index == MAX_CHARACTERS {
            return Err(too_many());
        }
        let generation = self.entries.get(index).map_or(1, |entry| entry.generation + 1);
        let id = CharacterId::new(index, generation, self.mark);
        character.check(id).map_err(|error| error.within("new character"))?;
        character.target.map(|target| self.get(target)).transpose()?;
        let entry = Entry { generation, character: Some(character) };
        match self.free.pop() {
            Some(_) => self.entries[index] = entry,
            None => self.entries.push(entry),
        }
        Ok(id)
    }

    /// Removes a character. Those that fought it have no target from now on.
    pub fn despawn(&mut self, id: CharacterId) -> Result<()> {
        self.get(id)?;
        let entry = &mut self.entries[id.index()];
        entry.character = None;
        if entry.is_free() {
            self.free.push(id.index() as u32);
        }
        self.controlled.take_if(|controlled| *controlled == id);
        Ok(())
    }

    /// A character.
    pub fn get(&self, id: CharacterId) -> Result<&Character> {
        self.find(id).ok_or_else(|| stale(id))
    }

    /// Every character, in the order in which they act.
    pub fn iter(&self) -> impl Iterator<Item = (CharacterId, &Character)> {
        (0..self.entries.len()).filter_map(|index| self.at(index))
    }

    /// The subject of commands that name none.
    pub fn controlled(&self) -> Option<CharacterId> {
        self.controlled
    }

    /// Whether attacks, recovery and every count of ticks are on hold.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// The settings.
    pub fn settings(&self) -> &CharacterSettings {
        &self.settings
    }

    pub(super) fn at(&self, index: usize) -> Option<(CharacterId, &Character)> {
        let Entry { generation, character } = &self.entries[index];
        Some((CharacterId::new(index, *generation, self.mark), character.as_ref()?))
    }

    pub(super) fn find(&self, id: CharacterId) -> Option<&Character> {
        let entry = self.entries.get(id.index()).filter(|_| self.mark.admits(id.1))?;
        entry.character.as_ref().filter(|_| entry.generation == id.generation())
    }

    pub(super) fn find_mut(&mut self, id: CharacterId) -> Option<&mut Character> {
        let entry = self.entries.get_mut(id.index()).filter(|_| self.mark.admits(id.1))?;
        entry.character.as_mut().filter(|_| entry.generation == id.generation())
    }

    pub(super) fn find_target(&self, target: Option<CharacterId>) -> Option<&Character> {
        self.find(target?)
    }

    fn check(&self) -> Result<()> {
        self.settings.check()?;
        if self.entries.len() > MAX_CHARACTERS {
            return Err(too_many());
        }
        if let Some(index) = self.entries.iter().position(|entry| entry.generation == 0) {
            return Err(Error::damaged(format!("entry {index} has generation 0")));
        }
        let mut free = self.free.clone();
        free.sort_unstable();
        let vacant = (0..).zip(&self.entries).filter(|(_, entry)| entry.is_free());
        if !vacant.map(|(index, _)| index).eq(free) {
            return Err(Error::damaged("the free list does not match the empty entries"));
        }
        for (id, character) in self.iter() {
            character.check(id).map_err(|error| error.within(id))?;
            if character.target.is_some_and(|target| !self.has_given_out(target)) {
                return Err(Error::damaged("its target never existed").within(id));
            }
        }
        self.controlled.map_or(Ok(()), |id| self.get(id).map(drop))
    }

    fn has_given_out(&self, id: CharacterId) -> bool {
        self.entries.get(id.index()).is_some_and(|entry| id.generation() <= entry.generation)
    }
}

impl TryFrom<Unchecked> for Characters {
    type Error = Error;

    fn try_from(
        Unchecked { settings, paused, controlled, entries, free }: Unchecked,
    ) -> Result<Self> {
        let characters = Self { settings, paused, controlled, entries, free, mark: Mark::NONE };
        characters.check().map_err(|error| error.within("characters"))?;
        Ok(characters)
    }
}

pub(super) fn stale(id: CharacterId) -> Error {
    Error::stale(format!("{id} has been despawned, or is of another world"))
}

fn too_many() -> Error {
    Error::limit(format!("there may be at most {MAX_CHARACTERS} characters"))
}
