@tool
extends RefCounted
## What the 2D and 3D world nodes share: opening a pack, ticking, and the nodes that are members.

const Baking := preload("baking.gd")
const Member := preload("member.gd")
const Overlay := preload("overlay.gd")
const Saves := preload("saves.gd")

const GROUP_2D := &"_wayworld_world_2d"
const GROUP_3D := &"_wayworld_world_3d"
const KINDS: Array[String] = ["agent", "door", "link", "obstacle", "watcher"]
## Before the game's scripts, so that they see this frame's velocities.
const PHYSICS_PRIORITY := -100

var world: Node
var server := WayworldServer.new()
## Whether the server has a level. In the editor it never has.
var is_open := false
## The pack that is in use, which is not the node's if that could not be opened.
var pack: WayworldPack
var baking: Baking
var overlay: Overlay
## A set.
var members: Dictionary[Member, bool] = {}
## The values that the game has given its slots.
var slot_values := {}

var _changed: Dictionary[Member, bool] = {}
## The member of each handle, by kind.
var _owners := {}


func _init(node: Node) -> void:
	world = node
	baking = Baking.new(node)
	overlay = Overlay.new(node)
	for kind: String in KINDS:
		_owners[kind] = {}


func notify(what: int) -> void:
	match what:
		Node.NOTIFICATION_ENTER_TREE:
			_enter()
		Node.NOTIFICATION_EXIT_TREE:
			_exit()
		Node.NOTIFICATION_UNPAUSED:
			# Those that stay paused get no notification of their own, and must now hold still.
			for member: Member in members:
				if not member.node.can_process():
					mark_changed(member)
		Node.NOTIFICATION_INTERNAL_PHYSICS_PROCESS:
			if is_open:
				_step(world.get_physics_process_delta_time())


## Takes up the node's pack, and gives an error's message or nothing.
func open_pack() -> String:
	var next: WayworldPack = world.get(&"pack")
	if not world.is_inside_tree() or next == pack or (next == null and is_open):
		return ""
	var error := "" if next == null else _open(next)
	if not error.is_empty():
		push_error("Wayworld: %s can't open its pack: %s" % [world.name, error])
		return error
	pack = next
	overlay.show_pack(pack)
	world.update_configuration_warnings()
	_announce_level()
	world.emit_signal(&"level_changed")
	return ""


## The transform from the level to the scene. In 3D it has no scale, so that metres stay metres.
func level_transform(of_pack := pack) -> Variant:
	if world is Node2D:
		return (world as Node2D).global_transform * of_pack.tile_transform
	return (world as Node3D).global_transform.orthonormalized()


## The server, once it has heard of every change to the nodes.
func synced() -> WayworldServer:
	if is_open:
		server.set_level_transform(level_transform())
		_place_changed()
	elif world is Node2D:
		server.set_level_transform(Transform2D.IDENTITY)
	return server


func add_member(member: Member) -> void:
	members[member] = true
	mark_changed(member)


func remove_member(member: Member) -> void:
	members.erase(member)
	_changed.erase(member)


func mark_changed(member: Member) -> void:
	_changed[member] = true


func set_owner(kind: String, handles: PackedInt64Array, member: Member) -> void:
	var owners: Dictionary = _owners[kind]
	for handle: int in handles:
		if member == null:
			owners.erase(handle)
		else:
			owners[handle] = member


func member_of(kind: String, handle: int) -> Member:
	var owners: Dictionary = _owners[kind]
	return owners.get(handle)


func node_of(kind: String, handle: int) -> Node:
	var member := member_of(kind, handle)
	return null if member == null else member.node


## Gives the nodes of a path's doors and links in place of their handles.
func with_nodes(details: Dictionary) -> Dictionary:
	for crossing: Dictionary in details.crossings:
		crossing.owner = node_of(crossing.kind, crossing.owner) if crossing.kind in KINDS else null
	return details


func set_slot(path: String, value: Variant) -> void:
	if not is_open or server.set_slot(path, value):
		slot_values[path] = value


func slot_signal(path: String) -> Signal:
	var name := "slot:" + path
	if not world.has_user_signal(name):
		var declared: Dictionary = world.get(&"slots")
		if not declared.has(path) and not path.begins_with("world."):
			push_error("Wayworld: there is no slot `%s`. Add it to the world's `slots`." % path)
		world.add_user_signal(name, [{"name": "value", "type": TYPE_NIL}])
	return Signal(world, name)


func save() -> PackedByteArray:
	synced()
	return Saves.write(self)


func restore(bytes: PackedByteArray) -> bool:
	synced()
	if not Saves.read(self, bytes):
		return false
	_write_slots()
	_announce_level()
	_place_changed()
	return true


