using System;
using System.Globalization;
using System.Linq;
using System.Reflection;

namespace Wayworld.Scenes.Tests
{
    internal static class Program
    {
        /// <summary>Runs each internal method of the test classes whose name has the argument in it.</summary>
        private static int Main(string[] arguments)
        {
            CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
            var tests = new[] { typeof(ColliderTests), typeof(FollowerTests), typeof(JobTests) }
                .SelectMany(type => type.GetMethods(BindingFlags.Static | BindingFlags.NonPublic))
                .Where(method => method.IsAssembly && !method.Name.Contains('<') && arguments.All(method.Name.Contains))
                .ToList();
            var failed = 0;
            foreach (var test in tests)
            {
                try
                {
                    test.Invoke(null, null);
                    That(Library.ObjectCount == 0, "it leaves no object");
                }
                catch (Exception error)
                {
                    Console.WriteLine($"{test.Name} failed: {error.GetBaseException()}");
                    failed++;
                }
            }
            Console.WriteLine($"{tests.Count - failed} of {tests.Count} tests of scenes and jobs passed");
            return failed == 0 && tests.Count > 0 ? 0 : 1;
        }

        internal static void That(bool holds, string claim)
        {
            if (!holds) throw new InvalidOperationException("It is not so that " + claim);
        }

        internal static void Near(Vector actual, Vector expected, double tolerance = 0.05) =>
            That(Distance(actual, expected) <= tolerance, $"{actual} is within {tolerance} of {expected}");

        internal static double Distance(Vector one, Vector other) =>
            Math.Sqrt(Math.Pow(one.X - other.X, 2) + Math.Pow(one.Y - other.Y, 2) + Math.Pow(one.Z - other.Z, 2));

        internal static Vector V(double x, double y, double z) => new Vector(x, y, z);

        /// <summary>A positive yaw turns +Z towards +X, as in Unity.</summary>
        internal static Transform At(Vector position, double yawDegrees = 0, Vector? scale = null) => new Transform
        {
            Position = position,
            Rotation = new Rotation(0, Math.Sin(yawDegrees * Math.PI / 360), 0, Math.Cos(yawDegrees * Math.PI / 360)),
            Scale = scale ?? V(1, 1, 1),
        };
    }
}
