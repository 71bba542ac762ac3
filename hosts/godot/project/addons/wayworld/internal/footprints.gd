@tool
extends RefCounted
## Finds the tiles that a collision polygon makes walls of.

## The distance between rows of Wayworld's hexagons, which are 1 apart within a row.
const HEX_ROW_SPACING := sqrt(3.0) / 2.0
## The most tiles in the rectangle round one polygon.
const MAX_TILES := 1 << 20
## A polygon that exactly fills its tiles touches no others once tiles are shrunk by this.
const TOUCH_SCALE := 0.99
## The middle of a tile. A polygon drawn a pixel too large stays out of its neighbours' middles.
const MIDDLE_SCALE := 0.8
## Tiles that share a side or a corner are nearer than this, in the level's units.
const NEIGHBOR_DISTANCE := 1.5

var _to_pixels: Transform2D
var _is_hex: bool
var _outline: PackedVector2Array


## `lattice` goes from the level's tiles to a layer's pixels.
func _init(tile_set: TileSet, lattice: Transform2D, is_hex: bool) -> void:
	_to_pixels = Transform2D(lattice.x, lattice.y, Vector2.ZERO)
	_is_hex = is_hex
	_outline = outline_of(tile_set)


## The corners of a tile, in pixels from its centre.
static func outline_of(tile_set: TileSet) -> PackedVector2Array:
	var corners: Array[Vector2] = [Vector2(-2, -2), Vector2(2, -2), Vector2(2, 2), Vector2(-2, 2)]
	if tile_set.tile_shape == TileSet.TILE_SHAPE_ISOMETRIC:
		corners = [Vector2(0, -2), Vector2(2, 0), Vector2(0, 2), Vector2(-2, 0)]
	elif tile_set.tile_shape == TileSet.TILE_SHAPE_HEXAGON:
		corners = [Vector2(0, -2), Vector2(2, -1), Vector2(2, 1)]
		corners.append_array([Vector2(0, 2), Vector2(-2, 1), Vector2(-2, -1)])
	var is_turned := tile_set.tile_offset_axis == TileSet.TILE_OFFSET_AXIS_VERTICAL
	var outline := PackedVector2Array()
	for corner: Vector2 in corners:
		var turned := Vector2(corner.y, corner.x) if is_turned else corner
		outline.append(turned * Vector2(tile_set.tile_size) / 4.0)
	return outline


func is_too_large(polygon: PackedVector2Array) -> bool:
	return not _bounds_of(polygon).get_area() <= MAX_TILES


## The centres of the tiles under a polygon. All are in pixels from the centre of one tile.
func tiles_under(polygon: PackedVector2Array) -> PackedVector2Array:
	var covered: Dictionary[Vector2i, bool] = {}
	var grazed: Array[Vector2i] = []
	var bounds := _bounds_of(polygon)
	var spacing := HEX_ROW_SPACING if _is_hex else 1.0
	for row: int in range(ceili(bounds.position.y / spacing), floori(bounds.end.y / spacing) + 1):
		var shift := _center_of(Vector2i(0, row)).x
		for column: int in range(
			ceili(bounds.position.x - shift), floori(bounds.end.x - shift) + 1
		):
			var cell := Vector2i(column, row)
			if _overlaps(polygon, cell, MIDDLE_SCALE):
				covered[cell] = true
			elif _overlaps(polygon, cell, TOUCH_SCALE):
				grazed.append(cell)
	# A graze that is no overshoot from a covered tile is a thin wall along the tile's edge.
	var thin := grazed.filter(func(cell: Vector2i) -> bool: return not _is_beside(cell, covered))
	var centers := PackedVector2Array()
	for cell: Vector2i in covered.keys() + thin:
		centers.append(_to_pixels * _center_of(cell))
	return centers


## In the level's units, round the centre of every tile that the polygon may touch.
func _bounds_of(polygon: PackedVector2Array) -> Rect2:
	var points := _to_pixels.affine_inverse() * polygon
	var bounds := Rect2(points[0], Vector2.ZERO)
	for point: Vector2 in points:
		bounds = bounds.expand(point)
	return bounds.grow(0.6)


func _center_of(cell: Vector2i) -> Vector2:
	return Vector2(cell.x + cell.y / 2.0, cell.y * HEX_ROW_SPACING) if _is_hex else Vector2(cell)


func _overlaps(polygon: PackedVector2Array, cell: Vector2i, scale: float) -> bool:
	var placement := Transform2D(0.0, Vector2.ONE * scale, 0.0, _to_pixels * _center_of(cell))
	return not Geometry2D.intersect_polygons(polygon, placement * _outline).is_empty()


func _is_beside(cell: Vector2i, others: Dictionary[Vector2i, bool]) -> bool:
	for row: int in range(-1, 2):
		for column: int in range(-1, 2):
			var step := Vector2i(column, row)
			if others.has(cell + step) and _center_of(step).length() < NEIGHBOR_DISTANCE:
				return true
	return false
