#pragma once

#include <vector>

#include "model/error.hpp"
#include "model/graph.hpp"
#include "model/machine.hpp"

namespace toporank {

/// A one-to-one assignment of vertices to slots. It cannot be anything else.
class Placement {
 public:
  Placement() = default;

  /// Throws unless `slots`, indexed by vertex, is a permutation.
  explicit Placement(std::vector<Slot> slots)
      : slots_(std::move(slots)), vertices_(slots_.size(), -1) {
    for (Vertex v = 0; v < size(); ++v) {
      const int slot = index_of(slots_[v]);
      if (slot < 0 || slot >= size() || vertices_[slot] >= 0) {
        fail(Fault::internal, "a placement uses slot {} twice or has no such slot", slot);
      }
      vertices_[slot] = v;
    }
  }

  /// Vertex v in slot v.
  static Placement in_order(int count) {
    std::vector<Slot> slots(count);
    for (int i = 0; i < count; ++i) slots[i] = Slot{i};
    return Placement(std::move(slots));
  }

  /// From the vertex in each slot.
  static Placement from_occupants(const std::vector<Vertex>& vertices) {
    std::vector<Slot> slots(vertices.size(), Slot{-1});
    for (int slot = 0; slot < std::ssize(vertices); ++slot) slots.at(vertices[slot]) = Slot{slot};
    return Placement(std::move(slots));
  }

  int size() const { return static_cast<int>(slots_.size()); }
  Slot slot_of(Vertex v) const { return slots_[v]; }
  Vertex vertex_in(Slot slot) const { return vertices_[index_of(slot)]; }

  void swap(Vertex a, Vertex b) {
    std::swap(slots_[a], slots_[b]);
    vertices_[index_of(slots_[a])] = a;
    vertices_[index_of(slots_[b])] = b;
  }

  /// How many vertices are in another slot than `other` gives them.
  int moved_from(const Placement& other) const {
    int moved = 0;
    for (Vertex v = 0; v < size(); ++v) moved += slots_[v] != other.slots_[v];
    return moved;
  }

  bool operator==(const Placement&) const = default;

 private:
  std::vector<Slot> slots_;
  std::vector<Vertex> vertices_;
};

}  // namespace toporank
