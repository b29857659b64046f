#include <algorithm>

#include "io/scan/lines.hpp"
#include "sceneprior/core/limits.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

std::vector<std::string> cells_of(std::string_view line, char delimiter) {
  std::vector<std::string> cells;
  for (const std::string_view cell : delimiter == ' ' ? words(line) : split(line, delimiter))
    std::erase(cells.emplace_back(cell), '"');
  return cells;
}

/// Whether each word, up to the last column that is used, is plainly a name by itself and not part of a longer one.
bool are_whole_names(const std::vector<std::string>& titles, const FieldRoles& roles) {
  const std::vector<std::string_view> whole = words("id index time intensity i r g b red green blue ring");
  for (int column = 0; column < std::max(std::ranges::max(roles.coordinates), roles.return_number); ++column) {
    const bool used = std::ranges::count(roles.coordinates, column) > 0 || column == roles.return_number;
    if (!used && std::ranges::count(whole, lower_case(titles[column])) == 0) return false;
  }
  return true;
}

/// The layout under which a line holds a point, with the columns named by the last of `above` that names any.
std::optional<TextLayout> layout_of(std::string_view line, const std::vector<std::string>& above, bool& named) {
  for (const auto& [delimiter, decimal_mark] :
       {std::pair(';', '.'), {';', ','}, {'\t', '.'}, {'\t', ','}, {' ', '.'}, {',', '.'}, {' ', ','}}) {
    std::optional<FieldRoles> roles;
    std::vector<std::string> titles;
    for (auto header = above.rbegin(); header != above.rend() && !roles; ++header) {
      const std::string_view names =
          std::string_view(*header).substr(std::min(header->find_first_not_of("#/ "), header->size()));
      titles = cells_of(names, delimiter);
      // As in "X (m) Y (m) Z (m)".
      if (delimiter == ' ')
        std::erase_if(titles, [](const std::string& word) { return word.find_first_of("([") == 0; });
      roles = FieldRoles::find(titles);
    }
    const TextLayout layout{roles.value_or(FieldRoles()), delimiter, decimal_mark};
    const std::vector<std::string> cells = cells_of(line, delimiter);
    const auto is_number = [&](std::size_t column) {
      return column < cells.size() && parse_number(cells[column], layout.decimal_mark);
    };
    named = roles.has_value();
    if (!std::ranges::all_of(layout.roles.coordinates, is_number)) continue;
    if (named && delimiter == ' ' && titles.size() > cells.size() && !are_whole_names(titles, *roles))
      throw Error(
          "its header has more words than its rows have cells, so the columns are unclear; join the words of each name "
          "with _");
    return layout;
  }
  return std::nullopt;
}

bool is_count(std::string_view line) {
  return words(line).size() == 1 && trimmed(line).find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

Scan read_xyz(const InputFile& file, GivenViewpoint viewpoint) {
  const std::string extension = extension_of(file.path());
  const bool general = extension == "txt" || extension == "csv";
  LineReader lines(file);
  std::vector<std::string> above;
  std::optional<TextLayout> layout;
  bool named = false;
  while (above.size() < 50 && lines.peek() && !(layout = layout_of(*lines.peek(), above, named)))
    above.emplace_back(*lines.next());
  if (!layout) {
    constexpr const char* cause =
        "no line near its start holds x, y and z; name the columns in a header, or put them first";
    if (general) throw OtherKind(cause);
    throw Error(cause);
  }
  // A point such as "0;0;0" does not show the decimal mark, but the lines after it do.
  if (const std::string head = file.head(lines.offset() + 4096).substr(lines.offset());
      layout->delimiter != ',' && std::ranges::count(head, ',') > std::ranges::count(head, '.')) {
    layout->decimal_mark = ',';
  }
  if (general) {
    // Datasets keep poses, times and calibration in such files, too.
    const std::vector<std::string> first = cells_of(*lines.peek(), layout->delimiter);
    const std::vector<std::string> header = cells_of(above.empty() ? "" : lower_case(above.back()), layout->delimiter);
    const bool unknown_header =
        !named && header.size() >= std::max<std::size_t>(3, first.size()) && header.size() <= first.size() + 1;
    const bool poses = std::ranges::count(header, "file") > 0 || (!named && first.size() > 10);
    if (unknown_header || poses)
      throw OtherKind("its columns are not those of points; name them x, y and z in a header");
  }

  Scan scan(0, viewpoint.value_or(Vector3{}));
  // In PTS, a count heads each block of points.
  for (std::size_t claimed = !above.empty() && is_count(above.back()) ? parse_count(above.back(), "PTS") : 0;;) {
    if (lines.read_points(*layout, limits::points, scan) < claimed) throw too_few_points(claimed);
    const std::optional<std::string_view> line = lines.next();
    if (!line) return scan;
    if (!is_count(*line))
      throw Error("'" + std::string(trimmed(*line)) + "' stands among its points; correct or remove that line");
    claimed = parse_count(*line, "PTS");
  }
}

}  // namespace sceneprior
