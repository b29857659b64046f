#include "io/scan/lines.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "sceneprior/core/limits.hpp"
#include "sceneprior/core/parallel.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

bool is_padding(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '"'; }

/// Reads the fields up to the last that matters: x, y, z and the return number. False if one is not a number.
[[gnu::flatten]] bool parse_line(std::string_view line, const TextLayout& layout, const std::vector<int>& roles,
                                 std::array<double, 4>& values) {
  const fast_float::parse_options options(
      fast_float::chars_format::general | fast_float::chars_format::allow_leading_plus, layout.decimal_mark);
  const char delimiter = layout.delimiter;
  const bool spaced = delimiter == ' ';
  const char *place = line.data(), *end = place + line.size();
  const auto skip_padding = [&] {
    while (place < end && is_padding(*place) && (spaced || *place != delimiter)) ++place;
  };
  for (std::size_t field = 0; field < roles.size(); ++field) {
    if (field > 0 && place++ == end) return false;
    skip_padding();
    const char* start = place;
    std::errc error{};
    if (roles[field] >= 0) {
      const auto parsed = fast_float::from_chars_advanced(place, end, values[roles[field]], options);
      place = parsed.ptr, error = parsed.ec;
      if (error == std::errc() && (place == end || *place == delimiter)) continue;
      if (!spaced) skip_padding();
    }
    const char* after = place;
    while (place < end && !(spaced ? is_padding(*place) : *place == delimiter)) ++place;
    if (roles[field] < 0 || (error == std::errc() && place == after)) continue;
    const std::string_view cell = trimmed({start, place});
    if (cell != "NA" && (spaced || !cell.empty())) return false;
    values[roles[field]] = missing;
  }
  return true;
}

void reserve(Scan& scan, std::size_t capacity) {
  Scan larger(capacity, scan.viewpoint);
  for (Buffer<float> Scan::* coordinate : {&Scan::x, &Scan::y, &Scan::z}) {
    std::copy_n((scan.*coordinate).data(), scan.size, (larger.*coordinate).data());
    scan.*coordinate = std::move(larger.*coordinate);
  }
}

}  // namespace

LineReader::LineReader(const InputFile& file) : file_(file), buffer_(file.head(1 << 14)) {
  if (buffer_.starts_with("\xFF\xFE") || buffer_.starts_with("\xFE\xFF"))
    throw Error("it is UTF-16 text; save it as UTF-8");
  if (buffer_.starts_with("\xEF\xBB\xBF")) place_ = 3;
  if (buffer_.find('\n') == std::string::npos && buffer_.find('\r') != std::string::npos) line_end_ = '\r';
}

bool LineReader::refill() {
  const std::size_t kept = buffer_.size() - place_, from = start_ + buffer_.size();
  if (from == file_.size()) return false;
  if (kept > limits::line_bytes)
    throw Error(
        fmt::format("a line is longer than {}; check that this is a text scan", counted(limits::line_bytes, "byte")));
  std::copy(buffer_.end() - static_cast<std::ptrdiff_t>(kept), buffer_.end(), buffer_.begin());
  start_ += place_, place_ = 0;
  buffer_.resize(kept + std::min<std::size_t>(file_.size() - from, 2 << 20));
  file_.read(from, std::as_writable_bytes(std::span(buffer_).subspan(kept)));
  return true;
}

std::optional<std::string_view> LineReader::next_in_buffer() {
  const std::string_view text = buffer_;
  while (place_ < text.size()) {
    const std::size_t end = std::min(text.find(line_end_, place_), text.size());
    if (end == text.size() && start_ + end < file_.size()) break;
    const std::string_view line = text.substr(place_, end - place_);
    place_ = std::min(end + 1, text.size());
    // Spreadsheets write a blank row as its delimiters alone.
    if (!std::ranges::all_of(line, [](char c) { return is_padding(c) || c == ',' || c == ';' || c == '\x1A'; }))
      return line;
  }
  return std::nullopt;
}

std::optional<std::string_view> LineReader::next() {
  std::optional<std::string_view> line = next_in_buffer();
  while (!line && refill()) line = next_in_buffer();
  return line;
}

std::optional<std::string_view> LineReader::peek() {
  const std::optional<std::string_view> line = next();
  if (line) place_ = line->data() - buffer_.data();
  return line;
}

std::size_t LineReader::line_number(const char* place) const {
  std::size_t number = 1;
  std::string block;
  for (std::size_t done = 0, before = start_ + (place - buffer_.data()); done < before; done += block.size()) {
    block.resize(std::min<std::size_t>(before - done, 1 << 20));
    file_.read(done, std::as_writable_bytes(std::span(block)));
    number += std::ranges::count(block, line_end_);
  }
  return number;
}

std::size_t LineReader::read_points(const TextLayout& layout, std::size_t most, Scan& scan) {
  std::vector<int> roles(std::max(std::ranges::max(layout.roles.coordinates), layout.roles.return_number) + 1, -1);
  for (int axis = 0; axis < 3; ++axis) roles[layout.roles.coordinates[axis]] = axis;
  if (layout.roles.return_number >= 0) roles[layout.roles.return_number] = 3;

  const std::size_t first = scan.size;
  std::vector<std::string_view> lines;
  for (bool more = true; more && scan.size - first < most && peek();) {
    lines.clear();
    const std::size_t before = offset();
    while (more && scan.size - first + lines.size() < most) {
      const std::optional<std::string_view> line = next_in_buffer();
      if (!line) break;
      if (line->front() == '#') continue;
      more = line->size() > 12 || trimmed(*line).find_first_of(" \t,;") != std::string_view::npos;
      if (more) lines.push_back(*line);
      if (!more) place_ = line->data() - buffer_.data();
    }
    if (scan.size + lines.size() > scan.x.size()) {
      const double lines_per_byte = static_cast<double>(lines.size()) / static_cast<double>(offset() - before);
      reserve(scan, scan.size + lines.size() +
                        static_cast<std::size_t>(1.1 * lines_per_byte * static_cast<double>(file_.size() - offset())));
    }
    std::atomic<std::size_t> later = 0;
    parallel_blocks(lines.size(), 2048, [&](std::size_t begin, std::size_t end) {
      std::array<double, 4> values{};
      for (std::size_t index = begin; index < end; ++index) {
        if (!parse_line(lines[index], layout, roles, values)) {
          throw Error(fmt::format(
              "line {} ('{}') does not hold x, y and z as numbers like the lines before it; correct or remove it",
              line_number(lines[index].data()), trimmed(lines[index]).substr(0, 60)));
        }
        const Vector3 point{values[0], values[1], values[2]};
        if (values[3] > 1) {
          scan.drop(scan.size + index), ++later;
        } else if (layout.pose && point != Vector3{}) {
          scan.set_offset(scan.size + index, layout.pose->first(point) + (layout.pose->second - scan.viewpoint));
        } else {
          scan.set(scan.size + index, point);
        }
      }
    });
    scan.size += lines.size();
    scan.later_returns += later;
  }
  return scan.size - first;
}

Scan LineReader::read_scan(const TextLayout& layout, std::size_t count, Vector3 viewpoint) {
  constexpr std::size_t shortest_line = 6;
  if (count > (file_.size() - offset() + 1) / shortest_line) throw too_few_points(count);
  Scan scan(count, viewpoint);
  scan.size = 0;
  if (read_points(layout, count, scan) < count) throw too_few_points(count);
  return scan;
}

}  // namespace sceneprior
