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

/// libsndfile's header names these only from version 1.1.
constexpr int mpeg_format = 0x230000;
constexpr int mpeg_layer_1 = 0x80;

constexpr const char* raw_samples_advice =
    "Raw samples, with no header, are not read: load them with numpy.fromfile, and save them with "
    "numpy.save";

/// A file that cannot seek to its end. Given the end, the MPEG decoder guesses the length from the
/// first frame's bit rate, and libsndfile reads no further than that guess.
struct EndlessFile {
  std::ifstream stream;
  sf_count_t size_bytes;

  static EndlessFile& of(void* self) { return *static_cast<EndlessFile*>(self); }
  static sf_count_t length(void* self) { return of(self).size_bytes; }
  static sf_count_t tell(void* self) { return of(self).stream.tellg(); }
  static sf_count_t seek(sf_count_t offset, int origin, void* self) {
    if (origin == SEEK_END) return -1;
    return of(self)
        .stream.seekg(offset, origin == SEEK_SET ? std::ios::beg : std::ios::cur)
        .tellg();
  }
  static sf_count_t read(void* into, sf_count_t count, void* self) {
    return of(self).stream.rdbuf()->sgetn(static_cast<char*>(into), count);
  }
};

/// Decodes the whole file, and returns the samples in each channel.
std::size_t read_sound(const std::filesystem::path& path, const Recording::Visit& visit) {
  EndlessFile endless{std::ifstream(path, std::ios::binary),
                      static_cast<sf_count_t>(std::filesystem::file_size(path))};
  SF_VIRTUAL_IO access{EndlessFile::length, EndlessFile::seek, EndlessFile::read, nullptr,
                       EndlessFile::tell};
  SndfileHandle file(path.c_str());
  const bool is_mpeg = (file.format() & SF_FORMAT_TYPEMASK) == mpeg_format;
  if (is_mpeg) file = SndfileHandle(access, &endless);

  constexpr sf_count_t block_samples = 4096;
  const auto channels = static_cast<std::size_t>(file.channels());
  std::vector<double> block(block_samples * channels);
  sf_count_t samples = 0;
  for (sf_count_t found = 1; found > 0 && file.error() == SF_ERR_NO_ERROR; samples += found) {
    found = file.readf(block.data(), block_samples);
    for (std::size_t i = 0; i < found * channels; ++i) {
      visit(i % channels, samples + i / channels, block[i]);
    }
  }
  const bool is_length_known = file.frames() != SF_COUNT_MAX;
  if (file.error() != SF_ERR_NO_ERROR || (is_length_known && samples != file.frames())) {
    throw BadInput(fmt::format("it is damaged or cut short after {} samples; export it again{}",
                               samples, is_mpeg ? std::string(". ") + raw_samples_advice : ""));
  }
  return samples;
}

Recording open_sound(const std::filesystem::path& path) {
  const SndfileHandle file(path.c_str());
  // Raw samples that open with -1 look like MPEG's first layer, which nobody writes any more.
  if (file.error() != SF_ERR_NO_ERROR || file.format() == (mpeg_format | mpeg_layer_1)) {
    throw BadInput(fmt::format(
        "it is neither a .npy array nor a sound file that libsndfile knows; export it as a PCM "
        ".wav file. {}",
        raw_samples_advice));
  }
  const std::set<int> short_integers{SF_FORMAT_PCM_S8, SF_FORMAT_PCM_U8, SF_FORMAT_PCM_16,
                                     SF_FORMAT_ULAW, SF_FORMAT_ALAW};
  // A header's count of samples may be missing, or a guess.
  const std::size_t samples = read_sound(path, [](std::size_t, std::size_t, double) {});
  return {.channels = static_cast<std::size_t>(file.channels()),
          .samples = samples,
          .fits_i16 = short_integers.contains(file.format() & SF_FORMAT_SUBMASK),
          .read = [path, samples](const Recording::Visit& visit) {
            read_sound(path, [&](std::size_t channel, std::size_t sample, double value) {
              if (sample >= samples) throw BadInput("it has changed since the run began");
              visit(channel, sample, value);
            });
          }};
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
