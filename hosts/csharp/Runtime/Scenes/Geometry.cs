#nullable enable
using System;

namespace Wayworld.Scenes
{
    internal static class Geometry
    {
        // The library reads a scale of all zeros as none, and a flat box has no inside.
        private const double LeastScale = 1e-4;
        private const double ShrunkenScale = 1e-12;

        internal static Vector Times(Vector one, Vector other) => new Vector(one.X * other.X, one.Y * other.Y, one.Z * other.Z);

        internal static Vector Abs(Vector vector) => new Vector(Math.Abs(vector.X), Math.Abs(vector.Y), Math.Abs(vector.Z));

        internal static Vector NonZero(Vector scale) => new Vector(NonZero(scale.X), NonZero(scale.Y), NonZero(scale.Z));

        internal static double NonZero(double scale) => Math.Abs(scale) < LeastScale ? LeastScale : scale;

        /// <summary>Games hide an object by scaling it to nothing. A scale of all zeros is only one that was left out.</summary>
        internal static bool IsShrunken(this Transform transform) =>
            transform.Scale != default && Abs(transform.Scale) is { X: < ShrunkenScale, Y: < ShrunkenScale, Z: < ShrunkenScale };

        /// <summary>With a rotation and a scale that do nothing in place of those that were left out.</summary>
        internal static Transform Filled(this Transform transform) => new Transform
        {
            Position = transform.Position,
            Rotation = transform.Rotation == default ? new Rotation(0, 0, 0, 1) : transform.Rotation,
            Scale = transform.Scale == default ? new Vector(1, 1, 1) : transform.Scale,
        };

        /// <summary>Scales a point, rotates it and moves it.</summary>
        internal static Vector Apply(this Transform transform, Vector local)
        {
            var (point, rotation) = (Times(local, transform.Scale), transform.Rotation);
            var turned = rotation.After(new Rotation(point.X, point.Y, point.Z, 0))
                .After(new Rotation(-rotation.X, -rotation.Y, -rotation.Z, rotation.W));
            return new Vector(transform.Position.X + turned.X, transform.Position.Y + turned.Y, transform.Position.Z + turned.Z);
        }

        /// <summary>The product of two quaternions.</summary>
        internal static Rotation After(this Rotation last, Rotation first) => new Rotation(
            last.W * first.X + last.X * first.W + last.Y * first.Z - last.Z * first.Y,
            last.W * first.Y - last.X * first.Z + last.Y * first.W + last.Z * first.X,
            last.W * first.Z + last.X * first.Y - last.Y * first.X + last.Z * first.W,
            last.W * first.W - last.X * first.X - last.Y * first.Y - last.Z * first.Z);

        /// <summary>Places a unit cube on a box in an object's own coordinates.</summary>
        internal static Transform OfBox(this Transform transform, Vector center, Vector size) => new Transform
        {
            Position = transform.Apply(center),
            Rotation = transform.Rotation,
            Scale = NonZero(Abs(Times(size, transform.Scale))),
        };

        /// <summary>The same placement of a symmetrical shape, in the other coordinates.</summary>
        internal static Transform Map(this Axes axes, Transform transform) =>
            new Transform { Position = axes.Map(transform.Position), Rotation = axes.Map(transform.Rotation), Scale = transform.Scale };

        internal static bool IsSameAs(this Transform one, Transform other) =>
            one.Position == other.Position && one.Rotation == other.Rotation && one.Scale == other.Scale;
    }
}
