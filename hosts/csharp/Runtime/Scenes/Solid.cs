#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Wayworld.Scenes
{
    /// <summary>A mesh's three numbers for each vertex, and three indices for each triangle.</summary>
    public delegate (float[] Positions, int[] Indices) MeshReader();

    /// <summary>A collider in world space. Spheres and capsules stay round under any scale, as in Unity's physics.</summary>
    public sealed class Solid
    {
        private const int MostHullVertices = 8192;
        private static readonly Vector One = new Vector(1, 1, 1);
        private static readonly double QuarterTurn = Math.Sqrt(0.5);

        private Solid(Transform transform, object shape, Func<IEnumerable<Piece>> makePieces, object? asset = null) =>
            (Transform, Shape, MakePieces, Asset) = (transform, shape, makePieces, asset);

        private Solid(Transform transform, object shape, Func<Part> makePart, object? asset = null)
            : this(transform, shape, () => new[] { new Piece(makePart()) }, asset) { }

        /// <summary>Whether bodies may stand on it, as by default.</summary>
        public bool IsWalkable { get; set; } = true;

        internal Transform Transform { get; }

        /// <summary>Equal for solids that can share their parts.</summary>
        internal object Shape { get; }

        internal Func<IEnumerable<Piece>> MakePieces { get; }

        internal object? Asset { get; }

        internal bool IsShrunken { get; private set; }

        /// <summary>A box with a centre and a size in its object's own coordinates.</summary>
        public static Solid Box(Transform at, Vector center, Vector size) =>
            new Solid(at.Filled().OfBox(center, size), nameof(Box), () => Part.Box(One)) { IsShrunken = at.IsShrunken() };

        /// <summary>A sphere, which grows with the greatest scale.</summary>
        public static Solid Sphere(Transform at, Vector center, double radius)
        {
            at = at.Filled();
            var scale = Geometry.Abs(at.Scale);
            radius = Geometry.NonZero(radius * Math.Max(scale.X, Math.Max(scale.Y, scale.Z)));
            return new Solid(Unscaled(at.Apply(center), at.Rotation), (nameof(Sphere), radius), () => Part.Sphere(radius))
                { IsShrunken = at.IsShrunken() };
        }

        /// <summary>A capsule along axis 0, 1 or 2, for X, Y or Z. Its height includes its ends.</summary>
        public static Solid Capsule(Transform at, Vector center, double radius, double height, int axis)
        {
            at = at.Filled();
            var scale = Geometry.Abs(at.Scale);
            var (along, across, tilt) = axis switch
            {
                0 => (scale.X, Math.Max(scale.Y, scale.Z), new Rotation(0, 0, QuarterTurn, QuarterTurn)),
                1 => (scale.Y, Math.Max(scale.X, scale.Z), new Rotation(0, 0, 0, 1)),
                2 => (scale.Z, Math.Max(scale.X, scale.Y), new Rotation(QuarterTurn, 0, 0, QuarterTurn)),
                _ => throw new ArgumentOutOfRangeException(nameof(axis), axis, "An axis is 0, 1 or 2."),
            };
            radius = Geometry.NonZero(radius * across);
            height = Math.Max(height * along, 2 * radius);
            var transform = Unscaled(at.Apply(center), at.Rotation.After(tilt));
            return new Solid(transform, (nameof(Capsule), radius, height), () => Part.Capsule(radius, height))
                { IsShrunken = at.IsShrunken() };
        }

        /// <summary>A mesh, or its convex hull if it has up to 8,192 vertices. Solids that are added together with one asset read it once.</summary>
        public static Solid Mesh(Transform at, object asset, MeshReader read, bool isConvex = false)
        {
            at = at.Filled();
            var isShrunken = at.IsShrunken();
            at.Scale = Geometry.NonZero(at.Scale);
            return new Solid(at, (asset, isConvex), () =>
            {
                var (positions, indices) = read();
                return isConvex && positions.Length <= 3 * MostHullVertices
                    ? Part.Convex(positions)
                    : Part.Mesh(positions, MemoryMarshal.Cast<int, uint>(indices));
            }, asset) { IsShrunken = isShrunken };
        }

        /// <summary>A terrain with its first corner at a position. It is never rotated or scaled.</summary>
        public static Solid Terrain(Vector corner, object asset, Func<TerrainSamples> read) =>
            new Solid(Unscaled(corner, new Rotation(0, 0, 0, 1)), asset, () => read().Tiles(), asset);

        internal bool IsSameAs(Solid other) =>
            IsWalkable == other.IsWalkable && Shape.Equals(other.Shape) && Transform.IsSameAs(other.Transform);

        private static Transform Unscaled(Vector position, Rotation rotation) =>
            new Transform { Position = position, Rotation = rotation, Scale = One };
    }

    /// <summary>One of a solid's parts, placed in the solid's own coordinates.</summary>
    internal readonly struct Piece
    {
        internal readonly Part Part;
        internal readonly Vector Offset;
        internal readonly Vector Scale;

        internal Piece(Part part) : this(part, default, new Vector(1, 1, 1)) { }

        internal Piece(Part part, Vector offset, Vector scale) => (Part, Offset, Scale) = (part, offset, scale);
    }
}
