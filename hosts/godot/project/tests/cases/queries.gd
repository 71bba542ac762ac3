extends "../case.gd"


func test_paths():
	var world = await two_rooms()
	var path = world.find_path(WEST, EAST)
	near(path[0], WEST, 0.01)
	near(path[-1], EAST, 0.01)
	near(length_of(path), 8.9, 0.3)
	near(world.get_travel_time(WEST, EAST, 2.0), 4.6, 0.4)
	var outside = Vector3(9, 0, -2)
	same(world.find_path(WEST, outside).size(), 0)
	same(world.get_travel_time(WEST, outside, 2.0), INF)
	near(world.find_path(WEST, outside, null, true)[-1], Vector3(4.7, 0, -2), 0.25)
	near(world.find_path(outside, WEST, null, true)[0], Vector3(4.7, 0, -2), 0.25)
	var behind_wall = Vector3(1, 0, -2)
	near(world.find_path_to_nearest(WEST, [behind_wall, Vector3(-3, 0, 2.5)])[-1].z, 2.5)
	same(world.find_path_to_nearest(WEST, []).size(), 0)


func test_the_surface():
	var world = await two_rooms()
	near(world.get_closest_point(WEST + Vector3.UP), WEST, 0.02)
	near(world.cast_ray(WEST, EAST), Vector3(-0.4, 0, -2), 0.15)
	near(
		world.move_along_surface(Vector3(-1, 0, -2), Vector3(1, 0, -1)), Vector3(-0.4, 0, -1), 0.25
	)
	var wall = world.get_nearest_wall(Vector3(-1, 0, -1), 2.0)
	near(wall.distance, 0.6, 0.2)
	near(wall.direction, Vector3.RIGHT)
	same(world.get_nearest_wall(Vector3(-2.5, 0, 0), 0.5), {})
	var points = range(10).map(func(_index): return world.get_random_point(WEST, 4.0))
	check(points.all(func(point): return point.x < 0 and point.distance_to(WEST) < 4.2))
	check(points[0] != points[1])
	near(world.get_points_within(Vector3(-2.5, 0, 0), 1.0).size() * 0.04, PI, 0.6)


func test_sight_escape_and_danger():
	var world = await two_rooms()
	check(world.can_see(WEST, Vector3(-1, 0, 2)) and not world.can_see(WEST, EAST))
	var threat = Vector3(-3, 0, 1.5)
	var hideout = world.find_hide_path(Vector3(1, 0, 1.5), [threat], 30.0)[-1]
	check(hideout.x > 0 and not world.can_see(threat, hideout))
	check(world.find_flee_path(Vector3(1, 0, 1.5), [threat], 30.0)[-1].distance_to(threat) > 6.5)
	var detour = world.find_path_avoiding(WEST, Vector3(-3, 0, 2), [Vector3(-3, 0, 0)], 1.0)
	check(length_of(detour) > 4.3)
	check(world.would_cut_off(AABB(Vector3(-0.5, 0, 1), Vector3.ONE), WEST, EAST))
	check(not world.would_cut_off(AABB(Vector3(-3, 0, 0), Vector3.ONE), WEST, EAST))


func test_bad_points_and_handles_are_errors():
	var world = await two_rooms()
	same(world.find_path(Vector3.INF, EAST).size(), 0)
	expect_error("is not finite")
	same(world.get_closest_point(Vector3(1e20, 0, 0)), Vector3.INF)
	expect_error("Wayworld:")
	same(world.find_flee_path(WEST, [Vector3(NAN, 0, 0)], 3.0).size(), 0)
	expect_error("Wayworld:")
	same(world._runtime.server.get_agent_position(12345), Vector3.INF)
	expect_error("Wayworld:")


func test_slots_are_signals():
	var world = await two_rooms(
		{"slots": Dictionary({"game.gold": 5}, TYPE_STRING, "", null, 0, "", null)}
	)
	var gold = record(world.slot_signal("game.gold"))
	var agents = record(world.slot_signal("world.agents"))
	var all = record(world.slot_changed)
	await frames(6)
	world.set_slot("game.gold", 7)
	add_agent(world, WEST)
	await frames(9)
	same(gold, [[5], [7]])
	same(agents, [[0], [1]])
	check(["game.gold", 7] in all)
	same(world.get_slot("game.gold"), 7)
	world.set_slot("game.gold", "plenty")
	expect_error("game.gold")
	world.set_slot("game.silver", 1)
	expect_error("no slot `game.silver`")
