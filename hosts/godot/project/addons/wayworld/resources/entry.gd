@tool
@icon("../icons/resource.svg")
class_name WayworldEntry
extends Resource
## One choice of a [WayworldCollection]: a mesh, a scene or another collection.
##
## An entry with none of those leaves a gap.

## It is picked with the chance of its weight over its collection's total.
@export_range(0, 100, 1, "or_greater") var weight := 1
## A mesh, all of whose instances are drawn by one [MultiMesh]. It is for 3D only.
@export var mesh: Mesh
## A scene to instantiate for each instance.
@export var scene: PackedScene
## A collection to pick from in turn. If it is set, only [member weight] counts beside it.
@export var collection: WayworldCollection
## The least and the greatest scale.
@export var scale_range := Vector2.ONE
## Whether instances in 3D get a random turn about their vertical axis.
@export var turns := true
## If it is over 0, agents keep out of this radius round each instance, in metres or pixels.
@export_range(0.0, 5.0, 0.01, "or_greater") var blocking_radius := 0.0
