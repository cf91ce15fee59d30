// A stage's part in a launch of two stages that meet in the shared memory of a cluster of blocks.
//
// A cluster does one unit, and each of its blocks one tile of each stage. What lies between the two
// is dealt to the blocks in pieces of CLUSTER_PIECE_BYTES, and takes the place of their cells.

// `job` is the whole launch's, in units of UNIT_ROWS. Returns whether the block is done.
INLINE bool transform_in_turn(Job job, GLOBAL char* rings, SHARED Complex* shared) {
  job.first_row = job.tile / CLUSTER_BLOCKS * UNIT_ROWS;
  job.tile %= CLUSTER_BLOCKS;
  job.rows = UNIT_ROWS;
  char* between = (char*)shared - (KEEPS_TO_ITS_PIECE ? (int)job.tile * CLUSTER_PIECE_BYTES : 0);
  if (STAGE == 0) job.out = between;
  if (STAGE == 1) job.in = between;
  transform_tile(job, shared);
  if (STAGE == 0) {
    ARRIVE_IN_CLUSTER();
    WAIT_FOR_CLUSTER();
  }
  return STAGE == 1;
}
