#include "sceneprior/tasks/trials.hpp"

#include <fmt/format.h>

#include <memory>

#include "commands.hpp"
#include "sceneprior/core/text.hpp"
#include "sceneprior/io/tables.hpp"
#include "terminal.hpp"

namespace sceneprior::cli {
namespace {

constexpr const char* to_file = "Write the table here, not to standard output";

Command map_command() {
  const auto settings = std::make_shared<MapSettings>();
  return {"map", "Combine cues and a prior into an estimate for each trial", "sceneprior map cues.csv --prior edges.h5", "CUES.csv", 1, 1, to_file, false,
          settings->table(), [settings](const Invocation& invocation) {
            const Mapped mapped = map_file(invocation.inputs[0], invocation.output, *settings);
            if (!invocation.quiet) fmt::print(stderr, "{} with prior {}; {}\n", counted(mapped.trials, "trial"), settings->prior, mapped.description);
            return done;
          }};
}

Command choose_command() {
  const auto settings = std::make_shared<ChooseSettings>();
  return {"choose", "Weigh the readings of an ambiguous picture by several priors", "sceneprior choose shapes.csv --attribute light=above:0.7,below:0.3",
          "INTERPRETATIONS.csv", 1, 1, to_file, false, settings->table(), [settings](const Invocation& invocation) {
            check_table_output(invocation.output, invocation.inputs);
            check_not_an_input(invocation.output, settings->inputs());
            write_csv(invocation.output, run_choose(read_interpretations(invocation.inputs[0], settings->reading), *settings));
            return done;
          }};
}

}  // namespace

std::vector<Command> trial_commands() { return {map_command(), choose_command()}; }

}  // namespace sceneprior::cli
