extends SceneTree
## Sets Wayworld beside Godot's own navigation, and prints the rows of a Markdown table.
## `hosts/godot/bench` runs it.

const Agents := preload("agents.gd")
const Level := preload("level.gd")

const REPEATS := 5
const PATHS := 200
const GRID_PATHS := 40
const AGENT_NAMES: Array[String] = ["`NavigationAgent3D`", "Same script", "`MOVE_PARENT`", "Crowd"]

var _agent_rows := PackedStringArray()
## For each comparison, the length of Wayworld's paths over that of Godot's.
var _length_ratios: Array[float] = []


## One kind of agent at one rate, with its best times and its other figures' means.
class AgentRun:
	var kind: Agents.Kind
	var ticks_per_second: int
	var frame_time := INF
	var steady_frame_time := INF
	var overlaps := 0.0
	var mean_speed := 0.0

	func _init(of_kind: Agents.Kind, rate: int) -> void:
		kind = of_kind
		ticks_per_second = rate


func _initialize() -> void:
	await process_frame
	seed(1)
	print("| Work | Beside | Godot | Wayworld | Ratio |\n|---|---|---|---|---|")
	for rooms: int in [3, 12]:
		var level := Level.new(rooms)
		root.add_child(level)
		await level.bake_both()
		_row("Bake, %d m square" % level.side, "`NavigationMesh`", level.bake_times, "ms")
		if rooms == 12:
			print("| Of that, opening the pack | | | %.0f ms | |" % (level.opening_time / 1000.0))
		_mesh_paths(level)
		if rooms == 12:
			await _agents(level)
		level.free()
	for side: int in [128, 512]:
		await _grid_paths(side)
	print("\n| 1,000 agents | Ticks/s | Frame, from the order | Frame, steady | Overlaps | m/s |")
	print("|---|---|---|---|---|---|\n", "\n".join(_agent_rows))
	var machine := [
		"{major}.{minor}.{patch}".format(Engine.get_version_info()), OS.get_processor_count()
	]
	print("\nMeasured in Godot %s on %d cores: %s." % (machine + [OS.get_processor_name()]))
	var extremes := [_length_ratios.min(), _length_ratios.max()]
	print("Wayworld's paths are %.2f to %.2f times as long as Godot's." % extremes)
	quit()


## `times` are Godot's and Wayworld's, in microseconds.
func _row(work: String, peer: String, times: Array[float], unit: String) -> void:
	var scale := 1000.0 if unit == "ms" else 1.0
	var cells := [work, peer, _short(times[0] / scale), unit, _short(times[1] / scale), unit]
	print("| %s | %s | %s %s | %s %s | %s× |" % (cells + [_short(times[0] / times[1])]))


func _short(number: float) -> String:
	return ("%.0f" if number >= 10.0 else "%.1f" if number >= 1.0 else "%.2f") % number


## Takes turns between the finders, and gives each one's best time for a path. A call of one finds
## `count` paths.
func _race(finders: Array[Callable], count: int) -> Array[float]:
	var best: Array[float] = []
	best.resize(finders.size())
	best.fill(INF)
	for repeat: int in REPEATS:
		for index: int in finders.size():
			var started := Time.get_ticks_usec()
			finders[index].call()
			best[index] = minf(best[index], float(Time.get_ticks_usec() - started) / count)
	return best


func _mesh_paths(level: Level) -> void:
	var starts := level.random_points(PATHS)
	var ends := level.random_points(PATHS)
	var map := level.map
	var world := level.world
	var theirs := []
	var ours := []
	theirs.resize(PATHS)
	ours.resize(PATHS)
	var godot := func() -> void:
		for index: int in PATHS:
			theirs[index] = NavigationServer3D.map_get_path(map, starts[index], ends[index], true)
	var wayworld := func() -> void:
		for index: int in PATHS:
			ours[index] = world.find_path(starts[index], ends[index])
	_row("Path, %d m square" % level.side, "`map_get_path`", _race([godot, wayworld], PATHS), "µs")
	_compare(theirs, ours, Array(ends))


