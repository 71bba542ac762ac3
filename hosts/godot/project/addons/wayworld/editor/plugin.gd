@tool
extends EditorPlugin
## Adds the bake bar to the 2D and 3D editors, and the gizmos.

const BakeBar := preload("bake_bar.gd")
const Gizmos := preload("gizmos.gd")

var _bar: BakeBar
var _container := CONTAINER_SPATIAL_EDITOR_MENU
var _gizmos: Gizmos


func _enter_tree() -> void:
	_bar = BakeBar.new(get_undo_redo())
	_bar.hide()
	add_control_to_container(_container, _bar)
	_gizmos = Gizmos.new(get_undo_redo())
	add_node_3d_gizmo_plugin(_gizmos)


func _exit_tree() -> void:
	remove_node_3d_gizmo_plugin(_gizmos)
	remove_control_from_container(_container, _bar)
	_bar.free()


func _handles(object: Object) -> bool:
	return object is WayworldWorld3D or object is WayworldWorld2D


func _edit(object: Object) -> void:
	if object != null:
		remove_control_from_container(_container, _bar)
		_container = (
			CONTAINER_CANVAS_EDITOR_MENU if object is Node2D else CONTAINER_SPATIAL_EDITOR_MENU
		)
		add_control_to_container(_container, _bar)
	_bar.edit(object as Node)


func _make_visible(visible: bool) -> void:
	_bar.visible = visible
