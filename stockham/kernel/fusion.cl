// A stage's part in a launch of several stages, whose intermediate results stay in L2.
//
// The work is cut into groups of whole transforms. In each step of the grid, every stage does one
// group, LAG groups behind the stage before it, and the groups take turns at a small ring of memory
// between each two stages. A block waits only for blocks with lower numbers, which start first.

INLINE void wait_for(GLOBAL const uint* finished_tiles, uint count) {
  for (uint seen = THREAD == 0 ? 0 : count; seen < count;) LOAD_ACQUIRE(seen, finished_tiles);
}

// `job` is the whole launch's, in units of UNIT_ROWS. Returns whether the block is this stage's.
INLINE bool transform_in_turn(Job job, GLOBAL char* rings, SHARED Complex* shared) {
  const int group = (int)(job.tile / STEP_TILES) - STAGE * LAG;
  job.tile = job.tile % STEP_TILES - FIRST_TILE;
  if (job.tile >= GROUP_TILES) return false;
  const Index units_left = job.rows - (Index)group * GROUP_UNITS;
  if (group < 0 || units_left <= 0 || THREAD >= THREADS) return true;
  job.rows = min(units_left, (Index)GROUP_UNITS) * UNIT_ROWS;
  job.first_row = (Index)group * GROUP_UNITS * UNIT_ROWS;

  // How many tiles each stage has finished of each group. They are zero at the launch.
  GLOBAL uint* finished = (GLOBAL uint*)(rings + PROGRESS) + (group * STAGES + STAGE);
  const ulong slot = group % RING_GROUPS;
  if (STAGE > 0) job.in = rings + IN_RING + slot * IN_GROUP_BYTES;
  if (STAGE < STAGES - 1) job.out = rings + OUT_RING + slot * OUT_GROUP_BYTES;
  const bool reuses_slot = STAGE < STAGES - 1 && group >= RING_GROUPS;
  if (STAGE > 0) wait_for(finished - 1, PREVIOUS_TILES);
  if (reuses_slot) wait_for(finished - RING_GROUPS * STAGES + 1, NEXT_TILES);
  if (STAGE > 0 || reuses_slot) SYNCHRONISE();

  // The last group may be short of rows, and then of tiles.
  if (job.tile * TILE_LINES < lines_in(job.rows)) transform_tile(job, shared);
  SYNCHRONISE();
  if (THREAD == 0) INCREMENT_RELEASE(finished);
  return true;
}
