#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Wayworld.Scenes
{
    /// <summary>A doorway of the game's. Its box is the opening, not the leaf that swings.</summary>
    public interface IDoor : IBox
    {
        /// <summary>Whom it lets in.</summary>
        DoorState State { get; }

        /// <summary>The keys of its lock, a bit each.</summary>
        ulong Keys { get; }
    }

    /// <summary>Keeps a door on an object.</summary>
    public sealed class DoorFollower : Follower
    {
        // A door that hangs a little above its floor still covers it.
        private const double ReachDown = 0.45;
        private const int MostSlices = 128;

        private readonly IDoor _source;
        private Transform _transform;
        private DoorState _state;
        private ulong _keys;

        /// <summary>Follows an object, once it has been added to a surface.</summary>
        public DoorFollower(IDoor source) : base(source) => _source = source;

        /// <summary>Its id, from the first tick on a surface. A move or a change of keys gives it another.</summary>
        public DoorId? Id { get; private set; }

        private protected override void Follow(Surface surface)
        {
            var at = surface.Axes.Map(_source.Placement.Filled().OfBox(_source.Center, _source.Size));
            var (state, keys) = (_source.State, _source.Keys);
            if (keys != _keys || !at.IsSameAs(_transform))
            {
                // The new door comes first, so that a failure leaves the way shut.
                var moved = Add(surface.World, at, state, keys);
                Leave(surface);
                Id = moved;
            }
            else if (Id is not DoorId id)
            {
                Id = Add(surface.World, at, state, keys);
            }
            else if (state != _state)
            {
                surface.World.SetDoor(id, state);
            }
            (_transform, _state, _keys) = (at, state, keys);
        }

        private protected override void Remove(Surface surface)
        {
            if (Id is not DoorId id) return;
            Id = null;
            surface.World.RemoveDoor(id);
        }

        private static DoorId Add(World world, Transform box, DoorState state, ulong keys) =>
            world.AddDoor(Rows(world, box), Door.Default.WithState(state).WithKeys(keys));

        /// <summary>The places under a box, row by row. One volume around a slanting door would take in the rooms beside it.</summary>
        private static Volume[] Rows(World world, Transform box)
        {
            var cell = world.Info().Cell;
            int Slices(double side) => (int)Math.Clamp(Math.Ceiling(side / cell), 1, MostSlices);
            var (across, deep, rows) = (Slices(box.Scale.X), Slices(box.Scale.Z), new SortedDictionary<int, Volume>());
            for (var slice = 0; slice < across * deep; slice++)
            {
                var corners = Enumerable.Range(0, 8).Select(corner => box.Apply(new Vector(
                    (slice % across + (corner & 1)) / (double)across - 0.5,
                    (corner >> 1 & 1) - 0.5,
                    (slice / across + (corner >> 2)) / (double)deep - 0.5))).ToList();
                var places = world.VolumeOf(
                    new Vector(corners.Min(at => at.X), corners.Min(at => at.Y) - ReachDown, corners.Min(at => at.Z)),
                    new Vector(corners.Max(at => at.X), corners.Max(at => at.Y), corners.Max(at => at.Z)));
                for (var z = places.Min.Z; z <= places.Max.Z; z++)
                {
                    var row = rows.GetValueOrDefault(z, places);
                    rows[z] = new Volume(
                        new Place(Math.Min(row.Min.X, places.Min.X), Math.Min(row.Min.Y, places.Min.Y), z),
                        new Place(Math.Max(row.Max.X, places.Max.X), Math.Max(row.Max.Y, places.Max.Y), z));
                }
            }
            return rows.Values.ToArray();
        }
    }
}
