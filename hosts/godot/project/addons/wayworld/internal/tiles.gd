@tool
extends RefCounted
## Gathers the tile map layers under a 2D world for a bake.

const Footprints := preload("footprints.gd")
const Marks := preload("marks.gd")
const Member := preload("member.gd")
const Shapes := preload("shapes.gd")

## The rows of Godot's hexagons are this share of a tile's height apart.
const HEX_ROW_PITCH := 0.75

var is_hex := false
## From the level's tiles to the world node's pixels. The first layer sets it.
var tile_transform := Transform2D.IDENTITY

var _world: Node2D
var _baker: WayworldBaker
var _first_layer: TileMapLayer
var _footprints: Dictionary[Node, Footprints] = {}
var _error := ""


func _init(world: Node2D, baker: WayworldBaker) -> void:
	_world = world
	_baker = baker


## Gives an error's message or nothing.
func gather() -> String:
	_visit_children(_world, 1.0, null)
	return _error


## `layer` is the nearest baked layer above. Its scene tiles are among its children.
func _visit_children(parent: Node, inherited_cost: float, layer: TileMapLayer) -> void:
	for node: Node in parent.get_children():
		if _is_left_out(node):
			continue
		var cost := Marks.cost_of(node, inherited_cost)
		if is_nan(cost):
			_error = Marks.cost_error(str(_world.get_path_to(node)))
		elif node is TileMapLayer:
			_add_layer(node as TileMapLayer, cost)
		elif node is StaticBody2D and layer != null and _stands_still(node):
			_add_body(node as StaticBody2D, layer)
		_visit_children(node, cost, node as TileMapLayer if _footprints.has(node) else layer)


func _is_left_out(node: Node) -> bool:
	if node is WayworldWorld2D or node is Viewport or node.is_queued_for_deletion():
		return true
	return node.is_in_group(Marks.IGNORE) or node.is_in_group(Member.GROUP)


## Whether neither a body nor anything above it moves, opens, or has an obstacle to stand for it.
func _stands_still(node: Node) -> bool:
	if node is TileMapLayer:
		return true
	if node is AnimatableBody2D or (node is PhysicsBody2D and node is not StaticBody2D):
		return false
	for child: Node in node.get_children():
		var stands_in := child is WayworldObstacle2D or child is WayworldDoor2D
		if child is WayworldAgent or (stands_in and node is StaticBody2D):
			return false
	return _stands_still(node.get_parent())


func _add_layer(layer: TileMapLayer, layer_cost: float) -> void:
	var cells := layer.get_used_cells()
	if not layer.enabled or layer.tile_set == null or cells.is_empty():
		return
	var to_world := _world.global_transform.affine_inverse() * layer.global_transform
	var lattice := to_world * _lattice_of(layer)
	if _first_layer == null:
		_first_layer = layer
		tile_transform = lattice
		is_hex = _has_six_neighbors(layer.tile_set)
	elif not (
		lattice.x.is_equal_approx(tile_transform.x) and lattice.y.is_equal_approx(tile_transform.y)
	):
		_error = (
			"the tiles of %s differ in size or shape from those of %s. Put one in the group %s"
			% [layer.name, _first_layer.name, Marks.IGNORE]
		)
		return

	_footprints[layer] = Footprints.new(layer.tile_set, _lattice_of(layer), is_hex)
	var to_level := _to_level(layer)
	# By tile, and then by the alternative's number, which holds a cell's flips.
	var walls: Dictionary[TileData, Dictionary] = {}
	var costs: Dictionary[TileData, float] = {}
	for cell: Vector2i in cells:
		var center := layer.map_to_local(cell)
		var data := layer.get_cell_tile_data(cell)
		if data == null:
			_baker.place_tile(to_level * center, layer_cost)
			continue
		if not costs.has(data):
			walls[data] = {}
			costs[data] = _cost_of(layer.tile_set, data, layer_cost)
			if is_nan(costs[data]):
				_error = Marks.cost_error("the tile at %s of %s" % [cell, layer.name])
		var alternative := layer.get_cell_alternative_tile(cell)
		if not walls[data].has(alternative):
			walls[data][alternative] = _walls_of(layer, cell)
		_baker.place_tile(to_level * center, costs[data])
		for offset: Vector2 in walls[data][alternative]:
			_baker.place_tile(to_level * (center + offset), INF)


