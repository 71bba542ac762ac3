using System;
using System.IO;
using System.Linq;
using static Wayworld.Tests.Program;

namespace Wayworld.Tests
{
    /// <summary>Picks, a game's own chunks and terrain, questions, recordings and tickets.</summary>
    internal static class Parts
    {
        internal static void PickersPickAsInRust()
        {
            using var forest = new Collection("forest");
            using var shrubs = new Collection("shrubs");
            forest.AddAsset("oak.glb", new Entry { Weight = 9 });
            var low = forest.AddSubcollection("shrubs");
            forest.SetEntryCategory(low, "low");
            forest.AddEntryTag(low, "undergrowth");
            var fern = shrubs.AddAsset("fern.glb");
            shrubs.AddEntryTag(fern, "grün");
            shrubs.SetEntryBounds(fern, new Bounds(default, new Vector(1, 2, 1)));
            shrubs.SetEntryDescriptor(fern, DescriptorKind.Instanced, "{\"lod\":2}");
            shrubs.AddSocket(fern, "tip", new Vector(0, 2, 0));
            using var recipe = new Recipe();
            recipe.AddCollections(new[] { forest, shrubs });

            using var picker = new Picker(recipe, "forest", 7);
            var picks = picker.PickIds(Enumerable.Range(0, 10000).Select(id => (ulong)id).ToArray());
            That(picks.Count(each => each == recipe.Pick("forest", 0)) == 8983, "as many are oaks as in Rust");
            That(string.Join(",", picker.Tags(42, category: "low")) == "grün,undergrowth", "a pick has its tags");
            That(picker.Tags(42, TagSources.RootCollection).Length == 0 && picker.Pick(42, "wet") == null, "there may be none");
            var pick = picker.Pick(42, "low")!.Value;
            That(recipe.PickDescriptor(pick) == "{\"lod\":2}", "it has its descriptor");
            That(picker.Place(pick, 42, default).Scale.Y == 1, "it keeps its size with no fit");
            var placed = picker.Place(pick, 42, default, fit: new Fit { Bounds = new Bounds(default, new Vector(0, 6, 0)) });
            That(recipe.PickSockets(pick, 42, placed.Position, placed.Rotation, placed.Scale)[0].Transform.Position.Y == 6, "its socket grows with it");
            That(recipe.Unpack(recipe.CollectionMap(), picks).SequenceEqual(picks), "saved picks come back");
        }

        internal static void GamesCullAndStreamTheirOwnChunks()
        {
            using var rock = new Chunk(Enumerable.Repeat(Materials.Ground, 4096).ToArray());
            using var map = new ChunkMap();
            using var seen = new DrawSet();
            using var mesh = new ChunkMesh();
            for (var x = 1; x < 5; x++) map.Insert(new ChunkKey(x, 0, 0), rock);
            map.Cull(new Camera { Eye = new Vector(8, 8, 8), Target = new Vector(24, 8, 8) }, seen);
            That(seen.Chunks().Single() == new ChunkKey(1, 0, 0), "the first hides the rest");
            That(map.Mesh(new ChunkKey(1, 0, 0), mesh).IndexCount == 30, "it has five faces");

            using var level = Level.Voxels(1);
            using var streamer = new Streamer(level, new SightSettings { TilesInFlight = 0 });
            streamer.Hold(At(40, 0));
            streamer.Update();
            using (var reply = ChunkReply.FromChunk(streamer.TakeOrders().Single().Request, rock)) streamer.Receive(reply);
            streamer.Update();
            That(streamer.TakeOrders().Length == 0 && streamer.Events()[0].Kind == EventKind.ChunkLoaded, "an order is taken once");
        }

        internal static void WorldsAreBakedFromDelegates()
        {
            var level = Level.Custom((x, z, spans) =>
            {
                for (var at = 0; at < 256; at++)
                    spans[at] = new ColumnSpan { X = (byte)(at % 16), Z = (byte)(at / 16), Bottom = -1, Top = (16 * x + at % 16) / 4, Material = Materials.Ground };
                return 256;
            }, new TerrainSettings { Width = 20, Depth = 4 });
            GC.Collect();
            using (level)
            using (var builder = new Builder(level))
            using (var world = builder.Build())
            {
                world.WatchPlayer(default);
                for (var wait = 0; wait < 2000 && world.LoadedRegions().Length == 0; wait++, System.Threading.Thread.Sleep(5)) world.Tick();
                That(world.TopFloor(19, 3) == new Place(19, 4, 3), "a loader thread calls the delegate");
            }

            using var broken = Level.Custom((x, z, spans) => throw new IOException("the disc is out"));
            var console = Console.Error;
            using var log = new StringWriter();
            Console.SetError(log);
            Fails(Status.Io, () => broken.Voxel(default));
            Console.SetError(console);
            That(log.ToString().Contains("the disc is out", StringComparison.Ordinal), "the exception is logged");
        }

        internal static void QuestionsAreAnswered()
        {
            using var world = Loaded(Level.FromRows(".....\n.###.\n....."));
            using var search = new Search(world);
            using var fire = new Danger();
            var (start, end) = (new Vector(0.5, 0, 0.5), new Vector(4.5, 0, 0.5));
            fire.AddSphere(new Vector(2.5, 0, 0.5), 1, 10);
            That(search.FindRouteAvoiding(start, new[] { end }, fire).Cost == 8, "a route keeps off the fire");
            That(search.Hide(start, new[] { end }, 5) == new Vector(0.5, 0, 1.5), "there is a place to hide");
            That(search.FindRoute(new Request(At(0, 0), Goal.Beside(new Volume(At(3, 1), At(2, 1))))).Cost == 2, "a footprint is a goal");
            search.FindRoutes(new[] { new Query { From = start, To = end }, new Query { From = end, To = end } });
            That(search.Batch()[0].Cost == 4 && search.Batch()[1].Cost == 0, "a batch has each route");
        }

        internal static void RunsAreRecordedAndLoadedByTickets()
        {
            using var level = Level.FromRows("......");
            using var builder = new Builder(level, new WorldSettings { HostLoads = true });
            builder.SetRecording("corridor");
            using var world = builder.Build();
            using var sender = new Sender(world);
            That(world.TakeTicket() == null, "nothing is wanted yet");
            world.Go(world.Spawn(Agent.At(At(0, 0))), At(5, 0));
            for (var tick = 0; tick < 5; tick++)
            {
                world.Tick();
                using var ticket = world.TakeTicket();
                ticket?.Run();
            }
            sender.Send(new Command { Action = 7 });
            That(Await(world, EventKind.UnknownCommand).Tick == 6, "a command has its tick");
            Await(world, EventKind.Arrived);

            using var plain = new Builder(level);
            using var replay = plain.Replay(world.Recording());
            while (replay.ReplayTick().Outcome == Replayed.Same) { }
            That(replay.StateHash() == world.StateHash(), "the replay ends as the run did");
        }
    }
}
