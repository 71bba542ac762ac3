#nullable enable
using System;

namespace Wayworld
{
    /// <summary>
    /// Queries and slots for Burst jobs, which can't hold a class or catch an exception. Each call returns a
    /// status, and its outputs are zero after a failure. A list that doesn't fit gives
    /// <see cref="Status.TooSmall"/>, with the count that it needs.
    /// </summary>
    public static unsafe class Jobs
    {
        /// <summary><c>Search.FindPath</c> and <c>Search.Corners</c>. The count is in <paramref name="info"/>.</summary>
        public static Status FindPath(
            SearchHandle search, Vector from, Vector to, Span<Vector> corners, out PathInfo info, Walker walker = default)
        {
            PathInfo result = default;
            var status = Native.ww_job_find_path(search.Serial, &from, &to, &walker, &result, (nuint)sizeof(PathInfo));
            info = result;
            if (status != Status.Ok) return status;
            nuint count = 0;
            fixed (Vector* items = corners)
                status = Native.ww_search_corners(search.Serial, items, (nuint)corners.Length, &count);
            return Fitted(status, count, corners.Length);
        }

        /// <summary>Whether there is a route, without looking for it.</summary>
        public static Status Reach(SearchHandle search, Vector from, Vector to, out Reach reach, Walker walker = default)
        {
            Reach result = default;
            var points = &to;
            nuint count = 1;
            var kind = GoalKind.At;
            var range = 0.0;
            var status = Native.ww_job_reach(
                search.Serial, &from, &points, &count, &kind, &range, &walker, &result, (nuint)sizeof(Reach));
            reach = result;
            return status;
        }

        /// <summary><c>Search.RandomPoint</c>.</summary>
        public static Status RandomPoint(
            SearchHandle search, Vector from, double cost, ulong seed, out Vector point, out bool found, Walker walker = default)
        {
            Vector result = default;
            byte flag = 0;
            var status = Native.ww_job_random_point(search.Serial, &from, &cost, &seed, &walker, &result, &flag);
            point = result;
            found = flag != 0;
            return status;
        }

        /// <summary><c>Search.FlowAt</c>, in a field that was filled before the job.</summary>
        public static Status FlowAt(SearchHandle search, Vector position, out Flow flow, out bool found)
        {
            Flow result = default;
            byte flag = 0;
            var status = Native.ww_job_flow_at(search.Serial, &position, &result, &flag);
            flow = result;
            found = flag != 0;
            return status;
        }

        /// <summary>Where the body stands on the node that <c>World.Snap</c> finds.</summary>
        public static Status Snap(WorldHandle world, Vector position, out Vector point, out bool found, Walker walker = default)
        {
            Place place = default;
            Vector result = default;
            byte flag = 0;
            var status = Native.ww_job_snap(world.Serial, &position, &walker, &place, &flag);
            if (flag != 0) status = Native.ww_job_stance(world.Serial, &place, &walker, &result);
            point = result;
            found = flag != 0 && status == Status.Ok;
            return status;
        }

        /// <summary><c>World.LineOfSightBetween</c>.</summary>
        public static Status LineOfSight(WorldHandle world, Vector from, Vector to, out bool isClear, Walker walker = default)
        {
            byte flag = 0;
            var status = Native.ww_job_line_of_sight(world.Serial, &from, &to, &walker, &flag);
            isClear = flag != 0;
            return status;
        }

        /// <summary><c>World.CastRayBetween</c>.</summary>
        public static Status CastRay(WorldHandle world, Vector from, Vector to, out Ray ray, Walker walker = default)
        {
            Ray result = default;
            var status = Native.ww_job_cast_ray(world.Serial, &from, &to, &walker, &result, (nuint)sizeof(Ray));
            ray = result;
            return status;
        }

        /// <summary><c>World.OccupantsAround</c>.</summary>
        public static Status OccupantsAround(WorldHandle world, Vector center, double range, Span<Nearby> occupants, out int count)
        {
            nuint total = 0;
            Status status;
            fixed (Nearby* items = occupants)
                status = Native.ww_job_occupants_around(
                    world.Serial, &center, &range, items, (nuint)sizeof(Nearby), (nuint)occupants.Length, &total);
            count = (int)total;
            return Fitted(status, total, occupants.Length);
        }

        /// <summary><c>World.Pose</c>.</summary>
        public static Status Pose(WorldHandle world, AgentId agent, double fraction, out Pose pose)
        {
            Pose result = default;
            var status = Native.ww_world_pose(world.Serial, agent, fraction, &result, (nuint)sizeof(Pose));
            pose = result;
            return status;
        }

        /// <summary><c>World.Poses</c>.</summary>
        public static Status Poses(WorldHandle world, double fraction, Span<Pose> poses, out int count)
        {
            nuint total = 0;
            Status status;
            fixed (Pose* items = poses)
                status = Native.ww_world_poses(world.Serial, fraction, items, (nuint)sizeof(Pose), (nuint)poses.Length, &total);
            count = (int)total;
            return Fitted(status, total, poses.Length);
        }

        /// <summary><c>World.SetSlot</c>. Like any change, it waits for the queries that are running.</summary>
        public static Status SetSlot(WorldHandle world, uint slot, Value value) => Native.ww_job_set_slot(world.Serial, &slot, &value);

        /// <summary><c>Reader.Update</c>.</summary>
        public static Status Update(ReaderHandle reader, out bool isNew)
        {
            byte flag = 0;
            var status = Native.ww_reader_update(reader.Serial, &flag);
            isNew = flag != 0;
            return status;
        }

        /// <summary>A slot's bool. A slot of another type gives <see cref="Status.Invalid"/>, as in the other reads.</summary>
        public static Status ReadBool(ReaderHandle reader, uint slot, out bool value)
        {
            var status = Read(reader, slot, SlotType.Bool, out var held);
            value = held.RawBoolean != 0;
            return status;
        }

        /// <summary>A slot's int.</summary>
        public static Status ReadInt(ReaderHandle reader, uint slot, out long value)
        {
            var status = Read(reader, slot, SlotType.Int, out var held);
            value = held.RawInteger;
            return status;
        }

        /// <summary>A slot's float.</summary>
        public static Status ReadFloat(ReaderHandle reader, uint slot, out double value)
        {
            var status = Read(reader, slot, SlotType.Float, out var held);
            value = held.RawNumber;
            return status;
        }

        /// <summary>A slot's vector.</summary>
        public static Status ReadVector(ReaderHandle reader, uint slot, out Vector value)
        {
            var status = Read(reader, slot, SlotType.Vector, out var held);
            value = held.RawVector;
            return status;
        }

        private static Status Read(ReaderHandle reader, uint slot, SlotType type, out Value value)
        {
            Value result = default;
            var status = Native.ww_reader_value(reader.Serial, slot, &result);
            if (status == Status.Ok && result.RawKind != type) status = Status.Invalid;
            value = status == Status.Ok ? result : default;
            return status;
        }

        // An empty span is a null pointer, with which the library only counts and reports success.
        private static Status Fitted(Status status, nuint count, int room) =>
            status == Status.Ok && count > (nuint)room ? Status.TooSmall : status;
    }
}
