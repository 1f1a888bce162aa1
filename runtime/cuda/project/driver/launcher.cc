#include "launcher.h"

#include <cuda_runtime.h>

#include <chrono>
#include <thread>

#include "files.h"

namespace driver {
namespace {

// The names of a launcher's variables.
struct Launcher {
  // Only this launcher sets `marker`.
  const char *marker, *process, *processes, *local_process;
  // Together they tell this job from every other.
  const char* job[3];
};

// mpirun comes first, since it may run inside a Slurm job. A batch script is no step, and has no count of a step's tasks.
constexpr Launcher kLaunchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports", "OMPI_MCA_ess_base_jobid"}},
    // Hydra, of MPICH, Intel MPI and MVAPICH. It names no job of its own.
    {"MPI_LOCALRANKID", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"}},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID",
     {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"}},
};

int number_in(const char* variable, int least, int most) {
  const char* text = getenv(variable);
  char* end = nullptr;
  const long number = text ? strtol(text, &end, 10) : 0;
  if (text && end != text && *end == 0 && number >= least && number <= most) return int(number);
  throw std::runtime_error(std::string(variable) + " should be a number from " + std::to_string(least) + " to " +
                           std::to_string(most) + "\n  help: start the driver by itself, or with mpirun or srun");
}

}  // namespace

Job::Job(int ranks, const std::string& shared_folder) {
  int local_process = 0;
  for (const Launcher& launcher : kLaunchers) {
    if (!getenv(launcher.marker)) continue;
    processes_ = number_in(launcher.processes, 1, 1 << 20);
    process_ = number_in(launcher.process, 0, processes_ - 1);
    local_process = number_in(launcher.local_process, 0, processes_ - 1);
    std::string job;
    for (const char* variable : launcher.job) job.append(getenv(variable) ? getenv(variable) : "").push_back('\n');
    // Hashed, because one of Open MPI's variables is a key that other users should not see.
    id_file_ = shared_folder + "/.nccl-id-" + std::to_string(std::hash<std::string>()(job));
    break;
  }
  for (const char* variable : {"PMI_RANK", "PMIX_RANK"}) {
    if (!id_file_.empty() || !getenv(variable)) continue;
    throw std::runtime_error(std::string(variable) + " is set by an unknown launcher, so each process would run every rank" +
                             "\n  help: use srun, or the mpirun of Open MPI or MPICH; or set PMI_RANK, PMI_SIZE and MPI_LOCALRANKID");
  }
  const auto text = [](int number) { return std::to_string(number); };
  if (ranks % processes_ != 0) {
    throw std::runtime_error(text(processes_) + " processes cannot share the program's " + text(ranks) +
                             " ranks evenly\n  help: start a number of processes that divides " + text(ranks));
  }
  ranks_here_ = ranks / processes_;

  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices)) {
    throw std::runtime_error(std::string("no GPU can be used: ") + cudaGetErrorString(status) +
                             "\n  help: check nvidia-smi; `make emulated` builds a driver that needs none");
  }
  // A launcher may show each process only its own GPUs, as srun's --gpus-per-task does. If it shows two processes the
  // same ones, NCCL refuses them as duplicates.
  first_device_ = devices == ranks_here_ && getenv("CUDA_VISIBLE_DEVICES") ? 0 : local_process * ranks_here_;
  if (first_device_ + ranks_here_ > devices) {
    throw std::runtime_error("this host needs " + text(first_device_ + ranks_here_) + " GPUs or more, and has " +
                             text(devices) + "\n  help: spread the program's " + text(ranks) +
                             " ranks over more hosts, with mpirun or srun");
  }
}

model_id Job::share_id(double timeout_seconds) const {
  model_id id;
  if (process_ == 0) {
    if (model_make_id(&id)) throw std::runtime_error(model_error());
    if (processes_ > 1) write_file(id_file_, std::string(id.bytes, sizeof id.bytes));
    return id;
  }
  const auto start = std::chrono::steady_clock::now();
  while (access(id_file_.c_str(), R_OK) != 0) {
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
    if (timeout_seconds > 0 && waited.count() > timeout_seconds) {
      throw std::runtime_error("timed out waiting for process 0 to write " + id_file_ +
                               "\n  help: give --rendezvous a folder that all hosts share");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  read_file(id_file_).copy(id.bytes, sizeof id.bytes);
  return id;
}

void Job::withdraw_id() const {
  if (process_ == 0 && processes_ > 1) unlink(id_file_.c_str());
}

}  // namespace driver
