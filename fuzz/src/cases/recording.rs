//! The JSON of a recording.

use wayworld::Result;
use wayworld::world::{Recording, Replayed, Role};

use crate::envelope::{json_of, json_of_recording, old_document, recording};
use crate::{Example, game};

const MAX_TICKS: usize = 24;

pub fn examples() -> Vec<Example> {
    let mut examples = Vec::new();
    for variant in game::VARIANTS {
        let recorded = |role| game::builder(variant).with_role(role).with_recording("").build();
        let [mut server, mut client] = [Role::Server, Role::Client].map(|r| recorded(r).unwrap());
        game::populate(&mut server).unwrap();
        super::messages::exchange(&mut server, &mut client);
        server.save().unwrap();
        server.clear_entities();
        server.tick();
        examples.extend([server, client].map(|world| {
            (variant, json_of_recording(&world.recording().unwrap().to_bytes().unwrap()))
        }));
    }
    examples.push((0, json_of(Ok(include_bytes!("../../../api/frozen/1/run.wrec").into()))));
    examples
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    if body.starts_with(b"{") {
        // Version 1 is migrated as it is read. Its example is of another level than the game's.
        return Recording::from_bytes(&old_document(b"WAYW-REC", body)).map(drop);
    }
    let recording = Recording::from_bytes(&recording(body)?)?;
    let (mut replay, mut outcome) = (game::builder(variant).replay(recording)?, Ok(()));
    for _ in 0..MAX_TICKS {
        match replay.tick() {
            Ok(Replayed::Ended) => break,
            played => outcome = outcome.and(played.map(drop)),
        }
        game::look(replay.world());
    }
    outcome
}
