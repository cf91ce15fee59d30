#pragma once

#include <functional>
#include <string>

#include "nvrtc.hpp"

namespace gpugauge::cuda {

/// The image that was stored under this key, or else the one that `compile` makes, which is then
/// stored. The key must hold all that the image depends on.
KernelImage cached_image(const std::string& key, const std::function<KernelImage()>& compile);

}  // namespace gpugauge::cuda
