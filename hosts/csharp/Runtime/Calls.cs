#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Wayworld
{
    /// <summary>What the generated methods share.</summary>
    internal static unsafe class Calls
    {
        internal static readonly UTF8Encoding Strict = new UTF8Encoding(false, throwOnInvalidBytes: true);

        internal static void Check(Status status)
        {
            if (status != Status.Ok) throw Failure(status);
        }

        private static WayworldException Failure(Status status) =>
            new WayworldException(status, Text(Native.ww_last_error()));

        /// <summary>Some builds of Mono can't pin or index a read-only span in the usual way.</summary>
        internal static ref T First<T>(ReadOnlySpan<T> items) => ref MemoryMarshal.GetReference(items);

        internal static byte Byte(bool value) => value ? (byte)1 : (byte)0;

        internal static string Text(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text);

        /// <summary>The count includes the terminator.</summary>
        internal static string Text(byte[] bytes, nuint count) => Strict.GetString(bytes, 0, (int)count - 1);

        /// <summary>Several texts, each with its terminator.</summary>
        internal static string[] Texts(byte[] bytes, nuint count) =>
            count == 0 ? Array.Empty<string>() : Text(bytes, count).Split('\0');

        internal static ulong[] Serials(NativeObject[] objects) => Array.ConvertAll(objects, each => each?.Serial ?? 0);

        internal static byte[]? Utf8(string? text) => text == null ? null : Strict.GetBytes(Whole(text) + "\0");

        /// <summary>C would cut a text short at a NUL.</summary>
        internal static string Whole(string text) => text.AsSpan().IndexOf('\0') < 0
            ? text
            : throw new WayworldException(Status.Invalid, "a text can't hold the character NUL");

        /// <summary>Whether the call must be made again, with the larger buffer.</summary>
        internal static bool Grow<T>(Status status, ref T[] buffer, nuint count)
        {
            if (status != Status.TooSmall) Check(status);
            if (count <= (nuint)buffer.Length) return false;
            buffer = new T[Math.Max(checked((int)count), 2 * buffer.Length)];
            return true;
        }

        internal static T[] Trim<T>(T[] buffer, nuint count)
        {
            Array.Resize(ref buffer, (int)count);
            return buffer;
        }

        internal static byte[] TakeBytes(ulong bytes)
        {
            var buffer = Array.Empty<byte>();
            TakeBytes(bytes, ref buffer);
            return buffer;
        }

        internal static Span<byte> TakeBytes(ulong bytes, ref byte[] buffer)
        {
            try
            {
                nuint count;
                Status status;
                do
                {
                    fixed (byte* items = buffer)
                        status = Native.ww_bytes_read(bytes, items, (nuint)buffer.Length, &count);
                }
                while (Grow(status, ref buffer, count));
                return new Span<byte>(buffer, 0, (int)count);
            }
            finally
            {
                Check(Native.ww_bytes_destroy(bytes));
            }
        }

        internal static RawGoal* Point(RawGoal* goal, Place* places)
        {
            goal->Places = places;
            return goal;
        }

        internal static RawRequest* Point(RawRequest* request, Place* places)
        {
            request->Goal.Places = places;
            return request;
        }
    }
}
