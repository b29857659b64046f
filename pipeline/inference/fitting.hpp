#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "sceneprior/core/table.hpp"

namespace sceneprior {

using Parameters = std::vector<double>;
using LogLikelihood = std::function<double(const Parameters&)>;

/// Parameters are scaled so that a step of 1 is a large change in each.
struct Bounds {
  Parameters low, high;

  void add(double lowest, double highest) { low.push_back(lowest), high.push_back(highest); }
};

struct Optimum {
  Parameters parameters;
  double log_likelihood;
};

/// The nearest maximum, by NLopt's BOBYQA, with first steps of `step`. A parameter whose bounds are equal is fixed.
Optimum maximize(const LogLikelihood& objective, Parameters start, const Bounds& bounds, double step,
                 double tolerance = 2e-3);

/// Whether the data rule out moving one parameter by `shift` when the others may make up for it.
bool rules_out(const LogLikelihood& objective, const Optimum& best, Bounds bounds, std::size_t parameter, double shift);

/// The distinct labels of a column, and each row's place among them. Without the column there is one, empty.
struct Labels {
  std::vector<std::string> names;  ///< numbers first, by value
  std::vector<int> of_row;

  Labels(const Table& table, std::string_view key);
};

/// Trial counts and held-out log likelihoods, by condition.
struct Scores {
  std::vector<double> trials, totals;

  explicit Scores(std::size_t conditions = 0) : trials(conditions), totals(conditions) {}
  double mean() const;
};

/// A row for each model, best first: its mean score over observers, and its paired difference from the best. Scores
/// are by model and then by observer. Those of a `uniform` prior, if given, add each model's gain over it.
Table compare_models(const std::vector<Row>& models, const std::vector<std::vector<double>>& scores,
                     const std::vector<double>& uniform = {});

/// What a reader of `fits` should know: what was read and left out, and which parameters the data leave open.
std::vector<std::string> notes_on(const Table& fits, const Table& trials, std::size_t observers,
                                  std::size_t incomplete_rows);

}  // namespace sceneprior
