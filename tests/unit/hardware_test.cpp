#include <dlfcn.h>
#include <unistd.h>

#include <fstream>
#include <future>
#include <set>

#include "hardware/host_files.hpp"
#include "hardware/host_list.hpp"
#include "hardware/node_hardware.hpp"
#include "hardware/node_slots.hpp"
#include "hardware/own_cpus.hpp"
#include "hardware/switch_files.hpp"
#include "hardware/switches.hpp"
#include "support.hpp"

namespace toporank {
namespace {

std::string listed(const std::vector<Host>& hosts) {
  std::string text;
  for (const Host& host : hosts) text += fmt::format("{}:{} ", host.name, host.slots);
  return text;
}

/// How many tiers of switches lie between two hosts.
int tiers_between(const std::vector<int>& a, const std::vector<int>& b) {
  return static_cast<int>(a.end() - std::mismatch(a.begin(), a.end(), b.begin()).first);
}

int tiers_between(const SwitchTable& table, const char* a, const char* b) {
  return tiers_between(table.paths[table.path_of_host.at(a)],
                       table.paths[table.path_of_host.at(b)]);
}

TEST(HostList, ExpandsAsSlurmDoes) {
  EXPECT_THAT(
      expand_host_list("n[008-010,12] r[1-2]n[1-2]-ib,x"),
      ElementsAre("n008", "n009", "n010", "n12", "r1n1-ib", "r1n2-ib", "r2n1-ib", "r2n2-ib", "x"));
  EXPECT_THAT(expand_counts("2(x3),1"), ElementsAre(2, 2, 2, 1));
  EXPECT_THAT(error_of([] { expand_host_list("n[3-1]"); }), HasSubstr("ascending"));
  EXPECT_THAT(error_of([] { expand_host_list("n[1-3"); }), HasSubstr("brackets"));
  for (const char* list : {"n[0-9999999999]", "a[1-2000]b[1-2000]", "n[0-18446744073709551615]"}) {
    EXPECT_THAT(error_of([&] { expand_host_list(list); }), HasSubstr("limit"));
  }
}

TEST(HostFile, ReadsEachLaunchersSyntax) {
  const auto read = [](const char* text) { return listed(read_host_file({"f", text})); };
  EXPECT_EQ(read("# c\r\na:2 binding=user:1,0\r\n\r\nb:3\r\n"), "a:2 b:3 ");
  EXPECT_EQ(read("me@a Slots = 2 max_slots=9 // c\n/* x\ny */ b cpu=3\n"), "a:2 b:3 ");
  EXPECT_EQ(read("a\nb\na\n"), "a:2 b:1 ");
  EXPECT_EQ(read("a\nb\n"), "a:0 b:0 ");
  EXPECT_EQ(read("batch1\na\na\nb\nb"), "a:2 b:2 ");
  EXPECT_EQ(read("a 4 q@a UNDEFINED\nb 2 q@b 0,0:0,1\n"), "a:4 b:2 ");
  EXPECT_THAT(error_of([&] { read("a\nb:x\n"); }), HasSubstr("f:2: 'x' is not a count"));
  EXPECT_THAT(error_of([&] { read("a 4\n"); }), HasSubstr("f:1: '4' after the host"));
  EXPECT_THAT(error_of([&] { read("a slots=99999999999\n"); }), HasSubstr("limit"));
}

TEST(HostsOfJob, ComeFromTheSchedulersVariables) {
  const auto read = [](std::map<std::string, const char*> variables) {
    return listed(hosts_of_job([&](const char* name) { return variables[name]; }));
  };
  EXPECT_EQ(read({{"SLURM_JOB_NODELIST", "n[1-3]"}, {"SLURM_TASKS_PER_NODE", "4(x2),1"}}),
            "n1:4 n2:4 n3:1 ");
  EXPECT_EQ(read({{"LSB_MCPU_HOSTS", "batch3 1 a 42 b 42"}}), "a:42 b:42 ");
  EXPECT_EQ(read({}), "");
}

TEST(NodeHardware, PutsARankAtTheSmallestObjectThatCoversIt) {
  const auto node = NodeHardware::from_synthetic("pack:2 numa:2 l3:2 core:2 pu:2");
  const auto location = [&](const std::vector<int>& cpus) {
    const Location found = node.binding_on(cpus).location;
    return std::vector{found.socket, found.numa, found.l3};
  };
  EXPECT_THAT(location({20, 21}), ElementsAre(1, 2, 5));
  EXPECT_THAT(location({0, 4}), ElementsAre(0, 0, Location::unknown));
  EXPECT_THAT(location({0, 31}),
              ElementsAre(Location::unknown, Location::unknown, Location::unknown));
  EXPECT_TRUE(node.binding_on({999}).cpus.empty());
}

TEST(NodeHardware, SpreadsRanksAndKeepsOsAndLogicalIdsApart) {
  const auto node = NodeHardware::from_synthetic("pack:2 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)");
  EXPECT_THAT(slots_on(node, {{1, 1}})[1].cpus, ElementsAre(2, 6));
  EXPECT_THAT(slots_on(node, {{0, 0}})[1].cores, ElementsAre(2, 3));
  EXPECT_THAT(error_of([&] { slots_on(node, {{2, 2, 2}}); }), HasSubstr("not fit"));
}

TEST(NodeSlots, LieInTheSmallestObjectThatHoldsThem) {
  const auto node = NodeHardware::from_synthetic("pack:2 l3:2 core:4 pu:1");
  for (const std::vector<int>& widths :
       {std::vector{4, 4, 4}, {3, 3, 3, 3}, {1, 4, 2, 4, 1}, {0, 0, 0}}) {
    std::set<int> cores;
    const std::vector<Binding> slots = slots_on(node, {widths});
    for (size_t i = 0; i < slots.size(); ++i) {
      EXPECT_NE(widths[i] > 0 ? slots[i].location.l3 : slots[i].location.socket, Location::unknown);
      EXPECT_TRUE(widths[i] == 0 || std::ssize(slots[i].cores) == widths[i]);
      for (const int core : slots[i].cores) EXPECT_TRUE(cores.insert(core).second);
    }
  }
}

TEST(NodeSlots, ShareACoreOnlyByItsThreads) {
  const SlotNeeds six{std::vector(6, 0)};
  std::set<int> cpus;
  for (const Binding& slot : slots_on(NodeHardware::from_synthetic("core:4 pu:2"), six)) {
    for (const int cpu : slot.cpus) EXPECT_TRUE(cpus.insert(cpu).second);
  }
  EXPECT_NE(error_of([&] { slots_on(NodeHardware::from_synthetic("core:4 pu:1"), six); }),
            "no error");
}

TEST(NodeSlots, AreNextToTheirGpus) {
  auto node = NodeHardware::from_synthetic("pack:2 core:4 pu:1");
  node.assume_gpus(4);
  const std::vector<Binding> shared = slots_on(node, {std::vector(8, 1), 1});
  for (int slot = 0; slot < 8; ++slot) {
    EXPECT_THAT(shared[slot].gpus, ElementsAre(slot / 2));
    EXPECT_EQ(shared[slot].cores.front() / 2, slot / 2);
  }
  EXPECT_THAT(slots_on(node, {{0, 0}, 2})[1].gpus, ElementsAre(2, 3));
}

/// One CPU and these PCI functions, each as its address and "CLASS [VENDOR:DEVICE]".
std::string node_xml(const std::map<std::string, std::string>& functions) {
  std::string devices;
  for (const auto& [address, type] : functions) {
    devices +=
        fmt::format(R"(<object type="PCIDev" pci_busid="0000:{}" pci_type="{} [0000:0000] 00"/>)",
                    address, type);
  }
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
<object type="Machine" {0}><object type="NUMANode" {0}/><object type="PU" {0}/>{1}</object>
</topology>)",
      R"(os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1")",
      devices);
}

