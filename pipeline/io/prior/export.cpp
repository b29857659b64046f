#include <matio.h>

#include <numeric>

#include "sceneprior/io/priors.hpp"
#include "sceneprior/io/tables.hpp"

namespace sceneprior {
namespace {

/// Level 5 MAT, which MATLAB, Octave and SciPy all read.
class MatFile {
 public:
  explicit MatFile(const std::string& path)
      : path_(path),
        output_(path),
        mat_(Mat_CreateVer(output_.temporary_path().c_str(), "MATLAB 5.0 MAT-file, from sceneprior", MAT_FT_MAT5),
             Mat_Close) {
    check(mat_ != nullptr);
  }

  /// `values` has its last index fastest. MATLAB stores the first fastest, so they are reordered and indices stay.
  void add(const char* name, const std::vector<double>& values, std::vector<std::size_t> sizes = {}) {
    if (sizes.empty()) sizes = {1, values.size()};
    std::vector<double> stored(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
      std::size_t place = 0;
      for (std::size_t axis = sizes.size(), rest = index; axis-- > 0; rest /= sizes[axis])
        place = place * sizes[axis] + rest % sizes[axis];
      stored[place] = values[index];
    }
    write(Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, static_cast<int>(sizes.size()), sizes.data(), stored.data(),
                        0));
  }

  void add(const char* name, std::string text) {
    std::array<std::size_t, 2> sizes{1, text.size()};
    write(Mat_VarCreate(name, MAT_C_CHAR, MAT_T_UINT8, 2, sizes.data(), text.data(), 0));
  }

  void commit() {
    check(Mat_Close(mat_.release()) == 0);
    // The library does not report every failed write, so the last variable is read back.
    mat_.reset(Mat_Open(output_.temporary_path().c_str(), MAT_ACC_RDONLY));
    const Variable last(mat_ ? Mat_VarRead(mat_.get(), last_name_.c_str()) : nullptr, Mat_VarFree);
    check(last != nullptr);
    output_.commit();
  }

 private:
  using Variable = std::unique_ptr<matvar_t, void (*)(matvar_t*)>;

  void check(bool fine) const {
    if (!fine) throw Error(path_ + ": cannot be written; make room, or write elsewhere with -o");
  }
  void write(matvar_t* made) {
    const Variable variable(made, Mat_VarFree);
    check(made != nullptr && Mat_VarWrite(mat_.get(), made, MAT_COMPRESSION_ZLIB) == 0);
    last_name_ = made->name;
  }

  std::string path_, last_name_;
  OutputFile output_;
  std::unique_ptr<mat_t, int (*)(mat_t*)> mat_;
};

void write_mat(const std::string& path, const Export& selection) {
  const Layout& layout = selection.layout;
  MatFile file(path);
  file.add("kind", name_of(layout.kind));
  const std::size_t rows = selection.weight.size();
  std::vector<std::size_t> shape;
  if (layout.kind == PriorKind::orientation) {
    file.add("orientation", layout.orientation.centres());
    file.add("wavelength", layout.wavelengths_px);
    if (!layout.cycles_per_degree.empty()) file.add("cycles_per_degree", layout.cycles_per_degree);
    file.add("views", selection.weight);
    file.add("probability", selection.probability, {rows, layout.row_size()});
  } else {
    std::vector<double> elevations, from_nadir;
    for (const Window band : selection.bands)
      elevations.push_back(std::midpoint(band.low_deg, band.high_deg)), from_nadir.push_back(elevations.back() + 90);
    shape = {rows, static_cast<std::size_t>(layout.slant.count), static_cast<std::size_t>(layout.tilt.count)};
    file.add("elevation", elevations);
    file.add("nadir_angle", from_nadir);
    file.add("slant", layout.slant.centres());
    file.add("tilt", selection.tilts_deg);
    file.add("tilt_convention", selection.tilt_name == "tilt" ? "sceneprior" : selection.tilt_name.substr(5));
    file.add("inclination", layout.inclination.centres());
    file.add("solid_angle", selection.weight);
    file.add("rejected_solid_angle", selection.rejected_solid_angle);
    file.add("inclination_probability", selection.inclination_probability,
             {rows, static_cast<std::size_t>(layout.inclination.count)});
    file.add("probability", selection.probability, shape);
  }
  file.add("density", selection.band.density, shape);
  file.add("density_low", selection.band.low, shape);
  file.add("density_high", selection.band.high, shape);
  file.commit();
}

}  // namespace

void export_prior(const std::string& path, const Prior& prior, const ExportOptions& options) {
  const std::string extension = extension_of(path);
  if (extension == "mat") return write_mat(path, select_for_export(prior, options));
  if (extension != "csv" && !extension.empty()) throw UsageError(path + ": an export is a .csv or a .mat file");
  write_csv(path, export_table(select_for_export(prior, options)));
}

}  // namespace sceneprior
