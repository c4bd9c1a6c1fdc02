#include "pmpi/world/python.hpp"

#include <dlfcn.h>

#include "model/error.hpp"
#include "model/text.hpp"

namespace toporank::python {
namespace {

/// Calls a function of Python's C API, whose signatures are the same in all of Python 3.
template <class Result, class... Args>
Result call(const char* name, Args... args) {
  void* function = dlsym(RTLD_DEFAULT, name);
  if (!function) fail(Fault::internal, "this Python lacks {}", name);
  return reinterpret_cast<Result (*)(Args...)>(function)(args...);
}

bool is_running() {
  const bool is_here = dlsym(RTLD_DEFAULT, "Py_IsInitialized") != nullptr;
  dlerror();
  return is_here && call<int>("Py_IsInitialized") != 0;
}

/// Evaluates an expression of type bytes, which may use os and sys, in a namespace of its own.
std::string evaluate(const std::string& expression) {
  constexpr int py_eval_input = 258;
  const std::string code =
      fmt::format("(lambda os, sys: {})(__import__('os'), __import__('sys'))", expression);
  const int lock = call<int>("PyGILState_Ensure");
  void* names = call<void*>("PyDict_New");
  call<int>("PyDict_SetItemString", names, "__builtins__", call<void*>("PyEval_GetBuiltins"));
  void* compiled = call<void*>("Py_CompileString", code.c_str(), "<toporank>", py_eval_input);
  void* bytes = compiled ? call<void*>("PyEval_EvalCode", compiled, names, names) : nullptr;
  char* data = nullptr;
  std::ptrdiff_t size = 0;
  const bool worked = bytes && call<int>("PyBytes_AsStringAndSize", bytes, &data, &size) == 0;
  std::string text = worked ? std::string(data, size) : "";
  call<void>("PyErr_Clear");
  call<void>("Py_DecRef", bytes);
  call<void>("Py_DecRef", compiled);
  call<void>("Py_DecRef", names);
  call<void>("PyGILState_Release", lock);
  if (!worked) fail(Fault::internal, "Python could not be asked for its modules or variables");
  return text;
}

}  // namespace

std::vector<std::string> source_files() {
  if (!is_running()) return {};
  // A module that loads lazily would do so at any ordinary access to an attribute.
  const std::string listed = evaluate(
      "b'\\0'.join(os.fsencode(path) for path in"
      " [object.__getattribute__(module, '__dict__').get('__file__')"
      "  for name, module in list(sys.modules.items())"
      "  if issubclass(type(module), type(sys)) and name.partition('.')[0] != 'mpi4py']"
      " + getattr(sys, 'argv', [])"
      " if isinstance(path, str) and os.path.isfile(path) and"
      " (path.endswith(('.py', '.pyc')) or [path] == getattr(sys, 'argv', [])[:1]))");
  const auto paths = words(listed, std::string_view("\0", 1));
  return {paths.begin(), paths.end()};
}

void update_variable(const char* name, int value) {
  if (is_running()) evaluate(fmt::format("os.environ.update({}='{}') or b''", name, value));
}

}  // namespace toporank::python
