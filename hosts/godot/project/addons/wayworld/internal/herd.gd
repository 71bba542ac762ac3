@tool
extends RefCounted
## What the 2D and 3D crowd nodes share: agents with no nodes, and the MultiMesh that draws them.

const Member := preload("member.gd")

var member: Member
## One for each of the member's handles.
var colors := PackedColorArray()

var _node: Node
var _multimesh := MultiMesh.new()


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
	return spawned


func despawn(agent: int) -> void:
	if owns(PackedInt64Array([agent])):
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
	return {"colors": by_agent}


func load_state(state: Dictionary) -> void:
	colors.clear()
	for agent: int in member.handles:
		colors.append(state.colors[agent])


func _settings() -> Dictionary:
	return {
		"movement": "stepping" if _node.get(&"steps_on_tiles") else "steering",
		"speed": _node.get(&"max_speed"),
		"priority": _node.get(&"avoidance_priority"),
		"walker": _node.get(&"walker"),
	}


func _place() -> void:
	member.server().configure_agents(member.handles, _settings())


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
