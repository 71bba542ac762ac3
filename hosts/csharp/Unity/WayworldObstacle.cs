using UnityEngine;
using Wayworld.Scenes;

namespace Wayworld.Unity
{
    /// <summary>Something in the way that can move at every frame.</summary>
    [AddComponentMenu("Wayworld/Obstacle")]
    public sealed class WayworldObstacle : WayworldBox, IObstacle
    {
        [Tooltip("It is the upright cylinder inside the box.")]
        public bool cylinder;
        [Tooltip("Characters can stand on it. Each move then bakes the land around it again.")]
        public bool walkable;

        private ObstacleFollower _follower;

        /// <summary>Its id.</summary>
        public ObstacleFollower Follower => _follower ??= new ObstacleFollower(this);

        private protected override Follower Joiner => Follower;

        bool IObstacle.IsCylinder => cylinder;

        bool IObstacle.IsWalkable => walkable;
    }
}
