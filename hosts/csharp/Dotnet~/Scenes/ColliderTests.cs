using System;
using System.IO;
using System.Linq;
using static Wayworld.Scenes.Tests.Program;

namespace Wayworld.Scenes.Tests
{
    internal static class ColliderTests
    {
        private static readonly int[] QuadIndices = { 0, 1, 2, 0, 2, 3 };

        private static (float[], int[]) Quad(float y) => (new[] { 0, y, 0, 0, y, 2, 2, y, 2, 2, y, 0 }, QuadIndices);

        internal static void ABoxIsOffsetInItsObjectsOwnScaledAxes()
        {
            // Its centre is 2 × 3 along the object's Z, which the yaw turns to +X.
            using var game = new Game(Solid.Box(At(V(1, 1, 0), 90, V(-1, 2, 3)), V(0, 0, 2), V(2, 1, 2)));
            game.HasTop(7, 0, 2);
            game.HasTop(9.4, 0, 2);
            game.HasTop(7, 1.6, null);
            game.HasTop(-5, 0, null);
        }

        internal static void AFlatBoxIsAFloorAndAShrunkenOneIsNone()
        {
            using var game = new Game(Solid.Box(At(default), default, V(3, 0, 3)), Solid.Box(At(V(5, 0, 0), 0, V(1e-30, 1e-30, 1e-30)), default, V(3, 1, 3)));
            game.HasTop(0, 0, 0);
            game.HasTop(5, 0, null);
        }

        internal static void ARotationAndAScaleMayBeLeftOut()
        {
            using var game = new Game(Solid.Box(new Transform { Position = V(5, 0, 0) }, V(0, 1, 0), V(3, 2, 3)));
            game.HasTop(5, 0, 2);
        }

        internal static void SpheresAndCapsulesStayRound()
        {
            var stretched = V(1, 2, -4);
            using var game = new Game(
                Solid.Sphere(At(V(-10, 0, 0), 0, stretched), V(0, 1, 0), 0.5),
                Solid.Capsule(At(V(0, 0, 0), 0, stretched), default, 0.5, 8, 0),
                Solid.Capsule(At(V(10, 0, 0), 0, stretched), default, 0.5, 3, 1),
                Solid.Capsule(At(V(20, 0, 0), 0, stretched), default, 1, 3, 2),
                Solid.Capsule(At(V(30, 0, 0)), default, 2, 1, 1));
            foreach (var (x, z, top) in new[] { (-10, 0, 4), (1.9, 0, 2), (10, 0, 3), (20, 3.9, 2), (30.0, 0.0, 2.0) }) game.HasTop(x, z, top, 0.12);
            game.HasTop(0, 3, null);
            game.HasTop(23, 0, null);
        }

        internal static void AMeshIsReadOnceAndAHullFillsItsGaps()
        {
            var (reads, asset) = (0, new object());
            (float[], int[]) TwoQuads()
            {
                reads++;
                var near = Quad(1).Item1;
                return (near.Concat(near.Select((number, at) => at % 3 == 0 ? number + 4 : number)).ToArray(),
                    QuadIndices.Concat(QuadIndices.Select(index => index + 4)).ToArray());
            }
            using var game = new Game(
                Solid.Mesh(At(default), asset, TwoQuads),
                Solid.Mesh(At(V(0, 0, 5), 0, V(-1, 2, 1)), asset, TwoQuads),
                Solid.Mesh(At(V(0, 0, 10)), asset, TwoQuads, isConvex: true));
            That(reads == 2, "it was read once as a mesh and once as a hull");
            game.HasTop(5, 1, 1);
            game.HasTop(3, 1, null);
            game.HasTop(-5, 6, 2);
            game.HasTop(3, 11, 1);
        }

        internal static void ATerrainHasItsHeightsAndHolesAcrossTiles()
        {
            // Squares of 30 by 2 make tiles of three squares. The last tile is all holes.
            var (heights, hasSurface) = (new float[3, 8], new bool[2, 7]);
            for (var z = 0; z < 3; z++)
                for (var x = 0; x < 8; x++)
                {
                    heights[z, x] = (x + 0.25f * z) / 10;
                    if (z < 2 && x < 6) hasSurface[z, x] = (x, z) != (1, 0);
                }
            var terrain = Solid.Terrain(V(-90, 5, 1), heights, () => new TerrainSamples(heights, hasSurface, V(30, 20, 2)));
            using var game = new Game(terrain);
            foreach (var (x, z) in new[] { (-85.1, 2.1), (-45.1, 4.1), (-0.1, 2.1), (0.1, 3.1), (85.1, 4.1) })
                game.HasTop(x, z, 5 + (x + 90) / 15 + (z - 1) / 4);
            game.HasTop(-45, 2, null);
            game.HasTop(95, 3, null);
            That(game.CanWalk(V(-85, 5.6, 2), V(85, 17.4, 4)), "a path crosses the seam");
        }

