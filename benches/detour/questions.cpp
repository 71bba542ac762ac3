// Bakes an OBJ level with Recast, and times Detour's small queries on it.
//
// Usage: questions OBJ CELL HEIGHT RADIUS CLIMB SLOPE MOVES RANGE TILE_CELLS PARTITION WALLS
//
// MOVES is a file with a line of X Y Z X Y Z for each move. It prints the mean microseconds of finding
// a start's polygon and height, and, given that polygon, of a move with its height and of a search for
// a wall within RANGE.

#include "navmesh.h"
#include "query.h"

using namespace obj;

int main(int argc, char** argv) {
  require(argc == 12, "reading the arguments");
  const auto number = [&](int at) { return std::strtof(argv[at], nullptr); };
  const Body body{number(2), number(3), number(4), number(5), number(6)};
  const auto navmesh = bake(readLevel(argv[1]), body, Tiling::parse(argv + 9));
  const float reach[3] = {body.cell, body.height / 2, body.cell}, range = number(8);
  const dtQueryFilter filter;
  dtNavMeshQuery query;
  // A small pool is quicker to clear.
  require(dtStatusSucceed(query.init(navmesh.get(), 128)), "the query");

  struct Move {
    query::Pair pair;
    dtPolyRef polygon;
    float start[3];
  };
  const auto snap = [&](Move& move) { query.findNearestPoly(move.pair.from, reach, &filter, &move.polygon, move.start); };
  const auto slide = [&](Move& move) {
    float end[3];
    dtPolyRef visited[16];
    int count = 0;
    query.moveAlongSurface(move.polygon, move.start, move.pair.to, &filter, end, visited, &count, 16);
    query.getPolyHeight(visited[count - 1], end, &end[1]);
  };
  const auto findWall = [&](Move& move) {
    float distance, point[3], normal[3];
    query.findDistanceToWall(move.polygon, move.start, range, &filter, &distance, point, normal);
  };
  std::vector<Move> moves;
  for (const query::Pair& pair : query::readPairs(argv[7])) {
    Move move{pair, 0, {}};
    snap(move);
    if (move.polygon != 0) moves.push_back(move);
  }
  require(!moves.empty(), "finding any start");
  const auto time = [&](const auto& ask) {
    double least = 1e30;
    for (int pass = 0; pass <= query::kPasses; ++pass) {
      least = std::min(least, microseconds([&] { std::for_each(moves.begin(), moves.end(), ask); }));
    }
    std::printf("%f\n", least / moves.size());
  };
  time(snap);
  time(slide);
  time(findWall);
}
