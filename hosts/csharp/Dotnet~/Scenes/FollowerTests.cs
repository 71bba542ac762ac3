using System;
using System.Linq;
using static Wayworld.Scenes.Tests.Program;

namespace Wayworld.Scenes.Tests
{
    internal static class FollowerTests
    {
        private static readonly Vector West = V(-4, 0, 0), East = V(4, 0, 0);

        internal static void AnAgentMovesAtEveryFrameAndArrivesOnce()
        {
            using var game = new Game(Game.Floor(10, 4));
            var guard = game.Spawn(V(-4, 1, 0), new AgentOptions { Speed = 2, BaseOffset = 1 });
            guard.Follower.Go(East);
            That(guard.Follower.Status == AgentStatus.Searching, "it is not idle before its first tick");
            game.Play(1);
            var last = guard.Position;
            game.Play(1, () =>
            {
                Near(guard.Position, V(last.X + 2 / 60.0, 1, last.Z), 0.005);
                last = guard.Position;
                guard.Follower.Go(East);
            });
            That(Math.Abs(guard.Heading - Math.PI / 2) < 0.02, "it faces +X");
            guard.Options = new AgentOptions { Speed = 3, BaseOffset = 1 };
            game.Play(0.6);
            Near(guard.Follower.Velocity, V(3, 0, 0));
            game.Play(2);
            Near(guard.Position, V(4, 1, 0));
            That(guard.Heard.SequenceEqual(new[] { EventKind.Arrived }) && guard.Follower.Status == AgentStatus.Idle, "it has arrived");
        }

        internal static void AnAgentThatTheGameMovesGoesOnFromThereAndCanBeStopped()
        {
            using var game = new Game(Game.Floor(10, 10));
            var guard = game.Spawn(West);
            guard.Follower.Go(East);
            for (var frames = 1; frames <= 3; frames++)
            {
                game.Play(frames / 60.0 + 0.5);
                guard.Position = V(4, 0, -4);
                game.Play(0.2, () => Near(guard.Position, V(4, 0, -4), 0.4));
            }
            game.Play(1);
            That(guard.Position.Z > -3.5, "it has kept its goal");
            guard.Follower.Stop();
            game.Play(3);
            That(guard.Position.Z < -1 && guard.Follower.Velocity == default, "it has stopped");
        }

        internal static void AnAgentKeepsItsHeadingAtRestHaltsAtNoSpeedAndArrivesOnceHoweverOftenSent()
        {
            using var game = new Game(Game.Floor(10, 4));
            var guard = game.Spawn(West, new AgentOptions { Speed = 2 });
            guard.Heading = 3;
            game.Play(0.5);
            That(guard.Heading == 3, "it faces as it was placed");
            game.Play(1, () => guard.Follower.Go(East));
            guard.Options = default;
            game.Play(2, () => guard.Follower.Go(East));
            That(guard.Position.X < -1 && guard.Follower.Velocity == default, "it has halted");
            guard.Options = new AgentOptions { Speed = 4 };
            game.Play(5, () => guard.Follower.Go(East));
            Near(guard.Position, East);
            That(guard.Heard.SequenceEqual(new[] { EventKind.Arrived }), "it has arrived once");
        }

        internal static void AnAgentThatComesWithItsFloorStandsOnThat()
        {
            var isStarted = false;
            var options = new SurfaceOptions { Start = builder => { isStarted = true; return builder.Build(); } };
            using var game = new Game(options, default, Game.Floor(10, 4));
            game.Set(new[] { Game.Floor(10, 4), Solid.Box(At(V(0, 3, 0)), default, V(4, 0.2, 4)) });
            var guard = game.Spawn(V(0, 3.1, 0));
            game.Play(1);
            Near(guard.Position, V(0, 3.1, 0));
            That(isStarted, "the game has made the world");
        }

