extends Node3D
## A player, a dog that follows, a house with a locked door, and a crowd of villagers.

## Villagers start within this walk of the square.
const ROAMING_DISTANCE := 19.0
const CART_SECONDS := 16.0
const SAVE_PATH := "user://village.save"

@export var villagers := 300

var _cart_time := 0.0

@onready var _world: WayworldWorld3D = $World
@onready var _player: CharacterBody3D = $Player
@onready var _agent: WayworldAgent3D = $Player/Agent
@onready var _dog: WayworldAgent3D = $Dog/Agent
@onready var _crowd: WayworldCrowd3D = $Villagers
@onready var _door: WayworldDoor3D = $World/House/Door
@onready var _leaf: Node3D = $World/House/Door/Hinge
@onready var _key: Node3D = $Key
@onready var _cart: Node3D = $Cart
@onready var _camera: Camera3D = $Camera
@onready var _status: Label = $Help/Status


func _ready() -> void:
	_dog.follow(_player, 1.2)
	_crowd.navigation_finished.connect(_send_on)
	_agent.door_entered.connect(_on_door_entered)
	_door.state_changed.connect(_on_door_changed)
	_world.slot_signal("world.arrivals").connect(_show_arrivals)
	if await _world.wait_for_level():
		_spawn_villagers()


func _physics_process(delta: float) -> void:
	_cart_time += delta
	_cart.position.x = 9.0 * sin(TAU * _cart_time / CART_SECONDS)
	if _key.visible and _player.position.distance_to(_key.position) < 1.2:
		_agent.keys = ["brass"]
	_key.visible = _agent.keys.is_empty()


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	var key := event as InputEventKey
	if not event.is_pressed() or not _world.has_level():
		return
	if click != null and click.button_index == MOUSE_BUTTON_LEFT:
		_walk_to(click.position)
	elif key != null and key.keycode == KEY_N:
		_world.draw_in_game = not _world.draw_in_game
	elif key != null and key.keycode == KEY_S:
		FileAccess.open(SAVE_PATH, FileAccess.WRITE).store_buffer(_world.save_state())
	elif key != null and key.keycode == KEY_L and FileAccess.file_exists(SAVE_PATH):
		_world.load_state(FileAccess.get_file_as_bytes(SAVE_PATH))


func _walk_to(pixel: Vector2) -> void:
	var from := _camera.project_ray_origin(pixel)
	var ray := PhysicsRayQueryParameters3D.create(from, _camera.project_position(pixel, 200.0))
	var hit := get_world_3d().direct_space_state.intersect_ray(ray)
	if not hit.is_empty():
		_agent.target_position = hit.position


func _spawn_villagers() -> void:
	var spots := _world.get_points_within(Vector3(0.0, 0.0, 7.0), ROAMING_DISTANCE)
	for count: int in villagers:
		var color := Color.from_hsv(randf(), 0.35, randf_range(0.55, 0.85))
		_send_on(_crowd.spawn([spots[randi() % spots.size()]], color)[0])


func _send_on(villager: int) -> void:
	var spot := Vector3(randf_range(-16.0, 16.0), 0.0, randf_range(0.0, 13.0))
	_crowd.set_target(villager, spot)


func _on_door_entered(_entered: Node) -> void:
	_door.state = WayworldDoor3D.State.OPEN


func _on_door_changed(state: WayworldDoor3D.State) -> void:
	var angle := 1.7 if state == WayworldDoor3D.State.OPEN else 0.0
	create_tween().tween_property(_leaf, "rotation:y", angle, 0.3)


func _show_arrivals(count: int) -> void:
	_status.text = "%d walks finished" % count