        internal static void OnlyWhatHasChangedIsBakedAgain()
        {
            var (reads, height, asset) = (0, 1f, new object());
            Solid Deck(double x) => Solid.Mesh(At(V(x, 0, 0)), asset, () =>
            {
                reads++;
                return Quad(height);
            });
            using var game = new Game(Deck(0), Deck(4));
            game.Set(new[] { Deck(0), Deck(4) });
            That(reads == 1, "nothing is read for the same colliders");

            game.Set(new[] { Deck(8) });
            game.Play(0.1);
            foreach (var (x, top) in new (double, double?)[] { (1, null), (5, null), (9, 1) }) game.HasTop(x, 1, top);

            height = 2;
            game.Set(new[] { Deck(8) }, asset);
            game.Play(0.1);
            game.HasTop(9, 1, 2);

            var unwalkable = Deck(8);
            unwalkable.IsWalkable = false;
            game.Set(new[] { unwalkable });
            game.Play(0.1);
            game.HasTop(9, 1, null);
        }

        internal static void ABadColliderIsReportedAndTheRestAreBaked()
        {
            using var game = new Game(
                Solid.Mesh(At(default), "unreadable", () => throw new IOException("locked")),
                Solid.Mesh(At(default), "broken", () => (new float[3], QuadIndices)),
                Solid.Box(At(V(double.NaN, 0, 0)), default, V(1, 1, 1)),
                Game.Floor(4, 4));
            That(string.Join(" ", game.Reports.Select(report => report.Owner)) == "0 1 2", "each names its collider");
            game.Reports.Clear();
            game.HasTop(0, 0, 0);
        }

        internal static void LandIsLoadedNearTheFocusAndAsItComes()
        {
            Solid Island(double x) => Solid.Box(At(V(x, -0.5, 50)), default, V(4, 1, 4));
            bool IsLoaded(Game game, double x) => game.CanWalk(V(x - 1, 0, 50), V(x + 1, 0, 50));
            using var game = new Game(new SurfaceOptions(), V(1000, 0, 50), Island(1000), Island(2000));
            That(IsLoaded(game, 1000) && !IsLoaded(game, 2000), "only near land is loaded at first");
            game.Set(new[] { Island(1000), Island(2000), Island(910) });
            game.Play(0.5);
            That(IsLoaded(game, 910), "a new region near the focus is loaded");
            var far = game.Spawn(V(1999, 0, 50));
            far.Follower.Go(V(2001, 0, 50));
            game.Play(3);
            Near(far.Position, V(2001, 0, 50));
            game.Surface.Focus = V(3000, 0, 0);
            game.Set(new[] { Island(3000) });
            game.Play(0.5);
            That(IsLoaded(game, 3000), "loading follows the focus");
        }

        internal static void AMirroredPackLinesUpWithTheScene()
        {
            var folder = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName());
            using (var level = Level.Mesh())
            {
                level.AddTriangles(new float[] { 2, 0, 2, 2, 0, 10, 10, 0, 10, 10, 0, 2 }, new uint[] { 0, 1, 2, 0, 2, 3 }, Materials.Ground);
                using var builder = new Builder(level);
                builder.WritePack(folder);
            }
            foreach (var (axes, x, z) in new[] { (Axes.Same, 1, 1), (Axes.MirroredX, -1, 1), (Axes.MirroredZ, 1, -1) })
            {
                using var game = new Game(new SurfaceOptions { Pack = folder, PackAxes = axes }, default);
                var (start, goal) = (V(3 * x, 0, 4 * z), V(9 * x, 0, 7 * z));
                That(game.Surface.FindPath(start, goal, out var corners) == Outcome.Found, "there is a path");
                Near(corners[^1], goal);
                var walker = game.Spawn(start);
                walker.Follower.Go(goal);
                game.Play(2);
                Near(V(Math.Sin(walker.Heading), 0, Math.Cos(walker.Heading)), V(0.894 * x, 0, 0.447 * z));
                Near(walker.Follower.Velocity, V(1.4 * 0.894 * x, 0, 1.4 * 0.447 * z));

                // A fence along the diagonal that leads away from the origin.
                var fence = new Prop { Placement = At(V(6 * x, 1, 6 * z), 45 * x * z), Size = V(0.2, 2, 14) };
                game.Surface.Add(new ObstacleFollower(fence));
                game.Play(0.1);
                That(game.CanWalk(V(4.5 * x, 0, 3 * z), V(9 * x, 0, 7 * z)) && !game.CanWalk(V(8 * x, 0, 4 * z), V(4 * x, 0, 8 * z)), "it has turned the right way");
            }
            Directory.Delete(folder, recursive: true);
        }
    }
}
