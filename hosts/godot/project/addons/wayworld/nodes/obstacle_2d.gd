@tool
@icon("../icons/obstacle_2d.svg")
class_name WayworldObstacle2D
extends Node2D
## A shape that paths and agents go round. It may move in every frame, and needs no bake.
##
## Make it a child of a crate or a cart. It closes every tile that it overlaps.

const _Member := preload("../internal/member.gd")
const _Outlines := preload("../internal/outlines.gd")
const _Shapes := preload("../internal/shapes.gd")

## Whether it is in the way.
@export var enabled := true:
	set(value):
		enabled = value
		_member.redraw()
## A rectangle, circle, capsule or convex polygon shape.
@export var shape: Shape2D:
	set(value):
		if shape != null:
			shape.changed.disconnect(_member.redraw)
		shape = value
		if shape != null:
			shape.changed.connect(_member.redraw)
		_member.redraw()

var _member := _Member.new(self, "obstacle", _place)


func _notification(what: int) -> void:
	if _Outlines.is_drawing(what):
		var color := _Outlines.OBSTACLE_COLOR if enabled else _Outlines.DISABLED_COLOR
		_Outlines.draw_loop(self, _points(), color)
	elif _member != null:
		_member.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := _member.warnings()
	if _points().is_empty():
		warnings.append("It needs a rectangle, circle, capsule or convex polygon as its shape.")
	return warnings


func _points() -> PackedVector2Array:
	return _Shapes.outline_of(shape)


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
		"is_concave": false,
		"is_walkable": false,
	}
	_member.keep(_member.server().place_obstacle(_member.handle, self, settings))


func _save_state() -> Dictionary:
	return {"enabled": enabled}


func _load_state(saved: Dictionary) -> void:
	enabled = saved.get("enabled", enabled)
