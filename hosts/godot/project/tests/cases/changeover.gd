extends "../case.gd"
## What a scene and a script that were made for Godot's own agents rely on.

const SCRIPT = WayworldAgent.Drive.SCRIPT
const MOVE_PARENT = WayworldAgent.Drive.MOVE_PARENT
const CHARACTER_BODY = WayworldAgent.Drive.CHARACTER_BODY
## Godot's members that the manual says to delete, by the words in their names.
const OMITTED = {
	"waypoints": "waypoint path_desired_distance path_max_distance path_index navigation_result",
	"layers": "layer mask",
	"maps": "navigation_map get_rid",
	"debug drawing": "debug_",
	"search tuning": "pathfinding postprocessing metadata simplify path_return path_search",
	"avoidance tuning": "neighbor time_horizon use_3d keep_y velocity_forced _avoidance_done",
}
## A body of the world has the height.
const OMITTED_HEIGHT = ["height", "set_height", "get_height"]
## An agent walks at its `max_speed`, and a radius of 0 chooses the world's first body.
const OTHER_DEFAULTS = ["max_speed", "radius"]


## An agent with default settings, apart from its drive.
func default_agent(world, at, drive):
	var body = centred_capsule() if drive == CHARACTER_BODY else Node3D.new()
	if drive == CHARACTER_BODY:
		at += Vector3.UP
	var agent = add(body, WayworldAgent3D.new(), {"drive": drive})
	add(world, body, {"position": at})
	return agent


func centred_capsule():
	var body = CharacterBody3D.new()
	add(body, CollisionShape3D.new(), {"shape": make(CapsuleShape3D.new(), {"radius": 0.28})})
	return body


## Runs the usual script for those of some agents that need one, until all have finished.
func walk(agents, seconds = 10.0, after_step = func(): pass):
	var step = func():
		for agent in agents:
			if agent.drive == SCRIPT and not agent.is_navigation_finished():
				var body = agent.get_parent()
				var way = body.global_position.direction_to(agent.get_next_path_position())
				if agent.avoidance_enabled:
					agent.velocity = way * 3.5
				else:
					body.global_position += way * 3.5 / 60
		after_step.call()
		return agents.all(func(agent): return agent.is_navigation_finished())
	await until(step, seconds)


func test_it_has_the_members_and_defaults_of_godots_agent():
	var words = Array(" ".join(OMITTED.values()).split(" "))
	for pair in [[WayworldAgent3D, "NavigationAgent3D"], [WayworldAgent2D, "NavigationAgent2D"]]:
		var ours = pair[0].new()
		var theirs = ClassDB.instantiate(pair[1])
		var properties = ClassDB.class_get_property_list(pair[1], true)
		var members = (
			properties.filter(func(property): return property.type != TYPE_NIL)
			+ ClassDB.class_get_method_list(pair[1], true)
			+ ClassDB.class_get_signal_list(pair[1], true)
		)
		for member in members.map(func(each): return each.name):
			if member in OMITTED_HEIGHT or words.any(func(word): return word in member):
				check(not member in ours, "%s is listed as omitted" % member)
				continue
			var value = theirs.get(member)
			check(member in ours and typeof(ours.get(member)) == typeof(value), member)
			if not (value is Callable or value is Signal or member in OTHER_DEFAULTS):
				check(ours.get(member) == value, "the default of %s" % member)
			if value is float:
				ours.call("set_" + member, 0.75)
				same([ours.get(member), ours.call("get_" + member)], [0.75, 0.75])
		ours.free()
		theirs.free()


func test_one_that_starts_off_the_level_walks_once_it_is_put_on_it():
	var world = await two_rooms()
	for drive in [SCRIPT, CHARACTER_BODY]:
		for waiting_frames in [0, 10]:
			var agent = default_agent(world, Vector3(0, -1000, 500), drive)
			check(world.is_reachable(WEST, EAST))
			if waiting_frames > 0:
				await frames(waiting_frames)
			agent.get_parent().position = WEST + Vector3.UP * int(drive == CHARACTER_BODY)
			agent.target_position = EAST
			await walk([agent])
			check(agent.is_target_reached() and agent.get_parent().position.x > 2.0)
			agent.get_parent().free()


func test_one_that_is_dropped_from_high_up_reaches_its_target_on_landing():
	var world = await two_rooms()
	var agent = default_agent(world, WEST + Vector3.UP * 80, CHARACTER_BODY)
	agent.target_position = EAST
	await walk([agent])
	check(agent.is_target_reached() and agent.get_parent().position.y < 3.0)


func test_a_script_keeps_a_plain_node_on_a_ramp():
	var world = yard()
	add_box(world, Vector3(10, 0.2, 4), Vector3(9.3, 2.4, 0)).rotation.z = deg_to_rad(30)
	add_box(world, Vector3(6, 0.2, 6), Vector3(16.5, 4.9, 0))
	await start(world)
	for avoids in [false, true]:
		var agent = default_agent(world, Vector3.ZERO, SCRIPT)
		var body = agent.get_parent()
		agent.avoidance_enabled = avoids
		agent.velocity_computed.connect(func(safe): body.position += safe / 60)
		var keeps_to_floor = func():
			var floor_point = world.get_closest_point(body.position + Vector3.UP)
			near(body.position.y, floor_point.y, 0.2)
		for target in [Vector3(17, 5, 0), Vector3.ZERO]:
			agent.target_position = target
			await walk([agent], 10.0, keeps_to_floor)
			check(agent.is_target_reached())
			near(body.position.y, target.y, 0.05)
		body.free()


