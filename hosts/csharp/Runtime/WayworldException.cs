#nullable enable
using System;

namespace Wayworld
{
    /// <summary>A call has failed. The message names the place and the cause.</summary>
    public sealed class WayworldException : Exception
    {
        internal WayworldException(Status status, string message) : base(message) => Status = status;

        /// <summary>What sort of thing went wrong.</summary>
        public Status Status { get; }
    }
}
