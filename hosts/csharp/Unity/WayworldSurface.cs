using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEngine;
using UnityEngine.SceneManagement;
using Wayworld.Scenes;

namespace Wayworld.Unity
{
    /// <summary>The size and reach of a character, in metres.</summary>
    [Serializable]
    public sealed class BodySettings
    {
        public float height = 1.8f;
        public float radius = 0.3f;
        [Tooltip("The most that a step may rise.")]
        public float climb = 0.45f;
        [Tooltip("The most that a step may fall.")]
        public float drop = 1;
        [Tooltip("The steepest floor, in degrees.")]
        public float slope = 45;
        [Tooltip("The widest gap that it jumps.")]
        public float jump;
        [Tooltip("The highest ledge that it jumps on to.")]
        public float jumpHeight;

        internal Body ToBody() => Body.Default.WithHeight(height).WithRadius(radius).WithClimb(climb).WithDrop(drop).WithSlope(slope)
            .WithJump(jump).WithJumpHeight(jumpHeight);
    }

    /// <summary>Bakes the loaded scenes' colliders, and runs the world. It starts before other scripts, and pauses while disabled.</summary>
    [AddComponentMenu("Wayworld/Surface"), DefaultExecutionOrder(-100), DisallowMultipleComponent]
    public sealed class WayworldSurface : MonoBehaviour
    {
        [Tooltip("Colliders on these layers are baked.")]
        public LayerMask layers = ~0;
        [Tooltip("Colliders on these layers are in the way, but nobody stands on them.")]
        public LayerMask unwalkableLayers;
        [Tooltip("Up to 8. An agent names one by its number.")]
        public BodySettings[] bodies = { new BodySettings() };
        [Tooltip("The distance between nodes.")]
        public float cell = 0.2f;
        [Tooltip("Land is kept loaded around this, such as the player, or else around the surface. Agents load what they need.")]
        public UnityEngine.Transform focus;
        public uint loadRadius = 100;
        [Tooltip("A baked pack's folder in StreamingAssets, to use in place of colliders.")]
        public string pack = "";
        [Tooltip("The axis that Unity negated to import the model that the pack was baked from.")]
        public Axes packAxes;
        [Tooltip("A save opens only on a level with its id. If this is empty, the id is the scene's name.")]
        public string levelId = "";

        private bool _haveScenesChanged;

        /// <summary>The surface that has started, if any.</summary>
        public static WayworldSurface Current { get; private set; }

        /// <summary>Set in an Awake, it makes the world in place of <c>Build</c>. It can add slots or props, or restore a save.</summary>
        public Func<Builder, World> StartWorld { get; set; }

        /// <summary>Its world, events and axes, from its Start on.</summary>
        public Surface Surface { get; private set; }

        /// <summary>Bakes the colliders that have come, gone or moved. Loading and unloading a scene does this by itself.</summary>
        /// <param name="editedAssets">Each Mesh and TerrainData whose contents have changed.</param>
        public void Collect(params UnityEngine.Object[] editedAssets)
        {
            if (Surface != null && string.IsNullOrEmpty(pack))
                Surface.SetColliders(SceneColliders.Read(layers, unwalkableLayers), editedAssets.ToArray<object>());
        }

        /// <summary>Looks for a path through loaded land, and replaces the list with its corners.</summary>
        public Outcome FindPath(Vector3 from, Vector3 to, List<Vector3> corners, int body = 0, ulong keys = 0)
        {
            corners.Clear();
            if (Surface == null) return Outcome.NotLoaded;
            var outcome = Surface.FindPath(from.ToWayworld(), to.ToWayworld(), out var found, body, keys);
            foreach (var corner in found) corners.Add(corner.ToUnity());
            return outcome;
        }

        private Vector FocusPosition => (focus != null ? focus : transform).position.ToWayworld();

        private void Start()
        {
            if (Current != null) throw new InvalidOperationException($"Only one surface can run at a time, and '{Current.name}' is running.");
            var options = new SurfaceOptions
            {
                Pack = string.IsNullOrEmpty(pack) ? null : Path.Combine(Application.streamingAssetsPath, pack),
                PackAxes = packAxes,
                LevelId = string.IsNullOrEmpty(levelId) ? gameObject.scene.name : levelId,
                Cell = (double)(decimal)cell, // 0.2, not the float nearest to it.
                Bodies = bodies.Select(body => body.ToBody()).ToList(),
                LoadRadius = loadRadius,
                Start = StartWorld,
            };
            Surface = new Surface(options, Report) { Focus = FocusPosition };
            Current = this;
            SceneManager.sceneLoaded += OnSceneLoaded;
            SceneManager.sceneUnloaded += OnSceneUnloaded;
            foreach (var follower in WayworldBehaviour.Enabled) Surface.Add(follower);
            Collect();
            Surface.Load();
        }

        private void Update()
        {
            if (Surface == null) return;
            if (_haveScenesChanged) Collect();
            _haveScenesChanged = false;
            Surface.Focus = FocusPosition;
            Surface.Update(Time.deltaTime);
        }

        private void OnDestroy()
        {
            if (Surface == null) return;
            SceneManager.sceneLoaded -= OnSceneLoaded;
            SceneManager.sceneUnloaded -= OnSceneUnloaded;
            Surface.Dispose();
            (Surface, Current) = (null, null);
        }

        private void OnSceneLoaded(Scene scene, LoadSceneMode mode) => _haveScenesChanged = true;

        private void OnSceneUnloaded(Scene scene) => _haveScenesChanged = true;

        private void Report(object owner, Exception error) => Debug.LogException(error, owner is UnityEngine.Object culprit ? culprit : this);
    }
}
