#pragma once

#include <clocale>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

namespace toporank {

/// Shared C libraries in a link-map namespace of their own. They and the program's libraries cannot
/// be taken for each other, whatever their SONAMEs and symbols.
///
/// The namespace has its own C library, with its own heap, environment, locale and rand(). So no
/// memory or FILE may change hands, and its code must neither start threads nor make pthread keys,
/// which would be numbered like the program's. A process has few namespaces: make one, and keep it.
class PrivateLibrary {
 public:
  /// Loads the files in order; the first one's symbols serve the rest. A file that is not at its
  /// path, as after a prefix has moved, is sought by its name, so the caller must check what it
  /// got.
  /// conda rewrites its prefix inside binaries, so paths stay C strings: a literal that is copied
  /// to a std::string may be compiled into pieces.
  explicit PrivateLibrary(std::initializer_list<const char*> paths);

  /// A function of the last file.
  template <class Pointer>
  Pointer function(const char* name) const {
    return reinterpret_cast<Pointer>(symbol(name));
  }

  /// Each thread must call this before it calls into the libraries.
  void enter() const;

  /// Sets all that getenv() finds in there, as NAME=VALUE; at first it finds nothing. No thread may
  /// be inside meanwhile.
  void set_environment(std::vector<std::string> variables);

 private:
  struct Close {
    void operator()(void* handle) const;
  };

  void* symbol(const char* name) const;

  std::vector<std::string> variables_;
  std::vector<char*> environment_;
  std::vector<std::unique_ptr<void, Close>> handles_;
  locale_t (*uselocale_)(locale_t) = nullptr;
};

}  // namespace toporank

/// Declares a member that points to the function `name` of `library`, typed as its header has it.
// NOLINTBEGIN(bugprone-macro-parentheses): the name is being declared.
#define TOPORANK_PRIVATE_FUNCTION(library, name) \
  decltype(&::name) name = (library).function<decltype(&::name)>(#name)
// NOLINTEND(bugprone-macro-parentheses)
