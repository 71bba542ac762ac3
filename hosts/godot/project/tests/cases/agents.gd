extends "../case.gd"


## The usual script for a NavigationAgent3D, which takes either kind of agent.
class Walker:
	extends CharacterBody3D

	func _ready():
		$Agent.velocity_computed.connect(_on_velocity_computed)

	func _physics_process(_delta):
		if $Agent.is_navigation_finished():
			return
		var wanted = global_position.direction_to($Agent.get_next_path_position()) * 3.0
		if $Agent.avoidance_enabled:
			$Agent.set_velocity(wanted)
		else:
			_on_velocity_computed(wanted)

	func _on_velocity_computed(safe_velocity):
		velocity = safe_velocity
		move_and_slide()


func with_capsule(body, center_height = 0.9):
	var capsule = make(CapsuleShape3D.new(), {"radius": 0.28, "height": 1.8})
	add(body, CollisionShape3D.new(), {"shape": capsule, "position": Vector3.UP * center_height})
	return body


func test_it_moves_and_turns_its_parent():
	var world = await two_rooms()
	var agent = add_agent(world, WEST + Vector3.UP, {"path_height_offset": -1.0})
	agent.get_parent().scale = Vector3(2, 3, 4)
	var signals = []
	for each in ["path_changed", "target_reached", "navigation_finished"]:
		agent.connect(each, func(): signals.append(each))
	check(agent.is_navigation_finished())
	agent.target_position = EAST
	check(not agent.is_navigation_finished() and agent.is_target_reachable())
	near(agent.get_path_length(), 8.9, 0.3)
	await frames(40)
	near(agent.get_safe_velocity().length(), 3.5, 0.2)
	near(-agent.get_parent().basis.z.normalized(), agent.get_safe_velocity().normalized(), 0.2)
	await until(agent.is_navigation_finished, 4.0)
	await frames(10)
	same(signals, ["path_changed", "target_reached", "navigation_finished"])
	near(agent.get_parent().position, EAST + Vector3.UP, 0.02)
	near(agent.get_parent().scale, Vector3(2, 3, 4), 0.001)


func test_a_script_for_godots_agent_works():
	var world = await two_rooms()
	var agents = []
	for avoids in [false, true]:
		var settings = {"drive": WayworldAgent.Drive.SCRIPT, "avoidance_enabled": avoids}
		agents.append(
			add_agent(world, WEST if avoids else EAST, settings, with_capsule(Walker.new()))
		)
		agents[-1].target_position = EAST if avoids else WEST
	await until(func(): return agents.all(func(agent): return agent.is_target_reached()), 8.0)
	await frames(30)
	for agent in agents:
		check(agent.distance_to_target() < 0.4, str(agent.distance_to_target()))


func test_it_drives_a_character_body():
	var world = await two_rooms()
	var body = with_capsule(CharacterBody3D.new(), 0.0)
	var settings = {"drive": WayworldAgent.Drive.CHARACTER_BODY, "target_position": EAST}
	var agent = add_agent(world, WEST + Vector3.UP * 1.3, settings, body)
	await until(agent.is_target_reached, 5.0)
	await frames(20)
	near(body.position, EAST + Vector3.UP * 0.9, 0.15)
	check(body.is_on_floor() and body.velocity.is_zero_approx())
	check(-body.basis.z.dot(Vector3(1, 0, -1).normalized()) > 0.8, "it faces the way it went")


func test_it_stops_at_a_distance_but_not_behind_a_wall():
	var world = await two_rooms()
	var agent = add_agent(world, Vector3(-0.6, 0, -2), {"target_desired_distance": 1.5})
	agent.target_position = Vector3(0.6, 0, -2)
	await until(agent.is_target_reached)
	await frames(30)
	check(agent.get_parent().position.x > 0.0)
	near(agent.distance_to_target(), 1.5, 0.15)


func test_it_finishes_as_near_as_it_can_get():
	var world = await two_rooms()
	var agent = add_agent(world, EAST, {"target_position": Vector3(9, 0, 0)})
	var reaches = record(agent.target_reached)
	check(not agent.is_target_reachable())
	await until(agent.is_navigation_finished)
	await frames(5)
	near(agent.get_parent().position, agent.get_final_position(), 0.2)
	near(agent.get_parent().position, Vector3(4.7, 0, 0), 0.25)
	check(reaches.is_empty() and not agent.is_target_reached())


func test_a_target_that_is_set_every_frame_is_chased_at_full_speed():
	var world = await two_rooms()
	var agent = add_agent(world, WEST)
	for frame in 190:
		agent.target_position = EAST + Vector3.BACK * sin(frame / 20.0) * 0.7
		await get_tree().physics_frame
	check(agent.distance_to_target() < 0.7, str(agent.distance_to_target()))


func test_it_follows_agents_and_other_nodes():
	var world = await two_rooms()
	var player = add(world, Node3D.new(), {"position": EAST})
	var dog = add_agent(world, WEST)
	var pup = add_agent(world, WEST + Vector3.BACK)
	var catches = record(dog.target_reached)
	var stops = record(dog.stuck)
	dog.follow(player, 1.0)
	pup.follow(dog.get_parent())
	await frames(300)
	check(dog.get_parent().position.distance_to(EAST) < 1.2 and not catches.is_empty())
	check(pup.get_parent().position.distance_to(dog.get_parent().position) < 1.0)
	world.pack = world.pack.duplicate()
	player.position = WEST
	await frames(300)
	check(dog.get_parent().position.distance_to(WEST) < 1.2)
	player.free()
	await frames(12)
	same(stops, [["target_gone", null]])


func test_a_velocity_slides_along_walls():
	var world = await two_rooms()
	var agent = add_agent(world, WEST)
	agent.velocity = Vector3(3, 0, 0)
	await frames(90)
	near(agent.get_parent().position, Vector3(-0.4, 0, -2), 0.2)


func test_teleports_pauses_and_a_world_that_moves():
	var world = await two_rooms()
	var agent = add_agent(world, WEST, {"target_position": EAST})
	var body = agent.get_parent()
	await frames(20)
	body.position = Vector3(4, 0, 2)
	await frames(9)
	near(body.position, Vector3(4, 0, 2), 0.5)
	body.process_mode = PROCESS_MODE_DISABLED
	await frames(30)
	var paused_at = body.position
	await frames(30)
	same(body.position, paused_at)
	body.process_mode = PROCESS_MODE_INHERIT
	await frames(3)
	world.position = Vector3(500, 0, 0)
	await until(agent.is_navigation_finished, 3.0)
	await frames(5)
	near(body.position, EAST, 0.05)


func test_it_outlives_its_world_and_may_be_freed_by_a_signal():
	var agent = add_agent(self, WEST, {"target_position": EAST})
	var first = await two_rooms()
	await frames(10)
	var second = await two_rooms()
	first.free()
	var body = agent.get_parent()
	agent.navigation_finished.connect(body.queue_free)
	var reference = weakref(body)
	await until(func(): return reference.get_ref() == null)
	await frames(4)
	same(second.get_slot("world.agents"), 0)


func test_a_wrong_parent_is_a_warning_and_an_error():
	var world = await two_rooms()
	var agent = add_agent(world, WEST, {"drive": WayworldAgent.Drive.CHARACTER_BODY, "radius": 2.0})
	var warnings = agent._get_configuration_warnings()
	check("CharacterBody3D" in warnings[0] and "no body this wide" in warnings[1])
	await frames(3)
	expect_error("must be a CharacterBody3D")
