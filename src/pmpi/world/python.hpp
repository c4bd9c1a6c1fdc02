#pragma once

#include <string>
#include <vector>

/// The Python interpreter of this process. Where there is none, these do nothing.
namespace toporank::python {

/// The source files of the modules that have been imported, and of the script.
std::vector<std::string> source_files();

/// The strings about ranks that are in memory now, in quotes. They include those of code that has
/// no file, and those that were read from one.
std::string live_strings();

/// Python has copied the environment as it started, so setenv() does not reach os.environ.
void update_variable(const char* name, int value);

}  // namespace toporank::python
