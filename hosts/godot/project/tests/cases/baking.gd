extends "../case.gd"


func is_floor(world, point):
	return world.get_closest_point(point).distance_to(point) < 0.08


func test_every_kind_of_shape_is_solid():
	var world = yard()
	var cube = PackedVector3Array(range(8).map(AABB(-Vector3.ONE / 2, Vector3.ONE).get_endpoint))
	var shapes = [
		SphereShape3D.new(),
		CapsuleShape3D.new(),
		CylinderShape3D.new(),
		make(ConvexPolygonShape3D.new(), {"points": cube}),
		BoxMesh.new().create_trimesh_shape(),
	]
	for index in shapes.size():
		add_shape(world, shapes[index], Vector3(index * 2 - 4, 0.5, -1.5))
	var square = [Vector2(-0.5, 0), Vector2(0.5, 0), Vector2(0.5, 2), Vector2(-0.5, 2)]
	var body = add(world, StaticBody3D.new(), {"position": Vector3(0, 0, 1.5)})
	add(body, CollisionPolygon3D.new(), {"polygon": square})
	await start(world)
	for index in shapes.size():
		var end = world.cast_ray(Vector3(index * 2 - 4, 0, 0), Vector3(index * 2 - 4, 0, -2.6))
		near(end.z, -0.7, 0.15)
	near(world.cast_ray(Vector3.ZERO, Vector3(0, 0, 2.6)).z, 0.7, 0.15)


func test_colliders_stand_in_for_their_meshes_and_what_moves_is_left_out():
	var world = yard()
	var block = Vector3(0.6, 3, 0.6)
	var plain = add_mesh(world, block, Vector3(-4, 0, -2))
	var hidden = make(add_mesh(world, block, Vector3(-2, 0, -2)), {"visible": false})
	var ignored = add_mesh(world, block, Vector3(0, 0, -2))
	ignored.add_to_group("wayworld_ignore")
	var imported = add_mesh(world, block, Vector3(2, 0, -2))
	add_box(imported, block, Vector3(2, 0, 0))
	var moving = [AnimatableBody3D.new(), Area3D.new(), CharacterBody3D.new()]
	for index in moving.size():
		add_shape(world, BoxShape3D.new(), Vector3(index * 2 - 4, 0.5, 2), moving[index])
		add_mesh(moving[index], block, Vector3.ZERO)
	var disabled = add_box(world, block, Vector3(2, 0, 2))
	disabled.get_child(0).disabled = true
	var masked = make(add_box(world, block, Vector3(4, 0, 2)), {"collision_layer": 2})
	world.collision_mask = 1
	await start(world)
	check(not is_floor(world, plain.position) and not is_floor(world, Vector3(4, 0, -2)))
	for node in [hidden, ignored, imported, disabled, masked] + moving:
		check(is_floor(world, node.position * Vector3(1, 0, 1)), str(node))

	world.source = WayworldWorld3D.Source.COLLIDERS
	world.bake()
	await baked(world)
	check(is_floor(world, plain.position))


func test_a_mirrored_box_is_solid_inside():
	var world = yard()
	add_mesh(world, Vector3(3, 5, 3), Vector3(-2.5, 2, 0))
	add_mesh(world, Vector3(3, 5, 3), Vector3(2.5, 2, 0)).scale.x = -1
	await start(world)
	check(not is_floor(world, Vector3(-2.5, 0, 0)) and not is_floor(world, Vector3(2.5, 0, 0)))


func test_a_height_map_agrees_with_physics():
	var heights = PackedFloat32Array()
	for index in 7 * 5:
		heights.append(0.3 * (index % 7) + 0.1 * floorf(index / 7.0))
	heights[0] = NAN
	var shape = make(HeightMapShape3D.new(), {"map_width": 7, "map_depth": 5, "map_data": heights})
	var world = WayworldWorld3D.new()
	add_shape(world, shape, Vector3(20, 1, 0))
	await start(world)
	await frames(2)
	for point in [Vector3(21.3, 9, 1.1), Vector3(18.2, 9, 0.7), Vector3(22, 9, -1.2)]:
		var ray = PhysicsRayQueryParameters3D.create(point, point + Vector3.DOWN * 20)
		var hit = world.get_world_3d().direct_space_state.intersect_ray(ray)
		near(world.get_closest_point(point), hit.position, 0.05)
	check(not is_floor(world, Vector3(17.35, 1.14, -1.65)), "the hole")


