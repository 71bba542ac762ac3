#nullable enable
using System;
using System.Collections.Generic;

namespace Wayworld.Scenes
{
    /// <summary>How a <see cref="Surface"/> makes its world. The defaults suit a human in metres.</summary>
    public sealed class SurfaceOptions
    {
        /// <summary>The folder of a baked pack, or null to start empty and bake colliders.</summary>
        public string? Pack { get; set; }

        /// <summary>How the engine's coordinates relate to the pack's. Colliders need no mapping.</summary>
        public Axes PackAxes { get; set; }

        /// <summary>The id by which saves tell this scene's colliders from another's. A pack has its own.</summary>
        public string? LevelId { get; set; }

        /// <summary>The distance between nodes, or 0 for the default. A pack has its own.</summary>
        public double Cell { get; set; }

        /// <summary>Up to 8 bodies to bake for, or none for a human. A pack has its own.</summary>
        public IReadOnlyList<Body> Bodies { get; set; } = Array.Empty<Body>();

        /// <summary>Land this near to the focus is kept loaded, besides what agents need.</summary>
        public uint LoadRadius { get; set; } = 100;

        /// <summary>The world's other settings.</summary>
        public WorldSettings World { get; set; } = WorldSettings.Default;

        /// <summary>Makes the world, in place of <c>Build</c>. It can first add slots or props, or restore a save.</summary>
        public Func<Builder, World>? Start { get; set; }

        internal World Build()
        {
            using var level = Pack == null ? Level.Scene(MeshSettings.Default.WithCell(Cell)) : Level.OpenPack(Pack);
            using var builder = new Builder(level, World);
            if (Pack == null && !string.IsNullOrEmpty(LevelId)) builder.SetLevelId(LevelId!);
            if (Pack == null)
                for (var number = 0; number < Bodies.Count; number++) builder.AddBody($"body{number}", Bodies[number]);
            return Start == null ? builder.Build() : Start(builder);
        }
    }
}
