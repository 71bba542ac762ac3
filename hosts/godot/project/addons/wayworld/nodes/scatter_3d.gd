@tool
@icon("../icons/scatter_3d.svg")
class_name WayworldScatter3D
extends Node3D
## Scatters a [WayworldCollection] evenly over the baked ground within a box.
##
## The same seed and ground give the same instances, in the editor and in the game, so none are
## stored in the scene. Boxes with the same settings meet without a seam.

## The instances have been placed, or placed again.
@warning_ignore("unused_signal")
signal scattered

const _Sowing := preload("../internal/sowing.gd")

## What it places. After changing an entry, call [method refresh].
@export var collection: WayworldCollection:
	set(value):
		collection = value
		refresh()
## The box, which is centred on the node. Of floors over one another, only the top one counts.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var size := Vector3(20.0, 10.0, 20.0):
	set(value):
		size = value
		refresh()
## The least distance between instances.
@export_range(0.1, 20.0, 0.01, "or_greater", "suffix:m") var spacing := 3.0:
	set(value):
		spacing = value
		refresh()
## The share of the points that is kept.
@export_range(0.0, 1.0, 0.01) var density := 1.0:
	set(value):
		density = value
		refresh()
## If it is over 0, instances gather in patches of about this size.
@export_range(0.0, 200.0, 0.1, "or_greater", "suffix:m") var clump_size := 0.0:
	set(value):
		clump_size = value
		refresh()
## How far round an instance the ground must be suitable too.
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:m") var clearance := 0.0:
	set(value):
		clearance = value
		refresh()
## The steepest ground that is used.
@export_range(0.0, 90.0, 0.1, "degrees") var max_slope := 35.0:
	set(value):
		max_slope = value
		refresh()
## How far instances lean with the ground, from upright at 0.
@export_range(0.0, 1.0, 0.01) var align := 0.0:
	set(value):
		align = value
		refresh()
## Another seed gives other points and picks.
@export var random_seed := 0:
	set(value):
		random_seed = value
		refresh()

var _sowing := _Sowing.new(self)
@warning_ignore("unused_private_class_variable")
var _member := _sowing.member


func _notification(what: int) -> void:
	if _sowing != null:
		_sowing.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	return _sowing.warnings()


## Has the instances placed again.
func refresh() -> void:
	_sowing.refresh()


## The global transforms of an entry's instances. There are none until the world has a level.
func get_transforms(entry: WayworldEntry) -> Array[Transform3D]:
	var transforms: Array[Transform3D] = []
	transforms.assign(_sowing.transforms_of(entry))
	return transforms


func _previews_in_editor() -> void:
	pass


func _settings() -> Dictionary:
	return {
		"size": size,
		"spacing": spacing,
		"density": density,
		"clump_size": clump_size,
		"clearance": clearance,
		"max_slope": max_slope,
		"align": align,
		"seed": random_seed,
	}
