using System;
using System.IO;
using System.Linq;
using System.Threading;
using static Wayworld.Tests.Program;

namespace Wayworld.Tests
{
    internal static class Wrapper
    {
        private static World Flat(string rows, Action<Builder>? setUp = null)
        {
            using var level = Level.FromRows(rows);
            using var builder = new Builder(level, WorldSettings.Default.WithAllLoaded(true).WithLoaderThreads(0));
            setUp?.Invoke(builder);
            return builder.Build();
        }

        internal static void ErrorsAreExceptions()
        {
            using World world = Flat("...."), other = Flat("....");
            using var search = new Search(world);
            var agent = world.Spawn(Agent.At(At(0, 0)));
            other.Spawn(Agent.At(At(0, 0)));
            Fails(Status.Stale, () => other.Stop(agent));
            Fails(Status.Invalid, () => world.AddDoor(At(1, 0), Door.Default.WithState((DoorState)9)));
            Fails(Status.Invalid, () => world.Save("cut\0short"));
            Fails(Status.Limit, () => Value.Text(new string('é', 16)));
            That(world.Snap(new Vector(99, 0, 99)) == null, "there is no floor off the map");
            world.Dispose();
            Fails(Status.Stale, world.Tick);
            Fails(Status.Stale, () => search.FindRoute(new Request(At(0, 0), At(3, 0))));
        }

        internal static void ListsFillEveryKindOfBuffer()
        {
            using var world = Flat("....");
            using var search = new Search(world);
            search.FindRoute(new Request(At(0, 0), At(3, 0)));
            var (expected, grown, given) = (new[] { At(0, 0), At(1, 0), At(2, 0), At(3, 0) }, new Place[1], new Place[4]);
            That(search.Places().SequenceEqual(expected), "a new array has the route");
            That(search.Places(ref grown).ToArray().SequenceEqual(expected), "a buffer grows");
            That(search.Places(given.AsSpan()) == 4 && given.SequenceEqual(expected), "a span is filled");
            Fails(Status.TooSmall, () => search.Places(new Place[3].AsSpan()));
            Fails(Status.TooSmall, () => search.Places(Span<Place>.Empty));
        }

        internal static void ObstaclesComeMoveAndGo()
        {
            using var world = Flat("....");
            using var search = new Search(world);
            bool IsOpen() => search.FindRoute(new Request(At(0, 0), At(3, 0))).Outcome == Outcome.Found;
            var (middle, fin) = (new Vector(1.5, 1, 0.5), new[] { 0, -1, -0.4f, 0, -1, 0.4f, 0, 1, 0 });
            var placed = Obstacle.Default.WithPosition(middle);
            foreach (var add in new Func<ObstacleId>[]
            {
                () => world.AddObstacle(Obstacle.Box(middle, new Vector(0.8, 2, 0.8))),
                () => world.AddObstacle(Obstacle.Cylinder(middle, 0.4, 2)),
                () => world.AddObstacle(placed.WithShape(Shape.Convex), fin),
                () => world.AddObstacle(placed.WithShape(Shape.Mesh), fin, new uint[] { 0, 1, 2 }),
            })
            {
                var obstacle = add();
                That(!IsOpen(), "an obstacle is in the way");
                world.MoveObstacle(obstacle, new Vector(1.5, 1, 5));
                That(IsOpen(), "it has moved away");
                world.MoveObstacle(obstacle, middle);
                That(!IsOpen(), "it has moved back");
                world.RemoveObstacle(obstacle);
                That(IsOpen(), "it has gone");
            }
        }

