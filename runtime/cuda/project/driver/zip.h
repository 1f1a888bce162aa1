// As much of the zip format as NumPy writes, Zip64 included. Compressed members need zlib.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace driver {

struct Member {
  std::string name, bytes;
};

// A fault is a std::runtime_error whose text goes on from "the file".
std::vector<Member> unzip(std::string_view archive);
std::string zip(const std::vector<Member>& members);

uint64_t little_endian(std::string_view bytes, size_t at, size_t count);

}  // namespace driver
