extends "../case.gd"


func collection_of(entries):
	var collection = WayworldCollection.new()
	collection.entries.assign(entries)
	return collection


func test_instances_keep_their_spacing_box_and_weights():
	var world = await two_rooms()
	var oak = make(WayworldEntry.new(), {"mesh": BoxMesh.new(), "scale_range": Vector2(2, 3)})
	var fern = make(WayworldEntry.new(), {"mesh": BoxMesh.new()})
	var shrubs = make(WayworldEntry.new(), {"collection": collection_of([fern]), "weight": 4})
	var settings = {"position": Vector3(-2.5, 0, 0), "size": Vector3(4, 1, 4), "spacing": 0.3}
	var scatter = add(world, WayworldScatter3D.new(), settings)
	check("needs a collection" in scatter._get_configuration_warnings()[0])
	scatter.collection = collection_of([oak, shrubs])
	var oaks = scatter.get_transforms(oak)
	var all = oaks + scatter.get_transforms(fern)
	near(float(all.size()), 0.54 * 16 / 0.09, 15.0)
	near(float(oaks.size()) / all.size(), 0.2, 0.1)
	check(oaks.all(func(each): return absf(each.basis.y.length() - 2.5) <= 0.5))
	for each in all:
		check(AABB(Vector3(-4.5, -0.02, -2), Vector3(4, 0.04, 4)).has_point(each.origin))
		same(
			all.filter(func(other): return other.origin.distance_to(each.origin) < 0.299).size(), 1
		)
	var counts = scatter.get_child(-1, true).get_children().map(
		func(each): return each.multimesh.instance_count
	)
	check(oaks.size() in counts and counts.size() == 2)
	scatter.random_seed = 1
	check(scatter.get_transforms(oak) != oaks)
	scatter.random_seed = 0
	same(scatter.get_transforms(oak), oaks)


func test_blocking_instances_are_in_the_way_until_they_go():
	var world = await two_rooms()
	var tree = make(WayworldEntry.new(), {"mesh": BoxMesh.new(), "blocking_radius": 0.2})
	var settings = {"collection": collection_of([tree]), "size": Vector3(8, 1, 4), "spacing": 2.0}
	var scatter = add(world, WayworldScatter3D.new(), settings)
	var trunk = scatter.get_transforms(tree)[0].origin
	await frames(4)
	check(world.load_state(world.save_state()))
	await frames(4)
	check(not world.can_see(trunk + Vector3.FORWARD * 0.6, trunk + Vector3.BACK * 0.6))
	scatter.density = 0.0
	await frames(4)
	check(world.can_see(trunk + Vector3.FORWARD * 0.6, trunk + Vector3.BACK * 0.6))


func test_a_collection_that_holds_itself_is_an_error():
	var world = await two_rooms()
	var entry = WayworldEntry.new()
	entry.collection = collection_of([entry])
	add(world, WayworldScatter3D.new(), {"collection": entry.collection})
	await frames(2)
	expect_error("Wayworld:")
	entry.collection = null