func test_it_finishes_beside_whoever_stands_on_its_target():
	var world = await two_rooms()
	var player = default_agent(world, Vector3(-3, 0, 2), SCRIPT)
	for drive in [SCRIPT, MOVE_PARENT, CHARACTER_BODY]:
		for is_exact in [false, true]:
			var agent = default_agent(world, WEST, drive)
			if is_exact:
				agent.target_desired_distance = 0.0
			agent.target_position = player.get_parent().position
			await walk([agent], 5.0)
			check(agent.is_target_reached(), "drive %d, exact: %s" % [drive, is_exact])
			agent.get_parent().free()


func test_a_chaser_that_has_caught_up_comes_no_nearer():
	var world = await two_rooms()
	var agent = default_agent(world, WEST, SCRIPT)
	for repeat in 30:
		agent.target_position = Vector3(-3, 0, 2)
		await walk([agent])
	check(agent.distance_to_target() > 0.85, str(agent.distance_to_target()))


func test_all_who_are_sent_to_one_point_finish():
	var world = await start(yard())
	for drive in [SCRIPT, MOVE_PARENT, CHARACTER_BODY]:
		var agents = []
		for index in 16:
			agents.append(default_agent(world, Vector3(index % 4 - 4, 0, (index >> 2) - 2), drive))
			agents[-1].target_position = Vector3(2, 0, 0)
		await walk(agents)
		for agent in agents:
			check(agent.distance_to_target() < 3.5, str(agent.distance_to_target()))
			agent.get_parent().free()


func test_a_centred_body_stays_above_the_floor_on_a_link():
	var world = await two_rooms()
	add(world, WayworldLink3D.new(), {"position": WEST / 2, "end_position": Vector3(3, 0, 0)})
	var agent = default_agent(world, WEST, CHARACTER_BODY)
	var crossings = record(agent.link_reached)
	agent.target_position = EAST
	await walk([agent], 10.0, func(): check(agent.get_parent().position.y > 0.95))
	check(agent.is_target_reached() and crossings.size() == 1)


func test_there_is_a_point_to_look_at_from_the_first_frame():
	var world = await two_rooms()
	var agent = default_agent(world, WEST, SCRIPT)
	var body = agent.get_parent()
	var look = func():
		if not agent.is_navigation_finished():
			body.look_at(agent.get_next_path_position())
	for target in [EAST, WEST]:
		agent.target_position = target
		look.call()
		check(-body.basis.z.dot(body.position.direction_to(DOORWAY)) > 0.9, "it faces the doorway")
		await walk([agent], 10.0, look)


func test_speed_is_in_pixels_in_every_direction_on_isometric_tiles():
	var world = WayworldWorld2D.new()
	var rows = range(60).map(func(_row): return ".".repeat(20))
	var layout = {"tile_shape": TileSet.TILE_SHAPE_ISOMETRIC, "tile_size": Vector2i(64, 32)}
	world.add_child(tile_layer(rows, layout))
	await start(world)
	var from = Vector2(200, 200)
	for way in [Vector2(500, 0), Vector2(0, 500), Vector2(400, 300)]:
		var agent = add_agent(world, from, {"target_position": from + way})
		await frames(90)
		near(agent.get_safe_velocity().length(), agent.max_speed, 4.0)
		agent.get_parent().free()
		var crowd = add(world, WayworldCrowd2D.new())
		var sheep = crowd.spawn([from])[0]
		crowd.set_target(sheep, from + way)
		await frames(60)
		var before = crowd.get_agent_position(sheep)
		await frames(60)
		near(before.distance_to(crowd.get_agent_position(sheep)), crowd.max_speed, 3.0)
		crowd.free()


func test_squashed_tiles_stall_nobody_in_a_corridor():
	var rows = [".....", "####.", ".....", ".####", "....."]
	for shape in [TileSet.TILE_SHAPE_ISOMETRIC, TileSet.TILE_SHAPE_HEXAGON]:
		var world = WayworldWorld2D.new()
		var layout = {
			"tile_shape": shape,
			"tile_size": Vector2i(64, 32),
			"tile_layout": TileSet.TILE_LAYOUT_DIAMOND_DOWN,
		}
		var layer = add(world, tile_layer(rows, layout))
		await start(world)
		var ends = [Vector2i(0, 0), Vector2i(4, 4)].map(layer.map_to_local)
		for speed in [60.0, 100.0, 200.0]:
			var agent = add_agent(world, ends[0], {"target_position": ends[1], "max_speed": speed})
			await until(agent.is_target_reached, 3.0 + 2000.0 / speed)
			agent.get_parent().free()
		world.free()
