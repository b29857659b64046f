#include <lazperf/lazperf.hpp>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "io/scan/records.hpp"
#include "sceneprior/core/parallel.hpp"

namespace sceneprior {
namespace {

template <typename Number>
Number number_at(const InputFile& file, std::size_t offset) {
  Number value{};
  file.read(offset, std::as_writable_bytes(std::span(&value, 1)));
  return value;
}

/// The public header block, whose offsets are the same from LAS 1.0 to 1.4.
struct Header {
  explicit Header(const InputFile& file)
      : size(number_at<std::uint16_t>(file, 94)),
        first_point(number_at<std::uint32_t>(file, 96)),
        records(number_at<std::uint32_t>(file, 100)),
        format(number_at<std::uint8_t>(file, 104) & 0x3F),
        compressed((number_at<std::uint8_t>(file, 104) & 0x80) != 0),
        point_size(number_at<std::uint16_t>(file, 105)),
        count(number_at<std::uint32_t>(file, 107)),
        scale(number_at<Vector3>(file, 131)),
        offset(number_at<Vector3>(file, 155)) {
    // LAS 1.4 may leave the older count at zero.
    if (number_at<std::uint8_t>(file, 25) >= 4 && size >= 375 && number_at<std::uint64_t>(file, 247) > 0)
      count = number_at<std::uint64_t>(file, 247);
    constexpr std::array base_sizes{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
    if (format >= base_sizes.size() || point_size < base_sizes[format])
      throw malformed("LAS", "its point format is unknown");
    extra_bytes = point_size - base_sizes[format];
  }

  /// Stores one point, and says whether it was a later return.
  bool decode(const std::byte* point, std::size_t index, Scan& scan) const {
    std::array<std::int32_t, 3> steps{};
    std::memcpy(steps.data(), point, sizeof steps);
    const bool later = (std::to_integer<int>(point[14]) & (format < 6 ? 0x07 : 0x0F)) > 1;
    const bool withheld = (std::to_integer<int>(point[15]) & (format < 6 ? 0x80 : 0x04)) != 0;
    scan.set(index, offset + Vector3{steps[0] * scale.x, steps[1] * scale.y, steps[2] * scale.z});
    if (later || withheld) scan.drop(index);
    return later;
  }

  std::size_t size, first_point, records, format;
  bool compressed;
  std::size_t point_size, count, extra_bytes = 0;
  Vector3 scale, offset;
};

/// Feeds the decoder from memory, moving `place` on; the library copies the function, so that cannot live inside it.
/// Its arithmetic coder reads a few bytes ahead, which the buffer's padding allows for.
lazperf::InputCb reading(const Buffer<std::byte>& bytes, const std::byte*& place) {
  return [&place, end = bytes.end() + 16](unsigned char* out, std::size_t count) {
    if (count > static_cast<std::size_t>(end - place)) throw malformed("LAZ", "its compressed data is damaged");
    if (count == 1) {
      *out = std::to_integer<unsigned char>(*place);
    } else if (count > 0) {
      std::memcpy(out, place, count);
    }
    place += count;
  };
}

Buffer<std::byte> read_part(const InputFile& file, std::size_t offset, std::size_t size) {
  if (size > file.size()) throw malformed("LAZ", "its table of chunks is damaged");
  Buffer<std::byte> bytes(size);
  file.read(offset, bytes);
  std::fill_n(bytes.end(), 16, std::byte{0});
  return bytes;
}

std::uint32_t points_per_chunk(const InputFile& file, const Header& header) {
  constexpr std::size_t record_header = 54, laszip_record = 22204;
  for (std::size_t record = 0, offset = header.size; record < header.records; ++record) {
    if (number_at<std::uint16_t>(file, offset + 18) == laszip_record) {
      if (number_at<std::uint16_t>(file, offset + record_header) < 2) break;
      return number_at<std::uint32_t>(file, offset + record_header + 12);
    }
    offset += record_header + number_at<std::uint16_t>(file, offset + 20);
  }
  throw malformed("LAZ", "it is not compressed in chunks");
}

struct Chunk {
  std::size_t offset, bytes, first, count;
};

std::vector<Chunk> read_chunk_table(const InputFile& file, const Header& header) {
  const std::uint32_t usual = points_per_chunk(file, header);
  const bool variable = usual == std::numeric_limits<std::uint32_t>::max();
  auto table = number_at<std::uint64_t>(file, header.first_point);
  // A writer that could not seek puts the table's offset at the very end.
  if (table == std::numeric_limits<std::uint64_t>::max()) table = number_at<std::uint64_t>(file, file.size() - 8);
  if (table > file.size() - 8) throw too_few_points(header.count);
  const auto listed = number_at<std::uint32_t>(file, table + 4);
  if (listed > file.size() / header.point_size) throw malformed("LAZ", "its table of chunks is damaged");
  const Buffer<std::byte> packed =
      read_part(file, table + 8, std::min<std::size_t>(file.size() - table - 8, 16 * (listed + std::size_t{8})));
  const std::byte* place = packed.data();
  std::vector<Chunk> chunks;
  Chunk next{header.first_point + 8, 0, 0, 0};
  for (const lazperf::chunk& entry : lazperf::decompress_chunk_table(reading(packed, place), listed, variable)) {
    next.bytes = entry.offset;
    next.count = std::min<std::size_t>(variable ? entry.count : usual, header.count - next.first);
    chunks.push_back(next);
    next.offset += next.bytes, next.first += next.count;
  }
  if (next.first < header.count || next.offset > file.size()) throw too_few_points(header.count);
  return chunks;
}

Scan read_laz(const InputFile& file, const Header& header, Vector3 viewpoint) {
  if (header.format % 5 == 4 || header.format == 5 || header.format == 10)
    throw Error("LAZ with waveforms is not read; decompress it to LAS");
  const std::vector<Chunk> chunks = read_chunk_table(file, header);
  Scan scan(header.count, viewpoint);
  std::atomic<std::size_t> later = 0;
  parallel_for(chunks.size(), [&](std::size_t number) {
    const Chunk& chunk = chunks[number];
    const Buffer<std::byte> packed = read_part(file, chunk.offset, chunk.bytes);
    const std::byte* place = packed.data();
    const auto decoder =
        lazperf::build_las_decompressor(reading(packed, place), static_cast<int>(header.format), header.extra_bytes);
    std::vector<std::byte> point(header.point_size);
    std::size_t dropped = 0;
    for (std::size_t index = chunk.first; index < chunk.first + chunk.count; ++index) {
      decoder->decompress(reinterpret_cast<char*>(point.data()));
      dropped += header.decode(point.data(), index, scan) ? 1 : 0;
    }
    later += dropped;
  });
  scan.later_returns = later;
  return scan;
}

}  // namespace

Scan read_las(const InputFile& file, GivenViewpoint viewpoint) {
  if (file.head(4) != "LASF") throw malformed("LAS", "it does not start with LASF");
  const Header header(file);
  if (!header.compressed && header.count > 0) check_room(file, header.first_point, header.count, header.point_size);
  if (!viewpoint)
    throw FrameError(
        "LAS files do not record where the scanner stood; give it with --viewpoint X,Y,Z, or for many files with "
        "--poses");
  if (header.compressed && header.count > 0) return read_laz(file, header, *viewpoint);
  Scan scan(header.count, *viewpoint);
  scan.later_returns =
      for_record_blocks(file, header.first_point, header.count, header.point_size,
                        [&](const std::byte* points, std::size_t first, std::size_t count) {
                          std::size_t later = 0;
                          for (std::size_t index = 0; index < count; ++index) {
                            later += header.decode(points + index * header.point_size, first + index, scan) ? 1 : 0;
                          }
                          return later;
                        });
  return scan;
}

}  // namespace sceneprior
