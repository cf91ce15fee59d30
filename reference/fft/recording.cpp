#include "fft/recording.hpp"

#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <set>

#ifdef GPUGAUGE_HAVE_SNDFILE
#include <sndfile.hh>
#endif

#include "fft/npy_file.hpp"

namespace gpugauge::spectrogram {
namespace {

Recording open_array(const std::filesystem::path& path) {
  const fft::NpyFile file(path);
  const ElementType type = file.header().type;
  const std::vector<std::size_t>& shape = file.header().shape;
  if (type.numbers == 2) throw BadInput("it holds complex numbers; save array.real instead");
  if (!type.is_float() && type.number_bytes == 8) {
    throw BadInput(
        "it holds 64-bit integers, whose full scale is no recording's; save "
        "array.astype(numpy.int16) or array.astype(numpy.float32) instead");
  }
  if (shape.empty() || shape.size() > 2) {
    throw BadInput(fmt::format(
        "the array has {} dimensions; its shape must be (samples,) or (channels, samples)",
        shape.size()));
  }
  const double full_scale =
      type.is_float() ? 1 : std::ldexp(1.0, static_cast<int>(8 * type.number_bytes - 1));
  const double silence = type.kind == NumberKind::unsigned_integer ? full_scale : 0;
  return {.channels = shape.size() == 1 ? 1 : shape.front(),
          .samples = shape.back(),
          .fits_i16 = !type.is_float() && type.number_bytes <= 2,
          .read = [=, samples = shape.back()](const Recording::Visit& visit) {
            for (std::size_t i = 0, count = file.header().reals(); i < count; ++i) {
              visit(i / samples, i % samples, (file.real_at(i) - silence) / full_scale);
            }
          }};
}

#ifdef GPUGAUGE_HAVE_SNDFILE

void read_sound(SndfileHandle file, const Recording::Visit& visit) {
  constexpr sf_count_t block_samples = 4096;
  const auto channels = static_cast<std::size_t>(file.channels());
  std::vector<double> block(block_samples * channels);
  for (sf_count_t first = 0; first < file.frames(); first += block_samples) {
    const sf_count_t wanted = std::min(block_samples, file.frames() - first);
    const sf_count_t found = file.readf(block.data(), wanted);
    if (found != wanted) {
      throw BadInput(fmt::format("it is damaged or cut short after {} samples; export it again",
                                 first + found));
    }
    for (std::size_t i = 0; i < found * channels; ++i) {
      visit(i % channels, first + i / channels, block[i]);
    }
  }
}

Recording open_sound(const std::filesystem::path& path) {
  const SndfileHandle file(path.c_str());
  if (file.error() != SF_ERR_NO_ERROR) {
    throw BadInput(fmt::format(
        "it is no .npy array, and libsndfile says \"{}\"; export it as a PCM .wav file, or save "
        "the samples with numpy.save",
        file.strError()));
  }
  const std::set<int> short_integers{SF_FORMAT_PCM_S8, SF_FORMAT_PCM_U8, SF_FORMAT_PCM_16,
                                     SF_FORMAT_ULAW, SF_FORMAT_ALAW};
  return {.channels = static_cast<std::size_t>(file.channels()),
          .samples = static_cast<std::size_t>(file.frames()),
          .fits_i16 = short_integers.contains(file.format() & SF_FORMAT_SUBMASK),
          .read = [file](const Recording::Visit& visit) { read_sound(file, visit); }};
}

#else

Recording open_sound(const std::filesystem::path& /*path*/) {
  throw BadInput(
      "it is no .npy array, and this build reads no sound files; install libsndfile1-dev and "
      "build with -DGPUGAUGE_SNDFILE=ON, or save the samples with numpy.save");
}

#endif

}  // namespace

Recording open_recording(const std::filesystem::path& path) {
  std::string start(6, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  // The array's reader also explains a file that is missing, empty or a .npz archive.
  const bool is_sound = start != std::string(6, '\0') && !start.starts_with("PK") &&
                        !start.starts_with(fft::npy_magic);
  return is_sound ? open_sound(path) : open_array(path);
}

}  // namespace gpugauge::spectrogram
