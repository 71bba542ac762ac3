using System;
using System.Diagnostics;
using System.Linq;

namespace Wayworld.Tests
{
    /// <summary>Does what hosts/c/reference/src/bench.rs does.</summary>
    internal static class Bench
    {
        private const int Side = 256, Routes = 2000, Agents = 1000, Ticks = 200, Rounds = 5;

        private static bool IsWall(int x, int z) => (x % 32 == 0 && z % 32 > 8) || (z % 32 == 0 && x % 32 < 24);

        private static Place Numbered(int number)
        {
            var cell = number * 7919 % (Side * Side / 4);
            return new Place(cell % (Side / 2) * 2 + 1, 0, cell / (Side / 2) * 2 + 1);
        }

        internal static void Run()
        {
            var tiles = Enumerable.Range(0, Side * Side).Select(at => IsWall(at % Side, at / Side) ? Materials.Wall : Materials.Ground);
            using var level = Level.TileMap(Side, tiles.ToArray());
            using var builder = new Builder(level, WorldSettings.Default.WithAllLoaded(true).WithThreads(1));
            var (perRoute, perTick, steps, hash) = (double.MaxValue, double.MaxValue, 0L, 0UL);
            var (places, poses, events) = (new Place[4096], new Pose[Agents], new Event[Agents]);
            for (var round = 0; round < Rounds; round++)
            {
                using var world = builder.Build();
                using var search = new Search(world);
                var clock = Stopwatch.StartNew();
                for (var at = 0; at < Routes; at++)
                {
                    search.FindRoute(new Request(Numbered(at), Numbered(at * 3 + Routes)));
                    steps += search.Places(ref places).Length;
                }
                perRoute = Math.Min(perRoute, clock.Elapsed.TotalMilliseconds * 1000 / Routes);

                for (var at = 0; at < Agents; at++) world.Go(world.Spawn(Agent.At(Numbered(at))), Numbered(at * 3 + Routes));
                clock.Restart();
                for (var tick = 0; tick < Ticks; tick++)
                {
                    world.Tick();
                    world.Poses(0.5, ref poses);
                    world.Events(ref events);
                }
                perTick = Math.Min(perTick, clock.Elapsed.TotalMilliseconds * 1000 / Ticks);
                hash = world.StateHash();
            }
            Console.WriteLine($"{perRoute:f2} {perTick:f1} {steps} {hash:x16}");
        }
    }
}
