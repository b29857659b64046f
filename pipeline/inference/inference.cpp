#include "sceneprior/inference/inference.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <Eigen/Cholesky>
#include <algorithm>

#include "inference/options.hpp"
#include "sceneprior/core/buffer.hpp"
#include "sceneprior/core/error.hpp"
#include "sceneprior/core/parallel.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {

class Inference::Model {
 public:
  Model(const Distribution& prior, const Table& header, const InferenceOptions& options,
        const std::optional<Distribution>& likelihood)
      : options_(options),
        wanted_(options.estimates),
        prior_(prior, options, has_attitude_cues(header) ? Space::slant_tilt : Space::line, likelihood),
        domain_(prior_.domain()),
        cues_(cue_names(header)) {
    if (cues_.empty() && !likelihood)
      throw Error(header.source +
                  ": no column is named NAME_sigma, so there is no cue; give each cue NAME such a column");
    check_combination(options, prior_, cues_.size());
    if (likelihood && (options.causal || options.outliers))
      throw UsageError("a tabulated likelihood cannot be combined with --causal or --outliers");
    correlations_ = correlation_matrix(options.correlations, cues_);
    if (!options.reversible.empty()) reversible_ = find_cue(cues_, options.reversible, "reversible");
    closed_form_ = prior_.space() == Space::line && !prior_.curve().bounded() && !options.outliers && !options.causal;
    name_columns();
    account_for(header);
    // An interval's ends can jump, with nothing to hem them in, so they are not tabulated.
    const bool one_kernel = !options.outliers && !options.causal && !reversible_ && correlations_.size() == 0;
    if (domain_.dimensions() == 1 && prior_.curve().bounded() && one_kernel && !wanted_.interval &&
        !wanted_.kinds().empty())
      table_.emplace(prior_, wanted_.kinds());
  }

  Table estimate(const Table& table) const {
    const Trials trials(*this, table);
    const std::size_t rows = table.rows();
    Buffer<double> cells(rows * names_.size());
    std::vector<double*> columns(names_.size());
    for (std::size_t column = 0; column < columns.size(); ++column) columns[column] = &cells[column * rows];
    parallel_blocks(rows, domain_.dimensions() == 1 ? 4096 : 512, [&](std::size_t begin, std::size_t end) {
      Trial trial(*this, trials);
      const auto solve = [&](std::size_t row) {
        const std::vector<double>& results = trial.solve(row);
        for (std::size_t column = 0; column < columns.size(); ++column) columns[column][row] = results[column];
      };
      if (table_ && trials.bands.by_row.empty()) {
        const auto engine = [&](const Kernel& kernel) { return trial.solve(kernel); };
        std::ranges::for_each(table_->look_up(trials.cues, begin, end, engine, columns), solve);
      } else {
        for (std::size_t row = begin; row < end; ++row) solve(row);
      }
    });
    Table results;
    for (std::size_t column = 0; column < names_.size(); ++column)
      results.columns.emplace_back(names_[column], Numbers({columns[column], rows}, cells.owner()));
    return results;
  }

  Table posterior(const Table& table, std::size_t row) const {
    if (row >= table.rows()) throw UsageError(fmt::format("{} has no row {}", table.source, row));
    const Trials trials(*this, table);
    Trial trial(*this, trials);
    Posterior* posterior = trial.infer(row, false);
    if (posterior == nullptr) throw Error("with no cue and a flat prior there is no posterior");
    std::array<std::vector<double>, 3> columns;
    for (const std::array<double, 2> value : posterior->grid()) {
      columns[0].push_back(value[0]), columns[1].push_back(value[1]);
      columns[2].push_back(std::exp(posterior->log_density(domain_.to_point(value))) * domain_.density_scale());
    }
    if (domain_.dimensions() == 2) return {{{"slant", columns[0]}, {"tilt", columns[1]}, {"density", columns[2]}}};
    return {{{prior_.space() == Space::line ? "value" : name_of(prior_.space()), columns[0]}, {"density", columns[2]}}};
  }

  std::string description() const {
    const Space space = prior_.space();
    return fmt::format("space {}; {} {}; the mode is that of the density per {}{}", name_of(space),
                       cues_.size() == 1 ? "cue" : "cues", fmt::join(cues_, ", "),
                       space == Space::line         ? "unit"
                       : space == Space::slant_tilt ? "steradian of normal direction"
                                                    : "degree",
                       unused_);
  }

 private:
  struct Trials {
    std::vector<CueColumns> cues;
    RowBands bands;

    Trials(const Model& model, const Table& table) {
      for (const std::string& name : model.cues_) cues.emplace_back(table, name, model.prior_.space());
      bands = model.prior_.bands_of(table);
    }
  };

  /// One thread's work on one row after another.
  class Trial {
   public:
    Trial(const Model& model, const Trials& trials)
        : model_(model), domain_(model.domain_), trials_(trials), posterior_(domain_), alone_(domain_) {}

