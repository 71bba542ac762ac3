extends Node3D
## Agents that walk across a level and avoid each other, in one of four ways.

enum Kind { GODOT, SCRIPT, MOVE_PARENT, CROWD }

const Level := preload("level.gd")

const COUNT := 1000
const SPEED := 2.0
## Ten seconds from the orders.
const FRAMES := 600
## Godot does all its searches in the first frame, and Wayworld spreads them over these.
const SEARCH_FRAMES := 120
## Overlaps are counted after each stretch of this many frames, off the clock.
const STRETCH_FRAMES := 60
## Two agents overlap if their centres are nearer than this.
const OVERLAP_METRES := 0.9 * 2.0 * Level.RADIUS

## The mean time of a whole frame, in microseconds: of all, and of those after the searches.
var frame_time := 0.0
var steady_frame_time := 0.0
## The mean number of pairs that overlap at a moment after the searches.
var overlaps := 0.0
## How fast they got away from their starts, in a straight line.
var mean_speed := 0.0

var _bodies: Array[Node3D] = []
var _theirs: Array[NavigationAgent3D] = []
var _ours: Array[WayworldAgent3D] = []
var _crowd: WayworldCrowd3D
var _kind: Kind
var _starts: PackedVector3Array
var _targets: PackedVector3Array


func _init(kind: Kind, starts: PackedVector3Array, targets: PackedVector3Array) -> void:
	_kind = kind
	_starts = starts
	_targets = targets


func _ready() -> void:
	if _kind == Kind.CROWD:
		_crowd = WayworldCrowd3D.new()
		_crowd.mesh = BoxMesh.new()
		_crowd.max_speed = SPEED
		add_child(_crowd)
		_crowd.set_targets(_crowd.spawn(_starts), _targets)
		return
	for index: int in COUNT:
		var body := Node3D.new()
		var agent: Node = _godot_agent() if _kind == Kind.GODOT else _wayworld_agent()
		body.position = _starts[index]
		body.add_child(agent)
		add_child(body)
		_bodies.append(body)
		agent.set(&"max_speed", SPEED)
		agent.set(&"target_position", _targets[index])
		if _kind != Kind.MOVE_PARENT:
			agent.set(&"avoidance_enabled", true)
			agent.connect(&"velocity_computed", _move.bind(body))


## One loop is cheaper than a script on each body. It is written twice to keep both calls typed.
func _physics_process(_delta: float) -> void:
	for index: int in _theirs.size():
		var agent := _theirs[index]
		if not agent.is_navigation_finished():
			var next := agent.get_next_path_position()
			agent.velocity = _bodies[index].global_position.direction_to(next) * SPEED
	for index: int in _ours.size():
		var agent := _ours[index]
		if not agent.is_navigation_finished():
			var next := agent.get_next_path_position()
			agent.velocity = _bodies[index].global_position.direction_to(next) * SPEED


## Lets them walk, and fills in the figures.
func measure(world: WayworldWorld3D) -> void:
	var steady_frames := FRAMES - SEARCH_FRAMES
	for first: int in range(0, FRAMES, STRETCH_FRAMES):
		var started := Time.get_ticks_usec()
		for frame: int in STRETCH_FRAMES:
			await get_tree().physics_frame
		var elapsed := float(Time.get_ticks_usec() - started)
		frame_time += elapsed / FRAMES
		var pending: int = world.get_slot("world.searches_pending")
		if first + STRETCH_FRAMES == SEARCH_FRAMES and pending > 0.01 * COUNT:
			push_error("%d searches are left for the steady frames" % pending)
		if first >= SEARCH_FRAMES:
			steady_frame_time += elapsed / steady_frames
			overlaps += float(count_overlaps(_positions()) * STRETCH_FRAMES) / steady_frames
	var after := _positions()
	var seconds := FRAMES * get_physics_process_delta_time()
	for index: int in COUNT:
		mean_speed += _starts[index].distance_to(after[index]) / seconds / COUNT
	if mean_speed < 0.6 * SPEED:
		push_error("%s hardly walks" % Kind.find_key(_kind))
	await get_tree().process_frame


## The pairs of agents at these points that overlap.
static func count_overlaps(points: PackedVector3Array) -> int:
	var along_x := points.duplicate()
	along_x.sort()
	var pairs := 0
	for index: int in along_x.size():
		var other := index + 1
		while other < along_x.size() and along_x[other].x - along_x[index].x < OVERLAP_METRES:
			pairs += int(along_x[index].distance_to(along_x[other]) < OVERLAP_METRES)
			other += 1
	return pairs


func _godot_agent() -> NavigationAgent3D:
	var agent := NavigationAgent3D.new()
	agent.radius = Level.RADIUS
	# Far cheaper than the defaults of 50 m and 10 neighbours.
	agent.neighbor_distance = 3.0
	agent.max_neighbors = 6
	agent.path_metadata_flags = NavigationPathQueryParameters3D.PATH_METADATA_INCLUDE_NONE
	_theirs.append(agent)
	return agent


func _wayworld_agent() -> WayworldAgent3D:
	var agent := WayworldAgent3D.new()
	if _kind == Kind.SCRIPT:
		_ours.append(agent)
	else:
		agent.drive = WayworldAgent.Drive.MOVE_PARENT
	return agent


func _move(velocity: Vector3, body: Node3D) -> void:
	body.global_position += velocity * get_physics_process_delta_time()


func _positions() -> PackedVector3Array:
	if _crowd != null:
		return PackedVector3Array(Array(_crowd.get_agents()).map(_crowd.get_agent_position))
	return PackedVector3Array(_bodies.map(func(body: Node3D) -> Vector3: return body.position))
