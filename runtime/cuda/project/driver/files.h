// Whole files. One is written whole or not at all, so a reader on another host never sees half of it.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>

namespace driver {

inline std::string read_file(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(fopen(path.c_str(), "rb"), fclose);
  std::string bytes;
  char chunk[1 << 16];
  for (size_t count; file && (count = fread(chunk, 1, sizeof chunk, file.get())) > 0;) bytes.append(chunk, count);
  if (!file || ferror(file.get())) throw std::runtime_error(path + ": cannot be read: " + strerror(errno));
  return bytes;
}

// A device or a pipe is simply written to.
inline void write_file(const std::string& path, const std::string& bytes) {
  struct stat existing;
  const bool special = stat(path.c_str(), &existing) == 0 && !S_ISREG(existing.st_mode);
  const std::string draft = special ? path : path + ".draft" + std::to_string(getpid());
  FILE* file = fopen(draft.c_str(), "wb");
  const bool written = file && fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (file && fclose(file) == 0 && written && (special || rename(draft.c_str(), path.c_str()) == 0)) return;
  const std::string cause = strerror(errno);
  if (!special) unlink(draft.c_str());
  throw std::runtime_error(path + ": cannot be written: " + cause);
}

}  // namespace driver
