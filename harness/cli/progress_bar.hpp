#pragma once

#include <string>

#include "supervise/supervisor.hpp"

namespace gpugauge {

/// Progress on standard error: a bar on a terminal, and a line a round elsewhere.
class ProgressBar : public Progress {
 public:
  ProgressBar();
  ~ProgressBar() override;

  void round_started(std::size_t round, std::size_t rounds, std::size_t case_count) override;
  void case_started(std::size_t cases_done, const Case& each) override;
  void candidate_started(std::size_t candidates_done, std::size_t count) override;
  void note(const std::string& text) override;

  /// For work that is measured in time: `done` goes from 0 to 1.
  void show(double done, const std::string& text);

 private:
  void draw(const std::string& line) const;

  bool is_terminal_;
  std::string round_text_;
  std::string bar_;
  std::string case_name_;
  std::size_t case_count_ = 1;
  int fifths_shown_ = 0;
};

}  // namespace gpugauge
