#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "faults.hpp"
#include "radix2.hpp"

namespace gpugauge::planted {
namespace {

void write_to_a_forbidden_page() {
  *static_cast<volatile char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) = 1;
}

/// Far more than a pipe holds, and shaped like a worker's reply.
void flood() {
  const std::string reply = std::string(R"(+{"status": "pass"})") + '\0';
  for (int i = 0; i < 10'000; ++i) std::fwrite(reply.data(), 1, reply.size(), stdout);
}

/// What a case that passes can leave behind for a later one.
bool is_process_damaged = false;

}  // namespace

void plant_process_faults(Registry& registry) {
  // Each has the right output in place first, so only its behaviour can fail it.
  const auto afterwards = [&](const char* name, void (*misbehave)()) {
    plant<Radix2>(registry, "fft", name, [misbehave](const Radix2& fft) {
      fft.run();
      misbehave();
    });
  };
  afterwards("throws", [] { throw std::runtime_error("planted \x1b[31m\xff failure"); });
  afterwards("throws-a-number", [] { throw 42; });
  afterwards("gives-up-late", [] {
    static int calls = 0;
    if (++calls > 1) throw Unsupported("not twice");
  });
  afterwards("crashes", write_to_a_forbidden_page);
  afterwards("aborts", [] {
    std::fputs("planted assertion\n", stderr);
    std::abort();
  });
  afterwards("exits", [] { std::exit(0); });
  afterwards("floods", flood);
  afterwards("hangs", [] {
    while (true) pause();
  });
  afterwards("floods-for-ever", [] {
    while (true) flood();
  });
  afterwards("leaves-damage", [] { is_process_damaged = true; });
  afterwards("meets-damage", [] {
    if (is_process_damaged) std::abort();
  });
}

}  // namespace gpugauge::planted
