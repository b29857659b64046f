#include "show.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sceneprior/core/text.hpp"
#include "terminal.hpp"

namespace sceneprior::cli {
namespace {

using Json = nlohmann::ordered_json;

/// The rows of an orientation prior's summary go under "scales" and "pooled", and those of a slant/tilt prior's under
/// "bands".
void add_rows(Json& json, PriorKind kind, const Table& table) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    Json object;
    for (const Column& column : table.columns)
      object[column.name] = column.numeric ? Json(column.numbers[row]) : Json(column.text[row]);
    if (object.value("scale", "") == "pooled") {
      json["pooled"] = object;
    } else {
      json[kind == PriorKind::orientation ? "scales" : "bands"].push_back(object);
    }
  }
}

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

/// `cell(row)` for each row of a table.
template <typename Cell>
Column text_column(std::string_view name, const Table& table, const Cell& cell) {
  std::vector<std::string> cells(table.rows());
  for (std::size_t row = 0; row < cells.size(); ++row) cells[row] = cell(row);
  return {name, std::move(cells)};
}

Column joined(const Table& table, std::string_view name, const std::string& first, const char* between,
              const std::string& second) {
  return text_column(name, table, [&](std::size_t row) {
    const double value = table.require(first).numbers[row];
    return std::isnan(value) ? "-" : fmt::format("{:g}{}{:g}", value, between, table.require(second).numbers[row]);
  });
}

Column band_labels(const Table& table, const std::string& angle) {
  return joined(table, angle, angle + "_from", " to ", angle + "_to");
}

/// The label of each row, then the columns that start with any of `prefixes`.
Table select(const Table& table, const std::vector<std::string>& prefixes) {
  Table chosen{{table.find("scale") != nullptr ? table.require("scale") : band_labels(table, "elevation")}};
  for (const Column& column : table.columns) {
    if (std::ranges::any_of(prefixes, [&](const std::string& prefix) { return column.key.starts_with(prefix); }))
      chosen.columns.push_back(column);
  }
  return chosen;
}

std::string describe_bands(const Prior& prior, const Table& summary) {
  const auto percent = [&](const char* name) {
    return text_column(name, summary, [&](std::size_t row) {
      const double share = summary.require(name).numbers[row];
      return share > 0 && share < 0.01 ? "<1%" : fmt::format("{:.0f}%", 100 * share);
    });
  };
  const Axis& tilt = prior.layout.tilt;
  const Column tilts = text_column("tilt: -180, floor, 0, ceiling, 180", summary, [&](std::size_t row) {
    const Window band{summary.require("elevation_from").numbers[row], summary.require("elevation_to").numbers[row]};
    const std::vector<double> probability = pooled_probability(prior, band.shares(prior.layout.elevation));
    std::vector<double> marginal(36);
    for (std::size_t bin = 0; bin < probability.size(); ++bin)
      marginal[bin % tilt.count * marginal.size() / tilt.count] += probability[bin];
    return "|" + draw_bars(marginal, 1)[0] + "|";
  });
  return format_table({{band_labels(summary, "elevation"), band_labels(summary, "nadir_angle"), percent("coverage"),
                        percent("rejected"),
                        joined(summary, "commonest slant/tilt", "commonest_slant", "/", "commonest_tilt"), tilts}}) +
         '\n' + format_table(select(summary, {"mean_slant", "floor", "wall", "ceiling"}));
}

}  // namespace

std::string draw_orientations(const Prior& prior, int height) {
  std::vector<double> bars;
  for (int angle = 0; angle <= 180; angle += 3) bars.push_back(prior.density[prior.layout.orientation.bin(angle)]);
  std::string text;
  for (const std::string& line : draw_bars(bars, height)) text += line + '\n';
  return text + fmt::format("{:<15}{:<15}{:<15}{:<15}180\n", "0 horizontal", "45", "90 vertical", "135");
}

std::string show_as_text(const std::string& name, const Prior& prior, Bands bands) {
  const bool images = prior.layout.kind == PriorKind::orientation;
  std::string text = fmt::format("{}: {} prior", name, images ? "orientation" : "slant/tilt");
  if (!prior.sources.empty()) {
    text += fmt::format(" from {} in {}; smoothed by {:.2g} degrees ({})",
                        counted(prior.count(Source::Status::measured), images ? "image" : "scan"),
                        counted(prior.groups_used(), "group"), prior.smoothing_deg, prior.smoothing_choice);
  }
  const Table summary = summarize(prior, bands);
  text +=
      "\n\n" + (images ? draw_orientations(prior, 6) + '\n' + format_table(summary) : describe_bands(prior, summary));
  return text + (prior.groups_used() < fewest_groups ? "\nIntervals need at least five groups of files.\n"
                                                     : "\nBrackets hold 95% intervals, from groups of files.\n");
}

std::string show_as_json(const Prior& prior, Bands bands) {
  using enum Source::Status;
  const Provenance& provenance = prior.provenance;
  Json json{{"kind", name_of(prior.layout.kind)},
            {"sources",
             {{"measured", prior.count(measured)}, {"empty", prior.count(empty)}, {"skipped", prior.count(skipped)}}},
            {"groups", prior.groups_used()},
            {"smoothing_deg", prior.smoothing_deg},
            {"smoothing_choice", prior.smoothing_choice},
            {"method_version", provenance.method_version},
            {"software_version", provenance.software_version},
            {"instruction_set", provenance.instruction_set},
            {"options", provenance.options}};
  add_rows(json, prior.layout.kind, summarize(prior, bands));
  return dump(json);
}

std::string comparison_as_text(const std::string& first, const std::string& second, const Table& comparison) {
  std::string text = fmt::format("first: {}\nsecond: {}\n", first, second);
  for (const Column& column : comparison.columns) {
    if (!column.key.ends_with("_first")) continue;
    const std::string figure = column.key.substr(0, column.key.rfind('_'));
    Table part = select(comparison, {figure});
    for (Column& own : std::span(part.columns).subspan(1)) own.name.erase(0, figure.size() + 1);
    part.columns[0].name = figure;
    text += '\n' + format_table(part);
  }
  const bool has_intervals = std::ranges::any_of(comparison.columns, [](const Column& column) {
    return column.key.ends_with("_low") &&
           std::ranges::any_of(column.numbers, [](double end) { return !std::isnan(end); });
  });
  return text + '\n' + format_table(select(comparison, {"jensen", "p_value"})) + "\nDifferences are first less second" +
         (has_intervals ? ", with 95% intervals" : "; intervals need five groups of files on each side") +
         ".\nThe p-value is for the whole histogram, not for any one figure; it permutes groups, and needs two on each "
         "side.\n";
}

std::string comparison_as_json(PriorKind kind, const Table& comparison) {
  Json json{{"kind", name_of(kind)}};
  add_rows(json, kind, comparison);
  return dump(json);
}

}  // namespace sceneprior::cli
