using UnityEngine;

namespace Wayworld.Unity
{
    /// <summary>Unity's types as Wayworld's, and back. The numbers stay as they are.</summary>
    public static class Conversions
    {
        /// <summary>A point or a direction.</summary>
        public static Vector ToWayworld(this Vector3 vector) => new Vector(vector.x, vector.y, vector.z);

        /// <summary>A rotation.</summary>
        public static Rotation ToWayworld(this Quaternion rotation) => new Rotation(rotation.x, rotation.y, rotation.z, rotation.w);

        /// <summary>A transform in world space.</summary>
        public static Transform ToWayworld(this UnityEngine.Transform transform) => new Transform
        {
            Position = transform.position.ToWayworld(),
            Rotation = transform.rotation.ToWayworld(),
            // All zeros would mean no scaling.
            Scale = transform.lossyScale.ToWayworld() is var scale && scale != default ? scale : new Vector(1e-30, 1e-30, 1e-30),
        };

        /// <summary>A point or a direction.</summary>
        public static Vector3 ToUnity(this Vector vector) => new Vector3((float)vector.X, (float)vector.Y, (float)vector.Z);

        /// <summary>A rotation.</summary>
        public static Quaternion ToUnity(this Rotation rotation) =>
            new Quaternion((float)rotation.X, (float)rotation.Y, (float)rotation.Z, (float)rotation.W);
    }
}
