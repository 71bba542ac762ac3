#nullable enable
using System;

namespace Wayworld
{
    public partial struct Volume
    {
        /// <summary>The box between two corners, in any order.</summary>
        public Volume(Place corner, Place other)
        {
            Min = new Place(Math.Min(corner.X, other.X), Math.Min(corner.Y, other.Y), Math.Min(corner.Z, other.Z));
            Max = new Place(Math.Max(corner.X, other.X), Math.Max(corner.Y, other.Y), Math.Max(corner.Z, other.Z));
        }

        /// <summary>The box of one place.</summary>
        public static implicit operator Volume(Place place) => new Volume(place, place);
    }

    public partial struct Door
    {
        /// <summary>A door that is locked to those without these keys.</summary>
        public static Door Needs(ulong keys) => Default.WithKeys(keys).WithState(DoorState.Locked);
    }

    public partial struct Link
    {
        /// <summary>A two-way link that costs 1, for every profile.</summary>
        public Link(LinkKind kind, Place from, Place to) => this = Default.WithKind(kind).WithFrom(from).WithTo(to);
    }

    public partial struct Block
    {
        /// <summary>Nobody enters the node.</summary>
        public static Block Node(Place place) => new Block { Kind = BlockKind.Node, Place = place };

        /// <summary>Nobody leaves the node in this direction.</summary>
        public static Block Exit(Place place, int direction) =>
            new Block { Kind = BlockKind.Exit, Place = place, Direction = direction };

        /// <summary>Nobody crosses this side of the node, either way.</summary>
        public static Block Edge(Place place, int direction) =>
            new Block { Kind = BlockKind.Edge, Place = place, Direction = direction };
    }

    public partial struct Obstacle
    {
        /// <summary>A box of this width, height and depth, centred on a position.</summary>
        public static Obstacle Box(Vector position, Vector size) => Default.WithPosition(position).WithBoxSize(size);

        /// <summary>An upright cylinder, centred on a position.</summary>
        public static Obstacle Cylinder(Vector position, double radius, double height) =>
            Default.WithShape(Shape.Cylinder).WithPosition(position).WithRadius(radius).WithHeight(height);
    }

    public partial struct Edit
    {
        /// <summary>Sets the voxels of a box.</summary>
        public static Edit Fill(Volume voxels, ushort material) =>
            new Edit { Kind = EditKind.Fill, Voxels = voxels, Material = material };

        /// <summary>Empties the voxels of a box.</summary>
        public static Edit Dig(Volume voxels) => new Edit { Kind = EditKind.Dig, Voxels = voxels };

        /// <summary>Puts the level's own voxels back in a box.</summary>
        public static Edit Revert(Volume voxels) => new Edit { Kind = EditKind.Revert, Voxels = voxels };

        /// <summary>Replaces a tile of a tile map.</summary>
        public static Edit Tile(int x, int z, ushort material) =>
            new Edit { Kind = EditKind.Tile, Voxels = new Place(x, 0, z), Material = material };
    }

    public partial struct Agent
    {
        /// <summary>A default walker at the default speed.</summary>
        public static Agent At(Place place) => Default.WithPlace(place);

        /// <summary>A copy that holds these keys.</summary>
        public readonly Agent WithKeys(ulong keys)
        {
            var walker = Walker;
            walker.Keys = keys;
            return WithWalker(walker);
        }
    }

    public partial struct Occupant
    {
        /// <summary>An entity of the game's, by any id.</summary>
        public static Occupant Entity(ulong id) => new Occupant { Kind = OccupantKind.Entity, Id = id };

        /// <summary>A fixture of the game's, by any id.</summary>
        public static Occupant Static(ulong id) => new Occupant { Kind = OccupantKind.Static, Id = id };

        /// <summary>An agent.</summary>
        public static implicit operator Occupant(AgentId agent) =>
            new Occupant { Kind = OccupantKind.Agent, Id = agent.Bits };
    }

    public partial struct Bounds
    {
        /// <summary>The box from its least corner to its greatest.</summary>
        public Bounds(Vector min, Vector max) => (Min, Max) = (min, max);
    }

    public partial struct PickPoint
    {
        /// <summary>The point with this id, which is also its index.</summary>
        public static implicit operator PickPoint(ulong id) => new PickPoint { Id = id };
    }

    public partial struct Pool
    {
        /// <summary>A full pool that doesn't recover.</summary>
        public static Pool Full(uint max) => new Pool { Current = max, Max = max };
    }

    public partial struct Command
    {
        /// <summary>The action with this id, with no subject or payload.</summary>
        public Command(uint action) => this = Default.WithAction(action);
    }

    public unsafe partial struct Camera
    {
        /// <summary>Looks from the eye at a point. The field of view is vertical.</summary>
        public static Camera Perspective(Vector eye, Vector target, double fovDegrees, double aspect) =>
            Default.WithEye(eye).WithTarget(target).WithFovDegrees(fovDegrees).WithAspect(aspect);

        /// <summary>Looks towards a point from a rectangle around the eye.</summary>
        public static Camera Orthographic(Vector eye, Vector target, double height, double aspect) =>
            Default.WithKind(CameraKind.Orthographic).WithEye(eye).WithTarget(target).WithHeight(height).WithAspect(aspect);

        /// <summary>Sees every way.</summary>
        public static Camera AllRound(Vector eye) => Default.WithKind(CameraKind.AllRound).WithEye(eye);

        /// <summary>A view-projection of 16 numbers, column by column.</summary>
        public static Camera FromMatrix(ReadOnlySpan<float> viewProjection, DepthRange depth)
        {
            if (viewProjection.Length != 16)
                throw new WayworldException(Status.Invalid, $"a matrix has 16 numbers, not {viewProjection.Length}");
            var camera = Default.WithKind(CameraKind.Matrix).WithDepth(depth);
            fixed (float* numbers = &Calls.First(viewProjection))
                for (var at = 0; at < 16; at++) camera.RawMatrix[at] = numbers[at];
            return camera;
        }
    }

    public partial class World
    {
        /// <summary>Adds a door on one place, or on the nodes in one box.</summary>
        public DoorId AddDoor(Volume places, Door? door = null) => AddDoor(stackalloc[] { places }, door);
    }
}
