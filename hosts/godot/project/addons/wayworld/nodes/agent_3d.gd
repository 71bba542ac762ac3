@tool
@icon("../icons/agent_3d.svg")
class_name WayworldAgent3D
extends WayworldAgent
## Walks its parent through a [WayworldWorld3D], in place of a [NavigationAgent3D].
##
## It has the targets, signals and path queries of a [NavigationAgent3D]. To change over, set
## [member max_speed] to the speed that your script walks at. Then delete the script's lines about
## waypoints, [code]path_desired_distance[/code], [code]path_max_distance[/code], layers, maps,
## debug drawing and the tuning of searches and avoidance. Or let the agent do the moving:
## [codeblock]
## agent.drive = WayworldAgent.Drive.MOVE_PARENT
## agent.target_position = chest.global_position
## await agent.navigation_finished
## [/codeblock]

## Gives the velocity to move by, in each physics frame, if
## [member WayworldAgent.avoidance_enabled] is set.
@warning_ignore("unused_signal")
signal velocity_computed(safe_velocity: Vector3)

## How far ahead [method get_next_path_position] looks.
const _LOOK_AHEAD_SECONDS := 0.25

## The speed that it walks at.
@export_range(0.1, 20.0, 0.01, "or_greater", "suffix:m/s") var max_speed := 3.5:
	set(value):
		max_speed = value
		_member.mark_changed()
## It stops this near to its target, unless a wall is between them. At 0 it stops on the target,
## or within its radius if a script moves it. It also finishes against an agent who stands on the
## target, or behind those who were sent there too.
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:m") var target_desired_distance := 1.0:
	set(value):
		target_desired_distance = value
		_member.mark_changed()
## It is subtracted from the floor's height to give the parent's. So for a capsule that is 2 m high
## and centred on its origin, it is -1. A physics body needs none unless the drive is
## [constant WayworldAgent.MOVE_PARENT], as it stands on its collision shapes.
@export_range(-5.0, 5.0, 0.01, "suffix:m") var path_height_offset := 0.0:
	set(value):
		path_height_offset = value
		_member.mark_changed()
## Whether it turns its parent's front to the way that it goes, unless a script moves the parent.
@export var turns_parent := true:
	set(value):
		turns_parent = value
		_member.mark_changed()

## Setting it sends the agent there. It may be set in every frame.
var target_position := Vector3.ZERO:
	set = set_target_position
## The velocity that you want. With a target and [constant WayworldAgent.SCRIPT], its length limits
## [signal velocity_computed]. With no target, the agent keeps to it, along walls, as a player does.
var velocity := Vector3.ZERO:
	set = set_velocity

var _parent: Node3D
## How far the parent's origin is above its feet.
var _lift := 0.0
## The server sets it for an agent that a script moves.
var _advised_velocity := Vector3.ZERO


func _notification(what: int) -> void:
	if what == NOTIFICATION_PARENTED or what == NOTIFICATION_UNPARENTED:
		_parent = get_parent() as Node3D if what == NOTIFICATION_PARENTED else null


## Sets [member target_position].
func set_target_position(position: Vector3) -> void:
	var is_repeated := position.distance_to(target_position) <= target_desired_distance
	target_position = position
	_give(Order.TARGET, is_repeated)


## Sets [member velocity].
func set_velocity(wanted: Vector3) -> void:
	velocity = wanted
	if _order < Order.TARGET:
		_steer_by_hand(wanted.x != 0.0 or wanted.z != 0.0)


## Gives [member target_position].
func get_target_position() -> Vector3:
	return target_position


## Gives [member velocity].
func get_velocity() -> Vector3:
	return velocity


## Sets [member max_speed].
func set_max_speed(value: float) -> void:
	max_speed = value


## Gives [member max_speed].
func get_max_speed() -> float:
	return max_speed


## Sets [member target_desired_distance].
func set_target_desired_distance(value: float) -> void:
	target_desired_distance = value


