extends "../case.gd"


## The same named nodes each time, as a scene would give.
func village():
	var world = await two_rooms(
		{"slots": Dictionary({"game.gold": 0}, TYPE_STRING, "", null, 0, "", null)}
	)
	add(world, WayworldDoor3D.new(), {"name": "Door", "position": DOORWAY, "keys": ["red"]})
	add(world, WayworldCrowd3D.new(), {"name": "Crowd"})
	add_agent(world, WEST).get_parent().name = "Guard"
	add_agent(world, Vector3(-4, 0, 2)).get_parent().name = "Dog"
	return world


func test_a_save_goes_on_in_a_new_scene():
	var first = await village()
	first.get_node("Door").state = WayworldDoor3D.State.LOCKED
	make(first.get_node("Guard/Agent"), {"keys": ["red"], "target_position": EAST})
	first.get_node("Dog/Agent").follow(first.get_node("Guard"))
	var sheep = first.get_node("Crowd").spawn([Vector3(1, 0, 2.5)], Color.RED)
	first.get_node("Crowd").set_target(sheep[0], Vector3(4, 0, 2))
	first.set_slot("game.gold", 9)
	await frames(30)
	var bytes = first.save_state()
	var saved_at = first.get_node("Guard").position
	first.free()

	var world = await village()
	# This gives "red" another number than it had in the saved world.
	world.get_node("Door").keys = ["green"]
	await frames(4)
	check(world.load_state(bytes))
	same(world.get_node("Guard").position, saved_at)
	same(world.get_node("Door").state, WayworldDoor3D.State.LOCKED)
	same(world.get_node("Crowd").get_agents(), sheep)
	check(not world.get_node("Guard/Agent").is_navigation_finished())
	await until(world.get_node("Guard/Agent").is_target_reached)
	await frames(60)
	near(world.get_node("Crowd").get_agent_position(sheep[0]), Vector3(4, 0, 2))
	same(world.get_node("Crowd").multimesh.buffer[13], 0.0)
	check(world.get_node("Dog").position.x < 0.0, "it has no key")
	check(not world.get_node("Dog/Agent").is_navigation_finished())
	same([world.get_slot("game.gold"), world.get_slot("world.agents")], [9, 3])


func test_nodes_that_have_come_or_gone():
	var world = await village()
	world.get_node("Door").state = WayworldDoor3D.State.CLOSED
	var bytes = world.save_state()
	for gone in ["Door", "Dog", "Guard"]:
		world.get_node(gone).free()
	world.get_node("Crowd").spawn([EAST])
	var stranger = add_agent(world, WEST, {"target_position": EAST})
	await frames(4)
	check(world.load_state(bytes))
	await until(stranger.is_target_reached)
	same(world.get_slot("world.agents"), 1)


func test_a_bad_save_changes_nothing():
	var world = await two_rooms({"level_id": "cellar"})
	var agent = add_agent(world, WEST, {"target_position": EAST})
	var bytes = world.save_state()
	for bad in [PackedByteArray(), bytes.slice(0, bytes.size() - 1)]:
		check(not world.load_state(bad))
		expect_error("Wayworld:")
	check(not (await two_rooms({"level_id": "attic"})).load_state(bytes))
	expect_error("cellar")
	await until(agent.is_target_reached)


func test_a_crowd_that_was_not_saved_joins_as_it_is():
	for is_2d in [false, true]:
		var world = await tile_world(["......", "......"]) if is_2d else await two_rooms()
		var points = (
			[tile(0, 0), tile(0, 1), tile(5, 0)] if is_2d else [WEST, Vector3(4, 0, 2), EAST]
		)
		var bytes = world.save_state()
		var crowd = add(world, WayworldCrowd2D.new() if is_2d else WayworldCrowd3D.new())
		var arrivals = record(crowd.navigation_finished)
		crowd.set_target(crowd.spawn([points[0]], Color.RED)[0], points[2])
		crowd.spawn([points[1]], Color.BLUE)
		await frames(10)
		var places = Array(crowd.get_agents()).map(crowd.get_agent_position)
		check(world.load_state(bytes))
		var agents = crowd.get_agents()
		same(agents.size(), 2)
		for index in agents.size():
			near(crowd.get_agent_position(agents[index]), places[index], 1.0 if is_2d else 0.1)
		await until(func(): return not arrivals.is_empty())
		same(arrivals, [[agents[0]]])
		near(crowd.get_agent_position(agents[0]), points[2], 1.0)
		same(Array(crowd.multimesh.buffer.slice(-8, -4)), [0.0, 0.0, 1.0, 1.0])
		world.free()
