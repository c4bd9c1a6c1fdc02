#include "hardware/node_hardware.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <set>

#include "hardware/hwloc_library.hpp"
#include "hardware/hwloc_xml.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

/// Whether a PCI function is a GPU that ranks compute on. A BMC's display is a VGA device of
/// another vendor. Intel's integrated displays are on its root bus. AMD's are not, and are known
/// by the security processor that is another function of the same device.
bool is_gpu(hwloc_obj_t device) {
  constexpr int nvidia = 0x10de, amd = 0x1002, intel = 0x8086;
  constexpr int vga = 0x0300, three_d = 0x0302, other_display = 0x0380, accelerator = 0x1200;
  constexpr int encryption = 0x1080;
  const auto& pci = device->attr->pcidev;
  if (pci.vendor_id != nvidia && pci.vendor_id != amd && pci.vendor_id != intel) return false;
  if (pci.vendor_id == intel && pci.bus == 0) return false;
  if (pci.class_id == three_d || pci.class_id == other_display) return true;
  if (pci.vendor_id == intel) return false;  // Its accelerators are FPGAs and NPUs.
  if (pci.class_id != vga) return pci.class_id == accelerator;
  constexpr int es1000 = 0x515e;  // The display of older servers.
  if (pci.vendor_id == amd && pci.device_id == es1000) return false;
  for (hwloc_obj_t next = device->next_cousin; next; next = next->next_cousin) {
    const auto& other = next->attr->pcidev;
    if (other.domain == pci.domain && other.bus == pci.bus && other.dev == pci.dev &&
        other.class_id == encryption) {
      return false;
    }
  }
  return true;
}

class Hwloc {
 public:
  Hwloc() {
    if (library_.hwloc_topology_init(&topology_) != 0)
      fail(Fault::internal, "hwloc could not start");
    // OS devices stay filtered out: that is what keeps hwloc from starting CUDA, NVML, OpenCL,
    // RSMI and Level Zero in the user's process. "Important" PCI devices would leave some out.
    library_.hwloc_topology_set_type_filter(topology_, HWLOC_OBJ_PCI_DEVICE,
                                            HWLOC_TYPE_FILTER_KEEP_ALL);
  }
  ~Hwloc() { library_.hwloc_topology_destroy(topology_); }
  Hwloc(const Hwloc&) = delete;
  Hwloc& operator=(const Hwloc&) = delete;

  void set_flags(unsigned long flags) const { library_.hwloc_topology_set_flags(topology_, flags); }
  bool set_synthetic(const std::string& description) const {
    return library_.hwloc_topology_set_synthetic(topology_, description.c_str()) == 0;
  }
  bool set_xml(const std::string& text) const {
    const int size = static_cast<int>(std::min<size_t>(text.size() + 1, INT_MAX));
    return library_.hwloc_topology_set_xmlbuffer(topology_, text.c_str(), size) == 0;
  }

  /// Empty if the topology does not load.
  std::vector<NodeHardware::Thread> load() const {
    std::vector<NodeHardware::Thread> threads;
    if (library_.hwloc_topology_load(topology_) != 0) return threads;
    int core = -1;
    hwloc_obj_t last_core = nullptr;
    for (hwloc_obj_t pu = first(HWLOC_OBJ_PU); pu; pu = pu->next_cousin) {
      hwloc_obj_t own_core = ancestor(pu, HWLOC_OBJ_CORE);
      if (!own_core || own_core != last_core) ++core;
      last_core = own_core;
      threads.push_back(
          {static_cast<int>(pu->os_index),
           core,
           {0, above(pu, HWLOC_OBJ_PACKAGE), numa_of(pu), above(pu, HWLOC_OBJ_L3CACHE)}});
    }
    return threads;
  }

  /// Of the loaded topology.
  int gpu_count() const {
    int count = 0;
    for (hwloc_obj_t device = first(HWLOC_OBJ_PCI_DEVICE); device; device = device->next_cousin) {
      count += is_gpu(device);
    }
    return count;
  }

 private:
  hwloc_obj_t first(hwloc_obj_type_t type) const {
    const int depth = library_.hwloc_get_type_depth(topology_, type);
    return library_.hwloc_get_obj_by_depth(topology_, depth, 0);
  }

  static hwloc_obj_t ancestor(hwloc_obj_t object, hwloc_obj_type_t type) {
    while (object && object->type != type) object = object->parent;
    return object;
  }

  static int above(hwloc_obj_t pu, hwloc_obj_type_t type) {
    hwloc_obj_t found = ancestor(pu, type);
    return found ? static_cast<int>(found->logical_index) : 0;
  }

  /// Memory hangs beside the tree, maybe several kinds at one place: that place is the domain.
  static int numa_of(hwloc_obj_t pu) {
    hwloc_obj_t place = pu;
    while (place && place->memory_arity == 0) place = place->parent;
    return place ? static_cast<int>(place->memory_first_child->logical_index) : 0;
  }

