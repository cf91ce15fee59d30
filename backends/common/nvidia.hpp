#pragma once

#include <memory>
#include <span>
#include <string>

#include "gpugauge/device.hpp"

/// What holds for an NVIDIA card, whether CUDA or OpenCL drives it.
namespace gpugauge::nvidia {

/// What the best cards' tensor cores give.
inline constexpr MatrixUnits tensor_cores{
    .f16_gain = 16, .f64_gain = 2, .byte_rate = 2, .short_f32_rate = 0.5};

/// A UUID as `DeviceInfo::card` has it.
std::string card_name(std::span<const std::byte, 16> uuid);

/// Null where NVML is not installed, or does not know the card.
std::unique_ptr<Sensors> sensors_of(const std::string& card);

}  // namespace gpugauge::nvidia
