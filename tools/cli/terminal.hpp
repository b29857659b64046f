#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "sceneprior/core/table.hpp"

namespace sceneprior::cli {

/// Aligned columns. NAME_low and NAME_high are folded into NAME as an interval.
std::string format_table(const Table& table);

/// A bar chart, `height` lines tall and a character for each value.
std::vector<std::string> draw_bars(std::span<const double> values, int height);

/// A progress bar on standard error, when that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(bool quiet);
  ProgressBar(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void update(std::size_t done, std::size_t total);
  void erase();
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool enabled_, shown_ = false;
  double drawn_at_ = -1;
};

}  // namespace sceneprior::cli