        internal static void ADrivenAgentIsMovedOnlyByTheGame()
        {
            using var game = new Game(Game.Floor(10, 6), Solid.Box(At(V(0, 1, 0)), default, V(1, 2, 2)));
            var guard = game.Spawn(West, new AgentOptions { IsDriven = true, Speed = 3 });
            guard.Follower.Go(East);
            game.Play(0.5);
            That(guard.Position == West && guard.Follower.Velocity.X > 0, "it only says where it wants to go");
            game.Play(6, () => guard.Position = V(guard.Position.X + guard.Follower.Velocity.X / 60, 0, guard.Position.Z + guard.Follower.Velocity.Z / 60));
            Near(guard.Position, East, 0.15);
            That(guard.Heard.Contains(EventKind.Arrived), "it has arrived");
        }

        internal static void EachBodyHasItsOwnWays()
        {
            Body Human(double radius) => Body.Default.WithHeight(1.8).WithRadius(radius).WithClimb(0.45);
            Solid Wall(double z) => Solid.Box(At(V(0, 1.5, z)), default, V(0.4, 3, 2));
            using var game = new Game(new SurfaceOptions { Bodies = new[] { Human(0.3), Human(0.8) } }, default, Game.Floor(11, 5), Wall(-1.6), Wall(1.6));
            That(game.CanWalk(West, East) && !game.CanWalk(West, East, body: 1), "only the slim one fits");
            var ogre = game.Spawn(West, new AgentOptions { Body = 1 });
            ogre.Follower.Go(East);
            game.Play(0.5);
            That(ogre.Heard.Contains(EventKind.Stuck), "the wide one is stuck");

            var nobody = game.Spawn(East, new AgentOptions { Body = 5 });
            game.Play(0.5);
            That(game.Reports.Single().Owner == nobody, "a missing body is reported once");
            game.Reports.Clear();
            nobody.Options = default;
            game.Play(0.1);
            That(nobody.Follower.Id != null, "it joins once that is put right");
        }

        internal static void ADoorFollowsItsStateKeysAndPlace()
        {
            using var game = new Game(Game.Floor(10, 2));
            var gate = new Prop { Placement = At(V(0, 0.1, 0), 90), Center = V(0, 1, 0), Size = V(2, 2, 0.05), State = DoorState.Locked, Keys = 2 };
            var follower = new DoorFollower(gate);
            game.Surface.Add(follower);
            var guard = game.Spawn(West, new AgentOptions { Speed = 4 });
            guard.Follower.Go(East);
            game.Play(1);
            That(guard.Follower.Status == AgentStatus.Stuck && game.CanWalk(West, East, keys: 2), "it needs the key");
            guard.Options = new AgentOptions { Speed = 4, Keys = 2 };
            game.Play(4);
            Near(guard.Position, East);

            gate.Keys = 1;
            game.Play(0.1);
            That(game.CanWalk(West, East, keys: 1) && !game.CanWalk(West, East, keys: 2), "the lock has changed");
            gate.Placement = At(V(2, 0.1, 0), 90);
            game.Play(0.1);
            That(game.CanWalk(West, V(1, 0, 0)) && !game.CanWalk(West, East), "it has moved");
            foreach (var state in new[] { DoorState.Open, DoorState.Closed })
            {
                gate.State = state;
                game.Play(0.1);
                That(game.CanWalk(West, East) == (state == DoorState.Open), $"it is {state}");
            }
            game.Surface.Remove(follower);
            game.Play(0.1);
            That(game.CanWalk(West, East), "it has gone");
        }

        internal static void ADoorAtAnyAngleIsSealedAndThin()
        {
            using var game = new Game(Game.Floor(6, 6));
            var gate = new Prop { Size = V(9, 2, 0.01), State = DoorState.Closed };
            game.Surface.Add(new DoorFollower(gate));
            for (var yaw = 0; yaw < 180; yaw += 23)
            {
                gate.Placement = At(V(0, 1, 0), yaw);
                game.Play(0.1);
                var (sin, cos) = (Math.Sin(yaw * Math.PI / 180), Math.Cos(yaw * Math.PI / 180));
                Vector Beside(double along, double away) => V(along * cos + away * sin, 0, away * cos - along * sin);
                That(!game.CanWalk(Beside(0, 2), Beside(0, -2)), $"nobody passes at {yaw}°");
                That(game.CanWalk(Beside(-2, 1.1), Beside(2, 1.1)), $"one can walk along it at {yaw}°");
            }
        }

