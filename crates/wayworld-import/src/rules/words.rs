//! Traits from the words in a name, such as `Floor_Mud_cost3` or `FrontDoor`.

use wayworld::Result;
use wayworld::space::Layers;

use super::Traits;
use crate::input::check_memory;

/// A name with one of these words is part of a door's surroundings, and not a door.
const NOT_DOORS: [&str; 12] = [
    "frame", "wall", "way", "step", "arch", "floor", "opening", "lintel", "jamb", "trap",
    "ceiling", "roof",
];
/// A material with one of these words is shared by doors and other things.
const SHARED: [&str; 6] = ["atlas", "trim", "sheet", "palette", "window", "and"];
/// Prefixes and suffixes that say nothing of what a thing is.
const FILLERS: [&str; 9] = ["m", "mi", "sm", "mat", "material", "mesh", "plane", "surface", "area"];

/// A name's words in lower case. A word ends at anything but a letter or a digit, between a letter
/// and a digit, and before a capital.
pub(crate) fn words(name: &str) -> Result<Vec<String>> {
    // Each letter may be a word, with an allocation of its own.
    check_memory(name.len().saturating_mul(4 * size_of::<String>()))?;
    // Blender tells copies apart by `.001`. No cost is 0, so `cost0.125` is not a copy.
    let is_copy = |(stem, tail): &(&str, &str)| {
        let before_zero =
            stem.strip_suffix('0').unwrap_or_default().trim_end_matches(['_', '-', ' ']);
        tail.len() == 3
            && tail.parse::<u16>().is_ok()
            && !before_zero.to_lowercase().ends_with("cost")
    };
    let name = name.rsplit_once('.').filter(is_copy).map_or(name, |(stem, _)| stem);
    let (mut words, mut before) = (vec![String::new()], ' ');
    for c in name.chars() {
        let in_number = c.is_ascii_digit() || c == '.' && before.is_ascii_digit();
        let goes_on = match in_number {
            true => before.is_ascii_digit() || before == '.',
            false => before.is_alphabetic() && !(c.is_uppercase() && before.is_lowercase()),
        };
        before = if in_number || c.is_alphabetic() { c } else { ' ' };
        if !goes_on || before == ' ' {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| before != ' ') {
            word.extend(c.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    Ok(words)
}

impl Traits {
    /// The traits that a node's name implies. A wall or the like gets `door: Some(false)`, so that
    /// the name of its parent or its material can't make it a door.
    pub(crate) fn of_node(name: &str) -> Result<Self> {
        let words = words(name)?;
        let has = |any: &[&str]| has_word(&words, any);
        let after = |key: &str| words.windows(2).find(|pair| pair[0] == key).map(|pair| &pair[1]);
        // `NoWalk`, `no_walk` and `nowalk` are alike, but `Casino_Walk` is none of them.
        let has_joined = |first: &str, any: &[&str]| {
            let apart = words.windows(2).filter(|pair| pair[0] == first).map(|pair| &*pair[1]);
            let joined = words.iter().filter_map(|word| word.strip_prefix(first));
            apart.chain(joined).any(|word| any.contains(&word))
        };
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        // A water tower is not water.
        let is_only = |thing: &str| {
            let says_nothing = |w: &str| w == "cost" || is_number(w) || FILLERS.contains(&w);
            words.iter().any(|word| word == thing)
                && words.iter().all(|word| word == thing || says_nothing(word))
        };
        let is_door = words.iter().any(|word| word == "door")
            && !(has(&NOT_DOORS) || has_joined("out", &["door"]) || has_joined("in", &["door"]));
        let is_ladder = has(&["ladder", "vine", "climbable"]);
        let no_collision = ["collide", "collider", "colliders", "collision", "collisions"];
        let cost = after("cost").filter(|word| is_number(word)).map(|cost| Self::parse_cost(cost));
        Ok(Self {
            opaque: has(&["glass"]).then_some(false),
            walkable: (has(&["blocked", "unwalkable"]) || has_joined("no", &["walk", "walkable"]))
                .then_some(false),
            // The walls and floors of a `Ladder_Room` are no ladders.
            climbable: (is_ladder || has(&["wall", "floor", "ceiling", "roof"]))
                .then_some(is_ladder),
            layer: [("water", Layers::WATER), ("road", Layers::ROAD)]
                .into_iter()
                .find_map(|(word, layer)| is_only(word).then_some(layer)),
            cost: cost.transpose().map_err(|error| error.within(format_args!("`{name:.60}`")))?,
            door: (is_door || has(&NOT_DOORS)).then_some(is_door),
            closed: (is_door && has(&["closed", "locked"])).then_some(true),
            key: after("key").filter(|_| is_door).cloned(),
            ignored: (has(&["ignore"]) || has_joined("no", &no_collision)).then_some(true),
            ..Self::default()
        })
    }

    pub(crate) fn of_material(name: &str) -> Result<Self> {
        let (traits, is_shared) = (Self::of_node(name)?, has_word(&words(name)?, &SHARED));
        Ok(match is_shared {
            true => Self { door: None, closed: None, key: None, climbable: None, ..traits },
            false => Self { climbable: traits.climbable.filter(|&it| it), ..traits },
        })
    }
}

/// Whether any of `words` is one of `any`, or its plural.
pub(crate) fn has_word(words: &[String], any: &[&str]) -> bool {
    let is_listed = |word: &str| any.contains(&word);
    words.iter().any(|word| is_listed(word) || word.strip_suffix('s').is_some_and(is_listed))
}