## Gives [member target_desired_distance].
func get_target_desired_distance() -> float:
	return target_desired_distance


## Sets [member path_height_offset].
func set_path_height_offset(value: float) -> void:
	path_height_offset = value


## Gives [member path_height_offset].
func get_path_height_offset() -> float:
	return path_height_offset


## The velocity that it has, or that it wants if the game moves its parent. Animate it by this.
func get_safe_velocity() -> Vector3:
	if _member.handle == _Member.NO_HANDLE:
		return Vector3.ZERO
	return _member.runtime.server.get_agent_velocity(_member.handle)


## The point to move towards, which allows for other agents. It is the parent's own position when
## there is nowhere to go, when it must wait, and on a link.
func get_next_path_position() -> Vector3:
	# A script calls this for every agent in every frame, so its case makes no other call.
	if _order >= Order.TARGET and drive == Drive.SCRIPT and _parent != null:
		if _advised_velocity == Vector3.ZERO:
			return _point_without_advice(_parent.global_position, Vector3.UP * _lift)
		return _parent.global_position + _advised_velocity * _LOOK_AHEAD_SECONDS
	if is_navigation_finished():
		return _position()
	return _position() + get_safe_velocity() * _LOOK_AHEAD_SECONDS


## The corners of the way from where it is now. Each call is a search.
func get_current_navigation_path() -> PackedVector3Array:
	return _path_from(_position(), PackedVector3Array())


## The length of [method get_current_navigation_path].
func get_path_length() -> float:
	var path := get_current_navigation_path()
	var length := 0.0
	for index: int in range(1, path.size()):
		length += path[index - 1].distance_to(path[index])
	return length


## The nearest to its target that it can get.
func get_final_position() -> Vector3:
	var path := get_current_navigation_path()
	return _position() if path.is_empty() else path[-1]


## Whether it can get to its target, or within [member target_desired_distance] of it.
func is_target_reachable() -> bool:
	if _member.server() == null:
		return false
	if _member.runtime.synced().reach(_position(), target_position, _walker).exists:
		return true
	return get_final_position().distance_to(target_position) <= target_desired_distance


## The distance to its target in a straight line.
func distance_to_target() -> float:
	return _position().distance_to(target_position)


func _position() -> Vector3:
	return Vector3.ZERO if _parent == null else _parent.global_position


## How far the parent's collision shapes reach below its origin, or -INF if they don't hold it up.
func _collider_depth() -> float:
	var depth := -INF
	var body := _parent as PhysicsBody3D
	if body == null or drive == Drive.MOVE_PARENT:
		return depth
	for holder: int in body.get_shape_owners():
		if body.is_shape_owner_disabled(holder):
			continue
		var placement := Transform3D(body.global_basis) * body.shape_owner_get_transform(holder)
		for index: int in body.shape_owner_get_shape_count(holder):
			var bounds := body.shape_owner_get_shape(holder, index).get_debug_mesh().get_aabb()
			depth = maxf(depth, -(placement * bounds).position.y)
	return depth


func _settings() -> Dictionary:
	var depth := _collider_depth()
	_lift = depth if is_finite(depth) else -path_height_offset
	return {
		"speed": max_speed,
		"stop_distance": target_desired_distance,
		"lift": _lift,
		"turns": turns_parent and drive != Drive.SCRIPT,
	}


func _parent_problem() -> String:
	if drive == Drive.CHARACTER_BODY and get_parent() is not CharacterBody3D:
		return "With this drive, its parent must be a CharacterBody3D."
	return "" if get_parent() is Node3D else "Its parent must be a Node3D."


func _move_body() -> void:
	var body := _parent as CharacterBody3D
	if is_crossing():
		body.velocity = Vector3.ZERO
		return
	var safe := get_safe_velocity()
	body.velocity = Vector3(safe.x, body.velocity.y, safe.z)
	if not body.is_on_floor():
		body.velocity += body.get_gravity() * get_physics_process_delta_time()
	body.move_and_slide()
