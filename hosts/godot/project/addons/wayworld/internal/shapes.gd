@tool
extends RefCounted
## The corners of Godot's collision shapes.

const SIDES := 16


## The points whose hull a convex shape is. There are none for any other shape.
static func hull_of(shape: Shape3D) -> PackedVector3Array:
	if shape is ConvexPolygonShape3D:
		return (shape as ConvexPolygonShape3D).points
	if shape is BoxShape3D:
		var size := (shape as BoxShape3D).size
		var box := AABB(size / -2.0, size)
		return PackedVector3Array(range(8).map(box.get_endpoint))
	if shape is CylinderShape3D:
		var cylinder := shape as CylinderShape3D
		var top := cylinder.height / 2.0
		return ring(cylinder.radius, -top) + ring(cylinder.radius, top)
	if shape is CapsuleShape3D:
		var capsule := shape as CapsuleShape3D
		return _capsule(capsule.radius, capsule.height / 2.0 - capsule.radius)
	if shape is SphereShape3D:
		return _capsule((shape as SphereShape3D).radius, 0.0)
	return PackedVector3Array()


static func outline_of(shape: Shape2D) -> PackedVector2Array:
	if shape is ConvexPolygonShape2D:
		return (shape as ConvexPolygonShape2D).points
	if shape is RectangleShape2D:
		return rectangle((shape as RectangleShape2D).size)
	if shape is CircleShape2D:
		return circle((shape as CircleShape2D).radius)
	if shape is CapsuleShape2D:
		var capsule := shape as CapsuleShape2D
		var offset := Vector2.DOWN * (capsule.height / 2.0 - capsule.radius)
		var ends := circle(capsule.radius, offset) + circle(capsule.radius, -offset)
		return Geometry2D.convex_hull(ends)
	return PackedVector2Array()


## The polygons that make up any bounded 2D shape. A segment gives one that is a pixel wide.
static func polygons_of(shape: Shape2D) -> Array[PackedVector2Array]:
	var ends := PackedVector2Array()
	if shape is ConcavePolygonShape2D:
		ends = (shape as ConcavePolygonShape2D).segments
	elif shape is SegmentShape2D:
		ends = [(shape as SegmentShape2D).a, (shape as SegmentShape2D).b]
	else:
		return [outline_of(shape)]
	var polygons: Array[PackedVector2Array] = []
	for start: int in range(0, ends.size() - 1, 2):
		polygons.append_array(Geometry2D.offset_polyline(ends.slice(start, start + 2), 0.5))
	return polygons


static func rectangle(size: Vector2) -> PackedVector2Array:
	var half := size / 2.0
	return PackedVector2Array([-half, Vector2(half.x, -half.y), half, Vector2(-half.x, half.y)])


static func circle(radius: float, center := Vector2.ZERO) -> PackedVector2Array:
	var points := PackedVector2Array()
	for side: int in SIDES:
		points.append(center + Vector2.from_angle(TAU * side / SIDES) * radius)
	return points


static func ring(radius: float, height: float) -> PackedVector3Array:
	var points := PackedVector3Array()
	for point: Vector2 in circle(radius):
		points.append(Vector3(point.x, height, point.y))
	return points


static func _capsule(radius: float, half_shaft: float) -> PackedVector3Array:
	var points := PackedVector3Array()
	for side: float in [-1.0, 1.0]:
		points.append(Vector3.UP * side * (half_shaft + radius))
		for latitude: float in [0.0, PI / 6.0, PI / 3.0]:
			points += ring(radius * cos(latitude), side * (half_shaft + radius * sin(latitude)))
	return points
