@tool
@icon("../icons/world_2d.svg")
class_name WayworldWorld2D
extends Node2D
## Bakes the tiles under it into a map to walk on, runs the agents on it, and answers queries.
##
## It bakes [TileMapLayer]s of square, isometric or hexagonal tiles. Every cell under a tile's
## collision polygon is a wall, as is one under a [StaticBody2D] below a layer, such as a scene
## tile. Any other tile is a floor. Without a [member pack], it bakes on a thread when it enters the
## tree.
## [codeblock]
## await world.wait_for_level()
## var path := world.find_path(global_position, target.global_position)
## [/codeblock]
## These marks apply to a node and all below it, and the last two can be a tile set's custom data
## too:[br]
## - The group [code]wayworld_ignore[/code] leaves it out.[br]
## - The group [code]wayworld_blocked[/code] makes walls of its tiles.[br]
## - The metadata [code]wayworld_cost[/code], from 0.125 to 250, multiplies the cost of walking on
## it. The last layer with a tile in a cell sets its cost.[br][br]
## Distances are in pixels along a row of tiles.
## Agents, doors and the other nodes join the world above them, or else the first in their
## viewport. All points are global, and the level moves with this node. A call that fails shows an
## error and gives an empty result.

@warning_ignore_start("unused_signal")
## A pack has been opened: the first, or another in its place.
signal level_changed
## A bake has got further, from 0 to 1.
signal bake_progressed(ratio: float)
## All the bakes that were asked for have ended. [param error] is empty if the last one worked.
signal bake_finished(error: String)
## A slot has a new value. For one slot alone, see [method slot_signal].
signal slot_changed(path: String, value: Variant)
@warning_ignore_restore("unused_signal")

## What a cell with no tile is, within the rectangle round all the tiles.
enum EmptyCells {
	## A floor if the map is mostly bare walls, and otherwise a hole. That is, if empty cells
	## outnumber floor tiles, and over three quarters of the walls' open sides face empty cells.
	AUTO,
	## A floor, for a map whose ground is drawn some other way.
	FLOOR,
	## A hole.
	HOLE,
}

const _Runtime := preload("../internal/runtime.gd")
const _Shapes := preload("../internal/shapes.gd")

## The baked level. If it is set while the game runs, agents and doors carry on in the new one.
@export var pack: WayworldPack:
	set(value):
		pack = value
		_runtime.open_pack()
## The sizes of character to bake for, up to 8. The first is the default, and with none it has
## a radius of 0.4 tiles.
@export var bodies: Array[WayworldBody] = []:
	set(value):
		bodies = value
		update_configuration_warnings()

@export_group("Baking")
## The physics layers whose shapes make walls.
@export_flags_2d_physics var collision_mask := 0xFFFFFFFF
## Whether cells with no tile can be walked on.
@export var empty_cells := EmptyCells.AUTO

@export_group("Running")
## Whether only the land round [WayworldWatcher2D]s and walking agents is kept ready in memory.
## Like the others of this group, it is read when the first pack is opened.
@export var streams := false
## How often agents think. They move smoothly in every physics frame at any rate.
@export_range(5, 120) var ticks_per_second := 20
## The most threads that a tick uses.
@export_range(1, 16) var max_threads := 4
## A save opens only in a world with the same id. If it is empty, the id is the name of the scene's
## file, so set it before you rename that.
@export var level_id := ""
## The game's own slots, as paths such as [code]game.gold[/code] with their first values. A value
## is a [bool], an [int], a [float], a [Vector3] or a [String] of up to 31 bytes.
@export var slots: Dictionary[String, Variant] = {}

@export_group("Drawing")
## Whether the editor draws the surface. The largest island is blue, those cut off from it have
## other colours, and a red marker shows each gap that is a little too narrow.
@export var draw_in_editor := true:
	set(value):
		draw_in_editor = value
		_runtime.overlay.refresh()
## Whether the game draws it too.
@export var draw_in_game := false:
	set(value):
		draw_in_game = value
		_runtime.overlay.refresh()