        internal static void ValuesSurvive()
        {
            var types = new[] { SlotType.Bool, SlotType.Int, SlotType.Float, SlotType.Vector, SlotType.Text };
            using var world = Flat("....", builder => Array.ForEach(types, type => builder.AddSlot(1023 + (uint)type, $"game.{type}", type)));
            using var reader = new Reader(world);
            var values = new Value[] { true, long.MinValue + 1, 0.1, new Vector(1, 2, 3), Value.Text("héllo 世界") };
            for (var at = 0U; at < 5; at++) world.SetSlot(1024 + at, values[at]);
            world.Tick();
            That(reader.Update() && reader.Value(1024).AsBool() && reader.Value(1025).AsInt() == long.MinValue + 1, "they are read");
            That(reader.Value(1026).AsFloat() == 0.1 && reader.Value(1027).AsVector() == new Vector(1, 2, 3), "numbers survive");
            That(reader.Value(reader.Slot("game.Text")).AsText() == "héllo 世界", "text survives");

            var note = string.Concat(Enumerable.Repeat("ノート\n", 99));
            var save = world.Save(note);
            using var level = Level.FromRows("....");
            using var builder = new Builder(level);
            using var restored = builder.Restore(save);
            That(restored.Note() == note, "a long note survives");
            Fails(Status.Damaged, () => builder.Restore(save.AsSpan(0, save.Length - 1)));
        }

        internal static void SavesOpenOnPatchedLevels()
        {
            using var world = Flat("....#..", builder => builder.SetLevelId("cellar"));
            var hero = world.Spawn(Agent.At(At(3, 0)));
            var save = world.Save();
            using var level = Level.FromRows(".####..");
            using var patch = new Builder(level);
            patch.SetLevelId("cellar");
            using var patched = patch.Restore(save);
            var moved = patched.Adjustments().Single();
            That(moved.Subject == Adjusted.Agent && moved.Agent == hero, "the hero had to move");
            That(patched.AdjustmentMessage(0).Contains("was moved", StringComparison.Ordinal), "it says so");
            patch.SetLevelId("attic");
            Fails(Status.Invalid, () => patch.Restore(save));
        }

        internal static void ForgottenObjectsAreFreed()
        {
            // On a thread that ends, since Mono takes whatever is left on a stack for a reference.
            static void Collect(Action before)
            {
                var thread = new Thread(() => before());
                thread.Start();
                thread.Join();
                GC.Collect();
                GC.WaitForPendingFinalizers();
            }
            Search? search = null;
            Collect(() => search = new Search(Flat("....")));
            Collect(() => That(search!.FindRoute(new Request(At(0, 0), At(3, 0))).Cost == 3, "a search keeps its world"));
            Collect(() => search = null);
            Collect(() => { });
        }

        internal static void LeftHandedCamerasSeeTheSame()
        {
            using var world = Flat(string.Join("\n", Enumerable.Repeat(new string('.', 96), 96)));
            // Unity's projection times its view, at (40, 5, 40) and looking along +Z with +X to the right.
            var (near, far) = (0.3f, 1000f);
            var (a, b) = ((far + near) / (far - near), -2 * far * near / (far - near));
            var matrix = new[] { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, a, 1, -40, -5, -40 * a + b, -40 };
            var unity = world.WatchCamera(Camera.FromMatrix(matrix, DepthRange.MinusOneToOne));
            var plain = world.WatchCamera(Camera.Perspective(new Vector(40, 5, 40), new Vector(40, 5, 41), 90, 1));
            for (var tick = 0; tick < 40; tick++) world.Tick();
            var seen = world.Visible(unity).ToHashSet();
            That(seen.Count > 0 && seen.All(key => key.Z >= 2), "it sees only what is ahead");
            That(seen.SetEquals(world.Visible(plain)), "it sees what a right-handed camera does");
        }

        internal static void PacksComeFromTheHost(string folder)
        {
            using (var baked = Level.FromRows("...#...\n.......\n...#..."))
            using (var baker = new Builder(baked))
                baker.WritePack(folder);
            byte[] Read(string name) => File.ReadAllBytes(Path.Combine(folder, name));
            using var level = Level.OpenManifest(Read("manifest.json"));
            using var builder = new Builder(level);
            using var world = builder.Build();
            world.Go(world.Spawn(Agent.At(At(0, 0))), At(6, 2));
            for (var tick = 0; tick < 100_000 && world.Info().Arrivals == 0; tick++)
            {
                world.Tick();
                Thread.Yield();
                for (var name = level.TakeRequest(); name.Length > 0; name = level.TakeRequest()) level.Deliver(name, Read(name));
            }
            That(world.Info().Arrivals == 1, "the agent arrives");
        }
    }
}
