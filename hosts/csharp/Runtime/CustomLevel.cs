#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Wayworld
{
    /// <summary>
    /// Writes the spans, in any order, of the 16 by 16 voxel columns whose least is 16 times
    /// <paramref name="x"/> and <paramref name="z"/>, and returns how many there are. If that is more
    /// than fit, it is called again with room for them. Several of Wayworld's threads may call it at once.
    /// It must always give the same spans, and not call Wayworld. If it throws, the read fails.
    /// </summary>
    public delegate int PatchReader(int x, int z, Span<ColumnSpan> spans);

    public unsafe partial class Level
    {
        /// <summary>A level that is read from the game's own storage or generator, as it is needed.</summary>
        public static Level Custom(PatchReader read, TerrainSettings settings = default, Palette? palette = null)
        {
            var context = GCHandle.ToIntPtr(GCHandle.Alloc(read ?? throw new ArgumentNullException(nameof(read))));
            var given = settings.OrDefault();
            ulong result;
            Calls.Check(Native.ww_level_custom(Address(PatchCallbacks.Read), Address(PatchCallbacks.Release),
                (nuint)(void*)context, &given, palette?.Serial ?? 0, &result));
            GC.KeepAlive(palette);
            return new Level(result);
        }

        private static nuint Address<T>(T callback) where T : Delegate =>
            (nuint)(void*)Marshal.GetFunctionPointerForDelegate(callback);
    }

    /// <summary>IL2CPP lets native code call only static methods, so the reader travels as their context.</summary>
    internal static unsafe class PatchCallbacks
    {
        internal static readonly ReadPatch Read = OnRead;
        internal static readonly ReleaseContext Release = OnRelease;

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        internal delegate int ReadPatch(IntPtr context, int x, int z, ColumnSpan* spans, uint capacity);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        internal delegate void ReleaseContext(IntPtr context);

        [MonoPInvokeCallback(typeof(ReadPatch))]
        private static int OnRead(IntPtr context, int x, int z, ColumnSpan* spans, uint capacity)
        {
            try
            {
                return ((PatchReader)GCHandle.FromIntPtr(context).Target)(x, z, new Span<ColumnSpan>(spans, (int)capacity));
            }
            catch (Exception error)
            {
                // An exception that crossed native frames would end the process.
                Console.Error.WriteLine($"A level's PatchReader has failed: {error}");
                return -1;
            }
        }

        [MonoPInvokeCallback(typeof(ReleaseContext))]
        private static void OnRelease(IntPtr context) => GCHandle.FromIntPtr(context).Free();

        /// <summary>Ahead-of-time compilers know this attribute by its name alone.</summary>
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) => Type = type;

            public Type Type { get; }
        }
    }
}
