@tool
@icon("../icons/watcher_3d.svg")
class_name WayworldWatcher3D
extends Node3D
## Keeps the land round it in memory, in a world that [member WayworldWorld3D.streams].
##
## Make it a child of the player. Agents load the land on their own way without one, but a query
## needs its land to be loaded already.

const _Member := preload("../internal/member.gd")

## How far the land is kept, along each axis.
@export_range(1.0, 1000.0, 1.0, "or_greater", "suffix:m") var radius := 80.0:
	set(value):
		radius = value
		_member.redraw()

var _member := _Member.new(self, "watcher", _place)


func _notification(what: int) -> void:
	if _member != null:
		_member.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := _member.warnings()
	var world := _member.nearest_world()
	if world != null and not world.get(&"streams"):
		warnings.append("It does nothing, because its world doesn't stream.")
	return warnings


func _place() -> void:
	_member.keep(_member.server().place_watcher(_member.handle, self, global_position, radius))
