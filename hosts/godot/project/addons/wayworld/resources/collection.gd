@tool
@icon("../icons/resource.svg")
class_name WayworldCollection
extends Resource
## A weighted list of things for [WayworldScatter3D] or [WayworldScatter2D] to place.

## What it picks from.
@export var entries: Array[WayworldEntry] = []
