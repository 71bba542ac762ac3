using UnityEngine;
using UnityEngine.Events;
using Wayworld.Scenes;

namespace Wayworld.Unity
{
    /// <summary>A character that finds its way and steers round others. Setting its transform's position teleports it.</summary>
    [AddComponentMenu("Wayworld/Agent"), DisallowMultipleComponent]
    public sealed class WayworldAgent : WayworldBehaviour, IAgent
    {
        [Tooltip("The number of its body among the surface's.")]
        public int body;
        [Tooltip("In metres a second. Lowering it to 0 halts the agent, which keeps its goal.")]
        public float speed = 1.4f;
        [Tooltip("In metres a second squared, or 0 for the default. It is read when the agent is enabled.")]
        public float acceleration;
        [Tooltip("In degrees a second, or 0 for the default. It is read when the agent is enabled.")]
        public float turnRate;
        [Tooltip("How far the transform is above the feet.")]
        public float baseOffset;
        [Tooltip("The keys that it holds, a bit each.")]
        public ulong keys;
        [Tooltip("Your script moves it by its Velocity, as with a CharacterController. It is read when the agent is enabled.")]
        public bool driven;
        public UnityEvent arrived = new UnityEvent();
        public UnityEvent stuck = new UnityEvent();

        private AgentFollower _follower;

        /// <summary>Its id, status and destination.</summary>
        public AgentFollower Follower => _follower ??= new AgentFollower(this);

        /// <summary>Its velocity, or for a driven one the velocity that it wants.</summary>
        public Vector3 Velocity => Follower.Velocity.ToUnity();

        private protected override Follower Joiner => Follower;

        Vector IAgent.Position => transform.position.ToWayworld();

        AgentOptions IAgent.Options => new AgentOptions
        {
            Body = body,
            Speed = speed,
            Acceleration = acceleration,
            TurnRate = turnRate * Mathf.Deg2Rad,
            BaseOffset = baseOffset,
            Keys = keys,
            IsDriven = driven,
        };

        /// <summary>Sends it to a point. With <paramref name="closest"/>, it goes as near as it can, as for a click.</summary>
        public void Go(Vector3 destination, bool closest = false) => Follower.Go(destination.ToWayworld(), closest);

        /// <summary>Has it stand, and step aside for others.</summary>
        public void Stop() => Follower.Stop();

        void IAgent.Place(Vector position, double? heading) => transform.SetPositionAndRotation(
            position.ToUnity(), heading is double radians ? Quaternion.Euler(0, (float)radians * Mathf.Rad2Deg, 0) : transform.rotation);

        void IAgent.Notify(Event happened)
        {
            if (happened.Kind == EventKind.Arrived) arrived.Invoke();
            if (happened.Kind == EventKind.Stuck) stuck.Invoke();
        }
    }
}
