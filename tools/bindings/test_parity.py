"""The check passes a small product that is wholly bound, and fails for each kind of gap."""

from dataclasses import replace

import pytest
from parity import Sources, faults

BOUND = Sources(
    listings="""pub struct wayworld::World
pub fn wayworld::World::tick(&mut self)
pub fn wayworld::World::dance(&mut self)
pub fn wayworld::Crowd::tick(&mut self)
pub const fn wayworld::search::View::snap(&self) -> Place
pub wayworld::world::Event::Arrived
""",
    pages={"world.md": "A `World` can `snap`.\n```rust\nworld.tick();\n```\n"},
    symbols="""
wayworld_c.abc.rcgu.o:
                 U wayworld::world::runtime::World::tick
                 U wayworld::search::queries::<impl wayworld::search::view::View>::snap

wayworld-123.wayworld.rcgu.o:
0000000000000000 T wayworld::world::runtime::World::dance
""",
    binding="match event { Event::Arrived => 1, _ => 0 } // Event::Left",
    header="// Ticks it.\nWwStatus ww_world_tick(WwWorld world);\n",
    packages={"csharp": "Native.ww_world_tick(Serial)", "javascript": "wasm.ww_world_tick(handle)"},
    exceptions="",
)
DANCING = replace(BOUND, pages={"world.md": "Call `dance`."})


def excepting(sources: Sources, reason: str) -> Sources:
    return replace(sources, exceptions=f'[[rust]]\nnames = "World::dance"\nreason = "{reason}"')


def test_a_bound_product_passes() -> None:
    assert faults(BOUND) == []
    assert faults(excepting(DANCING, "It takes a closure. Use ww_world_tick.")) == []


@pytest.mark.parametrize(
    ("sources", "fault"),
    [
        (DANCING, "World::dance, of world.md, has no binding"),
        (
            replace(BOUND, pages={"crowds.md": "A `Crowd` has its own `tick`."}),
            "Crowd::tick, of crowds.md, has no binding",
        ),
        (
            replace(BOUND, listings=BOUND.listings + "pub wayworld::world::Event::Left(Place)\n"),
            "Event::Left, of the events, has no binding",
        ),
        (
            replace(BOUND, packages={**BOUND.packages, "javascript": ""}),
            "ww_world_tick has no binding in javascript",
        ),
        (excepting(BOUND, "It takes a closure."), "the exception for World::dance is not needed"),
        (excepting(DANCING, " "), "an exception has no reason"),
        (
            excepting(DANCING, "Use ww_world_spin."),
            "an exception points to ww_world_spin, which is not in the header",
        ),
    ],
)
def test_a_gap_fails(sources: Sources, fault: str) -> None:
    assert faults(sources) == [fault]