## The index in [member bodies] of the one whose surface is drawn.
@export_range(0, 7) var drawn_body := 0:
	set(value):
		drawn_body = value
		_runtime.overlay.refresh()

var _runtime := _Runtime.new(self)


func _notification(what: int) -> void:
	if what == NOTIFICATION_CHILD_ORDER_CHANGED and Engine.is_editor_hint():
		update_configuration_warnings()
	elif _runtime != null:
		_runtime.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	return _runtime.warnings()


## Bakes the children on a thread, and makes the result the [member pack]. Agents walk on
## meanwhile, and only the parts of the level that have changed are baked. If it is awaited, it
## gives an error's message, or an empty string.
func bake() -> String:
	_runtime.baking.request()
	return await bake_finished


## Whether a bake has been asked for and has not ended.
func is_baking() -> bool:
	return _runtime.baking.is_busy()


## Whether it can answer queries. With a [member pack] it can as soon as it is in the tree.
func has_level() -> bool:
	return _runtime.is_open


## Await this before the first query. It gives [code]false[/code] if the bake has failed.
func wait_for_level() -> bool:
	if not has_level() and is_baking():
		await bake_finished
	return has_level()


## The corners of a path, or none if there is no way. With [param allow_partial_path], it leads as
## near to [param to] as one can get, as [method NavigationServer2D.map_get_path] does.
func find_path(
	from: Vector2, to: Vector2, walker: WayworldWalker = null, allow_partial_path := false
) -> PackedVector2Array:
	return _runtime.synced().find_path(from, to, walker, allow_partial_path)


## The centre of every tile on the way, as [method AStarGrid2D.get_point_path] gives them.
func find_tile_path(
	from: Vector2, to: Vector2, walker: WayworldWalker = null
) -> PackedVector2Array:
	return _runtime.synced().find_tile_path(from, to, walker)


## A path with its details:[br]
## - [code]path[/code]: its corners.[br]
## - [code]outcome[/code]: [code]"found"[/code], [code]"unreachable"[/code],
## [code]"start_blocked"[/code], [code]"target_blocked"[/code], [code]"not_loaded"[/code] or
## [code]"error"[/code].[br]
## - [code]crossings[/code]: for each leg that takes a door or a link, that
## [code]kind[/code], the [code]index[/code] of the corner that it ends on, and any
## [code]owner[/code] node.
func query_path(from: Vector2, to: Vector2, walker: WayworldWalker = null) -> Dictionary:
	return _runtime.with_nodes(_runtime.synced().query_path(from, to, walker))


## The path to whichever of [param targets] is nearest on foot, in one search.
func find_path_to_nearest(
	from: Vector2, targets: PackedVector2Array, walker: WayworldWalker = null
) -> PackedVector2Array:
	return _runtime.synced().find_path_to_nearest(from, targets, walker)


## A path that goes up to [param cost] times as far out of its way as it spares within
## [param radius] of any of [param dangers].
func find_path_avoiding(
	from: Vector2,
	to: Vector2,
	dangers: PackedVector2Array,
	radius: float,
	cost := 10.0,
	walker: WayworldWalker = null
) -> PackedVector2Array:
	return _runtime.synced().find_path_avoiding(from, to, dangers, radius, cost, walker)


## A path of up to [param distance] that ends as far from [param threats] as it can.
func find_flee_path(
	from: Vector2, threats: PackedVector2Array, distance: float, walker: WayworldWalker = null
) -> PackedVector2Array:
	return _runtime.synced().find_escape(from, threats, distance, false, walker)


## The path to the nearest point within [param distance] that none of [param threats] can see.
func find_hide_path(
	from: Vector2, threats: PackedVector2Array, distance: float, walker: WayworldWalker = null
) -> PackedVector2Array:
	return _runtime.synced().find_escape(from, threats, distance, true, walker)


## Whether there is a path. It needs no search.
func is_reachable(from: Vector2, to: Vector2, walker: WayworldWalker = null) -> bool:
	return _runtime.synced().reach(from, to, walker).exists