    /// The values of the columns that `name_columns` names.
    const std::vector<double>& solve(std::size_t row) {
      const Wanted wanted = model_.wanted_;
      results_.clear();
      if (model_.closed_form_) return solve_in_closed_form(row);
      infer(row, wanted.map);
      wanted.append(posterior_, domain_, results_);
      if (model_.options_.causal) infer_causes(row);
      if (model_.reversible_) {
        double reversed = trials_.cues[*model_.reversible_].present(row) ? 0 : missing;
        for (std::size_t term = 0; term < terms_.size(); ++term) reversed += reversals_[term] * posterior_.share(term);
        results_.push_back(reversed);
      }
      return results_;
    }

    /// The same for a trial whose likelihood is one kernel, with all bands pooled.
    std::span<const double> solve(const Kernel& likelihood) {
      results_.clear();
      posterior_.compute({&likelihood, 1}, model_.prior_.pooled(), model_.wanted_.map);
      model_.wanted_.append(posterior_, domain_, results_);
      return results_;
    }

    /// Null if there is neither a cue nor a prior.
    Posterior* infer(std::size_t row, bool find_mode) {
      terms_.assign(1, Kernel()), reversals_.assign(1, 0);
      if (model_.correlations_.size() > 0 || model_.closed_form_) {
        terms_[0] = weigh(row);
        if (terms_[0].pull.y == 0 && model_.prior_.improper()) return nullptr;
      } else {
        for (std::size_t cue = 0; cue < trials_.cues.size(); ++cue) {
          if (trials_.cues[cue].present(row)) multiply(cue, row);
        }
      }
      posterior_.compute(terms_, trials_.bands[row], find_mode);
      return &posterior_;
    }

   private:
    Kernel kernel(std::size_t cue, std::size_t row) const {
      return domain_.cue(trials_.cues[cue].value(row), trials_.cues[cue].sigma[row]);
    }

    /// Multiplies the likelihood by one cue's, which is a sum over the ways in which that cue can be read.
    void multiply(std::size_t cue, std::size_t row) {
      if (terms_.size() == 1 && model_.reversible_ != cue && !model_.options_.outliers) {
        terms_[0] = domain_.times(terms_[0], kernel(cue, row));
        return;
      }
      std::array<Kernel, 3> readings{kernel(cue, row)};
      std::array<double, 3> reversals{0, 1, 0};
      std::size_t count = 1;
      if (model_.reversible_ == cue) readings[count++] = domain_.reversed(readings[0]);
      if (const double outliers = model_.options_.outliers.value_or(0); outliers > 0) {
        alone_.compute({readings.data(), count}, trials_.bands[row], false);
        reversals[count] = count == 2 ? alone_.share(1) : 0;
        readings[count++] = {{}, alone_.log_evidence() + std::log(outliers / (1 - outliers))};
      }
      const std::size_t before = terms_.size();
      for (std::size_t reading = 1; reading < count; ++reading) {
        for (std::size_t term = 0; term < before; ++term) {
          terms_.push_back(domain_.times(terms_[term], readings[reading]));
          reversals_.push_back(reversals_[term] + reversals[reading]);
        }
      }
      for (std::size_t term = 0; term < before; ++term) terms_[term] = domain_.times(terms_[term], readings[0]);
    }

    /// Gaussian cues as one, by generalised least squares. Leaves each cue's part of the precision in `precisions_`.
    Kernel weigh(std::size_t row) {
      const auto count = std::ssize(trials_.cues);
      precisions_.resize(count);
      for (Eigen::Index cue = 0; cue < count; ++cue)
        precisions_[cue] = trials_.cues[cue].present(row) ? 1 / trials_.cues[cue].sigma[row] : 0;
      if (model_.correlations_.size() == 0) {
        precisions_ = precisions_.cwiseAbs2();
      } else {
        // An absent cue is cut loose from the others. The inverse changes only when another set of cues is present.
        if (present_.size() != count || (present_ != (precisions_.array() > 0)).any()) {
          present_ = precisions_.array() > 0;
          Eigen::MatrixXd matrix = present_.cast<double>().matrix().asDiagonal() * model_.correlations_ *
                                   present_.cast<double>().matrix().asDiagonal();
          matrix.diagonal().setOnes();
          inverse_ = matrix.llt().solve(Eigen::MatrixXd::Identity(count, count));
        }
        product_.noalias() = inverse_.lazyProduct(precisions_);
        precisions_.array() *= product_.array();
      }
      const double precision = precisions_.sum();
      double mean = 0;
      for (Eigen::Index cue = 0; cue < count; ++cue)
        mean += precisions_[cue] == 0 ? 0 : precisions_[cue] / precision * trials_.cues[cue].values[0][row];
      return {{mean, precision}};
    }

    const std::vector<double>& solve_in_closed_form(std::size_t row) {
      const Kernel cues = weigh(row);
      const Component whole = domain_.component(cues, 0);
      if (whole.concentration == 0) return results_ = std::vector(model_.names_.size(), missing);
      const Wanted wanted = model_.wanted_;
      if (wanted.map) results_.push_back(whole.centre.a);
      if (wanted.mean) results_.push_back(whole.centre.a);
      if (wanted.sd) results_.push_back(1 / std::sqrt(whole.concentration));
      if (wanted.interval) std::ranges::copy(domain_.interval({&whole, 1}, {}), std::back_inserter(results_));
      for (const double precision : precisions_) results_.push_back(precision / whole.concentration);
      results_.push_back(model_.prior_.improper() ? 0 : 1 / square(model_.prior_.curve().sd) / whole.concentration);
      return results_;
    }

