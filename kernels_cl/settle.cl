// Settles 40-byte bets. There is one multiplication to 80 bytes moved, so the speed is bound by
// memory, and by whether neighbouring items read and write whole sectors.
//
// The host defines TILE_ITEMS and TILE_BETS.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct {
  int user_id;
  double credit;
  double odds;
  double win_loss;
  int is_win;
} Bet;

Bet settled(Bet bet) {
  const Bet result = {bet.is_win ? bet.user_id : 0, 0, 0, bet.is_win ? bet.odds * bet.credit : 0,
                      0};
  return result;
}

// An item a bet: neighbours' accesses to a field are 40 bytes apart.
kernel void settle_naive(global const Bet* bets, ulong n, global Bet* results) {
  const size_t i = get_global_id(0);
  if (i < n) results[i] = settled(bets[i]);
}

#define TILE_PIECES (TILE_BETS * 5 / 2)

// A tile of bets comes into local memory in coalesced 16-byte pieces, is settled there, and leaves
// as it came. A stride of five 8-byte words meets no bank twice.
kernel void settle_tuned(global const Bet* restrict bets, ulong n, global Bet* restrict results) {
  local union {
    Bet bets[TILE_BETS];
    uint4 pieces[TILE_PIECES];
  } tile;
  const uint item = get_local_id(0);
  const size_t first = get_group_id(0) * TILE_BETS;
  if (n - first < TILE_BETS) {
    for (size_t i = first + item; i < n; i += TILE_ITEMS) results[i] = settled(bets[i]);
    return;
  }
  global const uint4* from = (global const uint4*)(bets + first) + item;
  global uint4* to = (global uint4*)(results + first) + item;
#pragma unroll
  for (uint k = 0; k < TILE_PIECES; k += TILE_ITEMS) tile.pieces[k + item] = from[k];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint k = 0; k < TILE_BETS; k += TILE_ITEMS) {
    tile.bets[k + item] = settled(tile.bets[k + item]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint k = 0; k < TILE_PIECES; k += TILE_ITEMS) to[k] = tile.pieces[k + item];
}
