#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "sceneprior/core/text.hpp"
#include "sceneprior/io/tables.hpp"

namespace sceneprior {
namespace {

constexpr std::size_t number_room = 32;

/// Nine significant digits. Results are mostly of ordinary size, where whole-number arithmetic is much the fastest.
char* put_number(double value, char* out) {
  if (std::isnan(value)) return out;
  const double size = std::abs(value);
  if (size < 1e-4 || size >= 1e9)
    return value == 0 ? std::fill_n(out, 1, '0') : fmt::format_to(out, FMT_COMPILE("{:.9g}"), value);
  static constexpr std::array<double, 13> powers{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
  // The binary exponent gives the decimal one to within 1.
  const int exponent = static_cast<int>(std::bit_cast<std::uint64_t>(size) >> 52) - 1023;
  int decimals = std::min(12, 8 - (exponent * 1233 >> 12));
  decimals -= size * powers[decimals] >= 1e9 ? 1 : 0;
  static constexpr auto triples = [] {
    std::array<std::array<char, 4>, 1000> table{};
    for (int number = 0; number < 1000; ++number)
      table[number] = {static_cast<char>('0' + number / 100), static_cast<char>('0' + number / 10 % 10),
                       static_cast<char>('0' + number % 10)};
    return table;
  }();
  const auto whole = std::min(
      static_cast<std::uint32_t>(static_cast<std::int64_t>(2 * size * powers[decimals] + 1) / 2), 1'000'000'000U);
  std::array<char, 48> digits{'0', '0', '0', '0', static_cast<char>(whole == 1'000'000'000 ? '1' : '0')};
  std::memcpy(&digits[5], triples[whole / 1'000'000 % 1000].data(), 4);
  std::memcpy(&digits[8], triples[whole / 1000 % 1000].data(), 4);
  std::memcpy(&digits[11], triples[whole % 1000].data(), 4);
  const char *point = digits.data() + 14 - decimals,
             *first = std::min<const char*>(digits.data() + (digits[4] == '0' ? 5 : 4), point - 1);
  const char* last = digits.data() + 14;
  while (last > point && last[-1] == '0') --last;
  if (value < 0) *out++ = '-';
  std::memcpy(out, first, 16);
  out += point - first;
  *out = '.';
  std::memcpy(out + 1, point, 16);
  return last > point ? out + 1 + (last - point) : out;
}

/// Needs room for twice the cell and three more characters.
char* put_text(std::string_view cell, char decimal_mark, char* out) {
  enum : unsigned char { plain = 1, needs_quotes = 2 };
  static constexpr auto kinds = [] {
    std::array<unsigned char, 256> table{};
    table.fill(plain);
    for (const unsigned char c : std::string_view("0123456789.")) table[c] = 0;
    for (const unsigned char c : std::string_view(",\"\r\n")) table[c] = needs_quotes;
    return table;
  }();
  // Copying while looking is quickest for the plain numbers that most cells are.
  unsigned char found = 0;
  for (std::size_t index = 0; index < cell.size(); ++index) {
    out[index] = cell[index];
    found |= index == 0 && cell[0] == '-' ? 0 : kinds[static_cast<unsigned char>(cell[index])];
  }
  if (found == 0) return out + cell.size();
  if (parse_number(cell, decimal_mark)) return std::ranges::replace_copy(trimmed(cell), out, decimal_mark, '.').out;

  const bool quoted = (found & needs_quotes) != 0;
  if (quoted) *out++ = '"';
  if (cell.find_first_of("\t\r") == 0 || trimmed(cell).find_first_of("=+-@") == 0) *out++ = '\'';
  for (const char c : cell) out = std::fill_n(out, c == '"' ? 2 : 1, c);
  if (quoted) *out++ = '"';
  return out;
}

}  // namespace

std::string csv_rows(const Table& table) {
  std::string text;
  std::size_t used = 0;
  for (std::size_t row = 0, rows = table.rows(); row < rows; ++row) {
    for (const Column& column : table.columns) {
      const std::size_t room = 2 * number_room + (column.numeric ? 0 : 2 * column.text[row].size());
      if (used + room > text.size()) text.resize(used + room + std::max(used / 2, rows * table.columns.size() * 10));
      char* out = column.numeric ? put_number(column.numbers[row], &text[used])
                                 : put_text(column.text[row], table.decimal_mark, &text[used]);
      *out++ = ',';
      used = out - text.data();
    }
    text[used - 1] = '\n';
  }
  text.resize(used);
  return text;
}

std::string csv_header(const Table& table) {
  Table names;
  for (const Column& column : table.columns) names.columns.emplace_back("", std::vector{column.name});
  return csv_rows(names);
}

void write_csv(const std::string& path, const Table& table) { write_file(path, csv_header(table) + csv_rows(table)); }

}  // namespace sceneprior
