#include "zip.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#ifdef WITH_ZLIB
#include <zlib.h>
#endif

namespace driver {
namespace {

constexpr uint32_t kLocalHeader = 0x04034b50, kCentralHeader = 0x02014b50, kEnd = 0x06054b50;
constexpr uint32_t kEnd64 = 0x06064b50, kEnd64Locator = 0x07064b50;
// Stands for a number that is in the Zip64 field.
constexpr uint32_t kElsewhere = 0xffffffff;
constexpr int kVersion = 45, kFirstDate = 0x21;

[[noreturn]] void damaged() { throw std::runtime_error("is damaged or cut short"); }

std::string_view slice(std::string_view bytes, size_t at, size_t count) {
  if (at > bytes.size() || count > bytes.size() - at) damaged();
  return bytes.substr(at, count);
}

uint32_t checksum(std::string_view bytes) {
  static const auto table = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t byte = 0; byte < 256; ++byte) {
      table[byte] = byte;
      for (int bit = 0; bit < 8; ++bit) table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
    }
    return table;
  }();
  uint32_t crc = ~0u;
  for (const uint8_t byte : bytes) crc = crc >> 8 ^ table[(crc ^ byte) & 255];
  return ~crc;
}

#ifdef WITH_ZLIB
std::string decompress(std::string_view packed, size_t size) {
  // Deflate shrinks nothing by more than 1032 to 1.
  if (size / 1032 > packed.size()) damaged();
  std::string bytes(size, 0);
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  int status = inflateInit2(&stream, -MAX_WBITS);
  while (status == Z_OK) {
    stream.avail_in = std::min<size_t>(packed.size() - stream.total_in, 1 << 30);
    stream.avail_out = std::min<size_t>(size - stream.total_out, 1 << 30);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  if (status != Z_STREAM_END) damaged();
  return bytes;
}
#else
std::string decompress(std::string_view, size_t) {
  throw std::runtime_error("is compressed, and this driver was built without zlib");
}
#endif

// Appends each value in so many bytes.
void put(std::string& out, std::initializer_list<std::pair<uint64_t, int>> fields) {
  for (const auto& [value, count] : fields) {
    for (int at = 0; at < count; ++at) out.push_back(char(value >> 8 * at));
  }
}

}  // namespace

uint64_t little_endian(std::string_view bytes, size_t at, size_t count) {
  const std::string_view digits = slice(bytes, at, count);
  uint64_t value = 0;
  while (count-- > 0) value = value << 8 | uint8_t(digits[count]);
  return value;
}

std::vector<Member> unzip(std::string_view archive) {
  const auto number = [&](size_t at, size_t count) { return little_endian(archive, at, count); };
  if (archive.substr(0, 2) != "PK") throw std::runtime_error("is not an .npz file");
  const size_t end = archive.rfind("PK\5\6");
  uint64_t count = number(end == archive.npos ? archive.size() : end + 10, 2), entry = number(end + 16, 4);
  if (end >= 20 && number(end - 20, 4) == kEnd64Locator) {
    count = number(number(end - 12, 8) + 32, 8);
    entry = number(number(end - 12, 8) + 48, 8);
  }
  std::vector<Member> members;
  while (count-- > 0) {
    if (number(entry, 4) != kCentralHeader) damaged();
    const size_t extras = entry + 46 + number(entry + 28, 2), comment = extras + number(entry + 30, 2);
    uint64_t size = number(entry + 24, 4), packed_size = number(entry + 20, 4), header = number(entry + 42, 4);
    for (size_t extra = extras; extra < comment; extra += 4 + number(extra + 2, 2)) {
      size_t next = extra + 4;
      for (uint64_t* wide : {&size, &packed_size, &header}) {
        if (number(extra, 2) != 1 || *wide != kElsewhere) continue;
        *wide = number(next, 8);
        next += 8;
      }
    }
    const auto packed = slice(archive, header + 30 + number(header + 26, 2) + number(header + 28, 2), packed_size);
    std::string bytes = number(entry + 10, 2) == 0 ? std::string(packed) : decompress(packed, size);
    if (checksum(bytes) != number(entry + 16, 4)) damaged();
    members.push_back({std::string(slice(archive, entry + 46, number(entry + 28, 2))), std::move(bytes)});
    entry = comment + number(entry + 32, 2);
  }
  return members;
}

// Always Zip64, so that there is one path for all sizes.
std::string zip(const std::vector<Member>& members) {
  std::string out, directory;
  for (const auto& [name, bytes] : members) {
    std::string common;
    put(common, {{kVersion, 2}, {0, 6}, {kFirstDate, 2}, {checksum(bytes), 4}, {kElsewhere, 4}, {kElsewhere, 4}});
    put(common, {{name.size(), 2}});
    put(directory, {{kCentralHeader, 4}, {kVersion, 2}});
    put(directory.append(common), {{28, 2}, {0, 6}, {0, 4}, {kElsewhere, 4}});
    put(directory.append(name), {{1, 2}, {24, 2}, {bytes.size(), 8}, {bytes.size(), 8}, {out.size(), 8}});
    put(out, {{kLocalHeader, 4}});
    put(out.append(common), {{20, 2}});
    put(out.append(name), {{1, 2}, {16, 2}, {bytes.size(), 8}, {bytes.size(), 8}});
    out += bytes;
  }
  const uint64_t start = out.size(), size = directory.size(), count = members.size();
  out += directory;
  if (count > 0) {
    put(out, {{kEnd64, 4}, {44, 8}, {kVersion, 2}, {kVersion, 2}, {0, 8}, {count, 8}, {count, 8}, {size, 8}, {start, 8}});
    put(out, {{kEnd64Locator, 4}, {0, 4}, {start + size, 8}, {1, 4}});
  }
  const uint64_t few = std::min<uint64_t>(count, 0xffff), near = std::min<uint64_t>(start, kElsewhere);
  put(out, {{kEnd, 4}, {0, 4}, {few, 2}, {few, 2}, {size, 4}, {near, 4}, {0, 2}});
  return out;
}

}  // namespace driver
