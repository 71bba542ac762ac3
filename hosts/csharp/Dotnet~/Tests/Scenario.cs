using System;
using System.Linq;
using static Wayworld.Tests.Program;

namespace Wayworld.Tests
{
    /// <summary>Prints what hosts/c/reference/src/scenario.rs does.</summary>
    internal sealed class Scenario
    {
        private const ulong Key = 1UL << 63;
        private readonly WorldSettings _settings;
        private int _middle;

        internal Scenario(uint threads) => _settings = WorldSettings.Default.WithThreads(threads).WithLoaderThreads(0);

        internal void Run(bool isBackwards)
        {
            foreach (var middle in new[] { 0, 1_000_000_000 })
            {
                _middle = middle;
                foreach (var lattice in new[] { Lattice.Square, Lattice.Hex })
                {
                    Crowd(lattice, Movement.Stepping, isBackwards);
                    Crowd(lattice, Movement.Steering, isBackwards);
                    Refusal(lattice);
                }
            }
            Countryside();
        }

        private Place InYard(int x, int z) => At(_middle + x, z - _middle);

        private Builder Yard(WorldSettings settings)
        {
            static bool IsWall(int x, int z) => x == 0 ? Math.Abs(z) != 10 : x % 7 == 0 && z % 5 == 0;
            var tiles = Enumerable.Range(0, 48 * 48)
                .Select(at => IsWall(at % 48 - 24, at / 48 - 24) ? Materials.Wall : Materials.Ground);
            using var level = Level.TileMap(48, tiles.ToArray(), _middle - 24, -_middle - 24);
            return new Builder(level, settings);
        }

        private static void PrintRoute(World world, Request request)
        {
            using var search = new Search(world);
            var cost = search.FindRoute(request).Cost;
            var places = search.Places().Select(place => $" {place.X},{place.Y},{place.Z}");
            Console.WriteLine($"route {(long)(cost * 1000)}{string.Concat(places)}");
        }

        private static void Advance(World world, int ticks)
        {
            var events = 0;
            for (var tick = 0; tick < ticks; tick++)
            {
                world.Tick();
                events += world.Events().Length;
            }
            var sum = world.Poses(0.5).Aggregate(0.0, (all, pose) => all + pose.Position.X + pose.Position.Y + pose.Position.Z);
            Console.WriteLine($"tick {world.Info().Ticks} hash {world.StateHash():x16} events {events} poses {(long)(sum * 1000)}");
        }

        private void Crowd(Lattice lattice, Movement movement, bool isBackwards)
        {
            using var builder = Yard(_settings.WithLattice(lattice).WithMovement(movement));
            using var world = builder.Build();
            var regions = world.Regions();
            if (isBackwards) Array.Reverse(regions);
            foreach (var key in regions) world.Load(new[] { key });
            var door = world.AddDoor(InYard(0, -10), Door.Needs(Key));
            world.AddLink(new Link(LinkKind.Jump, InYard(-3, 22), InYard(3, 22)).WithCost(8));
            world.Paint(new Volume(InYard(2, 8), InYard(5, 12)), 3);
            world.Block(Block.Node(InYard(-1, 9)));
            Advance(world, 1);

            PrintRoute(world, new Request(InYard(-22, -19), InYard(22, 3)));
            PrintRoute(world, new Request(InYard(-22, -19), InYard(22, 3)) { Exact = true });
            PrintRoute(world, new Request(InYard(-22, -19), InYard(22, 3)) { Walker = { Keys = Key } });
            PrintRoute(world, new Request(InYard(-22, -19), Goal.Nearest(new[] { InYard(22, 3), InYard(9, 21) })));

            AgentId last = default;
            for (var at = 0; at < 40; at++)
            {
                last = world.Spawn(Agent.At(InYard(-20, at - 20)).WithKeys(at % 2 == 0 ? Key : 0).WithSpeed(8));
                world.Go(last, Goal.Within(InYard(20, 20 - at), 2));
            }
            var troll = world.SpawnCharacter(Character.Default.WithBoss(true));
            var hero = world.SpawnCharacter(Character.Default.WithTarget(troll), last);
            using var sender = new Sender(world);
            sender.Send(new Command(Actions.ManualAttack).WithSubject(hero));
            Advance(world, 30);
            world.Edit(Edit.Tile(_middle, 1 - _middle, Materials.Ground));
            Advance(world, 30);

            using var restored = builder.Restore(world.Save());
            restored.SetDoor(door, DoorState.Closed);
            Advance(restored, 60);
        }

        private void Refusal(Lattice lattice)
        {
            using var servers = Yard(_settings.WithLattice(lattice).WithAllLoaded(true));
            using var clients = Yard(_settings.WithLattice(lattice).WithAllLoaded(true).WithRole(Role.Client));
            using World server = servers.Build(), client = clients.Build();
            var door = server.AddDoor(InYard(0, -10));
            using var feed = new Feed(server, server.Spawn(Agent.At(InYard(-5, -10))));
            void Exchange()
            {
                server.Tick();
                client.ApplyDelta(feed.Next(InYard(0, 0), 64));
                client.Tick();
            }
            Exchange();

            server.SetDoor(door, DoorState.Locked);
            var check = feed.Receive(client.Predict(InYard(5, -10), out var outcome));
            That(outcome == Outcome.Found && check.Fault == Fault.Door && check.Door == door, "the door is named");
            Console.WriteLine($"refused step {check.Step} at {check.Place.X},{check.Place.Z}");

            Exchange();
            foreach (var corrected in client.Events().Where(each => each.Kind == EventKind.Corrected))
                Console.WriteLine($"corrected to {corrected.Place.X},{corrected.Place.Z} for step {corrected.Amount}");
        }

        private void Countryside()
        {
            using var level = Level.Generator(7, 64, 64);
            using var builder = new Builder(level, _settings.WithAllLoaded(true));
            using var recipe = Recipe.Countryside();
            builder.SetScatter(recipe, 3);
            using var world = builder.Build();
            var from = world.SnapWithin(new Vector(4, 60, 4), 200)!.Value;
            var to = world.SnapWithin(new Vector(60, 60, 60), 200)!.Value;
            PrintRoute(world, new Request(from, Goal.Closest(to)));
            world.Go(world.Spawn(Agent.At(from)), Goal.Closest(to));
            var camera = Camera.Perspective(new Vector(0, from.Y + 20, 0), world.Position(to), 70, 1.5);
            var watcher = world.WatchCamera(camera.WithRadiusChunks(4));
            Advance(world, 40);

            using var mesh = new ChunkMesh(world);
            using var batches = new Batches(world);
            var visible = world.Visible(watcher);
            var indices = visible.Sum(key => mesh.Fill(key).IndexCount);
            var list = batches.Fill(visible);
            Console.WriteLine($"chunks {visible.Length} indices {indices} batches {list.Length} props {batches.Instances().Length}");
        }
    }
}
