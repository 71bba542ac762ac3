// What the programs that run DetourCrowd share.

#pragma once

#include <DetourCommon.h>
#include <DetourCrowd.h>
#include <DetourNavMeshQuery.h>

// The lowest or the highest quality of avoidance that RecastDemo offers.
inline void setAvoidance(dtCrowd& crowd, bool isBest) {
  dtObstacleAvoidanceParams avoidance = *crowd.getObstacleAvoidanceParams(0);
  avoidance.velBias = 0.5f;
  avoidance.adaptiveDivs = isBest ? 7 : 5;
  avoidance.adaptiveRings = isBest ? 3 : 2;
  avoidance.adaptiveDepth = isBest ? 3 : 1;
  crowd.setObstacleAvoidanceParams(0, &avoidance);
}

// Gives an agent its whole path at once. The crowd's own queue would take minutes for thousands.
inline void supplyPath(dtCrowd& crowd, const dtNavMeshQuery& query, int index, const float* goal) {
  dtCrowdAgent* agent = crowd.getEditableAgent(index);
  constexpr int kMaxPath = 255;
  const float extent[3] = {2, 4, 2};
  dtPolyRef end = 0, path[kMaxPath];
  float target[3];
  int count = 0;
  query.findNearestPoly(goal, extent, crowd.getFilter(0), &end, target);
  if (end == 0 || agent->corridor.getFirstPoly() == 0) return;
  query.findPath(agent->corridor.getFirstPoly(), end, agent->npos, target, crowd.getFilter(0), path,
                 &count, kMaxPath);
  if (count == 0) return;
  query.closestPointOnPoly(path[count - 1], goal, agent->targetPos, nullptr);
  agent->corridor.setCorridor(agent->targetPos, path, count);
  agent->boundary.reset();
  agent->targetRef = path[count - 1];
  agent->targetState = DT_CROWDAGENT_TARGET_VALID;
}
