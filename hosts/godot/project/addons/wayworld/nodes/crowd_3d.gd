@tool
@icon("../icons/crowd_3d.svg")
class_name WayworldCrowd3D
extends MultiMeshInstance3D
## Thousands of agents with no node each, drawn by one [MultiMesh].
##
## An agent is an id, which lasts until it is despawned or the crowd leaves its world. While
## the node is paused or disabled, its agents stand still and keep their targets.
## [codeblock]
## await world.wait_for_level()
## var agents := crowd.spawn(points)
## crowd.send_group(agents, market.global_position)
## [/codeblock]
## A shader gets each agent's colour as [code]COLOR[/code]. To animate it,
## [code]INSTANCE_CUSTOM.x[/code] is its speed, and [code]INSTANCE_CUSTOM.y[/code] a number from 0
## to 1 of its own.

@warning_ignore_start("unused_signal")
## An agent has reached its target, or has got as near as it can.
signal navigation_finished(agent: int)
## An agent can't go on. The reasons are those of [signal WayworldAgent.stuck].
signal stuck(agent: int, reason: String)
## An agent has begun to cross a link.
signal link_reached(agent: int, link: Node)
@warning_ignore_restore("unused_signal")

## The shape that a group takes at its target.
enum Formation {
	## Round the target.
	CLUSTER,
	## Side by side.
	LINE,
	## In ranks.
	BOX,
	## In a V.
	WEDGE,
}

const _Herd := preload("../internal/herd.gd")

## What each agent looks like.
@export var mesh: Mesh:
	set(value):
		mesh = value
		update_configuration_warnings()
## Places the mesh relative to an agent's feet.
@export var mesh_transform := Transform3D.IDENTITY
## Whether each mesh turns its front to the way that it goes.
@export var turns_agents := true
## The speed that they walk at.
@export_range(0.1, 20.0, 0.01, "or_greater", "suffix:m/s") var max_speed := 1.4:
	set(value):
		max_speed = value
		_member.mark_changed()
## As [member WayworldAgent.avoidance_priority]. By default they give way to agent nodes.
@export_range(0.0, 1.0, 0.01) var avoidance_priority := 0.0:
	set(value):
		avoidance_priority = value
		_member.mark_changed()
## Their body and keys. After changing it in play, assign it again.
@export var walker: WayworldWalker:
	set(value):
		walker = value
		_member.mark_changed()

var _herd := _Herd.new(self)
var _member := _herd.member


func _notification(what: int) -> void:
	if _herd != null:
		_herd.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	return _herd.warnings()


## Adds an agent at each point, or as near as there is room, and gives their ids.
func spawn(points: PackedVector3Array, color := Color.WHITE) -> PackedInt64Array:
	return _herd.spawn(points, color)


## Removes an agent.
func despawn(agent: int) -> void:
	_herd.despawn(agent)


## The ids of all its agents, in the order of the [MultiMesh]'s instances.
func get_agents() -> PackedInt64Array:
	return _member.handles.duplicate()


## Sends an agent as near to a point as it can get.
func set_target(agent: int, target: Vector3) -> void:
	set_targets(PackedInt64Array([agent]), PackedVector3Array([target]))


## Sends each agent to the target with the same index.
func set_targets(agents: PackedInt64Array, targets: PackedVector3Array) -> void:
	if _herd.owns(agents):
		_member.server().send_agents(agents, targets)
		_herd.hold_if_paused(agents)


## Sends agents to one target with one search. Each gets its own spot there.
func send_group(agents: PackedInt64Array, target: Vector3, formation := Formation.CLUSTER) -> void:
	if _herd.owns(agents):
		_member.server().send_group(agents, target, formation)
		_herd.hold_if_paused(agents)


## Stops agents where they are.
func stop(agents: PackedInt64Array) -> void:
	if _herd.owns(agents):
		_member.server().stop_agents(agents)
		_herd.hold_if_paused(agents)


## Ends an agent's crossing of a link that waits for the game.
func finish_link(agent: int) -> void:
	if _herd.owns(PackedInt64Array([agent])):
		_member.server().finish_link(agent)


## Where an agent's feet are, or [constant Vector3.INF] if there is no such agent.
func get_agent_position(agent: int) -> Vector3:
	if not _herd.owns(PackedInt64Array([agent])):
		return Vector3.INF
	return _member.server().get_agent_position(agent)


## Sets an agent's colour, which a material shows if it uses the vertex colour as its albedo.
func set_agent_color(agent: int, color: Color) -> void:
	_herd.set_color(agent, color)


func _save_state() -> Dictionary:
	return _herd.save_state()


func _load_state(state: Dictionary) -> void:
	_herd.load_state(state)


func _describe_agents() -> Dictionary:
	return _herd.describe_agents()


func _respawn(agents: Dictionary) -> void:
	_herd.respawn(agents)
