#include "orientation/compression.hpp"

#include <catch2/generators/catch_generators.hpp>
#include <opencv2/imgcodecs.hpp>

#include "sceneprior/io/images.hpp"
#include "sceneprior/prior/summary.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

using namespace sceneprior;
using namespace sceneprior::testing;

namespace {

cv::Mat dull(const Picture& picture) {
  cv::Mat codes;
  picture.convertTo(codes, CV_8U, 100, 100);
  return codes;
}

Image through_file(const std::string& name, const cv::Mat& codes, const std::vector<int>& settings) {
  const Folder folder;
  REQUIRE(cv::imwrite(folder / name, codes, settings));
  return read_image(folder / name);
}

cv::Mat through_jpeg(const cv::Mat& codes, int quality) {
  std::vector<unsigned char> bytes;
  cv::imencode(".jpg", codes, bytes, {cv::IMWRITE_JPEG_QUALITY, quality});
  return cv::imdecode(bytes, cv::IMREAD_UNCHANGED);
}

}  // namespace

TEST_CASE("the blocks of dull JPEGs do not vote", "[orientation]") {
  Histogram sum(180);
  for (int seed = 0; seed < 40; ++seed)
    sum = histogram_of(through_file("a.jpg", dull(pink_noise(seed, 512, 512)), {cv::IMWRITE_JPEG_QUALITY, 75}),
                       {.scales = 3}, sum);
  CHECK_THAT(cardinal_ratio(sum), WithinAbs(1, 0.05));
}

TEST_CASE("the quantiser of an earlier JPEG is read from the pixels", "[orientation]") {
  const int quality = GENERATE(20, 50, 75);
  cv::Mat codes = dull(pink_noise(quality, 256, 256));
  if (GENERATE(false, true)) cv::merge(std::vector<cv::Mat>{dull(pink_noise(1, 256, 256)), codes, codes - 40}, codes);
  const float recorded = through_file("a.jpg", codes, {cv::IMWRITE_JPEG_QUALITY, quality}).quantisation.jpeg_step;
  const std::string name = GENERATE("a.png", "a.bmp", "a.jpg");
  const Image again =
      through_file(name, through_jpeg(codes, quality),
                   name == "a.jpg" ? std::vector<int>{cv::IMWRITE_JPEG_QUALITY, 97} : std::vector<int>());
  CAPTURE(quality, name, codes.channels());
  CHECK_THAT(with_earlier_jpeg(again).quantisation.jpeg_step, WithinRel(recorded, 0.15F));
}

TEST_CASE("noise and stripes of any period are not taken for a JPEG", "[orientation]") {
  for (int index = 0; index < 60; ++index) {
    for (const Picture& picture :
         {pink_noise(index, 128, 128), grating(15 * index, 4 + index), grating(45, std::sqrt(2.0) * (2 + index))}) {
      CAPTURE(index);
      CHECK(with_earlier_jpeg(as_image(dull(picture))).quantisation.jpeg_step == 0);
    }
  }
}

TEST_CASE("a scale on which WebP or AVIF spent too little does not count, unless its edges are bold", "[orientation]") {
  const auto [name, setting, lossless] = GENERATE(table<std::string, int, int>(
      {{"a.webp", cv::IMWRITE_WEBP_QUALITY, 101}, {"a.avif", cv::IMWRITE_AVIF_QUALITY, 100}}));
  const auto measured = [&](const cv::Mat& grey, int quality) {
    cv::Mat colour;
    cv::cvtColor(grey, colour, cv::COLOR_GRAY2BGR);
    return measure_orientation(through_file(name, colour, {setting, quality}));
  };
  const auto votes = [](const OrientationResult& result, int scale) {
    return std::reduce(result.votes[scale].begin(), result.votes[scale].end());
  };
  const cv::Mat noise = dull(pink_noise(1, 256, 256));
  const OrientationResult starved = measured(noise, 35);
  CHECK((starved.compressed && votes(starved, 0) == 0 && votes(starved, 2) > 0));
  CHECK_FALSE(measured(noise, lossless).compressed);
  cv::Mat stripes;
  grating(0, 6, 256).convertTo(stripes, CV_8U, 255);
  CHECK(votes(measured(stripes, 35), 0) > 0);
}
