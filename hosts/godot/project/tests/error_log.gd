extends Logger
## Keeps the engine's errors and warnings, so that a test fails on any that it doesn't expect.

var _messages = []
var _mutex = Mutex.new()


func _log_error(_function, file, line, code, rationale, _editor_notify, _type, _backtraces):
	_mutex.lock()
	_messages.append("%s %s (%s:%d)" % [code, rationale, file, line])
	_mutex.unlock()


func take():
	_mutex.lock()
	var taken = _messages
	_messages = []
	_mutex.unlock()
	return taken
