@tool
class_name WayworldAgent
extends Node
## What [WayworldAgent3D] and [WayworldAgent2D] share. Add one of those, not this.
##
## An agent finds its parent's way, and steers round other agents. It takes orders at any time,
## and sets out once its world has a level.

## It has a new path.
signal path_changed
## It has reached its target, or has caught up with the node that it follows.
signal target_reached
## It has reached its target, or has got as near as it can.
signal navigation_finished
## It has begun to cross a link, to jump or to climb, and Wayworld moves its parent until it is
## over. [param details] has [code]position[/code], [code]link_entry_position[/code],
## [code]link_exit_position[/code], [code]seconds[/code], a link node as [code]owner[/code], and
## [code]kind[/code]: [code]"link"[/code], [code]"jump"[/code] or [code]"ladder"[/code].
signal link_reached(details: Dictionary)
## It is stepping into a door that lets it through.
signal door_entered(door: Node)
## It can't go on, and keeps its target meanwhile. [param reason] is [code]"unreachable"[/code],
## [code]"target_blocked"[/code], [code]"door"[/code], [code]"blocked"[/code],
## [code]"no_footing"[/code], [code]"target_gone"[/code] or [code]"failed"[/code].
## [param blocker] is the door, agent or crowd in its way, or [code]null[/code].
signal stuck(reason: String, blocker: Node)
## It is on its way again after [signal stuck].
signal resumed

## Who moves the agent's parent.
enum Drive {
	## Your script does, as with Godot's own agents.
	SCRIPT,
	## The agent sets its parent's position. If you set that too, the agent is teleported.
	MOVE_PARENT,
	## The agent sets the velocity of its parent, a character body, and calls
	## [code]move_and_slide[/code]. In 3D it adds gravity.
	CHARACTER_BODY,
}
## What it has last been told to do.
enum Order {
	## Nothing.
	REST,
	## To [method hold].
	HOLD,
	## To keep a velocity.
	VELOCITY,
	## To go to a target. From this one on, navigation is not finished.
	TARGET,
	## To [method follow].
	FOLLOW,
}

const _Member := preload("../internal/member.gd")

## Who moves its parent.
@export var drive := Drive.SCRIPT:
	set(value):
		drive = value
		_respawn()
## Whether it goes to a target that it can't reach yet, such as one behind a locked door, only when
## a way opens. Otherwise it goes as near as it can, and finishes there.
@export var waits_if_unreachable := false
## Whether [code]velocity_computed[/code] is emitted. Agents avoid each other either way.
@export var avoidance_enabled := false:
	set(value):
		avoidance_enabled = value
		_member.mark_changed()
## Of two who meet, the higher gives way less and goes first. Its searches come first too.
@export_range(0.0, 1.0, 0.01) var avoidance_priority := 1.0:
	set(value):
		avoidance_priority = value
		_member.mark_changed()
## The names of the keys that it holds. To change them, assign a new array.
@export var keys := PackedStringArray():
	set(value):
		keys = value
		_walker.keys = value
		_member.mark_changed()
## The [member WayworldBody.name] of its body. If it is empty, [member radius] chooses the body.
@export var body_name := "":
	set(value):
		body_name = value
		_walker.body_name = value
		_member.redraw()
## Chooses the narrowest of the world's bodies with at least this radius, in metres or pixels, or
## else the widest. 0 chooses the first body.
@export_range(0.0, 10.0, 0.01, "or_greater") var radius := 0.0:
	set(value):
		radius = value
		_walker.radius = value
		_member.redraw()

