// fill_queue COUNT: submits that many held jobs through libslurm, since a loop of sbatch would take minutes.
#include <array>
#include <filesystem>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <string>
#include <unistd.h>

// NOLINTNEXTLINE(bugprone-exception-escape): a bad count may end it.
int main(int argc, char** argv)
{
    if (argc != 2)
        return 2;
    std::string script = "#!/bin/sh\ntrue\n";
    std::string directory = std::filesystem::current_path();
    std::string variable = "PATH=/bin";
    std::array environment{variable.data()};
    slurm_init(nullptr);
    job_desc_msg_t request;
    slurm_init_job_desc_msg(&request);
    request.script = script.data();
    request.work_dir = directory.data();
    request.environment = environment.data();
    request.env_size = environment.size();
    request.user_id = ::getuid();
    request.group_id = ::getgid();
    request.priority = 0; // held
    for (int remaining = std::stoi(argv[1]); remaining > 0; --remaining) {
        std::string name = "sweep-" + std::to_string(remaining);
        request.name = name.data();
        request.time_limit = 10 + remaining % 7;
        submit_response_msg_t* response = nullptr;
        if (slurm_submit_batch_job(&request, &response) != 0) {
            slurm_perror("fill_queue");
            return 1;
        }
        slurm_free_submit_response_response_msg(response);
    }
}