func warnings() -> PackedStringArray:
	var found := PackedStringArray()
	var own: WayworldPack = world.get(&"pack")
	if own != null and own.is_2d != (world is Node2D):
		found.append("Its pack is for the other dimension. Bake again.")
	if world.get_child_count() == 0 and own == null:
		found.append("It bakes its children, and has none. Move the level's nodes under it.")
	var names := {}
	for body: WayworldBody in world.get(&"bodies"):
		if body == null:
			found.append("One of its bodies is empty.")
		elif names.has(body.name):
			found.append('Two of its bodies are named "%s".' % body.name)
		else:
			names[body.name] = true
	return found


func _enter() -> void:
	world.add_to_group(GROUP_2D if world is Node2D else GROUP_3D)
	if world.process_physics_priority == 0 and not Engine.is_editor_hint():
		world.process_physics_priority = PHYSICS_PRIORITY
	world.set_physics_process_internal(not Engine.is_editor_hint())
	# Unlike processing, this signal goes on while the game is paused, as behind a loading screen.
	world.get_tree().process_frame.connect(_poll)
	open_pack()
	if not is_open and not Engine.is_editor_hint():
		baking.request()
	for node: Node in world.get_tree().get_nodes_in_group(Member.GROUP):
		(Member.of(node) as Member).find_world()


func _exit() -> void:
	world.get_tree().process_frame.disconnect(_poll)
	world.remove_from_group(GROUP_2D if world is Node2D else GROUP_3D)
	is_open = false
	pack = null
	server.close()
	for member: Member in members.keys():
		member.leave_world()
		# A player who outlives one level joins the next.
		member.find_world.call_deferred()


func _open(next: WayworldPack) -> String:
	if next.is_2d != (world is Node2D):
		return "it is for the other dimension"
	if Engine.is_editor_hint():
		return ""
	var scene := world.owner if world.scene_file_path.is_empty() else world
	var level_id: String = world.get(&"level_id")
	if level_id.is_empty() and scene != null:
		level_id = scene.scene_file_path.get_file().get_basename()
	var options := {
		"files": next.files,
		"level_id": level_id,
		"threads": mini(world.get(&"max_threads"), OS.get_processor_count()),
		"ticks_per_second": world.get(&"ticks_per_second"),
		"is_streamed": world.get(&"streams"),
		"slots": world.get(&"slots"),
	}
	var error := server.open(options)
	if error.is_empty():
		is_open = true
		server.set_level_transform(level_transform(next))
		_write_slots()
	return error


func _write_slots() -> void:
	var values: Dictionary = slot_values.merged(world.get(&"slots"))
	slot_values = {}
	for path: String in values:
		set_slot(path, values[path])


func _announce_level() -> void:
	for member: Member in members:
		mark_changed(member)
		if member.on_event.is_valid():
			member.on_event.call({"kind": "level"})


func _poll() -> void:
	overlay.poll()
	var outcome := baking.poll()
	if not outcome.is_empty():
		_finish_bake(outcome)
	if Engine.is_editor_hint() and pack != null:
		_place_changed()


func _finish_bake(outcome: Dictionary) -> void:
	var error: String = outcome.get("error", "")
	if error.is_empty():
		world.set(&"pack", outcome.pack)
		error = "" if pack == outcome.pack else "the new pack could not be opened"
	else:
		push_error("Wayworld: %s can't be baked: %s" % [world.name, error])
	if not baking.is_busy():
		world.emit_signal(&"bake_finished", error)


func _place_changed() -> void:
	if _changed.is_empty():
		return
	var batch := _changed
	_changed = {}
	for member: Member in batch:
		var is_preview := member.node.has_method(&"_previews_in_editor")
		if member.runtime == self and (is_open or is_preview):
			member.place.call()


func _step(seconds: float) -> void:
	for event: Dictionary in synced().step(seconds):
		match event.kind:
			"slot":
				_emit_slot(event.path, event.value)
			"land_loaded":
				# A link's ends are put on their floors once those are in memory.
				var links: Dictionary = _owners.link
				for member: Member in links.values():
					mark_changed(member)
			"dangling":
				_tell(member_of("link", event.link), event)
			_:
				_tell(member_of("agent", event.agent), event)
		# The handler of a signal may have taken the world out of the tree.
		if not is_open:
			return


func _tell(member: Member, event: Dictionary) -> void:
	if member != null:
		member.on_event.call(event)


func _emit_slot(path: String, value: Variant) -> void:
	world.emit_signal(&"slot_changed", path, value)
	if world.has_user_signal("slot:" + path):
		world.emit_signal("slot:" + path, value)
