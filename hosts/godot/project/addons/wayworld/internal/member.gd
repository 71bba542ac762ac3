@tool
extends RefCounted
## A node's tie to its world: finds the world, and keeps the handles of what the node has in it.

const Runtime := preload("runtime.gd")

const NO_HANDLE := -1
const GROUP := &"_wayworld_member"

var node: Node
## `agent`, `door`, `link`, `obstacle` or `watcher`.
var kind: String
var runtime: Runtime
var handles := PackedInt64Array()
## The first of the handles, as most nodes have only one.
var handle := NO_HANDLE
## Brings the world up to date with the node.
var place: Callable
## Takes an event of the world's that concerns the node.
var on_event: Callable


func _init(owner: Node, handle_kind: String, placer: Callable, listener := Callable()) -> void:
	node = owner
	kind = handle_kind
	place = placer
	on_event = listener


## The member of a node that has one.
static func of(owner: Node) -> RefCounted:
	return owner.get(&"_member")


## Nodes pass on their notifications, which a script that extends them can't override.
func notify(what: int) -> void:
	match what:
		Node.NOTIFICATION_ENTER_TREE:
			node.add_to_group(GROUP)
			if kind != "agent":
				node.call(&"set_notify_transform", true)
				# Godot defers that notification, which a query in the same frame can't wait for.
				node.call(&"set_notify_local_transform", true)
			find_world()
		Node.NOTIFICATION_EXIT_TREE:
			leave_world()
		Node3D.NOTIFICATION_TRANSFORM_CHANGED when kind != "agent":
			mark_changed()
		Node3D.NOTIFICATION_LOCAL_TRANSFORM_CHANGED when kind != "agent" and node is Node3D:
			mark_changed()
		CanvasItem.NOTIFICATION_LOCAL_TRANSFORM_CHANGED when kind != "agent" and node is Node2D:
			mark_changed()


func find_world() -> void:
	if runtime != null or not is_instance_valid(node) or not node.is_inside_tree():
		return
	var world := nearest_world()
	if world != null:
		runtime = world.get(&"_runtime")
		runtime.add_member(self)


func leave_world() -> void:
	if runtime != null:
		release(handles.duplicate())
		runtime.remove_member(self)
		runtime = null


## The world above the node, or else the first of its dimension in the same viewport.
func nearest_world() -> Node:
	if not node.is_inside_tree():
		return null
	var group: StringName = Runtime.GROUP_2D if _is_2d() else Runtime.GROUP_3D
	var ancestor := node.get_parent()
	while ancestor != null:
		if ancestor.is_in_group(group):
			return ancestor
		ancestor = ancestor.get_parent()
	for world: Node in node.get_tree().get_nodes_in_group(group):
		if world.get_viewport() == node.get_viewport():
			return world
	return null


## Has the node placed again before the next tick or query.
func mark_changed() -> void:
	if runtime != null:
		runtime.mark_changed(self)


## The same after a change that the editor shows.
func redraw() -> void:
	mark_changed()
	if Engine.is_editor_hint():
		node.update_configuration_warnings()
		if node is Node3D:
			(node as Node3D).update_gizmos()
		elif node is Node2D:
			(node as Node2D).queue_redraw()


## The server of a node that is in a running world, and otherwise null.
func server() -> WayworldServer:
	return runtime.server if runtime != null and runtime.is_open else null


## Takes the answer of a `place_` call. After an error, the old handle is still good.
func keep(placed: int) -> void:
	if placed != NO_HANDLE and placed != handle:
		set_handles(PackedInt64Array([placed]))


func set_handles(held: PackedInt64Array) -> void:
	runtime.set_owner(kind, handles, null)
	handles = PackedInt64Array()
	adopt(held)


func adopt(added: PackedInt64Array) -> void:
	runtime.set_owner(kind, added, self)
	handles.append_array(added)
	handle = NO_HANDLE if handles.is_empty() else handles[0]


## Removes some of the node's things from the world.
func release(released: PackedInt64Array) -> void:
	if released.is_empty():
		return
	if runtime.is_open:
		runtime.server.remove(kind, released)
	runtime.set_owner(kind, released, null)
	if released.size() == handles.size():
		handles = PackedInt64Array()
	else:
		for each: int in released:
			handles.remove_at(handles.find(each))
	handle = NO_HANDLE if handles.is_empty() else handles[0]


func warnings() -> PackedStringArray:
	# A scene of its own, such as a character's, gets its world where it is instanced.
	var root := node.get_tree().edited_scene_root if node.is_inside_tree() else null
	if root == null or root == node or root == node.get_parent() or nearest_world() != null:
		return PackedStringArray()
	var world := "WayworldWorld2D" if _is_2d() else "WayworldWorld3D"
	return PackedStringArray(["It does nothing until its scene is run with a %s." % world])


func _is_2d() -> bool:
	return node is Node2D or node.get(&"target_position") is Vector2
