#nullable enable
using System;

namespace Wayworld
{
    /// <summary>Where a route may end. Of several such nodes, it takes the cheapest to reach.</summary>
    public readonly struct Goal
    {
        private readonly GoalKind _kind;
        private readonly Place _place;
        private readonly double _range;
        private readonly ReadOnlyMemory<Place> _places;

        private Goal(GoalKind kind, Place place, double range = 0, ReadOnlyMemory<Place> places = default)
        {
            _kind = kind;
            _place = place;
            _range = range;
            _places = places;
        }

        internal ReadOnlySpan<Place> Listed => _places.IsEmpty ? default : _places.Span;

        /// <summary>This node.</summary>
        public static Goal At(Place place) => new Goal(GoalKind.At, place);

        /// <summary>A node a short step from a place, which may be a wall.</summary>
        public static Goal Adjacent(Place place) => new Goal(GoalKind.Adjacent, place);

        /// <summary>A node at most this many world units from a place in a straight line.</summary>
        public static Goal Within(Place place, double range) => new Goal(GoalKind.Within, place, range);

        /// <summary>One of these nodes. They are read when the goal is used.</summary>
        public static Goal Nearest(ReadOnlyMemory<Place> places) => new Goal(GoalKind.Nearest, default, 0, places);

        /// <summary>This node, or else the reachable node nearest to it.</summary>
        public static Goal Closest(Place place) => new Goal(GoalKind.Closest, place);

        /// <summary>A node a short step from a footprint.</summary>
        public static Goal Beside(Volume footprint) =>
            new Goal(GoalKind.Beside, default, 0, new[] { footprint.Min, footprint.Max });

        /// <summary>A node from which a voxel is within reach of the body's eyes, with nothing between.</summary>
        public static Goal WithinReach(Place voxel, double reach) => new Goal(GoalKind.WithinReach, voxel, reach);

        /// <summary>Any floor of a place's column.</summary>
        public static Goal Column(Place place) => new Goal(GoalKind.Column, place);

        /// <summary>A node within range of a place, from which the walker can see one who stands there.</summary>
        public static Goal InSight(Place place, double range) => new Goal(GoalKind.InSight, place, range);

        /// <summary>Short for <see cref="At"/>.</summary>
        public static implicit operator Goal(Place place) => At(place);

        internal RawGoal ToRaw() =>
            new RawGoal { Kind = _kind, Place = _place, Range = _range, PlacesCount = (nuint)_places.Length };
    }

    /// <summary>A route to look for.</summary>
    public struct Request
    {
        /// <summary>Where it starts.</summary>
        public Place From;
        /// <summary>Where it may end.</summary>
        public Goal Goal;
        /// <summary>Who walks.</summary>
        public Walker Walker;
        /// <summary>Whether it must be the cheapest there is, which takes far longer to find.</summary>
        public bool Exact;

        /// <summary>A fast search for the default walker.</summary>
        public Request(Place from, Goal goal) : this()
        {
            From = from;
            Goal = goal;
        }

        internal readonly ReadOnlySpan<Place> Listed => Goal.Listed;

        internal readonly RawRequest ToRaw()
        {
            var raw = RawRequest.Default;
            raw.From = From;
            raw.Goal = Goal.ToRaw();
            raw.Walker = Walker;
            raw.Exact = Exact;
            return raw;
        }
    }
}
