// A stage's part in a launch of two stages that meet in the shared memory of a cluster of blocks.
//
// A cluster does one row, and each of its blocks one tile of each stage. A block keeps the results
// of its first tile in the place of its cells, and the others read them from there.

// `job` is the whole launch's. Returns whether the block is done.
INLINE bool transform_in_turn(Job job, GLOBAL char* rings, SHARED Complex* shared) {
  job.first_row = job.tile / CLUSTER_BLOCKS;
  job.tile %= CLUSTER_BLOCKS;
  job.rows = 1;
  transform_tile(job, shared);
  if (STAGE == 0) {
    PUBLISH_TO_CLUSTER();
    WAIT_FOR_CLUSTER();
  }
  return STAGE == 1;
}
