extends Node
## What the tests share: checks, waiting, and small levels.

const FLOOR_TILE = Vector2i(0, 0)
const WALL_TILE = Vector2i(1, 0)
const MUD_TILE = Vector2i(2, 0)
## On either side of the wall of `two_rooms`, away from its doorway.
const WEST = Vector3(-3, 0, -2)
const EAST = Vector3(3, 0, -2)
const DOORWAY = Vector3(0, 0, 1.5)

var errors
var failures = []


func check(holds, what = ""):
	if not holds:
		var caller = get_stack().filter(func(frame): return frame.source != "res://tests/case.gd")
		failures.append("line %d: %s" % [caller[0].line, what])


func same(found, expected):
	check(found == expected, "%s is not %s" % [found, expected])


func near(found, expected, tolerance = 0.1):
	var gap = absf(found - expected) if found is float else found.distance_to(expected)
	check(gap <= tolerance, "%s is not within %s of %s" % [found, tolerance, expected])


func expect_error(text):
	var messages = errors.take()
	check(messages.size() == 1 and text in messages[0], "%s is not one `%s`" % [messages, text])


func frames(count):
	for frame in count:
		await get_tree().physics_frame
	await get_tree().process_frame


## Runs the game until a condition holds, which it must within some seconds of game time.
func until(condition, seconds = 15.0):
	for frame in int(seconds * 60):
		if condition.call():
			return
		await get_tree().physics_frame
	failures.append("still waiting after %s s" % seconds)


## Frames have no pace here, so this sleeps rather than take a core from the bake.
func baked(world):
	while world.is_baking():
		OS.delay_msec(4)
		await get_tree().process_frame
	return world


## The arguments of each emission from now on.
func record(source):
	var emissions = []
	source.connect(func(...arguments): emissions.append(arguments))
	return emissions


func add(parent, node, properties = {}):
	parent.add_child(make(node, properties))
	return node


func make(object, properties):
	for key in properties:
		assert(key in object, key)
		object.set(key, properties[key])
	return object


func add_shape(parent, shape, at = Vector3.ZERO, body = StaticBody3D.new()):
	add(body, CollisionShape3D.new(), {"shape": shape})
	return add(parent, body, {"position": at})


func add_box(parent, size, at):
	return add_shape(parent, make(BoxShape3D.new(), {"size": size}), at)


func add_mesh(parent, size, at):
	var mesh = make(BoxMesh.new(), {"size": size})
	return add(parent, MeshInstance3D.new(), {"mesh": mesh, "position": at})


## A world with a floor of 10×6 m at height 0, which is not in the tree yet.
func yard():
	var world = WayworldWorld3D.new()
	add_box(world, Vector3(10, 0.2, 6), Vector3(0, -0.1, 0))
	return world


## The same with a wall along X = 0, which has a doorway round Z = 1.5.
func walled_yard(doorway = 1.2):
	var world = yard()
	add_box(world, Vector3(0.2, 3, 4.5 - doorway / 2), Vector3(0, 1.5, -0.75 - doorway / 4))
	add_box(world, Vector3(0.2, 3, 1.5 - doorway / 2), Vector3(0, 1.5, 2.25 + doorway / 4))
	return world


func start(world):
	add_child(world)
	return await baked(world)


## A running `walled_yard`. It is baked once, and the other tests open its pack.
func two_rooms(properties = {}):
	var world = make(walled_yard(), properties)
	world.pack = get_tree().get_meta("two_rooms") if get_tree().has_meta("two_rooms") else null
	await start(world)
	get_tree().set_meta("two_rooms", world.pack)
	return world


func add_agent(parent, at, properties = {}, body = null):
	var is_2d = at is Vector2
	if body == null:
		body = Node2D.new() if is_2d else Node3D.new()
	var agent = WayworldAgent2D.new() if is_2d else WayworldAgent3D.new()
	# Most tests look at exactly where it ends.
	make(agent, {"drive": WayworldAgent.Drive.MOVE_PARENT, "target_desired_distance": 0.0})
	add(body, agent, {"name": "Agent"}.merged(properties, true))
	add(parent, body, {"position": at})
	return agent


func length_of(path):
	var length = 0.0
	for index in range(1, path.size()):
		length += path[index - 1].distance_to(path[index])
	return length


## A layer drawn with `.` for floor, `#` for wall and `~` for mud of cost 9.
func tile_layer(rows, properties = {}):
	var tile_set = make(TileSet.new(), properties)
	tile_set.add_physics_layer()
	tile_set.add_custom_data_layer()
	tile_set.set_custom_data_layer_name(0, "wayworld_cost")
	tile_set.set_custom_data_layer_type(0, TYPE_FLOAT)
	var atlas = TileSetAtlasSource.new()
	atlas.texture = make(PlaceholderTexture2D.new(), {"size": Vector2(48, 16)})
	tile_set.add_source(atlas, 0)
	for tile in [FLOOR_TILE, WALL_TILE, MUD_TILE]:
		atlas.create_tile(tile)
	var wall = atlas.get_tile_data(WALL_TILE, 0)
	wall.add_collision_polygon(0)
	var corners = preload("res://addons/wayworld/internal/footprints.gd").outline_of(tile_set)
	wall.set_collision_polygon_points(0, 0, corners)
	atlas.get_tile_data(MUD_TILE, 0).set_custom_data("wayworld_cost", 9.0)
	var layer = make(TileMapLayer.new(), {"tile_set": tile_set})
	for y in rows.size():
		for x in rows[y].length():
			if rows[y][x] != " ":
				layer.set_cell(Vector2i(x, y), 0, Vector2i(".#~".find(rows[y][x]), 0))
	return layer


func tile_world(rows):
	var world = WayworldWorld2D.new()
	world.add_child(tile_layer(rows))
	return await start(world)


## The centre of a square tile of 16 pixels.
func tile(x, y):
	return Vector2(x, y) * 16 + Vector2(8, 8)
