using System.Collections.Generic;
using UnityEngine;
using Wayworld.Scenes;

namespace Wayworld.Unity
{
    /// <summary>An agent, a door or an obstacle. It is in the world while it is enabled, and colliders on or under it are not baked.</summary>
    public abstract class WayworldBehaviour : MonoBehaviour
    {
        /// <summary>For a surface that starts after them.</summary>
        internal static readonly HashSet<Follower> Enabled = new HashSet<Follower>();

        private protected abstract Follower Joiner { get; }

        /// <summary>Joins the running surface, if there is one.</summary>
        protected void OnEnable()
        {
            Enabled.Add(Joiner);
            if (WayworldSurface.Current != null) WayworldSurface.Current.Surface.Add(Joiner);
        }

        /// <summary>Leaves the world.</summary>
        protected void OnDisable()
        {
            Enabled.Remove(Joiner);
            Joiner.Surface?.Remove(Joiner);
        }
    }
}
