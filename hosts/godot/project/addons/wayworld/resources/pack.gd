@tool
@icon("../icons/resource.svg")
class_name WayworldPack
extends Resource
## A baked level, which [WayworldWorld3D] or [WayworldWorld2D] opens without baking.
##
## The editor's [b]Bake[/b] button saves one beside the scene. It is an ordinary resource, so it
## is exported with the game, and [ResourceSaver] can keep one that was baked at run time.

## The bytes of each of the pack's files, by name.
@export_storage var files := {}
## Whether it was baked from tiles.
@export_storage var is_2d := false
## In 2D, the transform from tiles to the world node's pixels.
@export_storage var tile_transform := Transform2D.IDENTITY
