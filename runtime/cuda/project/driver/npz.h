// NumPy's .npz files. A fault is a std::runtime_error that names the file.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace driver {

// Dense and row-major.
struct Array {
  // As NumPy writes it, such as "<f4".
  std::string dtype;
  std::vector<int64_t> shape;
  std::string bytes;
};

std::map<std::string, Array> read_npz(const std::string& path);
void write_npz(const std::string& path, const std::vector<std::pair<std::string, Array>>& arrays);

// Such as "<f4 (2, 3)".
std::string describe(const std::string& dtype, const std::vector<int64_t>& shape);

}  // namespace driver
