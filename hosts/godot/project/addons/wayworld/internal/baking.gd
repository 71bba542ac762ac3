@tool
extends RefCounted
## A world's bakes, from the request to the pack. Requests during a bake make one more bake.

const Geometry := preload("geometry.gd")
const Tiles := preload("tiles.gd")

## CSG builds its meshes at the end of the frame after a change.
const FRAMES_BEFORE_GATHERING := 2
## In tiles. It keeps a sprite of about a tile off the walls, and fits a corridor of one.
const DEFAULT_TILE_RADIUS := 0.4

var _world: Node
## Frames until the bake that has been asked for starts, or 0 if none has.
var _frames_left := 0
var _baker: WayworldBaker
var _pack: WayworldPack
var _progress := 0.0


func _init(world: Node) -> void:
	_world = world


func request() -> void:
	if _frames_left == 0:
		_frames_left = FRAMES_BEFORE_GATHERING


func is_busy() -> bool:
	return _frames_left > 0 or _baker != null


## Gives a `pack` or an `error` when a bake has ended, and otherwise nothing.
func poll() -> Dictionary:
	if _baker != null:
		return _finish() if _baker.is_done() else _report(_baker.get_progress())
	if _frames_left == 0:
		return {}
	_frames_left -= 1
	return _start() if _frames_left == 0 else {}


func _start() -> Dictionary:
	var baker := WayworldBaker.new()
	var earlier: WayworldPack = _world.get(&"pack")
	var bodies: Array = _world.get(&"bodies")
	var options := {
		"bodies": [_default_body()] if bodies.is_empty() else [] + bodies,
		"earlier_files": {} if earlier == null else earlier.files,
		"cell_size": 0.0,
		"is_hex": false,
		"empty_cells": 0,
	}
	_pack = WayworldPack.new()
	var error := ""
	if _world is Node2D:
		var tiles := Tiles.new(_world as Node2D, baker)
		error = tiles.gather()
		options.is_hex = tiles.is_hex
		options.empty_cells = _world.get(&"empty_cells")
		_pack.is_2d = true
		_pack.tile_transform = tiles.tile_transform
	else:
		options.cell_size = _world.get(&"cell_size")
		error = Geometry.new(_world as Node3D, baker).gather()
	if error.is_empty():
		error = baker.start(options)
	if not error.is_empty():
		return {"error": error}
	_baker = baker
	_progress = -1.0
	return _report(0.0)


func _default_body() -> WayworldBody:
	var body := WayworldBody.new()
	if _world is Node2D:
		body.radius = DEFAULT_TILE_RADIUS
	return body


func _report(progress: float) -> Dictionary:
	if progress != _progress:
		_progress = progress
		_world.emit_signal(&"bake_progressed", progress)
	return {}


func _finish() -> Dictionary:
	var outcome := _baker.finish()
	_baker = null
	if outcome.has("error"):
		return outcome
	_report(1.0)
	_pack.files = outcome.files
	return {"pack": _pack}
