// Runs the program on arrays in .npz files. It is also the example of how to call the library.

#include <getopt.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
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

// The project's defaults.npz, if it has one. It holds argument N as `arr_N`, or as `fixed_N` if no other value will do.
std::map<std::string, Array> read_defaults() {
  namespace fs = std::filesystem;
  fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  while (folder.has_relative_path() && !fs::exists(folder / "model.h")) folder = folder.parent_path();
  return fs::exists(folder / "defaults.npz") ? read_npz(folder / "defaults.npz") : std::map<std::string, Array>();
}

std::vector<Array> read_arguments(const std::string& path) {
  std::map<std::string, Array> arrays, defaults = read_defaults();
  if (!path.empty()) arrays = read_npz(path);
  // An argument's own name may be another's position. Own names go first unless positions explain more of the arrays.
  size_t by_name = 0, by_position = 0;
  for (int index = 0; const model_port* port = model_argument_port(index); ++index) {
    by_name += arrays.count(port->name);
    by_position += arrays.count("arg" + std::to_string(index));
  }
  std::vector<Array> arguments;
  for (int index = 0; const model_port* port = model_argument_port(index); ++index) {
    const std::string number = std::to_string(index), name = "arg" + number;
    const std::string wanted = describe(port->dtype, shape_of(*port));
    std::string names[] = {port->name, name, "arr_" + number};
    if (by_position > by_name) std::swap(names[0], names[1]);
    decltype(arrays)::node_type found;
    for (const std::string& each : names) {
      if (!found) found = arrays.extract(each);
    }
    for (const char* kind : {"arr_", "fixed_"}) {
      if (!found) found = defaults.extract(kind + number);
    }
    const auto fixed = defaults.find("fixed_" + number);
    const std::string given = found ? describe(found.mapped().dtype, found.mapped().shape) : "missing";
    if (given != wanted) {
      const std::string own = name == port->name ? "" : std::string(" or ") + port->name;
      const char* weights = found ? "" : "; `waferc compile --weights-from FILE` keeps weights in the project";
      throw std::runtime_error(path + ": " + name + own + " is " + given + "\n  help: it should be " + wanted + weights);
    }
    if (fixed != defaults.end() && found.mapped().bytes != fixed->second.bytes) {
      throw std::runtime_error(path + ": " + name + " decides a shape, so it cannot differ from its default\n  help: leave it out");
    }
    arguments.push_back(std::move(found.mapped()));
  }
  return arguments;
}

// Results are written as out0, out1... in order or, if those are their own names in another order, under their own.
std::vector<std::string> result_labels() {
  std::vector<std::string> own, positions;
  for (int index = 0; const model_port* port = model_result_port(index); ++index) {
    own.push_back(port->name);
    positions.push_back("out" + std::to_string(index));
  }
  return std::is_permutation(own.begin(), own.end(), positions.begin()) ? own : positions;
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
  const auto run_on_inputs = [&] {
    for (size_t index = 0; index < arguments.size(); ++index) {
      check(model_upload(self, int(index), arguments[index].bytes.data()));
    }
    check(model_launch(self));
    check(model_wait(self));
  };
  run_on_inputs();

  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < settings.repeat; ++run) {
    check(model_launch(self));
    check(model_wait(self));
  }
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
  // The timed runs have updated the donated arguments. The results are those of the inputs, by the graphs that were timed.
  if (settings.repeat > 0) run_on_inputs();

  const std::vector<std::string> labels = result_labels();
  std::vector<std::pair<std::string, Array>> results;
  for (int index = 0; const model_port* port = model_result_port(index); ++index) {
    Array array{port->dtype, shape_of(*port), {}};
    size_t bytes = port->element_bytes;
    for (const int64_t size : array.shape) bytes *= size;
    if (options.rank == 0) array.bytes.resize(bytes);
    check(model_download(self, index, array.bytes.data()));
    results.emplace_back(labels[index], std::move(array));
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
