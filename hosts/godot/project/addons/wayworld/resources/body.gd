@tool
@icon("../icons/resource.svg")
class_name WayworldBody
extends Resource
## A size of character to bake for, and the ways that it moves.
##
## Lengths are in metres in 3D, where the defaults are a human's. In 2D they are in tiles, and only
## [member name], [member radius] and [member moves_diagonally] matter. Bake again after a change.

## The name by which agents and walkers ask for it. Each of a world's bodies needs its own.
@export var name := "default"
## How far it keeps from walls and ledges. In 3D, a gap 0.1 m wider than the body is always open.
## In 2D, a radius under 0.5 fits a corridor of one tile.
@export_range(0.0, 3.0, 0.01, "or_greater") var radius := 0.3
## The room that it needs above a floor.
@export_range(0.1, 5.0, 0.01, "or_greater") var height := 1.8
## The highest step that it walks up. It must be less than [member height].
@export_range(0.0, 2.0, 0.01, "or_greater") var max_climb := 0.45
## The highest ledge that it drops from. It always comes down what it can climb.
@export_range(0.0, 5.0, 0.01, "or_greater") var max_drop := 1.0
## The steepest slope that it stands on.
@export_range(0.0, 89.0, 0.1, "degrees") var max_slope := 45.0
## The widest gap that it jumps. The bake finds such gaps by itself.
@export_range(0.0, 10.0, 0.01) var jump_distance := 0.0
## The highest ledge that it jumps on to.
@export_range(0.0, 10.0, 0.01) var jump_height := 0.0
## Whether it climbs nodes in the group [code]wayworld_ladder[/code].
@export var climbs_ladders := false
## If it is off, paths go only between tiles that share a side.
@export var moves_diagonally := true
