#nullable enable
namespace Wayworld.Scenes
{
    /// <summary>An object of the game's that is in the way.</summary>
    public interface IObstacle : IBox
    {
        /// <summary>Whether it is the upright cylinder inside its box.</summary>
        bool IsCylinder { get; }

        /// <summary>Whether bodies can stand on it. Each move then bakes the chunks around it again.</summary>
        bool IsWalkable { get; }
    }

    /// <summary>Keeps an obstacle on an object.</summary>
    public sealed class ObstacleFollower : Follower
    {
        private readonly IObstacle _source;
        private Transform _transform;
        private (bool IsCylinder, bool IsWalkable) _kind;

        /// <summary>Follows an object, once it has been added to a surface.</summary>
        public ObstacleFollower(IObstacle source) : base(source) => _source = source;

        /// <summary>Its id, from the first tick on a surface. A change of kind gives it another.</summary>
        public ObstacleId? Id { get; private set; }

        private protected override void Follow(Surface surface)
        {
            var placement = _source.Placement.Filled();
            var at = surface.Axes.Map(placement.OfBox(_source.Center, _source.Size));
            var kind = (_source.IsCylinder, _source.IsWalkable);
            if (kind != _kind || placement.IsShrunken()) Leave(surface);
            if (placement.IsShrunken()) return;
            if (Id is not ObstacleId id)
            {
                var unit = kind.IsCylinder ? Obstacle.Cylinder(at.Position, 0.5, 1) : Obstacle.Box(at.Position, new Vector(1, 1, 1));
                Id = surface.World.AddObstacle(unit.WithRotation(at.Rotation).WithScale(at.Scale).WithWalkable(kind.IsWalkable));
            }
            else if (!at.IsSameAs(_transform))
            {
                surface.World.MoveObstacle(id, at.Position, at.Rotation, at.Scale);
            }
            (_transform, _kind) = (at, kind);
        }

        private protected override void Remove(Surface surface)
        {
            if (Id is not ObstacleId id) return;
            Id = null;
            surface.World.RemoveObstacle(id);
        }
    }
}