        internal static void AnObstacleFollowsItsTransformAndKind()
        {
            using var game = new Game(Game.Floor(10, 4));
            var cart = new Prop { Placement = At(default, 0, V(1, 2, 2)), Center = V(0, 0.5, 0), Size = V(1, 1, 2) };
            var follower = new ObstacleFollower(cart);
            game.Surface.Add(follower);
            game.Play(0.1);
            That(!game.CanWalk(West, East), "it is across the way");
            cart.Placement = At(default, 90, V(1, 2, 2));
            game.Play(0.1);
            That(game.CanWalk(West, East), "it has turned");
            cart.Placement = At(default, 0, V(1e-30, 1e-30, 1e-30));
            game.Play(0.1);
            That(game.Surface.World.LineOfSightBetween(West, East) && follower.Id == null, "it has shrunk to nothing");

            (cart.Placement, cart.Size) = (At(default), V(4, 1, 4));
            foreach (var isCylinder in new[] { false, true })
            {
                (cart.IsCylinder, cart.IsWalkable) = (isCylinder, true);
                game.Play(0.1);
                game.HasTop(0, 0, 1);
                That(game.Top(1.5, 1.5) > 0.9 != isCylinder, "only a box has corners");
            }
            game.Surface.Remove(follower);
            game.Play(0.1);
            game.HasTop(0, 0, 0);
        }

        internal static void HandlersMayThrowRemoveAndDispose()
        {
            using var game = new Game(Game.Floor(10, 10));
            var guards = Enumerable.Range(0, 3).Select(row => game.Spawn(V(0, 0, 2 * row))).ToArray();
            var arrivals = 0;
            game.Surface.Happened += happened => arrivals += happened.Kind == EventKind.Arrived ? 1 : 0;
            guards[0].OnArrival = () => throw new InvalidOperationException("the game's bug");
            guards[1].OnArrival = () => game.Surface.Remove(guards[1].Follower);
            foreach (var guard in guards) guard.Follower.Go(V(1, 0, guard.Position.Z));
            game.Play(2);
            That(arrivals == 3 && guards.All(guard => guard.Heard.Count == 1), "all hear of their arrival");
            That(game.Reports.Single().Owner == guards[0] && game.Surface.World.Info().Agents == 2, "one threw and one left");
            game.Reports.Clear();

            game.Surface.World.Despawn(guards[0].Follower.Id!.Value);
            game.Surface.Remove(guards[0].Follower);
            guards[2].OnArrival = game.Surface.Dispose;
            guards[2].Follower.Go(V(2, 0, 4));
            for (var frame = 0; frame < 10; frame++) game.Surface.Update(0.4);
            That(game.Surface.World.IsClosed && guards[2].Follower.Status == AgentStatus.Idle, "the surface has ended");

            using var next = new Game(Game.Floor(10, 10));
            next.Surface.Add(guards[2].Follower);
            guards[2].Follower.Go(V(3, 0, 4));
            next.Play(2);
            Near(guards[2].Position, V(3, 0, 4));
        }

        internal static void ALongFrameIsCutShortAndFramesMakeNoGarbage()
        {
            using var game = new Game(Game.Floor(20, 4));
            var (guard, cart) = (game.Spawn(West), new Prop { Placement = At(V(0, 0, 1.5)), Size = V(1, 1, 1) });
            game.Surface.Add(new ObstacleFollower(cart));
            game.Surface.Add(new DoorFollower(cart));
            guard.Follower.Go(V(9, 0, 0));
            var ticks = game.Surface.World.Info().Ticks;
            game.Surface.Update(3600);
            That(game.Surface.World.Info().Ticks == ticks + 8, "it ran 8 ticks");
            game.Play(1);
            var before = GC.GetAllocatedBytesForCurrentThread();
            game.Play(1);
            var garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            That(garbage == 0 && guard.Follower.Velocity.X > 1, $"a second of walking made no garbage, but {garbage} bytes");
        }
    }
}
