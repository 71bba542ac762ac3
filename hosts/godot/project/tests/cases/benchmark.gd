extends "../case.gd"

const Agents = preload("../../benchmark/agents.gd")
const Level = preload("../../benchmark/level.gd")


func test_it_counts_each_overlapping_pair_once():
	var points = range(200).map(func(_index): return Vector3(randf(), 0, randf()) * 12)
	var pairs = 0
	for index in points.size():
		for other in index:
			pairs += int(points[index].distance_to(points[other]) < Agents.OVERLAP_METRES)
	check(pairs > 0)
	same(Agents.count_overlaps(points), pairs)


func test_its_world_ticks_at_the_rate_that_a_row_says():
	var level = add(self, Level.new(1))
	await baked(level.world)
	for rate in [60, 20]:
		level.set_tick_rate(rate)
		await frames(6)
		var before = level.world.get_slot("world.tick")
		await frames(60)
		near(float(level.world.get_slot("world.tick") - before), float(rate), 1.0)
