using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Threading.Tasks;
using static Wayworld.Scenes.Tests.Program;

namespace Wayworld.Scenes.Tests
{
    internal static class JobTests
    {
        private const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance | BindingFlags.DeclaredOnly;

        private static World Yard()
        {
            using var level = Level.FromRows("...#...\n.......\n...#...");
            using var builder = new Builder(level, WorldSettings.Default.WithAllLoaded(true));
            uint slot = 1024;
            foreach (var type in new[] { SlotType.Bool, SlotType.Int, SlotType.Float, SlotType.Vector }) builder.AddSlot(slot, $"game.slot{slot++}", type);
            var world = builder.Build();
            world.AddDoor(new Place(3, 0, 1), Door.Needs(4));
            return world;
        }

        private static void Ok(Status status) => That(status == Status.Ok, $"a call succeeds, but {status}");

        internal static void QueriesOnManyThreadsAgreeWithTheClasses()
        {
            using var world = Yard();
            var handle = new WorldHandle(world);
            Parallel.For(0, 64, seed =>
            {
                var random = new Random(seed);
                Vector Anywhere() => V(random.NextDouble() * 3 + 4 * random.Next(2), 0, random.NextDouble() * 3);
                var (from, to, walker) = (Anywhere(), Anywhere(), new Walker { Keys = (ulong)(seed % 2 * 4) });
                using Search search = new Search(world), oracle = new Search(world);
                var (job, corners) = (new SearchHandle(search), new Vector[16]);

                Ok(Jobs.FindPath(job, from, to, corners, out var path, walker));
                That(path.Equals(oracle.FindPath(from, to, walker)) && corners.Take((int)path.CornerCount).SequenceEqual(oracle.Corners()), "paths agree");
                Ok(Jobs.Reach(job, from, to, out var reach, walker));
                That(reach.Equals(oracle.ReachPoints(from, new[] { to }, walker: walker)), "reaches agree");
                Ok(Jobs.RandomPoint(job, from, 5, (ulong)seed, out var point, out var found, walker));
                That((found ? point : null as Vector?) == oracle.RandomPoint(from, 5, (ulong)seed, walker), "random points agree");
                search.FlowFieldToPoints(new[] { to }, 20, walker: walker);
                Ok(Jobs.FlowAt(job, from, out var flow, out found));
                That(Equals(found ? flow : null, search.FlowAt(from)), "flows agree");
                Ok(Jobs.Snap(handle, from, out point, out found, walker));
                That(world.Snap(from, walker) is Place place ? found && point == world.Stance(place, walker) : !found, "snaps agree");
                Ok(Jobs.LineOfSight(handle, from, to, out var isClear, walker));
                That(isClear == world.LineOfSightBetween(from, to, walker), "lines of sight agree");
                Ok(Jobs.CastRay(handle, from, to, out var ray, walker));
                That(ray.Equals(world.CastRayBetween(from, to, walker)), "rays agree");
            });
        }

        internal static void ListsSlotsAndStaleHandlesGiveStatuses()
        {
            using var world = Yard();
            using var reader = new Reader(world);
            using var search = new Search(world);
            var (handle, slots) = (new WorldHandle(world), new ReaderHandle(reader));
            var agent = world.SpawnAt(V(0.5, 0, 0.5));
            world.SpawnAt(V(1.5, 0, 0.5));
            uint slot = 1024;
            foreach (var value in new Value[] { true, 7, 1.5, V(1, 2, 3) }) Ok(Jobs.SetSlot(handle, slot++, value));
            world.Tick();

            Ok(Jobs.Update(slots, out var isNew));
            Ok(Jobs.ReadBool(slots, 1024, out var flag));
            Ok(Jobs.ReadInt(slots, 1025, out var whole));
            Ok(Jobs.ReadFloat(slots, 1026, out var number));
            Ok(Jobs.ReadVector(slots, 1027, out var vector));
            That((isNew, flag, whole, number, vector) == (true, true, 7, 1.5, V(1, 2, 3)), "slots come back");
            That(Jobs.ReadFloat(slots, 1025, out number) == Status.Invalid && number == 0, "an int is no float");

            foreach (var room in new[] { 0, 1, 2 })
            {
                var expected = room < 2 ? Status.TooSmall : Status.Ok;
                var (poses, near) = (new Pose[room], new Nearby[room]);
                That(Jobs.Poses(handle, 1, poses, out var count) == expected && count == 2, "poses are counted");
                That(Jobs.OccupantsAround(handle, V(0.5, 0, 0.5), 3, near, out count) == expected && count == 2, "occupants are counted");
                That(Jobs.FindPath(new SearchHandle(search), V(0.5, 0, 1), V(2, 0, 1), new Vector[room], out var path) == expected && path.CornerCount == 2, "corners are counted");
                That(room < 2 || poses[1].Position.X == 1.5 && near[0].Occupant.Id == agent.Bits, "the lists are filled");
            }
            Ok(Jobs.Pose(handle, agent, 1, out var pose));
            That(pose.Position == V(0.5, 0, 0.5), "a pose comes back");
            world.Dispose();
            That(Jobs.Snap(handle, default, out _, out var found) == Status.Stale && !found, "the handle is stale");
        }

