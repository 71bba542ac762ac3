//! The JSON of a save.

use wayworld::Result;
use wayworld::world::{Feed, Save};

use crate::envelope::{document, json_of, old_document};
use crate::{Example, game};

pub fn examples() -> Vec<Example> {
    let mut examples = Vec::new();
    for variant in game::VARIANTS {
        let mut world = game::builder(variant).build().unwrap();
        game::populate(&mut world).unwrap();
        for turn in 0..game::CALLS {
            if [0, 3, 9, 16, 22, 31, 36, 39, 43].contains(&turn) {
                examples.push((variant, json_of(world.save().unwrap().to_bytes())));
            }
            game::play(&mut world, turn);
        }
    }
    examples.push((0, json_of(Ok(include_bytes!("../../../api/frozen/1/unpacked.wsav").into()))));
    examples
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let save = Save::from_bytes(&document(b"WAYW-SAV", body))
        .or_else(|_| Save::from_bytes(&old_document(b"WAYW-SAV", body)))?;
    let mut world = game::builder(variant).restore(&save)?;
    game::look(&world);
    (0..12).for_each(|_| world.tick());
    // Each input goes on with other calls.
    (0..6).for_each(|turn| game::play(&mut world, body.len() as u64 + 5 * turn));
    Feed::new(&world, None).next(&world, [0, 1, 0], 9.0)?;
    world.save()?.to_bytes().map(drop)
}
