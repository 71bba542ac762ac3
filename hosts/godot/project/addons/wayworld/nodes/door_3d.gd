@tool
@icon("../icons/door_3d.svg")
class_name WayworldDoor3D
extends Node3D
## A box that controls who may walk into it. It follows its transform, and needs no bake.
##
## Put it in a doorway, and make the door's mesh and body its children, which are not baked.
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
## The box, which is centred on the node. It must reach the floor.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var size := Vector3(1.2, 2.2, 0.2):
	set(value):
		size = value
		_member.redraw()

var _member := _Member.new(self, "door", _place)


func _notification(what: int) -> void:
	if _member != null:
		_member.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := _member.warnings()
	if state == State.LOCKED and keys.is_empty():
		warnings.append("It is locked and has no keys, so it lets nobody in.")
	if size[size.min_axis_index()] <= 0.0:
		warnings.append("Its size must be over 0 on each axis.")
	return warnings


func _place() -> void:
	var settings := {"transform": global_transform, "size": size, "keys": keys, "state": state}
	_member.keep(_member.server().place_door(_member.handle, self, settings))


func _save_state() -> Dictionary:
	return {"state": state, "keys": keys}


func _load_state(saved: Dictionary) -> void:
	keys = saved.get("keys", keys)
	state = saved.get("state", state)