var _member := _Member.new(self, "agent", _place, _on_event)
var _walker := WayworldWalker.new()
var _order := Order.REST
## Counts orders, so that the end of one is not taken for the end of the next.
var _serial := 0
var _is_order_sent := true
var _has_reached := false
## The serial number of the last order that it has finished.
var _finished_serial := -1
## Whether it has been sent from rest, and its world has not answered yet.
var _is_setting_out := false
## The path that it sets out on meanwhile, once a script has asked for the way.
var _first_path: Variant
var _leader: Node
var _follow_distance := 0.0


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_INTERNAL_PHYSICS_PROCESS:
			if _member.handle != _Member.NO_HANDLE:
				_move_body()
		NOTIFICATION_PAUSED, NOTIFICATION_UNPAUSED:
			_member.mark_changed()
			_send_order()
		NOTIFICATION_ENTER_TREE, NOTIFICATION_EXIT_TREE:
			_member.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := _member.warnings()
	var problem := _parent_problem()
	if not problem.is_empty():
		warnings.append(problem)
	var world := _member.nearest_world()
	if world == null:
		return warnings
	var bodies: Array[WayworldBody] = world.get(&"bodies")
	bodies = bodies.filter(is_instance_valid)
	if bodies.is_empty():
		bodies = [WayworldBody.new()]
	var is_named := func(body: WayworldBody) -> bool: return body.name == body_name
	var is_wide := func(body: WayworldBody) -> bool: return body.radius >= radius - 0.0001
	if not body_name.is_empty() and not bodies.any(is_named):
		warnings.append('Its world has no body named "%s".' % body_name)
	elif body_name.is_empty() and world is Node3D and not bodies.any(is_wide):
		warnings.append("Its world has no body this wide. Add one to the world's bodies, and bake.")
	return warnings


## Keeps within [param distance] of a node, on its side of any wall, until the next order. At 0 it
## stands beside the node. Several followers spread round it.
func follow(leader: Node, distance := 0.0) -> void:
	_leader = leader
	_follow_distance = distance
	_give(Order.FOLLOW)


## Ends its order. It still steps aside for others.
func stop() -> void:
	_give(Order.REST)


## Ends its order, and has it move for nobody.
func hold() -> void:
	_give(Order.HOLD)


## Ends its crossing of a link that waits for the game.
func finish_link() -> void:
	if _member.handle != _Member.NO_HANDLE:
		_member.server().finish_link(_member.handle)


## Whether it has no target to go to and no node to follow.
func is_navigation_finished() -> bool:
	return _order < Order.TARGET


## Whether it has reached the last target that it was given.
func is_target_reached() -> bool:
	return _has_reached


## Whether it is on a link, a jump or a ladder.
func is_crossing() -> bool:
	return (
		_member.handle != _Member.NO_HANDLE and _member.server().is_agent_crossing(_member.handle)
	)


## Its body and keys, for the queries of a world.
func get_walker() -> WayworldWalker:
	return _walker.duplicate()


## Sets [member avoidance_enabled].
func set_avoidance_enabled(value: bool) -> void:
	avoidance_enabled = value


## Gives [member avoidance_enabled].
func get_avoidance_enabled() -> bool:
	return avoidance_enabled


## Sets [member avoidance_priority].
func set_avoidance_priority(value: float) -> void:
	avoidance_priority = value


## Gives [member avoidance_priority].
func get_avoidance_priority() -> float:
	return avoidance_priority


## Sets [member radius].
func set_radius(value: float) -> void:
	radius = value


## Gives [member radius].
func get_radius() -> float:
	return radius


## The settings that differ between 2D and 3D.
func _settings() -> Dictionary:
	return {}


## Runs in each physics frame, if it drives a character body.
func _move_body() -> void:
	pass


func _parent_problem() -> String:
	return "Use a WayworldAgent3D or a WayworldAgent2D."


## An order is `repeated` if it is for much the same target as the last. After a finish, setting out
## on each of those would take the agent ever nearer.
func _give(order: Order, repeated := false) -> void:
	if _order < Order.TARGET:
		_is_setting_out = not (repeated and _finished_serial == _serial)
	_first_path = null
	_order = order
	_serial += 1
	_has_reached = false
	_send_order()


func _steer_by_hand(is_moving: bool) -> void:
	if is_moving:
		_give(Order.VELOCITY)
	elif _order == Order.VELOCITY:
		_give(Order.REST)


func _send_order() -> void:
	var handle := _member.handle
	_is_order_sent = handle != _Member.NO_HANDLE
	if not _is_order_sent:
		return
	var server := _member.runtime.synced()
	if not can_process() or _order == Order.HOLD:
		server.aim_to_rest(handle, true)
	elif _order == Order.TARGET:
		server.aim_at_target(handle, get(&"target_position"), waits_if_unreachable, _serial)
	elif _order == Order.VELOCITY:
		server.aim_along(handle, get(&"velocity"))
	elif _order == Order.FOLLOW and is_instance_valid(_leader):
		var body := _leader.get_parent() if _leader is WayworldAgent else _leader
		server.aim_at_leader(handle, body, _follow_distance)
	else:
		_order = Order.REST
		server.aim_to_rest(handle, false)


