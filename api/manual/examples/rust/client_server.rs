//! A server and a client in two processes, over TCP on the loopback interface.
//!
//! `cargo run --example client_server` starts the server, which starts the client. The client
//! walks through a gate. As it turns back the server locks the gate, and refuses its route.

use std::error::Error;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Command;

use wayworld::World;
use wayworld::bake::BakeSettings;
use wayworld::crowd::Agent;
use wayworld::graph::{Door, DoorState, Keys};
use wayworld::space::Lattice;
use wayworld::terrain::TileMap;
use wayworld::world::{Delta, Event, Feed, Proposal, Role};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const TICKS: u64 = 120;
const TURN: u64 = 70;
const MAX_MESSAGE: u32 = 1 << 20;

fn main() -> Result {
    match std::env::args().nth(1) {
        Some(port) => client(TcpStream::connect((Ipv4Addr::LOCALHOST, port.parse()?))?),
        None => server(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?),
    }
}

fn world(role: Role) -> Result<World> {
    let level = TileMap::from_rows(&["......#......", ".............", "......#......"])?;
    let settings = BakeSettings::default().with_lattice(Lattice::Hex);
    Ok(World::builder_for(level, &settings).with_role(role).with_all_loaded().build()?)
}

fn server(listener: TcpListener) -> Result {
    let mut world = world(Role::Server)?;
    let gate = Door::at([6, 0, 1]).needs(Keys::from_bits(1)).with_state(DoorState::Open);
    let (gate, hero) = (world.add_door(gate)?, world.spawn(Agent::at([0, 0, 1]))?);
    let guard = world.spawn(Agent::at([12, 0, 0]))?;
    world.go(guard, [8, 0, 2])?;

    let port = listener.local_addr()?.port().to_string();
    let mut child = Command::new(std::env::current_exe()?).arg(port).spawn()?;
    let (mut stream, mut feed) = (listener.accept()?.0, Feed::new(&world, Some(hero)));
    while world.ticks() < TICKS {
        world.tick();
        let center = world.crowd().agent(hero)?.place();
        send(&mut stream, &feed.next(&world, center, 64.0)?.to_bytes()?)?;
        if world.ticks() == TURN {
            world.set_door(gate, DoorState::Locked)?;
        }
        let message = receive(&mut stream)?;
        if !message.is_empty() {
            match feed.receive(&mut world, &Proposal::from_bytes(&message)?)? {
                Ok(()) => println!("server: accepted a route"),
                Err(illegal) => {
                    println!("server: refused step {}, to {}", illegal.step, illegal.place)
                }
            }
        }
    }
    println!("server: the hero ends at {}", world.crowd().agent(hero)?.place());
    if child.wait()?.success() { Ok(()) } else { Err("the client failed".into()) }
}

fn client(mut stream: TcpStream) -> Result {
    let mut world = world(Role::Client)?;
    while world.ticks() < TICKS {
        world.apply_delta(&Delta::from_bytes(&receive(&mut stream)?)?)?;
        let proposal = match world.ticks() + 1 {
            1 => world.predict([11, 0, 1])?.ok(),
            TURN => world.predict([0, 0, 1])?.ok(),
            _ => None,
        };
        send(&mut stream, &proposal.map_or(Ok(Vec::new()), |proposal| proposal.to_bytes())?)?;
        world.tick();
        for event in world.events() {
            if let Event::Corrected { place, .. } = event {
                println!("client: put back to {place}");
            }
        }
    }
    let hero = world.own_agent().ok_or("the server named no agent")?;
    let (place, others) = (world.crowd().agent(hero)?.place(), world.remote_agents().count());
    println!("client: the hero ends at {place}, and sees {others} other");
    Ok(())
}

/// Each message follows its length.
fn send(stream: &mut TcpStream, message: &[u8]) -> Result {
    Ok(stream.write_all(&[&u32::try_from(message.len())?.to_le_bytes(), message].concat())?)
}

fn receive(stream: &mut TcpStream) -> Result<Vec<u8>> {
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let length = Some(u32::from_le_bytes(length)).filter(|&length| length <= MAX_MESSAGE);
    let mut message = vec![0; length.ok_or("the message is too long")? as usize];
    stream.read_exact(&mut message)?;
    Ok(message)
}
