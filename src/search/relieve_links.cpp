#include <algorithm>
#include <cassert>
#include <cmath>

#include "model/random.hpp"
#include "search/refiners.hpp"
#include "search/strain.hpp"

namespace toporank {
namespace {

using namespace presets::relief;

/// Descends on the strain of the cards and of the links inside the nodes.
class SwapsInsideNodes {
 public:
  SwapsInsideNodes(const Search& search, const Placement& placement)
      : search_(search),
        nodes_(search.problem().machine.nodes()),
        graph_(search.objective.traffic().graph()),
        placement_(placement),
        links_(search.objective.empty_node_links()),
        random_(search.seed) {
    links_.add(search.objective.traffic(), placement);
  }

  /// Looks at about `visits` arcs, or fewer if swaps have ceased to help.
  Placement run(std::int64_t visits) && {
    for (int epoch = 0, idle = 0; epoch < epochs && idle < max_idle_epochs; ++epoch) {
      const std::vector<Slot> busy = take_stock();
      ++idle;
      for (std::int64_t left = visits / epochs; left > 0 && !busy.empty(); --left) {
        const Slot slot = busy[random_.below(static_cast<int>(busy.size()))];
        const Vertex a = placement_.vertex_in(slot);
        const Vertex b = partner_for(a);
        if (a == b || (search_.problem().constraints.pins_first && (a == 0 || b == 0))) continue;
        left -= graph_.degree(a) + graph_.degree(b);
        if (try_swap(a, b)) idle = 0;
      }
    }
    assert(std::abs(time() - search_.objective.score(placement_).times.flat()) <=
           1e-3 * search_.objective.launch().times.flat());
    return std::move(placement_);
  }

 private:
  double time() const { return links_.added_to({}).flat(); }

  /// Measures all links against the busiest, and returns the slots that load a busy one.
  std::vector<Slot> take_stock() {
    per_time_ = 1 / std::max(time(), 1e-9);
    std::vector<Slot> busy;
    for (int slot = 0; slot < placement_.size(); ++slot) {
      bool is_busy = false;
      for (const LinkLoads* links : {&links_.cards, &links_.inside}) {
        for (int set = 0; set < links->set_count(); ++set)
          is_busy |= share(*links, set, links->load(links->link_of(slot, set))) >= busy_share;
      }
      if (is_busy) busy.push_back(Slot{slot});
    }
    return busy;
  }

  /// On its node: a neighbour's neighbour, which may well belong where it is, or else any.
  Vertex partner_for(Vertex a) {
    const int node = nodes_.group(placement_.slot_of(a));
    if (graph_.degree(a) > 0 && random_.below(2) == 0) {
      const auto any_neighbour = [&](Vertex v) {
        return graph_.neighbours(v)[random_.below(graph_.degree(v))];
      };
      const Vertex near = any_neighbour(any_neighbour(a));
      if (nodes_.group(placement_.slot_of(near)) == node) return near;
    }
    return placement_.vertex_in(Slot{nodes_.first_slot[node] + random_.below(nodes_.size(node))});
  }

  double share(const LinkLoads& links, int set, Load load) const {
    return load.peak() * links.slowness(set) * per_time_;
  }

  bool try_swap(Vertex a, Vertex b) {
    const int node = nodes_.group(placement_.slot_of(a));
    const auto is_here = [&](Vertex v) { return nodes_.group(placement_.slot_of(v)) == node; };
    const auto for_each_flow = [&](auto visit) {
      graph_.for_each_flow(a,
                           [&](Vertex v, double out, double in) { visit(v, Load::of(out, in)); });
      graph_.for_each_flow(b,
                           [&](Vertex v, double out, double in) { visit(v, Load::of(-out, -in)); });
    };
    Load on_node;
    Load off_node;
    for_each_flow([&](Vertex v, Load flow) {
      Load& total = is_here(v) ? on_node : off_node;
      total = total + flow;
    });
    const int from = index_of(placement_.slot_of(a));
    const int to = index_of(placement_.slot_of(b));
    links_.cards.begin_shift(from, to, off_node);
    links_.inside.begin_shift(from, to, on_node);
    for_each_flow([&](Vertex v, Load flow) {
      if (v != a && v != b && is_here(v))
        links_.inside.add_partner(index_of(placement_.slot_of(v)), static_cast<float>(flow.both));
    });

    double change = 0;
    for (const LinkLoads* links : {&links_.cards, &links_.inside}) {
      links->for_each_change(0, [&](int set, int link, Load after) {
        change +=
            strain_of(share(*links, set, after)) - strain_of(share(*links, set, links->load(link)));
      });
    }
    if (change >= -least_relief) return false;
    links_.cards.make_shift();
    links_.inside.make_shift();
    placement_.swap(a, b);
    return true;
  }

  const Search& search_;
  const Level& nodes_;
  const Graph& graph_;
  Placement placement_;
  NodeLinks links_;
  Random random_;
  double per_time_ = 1;
};

}  // namespace

Placement relieve_links(const Search& search, const Placement& placement) {
  const std::int64_t edges =
      std::clamp(search.objective.traffic().edge_count(), min_edges, max_edges);
  return SwapsInsideNodes(search, placement).run(search.presets.relief_visits_per_edge * edges);
}

}  // namespace toporank
