#nullable enable
using System;

namespace Wayworld.Scenes
{
    /// <summary>How an engine's coordinates relate to a world's. Each mapping is its own inverse.</summary>
    public enum Axes
    {
        /// <summary>
        /// The level was made from the engine's own coordinates. If those are left-handed, the world is the
        /// scene's mirror image throughout, so every answer comes back right.
        /// </summary>
        Same,
        /// <summary>The level is from a right-handed file, and the engine negated X to import the model.</summary>
        MirroredX,
        /// <summary>The level is from a right-handed file, and the engine negated Z to import the model.</summary>
        MirroredZ,
    }

    /// <summary>Maps between an engine and a world, in either direction.</summary>
    public static class AxesExtensions
    {
        /// <summary>A position or a velocity.</summary>
        public static Vector Map(this Axes axes, Vector vector) => axes switch
        {
            Axes.MirroredX => new Vector(-vector.X, vector.Y, vector.Z),
            Axes.MirroredZ => new Vector(vector.X, vector.Y, -vector.Z),
            _ => vector,
        };

        /// <summary>A rotation. A mirror reverses turns about the axes that lie in it.</summary>
        public static Rotation Map(this Axes axes, Rotation rotation) => axes switch
        {
            Axes.MirroredX => new Rotation(rotation.X, -rotation.Y, -rotation.Z, rotation.W),
            Axes.MirroredZ => new Rotation(-rotation.X, -rotation.Y, rotation.Z, rotation.W),
            _ => rotation,
        };

        /// <summary>A heading in radians.</summary>
        public static double MapHeading(this Axes axes, double heading) => axes switch
        {
            Axes.MirroredX => -heading,
            Axes.MirroredZ => Math.PI - heading,
            _ => heading,
        };
    }
}
