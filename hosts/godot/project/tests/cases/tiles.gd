extends "../case.gd"

const ROOMS = ["...#...", "...#...", ".......", "...#..."]


## Steps from a cell to every other, by Godot's own idea of which cells touch.
func flood(layer, from):
	var steps = {from: 0}
	var open = [from]
	for cell in open:
		for next in layer.get_surrounding_cells(cell):
			if next not in steps and layer.get_cell_atlas_coords(next) == FLOOR_TILE:
				steps[next] = steps[cell] + 1
				open.append(next)
	return steps


func test_every_shape_and_layout_has_godots_neighbors():
	var kinds = [[TileSet.TILE_SHAPE_SQUARE, 0, 0], [TileSet.TILE_SHAPE_HALF_OFFSET_SQUARE, 1, 0]]
	for layout in 6:
		kinds.append([TileSet.TILE_SHAPE_ISOMETRIC, layout, layout % 2])
		kinds.append_array(
			[0, 1].map(func(axis): return [TileSet.TILE_SHAPE_HEXAGON, layout, axis])
		)
	var world = WayworldWorld2D.new()
	world.bodies.assign([make(WayworldBody.new(), {"moves_diagonally": false})])
	make(world, {"position": Vector2(70, -30), "scale": Vector2(2, 2)})
	for kind in kinds:
		var shape = {"tile_shape": kind[0], "tile_layout": kind[1], "tile_offset_axis": kind[2]}
		var layer = tile_layer([], shape.merged({"tile_size": Vector2i(32, 20)}))
		for index in 49:
			var cell = Vector2i(index % 7 - 4, floori(index / 7.0) - 3)
			layer.set_cell(cell, 0, WALL_TILE if randf() < 0.25 and cell else FLOOR_TILE)
		var own = world.duplicate()
		add(own, layer, {"position": Vector2(5, 9)})
		await start(own)
		var steps = flood(layer, Vector2i.ZERO)
		var center = func(cell): return layer.to_global(layer.map_to_local(cell))
		for cell in layer.get_used_cells():
			var path = own.find_tile_path(center.call(Vector2i.ZERO), center.call(cell))
			check(path.size() == steps.get(cell, -1) + 1, "%s to %s" % [kind, cell])
			if not path.is_empty():
				near(path[-1], center.call(cell), 0.01)
		own.free()
	world.free()


func test_costs_holes_and_layers():
	var world = WayworldWorld2D.new()
	world.add_child(tile_layer([".~. .", "...  ", "....."]))
	var walls = add(world, tile_layer(["", "", "   ."]))
	walls.add_to_group("wayworld_blocked")
	await start(world)
	check(tile(1, 0) not in world.find_tile_path(tile(0, 0), tile(2, 0)), "round the mud")
	same(world.query_path(tile(0, 0), tile(4, 0)).outcome, "unreachable")
	same(world.query_path(tile(0, 0), tile(3, 2)).outcome, "target_blocked")


func test_a_map_of_walls_alone_has_a_floor():
	var world = await tile_world(["#####", "#   #", "#####"])
	same(Array(world.find_tile_path(tile(1, 1), tile(3, 1))), [tile(1, 1), tile(2, 1), tile(3, 1)])


func test_layers_of_other_sizes_are_an_error():
	var world = WayworldWorld2D.new()
	world.add_child(tile_layer(["."]))
	world.add_child(tile_layer(["."], {"tile_size": Vector2i(8, 8)}))
	await start(world)
	expect_error("differ in size or shape")


func test_queries_are_in_pixels():
	var world = await tile_world(ROOMS)
	near(world.get_travel_time(tile(0, 2), tile(6, 2), 48.0), 2.0, 0.01)
	var wall = world.get_nearest_wall(Vector2(38, 20), 30.0)
	near(wall.direction, Vector2.RIGHT, 0.01)
	near(wall.distance, 10 - 0.4 * 16, 0.5)
	same(world.get_points_within(tile(0, 0), 16.0).size(), 3)
	check(world.can_see(tile(0, 2), tile(6, 2)) and not world.can_see(tile(0, 0), tile(6, 0)))
	near(world.find_flee_path(tile(1, 2), [tile(0, 2)], 48.0)[-1], tile(4, 2), 2.0)
	check(world.would_cut_off(Rect2(48, 32, 16, 16), tile(0, 0), tile(6, 0)))
	check(not world.would_cut_off(Rect2(16, 32, 16, 16), tile(0, 0), tile(6, 0)))
	near(world.get_closest_point(Vector2(-40, 8)), tile(0, 0), 4.0)


