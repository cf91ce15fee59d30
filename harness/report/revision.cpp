#include "report/revision.hpp"

#include <fmt/chrono.h>

#include <cstdio>

#include "support/text.hpp"

namespace gpugauge {
namespace {

/// What git printed, without the last line end, if it succeeded.
std::optional<std::string> ask_git(const std::filesystem::path& folder,
                                   const std::string& question) {
  std::string quoted;
  for (const char letter : folder.string()) {
    quoted += letter == '\'' ? std::string_view(R"('\'')") : std::string_view(&letter, 1);
  }
  // Inside a git hook these variables would name the hook's repository, whatever the folder.
  const std::string command = fmt::format(
      "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; git --no-optional-locks -C '{}' {} 2>/dev/null",
      quoted, question);
  std::FILE* output = popen(command.c_str(), "re");
  if (output == nullptr) return std::nullopt;
  std::string answer;
  for (int letter = 0; (letter = std::fgetc(output)) != EOF;) answer += static_cast<char>(letter);
  if (pclose(output) != 0) return std::nullopt;
  if (answer.ends_with('\n')) answer.pop_back();
  return answer;
}

}  // namespace

std::optional<Revision> revision_of(const std::filesystem::path& folder) {
  const auto head = ask_git(folder, "rev-list --max-count=1 --timestamp HEAD --");
  if (!head) return std::nullopt;
  const std::vector<std::string> words = split(*head, ' ');
  return Revision{
      .commit = words.at(1),
      .branch = ask_git(folder, "symbolic-ref --quiet --short HEAD").value_or(""),
      .date = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time_t{std::stol(words[0])})),
      .dirty = !ask_git(folder, "status --porcelain --untracked-files=no").value_or("").empty()};
}

bool has_tracked_files(const std::filesystem::path& folder) {
  return ask_git(folder, "ls-files --error-unmatch . >/dev/null").has_value();
}

std::optional<std::filesystem::path> top_of(const std::filesystem::path& folder) {
  return ask_git(folder, "rev-parse --show-toplevel");
}

std::optional<std::filesystem::path> former_path(const std::filesystem::path& top,
                                                 const std::string& commit,
                                                 const std::filesystem::path& file) {
  const auto changes =
      ask_git(top, "diff -z --name-status --find-renames=30% -l0 --diff-filter=RD " + commit);
  const std::vector<std::string> words = split(changes.value_or(""), '\0');
  std::optional<std::filesystem::path> namesake;
  for (std::size_t i = 0; i + 1 < words.size(); i += words[i] == "D" ? 2 : 3) {
    const std::filesystem::path before = words[i + 1];
    if (words[i] != "D" && words.at(i + 2) == file) return before;
    // Git takes a file that was moved and largely rewritten for two.
    if (words[i] == "D" && before.filename() == file.filename()) namesake = before;
  }
  return namesake;
}

std::vector<std::string> deleted_since(const std::filesystem::path& top,
                                       const std::string& commit) {
  return split(ask_git(top, "diff -z --name-only --find-renames=30% -l0 --diff-filter=D " + commit)
                   .value_or(""),
               '\0');
}

std::string revision_text(const std::optional<Revision>& revision) {
  return revision ? fmt::format("{:.8}{}", revision->commit, revision->dirty ? "-dirty" : "") : "";
}

}  // namespace gpugauge
