using System;
using System.Linq;
using static Wayworld.Tests.Program;

namespace Wayworld.Tests
{
    internal static class Frames
    {
        internal static void MakeNoGarbage()
        {
            using var level = Level.FromRows(string.Join("\n", Enumerable.Repeat(new string('.', 40), 40)));
            using var recipe = new Recipe();
            recipe.AddEntry("rocks", "rock.glb");
            recipe.AddLayer("rocks", "rocks");
            using var builder = new Builder(level, WorldSettings.Default.WithAllLoaded(true).WithLoaderThreads(0));
            builder.SetScatter(recipe, 1);
            builder.AddSlot(1024, "game.place", SlotType.Text);
            using var world = builder.Build();
            using var search = new Search(world);
            using var mesh = new ChunkMesh(world);
            using var batches = new Batches(world);
            using var reader = new Reader(world);
            using var sender = new Sender(world);
            var agent = world.Spawn(Agent.At(At(0, 0)));
            using var feed = new Feed(world, agent);
            var door = world.AddDoor(At(20, 20));
            var watcher = world.WatchCamera(Camera.AllRound(new Vector(20, 5, 20)));
            var (events, poses, places, points) = (new Event[4096], new Pose[1], new Place[99], new Vector[99]);
            var (chunks, numbers, list) = (new ChunkKey[99], new float[65536], new Batch[9]);
            var (changes, bytes, goals) = (new Change[99], new byte[4096], new[] { At(39, 39), At(39, 5) });

            // Each list must have something in it at some time, or the frame would prove nothing.
            var least = new int[9];
            void Frame(int frame)
            {
                world.Go(agent, At(frame % 40, 30));
                world.SetDoor(door, frame % 2 == 0 ? DoorState.Open : DoorState.Closed);
                world.SetCamera(watcher, Camera.Perspective(new Vector(frame % 9, 9, 0), new Vector(20, 0, 20), 70, 1.5));
                world.SetSlot(1024, Value.Text("the yard"));
                sender.Send(new Command(7).WithPayload(1.5));
                world.Tick();
                reader.Update();
                search.FindRoute(new Request(world.Snap(new Vector(1.5, 0, 1.5))!.Value, Goal.Nearest(goals)));
                var visible = world.Visible(watcher, ref chunks);
                if (!visible.IsEmpty) mesh.Fill(visible[0]);
                least[0] += world.Events(ref events).Length;
                least[1] += world.Poses(0.5, poses.AsSpan());
                least[2] += search.Places(ref places).Length;
                least[3] += search.Waypoints(ref points).Length;
                least[4] += mesh.Positions(ref numbers).Length;
                least[5] += batches.Fill(visible, ref list).Length;
                least[6] += batches.Matrices(ref numbers).Length;
                least[7] += reader.Changes(ref changes).Length;
                least[8] += feed.Next(world.Agent(agent).Place, 64, ref bytes).Length;
            }

            for (var frame = 0; frame < 60; frame++) Frame(frame);
            var before = GC.GetAllocatedBytesForCurrentThread();
            for (var frame = 0; frame < 200; frame++) Frame(frame);
            var garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            That(garbage == 0, $"200 frames allocate nothing: they took {garbage} bytes");
            That(least.All(count => count > 0), "every list was filled: " + string.Join(" ", least));
            world.Events();
            That(GC.GetAllocatedBytesForCurrentThread() > before, "this runtime counts allocations");
        }
    }
}