func test_agents_steer_step_and_drive_bodies():
	var world = await tile_world(ROOMS)
	var steering = add_agent(world, tile(0, 0), {"turns_parent": true})
	var stepping = add_agent(world, tile(0, 3), {"steps_on_tiles": true})
	var body = make(CharacterBody2D.new(), {"motion_mode": CharacterBody2D.MOTION_MODE_FLOATING})
	add(body, CollisionShape2D.new(), {"shape": make(CircleShape2D.new(), {"radius": 4})})
	var driven = add_agent(world, tile(6, 3), {"drive": WayworldAgent.Drive.CHARACTER_BODY}, body)
	var targets = {steering: Vector2(100, 11), stepping: tile(6, 3), driven: tile(1, 1)}
	for agent in targets:
		agent.target_position = targets[agent]
	await until(func(): return targets.keys().all(func(agent): return agent.is_target_reached()))
	await frames(10)
	for agent in targets:
		near(agent.get_parent().position, targets[agent], 3.0)
	check(steering.get_parent().transform.x.dot(Vector2(1, -1)) > 0.5, "it faces the way it went")


func test_an_agent_keeps_to_corridors_of_one_tile():
	for shape in [
		TileSet.TILE_SHAPE_SQUARE, TileSet.TILE_SHAPE_HEXAGON, TileSet.TILE_SHAPE_ISOMETRIC
	]:
		var world = WayworldWorld2D.new()
		var rows = [".....", "####.", ".....", ".####", "....."]
		var layout = {"tile_shape": shape, "tile_layout": TileSet.TILE_LAYOUT_DIAMOND_DOWN}
		var layer = add(world, tile_layer(rows, layout))
		await start(world)
		var ends = [Vector2i(0, 0), Vector2i(4, 4)].map(layer.map_to_local)
		var agent = add_agent(world, ends[0], {"target_position": ends[1], "max_speed": 64.0})
		var visited = {}
		var has_arrived = func():
			visited[layer.local_to_map(agent.get_parent().position)] = true
			return agent.is_target_reached()
		await until(has_arrived, 8.0)
		check(
			visited.keys().all(func(cell): return layer.get_cell_atlas_coords(cell) == FLOOR_TILE)
		)
		world.free()


func test_doors_links_and_obstacles():
	var world = await tile_world(ROOMS)
	var door = add(world, WayworldDoor2D.new(), {"position": tile(3, 2), "keys": ["red"]})
	door.state = WayworldDoor2D.State.LOCKED
	same(world.get_blocking_door(tile(0, 0), tile(6, 0)), door)
	check(world.is_reachable(tile(0, 0), tile(6, 0), make(WayworldWalker.new(), {"keys": ["red"]})))
	door.size = Vector2(48, 16)
	check(not world.is_reachable(tile(0, 0), tile(2, 2)))
	check(world.is_reachable(tile(0, 0), tile(2, 1)) and world.is_reachable(tile(0, 0), tile(1, 2)))
	var link = add(world, WayworldLink2D.new(), {"position": tile(1, 0)})
	await frames(4)
	same(world.query_path(tile(0, 0), tile(6, 0)).crossings[0].owner, link)
	var crate = make(RectangleShape2D.new(), {"size": Vector2(16, 16)})
	add(world, WayworldObstacle2D.new(), {"shape": crate, "position": tile(6, 3)})
	await frames(4)
	same(world.query_path(tile(0, 0), tile(6, 3)).outcome, "target_blocked")
	check(world.is_reachable(tile(0, 0), tile(6, 2)))


func test_a_crowd_is_drawn_in_pixels():
	var world = await tile_world(ROOMS)
	var crowd = add(
		world, WayworldCrowd2D.new(), {"mesh": QuadMesh.new(), "position": Vector2(9, 0)}
	)
	var arrivals = record(crowd.navigation_finished)
	var agent = crowd.spawn([tile(0, 0)])[0]
	crowd.set_target(agent, tile(6, 0))
	await until(func(): return arrivals == [[agent]])
	await frames(6)
	var buffer = crowd.multimesh.buffer
	near(Vector2(buffer[3], buffer[7]), tile(6, 0) - crowd.position, 0.5)
	near(Vector2(buffer[0], buffer[5]), Vector2(1, -1), 0.001)


func test_scenes_are_scattered_on_floors():
	var world = await tile_world(["....####", "....####", "....####", "....####"])
	var scene = PackedScene.new()
	scene.pack(add(self, Marker2D.new()))
	var entry = make(WayworldEntry.new(), {"scene": scene})
	var scatter = add(world, WayworldScatter2D.new(), {"spacing": 12.0})
	scatter.collection = WayworldCollection.new()
	scatter.collection.entries.append(entry)
	var transforms = scatter.get_transforms(entry)
	check(transforms.size() > 8)
	check(transforms.all(func(each): return Rect2(0, 0, 64, 64).has_point(each.origin)))
	same(scatter.get_child(-1, true).get_child(0).global_transform, transforms[0])


func is_wall(world, point):
	return world.query_path(point, point).outcome != "found"


func has_collider(world, point):
	var query = make(PhysicsPointQueryParameters2D.new(), {"position": point})
	return not world.get_world_2d().direct_space_state.intersect_point(query).is_empty()


func set_wall_polygon(layer, corners):
	var wall = layer.tile_set.get_source(0).get_tile_data(WALL_TILE, 0)
	wall.set_collision_polygon_points(0, 0, PackedVector2Array(corners))


