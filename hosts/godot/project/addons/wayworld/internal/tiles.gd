@tool
extends RefCounted
## Gathers the tile map layers under a 2D world for a bake.

const Marks := preload("marks.gd")
const Member := preload("member.gd")

## The distance between rows of Wayworld's hexagons, which are 1 apart within a row.
const HEX_ROW_SPACING := sqrt(3.0) / 2.0
## The rows of Godot's hexagons are this share of a tile's height apart.
const HEX_ROW_PITCH := 0.75

var is_hex := false
## From the level's tiles to the world node's pixels. The first layer sets it.
var tile_transform := Transform2D.IDENTITY

var _world: Node2D
var _baker: WayworldBaker
var _first_layer: TileMapLayer
var _error := ""


func _init(world: Node2D, baker: WayworldBaker) -> void:
	_world = world
	_baker = baker


## Gives an error's message or nothing.
func gather() -> String:
	_visit_children(_world, 1.0)
	return _error


func _visit_children(parent: Node, inherited_cost: float) -> void:
	for node: Node in parent.get_children():
		if node is WayworldWorld2D or node is Viewport or node.is_queued_for_deletion():
			continue
		if node.is_in_group(Marks.IGNORE) or node.is_in_group(Member.GROUP):
			continue
		var cost := Marks.cost_of(node, inherited_cost)
		if is_nan(cost):
			_error = Marks.cost_error(str(_world.get_path_to(node)))
		elif node is TileMapLayer:
			_add_layer(node as TileMapLayer, cost)
		_visit_children(node, cost)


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

	var to_level := tile_transform.affine_inverse() * to_world
	var costs: Dictionary[TileData, float] = {}
	for cell: Vector2i in cells:
		var data := layer.get_cell_tile_data(cell)
		if data != null and not costs.has(data):
			costs[data] = _cost_of(layer, data, layer_cost)
			if is_nan(costs[data]):
				_error = Marks.cost_error("the tile at %s of %s" % [cell, layer.name])
		var cost := layer_cost if data == null else costs[data]
		_baker.place_tile(to_level * layer.map_to_local(cell), cost)


func _cost_of(layer: TileMapLayer, data: TileData, layer_cost: float) -> float:
	var tile_set := layer.tile_set
	var mask: int = _world.get(&"collision_mask") if layer.collision_enabled else 0
	for index: int in tile_set.get_physics_layers_count():
		var collides := tile_set.get_physics_layer_collision_layer(index) & mask != 0
		if collides and data.get_collision_polygons_count(index) > 0:
			return INF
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
		lattice.y *= pitch / HEX_ROW_SPACING
		first_center.y *= HEX_ROW_SPACING
	lattice.origin = layer.map_to_local(Vector2i.ZERO) - lattice * first_center
	return lattice
