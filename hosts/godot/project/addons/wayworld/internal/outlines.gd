@tool
extends RefCounted
## The colours of the editor's gizmos, and those of 2D nodes, which draw their own.

const DOOR_COLORS: Array[Color] = [Color.LIME_GREEN, Color.RED, Color.GOLD]
const LINK_COLOR := Color.MAGENTA
const OBSTACLE_COLOR := Color.ORANGE
const WATCHER_COLOR := Color.DEEP_SKY_BLUE
const SCATTER_COLOR := Color.YELLOW_GREEN
const DISABLED_COLOR := Color.GRAY
## In pixels.
const ARROW_SIZE := 6.0


static func is_drawing(what: int) -> bool:
	return what == CanvasItem.NOTIFICATION_DRAW and Engine.is_editor_hint()


static func draw_loop(node: Node2D, corners: PackedVector2Array, color: Color) -> void:
	if corners.size() >= 3:
		node.draw_polyline(corners + corners.slice(0, 1), color)


static func draw_arrow(node: Node2D, from: Vector2, to: Vector2, color: Color) -> void:
	var back := to.direction_to(from) * ARROW_SIZE
	var barbs := [to, to + back.rotated(0.5), to, to + back.rotated(-0.5)]
	node.draw_multiline(PackedVector2Array([from, to] + barbs), color)
