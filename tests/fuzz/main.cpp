// The libFuzzer entry. FUZZ_TARGET names the parser.
#include <cstdint>
#include <cstdlib>

#include "model/error.hpp"
#include "parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  static const char* const name = std::getenv("FUZZ_TARGET");
  static const auto& parse = toporank::parsers().at(name ? name : "");
  try {
    parse({data, data + size});
  } catch (const toporank::Error& error) {
    const bool one_line = std::string_view(error.what()).find('\n') == std::string_view::npos;
    if (error.fault() == toporank::Fault::internal || !one_line) std::abort();
  }
  return 0;
}
