@tool
@icon("../icons/link_3d.svg")
class_name WayworldLink3D
extends Node3D
## Joins two points that can't be walked between, as a [NavigationLink3D] does.
##
## It follows its transform, and needs no bake. Agents queue for it, and are carried across.

## How agents cross a link.
enum Kind {
	## One at a time, for as long as it would take to walk its cost.
	WALK,
	## One at a time, at one and a half times their speed.
	JUMP,
	## As many as fit, at half their speed.
	LADDER,
	## One at a time, at their own speed.
	LIFT,
	## At once.
	TELEPORT,
}

const _Member := preload("../internal/member.gd")

## Whether it can be used.
@export var enabled := true:
	set(value):
		enabled = value
		_member.redraw()
## Whether it can be crossed from its end to its start too.
@export var bidirectional := true:
	set(value):
		bidirectional = value
		_member.redraw()
## Where it starts, relative to the node. The floor there is used.
@export var start_position := Vector3.ZERO:
	set(value):
		start_position = value
		_member.redraw()
## Where it ends, relative to the node.
@export var end_position := Vector3(0.0, 0.0, -2.0):
	set(value):
		end_position = value
		_member.redraw()
## A distance that is added to its cost.
@export_range(0.0, 100.0, 0.01, "or_greater") var enter_cost := 0.0:
	set(value):
		enter_cost = value
		_member.mark_changed()
## Multiplies its length in its cost. Make it 0 for a teleport.
@export_range(0.0, 10.0, 0.01, "or_greater") var travel_cost := 1.0:
	set(value):
		travel_cost = value
		_member.mark_changed()
## How agents cross it.
@export var kind := Kind.WALK:
	set(value):
		kind = value
		_member.mark_changed()
## If it is over 0, a crossing takes this long whatever its [member kind].
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:s") var seconds := 0.0:
	set(value):
		seconds = value
		_member.mark_changed()
## Whether an agent stays on it until [method WayworldAgent.finish_link], as for an animation.
@export var waits_for_game := false:
	set(value):
		waits_for_game = value
		_member.mark_changed()

var _member := _Member.new(self, "link", _place, _on_event)
var _has_warned := false


func _notification(what: int) -> void:
	if _member != null:
		_member.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := _member.warnings()
	if start_position.is_equal_approx(end_position):
		warnings.append("Its start and its end must differ.")
	return warnings


func _place() -> void:
	if not enabled:
		_member.release(_member.handles.duplicate())
		return
	var settings := {
		"start": to_global(start_position),
		"end": to_global(end_position),
		"is_two_way": bidirectional,
		"enter_cost": enter_cost,
		"travel_cost": travel_cost,
		"kind": kind,
		"seconds": seconds,
		"waits_for_game": waits_for_game,
	}
	_member.keep(_member.server().place_link(_member.handle, self, settings))


func _on_event(event: Dictionary) -> void:
	if event.kind != "dangling":
		return
	# If its floor has only just been loaded or built, placing it again mends it.
	var before := _member.handle
	_place()
	if _member.handle == before and not _has_warned:
		_has_warned = true
		push_warning("Wayworld: %s has an end with no floor, so nobody can use it." % get_path())


func _save_state() -> Dictionary:
	return {"enabled": enabled}


func _load_state(saved: Dictionary) -> void:
	enabled = saved.get("enabled", enabled)
