extends "../case.gd"


func test_a_locked_door_lets_in_those_with_its_keys():
	var world = await two_rooms()
	var settings = {"position": DOORWAY, "keys": ["red"], "state": WayworldDoor3D.State.LOCKED}
	var door = add(world, WayworldDoor3D.new(), settings)
	door.rotation.y = PI / 2
	var guard = add_agent(world, WEST, {"keys": ["blue", "red"], "target_position": EAST})
	var thief = add_agent(
		world, Vector3(-4, 0, 2), {"waits_if_unreachable": true, "keys": ["blue"]}
	)
	thief.target_position = Vector3(4, 0, 2)
	var entries = record(guard.door_entered)
	var stops = record(thief.stuck)
	same(world.get_blocking_door(WEST, EAST), door)
	same(world.query_path(WEST, EAST, guard.get_walker()).crossings[0].owner, door)
	await until(guard.is_target_reached)
	same(entries, [[door]])
	same(stops, [["door", door]])
	var resumptions = record(thief.resumed)
	door.state = WayworldDoor3D.State.OPEN
	await until(thief.is_target_reached)
	same(resumptions.size(), 1)


func test_a_door_follows_its_transform_and_goes_with_its_node():
	var world = await two_rooms()
	var hinge = add(world, Node3D.new())
	var door = add(hinge, WayworldDoor3D.new(), {"state": WayworldDoor3D.State.LOCKED})
	check("no keys" in door._get_configuration_warnings()[0])
	check(world.is_reachable(WEST, EAST))
	make(hinge, {"position": DOORWAY, "rotation_degrees": Vector3(0, 90, 0)})
	await frames(2)
	same(world.get_blocking_door(WEST, EAST), door)
	door.free()
	await frames(4)
	check(world.is_reachable(WEST, EAST))


func test_a_link_carries_agents_and_can_wait_for_the_game():
	var world = await two_rooms()
	var settings = {"position": Vector3(-1, 0, -2), "end_position": Vector3(2, 0, 0)}
	var link = add(world, WayworldLink3D.new(), settings)
	make(link, {"bidirectional": false, "waits_for_game": true})
	var driven = {"drive": WayworldAgent.Drive.CHARACTER_BODY, "target_position": EAST}
	var body = CharacterBody3D.new()
	add(body, CollisionShape3D.new(), {"shape": SphereShape3D.new(), "position": Vector3.UP / 2})
	var agent = add_agent(world, WEST, driven, body)
	var crossings = record(agent.link_reached)
	await frames(150)
	same(crossings.size(), 1)
	same(crossings[0][0].owner, link)
	near(crossings[0][0].link_exit_position, Vector3(1, 0, -2), 0.2)
	check(agent.is_crossing())
	agent.finish_link()
	await until(agent.is_target_reached, 2.0)
	check(length_of(world.find_path(EAST, WEST)) > 8.0, "it is one way")
	link.enabled = false
	check(length_of(world.find_path(WEST, EAST)) > 8.0)


func test_a_link_with_no_floor_warns():
	var world = await two_rooms()
	add(world, WayworldLink3D.new(), {"position": WEST, "end_position": Vector3(0, 0, -9)})
	await frames(12)
	expect_error("has an end with no floor")


func test_an_obstacle_follows_its_parent_and_its_shape():
	var world = await two_rooms()
	var crate = add_mesh(world, Vector3.ONE, DOORWAY)
	var obstacle = add(crate, WayworldObstacle3D.new())
	check("needs a box" in obstacle._get_configuration_warnings()[0])
	for shape in [BoxMesh.new().create_trimesh_shape(), CapsuleShape3D.new(), BoxShape3D.new()]:
		obstacle.shape = shape
		await frames(4)
		check(not world.is_reachable(WEST, EAST), str(shape))
	world.bake()
	await baked(world)
	crate.position.x = 2.5
	await frames(4)
	check(world.is_reachable(WEST, EAST), "the crate was not baked")
	obstacle.shape.size.x = 5.0
	await frames(4)
	check(not world.is_reachable(WEST, EAST))


func test_a_walkable_obstacle_is_a_bridge():
	var world = await two_rooms()
	var deck = make(BoxShape3D.new(), {"size": Vector3(4, 0.2, 2)})
	var settings = {"shape": deck, "position": Vector3(6.5, -0.1, 0), "walkable": true}
	add(world, WayworldObstacle3D.new(), settings)
	await frames(6)
	check(world.is_reachable(EAST, Vector3(8, 0, 0)))


func test_watchers_and_agents_load_a_streamed_world():
	var world = make(WayworldWorld2D.new(), {"streams": true})
	world.add_child(tile_layer([".".repeat(2100)]))
	await start(world)
	same(world.query_path(tile(0, 0), tile(5, 0)).outcome, "not_loaded")
	var watcher = add(world, WayworldWatcher2D.new(), {"radius": 160.0})
	same(watcher._get_configuration_warnings().size(), 0)
	var has_path = func(from, to):
		OS.delay_msec(2)
		return world.query_path(tile(from, 0), tile(to, 0)).outcome == "found"
	await until(has_path.bind(0, 5), 60.0)
	same(world.query_path(tile(2000, 0), tile(2005, 0)).outcome, "not_loaded")
	watcher.position = tile(2000, 0)
	await until(has_path.bind(2000, 2005), 60.0)
	var agent = add_agent(world, tile(1020, 0), {"target_position": tile(1030, 0)})
	await until(func(): return has_path.call(1020, 1021) and agent.is_target_reached(), 60.0)
	world.streams = false
	check("doesn't stream" in watcher._get_configuration_warnings()[0])


func test_a_query_sees_a_move_in_the_same_frame():
	var world = await two_rooms()
	var door = add(world, WayworldDoor3D.new(), {"state": WayworldDoor3D.State.CLOSED})
	make(door, {"position": Vector3(-4, 1, 2), "size": Vector3(0.3, 2.2, 1.6)})
	await frames(2)
	door.position = DOORWAY + Vector3.UP
	same(world.get_blocking_door(WEST, EAST), door)
	door.position.x = 4.0
	check(world.is_reachable(WEST, EAST))


func test_a_sheared_door_shuts_and_a_flat_one_is_named():
	var world = await two_rooms()
	var frame = add(world, Node3D.new(), {"position": DOORWAY + Vector3.UP})
	var settings = {"name": "Gate", "size": Vector3(2, 2.2, 0.3), "rotation": Vector3(0, 1.3, 0)}
	var door = add(frame, WayworldDoor3D.new(), settings)
	door.state = WayworldDoor3D.State.CLOSED
	for depth in [1.2, -2.0]:
		frame.scale = Vector3(1, 1, depth)
		await frames(2)
		same(world.get_blocking_door(WEST, EAST), door)
		check(world.is_reachable(WEST, DOORWAY + Vector3.LEFT * 1.5), "it stays thin")
	door.size = Vector3.ZERO
	await frames(2)
	expect_error(str(door.get_path()))
