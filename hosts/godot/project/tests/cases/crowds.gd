extends "../case.gd"

## The floats of an instance: a transform, a colour and custom data.
const STRIDE = 20


func test_a_crowd_walks_through_a_multimesh():
	var world = await two_rooms()
	var settings = {"mesh": BoxMesh.new(), "position": Vector3.ONE, "max_speed": 3.0}
	var crowd = add(world, WayworldCrowd3D.new(), settings)
	var arrivals = record(crowd.navigation_finished)
	var starts = range(12).map(func(n): return Vector3(-4 + n % 4, 0, floorf(n / 4.0) - 2))
	var agents = crowd.spawn(starts, Color.RED)
	crowd.set_targets(agents, starts.map(func(point): return point * Vector3(-1, 1, 1)))
	crowd.set_agent_color(agents[1], Color.BLUE)
	await frames(30)
	var buffer = crowd.multimesh.buffer
	var heading = Vector3(-buffer[2], -buffer[6], -buffer[10])
	check(
		heading.dot(starts[0].direction_to(DOORWAY)) > 0.7 and buffer[16] > 0.5,
		str(buffer.slice(0, 20))
	)
	await until(func(): return arrivals.size() == 12, 25.0)
	crowd.despawn(agents[0])
	await frames(30)
	buffer = crowd.multimesh.buffer
	same([crowd.get_child_count(), buffer.size()], [0, 11 * STRIDE])
	same(Array(buffer.slice(12, 16)), [0.0, 0.0, 1.0, 1.0])
	for index in 11:
		var at = crowd.get_agent_position(agents[index + 1])
		var drawn = Vector3(
			buffer[index * STRIDE + 3], buffer[index * STRIDE + 7], buffer[index * STRIDE + 11]
		)
		near(drawn + crowd.position, at, 0.001)
		check(at.x > 0)


func test_a_group_forms_up():
	var world = await two_rooms()
	var crowd = add(world, WayworldCrowd3D.new(), {"max_speed": 3.0})
	check("needs a mesh" in crowd._get_configuration_warnings()[0])
	var arrivals = record(crowd.navigation_finished)
	var agents = crowd.spawn([Vector3(1, 0, -1), Vector3(1, 0, 0), Vector3(1, 0, 1)])
	crowd.send_group(agents, Vector3(4, 0, 0), WayworldCrowd3D.Formation.LINE)
	await until(func(): return arrivals.size() == 3)
	for agent in agents:
		near(crowd.get_agent_position(agent).x, 4.0, 0.3)
	crowd.set_target(agents[0], WEST)
	crowd.stop(agents)
	await frames(30)
	near(crowd.get_agent_position(agents[0]).x, 4.0, 0.3)


func test_stale_ids_and_bad_orders_are_errors():
	var crowd = add(self, WayworldCrowd3D.new())
	same(crowd.spawn([WEST]).size(), 0)
	expect_error("no level yet")
	var world = await two_rooms()
	var gone = crowd.spawn([WEST])[0]
	crowd.despawn(gone)
	var agents = crowd.spawn([WEST])
	crowd.set_target(gone, EAST)
	expect_error("has no agent")
	crowd.set_targets(agents, [])
	expect_error("1 agents and 0 targets")
	same(crowd.spawn([EAST, Vector3.INF]).size(), 0)
	expect_error("Wayworld:")
	await frames(4)
	same(world.get_slot("world.agents"), 1)
	crowd.free()
	await frames(4)
	same(world.get_slot("world.agents"), 0)


func test_a_disabled_crowd_stands_and_then_goes_on():
	var world = await two_rooms()
	var crowd = add(world, WayworldCrowd3D.new(), {"max_speed": 3.0})
	var arrivals = record(crowd.navigation_finished)
	var agents = crowd.spawn([WEST, Vector3(-4, 0, 0), Vector3(-4, 0, 2)])
	crowd.send_group(agents, EAST)
	await frames(10)
	crowd.process_mode = Node.PROCESS_MODE_DISABLED
	await frames(20)
	crowd.stop([agents[1]])
	crowd.set_target(agents[2], Vector3(4, 0, 2))
	var places = Array(agents).map(crowd.get_agent_position)
	await frames(60)
	var bytes = world.save_state()
	for index in 3:
		near(crowd.get_agent_position(agents[index]), places[index], 0.01)
	for is_loaded in [false, true]:
		crowd.process_mode = Node.PROCESS_MODE_INHERIT
		check(not is_loaded or world.load_state(bytes))
		arrivals.clear()
		await until(func(): return arrivals.size() == 2)
		near(crowd.get_agent_position(agents[0]), EAST, 1.5)
		near(crowd.get_agent_position(agents[1]), places[1], 1.0)
		near(crowd.get_agent_position(agents[2]), Vector3(4, 0, 2))


func test_a_crowd_that_is_disabled_during_a_pause_stands_after_it():
	var world = await two_rooms()
	var crowd = add(world, WayworldCrowd3D.new())
	var agent = crowd.spawn([WEST])[0]
	crowd.set_target(agent, EAST)
	get_tree().paused = true
	crowd.process_mode = Node.PROCESS_MODE_DISABLED
	var place = crowd.get_agent_position(agent)
	get_tree().paused = false
	await frames(60)
	near(crowd.get_agent_position(agent), place)
