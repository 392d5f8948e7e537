#pragma once

#include "tests/support/sandbox.h"

#include <cstdio>

namespace bd::test {

// Returns false on failure.
using Work = std::function<bool()>;

double millisecondsSince(Deadline start);
double median(std::vector<double> values);
// Returns each workload's median time in milliseconds. Runs are interleaved, so that load variation affects
// all equally.
std::vector<double> measureInterleaved(int rounds, const std::vector<Work>& workloads);
// Returns a workload that runs `command` on the lab, through a shared or a new connection.
Work makeSshCommandWorkload(const Sandbox& sandbox, const QString& config, const QString& command,
                            bool shared);
// Prints the header of a Markdown table.
void printHeader(const char* header);
void printFigure(const char* metric, double value, const char* unit, const char* target);
// Returns the mpirun command line that a local pool uses.
QStringList buildLocalMpirunCommand(int ranks);
void require(bool condition, const char* description);

void benchConnection();
void benchHistory();
void benchLaunch();
void benchWindow();
void benchTable();
void benchParsers();
void benchParfor();
void benchPools();
void benchPoolCosts();
void benchQueues();

} // namespace bd::test