func _add_body(body: StaticBody2D, layer: TileMapLayer) -> void:
	if not _collides(body.collision_layer):
		return
	var to_layer := layer.global_transform.affine_inverse() * body.global_transform
	var center := layer.map_to_local(layer.local_to_map(to_layer.origin))
	var to_level := _to_level(layer)
	for id: int in body.get_shape_owners():
		var shape_node := body.shape_owner_get_owner(id) as Node
		if body.is_shape_owner_disabled(id) or (shape_node != null and _is_left_out(shape_node)):
			continue
		var transform := to_layer.translated(-center) * body.shape_owner_get_transform(id)
		for index: int in body.shape_owner_get_shape_count(id):
			var shape := body.shape_owner_get_shape(id, index)
			if shape is WorldBoundaryShape2D:
				push_warning("Wayworld: the endless line of %s is not baked." % body.name)
			for polygon: PackedVector2Array in Shapes.polygons_of(shape):
				for offset: Vector2 in _tiles_under(transform * polygon, layer, body):
					_baker.place_tile(to_level * (center + offset), INF)


## The centres of the tiles that a cell's polygons block, in pixels from its own.
func _walls_of(layer: TileMapLayer, cell: Vector2i) -> PackedVector2Array:
	var data := layer.get_cell_tile_data(cell)
	var flips := Transform2D.IDENTITY
	if layer.is_cell_transposed(cell):
		flips = Transform2D(Vector2.DOWN, Vector2.RIGHT, Vector2.ZERO)
	if layer.is_cell_flipped_h(cell):
		flips = Transform2D.FLIP_X * flips
	if layer.is_cell_flipped_v(cell):
		flips = Transform2D.FLIP_Y * flips
	var walls := PackedVector2Array()
	for physics: int in layer.tile_set.get_physics_layers_count() if layer.collision_enabled else 0:
		if _collides(layer.tile_set.get_physics_layer_collision_layer(physics)):
			for index: int in data.get_collision_polygons_count(physics):
				var polygon := flips * data.get_collision_polygon_points(physics, index)
				walls += _tiles_under(polygon, layer, layer)
	return walls


func _tiles_under(polygon: PackedVector2Array, layer: Node, source: Node) -> PackedVector2Array:
	if polygon.size() < 3:
		return PackedVector2Array()
	if _footprints[layer].is_too_large(polygon):
		var details := [_world.get_path_to(source), Footprints.MAX_TILES]
		_error = "a collision shape of %s spans more than %d tiles" % details
		return PackedVector2Array()
	return _footprints[layer].tiles_under(polygon)


func _collides(physics_layers: int) -> bool:
	var mask: int = _world.get(&"collision_mask")
	return physics_layers & mask != 0


func _to_level(layer: TileMapLayer) -> Transform2D:
	return (_world.global_transform * tile_transform).affine_inverse() * layer.global_transform


func _cost_of(tile_set: TileSet, data: TileData, layer_cost: float) -> float:
	if layer_cost == INF or _custom_data(tile_set, data, Marks.BLOCKED):
		return INF
	# A tile whose cost has not been filled in has 0.
	var cost: Variant = _custom_data(tile_set, data, Marks.COST)
	return Marks.checked_cost(cost) if cost else layer_cost


func _custom_data(tile_set: TileSet, data: TileData, name: String) -> Variant:
	var index := tile_set.get_custom_data_layer_by_name(name)
	return null if index < 0 else data.get_custom_data_by_layer_id(index)


static func _has_six_neighbors(tile_set: TileSet) -> bool:
	var shapes := [TileSet.TILE_SHAPE_HEXAGON, TileSet.TILE_SHAPE_HALF_OFFSET_SQUARE]
	return tile_set.tile_shape in shapes


## From the level's tiles to a layer's pixels. Going by positions makes every layout of cells work.
static func _lattice_of(layer: TileMapLayer) -> Transform2D:
	var tile_set := layer.tile_set
	var size := Vector2(tile_set.tile_size)
	var lattice := Transform2D(Vector2(size.x, 0.0), Vector2(0.0, size.y), Vector2.ZERO)
	var first_center := Vector2(0.5, 0.5)
	if tile_set.tile_shape == TileSet.TILE_SHAPE_ISOMETRIC:
		lattice = Transform2D(size / 2.0, Vector2(-size.x, size.y) / 2.0, Vector2.ZERO)
	elif _has_six_neighbors(tile_set):
		if tile_set.tile_offset_axis == TileSet.TILE_OFFSET_AXIS_VERTICAL:
			lattice = Transform2D(lattice.y, lattice.x, Vector2.ZERO)
		var pitch := HEX_ROW_PITCH if tile_set.tile_shape == TileSet.TILE_SHAPE_HEXAGON else 1.0
		lattice.y *= pitch / Footprints.HEX_ROW_SPACING
		first_center.y *= Footprints.HEX_ROW_SPACING
	lattice.origin = layer.map_to_local(Vector2i.ZERO) - lattice * first_center
	return lattice
