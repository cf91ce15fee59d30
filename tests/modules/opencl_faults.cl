// Plain copies of 32-bit words whose output is right, so that only a checker can find the fault.

kernel void reads_past(global const volatile uint* from, global uint* to) {
  const size_t i = get_global_id(0);
  to[i] = from[i + 1] == 0x12345678 ? 0 : from[i];
}

kernel void races(global const uint* from, global uint* to) {
  local volatile uint slots[8];
  const size_t i = get_global_id(0);
  slots[get_local_id(0)] = i;
  to[i] = slots[7 - get_local_id(0)] == 0x12345678 ? 0 : from[i];
}

// A right copy that takes long enough to outlast whatever follows it on another queue.
kernel void slow(global const uint* from, global uint* to, uint steps) {
  const uint value = from[get_global_id(0)];
  uint state = value;
  for (uint step = 0; step < steps; ++step) state = state * state + 0x9E3779B9u;
  to[get_global_id(0)] = state == 0x12345678 ? 0 : value;
}