        /// <summary>Burst can't run here, so this holds the compiled calls to the rules in its manual.</summary>
        internal static void TheCallsKeepToWhatBurstCompiles()
        {
            var seen = new HashSet<MethodBase>();
            var pending = new Stack<MethodBase>(typeof(Jobs).GetMethods(Declared));
            foreach (var parameter in pending.SelectMany(method => method.GetParameters())) That(IsBlittable(parameter.ParameterType), $"{parameter} is blittable");
            while (pending.TryPop(out var method))
            {
                if (!seen.Add(method) || method.DeclaringType!.Name is "Span`1" or "UIntPtr") continue;
                That(method.DeclaringType.Assembly == typeof(Jobs).Assembly && method.DeclaringType.TypeInitializer == null, $"{method} needs no managed state");
                if (method.GetMethodBody() is MethodBody body)
                    foreach (var called in Callees(method, body)) pending.Push(called);
                else
                    That(method.GetParameters().All(parameter => CanBeImported(parameter.ParameterType)), $"{method} takes no struct by value");
            }
            That(seen.Count(method => method.Name.StartsWith("ww_", StringComparison.Ordinal)) >= 15, "the imports were reached");
        }

        private static bool IsBlittable(Type type) =>
            type.IsByRef ? type.GetElementType() == typeof(bool) || IsBlittable(type.GetElementType()!)
            : type.Name == "Span`1" ? IsBlittable(type.GenericTypeArguments[0])
            : type.IsPrimitive ? type != typeof(bool) && type != typeof(char)
            : type.IsValueType && type.GetFields(Declared).All(field => field.IsStatic || IsBlittable(field.FieldType));

        private static bool CanBeImported(Type type) =>
            type.IsPointer || type.IsPrimitive && IsBlittable(type)
            || type.GetFields(Declared).Where(field => !field.IsStatic).Select(field => field.FieldType).SequenceEqual(new[] { typeof(ulong) });

        private static IEnumerable<MethodBase> Callees(MethodBase method, MethodBody body)
        {
            var codes = typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => code.Value);
            var forbidden = new[] { OpCodes.Newobj, OpCodes.Newarr, OpCodes.Box, OpCodes.Throw, OpCodes.Ldstr, OpCodes.Ldsfld, OpCodes.Callvirt, OpCodes.Switch };
            var bytes = body.GetILAsByteArray()!;
            for (var at = 0; at < bytes.Length;)
            {
                var code = codes[bytes[at] == 0xfe ? (short)(0xfe00 | bytes[at + 1]) : bytes[at]];
                That(!forbidden.Contains(code), $"{method} has no {code}");
                at += code.Size;
                if (code == OpCodes.Call) yield return method.Module.ResolveMethod(BitConverter.ToInt32(bytes, at))!;
                at += code.OperandType switch
                {
                    OperandType.InlineNone => 0,
                    OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
                    OperandType.InlineVar => 2,
                    OperandType.InlineI8 or OperandType.InlineR => 8,
                    _ => 4,
                };
            }
        }
    }
}
