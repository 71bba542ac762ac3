@tool
extends RefCounted
## What the 2D and 3D scatter nodes share: placing a collection, and showing and blocking it.

const Member := preload("member.gd")
const Shapes := preload("shapes.gd")

## The height of what blocks in 3D, before an instance's scale.
const BLOCKING_HEIGHT := 2.0

var member: Member
## The global transforms of each entry's instances, as of the last placing.
var placed: Dictionary[WayworldEntry, Array] = {}

var _node: Node
var _holder: Node
## The transform from the level to the node when the instances were placed, or null if they are
## out of date. A world that moves with the node keeps them.
var _placed_from: Variant


func _init(node: Node) -> void:
	_node = node
	member = Member.new(node, "obstacle", _place, _on_event)


func refresh() -> void:
	_placed_from = null
	member.redraw()


func notify(what: int) -> void:
	if what == Node.NOTIFICATION_EXIT_TREE:
		_placed_from = null
	member.notify(what)


func warnings() -> PackedStringArray:
	var found := member.warnings()
	var collection: WayworldCollection = _node.get(&"collection")
	if collection == null or collection.entries.is_empty():
		found.append("It needs a collection with entries.")
	return found


func transforms_of(entry: WayworldEntry) -> Array:
	if member.runtime != null:
		member.runtime.synced()
	var global: Variant = _node.get(&"global_transform")
	var local: Array = placed.get(entry, [])
	return local.map(func(transform: Variant) -> Variant: return global * transform)


func _on_event(_level_event: Dictionary) -> void:
	_placed_from = null


func _place() -> void:
	var level: Variant = member.runtime.level_transform()
	var to_node: Variant = _inverse(_node.get(&"global_transform")) * level
	if _placed_from != null and _is_near(_placed_from, to_node):
		return
	var settings: Dictionary = _node.call(&"_settings")
	_placed_from = to_node
	placed = {}
	var collections: Array[WayworldCollection] = []
	if _node.get(&"collection") != null:
		collections.append(_node.get(&"collection"))
		var assets: Array[WayworldEntry] = []
		settings.collections = _describe(collections, assets)
		settings.files = member.runtime.pack.files
		settings.level_transform = level
		settings.transform = _node.get(&"global_transform")
		var by_asset := WayworldScatterer.place(settings)
		for asset: String in by_asset:
			var transforms: Array = by_asset[asset]
			placed[assets[int(asset)]] = transforms.map(_to_local.bind(to_node))
	_show()
	if member.server() != null:
		_block()
	_node.emit_signal(&"scattered")


## The entries of each collection that the first leads to. Assets and collections go by index.
func _describe(collections: Array[WayworldCollection], assets: Array[WayworldEntry]) -> Array:
	var described := []
	while described.size() < collections.size():
		var entries := []
		for entry: WayworldEntry in collections[described.size()].entries:
			if entry == null:
				continue
			var fields := {
				"kind": "gap", "name": "", "weight": entry.weight, "scale": entry.scale_range
			}
			fields.max_turn = 360.0 if entry.turns else 0.0
			if entry.collection != null:
				fields.merge(
					{"kind": "collection", "name": _name(collections, entry.collection)}, true
				)
			elif entry.mesh != null or entry.scene != null:
				fields.merge({"kind": "asset", "name": _name(assets, entry)}, true)
			entries.append(fields)
		described.append(entries)
	return described


func _name(known: Array, resource: Resource) -> String:
	if resource not in known:
		known.append(resource)
	return str(known.find(resource))


func _to_local(in_level: Transform3D, to_node: Variant) -> Variant:
	if _node is Node3D:
		return to_node * in_level
	var position: Vector2 = to_node * Vector2(in_level.origin.x, in_level.origin.z)
	return Transform2D(0.0, Vector2.ONE * in_level.basis.y.length(), 0.0, position)


func _show() -> void:
	if _holder != null:
		_holder.queue_free()
	if _node is Node2D:
		_holder = Node2D.new()
		_holder.set(&"y_sort_enabled", true)
	else:
		_holder = Node3D.new()
	for entry: WayworldEntry in placed:
		if entry.mesh != null and _node is Node3D:
			_holder.add_child(_multimesh(entry.mesh, placed[entry]))
		if entry.scene != null:
			for transform: Variant in placed[entry]:
				var instance := entry.scene.instantiate()
				instance.set(&"transform", transform)
				_holder.add_child(instance)
	_node.add_child(_holder, false, Node.INTERNAL_MODE_BACK)


func _multimesh(mesh: Mesh, transforms: Array) -> MultiMeshInstance3D:
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = mesh
	multimesh.instance_count = transforms.size()
	for index: int in transforms.size():
		multimesh.set_instance_transform(index, transforms[index])
	var instance := MultiMeshInstance3D.new()
	instance.multimesh = multimesh
	return instance


func _block() -> void:
	var kept := PackedInt64Array()
	var global: Variant = _node.get(&"global_transform")
	for entry: WayworldEntry in placed:
		var radius := entry.blocking_radius
		if radius <= 0.0:
			continue
		var settings := {"points": Shapes.circle(radius), "is_concave": false, "is_walkable": false}
		if _node is Node3D:
			settings.points = Shapes.ring(radius, 0.0) + Shapes.ring(radius, BLOCKING_HEIGHT)
		for transform: Variant in placed[entry]:
			# After a bake or a load, most obstacles are in the world already.
			var has_old := kept.size() < member.handles.size()
			var old := member.handles[kept.size()] if has_old else Member.NO_HANDLE
			settings.transform = global * transform
			var handle := member.server().place_obstacle(old, _node, settings)
			if handle != Member.NO_HANDLE:
				kept.append(handle)
	member.server().remove(member.kind, member.handles.slice(kept.size()))
	member.set_handles(kept)


func _inverse(transform: Variant) -> Variant:
	if transform is Transform2D:
		return (transform as Transform2D).affine_inverse()
	return (transform as Transform3D).affine_inverse()


func _is_near(a: Variant, b: Variant) -> bool:
	if a is Transform2D:
		return (a as Transform2D).is_equal_approx(b)
	return (a as Transform3D).is_equal_approx(b)
