#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "io/scan/lines.hpp"
#include "io/scan/records.hpp"
#include "sceneprior/core/text.hpp"

namespace sceneprior {
namespace {

struct Element {
  std::string name;
  std::size_t count = 0;
  std::vector<std::string> names;
  std::vector<Field> fields;
  std::vector<std::optional<Field>> list_lengths;

  bool has_lists() const {
    return std::ranges::any_of(list_lengths, [](const auto& length) { return length.has_value(); });
  }
};

Field field_of(std::string_view type, bool big_endian) {
  constexpr std::array<std::tuple<std::string_view, std::string_view, char, int>, 10> types{
      {{"char", "int8", 'I', 1},
       {"uchar", "uint8", 'U', 1},
       {"short", "int16", 'I', 2},
       {"ushort", "uint16", 'U', 2},
       {"int", "int32", 'I', 4},
       {"uint", "uint32", 'U', 4},
       {"long", "int64", 'I', 8},
       {"ulong", "uint64", 'U', 8},
       {"float", "float32", 'F', 4},
       {"double", "float64", 'F', 8}}};
  for (const auto& [name, sized_name, kind, size] : types) {
    if (type == name || type == sized_name)
      return {.kind = kind, .size = static_cast<std::size_t>(size), .big_endian = big_endian};
  }
  throw malformed("PLY", fmt::format("'{}' is no type", type.substr(0, 40)));
}

struct Header {
  std::string format;
  std::vector<Element> elements;
};

Header read_header(LineReader& lines) {
  if (trimmed(lines.next().value_or("")) != "ply") throw malformed("PLY", "it does not start with 'ply'");
  Header header;
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::vector<std::string_view> parts = words(*line);
    if (parts.empty()) continue;
    if (parts[0] == "end_header") return header;
    if (parts[0] == "format" && parts.size() > 1) header.format = parts[1];
    if (parts[0] == "element" && parts.size() == 3)
      header.elements.push_back({std::string(parts[1]), parse_count(parts[2], "PLY")});
    if (parts[0] != "property") continue;
    const bool list = parts.size() == 5 && parts[1] == "list", big_endian = header.format == "binary_big_endian";
    if (header.elements.empty() || (!list && parts.size() != 3)) throw malformed("PLY", "a property is incomplete");
    Element& element = header.elements.back();
    element.names.emplace_back(parts.back());
    element.fields.push_back(field_of(parts[parts.size() - 2], big_endian));
    element.list_lengths.push_back(list ? std::optional(field_of(parts[2], big_endian)) : std::nullopt);
  }
  throw malformed("PLY", "its header does not end");
}

/// Lays the fields out as one record, and returns its size.
std::size_t lay_out(Element& element) {
  std::size_t size = 0;
  for (Field& field : element.fields) field.offset = size, size += field.size;
  for (Field& field : element.fields) field.stride = size;
  return size;
}

/// The offset after a binary element.
std::size_t skip(const InputFile& file, std::size_t offset, Element& element) {
  if (element.fields.empty()) return offset;
  check_room(file, offset, element.count, element.has_lists() ? 1 : lay_out(element));
  if (!element.has_lists()) return offset + element.count * lay_out(element);
  for (std::size_t item = 0; item < element.count; ++item) {
    for (std::size_t property = 0; property < element.fields.size(); ++property) {
      double length = 1;
      if (const std::optional<Field>& field = element.list_lengths[property]) {
        std::array<std::byte, 8> bytes{};
        file.read(offset, {bytes.data(), field->size});
        field->read(bytes.data(), {&length, 1});
        offset += field->size;
      }
      if (!(length >= 0 && length < 1e9)) throw malformed("PLY", "a list has no sensible length");
      offset += static_cast<std::size_t>(length) * element.fields[property].size;
    }
  }
  return offset;
}

/// `record(index)` gives the values of one vertex, a tuple of numbers.
template <typename Record>
void write_vertices(const std::string& path, std::string_view comment, std::string_view properties, std::size_t count,
                    const Record& record) {
  OutputFile file(path);
  std::string block =
      fmt::format("ply\nformat binary_little_endian 1.0\ncomment {}\nelement vertex {}\n", comment, count);
  for (const std::string_view property : split(properties, ',')) block += fmt::format("property {}\n", property);
  block += "end_header\n";
  for (std::size_t index = 0; index < count; ++index) {
    std::apply([&](auto... values) { (block.append(reinterpret_cast<const char*>(&values), sizeof values), ...); },
               record(index));
    if (block.size() > 1 << 20) file.write(block), block.clear();
  }
  file.write(block);
  file.commit();
}

}  // namespace

Scan read_ply(const InputFile& file, GivenViewpoint given) {
  LineReader lines(file);
  Header header = read_header(lines);
  const bool text = header.format == "ascii";
  if (!text && header.format != "binary_little_endian" && header.format != "binary_big_endian")
    throw malformed("PLY", "its format is unknown");
  std::size_t offset = lines.offset();
  for (Element& element : header.elements) {
    if (element.name == "vertex") {
      const FieldRoles roles = FieldRoles::require(element.names);
      if (element.has_lists())
        throw Error("its vertices hold lists, which are not read; export it with plain properties");
      if (text) return lines.read_scan({roles}, element.count, given.value_or(Vector3{}));
      lay_out(element);
      return read_records(file, offset, element.count, {element.fields, roles}, given.value_or(Vector3{}));
    }
    if (!text) offset = skip(file, offset, element);
    for (std::size_t item = 0; text && item < element.count && !element.fields.empty(); ++item) {
      if (!lines.next()) throw malformed("PLY", "it is cut short");
    }
  }
  throw malformed("PLY", "it has no vertex element");
}

void write_ply(const std::string& path, const Scan& scan, std::string_view comment) {
  write_vertices(path, comment, "float x,float y,float z", scan.size,
                 [&](std::size_t index) { return std::tuple(scan.x[index], scan.y[index], scan.z[index]); });
}

void write_ply(const std::string& path, std::span<const SurfacePoint> surface) {
  write_vertices(path, "sceneprior: angles in degrees; NaN where there is no plane",
                 "double x,double y,double z,float nx,float ny,float nz,float scalar_slant,float scalar_tilt,float "
                 "scalar_patch_size",
                 surface.size(), [&](std::size_t index) {
                   const auto& [position, x, y, z, slant, tilt, patch] = surface[index];
                   return std::tuple(position.x, position.y, position.z, x, y, z, slant, tilt, patch);
                 });
}

}  // namespace sceneprior
