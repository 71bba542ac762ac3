extends SceneTree
## Plays the demo from its saved pack for some seconds. With `-- PICTURE.png` it takes a screenshot.


func _initialize():
	seed(2)
	var village = load("res://demo/village.tscn").instantiate()
	root.add_child(village)
	await process_frame
	var world = village.get_node("World")
	var had_level = world.has_level() and not world.is_baking()
	village.get_node("Player/Agent").target_position = Vector3(13, 2, -7)
	while Engine.get_physics_frames() < 300:
		await process_frame
	var has_walked = village.get_node("Player").position.x > -3.0
	for picture in OS.get_cmdline_user_args():
		await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_png(picture)
	print("Opened from its pack: %s. The player has walked: %s." % [had_level, has_walked])
	quit(int(not (had_level and has_walked)))
