#include "sceneprior/tasks/trials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <memory>

#include "commands.hpp"
#include "sceneprior/core/text.hpp"
#include "sceneprior/io/priors.hpp"
#include "sceneprior/io/tables.hpp"
#include "terminal.hpp"

namespace sceneprior::cli {
namespace {

constexpr const char* to_file = "Write the table here, not to standard output";

Command map_command() {
  const auto settings = std::make_shared<MapSettings>();
  return {"map",
          "Combine cues and a prior into an estimate for each trial",
          "sceneprior map cues.csv --prior edges.h5",
          "CUES.csv",
          1,
          1,
          to_file,
          false,
          settings->table(),
          [settings](const Invocation& invocation) {
            const Mapped mapped = map_file(invocation.inputs[0], invocation.output, *settings);
            if (!invocation.quiet)
              fmt::print(stderr, "{} with prior {}; {}\n", counted(mapped.trials, "trial"), settings->prior,
                         mapped.description);
            return done;
          }};
}

Command choose_command() {
  const auto settings = std::make_shared<ChooseSettings>();
  return {"choose",
          "Weigh the readings of an ambiguous picture by several priors",
          "sceneprior choose shapes.csv --attribute light=above:0.7,below:0.3",
          "INTERPRETATIONS.csv",
          1,
          1,
          to_file,
          false,
          settings->table(),
          [settings](const Invocation& invocation) {
            check_table_output(invocation.output, invocation.inputs);
            check_not_an_input(invocation.output, settings->inputs());
            write_csv(invocation.output,
                      run_choose(read_interpretations(invocation.inputs[0], settings->reading), *settings));
            return done;
          }};
}

Command predict_command() {
  const auto prior = std::make_shared<std::string>();
  const auto options = std::make_shared<PredictOptions>();
  return {"predict",
          "An observer's bias, SD and threshold at each stimulus",
          "sceneprior predict --prior natural --sigma 8 --encoding efficient --estimator mean",
          "--prior PRIOR --sigma S",
          0,
          0,
          to_file,
          false,
          OptionTable().text("prior", "PRIOR", *prior, "The observer's prior").add(options->table()),
          [prior, options](const Invocation& invocation) {
            if (prior->empty()) throw UsageError("predict needs --prior");
            check_table_output(invocation.output, {*prior});
            write_csv(invocation.output, predict(read_distribution(*prior), *options));
            return done;
          }};
}

/// What `fit` and `fit-cues` have in common.
struct FitFiles {
  TableOptions reading;
  std::vector<std::string> priors;
  std::string curves, free_prior;

  OptionTable table() {
    return OptionTable()
        .text("curves", "FILE.csv", curves,
              "Write observed against predicted here (default: beside -o, as NAME.curves.csv)")
        .add(reading.table());
  }

  int run(const Invocation& invocation, const std::function<Fitted(const Table&)>& fit) {
    if (curves.empty()) curves = curves_path(invocation.output);
    std::vector<std::string> inputs = priors;
    inputs.push_back(invocation.inputs[0]);
    for (const std::string& output : {invocation.output, curves, free_prior}) check_table_output(output, inputs);
    const Fitted fitted = fit(read_responses(invocation.inputs[0], reading));
    // Every file is ready before any replaces an earlier one.
    std::list<OutputFile> files;
    const auto stage = [&](const std::string& path, const Table& table) {
      files.emplace_back(path).write(csv_header(table) + csv_rows(table));
    };
    stage(invocation.output, fitted.fits);
    if (!curves.empty()) stage(curves, fitted.curves);
    if (!free_prior.empty()) stage(free_prior, fitted.free_prior);
    for (OutputFile& file : files) file.commit();
    if (invocation.quiet) return done;
    fmt::print(
        stderr,
        "Held-out log likelihood, in nats a trial; differences are from the best model, paired across observers:\n{}",
        format_table(fitted.comparison));
    for (const std::string& note : fitted.notes) fmt::print(stderr, "{}\n", note);
    return done;
  }
};

Command fit_command() {
  const auto files = std::make_shared<FitFiles>();
  const auto options = std::make_shared<FitOptions>();
  return {"fit",
          "Test priors against people's adjustments",
          "sceneprior fit trials.csv --prior edges.h5 --prior uniform --prior free -o fits.csv",
          "TRIALS.csv --prior PRIOR...",
          1,
          Command::any_number,
          to_file,
          false,
          OptionTable()
              .list("prior", "PRIOR", files->priors,
                    "A prior to try; cardinal is 2 - |sin 2x|, and free is fitted to the responses")
              .add(options->table())
              .text("save-prior", "FILE.csv", files->free_prior, "Write the free prior of the best model")
              .add(files->table()),
          [files, options](const Invocation& invocation) {
            if (files->priors.empty()) throw UsageError("fit needs at least one --prior");
            files->priors.insert(files->priors.end(), invocation.inputs.begin() + 1, invocation.inputs.end());
            if (!files->free_prior.empty() && std::ranges::count(files->priors, "free") == 0)
              throw UsageError("--save-prior needs --prior free");
            return files->run(invocation,
                              [&](const Table& trials) { return run_fit(trials, files->priors, *options); });
          }};
}

Command fit_cues_command() {
  const auto files = std::make_shared<FitFiles>();
  const auto options = std::make_shared<CueFitOptions>();
  return {"fit-cues",
          "Test how people combine two cues, from two-choice trials",
          "sceneprior fit-cues trials.csv --cues touch,vision -o fits.csv",
          "TRIALS.csv --cues A,B",
          1,
          1,
          to_file,
          false,
          options->table().add(files->table()),
          [files, options](const Invocation& invocation) {
            return files->run(invocation, [&](const Table& trials) { return fit_cues(trials, *options); });
          }};
}

}  // namespace

std::vector<Command> trial_commands() {
  return {map_command(), choose_command(), predict_command(), fit_command(), fit_cues_command()};
}

}  // namespace sceneprior::cli
