#ifndef TASKS_H
#define TASKS_H

#include <dirent.h>
#include <stdbool.h>
#include <unistd.h>

static inline int count_threads(void) {
  DIR *tasks = opendir("/proc/self/task");
  int count = -2; // For `.` and `..`.
  if (!tasks) return -1;
  while (readdir(tasks)) count++;
  closedir(tasks);
  return count;
}

// Linux lists a thread for a moment after it has been joined.
static inline bool has_threads(int count) {
  for (int tries = 0; tries < 1000 && count_threads() != count; tries++) usleep(1000);
  return count_threads() == count;
}

#endif
