@tool
extends RefCounted
## Gathers the meshes and collision shapes under a 3D world for a bake.

const Marks := preload("marks.gd")
const Member := preload("member.gd")
const Shapes := preload("shapes.gd")

const NO_SHAPE := -1


## What a node takes from those above it.
class Context:
	var cost := 1.0
	var is_ladder := false
	var takes_meshes := true

	func below(node: Node) -> Context:
		var next := Context.new()
		next.cost = Marks.cost_of(node, cost)
		next.is_ladder = is_ladder or node.is_in_group(Marks.LADDER)
		next.takes_meshes = takes_meshes and node.get(&"visible") != false
		return next


var _world: Node3D
var _baker: WayworldBaker
var _to_level: Transform3D
var _takes_colliders: bool
var _collision_mask: int
## The baker's number for each mesh or shape, which all of its instances share.
var _shapes: Dictionary[Resource, int] = {}
var _error := ""


func _init(world: Node3D, baker: WayworldBaker) -> void:
	_world = world
	_baker = baker
	_to_level = world.global_transform.orthonormalized().inverse()
	_takes_colliders = world.get(&"source") != WayworldWorld3D.Source.MESHES
	_collision_mask = world.get(&"collision_mask")


## Gives an error's message or nothing.
func gather() -> String:
	var context := Context.new()
	context.takes_meshes = _world.get(&"source") != WayworldWorld3D.Source.COLLIDERS
	for child: Node in _world.get_children():
		_visit(child, context)
	return _error


func _visit(node: Node, above: Context) -> void:
	if _is_left_out(node):
		return
	var context := above.below(node)
	if is_nan(context.cost):
		_error = Marks.cost_error(str(_world.get_path_to(node)))
		return
	if node is StaticBody3D and _takes_colliders:
		# A body's shapes stand in for the meshes that draw it, even if the mask leaves them out.
		context.takes_meshes = context.takes_meshes and not _has_shapes(node)
		_add_body(node as StaticBody3D, context)
	elif node is MeshInstance3D and context.takes_meshes:
		# Godot's importer puts the body of a mesh below it.
		if not (_takes_colliders and node.get_children().any(_has_shapes)):
			_add((node as MeshInstance3D).mesh, (node as Node3D).global_transform, context)
	elif node is MultiMeshInstance3D and context.takes_meshes:
		_add_multimesh(node as MultiMeshInstance3D, context)
	elif node is CSGShape3D:
		_add_csg(node as CSGShape3D, context)
	elif node is GridMap:
		_add_grid_map(node as GridMap, context)
	for child: Node in node.get_children():
		_visit(child, context)


## Whatever moves is left out, with all below it.
func _is_left_out(node: Node) -> bool:
	if node.is_in_group(Marks.IGNORE) or node.is_queued_for_deletion():
		return true
	if node is WayworldWorld3D or node is Viewport or node.is_in_group(Member.GROUP):
		return true
	if node is AnimatableBody3D or (node is CollisionObject3D and node is not StaticBody3D):
		return true
	var is_solid := node is GeometryInstance3D or node is StaticBody3D
	for child: Node in node.get_children():
		if child is WayworldAgent or (is_solid and child is WayworldObstacle3D):
			return true
	return false


func _has_shapes(node: Node) -> bool:
	return node is StaticBody3D and not (node as StaticBody3D).get_shape_owners().is_empty()


func _collides(layer: int) -> bool:
	return _takes_colliders and layer & _collision_mask != 0


func _add_body(body: StaticBody3D, context: Context) -> void:
	if not _collides(body.collision_layer):
		return
	for id: int in body.get_shape_owners():
		var shape_node := body.shape_owner_get_owner(id) as Node
		if body.is_shape_owner_disabled(id) or (shape_node != null and _is_left_out(shape_node)):
			continue
		var own := context if shape_node == null else context.below(shape_node)
		var transform := body.global_transform * body.shape_owner_get_transform(id)
		for index: int in body.shape_owner_get_shape_count(id):
			var shape := body.shape_owner_get_shape(id, index)
			if shape is WorldBoundaryShape3D:
				push_warning("Wayworld: the endless plane of %s is not baked." % body.name)
			_add(shape, transform, own)


