#include "inference/choice_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "inference/cues.hpp"
#include "sceneprior/core/error.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

/// The response that means "larger", or "same", among the two that a kind of trial has.
std::string affirmative(const Table& table, const std::set<std::string>& seen, const std::string& given, bool unity) {
  const char* option = unity ? "--same" : "--larger";
  if (seen.empty()) return "";
  if (!given.empty() && seen.contains(lower_case(given))) return lower_case(given);
  const std::set<std::string> known =
      unity ? std::set<std::string>{"same", "s", "common", "yes", "true", "1"}
            : std::set<std::string>{"right", "r", "larger", "greater", "bigger", "more", "yes", "true"};
  for (const std::string& response : seen) {
    if (given.empty() && known.contains(response)) return response;
  }
  const std::optional<double> first = parse_number(*seen.begin()), second = parse_number(*seen.rbegin());
  if (given.empty() && !unity && first && second && seen.size() == 2)
    return *first > *second ? *seen.begin() : *seen.rbegin();
  throw Error(fmt::format("{}: the responses are {}; say which means {} with {} VALUE", table.source,
                          fmt::join(seen, " and "), unity ? "same" : "right or larger", option));
}

/// A cue has a sigma for each condition, unless its single-cue trials name no condition: then it has one for all.
void place_sigmas(Chooser& person) {
  person.sigma_places.assign(person.conditions.size(), {-1, -1});
  for (int cue = 0; cue < 2; ++cue) {
    const auto alone = [&](bool labelled) {
      return std::ranges::any_of(person.cells, [&](const ChoiceCell& cell) {
        return !cell.has(1 - cue) && person.conditions[cell.condition].empty() != labelled;
      });
    };
    const int shared = alone(false) && !alone(true) ? person.sigmas++ : -1;
    for (const ChoiceCell& cell : person.cells) {
      if (int& place = person.sigma_places[cell.condition][cue]; cell.has(cue) && place < 0)
        place = shared >= 0 ? shared : person.sigmas++;
    }
  }
}

void measure_stimuli(Chooser& person) {
  double count = 0, sum = 0, squares = 0;
  for (const ChoiceCell& cell : person.cells) {
    for (int cue = 0; cue < 2; ++cue) count += cell.has(cue) ? 1 : 0, sum += cell.has(cue) ? cell.values[cue] : 0;
  }
  person.centre = sum / count;
  for (const ChoiceCell& cell : person.cells) {
    for (int cue = 0; cue < 2; ++cue) squares += cell.has(cue) ? square(cell.values[cue] - person.centre) : 0;
  }
  person.spread = std::sqrt(squares / count);
}

}  // namespace

ChoiceExperiment::ChoiceExperiment(const Table& table, const CueFitOptions& options) {
  const std::vector<std::string_view> names = split(options.cues, ',');
  if (names.size() != 2 || column_key(names[0]) == column_key(names[1]))
    throw UsageError("fit-cues needs --cues A,B, the columns of the two cues");
  cues = {column_key(names[0]), column_key(names[1])};
  table.check_roles({cues[0], cues[1], "response", "task", "observer", "condition"});
  if (!options.report.empty())
    reported = static_cast<int>(find_cue({cues.begin(), cues.end()}, options.report, "report"));
  const std::array values{read_values(table, table.require(cues[0]), Space::line),
                          read_values(table, table.require(cues[1]), Space::line)};
  const Column& response_column = table.require("response");
  const Labels observers(table, "observer"), conditions(table, "condition"), tasks(table, "task");

  std::vector<std::string> responses(table.rows());
  std::array<std::set<std::string>, 2> seen;
  const auto is_unity = [&](std::size_t row) {
    return lower_case(tasks.names[tasks.of_row[row]]) == lower_case(options.unity_task);
  };
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const int shown = (std::isnan(values[0][row]) ? 0 : 1) + (std::isnan(values[1][row]) ? 0 : 1);
    if (shown > 0) responses[row] = lower_case(table.label(response_column, row));
    if (responses[row].empty()) continue;
    if (is_unity(row) && shown < 2)
      table.reject(table.require("task"), row, "asks whether two cues are the same, and only one is given");
    std::set<std::string>& own = seen[is_unity(row) ? 1 : 0];
    if (own.insert(responses[row]).second && own.size() > 2)
      table.reject(response_column, row, "is a third kind of response; give two, and leave the cell empty for none");
  }
  const std::array yes{affirmative(table, seen[0], options.larger, false),
                       affirmative(table, seen[1], options.same, true)};

  constexpr double absent = -1e300;
  using Key = std::tuple<int, bool, double, double>;
  std::vector<std::map<Key, std::vector<int>>> grouped(observers.names.size());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto value = [&](int cue) { return std::isnan(values[cue][row]) ? absent : values[cue][row]; };
    if (responses[row].empty()) {
      ++incomplete_rows;
    } else {
      grouped[observers.of_row[row]][{conditions.of_row[row], is_unity(row), value(0), value(1)}].push_back(
          responses[row] == yes[is_unity(row) ? 1 : 0] ? 1 : 0);
    }
  }
  for (std::size_t observer = 0; observer < grouped.size(); ++observer) {
    Chooser person{observers.names[observer]};
    std::mt19937 random(1);
    int dealt = 0;
    for (auto& [key, answers] : grouped[observer]) {
      const auto [condition, unity, first, second] = key;
      if (person.conditions.empty() || person.conditions.back() != conditions.names[condition])
        person.conditions.push_back(conditions.names[condition]);
      ChoiceCell cell{static_cast<int>(person.conditions.size()) - 1,
                      unity,
                      {first == absent ? missing : first, second == absent ? missing : second},
                      std::vector<double>(options.folds),
                      std::vector<double>(options.folds)};
      // Sorted and then shuffled, so that folds depend neither on the order of the rows nor on the answers.
      std::ranges::sort(answers);
      std::ranges::shuffle(answers, random);
      for (const int answer : answers)
        ++cell.trials[dealt % options.folds], cell.yes[dealt++ % options.folds] += answer;
      person.has_unity |= unity;
      person.cells.push_back(std::move(cell));
    }
    if (dealt == 0) continue;
    place_sigmas(person), measure_stimuli(person);
    if (dealt < options.folds || !(person.spread > 0))
      throw Error(fmt::format("{}: observer '{}' has too few trials or stimuli to fit; leave them out with --where",
                              table.source, person.name));
    people.push_back(std::move(person));
  }
  if (people.empty()) throw Error(table.source + ": no row has both a cue and a response; check the columns");
}

}  // namespace sceneprior
