@tool
extends HBoxContainer
## The toolbar of a selected world: bakes it, saves the pack, and says what the bake found.

const Runtime := preload("../internal/runtime.gd")

var _history: EditorUndoRedoManager
var _world: Node
var _bake := Button.new()
var _clear := Button.new()
var _progress := ProgressBar.new()
var _status := Label.new()
var _error := ""


func _init(history: EditorUndoRedoManager) -> void:
	name = "WayworldBakeBar"
	_history = history
	_add_button(_bake, "Bake", "Bakes the world's children, and saves the pack beside the scene.")
	_add_button(_clear, "Clear", "Removes the pack, so that the game bakes when it runs.")
	_bake.pressed.connect(_on_bake_pressed)
	_clear.pressed.connect(_on_clear_pressed)
	_progress.max_value = 1.0
	_progress.custom_minimum_size.x = 120.0 * EditorInterface.get_editor_scale()
	_progress.size_flags_vertical = SIZE_SHRINK_CENTER
	_progress.name = "Progress"
	_status.name = "Status"
	add_child(_progress)
	add_child(_status)


func _ready() -> void:
	_bake.icon = get_theme_icon(&"Bake", &"EditorIcons")
	_clear.icon = get_theme_icon(&"Clear", &"EditorIcons")


func edit(world: Node) -> void:
	if is_instance_valid(_world):
		_world.disconnect(&"bake_progressed", _on_progress)
		_runtime().overlay.drawn.disconnect(_update)
	_world = world
	_error = ""
	if world != null:
		world.connect(&"bake_progressed", _on_progress)
		_runtime().overlay.drawn.connect(_update)
		_update()


func _add_button(button: Button, text: String, tooltip: String) -> void:
	button.name = text
	button.text = text
	button.tooltip_text = tooltip
	button.flat = true
	add_child(button)


func _runtime() -> Runtime:
	return _world.get(&"_runtime")


func _on_progress(ratio: float) -> void:
	_progress.value = ratio
	# A small level is one job, which has no progress to show until it ends.
	_progress.indeterminate = ratio == 0.0
	_progress.editor_preview_indeterminate = true


func _on_bake_pressed() -> void:
	var earlier: WayworldPack = _world.get(&"pack")
	_world.connect(&"bake_finished", _on_baked.bind(_world, earlier), CONNECT_ONE_SHOT)
	_runtime().baking.request()
	_on_progress(0.0)
	_update()


func _on_baked(error: String, world: Node, earlier: WayworldPack) -> void:
	if error.is_empty():
		var pack: WayworldPack = world.get(&"pack")
		error = _save(pack, world)
		_record("Bake Wayworld", world, earlier, pack)
	if world == _world:
		_error = error
		_update()


func _on_clear_pressed() -> void:
	_record("Clear Wayworld pack", _world, _world.get(&"pack"), null)


func _record(action: String, world: Node, before: WayworldPack, after: WayworldPack) -> void:
	_history.create_action(action, UndoRedo.MERGE_DISABLE, world)
	_history.add_do_property(world, &"pack", after)
	_history.add_undo_property(world, &"pack", before)
	_history.commit_action()


## The file is named after the scene and the node, so a copy of a scene never overwrites the
## original's. A scene with no file yet keeps the pack inside itself.
func _save(pack: WayworldPack, world: Node) -> String:
	var root := EditorInterface.get_edited_scene_root()
	if root.scene_file_path.is_empty():
		return ""
	var node := world.name if world == root else StringName(root.get_path_to(world))
	var path := "%s.%s.res" % [root.scene_file_path.get_basename(), node.validate_filename()]
	if ResourceLoader.exists(path) and load(path) is not WayworldPack:
		return "%s is no pack, so this one is kept in the scene" % path
	var error := ResourceSaver.save(pack, path)
	if error != OK:
		return "%s can't be written: %s" % [path, error_string(error)]
	pack.take_over_path(path)
	return ""


func _update() -> void:
	var is_baking := _runtime().baking.is_busy()
	var survey := _runtime().overlay.survey
	_bake.disabled = is_baking
	_clear.disabled = is_baking or _world.get(&"pack") == null
	_progress.visible = is_baking
	_status.visible = not is_baking
	if not _error.is_empty():
		_status.text = "Failed: " + _error
	elif _world.get(&"pack") == null:
		_status.text = "Bakes when the game runs"
	elif survey.is_empty():
		_status.text = "Baked"
	else:
		var gaps: PackedVector3Array = survey.narrow_gaps
		_status.text = "Islands: %d   Narrow gaps: %d" % [survey.island_count, gaps.size()]
