#nullable enable
namespace Wayworld.Scenes
{
    /// <summary>How an agent moves. Speed, body and keys may change at any time; the rest is read when it joins.</summary>
    public struct AgentOptions
    {
        /// <summary>In world units a second, or 0 for the level's default.</summary>
        public double Speed;
        /// <summary>In world units a second squared, or 0 for the default.</summary>
        public double Acceleration;
        /// <summary>In radians a second, or 0 for the default.</summary>
        public double TurnRate;
        /// <summary>How far the object's position is above its feet.</summary>
        public double BaseOffset;
        /// <summary>The keys that it holds, a bit each.</summary>
        public ulong Keys;
        /// <summary>The number of its body among the surface's.</summary>
        public int Body;
        /// <summary>Whether the game moves the object, by the follower's velocity.</summary>
        public bool IsDriven;
    }

    /// <summary>A character of the game's.</summary>
    public interface IAgent
    {
        /// <summary>Where it is.</summary>
        Vector Position { get; }

        /// <summary>How it moves.</summary>
        AgentOptions Options { get; }

        /// <summary>Moves it. The heading is in radians about +Y, from +Z towards +X.</summary>
        void Place(Vector position, double heading);

        /// <summary>Tells it of an event of its agent, in the world's coordinates.</summary>
        void Notify(Event happened);
    }

    /// <summary>Moves an object with an agent. If the game moves the object, the agent jumps there and keeps its goal.</summary>
    public sealed class AgentFollower : Follower
    {
        private readonly IAgent _source;
        private AgentOptions _options;
        private Vector _lastPosition;
        private bool _isClosest, _isOrderPending, _isDriven, _isCrossing;

        /// <summary>Follows an object, once it has been added to a surface.</summary>
        public AgentFollower(IAgent source) : base(source) => _source = source;

        /// <summary>Its id, from the first tick on a surface.</summary>
        public AgentId? Id { get; private set; }

        /// <summary>Where it was last sent, unless it has been stopped.</summary>
        public Vector? Destination { get; private set; }

        /// <summary>Its velocity, or for a driven one the velocity that it wants.</summary>
        public Vector Velocity { get; private set; }

        /// <summary>What it is doing. It counts as searching from the moment that it is sent.</summary>
        public AgentStatus Status =>
            _isOrderPending && Destination != null ? AgentStatus.Searching
            : Surface != null && Id is AgentId id ? Surface.World.Agent(id).Status
            : AgentStatus.Idle;

        /// <summary>Sends it to a point at the next tick. With <paramref name="closest"/>, it goes as near as it can.</summary>
        public void Go(Vector destination, bool closest = false)
        {
            // A game that gives the same order at every frame must not start the search again and again.
            if (destination == Destination && closest == _isClosest && Status != AgentStatus.Idle) return;
            (Destination, _isClosest, _isOrderPending) = (destination, closest, true);
        }

        /// <summary>Has it stand from the next tick.</summary>
        public void Stop() => (Destination, _isOrderPending) = (null, true);

        internal void Notify(Event happened) => _source.Notify(happened);

        internal void Draw(Pose pose, Axes axes)
        {
            Velocity = axes.Map(pose.Velocity);
            // The next tick must find the object where the game has put it.
            if (!_isCrossing && (_isDriven || _source.Position != _lastPosition)) return;
            var position = axes.Map(pose.Position);
            position.Y += _options.BaseOffset;
            _source.Place(position, axes.MapHeading(pose.Heading));
            _lastPosition = _source.Position; // As the engine has rounded it.
        }

        private protected override void Follow(Surface surface)
        {
            var (world, options, position) = (surface.World, _source.Options, _source.Position);
            var feet = surface.Axes.Map(new Vector(position.X, position.Y - options.BaseOffset, position.Z));
            if (Id is not AgentId id)
            {
                id = Spawn(surface, feet, options);
            }
            else
            {
                if (_isDriven) world.SetPosition(id, feet);
                else if (position != _lastPosition) world.TeleportTo(id, feet);
                _lastPosition = position;
                if (options.Speed != _options.Speed && options.Speed != 0) world.SetSpeed(id, options.Speed);
                if ((options.Body, options.Keys) != (_options.Body, _options.Keys))
                    world.SetWalker(id, surface.WalkerOf(options.Body, options.Keys));
            }
            (_options, _lastPosition) = (options, position);
            _isCrossing = _isDriven && world.Agent(id).Crossing != default;

            if (!_isOrderPending) return;
            _isOrderPending = false;
            if (Destination is Vector goal) world.GoTo(id, surface.Axes.Map(goal), _isClosest);
            else world.Stop(id);
        }

        private AgentId Spawn(Surface surface, Vector feet, AgentOptions options)
        {
            var agent = Agent.Default
                .WithWalker(surface.WalkerOf(options.Body, options.Keys))
                .WithSpeed(options.Speed)
                .WithAcceleration(options.Acceleration)
                .WithTurnRate(options.TurnRate);
            var id = surface.World.SpawnAgent(feet, options.IsDriven ? agent.WithMovement(Movement.Driven) : agent);
            surface.Agents.Add(id, this);
            (Id, _isDriven) = (id, options.IsDriven);
            return id;
        }

        private protected override void Remove(Surface surface)
        {
            // A pooled object must not set off for the goal of its last life.
            (Destination, _isOrderPending, Velocity) = (null, false, default);
            if (Id is not AgentId id) return;
            Id = null;
            surface.Agents.Remove(id);
            surface.World.Despawn(id);
        }
    }
}
