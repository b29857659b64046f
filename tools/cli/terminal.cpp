#include "terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace sceneprior::cli {
namespace {

std::string format_number(double value) {
  if (std::isnan(value)) return "-";
  if (value * 8 == std::round(value * 8) || std::isinf(value)) return fmt::to_string(value);
  if (std::abs(value) < 5e-5) return "0.000";
  return fmt::format("{:.{}f}", value, std::abs(value) < 1e-3 ? 4 : std::abs(value) < 100 ? 3 : 1);
}

}  // namespace

std::string format_table(const Table& table) {
  std::vector<std::string> lines(table.rows() + 1);
  for (const Column& column : table.columns) {
    const std::string stem = column.key.substr(0, column.key.rfind('_'));
    if ((column.key.ends_with("_low") || column.key.ends_with("_high")) && table.find(stem) != nullptr) continue;
    const Column *low = table.find(column.key + "_low"), *high = table.find(column.key + "_high");
    std::vector<std::string> cells{column.name};
    std::ranges::replace(cells[0], '_', ' ');
    for (std::size_t row = 0; row < table.rows(); ++row) {
      cells.push_back(column.numeric ? format_number(column.numbers[row]) : std::string(column.text[row]));
      if (low != nullptr && !std::isnan(low->numbers[row]))
        cells.back() += fmt::format(" [{}, {}]", format_number(low->numbers[row]), format_number(high->numbers[row]));
    }
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t line = 0; line < lines.size(); ++line)
      lines[line] += fmt::format("{:<{}}", cells[line], width + 2);
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

std::vector<std::string> draw_bars(std::span<const double> values, int height) {
  constexpr std::array blocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const double most = std::max(std::ranges::max(values), 1e-300);
  std::vector<std::string> lines(height);
  for (int line = 0; line < height; ++line) {
    for (const double value : values)
      lines[line] += blocks[std::clamp(std::lround(value / most * 8 * height) - 8L * (height - 1 - line), 0L, 8L)];
  }
  return lines;
}

ProgressBar::ProgressBar(bool quiet) : enabled_(!quiet && isatty(STDERR_FILENO) != 0) {}

void ProgressBar::update(std::size_t done, std::size_t total) {
  constexpr std::size_t width = 30;
  const double now = seconds();
  if (!enabled_ || now - drawn_at_ < 0.1) return;
  drawn_at_ = now, shown_ = true;
  const std::size_t filled = width * done / total;
  const auto left = static_cast<long>(now * static_cast<double>(total - done) / static_cast<double>(done));
  fmt::print(stderr, "\r{:█<{}}{:░<{}} {}/{} files, {}:{:02}:{:02} left\x1b[K", "", filled, "", width - filled, done,
             total, left / 3600, left / 60 % 60, left % 60);
}

void ProgressBar::erase() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
  shown_ = false;
}

}  // namespace sceneprior::cli
