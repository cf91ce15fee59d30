// Each pixel becomes the mean of its 3 x 3 neighbours. The edge is repeated outwards.
kernel void blur(global const float* image, global float* blurred, int side) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  float sum = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      sum += image[clamp(y + dy, 0, side - 1) * side + clamp(x + dx, 0, side - 1)];
    }
  }
  blurred[y * side + x] = sum / 9;
}