func open_layer(width, height, properties = {}):
	return tile_layer(range(height).map(func(_row): return ".".repeat(width)), properties)


func test_a_large_tile_blocks_what_physics_does_however_it_is_flipped():
	var world = WayworldWorld2D.new()
	var layer = add(world, open_layer(56, 7))
	# An L, drawn a pixel too large.
	var corners = [[-9, -9], [41, -9], [41, 9], [9, 9], [9, 25], [-9, 25]]
	set_wall_polygon(layer, corners.map(func(xy): return Vector2(xy[0], xy[1])))
	for flips in 8:
		var alternative = flips * TileSetAtlasSource.TRANSFORM_FLIP_H
		layer.set_cell(Vector2i(3 + 7 * flips, 3), 0, WALL_TILE, alternative)
	await start(world)
	await frames(2)
	var centers = layer.get_used_cells().map(layer.map_to_local)
	var walls = centers.filter(func(point): return is_wall(world, point))
	same(walls.size(), 8 * 4)
	same(walls, centers.filter(func(point): return has_collider(world, point)))


func test_a_large_tile_blocks_its_neighbors_on_every_lattice():
	for shape in 4:
		for axis in 2:
			var world = WayworldWorld2D.new()
			var layer = add(
				world, open_layer(7, 7, {"tile_shape": shape, "tile_offset_axis": axis})
			)
			var cells = layer.get_surrounding_cells(Vector2i(3, 3))
			var center = layer.map_to_local(Vector2i(3, 3))
			var star = cells.map(func(cell): return (layer.map_to_local(cell) - center) * 0.9)
			set_wall_polygon(layer, Geometry2D.convex_hull(star).slice(1))
			layer.set_cell(Vector2i(3, 3), 0, WALL_TILE)
			await start(world)
			for cell in layer.get_used_cells():
				var expected = cell in cells or cell == Vector2i(3, 3)
				check(
					is_wall(world, layer.map_to_local(cell)) == expected, str([shape, axis, cell])
				)
			world.free()


func test_a_fence_along_a_tiles_edge_is_a_wall():
	var world = WayworldWorld2D.new()
	var layer = add(world, tile_layer([".#."]))
	set_wall_polygon(layer, [Vector2(7, -8), Vector2(8, -8), Vector2(8, 8), Vector2(7, 8)])
	await start(world)
	same(range(3).map(func(x): return is_wall(world, tile(x, 0))), [false, true, false])


func test_the_static_shapes_of_scene_tiles_are_walls():
	var world = make(WayworldWorld2D.new(), {"collision_mask": 1})
	var layer = add(world, open_layer(12, 3), {"position": Vector2(32, 0)})
	var scenes = TileSetScenesCollectionSource.new()
	layer.tile_set.add_source(scenes, 1)
	var post = make(RectangleShape2D.new(), {"size": Vector2(16, 48)})
	var rail = make(SegmentShape2D.new(), {"a": Vector2(0, -20), "b": Vector2(0, 20)})
	var masked = make(StaticBody2D.new(), {"collision_layer": 2})
	var bodies = [
		StaticBody2D.new(), StaticBody2D.new(), AnimatableBody2D.new(), Area2D.new(), masked
	]
	for index in bodies.size():
		var body = bodies[index]
		add(body, CollisionShape2D.new(), {"shape": rail if index == 1 else post}).owner = body
		var scene = PackedScene.new()
		scene.pack(body)
		body.free()
		layer.set_cell(
			Vector2i(1 + 2 * index, 1), 1, Vector2i.ZERO, scenes.create_scene_tile(scene)
		)
	await start(world)
	for cell in layer.get_used_cells():
		check(is_wall(world, tile(cell.x + 2, cell.y)) == (cell.x in [1, 3]), str(cell))


func test_empty_cells_are_floor_only_among_bare_walls():
	var decorated = ["#######", "#     #", "#  .  #", "#     #", "#######"]
	var with_exit = ["### ###", "#     #", "#  .  #", "#.    #", "#######"]
	var with_pit = ["#####   ", "# ..#   ", "#...#   ", "#####  #"]
	var bridge = [".      ", ".      ", ".......", "      ."]
	for rows in [decorated, with_exit, with_pit, bridge]:
		var world = await tile_world(rows)
		check(is_wall(world, tile(1, 1)) == (rows in [with_pit, bridge]), str(rows))
		for choice in [WayworldWorld2D.EmptyCells.FLOOR, WayworldWorld2D.EmptyCells.HOLE]:
			world.empty_cells = choice
			world.bake()
			await baked(world)
			same(is_wall(world, tile(1, 1)), choice == WayworldWorld2D.EmptyCells.HOLE)
		world.free()


func test_a_query_sees_a_move_in_the_same_frame():
	var world = await tile_world(ROOMS)
	var door = add(world, WayworldDoor2D.new(), {"state": WayworldDoor2D.State.CLOSED})
	door.position = tile(0, 3)
	await frames(2)
	door.position = tile(3, 2)
	same(world.get_blocking_door(tile(0, 0), tile(6, 0)), door)
