@tool
extends EditorNode3DGizmoPlugin
## Draws doors, links, obstacles, watchers and scatter boxes, with handles for a link's ends.

const Outlines := preload("../internal/outlines.gd")

const LINK_ENDS: Array[StringName] = [&"start_position", &"end_position"]
## In metres.
const ARROW_SIZE := 0.3

var _history: EditorUndoRedoManager


func _init(history: EditorUndoRedoManager) -> void:
	_history = history
	for state: int in Outlines.DOOR_COLORS.size():
		create_material("door%d" % state, Outlines.DOOR_COLORS[state])
	create_material("link", Outlines.LINK_COLOR)
	create_material("obstacle", Outlines.OBSTACLE_COLOR)
	create_material("watcher", Outlines.WATCHER_COLOR)
	create_material("scatter", Outlines.SCATTER_COLOR)
	create_material("disabled", Outlines.DISABLED_COLOR)
	create_handle_material("handles")


func _get_gizmo_name() -> String:
	return "Wayworld"


func _has_gizmo(node: Node3D) -> bool:
	return not _material_of(node).is_empty()


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var node := gizmo.get_node_3d()
	var lines := lines_of(node)
	if not lines.is_empty():
		gizmo.add_lines(lines, get_material(_material_of(node), gizmo))
		gizmo.add_collision_segments(lines)
	if node is WayworldLink3D:
		var ends := PackedVector3Array(LINK_ENDS.map(node.get))
		gizmo.add_handles(ends, get_material("handles", gizmo), PackedInt32Array())


## The ends of each line, in the node's own space.
static func lines_of(node: Node3D) -> PackedVector3Array:
	if node is WayworldLink3D:
		var link := node as WayworldLink3D
		var lines := _arrow(link.start_position, link.end_position)
		return (
			lines + _arrow(link.end_position, link.start_position) if link.bidirectional else lines
		)
	if node is WayworldObstacle3D:
		var shape := (node as WayworldObstacle3D).shape
		var mesh := null if shape == null else shape.get_debug_mesh()
		var has_lines := mesh != null and mesh.get_surface_count() > 0
		return mesh.surface_get_arrays(0)[Mesh.ARRAY_VERTEX] if has_lines else PackedVector3Array()
	if node is WayworldWatcher3D:
		return _box(Vector3(2.0, 0.0, 2.0) * (node as WayworldWatcher3D).radius)
	return _box(node.get(&"size"))


func _get_handle_name(_gizmo: EditorNode3DGizmo, handle: int, _secondary: bool) -> String:
	return LINK_ENDS[handle].capitalize()


func _get_handle_value(gizmo: EditorNode3DGizmo, handle: int, _secondary: bool) -> Variant:
	return gizmo.get_node_3d().get(LINK_ENDS[handle])


## Drags an end in the plane that faces the camera.
func _set_handle(
	gizmo: EditorNode3DGizmo, handle: int, _secondary: bool, camera: Camera3D, at: Vector2
) -> void:
	var link := gizmo.get_node_3d()
	var plane := Plane(camera.global_basis.z, link.to_global(link.get(LINK_ENDS[handle])))
	var hit: Variant = plane.intersects_ray(
		camera.project_ray_origin(at), camera.project_ray_normal(at)
	)
	if hit != null:
		link.set(LINK_ENDS[handle], link.to_local(hit))


func _commit_handle(
	gizmo: EditorNode3DGizmo, handle: int, _secondary: bool, before: Variant, cancel: bool
) -> void:
	var link := gizmo.get_node_3d()
	if cancel:
		link.set(LINK_ENDS[handle], before)
		return
	_history.create_action("Move the end of a link")
	_history.add_do_property(link, LINK_ENDS[handle], link.get(LINK_ENDS[handle]))
	_history.add_undo_property(link, LINK_ENDS[handle], before)
	_history.commit_action()


func _material_of(node: Node3D) -> String:
	if node is WayworldDoor3D:
		return "door%d" % (node as WayworldDoor3D).state
	if node is WayworldLink3D or node is WayworldObstacle3D:
		var own := "link" if node is WayworldLink3D else "obstacle"
		return own if node.get(&"enabled") else "disabled"
	if node is WayworldWatcher3D:
		return "watcher"
	return "scatter" if node is WayworldScatter3D else ""


static func _box(size: Vector3) -> PackedVector3Array:
	var box := AABB(size / -2.0, size)
	var lines := PackedVector3Array()
	# Two corners share an edge if their numbers differ in one bit.
	for corner: int in 8:
		for bit: int in [1, 2, 4]:
			if corner & bit == 0:
				lines.append_array([box.get_endpoint(corner), box.get_endpoint(corner | bit)])
	return lines


static func _arrow(from: Vector3, to: Vector3) -> PackedVector3Array:
	var back := to.direction_to(from) * ARROW_SIZE
	var side := back.cross(Vector3.RIGHT if back.x == 0.0 and back.z == 0.0 else Vector3.UP) / 2.0
	return PackedVector3Array([from, to, to, to + back + side, to, to + back - side])
