#include "sceneprior/prior/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "prior/figures.hpp"
#include "sceneprior/core/angles.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

void add_with_interval(Row& row, const Figure& figure) {
  const auto [low, high] = figure.interval();
  row.insert(row.end(), {{figure.name, figure.value}, {figure.name + "_low", low}, {figure.name + "_high", high}});
}

/// What a band holds; nothing if it has no returns.
Row describe_band(const Prior& prior, const Section& section) {
  const Layout& layout = prior.layout;
  const auto inside = [&](const std::vector<double>& by_band) {
    return std::inner_product(by_band.begin(), by_band.end(), section.shares.begin(), 0.0);
  };
  const double fitted = inside(prior.weight), rejected = inside(prior.rejected_solid_angle);
  if (fitted + rejected == 0) return {};
  std::vector<double> whole(layout.rows()), density(layout.row_size());
  for (int band = 0; band < layout.rows(); ++band) {
    whole[band] =
        2 * pi * (std::sin(radians(layout.elevation.edge(band + 1))) - std::sin(radians(layout.elevation.edge(band))));
    for (std::size_t bin = 0; bin < density.size(); ++bin) {
      density[bin] += section.shares[band] * prior.weight[band] * prior.density[band * density.size() + bin];
    }
  }
  const int mode = static_cast<int>(std::ranges::max_element(density) - density.begin());
  const auto scans = static_cast<double>(std::max<std::size_t>(1, prior.count(Source::Status::measured)));
  return {{"solid_angle", fitted},
          {"coverage", std::min(1.0, fitted / scans / inside(whole))},
          {"rejected", rejected / (fitted + rejected)},
          {"commonest_slant", fitted > 0 ? layout.slant.centre(mode / layout.tilt.count) : missing},
          {"commonest_tilt", fitted > 0 ? layout.tilt.centre(mode % layout.tilt.count) : missing}};
}

Row describe_scale(const Prior& prior, const Section& section) {
  double views = 0;
  for (int scale = 0; scale < prior.layout.rows(); ++scale)
    views = std::max(views, section.shares[scale] * prior.weight[scale]);
  return {{"views", views}};
}

}  // namespace

Table summarize(const Prior& prior, Bands bands) {
  std::vector<Row> rows;
  for (const Section& section : sections_of(prior.layout, bands)) {
    const Row held =
        prior.layout.kind == PriorKind::orientation ? describe_scale(prior, section) : describe_band(prior, section);
    if (held.empty()) continue;
    Row& row = rows.emplace_back(section.label);
    row.insert(row.end(), held.begin(), held.end());
    for (const Figure& figure : figures_of(prior, section)) add_with_interval(row, figure);
  }
  return Table::of(rows);
}

Table list_sources(const Tally& tally) {
  Table table;
  const auto add = [&](std::string_view name, const auto& cell) {
    std::vector<decltype(cell(Source()))> cells(tally.sources.size());
    std::ranges::transform(tally.sources, cells.begin(), cell);
    table.columns.emplace_back(name, std::move(cells));
  };
  add("name", [](const Source& source) { return source.name; });
  add("scan", [](const Source& source) { return 1.0 * source.scan; });
  add("hash", [](const Source& source) { return fmt::format("0x{:016x}", source.hash); });
  add("group", [](const Source& source) { return 1.0 * source.group; });
  add("status", [](const Source& source) {
    return OptionTable::choice_name(Source::status_names, static_cast<int>(source.status));
  });
  add("note", [](const Source& source) { return source.note; });
  for (std::size_t index = 0; const char* name : source_figure_names(tally.layout.kind)) {
    add(name, [&](const Source& source) { return source.figures.empty() ? missing : source.figures[index]; });
    ++index;
  }
  return table;
}

}  // namespace sceneprior