TEST(NodeHardware, CountsGpusButNotBuiltInDisplays) {
  const auto gpus = [](const std::map<std::string, std::string>& functions) {
    return NodeHardware::from_xml({"f", node_xml(functions)}).gpu_count();
  };
  for (const char* type : {"0302 [10de:20b0]", "0300 [10de:2230]", "0300 [1002:66a1]",
                           "0380 [1002:7408]", "1200 [1002:74a0]", "0380 [8086:0bd6]"}) {
    EXPECT_EQ(gpus({{"01:00.0", type}, {"02:00.0", type}}), 2) << type;
  }
  for (const char* type : {"0300 [1a03:2000]", "0300 [102b:0534]", "0300 [1002:515e]",
                           "0403 [10de:1aef]", "0680 [10de:1af1]", "1200 [8086:0b30]"}) {
    EXPECT_EQ(gpus({{"01:00.0", type}}), 0) << type;
  }
  EXPECT_EQ(gpus({{"00:02.0", "0380 [8086:4680]"}}), 0);
  EXPECT_EQ(gpus({{"05:00.0", "0300 [1002:164e]"}, {"05:00.2", "1080 [1022:1649]"}}), 0);
  EXPECT_EQ(NodeHardware::from_synthetic("core:2 pu:1").gpu_count(), 0);
}

