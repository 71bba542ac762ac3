@tool
@icon("../icons/scatter_2d.svg")
class_name WayworldScatter2D
extends Node2D
## Scatters the scenes of a [WayworldCollection] evenly over the floor tiles within a rectangle.
##
## The same seed and ground give the same instances, in the editor and in the game, so none are
## stored in the scene. Rectangles with the same settings meet without a seam.

## The instances have been placed, or placed again.
@warning_ignore("unused_signal")
signal scattered

const _Outlines := preload("../internal/outlines.gd")
const _Shapes := preload("../internal/shapes.gd")
const _Sowing := preload("../internal/sowing.gd")

## What it places. After changing an entry, call [method refresh].
@export var collection: WayworldCollection:
	set(value):
		collection = value
		refresh()
## The rectangle, which is centred on the node.
@export_custom(PROPERTY_HINT_NONE, "suffix:px") var size := Vector2(512.0, 512.0):
	set(value):
		size = value
		refresh()
## The least distance between instances.
@export_range(1.0, 500.0, 0.1, "or_greater", "suffix:px") var spacing := 48.0:
	set(value):
		spacing = value
		refresh()
## The share of the points that is kept.
@export_range(0.0, 1.0, 0.01) var density := 1.0:
	set(value):
		density = value
		refresh()
## If it is over 0, instances gather in patches of about this size.
@export_range(0.0, 2000.0, 0.1, "or_greater", "suffix:px") var clump_size := 0.0:
	set(value):
		clump_size = value
		refresh()
## How far round an instance there must be floor too.
@export_range(0.0, 200.0, 0.1, "or_greater", "suffix:px") var clearance := 0.0:
	set(value):
		clearance = value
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
	if _Outlines.is_drawing(what):
		_Outlines.draw_loop(self, _Shapes.rectangle(size), _Outlines.SCATTER_COLOR)
	elif _sowing != null:
		_sowing.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	return _sowing.warnings()


## Has the instances placed again.
func refresh() -> void:
	_sowing.refresh()


## The global transforms of an entry's instances. There are none until the world has a level.
func get_transforms(entry: WayworldEntry) -> Array[Transform2D]:
	var transforms: Array[Transform2D] = []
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
		"max_slope": 90.0,
		"align": 0.0,
		"seed": random_seed,
	}
