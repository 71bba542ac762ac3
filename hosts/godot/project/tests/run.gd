extends SceneTree
## Runs the tests, or those whose "file:test" names contain the argument after `--`.
##
## godot --headless --fixed-fps 60 --script tests/run.gd

const ErrorLog = preload("error_log.gd")


func _initialize():
	var errors = ErrorLog.new()
	OS.add_logger(errors)
	var filter = "".join(OS.get_cmdline_user_args())
	var passed = 0
	var failed = 0
	await process_frame
	for file in ResourceLoader.list_directory("res://tests/cases"):
		var script = load("res://tests/cases/" + file)
		if not script.can_instantiate():
			failed += 1
			continue
		for method in script.get_script_method_list():
			var title = "%s:%s" % [file.get_basename(), method.name]
			if not method.name.begins_with("test_") or not (filter.is_empty() or filter in title):
				continue
			var started = Time.get_ticks_msec()
			var problems = await _run(script, method.name, errors)
			var verdict = "ok" if problems.is_empty() else "FAILED"
			print("%-6s %s (%d ms)" % [verdict, title, Time.get_ticks_msec() - started])
			for problem in problems.slice(0, 5):
				print("       ", problem)
			passed += int(problems.is_empty())
			failed += int(not problems.is_empty())
	print("%d passed, %d failed" % [passed, failed])
	OS.remove_logger(errors)
	quit(int(failed > 0 or passed == 0))


func _run(script, method, errors):
	var case = script.new()
	case.errors = errors
	seed(1)
	root.add_child(case)
	await case.call(method)
	var problems = case.failures
	await process_frame
	case.free()
	paused = false
	return problems + errors.take()