## The door for want of which there is no path, or [code]null[/code].
func get_blocking_door(from: Vector2, to: Vector2, walker: WayworldWalker = null) -> WayworldDoor2D:
	return _runtime.node_of("door", _runtime.synced().reach(from, to, walker).door)


## The seconds that the walk takes at [param speed], or [constant @GDScript.INF].
func get_travel_time(
	from: Vector2, to: Vector2, speed: float, walker: WayworldWalker = null
) -> float:
	return _runtime.synced().get_travel_time(from, to, speed, walker)


## The floor at a point, or else the nearest within 256 tiles, or [constant Vector2.INF].
func get_closest_point(point: Vector2, walker: WayworldWalker = null) -> Vector2:
	return _runtime.synced().get_closest_point(point, walker)


## A random point within a walk of [param distance], or [constant Vector2.INF].
## [method @GlobalScope.seed] makes it repeatable.
func get_random_point(from: Vector2, distance: float, walker: WayworldWalker = null) -> Vector2:
	return _runtime.synced().get_random_point(from, distance, randi(), walker)


## A point on every tile within a walk of [param distance].
func get_points_within(
	from: Vector2, distance: float, walker: WayworldWalker = null
) -> PackedVector2Array:
	return _runtime.synced().get_points_within(from, distance, walker)


## How far a body gets in a straight line, or [constant Vector2.INF] if the land is not loaded.
func cast_ray(from: Vector2, to: Vector2, walker: WayworldWalker = null) -> Vector2:
	return _runtime.synced().cast_ray(from, to, walker)


## Where a short move ends if it slides along walls.
func move_along_surface(from: Vector2, to: Vector2, walker: WayworldWalker = null) -> Vector2:
	return _runtime.synced().move_along_surface(from, to, walker)


## The [code]distance[/code] from the body's side and the [code]direction[/code] to the nearest
## wall, hole, obstacle or shut door. It is empty if none is within [param max_distance].
func get_nearest_wall(
	from: Vector2, max_distance: float, walker: WayworldWalker = null
) -> Dictionary:
	return _runtime.synced().get_nearest_wall(from, max_distance, walker)


## Whether two who stand on these points can see each other, past walls, obstacles and shut doors.
func can_see(from: Vector2, to: Vector2, walker: WayworldWalker = null) -> bool:
	return _runtime.synced().can_see(from, to, walker)


## Whether building on [param box] would close the last way between two points.
func would_cut_off(box: Rect2, from: Vector2, to: Vector2, walker: WayworldWalker = null) -> bool:
	var corners := _Shapes.rectangle(box.size)
	var at := Transform2D(0.0, box.get_center())
	var obstacle := {"points": corners, "transform": at, "is_concave": false}
	return _runtime.synced().would_cut_off(obstacle, from, to, walker)


## Writes one of [member slots]. The next tick publishes it.
func set_slot(path: String, value: Variant) -> void:
	_runtime.set_slot(path, value)


## A slot as of the last tick: one of [member slots], or one of the world's own. Those include
## [code]world.tick[/code], [code]world.agents[/code], [code]world.agents_walking[/code],
## [code]world.agents_stuck[/code], [code]world.arrivals[/code] and
## [code]world.regions_loaded[/code].
func get_slot(path: String) -> Variant:
	return _runtime.server.get_slot(path)


## A signal that passes the value of one slot, at most once a tick, whenever it changes.
## [codeblock]
## world.slot_signal("game.health").connect(health_bar.set_value)
## [/codeblock]
func slot_signal(path: String) -> Signal:
	return _runtime.slot_signal(path)


## The state of its agents, crowds, doors and slots, as bytes for [method load_state].
func save_state() -> PackedByteArray:
	return _runtime.save()


## Goes back to a saved state, even on a level that has changed since. Nodes are matched by their
## paths from the world, so give them names and add them first. What was saved for a node that is
## gone is dropped, and a node that was not saved joins as it is. Obstacles, links and doors stay
## where their nodes are. The agents of a crowd that was not saved get new ids, in the same order.
## After an error it gives [code]false[/code] and changes nothing.
func load_state(bytes: PackedByteArray) -> bool:
	return _runtime.restore(bytes)