func _respawn() -> void:
	if _member.runtime != null:
		_member.release(_member.handles.duplicate())
	_member.redraw()


func _place() -> void:
	var problem := _parent_problem()
	if not problem.is_empty():
		push_error("Wayworld: %s: %s" % [get_path(), problem])
		return
	var settings := {
		"movement": "steering" if drive == Drive.MOVE_PARENT else "driven",
		"is_scripted": drive == Drive.SCRIPT,
		"emits_velocity": avoidance_enabled and can_process(),
		"priority": avoidance_priority,
		"walker": _walker,
	}
	var before := _member.handle
	_member.keep(_member.server().place_agent(before, self, _settings().merged(settings)))
	set_physics_process_internal(drive == Drive.CHARACTER_BODY)
	if _member.handle != before or not _is_order_sent:
		_send_order()


func _on_event(event: Dictionary) -> void:
	var runtime := _member.runtime
	match event.kind:
		"level":
			# A new level forgets the nodes that are followed.
			_is_order_sent = _is_order_sent and _order != Order.FOLLOW
		"path_changed":
			_is_setting_out = false
			path_changed.emit()
		"finished":
			if event.serial == _serial:
				_order = Order.REST
				_finished_serial = _serial
				_has_reached = event.has_reached
				if _has_reached:
					target_reached.emit()
				navigation_finished.emit()
		"caught_up":
			_is_setting_out = false
			target_reached.emit()
		"door":
			door_entered.emit(runtime.node_of("door", event.door))
		"stuck":
			_is_setting_out = false
			var blocker := runtime.node_of("agent", event.get("blocker", _Member.NO_HANDLE))
			stuck.emit(
				event.reason, runtime.node_of("door", event.door) if event.has("door") else blocker
			)
		"resumed":
			resumed.emit()
		"crossing":
			var details := {
				"kind": event.way,
				"position": event.entry,
				"link_entry_position": event.entry,
				"link_exit_position": event.exit,
				"seconds": event.seconds,
				"owner": runtime.node_of("link", event.get("link", _Member.NO_HANDLE)),
			}
			link_reached.emit(details)


func _save_state() -> Dictionary:
	var has_leader := is_instance_valid(_leader) and _leader.is_inside_tree()
	return {
		"transform": get_parent().get(&"transform"),
		"order": _order,
		"target": get(&"target_position"),
		"leader": get_path_to(_leader) if has_leader else NodePath(),
		"follow_distance": _follow_distance,
		"has_reached": _has_reached,
		"keys": keys,
		"drive": drive,
	}


func _load_state(state: Dictionary) -> void:
	if state.is_empty():
		return
	if state.drive != drive:
		_respawn()
	get_parent().set(&"transform", state.transform)
	get_parent().reset_physics_interpolation()
	keys = state.keys
	# The order is sent once the agent is tied to its parent again.
	var held := _member.handles.duplicate()
	_member.set_handles(PackedInt64Array())
	set(&"target_position", state.target)
	_member.set_handles(held)
	_leader = get_node_or_null(state.leader)
	_follow_distance = state.follow_distance
	_order = Order.REST if state.order == Order.VELOCITY else state.order
	_has_reached = state.has_reached


## Where to head while its world advises no velocity: its first corner if it is setting out, or
## else `position`. The corner is raised by `lift`, from the floor to the parent's origin.
func _point_without_advice(position: Variant, lift: Variant) -> Variant:
	if not _is_setting_out or _member.server() == null:
		return position
	if _first_path == null:
		_first_path = _path_from(position - lift, [], not waits_if_unreachable)
	var corners: Array = _first_path
	return position if corners.size() < 2 else corners[1] + lift


## The corners of the way that is left, as an array of this dimension's vectors.
func _path_from(position: Variant, none: Variant, may_fall_short := true) -> Variant:
	if _member.server() == null or _serial == 0:
		return none
	var is_following := _order == Order.FOLLOW and is_instance_valid(_leader)
	var goal: Variant = get(&"target_position")
	if is_following:
		goal = (_leader.get_parent() if _leader is WayworldAgent else _leader).get(
			&"global_position"
		)
	return _member.runtime.synced().find_path(position, goal, _walker, may_fall_short)
