@tool
@icon("../icons/door_2d.svg")
class_name WayworldDoor2D
extends Node2D
## Controls who may walk on to the tiles under it.
##
## It follows its transform, and needs no bake. Put it on a floor tile in a gap in a wall.
## Whoever is inside can always walk out.

## [member state] has changed.
signal state_changed(state: State)

## Whom a door lets in.
enum State {
	## Everyone.
	OPEN,
	## Nobody.
	CLOSED,
	## Those who hold all of its [member keys].
	LOCKED,
}

const _Member := preload("../internal/member.gd")
const _Outlines := preload("../internal/outlines.gd")
const _Shapes := preload("../internal/shapes.gd")

## Whom it lets in. Paths and agents obey a change at once.
@export var state := State.OPEN:
	set(value):
		if value != state:
			state = value
			_member.redraw()
			state_changed.emit(value)
## The names of the keys that it needs while it is locked. A world has up to 64 names.
@export var keys := PackedStringArray():
	set(value):
		keys = value
		_member.redraw()
## The rectangle that it covers, centred on the node. At zero it covers the one tile under it.
@export_custom(PROPERTY_HINT_NONE, "suffix:px") var size := Vector2.ZERO:
	set(value):
		size = value
		_member.redraw()

var _member := _Member.new(self, "door", _place)


func _notification(what: int) -> void:
	if _Outlines.is_drawing(what):
		var shown := size.max(Vector2.ONE * _Outlines.ARROW_SIZE)
		_Outlines.draw_loop(self, _Shapes.rectangle(shown), _Outlines.DOOR_COLORS[state])
	elif _member != null:
		_member.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := _member.warnings()
	if state == State.LOCKED and keys.is_empty():
		warnings.append("It is locked and has no keys, so it lets nobody in.")
	if size[size.min_axis_index()] < 0.0:
		warnings.append("Its size can't be negative.")
	return warnings


func _place() -> void:
	var settings := {"transform": global_transform, "size": size, "keys": keys, "state": state}
	_member.keep(_member.server().place_door(_member.handle, self, settings))


func _save_state() -> Dictionary:
	return {"state": state, "keys": keys}


func _load_state(saved: Dictionary) -> void:
	keys = saved.get("keys", keys)
	state = saved.get("state", state)
