extends Node3D
## Square rooms with doorways and pillars, baked by both systems for the same body.

const ROOM_METRES := 10
const ROOM_TILES := 16
const RADIUS := 0.4
const CELL := 0.2

var side: int
var world := WayworldWorld3D.new()
var map: RID
## Godot's and Wayworld's, in microseconds.
var bake_times: Array[float] = [INF, INF]
## The part of Wayworld's that holds up the main thread, when it opens the new pack.
var opening_time := INF


func _init(rooms: int) -> void:
	side = rooms * ROOM_METRES
	# Godot rounds a radius up to whole cells, so this is one that both can bake exactly.
	world.bodies.append(WayworldBody.new())
	world.bodies[0].radius = RADIUS
	add_child(world)
	_add_box(Vector3(side / 2.0, -0.5, side / 2.0), Vector3(side, 1.0, side))
	for index: int in rooms * rooms:
		var corner := Vector3(index % rooms, 0.0, floorf(float(index) / rooms)) * ROOM_METRES
		for along: Vector3 in [Vector3.RIGHT, Vector3.BACK]:
			var doorway := randf_range(2.0, ROOM_METRES - 4.0)
			_add_wall(corner, along * doorway)
			_add_wall(corner + along * (doorway + 2.0), along * (ROOM_METRES - doorway - 2.0))
		for x: float in [2.5, 6.0]:
			_add_wall(
				corner + Vector3(x + randf(), 0.0, randf_range(2.5, 7.0)), Vector3(0.5, 0.0, 0.5)
			)


func bake_both() -> void:
	await world.wait_for_level()
	var mesh := NavigationMesh.new()
	mesh.cell_size = CELL
	mesh.cell_height = CELL
	mesh.agent_radius = RADIUS
	mesh.agent_height = 2.0
	mesh.agent_max_climb = 0.4
	mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	for repeat: int in 3:
		var started := Time.get_ticks_usec()
		var source := NavigationMeshSourceGeometryData3D.new()
		NavigationServer3D.parse_source_geometry_data(mesh, source, world)
		NavigationServer3D.bake_from_source_geometry_data(mesh, source)
		bake_times[0] = minf(bake_times[0], Time.get_ticks_usec() - started)
		# With no earlier pack, nothing is reused.
		world.pack = null
		started = Time.get_ticks_usec()
		world.bake()
		while world.is_baking():
			OS.delay_usec(500)
			await get_tree().process_frame
		bake_times[1] = minf(bake_times[1], Time.get_ticks_usec() - started)
		started = Time.get_ticks_usec()
		world.pack = world.pack.duplicate()
		opening_time = minf(opening_time, Time.get_ticks_usec() - started)

	map = get_world_3d().navigation_map
	NavigationServer3D.map_set_cell_size(map, CELL)
	NavigationServer3D.map_set_cell_height(map, CELL)
	var region := NavigationRegion3D.new()
	region.navigation_mesh = mesh
	add_child(region)
	while NavigationServer3D.map_get_iteration_id(map) == 0:
		await get_tree().physics_frame
	while NavigationServer3D.map_get_closest_point_owner(map, Vector3.ONE) != region.get_rid():
		await get_tree().physics_frame


## A world reads its rate as it enters the tree.
func set_tick_rate(ticks_per_second: int) -> void:
	remove_child(world)
	world.ticks_per_second = ticks_per_second
	add_child(world)


## Points that are well clear of walls.
func random_points(count: int) -> PackedVector3Array:
	var points := PackedVector3Array()
	while points.size() < count:
		var point := Vector3(randf() * side, 0.0, randf() * side)
		if world.is_reachable(Vector3(1.5, 0.0, 1.5), point):
			if world.get_nearest_wall(point, 0.3).is_empty():
				points.append(point)
	return points


## Gives a 2D world and a grid the same rooms of tiles, and lists the open cells.
static func lay_tiles(tiles: int, flat: WayworldWorld2D, grid: AStarGrid2D) -> Array[Vector2i]:
	var layer := TileMapLayer.new()
	layer.tile_set = TileSet.new()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(16, 16, false, Image.FORMAT_L8))
	atlas.create_tile(Vector2i.ZERO)
	layer.tile_set.add_source(atlas, 0)
	layer.hide()
	flat.add_child(layer)
	grid.region = Rect2i(0, 0, tiles, tiles)
	grid.cell_size = layer.tile_set.tile_size
	grid.offset = grid.cell_size / 2.0
	grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	grid.default_compute_heuristic = AStarGrid2D.HEURISTIC_OCTILE
	grid.default_estimate_heuristic = AStarGrid2D.HEURISTIC_OCTILE
	grid.update()
	for y: int in range(0, tiles, ROOM_TILES):
		for x: int in range(0, tiles, ROOM_TILES):
			for along: Vector2i in [Vector2i.RIGHT, Vector2i.DOWN]:
				var wall := Rect2i(Vector2i(x, y), Vector2i.ONE + along * (ROOM_TILES - 1))
				grid.fill_solid_region(wall)
				var doorway := wall.position + along * randi_range(2, ROOM_TILES - 4)
				grid.fill_solid_region(Rect2i(doorway, Vector2i.ONE + along), false)
			grid.fill_solid_region(Rect2i(x + randi_range(3, 11), y + randi_range(3, 11), 2, 2))
	var open: Array[Vector2i] = []
	for y: int in tiles:
		for x: int in tiles:
			if not grid.is_point_solid(Vector2i(x, y)):
				open.append(Vector2i(x, y))
				layer.set_cell(Vector2i(x, y), 0, Vector2i.ZERO)
	return open


func _add_wall(from: Vector3, extent: Vector3) -> void:
	_add_box(from + extent / 2.0 + Vector3.UP * 0.75, extent + Vector3(0.3, 1.5, 0.3))


func _add_box(center: Vector3, size: Vector3) -> void:
	var box := BoxShape3D.new()
	box.size = size
	var shape := CollisionShape3D.new()
	shape.shape = box
	var body := StaticBody3D.new()
	body.position = center
	body.add_child(shape)
	world.add_child(body)
