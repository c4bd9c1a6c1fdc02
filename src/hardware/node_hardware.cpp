#include "hardware/node_hardware.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <numeric>
#include <set>

#include "hardware/hwloc_library.hpp"
#include "hardware/hwloc_xml.hpp"
#include "model/limits.hpp"
#include "model/text.hpp"

namespace toporank {
namespace {

constexpr int nvidia = 0x10de, amd = 0x1002, intel = 0x8086;

/// Whether a PCI function is a GPU that ranks compute on. A BMC's display is a VGA device of
/// another vendor. Intel's integrated displays are on its root bus. AMD's are not, and are known
/// by the security processor that is another function of the same device.
bool is_gpu(hwloc_obj_t device) {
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

/// Ethernet counts only from those who make it for MPI; the rest is for management.
bool is_fast_card(hwloc_obj_t device) {
  constexpr int ethernet = 0x0200, infiniband = 0x0207, fabric = 0x0208, older_infiniband = 0x0c06;
  constexpr int cray = 0x17db, mellanox = 0x15b3, amazon = 0x1d0f, first_efa = 0xefa0;
  const auto& pci = device->attr->pcidev;
  if (pci.class_id != ethernet)
    return pci.class_id == infiniband || pci.class_id == fabric || pci.class_id == older_infiniband;
  return pci.vendor_id == cray || pci.vendor_id == mellanox ||
         (pci.vendor_id == amazon && (pci.device_id & ~0xf) == first_efa);
}

/// The MI250 and MI250X have two dies, which follow each other in PCI order.
int dies_per_package(hwloc_obj_t gpu) {
  const auto& pci = gpu->attr->pcidev;
  return pci.vendor_id == amd && (pci.device_id == 0x7408 || pci.device_id == 0x740c) ? 2 : 1;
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

  /// With no threads if the topology does not load.
  NodeHardware::Parts load() const {
    NodeHardware::Parts parts;
    if (library_.hwloc_topology_load(topology_) != 0) return parts;
    hwloc_obj_t root = first(HWLOC_OBJ_MACHINE);
    for (const hwloc_info_s& info : std::span(root->infos, root->infos_count)) {
      if (std::string_view(info.name) == "HostName") parts.host = info.value;
    }
    const hwloc_const_cpuset_t allowed = library_.hwloc_topology_get_allowed_cpuset(topology_);
    int core = -1;
    hwloc_obj_t last_core = nullptr;
    for (hwloc_obj_t pu = first(HWLOC_OBJ_PU); pu; pu = pu->next_cousin) {
      hwloc_obj_t own_core = ancestor(pu, HWLOC_OBJ_CORE);
      if (!own_core || own_core != last_core) ++core;
      last_core = own_core;
      parts.threads.push_back(
          {static_cast<int>(pu->os_index),
           core,
           {0, above(pu, HWLOC_OBJ_PACKAGE), numa_of(pu), above(pu, HWLOC_OBJ_L3CACHE)},
           library_.hwloc_bitmap_isset(allowed, pu->os_index) != 0});
    }
    add_devices(parts);
    return parts;
  }

 private:
  void add_devices(NodeHardware::Parts& parts) const {
    std::map<std::string, hwloc_obj_t> gpus;
    std::map<std::string, hwloc_obj_t> cards;
    for (hwloc_obj_t device = first(HWLOC_OBJ_PCI_DEVICE); device; device = device->next_cousin) {
      const auto& pci = device->attr->pcidev;
      const std::string address = fmt::format("{:04x}:{:02x}:{:02x}", pci.domain, pci.bus, pci.dev);
      if (is_gpu(device)) gpus.emplace(fmt::format("{}.{}", address, pci.func), device);
      if (is_fast_card(device)) cards.emplace(address, device);
    }
    for (const auto& [address, gpu] : gpus) {
      const int package = static_cast<int>(parts.gpus.size()) / dies_per_package(gpu);
      parts.gpus.push_back({address, cores_near(gpu, parts.threads), package});
      const int vendor = gpu->attr->pcidev.vendor_id;
      if (vendor != nvidia) parts.gpu_vendor = vendor == amd ? GpuVendor::amd : GpuVendor::intel;
    }
    for (const auto& [address, card] : cards)
      parts.cards.push_back({address, cores_near(card, parts.threads)});
  }

  std::vector<int> cores_near(hwloc_obj_t device,
                              const std::vector<NodeHardware::Thread>& threads) const {
    std::vector<int> cores;
    for (hwloc_obj_t place = device; place && cores.empty(); place = place->parent) {
      for (const NodeHardware::Thread& thread : threads) {
        if (place->cpuset && library_.hwloc_bitmap_isset(place->cpuset, thread.cpu) &&
            (cores.empty() || cores.back() != thread.core))
          cores.push_back(thread.core);
      }
    }
    return cores;
  }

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
  Parts parts = hwloc.load();
  if (parts.threads.empty()) fail(Fault::internal, "hwloc could not read this host");
  return NodeHardware(std::move(parts));
}

NodeHardware NodeHardware::from_xml(const TextFile& file) {
  const std::string text = checked_hwloc_xml(file);
  const Hwloc hwloc;
  if (hwloc.set_xml(text)) {
    if (Parts parts = hwloc.load(); !parts.threads.empty()) return NodeHardware(std::move(parts));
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
    if (Parts parts = hwloc.load(); !parts.threads.empty()) return NodeHardware(std::move(parts));
  }
  fail(Fault::input, "node {} is neither a file nor a description such as 'pack:2 core:24 pu:2'",
       excerpt(description));
}

int NodeHardware::count(int Location::*level) const {
  std::set<int> ids;
  for (const Thread& thread : parts_.threads) ids.insert(thread.location.*level);
  return static_cast<int>(ids.size());
}

template <class Predicate>
Binding NodeHardware::binding_of(Predicate is_bound) const {
  Binding binding;
  for (const Thread& thread : parts_.threads) {
    if (!is_bound(thread)) continue;
    if (binding.cpus.empty()) binding.location = thread.location;
    for (const LevelTraits& level : cpu_levels) {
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
  if (!binding.cpus.empty() && binding.cpus.size() < parts_.threads.size()) return binding;
  return {binding_of([](const Thread&) { return true; }).location, {}, {}};
}

Binding NodeHardware::binding_on_cores(const std::vector<int>& cores) const {
  return binding_of([&](const Thread& thread) {
    return std::binary_search(cores.begin(), cores.end(), thread.core);
  });
}

std::vector<int> NodeHardware::reserved_cores() const {
  std::vector<int> reserved(core_count());
  std::iota(reserved.begin(), reserved.end(), 0);
  for (const Thread& thread : parts_.threads) {
    if (thread.is_allowed) reserved[thread.core] = -1;
  }
  std::erase(reserved, -1);
  return reserved;
}

void NodeHardware::assume_gpus(int count) {
  for (int gpu = 0; gpu < count; ++gpu) {
    const int first = gpu * core_count() / count;
    std::vector<int> cores(std::max(1, (gpu + 1) * core_count() / count - first));
    std::iota(cores.begin(), cores.end(), first);
    parts_.gpus.push_back({"", std::move(cores), gpu});
  }
}

}  // namespace toporank
