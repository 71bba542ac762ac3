@tool
extends RefCounted
## Draws a world's surface, with a colour for each island and a marker at each narrow gap.

## The survey of a pack has been drawn.
signal drawn

const MAIN_ISLAND_COLOR := Color(0.1, 0.75, 0.9, 0.45)
const GAP_COLOR := Color(1.0, 0.1, 0.1, 0.9)
## Above the floor, in metres, so that the two don't flicker.
const LIFT := 0.06
## The size of a gap's marker, in metres or tiles.
const MARKER_SIZE := 0.35

## What was found: `triangles`, `islands`, `island_count` and `narrow_gaps`. Or nothing yet.
var survey := {}

var _world: Node
var _pack: WayworldPack
var _surveyor: WayworldSurveyor
var _is_outdated := false
var _instances: Array[Node] = []


func _init(world: Node) -> void:
	_world = world


func show_pack(pack: WayworldPack) -> void:
	_pack = pack
	refresh()


func refresh() -> void:
	_is_outdated = true


func poll() -> void:
	if _surveyor != null and _surveyor.is_done():
		var found := _surveyor.finish()
		_surveyor = null
		if found.has("error"):
			push_error("Wayworld: %s can't be drawn: %s" % [_world.name, found.error])
		elif not _is_outdated:
			_draw(found)
	if _surveyor == null and _is_outdated:
		_is_outdated = false
		_start()


func _start() -> void:
	var is_shown: bool = _world.get(
		&"draw_in_editor" if Engine.is_editor_hint() else &"draw_in_game"
	)
	if _pack == null or not is_shown:
		_draw({})
		return
	_surveyor = WayworldSurveyor.new()
	var error := _surveyor.start(_pack.files, _world.get(&"drawn_body"))
	if not error.is_empty():
		_surveyor = null
		push_error("Wayworld: %s can't be drawn: %s" % [_world.name, error])


func _draw(found: Dictionary) -> void:
	survey = found
	for instance: Node in _instances:
		instance.queue_free()
	_instances.clear()
	if not found.is_empty():
		var colors := PackedColorArray()
		for island: int in found.islands:
			var color := _color_of(island)
			colors.append_array([color, color, color])
		_add(found.triangles, colors, false)

		var markers := PackedVector3Array()
		for gap: Vector3 in found.narrow_gaps:
			markers.append_array(Transform3D(Basis.IDENTITY, gap) * _marker())
		colors.resize(markers.size())
		colors.fill(GAP_COLOR)
		_add(markers, colors, true)
	drawn.emit()


func _add(points: PackedVector3Array, colors: PackedColorArray, is_on_top: bool) -> void:
	if not points.is_empty():
		var is_flat := _world is Node2D
		_instances.append(_flat(points, colors) if is_flat else _spatial(points, colors, is_on_top))
		_world.add_child(_instances[-1], false, Node.INTERNAL_MODE_BACK)


## The largest island is blue. The others have hues from orange to green, and violet.
func _color_of(island: int) -> Color:
	if island == 0:
		return MAIN_ISLAND_COLOR
	var hues: Array[float] = [0.1, 0.78, 0.3, 0.16, 0.86, 0.22]
	return Color.from_hsv(hues[(island - 1) % hues.size()], 0.85, 1.0, MAIN_ISLAND_COLOR.a)


## A pyramid that stands on its tip, and is a diamond from above.
func _marker() -> PackedVector3Array:
	var corners := PackedVector3Array()
	var rim := Vector3(MARKER_SIZE, 3.0 * MARKER_SIZE, 0.0)
	for side: int in 4:
		var next := rim.rotated(Vector3.UP, PI / 2.0)
		corners.append_array([Vector3.ZERO, rim, next])
		rim = next
	return corners


func _spatial(points: PackedVector3Array, colors: PackedColorArray, is_on_top: bool) -> Node:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	material.no_depth_test = is_on_top
	material.render_priority = int(is_on_top)
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	var instance := MeshInstance3D.new()
	instance.mesh = _mesh(Transform3D(Basis.IDENTITY, Vector3.UP * LIFT) * points, colors)
	instance.material_override = material
	instance.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	instance.set_disable_scale(true)
	return instance


func _flat(points: PackedVector3Array, colors: PackedColorArray) -> Node:
	var pixels := PackedVector2Array()
	for point: Vector3 in points:
		pixels.append(_pack.tile_transform * Vector2(point.x, point.z))
	var instance := MeshInstance2D.new()
	instance.mesh = _mesh(pixels, colors)
	return instance


func _mesh(vertices: Variant, colors: PackedColorArray) -> ArrayMesh:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = vertices
	arrays[Mesh.ARRAY_COLOR] = colors
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh
