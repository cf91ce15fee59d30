#include "fuzz/sanitizers.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <regex>
#include <system_error>

#include "report/report_json.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_problems = 3;

struct Sanitizer {
  std::string name;
  /// The log's file follows.
  std::vector<std::string> command;
};

std::vector<Sanitizer> sanitizers_of(const std::string& backend) {
  // With the limits of a GPU, so that what launches there launches here.
  if (backend == "opencl") {
    return {{"Oclgrind",
             {"oclgrind", "--data-races", "--local-mem-size", "49152", "--max-wgsize", "1024",
              "--max-errors", "1", "--log"}}};
  }
  if (backend != "cuda") return {};
  std::vector<Sanitizer> tools;
  for (const char* tool : {"memcheck", "racecheck"}) {
    tools.push_back({tool,
                     {"compute-sanitizer", "--tool", tool, "--report-api-errors", "no",
                      "--show-backtrace", "device", "--print-limit", "1", "--log-file"}});
  }
  // Small buffers would otherwise lie side by side, and one's end be the next one's start.
  tools[0].command.insert(tools[0].command.begin() + 3, "--padding=256");
  return tools;
}

/// The first complaint, and the lines of source that it names.
std::string finding_in(const std::string& log) {
  static const std::regex complaint(
      R"(Invalid |[Rr]ace reported|data race|divergence|naligned|[Uu]ninitialized)");
  static const std::regex place(R"( in .*:\d+|At line \d+)");
  std::vector<std::string> kept;
  const std::vector<std::string> lines = split(log.substr(0, 20'000), '\n');
  for (const std::string& whole : lines) {
    const std::string line(trimmed(
        std::string_view(whole).substr(std::min(whole.find_first_not_of('='), whole.size()), 400)));
    if (kept.size() < 3 && std::regex_search(line, kept.empty() ? complaint : place)) {
      kept.push_back(line);
    }
  }
  return fmt::format("{}", fmt::join(kept, "\n"));
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = fs::temp_directory_path() / "gpugauge-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), name);
    }
    path = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

/// What it found. Throws if the case did not get to its end, since silence would then be no
/// success.
std::string run_under(const Sanitizer& sanitizer, const std::vector<std::string>& run,
                      double timeout_s) {
  const TemporaryFolder folder;
  const fs::path log = folder.path / "log";
  const fs::path report = folder.path / "report.json";
  std::vector<std::string> command = sanitizer.command;
  command.push_back(log);
  command.insert(command.end(), run.begin(), run.end());
  command.insert(command.end(),
                 {"--in-process", "--no-timing", "--no-guard-zones", "--out", report});
  std::string ending;
  try {
    // It never answers, so this waits for its end.
    ChildProcess("sanitizer", command, "", {}).ask("", {timeout_s});
  } catch (const WorkerFailure& ended) {
    ending = ended.what();
  }
  std::string finding = fs::exists(log) ? finding_in(read_file(log, std::uint64_t{1} << 30U)) : "";
  if (!finding.empty()) return finding;
  for (const Result& result :
       fs::exists(report) ? read_report(report).results : std::vector<Result>{}) {
    if (result.status == Status::pass) return "";
    ending = result.message;
  }
  throw std::runtime_error(ending);
}

}  // namespace

void sanitize(Subject& subject, const std::vector<std::string>& program,
              const std::function<std::vector<std::string>(const Result&)>& command_for,
              double timeout_s, const std::function<bool()>& has_time) {
  for (const Sanitizer& sanitizer : sanitizers_of(subject.device.backend)) {
    std::size_t clean = 0;
    try {
      for (const auto& [rank, passed] : subject.for_sanitizer) {
        if (clean == most_problems || (clean != 0 && !has_time())) break;
        Result result = passed;
        // Oclgrind is the only device that it shows.
        if (sanitizer.name == "Oclgrind") result.device = "opencl";
        std::vector<std::string> run = program;
        std::ranges::move(command_for(result), std::back_inserter(run));
        const std::string finding = run_under(sanitizer, run, timeout_s);
        if (finding.empty()) {
          ++clean;
          continue;
        }
        std::erase_if(subject.passed, [&](const Result& it) { return it.name == result.name; });
        subject.failure = Result{Case(passed), Status::wrong, sanitizer.name + ": " + finding};
        subject.pattern = "under " + sanitizer.name;
        subject.sanitizer = {sanitizer.command.begin(), sanitizer.command.end() - 1};
        return;
      }
      subject.notes.push_back(
          fmt::format("{} found nothing in {}.", sanitizer.name, counted(clean, "problem")));
    } catch (const std::system_error& error) {
      return subject.notes.push_back(fmt::format("It was not sanitized: {} did not start: {}.",
                                                 sanitizer.command[0], error.code().message()));
    } catch (const std::runtime_error& error) {
      subject.notes.push_back(
          fmt::format("{} did not get through it: {}", sanitizer.name, error.what()));
    }
  }
}

}  // namespace gpugauge
