// The .npy format, inside a zip archive.

#include "npz.h"

#include <algorithm>
#include <cstring>
#include <sstream>
#include <stdexcept>

#include "files.h"
#include "zip.h"

namespace driver {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// What follows a key of the header's dictionary.
std::string_view field(std::string_view header, std::string_view key, char open, char close) {
  const size_t found = header.find(key), start = header.find(open, header.find(':', found));
  const size_t end = start == header.npos ? start : header.find(close, start + 1);
  if (end == header.npos) throw std::runtime_error("has no " + std::string(key) + " in its header");
  return header.substr(start + 1, end - start - 1);
}

std::string from_column_major(const Array& array, size_t element_bytes) {
  std::string bytes(array.bytes.size(), 0);
  for (size_t at = 0; at < bytes.size() / element_bytes; ++at) {
    size_t to = 0, rest = at;
    for (const int64_t size : array.shape) {
      to = to * size + rest % size;
      rest /= size;
    }
    memcpy(&bytes[to * element_bytes], &array.bytes[at * element_bytes], element_bytes);
  }
  return bytes;
}

Array parse_npy(std::string_view file) {
  if (file.size() < 12 || file.substr(0, kMagic.size()) != kMagic) throw std::runtime_error("is not an .npy file");
  const size_t length_bytes = file[6] == 1 ? 2 : 4, length = little_endian(file, 8, length_bytes);
  const std::string_view header = file.substr(8 + length_bytes, length);
  Array array{std::string(field(header, "descr", '\'', '\'')), {}, {}};
  const size_t element_bytes = array.dtype.size() > 2 ? atoi(&array.dtype[2]) : 0;
  if (element_bytes == 0 || !strchr("biufcV", array.dtype[1])) throw std::runtime_error("does not hold numbers");

  size_t bytes = element_bytes;
  std::istringstream sizes{std::string(field(header, "shape", '(', ')'))};
  for (int64_t size; sizes >> size; sizes.ignore(2, ',')) {
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes)) throw std::runtime_error("has an impossible shape");
    array.shape.push_back(size);
  }
  array.bytes = file.substr(8 + length_bytes + header.size());
  if (array.bytes.size() != bytes) throw std::runtime_error("does not have the size that its shape calls for");

  const size_t word = array.dtype[1] == 'c' ? (element_bytes + 1) / 2 : element_bytes;
  for (size_t at = 0; array.dtype[0] == '>' && at + word <= bytes; at += word) {
    std::reverse(&array.bytes[at], &array.bytes[at + word]);
  }
  array.dtype[0] = element_bytes == 1 ? '|' : '<';
  // A program takes the bits of fp8 and int4.
  if (array.dtype == "|V1" || array.dtype == "|f1") array.dtype = "|u1";
  if (field(header, "fortran_order", ':', ',').find("True") != header.npos) {
    array.bytes = from_column_major(array, element_bytes);
  }
  return array;
}

std::string tuple(const std::vector<int64_t>& shape) {
  std::string text;
  for (const int64_t size : shape) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

std::string format_npy(const Array& array) {
  std::string header = "{'descr': '" + array.dtype + "', 'fortran_order': False, 'shape': " + tuple(array.shape) + "}";
  header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
  return std::string(kMagic) + '\1' + '\0' + char(header.size()) + char(header.size() >> 8) + header + array.bytes;
}

}  // namespace

std::string describe(const std::string& dtype, const std::vector<int64_t>& shape) { return dtype + " " + tuple(shape); }

std::map<std::string, Array> read_npz(const std::string& path) {
  const std::string archive = read_file(path);
  std::map<std::string, Array> arrays;
  std::string subject = "the file";
  try {
    for (const Member& member : unzip(archive)) {
      const std::string name = member.name.substr(member.name.rfind('/') + 1);
      if (name.size() < 4 || name.substr(name.size() - 4) != ".npy" || name.rfind("._", 0) == 0) continue;
      subject = name;
      arrays[name.substr(0, name.size() - 4)] = parse_npy(member.bytes);
    }
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path + ": " + subject + " " + error.what() +
                             "\n  help: save the arguments with numpy.savez(FILE, arg0=..., arg1=...)");
  }
  return arrays;
}

void write_npz(const std::string& path, const std::vector<std::pair<std::string, Array>>& arrays) {
  std::vector<Member> members;
  for (const auto& [name, array] : arrays) members.push_back({name + ".npy", format_npy(array)});
  write_file(path, zip(members));
}

}  // namespace driver
