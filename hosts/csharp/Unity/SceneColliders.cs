using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.SceneManagement;
using Wayworld.Scenes;

namespace Wayworld.Unity
{
    /// <summary>Reads the colliders of the loaded scenes.</summary>
    internal static class SceneColliders
    {
        internal static IEnumerable<(object Owner, Solid Solid)> Read(LayerMask layers, LayerMask unwalkableLayers)
        {
            var colliders = Enumerable.Range(0, SceneManager.sceneCount)
                .Select(SceneManager.GetSceneAt)
                .Where(scene => scene.isLoaded)
                .SelectMany(scene => scene.GetRootGameObjects())
                .SelectMany(root => root.GetComponentsInChildren<Collider>());
            foreach (var collider in colliders)
            {
                var layer = 1 << collider.gameObject.layer;
                if ((layers.value & layer) == 0 || !IsScenery(collider) || SolidOf(collider) is not Solid solid) continue;
                solid.IsWalkable = (unwalkableLayers.value & layer) == 0;
                yield return (collider, solid);
            }
        }

        private static bool IsScenery(Collider collider) =>
            collider.enabled && !collider.isTrigger && collider.gameObject.activeInHierarchy
            && (collider.attachedRigidbody == null || collider.attachedRigidbody.isKinematic)
            && collider.GetComponentInParent<WayworldBehaviour>() == null;

        private static Solid SolidOf(Collider collider)
        {
            var at = collider.transform.ToWayworld();
            return collider switch
            {
                BoxCollider box => Solid.Box(at, box.center.ToWayworld(), box.size.ToWayworld()),
                SphereCollider sphere => Solid.Sphere(at, sphere.center.ToWayworld(), sphere.radius),
                CapsuleCollider capsule => Solid.Capsule(at, capsule.center.ToWayworld(), capsule.radius, capsule.height, capsule.direction),
                MeshCollider mesh when mesh.sharedMesh != null => Solid.Mesh(at, mesh.sharedMesh, () => Read(mesh.sharedMesh), mesh.convex),
                TerrainCollider terrain when terrain.terrainData != null => Solid.Terrain(at.Position, terrain.terrainData, () => Read(terrain.terrainData)),
                _ => null,
            };
        }

        private static (float[] Positions, int[] Indices) Read(Mesh mesh)
        {
            // Unity's own error would not say what to do.
            if (!mesh.isReadable)
                throw new InvalidOperationException($"The mesh '{mesh.name}' is left out. Turn on Read/Write in its import settings.");
            var vertices = mesh.vertices;
            var positions = new float[3 * vertices.Length];
            for (var at = 0; at < vertices.Length; at++)
                (positions[3 * at], positions[3 * at + 1], positions[3 * at + 2]) = (vertices[at].x, vertices[at].y, vertices[at].z);
            return (positions, mesh.triangles);
        }

        private static TerrainSamples Read(TerrainData terrain) => new TerrainSamples(
            terrain.GetHeights(0, 0, terrain.heightmapResolution, terrain.heightmapResolution),
            terrain.GetHoles(0, 0, terrain.holesResolution, terrain.holesResolution),
            terrain.heightmapScale.ToWayworld());
    }
}
