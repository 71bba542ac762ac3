#nullable enable
namespace Wayworld
{
    /// <summary>A world, for <see cref="Jobs"/>. It is stale once the world has been disposed of or collected.</summary>
    public readonly struct WorldHandle
    {
        internal readonly ulong Serial;

        /// <summary>Names a world without owning it.</summary>
        public WorldHandle(World world) => Serial = world.Serial;
    }

    /// <summary>A search, for <see cref="Jobs"/>. It holds the last path, so each thread needs its own.</summary>
    public readonly struct SearchHandle
    {
        internal readonly ulong Serial;

        /// <summary>Names a search without owning it.</summary>
        public SearchHandle(Search search) => Serial = search.Serial;
    }

    /// <summary>A reader, for <see cref="Jobs"/>. Any number of threads may read through one.</summary>
    public readonly struct ReaderHandle
    {
        internal readonly ulong Serial;

        /// <summary>Names a reader without owning it.</summary>
        public ReaderHandle(Reader reader) => Serial = reader.Serial;
    }
}