func _add_multimesh(node: MultiMeshInstance3D, context: Context) -> void:
	var multimesh := node.multimesh
	if multimesh == null or multimesh.transform_format != MultiMesh.TRANSFORM_3D:
		return
	# A headless Godot keeps the buffer, but has no `get_instance_transform`.
	var buffer := multimesh.buffer
	var stride := 12 + 4 * int(multimesh.use_colors) + 4 * int(multimesh.use_custom_data)
	var shown := multimesh.visible_instance_count
	for start: int in range(0, buffer.size() if shown < 0 else shown * stride, stride):
		var columns: Array[Vector3] = []
		for at: int in range(start, start + 4):
			columns.append(Vector3(buffer[at], buffer[at + 4], buffer[at + 8]))
		var transform := Transform3D(columns[0], columns[1], columns[2], columns[3])
		_add(multimesh.mesh, node.global_transform * transform, context)


func _add_csg(csg: CSGShape3D, context: Context) -> void:
	var is_collider := csg.use_collision and _takes_colliders
	var is_taken := _collides(csg.collision_layer) if is_collider else context.takes_meshes
	if is_taken and csg.is_root_shape() and not csg.get_meshes().is_empty():
		_add(csg.get_meshes()[1], csg.global_transform, context)
		_refuse_marks_below(csg, context)


## Godot gives a CSG tree as one mesh, in which nothing tells the faces of one shape from another's.
func _refuse_marks_below(csg: CSGShape3D, root: Context) -> void:
	for child: Node in csg.get_children():
		if child is not CSGShape3D or not (child as CSGShape3D).visible:
			continue
		var own := root.below(child)
		if (
			child.is_in_group(Marks.IGNORE)
			or own.cost != root.cost
			or own.is_ladder != root.is_ladder
		):
			_error = (
				"%s has a mark, but is part of a larger CSG shape. Move it out, or mark the root"
				% _world.get_path_to(child)
			)
		_refuse_marks_below(child as CSGShape3D, root)


func _add_grid_map(map: GridMap, context: Context) -> void:
	var library := map.mesh_library
	if library == null:
		return
	var items := library.get_item_list()
	for cell: Vector3i in map.get_used_cells():
		var item := map.get_cell_item(cell)
		if item not in items:
			continue
		var basis := map.get_cell_item_basis(cell).scaled(Vector3.ONE * map.cell_scale)
		var transform := map.global_transform * Transform3D(basis, map.map_to_local(cell))
		var shapes := library.get_item_shapes(item) if _takes_colliders else []
		if shapes.is_empty() and context.takes_meshes:
			var offset := library.get_item_mesh_transform(item)
			_add(library.get_item_mesh(item), transform * offset, context)
		elif _collides(map.collision_layer):
			for index: int in range(0, shapes.size(), 2):
				_add(shapes[index], transform * shapes[index + 1], context)


func _add(source: Resource, global: Transform3D, context: Context) -> void:
	if source == null:
		return
	if not _shapes.has(source):
		_shapes[source] = _make_shape(source)
	if _shapes[source] != NO_SHAPE:
		_baker.place_shape(_shapes[source], _to_level * global, context.cost, context.is_ladder)


func _make_shape(source: Resource) -> int:
	if source is Mesh:
		return _baker.add_faces((source as Mesh).get_faces())
	if source is ConcavePolygonShape3D:
		return _baker.add_faces((source as ConcavePolygonShape3D).get_faces())
	if source is HeightMapShape3D:
		var map := source as HeightMapShape3D
		return _baker.add_height_map(map.map_data, map.map_width)
	var hull := Shapes.hull_of(source as Shape3D)
	return NO_SHAPE if hull.is_empty() else _baker.add_hull(hull)
