extends SceneTree
## Runs the first script of docs/godot.md, which `.ci/godot` saves as res://manual.gd.

const Case = preload("case.gd")


func _initialize():
	await process_frame
	var case = Case.new()
	root.add_child(case)
	var world = case.walled_yard()
	var chest = case.add(case, Node3D.new(), {"position": Case.EAST})
	var guard = case.make(Node3D.new(), {"script": load("res://manual.gd")})
	guard.chest = chest
	var agent = case.add_agent(case, Case.WEST, {"drive": WayworldAgent.Drive.SCRIPT}, guard)
	await case.start(world)
	await case.until(agent.is_target_reached)
	quit(case.failures.size())