TEST(NodeHardware, CountsTheGpusOfAHostGivenAsXml) {
  const std::string path = fmt::format("{}node-{}.xml", testing::TempDir(), getpid());
  std::ofstream(path) << node_xml({{"01:00.0", "0302 [10de:20b0]"}});
  setenv("HWLOC_XMLFILE", path.c_str(), 1);
  EXPECT_EQ(NodeHardware::of_this_host(true).gpu_count(), 1);
  unsetenv("HWLOC_XMLFILE");
  std::remove(path.c_str());
  EXPECT_GE(NodeHardware::of_this_host(true).thread_count(), static_cast<int>(own_cpus().size()));
}

TEST(NodeHardware, ReadsXmlWithCommentsAndCrlf) {
  std::string text;
  for (const char c : node_xml({}))
    text += c == '\n' ? "\r\n<!-- <topology> -->\r\n" : std::string{c};
  EXPECT_EQ(NodeHardware::from_xml({"f", text}).thread_count(), 1);
}

TEST(NodeHardware, UsesAnHwlocThatTheProgramCannotSeeFromAnyThread) {
  const auto threads = [] { return NodeHardware::of_this_host(true).thread_count(); };
  const int here = threads();
  EXPECT_EQ(std::async(std::launch::async, threads).get(), here);
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "hwloc_topology_init"), nullptr);
  EXPECT_EQ(dlopen("libhwloc.so.15", RTLD_NOW | RTLD_NOLOAD), nullptr);
}

TEST(NodeHardware, ExplainsWhatHwlocRefuses) {
  const auto xml = [](const char* text) {
    return error_of([&] { NodeHardware::from_xml({"f", text}); });
  };
  EXPECT_THAT(xml("<?xml version=\"1.0\"?>\n<topology version=\"3.0\">\n</topology>"),
              HasSubstr("f:2: this hwloc XML version is too new"));
  EXPECT_THAT(xml("<topology version=\"2.0\">\n<object"), HasSubstr("f:2: the file is cut short"));
  for (const char* damage :
       {R"(<object type="PU" cpuset="0x1"/>)", "<info name=\"a/>", "</object>"}) {
    EXPECT_THAT(xml(fmt::format("<topology>\n{}\n</topology>", damage).c_str()),
                HasSubstr("f:2: this tag is damaged"));
  }
  EXPECT_THAT(error_of([] { NodeHardware::from_synthetic("pack:100000 core:100000 pu:2"); }),
              HasSubstr("limit"));
}

TEST(Switches, ComeFromTopologyConf) {
  const SwitchTable table =
      read_topology_conf({"f",
                          "switchname=top Switches=mid,c # c\nSwitchName=mid\tSwitches=a,\\\n b\n"
                          "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n3\nSwitchName=c "
                          "Nodes=n4\nSwitchName=far Nodes=n5\n"});
  EXPECT_EQ(tiers_between(table, "n1", "n2"), 0);
  EXPECT_EQ(tiers_between(table, "n1", "n3"), 1);
  EXPECT_EQ(tiers_between(table, "n1", "n4"), 2);
  EXPECT_EQ(tiers_between(table, "n1", "n5"), 3);
}

