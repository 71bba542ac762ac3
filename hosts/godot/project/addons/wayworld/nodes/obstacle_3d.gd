@tool
@icon("../icons/obstacle_3d.svg")
class_name WayworldObstacle3D
extends Node3D
## A shape that paths and agents go round. It may move in every frame, and needs no bake.
##
## Make it a child of a crate or a cart. A mesh or a body that is its parent is not baked, and nor
## are its own children.

const _Member := preload("../internal/member.gd")
const _Shapes := preload("../internal/shapes.gd")

## Whether it is in the way.
@export var enabled := true:
	set(value):
		enabled = value
		_member.redraw()
## A box, sphere, capsule, cylinder, or convex or concave polygon shape.
@export var shape: Shape3D:
	set(value):
		if shape != null:
			shape.changed.disconnect(_member.redraw)
		shape = value
		if shape != null:
			shape.changed.connect(_member.redraw)
		_member.redraw()
## Whether it can be stood on, as a bridge can. Then each move costs a small bake.
@export var walkable := false:
	set(value):
		walkable = value
		_member.mark_changed()

var _member := _Member.new(self, "obstacle", _place)


func _notification(what: int) -> void:
	if _member != null:
		_member.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := _member.warnings()
	if _points().is_empty():
		warnings.append("It needs a box, sphere, capsule, cylinder or polygon as its shape.")
	return warnings


func _points() -> PackedVector3Array:
	if shape is ConcavePolygonShape3D:
		return (shape as ConcavePolygonShape3D).get_faces()
	return _Shapes.hull_of(shape)


func _place() -> void:
	var points := _points()
	if shape != null and points.is_empty():
		push_error("Wayworld: %s can't use this %s." % [get_path(), shape.get_class()])
	if not enabled or points.is_empty():
		_member.release(_member.handles.duplicate())
		return
	var settings := {
		"points": points,
		"transform": global_transform,
		"is_concave": shape is ConcavePolygonShape3D,
		"is_walkable": walkable,
	}
	_member.keep(_member.server().place_obstacle(_member.handle, self, settings))


func _save_state() -> Dictionary:
	return {"enabled": enabled}


func _load_state(saved: Dictionary) -> void:
	enabled = saved.get("enabled", enabled)
