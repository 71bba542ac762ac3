//! A JSON list of the deltas that a client gets, or of the proposals that a server gets.

use serde_json::Value;
use wayworld::crowd::Agent;
use wayworld::world::{Delta, Feed, Proposal, Role};
use wayworld::{Result, World};

use crate::envelope::{document, json_of, parse};
use crate::{Example, game};

/// The bit of a variant that says that it has proposals.
const TO_SERVER: u8 = 8;
const MAX_MESSAGES: usize = 16;

fn connect(server: &mut World) -> Result<Feed> {
    let hero = server.spawn(Agent::at([4, 1, 3]).with_speed(15.0))?;
    Ok(Feed::new(server, Some(hero)))
}

/// Plays a game of two worlds, and gives its deltas and its proposals.
pub fn exchange(server: &mut World, client: &mut World) -> [Vec<Value>; 2] {
    let (mut feed, [mut deltas, mut proposals]) = (connect(server).unwrap(), [vec![], vec![]]);
    for tick in 0..game::CALLS / 4 {
        (0..3).for_each(|turn| _ = game::call(server, 4 * tick + turn));
        game::play(server, 4 * tick + 3);
        let delta = feed.next(server, [0, 1, 0], 9.0).unwrap();
        client.apply_delta(&delta).unwrap();
        deltas.push(parse(&json_of(delta.to_bytes())).unwrap());
        if let Ok(Ok(proposal)) = client.predict([tick as i32 - 4, 1, 3]) {
            _ = feed.receive(server, &proposal);
            proposals.push(parse(&json_of(proposal.to_bytes())).unwrap());
        }
        client.tick();
    }
    [deltas, proposals]
}

pub fn examples() -> Vec<Example> {
    let of_variant = |variant: u8| {
        let [mut server, mut client] = [Role::Server, Role::Client]
            .map(|role| game::builder(variant).with_role(role).build().unwrap());
        game::populate(&mut server).unwrap();
        let lists = exchange(&mut server, &mut client).map(|list| Value::from(list).to_string());
        [variant, variant | TO_SERVER].into_iter().zip(lists.map(Vec::from))
    };
    game::VARIANTS.into_iter().flat_map(of_variant).collect()
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let list: Vec<Value> = parse(body)?;
    let sealed = |kind| {
        list.iter().take(MAX_MESSAGES).map(move |json| document(kind, json.to_string().as_bytes()))
    };
    if variant & TO_SERVER != 0 {
        let proposals = sealed(b"WAYW-PRO").map(|bytes| Proposal::from_bytes(&bytes));
        return serve(variant, &proposals.collect::<Result<Vec<_>>>()?);
    }
    let deltas = sealed(b"WAYW-DLT").map(|bytes| Delta::from_bytes(&bytes));
    let (deltas, mut outcome) = (deltas.collect::<Result<Vec<_>>>()?, Ok(()));
    let mut client = game::builder(variant).with_role(Role::Client).build()?;
    for (number, delta) in deltas.iter().enumerate() {
        outcome = outcome.and(client.apply_delta(delta));
        if number == 4 {
            _ = client.predict([-3, 1, 3]);
        }
        client.tick();
        game::look(&client);
    }
    outcome
}

fn serve(variant: u8, proposals: &[Proposal]) -> Result<()> {
    let mut server = game::builder(variant).build()?;
    let mut feed = connect(&mut server)?;
    for proposal in proposals {
        server.tick();
        _ = feed.receive(&mut server, proposal);
        server.tick();
        // No proposal may keep the server from going on.
        feed.next(&server, [0, 1, 0], 9.0).unwrap().to_bytes().unwrap();
    }
    Ok(())
}
