#nullable enable
namespace Wayworld.Scenes
{
    /// <summary>Keeps something in a world in step with an object of the game's. It reads that object before each tick.</summary>
    public abstract class Follower
    {
        private string? _lastError;

        private protected Follower(object owner) => Owner = owner;

        /// <summary>The surface that it has been added to, if any.</summary>
        public Surface? Surface { get; internal set; }

        internal object Owner { get; }

        /// <summary>Tries again at every tick, but reports the same failure only once.</summary>
        internal void Sync(Surface surface)
        {
            try
            {
                Follow(surface);
                _lastError = null;
            }
            catch (WayworldException error)
            {
                if (error.Message != _lastError) surface.Report(Owner, error);
                _lastError = error.Message;
            }
        }

        /// <summary>Takes it out of the world, if it is there. The game may have done so already, by its id.</summary>
        internal void Leave(Surface surface)
        {
            try
            {
                Remove(surface);
            }
            catch (WayworldException error) when (error.Status == Status.Stale)
            {
            }
        }

        private protected abstract void Follow(Surface surface);

        /// <summary>Forgets the id first, so that the follower can join again after a failure.</summary>
        private protected abstract void Remove(Surface surface);
    }

    /// <summary>An object of the game's that fills a box.</summary>
    public interface IBox
    {
        /// <summary>Where the object is.</summary>
        Transform Placement { get; }

        /// <summary>The middle of the box, in the object's own coordinates.</summary>
        Vector Center { get; }

        /// <summary>The sides of the box, in the object's own coordinates.</summary>
        Vector Size { get; }
    }
}
