using UnityEngine;
using Wayworld.Scenes;

namespace Wayworld.Unity
{
    /// <summary>A doorway that can be shut or locked. Put it on an object that stays still, with the leaf as a child.</summary>
    [AddComponentMenu("Wayworld/Door")]
    public sealed class WayworldDoor : WayworldBox, IDoor
    {
        public DoorState state;
        [Tooltip("The keys that pass it while it is locked, a bit each.")]
        public ulong keys;

        private DoorFollower _follower;

        /// <summary>Its id.</summary>
        public DoorFollower Follower => _follower ??= new DoorFollower(this);

        private protected override Follower Joiner => Follower;

        DoorState IDoor.State => state;

        ulong IDoor.Keys => keys;
    }
}