TEST(Switches, ComeFromScontrolWithSeveralSpines) {
  const SwitchTable table = read_topology_conf(
      {"f",
       "$ scontrol show topology\nSwitchName=a Level=0 Nodes=n1\nSwitchName=b Level=0 Nodes=n2\n"
       "SwitchName=s Level=1 Nodes=n[1-2] Switches=a,b\nSwitchName=t Level=1 Nodes=n[1-2] "
       "Switches=a,b\n"});
  EXPECT_EQ(tiers_between(table, "n1", "n2"), 1);
}

TEST(Switches, JoinConsecutiveBlocks) {
  const SwitchTable table =
      read_topology_conf({"f",
                          "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\nBlockName=c "
                          "Nodes=n[5-6]\nBlockSizes=2,4\n"});
  EXPECT_EQ(tiers_between(table, "n1", "n3"), 1);
  EXPECT_EQ(tiers_between(table, "n3", "n5"), 2);
}

TEST(Switches, DoubleBlocksByDefault) {
  std::string text;
  for (int block = 1; block <= 8; ++block)
    text += fmt::format("BlockName=b{0} Nodes=n{0}\n", block);
  const SwitchTable table = read_topology_conf({"f", text});
  EXPECT_EQ(tiers_between(table, "n1", "n2"), 1);
  EXPECT_EQ(tiers_between(table, "n1", "n3"), 2);
  EXPECT_EQ(tiers_between(table, "n4", "n5"), 3);
}

TEST(Switches, MayHaveNoNodes) {
  const SwitchTable table =
      read_topology_conf({"f",
                          "SwitchName=a Nodes=n[1-2]\nSwitchName=spare\nSwitchName=b "
                          "Nodes=n3\nSwitchName=top Switches=a,b,spare\n"});
  EXPECT_EQ(tiers_between(table, "n1", "n3"), 1);
}

TEST(Switches, KeepNeighboursInARingOrTorusNear) {
  const SwitchTable table =
      read_topology_conf({"f", "RingName=r Nodes=n[1-8]\nRingName=s Nodes=n[9-16]\n"});
  EXPECT_LT(tiers_between(table, "n1", "n2"), tiers_between(table, "n1", "n5"));
  EXPECT_LT(tiers_between(table, "n1", "n5"), tiers_between(table, "n1", "n9"));
  for (const auto& [first, next, far] :
       {std::tuple{"r:0", "r:1", "r:9"}, {"t:0:0:0", "t:1:0:0", "t:7:5:3"}}) {
    const auto at = [](const char* host, const char* place) {
      return NodeIdentity{host, "", fmt::format("{}.{}", place, host)};
    };
    const SwitchPaths paths = switches_above({at("a", first), at("b", far), at("c", next)}, "");
    EXPECT_LT(tiers_between(paths[0], paths[2]), tiers_between(paths[0], paths[1]));
  }
}

TEST(Switches, RefuseCyclesAndUndefinedChildren) {
  const auto conf = [](const char* text) {
    return error_of([&] { read_topology_conf({"f", text}); });
  };
  EXPECT_THAT(conf("SwitchName=top Switches=a\nSwitchName=a Switches=b\nSwitchName=b Switches=a\n"),
              HasSubstr("f:2: switch 'a' is part of a cycle"));
  EXPECT_THAT(conf("\nSwitchName=a Switches=b\n"), HasSubstr("f:2: switch 'b' is not defined"));
  EXPECT_THAT(conf("SwitchName=a Nodes=n[1-9999999999]\n"), HasSubstr("f:1: "));
}

TEST(Switches, ComeFromTheDefaultOrNamedYamlTopology) {
  const TextFile file(
      "f",
      "- topology: one\n  block:\n    blocks:\n      - {block: a, nodes: 'n[1-2]'}\n"
      "- topology: two\n  cluster_default: true\n  tree:\n    switches:\n"
      "      - {switch: a, nodes: n1}\n      - {switch: b, nodes: n2}\n");
  EXPECT_EQ(tiers_between(read_topology_yaml(file, ""), "n1", "n2"), 1);
  EXPECT_EQ(tiers_between(read_topology_yaml(file, "one"), "n1", "n2"), 0);
  EXPECT_THAT(error_of([&] { read_topology_yaml(file, "three"); }), HasSubstr("one, two"));
  EXPECT_THAT(error_of([] { read_topology_yaml({"f", "- a: [\n"}, ""); }), HasSubstr("f:2: "));
}

