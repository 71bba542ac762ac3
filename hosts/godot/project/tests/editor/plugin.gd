@tool
extends EditorPlugin
## Bakes a 3D and a 2D scene with the button, and checks what the editor shows and saves.
## With `-- PICTURE.png` it takes a screenshot too.

const Case = preload("../case.gd")

var _failures = 0


func _enter_tree():
	_run.call_deferred()


func _check(holds, what):
	print("ok     " if holds else "FAILED ", what)
	_failures += int(not holds)


func _until(condition):
	await get_tree().process_frame
	while not condition.call():
		await get_tree().process_frame


func _open(scene, node):
	EditorInterface.open_scene_from_path(scene)
	await get_tree().process_frame
	var world = EditorInterface.get_edited_scene_root().get_node(node)
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(world)
	EditorInterface.edit_node(world)
	await get_tree().process_frame
	return world


func _control(title):
	var bar = EditorInterface.get_base_control().find_child("WayworldBakeBar", true, false)
	return bar.get_node(title)


func _bake():
	_check(_control("Bake").is_visible_in_tree(), "the button is shown")
	_control("Bake").pressed.emit()
	_check(_control("Progress").visible and _control("Bake").disabled, "it shows progress")
	await _until(func(): return _control("Status").text.begins_with("Islands"))


func _run():
	await _until(func(): return not EditorInterface.get_resource_filesystem().is_scanning())
	await get_tree().create_timer(0.5).timeout
	await _check_3d()
	await _check_2d()
	print("The editor's test has ended with %d failures" % _failures)
	get_tree().quit(int(_failures > 0))


func _check_3d():
	EditorInterface.set_main_screen_editor("3D")
	var world = await _open("res://demo/village.tscn", "World")
	var village = world.get_parent()
	await _bake()
	_check(_control("Status").text == "Islands: 3   Narrow gaps: 1", _control("Status").text)
	_check(world.get_child(-1, true) is MeshInstance3D, "the surface is drawn")
	_check(world.get_node("Wood").get_child_count(true) == 1, "the scatter is shown")
	for path in ["World/House/Door", "World/Terrace/Ladder", "World/Wood", "Cart/Obstacle"]:
		var names = village.get_node(path).get_gizmos().map(
			func(each): return each.get_plugin()._get_gizmo_name()
		)
		_check(names == ["Wayworld"], path + " has a gizmo")
	for node in village.find_children("*"):
		if node.get_script() != null and not node._get_configuration_warnings().is_empty():
			_check(false, "%s has no warning" % node.name)
	for picture in OS.get_cmdline_user_args():
		await _take_picture(picture)

	var history = get_undo_redo().get_history_undo_redo(
		get_undo_redo().get_object_history_id(world)
	)
	_control("Clear").pressed.emit()
	_check(world.pack == null, "the pack is cleared")
	history.undo()
	EditorInterface.save_scene_as("res://demo/village.tscn", false)
	var saved = FileAccess.get_file_as_string("res://demo/village.tscn")
	_check('path="res://demo/village.World.res"' in saved, "the scene names the pack's file")
	_check("ArrayMesh" not in saved and 'MultiMesh"' not in saved, "previews are not saved")
	# A headless editor reads no documentation from scripts.
	if DisplayServer.get_name() != "headless":
		_check("Bakes its children" in await _help("WayworldWorld3D"), "scripts have help")
	_check("names of the keys" in await _help("WayworldWalker"), "native classes have help")


func _check_2d():
	var maker = Case.new()
	var root = WayworldWorld2D.new()
	root.name = "Map"
	root.add_child(maker.tile_layer(["..#..", "..#.."], {"tile_shape": TileSet.TILE_SHAPE_HEXAGON}))
	for type in [
		WayworldDoor2D, WayworldLink2D, WayworldObstacle2D, WayworldWatcher2D, WayworldScatter2D
	]:
		root.add_child(type.new())
	for child in root.get_children():
		child.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	ResourceSaver.save(scene, "res://map.tscn")
	root.free()
	maker.free()

	var world = await _open("res://map.tscn", ".")
	EditorInterface.set_main_screen_editor("2D")
	await _bake()
	_check(_control("Status").text.begins_with("Islands: 2 "), _control("Status").text)
	_check(world.get_child(-1, true) is MeshInstance2D, "the tiles are drawn")
	_check(load("res://map.Map.res").is_2d, "the pack is saved")


func _help(title):
	EditorInterface.get_script_editor().goto_help("class_name:" + title)
	await get_tree().create_timer(0.3).timeout
	var pages = EditorInterface.get_script_editor().find_children("*", "RichTextLabel", true, false)
	return "".join(pages.map(func(page): return page.get_parsed_text()))


func _take_picture(path):
	var camera = EditorInterface.get_editor_viewport_3d().get_camera_3d()
	await get_tree().create_timer(1.0).timeout
	camera.look_at_from_position(Vector3(1, 17, 1.5), Vector3(1, 0, -4.5))
	camera.force_update_transform()
	RenderingServer.force_draw()
	get_viewport().get_texture().get_image().save_png(path)
