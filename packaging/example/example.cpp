#include <iostream>
#include <sceneprior/core/memory.hpp>
#include <sceneprior/inference/inference.hpp>
#include <sceneprior/io/tables.hpp>
#include <sceneprior/prior/summary.hpp>
#include <sceneprior/tasks/measure.hpp>

int main(int count, char** arguments) try {
  using namespace sceneprior;
  reuse_freed_memory();
  OrientationMeasurement measurement;
  measurement.method.scales = 3;
  const Prior prior = measure(measurement, {arguments + 1, arguments + count}).prior;
  write_csv("-", summarize(prior));

  const Table trials = Table::of({{{"edge", 80.0}, {"edge_sigma", 10.0}}});
  write_csv("-", Inference(Distribution::from_prior(prior, "mine"), trials).estimate(trials));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
