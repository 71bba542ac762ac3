using System;
using System.Linq;
using System.Reflection;
using static Wayworld.Tests.Program;

namespace Wayworld.Tests
{
    /// <summary>Settings, scenes, steering and the other ways to move.</summary>
    internal static class Moves
    {
        internal static void NewSettingsAreTheDefaults()
        {
            var kinds = typeof(World).Assembly.GetExportedTypes().Where(kind => kind.GetProperty("Default") != null).ToArray();
            That(kinds.Length > 15, "every kind of settings is found");
            foreach (var kind in kinds)
            {
                var members = kind.GetProperties(BindingFlags.Public | BindingFlags.Instance);
                var defaults = kind.GetProperty("Default")!.GetValue(null);
                foreach (var assigned in members.Prepend(null))
                {
                    var made = Activator.CreateInstance(kind);
                    assigned?.SetValue(made, assigned.GetValue(defaults));
                    foreach (var member in members)
                        That(Equals(member.GetValue(made), member.GetValue(defaults)), $"a new {kind.Name} has the default {member.Name}");
                }
            }
            using var world = Loaded(Level.FromRows("..."));
            That(world.Info().Lattice == Lattice.Square && world.Regions().Length > 0, "the library takes new settings");
            That(world.DoorState(world.AddDoor(At(1, 0), new Door())) == DoorState.Open, "it takes an untouched one");
        }

        internal static void TheGameDrivesAnAgentOverAScene()
        {
            var scene = Level.Scene();
            using (var floor = Part.Heights(2, new float[4], 8)) scene.AddPart(floor, default);
            using (var pillar = Part.Capsule(1, 6)) scene.AddPart(pillar, new Vector(4, 1, 4));
            using var world = Loaded(scene);
            var body = new Vector(1, 0, 4);
            var agent = world.SpawnAgent(body, new Agent { Movement = Movement.Driven, Speed = 3 });
            world.GoTo(agent, new Vector(7, 0, 4));
            var swerve = 0.0;
            for (var tick = 0; tick < 100; tick++)
            {
                world.Tick();
                var velocity = world.Velocity(agent);
                body = new Vector(body.X + velocity.X / 20, 0, body.Z + velocity.Z / 20);
                world.SetPosition(agent, body);
                swerve = Math.Max(swerve, Math.Abs(body.Z - 4));
            }
            That(Math.Abs(body.X - 7) < 0.1 && swerve > 1.2, "it goes round the pillar");

            var other = world.SpawnAgent(new Vector(7, 0, 7));
            world.OrderGroup(new[] { other }, new Vector(1, 0, 7), new GroupOrder { Formation = Formation.Wedge });
            That(Await(world, EventKind.Arrived).Agent == other, "a group arrives");
        }

        internal static void BodiesJump()
        {
            using var level = Level.FromRows("..~~..");
            using var builder = new Builder(level, new WorldSettings { AllLoaded = true });
            builder.AddBody("goat", level.Body().WithJump(2));
            using var world = builder.Build();
            world.Go(world.Spawn(Agent.At(At(0, 0))), At(5, 0));
            var jump = Await(world, EventKind.Jumped);
            That(jump.From == At(1, 0) && jump.Place == At(4, 0), "it jumps the water");
        }
    }
}
