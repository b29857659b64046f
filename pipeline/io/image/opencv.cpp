#include <opencv2/imgcodecs.hpp>

#include "io/image/decoders.hpp"
#include "sceneprior/io/images.hpp"

namespace sceneprior {

Decoded decode_with_opencv(InputFile& file) try {
  if (!cv::haveImageReader(file.path()))
    throw Error("it is no image of a known format; check the file, or export it as PNG or TIFF");
  std::vector<int> kinds;
  std::vector<cv::Mat> blocks;
  // OpenCV refuses, from the header, the same number of pixels as `limits::pixels`.
  const auto image =
      std::make_shared<cv::Mat>(cv::imreadWithMetadata(file.path(), kinds, blocks, cv::IMREAD_UNCHANGED));
  if (image->empty()) throw damaged("image", "it cannot be decoded");
  const SampleType type = image->depth() == CV_8U    ? SampleType::uint8
                          : image->depth() == CV_16U ? SampleType::uint16
                                                     : SampleType::float32;
  Decoded decoded{{reinterpret_cast<const std::byte*>(image->data), image->cols, image->rows, image->channels(), type,
                   static_cast<std::ptrdiff_t>(image->step), image},
                  Encoding::usual(type)};
  for (std::size_t index = 0; index < kinds.size(); ++index) {
    const Bytes block = std::as_bytes(std::span(blocks[index].data, blocks[index].total()));
    if (kinds[index] == cv::IMAGE_METADATA_EXIF) decoded.exif_orientation = exif_orientation(block);
    if (kinds[index] == cv::IMAGE_METADATA_ICCP) apply_icc_profile(block, decoded.encoding);
    if (kinds[index] == cv::IMAGE_METADATA_XMP) decoded.xmp = as_text(block);
  }
  // The channels are blue, green, red.
  std::swap(decoded.encoding.weights[0], decoded.encoding.weights[2]);
  std::swap(decoded.encoding.curves[0], decoded.encoding.curves[2]);
  return decoded;
} catch (const cv::Exception& error) {
  if (error.func == "validateInputImageSize")
    throw Error("its header gives a size past the limit of 1073 megapixels; split it");
  throw damaged("image", error.err);
}

void write_png(const std::string& path, const Pixels& pixels) {
  const cv::Mat stored(pixels.height, pixels.width, CV_8UC(pixels.channels), const_cast<std::byte*>(pixels.data),
                       pixels.row_bytes);
  cv::Mat reversed;
  cv::flip(stored.reshape(1, pixels.width * pixels.height), reversed, 1);
  std::vector<unsigned char> bytes;
  cv::imencode(".png", reversed.reshape(pixels.channels, pixels.height), bytes);
  write_file(path, as_text(std::as_bytes(std::span(bytes))));
}

}  // namespace sceneprior