  HwlocLibrary& library_ = HwlocLibrary::get();
  std::unique_lock<std::mutex> lock_ = library_.enter();
  hwloc_topology_t topology_ = nullptr;
};

/// The product of the counts, which hwloc would otherwise try to build.
double synthetic_thread_count(std::string_view description) {
  double product = 1;
  int nesting = 0;
  std::string outside;
  for (const char c : description) {
    nesting += (c == '(' || c == '[') - (c == ')' || c == ']');
    outside += nesting == 0 && c != ')' && c != ']' ? c : ' ';
  }
  for (const std::string_view word : words(outside, " \t\r\n:")) {
    const std::string number(word);
    product *= std::max(1.0, static_cast<double>(std::strtoull(number.c_str(), nullptr, 0)));
  }
  return product;
}

}  // namespace

NodeHardware NodeHardware::of_this_host(bool whole) {
  const Hwloc hwloc;
  // Left alone, hwloc's x86 backend binds the calling thread to each CPU in turn.
  hwloc.set_flags(HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING |
                  (whole ? HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED : 0));
  auto threads = hwloc.load();
  if (threads.empty()) fail(Fault::internal, "hwloc could not read this host");
  return NodeHardware(std::move(threads), hwloc.gpu_count());
}

NodeHardware NodeHardware::from_xml(const TextFile& file) {
  const std::string text = checked_hwloc_xml(file);
  const Hwloc hwloc;
  if (hwloc.set_xml(text)) {
    if (auto threads = hwloc.load(); !threads.empty()) {
      return NodeHardware(std::move(threads), hwloc.gpu_count());
    }
  }
  // hwloc gives no reason, so look for the usual one.
  constexpr std::string_view versioned = "<topology version=\"";
  const size_t root = file.text().find("<topology");
  if (text.starts_with(versioned) && text[versioned.size()] > '2') {
    file.fail_at(file.line_at(root),
                 "this hwloc XML version is too new for hwloc 2; export it again with "
                 "'lstopo --export-xml-flags v2 FILE.xml'");
  }
  file.fail_at(file.line_at(root), "hwloc cannot load this topology; HWLOC_XML_VERBOSE=1 says why");
}

NodeHardware NodeHardware::from_synthetic(const std::string& description) {
  if (synthetic_thread_count(description) > limits::cpus_per_node) {
    fail(Fault::limit, "node {} has more CPUs than the limit of {}", excerpt(description),
         limits::cpus_per_node);
  }
  const Hwloc hwloc;
  if (hwloc.set_synthetic(description)) {
    if (auto threads = hwloc.load(); !threads.empty()) {
      return NodeHardware(std::move(threads), hwloc.gpu_count());
    }
  }
  fail(Fault::input, "node {} is neither a file nor a description such as 'pack:2 core:24 pu:2'",
       excerpt(description));
}

int NodeHardware::count(int Location::*level) const {
  std::set<int> ids;
  for (const Thread& thread : threads_) ids.insert(thread.location.*level);
  return static_cast<int>(ids.size());
}

template <class Predicate>
Binding NodeHardware::binding_of(Predicate is_bound) const {
  Binding binding;
  for (const Thread& thread : threads_) {
    if (!is_bound(thread)) continue;
    if (binding.cpus.empty()) binding.location = thread.location;
    for (const LevelTraits& level : located_levels) {
      if (binding.location.*level.id != thread.location.*level.id)
        binding.location.*level.id = Location::unknown;
    }
    binding.cpus.push_back(thread.cpu);
    if (binding.cores.empty() || binding.cores.back() != thread.core)
      binding.cores.push_back(thread.core);
  }
  std::sort(binding.cpus.begin(), binding.cpus.end());
  return binding;
}

Binding NodeHardware::binding_on(const std::vector<int>& cpus) const {
  Binding binding = binding_of([&](const Thread& thread) {
    return std::binary_search(cpus.begin(), cpus.end(), thread.cpu);
  });
  if (!binding.cpus.empty() && binding.cpus.size() < threads_.size()) return binding;
  return {binding_of([](const Thread&) { return true; }).location, {}, {}};
}

std::vector<Binding> NodeHardware::bindings(int ranks, int cores_per_rank) const {
  const std::int64_t cores = core_count();
  if (ranks > limits::cpus_per_node) {
    fail(Fault::limit, "{} ranks on one node are more than the limit of {}", ranks,
         limits::cpus_per_node);
  }
  if (cores_per_rank > 1 && std::int64_t{ranks} * cores_per_rank > cores) {
    fail(Fault::usage, "{} ranks of {} cores do not fit a node of {} cores", ranks, cores_per_rank,
         cores);
  }
  const std::int64_t width =
      cores_per_rank > 0 ? cores_per_rank : std::max<std::int64_t>(1, cores / ranks);
  std::vector<Binding> result;
  for (int rank = 0; rank < ranks; ++rank) {
    const std::int64_t first = rank * cores / ranks;
    result.push_back(binding_of(
        [&](const Thread& thread) { return thread.core >= first && thread.core < first + width; }));
  }
  return result;
}

}  // namespace toporank
