using UnityEngine;
using Wayworld.Scenes;

namespace Wayworld.Unity
{
    /// <summary>A door or an obstacle: a box that follows its transform.</summary>
    public abstract class WayworldBox : WayworldBehaviour, IBox
    {
        [Tooltip("In the object's own coordinates. The default box fits Unity's cube.")]
        public Vector3 center;
        public Vector3 size = new Vector3(1, 1, 1);

        Transform IBox.Placement => transform.ToWayworld();

        Vector IBox.Center => center.ToWayworld();

        Vector IBox.Size => size.ToWayworld();

        /// <summary>Shows the box in the editor.</summary>
        protected void OnDrawGizmosSelected()
        {
            Gizmos.matrix = transform.localToWorldMatrix;
            Gizmos.DrawWireCube(center, size);
        }
    }
}
