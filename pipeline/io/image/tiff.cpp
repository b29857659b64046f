#include <Imath/half.h>
#include <tiffio.h>

#include <algorithm>
#include <cstring>

#include "io/image/decoders.hpp"
#include "sceneprior/core/parallel.hpp"

namespace sceneprior {
namespace {

class Tiff {
 public:
  explicit Tiff(const std::string& path) {
    TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, this);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, tmsize_t{1} << 32);
    // Not mapped, so that a file which shrinks is an error and not a crash.
    handle_ = TIFFOpenExt(path.c_str(), "rm", options);
    TIFFOpenOptionsFree(options);
    check(handle_ != nullptr);
    if (tag(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG && tag(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
      TIFFSetField(handle_, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
  }
  Tiff(const Tiff&) = delete;
  ~Tiff() { TIFFClose(handle_); }

  operator TIFF*() const { return handle_; }

  template <typename Value = std::uint16_t>
  Value tag(std::uint32_t name, Value otherwise = 0) const {
    TIFFGetFieldDefaulted(handle_, name, &otherwise);
    return otherwise;
  }
  Bytes block(std::uint32_t name) const {
    std::uint32_t size = 0;
    const std::byte* data = nullptr;
    return TIFFGetField(handle_, name, &size, &data) != 0 ? Bytes(data, size) : Bytes();
  }
  /// Whether there are more samples than the file accounts for.
  bool has_untold_samples() const { return untold_samples_; }
  void check(bool fine) const {
    if (!fine || lost_data_) throw damaged("TIFF", problem_.empty() ? "its layout makes no sense" : problem_);
  }

 private:
  static std::string message(const char* format, va_list arguments) {
    std::array<char, 200> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    return text.data();
  }
  static int on_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format, va_list arguments) {
    static_cast<Tiff*>(self)->problem_ = message(format, arguments);
    return 1;
  }
  static int on_warning(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format, va_list arguments) {
    Tiff& tiff = *static_cast<Tiff*>(self);
    const std::string text = message(format, arguments);
    // libjpeg fills what is lost with grey, and only warns.
    if (text.starts_with("Corrupt JPEG") || text.starts_with("Premature end"))
      tiff.problem_ = text, tiff.lost_data_ = true;
    tiff.untold_samples_ |= text.starts_with("Sum of Photometric");
    return 1;
  }

  std::string problem_;
  bool lost_data_ = false, untold_samples_ = false;
  TIFF* handle_ = nullptr;
};

struct Storage {
  int bits, format;
  int samples;  ///< interleaved in one plane

  bool is_real() const { return format != SAMPLEFORMAT_UINT || bits > 16; }
  SampleType type() const {
    return is_real() ? SampleType::float32 : bits > 8 ? SampleType::uint16 : SampleType::uint8;
  }
};

template <typename Stored>
float load(const std::byte* row, std::size_t index) {
  Stored value;
  std::memcpy(static_cast<void*>(&value), row + index * sizeof value, sizeof value);
  return static_cast<float>(value);
}

float sample_at(const std::byte* row, std::size_t index, Storage storage) {
  const int bits = storage.bits;
  if (storage.format == SAMPLEFORMAT_IEEEFP)
    return (bits == 16 ? load<Imath::half> : bits == 32 ? load<float> : load<double>)(row, index);
  if (storage.format == SAMPLEFORMAT_INT)
    return (bits == 8 ? load<std::int8_t> : bits == 16 ? load<std::int16_t> : load<std::int32_t>)(row, index);
  if (bits % 8 == 0)
    return (bits == 8 ? load<std::uint8_t> : bits == 16 ? load<std::uint16_t> : load<std::uint32_t>)(row, index);
  // Other depths are packed with the highest bit first. The buffer has room for reading past the end.
  const std::byte* start = row + index * bits / 8;
  const std::uint32_t window = std::to_integer<std::uint32_t>(start[0]) << 16 |
                               std::to_integer<std::uint32_t>(start[1]) << 8 | std::to_integer<std::uint32_t>(start[2]);
  return static_cast<float>(window >> (24 - bits - index * bits % 8) & ((1U << bits) - 1));
}

/// Copies part of a row of one plane. `sources` says which stored sample each channel is.
void copy_row(const std::byte* row, Storage storage, int plane, const std::vector<int>& sources, int count,
              std::byte* out) {
  const int size = sample_bytes(storage.type()), channels = static_cast<int>(sources.size());
  if (storage.bits == 8 * size && storage.samples == channels && plane == 0 &&
      storage.is_real() == (storage.format == SAMPLEFORMAT_IEEEFP)) {
    std::memcpy(out, row, static_cast<std::size_t>(count) * channels * size);
    return;
  }
  for (int channel = 0; channel < channels; ++channel) {
    const int sample = sources[channel] - plane;
    if (sample < 0 || sample >= storage.samples) continue;
    for (std::size_t x = 0; x < count; ++x) {
      const float value = sample_at(row, x * storage.samples + sample, storage);
      const auto code = static_cast<std::uint16_t>(size == 4 ? 0 : value);
      std::memcpy(out + (x * channels + channel) * size, size == 4 ? static_cast<const void*>(&value) : &code, size);
    }
  }
}

void read_samples(const Tiff& tiff, const std::string& path, Storage storage, const std::vector<int>& sources,
                  const Pixels& pixels, std::byte* out) {
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const std::size_t width = tiled ? tiff.tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : pixels.width;
  const std::size_t height = tiled
                                 ? tiff.tag<std::uint32_t>(TIFFTAG_TILELENGTH)
                                 : std::min<std::size_t>(tiff.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), pixels.height);
  check_image_size(width, height);
  const std::size_t across = (pixels.width + width - 1) / width,
                    per_plane = across * ((pixels.height + height - 1) / height);
  const std::size_t row_bytes = (width * storage.samples * storage.bits + 7) / 8;
  const std::size_t planes = storage.samples == 1 ? sources.back() + 1 : 1;
  // A handle serves one thread, so each run of strips or tiles opens its own.
  parallel_blocks(per_plane * planes, std::max<std::size_t>(1, (4 << 20) / (row_bytes * height)),
                  [&](std::size_t begin, std::size_t end) {
                    Tiff own(path);
                    Buffer<std::byte> block(row_bytes * height);
                    for (std::size_t index = begin; index < end; ++index) {
                      const int left = static_cast<int>(index % per_plane % across * width),
                                top = static_cast<int>(index % per_plane / across * height);
                      const std::size_t rows = std::min<std::size_t>(height, pixels.height - top);
                      const tmsize_t read = (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
                          own, index, block.data(), static_cast<tmsize_t>(block.size()));
                      own.check(read >= static_cast<tmsize_t>(rows * row_bytes));
                      for (std::size_t row = 0; row < rows; ++row) {
                        copy_row(&block[row * row_bytes], storage, static_cast<int>(index / per_plane), sources,
                                 std::min<int>(width, pixels.width - left),
                                 out + (top + row) * pixels.row_bytes + left * pixels.pixel_bytes());
                      }
                    }
                  });
}

}  // namespace

Decoded decode_tiff(InputFile& file) {
  Tiff tiff(file.path());
  const auto width = tiff.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH), height = tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  const int samples = tiff.tag(TIFFTAG_SAMPLESPERPIXEL),
            photometric = tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const bool interleaved = tiff.tag(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
  const bool converted =
      photometric == PHOTOMETRIC_YCBCR && interleaved && tiff.tag(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG;
  const int colours = photometric <= PHOTOMETRIC_MINISBLACK         ? 1
                      : photometric == PHOTOMETRIC_RGB || converted ? 3
                      : photometric == PHOTOMETRIC_SEPARATED        ? 4
                                                                    : 0;
  Decoded decoded{.exif_orientation = tiff.tag(TIFFTAG_ORIENTATION),
                  .xmp = std::string(as_text(tiff.block(TIFFTAG_XMLPACKET)))};

  if (colours == 0) {
    // Palettes, YCbCr and Lab: the library turns these into 8-bit colour. Asking for the stored orientation turns
    // nothing.
    auto* out = reinterpret_cast<std::uint32_t*>(decoded.allocate(width, height, 4, SampleType::uint8));
    tiff.check(TIFFReadRGBAImageOriented(tiff, width, height, out, decoded.exif_orientation, 1) != 0);
    apply_icc_profile(tiff.block(TIFFTAG_ICCPROFILE), decoded.encoding);
    return decoded;
  }

  const int format = tiff.tag(TIFFTAG_SAMPLEFORMAT), bits = tiff.tag(TIFFTAG_BITSPERSAMPLE);
  const Storage storage{bits, format == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : format, interleaved ? samples : 1};
  const bool known = format == SAMPLEFORMAT_IEEEFP ? bits == 16 || bits == 32 || bits == 64
                     : format == SAMPLEFORMAT_INT  ? bits == 8 || bits == 16 || bits == 32
                                                   : storage.format == SAMPLEFORMAT_UINT && (bits <= 16 || bits == 32);
  if (!known || bits == 0 || samples < colours)
    throw Error("its kind of TIFF sample is not read; export it as 16-bit or 32-bit float");
  std::vector<int> sources{0, 1, 2, 3};
  sources.resize(colours);
  std::uint16_t extras = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
  // OpenCV writes colour with alpha and does not say that it is alpha.
  if (colours < 4 && samples > colours &&
      ((extras > 0 && kinds[0] != EXTRASAMPLE_UNSPECIFIED) ||
       (colours == 3 && samples == 4 && tiff.has_untold_samples())))
    sources.push_back(colours);

  std::byte* out = decoded.allocate(width, height, static_cast<int>(sources.size()), storage.type());
  read_samples(tiff, file.path(), storage, sources, decoded.pixels, out);
  if (!storage.is_real()) decoded.encoding.white = (1 << bits) - 1;
  if (colours == 4) {
    convert_inks(decoded, tiff.block(TIFFTAG_ICCPROFILE), false);
  } else {
    apply_icc_profile(tiff.block(TIFFTAG_ICCPROFILE), decoded.encoding);
  }
  if (photometric == PHOTOMETRIC_MINISWHITE) {
    decoded.encoding.curves.fill(
        [curve = decoded.encoding.curves[1]](double value) { return curve ? curve(1 - value) : 1 - value; });
  }
  return decoded;
}

}  // namespace sceneprior
