#include "launchers/launchers.hpp"

#include "formats/layout_file.hpp"
#include "launchers/hydra.hpp"
#include "support.hpp"

namespace toporank {
namespace {

/// Two hosts of two slots, with two threads a core.
RankLayout layout_of(const std::vector<int>& slots) {
  RankLayout layout{{{"a", "", ""}, {"b", "", ""}}, {}};
  for (const int slot : slots)
    layout.bindings.push_back({{slot / 2, slot % 2}, {slot % 2, slot % 2 + 2}, {slot % 2}});
  return layout;
}

/// By default a permutation that is not its own inverse.
LaunchFiles written(const char* format, const std::vector<int>& slots = {1, 2, 3, 0}) {
  return launcher_named(format).write({layout_of(slots), slots, "f"});
}

TEST(Launchers, HydraListsEachHostOnce) {
  const LaunchFiles wrapped = written("hydra", {1, 2, 0, 3});
  EXPECT_EQ(wrapped.files[0].text, "a:1 binding=user:1+3,0+2\nb:1 binding=user:0+2,1+3\n");
  EXPECT_EQ(wrapped.command, "mpiexec -f ./f -n 4");
  const std::vector slots{2, 0, 3, 1, 4};
  RankLayout layout = layout_of(slots);
  layout.nodes.push_back({"c", "", ""});
  const LaunchFiles mapped = write_hydra({layout, slots, "f"});
  EXPECT_EQ(mapped.files[0].text,
            "b:2 binding=user:0+2,1+3\na:2 binding=user:0+2,1+3\nc:1 binding=user:0+2\n");
  EXPECT_EQ(mapped.command, "mpiexec -f ./f -n 5 -rankmap 0,1,0,1,2");
}

TEST(Launchers, KnowWhichRankmapsMpichMishandles) {
  EXPECT_EQ(rankmap_obstacle({0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 3, 3, 2, 2, 3, 3}), "");
  EXPECT_THAT(rankmap_obstacle({0, 1, 0, 1, 2, 3, 2, 3, 1, 0, 0, 2, 3, 3}), HasSubstr("misreads"));
  EXPECT_THAT(rankmap_obstacle(Random(1).permutation(700)), testing::IsEmpty());
  std::vector<int> scattered = Random(1).permutation(700);
  for (int& node : scattered) node %= 100;
  EXPECT_THAT(rankmap_obstacle(scattered), HasSubstr("1,024 bytes"));
}

TEST(Launchers, OpenMpiGetsLogicalCoresInRankOrder) {
  EXPECT_EQ(written("openmpi").files[0].text,
            "rank 0=a slot=1\nrank 1=b slot=0\nrank 2=b slot=1\nrank 3=a slot=0\n");
}

TEST(Launchers, CrayGetsTheRankInEachSlot) {
  EXPECT_EQ(written("cray").files[0].text, "3,0\n1,2\n");
}

TEST(Launchers, SlurmFluxAndIntelGetHostsAndAWrapper) {
  EXPECT_EQ(written("slurm").files[0].text, "a\nb\nb\na\n");
  EXPECT_EQ(written("slurm").command,
            "SLURM_HOSTFILE=./f srun -n 4 --distribution=arbitrary --cpu-bind=none ./f.bind.sh");
  EXPECT_THAT(written("slurm").files[1].text, HasSubstr("0|2) exec taskset -c 1,3 \"$@\""));
  EXPECT_EQ(written("flux").files[0].text, "a\nb\nb\na\n");
  EXPECT_THAT(written("flux").files[1].text, HasSubstr("FLUX_TASK_RANK"));
  EXPECT_EQ(written("intel").files[0].text, "a:1\nb:2\na:1\n");
}

TEST(Launchers, OpenMpiCountsOnlyTheCoresThatItMayUse) {
  RankLayout layout{{{"a", "", "", 0, std::vector{0, 4}}}, {}};
  for (const int core : {1, 5}) layout.bindings.push_back({{0, core / 4}, {core}, {core}});
  const LaunchFiles launch = launcher_named("openmpi").write({layout, {0, 1}, "f"});
  EXPECT_EQ(launch.files[0].text, "rank 0=a slot=0\nrank 1=a slot=3\n");
  EXPECT_EQ(launch.command, "mpirun -n 2 --hostfile ./f --rankfile ./f");
  // A recording of the first release does not say which cores those are.
  layout.nodes[0].reserved_cores.reset();
  EXPECT_THAT(launcher_named("openmpi").write({layout, {0, 1}, "f"}).files.at(1).text,
              HasSubstr("taskset -c 5 "));
}

TEST(Launchers, ReadFilesFromOtherTools) {
  const auto read = [](const std::string& text) {
    const TextFile file("f", text);
    std::string places;
    for (const GivenPlace& place : launcher_of(file)->read(file, 3)) {
      places += place.position ? std::to_string(*place.position) : place.host;
      places += place.cores.empty() ? " " : fmt::format("/{} ", place.cores.front());
    }
    return places;
  };
  EXPECT_EQ(read("My ranks\r\nRank 2 = b slot=1:2-3\r\n\r\nrank 0=a slot=4\nrank 1=a # c\n"),
            "a/4 a b/2 ");
  EXPECT_EQ(read("b\na\nb\n"), "b a b ");
  EXPECT_EQ(read("a:1\nb:1\n"), "a b a ");
  EXPECT_EQ(read("# c\n2,0-1\n"), "1 2 0 ");
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"rank 0=a slot=0\nrank 0=b slot=0\n", "f:2: rank 0 is on line 1"},
           {"rank 0=a slot=0\nrank 7=b slot=0\n", "f:2: the rank 7 is out of range"},
           {"rank 0=a slot=x\n", "f:1: "},
           {"rank 0=a slot=0\n", "f:1: the file is cut short"},
           {"0,1\n1\n", "f:2: "},
           {"0,1\n", "f:1: "},
           {"a:1\nb:x\n", "f:2: "}}) {
    EXPECT_THAT(error_of([&, &text = text] { read(text); }), HasSubstr(cause)) << text;
  }
}

TEST(Launchers, RefuseNamesThatWouldBreakTheirFiles) {
  for (const char* name : {"a b", "a:2", "$(x)", "-x", "a#", "<b>", "a,b", "a\n"}) {
    EXPECT_THAT(error_of([&] { check_host_names({{name, "", ""}}); }), HasSubstr("would break"));
  }
  EXPECT_EQ(path_word("it's $x"), "'./it'\\''s $x'");
}

TEST(LayoutFile, ReadsVersionOne) {
  const std::string stored =
      R"({"format":"toporank-ranks","version":1,"nodes":[{"host":"a","launcher_host":"","switch_address":"s.a"}],)"
      R"("ranks":{"node":[0,0],"socket":[1,-1],"numa":[2,-1],"l3":[3,-1],"cpus":["4-5,9",""],"cores":["4",""]}})"
      "\n";
  const RankLayout layout = read_ranks_file({"f", stored});
  EXPECT_THAT(layout.bindings[0].cpus, ElementsAre(4, 5, 9));
  EXPECT_EQ(layout.bindings[1].location.socket, Location::unknown);
  EXPECT_EQ(ranks_file_text(layout), stored);
  EXPECT_THAT(error_of([&] {
                read_ranks_file({"f", stored.substr(0, 90)});
              }),
              HasSubstr("f:1: the JSON is malformed"));
  EXPECT_THAT(error_of([] {
                read_ranks_file({"f", R"({"format":"toporank-ranks","version":2})"});
              }),
              HasSubstr("newer"));
}

}  // namespace
}  // namespace toporank
