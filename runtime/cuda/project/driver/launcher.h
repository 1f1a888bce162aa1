// Finds this process's place in a job, from the variables that mpirun or srun set. It links no MPI.
//
// The ranks are divided evenly among the processes, and each gets a thread and a GPU. Process 0 hands NCCL's id to
// the others in a file, in a folder that all hosts share.
#pragma once

#include <string>

#include "../model.h"

namespace driver {

class Job {
 public:
  // Throws if the ranks cannot be divided among the job's processes and this host's GPUs.
  Job(int ranks, const std::string& shared_folder);

  int first_rank() const { return process_ * ranks_here_; }
  int ranks_here() const { return ranks_here_; }
  int device_of(int rank) const { return first_device_ + rank - first_rank(); }

  // Makes the id, or waits for it; 0 seconds is no limit.
  model_id share_id(double timeout_seconds) const;
  // For when all ranks have met, or never will.
  void withdraw_id() const;

 private:
  int process_ = 0, processes_ = 1, ranks_here_ = 0, first_device_ = 0;
  std::string id_file_;
};

}  // namespace driver
