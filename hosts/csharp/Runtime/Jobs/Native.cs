#nullable enable
using System.Runtime.InteropServices;

namespace Wayworld
{
    // The exports of hosts/c/src/jobs.rs.
    internal static unsafe partial class Native
    {
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern Status ww_job_find_path(ulong search, Vector* from, Vector* to, Walker* walker, PathInfo* info, nuint size);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern Status ww_job_reach(ulong search, Vector* from, Vector** points, nuint* count, GoalKind* kind, double* range, Walker* walker, Reach* reach, nuint size);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern Status ww_job_random_point(ulong search, Vector* from, double* cost, ulong* seed, Walker* walker, Vector* point, byte* found);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern Status ww_job_flow_at(ulong search, Vector* position, Flow* flow, byte* found);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern Status ww_job_snap(ulong world, Vector* position, Walker* walker, Place* place, byte* found);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern Status ww_job_stance(ulong world, Place* place, Walker* walker, Vector* position);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern Status ww_job_line_of_sight(ulong world, Vector* from, Vector* to, Walker* walker, byte* isClear);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern Status ww_job_cast_ray(ulong world, Vector* from, Vector* to, Walker* walker, Ray* ray, nuint size);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern Status ww_job_occupants_around(ulong world, Vector* center, double* range, Nearby* occupants, nuint itemSize, nuint capacity, nuint* count);
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        internal static extern Status ww_job_set_slot(ulong world, uint* slot, Value* value);
    }
}
