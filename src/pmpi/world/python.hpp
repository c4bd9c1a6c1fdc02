#pragma once

#include <string>
#include <vector>

/// The Python interpreter of this process. Where there is none, these do nothing.
namespace toporank::python {

/// The source files of the modules that have been imported, and of the script.
std::vector<std::string> source_files();

/// Python has copied the environment as it started, so setenv() does not reach os.environ.
void update_variable(const char* name, int value);

}  // namespace toporank::python
