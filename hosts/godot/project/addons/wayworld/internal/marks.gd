@tool
extends RefCounted
## The groups and metadata by which a node, with all below it, tells the bake what it is.

const IGNORE := &"wayworld_ignore"
const BLOCKED := &"wayworld_blocked"
const LADDER := &"wayworld_ladder"
const COST := &"wayworld_cost"
const MIN_COST := 0.125
const MAX_COST := 250.0


## A node's cost, given its parent's. It is INF if nobody stands there, and NAN if it is invalid.
static func cost_of(node: Node, inherited: float) -> float:
	if node.is_in_group(BLOCKED):
		return INF
	return checked_cost(node.get_meta(COST)) if node.has_meta(COST) else inherited


static func checked_cost(cost: Variant) -> float:
	var is_number := cost is float or cost is int
	return cost if is_number and cost >= MIN_COST and cost <= MAX_COST else NAN


static func cost_error(where: String) -> String:
	return "the cost of %s must be a number from %s to %d" % [where, MIN_COST, MAX_COST]
