@tool
extends RefCounted
## What the 2D and 3D crowd nodes share: agents with no nodes, and the MultiMesh that draws them.

const Member := preload("member.gd")

var member: Member
## One for each of the member's handles.
var colors := PackedColorArray()

var _node: Node
var _multimesh := MultiMesh.new()
## Whether its agents stand still because the node is paused and the world is not.
var _is_held := false
## The goal that each held agent will go on to.
var _held_goals := {}


func _init(node: Node) -> void:
	_node = node
	member = Member.new(node, "agent", _place, _on_event)
	_multimesh.transform_format = (
		MultiMesh.TRANSFORM_2D if node is Node2D else MultiMesh.TRANSFORM_3D
	)
	_multimesh.use_colors = true
	_multimesh.use_custom_data = true


func notify(what: int) -> void:
	if what == Node.NOTIFICATION_INTERNAL_PHYSICS_PROCESS:
		_draw()
	elif what == Node.NOTIFICATION_ENTER_TREE and not Engine.is_editor_hint():
		_node.set(&"multimesh", _multimesh)
		_node.set_physics_process_internal(true)
	elif what == Node.NOTIFICATION_PAUSED or what == Node.NOTIFICATION_UNPAUSED:
		member.mark_changed()
	member.notify(what)


## Its world's server, or null after an error.
func server() -> WayworldServer:
	if member.server() == null:
		push_error(
			"Wayworld: %s has no level yet: `await world.wait_for_level()` first" % _node.name
		)
		return null
	return member.runtime.synced()


func spawn(points: Variant, color: Color) -> PackedInt64Array:
	if server() == null:
		return PackedInt64Array()
	var spawned := server().spawn_agents(points, _settings())
	var added := PackedColorArray()
	added.resize(spawned.size())
	added.fill(color)
	# Any more are those of agents that went with an earlier world.
	colors.resize(member.handles.size())
	colors.append_array(added)
	member.adopt(spawned)
	hold_if_paused(spawned)
	return spawned


## Follows each order, so that a paused crowd keeps the order for later.
func hold_if_paused(agents: PackedInt64Array) -> void:
	if _is_held:
		var goals := member.server().get_agent_goals(agents)
		for index: int in goals.size():
			_held_goals[agents[index]] = goals[index]
		member.server().hold_agents(agents)


func despawn(agent: int) -> void:
	if owns(PackedInt64Array([agent])):
		_held_goals.erase(agent)
		colors.remove_at(member.handles.find(agent))
		member.release(PackedInt64Array([agent]))


func set_color(agent: int, color: Color) -> void:
	if owns(PackedInt64Array([agent])):
		colors[member.handles.find(agent)] = color


## Whether all of these agents are the crowd's. If not, it shows an error.
func owns(agents: PackedInt64Array) -> bool:
	if server() == null:
		return false
	for agent: int in agents:
		if member.runtime.member_of("agent", agent) != member:
			push_error("Wayworld: %s has no agent %d" % [_node.name, agent])
			return false
	return true


func warnings() -> PackedStringArray:
	var found := member.warnings()
	if _node.get(&"mesh") == null:
		found.append("It needs a mesh to draw its agents with.")
	return found


func save_state() -> Dictionary:
	var by_agent := {}
	for index: int in member.handles.size():
		by_agent[member.handles[index]] = colors[index]
	return {"colors": by_agent, "is_held": _is_held, "held_goals": _held_goals}


func load_state(state: Dictionary) -> void:
	colors.clear()
	for agent: int in member.handles:
		colors.append(state.colors[agent])
	_is_held = state.get("is_held", false)
	_held_goals = state.get("held_goals", {})


## What `respawn` needs to bring the agents into a world that is about to replace theirs.
func describe_agents() -> Dictionary:
	var points := Array(member.handles).map(member.server().get_agent_position)
	return {"points": points, "goals": _goals(), "colors": colors.slice(0, points.size())}


func respawn(agents: Dictionary) -> void:
	var points: Variant = agents.points
	if _node is Node2D:
		points = PackedVector2Array(points)
	else:
		points = PackedVector3Array(points)
	member.adopt(member.server().spawn_agents(points, _settings()))
	member.server().resume_agents(member.handles, agents.goals)
	colors = agents.colors
	_held_goals = {}
	hold_if_paused(member.handles)


func _goals() -> PackedStringArray:
	if not _is_held:
		return member.server().get_agent_goals(member.handles)
	var goals := PackedStringArray()
	for agent: int in member.handles:
		goals.append(_held_goals.get(agent, ""))
	return goals


func _settings() -> Dictionary:
	return {
		"movement": "stepping" if _node.get(&"steps_on_tiles") else "steering",
		"speed": _node.get(&"max_speed"),
		"priority": _node.get(&"avoidance_priority"),
		"walker": _node.get(&"walker"),
	}


func _place() -> void:
	member.server().configure_agents(member.handles, _settings())
	if _is_held and _node.can_process():
		member.server().resume_agents(member.handles, _goals())
		_is_held = false
		_held_goals = {}
	elif not _is_held and not _node.can_process() and member.runtime.world.can_process():
		# A paused world moves nobody, so pausing the whole game costs no new searches.
		_is_held = true
		hold_if_paused(member.handles)


func _on_event(event: Dictionary) -> void:
	if event.kind == "finished":
		_node.emit_signal(&"navigation_finished", event.agent)
	elif event.kind == "stuck":
		_node.emit_signal(&"stuck", event.agent, event.reason)
	elif event.kind == "crossing" and event.has("link"):
		_node.emit_signal(&"link_reached", event.agent, member.runtime.node_of("link", event.link))


func _draw() -> void:
	if _multimesh.mesh != _node.get(&"mesh"):
		_multimesh.mesh = _node.get(&"mesh")
	if _multimesh.instance_count != member.handles.size():
		_multimesh.instance_count = member.handles.size()
	if not member.handles.is_empty():
		var view := {
			"transform": _node.get(&"global_transform"),
			"mesh_transform": _node.get(&"mesh_transform"),
			"turns": _node.get(&"turns_agents"),
		}
		_multimesh.buffer = member.server().draw_agents(member.handles, colors, view)
