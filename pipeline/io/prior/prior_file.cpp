#include <fmt/format.h>

#include "io/prior/decode.hpp"
#include "sceneprior/io/resources.hpp"
#include "sceneprior/io/tables.hpp"

namespace sceneprior {
namespace {

template <typename Decode>
auto decode_file(const std::string& path, const Decode& decode) {
  return naming(path, [&] { return decode(InputFile(path).bytes()); });
}

bool holds_a_prior(const std::string& path) try {
  InputFile file(path);
  return is_hdf5(file.head(8)) && claims_to_be_prior(file.bytes());
} catch (const Error&) {
  return false;
}

}  // namespace

void check_replaceable_by_prior(const std::string& path) {
  check_not_a_folder(path);
  if (stamp_of(path).bytes > 0 && !holds_a_prior(path))
    throw Error(path + ": it exists and is not a prior, so it is not replaced; give -o another name, or delete it");
  const std::string extension = extension_of(path);
  const bool table = extension == "csv" || extension == "mat";
  if (table || extension == "png" || extension == "svg" || extension == "pdf") {
    throw UsageError(fmt::format("{}: a prior is HDF5, so name it .h5; `{}` then makes a .{} file of it", path,
                                 table ? "export" : "plot", extension));
  }
}

void write_prior(const std::string& path, const Prior& prior) {
  check_replaceable_by_prior(path);
  write_file(path, encode_prior(prior));
}

Prior read_prior(const std::string& path_or_name) { return decode_file(locate_prior(path_or_name), decode_prior); }

bool names_prior_file(const std::string& description) {
  if (Distribution::from_formula(description)) return false;
  const std::string path = locate_prior(description);
  return extension_of(path) == "h5" ||
         (stamp_of(path).bytes > 0 && is_hdf5(naming(path, [&] { return InputFile(path).head(8); })));
}

Distribution read_distribution(const std::string& description) {
  if (std::optional<Distribution> formula = Distribution::from_formula(description)) return *std::move(formula);
  const std::string path = locate_prior(description);
  if (names_prior_file(description)) return Distribution::from_prior(decode_file(path, decode_density), description);
  return Distribution::from_table(
      read_table(path, {}, one_of({"density", "orientation", "direction", "value", "slant", "tilt"})));
}

}  // namespace sceneprior
