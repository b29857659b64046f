#include "inference/fitting.hpp"

#include <fmt/format.h>
#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "sceneprior/core/angles.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {

Optimum maximize(const LogLikelihood& objective, Parameters start, const Bounds& bounds, double step,
                 double tolerance) {
  for (std::size_t index = 0; index < start.size(); ++index)
    start[index] = std::clamp(start[index], bounds.low[index], bounds.high[index]);
  const std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> search(nlopt_create(NLOPT_LN_BOBYQA, start.size()),
                                                                 nlopt_destroy);
  struct State {
    const LogLikelihood& objective;
    nlopt_opt search;
    Optimum best;
    std::exception_ptr failure;
  } state{objective, search.get(), {start, -std::numeric_limits<double>::infinity()}};
  const auto evaluate = [](unsigned count, const double* values, double* /*gradient*/, void* data) {
    State& own = *static_cast<State*>(data);
    try {
      Parameters parameters(values, values + count);
      const double value = own.objective(parameters);
      if (value > own.best.log_likelihood) own.best = {std::move(parameters), value};
      return std::isfinite(value) ? value : -1e12;
    } catch (...) {
      own.failure = std::current_exception();
      nlopt_force_stop(own.search);
      return 0.0;
    }
  };
  nlopt_set_max_objective(search.get(), evaluate, &state);
  nlopt_set_lower_bounds(search.get(), bounds.low.data());
  nlopt_set_upper_bounds(search.get(), bounds.high.data());
  nlopt_set_initial_step1(search.get(), step);
  nlopt_set_xtol_abs1(search.get(), tolerance);
  nlopt_set_maxeval(search.get(), 200 * static_cast<int>(start.size()));
  // However the search ends, even on rounding, the best point that it saw stands.
  double reached = 0;
  nlopt_optimize(search.get(), start.data(), &reached);
  if (state.failure) std::rethrow_exception(state.failure);
  return state.best;
}

bool rules_out(const LogLikelihood& objective, const Optimum& best, Bounds bounds, std::size_t parameter,
               double shift) {
  // Half the 95% point of a chi-square with one degree of freedom.
  constexpr double drop = 1.92;
  const double moved = best.parameters[parameter] + shift;
  if (moved < bounds.low[parameter] || moved > bounds.high[parameter]) return false;
  bounds.low[parameter] = bounds.high[parameter] = moved;
  return maximize(objective, best.parameters, bounds, 0.3, 0.02).log_likelihood < best.log_likelihood - drop;
}

Labels::Labels(const Table& table, std::string_view key) : of_row(table.rows()) {
  const Column* column = table.find(key);
  using Order = std::pair<double, std::string>;
  std::map<Order, int> places;
  std::vector<const int*> rows(table.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::string label = column != nullptr ? table.label(*column, row) : "";
    rows[row] = &places[{parse_number(label).value_or(std::numeric_limits<double>::infinity()), label}];
  }
  for (auto& [order, place] : places) place = static_cast<int>(names.size()), names.push_back(order.second);
  std::ranges::transform(rows, of_row.begin(), [](const int* place) { return *place; });
}

double Scores::mean() const {
  return std::reduce(totals.begin(), totals.end()) / std::reduce(trials.begin(), trials.end());
}

Table compare_models(const std::vector<Row>& models, const std::vector<std::vector<double>>& scores,
                     const std::vector<double>& uniform) {
  // In nats a trial; two searches of one model end this far apart.
  constexpr double tie = 1e-4;
  const auto mean = [](const std::vector<double>& values) {
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  };
  std::vector<std::size_t> order(models.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t model) { return mean(scores[model]); });
  std::vector<Row> rows;
  for (const std::size_t model : order) {
    Row& row = rows.emplace_back(models[model]);
    row.emplace_back("heldout", mean(scores[model]));
    const auto add_paired = [&](const std::vector<double>& other, const char* name, const char* error,
                                const char* ahead) {
      std::vector<double> differences(other.size());
      std::ranges::transform(scores[model], other, differences.begin(), std::minus());
      const auto count = static_cast<double>(differences.size());
      const double usual = mean(differences);
      double squares = 0, better = 0;
      for (const double difference : differences)
        squares += square(difference - usual), better += difference > tie ? 1 : 0;
      row.insert(
          row.end(),
          {{name, usual}, {error, count > 1 ? std::sqrt(squares / (count - 1) / count) : missing}, {ahead, better}});
    };
    add_paired(scores[order[0]], "difference", "standard_error", "observers_ahead");
    if (!uniform.empty()) add_paired(uniform, "gain", "gain_error", "observers_gaining");
  }
  return Table::of(rows);
}

std::vector<std::string> notes_on(const Table& fits, const Table& trials, std::size_t observers,
                                  std::size_t incomplete_rows) {
  std::vector<std::string> notes{fmt::format(
      "Fitted {} of {}{}.", counted(trials.rows() - incomplete_rows, "trial"), counted(observers, "observer"),
      trials.find("observer") == nullptr ? ", for no column is named observer; --column observer=HEADER names one"
                                         : "")};
  if (incomplete_rows > 0)
    notes.push_back(fmt::format("Left out {} with no stimulus or no response.", counted(incomplete_rows, "row")));
  std::map<std::string_view, std::size_t> counts;
  for (const std::string_view cell : fits.require("unidentified").text) {
    for (const std::string_view name : words(cell)) ++counts[name];
  }
  for (const auto [name, count] : counts) {
    notes.push_back(fmt::format(
        "{} cannot be identified in {} of {} (see the column 'unidentified'); their held-out scores still hold.", name,
        count, counted(fits.rows(), "row")));
  }
  return notes;
}

}  // namespace sceneprior
