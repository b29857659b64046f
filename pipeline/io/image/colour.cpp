#include <lcms2.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "io/image/decoders.hpp"

namespace sceneprior {
namespace {

using Profile = std::shared_ptr<void>;

Profile own(cmsHPROFILE profile) { return profile == nullptr ? Profile() : Profile(profile, cmsCloseProfile); }

Profile open_profile(Bytes bytes) {
  return own(bytes.empty() ? nullptr : cmsOpenProfileFromMem(bytes.data(), bytes.size()));
}

/// The response of a profile that is a table and has no curves, along its grey axis.
Curve grey_response(const Profile& profile) {
  const Profile xyz = own(cmsCreateXYZProfile());
  cmsHTRANSFORM made =
      cmsCreateTransform(profile.get(), TYPE_RGB_DBL, xyz.get(), TYPE_XYZ_DBL, INTENT_RELATIVE_COLORIMETRIC, 0);
  if (made == nullptr) return {};
  return [transform = std::shared_ptr<void>(made, cmsDeleteTransform)](double value) {
    const std::array grey{value, value, value};
    cmsCIEXYZ light{};
    cmsDoTransform(transform.get(), grey.data(), &light, 1);
    return light.Y;
  };
}

template <typename Sample>
void convert_simply(Sample* samples, std::size_t count, bool inverted) {
  constexpr std::uint32_t full = std::numeric_limits<Sample>::max();
  const auto paper = [&](Sample ink) { return inverted ? ink : full - ink; };
  for (Sample* pixel = samples; pixel < samples + 4 * count; pixel += 4) {
    for (int ink = 0; ink < 3; ++ink) pixel[ink] = static_cast<Sample>(paper(pixel[ink]) * paper(pixel[3]) / full);
  }
}

}  // namespace

void apply_icc_profile(Bytes bytes, Encoding& encoding) {
  const Profile profile = open_profile(bytes);
  if (!profile) return;
  const bool grey = cmsGetColorSpace(profile.get()) == cmsSigGrayData;
  if (!grey && cmsGetColorSpace(profile.get()) != cmsSigRgbData) return;
  constexpr std::array curve_tags{cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag};
  for (int channel = 0; channel < 3; ++channel) {
    const auto* curve =
        static_cast<const cmsToneCurve*>(cmsReadTag(profile.get(), grey ? cmsSigGrayTRCTag : curve_tags[channel]));
    if (curve == nullptr) {
      if (const Curve response = grey ? Curve() : grey_response(profile)) encoding.curves.fill(response);
      return;
    }
    encoding.curves[channel] = [profile, curve](double value) {
      return cmsEvalToneCurveFloat(curve, static_cast<float>(value));
    };
  }
  constexpr std::array colourant_tags{cmsSigRedColorantTag, cmsSigGreenColorantTag, cmsSigBlueColorantTag};
  for (int channel = 0; channel < 3 && !grey; ++channel) {
    if (const auto* colourant = static_cast<const cmsCIEXYZ*>(cmsReadTag(profile.get(), colourant_tags[channel]))) {
      encoding.weights[channel] = colourant->Y;
    }
  }
}

void apply_code_points(int primaries, int transfer, Encoding& encoding) {
  if (primaries == 9) encoding.weights = {0.2627, 0.6780, 0.0593};
  if (primaries == 12) encoding.weights = {0.2290, 0.6917, 0.0793};
  const auto use = [&](const Curve& curve) { encoding.curves.fill(curve); };
  switch (transfer) {
    case 1:
    case 6:
    case 14:
    case 15:
      return use([](double v) { return v < 0.081 ? v / 4.5 : std::pow((v + 0.099) / 1.099, 1 / 0.45); });  // BT.709
    case 4: return use([](double v) { return std::pow(v, 2.2); });
    case 5: return use([](double v) { return std::pow(v, 2.8); });
    case 8: return use({});
    case 13: return use(srgb_to_linear);
    case 16:  // The perceptual quantiser
      return use([](double v) {
        const double root = std::pow(v, 1 / 78.84375);
        return std::pow(std::max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125);
      });
    case 18:  // Hybrid log-gamma
      return use(
          [](double v) { return v <= 0.5 ? v * v / 3 : (std::exp((v - 0.55991073) / 0.17883277) + 0.28466892) / 12; });
    default: return;
  }
}

void convert_inks(Decoded& decoded, Bytes profile_bytes, bool inverted) {
  const Pixels& pixels = decoded.pixels;
  if (pixels.type == SampleType::float32) throw Error("floating-point CMYK is not read; export it as RGB");
  auto* samples = const_cast<std::byte*>(pixels.data);
  const std::size_t count = static_cast<std::size_t>(pixels.width) * pixels.height, size = sample_bytes(pixels.type);
  const Profile profile = open_profile(profile_bytes), screen = own(cmsCreate_sRGBProfile());
  const cmsUInt32Number inks = (size == 1 ? TYPE_CMYK_8 : TYPE_CMYK_16) | FLAVOR_SH(inverted ? 1 : 0);
  cmsHTRANSFORM transform = profile ? cmsCreateTransform(profile.get(), inks, screen.get(),
                                                         size == 1 ? TYPE_RGBA_8 : TYPE_RGBA_16, INTENT_PERCEPTUAL, 0)
                                    : nullptr;
  if (transform != nullptr) {
    cmsDoTransform(transform, samples, samples, count);
    cmsDeleteTransform(transform);
  } else if (size == 1) {
    convert_simply(reinterpret_cast<std::uint8_t*>(samples), count, inverted);
  } else {
    convert_simply(reinterpret_cast<std::uint16_t*>(samples), count, inverted);
  }
  for (std::size_t index = 0; index < count; ++index)
    std::fill_n(samples + (4 * index + 3) * size, size, std::byte{0xFF});
  decoded.encoding.curves.fill(srgb_to_linear);
}

}  // namespace sceneprior
