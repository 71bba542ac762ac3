#nullable enable
namespace Wayworld.Scenes
{
    /// <summary>How an agent moves. Speed, body and keys may change at any time; the rest is read when it joins.</summary>
    public struct AgentOptions
    {
        /// <summary>In world units a second, or 0 for the level's default. Lowering it to 0 halts the agent, which keeps its goal.</summary>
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

        /// <summary>Moves it. The heading is in radians about +Y, from +Z towards +X. It is null at rest, when the game may turn it.</summary>
        void Place(Vector position, double? heading);

        /// <summary>Tells it of an event of its agent, in the world's coordinates.</summary>
        void Notify(Event happened);
    }

    /// <summary>Moves an object with an agent. If the game moves the object, the agent jumps there and keeps its goal.</summary>
    public sealed class AgentFollower : Follower
    {
        private const double LeastSpeed = 0.02;
        // An agent that has been moved farther than this since it arrived sets out for the same goal again.
        private const double ArrivalRange = 0.5;

        private readonly IAgent _source;
        private AgentOptions _options;
        private Vector _lastPosition;
        private Vector? _arrivedAt;
        private float? _lastHeading;
        private bool _isClosest, _isOrderPending, _isDriven, _isCrossing, _hasWaited, _isHalted;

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
            if (destination == Destination && closest == _isClosest && (Status != AgentStatus.Idle || IsWhereItArrived())) return;
            (Destination, _isClosest, _isOrderPending, _arrivedAt) = (destination, closest, true, null);
        }

        /// <summary>Has it stand from the next tick.</summary>
        public void Stop() => (Destination, _isOrderPending) = (null, true);

        internal void Notify(Event happened)
        {
            if (happened.Kind == EventKind.Arrived) _arrivedAt = _source.Position;
            _source.Notify(happened);
        }

        internal void Draw(Pose pose, Axes axes)
        {
            Velocity = axes.Map(pose.Velocity);
            // The next tick must find the object where the game has put it.
            if (!_isCrossing && (_isDriven || _source.Position != _lastPosition)) return;
            var position = axes.Map(pose.Position);
            position.Y += _options.BaseOffset;
            var turns = pose.IsMoving || (_lastHeading is float last && last != pose.Heading);
            _lastHeading = pose.Heading;
            _source.Place(position, turns ? axes.MapHeading(pose.Heading) : (double?)null);
            _lastPosition = _source.Position; // As the engine has rounded it.
        }

        private protected override void Follow(Surface surface)
        {
            var (world, options, position) = (surface.World, _source.Options, _source.Position);
            var feet = surface.Axes.Map(new Vector(position.X, position.Y - options.BaseOffset, position.Z));
            if (Id is not AgentId id)
            {
                // Its floor may have come with it, and is baked in this tick.
                _hasWaited = !_hasWaited && surface.HasUnbakedColliders;
                if (_hasWaited) return;
                id = Spawn(surface, feet, options);
            }
            else
            {
                if (_isDriven) world.SetPosition(id, feet);
                else if (position != _lastPosition) world.TeleportTo(id, feet);
                _lastPosition = position;
                if (options.Speed != _options.Speed) ChangeSpeed(world, id, options.Speed);
                if ((options.Body, options.Keys) != (_options.Body, _options.Keys))
                    world.SetWalker(id, surface.WalkerOf(options.Body, options.Keys));
            }
            (_options, _lastPosition) = (options, position);
            _isCrossing = _isDriven && world.Agent(id).Crossing != default;

            if (!_isOrderPending || _isHalted) return;
            _isOrderPending = false;
            if (Destination is Vector goal) world.GoTo(id, surface.Axes.Map(goal), _isClosest);
            else world.Stop(id);
        }

        private bool IsWhereItArrived()
        {
            if (_arrivedAt is not Vector at) return false;
            var (x, y, z) = (_source.Position.X - at.X, _source.Position.Y - at.Y, _source.Position.Z - at.Z);
            return x * x + y * y + z * z < ArrivalRange * ArrivalRange;
        }

        private void ChangeSpeed(World world, AgentId id, double speed)
        {
            var halts = speed < LeastSpeed;
            if (!halts) world.SetSpeed(id, speed);
            if (halts && !_isHalted)
            {
                world.Stop(id);
                _isOrderPending |= Destination != null && _arrivedAt == null;
            }
            _isHalted = halts;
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
            (_arrivedAt, _lastHeading, _isHalted) = (null, null, false);
            if (Id is not AgentId id) return;
            Id = null;
            surface.Agents.Remove(id);
            surface.World.Despawn(id);
        }
    }
}
