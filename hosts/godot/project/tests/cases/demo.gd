extends "../case.gd"


func test_the_player_fetches_the_key_and_takes_the_dog_indoors():
	var village = load("res://demo/village.tscn").instantiate()
	village.villagers = 8
	add_child(village)
	await baked(village.get_node("World"))
	same(village.get_node("Villagers").get_agents().size(), 8)
	var agent = village.get_node("Player/Agent")
	var bedroom = Vector3(1, 0, -9)
	agent.target_position = bedroom
	check(not agent.is_target_reachable())
	agent.target_position = Vector3(13, 2, -7)
	await until(agent.is_target_reached, 30.0)
	agent.target_position = bedroom
	await until(agent.is_target_reached, 30.0)
	await until(func(): return village.get_node("Dog").position.distance_to(bedroom) < 1.5)
