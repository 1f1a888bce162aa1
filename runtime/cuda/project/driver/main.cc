// Runs the program on arrays in .npz files. It is also the example of how to call the library.

#include <getopt.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <unistd.h>

#include "launcher.h"
#include "npz.h"

namespace driver {
namespace {

constexpr const char* kUsage = R"(usage: run [--inputs IN.npz] [--outputs OUT.npz] [OPTION]...

  --inputs IN.npz    the arguments, as arg0, arg1...
  --outputs OUT.npz  write the results, as out0, out1...
  --repeat N         after the first run, time N more, and print JSON
  --timeout SECONDS  abort a wait that takes longer; 0 for no limit (default 300)
  --rendezvous DIR   under mpirun or srun, a folder that all hosts share (default .)
  --no-graphs        launch kernels one by one, without CUDA graphs
)";

struct Settings {
  std::string inputs, outputs, rendezvous = ".";
  int repeat = 0;
  double timeout = 300;
  bool without_graphs = false;
};

[[noreturn]] void misuse(const std::string& cause) {
  fprintf(stderr, "%s%s", cause.c_str(), kUsage);
  exit(2);
}

double number(const char* option, const char* text) {
  char* end;
  const double value = strtod(text, &end);
  if (end == text || *end != 0 || !(value >= 0 && value < 1e9)) {
    misuse(std::string("error: ") + option + " takes a number from 0 up\n");
  }
  return value;
}

Settings parse(int argc, char** argv) {
  const option options[] = {{"inputs", 1, nullptr, 'i'},     {"outputs", 1, nullptr, 'o'},   {"repeat", 1, nullptr, 'n'},
                            {"timeout", 1, nullptr, 't'},    {"rendezvous", 1, nullptr, 'r'}, {"no-graphs", 0, nullptr, 'g'},
                            {"help", 0, nullptr, 'h'},       {}};
  Settings settings;
  for (int found; (found = getopt_long(argc, argv, "h", options, nullptr)) != -1;) {
    switch (found) {
      case 'i': settings.inputs = optarg; break;
      case 'o': settings.outputs = optarg; break;
      case 'n': settings.repeat = int(number("--repeat", optarg)); break;
      case 't': settings.timeout = number("--timeout", optarg); break;
      case 'r': settings.rendezvous = optarg; break;
      case 'g': settings.without_graphs = true; break;
      case 'h': fputs(kUsage, stdout), exit(0);
      default: misuse("");
    }
  }
  if (optind < argc) misuse(std::string("error: ") + argv[optind] + " is not an option\n");
  if (settings.inputs.empty() && model_argument_port(0)) misuse("error: the program needs --inputs\n");
  return settings;
}

std::vector<int64_t> shape_of(const model_port& port) { return {port.shape, port.shape + port.dimensions}; }

std::vector<Array> read_arguments(const std::string& path) {
  std::map<std::string, Array> arrays;
  if (!path.empty()) arrays = read_npz(path);
  std::vector<Array> arguments;
  for (int index = 0; const model_port* port = model_argument_port(index); ++index) {
    const std::string name = "arg" + std::to_string(index), wanted = describe(port->dtype, shape_of(*port));
    auto found = arrays.find(name);
    if (found == arrays.end()) found = arrays.find(port->name);
    if (found == arrays.end()) found = arrays.find("arr_" + std::to_string(index));
    const std::string given = found == arrays.end() ? "missing" : describe(found->second.dtype, found->second.shape);
    if (given != wanted) throw std::runtime_error(path + ": " + name + " is " + given + "\n  help: it should be " + wanted);
    arguments.push_back(std::move(found->second));
  }
  return arguments;
}

// The first failure ends the process, whose other ranks could otherwise only wait for their time-out.
[[noreturn]] void die(const char* message, const Job* job) {
  static std::mutex first;
  first.lock();
  fprintf(stderr, "error: %s\n", message);
  if (job) job->withdraw_id();
  _exit(1);
}

void run_rank(const Settings& settings, const Job& job, const model_options& options,
              const std::vector<Array>& arguments) try {
  const auto check = [](int status) {
    if (status != 0) throw std::runtime_error(model_error());
  };
  model* self;
  check(model_create(&options, &self));
  if (options.rank == 0) job.withdraw_id();
  for (size_t index = 0; index < arguments.size(); ++index) {
    check(model_upload(self, int(index), arguments[index].bytes.data()));
  }
  check(model_launch(self));
  check(model_wait(self));

  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < settings.repeat; ++run) {
    check(model_launch(self));
    check(model_wait(self));
  }
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;

  std::vector<std::pair<std::string, Array>> results;
  for (int index = 0; const model_port* port = model_result_port(index); ++index) {
    Array array{port->dtype, shape_of(*port), {}};
    size_t bytes = port->element_bytes;
    for (const int64_t size : array.shape) bytes *= size;
    if (options.rank == 0) array.bytes.resize(bytes);
    check(model_download(self, index, array.bytes.data()));
    results.emplace_back("out" + std::to_string(index), std::move(array));
  }
  model_destroy(self);
  if (options.rank != 0) return;
  if (!settings.outputs.empty()) write_npz(settings.outputs, results);
  if (settings.repeat > 0) {
    printf("{\"runs\": %d, \"mean_us\": %.3f}\n", settings.repeat, elapsed.count() / settings.repeat);
  }
} catch (const std::exception& error) {
  die(error.what(), &job);
}

void run(const Settings& settings) {
  const std::vector<Array> arguments = read_arguments(settings.inputs);
  const Job job(model_ranks(), settings.rendezvous);
  const model_id id = job.share_id(settings.timeout);
  std::vector<std::thread> threads;
  for (int rank = job.first_rank(); rank < job.first_rank() + job.ranks_here(); ++rank) {
    const model_options options{rank, job.device_of(rank), id, settings.timeout, settings.without_graphs};
    threads.emplace_back([&, options] { run_rank(settings, job, options, arguments); });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace driver

int main(int argc, char** argv) try {
  driver::run(driver::parse(argc, argv));
} catch (const std::exception& error) {
  driver::die(error.what(), nullptr);
}
