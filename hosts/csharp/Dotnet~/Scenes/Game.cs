using System;
using System.Collections.Generic;
using System.Linq;
using static Wayworld.Scenes.Tests.Program;

namespace Wayworld.Scenes.Tests
{
    /// <summary>Plays the engine's part.</summary>
    internal sealed class Game : IDisposable
    {
        internal readonly List<(object? Owner, Exception Error)> Reports = new List<(object?, Exception)>();
        internal readonly Surface Surface;

        internal Game(SurfaceOptions options, Vector focus, params Solid[] solids)
        {
            options.World = options.World.WithThreads(1).WithLoaderThreads(0).WithLoadBudget(0);
            Surface = new Surface(options, (owner, error) => Reports.Add((owner, error))) { Focus = focus };
            Set(solids);
            Surface.Load();
        }

        internal Game(params Solid[] solids) : this(new SurfaceOptions(), default, solids) { }

        /// <summary>A floor with its top at 0.</summary>
        internal static Solid Floor(double width, double depth) => Solid.Box(At(V(0, -0.5, 0)), default, V(width, 1, depth));

        /// <summary>Each solid's owner is its position in the list.</summary>
        internal void Set(Solid[] solids, params object[] edited) =>
            Surface.SetColliders(solids.Select((solid, at) => ((object)at, solid)), edited);

        internal void Play(double seconds, Action? eachFrame = null)
        {
            for (var frame = 0; frame < seconds * 60; frame++)
            {
                Surface.Update(1 / 60.0);
                eachFrame?.Invoke();
            }
        }

        internal Character Spawn(Vector position, AgentOptions options = default)
        {
            var character = new Character { Position = position, Options = options };
            Surface.Add(character.Follower);
            return character;
        }

        /// <summary>The height of the highest floor at a point.</summary>
        internal double? Top(double x, double z)
        {
            var column = Surface.World.PlaceAt(V(x, 0, z));
            return Surface.World.TopFloor(column.X, column.Z) is Place place ? Surface.World.Position(place).Y : null;
        }

        internal void HasTop(double x, double z, double? expected, double tolerance = 0.06) =>
            That(Top(x, z) == expected || Math.Abs(Top(x, z) - expected ?? 9) < tolerance, $"the top at {x}, {z} is {expected}, but {Top(x, z)}");

        internal bool CanWalk(Vector from, Vector to, int body = 0, ulong keys = 0) =>
            Surface.FindPath(from, to, out _, body, keys) == Outcome.Found;

        public void Dispose()
        {
            Surface.Dispose();
            That(Reports.Count == 0, $"nothing else was reported, but {string.Join("; ", Reports)}");
        }
    }

    internal sealed class Character : IAgent
    {
        internal readonly List<EventKind> Heard = new List<EventKind>();

        internal Character() => Follower = new AgentFollower(this);

        public Vector Position { get; set; }
        public AgentOptions Options { get; set; }
        internal AgentFollower Follower { get; }
        internal double Heading { get; set; }
        internal Action? OnArrival { get; set; }

        // An engine keeps floats.
        public void Place(Vector position, double? heading) =>
            (Position, Heading) = (V((float)position.X, (float)position.Y, (float)position.Z), heading ?? Heading);

        public void Notify(Event happened)
        {
            Heard.Add(happened.Kind);
            if (happened.Kind == EventKind.Arrived) OnArrival?.Invoke();
        }
    }

    internal sealed class Prop : IDoor, IObstacle
    {
        public Transform Placement { get; set; }
        public Vector Center { get; set; }
        public Vector Size { get; set; }
        public DoorState State { get; set; }
        public ulong Keys { get; set; }
        public bool IsCylinder { get; set; }
        public bool IsWalkable { get; set; }
    }
}