std::string yaml_error(const std::string& text) {
  return error_of([&] { read_topology_yaml({"f", text}, ""); });
}

TEST(Switches, FollowYamlAliases) {
  const TextFile file("f",
                      "- hosts: &h [n1, n2]\n  block:\n    block_sizes: [2, 4]\n    blocks:\n"
                      "      - {block: a, nodes: *h}\n      - {block: b, nodes: n3}\n");
  EXPECT_EQ(tiers_between(read_topology_yaml(file, ""), "n1", "n2"), 0);
  EXPECT_EQ(tiers_between(read_topology_yaml(file, ""), "n1", "n3"), 1);
}

TEST(Switches, NameTheLineOfMisshapenYaml) {
  EXPECT_THAT(yaml_error(""), HasSubstr("f:1: this is not a list"));
  EXPECT_THAT(yaml_error("- tree:\n    switches: a\n"), HasSubstr("f:2: not a valid topology"));
  EXPECT_THAT(yaml_error("- block:\n    block_sizes:\n    - x\n"), HasSubstr("f:3: not a valid"));
  EXPECT_THAT(yaml_error("- a: b\n- \xff\n"), HasSubstr("f:2: not valid YAML"));
  EXPECT_THAT(yaml_error("- &a\n  - *a\n"), HasSubstr("f:2: not valid YAML: no anchor 'a'"));
}

TEST(Switches, RefuseYamlThatWouldTakeUnboundedWork) {
  std::string doubling = "- &a0 [x, x]\n";
  std::string directives;
  for (int i = 1; i < 99; ++i) {
    doubling += fmt::format("- &a{0} [*a{1}, *a{1}]\n", i, i - 1);
    directives += fmt::format("%TAG !t{}! x\n", i);
  }
  EXPECT_THAT(yaml_error(doubling), HasSubstr("larger than the limit"));
  EXPECT_THAT(yaml_error(directives), HasSubstr("f:65: more %TAG"));
  EXPECT_THAT(yaml_error(std::string(1 << 20, '[')), HasSubstr("f:1: nested deeper"));
}

TEST(Switches, ComeFromXnames) {
  const SwitchPaths paths = switches_above(
      {{"x1c0s0b0n0", "", ""}, {"x01c1s0b0n0.hsn", "", ""}, {"x2c0s0b0n0", "", ""}}, "xname");
  EXPECT_EQ(tiers_between(paths[0], paths[1]), 1);
  EXPECT_EQ(tiers_between(paths[0], paths[2]), 2);
  const SwitchPaths pairs = switches_above(
      {{"x1000c0s0b0n0", "", ""}, {"x1001c0s0b0n0", "", ""}, {"x1002c0s0b0n0", "", ""}}, "xname:2");
  EXPECT_LT(tiers_between(pairs[0], pairs[1]), tiers_between(pairs[1], pairs[2]));
  EXPECT_THAT(error_of([] {
                switches_above({{"nid001", "", ""}}, "xname");
              }),
              HasSubstr("not a Cray xname"));
}

TEST(Switches, ComeFromSlurmAddressesOnlyIfEachNodeHasItsOwn) {
  const SwitchPaths paths = switches_above(
      {{"a", "", "top.m.l1.a"}, {"b", "", "top.m.l2.b"}, {"c", "", "top..l3.c"}}, "");
  EXPECT_EQ(tiers_between(paths[0], paths[1]), 1);
  EXPECT_EQ(tiers_between(paths[0], paths[2]), 2);
  EXPECT_TRUE(switches_above({{"a", "", "top.l1.a"}, {"b", "", "top.l1.a"}}, "").empty());
  EXPECT_EQ(usable_switch_address("switch.1.2.a", "switch.node"), "");
}

}  // namespace
}  // namespace toporank