func _grid_paths(side: int) -> void:
	var world := WayworldWorld2D.new()
	var grid := AStarGrid2D.new()
	var open := Level.lay_tiles(side, world, grid)
	root.add_child(world)
	await world.wait_for_level()
	var starts: Array[Vector2i] = []
	var ends: Array[Vector2i] = []
	for index: int in GRID_PATHS:
		starts.append(open.pick_random())
		ends.append(open.pick_random())
	var pixels := func(cell: Vector2i) -> Vector2: return grid.get_point_position(cell)
	var from := PackedVector2Array(starts.map(pixels))
	var to := PackedVector2Array(ends.map(pixels))
	var paths := {"plain": [], "jumping": [], "corners": [], "tiles": []}
	for found: Array in paths.values():
		found.resize(GRID_PATHS)
	var godot := func(kind: String) -> void:
		grid.jumping_enabled = kind == "jumping"
		for index: int in GRID_PATHS:
			paths[kind][index] = grid.get_point_path(starts[index], ends[index])
	var corners := func() -> void:
		for index: int in GRID_PATHS:
			paths.corners[index] = world.find_path(from[index], to[index])
	var tiles := func() -> void:
		for index: int in GRID_PATHS:
			paths.tiles[index] = world.find_tile_path(from[index], to[index])
	var times := _race([godot.bind("plain"), godot.bind("jumping"), corners, tiles], GRID_PATHS)
	var peer := minf(times[0], times[1])
	_row("Path, %d² tiles" % side, "`AStarGrid2D`", [peer, times[2]], "µs")
	_row("The same, tile by tile", "The same", [peer, times[3]], "µs")
	for theirs: Array in [paths.plain, paths.jumping]:
		_compare(theirs, paths.corners, Array(to))
		_compare(theirs, paths.tiles, Array(to))
	world.queue_free()


## A path that is quick because it is wrong doesn't count.
func _compare(theirs: Array, ours: Array, ends: Array) -> void:
	var lengths: Array[float] = [0.0, 0.0]
	for side: int in 2:
		for index: int in ends.size():
			var path := Array([theirs, ours][side][index])
			if path.is_empty() or _distance(path[-1], ends[index]) > 1.0:
				push_error("Path %d of %s falls short" % [index, ["Godot", "Wayworld"][side]])
			for corner: int in range(1, path.size()):
				lengths[side] += _distance(path[corner - 1], path[corner])
	_length_ratios.append(lengths[1] / lengths[0])
	if lengths[1] > 1.05 * lengths[0]:
		push_error("Wayworld's paths are over 5% longer")


func _distance(from: Variant, to: Variant) -> float:
	var offset: Variant = to - from
	return (offset as Vector2).length() if offset is Vector2 else (offset as Vector3).length()


func _agents(level: Level) -> void:
	var starts := level.random_points(Agents.COUNT)
	var targets := level.random_points(Agents.COUNT)
	# Godot avoids in every physics frame, and Wayworld by default in one of three.
	var runs: Array[AgentRun] = [AgentRun.new(Agents.Kind.GODOT, 60)]
	for rate: int in [20, 60]:
		for kind: Agents.Kind in [Agents.Kind.SCRIPT, Agents.Kind.MOVE_PARENT, Agents.Kind.CROWD]:
			runs.append(AgentRun.new(kind, rate))
	for repeat: int in REPEATS:
		for run: AgentRun in runs:
			level.set_tick_rate(run.ticks_per_second)
			var agents := Agents.new(run.kind, starts, targets)
			level.add_child(agents)
			await agents.measure(level.world)
			run.frame_time = minf(run.frame_time, agents.frame_time)
			run.steady_frame_time = minf(run.steady_frame_time, agents.steady_frame_time)
			run.overlaps += agents.overlaps / REPEATS
			run.mean_speed += agents.mean_speed / REPEATS
			agents.free()
	for run: AgentRun in runs:
		var cells := [
			AGENT_NAMES[run.kind],
			run.ticks_per_second,
			_frame_cell(run.frame_time, runs[0].frame_time, run.kind),
			_frame_cell(run.steady_frame_time, runs[0].steady_frame_time, run.kind),
			run.overlaps,
			run.mean_speed,
		]
		_agent_rows.append("| %s | %d | %s | %s | %.1f | %.1f |" % cells)


func _frame_cell(time: float, godot_time: float, kind: Agents.Kind) -> String:
	var ratio := "" if kind == Agents.Kind.GODOT else ", %s×" % _short(godot_time / time)
	return "%s ms%s" % [_short(time / 1000.0), ratio]