func test_csg_is_baked_with_its_holes():
	var world = yard()
	var wall = add(world, CSGBox3D.new(), {"size": Vector3(0.2, 6, 6)})
	var hole = {"size": Vector3(1, 5, 1.2), "position": DOORWAY}
	add(wall, CSGBox3D.new(), hole).operation = CSGShape3D.OPERATION_SUBTRACTION
	await start(world)
	near(length_of(world.find_path(WEST, EAST)), 8.9, 0.3)


func test_a_grid_map_has_shapes_or_meshes_with_their_turns():
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, make(BoxMesh.new(), {"size": Vector3(2, 0.2, 2)}))
	library.set_item_mesh_transform(0, Transform3D(Basis(), Vector3(0, 0.9, 0)))
	library.create_item(1)
	var panel = make(BoxShape3D.new(), {"size": Vector3(2, 2, 0.2)})
	library.set_item_shapes(1, [panel, Transform3D(Basis(), Vector3(0, 0, 0.5))])
	var world = WayworldWorld3D.new()
	var map = add(world, GridMap.new(), {"mesh_library": library})
	for x in 3:
		map.set_cell_item(Vector3i(x, -1, 0), 0)
	var turn = map.get_orthogonal_index_from_basis(Basis(Vector3.UP, PI / 2))
	map.set_cell_item(Vector3i(2, 0, 0), 1, turn)
	await start(world)
	near(world.cast_ray(Vector3(1, 0, 1), Vector3(5.9, 0, 1)), Vector3(5.1, 0, 1), 0.15)


func test_multimesh_instances_are_baked():
	var multimesh = make(MultiMesh.new(), {"transform_format": MultiMesh.TRANSFORM_3D})
	make(multimesh, {"mesh": BoxMesh.new(), "instance_count": 1})
	multimesh.buffer = [1, 0, 0, 2, 0, 4, 0, 0, 0, 0, 1, -1]
	var world = yard()
	add(world, MultiMeshInstance3D.new(), {"multimesh": multimesh})
	await start(world)
	near(world.cast_ray(Vector3(0, 0, -1), Vector3(4, 0, -1)).x, 1.2, 0.15)


func test_costs_blocked_tops_ladders_and_bodies():
	var world = yard()
	add_mesh(world, Vector3(2, 0.04, 2), Vector3(-2, 0, 0)).set_meta("wayworld_cost", 20)
	add_mesh(world, Vector3(1, 0.1, 1), Vector3(0.5, 0, 2)).add_to_group("wayworld_blocked")
	add_box(world, Vector3(2, 2, 2), Vector3(4, 1, 0))
	add_mesh(world, Vector3(0.1, 2, 0.8), Vector3(2.95, 1, 0)).add_to_group("wayworld_ladder")
	var climber = make(WayworldBody.new(), {"name": "climber", "climbs_ladders": true})
	world.bodies.assign([WayworldBody.new(), climber])
	await start(world)
	check(length_of(world.find_path(Vector3(-4, 0, 0), Vector3.ZERO)) > 4.6, "round the mud")
	check(not is_floor(world, Vector3(0.5, 0.05, 2)))
	var walker = make(WayworldWalker.new(), {"body_name": "climber"})
	check(not world.is_reachable(Vector3.ZERO, Vector3(4, 2, 0)))
	same(world.query_path(Vector3.ZERO, Vector3(4, 2, 0), walker).crossings[0].kind, "ladder")


func test_a_radius_chooses_the_body():
	var world = walled_yard()
	world.bodies.assign(
		[WayworldBody.new(), make(WayworldBody.new(), {"name": "ogre", "radius": 0.8})]
	)
	await start(world)
	check(world.is_reachable(WEST, EAST, make(WayworldWalker.new(), {"radius": 0.3})))
	check(not world.is_reachable(WEST, EAST, make(WayworldWalker.new(), {"radius": 0.5})))
	same(world.find_path(WEST, EAST, make(WayworldWalker.new(), {"body_name": "elf"})).size(), 0)
	expect_error("no body named `elf`")


