#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Wayworld.Scenes
{
    /// <summary>
    /// Runs a world from an engine's frames: it bakes colliders, ticks at a fixed rate, and keeps followers in
    /// step with their objects. Its own calls take the engine's coordinates, and belong to one thread.
    /// </summary>
    public sealed class Surface : IDisposable
    {
        // After a long frame, time is dropped. Catching up would make the next frame longer still.
        private const int MostTicksInFrame = 8;

        private readonly Action<object?, Exception> _report;
        private readonly Colliders _colliders;
        private readonly Search _search;
        private readonly uint _loadRadius, _ticksPerSecond;
        private readonly Dictionary<int, byte> _profiles = new Dictionary<int, byte> { [0] = 0 };
        private readonly HashSet<Follower> _followers = new HashSet<Follower>();
        private readonly WatcherId _watcher;
        private Follower[] _syncing = Array.Empty<Follower>();
        private Event[] _events = Array.Empty<Event>();
        private Pose[] _poses = Array.Empty<Pose>();
        private Vector[] _corners = Array.Empty<Vector>();
        private Vector _watched;
        private double _ticksDue;

        /// <summary>Builds a world.</summary>
        /// <param name="options">Its level and settings.</param>
        /// <param name="report">Is told of each failure that no call can throw, with the object at fault if there is one.</param>
        public Surface(SurfaceOptions options, Action<object?, Exception> report)
        {
            (_report, _loadRadius, _ticksPerSecond) = (report, options.LoadRadius, options.World.TicksPerSecond);
            Axes = options.Pack == null ? Axes.Same : options.PackAxes;
            World = options.Build();
            _search = new Search(World);
            _colliders = new Colliders(World, report);
            _watcher = World.WatchFocus(_watched, _loadRadius);
        }

        /// <summary>Each event of each tick, in the world's coordinates.</summary>
        public event Action<Event>? Happened;

        /// <summary>The world, for all other calls. Only the surface may tick it.</summary>
        public World World { get; }

        /// <summary>Maps the engine's coordinates to the world's, and back.</summary>
        public Axes Axes { get; }

        /// <summary>Land near this point is kept loaded.</summary>
        public Vector Focus { get; set; }

        internal Dictionary<AgentId, AgentFollower> Agents { get; } = new Dictionary<AgentId, AgentFollower>();

        internal bool HasUnbakedColliders { get; private set; }

        /// <summary>Replaces the colliders. The next tick bakes those that have come, gone or changed.</summary>
        /// <param name="colliders">Each solid, with any object that names it from call to call.</param>
        /// <param name="editedAssets">Meshes and terrains whose contents have changed since the last call.</param>
        public void SetColliders(IEnumerable<(object Owner, Solid Solid)> colliders, params object[] editedAssets)
        {
            _colliders.Set(colliders, editedAssets);
            HasUnbakedColliders = true;
        }

        /// <summary>Ticks once, and waits for the land near the focus, so that queries can be answered.</summary>
        public void Load()
        {
            // The tick puts new colliders into the level. Followers join once their land is there.
            World.Tick();
            Dispatch();
            if (World.IsClosed) return;
            var center = Axes.Map(Focus);
            RegionKey Corner(double offset) => World.RegionOf(World.PlaceAt(new Vector(center.X + offset, center.Y, center.Z + offset)));
            var (least, most) = (Corner(-(double)_loadRadius), Corner(_loadRadius));
            World.Load(World.Regions().Where(key => key.X >= least.X && key.X <= most.X && key.Z >= least.Z && key.Z <= most.Z).ToArray());
            Tick();
        }

        /// <summary>Has a follower join at the next tick.</summary>
        public void Add(Follower follower)
        {
            if (follower.Surface == this) return;
            follower.Surface?.Remove(follower);
            follower.Surface = this;
            _followers.Add(follower);
        }

        /// <summary>Takes a follower out at once. An event's handler may call this.</summary>
        public void Remove(Follower follower)
        {
            if (!_followers.Remove(follower)) return;
            follower.Surface = null;
            follower.Leave(this);
        }

        /// <summary>Runs the ticks that a frame of this length is due, and places each agent's object between the last two.</summary>
        public void Update(double seconds)
        {
            if (!(seconds >= 0)) throw new ArgumentOutOfRangeException(nameof(seconds), seconds, "A frame takes 0 seconds or more.");
            _ticksDue = Math.Min(_ticksDue + seconds * _ticksPerSecond, MostTicksInFrame);
            // Any handler may dispose of the surface.
            for (; _ticksDue >= 1 && !World.IsClosed; _ticksDue--) Tick();
            if (World.IsClosed) return;
            foreach (var pose in World.Poses(_ticksDue, ref _poses))
                if (Agents.TryGetValue(pose.Agent, out var agent)) agent.Draw(pose, Axes);
        }

        /// <summary>Looks for a path through loaded land. The corners are good until the next call.</summary>
        public Outcome FindPath(Vector from, Vector to, out Span<Vector> corners, int body = 0, ulong keys = 0)
        {
            var outcome = _search.FindPath(Axes.Map(from), Axes.Map(to), WalkerOf(body, keys)).Outcome;
            corners = _search.Corners(ref _corners);
            foreach (ref var corner in corners) corner = Axes.Map(corner);
            return outcome;
        }

        /// <summary>A walker of a body, for the world's own calls.</summary>
        public Walker WalkerOf(int body, ulong keys = 0)
        {
            if (body is < 0 or > byte.MaxValue) throw new WayworldException(Status.Invalid, $"there is no body {body}");
            if (!_profiles.TryGetValue(body, out var profile))
                _profiles[body] = profile = World.AddProfile(Profile.Default.WithBody((byte)body));
            return new Walker { Profile = profile, Keys = keys };
        }

        /// <summary>Ends the world and its threads. Its followers can be added to another surface.</summary>
        public void Dispose()
        {
            foreach (var follower in _followers.ToList()) Remove(follower);
            _search.Dispose();
            World.Dispose();
        }

        internal void Report(object? owner, Exception error) => _report(owner, error);

        private void Tick()
        {
            if (Focus != _watched) World.SetFocus(_watcher, Axes.Map(Focus), _loadRadius);
            _watched = Focus;

            // A copy, since a report may add or remove followers.
            var count = _followers.Count;
            if (_syncing.Length < count) _syncing = new Follower[2 * count];
            _followers.CopyTo(_syncing);
            for (var at = 0; at < count; at++)
                if (_syncing[at].Surface == this) _syncing[at].Sync(this);
            Array.Clear(_syncing, 0, count);

            World.Tick();
            Dispatch();
        }

        private void Dispatch()
        {
            HasUnbakedColliders = false;
            var count = World.Events(ref _events).Length;
            for (var at = 0; at < count && !World.IsClosed; at++)
            {
                var happened = _events[at];
                if (happened.Status != Status.Ok) _report(null, new WayworldException(happened.Status, World.EventMessage((uint)at)));
                Agents.TryGetValue(happened.Agent, out var agent);
                // One handler's exception must not cost the others their events.
                try
                {
                    agent?.Notify(happened);
                }
                catch (Exception error)
                {
                    _report(agent?.Owner, error);
                }
                try
                {
                    Happened?.Invoke(happened);
                }
                catch (Exception error)
                {
                    _report(null, error);
                }
            }
        }
    }
}
