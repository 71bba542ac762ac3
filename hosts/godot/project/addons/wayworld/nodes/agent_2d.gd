@tool
@icon("../icons/agent_2d.svg")
class_name WayworldAgent2D
extends WayworldAgent
## Walks its parent through a [WayworldWorld2D], in place of a [NavigationAgent2D].
##
## It has the targets, signals and path queries of a [NavigationAgent2D]. To change over, set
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
signal velocity_computed(safe_velocity: Vector2)

## How far ahead [method get_next_path_position] looks.
const _LOOK_AHEAD_SECONDS := 0.25

## The speed that it walks at, in any direction, on isometric tiles too.
@export_range(1.0, 1000.0, 0.1, "or_greater", "suffix:px/s") var max_speed := 100.0:
	set(value):
		max_speed = value
		_member.mark_changed()
## It stops this near to its target, unless a wall is between them. At 0 it stops on the target,
## or within its radius if a script moves it. It also finishes against an agent who stands on the
## target, or behind those who were sent there too.
@export_range(0.0, 200.0, 0.1, "or_greater", "suffix:px") var target_desired_distance := 10.0:
	set(value):
		target_desired_distance = value
		_member.mark_changed()
## Whether it goes from tile to tile, one agent to a tile, rather than steering freely. It applies
## with [constant WayworldAgent.MOVE_PARENT].
@export var steps_on_tiles := false:
	set(value):
		steps_on_tiles = value
		_respawn()
## Whether it turns its parent's front to the way that it goes, unless a script moves the parent.
@export var turns_parent := false:
	set(value):
		turns_parent = value
		_member.mark_changed()

## Setting it sends the agent there. It may be set in every frame.
var target_position := Vector2.ZERO:
	set = set_target_position
## The velocity that you want. With a target and [constant WayworldAgent.SCRIPT], its length limits
## [signal velocity_computed]. With no target, the agent keeps to it, along walls, as a player does.
var velocity := Vector2.ZERO:
	set = set_velocity

var _parent: Node2D
## The server sets it for an agent that a script moves.
var _advised_velocity := Vector2.ZERO


func _notification(what: int) -> void:
	if what == NOTIFICATION_PARENTED or what == NOTIFICATION_UNPARENTED:
		_parent = get_parent() as Node2D if what == NOTIFICATION_PARENTED else null


## Sets [member target_position].
func set_target_position(position: Vector2) -> void:
	var is_repeated := position.distance_to(target_position) <= target_desired_distance
	target_position = position
	_give(Order.TARGET, is_repeated)


## Sets [member velocity].
func set_velocity(wanted: Vector2) -> void:
	velocity = wanted
	if _order < Order.TARGET:
		_steer_by_hand(wanted != Vector2.ZERO)


## Gives [member target_position].
func get_target_position() -> Vector2:
	return target_position


## Gives [member velocity].
func get_velocity() -> Vector2:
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


## The velocity that it has, or that it wants if the game moves its parent. Animate it by this.
func get_safe_velocity() -> Vector2:
	if _member.handle == _Member.NO_HANDLE:
		return Vector2.ZERO
	return _member.runtime.server.get_agent_velocity(_member.handle)


## The point to move towards, which allows for other agents. It is the parent's own position when
## there is nowhere to go, when it must wait, and on a link.
func get_next_path_position() -> Vector2:
	# A script calls this for every agent in every frame, so its case makes no other call.
	if _order >= Order.TARGET and drive == Drive.SCRIPT and _parent != null:
		if _advised_velocity == Vector2.ZERO:
			return _point_without_advice(_parent.global_position, Vector2.ZERO)
		return _parent.global_position + _advised_velocity * _LOOK_AHEAD_SECONDS
	if is_navigation_finished():
		return _position()
	return _position() + get_safe_velocity() * _LOOK_AHEAD_SECONDS


## The corners of the way from where it is now. Each call is a search.
func get_current_navigation_path() -> PackedVector2Array:
	return _path_from(_position(), PackedVector2Array())


## The length of [method get_current_navigation_path].
func get_path_length() -> float:
	var path := get_current_navigation_path()
	var length := 0.0
	for index: int in range(1, path.size()):
		length += path[index - 1].distance_to(path[index])
	return length


## The nearest to its target that it can get.
func get_final_position() -> Vector2:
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


func _position() -> Vector2:
	return Vector2.ZERO if _parent == null else _parent.global_position


func _settings() -> Dictionary:
	var settings := {
		"speed": max_speed,
		"stop_distance": target_desired_distance,
		"lift": 0.0,
		"turns": turns_parent and drive != Drive.SCRIPT,
	}
	if steps_on_tiles and drive == Drive.MOVE_PARENT:
		settings.movement = "stepping"
	return settings


func _parent_problem() -> String:
	if drive == Drive.CHARACTER_BODY and get_parent() is not CharacterBody2D:
		return "With this drive, its parent must be a CharacterBody2D."
	return "" if get_parent() is Node2D else "Its parent must be a Node2D."


func _move_body() -> void:
	var body := _parent as CharacterBody2D
	body.velocity = get_safe_velocity()
	if not is_crossing():
		body.move_and_slide()
