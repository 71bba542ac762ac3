@tool
extends RefCounted
## Puts the nodes' own state into a save, and ties them to their things again on loading.
##
## A node is known by its path from the world. One with state has `_save_state` and `_load_state`.
## A crowd has `_describe_agents` and `_respawn` too, for loading a save that it is not in.

const Member := preload("member.gd")
const Runtime := preload("runtime.gd")


static func write(runtime: Runtime) -> PackedByteArray:
	var nodes := {}
	for member: Member in runtime.members:
		var entry := {"handles": member.handles}
		if member.node.has_method(&"_save_state"):
			entry.state = member.node.call(&"_save_state")
		nodes[_key(runtime, member)] = entry
	# Without objects, so that loading a save can run no code.
	var state := Marshalls.variant_to_base64({"nodes": nodes, "slots": runtime.slot_values})
	return runtime.server.save(state)


static func read(runtime: Runtime, bytes: PackedByteArray) -> bool:
	var crowds: Dictionary[Member, Dictionary] = {}
	for member: Member in runtime.members:
		if not member.handles.is_empty() and member.node.has_method(&"_describe_agents"):
			crowds[member] = member.node.call(&"_describe_agents")
	var text := runtime.server.restore(bytes)
	if text.is_empty():
		return false
	var state: Dictionary = Marshalls.base64_to_variant(text)
	var nodes: Dictionary = state.nodes
	for member: Member in runtime.members:
		member.set_handles(PackedInt64Array())

	var unclaimed := {}
	for kind: String in Runtime.KINDS:
		unclaimed[kind] = {}
		for handle: int in runtime.server.get_handles(kind):
			unclaimed[kind][handle] = true
	for member: Member in runtime.members.keys():
		var entry: Dictionary = nodes.get(_key(runtime, member), {})
		var of_kind: Dictionary = unclaimed[member.kind]
		# On a level that has changed, something of the save may have been dropped.
		var claim := func(handle: int) -> bool: return of_kind.erase(handle)
		member.adopt(Array(entry.get("handles", [])).filter(claim))
	for kind: String in unclaimed:
		var of_kind: Dictionary = unclaimed[kind]
		runtime.server.remove(kind, PackedInt64Array(of_kind.keys()))
	for member: Member in crowds:
		if not nodes.has(_key(runtime, member)):
			member.node.call(&"_respawn", crowds[member])
	# Last, because a node's new state may emit a signal whose handler uses the world.
	for member: Member in runtime.members.keys():
		if member.runtime == runtime and member.node.has_method(&"_load_state"):
			var entry: Dictionary = nodes.get(_key(runtime, member), {})
			if entry.has("state") or not crowds.has(member):
				member.node.call(&"_load_state", entry.get("state", {}))

	var declared: Dictionary = runtime.world.get(&"slots")
	runtime.slot_values = {}
	for path: String in state.slots:
		if declared.has(path):
			runtime.slot_values[path] = state.slots[path]
	return true


static func _key(runtime: Runtime, member: Member) -> String:
	return "%s %s" % [member.kind, runtime.world.get_path_to(member.node)]
