/* Python imports `sitecustomize` after it has copied the environment, and before the script. A
 * built-in module of that name sets the tripwires again, and then makes way for the real one. */
#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

#include "io/job_protocol.h"
#include "pmpi/loader/environment.h"
#include "pmpi/loader/tripwires.h"

#define SPELT(...) #__VA_ARGS__
#define EXPANDED(...) SPELT(__VA_ARGS__)
#define WATCHED EXPANDED(TOPORANK_RANK_VARIABLES, TOPORANK_LOCAL_RANK_VARIABLES)

/* A read trips the wire by putting the same value in the variable's place. */
static const char watch_copy[] =
    "import os\n"
    "unread = set(map(os.fsencode, [" WATCHED
    "]))\n"
    "class Environment(dict):\n"
    "    def __getitem__(self, name):\n"
    "        value = dict.__getitem__(self, name)\n"
    "        if name in unread:\n"
    "            unread.discard(name)\n"
    "            os.putenv(name, value)\n"
    "        return value\n"
    "os.environ._data = os.environb._data = Environment(os.environ._data)\n";

/* Python passes over this one error. */
static const char import_the_real_one[] =
    "import importlib.machinery, importlib.util, sys\n"
    "spec = importlib.machinery.PathFinder.find_spec('sitecustomize')\n"
    "if spec:\n"
    "    sys.modules[spec.name] = importlib.util.module_from_spec(spec)\n"
    "    spec.loader.exec_module(sys.modules[spec.name])\n"
    "raise ModuleNotFoundError('No module named sitecustomize', name='sitecustomize')\n";

/* Null after an exception. */
static void* run(const char* code) {
  enum { py_file_input = 257 };
  void* (*new_dict)(void) = dlsym(RTLD_DEFAULT, "PyDict_New");
  void* (*run_string)(const char*, int, void*, void*) = dlsym(RTLD_DEFAULT, "PyRun_String");
  void* names = new_dict();
  return run_string(code, py_file_input, names, names);
}

static void* customise_site(void) {
  static int imports;
  if (++imports == 1) {
    if (!run(watch_copy)) return NULL;
    set_tripwires();
  }
  return run(import_the_real_one);
}

/* A program that embeds Python may have read its rank already, so its copy counts as a read. */
void watch_pythons_copy(void) {
  if (!starts_with(program_invocation_short_name, "python")) return;
  int (*add_module)(const char*, void* (*)(void)) = dlsym(RTLD_DEFAULT, "PyImport_AppendInittab");
  const int is_recent = dlsym(RTLD_DEFAULT, "Py_BytesMain") != NULL; /* From 3.8 on. */
  if (add_module && is_recent) add_module("sitecustomize", customise_site);
  dlerror();
}
