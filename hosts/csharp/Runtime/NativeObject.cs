#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Wayworld
{
    /// <summary>
    /// An object in the native library. Dispose of each, in any order. Using one afterwards throws a
    /// <see cref="WayworldException"/> with <see cref="Status.Stale"/>.
    /// </summary>
    public abstract class NativeObject : SafeHandle
    {
        private protected NativeObject() : base(IntPtr.Zero, ownsHandle: true) { }

        /// <inheritdoc/>
        public override bool IsInvalid => Serial == 0;

        /// <summary>It has 64 bits even where a pointer has 32, and the library checks it.</summary>
        internal ulong Serial { get; private protected set; }

        /// <summary>What it was made from, which must not be finalised while this is in use.</summary>
        private protected NativeObject? Parent { get; set; }

        /// <inheritdoc/>
        protected override bool ReleaseHandle() => Destroy() == Status.Ok;

        private protected abstract Status Destroy();
    }

    /// <summary>The native library as a whole.</summary>
    public static unsafe class Library
    {
        /// <summary>Its release, such as "0.1.0".</summary>
        public static string Version => Calls.Text(Native.ww_version());

        /// <summary>How many objects have been made and not disposed of, for finding leaks.</summary>
        public static int ObjectCount => (int)Native.ww_object_count();
    }

    internal static partial class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "wayworld_c";
#endif
    }
}
