#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Wayworld.Scenes
{
    /// <summary>Keeps a world's parts equal to a scene's colliders, so that only what differs is baked again.</summary>
    internal sealed class Colliders
    {
        private readonly World _world;
        private readonly Action<object?, Exception> _report;
        private readonly Dictionary<object, (Solid Solid, List<PartId> Parts)> _added =
            new Dictionary<object, (Solid, List<PartId>)>();

        internal Colliders(World world, Action<object?, Exception> report) => (_world, _report) = (world, report);

        internal void Set(IEnumerable<(object Owner, Solid Solid)> colliders, IEnumerable<object> editedAssets)
        {
            var (wanted, edited) = (colliders.Where(each => !each.Solid.IsShrunken).ToList(), editedAssets.ToHashSet());
            var kept = wanted
                .Where(each => _added.TryGetValue(each.Owner, out var old) && old.Solid.IsSameAs(each.Solid))
                .Where(each => each.Solid.Asset == null || !edited.Contains(each.Solid.Asset))
                .Select(each => each.Owner)
                .ToHashSet();
            foreach (var owner in _added.Keys.Where(owner => !kept.Contains(owner)).ToList()) Remove(owner);

            var added = wanted.Where(each => !kept.Contains(each.Owner));
            foreach (var alike in added.GroupBy(each => (each.Solid.Shape, each.Solid.IsWalkable))) AddAlike(alike.ToList());
        }

        private void AddAlike(List<(object Owner, Solid Solid)> alike)
        {
            var (first, pieces) = (alike[0], new List<Piece>());
            try
            {
                pieces.AddRange(first.Solid.MakePieces());
                if (!first.Solid.IsWalkable) pieces.ForEach(piece => piece.Part.SetMaterial("wall"));
                foreach (var (owner, solid) in alike) Add(owner, solid, pieces);
            }
            catch (Exception error)
            {
                _report(first.Owner, error);
            }
            finally
            {
                pieces.ForEach(piece => piece.Part.Dispose());
            }
        }

        private void Add(object owner, Solid solid, List<Piece> pieces)
        {
            var (at, parts) = (solid.Transform, new List<PartId>());
            if (!_added.TryAdd(owner, (solid, parts)))
            {
                _report(owner, new WayworldException(Status.Invalid, "a collider is listed twice"));
                return;
            }
            try
            {
                foreach (var piece in pieces)
                    parts.Add(_world.AddPart(piece.Part, at.Apply(piece.Offset), at.Rotation, Geometry.Times(at.Scale, piece.Scale)));
            }
            catch (WayworldException error)
            {
                Remove(owner);
                _report(owner, error);
            }
        }

        private void Remove(object owner)
        {
            _added.Remove(owner, out var old);
            old.Parts.ForEach(_world.RemovePart);
        }
    }
}