    /// Kording et al. (2007), with model averaging. `posterior_` holds the case of one cause.
    void infer_causes(std::size_t row) {
      const double prior = *model_.options_.causal;
      std::array<Integral, 2> apart{};
      for (int cue = 0; cue < 2; ++cue) {
        const Kernel own = trials_.cues[cue].present(row) ? kernel(cue, row) : Kernel();
        alone_.compute({&own, 1}, trials_.bands[row], false);
        apart[cue] = {alone_.log_evidence(), alone_.moments()};
      }
      const double common = 1 / (1 + std::exp(std::log((1 - prior) / prior) + apart[0].log_mass + apart[1].log_mass -
                                              posterior_.log_evidence()));
      results_.push_back(common);
      for (const Integral& own : apart) {
        const Spread averaged = domain_.spread(
            domain_.mix(std::array{Integral{0, posterior_.moments()}, own}, std::array{common, 1 - common}));
        append_first(domain_.dimensions(), averaged.mean, results_);
      }
    }

    const Model& model_;
    const Domain& domain_;
    const Trials& trials_;
    Posterior posterior_, alone_;
    std::vector<Kernel> terms_;
    std::vector<double> reversals_, results_;  // for each term, the probability that it reads the cue as reversed
    Eigen::VectorXd precisions_, product_;
    Eigen::Array<bool, Eigen::Dynamic, 1> present_;
    Eigen::MatrixXd inverse_;
  };

  /// A misspelt column would otherwise be passed over in silence.
  void account_for(const Table& header) {
    std::vector<std::string> roles;
    if (prior_.has_bands()) roles = {"elevation", "nadir_angle"};
    const bool pooled = !roles.empty() && header.find(roles[0]) == nullptr && header.find(roles[1]) == nullptr;
    for (const std::string& cue : cues_) {
      for (const auto& [key, space] : value_columns(header, cue, prior_.space())) roles.push_back(key);
      roles.push_back(cue + "_sigma");
    }
    std::vector<std::string> copied;
    for (const Column& column : header.columns) {
      if (std::ranges::count(roles, column.key) == 0) copied.push_back(column.name);
    }
    if (pooled) unused_ += "\nThere is no column 'elevation', so all bands are pooled.";
    if (!copied.empty()) unused_ += fmt::format("\nOnly copied: {}.", fmt::join(copied, ", "));
    // One set of --column options may serve several spaces, and priors with bands and without.
    if (!prior_.has_bands()) roles.insert(roles.end(), {"elevation", "nadir_angle"});
    for (const std::string& cue : cues_) {
      for (const std::string& role : {cue + "_slant", cue + "_tilt"}) {
        if (std::ranges::count(roles, role) == 0) roles.push_back(role);
      }
    }
    header.check_roles(roles);
  }

  void name_columns() {
    const bool attitude = domain_.dimensions() == 2;
    const auto add_point = [&](const std::string& name) {
      for (const char* suffix : attitude ? std::vector{"_slant", "_tilt"} : std::vector{""})
        names_.push_back(name + suffix);
    };
    if (wanted_.map) add_point("map");
    if (wanted_.mean) add_point("mean");
    if (wanted_.sd) names_.emplace_back("sd");
    if (wanted_.interval && attitude) names_.emplace_back("interval_radius");
    if (wanted_.interval && !attitude) names_.insert(names_.end(), {"interval_low", "interval_high"});
    if (options_.causal) names_.emplace_back("p_common");
    for (const std::string& cue : cues_) {
      if (closed_form_) names_.push_back(cue + "_weight");
      if (options_.causal) add_point(cue + "_estimate");
    }
    if (closed_form_) names_.emplace_back("prior_weight");
    if (reversible_) names_.emplace_back("p_reversed");
  }

  InferenceOptions options_;
  Wanted wanted_;
  PriorInSpace prior_;
  const Domain& domain_;
  std::vector<std::string> cues_, names_;
  std::string unused_;
  Eigen::MatrixXd correlations_;
  std::optional<std::size_t> reversible_;
  bool closed_form_ = false;
  std::optional<EstimateTable> table_;
};

Inference::Inference(const Distribution& prior, const Table& header, const InferenceOptions& options,
                     const std::optional<Distribution>& likelihood) {
  validated(options);
  model_ = std::make_unique<const Model>(prior, header, options, likelihood);
}
Inference::Inference(Inference&&) noexcept = default;
Inference::~Inference() = default;

Table Inference::estimate(const Table& trials) const { return model_->estimate(trials); }
Table Inference::posterior(const Table& trials, std::size_t row) const { return model_->posterior(trials, row); }
std::string Inference::description() const { return model_->description(); }

}  // namespace sceneprior
