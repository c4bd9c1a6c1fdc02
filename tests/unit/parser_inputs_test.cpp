#include <filesystem>
#include <fstream>
#include <sstream>

#include "../fuzz/parsers.hpp"
#include "support.hpp"

namespace toporank {
namespace {

/// The fuzzer's seeds are called valid*, and must be read. The rest are inputs that once broke a
/// parser, and must be refused in one line.
TEST(ParserInputs, AreReadOrRefusedCleanly) {
  for (const auto& parser : parsers()) {
    for (const auto& file : std::filesystem::directory_iterator(FUZZ_INPUTS "/" + parser.first)) {
      std::ostringstream text;
      text << std::ifstream(file.path(), std::ios::binary).rdbuf();
      const std::string error = error_of([&] { parser.second(text.str()); });
      EXPECT_EQ(error == "no error", file.path().filename().string().starts_with("valid"))
          << file << error;
      EXPECT_EQ(error.find('\n'), std::string::npos) << file;
    }
  }
}

}  // namespace
}  // namespace toporank