func test_agents_and_doors_carry_on_through_a_bake():
	var world = await two_rooms()
	var door = add(world, WayworldDoor3D.new(), {"position": DOORWAY})
	door.state = WayworldDoor3D.State.CLOSED
	var agent = add_agent(world, WEST, {"waits_if_unreachable": true, "target_position": EAST})
	await frames(10)
	var progress = record(world.bake_progressed)
	var finishes = record(world.bake_finished)
	var file_count = world.pack.files.size()
	world.get_child(1).queue_free()
	world.bake()
	await frames(3)
	world.bake()
	await baked(world)
	same(finishes, [[""]])
	same([progress[0], progress[-1]], [[0.0], [1.0]])
	check(world.pack.files.size() <= file_count, "the old files are gone")
	await until(agent.is_target_reached)
	check(not world.is_reachable(WEST, DOORWAY), "the door is still shut")


func test_a_pack_works_from_a_file_and_where_its_world_is():
	var path = "user://test_pack.res"
	ResourceSaver.save((await two_rooms()).pack, path)
	var world = make(WayworldWorld3D.new(), {"pack": load(path), "position": Vector3(100, 5, 0)})
	DirAccess.remove_absolute(path)
	world.rotation.y = 1.0
	add_child(world)
	check(world.has_level() and not world.is_baking())
	var corners = world.find_path(world.to_global(WEST), world.to_global(EAST))
	near(length_of(corners), 8.9, 0.3)
	near(corners[-1], world.to_global(EAST), 0.01)


func test_bad_levels_are_errors():
	var world = add(self, WayworldWorld3D.new())
	same(world.find_path(WEST, EAST).size(), 0)
	expect_error("no level yet")
	same(await world.wait_for_level(), false)
	expect_error("nothing to bake")
	add_mesh(world, Vector3(4, 1, 4), Vector3.ZERO).set_meta("wayworld_cost", "high")
	check("must be a number" in await world.bake())
	expect_error("the cost of")
	world.get_child(0).remove_meta("wayworld_cost")
	world.bodies.assign([make(WayworldBody.new(), {"max_climb": 9.0})])
	world.bake()
	await baked(world)
	expect_error("climb")


func test_a_damaged_pack_leaves_the_level_as_it_was():
	var world = await two_rooms()
	var files = {}
	for file in world.pack.files:
		files[file] = world.pack.files[file].slice(0, 40)
	world.pack = make(WayworldPack.new(), {"files": files})
	expect_error("can't open its pack")
	check(world.is_reachable(WEST, EAST))


func test_a_world_can_be_freed_while_it_bakes():
	var world = add(self, yard())
	await world.bake_progressed
	var before = get_child_count()
	world.queue_free()
	await frames(2)
	same(get_child_count(), before - 1)


func test_the_overlay_has_islands_and_narrow_gaps():
	var world = await start(walled_yard(0.5))
	world.draw_in_game = true
	var overlay = world._runtime.overlay
	while overlay.survey.is_empty():
		OS.delay_msec(4)
		await get_tree().process_frame
	same(overlay.survey.island_count, 2)
	same(overlay.survey.narrow_gaps.size(), 1)
	near(overlay.survey.narrow_gaps[0], DOORWAY, 0.5)
	var sides = {}
	for index in overlay.survey.islands.size():
		sides[[overlay.survey.islands[index], overlay.survey.triangles[3 * index].x > 0]] = true
	same(sides.size(), 2)
	check(world.get_child(-1, true) is MeshInstance3D)


func test_a_mark_inside_a_csg_tree_is_refused():
	for mark in ["wayworld_blocked", "wayworld_ignore", "wayworld_ladder", "wayworld_cost"]:
		var world = yard()
		var root = add(world, CSGCombiner3D.new(), {"name": "Root"})
		var inner = add(root, CSGCombiner3D.new(), {"name": "Inner"})
		var lava = add(inner, CSGBox3D.new(), {"name": "Lava", "size": Vector3(2, 0.1, 8)})
		if mark == "wayworld_cost":
			lava.set_meta(mark, 5)
		else:
			lava.add_to_group(mark)
		await start(world)
		expect_error("Root/Inner/Lava has a mark")
		if mark == "wayworld_blocked":
			root.add_to_group(mark)
			world.bake()
			await baked(world)
			check(world.has_level() and not world.is_reachable(WEST, EAST))
		world.free()
