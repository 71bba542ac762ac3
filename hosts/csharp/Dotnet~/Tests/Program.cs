using System;
using System.Globalization;

namespace Wayworld.Tests
{
    internal static class Program
    {
        private static void Main(string[] arguments)
        {
            CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
            switch (arguments[0])
            {
                case "scenario":
                    new Scenario(uint.Parse(arguments[1], CultureInfo.InvariantCulture)).Run(arguments[2] == "backwards");
                    break;
                case "bench":
                    Bench.Run();
                    break;
                default:
                    foreach (var test in new Action[]
                    {
                        Wrapper.ErrorsAreExceptions, Wrapper.ListsFillEveryKindOfBuffer, Wrapper.ValuesSurvive,
                        Wrapper.ObstaclesComeMoveAndGo,
                        Wrapper.SavesOpenOnPatchedLevels, Wrapper.ForgottenObjectsAreFreed, Wrapper.LeftHandedCamerasSeeTheSame,
                        () => Wrapper.PacksComeFromTheHost(arguments[1]), Frames.MakeNoGarbage,
                        Moves.NewSettingsAreTheDefaults, Moves.TheGameDrivesAnAgentOverAScene, Moves.BodiesJump,
                        Parts.PickersPickAsInRust, Parts.GamesCullAndStreamTheirOwnChunks, Parts.WorldsAreBakedFromDelegates,
                        Parts.QuestionsAreAnswered, Parts.RunsAreRecordedAndLoadedByTickets,
                    })
                    {
                        test();
                        That(Library.ObjectCount == 0, $"{test.Method.Name} leaves no object");
                    }
                    Console.WriteLine("The C# tests passed");
                    break;
            }
        }

        internal static void That(bool holds, string claim)
        {
            if (!holds) throw new InvalidOperationException("It is not so that " + claim);
        }

        internal static string Fails(Status status, Action call)
        {
            try
            {
                call();
            }
            catch (WayworldException error) when (error.Status == status)
            {
                return error.Message;
            }
            throw new InvalidOperationException($"A call did not fail with {status}");
        }

        /// <summary>It disposes of the level.</summary>
        internal static World Loaded(Level level)
        {
            using (level)
            using (var builder = new Builder(level, new WorldSettings { AllLoaded = true }))
                return builder.Build();
        }

        /// <summary>Ticks until an event of this kind.</summary>
        internal static Event Await(World world, EventKind kind)
        {
            for (var tick = 0; tick < 600; tick++)
            {
                world.Tick();
                foreach (var happened in world.Events())
                    if (happened.Kind == kind) return happened;
            }
            throw new InvalidOperationException($"There was no event of the kind {kind}");
        }

        internal static Place At(int x, int z) => new Place(x, 0, z);
    }
}
