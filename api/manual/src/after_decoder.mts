
// Comes after the decoder of docs/bridge.md, and gives it a delta of today's world.

import { Builder, init, Level, Reader } from "wayworld";

await init();
const builder = new Builder(Level.fromRows(".."), { allLoaded: true });
builder.addSlot(1300, "game.title", "text");
const world = builder.build();
const reader = new Reader(world);
world.setSlot(1300, "héllo");
world.tick();
reader.update();
const slot = decodeDelta(reader.writeDelta(0n)).entries.find(({ id }) => id === 1300);
if (slot?.path !== "game.title" || slot.value !== "héllo") throw new Error("the delta was misread");
